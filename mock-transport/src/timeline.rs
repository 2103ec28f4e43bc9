//! Calls, bytes, callbacks and faults in the order in which they happened.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::Millis;
use crate::notation::{Excerpt, Hex, Quote, Text};
use crate::wire::{self, Reassembler};

/// Something that happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// Something that the test did: an API call or a line of script.
    Step(String),
    /// What an API call returned.
    Returned(String),
    /// The client opened a connection to this address.
    Opened(String),
    /// The link took these bytes from the client.
    Sent(Vec<u8>),
    /// These bytes arrived from the broker.
    Received(Vec<u8>),
    /// The client handed a message to the application.
    Delivered {
        /// As the application saw it.
        topic: Vec<u8>,
        /// As the application saw it.
        payload: Vec<u8>,
    },
    /// The client closed its connection.
    ClientClosed {
        /// How many bytes that had arrived it left.
        unread: usize,
    },
    /// The broker closed the connection.
    BrokerClosed,
    /// A fault struck.
    Fault(String),
    /// The wire monitor saw a rule broken.
    Violation(String),
    /// Anything else that a reader should know.
    Note(String),
}

/// An event and its time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Entry {
    pub at: Millis,
    pub event: Event,
}

/// Whose line of a timeline it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Party {
    /// A step of the test.
    Test,
    /// The client, towards the application.
    Client,
    /// The client, towards the broker.
    ToBroker,
    /// The broker, towards the client.
    ToClient,
    /// The link or the monitor.
    Link,
}

/// An entry as it is shown.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Line {
    /// When it happened.
    pub at: Millis,
    /// Whose line it is.
    pub party: Party,
    /// What happened, with any bytes in hex.
    pub text: String,
    /// The packets that those bytes complete, in words.
    pub packets: String,
}

/// A record of a test. Printed, a step stands alone and what was observed follows a `|`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timeline(pub Vec<Entry>);

impl Timeline {
    /// The entries as they are shown. Writes that follow each other at once are joined, since how
    /// many make one packet is the client's business.
    pub fn lines(&self) -> Vec<Line> {
        self.lines_with(|bytes| Excerpt(bytes).to_string(), |bytes| Quote(bytes).to_string())
    }

    /// As [`Self::lines`], with every byte however many there are.
    pub fn uncut_lines(&self) -> Vec<Line> {
        self.lines_with(|bytes| Hex(bytes).to_string(), |bytes| Text(bytes).to_string())
    }

    fn lines_with(&self, hex: fn(&[u8]) -> String, quote: fn(&[u8]) -> String) -> Vec<Line> {
        let (mut outbound, mut inbound) = (Reassembler::default(), Reassembler::default());
        let joined = |a: &Entry, b: &Entry| {
            a.at == b.at && matches!((&a.event, &b.event), (Event::Sent(_), Event::Sent(_)))
        };
        let line = |run: &[Entry]| {
            let mut packets = Vec::new();
            let mut bytes = |verb, stream: &mut Reassembler| {
                let bytes: Vec<u8> =
                    run.iter().flat_map(|entry| entry.event.bytes()).copied().collect();
                stream.push(&bytes, |packet| packets.push(wire::describe(packet)));
                format!("{verb} {}", hex(&bytes))
            };
            let (party, text) = match &run[0].event {
                Event::Step(step) => (Party::Test, step.clone()),
                Event::Returned(value) => (Party::Client, format!("returns {value}")),
                Event::Opened(address) => {
                    (outbound, inbound) = Default::default();
                    (Party::ToBroker, format!("opens {}", address.escape_debug()))
                }
                Event::Sent(_) => (Party::ToBroker, bytes("tx", &mut outbound)),
                Event::Received(_) => (Party::ToClient, bytes("rx", &mut inbound)),
                Event::Delivered { topic, payload } => {
                    (Party::Client, format!("delivers {} {}", quote(topic), quote(payload)))
                }
                Event::ClientClosed { unread: 0 } => (Party::ToBroker, "closes".into()),
                Event::ClientClosed { unread } => {
                    (Party::ToBroker, format!("closes, {unread} bytes unread"))
                }
                Event::BrokerClosed => (Party::ToClient, "the broker closes".into()),
                Event::Fault(what) => (Party::Link, format!("fault: {what}")),
                Event::Violation(what) => (Party::Link, format!("violation: {what}")),
                Event::Note(note) => (Party::Client, note.clone()),
            };
            if packets.len() > 4 {
                let more = packets.split_off(3).len();
                packets.push(format!("and {more} more"));
            }
            Line { at: run[0].at, party, text, packets: packets.join("; ") }
        };
        self.0.chunk_by(joined).map(line).collect()
    }
}

impl Event {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Sent(bytes) | Self::Received(bytes) => bytes,
            _ => &[],
        }
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mark = if self.party == Party::Test { "" } else { "| " };
        write!(f, "{:>7}ms  {mark}{}", self.at, self.text)?;
        if self.packets.is_empty() { Ok(()) } else { write!(f, "   # {}", self.packets) }
    }
}

impl Display for Timeline {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.lines().iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}
