//! Helpers for the unit tests. The integration tests and benchmarks also include this module's
//! other files, with `#[path]`.

mod seeded;
mod strategies;
pub(crate) mod streams;

use std::cell::Cell;

pub(crate) use seeded::seeded;
pub(crate) use strategies::{patterns, rules};

use crate::base::{Result, StopReason};

thread_local! {
    /// Lets a test cancel a run at an exact point. A run regularly makes a *budget check*, which
    /// asks whether it is cancelled or out of time. This holds the number of such checks on this
    /// thread that will still succeed, after which every check fails. `None` turns it off.
    pub(crate) static CHECKS_UNTIL_CANCEL: Cell<Option<u32>> = const { Cell::new(None) };
}

/// Counts one budget check against [`CHECKS_UNTIL_CANCEL`], and reports a cancellation if none are
/// left. In test builds, every budget check calls this.
pub(crate) fn count_budget_check() -> Result<()> {
    if let Some(checks_left) = CHECKS_UNTIL_CANCEL.get() {
        let checks_left = checks_left.checked_sub(1).ok_or(StopReason::Cancelled)?;
        CHECKS_UNTIL_CANCEL.set(Some(checks_left));
    }
    Ok(())
}
