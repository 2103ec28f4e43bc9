//! The findings in `report.html`.

use maud::{Html, html};

use super::case::{CaseRow, CaseVerdict};
use super::json::{FindingRow, Report};
use super::page_cases::folded_case;
use super::page_text::{case_link, heading, prose};
use crate::ledger::Status;

impl FindingRow {
    /// The ledger's word counts only against the library, and only where the run has not shown better.
    fn shown_as(&self) -> Status {
        match self.status {
            Some(status @ (Status::Open | Status::Hardened)) => status,
            _ if self.open => Status::Open,
            _ => Status::NotExercised,
        }
    }
}

impl Report {
    /// The suite's check of itself is no credit to a library.
    pub(super) fn findings_shown_as(&self, status: Status) -> Vec<&FindingRow> {
        let is_listed = |finding: &&FindingRow| {
            finding.shown_as() == status && (status == Status::Open || !finding.is_about_the_suite)
        };
        self.findings.iter().filter(is_listed).collect()
    }

    pub(super) fn open_findings(&self) -> Html {
        self.finding_section("Open findings", Status::Open)
    }

    pub(super) fn other_findings(&self) -> Html {
        html! {
            (self.finding_section("Findings that were not exercised in full", Status::NotExercised))
            (self.finding_section("Hardened findings", Status::Hardened))
        }
    }

    fn finding_section(&self, title: &str, status: Status) -> Html {
        let findings = self.findings_shown_as(status);
        html! {
            @if !findings.is_empty() {
                section id=(status.name()) {
                    (heading(title, findings.len()))
                    div class="list" { @for finding in findings { (self.folded_finding(finding)) } }
                }
            }
        }
    }

    fn folded_finding(&self, finding: &FindingRow) -> Html {
        let is_open = finding.shown_as() == Status::Open;
        let own = || self.cases.iter().filter(|case| case.finding == Some(finding.id));
        let is_expected =
            |case: &&CaseRow| case.verdict == CaseVerdict::ExpectedFailure && !case.is_deviation();
        let expected: Vec<_> = own().filter(is_expected).collect();
        let told_elsewhere: Vec<_> = finding
            .failed_cases
            .iter()
            .filter(|name| expected.iter().all(|case| case.name != **name))
            .collect();
        let skipped = own().find(|case| case.verdict == CaseVerdict::Skipped);
        let why_unexercised = skipped.and_then(|case| case.reason.as_deref());
        let note = match finding.status {
            Some(Status::Open | Status::Hardened) => None,
            _ if is_open => Some("Open in the ledger, and not shown by this run."),
            _ => why_unexercised.or(Some("Not all of its cases ran to the end.")),
        };
        let advice =
            [("reaches", finding.reaches), ("to avoid it", finding.avoid), ("fix", finding.fix)];
        html! {
            details {
                summary {
                    span class=(format_args!("tag {}", if is_open { finding.severity.name() } else { "" })) { (finding.severity.name()) }
                    span class="what" {
                        b { (finding.id) } " " (prose(finding.title))
                        @if let Some(note) = note { small { (prose(note)) } }
                        @if let Some(reason) = finding.reason.as_ref().filter(|_| is_open) {
                            small { "Kept open: " (reason) }
                        }
                    }
                }
                div class="body" id=(finding.id) {
                    p { @if !is_open { "Where it is open: " } (prose(finding.effect)) }
                    @if is_open {
                        dl { @for (label, text) in advice { @if !text.is_empty() { dt { (label) } dd { (prose(text)) } } } }
                    }
                    @if !expected.is_empty() {
                        div class="list" { @for case in expected { (folded_case(case)) } }
                    }
                    @if !told_elsewhere.is_empty() {
                        p class="names" { "It shows in:" @for name in told_elsewhere { (case_link(name)) } }
                    }
                }
            }
        }
    }
}
