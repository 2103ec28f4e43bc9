//! What must be checked before each instruction of a firmware runs. It is worked out once.

use std::ops::Range;

use super::firmware::Firmware;
use super::trap::Trap;

const X: u8 = 26;
const Y: u8 = 28;
pub const Z: u8 = 30;

const PUSH_R1: u16 = 0x921f;
const PUSH_R28: u16 = 0x93cf;
const PUSH_R29: u16 = 0x93df;
const POP_R29: u16 = 0x91df;
const IN_R28_SPL: u16 = 0xb7cd;
/// `rcall .+0`, with which the compiler takes two bytes of stack.
const RESERVE: u16 = 0xd000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Nothing,
    NotCode,
    /// Through the pair of registers that begins at `pointer`.
    Load {
        pointer: u8,
        offset: i8,
    },
    Store {
        pointer: u8,
        offset: i8,
    },
    /// At a constant address below the RAM. The linker chose any other.
    Register {
        address: u8,
        stored: Option<u8>,
    },
    LoadFlash,
    /// The last push before a function's local variables, which they overflow into.
    SaveFramePointer,
    /// A pop with which the stack begins to shrink, or a return.
    Unwind,
    /// The low byte of the stack pointer, which is written last, comes from this register.
    SetStack(u8),
    Call,
    IndirectCall,
    IndirectJump,
    Trap(Trap),
    /// The entry of `abort`, `exit` or one of UBSan's handlers.
    Fatal,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub check: Check,
    /// On no path is the next check fewer cycles away.
    pub cycles: u8,
    pub starts_function: bool,
}

/// By the address in words.
pub struct Code(pub Vec<Step>);

struct Instruction {
    at: usize,
    /// The fewest that it takes.
    cycles: u8,
    /// Where it can lead, if that is known.
    next: Option<[usize; 2]>,
}

impl Code {
    /// `ranges` are the parts of the flash that hold instructions.
    pub fn new(firmware: &Firmware, ranges: &[Range<u32>], traps: &[(u32, Trap)]) -> Self {
        let (pairs, _) = firmware.text.as_chunks();
        let words: Vec<_> = pairs.iter().copied().map(u16::from_le_bytes).collect();
        let word = |at: usize| words.get(at).copied().unwrap_or(0);
        let mut steps =
            vec![Step { check: Check::NotCode, cycles: 1, starts_function: false }; words.len()];
        let mut instructions = Vec::new();
        for range in ranges {
            let mut at = range.start as usize / 2;
            while at < words.len().min(range.end as usize / 2) {
                steps[at].check =
                    check([word(at.wrapping_sub(1)), word(at), word(at + 1), word(at + 2)]);
                // What this shared prologue pushes is loaded again, and not popped.
                if steps[at].check == Check::SaveFramePointer
                    && firmware.function_at(2 * at as u32).1 == "__prologue_saves__"
                {
                    steps[at].check = Check::Nothing;
                }
                instructions.push(instruction(at, word(at), word(at + 1)));
                at += size(word(at));
            }
        }
        for address in firmware.labels.keys() {
            if let Some(step) = steps.get_mut(*address as usize / 2) {
                step.starts_function = true;
            }
        }
        let handlers =
            firmware.labels.iter().filter(|(_, name)| name.starts_with("__ubsan_handle_"));
        let ends = ["abort", "_exit"].into_iter().filter_map(|name| firmware.address(name).ok());
        let fatal = handlers.map(|(address, _)| *address).chain(ends).map(|it| (it, Check::Fatal));
        for (address, check) in
            traps.iter().map(|(at, trap)| (*at, Check::Trap(*trap))).chain(fatal)
        {
            steps[address as usize / 2].check = check;
        }
        // Each pass can only raise a bound, and leaves it true. The second follows jumps backwards.
        for Instruction { at, cycles, next } in
            instructions.iter().rev().chain(instructions.iter().rev())
        {
            let free = |at| {
                steps
                    .get(at)
                    .filter(|it: &&Step| it.check == Check::Nothing)
                    .map_or(0, |it| it.cycles)
            };
            let beyond = next.map_or(0, |[one, other]| free(one).min(free(other)));
            steps[*at].cycles = cycles.saturating_add(beyond);
        }
        Self(steps)
    }
}

