//! A broken rule of the standard.

use std::fmt;

/// A broken rule of the standard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// A statement's id, such as `MQTT-3.1.0-1`, or the section of a rule that has none.
    pub rule: &'static str,
    /// What was wrong.
    pub what: String,
}

impl Violation {
    pub(crate) fn fifth_length_byte() -> Self {
        Self { rule: "section 2.2.3", what: "a Remaining Length has a fifth byte".into() }
    }

    pub(crate) fn unless(
        holds: bool,
        rule: &'static str,
        what: impl fmt::Display,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self { rule, what: what.to_string() }) }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.what, self.rule)
    }
}
