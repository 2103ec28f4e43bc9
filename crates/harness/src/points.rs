//! Runs a case at each of its points, writing a journal that outlives a crash, and reads it back.
//!
//! A point is one combination of the items that the case passes to [`Bench::each`]. Points follow
//! each other in one process; after a crash, the next process starts at the following point.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use conform_runner::{Failure, FailureKind, Observation};
use conform_sandbox::{Ended, Journal};
use mock_transport::{Entry, Network, Timeline};
use serde::{Deserialize, Serialize};

use crate::{Bench, Mismatch, Outcome, Subject};

/// A timeline stops when the journal has this little room, which is kept for the verdicts.
const JOURNAL_RESERVE: usize = 12 << 20;
/// No point starts with less room than this, so that a long sweep loses no timeline.
const ROOM_FOR_A_POINT: usize = 24 << 20;

/// Which item each call of `each` takes. Calls beyond its end take their first.
pub type Path = Vec<usize>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Choice {
    index: usize,
    count: usize,
    label: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Record {
    Chose(Choice),
    SetUp(bool),
    Happened(Entry),
    Hung(String),
    Panicked(String),
    /// Ends a point. One that lacks it did not come to its end.
    Judged(Vec<Failure>),
    /// The point before gave its statements no occasion, for this reason.
    Moot(String),
    /// The journal is filling up, so this point is left to the next process.
    Deferred(Path),
}

/// The run under way, as a [`Bench`] sees it.
pub struct Point {
    pub(crate) journal: Journal,
    path: Path,
    choices: RefCell<Vec<Choice>>,
    setting_up: Cell<bool>,
    pub(crate) moot: Cell<Option<&'static str>>,
}

impl Point {
    pub fn new(journal: Journal, path: Path) -> Rc<Self> {
        let (choices, setting_up, moot) = Default::default();
        Rc::new(Self { journal, path, choices, setting_up, moot })
    }

    pub(crate) fn watch(&self, network: &Network) {
        let journal = self.journal;
        network.forward_entries(move |entry| {
            if journal.room() > JOURNAL_RESERVE {
                journal.append(&Record::Happened(entry));
            }
        });
        // There is no way back through the C++ that is spinning.
        network.on_hang(move |reason| {
            journal.append(&Record::Hung(reason.into()));
            journal.finish();
        });
    }

    pub(crate) fn choose<T>(&self, mut items: Vec<T>, label: impl Fn(&T) -> String) -> T {
        let mut choices = self.choices.borrow_mut();
        let (index, count) = (self.path.get(choices.len()).copied().unwrap_or(0), items.len());
        let item = items.swap_remove(index);
        let choice = Choice { index, count, label: label(&item) };
        self.journal.append(&Record::Chose(choice.clone()));
        choices.push(choice);
        item
    }

    /// Says whether set-up was under way before.
    pub(crate) fn set_up(&self, under_way: bool) -> bool {
        self.journal.append(&Record::SetUp(under_way));
        self.setting_up.replace(under_way)
    }

    pub(crate) fn failure(&self, kind: FailureKind, mismatch: Mismatch) -> Failure {
        failure(kind, self.setting_up.get(), &self.choices.borrow(), mismatch)
    }
}

fn label(choices: &[Choice]) -> String {
    choices.iter().map(|choice| choice.label.as_str()).collect::<Vec<_>>().join(", ")
}

fn failure(kind: FailureKind, setting_up: bool, choices: &[Choice], mismatch: Mismatch) -> Failure {
    let kind = if setting_up && kind != FailureKind::Harness { FailureKind::Setup } else { kind };
    let Mismatch { expected, actual } = mismatch;
    Failure {
        kind,
        point: label(choices),
        expected,
        actual,
        statement: None,
        output: String::new(),
    }
}

fn next_path(choices: &[Choice]) -> Option<Path> {
    let turning = choices.iter().rposition(|choice| choice.index + 1 < choice.count)?;
    let mut path: Path = choices[..=turning].iter().map(|choice| choice.index).collect();
    path[turning] += 1;
    Some(path)
}

/// Which timelines are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Keep {
    /// That of the first failure of each kind.
    Failures,
    All,
}

