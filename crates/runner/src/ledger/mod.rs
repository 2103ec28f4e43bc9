//! The ledger: what each subject is known to fail, and the verdicts that follow from it.
mod bless;
mod edit;
mod file;
mod parse;
mod select;
mod table;
mod verdict;

pub use bless::Evidence;
pub use table::{Ledger, Table};
pub use verdict::{Red, RedCause, Verdict};
