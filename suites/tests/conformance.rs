//! What `cargo test` runs: the same program as the binary, with the workspace's ledger.

use std::path::Path;
use std::process::ExitCode;

use pubsub_conform::Origin;

fn main() -> ExitCode {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    // cargo starts tests in the package's folder, but paths mean what they do where they were typed.
    if let Some(typed_in) = std::env::var_os("PWD").filter(|folder| Path::new(folder).is_dir()) {
        std::env::set_current_dir(typed_in).expect("the folder that cargo was run from");
    }
    pubsub_conform::program().main(Origin::Workspace(package.with_file_name("findings.toml")))
}
