//! A cache of the universes that produced the latest results of `Pattern.advanced`.
//!
//! A universe memoizes results as it runs, so a loop of `p = p.advanced(n)` is many times faster if
//! each call continues with the previous call's universe. The resulting pattern holds only a
//! [`CacheHandle`]. The cache owns the universes, so that their total memory is bounded however
//! many patterns exist.
//!
//! A cache miss costs only time, so no function here waits for the lock. Waiting could hang: after
//! a fork, the thread that holds the lock may not exist in the child process.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use sparselife::Universe;

/// The capacity of the cache, which is the number of loops that can be interleaved without evicting
/// each other's universes.
const MAX_CACHED_UNIVERSES: usize = 4;

/// The total memory that cached universes may use while any long call into the library runs.
/// Between calls, a single universe may exceed this if it comes from a loop of `advanced` calls.
const MAX_CACHE_BYTES: u64 = 64 << 20;

/// The cached universes, oldest first, each with the ID of its handle.
static CACHE: Mutex<Vec<(u64, Universe)>> = Mutex::new(Vec::new());

/// The ID of a universe that may still be in the cache. Dropping the handle frees the universe.
pub(crate) struct CacheHandle(u64);

impl CacheHandle {
    /// Adds `universe` to the cache, evicting older ones if necessary.
    ///
    /// `is_in_a_loop` is true if the pattern that was advanced was itself a result of `advanced`.
    /// Only then is a universe over [`MAX_CACHE_BYTES`] cached, so that a call outside a loop
    /// leaves little memory in use.
    pub(crate) fn new(universe: Universe, is_in_a_loop: bool) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let bytes = universe.memory_usage();
        if (is_in_a_loop || bytes <= MAX_CACHE_BYTES)
            && let Ok(mut cache) = CACHE.try_lock()
        {
            let max_other_universes = MAX_CACHED_UNIVERSES - 1;
            let max_other_bytes = MAX_CACHE_BYTES.saturating_sub(bytes);
            evict_oldest(&mut cache, max_other_universes, max_other_bytes);
            cache.push((id, universe));
        }
        Self(id)
    }

    /// Removes the universe from the cache and returns it, or returns `None` if it is gone or the
    /// cache is locked. The universe is removed because the caller is about to change it.
    pub(crate) fn take(&self) -> Option<Universe> {
        let mut cache = CACHE.try_lock().ok()?;
        let index = cache.iter().position(|(id, _)| *id == self.0)?;
        let (_id, universe) = cache.remove(index);
        Some(universe)
    }
}

impl Drop for CacheHandle {
    fn drop(&mut self) {
        self.take();
    }
}

/// Evicts universes until the cache is within [`MAX_CACHE_BYTES`]. This is called before a long
/// job, whose memory cap does not count the cache.
pub(crate) fn shrink_to_limit() {
    if let Ok(mut cache) = CACHE.try_lock() {
        evict_oldest(&mut cache, MAX_CACHED_UNIVERSES, MAX_CACHE_BYTES);
    }
}

/// Evicts the oldest universes until `cache` is within both limits.
fn evict_oldest(cache: &mut Vec<(u64, Universe)>, max_universes: usize, max_bytes: u64) {
    while cache.len() > max_universes
        || cache.iter().map(|(_, universe)| universe.memory_usage()).sum::<u64>() > max_bytes
    {
        cache.remove(0);
    }
}
