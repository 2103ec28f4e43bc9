//! A scenario as the body of a test.

use std::cell::Cell;

use client_api::{Call, Extension, Publish, Sketch};
use mock_transport::{Event, Stimulus};

use crate::failure::{Failure, FailureKind, Outcome, Symptom};
use crate::journal::Record;
use crate::model::GRACE;
use crate::notation::LONGEST_POLLED;
use crate::scenario::{Instruction, Scenario, Step};
use crate::test::{Test, usual_server};

/// Stops at the first failure. A client that is still connected at the end runs until all that it
/// owes is overdue.
pub fn play(t: &Test, scenario: &Scenario) -> Outcome {
    let each_instruction = |act: &dyn Fn(&Instruction) -> Outcome| {
        scenario.0.iter().enumerate().try_for_each(|(index, instruction)| {
            if t.network.is_recording() {
                t.progress.journal.append(&Record::Reached(index));
            }
            act(instruction)
        })
    };

    each_instruction(&|instruction| match instruction {
        Instruction::Do(Step::Call(call)) if !t.offers(call) => Err(not_offered(t, call.clone())),
        Instruction::Do(Step::Network(Stimulus::Quirk(_)))
            if !t.offers(&Sketch::OpenTransport(0).into()) =>
        {
            let why = "the subject does not use Arduino's `Client`, which alone has quirks";
            Err(Failure::of(FailureKind::Setup, Symptom::Unexpected, "a step that applies", why))
        }
        _ => Ok(()),
    })?;
    if !scenario.constructs() {
        t.call(Call::New(usual_server()));
    }
    let expects_a_link = Cell::new(false);
    each_instruction(&|instruction| match instruction {
        Instruction::Do(step) => {
            match step {
                Step::Call(
                    Call::Connect(_) | Call::Extension(Extension::Sketch(Sketch::OpenTransport(_))),
                ) => expects_a_link.set(true),
                Step::Call(Call::Disconnect) => expects_a_link.set(false),
                // A client that has closed on earlier bytes owes these nothing.
                Step::Network(Stimulus::Send(..))
                    if !t.network.is_up()
                        && (!expects_a_link.get() || t.network.usage().connections == 0) =>
                {
                    t.not_exercised(&format!(
                        "no connection was open for `{step}`, so the client never got those bytes"
                    ));
                }
                _ => {}
            }
            t.step(step.clone());
            t.expect_lawful()
        }
        Instruction::Expect(expectation) => {
            t.network.record(|| Event::Step(expectation.to_string()));
            t.expect(expectation)
        }
    })?;
    let may_run = || t.network.is_up() && !t.application.model.borrow().is_streaming();
    // A PINGRESP that is already on its way may be the scenario's own.
    let last_scripted = t.network.last_arrival();
    while let Some(at) = t
        .network
        .next_event()
        .filter(|at| Some(*at) <= last_scripted || t.network.has_more_to_come())
        .filter(|_| may_run() && t.network.now() < LONGEST_POLLED && t.expect_lawful().is_ok())
    {
        if t.step(Step::Run(at - t.network.now())) == 0 {
            break;
        }
    }
    if may_run() {
        t.step(Step::Run(GRACE));
    }
    let is_waiting = t.network.is_up() || t.network.usage().connections == 0;
    if is_waiting
        && (t.network.unused_answers() > 0
            || t.network.unread() > 0
            || t.network.has_more_to_come())
    {
        t.not_exercised("the client never read the bytes of an `rx` or an `answer`: add the call or the `run` that makes it");
    }
    Ok(())
}

fn not_offered(t: &Test, mut call: Call) -> Box<Failure> {
    if let Call::Publish(Publish { qos, .. })
    | Call::Extension(Extension::BeginPublish { qos, .. }) = call.innermost()
    {
        *qos = None;
    }
    let why = match t.offers(&call) {
        true => "the subject offers this call only without `qos`",
        false => "the subject does not offer this call",
    };
    Failure::of(FailureKind::Setup, Symptom::Unexpected, "a call that exists", why)
}
