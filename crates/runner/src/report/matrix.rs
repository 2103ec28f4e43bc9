//! What a run shows about each statement that binds a client.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Omission, Run, Selected};
use crate::ledger::Verdict;
use crate::statements::{self, Statement};
use crate::{CaseInfo, FailureKind};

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
struct Testimony<'a> {
    case: &'a CaseInfo,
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
        let witnesses = all.iter().filter(|one| one.standing <= last);
        witnesses.map(|one| one.case.name.clone()).collect()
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

fn reason(standing: Standing, all: &[Testimony]) -> Option<String> {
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

fn of_selected<'a>(case: &Selected<'a>, id: &str, run: &Run) -> Option<Testimony<'a>> {
    let testimony = |standing, reason| Some(Testimony { case: case.info, standing, reason });
    let cites = case.info.statements.contains(&id);
    // What the monitor saw on the wire was there, even if the case was still setting up.
    let monitor_cites = (case.observation.failures.iter()).any(|failure| {
        failure.kind != FailureKind::Harness && failure.statement.as_deref() == Some(id)
    });
    if monitor_cites || (cites && case.fails_its_test()) {
        let finding = run.findings.iter().find(|known| Some(known.id) == case.info.finding);
        let callers = finding.is_some_and(|known| known.callers_argument) && case.fails_its_test();
        let standing = if callers { Standing::LeftToTheCaller } else { Standing::Violated };
        return testimony(standing, None);
    }
    let not_run = |reason: &str| testimony(Standing::NotRun, Some(reason.to_owned()));
    match (case.missing.first(), case.verdict) {
        _ if !cites => None,
        _ if case.passed() => match case.observation.moot.clone() {
            None => testimony(Standing::Met, None),
            reason => testimony(Standing::NotApplicable, reason),
        },
        _ if case.build_error.is_some() => not_run("a build that it needs failed"),
        (Some(need), _) => {
            testimony(Standing::NotApplicable, Some(format!("the library lacks {need}")))
        }
        (None, Verdict::Skipped(reason)) => not_run(reason),
        _ if case.observation.failures.is_empty() => not_run("the ledger's `lacks` is out of date"),
        _ => not_run("a case failed before it reached what it tests"),
    }
}

fn of_omitted(case: &CaseInfo, why: Omission) -> Testimony<'_> {
    let (standing, reason) = match why {
        Omission::FilteredOut => (Standing::NotRun, "filtered out"),
        Omission::OtherApi => (Standing::NotApplicable, "tested through another client's API"),
    };
    Testimony { case, standing, reason: Some(reason.into()) }
}
