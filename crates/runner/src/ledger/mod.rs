//! The ledger: what each subject is known to fail, and the verdicts that follow from it.

mod bless;
mod boards;
mod charge;
mod edit;
mod file;
mod lock;
mod parse;
mod select;
mod standing;
mod table;
mod verdict;

pub use bless::Blessing;
pub use charge::{Charge, Charged};
pub use lock::Recorded;
pub use table::{Ledger, Status, Table};
pub use verdict::{Judged, Red, RedCause, Verdict};
