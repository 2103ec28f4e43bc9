//! What went wrong in a test.

use std::fmt::{Debug, Display};

use conform_sandbox::FaultKind;
use serde::{Deserialize, Serialize};

use crate::trigger::Triggers;

mock_transport::named! {
    #[derive(Default)]
    pub enum FailureKind {
        /// The test's own check, the wire monitor's or the model's.
        #[default]
        Check = "check",
        /// A sanitizer report or a leak.
        Memory = "memory",
        /// A deadly signal, an uncaught exception, or a call of `exit` or `fork`.
        Crash = "crash",
        Hang = "hang",
        /// Any of the above before the case reached what it tests.
        Setup = "setup",
        /// A panic in this program.
        Harness = "harness",
    }
}

impl From<FaultKind> for FailureKind {
    fn from(kind: FaultKind) -> Self {
        match kind {
            FaultKind::Memory => Self::Memory,
            FaultKind::Crash => Self::Crash,
            FaultKind::Hang => Self::Hang,
        }
    }
}

mock_transport::named! {
    /// Which property of a right client was broken. Its name follows "The client".
    #[derive(Default)]
    pub enum Symptom {
        #[default]
        Unexpected = "misses an expectation",
        Forbidden = "sends what MQTT forbids",
        FalseMessage = "delivers a false message",
        LostMessage = "loses a message",
        Unacknowledged = "does not acknowledge",
        Unasked = "sends a packet that was not asked for",
        FalseSuccess = "reports success for what it has not done",
        Splice = "splices other bytes into an unfinished packet",
        StaysConnected = "stays connected",
        ClosesNeedlessly = "closes a healthy connection",
        DropsInput = "discards input that it has not read",
        DropsOutput = "discards output that it has not sent",
        WrongAddress = "dials another address",
        Leak = "leaks",
        /// A sanitizer report, a crash, or such harm as a sanitizer cannot see.
        Corruption = "misuses memory",
        Hang = "hangs",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub symptom: Symptom,
    pub expected: String,
    pub actual: String,
    /// Those that were seen broken, such as `MQTT-3.1.0-1`.
    pub statements: Vec<String>,
    /// What the client had met by then.
    pub triggers: Triggers,
    /// It came while the client was being destroyed, after the test.
    pub in_tear_down: bool,
    /// The instruction of a scenario that was under way.
    pub instruction: usize,
    /// What the process printed, such as a sanitizer's report, not yet symbolised.
    pub output: String,
}

/// What is expected of a point whose process ends early.
pub const NO_FATAL_END: &str = "no sanitizer report, crash or hang";

pub type Outcome<T = ()> = Result<T, Box<Failure>>;

impl Failure {
    pub fn new(expected: impl Display, actual: impl Display) -> Box<Self> {
        Self::of(FailureKind::Check, Symptom::Unexpected, expected, actual)
    }

    pub fn of(
        kind: FailureKind,
        symptom: Symptom,
        expected: impl Display,
        actual: impl Display,
    ) -> Box<Self> {
        let (expected, actual) = (expected.to_string(), actual.to_string());
        Box::new(Self { kind, symptom, expected, actual, ..Self::default() })
    }

    /// From 1 for a failed check to 3 for a memory error. Whether a wild access is reported or crashes is chance.
    pub fn gravity(&self) -> u8 {
        match (self.kind, self.symptom) {
            (FailureKind::Memory | FailureKind::Crash, _)
            | (FailureKind::Setup, Symptom::Corruption) => 3,
            (_, Symptom::Hang) => 2,
            _ => 1,
        }
    }

    /// Whether it says anything about what the case tests.
    pub fn is_conclusive(&self) -> bool {
        !matches!(self.kind, FailureKind::Setup | FailureKind::Harness)
    }
}

/// Marks an assertion as being about certain statements of the standard.
pub trait Violates {
    /// If it fails, these statements are violated: `.violates("3.1.2-23 4.8.0-1")`.
    fn violates(self, statements: &str) -> Self;
}

impl<T> Violates for Outcome<T> {
    fn violates(self, statements: &str) -> Self {
        self.map_err(|mut failure| {
            failure.statements.extend(statements.split_whitespace().map(|id| format!("MQTT-{id}")));
            failure
        })
    }
}

pub fn expect(holds: bool, expected: impl Display, otherwise: impl Display) -> Outcome {
    if holds { Ok(()) } else { Err(Failure::new(expected, otherwise)) }
}

pub fn expect_eq<T: PartialEq + Debug>(what: &str, actual: T, expected: T) -> Outcome {
    expect(actual == expected, format_args!("{what}: {expected:?}"), format_args!("{actual:?}"))
}

pub fn expect_within(what: &str, actual: u64, bounds: std::ops::RangeInclusive<u64>) -> Outcome {
    let (least, most) = (bounds.start(), bounds.end());
    expect(
        bounds.contains(&actual),
        format_args!("{what}: {least} to {most} ms"),
        format_args!("{actual} ms"),
    )
}

pub(crate) fn wrong(symptom: Symptom, expected: impl Display, actual: impl Display) -> Outcome {
    Err(Failure::of(FailureKind::Check, symptom, expected, actual))
}
