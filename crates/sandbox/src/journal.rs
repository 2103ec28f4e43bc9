//! Memory that a job's process shares with its worker, so that its records outlive it.

use std::cell::UnsafeCell;
use std::num::NonZero;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};

use nix::sys::mman::{MapFlags, ProtFlags, mmap_anonymous};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::process::{exit_now, flush_c_streams};
use super::protocol::Stop;

const CAPACITY: usize = 32 << 20;
/// Each record follows its length, since an encoding may be empty.
const PREFIX: usize = size_of::<u32>();

#[repr(C)]
struct Shared {
    /// The code of a `Stop`, or 0.
    stop: AtomicU8,
    cpu_ms: AtomicU32,
    waited_seconds: AtomicU32,
    /// Moves only once a record is whole.
    length: AtomicUsize,
    bytes: UnsafeCell<[u8; CAPACITY]>,
}

// SAFETY: `bytes` is written only under `WRITING`, and read only once the process that wrote it is dead.
unsafe impl Sync for Shared {}

static WRITING: Mutex<()> = Mutex::new(());

/// Where a job keeps its records: 32 MiB in all.
#[derive(Clone, Copy)]
pub struct Journal(&'static Shared);

/// A place between two records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark(usize);

impl Journal {
    /// A record that does not fit ends the job, as a hang.
    pub fn append(&self, record: &impl Serialize) {
        let writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
        let start = self.length();
        // SAFETY: the lock is held, and no other process touches the bytes while the job lives.
        let free = unsafe { &mut (&mut *self.0.bytes.get())[start..] };
        let Some((prefix, body)) = free.split_first_chunk_mut::<PREFIX>() else {
            self.end(Stop::JournalFull)
        };
        let written = match postcard::to_slice(record, body) {
            Ok(written) => written.len(),
            Err(postcard::SerializerError::PushError(postcard::BufferFull)) => {
                self.end(Stop::JournalFull)
            }
            Err(error) => {
                drop(writing);
                panic!("a record cannot be encoded: {error}")
            }
        };
        *prefix = (written as u32).to_ne_bytes();
        self.0.length.store(start + PREFIX + written, SeqCst);
    }

    pub fn mark(&self) -> Mark {
        Mark(self.length())
    }

    /// Drops the records made since `mark`, and with them any later mark.
    pub fn rewind(&self, mark: Mark) {
        self.0.length.fetch_min(mark.0, SeqCst);
    }

    /// The bytes left. A record takes its postcard encoding and four more.
    pub fn room(&self) -> usize {
        CAPACITY - self.length()
    }

    /// Ends the job normally and at once, without unwinding.
    pub fn finish(&self) -> ! {
        self.end(Stop::Finished)
    }

    /// Gives the job its full time again. It makes no system call.
    pub fn restart_limits(&self) {
        self.0.cpu_ms.store(0, SeqCst);
        self.0.waited_seconds.store(0, SeqCst);
    }

    pub(super) fn map() -> nix::Result<Self> {
        let size = const { NonZero::new(size_of::<Shared>()).unwrap() };
        let access = ProtFlags::PROT_READ | ProtFlags::PROT_WRITE;
        // SAFETY: this asks for a fresh mapping, at an address of the kernel's choice.
        let address = unsafe { mmap_anonymous(None, size, access, MapFlags::MAP_SHARED) }?;
        // SAFETY: the mapping is aligned, never unmapped, and all zeros, which is a valid `Shared`.
        Ok(Self(unsafe { address.cast().as_ref() }))
    }

    pub(super) fn clear(&self) {
        self.0.stop.store(0, SeqCst);
        self.0.length.store(0, SeqCst);
        self.restart_limits();
    }

    pub(super) fn end(&self, stop: Stop) -> ! {
        flush_c_streams();
        self.set_stop(stop);
        exit_now(0)
    }

    /// The first reason stands.
    pub(super) fn set_stop(&self, stop: Stop) {
        let _ = self.0.stop.compare_exchange(0, stop as u8, SeqCst, SeqCst);
    }

    pub(super) fn stop(&self) -> Option<Stop> {
        Stop::from_code(self.0.stop.load(SeqCst))
    }

    /// Adds to the CPU time used since the limits were restarted, and returns what it was.
    pub(super) fn charge_cpu(&self, ms: u32) -> u32 {
        self.0.cpu_ms.fetch_add(ms, SeqCst)
    }

    /// Adds one to the seconds waited since the limits were restarted, and returns what they were.
    pub(super) fn charge_second(&self) -> u32 {
        self.0.waited_seconds.fetch_add(1, SeqCst)
    }

    /// # Safety
    /// No job may run while the slice is in use.
    pub(super) unsafe fn contents(&self) -> &[u8] {
        // SAFETY: only a job writes the bytes.
        unsafe { &(&*self.0.bytes.get())[..self.length()] }
    }

    /// Clamped, since a library's wild write can reach it.
    fn length(&self) -> usize {
        self.0.length.load(SeqCst).min(CAPACITY)
    }
}

/// The records in a journal's contents, or `None` if they are not what `append` wrote for this type.
pub(super) fn decode<Record: DeserializeOwned>(mut contents: &[u8]) -> Option<Vec<Record>> {
    let mut records = Vec::new();
    while !contents.is_empty() {
        let (prefix, rest) = contents.split_first_chunk::<PREFIX>()?;
        let (record, rest) = rest.split_at_checked(u32::from_ne_bytes(*prefix) as usize)?;
        records.push(postcard::from_bytes(record).ok()?);
        contents = rest;
    }
    Some(records)
}
