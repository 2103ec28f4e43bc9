//! What crosses between Rust and C++. `cpp/glue/abi.h` mirrors each struct, field by field.

use std::ffi::{c_char, c_void};

#[repr(C)]
pub struct Args {
    pub client: *mut u8,
    pub other: *mut u8,
    pub name: *const u8,
    pub payload: *const u8,
    pub user: *const u8,
    pub password: *const u8,
    pub will_topic: *const u8,
    pub length: u64,
    pub number: u16,
    pub octets: [u8; 4],
    pub qos: u8,
    pub retain: bool,
    pub clean: bool,
}

pub type Function = unsafe extern "C" fn(&Args) -> i64;

#[repr(C)]
pub struct NamedFunction {
    pub name: *const c_char,
    pub function: Option<Function>,
}

#[repr(C)]
pub struct Api {
    pub entries: *const NamedFunction,
    pub entry_count: usize,
    pub client_size: usize,
    pub buffer: usize,
    pub transfer_limit: usize,
    pub keep_alive: u16,
    pub socket_timeout: u16,
    pub state_constants: [i32; 10],
}

/// `abi.h` asserts the same numbers.
macro_rules! assert_layout {
    ($type:ty, $size:literal, $($field:ident $offset:literal)*) => {
        #[cfg(target_pointer_width = "64")]
        const _: () = assert!(size_of::<$type>() == $size $(&& std::mem::offset_of!($type, $field) == $offset)*);
    };
}

pub(super) use assert_layout;

assert_layout!(Args, 80, name 16 will_topic 48 length 56 number 64 octets 66 qos 70 retain 71 clean 72);
assert_layout!(NamedFunction, 16, function 8);
assert_layout!(Api, 88, buffer 24 transfer_limit 32 keep_alive 40 socket_timeout 42 state_constants 44);

/// Declares the glue's exports, each named `psc_` and then the field's name.
macro_rules! glue {
    ($($name:ident: $type:ty,)*) => {
        pub struct Glue {
            $(pub $name: $type,)*
        }

        impl Glue {
            /// # Safety
            /// `object` was linked with this crate's glue, and is never unloaded.
            pub unsafe fn find(object: &libloading::os::unix::Library) -> Result<Self, libloading::Error> {
                // SAFETY: the types are those of the glue's definitions.
                unsafe { Ok(Self { $($name: *object.get(concat!("psc_", stringify!($name)))?,)* }) }
            }
        }
    };
}

glue! {
    attach: unsafe extern "C" fn(*const c_void),
    invoke: unsafe extern "C" fn(Function, &Args) -> i64,
    block: extern "C" fn(usize, u8) -> *mut u8,
    flash_block: unsafe extern "C" fn(*const u8, usize, bool) -> *mut u8,
    release: unsafe extern "C" fn(*mut u8),
    release_flash: unsafe extern "C" fn(*mut u8),
    touch: unsafe extern "C" fn(*const u8, usize),
    text_length: unsafe extern "C" fn(*const u8) -> usize,
    terminate: unsafe extern "C" fn(*mut u8, u64),
    save_coverage: extern "C" fn(),
    exercise_shim: Function,
    plant_overflow: Function,
    plant_undefined: Function,
    plant_leak: Function,
}

/// # Safety
/// The glue has touched these bytes, and they do not change while the slice lives.
pub unsafe fn bytes<'a>(start: *const u8, size: usize) -> &'a [u8] {
    // SAFETY: as the caller promises. With no bytes, the pointer may be NULL.
    if size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, size) } }
}
