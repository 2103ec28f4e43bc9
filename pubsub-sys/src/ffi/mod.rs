//! The loaded library, and the safe handle on it.
//!
//! The handle keeps its own side of every C++ contract. A defective library can still corrupt the
//! process, which is what the suite is there to see: run it in a process that may die.

mod arguments;
mod avr;
mod entry;
mod handle;
mod heap;
#[cfg(target_os = "linux")]
mod helper;
mod hooks;
mod library;
mod machine;
mod message;
mod native;

pub use arguments::Unsupported;
pub(crate) use avr::{SIMULATOR, footprint::measure as measure_footprint};
pub use handle::Handle;
pub use hooks::Host;
pub use library::Library;
pub use message::Message;
