//! What failures that look alike have in common.

use conform_harness::{Failure, FailureKind, NO_FATAL_END, Symptom, Triggers};
use conform_sandbox::{first_frames, symbolize};

/// The faulting function and its caller: one helper can overflow for several reasons.
const FRAMES_OF_A_CAUSE: usize = 2;
const WORDS_OF_A_SIGNATURE: usize = 10;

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
        let is_fatal = failure.symptom == Symptom::Corruption && failure.expected == NO_FATAL_END;
        let words = match failure.statements.first() {
            _ if is_fatal => without_figures(&failure.actual),
            Some(statement) if failure.symptom == Symptom::Forbidden => {
                format!("breaks {statement}")
            }
            _ => failure.symptom.name().into(),
        };
        let frames = first_frames(&failure.output, FRAMES_OF_A_CAUSE);
        Self { kind: failure.kind, words, frames, triggers: failure.triggers }
    }

    /// What a ledger knows a failure's cause by. It holds no figure, text or line number, so that it outlasts edits.
    pub fn signature(failure: &Failure) -> String {
        if failure.symptom == Symptom::Unexpected {
            let (expected, actual) = (plain_words(&failure.expected), plain_words(&failure.actual));
            // A ledger's values lose their outer spaces.
            return format!("expected {expected}; got {actual}").trim_end().into();
        }
        let cause = Self::of(failure);
        let words = if failure.gravity() == 3 && failure.symptom == Symptom::Corruption {
            failure.symptom.name()
        } else {
            &cause.words
        };
        cause.functions().first().map_or(words.into(), |function| format!("{words} in {function}"))
    }

    /// It ends in the same way, with no trigger that `other` lacks.
    pub fn is_within(&self, other: &Self) -> bool {
        Self { triggers: self.triggers.with(other.triggers), ..self.clone() } == *other
    }

    fn functions(&self) -> Vec<String> {
        let frames = symbolize(&self.frames);
        let functions = frames.lines().filter_map(|frame| Some(frame.trim().split_once('(')?.0));
        // Neither the glue nor an overload that calls another says anything about the cause.
        let mut functions: Vec<_> =
            functions.filter(|name| !name.starts_with('#') && !name.contains("psc::")).collect();
        functions.dedup();
        functions.into_iter().map(String::from).collect()
    }

    /// In one line.
    pub fn title(&self) -> String {
        let functions = self.functions();
        let functions: Vec<_> = functions.iter().map(String::as_str).collect();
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

/// The first words that are neither figures, bytes nor quoted text.
fn plain_words(text: &str) -> String {
    let is_byte =
        |word: &str| word.len() == 2 && word.bytes().all(|digit| digit.is_ascii_hexdigit());
    let words = text.split([' ', '(', ')', ',', '[', ']', '`']).filter(|word| {
        !word.is_empty()
            && !is_byte(word)
            && *word != "abc"
            && !word.contains(|letter: char| letter.is_numeric() || letter == '"')
    });
    let mut words = Vec::from_iter(words);
    words.dedup();
    words[..words.len().min(WORDS_OF_A_SIGNATURE)].join(" ")
}
