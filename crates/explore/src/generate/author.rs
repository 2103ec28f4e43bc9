//! A scenario as it is being written, and its ordinary moves.

use client_api::{Call, Connect, Extension, Settings};
use conform_harness::{CLIENT_ID, Step};
use fastrand::Rng;
use mock_transport::{Millis, Stimulus};

/// The largest buffer whose edges are probed. Beyond it the bytes cost more than they show.
const LARGEST_EDGE: usize = 4096;

const SMALLEST_EDGE: usize = 24;

pub struct Author<'a> {
    pub rng: Rng,
    pub offers: &'a dyn Fn(&Call) -> bool,
    pub steps: Vec<Step>,
    /// The client's settings, as far as the steps so far have asked for them.
    pub settings: Settings,
    pub next_id: u16,
}

impl Author<'_> {
    pub fn ordinary_move(&mut self) {
        match self.rng.u8(..16) {
            0..=5 => self.receive_messages(),
            6..=9 => self.ordinary_request(),
            10 => self.pick_call(&[
                Call::Connected,
                Call::from(Extension::State),
                Call::Loop,
                Call::SendBufferSize,
            ]),
            11 => self.step(Step::Run(300)),
            12 => {
                let message = self.message();
                let (chunk, gap) = (self.rng.usize(1..=message.len()), self.pick(&[0, 1, 2]));
                self.step(Stimulus::send(message).trickled(chunk, gap));
                self.step(Step::Run(50));
            }
            13 => {
                self.call(Call::Disconnect);
                self.connect();
            }
            14 => self.stream_rightly(),
            // It does nothing while the connection is up.
            _ => self.call(Connect::new(CLIENT_ID)),
        }
    }

    pub fn receive_messages(&mut self) {
        let mut bytes = self.message();
        while self.one_in(4) {
            bytes.extend(self.message());
        }
        self.receive(bytes);
    }

    /// Most often the client reads the bytes at once.
    pub fn receive(&mut self, bytes: Vec<u8>) {
        self.step(Stimulus::Send(bytes, Default::default()));
        match self.rng.u8(..8) {
            0 => {}
            1 => self.call(Call::Loop),
            _ => self.step(Step::Run(0)),
        }
    }

    pub fn capacity(&self) -> usize {
        self.settings.buffer.clamp(SMALLEST_EDGE, LARGEST_EDGE)
    }

    pub fn keep_alive(&self) -> Millis {
        self.settings.keep_alive_ms().max(1000)
    }

    /// Makes the call if the subject offers it, and says whether it does.
    pub fn offer(&mut self, call: impl Into<Call>) -> bool {
        let call = call.into();
        let is_offered = (self.offers)(&call);
        if is_offered {
            self.settings.apply(&call);
            self.steps.push(Step::Call(call));
        }
        is_offered
    }

    pub fn step(&mut self, step: impl Into<Step>) {
        self.steps.push(step.into());
    }

    pub fn call(&mut self, call: impl Into<Call>) {
        self.offer(call);
    }

    pub fn pick_call(&mut self, calls: &[Call]) {
        let call = self.pick(calls);
        self.call(call);
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    /// A number from `below` under `edge` to `above` over it.
    pub fn around(&mut self, edge: usize, below: usize, above: usize) -> usize {
        self.rng.usize(edge.saturating_sub(below)..=edge + above)
    }
}
