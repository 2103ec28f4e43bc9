//! What lies ahead of a client, for one that runs where each call on its transport is costly.

use crate::Millis;

/// How a [`Client`] answers for as long as it is only polled, read from, and rested on. A write
/// may draw an answer, so it ends all but `room`, `connected` and the present millisecond.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outlook {
    /// What the clock shows.
    pub millis: u64,
    /// The step in which it moves.
    pub tick: Millis,
    /// The time since it did.
    pub since_tick: Millis,
    /// How much time may pass with nothing else changing.
    pub quiet: Millis,
    /// Each cost comes out of this. When it runs short, a millisecond passes and buys one poll.
    pub credit: i64,
    /// What the credit becomes when a byte moves, or the client sleeps.
    pub full_credit: i64,
    /// The cost of finding no input.
    pub poll_cost: u32,
    /// The cost of any other look at the clock or the link, and of a yield.
    pub glance_cost: u32,
    /// What `connected()` gives.
    pub connected: bool,
    /// What `available()` gives.
    pub available: usize,
    /// The first of those bytes, whose reading changes nothing but their count.
    pub input: Vec<u8>,
    /// How many bytes are taken whole and at once, with the link staying up.
    pub room: usize,
}
