//! What a run comes to.

use conform_harness::{Capability, Case, Habits, Observation};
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

    /// Empty if it did not run.
    pub observation: Observation,
    /// Only for the case that is about them.
    pub habits: Option<Habits>,
}
