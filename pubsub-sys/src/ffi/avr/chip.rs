//! A processor that runs a firmware, and checks each load, store and jump before it happens.

use std::fmt::Write;
use std::ops::Range;

use anyhow::{Result, ensure};

use super::code::{Check, Code, Step, Z};
use super::cpu::{Cpu, FLASH_SIZE};
use super::fault::{Checked, Fault, Kind, fault};
use super::firmware::Firmware;
use super::shadow::{Shadow, Use};
use super::trap::Trap;

/// Below it are the registers, where a NULL pointer points.
pub const RAM_START: usize = 0x100;
/// The registers that the core reaches through pointers: the pins', and the serial port's.
const PINS: Range<u16> = 0x23..0x2c;
const SERIAL: Range<u16> = 0xc0..0xc7;
const SERIAL_STATUS: u16 = 0xc0;
const SERIAL_DATA: u16 = 0xc6;
/// The status of a port that has sent everything.
const SERIAL_IDLE: u8 = 0x60;

/// Code that runs for this long without a call to the board has hung. It is 2 s at 16 MHz.
const MOST_CYCLES: u64 = 32_000_000;
/// Room for the pushes between two checks of the stack pointer.
const STACK_MARGIN: u16 = 64;

/// Two bytes of the stack that only a pop or a return may use.
struct Saved {
    address: u16,
    /// For a return address, that of the call.
    call: Option<u32>,
}

pub struct Chip {
    pub cpu: Cpu,
    pub shadow: Shadow,
    pub firmware: Firmware,
    /// What has been written to the serial port.
    pub printed: Vec<u8>,
    pub lowest_stack: u16,
    code: Code,
    /// The constants in flash end here.
    constants_end: usize,
    stack: Range<u16>,
    /// Innermost last.
    saved: Vec<Saved>,
    /// The addresses of `psc_pause` and `psc_return`.
    pause: u32,
    plain_return: u32,
}

impl Chip {
    /// It is at its reset, with its variables and a stack of `stack_size` usable, and no heap.
    pub fn new(
        mut cpu: Cpu,
        firmware: Firmware,
        traps: &[(u32, Trap)],
        stack_size: u16,
    ) -> Result<Self> {
        let address = |name| firmware.address(name);
        let image = [&firmware.text[..], &firmware.data].concat();
        let (variables, stack_end) =
            (RAM_START..address("_end")? as usize, address("__stack")? + 1);
        ensure!(image.len() <= FLASH_SIZE, "the library is too large for an AVR's flash");
        ensure!(
            variables.end + usize::from(stack_size) < stack_end as usize,
            "the library's variables are too large for an AVR's RAM"
        );
        cpu.flash_mut()[..image.len()].copy_from_slice(&image);
        cpu.store(RAM_START, &firmware.data);
        cpu.jump(address("__init")?);

        let (start, end) = (address("__init")?, firmware.text.len() as u32);
        let hole =
            address("psc_flash_start").unwrap_or(end)..address("psc_flash_end").unwrap_or(end);
        let mut shadow = Shadow::new();
        shadow.uses[variables].fill(Use::Ram);
        let stack = stack_end as u16 - stack_size..stack_end as u16;
        shadow.uses[stack.start.into()..stack.end.into()].fill(Use::Stack);
        Ok(Self {
            code: Code::new(&firmware, &[start..hole.start, hole.end..end], traps),
            constants_end: if hole.is_empty() { image.len() } else { start as usize },
            pause: address("psc_pause")?,
            plain_return: address("psc_return")?,
            stack,
            lowest_stack: u16::MAX,
            printed: Vec::new(),
            saved: Vec::new(),
            cpu,
            shadow,
            firmware,
        })
    }

    /// The addresses that neither a variable, a constant nor the stack has.
    pub fn spare(&self) -> Range<usize> {
        let variables_end = self.firmware.address("_end").map_or(RAM_START, |end| end as usize);
        variables_end.max(self.constants_end)..self.stack.start.into()
    }

