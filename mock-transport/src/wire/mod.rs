//! A strict reading of MQTT 3.1.1, written from the standard and shared with no client.

mod decode;
mod describe;
mod framing;
mod rules;
mod violation;

pub use decode::{Body, Connect, Decoded, Filters, Publish, SPEAKS_3_1, decode};
pub use describe::{describe, type_name};
pub use rules::{Sender, check, check_first_byte, is_filter, is_string, is_topic};

pub use framing::*;
pub use violation::Violation;
