//! What a run shows about each statement that binds a client.

use std::collections::BTreeSet;

use serde::Serialize;

use super::run::{Judged, Omission, Run};
use crate::ledger::Verdict;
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
        (Standing::NotRun | Standing::NotApplicable, _) => {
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
    let case = &judged.ran;
    let bearing = |standing, reason| Some(Bearing { case: case.case, standing, reason });
    let cites = case.case.statements.contains(&id);
    // What the monitor saw on the wire was there, even if the case was still setting up.
    let monitor_cites = case.observation.failures().any(|failure| {
        failure.kind != FailureKind::Harness && failure.statements.iter().any(|cited| cited == id)
    });
    if monitor_cites || (cites && judged.fails_its_test()) {
        let finding = case.case.finding.and_then(|id| run.catalog.finding(id));
        let callers =
            finding.is_some_and(|known| known.callers_argument) && judged.fails_its_test();
        let standing = if callers { Standing::LeftToTheCaller } else { Standing::Violated };
        return bearing(standing, None);
    }
    let not_run = |reason: &str| bearing(Standing::NotRun, Some(reason.to_owned()));
    match (case.missing.first(), &judged.verdict) {
        _ if !cites => None,
        _ if case.observation.passed() => {
            match case.observation.points.iter().find_map(|point| point.unexercised.clone()) {
                None => bearing(Standing::Met, None),
                reason => bearing(Standing::NotApplicable, reason),
            }
        }
        _ if case.build_error.is_some() => not_run("a build that it needs failed"),
        (Some(need), _) => {
            bearing(Standing::NotApplicable, Some(format!("the library lacks {need}")))
        }
        (None, Verdict::Skipped(reason)) => not_run(reason),
        _ if case.observation.points.is_empty() => not_run("the ledger's `lacks` is out of date"),
        _ => not_run("a case failed before it reached what it tests"),
    }
}

fn of_omitted(case: &Case, why: Omission) -> Bearing<'_> {
    let (standing, reason) = match why {
        Omission::FilteredOut => (Standing::NotRun, "filtered out"),
        Omission::OtherApi => (Standing::NotApplicable, "tested through another client's API"),
    };
    Bearing { case, standing, reason: Some(reason.into()) }
}
