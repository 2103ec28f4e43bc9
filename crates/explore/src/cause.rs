//! What failures that look alike have in common.

use conform_harness::{Failure, FailureKind, Symptom, Triggers};
use conform_sandbox::{first_frames, symbolize};

/// The faulting function and its caller: one helper can overflow for several reasons.
const FRAMES_OF_A_CAUSE: usize = 2;

/// It holds nothing of a test's data.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cause {
    kind: FailureKind,
    /// What the client does, or how its process ended.
    words: String,
    /// Where a sanitizer's report points, not yet symbolised.
    frames: String,
    pub triggers: Triggers,
}

impl Cause {
    pub fn of(failure: &Failure) -> Self {
        let is_fatal = failure.symptom == Symptom::Corruption && failure.kind != FailureKind::Check;
        let words = match failure.statements.first() {
            _ if is_fatal => without_figures(&failure.actual),
            Some(statement) if failure.symptom == Symptom::Forbidden => {
                format!("breaks {statement}")
            }
            _ => failure.symptom.words().into(),
        };
        let frames = first_frames(&failure.output, FRAMES_OF_A_CAUSE);
        Self { kind: failure.kind, words, frames, triggers: failure.triggers }
    }

    /// It ends in the same way, with no trigger that `other` lacks.
    pub fn is_within(&self, other: &Self) -> bool {
        Self { triggers: self.triggers.with(other.triggers), ..self.clone() } == *other
    }

    /// In one line.
    pub fn title(&self) -> String {
        let frames = symbolize(&self.frames);
        let functions = frames.lines().filter_map(|frame| Some(frame.trim().split_once('(')?.0));
        // Neither the glue nor an overload that calls another says anything about the cause.
        let mut functions: Vec<_> =
            functions.filter(|name| !name.starts_with('#') && !name.contains("psc::")).collect();
        functions.dedup();
        let listed = |opening, items: &[&str], joint| {
            if items.is_empty() { String::new() } else { format!("{opening}{}", items.join(joint)) }
        };
        let subject = if self.words.starts_with(char::is_uppercase) { "" } else { "The client " };
        let (place, after) = (
            listed(" in ", &functions, ", called by "),
            listed(", after ", &self.triggers.words(), " and "),
        );
        format!("{subject}{}{place}{after}", self.words)
    }
}

/// A sanitizer's sizes, indexes and values differ from one test to the next.
fn without_figures(summary: &str) -> String {
    let general = summary.split(" of size ").next().unwrap_or_default();
    let is_figure = |word: &str| {
        general.contains("Sanitizer") && word.trim_start_matches('-').starts_with(char::is_numeric)
    };
    Vec::from_iter(general.split(' ').map(|word| if is_figure(word) { "N" } else { word }))
        .join(" ")
}
