//! The ledger: what each subject is known to fail, and the verdicts that follow from it.
#![forbid(unsafe_code)]

mod bless;
mod edit;
mod file;
mod parse;
mod select;
mod table;
mod verdict;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use bless::Evidence;
pub use select::Identity;
pub use table::Table;
pub use verdict::{Cause, Red, Verdict};

use crate::Catalog;

/// The subjects that need neither a table nor a library.
const BUILT_IN: [&str; 3] = ["sample", "reference", "rumqttc"];

#[derive(Clone, Debug)]
pub struct Ledger {
    path: PathBuf,
    text: String,
    default: Option<String>,
    tables: Vec<Table>,
}

impl Ledger {
    /// Reads `text` as the ledger at `path`, which need not exist.
    pub fn parse(text: &str, path: &Path, catalog: &Catalog) -> Result<Self> {
        file::check_size(text.len(), path)?;
        parse::ledger(text, path, catalog)
    }

    pub fn load(path: &Path, catalog: &Catalog) -> Result<Self> {
        let text = file::read(path)?.with_context(|| {
            format!("the ledger {} does not exist; --bless creates it", file::shown(path))
        })?;
        Self::parse(&text, path, catalog)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn has_table(&self, id: &str) -> bool {
        self.table(id).is_some()
    }

    fn table(&self, id: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.id == id)
    }
}
