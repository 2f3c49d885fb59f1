//! The engines' interface to threads: a limit on their number, a parallel loop, and locking by
//! spinning. No thread is started until [`Threads::run`] is called, so the engines call it only
//! when there is enough work to justify threads.
//!
//! Without the `threads` feature, everything runs on the calling thread.

use std::sync::{Mutex, MutexGuard, TryLockError, TryLockResult};
use std::time::Duration;

/// The number of threads that a universe may use, and the pool that provides them.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "threads"), expect(dead_code))]
pub(crate) struct Threads {
    /// The limit. `None` means all threads of the rayon pool that the caller is running in, or all
    /// cores if there is no such pool.
    max_threads: Option<usize>,
    /// The pool to use if `max_threads` is more than 1.
    #[cfg(feature = "threads")]
    dedicated: super::pool::LazyPool,
}

impl Threads {
    pub(crate) fn at_most(threads: usize) -> Self {
        Self {
            max_threads: Some(threads),
            #[cfg(feature = "threads")]
            dedicated: Default::default(),
        }
    }

    /// Runs `job` in the thread pool, so that it can call [`for_each`], and passes it the number of
    /// threads. That number is 1 if the system cannot start any.
    pub(crate) fn run<T: Send>(&self, job: impl FnOnce(usize) -> T + Send) -> T {
        #[cfg(feature = "threads")]
        {
            use super::pool::Pool;

            let pool = match self.max_threads {
                Some(0 | 1) => Pool::None,
                Some(max_threads) => self.dedicated.get(max_threads),
                None => Pool::default_pool(),
            };
            match pool {
                // Entering the pool once keeps its threads awake between the job's many calls to
                // `rayon::join`.
                Pool::Ambient => return rayon::scope(|_| job(rayon::current_num_threads())),
                Pool::Dedicated(pool) => return pool.install(|| job(pool.current_num_threads())),
                Pool::None => {}
            }
        }
        job(1)
    }
}

/// Calls `visit` on every item, in parallel if there are several. Call this only within
/// [`Threads::run`].
pub(crate) fn for_each<T: Send>(items: &mut [T], visit: &(impl Fn(&mut T) + Sync)) {
    #[cfg(feature = "threads")]
    if items.len() > 1 {
        let (first, second) = items.split_at_mut(items.len() / 2);
        rayon::join(|| for_each(first, visit), || for_each(second, visit));
        return;
    }
    for item in items {
        visit(item);
    }
}

/// Waits for another thread that is expected to finish soon. It first spins, then yields, and
/// finally sleeps, so a short wait avoids the cost of being woken.
#[derive(Default)]
pub(super) struct Backoff {
    /// The number of calls to [`wait`](Self::wait) so far.
    waits: u32,
}

impl Backoff {
    /// After this many waits, the other thread may need this core, so yield it.
    const YIELD_AFTER_WAITS: u32 = 1 << 9;
    /// After this many waits, the other thread is slow, so sleep.
    const SLEEP_AFTER_WAITS: u32 = 1 << 11;

    /// Waits briefly. Call this in a loop until the awaited condition holds.
    pub(super) fn wait(&mut self) {
        self.waits = self.waits.saturating_add(1);
        match self.waits {
            ..Self::YIELD_AFTER_WAITS => std::hint::spin_loop(),
            Self::YIELD_AFTER_WAITS..Self::SLEEP_AFTER_WAITS => std::thread::yield_now(),
            _ => std::thread::sleep(Duration::from_micros(50)),
        }
    }
}

/// Locks a mutex by retrying with a [`Backoff`], and ignores poisoning. Use it for a lock that is
/// never held for long, and whose value stays valid after a panic.
#[inline]
pub(crate) fn lock_with_backoff<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    acquire_with_backoff(|| mutex.try_lock())
}

/// Calls `try_lock` with a [`Backoff`] until it succeeds, and ignores poisoning. It works for any
/// kind of lock.
#[inline]
pub(super) fn acquire_with_backoff<Guard>(try_lock: impl Fn() -> TryLockResult<Guard>) -> Guard {
    let mut backoff = Backoff::default();
    loop {
        match try_lock() {
            Ok(guard) => return guard,
            Err(TryLockError::Poisoned(poisoned)) => return poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => backoff.wait(),
        }
    }
}
