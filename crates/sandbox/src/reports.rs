//! Does once, in the worker, what a sanitizer would do for the report of every job that crashes.
//! Together it is a quarter of a run on a faulty library. With no sanitizer loaded, nothing is done.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fs::File;
use std::io;
use std::mem::transmute;
use std::os::fd::AsFd;

use nix::unistd::dup2_stderr;

fn find(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: the name is a C string.
    Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }).filter(|it| !it.is_null())
}

/// A sanitizer lists the process's modules for its first report after a library is loaded.
pub fn list_modules() {
    type Locate = unsafe extern "C" fn(*const c_void, *mut c_char, usize, *mut usize) -> c_int;
    let Some(locate) = find(c"__sanitizer_get_module_and_offset_for_pc") else { return };
    let (mut name, mut offset) = ([0; 1], 0);
    // SAFETY: `common_interface_defs.h` declares it so, and it writes no more than the size given.
    unsafe {
        transmute::<*mut c_void, Locate>(locate)(locate, name.as_mut_ptr(), name.len(), &mut offset)
    };
}

/// ASan copies each line that it prints into a log of 64 KiB, which we never read, and zeroes the
/// rest of that log a byte at a time. A log that is full costs nothing.
pub fn fill_the_unread_log() -> io::Result<()> {
    type Print = unsafe extern "C" fn(*const c_char);
    let Some(print) = find(c"__sanitizer_report_error_summary") else { return Ok(()) };
    let (line, stderr) =
        (CString::new([b' '; 8 << 10])?, io::stderr().as_fd().try_clone_to_owned()?);
    dup2_stderr(File::create("/dev/null")?)?;
    // SAFETY: `common_interface_defs.h` declares it so, and it only prints.
    (0..8).for_each(|_| unsafe { transmute::<*mut c_void, Print>(print)(line.as_ptr()) });
    Ok(dup2_stderr(stderr)?)
}
