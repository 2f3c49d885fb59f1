//! The threads that a universe may use. None is started until there is work that repays it.

/// A wish for some number of threads, and the pool that grants it.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "threads"), expect(dead_code))]
pub(crate) struct Threads {
    /// `None` for the caller's own pool, or else all cores.
    wanted: Option<usize>,
    #[cfg(feature = "threads")]
    pool: std::sync::Arc<std::sync::OnceLock<Option<rayon::ThreadPool>>>,
}

impl Threads {
    pub(crate) fn at_most(threads: usize) -> Self {
        Self {
            wanted: Some(threads),
            #[cfg(feature = "threads")]
            pool: Default::default(),
        }
    }
}

#[cfg(feature = "threads")]
impl Threads {
    /// Runs `job` where [`for_each`] has threads to use, and tells it how many. If the system
    /// refuses to start any, that is one.
    pub(super) fn run<T: Send>(&self, job: impl FnOnce(usize) -> T + Send) -> T {
        use std::error::Error;
        use std::sync::LazyLock;

        use rayon::{ThreadPoolBuilder, current_num_threads};

        // An error with no source says only that the pool was there already.
        static HAS_GLOBAL_POOL: LazyLock<bool> = LazyLock::new(|| {
            ThreadPoolBuilder::new()
                .build_global()
                .err()
                .is_none_or(|error| error.source().is_none())
        });
        match self.wanted {
            Some(0 | 1) => job(1),
            Some(wanted) => {
                let start = || {
                    let cores = std::thread::available_parallelism().map_or(1, usize::from);
                    ThreadPoolBuilder::new().num_threads(wanted.min(cores)).build().ok()
                };
                match self.pool.get_or_init(start) {
                    Some(pool) => pool.install(|| job(current_num_threads())),
                    None => job(1),
                }
            }
            None if rayon::current_thread_index().is_some() || *HAS_GLOBAL_POOL => {
                // Entering the pool once keeps its threads awake between the job's many forks.
                rayon::scope(|_| job(current_num_threads()))
            }
            None => job(1),
        }
    }
}

#[cfg(not(feature = "threads"))]
impl Threads {
    pub(super) fn run<T: Send>(&self, job: impl FnOnce(usize) -> T + Send) -> T {
        job(1)
    }
}

/// Visits every item, in parallel if there are several. Call it only within [`Threads::run`].
pub(super) fn for_each<T: Send>(items: &mut [T], visit: &(impl Fn(&mut T) + Sync)) {
    #[cfg(feature = "threads")]
    if items.len() > 1 {
        let (first, second) = items.split_at_mut(items.len() / 2);
        rayon::join(|| for_each(first, visit), || for_each(second, visit));
        return;
    }
    items.iter_mut().for_each(visit);
}
