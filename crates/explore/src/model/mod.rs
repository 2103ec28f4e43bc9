//! What any right client must and must not do, given the calls made and the bytes that arrived.
//!
//! It judges only what the standard or the API's plain meaning settles. A client may close after
//! anything out of the ordinary, and owes nothing on a connection that it has closed.

mod connection;
mod messages;
mod requests;

use std::collections::BTreeSet;
use std::fmt::Display;

use conform_harness::Step;
use mock_transport::{Fault, Millis, Stimulus, Traffic};
use pubsub_sys::{Call, Constructor, Defaults};

use crate::{Circumstance, Flaw};
use connection::Connection;
use messages::Messages;
use requests::Requests;

/// How long a client must have been running before a close or a retry is overdue.
pub const GRACE: Millis = 1000;

type Judged = Result<(), Box<Flaw>>;

pub fn wrong(symptom: impl Display, expected: impl Display, actual: impl Display) -> Judged {
    Err(Box::new(Flaw::check(symptom, expected, actual)))
}

/// What the sketch has set up.
struct Sketch {
    has_callback: bool,
    has_stream: bool,
    capacity: usize,
    /// The shortest of each that it has had. A keep-alive of 0 is none.
    keep_alive: Millis,
    timeout: Millis,
    /// The broker or the sketch has been made slow, so a timer may run out.
    is_slow: bool,
    /// Memory runs short, or there is a second transport: only wrong deeds are judged, not omissions.
    is_unwell: bool,
}

impl Sketch {
    fn new(defaults: Defaults) -> Self {
        Self {
            has_callback: false,
            has_stream: false,
            capacity: defaults.buffer,
            keep_alive: keep_alive(defaults.keep_alive),
            timeout: Millis::from(defaults.socket_timeout) * 1000,
            is_slow: false,
            is_unwell: false,
        }
    }
}

fn keep_alive(seconds: u16) -> Millis {
    if seconds == 0 { Millis::MAX } else { Millis::from(seconds) * 1000 }
}

/// What has been out of the ordinary since a connection last closed.
#[derive(Default)]
struct Trouble {
    circumstances: BTreeSet<Circumstance>,
    /// A right client may close.
    excuses_closing: bool,
    /// A right client may need more than one try to write.
    delays_writing: bool,
    prevents_writing: bool,
}

impl Trouble {
    fn meet(&mut self, circumstance: Circumstance) {
        self.circumstances.insert(circumstance);
        self.excuses_closing = true;
    }
}

pub struct Model {
    defaults: Defaults,
    sketch: Sketch,
    trouble: Trouble,
    /// Those of a connection that has closed during this step.
    bygone: BTreeSet<Circumstance>,
    connection: Option<Connection>,
    messages: Messages,
    requests: Requests,
    /// For each call under way, outermost first, whether it is `loop()`.
    calls: Vec<bool>,
    /// The first thing that went wrong. What follows it means little.
    flaw: Option<Flaw>,
}

impl Model {
    pub fn new(defaults: Defaults) -> Self {
        let (trouble, bygone, connection, messages, requests, calls, flaw) = Default::default();
        let sketch = Sketch::new(defaults);
        Self { defaults, sketch, trouble, bygone, connection, messages, requests, calls, flaw }
    }

    pub fn take_flaw(&mut self) -> Option<Flaw> {
        self.flaw.take()
    }

    /// Keeps the first flaw, with its circumstances.
    pub fn note(&mut self, judged: Judged) {
        if let (Err(mut flaw), None) = (judged, &self.flaw) {
            flaw.cause.circumstances = &self.trouble.circumstances | &self.bygone;
            self.flaw = Some(*flaw);
        }
    }

    /// A step is about to be taken.
    pub fn stepping(&mut self, step: &Step) {
        self.bygone.clear();
        let (sketch, trouble) = (&mut self.sketch, &mut self.trouble);
        match step {
            Step::Network(Stimulus::Fault(fault)) => {
                use Fault::*;
                trouble.excuses_closing = true;
                trouble.delays_writing |= matches!(fault, ShortWrite(_) | LimitWrites(_));
                trouble.prevents_writing |= matches!(fault, BlockWrites(_) | LimitWrites(0));
                if matches!(fault, FailRead(_)) {
                    trouble.meet(Circumstance::FailedRead);
                }
            }
            Step::Network(Stimulus::Send(_, pace)) => sketch.is_slow |= pace.after + pace.gap > 0,
            Step::Network(Stimulus::Answer(..) | Stimulus::Mute(_) | Stimulus::Latency(_))
            | Step::Wait(_) => sketch.is_slow = true,
            Step::FailAllocation(_) => {
                sketch.is_unwell = true;
                trouble.meet(Circumstance::FailedAllocation);
            }
            Step::OpenTransport(transport) => sketch.is_unwell |= *transport != 0,
            _ => {}
        }
    }

