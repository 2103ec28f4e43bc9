//! One case, as a report is told of it and as it tells of it. Its text is made printable here.

use std::collections::BTreeSet;

use mock_transport::Line;
use serde::Serialize;

use super::abridge::{HEAD, abridged, drop_middle, gap};
use super::run::{Judged, Run};
use crate::ledger::{RedCause, Verdict};
use crate::results::Ran;
use conform_harness::{Failure, FailureKind, Point};
use conform_sandbox::{printable, symbolize};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CaseVerdict {
    Ok,
    ExpectedFailure,
    Skipped,
    Red,
}

#[derive(Serialize)]
pub struct CaseRow {
    pub name: String,
    pub suite: &'static str,
    pub finding: Option<&'static str>,
    pub requirement: String,
    pub statements: &'static [&'static str],
    pub needs: Vec<&'static str>,
    pub verdict: CaseVerdict,
    pub cause: Option<&'static str>,
    /// Why it is red or skipped, or the reason that the ledger gives for a deviation.
    pub reason: Option<String>,
    pub points: usize,
    pub failed_points: usize,
    pub failure_kinds: BTreeSet<FailureKind>,
    pub failure: Option<Shown>,
    pub rerun: String,
}

/// The failure that decided a case's verdict.
#[derive(Serialize)]
pub struct Shown {
    pub kind: FailureKind,
    pub point: String,
    pub expected: String,
    pub actual: String,
    /// The first that was seen broken.
    pub statement: Option<String>,
    pub output: String,
    pub timeline: Vec<Line>,
    /// How many lines are missing from the middle of `timeline`.
    pub lines_left_out: usize,
}

impl CaseRow {
    pub fn new(case: &Judged, run: &Run) -> Self {
        let (Ran { case: info, observation, build_error, .. }, table) = (&case.ran, run.table);
        let (verdict, cause, reason) = match &case.verdict {
            Verdict::Ok => (CaseVerdict::Ok, None, None),
            Verdict::ExpectedFailure => {
                (CaseVerdict::ExpectedFailure, None, table.deviation(info).map(str::to_owned))
            }
            Verdict::Skipped(reason) => (CaseVerdict::Skipped, None, Some(reason.clone())),
            Verdict::Red(red) => {
                let words = build_error.iter().map(|words| abridged(words));
                let reason = words.fold(red.advice.clone(), |text, words| text + "\n\n" + &words);
                (CaseVerdict::Red, Some(cause_name(red.cause)), Some(reason))
            }
        };
        Self {
            name: info.name.clone(),
            suite: if info.finding.is_some() { "hardening" } else { "baseline" },
            finding: info.finding,
            requirement: printable(&info.requirement),
            statements: info.statements,
            needs: info.needs.iter().map(|need| need.name()).collect(),
            verdict,
            cause,
            reason: reason.as_deref().map(printable),
            points: observation.points.len(),
            failed_points: observation.failed_points(),
            failure_kinds: observation.failures().map(|failure| failure.kind).collect(),
            failure: case.shown().map(Shown::new),
            rerun: printable(&format!("{} {}", run.rerun, info.name)),
        }
    }

    /// What there is to say of it, as labels and their values.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let mut facts = vec![
            ("requirement", self.requirement.clone()),
            ("statements", self.statements.join(", ")),
        ];
        if let Some(failure) = &self.failure {
            if !failure.point.is_empty() {
                let (failed, points) = (self.failed_points, self.points);
                facts.push(("at", format!("{} ({failed} of {points} points fail)", failure.point)));
            }
            facts.push(("expected", failure.expected.clone()));
            facts.push(("actual", failure.actual.clone()));
        }
        facts.retain(|(_, value)| !value.is_empty());
        facts
    }
}

impl Shown {
    fn new((point, failure): (&Point, &Failure)) -> Self {
        let mut timeline = point.timeline.lines();
        let lines_left_out = drop_middle(&mut timeline);
        for line in &mut timeline {
            (line.text, line.packets) = (printable(&line.text), printable(&line.packets));
        }
        Self {
            kind: failure.kind,
            point: printable(&point.label),
            expected: printable(&failure.expected),
            actual: printable(&failure.actual),
            statement: failure.statements.first().cloned(),
            output: printable(&abridged(&symbolize(&failure.output))),
            timeline,
            lines_left_out,
        }
    }

    /// Says what is missing, if it is missing just before this line.
    pub fn gap_before(&self, index: usize) -> Option<String> {
        (self.lines_left_out > 0 && index == HEAD).then(|| gap(self.lines_left_out))
    }
}

fn cause_name(cause: RedCause) -> &'static str {
    match cause {
        RedCause::BaselineFailure => "baseline-failure",
        RedCause::Regression => "regression",
        RedCause::NewToLedger => "new-to-ledger",
        RedCause::GotWorse => "got-worse",
        RedCause::UnexpectedPass => "unexpected-pass",
        RedCause::Setup => "setup",
        RedCause::Harness => "harness",
        RedCause::CapabilityLost => "capability-lost",
        RedCause::CapabilityUnused => "capability-unused",
    }
}
