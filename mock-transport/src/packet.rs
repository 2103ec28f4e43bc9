//! Packets to send or expect. mqttbytes builds the well-formed ones; [`hex`] and [`frame`] the rest.

use std::{fmt, ops::Deref};

use bytes::BytesMut;
use mqttbytes::{QoS, v4};

use crate::wire::{self, Framing};

/// The bytes of a packet, well-formed or not.
#[derive(Clone, PartialEq, Eq)]
pub struct Packet(pub Vec<u8>);

impl Packet {
    /// This QoS 0 PUBLISH at QoS 1.
    pub fn qos1(self, id: u16) -> Self {
        self.qos(1, id)
    }

    /// This QoS 0 PUBLISH at QoS 2.
    pub fn qos2(self, id: u16) -> Self {
        self.qos(2, id)
    }

    /// This QoS 0 PUBLISH at any QoS, the forbidden 3 included. At QoS 0 the id is left out.
    ///
    /// # Panics
    /// If the packet does not begin with a topic.
    pub fn qos(self, qos: u8, id: u16) -> Self {
        if qos == 0 {
            return self;
        }
        let Framing::Whole { header, .. } = wire::framing(&self) else {
            panic!("{self:?} is not a whole PUBLISH");
        };
        let body = &self[header..];
        let (topic, payload) =
            body.split_at(2 + usize::from(u16::from_be_bytes([body[0], body[1]])));
        frame(self[0] | qos << 1, [topic, &id.to_be_bytes(), payload].concat())
    }

    /// This PUBLISH with DUP set.
    pub fn dup(mut self) -> Self {
        self.0[0] |= 0x08;
        self
    }

    /// This PUBLISH with RETAIN set or clear.
    pub fn retain(mut self, retain: bool) -> Self {
        self.0[0] = self.0[0] & !1 | u8::from(retain);
        self
    }

    /// These bytes and then the next, to arrive together.
    pub fn then(mut self, next: impl AsRef<[u8]>) -> Self {
        self.0.extend_from_slice(next.as_ref());
        self
    }
}

impl Deref for Packet {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Packet {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Debug for Packet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_empty() {
            f.write_str("nothing")
        } else {
            write!(f, "{}", crate::notation::Excerpt(self))
        }
    }
}

/// Raw bytes, as in `hex("30 02 01 00")`.
///
/// # Panics
/// If a word is not a hexadecimal byte.
#[track_caller]
pub fn hex(bytes: &str) -> Packet {
    let parse = |word| u8::from_str_radix(word, 16).expect("a hexadecimal byte");
    Packet(bytes.split_whitespace().map(parse).collect())
}

/// A fixed header that declares `remaining` bytes, without them.
pub fn header(first_byte: u8, mut remaining: usize) -> Packet {
    let mut bytes = vec![first_byte];
    while remaining > 0x7f {
        bytes.push(remaining as u8 | 0x80);
        remaining >>= 7;
    }
    bytes.push(remaining as u8);
    Packet(bytes)
}

/// Any body behind a fixed header with its true length.
pub fn frame(first_byte: u8, body: impl AsRef<[u8]>) -> Packet {
    header(first_byte, body.as_ref().len()).then(body)
}

/// Any bytes behind their two-byte length, as MQTT writes strings.
pub fn field(bytes: impl AsRef<[u8]>) -> Packet {
    Packet((bytes.as_ref().len() as u16).to_be_bytes().to_vec()).then(bytes)
}

fn built(write: impl FnOnce(&mut BytesMut) -> Result<usize, mqttbytes::Error>) -> Packet {
    let mut bytes = BytesMut::new();
    write(&mut bytes).expect("a packet that MQTT can express");
    Packet(bytes.into())
}

fn level(qos: u8) -> QoS {
    mqttbytes::qos(qos).expect("a QoS of 0, 1 or 2")
}

/// CONNECT for a clean session, with no will or credentials.
pub fn connect(client_id: &str, keep_alive: u16) -> Packet {
    built(|out| v4::Connect { keep_alive, ..v4::Connect::new(client_id) }.write(out))
}

/// CONNACK with no session present, and any return code.
pub fn connack(code: u8) -> Packet {
    frame(0x20, [0, code])
}

/// CONNACK that accepts the connection and resumes a session.
pub fn connack_resumed() -> Packet {
    built(|out| v4::ConnAck::new(v4::ConnectReturnCode::Success, true).write(out))
}

/// PUBLISH at QoS 0. The topic is not checked.
pub fn publish(topic: &str, payload: impl AsRef<[u8]>) -> Packet {
    built(|out| v4::Publish::new(topic, QoS::AtMostOnce, payload.as_ref()).write(out))
}

/// PUBACK.
pub fn puback(id: u16) -> Packet {
    built(|out| v4::PubAck::new(id).write(out))
}

/// PUBREC.
pub fn pubrec(id: u16) -> Packet {
    built(|out| v4::PubRec::new(id).write(out))
}

/// PUBREL.
pub fn pubrel(id: u16) -> Packet {
    built(|out| v4::PubRel::new(id).write(out))
}

/// PUBCOMP.
pub fn pubcomp(id: u16) -> Packet {
    built(|out| v4::PubComp::new(id).write(out))
}

/// SUBSCRIBE to one filter.
pub fn subscribe(id: u16, filter: &str, qos: u8) -> Packet {
    built(|out| v4::Subscribe { pkid: id, ..v4::Subscribe::new(filter, level(qos)) }.write(out))
}

/// SUBACK with any return codes.
pub fn suback(id: u16, codes: &[u8]) -> Packet {
    frame(0x90, [&id.to_be_bytes(), codes].concat())
}

/// UNSUBSCRIBE from one filter.
pub fn unsubscribe(id: u16, filter: &str) -> Packet {
    built(|out| v4::Unsubscribe { pkid: id, ..v4::Unsubscribe::new(filter) }.write(out))
}

/// UNSUBACK.
pub fn unsuback(id: u16) -> Packet {
    built(|out| v4::UnsubAck::new(id).write(out))
}

/// PINGREQ.
pub fn pingreq() -> Packet {
    built(|out| v4::PingReq.write(out))
}

/// PINGRESP.
pub fn pingresp() -> Packet {
    built(|out| v4::PingResp.write(out))
}

/// DISCONNECT.
pub fn disconnect() -> Packet {
    built(|out| v4::Disconnect.write(out))
}
