//! What a client reports, and the trait behind which every client sits.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::call::{Call, Reaction};

/// Joins one client to the harness. It talks through the link that it was made with, and says all
/// that happens as [`Report`]s.
pub trait Adapter {
    /// Begins the call. Its result is a report, which a client that blocks gives in a later `resume`.
    fn start(&self, call: &Call);

    /// Time has passed, or bytes have arrived, while a call is unfinished.
    fn resume(&self) {}

    fn offers(&self, call: &Call) -> bool;

    /// What a new client starts with.
    fn defaults(&self) -> Settings;

    /// Destroys the client, and reports any leak.
    fn finish(&self) {}
}

/// An event in the client.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Report {
    /// The innermost unfinished call gave this: a number, or 1 for success and 0 for failure.
    /// An error says why the call cannot be made at all.
    Returned(Result<i64, String>),
    Delivered {
        topic: Vec<u8>,
        payload: Vec<u8>,
    },
    /// A message came with this length, which no payload can have.
    ImpossibleLength(u64),
    /// The callback does this. A call is then unfinished.
    Reacts(Reaction),
    /// The callback's NUL replaced this byte of the client object, where no sanitizer can see it.
    Overwrote(u8),
    /// The two clients share something that each should have to itself. It says what happened.
    Shared(String),
    /// The client wrote these bytes to the application's stream.
    Streamed(Vec<u8>),
    /// Blocks of these sizes outlived the client.
    Leaked(Vec<usize>),
    /// The unfinished call does not fit the board, for this reason, so the point is skipped.
    DoesNotFit(String),
    /// Anything else that the reader of a timeline should know.
    Note(String),
}

/// Where an adapter sends its reports.
pub type Reporter = Rc<dyn Fn(Report)>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// The size of the largest packet.
    pub buffer: usize,
    /// In seconds.
    pub keep_alive: u16,
    /// In seconds.
    pub socket_timeout: u16,
    /// The most bytes that it may offer in one write.
    pub transfer_limit: Option<usize>,
    pub board: crate::Board,
}

impl Settings {
    /// Follows a setter that has succeeded.
    pub fn apply(&mut self, call: &Call) {
        match *call {
            Call::SetKeepAlive(seconds) => self.keep_alive = seconds,
            Call::SetSocketTimeout(seconds) => self.socket_timeout = seconds,
            Call::SetBufferSize(size) => self.buffer = size as usize,
            _ => {}
        }
    }

    pub fn keep_alive_ms(&self) -> u64 {
        u64::from(self.keep_alive) * 1000
    }

    pub fn timeout_ms(&self) -> u64 {
        u64::from(self.socket_timeout) * 1000
    }
}
