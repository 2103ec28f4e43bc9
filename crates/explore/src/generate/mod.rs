//! Whole conversations from a seed.
//!
//! Each is ordinary traffic with up to two [`Theme`]s mixed in. A library that fails at every
//! turn of one theme therefore still gets through the others, where its rare defects are.

mod calls;
mod packets;
mod themes;

use client_api::{Call, Connect, Extension, Settings};
use conform_harness::{CLIENT_ID, Scenario, Step};
use fastrand::Rng;
use mock_transport::{Millis, Stimulus};

use themes::{THEMES, Theme};

const MOST_MOVES: usize = 6;
/// The largest buffer whose edges are probed. Beyond it the bytes cost more than they show.
const LARGEST_EDGE: usize = 4096;

const SMALLEST_EDGE: usize = 24;

/// The scenario of this number in a seed's sequence. It takes only steps that the subject offers.
pub fn generate(
    seed: u64,
    number: u64,
    settings: Settings,
    offers: &dyn Fn(&Call) -> bool,
) -> Scenario {
    // Neighbouring seeds must not give the same sequence, one place apart.
    let rng = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ Rng::with_seed(!number).u64(..));
    let mut author = Author { rng, offers, steps: Vec::with_capacity(32), settings, next_id: 0 };
    author.converse();
    author.steps.into_iter().collect()
}

struct Author<'a> {
    rng: Rng,
    offers: &'a dyn Fn(&Call) -> bool,
    steps: Vec<Step>,
    /// The client's settings, as far as the steps so far have asked for them.
    settings: Settings,
    next_id: u16,
}

impl Author<'_> {
    fn converse(&mut self) {
        let count = self.pick(&[0, 1, 1, 1, 1, 1, 2, 2]);
        let mut themes: Vec<&Theme> = (0..count).map(|_| self.theme()).collect();
        themes.dedup_by_key(|theme| std::ptr::from_ref(*theme));
        // A constructor must come before every other call.
        themes.sort_by_key(|theme| !theme.constructs);
        themes.iter().for_each(|theme| (theme.before)(self));
        if self.one_in(4) {
            let size = self.pick(&[32, 40, 64, 127, 128, 129, 130, 131, 132, 200, 300]);
            self.call(Call::SetBufferSize(size));
        }
        self.connect();
        for _ in 0..self.rng.usize(1..=MOST_MOVES) {
            match self.rng.choice(&themes).filter(|_| self.rng.bool()) {
                Some(theme) => (theme.during)(self),
                None => self.ordinary_move(),
            }
        }
    }

    fn theme(&mut self) -> &'static Theme {
        let mut lot = self.rng.u32(..THEMES.iter().map(|theme| theme.weight).sum::<u32>());
        let wins =
            |theme: &&Theme| lot.checked_sub(theme.weight).inspect(|left| lot = *left).is_none();
        THEMES.iter().find(wins).expect("the lot is below the sum of the weights")
    }

    fn ordinary_move(&mut self) {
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

    fn receive_messages(&mut self) {
        let mut bytes = self.message();
        while self.one_in(4) {
            bytes.extend(self.message());
        }
        self.receive(bytes);
    }

    /// Most often the client reads the bytes at once.
    fn receive(&mut self, bytes: Vec<u8>) {
        self.step(Stimulus::Send(bytes, Default::default()));
        match self.rng.u8(..8) {
            0 => {}
            1 => self.call(Call::Loop),
            _ => self.step(Step::Run(0)),
        }
    }

    fn capacity(&self) -> usize {
        self.settings.buffer.clamp(SMALLEST_EDGE, LARGEST_EDGE)
    }

    fn keep_alive(&self) -> Millis {
        self.settings.keep_alive_ms().max(1000)
    }

    /// Makes the call if the subject offers it, and says whether it does.
    fn offer(&mut self, call: impl Into<Call>) -> bool {
        let call = call.into();
        let is_offered = (self.offers)(&call);
        if is_offered {
            self.settings.apply(&call);
            self.steps.push(Step::Call(call));
        }
        is_offered
    }

    fn step(&mut self, step: impl Into<Step>) {
        self.steps.push(step.into());
    }

    fn call(&mut self, call: impl Into<Call>) {
        self.offer(call);
    }

    fn pick_call(&mut self, calls: &[Call]) {
        let call = self.pick(calls);
        self.call(call);
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    /// A number from `below` under `edge` to `above` over it.
    fn around(&mut self, edge: usize, below: usize, above: usize) -> usize {
        self.rng.usize(edge.saturating_sub(below)..=edge + above)
    }
}
