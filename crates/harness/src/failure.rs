//! What went wrong in a test.

use std::fmt::{Debug, Display};

use conform_sandbox::FaultKind;
use serde::{Deserialize, Serialize};

use crate::trigger::Triggers;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    /// The test's own check, the wire monitor's or the model's.
    #[default]
    Check,
    /// A sanitizer report or a leak.
    Memory,
    /// A deadly signal, an uncaught exception, or a call of `exit` or `fork`.
    Crash,
    Hang,
    /// Any of the above before the case reached what it tests.
    Setup,
    /// A panic in this program.
    Harness,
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

/// Which property of a right client was broken.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Symptom {
    #[default]
    Unexpected,
    Forbidden,
    FalseMessage,
    LostMessage,
    Unacknowledged,
    Unasked,
    FalseSuccess,
    Splice,
    StaysConnected,
    ClosesNeedlessly,
    WrongAddress,
    Leak,
    /// A sanitizer report, a crash, or such harm as a sanitizer cannot see.
    Corruption,
    Hang,
}

impl Symptom {
    /// They follow "The client".
    pub fn words(self) -> &'static str {
        match self {
            Self::Unexpected => "misses an expectation",
            Self::Forbidden => "sends what MQTT forbids",
            Self::FalseMessage => "delivers a false message",
            Self::LostMessage => "loses a message",
            Self::Unacknowledged => "does not acknowledge",
            Self::Unasked => "sends a packet that was not asked for",
            Self::FalseSuccess => "reports success for what it has not done",
            Self::Splice => "splices other bytes into an unfinished packet",
            Self::StaysConnected => "stays connected",
            Self::ClosesNeedlessly => "closes a healthy connection",
            Self::WrongAddress => "dials another address",
            Self::Leak => "leaks",
            Self::Corruption => "misuses memory",
            Self::Hang => "hangs",
        }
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
    /// The instruction of a scenario that was under way.
    pub instruction: usize,
    /// What the process printed, such as a sanitizer's report, not yet symbolised.
    pub output: String,
}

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

    /// Whether it says anything about what the case tests.
    pub fn is_conclusive(&self) -> bool {
        !matches!(self.kind, FailureKind::Setup | FailureKind::Harness)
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
