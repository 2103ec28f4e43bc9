//! Runs each job in a process of its own, so that a sanitizer report, crash or hang is that job's result.
//!
//! The runner starts this same program as a worker, which stays single-threaded and forks one child for each job. The
//! child writes its records to a journal in shared memory, and the worker sends them back however the child ended.
//! Worker and child print to a pipe that the runner reads.

mod fault;
mod journal;
mod limits;
mod output;
mod protocol;
mod symbolize;
mod worker;
mod workers;

pub use fault::{Fault, FaultKind};
pub use journal::{Journal, Mark};
pub use output::printable;
pub use symbolize::{first_frames, look_up_frames, symbolize};
pub use worker::{is_worker, serve};
pub use workers::{Ended, Workers};

/// Turns the -1 of a system call into its error.
fn checked(result: libc::c_int) -> std::io::Result<libc::c_int> {
    if result == -1 { Err(std::io::Error::last_os_error()) } else { Ok(result) }
}

/// Kills every process in the group that `leader` leads; 0 is the caller's own group.
fn kill_group(leader: libc::pid_t) {
    // SAFETY: the call touches no memory, and is safe in a signal handler.
    unsafe { libc::kill(-leader, libc::SIGKILL) };
}

/// Ends this process without running the exit handlers that it inherited.
fn exit_now(status: libc::c_int) -> ! {
    // SAFETY: the call touches no memory, and is safe in a signal handler.
    unsafe { libc::_exit(status) }
}

/// Writes out what a library has left in C's stream buffers.
fn flush_c_streams() {
    // SAFETY: a null stream stands for all of them.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}
