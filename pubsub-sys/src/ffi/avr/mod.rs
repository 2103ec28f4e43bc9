//! The AVR's machine: a firmware in simavr, which runs in this process.

mod abi;
mod chip;
mod code;
mod cpu;
mod fault;
mod firmware;
pub mod footprint;
mod serve;
mod shadow;
mod trap;

use std::io::{self, Write};
use std::path::Path;
use std::process;
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use client_api::{Board, Call, Extension, Memory};

use super::arguments::Unsupported;
use super::hooks::Caller;
use super::machine::{Api, Args, Machine, Pointer};
use super::message::DIRT;
use chip::{Chip, RAM_START};
use cpu::Cpu;
use fault::{Checked, Kind};
use firmware::Firmware;
use serve::Stop;
use shadow::{GAP, Heap, Owner, Use};

/// The file beside each firmware that holds the simulator.
pub const SIMULATOR: &str = "simulator.so";
/// All the RAM of an Uno. A client or a buffer that is put on the stack comes on top of it.
const LEAST_STACK: usize = 2048;
/// All the RAM of a Mega.
const MOST_STACK: usize = 8192;

struct Avr {
    state: Mutex<State>,
    client_size: usize,
    /// The registers and the RAM that were in use after the boot, and the heap of that time.
    booted: (Vec<u8>, Heap),
}

struct State {
    chip: Chip,
    has_finished: bool,
    ran_out_of_memory: bool,
}

/// Boots the firmware, which runs the library's static constructors.
///
/// # Safety
/// `path` was built by this crate.
pub unsafe fn load(path: &Path) -> Result<(Box<dyn Machine>, Api)> {
    // SAFETY: such a build has the simulator beside it.
    let cpu = unsafe { Cpu::new(&path.with_file_name(SIMULATOR)) }?;
    let firmware = Firmware::read(path)?;
    let api = abi::api(&firmware)?;
    let traps = trap::find(&firmware, &[&trap::HOOKS[..], &trap::ALLOCATOR].concat());
    let stack = (LEAST_STACK + api.client_size + api.buffer).min(MOST_STACK);
    let mut chip = Chip::new(cpu, firmware, &traps, stack as u16)?;
    chip.shadow.set_heap(chip.spare());
    while !matches!(checked(&mut chip, |chip| serve::run(chip, None)), Stop::Paused) {}

    let used = chip.shadow.uses.iter().rposition(|it| *it == Use::Ram).unwrap_or(RAM_START);
    let booted = (chip.cpu.ram()[..=used].to_vec(), chip.shadow.heap.clone());
    let state = Mutex::new(State { chip, has_finished: true, ran_out_of_memory: false });
    Ok((Box::new(Avr { state, client_size: api.client_size, booted }), api))
}

/// A fault ends this process, as a sanitizer's report does.
fn checked<T>(chip: &mut Chip, act: impl FnOnce(&mut Chip) -> Checked<T>) -> T {
    let result = act(chip);
    if !chip.printed.is_empty() {
        let _ = io::stderr().write_all(&std::mem::take(&mut chip.printed));
    }
    result.unwrap_or_else(|fault| {
        let _ = write!(io::stderr(), "\n{}", chip.report(&fault));
        process::exit(1)
    })
}

impl Avr {
    /// Once a sketch has ended and taken its blocks back, the next finds the chip as it booted.
    fn state(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().expect("no panic under this lock");
        if state.has_finished && !state.chip.shadow.heap.holds_any(Owner::Sketch) {
            state.chip.cpu.store(0, &self.booted.0);
            state.chip.fill_free_stack(DIRT);
            state.chip.shadow.restore(&self.booted.1);
            (state.has_finished, state.ran_out_of_memory) = (false, false);
        }
        state
    }

    fn checked<T>(&self, act: impl FnOnce(&mut Chip) -> Checked<T>) -> T {
        checked(&mut self.state().chip, act)
    }

