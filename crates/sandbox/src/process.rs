//! Ending processes. All but the flush is safe in a signal handler.

use nix::sys::signal::{SIGKILL, killpg};
use nix::unistd::Pid;

pub fn kill_group(leader: Pid) {
    let _ = killpg(leader, SIGKILL);
}

/// Ends this process without running the exit handlers that it inherited.
pub fn exit_now(status: i32) -> ! {
    // SAFETY: the call touches no memory.
    unsafe { libc::_exit(status) }
}

/// Writes out what a library has left in C's stream buffers.
pub fn flush_c_streams() {
    // SAFETY: a null stream stands for all of them.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}
