//! Whole conversations from a seed.
//!
//! Each is ordinary traffic with up to two [`Theme`]s mixed in. A library that fails at every
//! turn of one theme therefore still gets through the others, where its rare defects are.

mod author;
mod calls;
mod packets;
mod themes;

use client_api::{Call, Settings};
use conform_harness::Scenario;
use fastrand::Rng;

use author::Author;
use themes::{THEMES, Theme};

const MOST_MOVES: usize = 6;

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
}
