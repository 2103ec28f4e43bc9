//! Makes a failing scenario as small as it will go: no step can be left out of the result.

use client_api::{Arg, Call, Connect, Extension, Publish};
use conform_harness::{CLIENT_ID, Scenario, Step};
use mock_transport::wire::{self, Body, Framing, Sender};
use mock_transport::{Fault, Millis, Pace, Stimulus, packet};

/// Times shrink in these steps. One that is a millisecond past this client's time-out says little
/// about any other client.
const TIME_STEP: Millis = 1000;

/// `fails` says whether a candidate still shows the failure.
pub fn shrink(scenario: Scenario, fails: impl FnMut(&Scenario) -> bool) -> Scenario {
    let mut shrinker = Shrinker { best: scenario.steps().cloned().collect(), fails };
    loop {
        let before = shrinker.best.clone();
        shrinker.delete_steps();
        for index in 0..shrinker.best.len() {
            shrinker.simplify(index);
            shrinker.lessen(index);
        }
        if shrinker.best == before {
            return before.into_iter().collect();
        }
    }
}

struct Shrinker<F> {
    best: Vec<Step>,
    fails: F,
}

impl<F: FnMut(&Scenario) -> bool> Shrinker<F> {
    /// Keeps the edit if the failure stays.
    fn attempt(&mut self, edit: impl FnOnce(&mut Vec<Step>)) -> bool {
        let mut steps = self.best.clone();
        edit(&mut steps);
        let fails = steps == self.best || (self.fails)(&steps.iter().cloned().collect());
        if fails {
            self.best = steps;
        }
        fails
    }

    /// Long runs go first, and from the end, since what follows a failure is never needed.
    fn delete_steps(&mut self) {
        for width in [8, 4, 3, 2, 1] {
            let mut end = self.best.len();
            while end >= width && self.best.len() > width {
                let deleted = self.attempt(|steps| drop(steps.drain(end - width..end)));
                end -= if deleted { width } else { 1 };
            }
        }
    }

    fn simplify(&mut self, index: usize) {
        loop {
            let mut simpler = simpler_steps(&self.best[index]).into_iter();
            if !simpler.any(|step| self.attempt(|steps| steps[index] = step)) {
                return;
            }
        }
    }

    /// Searches for the least value of each of a step's amounts.
    fn lessen(&mut self, index: usize) {
        for which in 0..amounts(&mut self.best[index]).len() {
            let mut original = self.best[index].clone();
            let Some(start) = amounts(&mut original).get(which).map(Amount::get) else { return };
            let mut try_value = |value| {
                let mut step = original.clone();
                amounts(&mut step).swap_remove(which).set(value);
                self.attempt(|steps| steps[index] = step)
            };
            // Most amounts do not matter at all, and each failing candidate may cost a process.
            if start == 0 || try_value(0) || try_value(1) || !try_value(start - 1) {
                continue;
            }
            let (mut passes, mut fails) = (1, start - 1);
            while fails - passes > 1 {
                let middle = passes.midpoint(fails);
                *(if try_value(middle) { &mut fails } else { &mut passes }) = middle;
            }
        }
    }
}

/// Plainer steps that might do the same harm. None leads back to this one.
fn simpler_steps(step: &Step) -> Vec<Step> {
    let mut simpler = match step {
        Step::Run(_) => vec![Step::Call(Call::Loop)],
        Step::Network(Stimulus::Send(bytes, pace)) => {
            let send = |(bytes, pace)| Stimulus::Send(bytes, pace).into();
            simpler_sends(bytes, *pace).map(send).collect()
        }
        Step::Network(Stimulus::Answer(request, bytes, pace)) => {
            let answer = |(bytes, pace)| Stimulus::Answer(*request, bytes, pace).into();
            simpler_sends(bytes, *pace).map(answer).collect()
        }
        Step::Network(Stimulus::Fault(Fault::BlockWrites(room) | Fault::LimitWrites(room))) => {
            vec![Fault::ShortWrite(*room).into()]
        }
        _ => Vec::new(),
    };
    let calls = step.clone().call().map(|call| simpler_calls(call)).unwrap_or_default();
    simpler.extend(calls.into_iter().filter_map(|call| {
        let mut step = step.clone();
        *step.call()? = call;
        Some(step)
    }));
    simpler.retain(|candidate| candidate != step);
    simpler
}

/// All at once, with one packet fewer, or with a valid message in place of what is not valid.
fn simpler_sends(bytes: &[u8], pace: Pace) -> impl Iterator<Item = (Vec<u8>, Pace)> {
    let mut start = 0;
    let without_one = wire::packets(bytes).map(move |packet| {
        start += packet.len();
        ([&bytes[..start - packet.len()], &bytes[start..]].concat(), pace)
    });
    let at_once = (bytes.to_vec(), Pace { after: pace.after, ..Pace::default() });
    let is_valid = |packet| wire::check(packet, Sender::Server).is_ok();
    let valid: usize =
        wire::packets(bytes).take_while(|packet| is_valid(packet)).map(<[u8]>::len).sum();
    let message = packet::publish("a", "");
    let plain = (valid < bytes.len()).then(|| [message.clone(), message.qos1(1)]);
    let plain = plain.into_iter().flatten().map(move |message| (message.0, pace));
    [at_once].into_iter().chain(without_one).chain(plain)
}

