//! What there is to test: the cases, and the findings that they belong to.

use mock_transport::Stimulus;

use crate::capability::Capability;
use crate::failure::{Failure, FailureKind, Outcome, Symptom};
use crate::scenario::{Scenario, Step};
use crate::test::Test;
use crate::trigger::{Trigger, Triggers};

/// The API of the cases that are for any client.
pub const ANY_CLIENT: &str = "mqtt";
/// That of the cases whose broker is a real one.
pub const INTEROP: &str = "interop";

mock_transport::named! {
    pub enum Severity {
        Critical = "critical",
        High = "high",
        Medium = "medium",
        Low = "low",
    }
}

/// One root cause, with the words that explain it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub id: &'static str,
    pub severity: Severity,
    /// The defect is that a caller's invalid argument is sent, so its statements are left to the caller.
    pub callers_argument: bool,
    /// Any of these sets it off. A finding with none is about the suite, and no library's to excuse.
    pub triggers: &'static [Trigger],
    /// What it can lead to, besides a failed check in one of its own cases.
    pub symptoms: &'static [Symptom],
    pub title: &'static str,
    pub effect: &'static str,
    pub fix: &'static str,
    /// For those who only use the library: the calls and boards that it reaches.
    pub reaches: &'static str,
    /// How a sketch can avoid it.
    pub avoid: &'static str,
}

impl Finding {
    pub fn is_about_the_suite(&self) -> bool {
        self.triggers.is_empty()
    }

    pub fn is_triggered(&self, met: Triggers) -> bool {
        self.triggers.iter().any(|trigger| met.has(*trigger))
    }

    pub fn explains(&self, failure: &Failure) -> bool {
        self.is_triggered(failure.triggers) && self.symptoms.contains(&failure.symptom)
    }
}

#[derive(Clone, Debug)]
pub enum Body {
    Function(fn(&Test) -> Outcome),
    Scenario(Scenario),
    /// Passes if the client's habits are those that its table records.
    Habits,
}

impl Default for Body {
    fn default() -> Self {
        Self::Scenario(Scenario::default())
    }
}

/// One test, and what it claims.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub name: String,
    pub requirement: String,
    /// The API that it is written against.
    pub api: &'static str,
    /// `None` for a baseline case.
    pub finding: Option<&'static str>,
    /// Full ids, such as `MQTT-3.1.0-1`.
    pub statements: &'static [&'static str],
    pub needs: &'static [Capability],
    pub needs_sanitizers: bool,
    /// It plants a fault, and passes only if that is caught as such.
    pub caught: Option<FailureKind>,
    pub body: Body,
}

impl Case {
    pub fn wraps_the_clock(&self) -> bool {
        let wraps = |step: &Step| matches!(step, Step::Network(Stimulus::ClockWrapsIn(_)));
        self.needs.contains(&Capability::WideClock)
            || matches!(&self.body, Body::Scenario(scenario) if scenario.steps().any(wraps))
    }
}

/// Every name that a ledger may use.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub findings: Vec<Finding>,
    pub cases: Vec<Case>,
    /// The subjects that need neither a table nor a library. The first is the default.
    pub built_in: Vec<&'static str>,
    /// The table that judges a library which has none of its own.
    pub upstream: &'static str,
}

impl Catalog {
    pub fn finding(&self, id: &str) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.id == id)
    }
}
