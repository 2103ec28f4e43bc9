//! The ledger, verdicts, process isolation and reports of pubsub-conform. It knows no case.

mod abridge;
pub mod difference;
pub mod ledger;
mod model;
mod names;
pub mod report;
pub mod statements;

pub use abridge::abridged;
pub use model::*;
pub use names::{Names, canonical};
