//! What the unit tests share.

use std::cell::Cell;

use proptest::test_runner::{Config, RngSeed};

use crate::budget::StopReason;
use crate::error::Result;

/// The same cases on every run.
pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1970), failure_persistence: None, ..Config::default() }
}

thread_local! {
    /// The polls of a budget that this thread may make before one fails, and all after it.
    pub(crate) static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
}

pub(crate) fn burn_fuse() -> Result<()> {
    let left =
        FUSE.get().map(|polls| polls.checked_sub(1).ok_or(StopReason::Cancelled)).transpose()?;
    FUSE.set(left);
    Ok(())
}
