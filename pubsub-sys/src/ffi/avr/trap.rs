//! The functions at which the simulator stops, for the host to do their work.

use super::firmware::Firmware;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    Millis,
    Delay,
    DelayMicroseconds,
    Yield,
    Connect,
    Write,
    WriteByte,
    Available,
    Read,
    ReadBlock,
    Peek,
    Flush,
    Stop,
    Connected,
    StreamWrite,
    Message,
    SecondMessage,
    /// The sketch waits for the host, or a function that the host called has returned.
    Pause,
    Malloc,
    Realloc,
    Free,
}

/// Those of `cpp/avr/hooks.cpp`.
pub const HOOKS: [(&str, Trap); 18] = [
    ("millis", Trap::Millis),
    ("delay", Trap::Delay),
    ("delayMicroseconds", Trap::DelayMicroseconds),
    ("yield", Trap::Yield),
    ("psc_connect", Trap::Connect),
    ("psc_write", Trap::Write),
    ("psc_write_byte", Trap::WriteByte),
    ("psc_available", Trap::Available),
    ("psc_read", Trap::Read),
    ("psc_read_block", Trap::ReadBlock),
    ("psc_peek", Trap::Peek),
    ("psc_flush", Trap::Flush),
    ("psc_stop", Trap::Stop),
    ("psc_connected", Trap::Connected),
    ("psc_stream_write", Trap::StreamWrite),
    ("psc_message", Trap::Message),
    ("psc_second_message", Trap::SecondMessage),
    ("psc_pause", Trap::Pause),
];

/// Those of avr-libc, on which `new`, `calloc` and `strdup` are built.
pub const ALLOCATOR: [(&str, Trap); 3] =
    [("malloc", Trap::Malloc), ("realloc", Trap::Realloc), ("free", Trap::Free)];

/// The addresses of those that were linked.
pub fn find(firmware: &Firmware, named: &[(&str, Trap)]) -> Vec<(u32, Trap)> {
    named.iter().filter_map(|(name, trap)| Some((firmware.address(name).ok()?, *trap))).collect()
}
