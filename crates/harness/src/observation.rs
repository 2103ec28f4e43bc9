//! What running a test has shown.

use mock_transport::Timeline;

use crate::failure::Failure;
use crate::trigger::Triggers;

/// Which item each call of `each` takes. Calls beyond its end take their first.
pub type Path = Vec<usize>;

/// What a point that passes leaves unshown.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum Idle {
    /// The client took a way out that is allowed, such as closing, so the statements had no occasion.
    Statements,
    /// Nor did the finding's trigger reach it.
    Finding,
    /// It needs a call that the client lacks, so it was not judged at all.
    Skipped,
    /// It is skipped because only another build can judge it, which no ledger holds against the client.
    Elsewhere,
}

/// One run of a test's body: one combination of the items that it passes to `each`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Point {
    /// Empty for a test with one point.
    pub label: String,
    pub path: Path,
    /// Those that reached the client.
    pub triggers: Triggers,
    /// Why passing shows less than the case claims, if it does.
    pub idle: Option<(Idle, String)>,
    /// What a probe found.
    pub measured: Option<u64>,
    pub failures: Vec<Failure>,
    /// Empty unless it was recorded.
    pub timeline: Timeline,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observation {
    /// Smallest first.
    pub points: Vec<Point>,
}

impl Observation {
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.points.iter().flat_map(|point| &point.failures)
    }

    pub fn failed_points(&self) -> usize {
        self.points.iter().filter(|point| !point.failures.is_empty()).count()
    }

    /// It ran, and nothing failed.
    pub fn passed(&self) -> bool {
        !self.points.is_empty() && self.failed_points() == 0
    }
}

impl From<Failure> for Observation {
    fn from(failure: Failure) -> Self {
        Self { points: vec![Point { failures: vec![failure], ..Point::default() }] }
    }
}
