//! The ledger, verdicts, process isolation and reports of pubsub-conform. It knows no case.

pub mod isolation;
pub mod ledger;
mod model;
mod names;
pub mod statements;

pub use model::*;
pub use names::Names;
