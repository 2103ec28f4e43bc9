//! The top of `report.html`: how the library conforms, and then whether its ledger agrees.

use conform_harness::Severity;
use maud::{Html, html};

use super::json::Report;
use super::matrix::Standing;
use super::page_text::prose;
use crate::ledger::Status;
use crate::results::Colour;

impl Report {
    pub(super) fn header(&self) -> Html {
        let (subject, counts) = (&self.subject, &self.counts);
        html! {
            header {
                p class="quiet" { "MQTT 3.1.1 client conformance" }
                h1 { (subject.title) }
                @if let Some(commit) = &subject.commit {
                    p class="quiet" {
                        "Commit " code { (commit) }
                        @if subject.uncommitted_changes == Some(true) { span class="caveat" { ", with uncommitted changes" } }
                    }
                }
                (self.conformance())
                (self.agreement())
                @if counts.filtered_out > 0 {
                    p class="caveat" { (format_args!("A partial run: {} of the {} cases were filtered out.", counts.filtered_out, counts.filtered_out + self.cases.len())) }
                }
                @if subject.compiler.is_some() && !subject.sanitizers {
                    p class="caveat" { "Run without sanitizers, so a memory defect may have gone unseen." }
                }
                @if subject.stand_in {
                    p class="caveat" { (prose("This is a stand-in. Test your own library with `--library DIR`.")) }
                }
            }
        }
    }

    fn conformance(&self) -> Html {
        let statements =
            |standing| self.statements.iter().filter(|row| row.verdict == standing).count();
        let [violated, met, left] =
            [Standing::Violated, Standing::Met, Standing::LeftToTheCaller].map(statements);
        let [open, hardened, unexercised] = [Status::Open, Status::Hardened, Status::NotExercised]
            .map(|status| self.findings_shown_as(status));
        let severities = Severity::NAMED.iter().map(|(name, severity)| {
            (*name, open.iter().filter(|finding| finding.severity == *severity).count())
        });
        let severities: Vec<_> = severities.filter(|(_, count)| *count > 0).collect();
        let has_failures = self
            .cases
            .iter()
            .any(|case| case.failure.is_some() || !case.charged_elsewhere.is_empty());
        let is_partial = self.counts.filtered_out > 0
            || !unexercised.is_empty()
            || statements(Standing::NotRun) > 0;
        let (class, headline) = match (violated, open.len()) {
            (1.., _) => ("faulty", "Does not conform"),
            (_, 1..) => ("faulty", "Has open defects"),
            _ if has_failures => ("faulty", "Fails some cases"),
            _ if is_partial => ("", "No defect seen in what was exercised"),
            _ => ("sound", "No defect seen"),
        };
        let unshown = self.statements.len() - violated - met - left;
        html! {
            div class=(format_args!("conformance {class}")) {
                p class="headline" { (headline) }
                div {
                    p { b { (open.len()) } (if open.len() == 1 { " open finding" } else { " open findings" }) }
                    p class="names" {
                        @for (severity, count) in severities { span class=(format_args!("tag {severity}")) { (format_args!("{count} {severity}")) } }
                    }
                    p class="quiet" { (format_args!("{} hardened, {} not exercised in full", hardened.len(), unexercised.len())) }
                }
                div {
                    p { b { (violated) } (if violated == 1 { " statement violated, " } else { " statements violated, " }) b { (met) } " met" }
                    p class="quiet" { (format_args!("{left} left to the caller, and {unshown} not exercised, not run or not applicable")) }
                }
            }
        }
    }

    fn agreement(&self) -> Html {
        let counts = &self.counts;
        let (class, words) = match self.verdict {
            Colour::Red => ("tag red", "red: not as recorded"),
            Colour::Green => ("tag", "green: as recorded"),
        };
        html! {
            p class="quiet" {
                "Against its ledger " span class=(class) { (words) }
                (format_args!(" {} ok, {} expected failures, {} skipped, {} red.", counts.ok, counts.expected_failure, counts.skipped, counts.red))
                " This does not say whether the library conforms."
            }
        }
    }
}
