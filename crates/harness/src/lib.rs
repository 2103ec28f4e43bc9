//! Runs and judges one test, be it a Rust case or a scenario file, on a client of any make.

#![forbid(unsafe_code)]

mod application;
mod capability;
mod catalog;
mod client;
mod expect;
mod expectation;
mod failure;
pub mod interop;
mod journal;
mod model;
mod names;
pub mod notation;
mod observation;
mod play;
mod probe;
mod scenario;
pub mod subject;
pub mod sweep;
mod test;
mod trigger;

pub use application::Delivery;
pub use capability::{Capability, LARGE_BUFFER};
pub use catalog::*;
pub use client::{CLIENT_ID, Client};
pub use expectation::{Expectation, Pattern};
pub use failure::*;
pub use model::GRACE;
pub use names::{Names, canonical};
pub use observation::{Observation, Path, Point};
pub use play::play;
pub use scenario::{Instruction, Scenario, Step};
pub use test::{HOST, LOOP_PERIOD, PORT, Test, usual_server};
pub use trigger::{Trigger, Triggers};
