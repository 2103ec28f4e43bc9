//! Virtual time. Inside a client's call it moves only in small steps, while the client waits.

/// Milliseconds of virtual time.
pub type Millis = u64;

/// What one millisecond of waiting costs, in the units of [`Clock::spin`].
pub const FRUITLESS_POLL: u32 = 16;
/// A look at the clock or the link's status. Busy code does that too, so it counts for little.
pub const GLANCE: u32 = 1;
/// So that an idle `loop()`, which polls once or twice, takes no time.
pub const GRACE: i64 = 3 * FRUITLESS_POLL as i64;

pub struct Clock {
    /// Time since the test began.
    pub now: Millis,
    /// What `millis()` showed when the test began.
    pub origin: u64,
    /// `millis()` moves in steps of this size.
    pub tick: Millis,
    /// How long the current call has waited since a byte last moved.
    pub waited: Millis,
    pub credit: i64,
    /// What busy waits have left over of a millisecond.
    micros: u64,
}

impl Clock {
    pub fn new() -> Self {
        // Not zero, so that a timer which was never set does not look fresh.
        Self { now: 0, origin: 1_000_000, tick: 1, waited: 0, credit: GRACE, micros: 0 }
    }

    pub fn millis(&self) -> u64 {
        self.origin.wrapping_add(self.now - self.now % self.tick)
    }

    pub fn note_progress(&mut self) {
        self.waited = 0;
        self.credit = GRACE;
    }

    /// A client that sleeps between its polls pays for the sleep alone, as it does on a board.
    pub fn note_rest(&mut self) {
        self.credit = GRACE;
    }

    /// Charges for a busy wait, and gives the whole milliseconds that are due.
    pub fn add_micros(&mut self, time: u32) -> Millis {
        let total = self.micros + u64::from(time);
        self.micros = total % 1000;
        total / 1000
    }

    /// Charges for a call that achieved nothing, and says whether a millisecond is due.
    pub fn spin(&mut self, cost: u32) -> bool {
        self.credit -= i64::from(cost);
        let due = self.credit < 0;
        if due {
            self.credit += i64::from(FRUITLESS_POLL);
        }
        due
    }
}
