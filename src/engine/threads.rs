//! The threads that a universe may use. None is started until there is work that repays it.

use std::sync::{Mutex, MutexGuard, TryLockError, TryLockResult};
use std::time::Duration;

/// A wish for some number of threads, and the pool that grants it.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "threads"), expect(dead_code))]
pub(crate) struct Threads {
    /// `None` for the caller's own pool, or else all cores.
    wanted: Option<usize>,
    #[cfg(feature = "threads")]
    own: super::pool::OwnPool,
}

impl Threads {
    pub(crate) fn at_most(threads: usize) -> Self {
        Self {
            wanted: Some(threads),
            #[cfg(feature = "threads")]
            own: Default::default(),
        }
    }

    /// Runs `job` where [`for_each`] has threads to use, and tells it how many. If the system
    /// refuses to start any, that is one.
    pub(crate) fn run<T: Send>(&self, job: impl FnOnce(usize) -> T + Send) -> T {
        #[cfg(feature = "threads")]
        {
            use super::pool::Pool;

            let pool = match self.wanted {
                Some(0 | 1) => Pool::None,
                Some(wanted) => self.own.get(wanted),
                None => Pool::usual(),
            };
            match pool {
                // Entering the pool once keeps its threads awake between the job's many joins.
                Pool::Callers => return rayon::scope(|_| job(rayon::current_num_threads())),
                Pool::Own(pool) => return pool.install(|| job(pool.current_num_threads())),
                Pool::None => {}
            }
        }
        job(1)
    }
}

/// Visits every item, in parallel if there are several. Call it only within [`Threads::run`].
pub(crate) fn for_each<T: Send>(items: &mut [T], visit: &(impl Fn(&mut T) + Sync)) {
    #[cfg(feature = "threads")]
    if items.len() > 1 {
        let (first, second) = items.split_at_mut(items.len() / 2);
        rayon::join(|| for_each(first, visit), || for_each(second, visit));
        return;
    }
    items.iter_mut().for_each(visit);
}

/// Waits for another thread that will not be long, without the cost of sleeping and being woken.
#[derive(Default)]
pub(super) struct Backoff(u32);

impl Backoff {
    /// After so many waits the other thread may be wanting this core, and after so many it is slow.
    const SPINS: u32 = 1 << 9;
    const YIELDS: u32 = 1 << 11;

    pub(super) fn wait(&mut self) {
        self.0 = self.0.saturating_add(1);
        match self.0 {
            ..Self::SPINS => std::hint::spin_loop(),
            Self::SPINS..Self::YIELDS => std::thread::yield_now(),
            _ => std::thread::sleep(Duration::from_micros(50)),
        }
    }
}

/// Takes a lock that is never held for long, and whose value a panic cannot spoil.
#[inline]
pub(crate) fn lock_soon<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    soon(|| mutex.try_lock())
}

/// The same, for any kind of lock.
#[inline]
pub(super) fn soon<Guard>(try_lock: impl Fn() -> TryLockResult<Guard>) -> Guard {
    let mut backoff = Backoff::default();
    loop {
        match try_lock() {
            Ok(guard) => return guard,
            Err(TryLockError::Poisoned(poisoned)) => return poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => backoff.wait(),
        }
    }
}
