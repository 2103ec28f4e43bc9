//! Scenarios: conversations with a client, as text and as data. This crate reads and prints them,
//! judges a client by them, makes them up from a seed, and shrinks those that fail.

#![forbid(unsafe_code)]

mod expectation;
mod flaw;
pub mod format;
mod generate;
pub mod job;
mod model;
mod play;
mod scenario;
mod shrink;

pub use expectation::{Expectation, Pattern};
pub use flaw::{Cause, Circumstance, Flaw};
pub use generate::generate;
pub use play::Ending;
pub use scenario::{Line, Scenario};
pub use shrink::shrink;
