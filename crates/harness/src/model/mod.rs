//! What any right client must and must not do, given the calls made and the bytes that arrived.
//!
//! It judges only what the standard or the API's plain meaning settles. A client may close after
//! anything out of the ordinary, and owes nothing on a connection that it has closed.

mod connection;
mod exposure;
mod messages;
mod requests;
mod setup;

use client_api::{Call, Extension, Settings};
use mock_transport::{Fault, Millis, Network, Quirk, Session, Stimulus, Traffic, wire};

use crate::failure::{Failure, Outcome, Symptom, Violates, wrong};
use crate::habit::Habits;
use crate::journal::Record;
use crate::scenario::Step;
use crate::trigger::Triggers;
use conform_sandbox::Journal;
use connection::Connection;
use exposure::Exposure;
use messages::Messages;
use requests::Requests;
use setup::{Setup, Trouble};

/// How long a client must have been running before a close or a retry is overdue.
pub const GRACE: Millis = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Doing {
    Loop,
    Connect,
    Disconnect,
    Other,
}

pub(crate) struct Model {
    setup: Setup,
    trouble: Trouble,
    connection: Connection,
    messages: Messages,
    requests: Requests,
    exposure: Exposure,
    /// Those under way, outermost first.
    calls: Vec<Doing>,
    /// The first thing that went wrong. What follows it means little.
    pub failure: Option<Box<Failure>>,
    /// During a long repetition only the monitor judges, since the model would cost as much as the client.
    pub is_paused: bool,
    journal: Journal,
}

impl Model {
    pub fn new(journal: Journal, habits: Habits) -> Self {
        let (trouble, connection, messages, requests, calls, failure, is_paused) =
            Default::default();
        let (setup, exposure) = (Setup { habits, ..Setup::default() }, Exposure::new(journal));
        Self {
            setup,
            trouble,
            connection,
            messages,
            requests,
            exposure,
            calls,
            failure,
            is_paused,
            journal,
        }
    }

    pub fn has_callback(&self) -> bool {
        self.setup.has_callback
    }

    /// Whether the client has sent a SUBSCRIBE on this connection.
    pub fn has_subscribed(&self) -> bool {
        self.connection.has_subscribed
    }

    pub fn begin(&mut self, defaults: Settings) {
        (self.setup.defaults, self.setup.settings) = (defaults, defaults);
    }

    /// The defaults, as the setters have changed them.
    pub fn settings(&self) -> Settings {
        self.setup.settings
    }

    pub fn announced_keep_alive(&self) -> Millis {
        self.requests.announced.unwrap_or(self.setup.settings.keep_alive_ms())
    }

    pub fn triggers(&self) -> Triggers {
        self.exposure.met
    }

    pub fn is_streaming(&self) -> bool {
        self.requests.is_streaming()
    }

    /// Keeps the first failure, with what had led to it.
    pub fn note(&mut self, outcome: Outcome) {
        if let (Err(mut failure), None) = (outcome, &self.failure) {
            failure.triggers = self.exposure.met;
            self.journal.append(&Record::Failed((*failure).clone()));
            self.failure = Some(failure);
        }
    }

    /// The test has taken its last step.
    pub fn end(&mut self) {
        self.exposure.end();
        self.is_paused = true;
    }

    /// The client is made to use every packet id.
    pub fn wraps_ids(&mut self) {
        self.exposure.meet([(crate::trigger::Trigger::IdsWrap, true)]);
    }

    /// A step is about to be taken.
    pub fn stepping(&mut self, step: &Step) {
        let (setup, trouble) = (&mut self.setup, &mut self.trouble);
        match step {
            Step::Network(Stimulus::Fault(fault)) => {
                use Fault::*;
                trouble.excuses_closing = true;
                trouble.delays_writing |= matches!(fault, ShortWrite(_) | LimitWrites(_));
                trouble.prevents_writing |= matches!(fault, BlockWrites(_) | LimitWrites(0));
            }
            Step::Network(Stimulus::Quirk(quirk)) => {
                use Quirk::*;
                setup.is_slow |= matches!(quirk, DialTakes(_) | WriteTakes(_) | ShortWriteTakes(_));
                self.exposure.given(*quirk);
            }
            Step::Network(Stimulus::Send(_, pace)) => setup.is_slow |= pace.after + pace.gap > 0,
            Step::Network(Stimulus::Answer(..) | Stimulus::Mute(_) | Stimulus::Latency(_))
            | Step::Wait(_) => setup.is_slow = true,
            _ => {}
        }
    }

