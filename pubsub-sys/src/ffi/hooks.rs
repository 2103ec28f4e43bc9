//! The calls that come back from a library, and how they are served on any machine.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use mock_transport::Outlook;

use super::heap::Heap;
use super::machine::Pointer;
use super::message::{Delivery, Message};

/// The world around a client: its clock, its two transports (0 and 1), its stream and its callback.
/// A second client has transport 2. Results are those of Arduino's `Client`, codes and all.
pub trait Host {
    fn millis(&self) -> u64;
    fn delay(&self, ms: u64);
    fn yield_now(&self);
    fn delay_microseconds(&self, microseconds: u32);
    /// `host` is a name or a dotted quad. 1 is success, and a failure is 0 or a negative code.
    fn connect(&self, transport: u8, host: &str, port: u16) -> i32;
    /// May be a negative code made unsigned: a narrower board keeps the low bits.
    fn write(&self, transport: u8, bytes: &[u8]) -> usize;
    /// A count, or a negative code. A narrower board caps the count at its `INT_MAX`.
    fn available(&self, transport: u8) -> i32;
    /// A byte, or a negative code. Every code fits in 16 bits.
    fn read(&self, transport: u8) -> i32;
    /// At most `size` bytes and perhaps none, or a negative code.
    fn read_block(&self, transport: u8, size: usize) -> Result<Vec<u8>, i32>;
    fn peek(&self, transport: u8) -> i32;
    fn flush(&self, transport: u8);
    fn stop(&self, transport: u8);
    fn connected(&self, transport: u8) -> bool;
    fn stream_write(&self, bytes: &[u8]) -> usize;
    /// The sketch's callback, which may make calls on the client.
    fn message(&self, message: &Message);
    /// The second client's callback.
    fn second_message(&self) {}
    /// A transport and what lies ahead of it, for a host whose stream takes every byte. A library
    /// in another process then runs ahead. Each of its hooks is still made, in order.
    fn outlook(&self) -> Option<(u8, Outlook)> {
        None
    }
    /// Another process has run the library for this much more CPU time, and grown by so many bytes in all.
    fn charge(&self, _cpu_ms: u32, _growth: u64) {}
}

/// All that the hooks serve one client with.
pub struct Services {
    pub host: Rc<dyn Host>,
    pub heap: RefCell<Heap>,
    draws: Cell<u64>,
}

impl Services {
    pub fn new(host: Rc<dyn Host>) -> Self {
        let (heap, draws) = Default::default();
        Self { host, heap, draws }
    }

    /// The sequence is the same for every client.
    fn random(&self) -> u32 {
        xxhash_rust::xxh3::xxh3_64(&self.draws.replace(self.draws.get() + 1).to_le_bytes()) as u32
    }
}

/// One call from the library. The machine has checked every byte that it refers to.
pub enum Hook<'a> {
    Millis,
    Delay(u64),
    Yield,
    DelayMicroseconds(u32),
    Random,
    Connect {
        transport: u8,
        host: &'a [u8],
        port: u16,
    },
    Write {
        transport: u8,
        bytes: &'a [u8],
    },
    Available {
        transport: u8,
    },
    Read {
        transport: u8,
    },
    /// The machine copies the bytes that `arrived` is given to the library's buffer.
    ReadBlock {
        transport: u8,
        size: usize,
        arrived: &'a mut Vec<u8>,
    },
    Peek {
        transport: u8,
    },
    Flush {
        transport: u8,
    },
    Stop {
        transport: u8,
    },
    Connected {
        transport: u8,
    },
    StreamWrite(&'a [u8]),
    Message(Delivery),
    SecondMessage,
    /// Asks for a block that, unless that is NULL, takes the place of `replaced`.
    MayAllocate {
        replaced: Pointer,
        size: usize,
    },
    Allocated {
        replaced: Pointer,
        block: Pointer,
        size: usize,
    },
    Freed(Pointer),
}

/// Whose call a library is in.
pub struct Caller<'a> {
    pub services: &'a Services,
    pub deliver: &'a dyn Fn(Delivery),
}

impl Caller<'_> {
    /// Gives what the library's call returns, to be cut to its type, or 0.
    #[inline(always)]
    pub fn serve(&self, hook: Hook) -> i64 {
        let Services { host, heap, .. } = self.services;
        match hook {
            Hook::Millis => return host.millis() as i64,
            Hook::Delay(ms) => host.delay(ms),
            Hook::Yield => host.yield_now(),
            Hook::DelayMicroseconds(time) => host.delay_microseconds(time),
            Hook::Random => return self.services.random().into(),
            Hook::Connect { transport, host: name, port } => {
                return host.connect(transport, &String::from_utf8_lossy(name), port).into();
            }
            Hook::Write { transport, bytes } => return host.write(transport, bytes) as i64,
            Hook::Available { transport } => return host.available(transport).into(),
            Hook::Read { transport } => return host.read(transport).into(),
            Hook::ReadBlock { transport, size, arrived } => {
                let block = host.read_block(transport, size);
                let result =
                    block.as_ref().map_or_else(|code| (*code).into(), |it| it.len() as i64);
                *arrived = block.unwrap_or_default();
                return result;
            }
            Hook::Peek { transport } => return host.peek(transport).into(),
            Hook::Flush { transport } => host.flush(transport),
            Hook::Stop { transport } => host.stop(transport),
            Hook::Connected { transport } => return host.connected(transport).into(),
            Hook::StreamWrite(bytes) => return host.stream_write(bytes) as i64,
            Hook::Message(delivery) => (self.deliver)(delivery),
            Hook::SecondMessage => host.second_message(),
            Hook::MayAllocate { replaced, size } => {
                return heap.borrow_mut().may_allocate(replaced, size).into();
            }
            Hook::Allocated { replaced, block, size } => {
                heap.borrow_mut().allocated(replaced, block, size)
            }
            Hook::Freed(block) => _ = heap.borrow_mut().freed(block),
        }
        0
    }
}
