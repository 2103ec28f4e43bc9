//! The calls that come back from C++. Each is `extern "C"`, so a panic in one aborts the process
//! and never unwinds through the library.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::ptr;
use std::rc::Rc;

use super::abi::{Hooks, bytes};
use super::arguments::Blocks;
use super::heap::Heap;
use super::message::{Delivery, Message};

/// The world around a client: its clock, its two transports (0 and 1), its stream and its callback.
pub trait Host {
    fn millis(&self) -> u64;
    fn delay(&self, ms: u64);
    fn yield_now(&self);
    /// `host` is a name or a dotted quad.
    fn connect(&self, transport: u8, host: &str, port: u16) -> bool;
    fn write(&self, transport: u8, bytes: &[u8]) -> usize;
    fn available(&self, transport: u8) -> usize;
    /// A block read calls this until it has enough or gets `None`.
    fn read(&self, transport: u8) -> Option<u8>;
    fn peek(&self, transport: u8) -> Option<u8>;
    fn flush(&self, transport: u8);
    fn stop(&self, transport: u8);
    fn connected(&self, transport: u8) -> bool;
    fn stream_write(&self, bytes: &[u8]) -> usize;
    /// The sketch's callback, which may make calls on the client.
    fn message(&self, message: &Message);
}

/// All that the hooks serve one client with.
pub struct Services {
    pub host: Rc<dyn Host>,
    pub heap: RefCell<Heap>,
    pub blocks: Blocks,
    draws: Cell<u64>,
}

impl Services {
    pub fn new(host: Rc<dyn Host>) -> Self {
        let (heap, blocks, draws) = Default::default();
        Self { host, heap, blocks, draws }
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

pub static HOOKS: Hooks = Hooks {
    millis,
    delay,
    yield_now,
    random,
    connect,
    write,
    available,
    read,
    peek,
    flush,
    stop,
    connected,
    stream_write,
    message,
    flash,
    may_allocate,
    allocated,
    freed,
};

extern "C" fn millis() -> u64 {
    with_host(|host| host.millis())
}

extern "C" fn delay(ms: u64) {
    with_host(|host| host.delay(ms));
}

extern "C" fn yield_now() {
    with_host(|host| host.yield_now());
}

/// The sequence is the same for every client.
extern "C" fn random() -> u32 {
    let draw = with_caller(|Caller(services, _)| services.draws.replace(services.draws.get() + 1));
    xxhash_rust::xxh3::xxh3_64(&draw.unwrap_or(0).to_le_bytes()) as u32
}

unsafe extern "C" fn connect(transport: u8, name: *const u8, size: usize, port: u16) -> bool {
    // SAFETY: the glue has measured the name.
    let name = String::from_utf8_lossy(unsafe { bytes(name, size) });
    with_host(|host| host.connect(transport, &name, port))
}

unsafe extern "C" fn write(transport: u8, start: *const u8, size: usize) -> usize {
    // SAFETY: the glue has touched the bytes.
    with_host(|host| host.write(transport, unsafe { bytes(start, size) }))
}

extern "C" fn available(transport: u8) -> usize {
    with_host(|host| host.available(transport))
}

extern "C" fn read(transport: u8) -> c_int {
    with_host(|host| host.read(transport)).map_or(-1, c_int::from)
}

extern "C" fn peek(transport: u8) -> c_int {
    with_host(|host| host.peek(transport)).map_or(-1, c_int::from)
}

extern "C" fn flush(transport: u8) {
    with_host(|host| host.flush(transport));
}

extern "C" fn stop(transport: u8) {
    with_host(|host| host.stop(transport));
}

extern "C" fn connected(transport: u8) -> bool {
    with_host(|host| host.connected(transport))
}

unsafe extern "C" fn stream_write(start: *const u8, size: usize) -> usize {
    // SAFETY: the glue has touched the bytes.
    with_host(|host| host.stream_write(unsafe { bytes(start, size) }))
}

extern "C" fn message(topic: *const u8, payload: *mut u8, length: u64) {
    with_caller(|Caller(_, deliver)| deliver(Delivery { topic, payload, length }));
}

extern "C" fn flash(address: *const u8) -> *const u8 {
    with_caller(|caller| caller.0.blocks.translate(address)).unwrap_or(address)
}

extern "C" fn may_allocate(replaced: *const u8, size: usize) -> bool {
    with_caller(|caller| caller.0.heap.borrow_mut().may_allocate(replaced.addr(), size))
        .unwrap_or(true)
}

extern "C" fn allocated(replaced: *const u8, block: *const u8, size: usize) {
    with_caller(|caller| caller.0.heap.borrow_mut().allocated(replaced.addr(), block.addr(), size));
}

extern "C" fn freed(block: *const u8) {
    with_caller(|caller| caller.0.heap.borrow_mut().freed(block.addr()));
}
