//! A built library, loaded into this process.

use std::ffi::CStr;
use std::path::Path;

use anyhow::{Context, Result};
use client_api::{Board, Call, Settings};
use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};

use super::abi::{Api, Function, Glue, NamedFunction};
use super::entry::{self, Entry};
use super::hooks::HOOKS;

/// A shared object made by [`Toolchain::build`](crate::Toolchain::build). It is never unloaded.
pub struct Library {
    pub(super) glue: Glue,
    pub(super) client_size: usize,
    pub(super) state_constants: [i32; 10],
    /// Those that the library offers, sorted by name.
    functions: Vec<(&'static [u8], Function)>,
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
            (glue.attach)((&raw const HOOKS).cast());
            let api = &**object.get::<*const Api>("psc_api")?;
            (glue, api, std::slice::from_raw_parts(api.entries, api.entry_count))
        };
        // SAFETY: the table's names are string literals.
        let named = |it: &NamedFunction| {
            Some((unsafe { CStr::from_ptr(it.name) }.to_bytes(), it.function?))
        };
        let mut functions: Vec<_> = table.iter().filter_map(named).collect();
        functions.sort_by_key(|(name, _)| *name);
        Ok(Self {
            glue,
            client_size: api.client_size,
            state_constants: api.state_constants,
            functions,
            defaults: Settings {
                buffer: api.buffer,
                keep_alive: api.keep_alive,
                socket_timeout: api.socket_timeout,
                transfer_limit: (api.transfer_limit > 0).then_some(api.transfer_limit),
                board: Board::Host,
            },
        })
    }

    /// Whether the library has the overload that `call` selects. Copying, assigning and asking
    /// for a buffer's size are always offered, since [`Call`] defines them for every library.
    pub fn offers(&self, call: &Call) -> bool {
        self.select(call)
            .is_some_and(|entry| entry::OPTIONAL.contains(&entry) || self.function(entry).is_some())
    }

    /// The values of the header's macros, or upstream 2.8's where it has none.
    pub fn defaults(&self) -> Settings {
        self.defaults
    }

    pub(super) fn select(&self, call: &Call) -> Option<Entry> {
        entry::select(call, &|entry| self.function(entry).is_some())
    }

    pub(super) fn function(&self, entry: Entry) -> Option<Function> {
        let spelled = || entry.iter().flat_map(|part| part.as_bytes());
        Some(
            self.functions
                [self.functions.binary_search_by(|(name, _)| name.iter().cmp(spelled())).ok()?]
            .1,
        )
    }
}
