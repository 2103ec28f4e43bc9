//! The calls that come back from C++. Each is `extern "C"`, so a panic in one aborts the process
//! and never unwinds through the library.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::ptr;
use std::rc::Rc;

use super::abi::{assert_layout, bytes};
use super::arguments::Blocks;
use super::heap::Heap;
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
}

/// All that the hooks serve one client with.
pub struct Services {
    pub host: Rc<dyn Host>,
    pub heap: RefCell<Heap>,
    pub blocks: Blocks,
    draws: Cell<u64>,
    last_block_read: RefCell<Vec<u8>>,
}

impl Services {
    pub fn new(host: Rc<dyn Host>) -> Self {
        let (heap, blocks, draws, last_block_read) = Default::default();
        Self { host, heap, blocks, draws, last_block_read }
    }

    /// What `read(buffer, size)` gives, and where the bytes are until the next one.
    fn read_block(&self, transport: u8, size: usize) -> (c_int, *const u8) {
        match self.host.read_block(transport, size) {
            Ok(block) => {
                let kept = &mut *self.last_block_read.borrow_mut();
                *kept = block;
                (kept.len() as c_int, kept.as_ptr())
            }
            Err(code) => (code, ptr::null()),
        }
    }

    /// The sequence is the same for every client.
    fn random(&self) -> u32 {
        xxhash_rust::xxh3::xxh3_64(&self.draws.replace(self.draws.get() + 1).to_le_bytes()) as u32
    }
}

struct Caller<'a>(&'a Services, &'a dyn Fn(Delivery));

thread_local! {
    /// Whose call this thread is in: `millis()` and `malloc()` carry no context.
    static CALLER: Cell<*const Caller<'static>> = const { Cell::new(ptr::null()) };
}

/// Runs `enter`, during which messages go to `deliver`.
pub fn serving<T>(services: &Services, deliver: &dyn Fn(Delivery), enter: impl FnOnce() -> T) -> T {
    let caller = Caller(services, deliver);
    let outer = CALLER.replace(ptr::from_ref(&caller).cast());
    let result = enter();
    CALLER.set(outer);
    result
}

/// Gives `None` outside any call, as in the library's static destructors.
fn with_caller<T>(serve: impl FnOnce(&Caller) -> T) -> Option<T> {
    // SAFETY: the pointer is set only while `serving` holds what it points to.
    unsafe { CALLER.get().as_ref() }.map(serve)
}

fn with_host<T: Default>(serve: impl FnOnce(&dyn Host) -> T) -> T {
    with_caller(|caller| serve(&*caller.0.host)).unwrap_or_default()
}

fn with_heap<T>(serve: impl FnOnce(&mut Heap) -> T) -> Option<T> {
    with_caller(|caller| serve(&mut caller.0.heap.borrow_mut()))
}

/// Declares the table in the order of `abi.h`, and fills it.
macro_rules! hooks {
    ($($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? = $body:expr;)*) => {
        #[repr(C)]
        pub struct Hooks { $($name: unsafe extern "C" fn($($type),*) $(-> $result)?,)* }

        pub static HOOKS: Hooks = Hooks { $($name: {
            unsafe extern "C" fn hook($($argument: $type),*) $(-> $result)? { $body }
            hook
        },)* };
    };
}

// SAFETY: the glue has touched every byte that it points to, and `arrived` is a variable of its own.
hooks! {
    millis() -> u64 = with_host(|host| host.millis());
    delay(ms: u64) = with_host(|host| host.delay(ms));
    yield_now() = with_host(|host| host.yield_now());
    delay_microseconds(time: u32) = with_host(|host| host.delay_microseconds(time));
    random() -> u32 = with_caller(|caller| caller.0.random()).unwrap_or(0);
    connect(transport: u8, name: *const u8, size: usize, port: u16) -> c_int =
        with_host(|host| host.connect(transport, &String::from_utf8_lossy(unsafe { bytes(name, size) }), port));
    write(transport: u8, start: *const u8, size: usize) -> usize =
        with_host(|host| host.write(transport, unsafe { bytes(start, size) }));
    available(transport: u8) -> c_int = with_host(|host| host.available(transport));
    read(transport: u8) -> c_int = with_caller(|caller| caller.0.host.read(transport)).unwrap_or(-1);
    read_block(transport: u8, size: usize, arrived: *mut *const u8) -> c_int = {
        let (count, start) = with_caller(|caller| caller.0.read_block(transport, size)).unwrap_or((-1, ptr::null()));
        unsafe { arrived.write(start) };
        count
    };
    peek(transport: u8) -> c_int = with_caller(|caller| caller.0.host.peek(transport)).unwrap_or(-1);
    flush(transport: u8) = with_host(|host| host.flush(transport));
    stop(transport: u8) = with_host(|host| host.stop(transport));
    connected(transport: u8) -> bool = with_host(|host| host.connected(transport));
    stream_write(start: *const u8, size: usize) -> usize = with_host(|host| host.stream_write(unsafe { bytes(start, size) }));
    message(topic: *const u8, payload: *mut u8, length: u64) =
        _ = with_caller(|Caller(_, deliver)| deliver(Delivery { topic, payload, length }));
    flash(address: *const u8) -> *const u8 = with_caller(|caller| caller.0.blocks.translate(address)).unwrap_or(address);
    may_allocate(old: *const u8, size: usize) -> bool = with_heap(|heap| heap.may_allocate(old.addr(), size)).unwrap_or(true);
    allocated(old: *const u8, block: *const u8, size: usize) = _ = with_heap(|heap| heap.allocated(old.addr(), block.addr(), size));
    freed(block: *const u8) = _ = with_heap(|heap| heap.freed(block.addr()));
    second_message() = with_host(|host| host.second_message());
}

assert_layout!(Hooks, 168, connect 40 read 64 connected 104 message 120 freed 152);