fn is_direct_access(opcode: u16) -> bool {
    opcode & 0xfc0f == 0x9000
}

/// `jmp` or `call`.
fn is_far(opcode: u16) -> bool {
    opcode & 0xfe0c == 0x940c
}

fn is_pop(opcode: u16) -> bool {
    opcode & 0xfe0f == 0x900f
}

/// In words.
fn size(opcode: u16) -> usize {
    1 + usize::from(is_direct_access(opcode) || is_far(opcode))
}

/// The encodings are those of Microchip's AVR Instruction Set Manual.
fn check([before, opcode, after, then]: [u16; 4]) -> Check {
    let (stores, register) = (opcode & 0x0200 != 0, (opcode >> 4 & 0x1f) as u8);
    let access = |pointer, offset| match stores {
        true => Check::Store { pointer, offset },
        false => Check::Load { pointer, offset },
    };
    let opens_frame =
        after == IN_R28_SPL || after == RESERVE || (after, then) == (PUSH_R1, IN_R28_SPL);
    match opcode {
        PUSH_R29 if before == PUSH_R28 && opens_frame => Check::SaveFramePointer,
        _ if opcode == POP_R29 || is_pop(opcode) && !is_pop(before) => Check::Unwind,
        0x9508 | 0x9518 => Check::Unwind,
        0x9509 => Check::IndirectCall,
        0x9409 => Check::IndirectJump,
        0x95c8 => Check::LoadFlash,
        0xd000..=0xdfff if opcode != RESERVE => Check::Call,
        _ if is_far(opcode) && opcode & 2 != 0 => Check::Call,
        _ if opcode & 0xfe0f == 0xbe0d => Check::SetStack(register),
        _ if opcode & 0xd000 == 0x8000 => {
            let offset = opcode >> 8 & 0x20 | opcode >> 7 & 0x18 | opcode & 7;
            access(if opcode & 8 == 0 { Z } else { Y }, offset as i8)
        }
        0x9000..=0x93ff => match (opcode & 0xf, u8::try_from(after)) {
            (0x0, Ok(address)) => Check::Register { address, stored: stores.then_some(register) },
            (0x1, _) => access(Z, 0),
            (0x2, _) => access(Z, -1),
            (0x4 | 0x5, _) => Check::LoadFlash,
            (0x9, _) => access(Y, 0),
            (0xa, _) => access(Y, -1),
            (0xc | 0xd, _) => access(X, 0),
            (0xe, _) => access(X, -1),
            _ => Check::Nothing,
        },
        _ => Check::Nothing,
    }
}

fn instruction(at: usize, opcode: u16, after: u16) -> Instruction {
    let following = at + size(opcode);
    // A signed field of `bits` bits, that many from the low end.
    let relative = |bits: u32, from: u32| {
        following.wrapping_add_signed(((opcode << (16 - bits - from)) as i16 >> (16 - bits)).into())
    };
    let skips = opcode & 0xfc00 == 0x1000 || opcode & 0xfc08 == 0xfc00 || opcode & 0xfd00 == 0x9900;
    let (cycles, next) = match opcode {
        0x9508 | 0x9518 | 0x9509 | 0x9409 => (1, None),
        _ if is_far(opcode) => (3, Some([after.into(); 2])),
        0xc000..=0xdfff => (2, Some([relative(12, 0); 2])),
        0xf000..=0xf7ff => (1, Some([following, relative(7, 3)])),
        _ if skips => (1, Some([following, following + size(after)])),
        // Loads, stores, pushes, pops, and sums of words.
        0x8000..=0x93ff | 0x9600..=0x97ff | 0xa000..=0xafff => (2, Some([following; 2])),
        _ => (1, Some([following; 2])),
    };
    Instruction { at, cycles, next }
}
