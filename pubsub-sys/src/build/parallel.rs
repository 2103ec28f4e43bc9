//! Running compilers side by side, but never more than there are cores.

use std::sync::{Condvar, LazyLock, Mutex};
use std::thread;

use anyhow::Result;

static IDLE_CORES: LazyLock<Mutex<usize>> =
    LazyLock::new(|| Mutex::new(thread::available_parallelism().map_or(1, usize::from)));
static CORE_FREED: Condvar = Condvar::new();

/// Runs `job` once a core is idle, counting over every build in this process.
pub fn on_a_core<T>(job: impl FnOnce() -> T) -> T {
    let idle = || IDLE_CORES.lock().expect("nothing panics under this lock");
    *CORE_FREED.wait_while(idle(), |idle| *idle == 0).expect("nothing panics under this lock") -= 1;
    let result = job();
    *idle() += 1;
    CORE_FREED.notify_one();
    result
}

/// Gives each item a thread. Returns the results in order, or the first error.
pub fn map<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    thread::scope(|scope| {
        let threads: Vec<_> = items.iter().map(|item| scope.spawn(|| job(item))).collect();
        threads.into_iter().map(|thread| thread.join().expect("a build thread panicked")).collect()
    })
}
