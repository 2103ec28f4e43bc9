//! What the broker sends: valid packets, and nearly valid ones.

use mock_transport::notation::abc;
use mock_transport::packet::{Packet, field, frame, header};

use super::Author;

pub const TOPICS: [&str; 8] =
    ["a", "a/b", "a/bc", "lamp/set", "/", "a b//c", "caf\u{e9}/\u{1f4a1}", "$SYS/up"];
pub const ILLEGAL_TOPICS: [&[u8]; 8] =
    [b"", b"a/#", b"+", b"a+b", b"\xc0\xaf", b"a\xff", b"\xed\xa0\x80", b"a/\xe2\x82"];

fn publish(first_byte: u8, topic: &[u8], id: u16, payload: &[u8]) -> Vec<u8> {
    let id = if first_byte & 6 == 0 { &[][..] } else { &id.to_be_bytes() };
    frame(first_byte, field(topic).then(id).then(payload)).0
}

impl Author<'_> {
    pub(super) fn topic(&mut self) -> &'static [u8] {
        self.pick(&TOPICS).as_bytes()
    }

    pub(super) fn payload(&mut self) -> Vec<u8> {
        let length = self.rng.usize(..10);
        match self.rng.u8(..4) {
            0 => (0..length).map(|_| self.rng.u8(..)).collect(),
            1 => (0..length).map(|_| self.pick(&[0, 0x30, 0x80, 0xff])).collect(),
            _ => abc(length).into_bytes(),
        }
    }

    /// One that no earlier message of this conversation has.
    pub(super) fn id(&mut self) -> u16 {
        self.next_id += 1;
        self.next_id + self.pick(&[0, 0, 0x0100, 0x7f80, 0xff00])
    }

    fn first_byte(&mut self) -> u8 {
        self.pick(&[0x30, 0x30, 0x30, 0x31, 0x32, 0x32, 0x33, 0x3a])
    }

    /// A small valid PUBLISH at QoS 0 or 1.
    pub(super) fn message(&mut self) -> Vec<u8> {
        publish(self.first_byte(), self.topic(), self.id(), &self.payload())
    }

    /// A QoS 2 PUBLISH, and its repeat.
    pub(super) fn exactly_once(&mut self) -> [Vec<u8>; 2] {
        let (topic, id, payload) = (self.topic(), self.id(), self.payload());
        [0x34, 0x3c].map(|first_byte| publish(first_byte, topic, id, &payload))
    }

    /// A valid PUBLISH of about this many bytes in all, most of them its payload or its topic.
    pub(super) fn message_of(&mut self, total: usize) -> Vec<u8> {
        let first_byte = self.first_byte();
        let fixed = if total > 129 { 5 } else { 4 } + usize::from(first_byte & 2);
        let room = total.saturating_sub(fixed).max(1);
        let topic = if self.one_in(5) { self.around(room, 3, 0).max(1) } else { 1 };
        publish(first_byte, abc(topic).as_bytes(), self.id(), abc(room - topic).as_bytes())
    }

    /// A valid PUBLISH whose payload is a PUBLISH too, and where that one starts.
    pub(super) fn nested_message(&mut self) -> (Vec<u8>, usize) {
        let inner = publish(0x30, b"z", 0, b"on");
        let outer = publish(self.first_byte(), self.topic(), self.id(), &inner);
        let start = outer.len() - inner.len();
        (outer, start)
    }

    /// A PUBLISH whose topic length or Remaining Length is false.
    pub(super) fn message_with_false_length(&mut self) -> Vec<u8> {
        let (first_byte, body) = (self.pick(&[0x30, 0x32]), abc(self.rng.usize(..5)));
        let declared = match self.rng.u8(..5) {
            0 => return frame(first_byte, &[0, 0][..self.rng.usize(..2)]).0,
            1 => self.around(self.capacity(), 6, 2),
            2 => self.pick(&[0x100, 0x7fff, 0x8000, 0xfffe, 0xffff]),
            _ => self.around(body.len(), 1, 2),
        };
        frame(first_byte, Packet((declared as u16).to_be_bytes().into()).then(body)).0
    }

    /// A PUBLISH that is framed rightly and holds something illegal.
    pub(super) fn illegal_message(&mut self) -> Vec<u8> {
        let (mut first_byte, mut topic, mut id) = (self.first_byte(), self.topic(), self.id());
        match self.rng.u8(..6) {
            0 => first_byte |= 6,
            1 => first_byte = 0x38,
            2 => (first_byte, id) = (0x32, 0),
            3 => topic = b"a/b\0c",
            _ => topic = self.pick(&ILLEGAL_TOPICS),
        }
        publish(first_byte, topic, id, &self.payload())
    }

    /// A packet other than PUBLISH: unasked for, of a wrong type, or with wrong flags or length.
    pub(super) fn stray_control(&mut self) -> Vec<u8> {
        let mut first_byte = self.pick(&[0x20, 0x40, 0x50, 0x62, 0x70, 0x90, 0xb0, 0xd0]);
        let mut body = match first_byte {
            0x20 => vec![0, 0],
            0x90 => vec![0, self.rng.u8(..4), self.pick(&[0, 1, 2, 3, 0x80, 0x81])],
            0xd0 => Vec::new(),
            _ => vec![0, self.rng.u8(..4)],
        };
        match self.rng.u8(..6) {
            0 => first_byte ^= 1 << self.rng.u8(..4),
            1 => first_byte = self.pick(&[0x00, 0x10, 0x82, 0xa2, 0xc0, 0xe0, 0xf0]),
            2 => body.push(0),
            3 => drop(body.pop()),
            _ => {}
        }
        frame(first_byte, body).0
    }

    /// A packet whose Remaining Length is padded, endless, or far more than follows.
    pub(super) fn odd_remaining_length(&mut self) -> Vec<u8> {
        let mut message = self.message();
        match self.rng.u8(..3) {
            0 => {
                message[1] |= 0x80;
                let padding = [0x80, 0x80, 0x80, 0];
                message.splice(2..2, padding[self.rng.usize(..4)..].iter().copied());
                message
            }
            1 => vec![message[0], 0xff, 0xff, 0xff, 0xff, 0x7f],
            _ => {
                let declared = self.pick(&[16_383, 16_384, 65_535, 65_536, 65_540, 268_435_455]);
                header(message[0], declared).then(&message[2..]).0
            }
        }
    }

    /// A valid PUBLISH with one byte changed, dropped or added.
    pub(super) fn mutated_message(&mut self) -> Vec<u8> {
        let mut message = self.message();
        let at = self.rng.usize(..message.len().min(8));
        match self.rng.u8(..4) {
            0 => drop(message.remove(at)),
            1 => message.insert(at, self.rng.u8(..)),
            _ => message[at] ^= 1 << self.rng.u8(..8),
        }
        message
    }

    /// An answer to CONNECT that does not plainly accept it.
    pub(super) fn odd_connack(&mut self) -> Vec<u8> {
        match self.rng.u8(..6) {
            0 => vec![0x20, 2, 0, self.pick(&[1, 2, 3, 4, 5, 6, 0xff])],
            1 => vec![0x20, 2, self.pick(&[1, 2, 0x80, 0xfe]), 0],
            2 => vec![self.pick(&[0x21, 0x2f, 0x30, 0x40, 0xd0]), 2, 0, 0],
            3 => frame(0x20, &[0; 3][..self.pick(&[0, 1, 3])]).0,
            4 => [0x20, 2, 0][..self.rng.usize(..4)].to_vec(),
            _ => [vec![0x20, 2, 0, 0], self.message()].concat(),
        }
    }
}
