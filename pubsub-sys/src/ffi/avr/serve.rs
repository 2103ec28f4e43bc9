//! Does the work of the functions that trap.

use super::chip::Chip;
use super::fault::{Checked, Kind, fault};
use super::shadow::{Owner, Use};
use super::trap::Trap;
use crate::ffi::hooks::{Caller, Hook};
use crate::ffi::message::Delivery;

/// What a new block holds, as under ASan.
const UNSET: u8 = 0xbe;

/// Why the chip needs more than a hook.
pub enum Stop {
    Paused,
    /// The callback may call the library again.
    Message(Delivery),
    /// An allocation has failed for want of room.
    OutOfMemory,
}

/// There is no caller while static constructors run.
pub fn run(chip: &mut Chip, caller: Option<&Caller>) -> Checked<Stop> {
    let serve = |hook: Hook| match (caller, hook) {
        (Some(caller), hook) => caller.serve(hook),
        (None, Hook::MayAllocate { .. }) => 1,
        (None, _) => 0,
    };
    loop {
        let trap = chip.run(|_, _| ())?;
        let [first, second, third] = [0, 1, 2].map(|index| chip.argument(index));
        let transport = first as u8;
        let result = match trap {
            Trap::Pause => return Ok(Stop::Paused),
            Trap::Message => {
                let length = chip.long_argument(2).into();
                return Ok(Stop::Message(Delivery {
                    topic: first.into(),
                    payload: second.into(),
                    length,
                }));
            }
            Trap::Millis => {
                chip.give_long(serve(Hook::Millis) as u32);
                continue;
            }
            Trap::Delay => serve(Hook::Delay(chip.long_argument(0).into())),
            Trap::DelayMicroseconds => serve(Hook::DelayMicroseconds(first.into())),
            Trap::Yield => serve(Hook::Yield),
            Trap::Connect => {
                serve(Hook::Connect { transport, host: chip.read_text(second)?, port: third })
            }
            Trap::Write => {
                serve(Hook::Write { transport, bytes: chip.read(second, third.into())? })
            }
            Trap::WriteByte => serve(Hook::Write { transport, bytes: &[second as u8] }),
            Trap::Available => serve(Hook::Available { transport }).min(i16::MAX.into()),
            Trap::Read => serve(Hook::Read { transport }),
            Trap::ReadBlock => {
                // The count must fit in an int.
                let (size, mut bytes) = (third.min(i16::MAX as u16).into(), Vec::new());
                let count = serve(Hook::ReadBlock { transport, size, arrived: &mut bytes });
                chip.write(second, &bytes)?;
                count
            }
            Trap::Peek => serve(Hook::Peek { transport }),
            Trap::Flush => serve(Hook::Flush { transport }),
            Trap::Stop => serve(Hook::Stop { transport }),
            Trap::Connected => serve(Hook::Connected { transport }),
            Trap::StreamWrite => serve(Hook::StreamWrite(chip.read(first, second.into())?)),
            Trap::SecondMessage => serve(Hook::SecondMessage),
            Trap::Free => {
                size_of_own(chip, first)?;
                chip.shadow.free(first.into());
                serve(Hook::Freed(first.into()))
            }
            Trap::Malloc | Trap::Realloc => {
                let (old, size) = if trap == Trap::Malloc { (0, first) } else { (first, second) };
                let Some(block) = reallocate(chip, old, size.into(), &serve)? else {
                    chip.give(0);
                    return Ok(Stop::OutOfMemory);
                };
                block as i64
            }
        };
        chip.give(result as u16);
    }
}

/// Gives 0 if the case makes it fail, and `None` if there is no room. A block always moves, so
/// that a pointer into the old one shows.
fn reallocate(
    chip: &mut Chip,
    old: u16,
    size: usize,
    serve: &impl Fn(Hook) -> i64,
) -> Checked<Option<usize>> {
    let (replaced, kept) = (old.into(), size_of_own(chip, old)?.min(size));
    if serve(Hook::MayAllocate { replaced, size }) == 0 {
        return Ok(Some(0));
    }
    let Some(block) = chip.shadow.allocate(size, Owner::Library, Use::Ram) else { return Ok(None) };
    let (ram, old) = (chip.cpu.ram_mut(), usize::from(old));
    ram[block..block + size].fill(UNSET);
    ram.copy_within(old..old + kept, block);
    chip.shadow.free(old);
    serve(Hook::Allocated { replaced, block: block as u64, size });
    Ok(Some(block))
}

/// Of a block that the library gives back, which may be NULL.
fn size_of_own(chip: &Chip, start: u16) -> Checked<usize> {
    let error = match chip.shadow.heap.block(start.into()) {
        _ if start == 0 => return Ok(0),
        Some(block) if block.owner == Owner::Library => return Ok(block.size),
        Some(block) if block.owner == Owner::Nobody => "attempting double-free",
        _ => "attempting free of what the library did not allocate",
    };
    fault(Kind::Memory, error, format_args!("address {start:#06x}"))
}