fn simpler_calls(call: &Call) -> Vec<Call> {
    let plain = |publish: &Publish| Publish::bytes(publish.topic.clone(), publish.payload.clone());
    match call {
        Call::Connect(connect) => vec![
            Connect::new(CLIENT_ID).into(),
            Connect { login: None, ..connect.clone() }.into(),
            Connect { will: None, ..connect.clone() }.into(),
            Connect { clean: None, ..connect.clone() }.into(),
        ],
        Call::Publish(publish) => vec![
            plain(publish).into(),
            Publish { qos: None, ..publish.clone() }.into(),
            Publish { retain: None, ..publish.clone() }.into(),
            Publish { text: false, ..publish.clone() }.into(),
        ],
        Call::Extension(Extension::BeginPublish { topic, length, .. }) => {
            vec![Call::begin_publish(topic.clone(), *length as usize)]
        }
        Call::Subscribe { filter, .. } => vec![Call::subscribe(filter.clone())],
        _ => Vec::new(),
    }
}

/// Something in a step that can be less.
enum Amount<'a> {
    Time(&'a mut Millis),
    Count(&'a mut usize),
    Declared(&'a mut u64),
    /// Cut from its end, but never to nothing: an empty string is another experiment.
    Length(&'a mut Vec<u8>),
    /// The end of one whole packet, whose Remaining Length is kept true.
    Tail {
        packet: &'a mut Vec<u8>,
        header: usize,
        from: usize,
    },
}

impl Amount<'_> {
    fn get(&self) -> u64 {
        match self {
            Self::Time(time) => time.div_ceil(TIME_STEP),
            Self::Count(count) => **count as u64,
            Self::Declared(length) => **length,
            Self::Length(bytes) => bytes.len().saturating_sub(1) as u64,
            Self::Tail { packet, from, .. } => (packet.len() - from) as u64,
        }
    }

    fn set(self, value: u64) {
        match self {
            Self::Time(time) => *time = (value * TIME_STEP).min(*time),
            Self::Count(count) => *count = value as usize,
            Self::Declared(length) => *length = value,
            Self::Length(bytes) => bytes.truncate(value as usize + 1),
            Self::Tail { packet: whole, header, from } => {
                *whole = packet::frame(whole[0], &whole[header..from + value as usize]).0;
            }
        }
    }
}

/// Settings are not among them: a smaller buffer or time-out is another experiment.
fn amounts(step: &mut Step) -> Vec<Amount<'_>> {
    use Fault::*;
    match step {
        Step::Run(time) | Step::Wait(time) => vec![Amount::Time(time)],
        Step::Network(Stimulus::Latency(time) | Stimulus::Fault(Close(time))) => {
            vec![Amount::Time(time)]
        }
        Step::Network(Stimulus::Send(bytes, pace) | Stimulus::Answer(_, bytes, pace)) => {
            vec![Amount::Time(&mut pace.after), Amount::Time(&mut pace.gap), size_of_packets(bytes)]
        }
        Step::Network(Stimulus::Fault(
            ShortWrite(count)
            | BlockWrites(count)
            | DropAfterWriting(count)
            | DropAfterReading(count)
            | FailRead(count),
        )) => vec![Amount::Count(count)],
        _ => match step.call() {
            Some(Call::Extension(Extension::BeginPublish { topic, length, .. })) => {
                length_of(topic).into_iter().chain([Amount::Declared(length)]).collect()
            }
            call => call.into_iter().flat_map(Call::arguments).filter_map(length_of).collect(),
        },
    }
}

/// A valid packet stays valid, so only a PUBLISH's payload is cut.
fn size_of_packets(bytes: &mut Vec<u8>) -> Amount<'_> {
    let Framing::Whole { header, total } = wire::framing(bytes) else {
        return Amount::Length(bytes);
    };
    if total < bytes.len() {
        return Amount::Length(bytes);
    }
    let from = match wire::check(bytes, Sender::Server).map(|decoded| decoded.body) {
        Ok(Body::Publish(publish)) => total - publish.payload.len(),
        Ok(_) => total,
        Err(_) => header,
    };
    Amount::Tail { packet: bytes, header, from }
}

fn length_of(arg: &mut Arg) -> Option<Amount<'_>> {
    match arg {
        // The usual id is short enough.
        Arg::Bytes(bytes) if bytes != CLIENT_ID.as_bytes() => Some(Amount::Length(bytes)),
        _ => None,
    }
}
