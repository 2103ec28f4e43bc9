//! Judges everything that a client writes on one connection.

use std::collections::{BTreeMap, VecDeque};

use crate::wire::{self, Body, Decoded, Framing, Reassembler, Sender, Violation};

/// Watches one connection, and reports the first rule that the client breaks on it.
///
/// It checks each packet's framing, flags and strings, that CONNECT comes first and once, that ids
/// are free, that acknowledgements are owed and in order, and that nothing follows DISCONNECT.
/// Once the broker has sent a malformed packet, nobody can say what is owed, so ids and
/// acknowledgements are no longer judged.
#[derive(Default)]
pub struct Monitor {
    outbound: Reassembler,
    inbound: Reassembler,
    session: Session,
    violated: bool,
}

impl Monitor {
    /// Notes bytes that the broker sent.
    pub fn broker_sent(&mut self, bytes: &[u8]) {
        self.inbound.push(bytes, |packet| self.session.broker_sent(packet));
        self.session.broker_misbehaved |= wire::framing(self.inbound.pending()) == Framing::Broken;
    }

    /// Judges bytes that the client wrote. What follows a violation means little, so a monitor
    /// reports only one.
    pub fn client_wrote(&mut self, bytes: &[u8]) -> Result<(), Violation> {
        self.client_wrote_packets(bytes, |_| {})
    }

    pub(crate) fn client_wrote_packets(
        &mut self,
        bytes: &[u8],
        mut each: impl FnMut(&[u8]),
    ) -> Result<(), Violation> {
        let mut verdict = Ok(());
        self.outbound.push(bytes, |packet| {
            if verdict.is_ok() {
                verdict = self.session.client_wrote(packet);
            }
            each(packet);
        });
        let verdict = verdict.and_then(|()| self.check_unfinished());
        if self.violated {
            return Ok(());
        }
        self.violated = verdict.is_err();
        verdict
    }

    /// The start of a packet that the client has not finished.
    pub fn unfinished(&self) -> &[u8] {
        self.outbound.pending()
    }

    fn check_unfinished(&self) -> Result<(), Violation> {
        let Some(&first_byte) = self.unfinished().first() else { return Ok(()) };
        self.session.check_turn(first_byte)?;
        if !self.session.answers_a_ping(first_byte) {
            wire::check_first_byte(first_byte, Sender::Client)?;
        }
        let framed = wire::framing(self.unfinished()) != Framing::Broken;
        Violation::unless(framed, "section 2.2.3", "a Remaining Length has a fifth byte")
    }
}

/// The packets of one kind that the client has been sent and must answer in order.
#[derive(Default)]
struct Owed {
    waiting: VecDeque<u16>,
    /// Passed over by a later answer. Never answering these is for a case to judge.
    overtaken: Vec<u16>,
}

impl Owed {
    fn answer(&mut self, id: u16, name: &str, order_rule: &'static str) -> Result<(), Violation> {
        if let Some(position) = self.waiting.iter().position(|owed| *owed == id) {
            self.overtaken.extend(self.waiting.drain(..position));
            self.waiting.pop_front();
            return Ok(());
        }
        Err(if self.overtaken.contains(&id) {
            Violation {
                rule: order_rule,
                what: format!("{name} {id} comes after a later packet's"),
            }
        } else {
            Violation { rule: "MQTT-2.3.1-6", what: format!("{name} {id} answers no packet") }
        })
    }
}

/// What the client is waiting for under a packet id.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Awaits {
    Puback,
    Pubrec,
    /// PUBREC has come, and PUBREL is owed.
    Release,
    Pubcomp,
    Suback,
    Unsuback,
}

#[derive(Default)]
struct Session {
    connected: bool,
    /// Flows may continue from a connection that this monitor did not see.
    resumed: bool,
    disconnected: bool,
    broker_misbehaved: bool,
    in_flight: BTreeMap<u16, Awaits>,
    pubacks: Owed,
    pubrecs: Owed,
    pubrels: Owed,
    pubcomps: Vec<u16>,
}

impl Session {
    fn broker_sent(&mut self, packet: &[u8]) {
        let Ok(decoded) = wire::check(packet, Sender::Server) else {
            self.broker_misbehaved = true;
            return;
        };
        let Some(id) = decoded.id() else { return };
        let awaited = self.in_flight.get(&id).copied();
        match (decoded.body, awaited) {
            (Body::Publish(publish), _) if publish.qos == 1 => self.pubacks.waiting.push_back(id),
            (Body::Publish(_), _) => self.pubrecs.waiting.push_back(id),
            (Body::Pubrel(_), _) => self.pubcomps.push(id),
            (Body::Pubrec(_), _) => {
                self.pubrels.waiting.push_back(id);
                if awaited == Some(Awaits::Pubrec) {
                    self.in_flight.insert(id, Awaits::Release);
                }
            }
            (Body::Puback(_), Some(Awaits::Puback))
            | (Body::Pubcomp(_), Some(Awaits::Release | Awaits::Pubcomp))
            | (Body::Suback(..), Some(Awaits::Suback))
            | (Body::Unsuback(_), Some(Awaits::Unsuback)) => drop(self.in_flight.remove(&id)),
            _ => {}
        }
    }

