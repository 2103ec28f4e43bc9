//! A look at the wire that copies nothing, for judging a client while recording is off.

use crate::{Millis, Violation};

/// Something that happens on the link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traffic<'a> {
    /// The client opened a connection.
    Opened,
    /// The client wrote to a link that is up.
    Wrote {
        /// What the link took.
        taken: &'a [u8],
        /// The rest of what it was offered.
        left: &'a [u8],
    },
    /// These bytes arrived from the broker.
    Arrived(&'a [u8]),
    /// The monitor saw a rule broken by the last write.
    Broke(&'a Violation),
    /// The client closed its connection.
    Closed,
}

pub(crate) type Tap = Box<dyn FnMut(Millis, Traffic)>;
