//! One point of a test: it carries out steps, and says at the end what went wrong.

use std::cell::RefCell;
use std::fmt::Debug;
use std::rc::Rc;

use client_api::{Adapter, Address, Call, Server, Settings};
use mock_transport::{Event, Millis, Network, Request, Stimulus};

use crate::application::Application;
use crate::failure::{Failure, FailureKind, Outcome, Symptom};
use crate::journal::{Choice, Progress, Record};
use crate::model::Model;
use crate::notation::Written;
use crate::scenario::Step;
use crate::subject::Factory;

/// The broker that a test's client is given.
pub const HOST: &str = "broker.test";
pub const PORT: u16 = 1883;
/// How often a running application calls `loop()`.
pub const LOOP_PERIOD: Millis = 100;
/// A call has hung once it has waited this many socket time-outs, or a minute if that is longer.
const PATIENCE_IN_TIMEOUTS: Millis = 4;

pub fn usual_server() -> Server {
    Server { address: Address::Host(HOST.into()), port: PORT }
}

pub struct Test {
    pub network: Network,
    pub(crate) application: Rc<Application>,
    pub(crate) progress: Progress,
    adapter: Box<dyn Adapter>,
}

impl Test {
    pub(crate) fn new(factory: &Factory, progress: Progress, timeline: bool) -> Self {
        let (network, journal) = (Network::new(), progress.journal);
        network.set_recording(timeline);
        progress.record_timeline(&network);
        // There is no way back through the C++ that is spinning.
        network.on_hang(move |reason| {
            let failure =
                Failure::of(FailureKind::Hang, Symptom::Hang, "every call returns", reason);
            journal.append(&Record::Aborted(*failure));
            journal.finish();
        });
        let model = Rc::new(RefCell::new(Model::new(move |met| journal.append(&Record::Met(met)))));
        let tapped = model.clone();
        network
            .tap(move |now, traffic, session| tapped.borrow_mut().traffic(now, traffic, session));
        let application =
            Rc::new(Application { network: network.clone(), model, seen: RefCell::default() });
        let reported_to = application.clone();
        let adapter = factory(&network, Rc::new(move |report| reported_to.take(report)));
        application.model.borrow_mut().begin(adapter.defaults());
        Self { network, application, progress, adapter }
    }

    /// Runs the case once for each item, each time from the start with a new client, and judges every
    /// run. Several calls give every combination. Put the smallest item first.
    pub fn each<T: Debug>(&self, name: &str, items: impl IntoIterator<Item = T>) -> T {
        self.each_named(items, |item| format!("{name} {item:?}"))
    }

