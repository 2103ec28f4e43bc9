//! The ledger, verdicts, process isolation and reports of pubsub-conform. It knows no case.

pub mod isolation;
pub mod ledger;
mod model;

pub use model::*;
