//! What a case works with: a client of any make, a mock network, and expectations about both.
//! This crate joins `pubsub-sys` and `mock-transport`, and runs inside a case's own process.

#![forbid(unsafe_code)]

mod adapter;
mod application;
mod bench;
mod capability;
mod client;
mod expect;
mod notation;
pub mod points;
mod sketch;
mod step;

pub use adapter::{Adapter, Subject};
pub use application::{Application, Delivery, Observer};
pub use bench::{Bench, HOST, PORT, usual_constructor};
pub use capability::{Capability, LARGE_BUFFER};
pub use client::{CLIENT_ID, Client, LOOP_PERIOD};
pub use expect::{Mismatch, Outcome, expect, expect_eq, expect_within};
pub use sketch::Sketch;
pub use step::{Reaction, Step};
