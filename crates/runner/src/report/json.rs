//! `report.json`. The page and `junit.xml` are drawn from the same [`Report`].

use std::time::SystemTime;

use conform_harness::{Finding, Severity};
use conform_sandbox::printable;
use serde::Serialize;

use super::case::{CaseRow, CaseVerdict};
use super::footprint::Footprint;
use super::matrix;
use super::run::{Omission, Run, Setting};
use crate::ledger::Status;
use crate::results::Colour;

/// Goes up when a field of `report.json` is removed or changes its meaning.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Report {
    pub(super) format: u32,
    pub(super) tool: &'static str,
    pub(super) created: String,
    pub(super) subject: Setting,
    pub(super) verdict: Colour,
    pub(super) counts: Counts,
    #[serde(skip_serializing_if = "Footprint::is_absent")]
    pub(super) footprint: Footprint,
    /// Those that a selected case belongs to or shows, gravest first.
    pub(super) findings: Vec<FindingRow>,
    pub(super) statements: Vec<matrix::Row>,
    pub(super) cases: Vec<CaseRow>,
}

#[derive(Serialize)]
pub(super) struct Counts {
    pub(super) ok: usize,
    pub(super) expected_failure: usize,
    pub(super) skipped: usize,
    pub(super) red: usize,
    pub(super) filtered_out: usize,
}

#[derive(Serialize)]
pub(super) struct FindingRow {
    pub(super) id: &'static str,
    pub(super) severity: Severity,
    /// What the ledger says, whatever this run saw.
    pub(super) open: bool,
    /// What this run has earned, if it tells.
    pub(super) status: Option<Status>,
    /// Why the maintainer keeps it open.
    pub(super) reason: Option<String>,
    pub(super) title: &'static str,
    pub(super) effect: &'static str,
    pub(super) fix: &'static str,
    pub(super) reaches: &'static str,
    pub(super) avoid: &'static str,
    /// Those with a failure that is charged to it, be they its own or not.
    pub(super) failed_cases: Vec<String>,
    #[serde(skip)]
    pub(super) is_about_the_suite: bool,
}

impl Report {
    pub fn new(run: &Run) -> Self {
        run.look_up_frames();
        let cases: Vec<_> = run.selected.iter().map(|case| CaseRow::new(case, run)).collect();

        let count = |verdict| cases.iter().filter(|case| case.verdict == verdict).count();
        let filtered_out = run.omitted.iter().filter(|(_, why)| *why == Omission::FilteredOut);
        let counts = Counts {
            ok: count(CaseVerdict::Ok),
            expected_failure: count(CaseVerdict::ExpectedFailure),
            skipped: count(CaseVerdict::Skipped),
            red: count(CaseVerdict::Red),
            filtered_out: filtered_out.count(),
        };
        let mut findings: Vec<_> = run
            .catalog
            .findings
            .iter()
            .filter_map(|finding| FindingRow::new(finding, run))
            .collect();
        findings.sort_by_key(|finding| finding.severity);
        Self {
            format: FORMAT_VERSION,
            tool: concat!("pubsub-conform ", env!("CARGO_PKG_VERSION")),
            created: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            subject: run.setting.printable(),
            verdict: Colour::red_if(counts.red > 0),
            counts,
            footprint: run.footprint.clone(),
            findings,
            statements: matrix::rows(run),
            cases,
        }
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has no map, and so no bad key") + "\n"
    }
}

impl FindingRow {
    fn new(finding: &Finding, run: &Run) -> Option<Self> {
        let &Finding { id, severity, title, effect, fix, reaches, avoid, .. } = finding;
        let failed = run.selected.iter().filter(|case| !case.charged.failures_of(id).is_empty());
        let failed_cases: Vec<_> = failed.map(|case| case.case().name.clone()).collect();
        let is_selected = !failed_cases.is_empty()
            || run.selected.iter().any(|case| case.case().finding == Some(id));
        let (open, status, reason) =
            (run.table.is_open(id), run.status(id), run.table.reason(id).map(printable));
        is_selected.then_some(Self {
            id,
            severity,
            open,
            status,
            reason,
            title,
            effect,
            fix,
            reaches,
            avoid,
            failed_cases,
            is_about_the_suite: finding.is_about_the_suite(),
        })
    }
}

impl Setting {
    fn printable(&self) -> Self {
        Self {
            id: printable(&self.id),
            title: printable(&self.title),
            folder: self.folder.as_deref().map(printable),
            commit: self.commit.as_deref().map(printable),
            ledger: printable(&self.ledger),
            defines: self.defines.iter().map(|define| printable(define)).collect(),
            compiler: self.compiler.as_deref().map(printable),
            ..*self
        }
    }
}
