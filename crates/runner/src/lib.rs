//! The command line, the run loop, the ledger and the reports of pubsub-conform. It names no client and no case.

#![deny(unsafe_code)]

mod cli;
mod commands;
mod commit;
pub mod difference;
mod executor;
pub mod ledger;
mod mosquitto;
mod program;
pub mod report;
pub mod results;
mod start;
pub mod statements;
mod target;
#[allow(unsafe_code)]
mod worker;

pub use program::{Origin, Program};
