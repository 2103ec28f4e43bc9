//! What `main` hands the runner.

use std::path::PathBuf;

use conform_harness::Catalog;
use conform_harness::subject::Kind;

pub struct Program {
    /// The opening of `--help`.
    pub about: &'static str,
    /// The environment variable that stands for `--library`.
    pub library_variable: &'static str,
    /// The built-in subject that `--interop` runs beside the one that is named.
    pub interop_companion: &'static str,
    /// The define that gives the reference client a finding's defect.
    pub defect_define: fn(&str) -> String,
    pub catalog: Catalog,
    pub kinds: Vec<Kind>,
}

/// How the program was started, which decides the ledger of a user who has none.
pub enum Origin {
    /// By `cargo test`, with the path of the workspace's ledger.
    Workspace(PathBuf),
    /// As a binary, with the text of that ledger.
    Installed(&'static str),
}
