//! The state that a network and its link share, and how it moves with time.

use std::rc::Rc;

use crate::broker::Broker;
use crate::clock::Clock;
use crate::connection::Connection;
use crate::quirk::Quirks;
use crate::tap::Tap;
use crate::{Entry, Event, Fault, Millis, Pace, Relay, Session, Traffic, Violation};

const MOST_WRITES_IN_A_CALL: usize = 500_000;
const MOST_BYTES_IN_A_CALL: usize = 8 << 20;

/// How the client has used its link and its time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Every attempt to open the link, as `host:port`.
    pub dialled: Vec<String>,
    /// How many connections were opened.
    pub connections: usize,
    /// The most bytes that it offered in one write.
    pub largest_write: usize,
    /// The longest time that one of its calls took.
    pub longest_call: Millis,
    /// The longest time that a call went without letting other tasks run.
    pub longest_without_yield: Millis,
    /// How often it has called `yield` or `delay`.
    pub yields: usize,
    /// When the link last took a byte.
    pub last_write: Millis,
    /// The longest time that an open connection went without a byte from the client.
    pub longest_silence: Millis,
}

pub(crate) enum Recorder {
    Keep(Vec<Entry>),
    Forward(Box<dyn FnMut(Entry)>),
}

pub(crate) struct World {
    pub clock: Clock,
    pub broker: Broker,
    pub relay: Option<Rc<dyn Relay>>,
    pub connection: Option<Connection>,
    pub quirks: Quirks,
    pub refuses_connect: bool,
    /// Armed while no connection was open.
    pub next_faults: Vec<Fault>,
    pub sent: Vec<u8>,
    pub bytes_read: usize,
    pub violations: Vec<Violation>,
    pub usage: Usage,
    pub call: CurrentCall,
    pub patience: Millis,
    pub on_hang: Box<dyn Fn(&str)>,
    pub tap: Tap,
    pub recorder: Recorder,
    pub recording: bool,
}

#[derive(Default)]
pub(crate) struct CurrentCall {
    pub began: Millis,
    pub last_yield: Millis,
    pub writes: usize,
    pub bytes_written: usize,
}

impl World {
    pub fn record(&mut self, event: impl FnOnce() -> Event) {
        if self.recording {
            let entry = Entry { at: self.clock.now, event: event() };
            match &mut self.recorder {
                Recorder::Keep(entries) => entries.push(entry),
                Recorder::Forward(sink) => sink(entry),
            }
        }
    }

    pub fn show(&mut self, traffic: Traffic) {
        match &self.connection {
            Some(open) => self.tap.show(self.clock.now, traffic, &open.monitor.session),
            None => self.tap.show(self.clock.now, traffic, &Session::default()),
        }
    }

    pub fn begin_call(&mut self) {
        let now = self.clock.now;
        self.clock.note_progress();
        self.call = CurrentCall { began: now, last_yield: now, ..CurrentCall::default() };
        self.connection.iter_mut().for_each(|connection| connection.just_answered = 0);
    }

    /// Moves time on, letting everything that is due happen at its own time.
    pub fn advance(&mut self, time: Millis) {
        let until = self.clock.now + time;
        while let Some(connection) = &mut self.connection
            && let Some(at) = connection.next_event().filter(|at| *at <= until)
        {
            self.clock.now = at;
            if connection.on_the_way.front().is_some_and(|(arrival, _)| *arrival == at) {
                let (_, piece) = connection.on_the_way.pop_front().unwrap_or_default();
                connection.unread.extend(&piece);
                connection.received.extend(&piece);
                let (tap, session) = (&mut self.tap, &mut connection.monitor.session);
                tap.show(at, Traffic::Arrived(&piece), session);
                session.broker_sent(&piece, |arrival, session| {
                    tap.show(at, Traffic::Received(arrival), session)
                });
                if !session.arriving().is_empty() {
                    tap.show(at, Traffic::Begun(session.arriving()), session);
                }
                self.record(|| Event::Received(piece));
            } else if connection.paused_until == Some(at) {
                connection.paused_until = None;
            } else {
                connection.go_down();
                self.show(Traffic::Down);
                self.record(|| Event::BrokerClosed);
            }
        }
        self.clock.now = until;
        self.let_drops_strike();
    }

