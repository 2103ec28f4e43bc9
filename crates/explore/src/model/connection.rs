//! One connection's two streams, cut into packets.

use mock_transport::Millis;
use mock_transport::notation::Excerpt;
use mock_transport::wire::{self, Body, Framing, Reassembler, Sender, Violation};

use super::{Judged, Messages, Requests, Sketch, Trouble, wrong};
use crate::Circumstance;

const SERVERS_PINGREQ: [u8; 2] = [0xc0, 0];

#[derive(Default)]
pub struct Connection {
    inbound: Reassembler,
    outbound: Reassembler,
    opened: Millis,
    last_arrival: Millis,
    /// Whether the first packet was a CONNACK that accepts, once there is one.
    accepted: Option<bool>,
    /// What the first malformed packet broke. Nothing after it means anything.
    malformed: Option<Violation>,
    /// The client has sent DISCONNECT, whether or not it meant to.
    has_left: bool,
    /// What a write that was cut inside a packet left over.
    cut_off: Vec<u8>,
    /// The first byte and the id of each answer that the client has asked for.
    awaited: Vec<(u8, Option<u16>)>,
}

impl Connection {
    pub fn new(now: Millis) -> Self {
        Self { opened: now, last_arrival: now, ..Self::default() }
    }

    pub fn is_accepted(&self) -> bool {
        self.accepted == Some(true)
    }

    fn is_malformed(&self) -> bool {
        self.malformed.is_some()
    }

    pub fn quiet_for(&self, now: Millis) -> Millis {
        now - self.last_arrival
    }

    /// The start of a packet can be reason enough to close, and a fork may run its timers early.
    pub(super) fn may_time_out(&self, now: Millis, sketch: &Sketch) -> bool {
        let shortest_timer = sketch.keep_alive.min(sketch.timeout);
        !self.inbound.pending().is_empty()
            || sketch.timeout == 0
            || sketch.is_slow && now - self.opened >= shortest_timer / 2
    }

    pub fn expect_accepted(&self) -> Judged {
        let symptom = "connects without a CONNACK that accepts";
        if self.is_accepted() { Ok(()) } else { wrong(symptom, "connect() fails", "it succeeds") }
    }

    pub fn reason_to_close(&self) -> Option<String> {
        match &self.malformed {
            Some(violation) => Some(format!("(MQTT-4.8.0-1), since {violation}")),
            None => self.has_left.then(|| "(MQTT-3.14.4-1), since it has sent DISCONNECT".into()),
        }
    }

    pub(super) fn arrived(
        &mut self,
        now: Millis,
        bytes: &[u8],
        sketch: &Sketch,
        trouble: &mut Trouble,
        messages: &mut Messages,
    ) {
        if !self.inbound.pending().is_empty() {
            trouble.excuses_closing |= now > self.last_arrival;
            if self.quiet_for(now) >= sketch.timeout {
                trouble.meet(Circumstance::Stall);
            }
        }
        self.last_arrival = now;
        let mut inbound = std::mem::take(&mut self.inbound);
        inbound.push(bytes, |packet| self.packet_arrived(packet, sketch, trouble, messages));
        if wire::framing(inbound.pending()) == Framing::Broken && !self.is_malformed() {
            trouble.meet(Circumstance::MalformedControl);
            let what = "a Remaining Length has a fifth byte".into();
            self.malformed = Some(Violation { rule: "section 2.2.3", what });
        }
        self.inbound = inbound;
    }

