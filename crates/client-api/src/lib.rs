//! What any MQTT client can be asked ([`Call`]) and can report ([`Report`]), as plain data.

#![forbid(unsafe_code)]

mod adapter;
mod arguments;
mod board;
mod call;
mod figure;

pub use adapter::*;
pub use arguments::*;
pub use board::Board;
pub use call::*;
pub use figure::Figure;
