//! A conversation as data, and how it is written.

use std::fmt::{self, Display, Formatter};

use conform_harness::{Reaction, Step};
use pubsub_sys::{Arg, Call, Connect};
use serde::{Deserialize, Serialize};

use crate::Expectation;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scenario(pub Vec<Line>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Line {
    Do(Step),
    Expect(Expectation),
}

impl Scenario {
    /// Whether it makes its own client. One that does not is given the usual one.
    pub fn constructs(&self) -> bool {
        self.0.iter().any(|line| matches!(line, Line::Do(Step::Call(Call::New(_)))))
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.0.iter().filter_map(|line| match line {
            Line::Do(step) => Some(step),
            Line::Expect(_) => None,
        })
    }
}

impl FromIterator<Step> for Scenario {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().map(Line::Do).collect())
    }
}

/// The call that a step makes, now or from the callback.
pub(crate) fn call_of(step: &mut Step) -> Option<&mut Call> {
    match step {
        Step::Call(call) | Step::OnMessage(Some(Reaction::Call(call))) => Some(call),
        _ => None,
    }
}

/// A call's pointer arguments.
pub(crate) fn arguments(call: &mut Call) -> Vec<&mut Arg> {
    match call {
        Call::Connect(Connect { id, login, will, .. }) => {
            let login = login.iter_mut().flat_map(|(user, password)| [user, password]);
            let will = will.iter_mut().flat_map(|will| [&mut will.topic, &mut will.message]);
            [id].into_iter().chain(login).chain(will).collect()
        }
        Call::Publish(publish) => vec![&mut publish.topic, &mut publish.payload],
        Call::BeginPublish { topic: only, .. }
        | Call::Subscribe { filter: only, .. }
        | Call::Unsubscribe(only)
        | Call::Write(only)
        | Call::Print(only) => vec![only],
        _ => Vec::new(),
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Do(step) => step.fmt(f),
            Self::Expect(expectation) => expectation.fmt(f),
        }
    }
}

impl Display for Scenario {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}
