//! One point of a test: it carries out steps, and says at the end what went wrong.

use std::cell::RefCell;
use std::fmt::Debug;
use std::rc::Rc;

use client_api::{Adapter, Address, Board, Call, Publish, Server, Settings};
use mock_transport::{Event, Millis, Network, Quirk, Request, Stimulus};

use crate::application::Application;
use crate::failure::{Failure, FailureKind, Outcome, Symptom};
use crate::habit::{Habit, Habits};
use crate::journal::{Choice, Progress, Record};
use crate::model::Model;
use crate::notation::Written;
use crate::observation::Idle;
use crate::pairwise;
use crate::scenario::Step;
use crate::subject::Factory;
use crate::trigger::Trigger;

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

/// Those of the `Client` that the board's core comes with. On AVR that is Ethernet's, which has none.
fn usual_quirks(board: Board) -> &'static [Quirk] {
    match board {
        Board::Esp8266 => Quirk::ESP8266,
        Board::Esp32 => Quirk::ESP32,
        Board::Host | Board::Avr => &[],
    }
}

/// What a body unwinds with when its point is skipped.
pub(crate) struct Abandoned;

pub struct Test {
    pub network: Network,
    pub(crate) application: Rc<Application>,
    pub(crate) progress: Progress,
    pub(crate) controls: bool,
    pub habits: Habits,
    adapter: Box<dyn Adapter>,
}

