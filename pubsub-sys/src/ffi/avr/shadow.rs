//! What each address may be used for, and the allocator that keeps that up to date.
//!
//! A block in flash takes its addresses from the same heap, so that reading it as RAM is a fault.

use std::collections::VecDeque;
use std::ops::Range;

use super::cpu::RAM_SIZE;

/// The unused bytes on each side of a block.
pub const GAP: usize = 32;
/// How many freed blocks keep their addresses, unless those are needed.
const QUARANTINE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Unused,
    Ram,
    Flash,
    Freed,
    Stack,
    /// A return address, or a saved frame pointer.
    Saved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Library,
    Sketch,
    Nobody,
}

#[derive(Clone, Copy)]
pub struct Block {
    pub start: usize,
    pub size: usize,
    pub owner: Owner,
}

impl Block {
    fn range(&self) -> Range<usize> {
        self.start..self.start + self.size
    }
}

#[derive(Clone, Default)]
pub struct Heap {
    room: Range<usize>,
    /// In the order of their addresses.
    blocks: Vec<Block>,
    /// The starts of the freed ones, oldest first.
    freed: VecDeque<usize>,
}

pub struct Shadow {
    pub uses: Box<[Use; RAM_SIZE]>,
    pub heap: Heap,
}

impl Shadow {
    pub fn new() -> Self {
        Self { uses: Box::new([Use::Unused; RAM_SIZE]), heap: Heap::default() }
    }

    pub fn set_heap(&mut self, room: Range<usize>) {
        self.heap.room = room;
    }

    /// Goes back to a heap that has nothing in flash.
    pub fn restore(&mut self, heap: &Heap) {
        self.heap.blocks.iter().for_each(|block| self.uses[block.range()].fill(Use::Unused));
        self.heap.clone_from(heap);
        for block in &heap.blocks {
            let is_live = block.owner != Owner::Nobody;
            self.uses[block.range()].fill(if is_live { Use::Ram } else { Use::Freed });
        }
    }

    pub fn allocate(&mut self, size: usize, owner: Owner, purpose: Use) -> Option<usize> {
        loop {
            if let Some((index, start)) = self.heap.gap(size, |_| true) {
                self.heap.blocks.insert(index, Block { start, size, owner });
                self.uses[start..start + size].fill(purpose);
                return Some(start);
            }
            self.forget_oldest()?;
        }
    }

    /// Frees the block that starts there, if there is one.
    pub fn free(&mut self, start: usize) {
        let Some(index) = self.heap.index(start) else { return };
        let block = &mut self.heap.blocks[index];
        block.owner = Owner::Nobody;
        self.uses[block.range()].fill(Use::Freed);
        self.heap.freed.push_back(start);
        if self.heap.freed.len() > QUARANTINE {
            self.forget_oldest();
        }
    }

    fn forget_oldest(&mut self) -> Option<()> {
        let start = self.heap.freed.pop_front()?;
        let block = self.heap.blocks.remove(self.heap.index(start)?);
        self.uses[block.range()].fill(Use::Unused);
        Some(())
    }
}

impl Heap {
    pub fn block(&self, start: usize) -> Option<Block> {
        Some(self.blocks[self.index(start)?])
    }

    pub fn has_room(&self, size: usize) -> bool {
        self.gap(size, |block| block.owner != Owner::Nobody).is_some()
    }

    pub fn holds_any(&self, owner: Owner) -> bool {
        self.blocks.iter().any(|block| block.owner == owner)
    }

    /// Where an address lies, in words, if that is in a block or beside one.
    pub fn locate(&self, address: usize) -> Option<String> {
        let distance =
            |block: &&Block| address.abs_diff(address.clamp(block.start, block.range().end));
        let block = self.blocks.iter().min_by_key(distance).filter(|it| distance(it) <= GAP)?;
        let place = match address.checked_sub(block.start) {
            None => format!("{} bytes before", block.start - address),
            Some(offset) if offset < block.size => format!("{offset} bytes into"),
            Some(offset) => format!("{} bytes after", offset - block.size),
        };
        let kind = match block.owner {
            Owner::Library => "the library's",
            Owner::Sketch => "the sketch's",
            Owner::Nobody => "a freed",
        };
        Some(format!("{place} {kind} block of {} bytes", block.size))
    }

    fn index(&self, start: usize) -> Option<usize> {
        self.blocks.binary_search_by_key(&start, |block| block.start).ok()
    }

    /// The lowest place for a block among those that count: its index, and its start.
    fn gap(&self, size: usize, counts: impl Fn(&Block) -> bool) -> Option<(usize, usize)> {
        let mut start = self.room.start + GAP;
        for (index, block) in self.blocks.iter().enumerate().filter(|(_, block)| counts(block)) {
            if start + size + GAP <= block.start {
                return Some((index, start));
            }
            start = block.range().end + GAP;
        }
        (start + size + GAP <= self.room.end).then_some((self.blocks.len(), start))
    }
}
