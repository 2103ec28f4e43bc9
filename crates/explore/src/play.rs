//! Runs one scenario on a bench, under every oracle.

use std::cell::RefCell;
use std::rc::Rc;

use conform_harness::{Adapter, Bench, Mismatch, Observer, Reaction, Step, usual_constructor};
use conform_runner::FailureKind;
use mock_transport::{Event, Network};
use pubsub_sys::{Call, Publish};
use serde::{Deserialize, Serialize};

use crate::expectation::Past;
use crate::model::{GRACE, Model, wrong};
use crate::scenario::call_of;
use crate::{Flaw, Line, Scenario};

/// What follows a scenario's last line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    AsWritten,
    /// A client that is still connected runs until all that it owes is overdue.
    Settled,
}

/// Whether a subject can take this step at all.
pub fn offers(adapter: &dyn Adapter, step: &Step) -> bool {
    let is_cpp = adapter.handle().is_some();
    match step {
        Step::Call(call) => adapter.offers(call),
        Step::OnMessage(Some(Reaction::Call(call))) => is_cpp && adapter.offers(call),
        Step::OnMessage(Some(_)) | Step::FailAllocation(_) | Step::OpenTransport(_) => is_cpp,
        _ => true,
    }
}

pub fn why_not_offered(adapter: &dyn Adapter, step: &Step) -> Option<&'static str> {
    if offers(adapter, step) {
        return None;
    }
    let mut plain = step.clone();
    if let Some(Call::Publish(Publish { qos, .. }) | Call::BeginPublish { qos, .. }) =
        call_of(&mut plain)
    {
        *qos = None;
    }
    Some(match offers(adapter, &plain) {
        true => "the subject offers this call only without `qos`",
        false => "the subject does not offer this call",
    })
}

struct Witness {
    model: Rc<RefCell<Model>>,
    network: Network,
    on_call: Box<dyn Fn()>,
}

impl Observer for Witness {
    fn calling(&self, call: &Call) {
        (self.on_call)();
        self.model.borrow_mut().calling(call);
    }

    fn returned(&self, call: &Call, value: i64) {
        self.model.borrow_mut().returned(call, value, self.network.is_up());
    }

    fn delivered(&self, topic: &[u8], payload: &[u8]) {
        self.model.borrow_mut().delivered(topic, payload);
    }
}

/// Gives the first flaw, at which it stops. `on_line` is told each line's index before it runs,
/// and `on_call` of each call into the client.
pub fn play(
    t: Bench,
    scenario: &Scenario,
    ending: Ending,
    on_line: impl Fn(usize),
    on_call: impl Fn() + 'static,
) -> Option<Flaw> {
    let model = Rc::new(RefCell::new(Model::new(t.adapter().defaults())));
    let tapped = model.clone();
    t.network.tap(move |now, traffic| tapped.borrow_mut().traffic(now, traffic));
    let (network, on_call) = (t.network.clone(), Box::new(on_call));
    t.observe(Rc::new(Witness { model: model.clone(), network, on_call }));

    if !scenario.constructs() {
        t.construct(usual_constructor());
    }
    let mut past = Past::default();
    let flaw = scenario.0.iter().enumerate().find_map(|(index, line)| {
        on_line(index);
        match line {
            Line::Do(step) => take_step(&t, step, &model, &mut past),
            Line::Expect(expectation) => {
                t.network.record(|| Event::Step(expectation.to_string()));
                let Mismatch { expected, actual } = expectation.check(&t, &mut past).err()?;
                Some(Flaw::check("misses an expectation", expected, actual))
            }
        }
    });
    let flaw = flaw.or_else(|| {
        let may_owe = t.network.is_up() && !model.borrow().is_streaming();
        (ending == Ending::Settled && may_owe)
            .then(|| take_step(&t, &Step::Run(GRACE), &model, &mut past))?
    });
    let last = t.finish(Ok(())).into_iter().next().map(|failure| {
        let symptom = if failure.kind == FailureKind::Memory { "leaks" } else { &failure.expected };
        Flaw::check(symptom, &failure.expected, &failure.actual).of_kind(failure.kind)
    });
    // A call that could not be made is the scenario's fault, whatever came of it.
    match last {
        Some(impossible) if impossible.cause.kind == FailureKind::Setup => Some(impossible),
        last => flaw.or(last),
    }
}

fn take_step(t: &Bench, step: &Step, model: &RefCell<Model>, past: &mut Past) -> Option<Flaw> {
    model.borrow_mut().stepping(step);
    let result = t.step(step.clone());
    if matches!(step, Step::Call(_) | Step::Run(_)) {
        past.returned = result;
    }
    let model = &mut *model.borrow_mut();
    // What the monitor saw has reached the model already, so this adds only the application's harm.
    model.note(t.expect_lawful().or_else(|Mismatch { expected, actual }| {
        wrong("hands the callback a length that cannot be", expected, actual)
    }));
    // After a shorter packet, the NUL replaces only what an earlier one left in the buffer.
    if let Some(byte) = t.overwritten().filter(|_| model.last_delivery_filled_the_buffer()) {
        let actual = format!("a NUL there replaces a member of the client that held {byte:#04x}");
        let expected = "a spare byte after the payload";
        model.note(wrong("leaves no room for a NUL", expected, actual));
    }
    if let Step::Run(time) = step
        && result != 0
        && t.network.is_up()
    {
        model.ran(t.network.now(), *time, t.network.unread());
    }
    model.take_flaw()
}
