//! The accounts of a library's heap.

use std::collections::BTreeMap;

use super::machine::Pointer;

/// Far above any board's memory, and far below what would hurt the host.
const CAPACITY: usize = 32 << 20;
/// Roughly what a block costs beyond its size under ASan, so that tiny blocks fill the heap too.
const OVERHEAD: usize = 128;

pub const LARGEST_SURE_GRANT: usize = 128 << 10;

#[derive(Default)]
pub struct Heap {
    /// The size of the live block at each address.
    blocks: BTreeMap<Pointer, usize>,
    used: usize,
    /// Requests so far, granted or not.
    pub requests: usize,
    doomed: Option<usize>,
}

impl Heap {
    pub fn fail(&mut self, nth: usize) {
        self.doomed = Some(self.requests.saturating_add(nth));
    }

    /// Counts a request for a block that, unless that is 0, takes the place of `replaced`.
    pub fn may_allocate(&mut self, replaced: Pointer, size: usize) -> bool {
        self.requests += 1;
        if self.doomed == Some(self.requests) {
            return false;
        }
        let returned = self.blocks.get(&replaced).map_or(0, |size| size + OVERHEAD);
        size.saturating_add(OVERHEAD) <= CAPACITY - (self.used - returned)
    }

    /// How many requests in a row, of at most [`LARGEST_SURE_GRANT`] each, will be granted.
    pub fn sure_grants(&self) -> usize {
        let until_doomed = self.doomed.and_then(|doomed| doomed.checked_sub(self.requests + 1));
        ((CAPACITY - self.used) / (LARGEST_SURE_GRANT + OVERHEAD))
            .min(until_doomed.unwrap_or(usize::MAX))
    }

    pub fn allocated(&mut self, replaced: Pointer, block: Pointer, size: usize) {
        // A block from before these accounts, such as a static object's, stays out when it grows.
        if replaced == 0 || self.freed(replaced) {
            // The C++ runtime may have freed an earlier block at this address behind our back.
            self.freed(block);
            self.blocks.insert(block, size);
            self.used += size + OVERHEAD;
        }
    }

    /// Returns whether the block was known.
    pub fn freed(&mut self, block: Pointer) -> bool {
        self.blocks.remove(&block).inspect(|size| self.used -= size + OVERHEAD).is_some()
    }

    /// Forgets the live blocks and returns their sizes, smallest first. They are not freed, since
    /// a static variable of the library may still point at one.
    pub fn take_leaks(&mut self) -> Vec<usize> {
        self.used = 0;
        let mut sizes: Vec<_> = std::mem::take(&mut self.blocks).into_values().collect();
        sizes.sort_unstable();
        sizes
    }
}
