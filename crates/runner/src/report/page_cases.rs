//! The cases in `report.html`. Each that has a failure is unfolded in one place, which links lead to.

use maud::{Html, html};

use super::case::{CaseRow, CaseVerdict, Elsewhere};
use super::diagram::diagram;
use super::json::Report;
use super::page_text::{heading, prose};

impl Report {
    pub(super) fn case_section(&self, title: &str, belongs: fn(&CaseRow) -> bool) -> Html {
        let cases: Vec<_> = self.cases.iter().filter(|case| belongs(case)).collect();
        html! {
            @if !cases.is_empty() {
                (heading(title, cases.len()))
                div class="list" { @for case in cases { (folded_case(case)) } }
            }
        }
    }

    pub(super) fn skipped(&self) -> Html {
        let mut cases: Vec<_> =
            self.cases.iter().filter(|case| case.verdict == CaseVerdict::Skipped).collect();
        cases.sort_by_key(|case| &case.reason);
        html! {
            @if !cases.is_empty() {
                (heading("Skipped cases", cases.len()))
                div class="list" {
                    @for group in cases.chunk_by(|a, b| a.reason == b.reason) {
                        details {
                            summary {
                                span class="tag" { (group.len()) }
                                span class="what" { (group[0].reason.as_deref().unwrap_or_default()) }
                            }
                            p class="body names" { @for case in group { code { (case.name) } } }
                        }
                    }
                }
            }
        }
    }
}

pub fn folded_case(case: &CaseRow) -> Html {
    let kinds: Vec<_> = case.failure_kinds.iter().map(|kind| kind.name()).collect();
    let tag = match (case.cause, case.verdict) {
        (Some(cause), _) => cause.replace('-', " "),
        (_, CaseVerdict::Ok) => "ok".into(),
        (_, CaseVerdict::Skipped) => "skipped".into(),
        _ => kinds.join(", "),
    };
    let is_red = case.verdict == CaseVerdict::Red;
    html! {
        details {
            summary {
                span class=(if is_red { "tag violated" } else { "tag" }) { (tag) }
                span class="what" {
                    code { (case.name) }
                    small { (prose(&case.requirement)) }
                }
            }
            // A link to something inside a fold opens it.
            div class="body" id=(case.name) {
                dl {
                    @for (label, value) in case.facts().into_iter().skip_while(|(label, _)| *label == "requirement") {
                        dt { (label) } dd { (value) }
                    }
                    @if let Some(id) = case.finding {
                        dt { "a case of" } dd { a href=(format_args!("#{id}")) { (id) } }
                    }
                    @for failure in &case.charged_elsewhere { (elsewhere(failure)) }
                }
                @if let Some(shown) = &case.failure {
                    @if !shown.timeline.is_empty() { (diagram(shown)) }
                    @if !shown.output.is_empty() { pre { (shown.output) } }
                }
                @if let Some(reason) = &case.reason { pre { (reason) } }
                pre { (case.rerun) }
            }
        }
    }
}

fn elsewhere(failure: &Elsewhere) -> Html {
    let Elsewhere { finding, deviation, kind, point, expected, actual } = failure;
    let at = if point.is_empty() { String::new() } else { format!(", at {point}") };
    html! {
        dt { "charged to" }
        dd {
            @if let Some(id) = finding {
                a href=(format_args!("#{id}")) { (id) }
            } @else if let Some(name) = deviation {
                "the deviation " code { (name) }
            } @else {
                "the tear-down"
            }
            (format_args!(" ({kind}{at}). Expected: {expected}. Actual: {actual}"))
        }
    }
}
