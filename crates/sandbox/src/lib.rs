//! Runs each job in a process of its own, so that a sanitizer report, crash or hang is that job's result.
//!
//! The runner starts this same program as a worker, which stays single-threaded and forks one child for each job. The
//! child writes its records to a journal in shared memory, and the worker sends them back however the child ended.
//! Worker and child print to a pipe that the runner reads.

#![deny(unsafe_code)]

mod fault;
#[allow(unsafe_code)]
mod journal;
#[allow(unsafe_code)]
mod limits;
mod output;
#[allow(unsafe_code)]
mod process;
mod protocol;
#[allow(unsafe_code)]
mod reports;
mod symbolize;
#[allow(unsafe_code)]
mod worker;
mod workers;

pub use fault::{Fault, FaultKind};
pub use journal::{Journal, Mark};
pub use limits::charge;
pub use output::printable;
pub use symbolize::{first_frames, look_up_frames, symbolize};
pub use worker::{is_worker, serve};
pub use workers::{Ended, Workers};
