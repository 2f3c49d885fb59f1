//! What the unit tests share. The tests in `tests/` include the other files here too.

mod seeded;
mod strategies;
pub(crate) mod streams;

use std::cell::Cell;

pub(crate) use seeded::seeded;
pub(crate) use strategies::{patterns, rules};

use crate::base::{Result, StopReason};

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
