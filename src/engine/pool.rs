//! Chooses a working rayon thread pool, even in a process that was created by `fork`.
//!
//! A forked child inherits its parent's pools but not their threads, so a job sent to one would
//! never run. A timeout cannot detect that, since a pool that is slow to respond may only be busy.
//! So each pool is tied to the id of the process that started it.

use std::error::Error;
use std::process;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::base::HAS_OS;

/// The thread pool in which a job runs.
#[derive(Clone, Debug)]
pub(super) enum Pool {
    /// The pool that the calling thread belongs to, or else rayon's global pool.
    Ambient,
    /// A pool that this library started.
    Dedicated(Arc<ThreadPool>),
    /// No pool: the job runs on the calling thread alone.
    None,
}

impl Pool {
    /// Returns the pool for a universe that does not specify a number of threads.
    pub(super) fn default_pool() -> Self {
        static DEFAULT_POOL: PerProcess = PerProcess::new();
        if rayon::current_thread_index().is_some() {
            return Self::Ambient;
        }
        DEFAULT_POOL.get(|| match ThreadPoolBuilder::new().build_global() {
            Ok(()) => Self::Ambient,
            // An error with a source means that threads could not be started. An error without one
            // means only that the global pool already exists.
            Err(error) if error.source().is_some() => Self::None,
            // A global pool that already exists in a forked child may be the parent's.
            Err(_) if is_child_of_fork() => Self::start(rayon::current_num_threads()),
            Err(_) => Self::Ambient,
        })
    }

    /// Starts a dedicated pool, or returns [`Pool::None`] if its threads cannot be started.
    fn start(threads: usize) -> Self {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_or(Self::None, |pool| Self::Dedicated(Arc::new(pool)))
    }
}

/// Returns whether this process differs from the one that loaded the library.
///
/// Other code may start the global pool and fork before it ever calls this library. So the first
/// process id is recorded at load time, by a function that the loader calls. If a loader does not
/// call it, the only cost is an unnecessary second pool.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_child_of_fork() -> bool {
    static FIRST_PROCESS: AtomicU32 = AtomicU32::new(0);

    extern "C" fn record_process() {
        FIRST_PROCESS.store(process::id(), Ordering::Relaxed);
    }

    // SAFETY: these sections list C functions for the loader to call before `main`. This one only
    // calls `getpid` and stores to an atomic, so it needs nothing set up and cannot unwind.
    #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
    #[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
    #[used]
    static AT_LOAD: extern "C" fn() = record_process;

    FIRST_PROCESS.load(Ordering::Relaxed) != process::id()
}

#[cfg(not(unix))]
fn is_child_of_fork() -> bool {
    false
}

/// A dedicated pool that is started on first use. Clones share the same pool.
#[derive(Clone, Debug, Default)]
pub(super) struct LazyPool(Arc<PerProcess>);

impl LazyPool {
    /// Returns the pool. The first call in each process starts it, with `max_threads` threads or
    /// one per core, whichever is fewer.
    pub(super) fn get(&self, max_threads: usize) -> Pool {
        self.0.get(|| {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            Pool::start(max_threads.min(cores))
        })
    }
}

/// A linked list with one pool for each process that has asked for one, starting with the oldest
/// ancestor.
///
/// Each process has its own `OnceLock`, so a thread waits only for a pool that its own process is
/// starting. With a single lock, a forked child could wait forever for a thread that exists only in
/// its parent.
#[derive(Debug, Default)]
struct PerProcess {
    /// The id of the process that `pool` belongs to, or 0 until a process asks for it.
    process: AtomicU32,
    pool: OnceLock<Pool>,
    next: OnceLock<Box<Self>>,
}

impl PerProcess {
    const fn new() -> Self {
        Self { process: AtomicU32::new(0), pool: OnceLock::new(), next: OnceLock::new() }
    }

    /// Returns the current process's pool, and calls `choose` to create it the first time.
    fn get(&self, choose: impl FnOnce() -> Pool) -> Pool {
        if !HAS_OS {
            return Pool::None;
        }
        let current = process::id();
        // Claim this link if it is free. If an ancestor has claimed it, try the next one.
        match self.process.compare_exchange(0, current, Ordering::Relaxed, Ordering::Relaxed) {
            Err(ancestor) if ancestor != current => self.next.get_or_init(Box::default).get(choose),
            _ => self.pool.get_or_init(choose).clone(),
        }
    }
}

impl Drop for PerProcess {
    fn drop(&mut self) {
        if self.pool.get().is_some() && *self.process.get_mut() != process::id() {
            // Leak an ancestor's pool. Dropping it would take its locks, which may have been held
            // at the fork.
            std::mem::forget(self.pool.take());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::thread;

    use super::{PerProcess, Pool};

    #[test]
    fn a_thread_that_asks_while_another_starts_the_pool_gets_that_pool() {
        let pools = PerProcess::new();
        let started = Barrier::new(2);
        thread::scope(|scope| {
            scope.spawn(|| {
                pools.get(|| {
                    started.wait();
                    for _ in 0..1000 {
                        thread::yield_now();
                    }
                    Pool::Ambient
                })
            });
            started.wait();
            assert!(matches!(pools.get(|| Pool::None), Pool::Ambient));
        });
    }
}
