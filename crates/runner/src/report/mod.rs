//! A run as `report.html`, `report.json` and `junit.xml`. All three are drawn from one [`Report`].

mod case;
mod diagram;
mod files;
mod junit;
mod matrix;
mod page;
mod page_matrix;

use std::time::SystemTime;

use serde::Serialize;

use crate::ledger::Table;
use crate::{CaseInfo, Finding, Severity};
use case::{Case, CaseVerdict};
pub use case::{Omission, Selected};
use conform_sandbox::{look_up_frames, printable};
pub use files::{clear, write};

/// Goes up when a field of `report.json` is removed or changes its meaning.
const FORMAT_VERSION: u32 = 1;

/// What a report is made from.
pub struct Run<'a> {
    pub setting: Setting,
    pub table: &'a Table,
    pub findings: &'a [Finding],
    pub selected: Vec<Selected<'a>>,
    /// Every other case.
    pub omitted: Vec<(&'a CaseInfo, Omission)>,
}

/// What was tested, and how.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Setting {
    /// The ledger's table.
    pub id: String,
    /// The library's name and version.
    pub title: String,
    pub stand_in: bool,
    pub folder: Option<String>,
    pub ledger: String,
    pub defines: Vec<String>,
    pub compiler: Option<String>,
    pub sanitizers: bool,
}

#[derive(Serialize)]
pub struct Report {
    format: u32,
    tool: &'static str,
    created: String,
    subject: Setting,
    verdict: Colour,
    counts: Counts,
    /// Those that a selected case belongs to, gravest first.
    findings: Vec<FindingRow>,
    statements: Vec<matrix::Row>,
    cases: Vec<Case>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Colour {
    Green,
    Red,
}

#[derive(Serialize)]
struct Counts {
    ok: usize,
    expected_failure: usize,
    skipped: usize,
    red: usize,
    filtered_out: usize,
}

#[derive(Serialize)]
struct FindingRow {
    id: &'static str,
    severity: Severity,
    /// What the ledger says, whatever this run saw.
    open: bool,
    title: &'static str,
    effect: &'static str,
    fix: &'static str,
    failed_cases: Vec<String>,
}

impl Report {
    pub fn new(run: &Run) -> Self {
        let shown = run.selected.iter().filter_map(|case| case.decisive(run.table));
        look_up_frames(shown.map(|failure| failure.output.as_str()));
        let cases: Vec<_> = run.selected.iter().map(|case| Case::new(case, run.table)).collect();

        let count = |verdict| cases.iter().filter(|case| case.verdict == verdict).count();
        let filtered_out = run.omitted.iter().filter(|(_, why)| *why == Omission::FilteredOut);
        let counts = Counts {
            ok: count(CaseVerdict::Ok),
            expected_failure: count(CaseVerdict::ExpectedFailure),
            skipped: count(CaseVerdict::Skipped),
            red: count(CaseVerdict::Red),
            filtered_out: filtered_out.count(),
        };
        let mut findings: Vec<_> =
            run.findings.iter().filter_map(|finding| FindingRow::new(finding, run)).collect();
        findings.sort_by_key(|finding| finding.severity);
        Self {
            format: FORMAT_VERSION,
            tool: concat!("pubsub-conform ", env!("CARGO_PKG_VERSION")),
            created: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            subject: run.setting.printable(),
            verdict: if counts.red == 0 { Colour::Green } else { Colour::Red },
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
        let mut own = run.selected.iter().filter(|case| case.info.finding == Some(id)).peekable();
        own.peek()?;
        let failed_cases =
            own.filter(|case| case.fails_its_test()).map(|case| case.info.name.clone()).collect();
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
