//! Everything that a test can do, as data. So a timeline can be run again.

use client_api::Call;
use mock_transport::{Fault, Millis, Quirk, Stimulus};
use serde::{Deserialize, Serialize};

use crate::expectation::Expectation;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    Call(Call),
    Network(Stimulus),
    /// Calls `loop()` for this long: every `LOOP_PERIOD`, when bytes arrive, and while any wait.
    /// It ends early if `loop()` returns false.
    Run(Millis),
    /// Lets time pass with no call.
    Wait(Millis),
}

/// One line of a scenario.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Instruction {
    Do(Step),
    Expect(Expectation),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scenario(pub Vec<Instruction>);

impl Scenario {
    /// Whether it makes its own client. One that does not is given the usual one.
    pub fn constructs(&self) -> bool {
        self.steps().any(|step| matches!(step, Step::Call(call) if call.constructor().is_some()))
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.0
            .iter()
            .filter_map(|line| if let Instruction::Do(step) = line { Some(step) } else { None })
    }
}

impl FromIterator<Step> for Scenario {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().map(Instruction::Do).collect())
    }
}

impl Step {
    /// The call that it makes, now or from the callback.
    pub fn call(&mut self) -> Option<&mut Call> {
        if let Self::Call(call) = self { Some(call.innermost()) } else { None }
    }
}

impl From<Stimulus> for Step {
    fn from(stimulus: Stimulus) -> Self {
        Self::Network(stimulus)
    }
}

impl From<Quirk> for Step {
    fn from(quirk: Quirk) -> Self {
        Self::Network(quirk.into())
    }
}

impl From<Fault> for Step {
    fn from(fault: Fault) -> Self {
        Self::Network(fault.into())
    }
}