    /// So that what an unset local variable holds does not depend on an earlier sketch.
    pub fn fill_free_stack(&mut self, fill: u8) {
        let free = self.stack.start.into()..=self.cpu.stack().into();
        self.cpu.ram_mut()[free].fill(fill);
    }

    /// Runs to the next trap. `watch` is shown the processor often, and told if a function is ending.
    #[inline(always)]
    pub fn run(&mut self, mut watch: impl FnMut(&Cpu, bool)) -> Checked<Trap> {
        let deadline = self.cpu.cycles() + MOST_CYCLES;
        while self.cpu.cycles() < deadline {
            let step = self.code.0.get(self.cpu.pc() as usize / 2);
            let Some(&Step { check, cycles, .. }) = step else {
                return self.wild_jump(self.cpu.pc());
            };
            watch(&self.cpu, check == Check::Unwind);
            match check {
                Check::Nothing => {}
                Check::Load { pointer, offset } => self.access(pointer, offset, false)?,
                Check::Store { pointer, offset } => self.access(pointer, offset, true)?,
                Check::Register { address: ..32, stored } => {
                    return null_access(0, 0, stored.is_some());
                }
                Check::Register { address, stored } => self.use_peripheral(address.into(), stored),
                Check::LoadFlash => self.load_flash()?,
                Check::SaveFramePointer => self.save(self.cpu.stack(), None)?,
                Check::Unwind => self.unwind(),
                Check::SetStack(low) => {
                    let high = self.cpu.stack() & 0xff00;
                    self.reach(high | u16::from(self.cpu.ram()[usize::from(low)]))?
                }
                Check::Call => self.save_return()?,
                Check::IndirectCall => {
                    self.follow_pointer(true).and_then(|()| self.save_return())?
                }
                Check::IndirectJump => self.follow_pointer(false)?,
                Check::Trap(trap) => return Ok(trap),
                Check::Fatal => return self.fatal(),
                Check::NotCode => return self.wild_jump(self.cpu.pc()),
            }
            self.cpu.run(cycles);
        }
        let detail = format_args!(
            "{MOST_CYCLES} cycles without a call to the network, the clock or the heap"
        );
        fault(Kind::Hang, "an endless loop", detail)
    }

    /// An argument, from 0, of the function that trapped. None before it may have over 16 bits.
    #[inline]
    pub fn argument(&self, index: usize) -> u16 {
        self.cpu.word(24 - 2 * index)
    }

    /// The same, for one of 32 bits.
    pub fn long_argument(&self, index: usize) -> u32 {
        u32::from(self.argument(index)) << 16 | u32::from(self.argument(index + 1))
    }

    /// Returns from the function that trapped.
    #[inline]
    pub fn give(&mut self, result: u16) {
        self.cpu.store(24, &result.to_le_bytes());
        self.cpu.jump(self.plain_return);
    }

    #[inline]
    pub fn give_long(&mut self, result: u32) {
        self.cpu.store(22, &result.to_le_bytes());
        self.cpu.jump(self.plain_return);
    }

    /// Begins a call of a function that takes a reference to these bytes. It ends in [`Trap::Pause`],
    /// and then the bytes must be taken off the stack.
    pub fn call(&mut self, function: u16, argument: &[u8]) -> Checked {
        let start = self.cpu.stack().wrapping_sub(argument.len() as u16 - 1);
        self.save(start.wrapping_sub(2), None)?;
        self.cpu.store(start.into(), argument);
        self.cpu.store(usize::from(start) - 2, &((self.pause / 2) as u16).to_be_bytes());
        self.cpu.set_stack(start - 3);
        self.cpu.store(24, &start.to_le_bytes());
        self.cpu.jump(u32::from(function) * 2);
        Ok(())
    }

    /// Bytes of RAM, as if the chip read them.
    pub fn read(&self, start: u16, size: usize) -> Checked<&[u8]> {
        self.check_all(start, size, false)?;
        Ok(&self.cpu.ram()[start.into()..][..size])
    }