    /// As `each`, with points that `label` names.
    pub fn each_named<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        label: impl Fn(&T) -> String,
    ) -> T {
        let mut items = Vec::from_iter(items);
        self.progress.choose(items.len(), |index| {
            let item = items.swap_remove(index);
            let label = label(&item);
            (item, label)
        })
    }

    /// As `each`, for the numbers below `count`.
    pub fn each_number(&self, count: usize) -> usize {
        self.progress.choose(count, |index| (index, String::new()))
    }

    /// As `each`, with points that are named as timelines write their calls.
    pub fn each_call(&self, calls: impl IntoIterator<Item = Call>) -> Call {
        self.each_named(calls, |call| format!("`{}`", Written(call)))
    }

    /// As `each_call`, leaving out the overloads that the subject lacks.
    pub fn each_offered_call(&self, calls: impl IntoIterator<Item = Call>) -> Call {
        self.each_call(calls.into_iter().filter(|call| self.offers(call)))
    }

    /// As `each_call`, for any step.
    pub fn each_step(&self, steps: impl IntoIterator<Item = Step>) -> Step {
        self.each_named(steps, |step| format!("`{step}`"))
    }

    /// Runs what a case needs before its test begins. A failure in it is never an expected one.
    pub fn given<T>(&self, set_up: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let outer = self.progress.set_up(true);
        let value = set_up()?;
        self.expect_lawful()?;
        self.progress.set_up(outer);
        Ok(value)
    }

    /// The client gave this case's statements no occasion, so passing does not show them met.
    pub fn not_exercised(&self, reason: &str) {
        self.progress.journal.append(&Record::Unexercised(reason.into()));
    }

    /// The broker sends these bytes now.
    pub fn send(&self, bytes: impl AsRef<[u8]>) {
        self.step(Stimulus::send(bytes));
    }

    /// The broker answers the next such request with these bytes.
    pub fn answer(&self, request: Request, bytes: impl AsRef<[u8]>) {
        self.step(Stimulus::answer(request, bytes));
    }

    /// The broker stops answering such requests.
    pub fn mute(&self, request: Request) {
        self.step(Stimulus::Mute(Some(request)));
    }

    pub fn wait(&self, time: Millis) {
        self.step(Step::Wait(time));
    }

    /// Makes any call, and gives its result.
    pub fn call(&self, call: impl Into<Call>) -> i64 {
        self.step(Step::Call(call.into()))
    }

    /// Carries out any step. A call gives its result, and `Run` that of its last `loop()`.
    pub fn step(&self, step: impl Into<Step>) -> i64 {
        let step = step.into();
        // A long test is no hang, so each step has the whole limit on CPU time.
        self.progress.journal.restart_limits();
        self.application.model.borrow_mut().stepping(&step);
        if !matches!(step, Step::Network(_)) {
            self.network.record(|| Event::Step(step.to_string()));
        }
        let returned = match step {
            Step::Call(call) if call.sketch().is_some() => return self.make(&call, |_| true),
            Step::Call(call) => self.make(&call, |_| true),
            Step::Run(time) => self.run(time).into(),
            Step::Network(stimulus) => {
                self.network.script(stimulus);
                return 0;
            }
            Step::Wait(time) => {
                self.network.advance(time);
                return 0;
            }
        };
        self.application.seen.borrow_mut().returned = returned;
        returned
    }

    /// `is_shown` says whether a result belongs in the timeline.
    fn make(&self, call: &Call, is_shown: fn(i64) -> bool) -> i64 {
        let (network, began) = (&self.network, self.network.now());
        network.set_patience((PATIENCE_IN_TIMEOUTS * self.timeout()).max(60_000));
        network.begin_call();
        self.application.model.borrow_mut().calling(call, began);
        self.adapter.start(call);
        let result = loop {
            if let Some(result) = self.application.seen.borrow_mut().result.take() {
                break result;
            }
            self.block(began);
            self.adapter.resume();
        };
        let shown = result.as_ref().is_ok_and(|value| is_shown(*value));
        self.application.returned(call, result, shown)
    }

    /// Lets a little time pass inside a call that began then. The link reports a hang if it never ends.
    pub fn block(&self, began: Millis) {
        // Time-outs are whole seconds, so these steps meet them exactly.
        let now = self.network.now();
        let step = LOOP_PERIOD - (now - began) % LOOP_PERIOD;
        self.network.link().delay(self.network.next_event().map_or(step, |at| step.min(at - now)));
    }

    fn run(&self, time: Millis) -> bool {
        let network = &self.network;
        let end = network.now() + time;
        loop {
            // Some clients act on a packet in the loop() after the one that read it.
            let before = (network.unread(), network.bytes_read());
            if self.make(&Call::Loop, |alive| alive == 0) == 0 {
                return false;
            }
            let now = network.now();
            if network.bytes_read() == before.1 && network.unread() <= before.0 {
                if now >= end {
                    self.application.model.borrow_mut().ran(time, network);
                    return true;
                }
                self.progress.journal.restart_limits();
                network.advance(
                    network.next_event().unwrap_or(end).min(end).min(now + LOOP_PERIOD) - now,
                );
            }
        }
    }

    /// Leaves the thousands of steps of a long loop out of the timeline, with a note in their place.
    pub fn unrecorded<T>(&self, note: &str, steps: impl FnOnce() -> T) -> T {
        self.network.record(|| Event::Note(format!("not shown: {note}")));
        let recording = self.network.set_recording(false);
        let result = steps();
        self.network.set_recording(recording);
        result
    }

    pub fn offers(&self, call: &Call) -> bool {
        self.adapter.offers(call)
    }

    /// What a new client starts with.
    pub fn defaults(&self) -> Settings {
        self.adapter.defaults()
    }

    /// The keep-alive that the next CONNECT should carry.
    pub fn keep_alive(&self) -> Millis {
        self.application.model.borrow().settings().keep_alive_ms()
    }

    /// The client's socket time-out.
    pub fn timeout(&self) -> Millis {
        self.application.model.borrow().settings().timeout_ms()
    }

    /// Neither the wire monitor nor the model has anything to complain of. Every test ends with this.
    pub fn expect_lawful(&self) -> Outcome {
        let impossible = self.application.seen.borrow().impossible.clone();
        impossible.or_else(|| self.application.model.borrow().failure.clone()).map_or(Ok(()), Err)
    }

    /// Destroys the client, and writes every failure of this point to the journal.
    pub(crate) fn finish(self, outcome: Outcome) -> Vec<Choice> {
        let triggers = self.application.model.borrow().triggers();
        let own = |failure: Box<Failure>| Box::new(Failure { triggers, ..*failure });
        let fail = |failure: Box<Failure>| self.progress.journal.append(&Record::Failed(*failure));
        // What the monitor or the model saw is nearer the cause than what the case then missed.
        self.expect_lawful().and(outcome.map_err(own)).err().into_iter().for_each(fail);
        self.network.begin_call();
        self.adapter.finish();
        self.application.seen.borrow_mut().leak.take().map(own).into_iter().for_each(fail);
        self.progress.choices.take()
    }
}
