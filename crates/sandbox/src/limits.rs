//! Ends a job, or its preparation, that takes too long or too much, or whose runner is gone.
//!
//! Signals do the watching, so that a short job pays almost nothing and a worker that is stuck in a library's static
//! constructor is covered too. A process watches its own CPU time and memory. The worker watches the wall clock, which
//! also ends a job that has stopped or that blocks signals. Handlers use only atomics and plain system calls.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, Ordering::SeqCst};

use libc::c_int;
use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::resource::{Resource, UsageWho, getrusage, setrlimit};
use nix::sys::signal::{self, SaFlags, SigAction, SigHandler, SigSet, Signal};
use nix::unistd::{self, ForkResult, Pid, alarm, setpgid};

use super::journal::Journal;
use super::process::{exit_now, kill_group};
use super::protocol::Stop;

// `Stop::summary` states these three.
const CPU_MS: u32 = 2_000;
const WALL_SECONDS: u32 = 20;
const MEMORY_BYTES: u64 = 512 << 20;
/// The CPU time between two looks at the limits.
const TICK_MS: u32 = 20;

struct Watched {
    journal: Journal,
    socket: BorrowedFd<'static>,
}

static WATCHED: OnceLock<Watched> = OnceLock::new();
/// The running job's process, or 0.
static CHILD: AtomicI32 = AtomicI32::new(0);
static FORKING_A_JOB: AtomicBool = AtomicBool::new(false);
static IN_JOB: AtomicBool = AtomicBool::new(false);
static MEMORY_AT_START: AtomicU64 = AtomicU64::new(0);

/// Sets up the worker, whatever signal state it inherited.
pub fn install(journal: Journal, socket: BorrowedFd<'static>) -> nix::Result<()> {
    WATCHED.get_or_init(|| Watched { journal, socket });
    set_action(signal::SIGPROF, SigHandler::Handler(on_cpu_tick))?;
    set_action(signal::SIGALRM, SigHandler::Handler(on_alarm))?;
    set_action(signal::SIGIO, SigHandler::Handler(on_socket_event))?;
    set_action(signal::SIGCHLD, SigHandler::SigDfl)?;
    SigSet::empty().thread_set_mask()?;
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
    // SAFETY: neither call touches memory, and `on_fork` is safe in any child.
    unsafe {
        Errno::result(libc::fcntl(socket.as_raw_fd(), libc::F_SETOWN, libc::getpid()))?;
        libc::pthread_atfork(None, None, Some(on_fork));
    }
    fcntl(socket, FcntlArg::F_SETFL(OFlag::O_ASYNC))?;
    // The runner may have gone already.
    on_socket_event(libc::SIGIO);
    Ok(())
}

/// Runs the worker's own part of a job under the limits, which end the worker.
pub fn preparing<T>(prepare: impl FnOnce() -> T) -> T {
    alarm::set(1);
    start_ticks();
    let prepared = prepare();
    set_ticks(0);
    alarm::cancel();
    prepared
}

/// Forks a job's process, which starts under the limits.
///
/// # Safety
/// This process must have one thread.
pub unsafe fn fork_job() -> nix::Result<ForkResult> {
    FORKING_A_JOB.store(true, SeqCst);
    // SAFETY: with one thread, the child inherits no held lock.
    let forked = unsafe { unistd::fork() };
    FORKING_A_JOB.store(false, SeqCst);
    if forked?.is_child() {
        IN_JOB.store(true, SeqCst);
        let _ = setpgid(Pid::this(), Pid::this());
        // In case the worker itself is killed.
        #[cfg(target_os = "linux")]
        let _ = nix::sys::prctl::set_pdeathsig(signal::SIGKILL);
        let _ = set_action(signal::SIGALRM, SigHandler::SigDfl);
        start_ticks();
    }
    forked
}

/// Waits for a job, then kills the programs that it started. Returns its status as `waitpid` does.
pub fn supervise(child: Pid) -> nix::Result<c_int> {
    // The child does this too, so the group exists whichever of them runs first.
    let _ = setpgid(child, child);
    CHILD.store(child.as_raw(), SeqCst);
    alarm::set(1);
    let mut status = 0;
    // SAFETY: `status` is a live local. nix's `waitpid` fails on a death by a real-time signal.
    let waited = Errno::result(unsafe { libc::waitpid(child.as_raw(), &mut status, 0) });
    alarm::cancel();
    kill_group(child);
    CHILD.store(0, SeqCst);
    waited.map(|_| status)
}

