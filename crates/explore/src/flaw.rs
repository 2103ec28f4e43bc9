//! What a scenario shows to be wrong with a client.

use std::collections::BTreeSet;
use std::fmt::Display;

use conform_runner::FailureKind;
use conform_sandbox::{Fault, first_frames};
use serde::{Deserialize, Serialize};

/// The faulting function and its caller: one helper can overflow for several reasons.
const FRAMES_OF_A_CAUSE: usize = 2;

/// Something unusual that a connection had met by the time of a flaw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Circumstance {
    Stall,
    FailedRead,
    ShortWrite,
    FailedAllocation,
    /// A PUBLISH too short for a topic's length.
    ShortPublish,
    /// A PUBLISH whose topic or id runs past its end.
    Overrun,
    IllegalTopic,
    IllegalHeader,
    Qos3,
    MalformedControl,
    Qos2,
    Oversize,
    NoCallback,
    Streaming,
    CallFromCallback,
}

impl Circumstance {
    fn words(self) -> &'static str {
        match self {
            Self::Stall => "a stall inside a packet",
            Self::FailedRead => "a failed read",
            Self::ShortWrite => "a short write",
            Self::FailedAllocation => "a failed allocation",
            Self::ShortPublish => "a PUBLISH of under two bytes",
            Self::Overrun => "a topic or id that overruns its PUBLISH",
            Self::IllegalTopic => "an illegal topic",
            Self::IllegalHeader => "an illegal PUBLISH header",
            Self::Qos3 => "a QoS 3 PUBLISH",
            Self::MalformedControl => "a malformed control packet",
            Self::Qos2 => "a QoS 2 message",
            Self::Oversize => "a packet that fills or exceeds the buffer",
            Self::NoCallback => "a message with no callback set",
            Self::Streaming => "a streamed publish",
            Self::CallFromCallback => "a call from the callback",
        }
    }
}

/// What flaws that look alike have in common. It holds nothing of a scenario's data.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cause {
    pub kind: FailureKind,
    pub symptom: String,
    /// Where a sanitizer's report points, not yet symbolised.
    pub frames: String,
    pub circumstances: BTreeSet<Circumstance>,
}

impl Cause {
    /// The same symptom, with nothing unusual that `other` lacks.
    pub fn is_within(&self, other: &Self) -> bool {
        (self.kind, &self.symptom, &self.frames) == (other.kind, &other.symptom, &other.frames)
            && self.circumstances.is_subset(&other.circumstances)
    }

    /// Such as `, after a short write`.
    pub fn context(&self) -> String {
        let words: Vec<_> = self.circumstances.iter().map(|met| met.words()).collect();
        if words.is_empty() { String::new() } else { format!(", after {}", words.join(" and ")) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flaw {
    pub cause: Cause,
    pub expected: String,
    pub actual: String,
}

impl Flaw {
    pub(crate) fn check(
        symptom: impl Display,
        expected: impl Display,
        actual: impl Display,
    ) -> Self {
        let (frames, circumstances) = Default::default();
        let (kind, symptom) = (FailureKind::Check, symptom.to_string());
        let cause = Cause { kind, symptom, frames, circumstances };
        Self { cause, expected: expected.to_string(), actual: actual.to_string() }
    }

    pub(crate) fn of_kind(mut self, kind: FailureKind) -> Self {
        self.cause.kind = kind;
        self
    }

    /// The end of a process, with what it printed.
    pub(crate) fn fatal(fault: &Fault, output: &str) -> Self {
        // Sizes, indexes and values differ from one scenario to the next.
        let general = fault.summary.split(" of size ").next().unwrap_or_default();
        let is_number = |word: &str| word.trim_start_matches('-').starts_with(char::is_numeric);
        let blurs = general.contains("Sanitizer");
        let words =
            general.split(' ').map(|word| if blurs && is_number(word) { "N" } else { word });
        let symptom = words.collect::<Vec<_>>().join(" ");
        let mut flaw = Self::check(symptom, "no sanitizer report, crash or hang", &fault.summary);
        flaw.cause.frames = first_frames(output, FRAMES_OF_A_CAUSE);
        flaw.of_kind(fault.kind.into())
    }
}
