//! The choices that the standard and the API leave to a client. None of them is a failure.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

mock_transport::named! {
    /// Each is a number, which a probe measures and the ledger keeps.
    pub enum Habit {
        /// What 1 means to the setter of the socket time-out.
        TimeoutUnit = "timeout-unit-ms",
        /// The largest size, up to 65,535, that the buffer's setter grants.
        LargestBuffer = "largest-buffer",
        /// How far into the keep-alive interval an idle client first pings, to the nearest 5.
        PingsAt = "pings-at-percent",
        /// How long an idle `loop()` takes.
        LoopRest = "loop-rest-ms",
        /// What an idle `loop()` gives while connected.
        IdleLoop = "idle-loop-returns",
        /// 1 if it hands over messages only once something is subscribed.
        NeedsSubscription = "needs-subscription",
        /// What `publish` takes for QoS 1: 1, or 2 where it takes the header's bits, `MQTTQOS1`.
        QosUnit = "qos-unit",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Habits([u64; Habit::NAMED.len()]);

impl Default for Habits {
    /// What is assumed of a client that a probe fails on.
    fn default() -> Self {
        Self([1000, 65_535, 100, 0, 1, 0, 1])
    }
}

impl Index<Habit> for Habits {
    type Output = u64;

    fn index(&self, habit: Habit) -> &u64 {
        &self.0[habit as usize]
    }
}

impl IndexMut<Habit> for Habits {
    fn index_mut(&mut self, habit: Habit) -> &mut u64 {
        &mut self.0[habit as usize]
    }
}
