use std::process::ExitCode;

use pubsub_conform::Origin;

fn main() -> ExitCode {
    pubsub_conform::program().main(Origin::Installed(include_str!("../../findings.toml")))
}
