//! The memory and the two pipes between a case and its helper.

use std::fs::File;
use std::io::{self, IoSlice, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicI32, AtomicU32, Ordering::SeqCst};

use anyhow::Result;
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::mman::{MapFlags, ProtFlags, mmap, munmap};
use nix::sys::socket::{ControlMessage, MsgFlags, sendmsg};
use nix::unistd::getpgrp;

const CAPACITY: usize = 64 << 20;
const SIZE: usize = size_of::<Header>() + 2 * CAPACITY;

/// The commands follow it, and then the events.
#[repr(C)]
struct Header {
    logged: AtomicU32,
    grown_kib: AtomicU32,
    has_ended: AtomicU32,
    status: AtomicI32,
}

pub struct Channel {
    shared: NonNull<Header>,
    to_helper: PipeWriter,
    from_helper: PipeReader,
}

impl Channel {
    /// Asks the booted process at the other end of `requests` to fork a helper.
    pub fn open(requests: &UnixStream) -> Result<Self> {
        let memory = File::from(memfd_create(c"pubsub-helper", MFdFlags::MFD_CLOEXEC)?);
        memory.set_len(SIZE as u64)?;
        let ((its_input, to_helper), (from_helper, its_output)) = (io::pipe()?, io::pipe()?);
        let files = [memory.as_raw_fd(), its_input.as_raw_fd(), its_output.as_raw_fd()];
        let group = getpgrp().as_raw().to_le_bytes();
        let (data, rights) = ([IoSlice::new(&group)], [ControlMessage::ScmRights(&files)]);
        sendmsg::<()>(requests.as_raw_fd(), &data, &rights, MsgFlags::empty(), None)?;
        let access = ProtFlags::PROT_READ | ProtFlags::PROT_WRITE;
        // SAFETY: the mapping is new, and its file has that size.
        let shared =
            unsafe { mmap(None, SIZE.try_into()?, access, MapFlags::MAP_SHARED, memory, 0) }?;
        Ok(Self { shared: shared.cast(), to_helper, from_helper })
    }

    fn header(&self) -> &Header {
        // SAFETY: it is mapped until this is dropped, and any bits are valid for its atomics.
        unsafe { self.shared.as_ref() }
    }

    /// Lets the helper, which is waiting, carry these out with an empty log.
    pub fn send(&self, commands: &[u8]) {
        assert!(commands.len() <= CAPACITY, "one call's arguments are over 64 MiB");
        // SAFETY: they fit, and no reference points there.
        unsafe {
            self.shared.add(1).cast::<u8>().as_ptr().copy_from(commands.as_ptr(), commands.len())
        };
        self.header().logged.store(0, SeqCst);
        // A helper that has died is noticed by `wait`.
        let _ = (&self.to_helper).write(&[0]);
    }

    /// Waits for news, and gives the helper's milliseconds of CPU time since the last. `None` once it has gone.
    pub fn wait(&self) -> Option<u32> {
        let mut news = [0; 64];
        let count = (&self.from_helper).read(&mut news).ok().filter(|count| *count > 0)?;
        Some(news[..count].iter().copied().map(u32::from).sum())
    }

    /// A copy of the log, less its first `seen` bytes.
    pub fn events(&self, seen: usize) -> Vec<u8> {
        let end = CAPACITY.min(self.header().logged.load(SeqCst) as usize);
        let count = end.saturating_sub(seen);
        let mut events = Vec::with_capacity(count);
        // SAFETY: both ranges are in bounds, and the copy sets every byte.
        unsafe {
            let start = self.shared.add(1).cast::<u8>().add(CAPACITY + end - count);
            start.as_ptr().copy_to(events.as_mut_ptr(), count);
            events.set_len(count);
        }
        events
    }

    /// By how many bytes the helper's memory has grown.
    pub fn growth(&self) -> u64 {
        u64::from(self.header().grown_kib.load(SeqCst)) << 10
    }

    /// How the helper ended, if the process that forked it saw that.
    pub fn status(&self) -> Option<ExitStatus> {
        let Header { has_ended, status, .. } = self.header();
        (has_ended.load(SeqCst) != 0).then(|| ExitStatus::from_raw(status.load(SeqCst)))
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        // SAFETY: nothing borrows from the mapping any more.
        let _ = unsafe { munmap(self.shared.cast(), SIZE) };
    }
}
