//! Scenarios as text, both ways. Timelines are printed in the notation that scenario files are read in.

mod calls;
mod capture;
mod dump;
mod error;
mod hex;
mod limits;
mod quirks;
mod read;
mod reader;
mod steps;
mod values;
mod write;

use error::Result;
pub use error::{Error, Place};
pub(crate) use limits::LONGEST_POLLED;
pub use limits::MOST_FILE_BYTES;
pub use read::{Parsed, parse, point_named};
pub(crate) use write::{Written, written_result};
