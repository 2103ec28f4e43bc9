//! A strict reading of MQTT 3.1.1, written from the standard and shared with no client.

mod decode;
mod describe;
mod rules;

use std::fmt;

pub use decode::{Body, Connect, Decoded, Filters, Publish, decode};
pub use describe::describe;
pub use rules::{Sender, check, check_first_byte};

/// A broken rule of the standard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// A statement's id, such as `MQTT-3.1.0-1`, or the section of a rule that has none.
    pub rule: &'static str,
    /// What was wrong.
    pub what: String,
}

impl Violation {
    pub(crate) fn unless(
        holds: bool,
        rule: &'static str,
        what: impl fmt::Display,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self { rule, what: what.to_string() }) }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.what, self.rule)
    }
}

/// How far a stream's first packet extends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    /// The packet is not all there yet.
    Partial,
    /// The Remaining Length has a fifth byte, so nothing after it can be framed.
    Broken,
    /// The packet is all there.
    Whole {
        /// The length of its fixed header.
        header: usize,
        /// Its length in all.
        total: usize,
    },
}

/// Frames the first packet of a stream.
pub fn framing(stream: &[u8]) -> Framing {
    let mut remaining = 0;
    for header in 2..=5 {
        let Some(digit) = stream.get(header - 1) else { return Framing::Partial };
        remaining |= usize::from(digit & 0x7f) << (7 * (header - 2));
        if digit & 0x80 == 0 {
            let total = header + remaining;
            return if stream.len() < total {
                Framing::Partial
            } else {
                Framing::Whole { header, total }
            };
        }
    }
    Framing::Broken
}

/// Takes the first packet off a stream, if it is all there.
pub fn next_packet<'a>(stream: &mut &'a [u8]) -> Option<&'a [u8]> {
    match framing(stream) {
        Framing::Whole { total, .. } => stream.split_off(..total),
        _ => None,
    }
}

/// The whole packets that a stream begins with.
pub fn packets(mut stream: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || next_packet(&mut stream))
}

/// Gathers a stream's pieces into packets.
#[derive(Debug, Default)]
pub struct Reassembler {
    pending: Vec<u8>,
}

impl Reassembler {
    /// Adds a piece, and hands over each packet that it completes.
    pub fn push(&mut self, piece: &[u8], mut each: impl FnMut(&[u8])) {
        self.pending.extend_from_slice(piece);
        let mut rest = &self.pending[..];
        while let Some(packet) = next_packet(&mut rest) {
            each(packet);
        }
        let used = self.pending.len() - rest.len();
        self.pending.drain(..used);
    }

    /// The start of a packet that is not yet whole.
    pub fn pending(&self) -> &[u8] {
        &self.pending
    }
}
