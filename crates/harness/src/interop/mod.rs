//! Leads a test's link to a real broker, so that the scripted one is checked by it.

mod bridge;
mod peer;
mod stage;

pub use peer::Peer;
pub use stage::{PORT_VARIABLE, Stage};

/// The login that the broker knows.
pub const USER: &str = "device";
pub const PASSWORD: &str = "right";
