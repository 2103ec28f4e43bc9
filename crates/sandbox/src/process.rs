//! Ending processes. `kill_group` and `exit_now` are safe in a signal handler.

use std::ffi::{c_char, c_int, c_void};
use std::mem::transmute;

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

/// A sanitizer lists the process's modules for its first report, which costs more than all the rest
/// of a crash. Asked once in the worker, it has the list in every job.
pub fn list_modules_for_reports() {
    type Locate = unsafe extern "C" fn(*const c_void, *mut c_char, usize, *mut usize) -> c_int;
    // SAFETY: the name is a C string.
    let locate = unsafe {
        libc::dlsym(libc::RTLD_DEFAULT, c"__sanitizer_get_module_and_offset_for_pc".as_ptr())
    };
    if !locate.is_null() {
        let (mut name, mut offset) = ([0; 1], 0);
        // SAFETY: `common_interface_defs.h` declares it so, and it writes no more than the size given.
        unsafe {
            transmute::<*mut c_void, Locate>(locate)(
                locate,
                name.as_mut_ptr(),
                name.len(),
                &mut offset,
            )
        };
    }
}
