//! What a test can expect, in a Rust case and in a scenario alike.

use mock_transport::wire;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expectation {
    /// This was sent since the last look. A PINGREQ that it does not name is passed over, since one
    /// is legal at any time. So is a CONNECT, unless it says `exactly`.
    Sent {
        pattern: Pattern,
        exactly: bool,
    },
    /// Exactly this was written to the application's stream since the last look.
    Streamed(Pattern),
    /// The topic and payload of the next message that was delivered, or that there is none.
    Delivered(Option<(Vec<u8>, Vec<u8>)>),
    /// The last call succeeded, or failed.
    Succeeds(bool),
    Returns(i64),
    /// The client holds a connection, or has closed it.
    Open(bool),
}

/// Bytes, of which `None` is any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pattern(pub Vec<Option<u8>>);

impl Pattern {
    pub fn of(bytes: impl IntoIterator<Item = u8>) -> Self {
        Self(bytes.into_iter().map(Some).collect())
    }

    /// Its bytes, if none is left open.
    pub(crate) fn known(&self) -> Option<Vec<u8>> {
        self.0.iter().copied().collect()
    }

    pub(crate) fn matches(&self, bytes: &[u8]) -> bool {
        let same = |(wanted, byte): (&Option<u8>, &u8)| wanted.is_none_or(|wanted| wanted == *byte);
        self.0.len() == bytes.len() && self.0.iter().zip(bytes).all(same)
    }

    pub(crate) fn names_packet(&self, first_byte: u8) -> bool {
        let stream: Vec<_> = self.0.iter().map(|byte| byte.unwrap_or(0)).collect();
        stream.first() == Some(&first_byte)
            || wire::packets(&stream).any(|packet| packet[0] == first_byte)
    }
}
