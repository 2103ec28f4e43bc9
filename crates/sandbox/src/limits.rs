//! Ends a job, or its preparation, that takes too long or too much, or whose runner is gone.
//!
//! Signals do the watching, so that a short job pays almost nothing and a worker that is stuck in a library's static
//! constructor is covered too. A process watches its own CPU time and memory. The worker watches the wall clock, which
//! also ends a job that has stopped or that blocks signals. Handlers use only atomics and plain system calls.

use std::io;
use std::mem::zeroed;
use std::os::fd::RawFd;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64, Ordering::SeqCst};
use std::time::Instant;

use libc::{c_int, pid_t};

use super::journal::Journal;
use super::protocol::Stop;
use super::{checked, exit_now, kill_group};

// `Stop::summary` states these three.
const CPU_MS: u32 = 2_000;
const WALL_MS: u64 = 20_000;
const MEMORY_BYTES: u64 = 512 << 20;
/// The CPU time between two looks at the limits.
const TICK_MS: u32 = 20;

struct Watched {
    journal: Journal,
    socket: RawFd,
    epoch: Instant,
}

static WATCHED: OnceLock<Watched> = OnceLock::new();
/// The running job's process, or 0.
static CHILD: AtomicI32 = AtomicI32::new(0);
/// 0 in the worker, 1 in a job, and more in what a job forks.
static GENERATION: AtomicU32 = AtomicU32::new(0);
static CPU_USED_MS: AtomicU32 = AtomicU32::new(0);
static MEMORY_AT_START: AtomicU64 = AtomicU64::new(0);

/// Sets up the worker, whatever signal state it inherited.
pub fn install(journal: Journal, socket: RawFd) -> io::Result<()> {
    WATCHED.get_or_init(|| Watched { journal, socket, epoch: Instant::now() });
    for (signal, handler) in [
        (libc::SIGPROF, on_cpu_tick as extern "C" fn(c_int)),
        (libc::SIGALRM, on_alarm),
        (libc::SIGIO, on_socket_event),
    ] {
        set_action(signal, handler as libc::sighandler_t)?;
    }
    set_action(libc::SIGCHLD, libc::SIG_DFL)?;
    // SAFETY: every pointer is to a live local or null, and all zeros is the empty signal set.
    unsafe {
        checked(libc::sigprocmask(libc::SIG_SETMASK, &zeroed(), null_mut()))?;
        checked(libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }))?;
        checked(libc::fcntl(socket, libc::F_SETOWN, libc::getpid()))?;
        checked(libc::fcntl(socket, libc::F_SETFL, libc::O_ASYNC))?;
        libc::pthread_atfork(None, None, Some(on_fork));
    }
    // The runner may have gone already.
    on_socket_event(libc::SIGIO);
    Ok(())
}

/// Runs the worker's own part of a job under the limits, which end the worker.
pub fn preparing<T>(prepare: impl FnOnce() -> T) -> T {
    set_alarm(WALL_MS);
    start_ticks();
    let prepared = prepare();
    if GENERATION.load(SeqCst) > 0 {
        // A static constructor forked, and this is the copy.
        exit_now(0);
    }
    set_ticks(0);
    set_alarm(0);
    prepared
}

/// Watches `child` while `wait` waits for it, then kills its descendants.
pub fn supervising<T>(child: pid_t, wait: impl FnOnce() -> T) -> T {
    // SAFETY: the call touches no memory. The child makes it too, so the group exists whichever of them runs first.
    unsafe { libc::setpgid(child, child) };
    CHILD.store(child, SeqCst);
    set_alarm(WALL_MS);
    let ended = wait();
    set_alarm(0);
    kill_group(child);
    CHILD.store(0, SeqCst);
    ended
}

/// Puts a newly forked job under the limits.
pub fn enter_job() {
    // SAFETY: neither call touches memory.
    unsafe {
        libc::setpgid(0, 0);
        // In case the worker itself is killed. It has one thread, so this follows the process.
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
    }
    let _ = set_action(libc::SIGALRM, libc::SIG_DFL);
    start_ticks();
}

/// Forgets the CPU time used, and returns the moment from which the wall clock counts.
pub fn restart() -> u64 {
    CPU_USED_MS.store(0, SeqCst);
    now_ms()
}

