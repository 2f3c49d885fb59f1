//! Keeps one call within its budget.

use std::time::Instant;

use super::cap::Cap;
use super::{Allowance, Budget, CancelToken, Progress, StopReason};
use crate::base::count::Count;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::Limits;

/// Effort, counted by the code that spends it. A unit is roughly a nanosecond on a fast core, but
/// no clock is involved, so the same run always does the same work.
pub(crate) type Work = u64;

/// The work between two looks at the clock and the cancel token.
pub(crate) const POLL_INTERVAL: Work = 200_000;

/// The work between two progress reports.
const PROGRESS_INTERVAL: Work = 2_000_000;

/// The part of a running budget that can end it from outside.
#[derive(Clone, Default)]
pub(super) struct Watch {
    deadline: Option<Instant>,
    lacks_clock: bool,
    cancel: Option<CancelToken>,
}

impl Watch {
    /// Fails if the time has run out or cannot be told, or the run is cancelled.
    pub(super) fn check(&self) -> Result<()> {
        #[cfg(test)]
        crate::testing::burn_fuse()?;
        if self.cancel.as_ref().is_some_and(CancelToken::is_cancelled) {
            return Err(StopReason::Cancelled.into());
        }
        if self.lacks_clock {
            let cause = "this platform has no clock, so a timeout or a deadline cannot be kept; \
                         cancel a token from the progress callback instead";
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(StopReason::Time.into());
        }
        Ok(())
    }
}

/// A running [`Budget`].
pub(crate) struct Meter<'a> {
    budget: &'a Budget,
    cap: Cap,
    watch: Watch,
    spent: Work,
    next_poll: Work,
    next_progress: Work,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(budget: &'a Budget) -> Self {
        let watch = Watch {
            deadline: budget.deadline_from_now(),
            lacks_clock: budget.lacks_clock(),
            cancel: budget.cancel.clone(),
        };
        Self {
            budget,
            cap: budget.cap,
            watch,
            spent: 0,
            next_poll: 0,
            next_progress: PROGRESS_INTERVAL,
        }
    }

    /// Counts work that is about to be done. Cheap enough for an inner loop.
    ///
    /// # Errors
    /// If the time has run out or the run is cancelled.
    #[inline]
    pub(crate) fn spend(&mut self, work: Work) -> Result<()> {
        self.spent += work;
        if self.spent < self.next_poll { Ok(()) } else { self.poll() }
    }

    /// Counts work that is already done, which it is too late to stop.
    pub(crate) fn count(&mut self, work: Work) {
        self.spent += work;
    }

    #[cold]
    fn poll(&mut self) -> Result<()> {
        self.watch.check()?;
        self.next_poll = self.spent + POLL_INTERVAL;
        Ok(())
    }

    /// What building a tree may spend.
    pub(crate) fn allowance(&self, limits: &Limits) -> Allowance {
        Allowance { limits: limits.clone(), watch: self.watch.clone(), cap: Some(self.cap) }
    }

    /// What an engine's snapshot may spend. The cap has kept room for it, so only time is watched.
    pub(crate) fn snapshot_allowance(&self) -> Allowance {
        Allowance { cap: None, ..self.allowance(&Limits::none()) }
    }

    /// Sorts a long list in pieces, and can stop between them.
    pub(crate) fn sort_by_key<T, K: Ord>(
        &mut self,
        list: &mut [T],
        key: &impl Fn(&T) -> K,
    ) -> Result<()> {
        const PIECE: usize = 1 << 18;
        self.spend(4 * list.len() as Work)?;
        if list.len() <= PIECE {
            list.sort_unstable_by_key(key);
            return Ok(());
        }
        let (lower, _, upper) = list.select_nth_unstable_by_key(list.len() / 2, key);
        self.sort_by_key(lower, key).and_then(|()| self.sort_by_key(upper, key))
    }

    pub(crate) fn spent(&self) -> Work {
        self.spent
    }

    /// Takes `bytes` off the memory cap for something that is not running. It replaces any amount set aside before.
    pub(crate) fn set_aside(&mut self, bytes: u64) {
        self.cap.held = self.budget.cap.held.saturating_add(bytes);
    }

    pub(crate) fn has_room_for(&self, bytes: u64) -> bool {
        self.cap.has_room_for(bytes)
    }

    /// Fails unless `bytes` fit under the memory cap.
    pub(crate) fn need_room_for(&self, bytes: u64) -> Result<()> {
        self.cap.require(bytes)
    }

    /// Tells the progress callback the generation and the memory in use, if a report is due.
    pub(crate) fn report(&mut self, facts: impl FnOnce() -> (Count, u64)) {
        if let Some(callback) =
            self.budget.progress.as_ref().filter(|_| self.spent >= self.next_progress)
        {
            self.next_progress = self.spent + PROGRESS_INTERVAL;
            let (generation, memory) = facts();
            callback(&Progress { generation, memory });
        }
    }
}
