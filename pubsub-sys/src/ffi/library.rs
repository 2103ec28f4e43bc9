//! A built library, loaded into this process.

use std::ffi::CStr;
use std::path::Path;

use anyhow::{Context, Result};
use client_api::{Call, Settings};
use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};

use super::abi::{Api, Function, Glue};
use super::entry::{self, Entry};
use super::hooks::HOOKS;

/// A shared object made by [`Toolchain::build`](crate::Toolchain::build). It is never unloaded.
pub struct Library {
    pub(super) glue: Glue,
    pub(super) client_size: usize,
    pub(super) state_constants: [i32; 10],
    functions: Vec<Option<Function>>,
    defaults: Settings,
}

impl Library {
    /// Loads it and runs its static constructors. A sanitized build needs a process that was
    /// started with [`Toolchain::worker_env`](crate::Toolchain::worker_env).
    ///
    /// # Safety
    /// `path` was built by this crate. From then on the library may corrupt this process, so it must
    /// be one that may die, and whose results are not trusted further than the library is.
    pub unsafe fn load(path: &Path) -> Result<Self> {
        // SAFETY: as the caller promises. Binding every symbol now spares each forked case the work.
        let object = unsafe { unix::Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }
            .with_context(|| format!("cannot load {}", path.display()))?;
        let object = std::mem::ManuallyDrop::new(object);
        // SAFETY: the `psc_` symbols are our glue's, whose types `abi` mirrors, and stay loaded.
        let (glue, api, table) = unsafe {
            let glue = Glue::find(&object)?;
            (glue.attach)(&HOOKS);
            let api = &**object.get::<*const Api>("psc_api")?;
            (glue, api, std::slice::from_raw_parts(api.entries, api.entry_count))
        };
        let functions = entry::NAMES.iter().map(|name| {
            // SAFETY: the table's names are string literals.
            let named = |text| unsafe { CStr::from_ptr(text) }.to_bytes() == name.as_bytes();
            let entry = table.iter().find(|entry| named(entry.name));
            Ok(entry.with_context(|| format!("its glue has no entry {name}"))?.function)
        });
        Ok(Self {
            glue,
            client_size: api.client_size,
            state_constants: api.state_constants,
            functions: functions.collect::<Result<_>>()?,
            defaults: Settings {
                buffer: api.buffer,
                keep_alive: api.keep_alive,
                socket_timeout: api.socket_timeout,
                transfer_limit: (api.transfer_limit > 0).then_some(api.transfer_limit),
            },
        })
    }

    /// Whether the library has the overload that `call` selects. Copying, assigning and asking
    /// for a buffer's size are always offered, since [`Call`] defines them for every library.
    pub fn offers(&self, call: &Call) -> bool {
        self.select(call).is_some_and(|entry| entry.is_optional() || self.function(entry).is_some())
    }

    /// The values of the header's macros, or upstream 2.8's where it has none.
    pub fn defaults(&self) -> Settings {
        self.defaults
    }

    pub(super) fn select(&self, call: &Call) -> Option<Entry> {
        Entry::select(call, |entry| self.function(entry).is_some())
    }

    pub(super) fn function(&self, entry: Entry) -> Option<Function> {
        self.functions[entry as usize]
    }
}
