//! Running compilers side by side, but never more than there are cores.

use std::sync::LazyLock;
use std::thread;

use rayon::{ThreadPool, ThreadPoolBuilder};

static POOL: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().build().expect("threads can be started"));

/// Runs `work` in the pool that every build shares. A rayon thread that waits for rayon takes up
/// other work, which may need a lock that it holds: so `work` must not use rayon under a lock.
pub fn on_cores<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    // The caller may be such a thread, so a plain one waits for it.
    thread::scope(|scope| scope.spawn(|| POOL.install(work)).join()).expect("a build panicked")
}
