//! How much a scenario may ask for. Within these, running one takes seconds at most.

use client_api::{Arg, Call, Sketch};
use mock_transport::{Millis, Stimulus};

use crate::scenario::{Instruction, Step};

pub const MOST_FILE_BYTES: usize = 1 << 20;
/// Of all text and hex together, with `abc(N)` and `*N` spelled out.
pub const MOST_BYTES: usize = 4 << 20;
/// Beyond the 49.7 days at which a board's `millis()` wraps.
pub const LONGEST_SPAN: Millis = 60 * 24 * HOUR;
const MOST_STEPS: usize = 10_000;
const MOST_REACTIONS: usize = 16;
/// A client polls through this time, whereas `wait` is one jump.
const LONGEST_POLLED: Millis = 72 * HOUR;
/// A client polls once a millisecond while it waits, and must not meet the limit on CPU time.
const LONGEST_SOCKET_TIMEOUT: u16 = 600;
const HOUR: Millis = 3_600_000;

#[derive(Default)]
pub struct Tally {
    steps: usize,
    reactions: usize,
    polled: Millis,
}

impl Tally {
    /// Counts a line, or says which limit it passes.
    pub fn add(&mut self, line: &mut Instruction) -> Result<(), String> {
        self.steps += 1;
        within(self.steps <= MOST_STEPS, "a scenario may have at most 10,000 steps")?;
        let Instruction::Do(step) = line else { return Ok(()) };
        match step {
            Step::Run(time) => self.polled += *time,
            Step::Network(Stimulus::Send(bytes, pace) | Stimulus::Answer(_, bytes, pace)) => {
                let gaps = bytes.len().saturating_sub(1).checked_div(pace.chunk).unwrap_or(0);
                self.polled += gaps as Millis * pace.gap;
            }
            Step::Call(call) => match call.sketch() {
                Some(Sketch::OnMessage(None)) => self.reactions = 0,
                Some(Sketch::OnMessage(Some(_))) => self.reactions += 1,
                _ => {}
            },
            _ => {}
        }
        within(self.reactions <= MOST_REACTIONS, "the callback may do at most 16 things")?;
        within(self.polled <= LONGEST_POLLED, "`run` and `gap` may add up to at most 72h")?;
        let in_callback = matches!(step, Step::Call(call) if call.sketch().is_some());
        step.call().map_or(Ok(()), |call| check_call(call, in_callback))
    }
}

fn check_call(call: &mut Call, in_callback: bool) -> Result<(), String> {
    let patient =
        matches!(call, Call::SetSocketTimeout(seconds) if *seconds > LONGEST_SOCKET_TIMEOUT);
    within(!patient, "a socket time-out may be at most 600 seconds")?;
    if in_callback {
        return within(
            !call.moves_the_client(),
            "a client cannot be replaced or copied from its own callback",
        );
    }
    let borrows = call.arguments().iter().any(|arg| matches!(arg, Arg::Topic | Arg::Payload));
    within(!borrows, "$topic and $payload exist only after `on-message`")
}

fn within(holds: bool, limit: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(limit.into()) }
}
