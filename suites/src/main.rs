use std::process::ExitCode;

use pubsub_conform::Origin;

fn main() -> ExitCode {
    pubsub_conform::main(Origin::Installed(include_str!("../../findings.toml")))
}