    fn lend(&self, size: usize, memory: Memory, fill: impl FnOnce(&mut [u8])) -> Pointer {
        self.checked(|chip| {
            let purpose = if memory == Memory::Flash { Use::Flash } else { Use::Ram };
            let Some(start) = chip.shadow.allocate(size, Owner::Sketch, purpose) else {
                return fault::fault(
                    Kind::Crash,
                    "out of memory",
                    "the sketch's own block does not fit",
                );
            };
            fill(match memory {
                Memory::Flash => &mut chip.cpu.flash_mut()[start..start + size],
                Memory::Ram => &mut chip.cpu.ram_mut()[start..start + size],
            });
            Ok(start as Pointer)
        })
    }
}

impl Machine for Avr {
    fn block(&self, size: usize, fill: u8) -> Pointer {
        self.lend(size, Memory::Ram, |block| block.fill(fill))
    }

    fn block_holding(&self, bytes: &[u8], text: bool, memory: Memory) -> Pointer {
        self.lend(bytes.len() + usize::from(text), memory, |block| {
            let (start, nul) = block.split_at_mut(bytes.len());
            start.copy_from_slice(bytes);
            nul.fill(0);
        })
    }

    fn release(&self, block: Pointer, _: Memory) {
        self.state().chip.shadow.free(block as usize);
    }

    fn read(&self, start: Pointer, size: usize) -> Vec<u8> {
        self.checked(|chip| Ok(chip.read(start as u16, size)?.to_vec()))
    }

    fn text_length(&self, text: Pointer) -> usize {
        self.checked(|chip| Ok(chip.read_text(text as u16)?.len()))
    }

    fn terminate(&self, payload: Pointer, length: u64) {
        self.checked(|chip| chip.write(payload.wrapping_add(length) as u16, &[0]))
    }

    fn invoke(&self, function: Pointer, args: &Args, caller: &Caller) -> i64 {
        let stack = self.checked(|chip| {
            let stack = chip.cpu.stack();
            chip.call(function as u16, &abi::args(args)).map(|()| stack)
        });
        loop {
            match self.checked(|chip| serve::run(chip, Some(caller))) {
                Stop::Paused => break,
                Stop::OutOfMemory => self.state().ran_out_of_memory = true,
                Stop::Message(delivery) => {
                    (caller.deliver)(delivery);
                    self.state().chip.give(0);
                }
            }
        }
        let cpu = &mut self.state().chip.cpu;
        cpu.set_stack(stack);
        // The registers that hold a result of 64 bits.
        i64::from_le_bytes(std::array::from_fn(|byte| cpu.ram()[18 + byte]))
    }

    fn finish(&self) {
        self.state().has_finished = true;
    }

    fn admit(&self, call: &Call) -> Result<(), Unsupported> {
        let length = match call {
            Call::SetBufferSize(size) => u64::from(*size),
            Call::Extension(Extension::BeginPublish { length, .. }) => *length,
            Call::Publish(publish) if publish.passes_ram_as_flash() => {
                return Err(Unsupported::RamAsFlash);
            }
            Call::Publish(publish) => publish.claimed.unwrap_or(0),
            _ => 0,
        };
        if length > Board::Avr.largest_size() {
            return Err(Unsupported::TooLong);
        }
        let mut copy = call.clone();
        let sizes = copy.arguments().into_iter().map(|it| it.bytes(false).map_or(0, <[u8]>::len));
        let sizes = sizes.chain(call.moves_the_client().then_some(self.client_size));
        let needed = sizes.map(|size| size + 1 + GAP).sum();
        let fits = needed == 0 || self.state().chip.shadow.heap.has_room(needed);
        if fits { Ok(()) } else { Err(Unsupported::NoRoom) }
    }

    fn ran_out_of_memory(&self) -> bool {
        std::mem::take(&mut self.state().ran_out_of_memory)
    }
}
