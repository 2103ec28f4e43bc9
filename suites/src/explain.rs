//! Makes a failure explain itself.

use conform_harness::points::Trace;
use conform_runner::ledger::{Table, Verdict};
use conform_runner::{Failure, abridged};
use conform_sandbox::{look_up_frames, printable, symbolize};
use libtest_mimic::Arguments;
use mock_transport::Timeline;

use crate::findings;
use crate::subject::Subject;
use crate::suite::Judged;

pub struct Explainer {
    pub table: Table,
    /// Lacks only the case's name.
    rerun: String,
}

impl Explainer {
    pub fn new(subject: &Subject, table: Table) -> Self {
        Self { table, rerun: subject.command_with(&["--nocapture", "--exact"]) }
    }

    /// What `--nocapture` and `--show-output` add about the cases that are not red.
    pub fn on_request(&self, cases: &[Judged], asked: &Arguments) -> impl Iterator<Item = String> {
        if asked.nocapture || asked.show_output {
            let shown = (cases.iter())
                .filter_map(|case| self.table.decisive(&case.listed.info, &case.trace.observation));
            look_up_frames(shown.map(|failure| failure.output.as_str()));
        }
        cases.iter().filter_map(|case| self.addition(case, asked))
    }

    fn addition(&self, case: &Judged, asked: &Arguments) -> Option<String> {
        let name = &case.listed.info.name;
        match case.verdict {
            Verdict::ExpectedFailure if asked.nocapture || asked.show_output => {
                Some(format!("---- {name} (expected failure) ----\n{}", self.explain(case, None)))
            }
            Verdict::Ok if asked.show_output => {
                let one = |(point, timeline): &(String, _)| format!("{point}\n{}", shown(timeline));
                let timelines: String = case.trace.timelines.iter().map(one).collect();
                Some(format!("---- {name} ----\n{}\n{timelines}", case.listed.info.requirement))
            }
            _ => None,
        }
    }

    pub fn explain(&self, case: &Judged, build_error: Option<&str>) -> String {
        let info = &case.listed.info;
        let mut text = field("requirement", &info.requirement);
        text += &field("statements", &info.statements.join(", "));
        let finding = info.finding.and_then(findings::find);
        if let Some(finding) = finding {
            text += &field(
                "finding",
                &format!("{} ({}) {}", finding.id, finding.severity, finding.title),
            );
        }
        if let Some(failure) = self.table.decisive(info, &case.trace.observation) {
            text += &evidence(&case.trace, failure);
            text += &field("how to fix", finding.map_or("", |finding| finding.fix));
        }
        if let Some(words) = build_error {
            text +=
                &format!("\nThe build with the defines that this case needs failed:\n{words}\n");
        }
        text += &field("deviation", self.table.deviation(info).unwrap_or(""));
        if let Verdict::Red(red) = &case.verdict {
            text += &format!("\n{}\n\n", red.advice);
        }
        printable(&(text + &field("rerun", &format!("{} {}", self.rerun, info.name))))
    }
}

/// Expected against actual, the timeline, and what the process printed.
pub fn evidence(trace: &Trace, failure: &Failure) -> String {
    let mut text = String::new();
    if !failure.point.is_empty() {
        let failed = trace.observation.failures.chunk_by(|a, b| a.point == b.point).count();
        text += &field(
            "at",
            &format!("{} ({failed} of {} points fail)", failure.point, trace.observation.points),
        );
    }
    text += &(field("expected", &failure.expected) + &field("actual", &failure.actual));
    if let Some(timeline) = trace.timeline_of(failure) {
        text += &format!("\n{}", shown(timeline));
    }
    if !failure.output.is_empty() {
        text += &format!("\n{}\n", abridged(&symbolize(&failure.output)));
    }
    text + "\n"
}

/// A labelled line, or none for an empty value.
pub fn field(label: &str, value: &str) -> String {
    if value.is_empty() { String::new() } else { format!("{:<13}{value}\n", format!("{label}:")) }
}

pub fn shown(timeline: &Timeline) -> String {
    abridged(&timeline.to_string()) + "\n"
}
