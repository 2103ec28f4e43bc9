//! Makes a failure explain itself in a terminal.

use conform_harness::{Failure, Point};
use conform_sandbox::{printable, symbolize};

use super::abridge::abridged;
use super::run::{Judged, Run};
use crate::ledger::Verdict;

impl Run<'_> {
    /// What `--nocapture`, and with `passes` `--show-output`, add about a case that is not red.
    pub fn aside(&self, judged: &Judged, passes: bool) -> Option<String> {
        let case = judged.ran.case;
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
                let timelines: String = judged.ran.observation.points.iter().map(one).collect();
                Some(format!("---- {} ----\n{}\n{timelines}", case.name, case.requirement))
            }
            _ => None,
        }
    }

    pub fn explain(&self, judged: &Judged) -> String {
        let (case, observation) = (judged.ran.case, &judged.ran.observation);
        let mut text = field("requirement", &case.requirement)
            + &field("statements", &case.statements.join(", "));
        let finding = case.finding.and_then(|id| self.catalog.finding(id));
        if let Some(finding) = finding {
            text += &field(
                "finding",
                &format!("{} ({}) {}", finding.id, finding.severity, finding.title),
            );
        }
        if let Some((point, failure)) = judged.shown() {
            if !point.label.is_empty() {
                let (failed, points) = (observation.failed_points(), observation.points.len());
                text +=
                    &field("at", &format!("{} ({failed} of {points} points fail)", point.label));
            }
            text += &format!("{}\n{}", contrast(failure), transcript(point, failure, abridged));
            text += &field("how to fix", finding.map_or("", |finding| finding.fix));
        }
        if let Some(words) = &judged.ran.build_error {
            text +=
                &format!("\nThe build with the defines that this case needs failed:\n{words}\n");
        }
        text += &field("deviation", self.table.deviation(case).unwrap_or(""));
        if let Verdict::Red(red) = &judged.verdict {
            text += &format!("\n{}\n\n", red.advice);
        }
        printable(&(text + &field("rerun", &format!("{} {}", self.rerun, case.name))))
    }
}

pub fn contrast(failure: &Failure) -> String {
    field("expected", &failure.expected) + &field("actual", &failure.actual)
}

/// The timeline, as much of it as `cut` leaves, and what the process printed.
pub fn transcript(point: &Point, failure: &Failure, cut: fn(&str) -> String) -> String {
    let parts = [cut(point.timeline.to_string().trim_end()), abridged(&symbolize(&failure.output))];
    parts.into_iter().filter(|part| !part.is_empty()).map(|part| part + "\n\n").collect()
}

/// A labelled line, or none for an empty value.
pub fn field(label: &str, value: &str) -> String {
    if value.is_empty() { String::new() } else { format!("{:<13}{value}\n", format!("{label}:")) }
}
