//! Where a library runs: in this process, in a 32-bit one, or in a simulator.

use client_api::{Call, Memory};

use super::arguments::Unsupported;
use super::hooks::Caller;

/// An address in a machine, which only that machine can follow. 0 is NULL.
pub type Pointer = u64;

/// The arguments of any entry; each reads the ones that it needs.
#[derive(Clone, Copy, Default)]
pub struct Args {
    pub client: Pointer,
    /// A second client, or the memory for one.
    pub other: Pointer,
    /// A topic, filter, host or client id.
    pub name: Pointer,
    pub payload: Pointer,
    pub user: Pointer,
    pub password: Pointer,
    pub will_topic: Pointer,
    pub length: u64,
    pub number: u16,
    pub octets: [u8; 4],
    pub qos: u8,
    pub retain: bool,
    pub clean: bool,
}

/// What the glue found in the library's header.
pub struct Api {
    /// The entries of `entries.def` that the library offers, and the glue's self-checks:
    /// `ExerciseShim`, `PlantOverflow`, `PlantUndefined` and `PlantLeak`.
    pub functions: Vec<(Vec<u8>, Pointer)>,
    pub client_size: usize,
    pub buffer: usize,
    /// 0 for none.
    pub transfer_limit: usize,
    pub keep_alive: u16,
    pub socket_timeout: u16,
    pub state_constants: [i32; 10],
}

/// All that a sketch does to a library. Each access is checked as the library's own are, and a
/// fault ends this process with a report on stderr. A hook may use any method, `invoke` included.
///
/// Only this module can name the trait. It passes only pointers that the machine or the running
/// library gave it, and releases each block once.
pub trait Machine: Send + Sync {
    /// A block of RAM of exactly this size, which the library's accounts do not see.
    fn block(&self, size: usize, fill: u8) -> Pointer;
    /// The same, in RAM or flash, with `bytes`, and then a NUL if they are `text`.
    fn block_holding(&self, bytes: &[u8], text: bool, memory: Memory) -> Pointer;
    fn release(&self, block: Pointer, memory: Memory);
    /// Where a block is, for a machine that gives a name in place of that.
    fn address(&self, block: Pointer) -> Pointer {
        block
    }
    fn read(&self, start: Pointer, size: usize) -> Vec<u8>;
    fn text_length(&self, text: Pointer) -> usize;
    /// Writes a NUL at `payload[length]`.
    fn terminate(&self, payload: Pointer, length: u64);
    /// Runs one of [`Api::functions`], and gives its hooks to `caller`.
    fn invoke(&self, function: Pointer, args: &Args, caller: &Caller) -> i64;
    /// A sketch has ended, and this process may too, with no destructor run.
    fn finish(&self) {}
    /// Refuses a call that a sketch on this board could not make.
    fn admit(&self, _call: &Call) -> Result<(), Unsupported> {
        Ok(())
    }
    /// Whether, since this was last asked, the library has wanted more memory than the board has.
    fn ran_out_of_memory(&self) -> bool {
        false
    }
}

/// Memory that is lent to the library.
pub struct Block {
    pub start: Pointer,
    memory: Memory,
    machine: &'static dyn Machine,
}

impl Block {
    pub fn filled(machine: &'static dyn Machine, size: usize, fill: u8) -> Self {
        Self { start: machine.block(size, fill), memory: Memory::Ram, machine }
    }

    pub fn holding(
        machine: &'static dyn Machine,
        bytes: &[u8],
        text: bool,
        memory: Memory,
    ) -> Self {
        Self { start: machine.block_holding(bytes, text, memory), memory, machine }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.machine.release(self.start, self.memory);
    }
}
