//! The failures that wait to be shrunk. Each apparent cause gets the same attention however often
//! it occurs, so that common ones cannot starve a rare one.

use std::collections::{BTreeMap, VecDeque};

use crate::cause::Cause;

/// Further failures of a cause are counted and forgotten, which keeps memory flat.
const MOST_WAITING: usize = 16;

#[derive(Default)]
pub struct Backlog(BTreeMap<Cause, Pile>);

#[derive(Default)]
struct Pile {
    /// The numbers of the scenarios.
    waiting: VecDeque<u64>,
    failed: u64,
    examined: u64,
    /// An open finding explains it even before it is shrunk.
    is_known: bool,
}

impl Backlog {
    pub fn add(&mut self, cause: Cause, number: u64, is_known: bool) {
        let pile = self.0.entry(cause).or_default();
        pile.is_known = is_known;
        pile.failed += 1;
        if pile.waiting.len() < MOST_WAITING {
            pile.waiting.push_back(number);
        }
    }

    /// A failure of the cause that has been examined least, and of those the plainest.
    pub fn next(&mut self, only_new: bool) -> Option<(Cause, u64)> {
        let is_wanted = |pile: &Pile| {
            !pile.waiting.is_empty() && (!only_new || pile.examined == 0 && !pile.is_known)
        };
        let (cause, pile) = (self.0.iter_mut()).filter(|(_, pile)| is_wanted(pile)).min_by_key(
            |(cause, pile)| (pile.examined, pile.is_known, cause.triggers.words().len()),
        )?;
        pile.examined += 1;
        Some((cause.clone(), pile.waiting.pop_front()?))
    }

    /// How many failures there were, and how many were examined.
    pub fn counts(&self) -> (u64, u64) {
        let add =
            |(failed, examined), pile: &Pile| (failed + pile.failed, examined + pile.examined);
        self.0.values().fold((0, 0), add)
    }
}
