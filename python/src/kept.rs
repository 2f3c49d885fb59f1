//! The universes that made the latest results of `advanced`.
//!
//! A universe learns as it runs, so a loop of `p = p.advanced(n)` is many times as fast if each
//! call goes on with the universe of the last. The result holds only a claim to it. The universes
//! are all here, so that their memory has one bound however many results are alive.
//!
//! Losing a universe costs only time. So nothing here waits for the lock, whose holder may be a
//! thread that was left behind by a fork.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use sparselife::Universe;

/// So many loops can take turns, and each still find its universe.
const MOST_UNIVERSES: usize = 4;

/// What the kept universes may take together while anything else runs for long.
const MOST_BYTES: u64 = 64 << 20;

/// Each universe with the number of its claim, the oldest first.
static KEPT: Mutex<Vec<(u64, Universe)>> = Mutex::new(Vec::new());

/// The right to go on with one universe, if it is still kept. Dropping the claim frees it.
pub(crate) struct Claim(u64);

impl Claim {
    /// Keeps `universe`, in place of older ones if need be. A large one is kept only if it
    /// `is_in_a_loop`, so that a single call leaves little behind.
    pub(crate) fn new(universe: Universe, is_in_a_loop: bool) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        let bytes = universe.memory_usage();
        if (is_in_a_loop || bytes <= MOST_BYTES)
            && let Ok(mut kept) = KEPT.try_lock()
        {
            drop_oldest(&mut kept, MOST_UNIVERSES - 1, MOST_BYTES.saturating_sub(bytes));
            kept.push((number, universe));
        }
        Self(number)
    }

    /// Only the first caller gets the universe, since that caller is about to change it.
    pub(crate) fn take(&self) -> Option<Universe> {
        let mut kept = KEPT.try_lock().ok()?;
        let index = kept.iter().position(|(number, _)| *number == self.0)?;
        Some(kept.remove(index).1)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.take();
    }
}

/// Frees any large universe, since the memory cap of a job that is starting does not count it.
pub(crate) fn make_room() {
    if let Ok(mut kept) = KEPT.try_lock() {
        drop_oldest(&mut kept, MOST_UNIVERSES, MOST_BYTES);
    }
}

fn drop_oldest(kept: &mut Vec<(u64, Universe)>, most_universes: usize, most_bytes: u64) {
    while kept.len() > most_universes
        || kept.iter().map(|(_, universe)| universe.memory_usage()).sum::<u64>() > most_bytes
    {
        kept.remove(0);
    }
}
