//! The program around the client: it takes the client's reports, for the timeline, the model and the test.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::rc::Rc;

use client_api::{Call, Reaction, Report};
use conform_sandbox::Journal;
use mock_transport::notation::Quote;
use mock_transport::{Event, Network};

use crate::failure::{Failure, FailureKind, Symptom, wrong};
use crate::journal::Record;
use crate::model::Model;
use crate::notation::{Written, written_result};
use crate::observation::Idle;

/// A message as the application saw it.
#[derive(Clone, PartialEq, Eq)]
pub struct Delivery {
    pub topic: Vec<u8>,
    pub payload: Vec<u8>,
}

impl fmt::Debug for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} on {}", Quote(&self.payload), Quote(&self.topic))
    }
}

pub(crate) struct Application {
    pub network: Network,
    pub journal: Journal,
    pub model: Rc<RefCell<Model>>,
    pub seen: RefCell<Seen>,
}

/// What the test has yet to look at.
#[derive(Default)]
pub(crate) struct Seen {
    pub delivered: VecDeque<Delivery>,
    pub streamed: Vec<u8>,
    /// What each call made from the callback returned.
    pub reaction_results: Vec<i64>,
    pub overwritten: Option<u8>,
    /// That of the test's own call, once it has one.
    pub result: Option<Result<i64, String>>,
    /// What the last call on the client gave.
    pub returned: i64,

    /// A call did not fit the board.
    pub is_skipped: bool,
    pub leak: Option<Box<Failure>>,
    /// The callback's unfinished calls, innermost last.
    reacting: Vec<Call>,
}

impl Application {
    pub fn take(&self, report: Report) {
        let (network, mut seen) = (&self.network, self.seen.borrow_mut());
        match report {
            Report::Returned(result) => match seen.reacting.pop() {
                None => seen.result = Some(result),
                Some(call) => {
                    drop(seen);
                    let value = self.returned(&call, result, true);
                    self.seen.borrow_mut().reaction_results.push(value);
                }
            },
            Report::Delivered { topic, payload } => {
                network
                    .record(|| Event::Delivered { topic: topic.clone(), payload: payload.clone() });
                self.model.borrow_mut().delivered(&topic, &payload);
                seen.delivered.push_back(Delivery { topic, payload });
            }
            Report::ImpossibleLength(length) => {
                let actual = format!("the callback is given a length of {length}");
                network.record(|| Event::Note(actual.clone()));
                self.model.borrow_mut().note(wrong(
                    Symptom::Corruption,
                    "a payload that exists",
                    actual,
                ));
            }
            Report::Reacts(reaction) => {
                network.record(|| Event::Note(format!("in the callback: {}", Written(&reaction))));
                if let Reaction::Call(call) = reaction {
                    self.model.borrow_mut().calling(&call, network.now());
                    seen.reacting.push(*call);
                }
            }
            Report::Overwrote(byte) => {
                seen.overwritten = Some(byte);
                self.model.borrow_mut().overwrote(byte);
            }
            Report::Shared(actual) => {
                network.record(|| Event::Note(actual.clone()));
                let expected = "each client keeps to itself";
                self.model.borrow_mut().note(wrong(Symptom::FalseMessage, expected, actual));
            }
            Report::Streamed(bytes) => seen.streamed.extend(bytes),
            Report::Leaked(sizes) => {
                let (count, bytes) = (sizes.len(), sizes.iter().sum::<usize>());
                let actual = format!("a leak of {bytes} bytes in {count} allocation(s)");
                seen.leak = Some(Failure::of(
                    FailureKind::Memory,
                    Symptom::Leak,
                    "the destructor frees everything",
                    actual,
                ));
            }
            Report::DoesNotFit(reason) => {
                // At once, since the library may be in its callback and go on to fail.
                self.journal.append(&Record::Idle(Idle::Skipped, reason));
                seen.is_skipped = true;
            }
            Report::Note(note) => network.record(|| Event::Note(note)),
        }
    }

    /// Notes how a call ended. One that could not be made gives 0, and fails the test's set-up.
    pub fn returned(&self, call: &Call, result: Result<i64, String>, shown: bool) -> i64 {
        let value = result.unwrap_or_else(|reason| {
            let expected = format!("to call `{}`", Written(call));
            let impossible = Failure::of(FailureKind::Setup, Symptom::Unexpected, expected, reason);
            self.model.borrow_mut().note(Err(impossible));
            0
        });
        if shown && self.network.is_recording() {
            written_result(call, value)
                .into_iter()
                .for_each(|text| self.network.record(|| Event::Returned(text)));
        }
        self.model.borrow_mut().returned(call, value, &self.network);
        value
    }
}
