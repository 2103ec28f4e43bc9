//! One case, as a report is told of it and as it tells of it. Its text is made printable here.

use std::collections::BTreeSet;

use mock_transport::{Line, Timeline};
use serde::Serialize;

use crate::abridge::{HEAD, abridged, drop_middle, gap};
use crate::ledger::{Cause, Table, Verdict};
use crate::{CaseInfo, Failure, FailureKind, Observation};
use conform_sandbox::{printable, symbolize};

/// A case that the run selected.
pub struct Selected<'a> {
    pub info: &'a CaseInfo,
    pub verdict: &'a Verdict,
    /// Empty if it did not run.
    pub observation: &'a Observation,
    /// Each with the label of its point.
    pub timelines: &'a [(String, Timeline)],
    /// The capabilities that it needs and the subject lacks.
    pub missing: Vec<&'static str>,
    /// The compiler's words, if the build that would have had them failed.
    pub build_error: Option<String>,
    pub rerun: String,
}

/// Why a case was not selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omission {
    FilteredOut,
    OtherApi,
}

impl<'a> Selected<'a> {
    pub(super) fn decisive(&self, table: &Table) -> Option<&'a Failure> {
        table.decisive(self.info, self.observation)
    }

    pub(super) fn passed(&self) -> bool {
        self.observation.points > 0 && self.observation.failures.is_empty()
    }

    /// It reached what it tests, and failed there.
    pub(super) fn fails_its_test(&self) -> bool {
        let mut kinds = self.observation.failures.iter().map(|failure| failure.kind);
        kinds.any(|kind| !matches!(kind, FailureKind::Setup | FailureKind::Harness))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CaseVerdict {
    Ok,
    ExpectedFailure,
    Skipped,
    Red,
}

#[derive(Serialize)]
pub struct Case {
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
    #[serde(flatten)]
    pub failure: Failure,
    pub timeline: Vec<Line>,
    /// How many lines are missing from the middle of `timeline`.
    pub lines_left_out: usize,
}

impl Case {
    pub fn new(case: &Selected, table: &Table) -> Self {
        let Selected { info, observation, .. } = case;
        let (verdict, cause, reason) = match case.verdict {
            Verdict::Ok => (CaseVerdict::Ok, None, None),
            Verdict::ExpectedFailure => {
                (CaseVerdict::ExpectedFailure, None, table.deviation(info).map(str::to_owned))
            }
            Verdict::Skipped(reason) => (CaseVerdict::Skipped, None, Some(reason.clone())),
            Verdict::Red(red) => {
                let words = case.build_error.iter().map(|words| abridged(words));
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
            needs: info.needs.clone(),
            verdict,
            cause,
            reason: reason.as_deref().map(printable),
            points: observation.points,
            failed_points: observation.failures.chunk_by(|a, b| a.point == b.point).count(),
            failure_kinds: observation.failures.iter().map(|failure| failure.kind).collect(),
            failure: case.decisive(table).map(|failure| Shown::new(failure, case.timelines)),
            rerun: printable(&case.rerun),
        }
    }

    /// What there is to say of it, as labels and their values.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let mut facts = vec![
            ("requirement", self.requirement.clone()),
            ("statements", self.statements.join(", ")),
        ];
        if let Some(Shown { failure, .. }) = &self.failure {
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
    fn new(failure: &Failure, timelines: &[(String, Timeline)]) -> Self {
        let own = timelines.iter().find(|(point, _)| *point == failure.point);
        let mut timeline = own.map(|(_, timeline)| timeline.lines()).unwrap_or_default();
        let lines_left_out = drop_middle(&mut timeline);
        for line in &mut timeline {
            (line.text, line.packets) = (printable(&line.text), printable(&line.packets));
        }
        let failure = Failure {
            kind: failure.kind,
            point: printable(&failure.point),
            expected: printable(&failure.expected),
            actual: printable(&failure.actual),
            statement: failure.statement.clone(),
            output: printable(&abridged(&symbolize(&failure.output))),
        };
        Self { failure, timeline, lines_left_out }
    }

    /// Says what is missing, if it is missing just before this line.
    pub fn gap_before(&self, index: usize) -> Option<String> {
        (self.lines_left_out > 0 && index == HEAD).then(|| gap(self.lines_left_out))
    }
}

fn cause_name(cause: Cause) -> &'static str {
    match cause {
        Cause::BaselineFailure => "baseline-failure",
        Cause::Regression => "regression",
        Cause::NewToLedger => "new-to-ledger",
        Cause::GotWorse => "got-worse",
        Cause::UnexpectedPass => "unexpected-pass",
        Cause::Setup => "setup",
        Cause::Harness => "harness",
        Cause::CapabilityLost => "capability-lost",
        Cause::CapabilityUnused => "capability-unused",
    }
}
