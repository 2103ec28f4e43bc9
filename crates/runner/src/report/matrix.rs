//! What a run shows about each statement that binds a client.

use std::collections::BTreeSet;

use serde::Serialize;

use super::run::{Omission, Run};
use crate::ledger::{Charge, Judged, Verdict};
use crate::statements::{self, Statement};
use conform_harness::{Case, FailureKind};

/// Of those that a statement's cases give it, the first wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Violated,
    LeftToTheCaller,
    Met,
    NotRun,
    NotExercised,
    NotApplicable,
}

#[derive(Serialize)]
pub struct Row {
    pub id: &'static str,
    pub summary: &'static str,
    pub indirect: bool,
    pub verdict: Standing,
    pub reason: Option<String>,
    /// Those that exercised it in this run.
    pub cases: Vec<String>,
    pub failed_cases: Vec<String>,
}

/// What one case says about one statement.
struct Bearing<'a> {
    case: &'a Case,
    standing: Standing,
    /// Why it did not exercise the statement.
    reason: Option<String>,
}

pub fn rows(run: &Run) -> Vec<Row> {
    statements::all().map(|statement| row(statement, run)).collect()
}

fn row(statement: Statement, run: &Run) -> Row {
    let Statement { id, summary } = statement;
    let selected = run.selected.iter().filter_map(|case| of_selected(case, id, run));
    let omitted = run.omitted.iter().filter(|(case, _)| case.statements.contains(&id));
    let all: Vec<_> = selected.chain(omitted.map(|(case, why)| of_omitted(case, *why))).collect();

    let up_to = |last: Standing| {
        let cases = all.iter().filter(|one| one.standing <= last);
        cases.map(|one| one.case.name.clone()).collect()
    };
    let (verdict, reason) = match all.iter().map(|one| one.standing).min() {
        Some(standing) => (standing, reason(standing, &all)),
        None if statement.is_for_websocket() => {
            (Standing::NotApplicable, Some("it binds only a client on WebSocket".into()))
        }
        None => (Standing::NotRun, Some("no case cites it".into())),
    };
    Row {
        id,
        summary,
        indirect: statement.is_indirect(),
        verdict,
        reason,
        cases: up_to(Standing::Met),
        failed_cases: up_to(Standing::LeftToTheCaller),
    }
}

fn reason(standing: Standing, all: &[Bearing]) -> Option<String> {
    let with = |standing| all.iter().filter(move |one| one.standing == standing);
    match (standing, with(Standing::NotRun).count()) {
        (Standing::NotRun | Standing::NotExercised | Standing::NotApplicable, _) => {
            let reasons: BTreeSet<_> =
                with(standing).filter_map(|one| one.reason.as_deref()).collect();
            Some(Vec::from_iter(reasons).join("; "))
        }
        (Standing::Violated, _) | (_, 0) => None,
        // One of those might have violated it.
        (_, not_run) => Some(format!("{not_run} of its {} cases did not run", all.len())),
    }
}

fn of_selected<'a>(judged: &Judged<'a>, id: &str, run: &Run) -> Option<Bearing<'a>> {
    let (case, charged, points) =
        (judged.case(), &judged.charged, &judged.charged.ran.observation.points);
    let bearing = |standing, reason: Option<&str>| {
        Some(Bearing { case, standing, reason: reason.map(String::from) })
    };
    // What the monitor saw on the wire was there, even if the case was still setting up.
    let violations = charged.charges.iter().filter(|(place, _)| {
        let failure = charged.failure(*place);
        failure.kind != FailureKind::Harness && failure.statements.iter().any(|cited| cited == id)
    });
    let standing = |(_, charge): &(_, Charge)| {
        let finding = match charge {
            Charge::Finding(id) => Some(*id),
            Charge::Case => case.finding,
            _ => None,
        };
        let is_callers =
            finding.and_then(|id| run.catalog.finding(id)).is_some_and(|it| it.callers_argument);
        if is_callers { Standing::LeftToTheCaller } else { Standing::Violated }
    };
    if let Some(standing) = violations.map(standing).min() {
        return bearing(standing, None);
    }
    // One point must show it all: a control that passes says nothing for a trigger that was met by closing.
    let own = case.finding.and_then(|id| run.catalog.finding(id));
    let had_occasion = points.iter().any(|point| {
        point.idle.is_none()
            && point.failures.iter().all(|it| it.in_tear_down)
            && own.is_none_or(|own| own.is_about_the_suite() || own.is_triggered(point.triggers))
    });
    let has_failed = charged.charges.iter().any(|(place, charge)| match charge {
        Charge::Deviation(_) => !charged.failure(*place).in_tear_down,
        _ => *charge == Charge::Case,
    });
    let idle = points.iter().find_map(|point| Some(point.idle.as_ref()?.1.as_str()));
    match (charged.ran.missing.first(), &judged.verdict) {
        _ if !case.statements.contains(&id) => None,
        _ if charged.has(&Charge::Nobody) => {
            bearing(Standing::NotRun, Some("a case failed before it reached what it tests"))
        }
        _ if has_failed => {
            bearing(Standing::NotExercised, Some("a case failed for another reason"))
        }
        _ if had_occasion => bearing(Standing::Met, None),
        (Some(need), _) => {
            bearing(Standing::NotApplicable, Some(&format!("the library lacks {need}")))
        }
        (None, Verdict::Skipped(reason)) => bearing(
            if points.is_empty() { Standing::NotRun } else { Standing::NotExercised },
            Some(reason),
        ),
        _ if points.is_empty() => {
            bearing(Standing::NotRun, Some("the ledger's `lacks` is out of date"))
        }
        _ => bearing(Standing::NotExercised, idle.or(Some("a case failed for another reason"))),
    }
}

fn of_omitted(case: &Case, why: Omission) -> Bearing<'_> {
    let (standing, reason) = match why {
        Omission::FilteredOut => (Standing::NotRun, "filtered out"),
        Omission::OtherApi => (Standing::NotApplicable, "tested through another client's API"),
    };
    Bearing { case, standing, reason: Some(reason.into()) }
}
