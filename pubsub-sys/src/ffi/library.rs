//! A built library, and the machine that runs it.

use std::path::Path;

use anyhow::{Result, bail};
use client_api::{Board, Call, Settings};

use super::entry::{self, Entry};
use super::machine::{Machine, Pointer};
use super::native;

/// What [`Toolchain::build`](crate::Toolchain::build) made. It is never unloaded.
pub struct Library {
    pub(super) machine: Box<dyn Machine>,
    pub(super) client_size: usize,
    pub(super) state_constants: [i32; 10],
    /// Those that the library offers, sorted by name.
    functions: Vec<(Vec<u8>, Pointer)>,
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
        // A build for a board is named after it.
        let is_named = |board: &Board| path.file_stem().is_some_and(|stem| stem == board.name());
        let board = Board::ALL.into_iter().find(is_named).unwrap_or_default();
        let (machine, mut api) = match board {
            #[cfg(target_os = "linux")]
            _ if path.extension().is_some_and(|it| it == crate::build::EXTENSION_32) => {
                super::helper::load(path, board)?
            }
            // SAFETY: as the caller promises.
            Board::Host => unsafe { native::load(path) }?,
            Board::Esp8266 | Board::Esp32 => bail!("no machine runs {}", path.display()),

            // SAFETY: as the caller promises.
            Board::Avr => unsafe { super::avr::load(path) }?,
        };
        api.functions.sort();
        Ok(Self {
            machine,
            client_size: api.client_size,
            state_constants: api.state_constants,
            functions: api.functions,
            defaults: Settings {
                buffer: api.buffer,
                keep_alive: api.keep_alive,
                socket_timeout: api.socket_timeout,
                transfer_limit: (api.transfer_limit > 0).then_some(api.transfer_limit),
                board,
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

    pub(super) fn function(&self, entry: Entry) -> Option<Pointer> {
        let spelled = || entry.iter().flat_map(|part| part.as_bytes());
        Some(
            self.functions
                [self.functions.binary_search_by(|(name, _)| name.iter().cmp(spelled())).ok()?]
            .1,
        )
    }
}
