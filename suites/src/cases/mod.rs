//! The cases, a file to a topic. A case's name is `topic::function`, and ledgers hold it.

mod allocation;
mod arguments;
mod buffer;
mod callback;
mod cancellation;
mod connack;
mod connect;
mod construct;
mod disconnect;
mod flash;
mod framing;
mod ids;
mod keep_alive;
mod malformed;
mod oversize;
mod publish;
mod qos_in;
mod qos_out;
mod read_faults;
mod receive;
mod reconnect;
mod self_check;
mod session;
mod stream_mode;
mod streaming;
mod subscribe;
mod transfer;
mod write_faults;

mod support;

/// What nearly every case uses.
mod prelude {
    pub use conform_harness::*;
    pub use conform_macros::case;
    pub use mock_transport::notation::abc;
    pub use mock_transport::packet::*;
    pub use mock_transport::{Fault, Millis, Request, Stimulus, wire};
    pub use pubsub_sys::{Address, Arg, Call, Connect, Constructor, Memory, Publish, Server};

    pub use super::support::*;
}
