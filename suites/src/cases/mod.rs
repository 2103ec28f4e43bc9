//! The cases, a file to a topic. A case's name is `topic::function`, and ledgers hold it.

mod cancellation;
mod self_check;

/// What nearly every case uses.
mod prelude {
    pub use conform_bench::*;
    pub use conform_macros::case;
    pub use mock_transport::notation::abc;
    pub use mock_transport::packet::*;
    pub use mock_transport::{Fault, Millis, Request, Stimulus};
    pub use pubsub_sys::{Address, Arg, Call, Connect, Constructor, Memory, Publish, Server};
}
