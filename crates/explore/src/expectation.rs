//! The `expect` lines of a scenario.

use std::collections::VecDeque;
use std::fmt::{self, Display, Formatter};

use conform_harness::{Bench, Delivery, Outcome, expect};
use mock_transport::notation::{Hex, Text};
use mock_transport::{Packet, wire};
use serde::{Deserialize, Serialize};

/// The first bytes of CONNECT and PINGREQ, which `expect tx` passes over unless it names them.
const ROUTINE: [u8; 2] = [0x10, 0xc0];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expectation {
    /// Exactly this was sent since the last such expectation.
    Sent(Pattern),
    /// Exactly this was written to the sketch's `Stream` since the last such expectation.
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
    fn matches(&self, bytes: &[u8]) -> bool {
        let same = |(wanted, byte): (&Option<u8>, &u8)| wanted.is_none_or(|wanted| wanted == *byte);
        self.0.len() == bytes.len() && self.0.iter().zip(bytes).all(same)
    }

    fn names_packet(&self, first_byte: u8) -> bool {
        let stream: Vec<_> = self.0.iter().map(|byte| byte.unwrap_or(0)).collect();
        stream.first() == Some(&first_byte)
            || wire::packets(&stream).any(|packet| packet[0] == first_byte)
    }
}

/// What expectations look back on, beyond what the bench holds.
#[derive(Default)]
pub(crate) struct Past {
    pub returned: i64,
    unchecked: VecDeque<Delivery>,
}

impl Expectation {
    pub(crate) fn check(&self, t: &Bench, past: &mut Past) -> Outcome {
        let (holds, actual) = match self {
            Self::Sent(pattern) => {
                let passed_over = ROUTINE.map(|kind| (!pattern.names_packet(kind)).then_some(kind));
                let packets = t.sent_with_pings().into_iter();
                let packets = packets.filter(|packet| !passed_over.contains(&Some(packet[0])));
                let sent = Packet(packets.flat_map(|packet| packet.0).collect());
                (pattern.matches(&sent), format!("tx {sent:?}"))
            }
            Self::Streamed(pattern) => {
                let streamed = t.streamed();
                (pattern.matches(&streamed), format!("streamed {streamed:?}"))
            }
            Self::Delivered(wanted) => {
                past.unchecked.extend(t.delivered());
                let next = past.unchecked.pop_front();
                let actual = next.as_ref().map_or("nothing".into(), |next| format!("{next:?}"));
                let next = next.map(|next| (next.topic, next.payload));
                (next == *wanted, format!("delivered {actual}"))
            }
            Self::Succeeds(wanted) => {
                let succeeded = past.returned != 0;
                (succeeded == *wanted, format!("returns {succeeded}"))
            }
            Self::Returns(wanted) => {
                (past.returned == *wanted, format!("returns {}", past.returned))
            }
            Self::Open(wanted) => {
                let open = t.network.is_open();
                (open == *wanted, format!("it is {}", if open { "open" } else { "closed" }))
            }
        };
        expect(holds, Wanted(self), actual)
    }
}

impl Display for Pattern {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("nothing");
        }
        let runs = self.0.chunk_by(|a, b| a.is_some() && b.is_some()).map(|run| {
            let known: Option<Vec<u8>> = run.iter().copied().collect();
            known.map_or("??".into(), |bytes| Hex(&bytes).to_string())
        });
        f.write_str(&runs.collect::<Vec<_>>().join(" "))
    }
}

/// An expectation without its first word.
struct Wanted<'a>(&'a Expectation);

impl Display for Wanted<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0 {
            Expectation::Sent(pattern) => write!(f, "tx {pattern}"),
            Expectation::Streamed(pattern) => write!(f, "streamed {pattern}"),
            Expectation::Delivered(None) => f.write_str("delivered nothing"),
            Expectation::Delivered(Some((topic, payload))) => {
                write!(f, "delivered {} {}", Text(topic), Text(payload))
            }
            Expectation::Succeeds(success) => write!(f, "returns {success}"),
            Expectation::Returns(value) => write!(f, "returns {value}"),
            Expectation::Open(true) => f.write_str("open"),
            Expectation::Open(false) => f.write_str("closed"),
        }
    }
}

impl Display for Expectation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "expect {}", Wanted(self))
    }
}