    pub fn traffic(&mut self, now: Millis, traffic: Traffic, session: &Session) {
        if self.is_paused && !matches!(traffic, Traffic::Broke(_)) {
            return;
        }
        self.exposure.traffic(now, traffic, session, &self.setup);
        let Self { setup, trouble, connection, messages, requests, .. } = self;
        let mut outcome = Ok(());
        match traffic {
            Traffic::Dialled(address) if self.calls.last() == Some(&Doing::Connect) => {
                outcome = setup.expect_dialled(address)
            }
            Traffic::Opened => {
                *connection = Connection::new(now);
                requests.reopen();
            }
            Traffic::Arrived(_) => {
                trouble.excuses_closing |=
                    !session.arriving().is_empty() && now > connection.last_arrival;
                connection.last_arrival = now;
            }
            Traffic::Received(arrival) if arrival.is_meaningful => {
                connection.received(arrival, setup, trouble, messages)
            }
            Traffic::Wrote { taken, left } => outcome = connection.wrote(taken, left, session),
            Traffic::Sent(packet) => {
                messages.sent(packet[0]);
                connection.has_subscribed |= packet[0] == 0x82;
                // The monitor judges what cannot be taken apart.
                outcome = wire::decode(packet)
                    .map_or(Ok(()), |decoded| requests.sent(packet, &decoded.body));
            }
            Traffic::Broke(violation) => {
                let symptom =
                    if session.disconnected { Symptom::StaysConnected } else { Symptom::Forbidden };
                outcome = wrong(symptom, "nothing on the wire that MQTT forbids", violation)
                    .violates(violation.rule.strip_prefix("MQTT-").unwrap_or(""));
            }
            Traffic::InputDropped(count) => connection.dropped_input += count,
            Traffic::OutputDropped(count) if self.calls.last() == Some(&Doing::Disconnect) => {
                let expected = "disconnect() sends what has been written before it closes";
                let actual = format!("its stop() drops {count} bytes of output");
                outcome = wrong(Symptom::DropsOutput, expected, actual)
            }
            Traffic::Closed => outcome = self.closed(now, session),
            _ => {}
        }
        self.note(outcome);
    }

    fn closed(&mut self, now: Millis, session: &Session) -> Outcome {
        let is_excused = std::mem::take(&mut self.trouble).excuses_closing
            || self.setup.is_impaired
            || self.requests.is_streaming()
            || self.connection.may_time_out(now, &self.setup, session);
        self.messages.forgive();
        self.requests.forgive();
        if self.calls.last() == Some(&Doing::Loop) && session.accepted == Some(true) && !is_excused
        {
            return wrong(Symptom::ClosesNeedlessly, "the connection stays up", "loop() closes it");
        }
        Ok(())
    }

    pub fn calling(&mut self, call: &Call, now: Millis) {
        self.exposure.calling(call, now, !self.calls.is_empty(), &self.setup);
        self.calls.push(match call {
            Call::Loop | Call::Extension(Extension::LoopRead) => Doing::Loop,
            Call::Connect(_) => Doing::Connect,
            Call::Disconnect => Doing::Disconnect,
            _ => Doing::Other,
        });
        self.requests.calling(call, &mut self.trouble);
    }

    pub fn returned(&mut self, call: &Call, value: i64, network: &Network) {
        self.calls.pop();
        self.exposure.returned(call, value, network.now());
        let kept = self.connection.expect_input_kept(network);
        self.note(kept);
        if self.setup.follow(call, value) {
            // What is on its way may meet the old settings or the new.
            self.messages.make_optional();
            self.trouble.excuses_closing |= network.is_open();
        }
        let mut outcome = self.requests.returned(call, value, network.is_up(), &mut self.trouble);
        if matches!(call, Call::Connect(_))
            && value != 0
            && network.session(|it| it.accepted != Some(true)) == Some(true)
        {
            outcome = wrong(
                Symptom::FalseSuccess,
                "connect() fails, since no CONNACK has accepted it",
                "it succeeds",
            );
        }
        if !self.setup.is_impaired {
            self.note(outcome);
        }
        if self.requests.write_fell_short(call) {
            self.connection.leave_the_rest_to_the_caller();
        }
    }

    pub fn delivered(&mut self, topic: &[u8], payload: &[u8]) {
        self.requests.delivered(topic, payload);
        let outcome = self.messages.delivered(topic, payload, self.setup.has_stream);
        self.note(outcome);
    }

    /// The callback's NUL has replaced this byte of the client object.
    pub fn overwrote(&mut self, byte: u8) {
        // After a shorter packet, it replaces only what an earlier one left in the buffer.
        if self.messages.last_was_full {
            let actual =
                format!("a NUL there replaces a member of the client that held {byte:#04x}");
            self.note(wrong(Symptom::Corruption, "a spare byte after the payload", actual));
        }
    }

    /// `loop()` has been called for `time`, until now.
    pub fn ran(&mut self, time: Millis, network: &Network) {
        if !network.is_up()
            || network.is_paused()
            || self.setup.is_impaired
            || self.trouble.prevents_writing
            || self.is_streaming()
        {
            return;
        }
        let has_rested = time >= GRACE && network.now() - self.connection.last_arrival >= GRACE;
        let is_overdue = has_rested || network.unread() == 0 && !self.trouble.delays_writing;
        let outcome =
            network.session(|session| match connection::expect_no_reason_to_close(session) {
                _ if session.accepted != Some(true) => Ok(()),
                Ok(()) if is_overdue => {
                    self.messages.settle(session).and_then(|()| self.requests.settle())
                }
                overdue => {
                    if has_rested {
                        overdue
                    } else {
                        Ok(())
                    }
                }
            });
        self.note(outcome.unwrap_or(Ok(())));
    }
}
