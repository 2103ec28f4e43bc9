//! Makes a failure explain itself in a terminal.

use conform_harness::{Failure, Finding, Point};
use conform_sandbox::symbolize;

use super::abridge::abridged;
use super::case::{CaseRow, CaseVerdict};
use super::run::Run;
use crate::ledger::{Charge, Judged, Verdict};

impl Run<'_> {
    /// What `--nocapture`, and with `passes` `--show-output`, add about a case that is not red.
    pub fn aside(&self, judged: &Judged, passes: bool) -> Option<String> {
        let case = judged.case();
        match judged.verdict {
            Verdict::ExpectedFailure => Some(format!(
                "---- {} (expected failure) ----\n{}",
                case.name,
                self.explain(judged)
            )),
            Verdict::Ok if passes => {
                let one = |point: &Point| {
                    format!("{}\n{}\n", point.label, abridged(&point.timeline.to_string()))
                };
                let timelines: String =
                    judged.charged.ran.observation.points.iter().map(one).collect();
                Some(format!("---- {} ----\n{}\n{timelines}", case.name, case.requirement))
            }
            _ => None,
        }
    }

    pub fn explain(&self, judged: &Judged) -> String {
        if let Some(red) = judged.red().filter(|_| judged.decisive.is_none()) {
            return red.advice.clone();
        }
        let charge =
            judged.charged.charges.iter().find(|(place, _)| Some(*place) == judged.decisive);
        let id = match charge {
            Some((_, Charge::Finding(id))) => Some(*id),
            Some((_, Charge::Case)) => judged.case().finding,
            _ => None,
        };
        CaseRow::new(judged, self).explanation(id.and_then(|id| self.catalog.finding(id)))
    }
}

impl CaseRow {
    pub(super) fn explanation(&self, finding: Option<&Finding>) -> String {
        let mut text = finding
            .map(|it| field("finding", &format!("{} ({}) {}", it.id, it.severity, it.title)))
            .unwrap_or_default();
        text.extend(self.facts().iter().map(|(label, value)| field(label, value)));
        if let Some(shown) = &self.failure {
            let lines = shown.timeline.iter().enumerate().flat_map(|(index, line)| {
                shown.gap_before(index).into_iter().chain([line.to_string()])
            });
            text += &format!(
                "\n{}",
                paragraphs([Vec::from_iter(lines).join("\n"), shown.output.clone()])
            );
            text += &field("how to fix", finding.map_or("", |finding| finding.fix));
        }
        text += &match self.reason.as_deref().unwrap_or_default() {
            reason if self.verdict == CaseVerdict::ExpectedFailure => field("deviation", reason),
            reason => format!("\n{}", paragraphs([reason.into()])),
        };
        text + &field("rerun", &self.rerun)
    }
}

pub fn contrast(failure: &Failure) -> String {
    field("expected", &failure.expected) + &field("actual", &failure.actual)
}

/// The whole timeline, so that it can be replayed in its turn, and what the process printed.
pub fn transcript(point: &Point, failure: &Failure) -> String {
    paragraphs([
        point.timeline.to_string().trim_end().into(),
        abridged(&symbolize(&failure.output)),
    ])
}

fn paragraphs<const N: usize>(parts: [String; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).map(|part| part + "\n\n").collect()
}

/// A labelled line, or none for an empty value.
pub fn field(label: &str, value: &str) -> String {
    if value.is_empty() { String::new() } else { format!("{:<13}{value}\n", format!("{label}:")) }
}
