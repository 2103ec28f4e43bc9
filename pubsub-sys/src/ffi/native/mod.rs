//! The host's machine: a shared object in this very process.

mod abi;
mod hooks;

use std::ffi::CStr;
use std::path::Path;
use std::{mem, ptr};

use anyhow::{Context, Result};
use client_api::Memory;
use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};

use super::hooks::Caller;
use super::machine::{Api, Args, Machine, Pointer};
use abi::{Function, Glue, NamedFunction, bytes};

struct Native(Glue);

/// Loads the object, for good, and runs its static constructors.
///
/// # Safety
/// As for [`Library::load`](super::Library::load).
pub unsafe fn load(path: &Path) -> Result<(Box<dyn Machine>, Api)> {
    // SAFETY: as the caller promises. Binding every symbol now spares each forked case the work.
    let object = unsafe { unix::Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }
        .with_context(|| format!("cannot load {}", path.display()))?;
    let object = mem::ManuallyDrop::new(object);
    // SAFETY: the `psc_` symbols are our glue's, whose types `abi` mirrors, and stay loaded.
    let (glue, api, table) = unsafe {
        let glue = Glue::find(&object)?;
        (glue.attach)((&raw const hooks::HOOKS).cast());
        let api = &**object.get::<*const abi::Api>("psc_api")?;
        (glue, api, std::slice::from_raw_parts(api.entries, api.entry_count))
    };
    // SAFETY: the table's names are string literals.
    let named = |it: &NamedFunction| Some((unsafe { CStr::from_ptr(it.name) }, it.function?));
    let self_checks = [
        (c"ExerciseShim", glue.exercise_shim),
        (c"PlantOverflow", glue.plant_overflow),
        (c"PlantUndefined", glue.plant_undefined),
        (c"PlantLeak", glue.plant_leak),
    ];
    let functions = table.iter().filter_map(named).chain(self_checks);
    let api = Api {
        functions: functions.map(|(name, it)| (name.to_bytes().into(), pointer(it as _))).collect(),
        client_size: api.client_size,
        buffer: api.buffer,
        transfer_limit: api.transfer_limit,
        keep_alive: api.keep_alive,
        socket_timeout: api.socket_timeout,
        state_constants: api.state_constants,
    };
    Ok((Box::new(Native(glue)), api))
}

fn pointer(raw: *const u8) -> Pointer {
    raw.expose_provenance() as Pointer
}

fn raw(pointer: Pointer) -> *mut u8 {
    ptr::with_exposed_provenance_mut(pointer as usize)
}

impl Machine for Native {
    fn block(&self, size: usize, fill: u8) -> Pointer {
        pointer((self.0.block)(size, fill))
    }

    fn block_holding(&self, bytes: &[u8], text: bool, memory: Memory) -> Pointer {
        if memory == Memory::Flash {
            // SAFETY: it reads just the slice.
            return pointer(unsafe { (self.0.flash_block)(bytes.as_ptr(), bytes.len(), text) });
        }
        let block = (self.0.block)(bytes.len() + usize::from(text), 0);
        // SAFETY: the block is new, and large enough.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), block, bytes.len()) };
        pointer(block)
    }

    fn release(&self, block: Pointer, memory: Memory) {
        let release = if memory == Memory::Flash { self.0.release_flash } else { self.0.release };
        // SAFETY: the block came from this glue, and has no other owner.
        unsafe { release(raw(block)) }
    }

    fn read(&self, start: Pointer, size: usize) -> Vec<u8> {
        // SAFETY: the glue reads every byte before we do.
        unsafe {
            (self.0.touch)(raw(start), size);
            bytes(raw(start), size).to_vec()
        }
    }

    fn text_length(&self, text: Pointer) -> usize {
        // SAFETY: whether this is a C string is what the sanitizer is asked to judge.
        unsafe { (self.0.text_length)(raw(text)) }
    }

    fn terminate(&self, payload: Pointer, length: u64) {
        // SAFETY: whether this write is in bounds is what the sanitizer is asked to judge.
        unsafe { (self.0.terminate)(raw(payload), length) }
    }

    fn invoke(&self, function: Pointer, args: &Args, caller: &Caller) -> i64 {
        let args = abi::Args {
            client: raw(args.client),
            other: raw(args.other),
            name: raw(args.name),
            payload: raw(args.payload),
            user: raw(args.user),
            password: raw(args.password),
            will_topic: raw(args.will_topic),
            length: args.length,
            number: args.number,
            octets: args.octets,
            qos: args.qos,
            retain: args.retain,
            clean: args.clean,
        };
        // SAFETY: `function` is this library's, and the pointers that it reads are live blocks, the
        // running callback's arguments, or NULL. The glue lets no exception out.
        hooks::serving(caller, || unsafe {
            (self.0.invoke)(mem::transmute::<*mut u8, Function>(raw(function)), &args)
        })
    }

    fn finish(&self) {
        (self.0.save_coverage)();
    }
}
