//! The work that is done in a worker's child, and what the runner makes of its records.

use std::cell::Cell;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};

use conform_harness::points::Point;
use conform_harness::{Bench, Subject};
use conform_runner::FailureKind;
use conform_sandbox::{Ended, Journal};
use mock_transport::{Entry, Event, Timeline};
use pubsub_sys::Defaults;
use serde::{Deserialize, Serialize};

use crate::play::{offers, play, why_not_offered};
use crate::{Cause, Ending, Flaw, Line, Scenario, generate, shrink};

/// A timeline stops when the journal has this little room, which is kept for the verdict.
const JOURNAL_RESERVE: usize = 8 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Work {
    /// Says what the subject starts with.
    Describe,
    /// Runs one scenario and keeps its timeline.
    Replay(Scenario, Ending),
    /// Runs these scenarios of a seed's sequence, with recording off.
    Search { seed: u64, numbers: Range<u64> },
    /// Shrinks a scenario of the sequence. A candidate that ends the process is judged by the
    /// runner, which starts the work again with every verdict so far.
    Shrink { seed: u64, number: u64, cause: Cause, verdicts: Vec<bool> },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Record {
    Described(Defaults),
    /// The line, or the scenario of a search, that is under way.
    Reached(u64),
    Happened(Entry),
    /// What is under way has this flaw.
    Flawed(Flaw),
    /// The same, and it has ended the process.
    Hung(Flaw),
    Panicked(String),
    /// Whether a candidate of a shrinking failed in the same way.
    Tried(bool),
    /// The smallest failing scenario so far.
    Shrunk(Scenario),
}

impl Work {
    pub fn perform(self, subject: &Subject, journal: Journal) {
        // A panic under a C++ frame aborts, and must not pass for the library's crash.
        panic::set_hook(Box::new(move |panic| {
            journal.append(&Record::Panicked(panic.to_string()))
        }));
        let child = Child { subject, journal };
        let _ = panic::catch_unwind(AssertUnwindSafe(|| match self {
            Self::Describe => {
                journal.append(&Record::Described(child.bench().adapter().defaults()))
            }
            Self::Replay(scenario, ending) => child.replay(&scenario, ending),
            Self::Search { seed, numbers } => child.search(seed, numbers),
            Self::Shrink { seed, number, cause, verdicts } => {
                child.shrink(generate(seed, number, child.bench().adapter()), &cause, verdicts);
            }
        }));
    }
}

struct Child<'a> {
    subject: &'a Subject,
    journal: Journal,
}

impl Child<'_> {
    /// One that records nothing.
    fn bench(&self) -> Bench {
        let journal = self.journal;
        journal.restart_limits();
        let bench = Bench::new(self.subject, Point::new(journal, Vec::new()));
        bench.network.set_recording(false);
        // There is no way back through the C++ that is spinning.
        bench.network.on_hang(move |reason| {
            let flaw = Flaw::check("hangs", "every call returns", reason);
            journal.append(&Record::Hung(flaw.of_kind(FailureKind::Hang)));
            journal.finish();
        });
        bench
    }

    fn replay(&self, scenario: &Scenario, ending: Ending) {
        let (bench, journal) = (self.bench(), self.journal);
        let lacking = |(index, line): (usize, &Line)| match line {
            Line::Do(step) => Some((index, why_not_offered(bench.adapter(), step)?)),
            Line::Expect(_) => None,
        };
        if let Some((index, why)) = scenario.0.iter().enumerate().find_map(lacking) {
            let flaw = Flaw::check("", "", why);
            journal.append(&Record::Reached(index as u64));
            return journal.append(&Record::Flawed(flaw.of_kind(FailureKind::Setup)));
        }
        bench.network.set_recording(true);
        let is_cut = Cell::new(false);
        bench.network.forward_entries(move |entry| {
            if journal.room() > JOURNAL_RESERVE {
                journal.append(&Record::Happened(entry));
            } else if !is_cut.replace(true) {
                let event = Event::Note("not shown: the rest of this timeline".into());
                journal.append(&Record::Happened(Entry { event, ..entry }));
            }
        });
        let on_line = |index| journal.append(&Record::Reached(index as u64));
        // A long scenario is no hang, so each call has the whole limit on CPU time.
        let flaw = play(bench, scenario, ending, on_line, move || journal.restart_limits());
        flaw.into_iter().for_each(|flaw| journal.append(&Record::Flawed(flaw)));
    }

    fn search(&self, seed: u64, numbers: Range<u64>) {
        for number in numbers {
            let (mark, bench) = (self.journal.mark(), self.bench());
            self.journal.append(&Record::Reached(number));
            let scenario = generate(seed, number, bench.adapter());
            match play(bench, &scenario, Ending::AsWritten, |_| {}, || {}) {
                Some(flaw) => self.journal.append(&Record::Flawed(flaw)),
                None => self.journal.rewind(mark),
            }
        }
    }

    fn shrink(&self, scenario: Scenario, cause: &Cause, verdicts: Vec<bool>) {
        self.journal.append(&Record::Shrunk(scenario.clone()));
        let mut known = verdicts.into_iter();
        shrink(scenario, |candidate| {
            let fails = known.next().unwrap_or_else(|| {
                let bench = self.bench();
                let possible = candidate.steps().all(|step| offers(bench.adapter(), step));
                let flaw = possible
                    .then(|| play(bench, candidate, Ending::AsWritten, |_| {}, || {}))
                    .flatten();
                let fails = flaw.is_some_and(|flaw| flaw.cause.is_within(cause));
                self.journal.append(&Record::Tried(fails));
                fails
            });
            if fails {
                self.journal.append(&Record::Shrunk(candidate.clone()));
            }
            fails
        });
    }
}

/// What one child's records come to.
#[derive(Debug, Default)]
pub struct Account {
    pub defaults: Option<Defaults>,
    pub timeline: Timeline,
    /// Each with the line, or the number of the scenario, that was under way.
    pub flaws: Vec<(u64, Flaw)>,
    /// The last of those flaws ended the process before its work was done.
    pub ended_early: bool,
    pub verdicts: Vec<bool>,
    pub shrunk: Option<Scenario>,
    /// What the process printed.
    pub output: String,
}

impl Account {
    /// The error is the message of a panic in this program.
    pub fn of(ended: Ended<Record>) -> Result<Self, String> {
        let (mut account, mut reached) = (Self::default(), 0);
        let mut end = ended.fault.map(|fault| Flaw::fatal(&fault, &ended.output));
        for record in ended.records {
            match record {
                Record::Described(defaults) => account.defaults = Some(defaults),
                Record::Reached(next) => reached = next,
                Record::Happened(entry) => account.timeline.0.push(entry),
                Record::Flawed(flaw) => account.flaws.push((reached, flaw)),
                Record::Hung(flaw) => end = Some(flaw),
                Record::Panicked(message) => return Err(message),
                Record::Tried(fails) => account.verdicts.push(fails),
                Record::Shrunk(scenario) => account.shrunk = Some(scenario),
            }
        }
        account.ended_early = end.is_some();
        account.flaws.extend(end.map(|flaw| (reached, flaw)));
        Ok(Self { output: ended.output, ..account })
    }
}
