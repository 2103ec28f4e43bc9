//! What a test can make the broker and the link do.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::notation::{Hex, Span};
use crate::{Millis, Quirk};

crate::named! {
    /// A client packet that the broker answers by itself.
    pub enum Request {
        /// Answered by CONNACK, with a session present if that client id left one.
        Connect = "connect",
        /// Answered by SUBACK, granting the QoS asked for.
        Subscribe = "subscribe",
        /// Answered by UNSUBACK.
        Unsubscribe = "unsubscribe",
        /// Answered by PINGRESP.
        Ping = "ping",
        /// Answered by PUBACK at QoS 1 and PUBREC at QoS 2.
        Publish = "publish",
        /// Answered by PUBREL.
        Pubrec = "pubrec",
        /// Answered by PUBCOMP.
        Pubrel = "pubrel",
    }
}

/// When bytes arrive. They never overtake bytes that were sent earlier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pace {
    /// The delay before the first byte, counted from the last byte already on its way.
    pub after: Millis,
    /// Bytes to a piece; 0 for all at once.
    pub chunk: usize,
    /// The time between pieces.
    pub gap: Millis,
}

/// A fault of the link. It strikes the open connection, or else the next, and ends with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    /// The link takes this many more bytes. The write that goes past them is cut short, perhaps
    /// to nothing, and then the link recovers.
    ShortWrite(usize),
    /// As `ShortWrite`, but every later write takes nothing.
    BlockWrites(usize),
    /// Each write takes at most this many bytes.
    LimitWrites(usize),
    /// The link goes down once it has taken this many more bytes.
    DropAfterWriting(usize),
    /// The link goes down once the client has read this many more bytes; the rest are lost.
    DropAfterReading(usize),
    /// After this many more bytes, one `read()` gives -1 although bytes are available.
    FailRead(usize),
    /// As `FailRead`, and then nothing is available for this long.
    FailReadAndPause(usize, Millis),
    /// The broker closes, this long after the last byte already on its way.
    Close(Millis),
}

/// One line of a test's script.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stimulus {
    /// The broker sends these bytes, if a connection is open.
    Send(Vec<u8>, Pace),
    /// The broker sends these bytes in place of its next answer to that request.
    Answer(Request, Vec<u8>, Pace),
    /// The next SUBACK has these return codes; 0x80 refuses a filter.
    Grant(Vec<u8>),
    /// The broker stops answering that request, or any.
    Mute(Option<Request>),
    /// The broker answers everything again.
    Unmute,
    /// The broker's own answers take this long.
    Latency(Millis),
    /// The next attempt to open the link fails.
    RefuseConnect,
    /// The link misbehaves.
    Fault(Fault),
    /// From now on the transport behaves so.
    Quirk(Quirk),
    /// `millis()` wraps to zero this long from now, in 32 and 64 bits at once.
    ClockWrapsIn(Millis),
    /// `millis()` moves in steps of this size, as a busy board sees it do.
    ClockTicksBy(Millis),
}

impl Stimulus {
    /// The broker sends these bytes now.
    pub fn send(bytes: impl AsRef<[u8]>) -> Self {
        Self::Send(bytes.as_ref().to_vec(), Pace::default())
    }

    /// The broker answers the next such request with these bytes.
    pub fn answer(request: Request, bytes: impl AsRef<[u8]>) -> Self {
        Self::Answer(request, bytes.as_ref().to_vec(), Pace::default())
    }

    /// Delays a `Send` or an `Answer`.
    pub fn after(self, after: Millis) -> Self {
        self.paced(|pace| pace.after = after)
    }

    /// Splits a `Send` or an `Answer` into pieces of `chunk` bytes, `gap` apart.
    pub fn trickled(self, chunk: usize, gap: Millis) -> Self {
        self.paced(|pace| (pace.chunk, pace.gap) = (chunk, gap))
    }

    fn paced(mut self, change: impl FnOnce(&mut Pace)) -> Self {
        match &mut self {
            Self::Send(_, pace) | Self::Answer(_, _, pace) => change(pace),
            other => panic!("`{other}` sends no bytes to pace"),
        }
        self
    }
}

impl From<Fault> for Stimulus {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Quirk> for Stimulus {
    fn from(quirk: Quirk) -> Self {
        Self::Quirk(quirk)
    }
}

impl Display for Pace {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.after > 0 {
            write!(f, " after={}", Span(self.after))?;
        }
        if self.chunk > 0 {
            write!(f, " chunk={} gap={}", self.chunk, Span(self.gap))?;
        }
        Ok(())
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::ShortWrite(bytes) => write!(f, "short-write {bytes}"),
            Self::BlockWrites(bytes) => write!(f, "block-writes {bytes}"),
            Self::LimitWrites(bytes) => write!(f, "limit-writes {bytes}"),
            Self::DropAfterWriting(bytes) => write!(f, "drop-after-writing {bytes}"),
            Self::DropAfterReading(bytes) => write!(f, "drop-after-reading {bytes}"),
            Self::FailRead(bytes) => write!(f, "fail-read {bytes}"),
            Self::FailReadAndPause(bytes, time) => {
                write!(f, "fail-read-and-pause {bytes} {}", Span(time))
            }
            Self::Close(after) => write!(f, "close {}", Span(after)),
        }
    }
}

impl Display for Stimulus {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Send(bytes, pace) => write!(f, "rx {}{pace}", Hex(bytes)),
            Self::Answer(request, bytes, pace) => {
                write!(f, "answer {request} {}{pace}", Hex(bytes))
            }
            Self::Grant(codes) => write!(f, "grant {}", Hex(codes)),
            Self::Mute(None) => f.write_str("mute"),
            Self::Mute(Some(request)) => write!(f, "mute {request}"),
            Self::Unmute => f.write_str("unmute"),
            Self::Latency(time) => write!(f, "latency {}", Span(*time)),
            Self::RefuseConnect => f.write_str("refuse-connect"),
            Self::Fault(fault) => fault.fmt(f),
            Self::Quirk(quirk) => quirk.fmt(f),
            Self::ClockTicksBy(time) => write!(f, "clock-ticks-by {}", Span(*time)),
            Self::ClockWrapsIn(time) => write!(f, "clock-wraps-in {}", Span(*time)),
        }
    }
}
