//! The ledger, verdicts, process isolation and reports of pubsub-conform. It knows no case.

mod model;

pub use model::*;
