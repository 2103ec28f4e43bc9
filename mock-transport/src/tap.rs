//! A look at the wire that copies nothing, for judging a client while recording is off.

use crate::{Arrival, Millis, Quirk, Session, Violation};

/// Something that happens on the link.
#[derive(Clone, Copy, Debug)]
pub enum Traffic<'a> {
    /// The client tries to open a connection to this `host:port`.
    Dialled(&'a str),
    /// It has opened one.
    Opened,
    /// The client writes to a link that is up. The session does not know of it yet.
    Wrote {
        /// What the link takes.
        taken: &'a [u8],
        /// The rest of what it was offered.
        left: &'a [u8],
    },
    /// The client has finished this packet.
    Sent(&'a [u8]),
    /// The monitor saw a rule broken by the last write.
    Broke(&'a Violation),
    /// These bytes arrive from the broker. The session does not know of them yet.
    Arrived(&'a [u8]),
    /// The broker has finished this packet.
    Received(&'a Arrival<'a>),
    /// The broker has begun this packet, and the rest is yet to come.
    Begun(&'a [u8]),
    /// A `read()` failed although bytes are available, or for the rest of a packet that was cut.
    FailedRead,
    /// The link drops, with a packet that the client has read only in part.
    Cut,
    /// This quirk changes what a call on the transport gives, or how long it takes.
    Quirk(Quirk),
    /// `flush()` has dropped this many bytes of input.
    InputDropped(usize),
    /// `stop()` is about to drop this many bytes that the transport took and never sent.
    OutputDropped(usize),
    /// The far end has gone.
    Down,
    /// The client closed its connection.
    Closed,
}

type Watcher = Box<dyn FnMut(Millis, Traffic, &Session)>;

#[derive(Default)]
pub(crate) struct Tap(pub Option<Watcher>);

impl Tap {
    pub fn show(&mut self, now: Millis, traffic: Traffic, session: &Session) {
        if let Some(watcher) = &mut self.0 {
            watcher(now, traffic, session);
        }
    }
}