    fn packet_arrived(
        &mut self,
        packet: &[u8],
        sketch: &Sketch,
        trouble: &mut Trouble,
        messages: &mut Messages,
    ) {
        if self.is_malformed() || self.accepted == Some(false) {
            return;
        }
        let checked = wire::check(packet, Sender::Server);
        let body = checked.as_ref().map(|decoded| &decoded.body);
        let is_first = self.accepted.is_none();
        self.accepted.get_or_insert(matches!(body, Ok(Body::Connack { code: 0, .. })));
        // Some forks keep the last byte for a NUL.
        let fits = packet.len() < sketch.capacity;
        if !fits {
            trouble.meet(Circumstance::Oversize);
        }
        // The standard leaves a padded Remaining Length open.
        let padded = matches!(wire::framing(packet), Framing::Whole { header: header @ 3.., .. } if packet[header - 1] == 0);
        trouble.excuses_closing |= padded;
        match checked {
            // Servers never send it, yet ignoring or answering it does no harm.
            Err(_) if packet == SERVERS_PINGREQ => trouble.excuses_closing = true,
            Err(violation) => {
                trouble.meet(malformation(packet, &violation));
                self.malformed = Some(violation);
            }
            Ok(_) if is_first => {}
            Ok(decoded) => {
                let asked = (packet[0], decoded.id());
                let position = self.awaited.iter().position(|awaited| *awaited == asked);
                let awaited = position.map(|position| self.awaited.remove(position)).is_some();
                trouble.excuses_closing |= match decoded.body {
                    Body::Publish(publish) => {
                        messages.arrived(&publish, fits, sketch, trouble);
                        false
                    }
                    Body::Pubrel(id) => !messages.released(id),
                    Body::Pubrec(id) if awaited => {
                        messages.owe(0x62, id);
                        false
                    }
                    Body::Suback(_, codes) => !awaited || !matches!(codes, [0 | 1]),
                    _ => !awaited,
                };
            }
        }
    }

    pub(super) fn wrote(
        &mut self,
        taken: &[u8],
        left: &[u8],
        trouble: &mut Trouble,
        messages: &mut Messages,
        requests: &mut Requests,
    ) -> Judged {
        let resumed = taken.len().min(self.cut_off.len());
        if taken[..resumed] != self.cut_off[..resumed] {
            return wrong(
                "splices other bytes into an unfinished packet",
                format!("the rest of the packet ({}), or a close", Excerpt(&self.cut_off)),
                format!("sends {}", Excerpt(taken)),
            );
        }
        self.cut_off.drain(..resumed);

        let mut judged = Ok(());
        self.outbound.push(taken, |packet| {
            // The monitor judges what cannot be taken apart.
            let Ok(decoded) = wire::decode(packet) else { return };
            self.has_left |= matches!(decoded.body, Body::Disconnect);
            self.awaited.extend(answer_to(&decoded.body).map(|first| (first, decoded.id())));
            decoded.id().inspect(|id| messages.sent(packet[0], *id));
            if judged.is_ok() {
                judged = requests.sent(packet, &decoded.body);
            }
        });
        if !left.is_empty() {
            trouble.meet(Circumstance::ShortWrite);
            if self.cut_off.is_empty() && !self.outbound.pending().is_empty() {
                self.cut_off = left.to_vec();
            }
        }
        judged
    }

    /// A streamed `write()` that reports a short count has made the rest its caller's business.
    pub fn leave_the_rest_to_the_caller(&mut self) {
        self.cut_off.clear();
    }
}

/// The first byte of the packet with which a broker answers this one.
fn answer_to(request: &Body) -> Option<u8> {
    match request {
        Body::Publish(publish) if publish.qos == 1 => Some(0x40),
        Body::Publish(publish) if publish.qos == 2 => Some(0x50),
        Body::Pubrel(_) => Some(0x70),
        Body::Subscribe(..) => Some(0x90),
        Body::Unsubscribe(..) => Some(0xb0),
        Body::Pingreq => Some(0xd0),
        _ => None,
    }
}

fn malformation(packet: &[u8], violation: &Violation) -> Circumstance {
    let is_short =
        matches!(wire::framing(packet), Framing::Whole { header, total } if total < header + 2);
    match violation.rule {
        _ if packet[0] >> 4 != 3 => Circumstance::MalformedControl,
        _ if is_short => Circumstance::ShortPublish,
        "MQTT-3.3.1-4" => Circumstance::Qos3,
        _ if wire::decode(packet).is_err() => Circumstance::Overrun,
        "MQTT-3.3.1-2" | "MQTT-2.3.1-1" => Circumstance::IllegalHeader,
        _ => Circumstance::IllegalTopic,
    }
}
