//! A scenario as the body of a test.

use client_api::{Call, Extension, Publish};
use mock_transport::Event;

use crate::failure::{Failure, FailureKind, Outcome, Symptom};
use crate::journal::Record;
use crate::model::GRACE;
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
    t.application.model.borrow_mut().judges_all = true;
    each_instruction(&|instruction| match instruction {
        Instruction::Do(Step::Call(call)) if !t.offers(call) => Err(not_offered(t, call.clone())),
        _ => Ok(()),
    })?;
    if !scenario.constructs() {
        t.call(Call::New(usual_server()));
    }
    each_instruction(&|instruction| match instruction {
        Instruction::Do(step) => {
            t.step(step.clone());
            t.expect_lawful()
        }
        Instruction::Expect(expectation) => {
            t.network.record(|| Event::Step(expectation.to_string()));
            t.expect(expectation)
        }
    })?;
    if t.network.is_up() && !t.application.model.borrow().is_streaming() {
        t.step(Step::Run(GRACE));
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
