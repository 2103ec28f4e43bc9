//! What a run comes to.

use conform_harness::{Capability, Case, Observation};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Colour {
    Green,
    Red,
}

impl Colour {
    pub fn red_if(red: bool) -> Self {
        if red { Self::Red } else { Self::Green }
    }
}

/// What one case showed on one subject.
#[derive(Clone, Debug)]
pub struct Ran<'a> {
    pub case: &'a Case,
    /// The capabilities that it needs and the subject lacks.
    pub missing: Vec<Capability>,
    /// The compiler's words, if the build that would have had them failed.
    pub build_error: Option<String>,
    /// Empty if it did not run.
    pub observation: Observation,
}