    pub fn traffic(&mut self, now: Millis, traffic: Traffic) {
        let Self { sketch, trouble, messages, requests, .. } = self;
        let judged = match (traffic, &mut self.connection) {
            (Traffic::Opened, connection) => {
                *connection = Some(Connection::new(now));
                requests.reopen();
                Ok(())
            }
            (Traffic::Arrived(bytes), Some(connection)) => {
                connection.arrived(now, bytes, sketch, trouble, messages);
                Ok(())
            }
            (Traffic::Wrote { taken, left }, Some(connection)) => {
                connection.wrote(taken, left, trouble, messages, requests)
            }
            (Traffic::Broke(violation), _) => {
                let symptom = format!("breaks {}", violation.rule);
                wrong(symptom, "nothing on the wire that MQTT forbids", violation)
            }
            (Traffic::Closed, _) => return self.closed(now),
            (_, None) => Ok(()),
        };
        self.note(judged);
    }

    fn closed(&mut self, now: Millis) {
        let Some(connection) = self.connection.take() else { return };
        let excused = self.trouble.excuses_closing
            || self.sketch.is_unwell
            || self.requests.is_streaming()
            || connection.may_time_out(now, &self.sketch);
        if self.calls.last() == Some(&true) && connection.is_accepted() && !excused {
            let symptom = "closes a healthy connection";
            self.note(wrong(symptom, "the connection stays up", "loop() closes it"));
        }
        self.bygone.append(&mut std::mem::take(&mut self.trouble).circumstances);
        self.messages.forgive();
        self.requests.forgive();
    }

    pub fn calling(&mut self, call: &Call) {
        if !self.calls.is_empty() {
            self.trouble.circumstances.insert(Circumstance::CallFromCallback);
        }
        self.calls.push(matches!(call, Call::Loop));
        self.requests.calling(call, &mut self.trouble);
        let sketch = &mut self.sketch;
        match call {
            Call::New(constructor) => {
                let (is_slow, is_unwell) = (sketch.is_slow, sketch.is_unwell);
                *sketch = Sketch { is_slow, is_unwell, ..Sketch::new(self.defaults) };
                if let Constructor::Server { callback, stream, .. } = *constructor {
                    (sketch.has_callback, sketch.has_stream) = (callback, stream);
                }
            }
            Call::SetCallback(set) => sketch.has_callback = *set,
            Call::SetCapturingCallback => sketch.has_callback = true,
            Call::SetStream => sketch.has_stream = true,
            Call::SetKeepAlive(seconds) => {
                sketch.keep_alive = sketch.keep_alive.min(keep_alive(*seconds));
            }
            Call::SetSocketTimeout(seconds) => {
                sketch.timeout = sketch.timeout.min(Millis::from(*seconds) * 1000);
            }
            Call::SetClient(transport) => sketch.is_unwell |= *transport != 0,
            Call::AssignTemporary => sketch.is_unwell = true,
            Call::SetBufferSize(_) | Call::Disconnect => {}
            _ => return,
        }
        // What is on its way may meet the old settings or the new.
        self.messages.make_optional();
        self.trouble.excuses_closing |= self.connection.is_some();
    }

    /// `up` says whether a connection is open at both ends.
    pub fn returned(&mut self, call: &Call, value: i64, up: bool) {
        self.calls.pop();
        let judged = match (call, &mut self.connection) {
            (Call::SetBufferSize(size), _) if value != 0 => {
                // The parameter has 16 bits in most of the family.
                self.sketch.capacity = usize::from(*size as u16);
                Ok(())
            }
            (_, _) if self.sketch.is_unwell => Ok(()),
            (Call::Connect(_), Some(connection)) if value != 0 => connection.expect_accepted(),
            _ => Ok(()),
        };
        self.note(judged);
        let judged = self.requests.returned(call, value, up, &mut self.trouble);
        self.note(judged.or_else(|flaw| if self.sketch.is_unwell { Ok(()) } else { Err(flaw) }));
        if let (
            Call::Write(_) | Call::WriteByte(_) | Call::Print(_) | Call::PrintlnNumber(_),
            Some(connection),
        ) = (call, &mut self.connection)
            && self.requests.last_write_fell_short()
        {
            connection.leave_the_rest_to_the_caller();
        }
    }

    pub fn delivered(&mut self, topic: &[u8], payload: &[u8]) {
        self.requests.delivered(topic);
        let judged = self.messages.delivered(topic, payload, self.sketch.has_stream);
        self.note(judged);
    }

    pub fn is_streaming(&self) -> bool {
        self.requests.is_streaming()
    }

    pub fn last_delivery_filled_the_buffer(&self) -> bool {
        self.messages.last_was_full
    }

    /// `loop()` has been called for `time`, until now, and the connection is up.
    pub fn ran(&mut self, now: Millis, time: Millis, unread: usize) {
        let Some(connection) = self.connection.as_ref().filter(|open| open.is_accepted()) else {
            return;
        };
        if self.sketch.is_unwell || self.trouble.prevents_writing || self.requests.is_streaming() {
            return;
        }
        let rested = time >= GRACE && connection.quiet_for(now) >= GRACE;
        let judged = if let Some(reason) = connection.reason_to_close() {
            let expected = format_args!("the client closes {reason}");
            if rested {
                wrong("stays connected", expected, "the connection stays up")
            } else {
                Ok(())
            }
        } else if rested || unread == 0 && !self.trouble.delays_writing {
            self.messages.settle().and_then(|()| self.requests.settle())
        } else {
            Ok(())
        };
        self.note(judged);
    }
}