/// A copy that a library forks would write the job's records, or answer the runner, a second time.
extern "C" fn on_fork() {
    if !FORKING_A_JOB.load(SeqCst) {
        exit_now(0);
    }
}

extern "C" fn on_cpu_tick(_: c_int) {
    charge(TICK_MS, peak_memory().saturating_sub(MEMORY_AT_START.load(SeqCst)));
}

/// Counts more CPU time against this job's limits, for a process that has grown by so many bytes.
pub fn charge(cpu_ms: u32, growth: u64) {
    let Some(Watched { journal, .. }) = WATCHED.get() else { return };
    if growth > MEMORY_BYTES {
        give_up(Stop::MemoryLimit);
    }
    if journal.charge_cpu(cpu_ms) >= CPU_MS {
        give_up(Stop::CpuLimit);
    }
}

/// Counts alarms and reads no clock, so that a pause of all processes, however long, is one second.
extern "C" fn on_alarm(_: c_int) {
    let Some(Watched { journal, .. }) = WATCHED.get() else { return };
    // A runner that is paused alone, by Ctrl-Z, lets the pipe fill, and a job that prints waits for it.
    let waits_for_runner = events(io::stderr().as_fd(), PollFlags::POLLOUT).is_empty();
    if waits_for_runner || journal.charge_second() < WALL_SECONDS {
        alarm::set(1);
    } else if CHILD.load(SeqCst) == 0 {
        give_up(Stop::WallLimit);
    } else {
        journal.set_stop(Stop::WallLimit);
        kill_job();
    }
}

extern "C" fn on_socket_event(_: c_int) {
    let Some(watched) = WATCHED.get() else { return };
    if events(watched.socket, PollFlags::POLLIN).contains(PollFlags::POLLHUP) {
        kill_job();
        kill_group(unistd::getpgrp());
    }
}

/// Which of the `wanted` events have happened, and any error or hang-up. It does not wait.
fn events(file: BorrowedFd, wanted: PollFlags) -> PollFlags {
    let mut polled = [PollFd::new(file, wanted)];
    let _ = poll(&mut polled, PollTimeout::ZERO);
    polled[0].revents().unwrap_or(wanted)
}

fn kill_job() {
    if let child @ 1.. = CHILD.load(SeqCst) {
        // The child is named too, since it may have left its group.
        let _ = signal::kill(Pid::from_raw(child), signal::SIGKILL);
        kill_group(Pid::from_raw(child));
    }
}

/// Ends this process: a job tells its worker why, and a worker tells the runner.
fn give_up(stop: Stop) -> ! {
    match WATCHED.get() {
        Some(watched) if IN_JOB.load(SeqCst) => watched.journal.set_stop(stop),
        _ => _ = unistd::write(io::stderr(), stop.summary().as_bytes()),
    }
    exit_now(1)
}

/// Resident memory is watched because `RLIMIT_AS` cannot tell ASan's reservations from a library's appetite.
fn peak_memory() -> u64 {
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    getrusage(UsageWho::RUSAGE_SELF).map_or(0, |usage| usage.max_rss() as u64 * unit)
}

fn start_ticks() {
    MEMORY_AT_START.store(peak_memory(), SeqCst);
    set_ticks(TICK_MS);
}

/// 0 stops them.
fn set_ticks(every_ms: u32) {
    let period = libc::timeval { tv_sec: 0, tv_usec: (every_ms * 1000) as libc::suseconds_t };
    let timer = libc::itimerval { it_interval: period, it_value: period };
    // SAFETY: the new value is a live local, and the old one is not asked for.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) };
}

fn set_action(signal: Signal, handler: SigHandler) -> nix::Result<()> {
    let action = SigAction::new(handler, SaFlags::SA_RESTART, SigSet::empty());
    // SAFETY: this module's handlers are safe to run at any point, and the old action is not used.
    unsafe { signal::sigaction(signal, &action) }.map(drop)
}
