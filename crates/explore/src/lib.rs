//! Makes scenarios up from a seed, shrinks those that fail, and groups the failures by cause.

#![forbid(unsafe_code)]

mod backlog;
mod cause;
mod generate;
mod shrink;

pub use backlog::Backlog;
pub use cause::Cause;
pub use generate::generate;
pub use shrink::shrink;