    pub fn read_text(&self, start: u16) -> Checked<&[u8]> {
        let rest = &self.cpu.ram()[start.into()..];
        let length = rest.iter().position(|byte| *byte == 0).unwrap_or(rest.len());
        Ok(&self.read(start, length + 1)?[..length])
    }

    pub fn write(&mut self, start: u16, bytes: &[u8]) -> Checked {
        self.check_all(start, bytes.len(), true)?;
        self.cpu.store(start.into(), bytes);
        Ok(())
    }

    /// The fault, and the calls that led to it, as a sanitizer lists them.
    pub fn report(&self, fault: &Fault) -> String {
        let pc = self.cpu.pc();
        let is_own =
            |step: &Step| !matches!(step.check, Check::Trap(_) | Check::Fatal | Check::NotCode);
        let innermost = self.code.0.get(pc as usize / 2).is_some_and(is_own).then_some(pc);
        let calls = self.saved.iter().rev().filter_map(|saved| saved.call);
        // The C library has no lines to show, and `main` only waits for the host.
        let is_cpp = |address: &u32| self.firmware.function_at(*address).1.starts_with("_Z");
        let mut report = format!("{fault}\n");
        for (depth, address) in innermost.into_iter().chain(calls).filter(is_cpp).enumerate() {
            let path = self.firmware.path.display();
            let _ = writeln!(report, "    #{depth} {address:#x} ({path}+{address:#x})");
        }
        report
    }

    #[inline(always)]
    fn is_usable(&self, address: u16) -> bool {
        match self.shadow.uses[usize::from(address)] {
            Use::Ram => true,
            Use::Stack => address > self.cpu.stack(),
            _ => false,
        }
    }

    /// The last address is never usable, so no range gets past it.
    fn check_all(&self, start: u16, size: usize, stores: bool) -> Checked {
        let bad = (start..=u16::MAX).take(size).find(|address| !self.is_usable(*address));
        bad.map_or(Ok(()), |address| self.bad_access(start, address, stores))
    }

    #[inline(always)]
    fn access(&mut self, pointer: u8, offset: i8, stores: bool) -> Checked {
        let base = self.cpu.word(pointer.into());
        let address = base.wrapping_add_signed(offset.into());
        if self.is_usable(address) { Ok(()) } else { self.unusual_access(base, address, stores) }
    }

    #[cold]
    fn unusual_access(&mut self, base: u16, address: u16, stores: bool) -> Checked {
        if base != address || !(PINS.contains(&address) || SERIAL.contains(&address)) {
            return self.bad_access(base, address, stores);
        }
        let opcode = &self.firmware.text[self.cpu.pc() as usize..];
        self.use_peripheral(address, stores.then_some(opcode[0] >> 4 | (opcode[1] & 1) << 4));
        Ok(())
    }

    /// `stored` is the register that is written there. Only the serial port does anything.
    fn use_peripheral(&mut self, address: u16, stored: Option<u8>) {
        match (address, stored) {
            (SERIAL_STATUS, None) => self.cpu.store(address.into(), &[SERIAL_IDLE]),
            (SERIAL_DATA, Some(register)) => {
                self.printed.push(self.cpu.ram()[usize::from(register)])
            }
            _ => {}
        }
    }

    #[cold]
    fn bad_access(&self, base: u16, address: u16, stores: bool) -> Checked {
        let place = self.shadow.heap.locate(address.into());
        let (kind, error) = match self.shadow.uses[usize::from(address)] {
            _ if usize::from(address) < RAM_START => return null_access(base, address, stores),
            Use::Freed => (Kind::Memory, "heap-use-after-free"),
            Use::Flash => (Kind::Memory, "an address in flash used as one in RAM"),
            Use::Saved => (Kind::Memory, "stack-buffer-overflow"),
            Use::Stack => (Kind::Memory, "stack-use-after-return"),
            _ if place.is_some() => (Kind::Memory, "heap-buffer-overflow"),
            _ => (Kind::Crash, "a wild pointer"),
        };
        let place = place.map(|place| format!(" is {place}")).unwrap_or_default();
        fault(
            kind,
            format_args!("{error}, {}", verb(stores)),
            format_args!("address {address:#06x}{place}"),
        )
    }

