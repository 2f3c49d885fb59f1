//! [`Meter`], which tracks one running call against its [`Budget`].
//!
//! Reading the clock is too slow for an inner loop. So the code charges an estimate of its [`Work`]
//! to the meter, and the meter checks the clock and the cancel token only after enough work has
//! added up.

use std::time::Instant;

use super::cap::MemoryCap;
use super::{Allowance, Budget, CancelToken, Progress, StopReason};
use crate::base::count::Count;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::Limits;

/// An estimate of effort, made by the code that does the work. One unit is roughly a nanosecond on
/// a fast core. No clock is involved, so the same run always counts the same work.
pub(crate) type Work = u64;

/// The work between two checks of the clock and the cancel token.
pub(crate) const POLL_INTERVAL_WORK: Work = 200_000;

/// The work between two progress reports.
const PROGRESS_INTERVAL_WORK: Work = 2_000_000;

/// The conditions that stop a run regardless of its memory: the deadline and the cancel token.
#[derive(Clone, Default)]
pub(super) struct StopConditions {
    deadline: Option<Instant>,
    /// Whether a time limit was requested on a platform that has no clock.
    lacks_clock: bool,
    cancel: Option<CancelToken>,
}

impl StopConditions {
    /// Fails if the run is cancelled, its time is up, or it has a time limit but no clock.
    pub(super) fn check(&self) -> Result<()> {
        #[cfg(test)]
        crate::testing::count_budget_check()?;
        if self.cancel.as_ref().is_some_and(CancelToken::is_cancelled) {
            return Err(StopReason::Cancelled.into());
        }
        if self.lacks_clock {
            let cause = "this platform has no clock, so a timeout or a deadline cannot be \
                         enforced; cancel a token from the progress callback instead";
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(StopReason::Time.into());
        }
        Ok(())
    }
}

/// Tracks one running call against its [`Budget`]: it counts work, checks time and memory, and
/// reports progress.
pub(crate) struct Meter<'a> {
    budget: &'a Budget,
    cap: MemoryCap,
    stop_conditions: StopConditions,
    /// The work charged so far.
    spent: Work,
    /// The value of `spent` at which the clock and the cancel token are next checked.
    next_poll: Work,
    /// The value of `spent` at which the next progress report is due.
    next_progress: Work,
}

impl<'a> Meter<'a> {
    /// Starts a meter. The budget's timeout counts from this moment.
    pub(crate) fn new(budget: &'a Budget) -> Self {
        let stop_conditions = StopConditions {
            deadline: budget.deadline_from_now(),
            lacks_clock: budget.lacks_clock(),
            cancel: budget.cancel.clone(),
        };
        Self {
            budget,
            cap: budget.cap,
            stop_conditions,
            spent: 0,
            next_poll: 0,
            next_progress: PROGRESS_INTERVAL_WORK,
        }
    }

    /// Charges `work` that is about to be done, and checks the budget if a check is due. This is
    /// cheap enough for an inner loop.
    ///
    /// # Errors
    /// If the time has run out or the run is cancelled.
    #[inline]
    pub(crate) fn spend(&mut self, work: Work) -> Result<()> {
        self.spent += work;
        if self.spent < self.next_poll { Ok(()) } else { self.poll() }
    }

    /// Charges `work` that is already done, without checking the budget.
    pub(crate) fn record_spent(&mut self, work: Work) {
        self.spent += work;
    }

    #[cold]
    fn poll(&mut self) -> Result<()> {
        self.stop_conditions.check()?;
        self.next_poll = self.spent + POLL_INTERVAL_WORK;
        Ok(())
    }

    /// Returns the allowance for building a tree under this meter's budget and the given size
    /// `limits`.
    pub(crate) fn allowance(&self, limits: &Limits) -> Allowance {
        Allowance {
            limits: limits.clone(),
            stop_conditions: self.stop_conditions.clone(),
            cap: Some(self.cap),
        }
    }

    /// Returns the allowance for a *snapshot*, which copies an engine's cells into a tree. Engines
    /// reserve memory for a snapshot in advance, so this checks only the deadline and the cancel
    /// token.
    pub(crate) fn snapshot_allowance(&self) -> Allowance {
        Allowance { cap: None, ..self.allowance(&Limits::none()) }
    }

    /// Sorts `list` (unstably) by `key`. A long list is partitioned and sorted in pieces, so that
    /// the budget is checked between them.
    pub(crate) fn sort_by_key<T, K: Ord>(
        &mut self,
        list: &mut [T],
        key: &impl Fn(&T) -> K,
    ) -> Result<()> {
        const MAX_PIECE_LEN: usize = 1 << 18;
        const WORK_PER_ITEM: Work = 4;
        self.spend(WORK_PER_ITEM * list.len() as Work)?;
        if list.len() <= MAX_PIECE_LEN {
            list.sort_unstable_by_key(key);
            return Ok(());
        }
        let (lower, _, upper) = list.select_nth_unstable_by_key(list.len() / 2, key);
        self.sort_by_key(lower, key).and_then(|()| self.sort_by_key(upper, key))
    }

    /// Returns the work charged so far.
    pub(crate) fn spent(&self) -> Work {
        self.spent
    }

    /// Counts `bytes` against the memory cap for something that is kept but not running, such as an
    /// idle engine. This replaces the amount from any earlier call.
    pub(crate) fn set_idle_memory(&mut self, bytes: u64) {
        self.cap.held_bytes = self.budget.cap.held_bytes.saturating_add(bytes);
    }

    /// Returns whether a total of `bytes` fits under the memory cap, and the system can provide it.
    pub(crate) fn has_memory_for(&self, bytes: u64) -> bool {
        self.cap.permits(bytes)
    }

    /// Returns an error unless a total of `bytes` fits under the memory cap, and the system can
    /// provide it.
    pub(crate) fn require_memory(&self, bytes: u64) -> Result<()> {
        self.cap.require(bytes)
    }

    /// Calls the progress callback if there is one and a report is due. Only then does it call
    /// `status`, which returns the generation and the bytes in use.
    pub(crate) fn report_progress(&mut self, status: impl FnOnce() -> (Count, u64)) {
        if let Some(callback) = &self.budget.progress
            && self.spent >= self.next_progress
        {
            self.next_progress = self.spent + PROGRESS_INTERVAL_WORK;
            let (generation, memory) = status();
            callback(&Progress { generation, memory });
        }
    }
}
