//! One line of a scenario: a step of the network or the sketch, or an expectation.

use client_api::{Call, Reaction, SelfCheck, Sketch};
use mock_transport::{Fault, Millis, Pace, Request, Stimulus};

use super::calls::{CALLS, transport};
use super::error::Result;
use super::hex::{self, Use};
use super::quirks::quirk;
use super::reader::{Read, Reader};
use super::write::SELF_CHECKS;
use crate::expectation::{Expectation, Pattern};
use crate::scenario::{Instruction, Step};

const STEPS: [(&str, Read<Step>); 27] = [
    ("rx", |r| paced(r).map(|(bytes, pace)| Stimulus::Send(bytes, pace).into())),
    ("answer", |r| {
        let request = request(r)?;
        paced(r).map(|(bytes, pace)| Stimulus::Answer(request, bytes, pace).into())
    }),
    ("grant", |r| {
        let codes = hex::read(r, Use::Sending(&[]))?;
        Ok(Stimulus::Grant(codes.into_iter().flatten().collect()).into())
    }),
    ("mute", |r| Ok(Stimulus::Mute((!r.at_end()).then(|| request(r)).transpose()?).into())),
    ("unmute", |_| Ok(Stimulus::Unmute.into())),
    ("latency", |r| Ok(Stimulus::Latency(r.span()?).into())),
    ("refuse-connect", |_| Ok(Stimulus::RefuseConnect.into())),
    ("clock-wraps-in", |r| Ok(Stimulus::ClockWrapsIn(r.span()?).into())),
    ("clock-ticks-by", |r| {
        let (start, tick) = (r.clone(), r.span()?);
        // A coarser clock would make a right client late.
        if !(1..=COARSEST_TICK).contains(&tick) {
            return start.expected("1ms to 100ms");
        }
        Ok(Stimulus::ClockTicksBy(tick).into())
    }),
    ("short-write", |r| Ok(Fault::ShortWrite(r.number()?).into())),
    ("block-writes", |r| Ok(Fault::BlockWrites(r.number()?).into())),
    ("limit-writes", |r| Ok(Fault::LimitWrites(r.number()?).into())),
    ("drop-after-writing", |r| Ok(Fault::DropAfterWriting(r.number()?).into())),
    ("drop-after-reading", |r| Ok(Fault::DropAfterReading(r.number()?).into())),
    ("fail-read-and-pause", |r| Ok(Fault::FailReadAndPause(r.number()?, r.span()?).into())),
    ("fail-read", |r| Ok(Fault::FailRead(r.number()?).into())),
    ("close", |r| Ok(Fault::Close(if r.at_end() { 0 } else { r.span()? }).into())),
    ("quirk", |r| Ok(quirk(r)?.into())),
    ("run", |r| Ok(Step::Run(if r.at_end() { 0 } else { r.span()? }))),
    ("wait", |r| Ok(Step::Wait(r.span()?))),
    ("on-message", reaction),
    ("fail-allocation", |r| sketch(Sketch::FailAllocation(r.number()?))),
    ("open-transport", |r| sketch(Sketch::OpenTransport(transport(r)?))),
    ("second-rx", |r| {
        let bytes = hex::read(r, Use::Sending(&[]))?;
        sketch(Sketch::SendToSecond(bytes.into_iter().flatten().collect()))
    }),
    ("count-allocations", |_| sketch(Sketch::CountAllocations)),
    ("state-macro", |r| sketch(Sketch::StateMacro(r.number()?))),
    ("self-check", |r| sketch(Sketch::SelfCheck(r.choice::<SelfCheck>("check", SELF_CHECKS)?))),
];

const COARSEST_TICK: Millis = 100;
const PACE: [&str; 3] = ["after", "chunk", "gap"];

fn sketch(sketch: Sketch) -> Result<Step> {
    Ok(Step::Call(sketch.into()))
}

fn verbs() -> impl Iterator<Item = &'static str> {
    let steps = STEPS.iter().map(|(verb, _)| *verb);
    steps.chain(CALLS.iter().map(|(verb, _)| *verb)).chain(["expect"])
}

fn reading<T>(table: &[(&str, Read<T>)], verb: &str) -> Option<Read<T>> {
    table.iter().find(|(name, _)| *name == verb).map(|(_, read)| *read)
}

pub fn line(r: &mut Reader) -> Result<Instruction> {
    if hex::begins(r) {
        return r.fail("bytes need a step before them, such as `rx`");
    }
    if r.clone().eat_word("tx") {
        return r.fail("the client's own bytes are checked with `expect tx`");
    }
    let verb = r.choice("step", verbs().map(|verb| (verb, verb)))?;
    match (reading(&STEPS, verb), reading(&CALLS, verb)) {
        (Some(step), _) => step(r).map(Instruction::Do),
        (_, Some(call)) => call(r).map(|call| Instruction::Do(Step::Call(call))),
        _ => expectation(r).map(Instruction::Expect),
    }
}

fn request(r: &mut Reader) -> Result<Request> {
    r.choice("request", Request::NAMED.iter().copied())
}

fn paced(r: &mut Reader) -> Result<(Vec<u8>, Pace)> {
    let bytes = hex::read(r, Use::Sending(&PACE))?.into_iter().flatten().collect();
    let (start, mut pace) = (r.clone(), Pace::default());
    r.options(&PACE, |r, name| {
        r.expect("=")?;
        match name {
            "after" => pace.after = r.span()?,
            "chunk" => pace.chunk = r.number()?,
            _ => pace.gap = r.span()?,
        }
        Ok(())
    })?;
    if pace.gap > 0 && pace.chunk == 0 {
        return start.fail("`gap` is the time between chunks, so it needs `chunk=N`");
    }
    Ok((bytes, pace))
}

fn reaction(r: &mut Reader) -> Result<Step> {
    let verbs =
        CALLS.iter().map(|(verb, _)| *verb).chain(["nothing", "terminate", "reread", "glance"]);
    let verb = r.choice("action of the callback", verbs.map(|verb| (verb, verb)))?;
    sketch(Sketch::OnMessage(match verb {
        "terminate" => Some(Reaction::Terminate),
        "glance" => Some(Reaction::Glance),
        "reread" => Some(Reaction::Reread),
        _ => reading(&CALLS, verb)
            .map(|call| call(r))
            .transpose()?
            .map(|call: Call| Reaction::Call(call.into())),
    }))
}

fn expectation(r: &mut Reader) -> Result<Expectation> {
    let kinds = ["tx", "streamed", "delivered", "returns", "open", "closed"];
    Ok(match r.name("expectation", &kinds)? {
        "tx" => Expectation::Sent { exactly: r.eat_word("exactly"), pattern: pattern(r)? },
        "streamed" => Expectation::Streamed(pattern(r)?),
        "delivered" if r.eat_word("nothing") => Expectation::Delivered(None),
        "delivered" => Expectation::Delivered(Some((r.text()?, r.text()?))),
        "returns" if r.clone().word().starts_with(char::is_alphabetic) => {
            Expectation::Succeeds(r.boolean()?)
        }
        "returns" => Expectation::Returns(r.number()?),
        state => Expectation::Open(state == "open"),
    })
}

fn pattern(r: &mut Reader) -> Result<Pattern> {
    if r.eat_word("nothing") {
        return Ok(Pattern::default());
    }
    let start = r.clone();
    let bytes = hex::read(r, Use::Matching)?;
    if bytes.is_empty() { start.expected("hex bytes or `nothing`") } else { Ok(Pattern(bytes)) }
}
