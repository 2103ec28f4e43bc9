//! What the two ends of one connection have said, and so what the client owes.

use std::collections::{BTreeMap, VecDeque};

use crate::packet::{self, Packet};
use crate::wire::{self, Body, Decoded, Framing, Reassembler, Sender, Violation};

/// No server may send it, yet ignoring or answering it does no harm.
const SERVERS_PINGREQ: [u8; 2] = [0xc0, 0];

/// The packets of one kind that the client has been sent and must answer in order.
#[derive(Default)]
struct Owed {
    waiting: VecDeque<u16>,
    /// Passed over by a later answer. Never answering these is for a case to judge.
    overtaken: Vec<u16>,
}

impl Owed {
    fn ids(&self) -> impl Iterator<Item = u16> {
        self.overtaken.iter().chain(&self.waiting).copied()
    }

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

/// A whole packet from the broker.
#[derive(Debug)]
pub struct Arrival<'a> {
    /// Its bytes.
    pub packet: &'a [u8],
    /// Its fields, or the rule that it breaks.
    pub checked: Result<Decoded<'a>, Violation>,
    /// It is the connection's first packet.
    pub is_first: bool,
    /// Neither a malformed packet nor a refusal came before it. A client may read on regardless.
    pub is_meaningful: bool,
    /// It answers something that the client has sent.
    pub is_awaited: bool,
}

/// The state of one connection, which the monitor and any other judge of a client share.
#[derive(Default)]
pub struct Session {
    /// Whether the first packet was a CONNACK that accepts, once there is one.
    pub accepted: Option<bool>,
    /// What the broker's first malformed packet broke. Nothing after it means anything.
    pub malformed: Option<Violation>,
    /// The client has sent DISCONNECT.
    pub disconnected: bool,
    pub(crate) connected: bool,
    pub(crate) outbound: Reassembler,
    inbound: Reassembler,
    /// Flows may continue from a connection that this did not see.
    resumed: bool,
    was_pinged: bool,
    unanswered_pings: usize,
    in_flight: BTreeMap<u16, Awaits>,
    /// The last SUBSCRIBE or UNSUBSCRIBE under each id in flight, which may be sent again as it was.
    requests: BTreeMap<u16, Vec<u8>>,
    pubacks: Owed,
    pubrecs: Owed,
    pubrels: Owed,
    pubcomps: Vec<u16>,
}

impl Session {
    /// The start of a packet that the client has not finished.
    pub fn unfinished(&self) -> &[u8] {
        self.outbound.pending()
    }

    /// The start of a packet that the broker has not finished.
    pub fn arriving(&self) -> &[u8] {
        self.inbound.pending()
    }

    /// The acknowledgements that the client has yet to send.
    pub fn owed(&self) -> impl Iterator<Item = Packet> {
        let released = self.in_flight.iter().filter(|(_, awaits)| **awaits == Awaits::Release);
        (self.pubacks.ids().map(packet::puback))
            .chain(self.pubrecs.ids().map(packet::pubrec))
            .chain(released.map(|(id, _)| packet::pubrel(*id)))
            .chain(self.pubcomps.iter().copied().map(packet::pubcomp))
    }

    /// How many of the client's packet ids await an answer.
    pub fn in_flight(&self) -> usize {
        self.in_flight.len()
    }

    /// Nobody can say what the client owes.
    pub(crate) fn broker_misbehaved(&self) -> bool {
        self.was_pinged || self.malformed.is_some()
    }

    /// Shows `each` the packets that these bytes complete.
    pub(crate) fn broker_sent(&mut self, bytes: &[u8], mut each: impl FnMut(&Arrival, &Self)) {
        let mut inbound = std::mem::take(&mut self.inbound);
        inbound.push(bytes, |packet| {
            let is_meaningful = self.malformed.is_none() && self.accepted != Some(false);
            let (checked, is_first) =
                (wire::check(packet, Sender::Server), self.accepted.is_none());
            let body = checked.as_ref().map(|decoded| &decoded.body);
            self.accepted.get_or_insert(matches!(body, Ok(Body::Connack { code: 0, .. })));
            let is_awaited = checked.as_ref().is_ok_and(|decoded| self.received(decoded));
            match &checked {
                Err(_) if packet == SERVERS_PINGREQ => self.was_pinged = true,
                Err(violation) => _ = self.malformed.get_or_insert_with(|| violation.clone()),
                Ok(_) => {}
            }
            each(&Arrival { packet, checked, is_first, is_meaningful, is_awaited }, self);
        });
        if wire::framing(inbound.pending()) == Framing::Broken {
            self.malformed.get_or_insert_with(Violation::fifth_length_byte);
        }
        self.inbound = inbound;
    }

    /// Says whether the client was waiting for this packet.
    fn received(&mut self, decoded: &Decoded) -> bool {
        let Some(id) = decoded.id() else {
            let is_awaited = decoded.body == Body::Pingresp && self.unanswered_pings > 0;
            self.unanswered_pings -= usize::from(is_awaited);
            return is_awaited;
        };
        let awaited = self.in_flight.get(&id).copied();
        match (&decoded.body, awaited) {
            (Body::Publish(publish), _) if publish.qos == 1 => self.pubacks.waiting.push_back(id),
            (Body::Publish(_), _) => self.pubrecs.waiting.push_back(id),
            (Body::Pubrel(_), _) => self.pubcomps.push(id),
            (Body::Pubrec(_), _) => {
                self.pubrels.waiting.push_back(id);
                return awaited == Some(Awaits::Pubrec)
                    && self.in_flight.insert(id, Awaits::Release).is_some();
            }
            (Body::Puback(_), Some(Awaits::Puback))
            | (Body::Pubcomp(_), Some(Awaits::Release | Awaits::Pubcomp))
            | (Body::Suback(..), Some(Awaits::Suback))
            | (Body::Unsuback(_), Some(Awaits::Unsuback)) => {
                self.requests.remove(&id);
                return self.in_flight.remove(&id) != Some(Awaits::Release);
            }
            _ => {}
        }
        false
    }

    /// Follows a well-formed packet of the client's, and says whether it was out of place.
    pub(crate) fn sent(&mut self, packet: &[u8], decoded: &Decoded) -> Result<(), Violation> {
        match &decoded.body {
            Body::Subscribe(id, _) | Body::Unsubscribe(id, _)
                if self.requests.insert(*id, packet.into()).is_some_and(|last| last == packet) =>
            {
                return Ok(());
            }
            Body::Connect(connect) => (self.connected, self.resumed) = (true, !connect.clean()),
            Body::Disconnect => self.disconnected = true,
            Body::Pingreq => self.unanswered_pings += 1,
            _ => {}
        }
        decoded.id().map_or(Ok(()), |id| self.follow_flow(id, decoded))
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