    /// No server may send PINGREQ, so what a client makes of one is not scored.
    fn answers_a_ping(&self, first_byte: u8) -> bool {
        self.broker_misbehaved && first_byte == 0xd0
    }

    fn check_turn(&self, first_byte: u8) -> Result<(), Violation> {
        let is_connect = first_byte >> 4 == 1;
        Violation::unless(!self.disconnected, "MQTT-3.14.4-2", "bytes follow DISCONNECT")?;
        Violation::unless(
            self.connected || is_connect,
            "MQTT-3.1.0-1",
            "the first packet is not CONNECT",
        )?;
        Violation::unless(
            !(self.connected && is_connect),
            "MQTT-3.1.0-2",
            "a second CONNECT is sent",
        )
    }

    fn client_wrote(&mut self, packet: &[u8]) -> Result<(), Violation> {
        self.check_turn(packet[0])?;
        if self.answers_a_ping(packet[0]) && packet.len() == 2 {
            return Ok(());
        }
        let decoded = wire::check(packet, Sender::Client)?;
        match &decoded.body {
            Body::Connect(connect) => (self.connected, self.resumed) = (true, !connect.clean()),
            Body::Disconnect => self.disconnected = true,
            _ => {}
        }
        match decoded.id() {
            Some(id) if !self.broker_misbehaved => self.follow_flow(id, &decoded),
            _ => Ok(()),
        }
    }

    fn follow_flow(&mut self, id: u16, packet: &Decoded) -> Result<(), Violation> {
        match &packet.body {
            Body::Publish(publish) if publish.qos == 1 => {
                self.publish(id, Awaits::Puback, publish.dup)
            }
            Body::Publish(publish) => self.publish(id, Awaits::Pubrec, publish.dup),
            Body::Subscribe(..) => self.claim(id, Awaits::Suback),
            Body::Unsubscribe(..) => self.claim(id, Awaits::Unsuback),
            Body::Puback(_) => self.pubacks.answer(id, "PUBACK", "MQTT-4.6.0-2"),
            Body::Pubrec(_) => self.pubrecs.answer(id, "PUBREC", "MQTT-4.6.0-3"),
            Body::Pubrel(_) => self.release(id),
            _ => {
                let owed = self.pubcomps.iter().position(|owed| *owed == id);
                let answered = owed.map(|position| self.pubcomps.swap_remove(position)).is_some();
                Violation::unless(
                    answered,
                    "MQTT-4.3.3-2",
                    format_args!("PUBCOMP {id} answers no PUBREL"),
                )
            }
        }
    }

    fn claim(&mut self, id: u16, awaits: Awaits) -> Result<(), Violation> {
        let free = self.in_flight.insert(id, awaits).is_none();
        Violation::unless(free, "MQTT-2.3.1-2", format_args!("packet id {id} is still in use"))
    }

    fn publish(&mut self, id: u16, awaits: Awaits, dup: bool) -> Result<(), Violation> {
        let rule = if awaits == Awaits::Puback { "MQTT-4.3.2-1" } else { "MQTT-4.3.3-1" };
        match self.in_flight.get(&id) {
            Some(&stage) if dup && (stage == awaits || stage == Awaits::Release) => Ok(()),
            Some(Awaits::Pubcomp) if dup => {
                Err(Violation { rule, what: format!("PUBLISH {id} is repeated after its PUBREL") })
            }
            None if dup && !self.resumed => {
                Err(Violation { rule, what: format!("PUBLISH {id} has DUP set the first time") })
            }
            _ => self.claim(id, awaits),
        }
    }

    fn release(&mut self, id: u16) -> Result<(), Violation> {
        let stage = self.in_flight.get(&id).copied();
        let owed = self.pubrels.waiting.contains(&id);
        let is_repeat = stage == Some(Awaits::Pubcomp) || self.resumed && stage.is_none();
        if stage == Some(Awaits::Release) || is_repeat && !owed {
            self.in_flight.insert(id, Awaits::Pubcomp);
        }
        if is_repeat && !owed { Ok(()) } else { self.pubrels.answer(id, "PUBREL", "MQTT-4.6.0-4") }
    }
}
