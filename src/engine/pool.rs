//! Finding a pool of threads that is alive. After `fork`, the parent's pools are there without theirs.

use std::error::Error;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::base::HAS_SYSTEM;

/// How long the global pool has to show that it is alive.
const PATIENCE: Duration = Duration::from_millis(100);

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
        static USUAL: PerProcess = PerProcess(Mutex::new(None));
        if rayon::current_thread_index().is_some() {
            return Self::Callers;
        }
        USUAL.get(|| match ThreadPoolBuilder::new().build_global() {
            Ok(()) => Self::Callers,
            // An error with no source says only that the pool was there already.
            Err(error) if error.source().is_some() => Self::None,
            Err(_) if global_pool_answers() => Self::Callers,
            Err(_) => Self::start(usize::MAX),
        })
    }

    fn start(most: usize) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let pool = ThreadPoolBuilder::new().num_threads(most.min(cores)).build();
        pool.map_or(Self::None, |pool| Self::Own(Arc::new(pool)))
    }
}

fn global_pool_answers() -> bool {
    let (sender, receiver) = mpsc::channel();
    rayon::spawn(move || _ = sender.send(()));
    receiver.recv_timeout(PATIENCE).is_ok()
}

/// A pool that is started when it is first needed, and shared by its clones.
#[derive(Clone, Debug, Default)]
pub(super) struct OwnPool(Arc<PerProcess>);

impl OwnPool {
    pub(super) fn get(&self, most: usize) -> Pool {
        self.0.get(|| Pool::start(most))
    }
}

/// A pool, and the process that chose it.
#[derive(Debug, Default)]
struct PerProcess(Mutex<Option<(u32, Pool)>>);

impl PerProcess {
    fn get(&self, choose: impl FnOnce() -> Pool) -> Pool {
        if !HAS_SYSTEM {
            return Pool::None;
        }
        // Waiting could be for ever: the thread that holds the lock may be in the parent.
        let Ok(mut chosen) = self.0.try_lock() else { return Pool::None };
        match &*chosen {
            Some((process, pool)) if *process == std::process::id() => pool.clone(),
            _ => {
                let pool = choose();
                // Dropping the parent's pool would take its locks.
                std::mem::forget(chosen.replace((std::process::id(), pool.clone())));
                pool
            }
        }
    }
}
