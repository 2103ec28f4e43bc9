//! Everything that a case or a scenario can do, as data. So a timeline can be run again.

use mock_transport::{Fault, Millis, Stimulus};
use pubsub_sys::Call;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    Call(Call),
    Network(Stimulus),
    /// Calls `loop()` for this long: every `LOOP_PERIOD`, when bytes arrive, and while any wait.
    /// It ends early if `loop()` returns false.
    Run(Millis),
    /// Lets time pass with no call.
    Wait(Millis),
    /// Adds to what the callback does, once it has read its arguments. `None` clears the list.
    OnMessage(Option<Reaction>),
    /// The library's Nth allocation from now fails. With 0, none does.
    FailAllocation(usize),
    /// The sketch itself opens transport 0 or 1. The other is left connected to nothing.
    OpenTransport(u8),
}

/// Something that the callback does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reaction {
    /// Writes a NUL at `payload[length]`.
    Terminate,
    /// Reads its topic and payload again.
    Reread,
    Call(Call),
}

impl From<Stimulus> for Step {
    fn from(stimulus: Stimulus) -> Self {
        Self::Network(stimulus)
    }
}

impl From<Fault> for Step {
    fn from(fault: Fault) -> Self {
        Self::Network(fault.into())
    }
}

impl From<Reaction> for Step {
    fn from(reaction: Reaction) -> Self {
        Self::OnMessage(Some(reaction))
    }
}
