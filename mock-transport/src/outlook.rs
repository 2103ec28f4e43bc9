//! What lies ahead of a client, for one that runs where each call on its transport is costly.

use crate::clock::{FRUITLESS_POLL, GLANCE, GRACE};
use crate::connection::Connection;
use crate::{Fault, Millis, Transport};

/// The most input that an outlook copies, and the most output that it vouches for.
const MOST_BYTES: usize = 2048;

/// How a [`Transport`] answers for as long as it is only polled, read from, and rested on. A write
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

impl Transport {
    /// `None` if a look for input may itself change something, or an event is overdue.
    pub fn outlook(&self) -> Option<Outlook> {
        let world = &*self.0.0.borrow();
        let (clock, quirks, open) = (&world.clock, &world.quirks, world.connection.as_ref());
        let up = open.filter(|connection| !connection.down);
        if quirks.holds_output || quirks.available_code.is_some() && up.is_none() {
            return None;
        }
        let available = open.map_or(0, Connection::available);
        let next_event = open.and_then(Connection::next_event);
        Some(Outlook {
            millis: clock.millis(),
            tick: clock.tick,
            since_tick: clock.now % clock.tick,
            quiet: next_event.map_or(Some(u32::MAX.into()), |at| at.checked_sub(clock.now + 1))?,
            credit: clock.credit,
            full_credit: GRACE,
            poll_cost: FRUITLESS_POLL,
            glance_cost: GLANCE,
            connected: up.is_some() || available > 0 && !quirks.closes_before_read,
            available,
            input: open.map(Connection::plain_input).unwrap_or_default(),
            room: up.filter(|_| quirks.write_time == 0).map_or(0, Connection::plain_room),
        })
    }
}

impl Connection {
    fn plain_input(&self) -> Vec<u8> {
        let before_faults = self.faults.iter().filter_map(|fault| match *fault {
            Fault::FailRead(left) | Fault::FailReadAndPause(left, _) => Some(left),
            Fault::DropAfterReading(left) => Some(left.saturating_sub(1)),
            _ => None,
        });
        // The last byte from a far end that has gone changes `connected()`.
        let unread = self.available().saturating_sub(self.down.into());
        let count = before_faults.fold(unread.min(MOST_BYTES), usize::min);
        self.unread.range(..count).copied().collect()
    }

    fn plain_room(&self) -> usize {
        use Fault::*;
        let before_faults = self.faults.iter().filter_map(|fault| match *fault {
            ShortWrite(room) | BlockWrites(room) | LimitWrites(room) => Some(room),
            DropAfterWriting(room) => Some(room.saturating_sub(1)),
            _ => None,
        });
        // A broker that refuses the CONNECT closes at once.
        if self.received.is_empty() { 0 } else { before_faults.fold(MOST_BYTES, usize::min) }
    }
}
