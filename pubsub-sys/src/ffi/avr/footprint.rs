//! Measures the sketch of `cpp/avr/footprint.cpp`, which has avr-libc's own allocator.

use std::collections::VecDeque;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use client_api::Figure;

use super::chip::{Chip, RAM_START};
use super::cpu::Cpu;
use super::fault::Checked;
use super::firmware::Firmware;
use super::shadow::Use;
use super::trap::{self, Trap};
use super::{MOST_STACK, SIMULATOR};

const TOPIC: &[u8] = b"sensors/temp";
const PAYLOAD: &[u8] = b"0123456789abcdef0123456789abcdef";
/// No step of the sketch needs nearly so many calls to the board.
const MOST_HOOKS: usize = 100_000;

/// `sketch` and `bare` are this crate's builds of those two sketches.
pub fn measure(sketch: &Path, bare: &Path) -> Result<Vec<Figure>> {
    // SAFETY: such a build has the simulator beside it. The chip keeps the library in its memory.
    let cpu = unsafe { Cpu::new(&sketch.with_file_name(SIMULATOR)) }?;
    let (firmware, bare) = (Firmware::read(sketch)?, Firmware::read(bare)?);
    let flash = |it: &Firmware| (it.text.len() + it.data.len()) as u64;
    let added_flash = flash(&firmware).saturating_sub(flash(&bare));
    let heap_start = firmware.address("_end")?;
    let added_ram = heap_start.saturating_sub(bare.address("_end")?);
    let (stack_top, heap_end) = (firmware.address("__stack")?, firmware.address("__brkval").ok());

    let traps = trap::find(&firmware, &trap::HOOKS);
    let mut chip = Chip::new(cpu, firmware, &traps, MOST_STACK as u16)?;
    let ram = RAM_START..chip.spare().end;
    chip.shadow.uses[ram].fill(Use::Ram);
    let mut run = Run {
        chip,
        heap_end,
        highest_heap: 0,
        now: 0,
        input: VecDeque::new(),
        sent: Vec::new(),
        is_open: false,
    };
    run.step("start")?;
    let connect = run.step("connect")?;
    run.step("subscribe")?;
    run.sent.clear();
    let publish = run.step("publish")?;
    ensure!(run.sent == message(), "a plain sketch does not publish its message");
    run.input.extend(message());
    let receive = run.step("receive")?;

    let figure = |name, value, unit| Figure { name, value, unit };
    Ok(vec![
        figure("flash", added_flash, "bytes"),
        figure("static RAM", added_ram.into(), "bytes"),
        figure("peak heap", u32::from(run.highest_heap).saturating_sub(heap_start).into(), "bytes"),
        figure("deepest stack", (stack_top - u32::from(run.chip.lowest_stack)).into(), "bytes"),
        figure("connect", connect, "cycles"),
        figure("publish", publish, "cycles"),
        figure("receive", receive, "cycles"),
    ])
}

fn message() -> Vec<u8> {
    let length = (2 + TOPIC.len() + PAYLOAD.len()) as u8;
    [&[0x30, length, 0, TOPIC.len() as u8], TOPIC, PAYLOAD].concat()
}

/// The chip, on a network that takes no time and a broker that agrees to everything.
struct Run {
    chip: Chip,
    /// The variable in which the allocator keeps the end of its heap, if it is linked.
    heap_end: Option<u32>,
    highest_heap: u16,
    now: u32,
    input: VecDeque<u8>,
    /// Since the last answer.
    sent: Vec<u8>,
    is_open: bool,
}

impl Run {
    /// Runs to the next pause, and gives the cycles that this took.
    fn step(&mut self, name: &str) -> Result<u64> {
        let began = self.chip.cpu.cycles();
        for _ in 0..MOST_HOOKS {
            let trap = self
                .advance()
                .map_err(|it| anyhow!("a plain sketch fails to {name}: {}", it.summary))?;
            if trap == Trap::Pause {
                return Ok(self.chip.cpu.cycles() - began);
            }
        }
        bail!("a plain sketch fails to {name}: it waits without end")
    }

    fn advance(&mut self) -> Checked<Trap> {
        let trap = self.chip.run(|cpu, is_unwinding| {
            // Anywhere else, half of the variable may have been written.
            let end = self.heap_end.filter(|_| is_unwinding).map_or(0, |at| cpu.word(at as usize));
            self.highest_heap = self.highest_heap.max(end);
        })?;
        let [_, second, third] = [0, 1, 2].map(|index| self.chip.argument(index));
        let code = |byte: Option<u8>| byte.map_or(u16::MAX, u16::from);
        let result = match trap {
            Trap::Millis => {
                self.chip.give_long(self.now);
                return Ok(trap);
            }
            Trap::Delay => {
                self.now = self.now.wrapping_add(self.chip.long_argument(0));
                0
            }
            Trap::Connect | Trap::Stop => {
                self.is_open = trap == Trap::Connect;
                1
            }
            Trap::Connected => self.is_open.into(),
            Trap::Write => self.take(self.chip.read(second, third.into())?.to_vec()),
            Trap::WriteByte => self.take(vec![second as u8]),
            Trap::Available => self.input.len() as u16,
            Trap::Read => code(self.input.pop_front()),
            Trap::Peek => code(self.input.front().copied()),
            Trap::ReadBlock => {
                let bytes = Vec::from_iter(self.input.drain(..self.input.len().min(third.into())));
                self.chip.write(second, &bytes)?;
                bytes.len() as u16
            }
            _ => 0,
        };
        self.chip.give(result);
        Ok(trap)
    }

    /// Answers a CONNECT or a SUBSCRIBE once it is whole. Both are shorter than 128 bytes.
    fn take(&mut self, bytes: Vec<u8>) -> u16 {
        self.sent.extend(&bytes);
        let is_whole =
            self.sent.get(1).is_some_and(|length| self.sent.len() == 2 + usize::from(*length));
        let answer = match self.sent[..] {
            [0x10, ..] if is_whole => vec![0x20, 2, 0, 0],
            [0x82, _, high, low, ..] if is_whole => vec![0x90, 3, high, low, 0],
            _ => return bytes.len() as u16,
        };
        self.input.extend(answer);
        self.sent.clear();
        bytes.len() as u16
    }
}