/// Runs `body` at every point from `start` on. This is a worker's job.
pub fn run(
    subject: &Subject,
    body: &dyn Fn(&Bench) -> Outcome,
    start: Path,
    keep: Keep,
    journal: Journal,
) {
    // A panic under a C++ frame aborts, and must not pass for the library's crash.
    panic::set_hook(Box::new(move |panic| journal.append(&Record::Panicked(panic.to_string()))));
    let (mut next, mut kinds_seen) = (Some(start), Vec::new());
    while let Some(path) = next {
        if journal.room() < ROOM_FOR_A_POINT {
            return journal.append(&Record::Deferred(path));
        }
        journal.restart_limits();
        let (mark, point) = (journal.mark(), Point::new(journal, path));
        let run_point = || {
            let bench = Bench::new(subject, point.clone());
            let outcome = body(&bench);
            bench.finish(outcome)
        };
        let Ok(failures) = panic::catch_unwind(AssertUnwindSafe(run_point)) else { return };
        let is_news = failures.iter().any(|failure| !kinds_seen.contains(&failure.kind));
        if is_news {
            kinds_seen.extend(failures.iter().map(|failure| failure.kind));
        } else if keep == Keep::Failures {
            journal.rewind(mark);
        }
        journal.append(&Record::Judged(failures));
        point.moot.get().inspect(|reason| journal.append(&Record::Moot(reason.to_string())));
        next = next_path(&point.choices.borrow());
    }
}

/// All that a case's processes have shown.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub observation: Observation,
    /// The timelines that were kept, each with the label of its point.
    pub timelines: Vec<(String, Timeline)>,
}

impl Trace {
    /// Takes in what one process left, and says where the next should start, if any should.
    pub fn absorb(&mut self, ended: Ended<Record>) -> Option<Path> {
        let mut unfinished = Unfinished::default();
        for record in ended.records {
            match record {
                Record::Chose(choice) => unfinished.choices.push(choice),
                Record::SetUp(under_way) => unfinished.setting_up = under_way,
                Record::Happened(entry) => unfinished.timeline.0.push(entry),
                Record::Hung(reason) => unfinished.hung = Some(reason),
                Record::Panicked(message) => unfinished.panicked = Some(message),
                Record::Judged(failures) => self.add(std::mem::take(&mut unfinished), failures),
                Record::Moot(reason) => self.observation.moot = Some(reason),
                Record::Deferred(next) => return Some(next),
            }
        }
        let (kind, expected, actual) =
            match (unfinished.panicked.take(), unfinished.hung.take(), &ended.fault) {
                (Some(panic), ..) => (FailureKind::Harness, "the case runs to its end", panic),
                (_, Some(reason), _) => (FailureKind::Hang, "every call returns", reason),
                (.., Some(fault)) => {
                    (fault.kind.into(), "no sanitizer report, crash or hang", fault.summary.clone())
                }
                (None, None, None) => return None,
            };
        let failure = failure(
            kind,
            unfinished.setting_up,
            &unfinished.choices,
            Mismatch::new(expected, actual),
        );
        // Each further point would cost seconds, or fail in the same way.
        let give_up =
            ended.fault.is_some_and(|fault| fault.kind == conform_sandbox::FaultKind::Hang)
                || matches!(failure.kind, FailureKind::Setup | FailureKind::Harness);
        let next = next_path(&unfinished.choices).filter(|_| !give_up);
        self.add(unfinished, vec![Failure { output: ended.output, ..failure }]);
        next
    }

    fn add(&mut self, point: Unfinished, failures: Vec<Failure>) {
        self.observation.points += 1;
        self.observation.failures.extend(failures);
        if !point.timeline.0.is_empty() {
            self.timelines.push((label(&point.choices), point.timeline));
        }
    }

    /// The timeline that led to a failure, if it was kept.
    pub fn timeline_of(&self, failure: &Failure) -> Option<&Timeline> {
        self.timelines
            .iter()
            .find(|(point, _)| *point == failure.point)
            .map(|(_, timeline)| timeline)
    }
}

#[derive(Default)]
struct Unfinished {
    choices: Vec<Choice>,
    setting_up: bool,
    timeline: Timeline,
    hung: Option<String>,
    panicked: Option<String>,
}
