//! Finding a pool of threads that is alive. After `fork`, the parent's pools are there without theirs.
//!
//! A pool that is slow to answer may only be busy, so a dead one is told by the process id alone.

use std::error::Error;
use std::process;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::base::HAS_SYSTEM;

#[derive(Clone, Debug)]
pub(super) enum Pool {
    /// The one that the caller is in, or else the global one.
    Callers,
    Own(Arc<ThreadPool>),
    None,
}

impl Pool {
    /// The pool for a universe that names no number of threads.
    pub(super) fn usual() -> Self {
        static USUAL: PerProcess = PerProcess::new();
        if rayon::current_thread_index().is_some() {
            return Self::Callers;
        }
        USUAL.get(|| match ThreadPoolBuilder::new().build_global() {
            Ok(()) => Self::Callers,
            // An error with no source says only that the pool was there already.
            Err(error) if error.source().is_some() => Self::None,
            Err(_) if is_child_of_fork() => Self::start(rayon::current_num_threads()),
            Err(_) => Self::Callers,
        })
    }

    fn start(threads: usize) -> Self {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_or(Self::None, |pool| Self::Own(Arc::new(pool)))
    }
}

/// Whether this process is not the one that loaded the library.
///
/// Other code may start the global pool and fork before it ever calls this library, so the id is
/// noted by the loader. If a loader did not do that, the cost would be only a second pool.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_child_of_fork() -> bool {
    static FIRST_PROCESS: AtomicU32 = AtomicU32::new(0);

    extern "C" fn note_process() {
        FIRST_PROCESS.store(process::id(), Ordering::Relaxed);
    }

    // SAFETY: these sections list C functions for the loader to call before `main`. This one only
    // calls `getpid` and stores to an atomic, so it needs nothing set up and cannot unwind.
    #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
    #[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
    #[used]
    static AT_LOAD: extern "C" fn() = note_process;

    FIRST_PROCESS.load(Ordering::Relaxed) != process::id()
}

#[cfg(not(unix))]
fn is_child_of_fork() -> bool {
    false
}

/// A pool that is started when it is first needed, and shared by its clones.
#[derive(Clone, Debug, Default)]
pub(super) struct OwnPool(Arc<PerProcess>);

impl OwnPool {
    pub(super) fn get(&self, most: usize) -> Pool {
        self.0.get(|| {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            Pool::start(most.min(cores))
        })
    }
}

/// A list with a pool for each process that has asked for one, from the oldest ancestor down.
///
/// A thread waits only for a pool that its own process is starting. With one lock for all, a child
/// of `fork` could wait for ever on a thread that is in its parent.
#[derive(Debug, Default)]
struct PerProcess {
    /// The process that `pool` is for, or 0 until one asks.
    process: AtomicU32,
    pool: OnceLock<Pool>,
    next: OnceLock<Box<Self>>,
}

impl PerProcess {
    const fn new() -> Self {
        Self { process: AtomicU32::new(0), pool: OnceLock::new(), next: OnceLock::new() }
    }

    fn get(&self, choose: impl FnOnce() -> Pool) -> Pool {
        if !HAS_SYSTEM {
            return Pool::None;
        }
        let this = process::id();
        match self.process.compare_exchange(0, this, Ordering::Relaxed, Ordering::Relaxed) {
            Err(ancestor) if ancestor != this => self.next.get_or_init(Box::default).get(choose),
            _ => self.pool.get_or_init(choose).clone(),
        }
    }
}

impl Drop for PerProcess {
    fn drop(&mut self) {
        if self.pool.get().is_some() && *self.process.get_mut() != process::id() {
            // Dropping an ancestor's pool would take its locks.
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
        let (pools, started) = (PerProcess::new(), Barrier::new(2));
        thread::scope(|scope| {
            scope.spawn(|| {
                pools.get(|| {
                    started.wait();
                    (0..1000).for_each(|_| thread::yield_now());
                    Pool::Callers
                })
            });
            started.wait();
            assert!(matches!(pools.get(|| Pool::None), Pool::Callers));
        });
    }
}
