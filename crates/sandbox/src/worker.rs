//! The worker's side: prepares each job, and forks a child to run it.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result};
use nix::unistd::{ForkResult, close, dup2_stdin};
use serde::de::DeserializeOwned;

use super::journal::Journal;
use super::process::{exit_now, flush_c_streams};
use super::protocol::{self, Reply, Stop, WORKER_MARKER};
use super::{limits, reports};

unsafe extern "C" {
    #[cfg_attr(target_vendor = "apple", link_name = "__stdoutp")]
    static stdout: *mut libc::FILE;
}

/// Whether `Workers` started this process, which must then call `serve` before it starts any thread.
pub fn is_worker() -> bool {
    std::env::var_os(WORKER_MARKER).is_some()
}

/// Answers jobs until the runner goes. `prepare` runs in the worker, so what it loads is there for later jobs too;
/// `run` runs in a child of its own.
///
/// # Safety
/// The process must have one thread, and `prepare` must leave it so: each child is a fork that goes on to run any code.
/// Nothing may have used C's `stdout` yet.
pub unsafe fn serve<Job: DeserializeOwned, Prepared>(
    mut prepare: impl FnMut(&Job) -> Result<Prepared>,
    run: impl Fn(Job, Prepared, Journal),
) -> ! {
    let served = Worker::start().context("cannot start as a worker").and_then(|worker| {
        let mut request = Vec::new();
        while protocol::receive(worker.socket, &mut request).is_ok() {
            worker.journal.clear();
            let reply =
                postcard::from_bytes(&request).context("cannot decode the job").and_then(|job| {
                    let prepared = limits::preparing(|| prepare(&job))?;
                    reports::list_modules();
                    worker.fork(|| run(job, prepared, worker.journal))
                });
            worker.send(&reply.unwrap_or_else(|error| Reply::Refused(format!("{error:#}"))))?;
        }
        Ok(())
    });
    if let Err(error) = &served {
        eprintln!("{error:#}");
    }
    exit_now(served.is_err().into())
}

struct Worker {
    socket: &'static UnixStream,
    journal: Journal,
}

impl Worker {
    fn start() -> Result<Self> {
        let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        socket
            .local_addr()
            .with_context(|| format!("{WORKER_MARKER} is set, but not by the runner"))?;
        let socket = &*Box::leak(Box::new(socket));
        dup2_stdin(File::open("/dev/null")?)?;
        // The lines that a library prints must survive its crash.
        // SAFETY: `serve` requires that nothing has used C's `stdout` yet.
        unsafe { libc::setvbuf(stdout, std::ptr::null_mut(), libc::_IOLBF, 0) };
        reports::fill_the_unread_log()?;
        let journal = Journal::map()?;
        limits::install(journal, socket.as_fd())?;
        Ok(Self { socket, journal })
    }

    fn fork(&self, job: impl FnOnce()) -> Result<Reply> {
        // Or every child would print it again.
        flush_c_streams();
        self.journal.restart_limits();
        // SAFETY: `serve` requires that the worker has one thread.
        let forked = unsafe { limits::fork_job() }.context("cannot fork")?;
        let ForkResult::Parent { child } = forked else {
            // The child never returns from here, so it does not use the socket.
            let _ = close(self.socket.as_raw_fd());
            let ended = catch_unwind(AssertUnwindSafe(job));
            self.journal.end(ended.map_or(Stop::Panicked, |()| Stop::Finished));
        };
        let status = limits::supervise(child)?;
        Ok(Reply::Ran { stop: self.journal.stop(), status })
    }

    fn send(&self, reply: &Reply) -> Result<()> {
        // SAFETY: the job's process has been reaped, and the next starts only after this returns.
        let records = unsafe { self.journal.contents() };
        Ok(protocol::send(self.socket, [&postcard::to_vec(reply)?, records])?)
    }
}
