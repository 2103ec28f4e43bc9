//! What the sketch asks for: ordinary calls, calls at the buffer's edge, and bad arguments.

use client_api::{Arg, Call, Connect, Extension, Memory, Publish, Reaction};
use conform_harness::CLIENT_ID;
use mock_transport::notation::abc;

use super::author::Author;
use super::packets::ILLEGAL_TOPICS;

const FILTERS: [&str; 6] = ["a", "a/b", "#", "+", "a/+/c", "lamp/#"];
const ILLEGAL_FILTERS: [&[u8]; 6] = [b"", b"a/#/b", b"a+", b"a#", b"+a/b", b"a\xff"];

impl Author<'_> {
    pub(super) fn connect(&mut self) {
        let mut connect = Connect::new(CLIENT_ID);
        if self.one_in(6) {
            connect = connect.login("u", self.pick(&["p".into(), "".into(), Arg::Null]));
        }
        if self.one_in(6) {
            connect = connect.will("w", self.pick(&["x", ""]), self.rng.u8(..3), self.rng.bool());
        }
        if self.one_in(5) {
            connect = connect.clean(self.one_in(4));
        }
        if !self.offer(connect) {
            self.call(Connect::new(CLIENT_ID));
        }
    }

    /// Any overload that takes its payload from memory.
    fn overload(&mut self, topic: impl Into<Arg>, payload: impl Into<Arg>) -> Publish {
        let mut publish = Publish::bytes(topic, payload);
        match self.rng.u8(..6) {
            0 => publish.text = true,
            1 => publish.retain = Some(self.rng.bool()),
            2 | 3 => publish.qos = Some(self.rng.u8(..3)),
            _ => {}
        }
        publish.qos.take_if(|qos| !(self.offers)(&Publish::bytes("", "").qos(*qos).into()));
        publish
    }

    fn request(&mut self) -> Call {
        let filter = self.pick(&FILTERS);
        match self.rng.u8(..8) {
            0 => Call::subscribe(filter),
            1 => Call::subscribe_at(filter, self.rng.u8(..2)),
            2 => Call::unsubscribe(filter),
            _ => {
                let (topic, payload) = (self.topic(), self.payload());
                self.overload(topic, payload).into()
            }
        }
    }

    pub(super) fn ordinary_request(&mut self) {
        let request = self.request();
        let (mut wrapped, as_string) = (request.clone(), self.rng.bool());
        if let Some(name) = wrapped.arguments().into_iter().next() {
            let text = name.bytes(false).unwrap_or_default().to_vec();
            *name = if as_string { Arg::String(text) } else { Arg::Flash(text) };
        }
        if !(self.one_in(4) && self.offer(wrapped)) {
            self.call(request);
        }
    }

    /// A call whose packet is about as large as the buffer, or as a Remaining Length of one byte.
    pub(super) fn request_at_an_edge(&mut self) {
        let edge = if self.one_in(5) { 134 } else { self.capacity() };
        let long = abc(self.around(edge, 14, 1).max(1));
        let call = match self.rng.u8(..9) {
            0 | 1 => Call::subscribe(long),
            2 => Call::unsubscribe(long),
            3 => self.overload(long, "x").into(),
            4 | 5 => self.overload("a", long).into(),
            6 => Publish::bytes(long, "x").progmem(Memory::Ram).into(),
            7 => return self.stream(long.as_bytes(), 1, b"x"),
            _ => {
                self.call(Call::Disconnect);
                let long = abc(self.around(edge, 30, 0).max(1));
                let connect = Connect::new(CLIENT_ID);
                match self.rng.u8(..4) {
                    0 => Connect::new(long),
                    1 => connect.login("u", long),
                    2 => connect.will(long, "x", 0, false),
                    _ => connect.will("w", long, 0, false),
                }
                .into()
            }
        };
        self.call(call);
    }

    pub(super) fn publish_from_flash(&mut self) {
        let length = if self.rng.bool() { self.around(self.capacity(), 8, 8) } else { 3 };
        let memory = self.pick(&[Memory::Flash, Memory::Ram, Memory::Ram]);
        let publish = Publish::bytes(self.topic(), abc(length)).progmem(memory);
        let text = self.rng.bool();
        self.call(Publish { text, ..publish });
    }

    /// A NULL topic for a publish is left out: whether to check for that is a matter of taste.
    pub(super) fn bad_request(&mut self) {
        let (topic, filter) = (self.pick(&ILLEGAL_TOPICS), self.pick(&ILLEGAL_FILTERS));
        let filter = if self.one_in(8) { Arg::Null } else { filter.into() };
        let call = match self.rng.u8(..7) {
            0 | 1 => Call::subscribe(filter),
            2 => Call::unsubscribe(filter),
            3 => Call::subscribe_at("a", self.pick(&[2, 3, 0x80])),
            4 => return self.stream(topic, 1, b"x"),
            5 if self.rng.bool() => {
                let most = self.pick(&[u32::MAX.into(), u64::MAX]);
                Publish::bytes("a", "x").claiming(most - self.rng.u64(..12)).into()
            }
            5 => Publish::bytes("a", "x").qos(3).into(),
            _ => self.overload(topic, "x").into(),
        };
        self.call(call);
    }

    pub(super) fn bad_connect(&mut self) {
        let connect = Connect::new(CLIENT_ID);
        let connect = match self.rng.u8(..16) {
            0 => Connect::new(Arg::Null),
            1 => connect.will("w", Arg::Null, 0, false),
            2..=4 => connect.will("w", "x", self.pick(&[3, 4, 8, 16]), false),
            5..=7 => connect.will(self.pick(&ILLEGAL_TOPICS), "x", 0, false),
            8..=10 => Connect::new("").clean(self.rng.bool()),
            11 | 12 => connect.login(Arg::Null, "p"),
            13 => connect.login(b"\xff", "p"),
            _ => Connect::new(b"n\xff"),
        };
        self.call(Call::Disconnect);
        self.call(connect);
    }

    fn stream(&mut self, topic: &[u8], declared: usize, payload: &[u8]) {
        self.call(Call::begin_publish(topic, declared));
        self.write(payload);
        self.call(Extension::EndPublish);
    }

    fn write(&mut self, payload: &[u8]) {
        let (first, second) = payload.split_at(self.rng.usize(..=payload.len()));
        for piece in [first, second] {
            match piece {
                [] => {}
                [byte] => self.call(Extension::WriteByte(*byte)),
                _ if !piece.contains(&0) && self.one_in(4) => {
                    self.call(Extension::Print(piece.into()))
                }
                _ => self.call(Call::write(piece)),
            }
        }
    }

    pub(super) fn stream_rightly(&mut self) {
        let payload = self.payload();
        let topic = self.topic();
        self.stream(topic, payload.len(), &payload);
    }

    /// The edges are the buffer's, and those of the Remaining Length and of 16 bits.
    pub(super) fn stream_to_an_edge(&mut self) {
        let rare = self.one_in(40);
        let edges = if rare { [16_384, 65_536] } else { [128, self.capacity()] };
        let edge = self.pick(&edges);
        let length = self.around(edge, 6, 1);
        self.stream(b"a", length, abc(length).as_bytes());
    }

    /// Too few bytes, too many, or something else in the middle.
    pub(super) fn stream_wrongly(&mut self) {
        match self.rng.u8(..8) {
            0 => self.stream(b"a", 4, b"ab"),
            1 => self.stream(b"a", 2, b"ab\xe0\0"),
            2 => self.write(b"ab"),
            3 => {
                let length = self.pick(&[268_435_452, 268_435_453, u32::MAX as usize]);
                self.stream(b"a", length, b"ab");
            }
            _ => {
                self.call(Call::begin_publish("a", 4));
                self.write(b"ab");
                if self.rng.bool() {
                    self.receive_messages()
                } else {
                    self.ordinary_request()
                }
                self.write(b"cd");
                self.call(Extension::EndPublish);
            }
        }
    }

    /// The family documents that a call overwrites the callback's arguments. So they are used
    /// only by the first call, and `$payload` never is.
    pub(super) fn reactions(&mut self) -> Vec<Reaction> {
        let call = |call| Reaction::Call(Box::new(call));
        match self.rng.u8(..10) {
            0 => vec![call(Publish::bytes(Arg::Topic, "x").into())],
            1 => {
                let size = self.pick(&[self.capacity() / 2 + 16, self.capacity() * 2]);
                vec![call(Call::SetBufferSize(size as u32)), Reaction::Reread]
            }
            2 => vec![call(Call::Disconnect)],
            3 => vec![call(Call::Disconnect), call(Connect::new(CLIENT_ID).into())],
            4 => vec![call(Call::Loop)],
            5 => [
                Call::begin_publish("a", 1),
                Call::from(Extension::WriteByte(b'x')),
                Call::from(Extension::EndPublish),
            ]
            .map(call)
            .into(),
            6 => vec![call(Call::from(Extension::SetCallback(false)))],
            _ => (0..self.rng.usize(1..3)).map(|_| call(self.request())).collect(),
        }
    }
}
