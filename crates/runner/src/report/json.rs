//! `report.json`. The page and `junit.xml` are drawn from the same [`Report`].

use std::time::SystemTime;

use conform_harness::{Finding, Severity};
use conform_sandbox::printable;
use serde::Serialize;

use super::case::{CaseRow, CaseVerdict};
use super::matrix;
use super::run::{Omission, Run, Setting};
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
    /// Those that a selected case belongs to, gravest first.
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
    pub(super) title: &'static str,
    pub(super) effect: &'static str,
    pub(super) fix: &'static str,
    pub(super) failed_cases: Vec<String>,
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
        let &Finding { id, severity, title, effect, fix, .. } = finding;
        let mut own =
            run.selected.iter().filter(|case| case.ran.case.finding == Some(id)).peekable();
        own.peek()?;
        let failed_cases = own
            .filter(|case| case.fails_its_test())
            .map(|case| case.ran.case.name.clone())
            .collect();
        Some(Self { id, severity, open: run.table.is_open(id), title, effect, fix, failed_cases })
    }
}

impl Setting {
    fn printable(&self) -> Self {
        Self {
            id: printable(&self.id),
            title: printable(&self.title),
            folder: self.folder.as_deref().map(printable),
            ledger: printable(&self.ledger),
            defines: self.defines.iter().map(|define| printable(define)).collect(),
            compiler: self.compiler.as_deref().map(printable),
            ..*self
        }
    }
}
