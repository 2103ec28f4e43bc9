//! Compiles a PubSubClient library for the host, loads it, and wraps it in a safe handle.

mod call;

pub use call::*;