impl Test {
    pub(crate) fn new(
        factory: &Factory,
        progress: Progress,
        timeline: bool,
        controls: bool,
        habits: Habits,
    ) -> Self {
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
        let model = Rc::new(RefCell::new(Model::new(journal, habits)));
        let tapped = model.clone();
        network
            .tap(move |now, traffic, session| tapped.borrow_mut().traffic(now, traffic, session));
        let application = Rc::new(Application {
            network: network.clone(),
            journal,
            model,
            seen: RefCell::default(),
        });
        let reported_to = application.clone();
        let adapter = factory(&network, Rc::new(move |report| reported_to.take(report)));
        network.add_quirks(usual_quirks(adapter.defaults().board));
        application.model.borrow_mut().begin(adapter.defaults());
        Self { network, application, progress, controls, habits, adapter }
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
        if items.is_empty() {
            self.abandon("the library has none of the calls or sizes that it sweeps");
        }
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

    /// For [`pairwise!`](crate::pairwise!): this point's index into each of dimensions of these sizes.
    pub fn each_row<const N: usize>(&self, sizes: [usize; N]) -> [usize; N] {
        self.each_named(if sizes.contains(&0) { Vec::new() } else { pairwise::rows(sizes) }, |_| {
            String::new()
        })
    }

    /// Skips this point, and leaves the body at once.
    fn abandon(&self, reason: &str) -> ! {
        self.skip(reason);
        std::panic::resume_unwind(Box::new(Abandoned))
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

    /// As `each`, and gives the transport that quirk. A point's name says which boards have it.
    pub fn each_quirk(&self, quirks: impl IntoIterator<Item = Quirk>) -> Quirk {
        let quirk = self.each_named(quirks, |it| format!("`{it}` (as on {})", it.seen_on()));
        if matches!(quirk, Quirk::FlushDropsInput | Quirk::YieldStarves)
            && matches!(self.defaults().board, Board::Esp8266 | Board::Avr)
        {
            self.abandon("only an ESP32 behaves so");
        }
        self.step(quirk);
        quirk
    }

    /// Runs what a case needs before its test begins. A failure in it is never an expected one.
    pub fn given<T>(&self, set_up: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let outer = self.progress.set_up(true);
        let was_lawful = self.expect_lawful().is_ok();
        let value = set_up()?;
        if was_lawful {
            self.expect_lawful()?;
        }
        self.progress.set_up(outer);
        Ok(value)
    }

    /// The client took a way out that is allowed, such as closing or refusing. The point counts for
    /// its finding, but meets none of the case's statements.
    pub fn meets_no_statement(&self, reason: &str) {
        self.progress.journal.append(&Record::Idle(Idle::Statements, reason.into()));
    }

    /// What the case tests did not reach the client, so a pass earns nothing at all.
    pub fn not_exercised(&self, reason: &str) {
        self.progress.journal.append(&Record::Idle(Idle::Finding, reason.into()));
    }

    /// This point cannot be put to this client. Nothing that follows is judged.
    pub fn skip(&self, reason: &str) {
        self.progress.journal.append(&Record::Idle(Idle::Skipped, reason.into()));
    }

    /// For a case that drives the client or the link by itself, out of the model's sight. The monitor still judges.
    pub fn without_the_model(&self) {
        self.application.model.borrow_mut().is_paused = true;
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
        if let Step::Call(call) = &step
            && !self.offers(call)
        {
            self.abandon(&format!("the library does not offer `{}`", Written(call)));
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
        let network = &self.network;
        network.set_patience((PATIENCE_IN_TIMEOUTS * self.timeout()).max(60_000));
        self.application.model.borrow_mut().calling(call, network.now());
        let result = self.perform(call);
        let shown = result.as_ref().is_ok_and(|value| is_shown(*value));
        self.application.returned(call, result, shown)
    }

    /// Makes the call out of the model's sight.
    pub(crate) fn perform(&self, call: &Call) -> Result<i64, String> {
        let began = self.network.now();
        self.network.begin_call();
        match call {
            Call::SetSocketTimeout(seconds) => {
                self.adapter.start(&Call::SetSocketTimeout(self.in_its_unit(*seconds).unwrap_or(0)))
            }
            Call::Publish(publish) if self.habits[Habit::QosUnit] != 1 => {
                let unit = self.habits[Habit::QosUnit] as u8;
                let qos = publish.qos.map(|level| level.saturating_mul(unit));
                self.adapter.start(&Publish { qos, ..publish.clone() }.into())
            }
            _ => self.adapter.start(call),
        }
        loop {
            if self.application.seen.borrow().is_skipped {
                std::panic::resume_unwind(Box::new(Abandoned));
            }
            if let Some(result) = self.application.seen.borrow_mut().result.take() {
                return result;
            }
            self.block(began);
            self.adapter.resume();
        }
    }

    /// A socket time-out as the client's setter takes it, if it can.
    fn in_its_unit(&self, seconds: u16) -> Option<u16> {
        u16::try_from(u64::from(seconds) * 1000 / self.habits[Habit::TimeoutUnit]).ok()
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
        let (end, mut pinging_turns) = (network.now() + time, 0);
        loop {
            // Some clients act on a packet in the loop() after the one that read it.
            let before = (network.unread(), network.bytes_read());
            let has_ended = if self.habits[Habit::IdleLoop] == 1 {
                self.make(&Call::Loop, |alive| alive == 0) == 0
            } else {
                self.make(&Call::Loop, |_| false) == 0
                    && self.make(&Call::Connected, |_| false) == 0
            };
            if has_ended {
                return false;
            }
            let now = network.now();
            // One that pings in every loop() always has an answer to read, and is idle all the same.
            let has_read_a_pong =
                network.bytes_read() == before.1 + 2 && network.unread() >= before.0;
            pinging_turns = if has_read_a_pong { pinging_turns + 1 } else { 0 };
            if pinging_turns > 2 + network.unread()
                || network.bytes_read() == before.1 && network.unread() <= before.0
            {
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
        // The callback's calls do not pass through `perform`, which puts a QoS in the client's unit.
        let needs_unit = self.habits[Habit::QosUnit] != 1
            && call.sketch().is_some()
            && matches!(call.clone().innermost(), Call::Publish(Publish { qos: Some(1..), .. }));
        self.adapter.offers(call)
            && !needs_unit
            && !matches!(call, Call::SetSocketTimeout(seconds) if self.in_its_unit(*seconds).is_none())
    }

    /// What a new client starts with.
    pub fn defaults(&self) -> Settings {
        self.adapter.defaults()
    }

    /// Whether the transport has this quirk from the start, as its board's own.
    pub fn board_has(&self, quirk: Quirk) -> bool {
        usual_quirks(self.defaults().board).contains(&quirk)
    }

    pub fn has_met(&self, trigger: Trigger) -> bool {
        self.application.model.borrow().triggers().has(trigger)
    }

    /// The keep-alive that the next CONNECT should carry.
    pub fn keep_alive(&self) -> Millis {
        self.application.model.borrow().settings().keep_alive_ms()
    }

    /// The keep-alive that the last CONNECT did carry, or else the one that is set.
    pub fn announced_keep_alive(&self) -> Millis {
        self.application.model.borrow().announced_keep_alive()
    }

    /// The client's socket time-out.
    pub fn timeout(&self) -> Millis {
        self.application.model.borrow().settings().timeout_ms()
    }

    /// The longest time that a call has taken, less any rest that the client's `loop()` always takes.
    pub fn longest_call(&self) -> Millis {
        self.network.usage().longest_call.saturating_sub(self.habits[Habit::LoopRest])
    }

    /// Neither the wire monitor nor the model has anything to complain of. Every test ends with this.
    pub fn expect_lawful(&self) -> Outcome {
        self.application.model.borrow().failure.clone().map_or(Ok(()), Err)
    }

    /// Destroys the client, and writes every failure of this point to the journal.
    pub(crate) fn finish(self, outcome: Outcome) -> Vec<Choice> {
        let triggers = self.application.model.borrow().triggers();
        let own = |failure: Box<Failure>| Box::new(Failure { triggers, ..*failure });
        let fail = |failure: Box<Failure>| self.progress.journal.append(&Record::Failed(*failure));
        // The model has written its own failure down already.
        outcome
            .err()
            .filter(|failure| Err(failure) != self.expect_lawful().as_ref())
            .map(own)
            .into_iter()
            .for_each(fail);
        self.progress.journal.append(&Record::TearingDown);
        self.application.model.borrow_mut().end();
        self.network.begin_call();
        self.adapter.finish();
        self.application.seen.borrow_mut().leak.take().map(own).into_iter().for_each(fail);
        self.progress.choices.take()
    }
}