/// When a library forks, the copy must not write the job's records a second time, or finish the job.
pub fn exit_if_descendant() {
    if GENERATION.load(SeqCst) > 1 {
        exit_now(0);
    }
}

extern "C" fn on_fork() {
    GENERATION.fetch_add(1, SeqCst);
}

extern "C" fn on_cpu_tick(_: c_int) {
    if peak_memory().saturating_sub(MEMORY_AT_START.load(SeqCst)) > MEMORY_BYTES {
        give_up(Stop::MemoryLimit);
    }
    if CPU_USED_MS.fetch_add(TICK_MS, SeqCst) >= CPU_MS {
        give_up(Stop::CpuLimit);
    }
}

extern "C" fn on_alarm(_: c_int) {
    let Some(Watched { journal, .. }) = WATCHED.get() else { return };
    // Read before the clock, so that only a wild write can put it in the future.
    let restarted_ms = journal.restarted_ms();
    match (CHILD.load(SeqCst), now_ms().checked_sub(restarted_ms)) {
        (0, _) => give_up(Stop::WallLimit),
        (_, Some(waited)) if waited < WALL_MS => set_alarm(WALL_MS - waited),
        (child, _) => {
            journal.set_stop(Stop::WallLimit);
            kill_job(child);
        }
    }
}

extern "C" fn on_socket_event(_: c_int) {
    let Some(watched) = WATCHED.get() else { return };
    let mut socket = libc::pollfd { fd: watched.socket, events: libc::POLLIN, revents: 0 };
    // SAFETY: it is given one live `pollfd`.
    unsafe { libc::poll(&mut socket, 1, 0) };
    if socket.revents & libc::POLLHUP != 0 {
        match CHILD.load(SeqCst) {
            0 => {}
            child => kill_job(child),
        }
        kill_group(0);
    }
}

fn kill_job(child: pid_t) {
    // SAFETY: the call touches no memory. The child is named too, since it may have left its group.
    unsafe { libc::kill(child, libc::SIGKILL) };
    kill_group(child);
}

/// Ends this process: a job tells its worker why, and a worker tells the runner.
fn give_up(stop: Stop) -> ! {
    match WATCHED.get() {
        Some(watched) if GENERATION.load(SeqCst) > 0 => watched.journal.set_stop(stop),
        // SAFETY: the pointer and length are those of a static string.
        _ => {
            _ = unsafe {
                libc::write(
                    libc::STDERR_FILENO,
                    stop.summary().as_ptr().cast(),
                    stop.summary().len(),
                )
            }
        }
    }
    exit_now(1)
}

fn now_ms() -> u64 {
    WATCHED.get().map_or(0, |watched| watched.epoch.elapsed().as_millis() as u64)
}

/// Resident memory is watched because `RLIMIT_AS` cannot tell ASan's reservations from a library's appetite.
fn peak_memory() -> u64 {
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    // SAFETY: all zeros is a valid `rusage`, and the call only fills it in.
    unsafe {
        let mut usage: libc::rusage = zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss as u64 * unit
    }
}

fn start_ticks() {
    CPU_USED_MS.store(0, SeqCst);
    MEMORY_AT_START.store(peak_memory(), SeqCst);
    set_ticks(TICK_MS);
}

/// 0 stops them.
fn set_ticks(every_ms: u32) {
    let period = libc::timeval { tv_sec: 0, tv_usec: (every_ms * 1000) as libc::suseconds_t };
    // SAFETY: the new value is a live local, and the old one is not asked for.
    unsafe {
        libc::setitimer(
            libc::ITIMER_PROF,
            &libc::itimerval { it_interval: period, it_value: period },
            null_mut(),
        )
    };
}

/// 0 cancels it.
fn set_alarm(in_ms: u64) {
    // SAFETY: the call touches no memory.
    unsafe { libc::alarm(in_ms.div_ceil(1000) as libc::c_uint) };
}

fn set_action(signal: c_int, handler: libc::sighandler_t) -> io::Result<()> {
    // SAFETY: all zeros is a valid `sigaction`, and this module's handlers are safe to run at any point.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        action.sa_sigaction = handler;
        action.sa_flags = libc::SA_RESTART;
        checked(libc::sigaction(signal, &action, null_mut())).map(drop)
    }
}