    fn load_flash(&self) -> Checked {
        let address = usize::from(self.cpu.word(Z.into()));
        let error = match self.shadow.uses[address] {
            Use::Flash => return Ok(()),
            _ if address == 0 => return null_access(0, 0, false),
            _ if address < self.constants_end => return Ok(()),
            Use::Ram | Use::Stack => "an address in RAM used as one in flash",
            _ => "a read of flash outside any constant",
        };
        let place = self.shadow.heap.locate(address).map(|place| format!(" is {place}"));
        fault(
            Kind::Memory,
            error,
            format_args!("address {address:#06x}{}", place.unwrap_or_default()),
        )
    }

    #[inline(always)]
    fn save_return(&mut self) -> Checked {
        self.save(self.cpu.stack().wrapping_sub(1), Some(self.cpu.pc()))
    }

    #[inline(always)]
    fn save(&mut self, address: u16, call: Option<u32>) -> Checked {
        self.reach(address.wrapping_sub(1))?;
        self.shadow.uses[address.into()..][..2].fill(Use::Saved);
        self.saved.push(Saved { address, call });
        Ok(())
    }

    #[inline(always)]
    fn unwind(&mut self) {
        let stack = self.cpu.stack();
        self.lowest_stack = self.lowest_stack.min(stack);
        while let Some(saved) = self.saved.pop_if(|saved| saved.address - 1 <= stack) {
            self.shadow.uses[saved.address.into()..][..2].fill(Use::Stack);
        }
    }

    /// The stack pointer is about to be this.
    #[inline(always)]
    fn reach(&mut self, stack: u16) -> Checked {
        self.lowest_stack = self.lowest_stack.min(stack);
        if (self.stack.start + STACK_MARGIN..self.stack.end).contains(&stack) {
            return Ok(());
        }
        fault(
            Kind::Crash,
            "stack-overflow",
            format_args!("the stack has {} bytes", self.stack.len()),
        )
    }

    /// A pointer may lead only to a function. The compiler's own routines also jump into one.
    fn follow_pointer(&mut self, calls: bool) -> Checked {
        let target = u32::from(self.cpu.word(Z.into())) * 2;
        let step = self.code.0.get(target as usize / 2);
        let is_code = step.is_some_and(|step| step.check != Check::NotCode);
        let is_allowed = step.is_some_and(|step| step.starts_function)
            || !calls && self.firmware.function_at(self.cpu.pc()).1.starts_with("__");
        if is_code && is_allowed { Ok(()) } else { self.wild_jump(target) }
    }

    fn wild_jump<T>(&self, target: u32) -> Checked<T> {
        fault(
            Kind::Crash,
            "a wild jump",
            format_args!("no function is at the pointer {:#06x}", target / 2),
        )
    }

    fn fatal(&self) -> Checked<Trap> {
        let (_, name) = self.firmware.function_at(self.cpu.pc());
        let Some(error) = name.strip_prefix("__ubsan_handle_") else {
            return fault(Kind::Crash, "abort() or exit()", "a real chip stops here for good");
        };
        let error = error.trim_end_matches("_abort").replace('_', " ");
        fault(Kind::Memory, format_args!("undefined behaviour, {error}"), "an int has 16 bits here")
    }
}

fn verb(stores: bool) -> &'static str {
    if stores { "WRITE" } else { "READ" }
}

/// On the host UBSan reports a pointer that is NULL, and one that is only near it crashes.
fn null_access<T>(base: u16, address: u16, stores: bool) -> Checked<T> {
    let kind = if base == 0 { Kind::Memory } else { Kind::Crash };
    let detail = format_args!("address {address:#06x} is that of a register");
    fault(kind, format_args!("a NULL pointer, {}", verb(stores)), detail)
}
