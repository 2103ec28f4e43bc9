//! The table that the glue calls. Each hook is `extern "C"`, so a panic in one aborts the process
//! and never unwinds through the library.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::ptr;

use super::abi::{assert_layout, bytes};
use super::pointer;
use crate::ffi::hooks::{Caller, Hook, Hook::*};
use crate::ffi::message::Delivery;

thread_local! {
    /// Whose call this thread is in: `millis()` and `malloc()` carry no context.
    static CALLER: Cell<*const Caller<'static>> = const { Cell::new(ptr::null()) };
    /// The bytes of the last block read.
    static ARRIVED: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Runs `enter`, during which hooks go to `caller`.
pub fn serving<T>(caller: &Caller, enter: impl FnOnce() -> T) -> T {
    let outer = CALLER.replace(ptr::from_ref(caller).cast());
    let result = enter();
    CALLER.set(outer);
    result
}

#[inline(always)]
fn serve(hook: Hook) -> i64 {
    // SAFETY: the pointer is set only while `serving` holds what it points to.
    match (unsafe { CALLER.get().as_ref() }, hook) {
        (Some(caller), hook) => caller.serve(hook),
        // Outside any call, as in the library's static destructors.
        (None, MayAllocate { .. }) => 1,
        (None, Read { .. } | ReadBlock { .. } | Peek { .. }) => -1,
        (None, _) => 0,
    }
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

// SAFETY: the glue has touched every byte that it points to, and gives `read_block` a variable of its own.
hooks! {
    millis() -> u64 = serve(Millis) as u64;
    delay(ms: u64) = _ = serve(Delay(ms));
    yield_now() = _ = serve(Yield);
    delay_microseconds(time: u32) = _ = serve(DelayMicroseconds(time));
    random() -> u32 = serve(Random) as u32;
    connect(transport: u8, name: *const u8, size: usize, port: u16) -> c_int =
        serve(Connect { transport, host: unsafe { bytes(name, size) }, port }) as c_int;
    write(transport: u8, start: *const u8, size: usize) -> usize =
        serve(Write { transport, bytes: unsafe { bytes(start, size) } }) as usize;
    available(transport: u8) -> c_int = serve(Available { transport }) as c_int;
    read(transport: u8) -> c_int = serve(Read { transport }) as c_int;
    read_block(transport: u8, size: usize, start: *mut *const u8) -> c_int = ARRIVED.with_borrow_mut(|arrived| {
        let result = serve(ReadBlock { transport, size, arrived });
        unsafe { start.write(arrived.as_ptr()) };
        result as c_int
    });
    peek(transport: u8) -> c_int = serve(Peek { transport }) as c_int;
    flush(transport: u8) = _ = serve(Flush { transport });
    stop(transport: u8) = _ = serve(Stop { transport });
    connected(transport: u8) -> bool = serve(Connected { transport }) != 0;
    stream_write(start: *const u8, size: usize) -> usize = serve(StreamWrite(unsafe { bytes(start, size) })) as usize;
    message(topic: *const u8, payload: *const u8, length: u64) =
        _ = serve(Message(Delivery { topic: pointer(topic), payload: pointer(payload), length }));
    may_allocate(old: *const u8, size: usize) -> bool = serve(MayAllocate { replaced: pointer(old), size }) != 0;
    allocated(old: *const u8, block: *const u8, size: usize) =
        _ = serve(Allocated { replaced: pointer(old), block: pointer(block), size });
    freed(block: *const u8) = _ = serve(Freed(pointer(block)));
    second_message() = _ = serve(SecondMessage);
}

assert_layout!(Hooks, 160, connect 40 read 64 connected 104 message 120 freed 144);
