//! One case, as a report is told of it and as it tells of it. Its text is made printable here.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use mock_transport::Line;
use serde::Serialize;

use super::abridge::{HEAD, abridged, drop_middle, gap};
use super::run::Run;
use crate::ledger::{Charge, Charged, Judged, Verdict};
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
    /// Those at which what it tests reached the client, and the client behaved.
    pub exercised_points: usize,
    pub failure_kinds: BTreeSet<FailureKind>,
    pub failure: Option<Shown>,
    pub charged_elsewhere: Vec<Elsewhere>,
    pub rerun: String,
}

/// The gravest of a case's failures that are charged to one other finding or deviation, or with neither to the tear-down.
#[derive(Serialize)]
pub struct Elsewhere {
    pub finding: Option<&'static str>,
    pub deviation: Option<String>,
    pub kind: FailureKind,
    pub point: String,
    pub expected: String,
    pub actual: String,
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
        let (Ran { case: info, observation, .. }, table) = (&case.charged.ran, run.table);
        let (verdict, cause, reason) = match &case.verdict {
            Verdict::Ok => (CaseVerdict::Ok, None, None),
            Verdict::ExpectedFailure => {
                (CaseVerdict::ExpectedFailure, None, table.deviation(info).map(str::to_owned))
            }
            Verdict::Skipped(reason) => (CaseVerdict::Skipped, None, Some(reason.clone())),
            Verdict::Red(red) => {
                (CaseVerdict::Red, Some(red.cause.name()), Some(red.advice.clone()))
            }
        };
        // Those of another finding, a deviation or the tear-down are told there.
        let own = case.charged.charges.iter().filter(|(place, charge)| {
            matches!(charge, Charge::Case | Charge::Nobody) || Some(*place) == case.decisive
        });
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
            failed_points: BTreeSet::from_iter(own.clone().map(|(place, _)| place.0)).len(),
            exercised_points: case.charged.behaved,
            failure_kinds: own.map(|(place, _)| case.charged.failure(*place).kind).collect(),
            failure: case.shown().map(Shown::new),
            charged_elsewhere: Elsewhere::all(&case.charged),
            rerun: printable(&format!("{} {}", run.rerun, info.name)),
        }
    }

    /// It fails as a deviation in the ledger says, and not as an open finding does.
    pub fn is_deviation(&self) -> bool {
        self.verdict == CaseVerdict::ExpectedFailure && self.reason.is_some()
    }

    pub fn fails_only_for_others(&self) -> bool {
        matches!(self.verdict, CaseVerdict::Ok | CaseVerdict::Skipped)
            && !self.charged_elsewhere.is_empty()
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

impl Elsewhere {
    fn all(charged: &Charged) -> Vec<Self> {
        let mut gravest_first = Vec::from_iter(&charged.charges);
        gravest_first.sort_by_key(|(place, _)| Reverse(charged.failure(*place).gravity()));
        let mut by_owner = BTreeMap::new();
        for (place, charge) in gravest_first {
            let owner = match charge {
                Charge::Finding(id) => (Some(*id), None),
                Charge::Deviation(name) if *name != charged.ran.case.name => (None, Some(name)),
                Charge::TearDown => (None, None),
                _ => continue,
            };
            by_owner.entry(owner).or_insert(*place);
        }
        let row = |((finding, deviation), place): ((_, Option<&String>), (usize, usize))| {
            let failure = charged.failure(place);
            Self {
                finding,
                deviation: deviation.map(|name| printable(name)),
                kind: failure.kind,
                point: printable(&charged.ran.observation.points[place.0].label),
                expected: printable(&failure.expected),
                actual: printable(&failure.actual),
            }
        };
        by_owner.into_iter().map(row).collect()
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
