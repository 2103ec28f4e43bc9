//! The cases: a folder to an API, and a file to a topic. A case's name is `topic::function`, and ledgers hold it.

mod dimensions;
mod inbound;
mod interop;
mod mqtt;
mod pubsubclient;
mod rumqttc;
mod support;

/// What nearly every case uses.
mod prelude {
    pub use client_api::*;
    pub use conform_harness::*;
    pub use conform_macros::case;
    pub use mock_transport::notation::abc;
    pub use mock_transport::packet::*;
    pub use mock_transport::{Fault, Millis, Quirk, Request, Stimulus, wire};

    pub use super::dimensions::*;
    pub use super::support::*;
}
