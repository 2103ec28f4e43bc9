//! Runs a test at each of its points, and reads back what the journal says of them.
//!
//! Points follow each other in one process. After a crash, the next process starts at the following point.

use std::panic::{self, AssertUnwindSafe};

use conform_sandbox::{Ended, FaultKind, Journal};
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, FailureKind, NO_FATAL_END, Outcome, Symptom};
use crate::habit::Habits;
pub use crate::journal::Record;
use crate::journal::{Choice, Progress};
use crate::observation::{Idle, Observation, Path, Point};
use crate::subject::Factory;
use crate::test::{Abandoned, Test};

/// No point starts with less room than this, so that a long sweep loses no timeline.
const ROOM_FOR_A_POINT: usize = 24 << 20;

/// Which points to run, and how.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sweep {
    pub start: Path,
    pub one_point: bool,
    /// Timelines cost more than all else, so they are recorded only for what is to be shown.
    pub timelines: bool,
    /// Each connection that is set-up begins with a valid message, as a control.
    pub controls: bool,
    pub habits: Habits,
}

impl Sweep {
    /// This is a worker's job.
    pub fn run(self, factory: &Factory, body: &dyn Fn(&Test) -> Outcome, journal: Journal) {
        // A panic under a C++ frame aborts, and must not pass for the library's crash.
        panic::set_hook(Box::new(move |panic| {
            let failure = Failure::of(
                FailureKind::Harness,
                Symptom::Unexpected,
                "the case runs to its end",
                panic,
            );
            journal.append(&Record::Aborted(*failure));
        }));
        let mut next = Some(self.start.clone());
        while let Some(path) = next {
            if journal.room() < ROOM_FOR_A_POINT {
                return journal.append(&Record::Deferred(path));
            }
            journal.restart_limits();
            let run_point = || {
                let test = Test::new(
                    factory,
                    Progress::new(journal, path),
                    self.timelines,
                    self.controls,
                    self.habits,
                );
                match panic::catch_unwind(AssertUnwindSafe(|| body(&test))) {
                    Ok(outcome) => Some(test.finish(outcome)),
                    Err(payload) => payload.is::<Abandoned>().then(|| test.finish(Ok(()))),
                }
            };
            let Ok(Some(choices)) = panic::catch_unwind(AssertUnwindSafe(run_point)) else {
                return;
            };
            journal.append(&Record::Finished);
            next = next_path(&choices).filter(|_| !self.one_point);
        }
    }

    /// Takes in what one process left, and gives what is left for the next, if anything is.
    pub fn absorb(self, ended: Ended<Record>, observation: &mut Observation) -> Option<Self> {
        let (mut under_way, mut aborted) = (UnderWay::default(), None);
        for record in ended.records {
            match record {
                Record::Chose(choice) => under_way.choices.push(choice),
                Record::SettingUp(setting_up) => under_way.setting_up = setting_up,
                Record::Reached(instruction) => under_way.instruction = instruction,
                Record::Met(triggers) => under_way.point.triggers = triggers,
                Record::Happened(entry) => under_way.point.timeline.0.push(entry),
                Record::Idle(idle, reason) => {
                    under_way.point.idle = under_way
                        .point
                        .idle
                        .take()
                        .into_iter()
                        .chain([(idle, reason)])
                        .rev()
                        .max_by_key(|it| it.0)
                }
                Record::Measured(value) => under_way.point.measured = Some(value),
                Record::TearingDown => {
                    (under_way.tearing_down, under_way.setting_up) = (true, false)
                }
                Record::Failed(failure) => under_way.fail(failure),
                Record::Aborted(failure) => _ = aborted.get_or_insert(failure),
                Record::Finished => observation.points.push(std::mem::take(&mut under_way).end()),
                Record::Deferred(start) => return Some(Self { start, ..self }),
            }
        }
        let fault = ended.fault.as_ref();
        let failure = aborted.or_else(|| {
            let (kind, summary) = fault.map(|fault| (fault.kind, &fault.summary))?;
            let symptom = if kind == FaultKind::Hang { Symptom::Hang } else { Symptom::Corruption };
            Some(*Failure::of(kind.into(), symptom, NO_FATAL_END, summary))
        })?;
        under_way.fail(Failure {
            output: ended.output,
            triggers: under_way.point.triggers,
            ..failure
        });
        // Each further point would cost seconds, or fail in the same way.
        let goes_on = fault.is_none_or(|fault| fault.kind != FaultKind::Hang)
            && under_way.point.failures.iter().all(|failure| failure.kind != FailureKind::Harness);
        let start = next_path(&under_way.choices).filter(|_| goes_on && !self.one_point);
        observation.points.push(under_way.end());
        Some(Self { start: start?, ..self })
    }
}

fn next_path(choices: &[Choice]) -> Option<Path> {
    let turning = choices.iter().rposition(|choice| choice.index + 1 < choice.count)?;
    let mut path: Path = choices[..=turning].iter().map(|choice| choice.index).collect();
    path[turning] += 1;
    Some(path)
}

#[derive(Default)]
struct UnderWay {
    point: Point,
    choices: Vec<Choice>,
    setting_up: bool,
    tearing_down: bool,
    instruction: usize,
}

impl UnderWay {
    fn fail(&mut self, failure: Failure) {
        if matches!(self.point.idle, Some((Idle::Skipped | Idle::Elsewhere, _)))
            && failure.kind != FailureKind::Harness
        {
            return;
        }
        let is_setup = self.setting_up && failure.kind != FailureKind::Harness;
        let kind = if is_setup { FailureKind::Setup } else { failure.kind };
        self.point.failures.push(Failure {
            kind,
            instruction: self.instruction,
            in_tear_down: self.tearing_down,
            ..failure
        });
    }

    fn end(self) -> Point {
        let (path, labels): (_, Vec<_>) =
            self.choices.into_iter().map(|choice| (choice.index, choice.label)).unzip();
        Point {
            label: Vec::from_iter(labels.into_iter().filter(|label| !label.is_empty())).join(", "),
            path,
            ..self.point
        }
    }
}