    /// A drop loses unread input even if the broker has closed already.
    fn let_drops_strike(&mut self) {
        let Some(connection) = &mut self.connection else { return };
        let was_up = !connection.down;
        if was_up {
            self.usage.longest_silence =
                self.usage.longest_silence.max(self.clock.now - self.usage.last_write);
        }
        let loses_input = connection.strikes(Fault::DropAfterReading(0));
        let goes_down = was_up && (loses_input || connection.strikes(Fault::DropAfterWriting(0)));
        if loses_input {
            connection.is_cut = connection.is_read_in_part();
            connection.unread.clear();
        }
        if goes_down {
            connection.go_down();
        }
        if loses_input && connection.is_cut {
            self.show(Traffic::Cut);
        }
        if goes_down {
            self.show(Traffic::Down);
            self.record(|| Event::Fault("the link goes down".into()));
        }
    }

    pub fn spin(&mut self, cost: u32) {
        if self.clock.spin(cost) {
            self.wait(1);
        }
    }

    /// Time passes inside a call.
    pub fn pass(&mut self, time: Millis) {
        self.connection.iter_mut().for_each(|connection| connection.just_answered = 0);
        self.advance(time);
        let (now, usage) = (self.clock.now, &mut self.usage);
        usage.longest_call = usage.longest_call.max(now - self.call.began);
        usage.longest_without_yield = usage.longest_without_yield.max(now - self.call.last_yield);
    }

    pub fn wait(&mut self, time: Millis) {
        self.pass(time);
        self.clock.waited += time;
        if self.clock.waited > self.patience {
            self.hang(&format!("one call waited {} s with no byte moving", self.patience / 1000));
        }
    }

    pub fn transmit(&mut self, bytes: &[u8]) {
        self.call.writes += 1;
        self.call.bytes_written += bytes.len();
        if self.call.writes > MOST_WRITES_IN_A_CALL
            || self.call.bytes_written > MOST_BYTES_IN_A_CALL
        {
            self.hang("one call writes without end");
        }
        self.clock.note_progress();
        self.usage.last_write = self.clock.now;
        self.sent.extend_from_slice(bytes);
        self.record(|| Event::Sent(bytes.to_vec()));
        let Some(connection) = &mut self.connection else { return };
        let (mut answers, arrived) = (Vec::new(), connection.received.len());
        let verdict = connection.monitor.client_wrote_packets(bytes, |packet, session| {
            self.tap.show(self.clock.now, Traffic::Sent(packet), session);
            let scripted = self.broker.answer(packet);
            answers.extend(match &self.relay {
                Some(relay) => {
                    let scripted = scripted.as_ref().map(|(answer, _)| &answer[..]);
                    Some((relay.exchange(packet, scripted), Pace::default()))
                }
                None => scripted,
            });
        });
        // A link that drops on the request's last byte carries no answer.
        if !connection.faults.contains(&Fault::DropAfterWriting(0)) {
            answers
                .into_iter()
                .for_each(|(answer, pace)| connection.answer(self.clock.now, answer, pace));
        }
        if let Err(violation) = verdict {
            self.record(|| Event::Violation(violation.to_string()));
            self.show(Traffic::Broke(&violation));
            self.violations.push(violation);
        }
        self.advance(0);
        if let Some(connection) = &mut self.connection {
            connection.just_answered += connection.received.len() - arrived;
        }
    }

    fn hang(&mut self, reason: &str) -> ! {
        self.record(|| Event::Note(reason.into()));
        (self.on_hang)(reason);
        panic!("the client hangs: {reason}");
    }
}
