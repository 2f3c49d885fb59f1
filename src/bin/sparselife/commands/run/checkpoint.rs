//! Advances in slices of time, and saves after each.

use std::time::{Duration, Instant};

use sparselife::{Budget, Count, ErrorKind, StopReason, Universe};

use super::keeper::Keeper;
use crate::failure::Failure;
use crate::progress::Bar;

/// A slice lasts at least this many times as long as the save before it.
const RUN_PER_SAVE: u32 = 4;

const SHORTEST_SLICE: Duration = Duration::from_millis(1);

pub(super) struct Checkpoints<'a> {
    pub(super) interval: Duration,
    /// The end of the whole run's time.
    pub(super) deadline: Option<Instant>,
    pub(super) budget: Budget,
    pub(super) keeper: &'a mut Keeper,
    pub(super) bar: &'a Bar,
}

impl Checkpoints<'_> {
    /// As [`Universe::advance_to`]. The last generation is left for the caller to save.
    pub(super) fn advance_to(
        self,
        universe: &mut Universe,
        last: &Count,
    ) -> sparselife::Result<()> {
        // A stop may throw away an unfinished step, so this grows until a whole step fits.
        let mut least = self.interval.max(SHORTEST_SLICE);
        let mut saving = Duration::ZERO;
        let mut complaint = None;
        loop {
            let before = universe.generation();
            universe.set_budget(self.budget.clone().timeout(least.max(saving * RUN_PER_SAVE)));
            match universe.advance_to(last) {
                Err(stop)
                    if stop.kind() == ErrorKind::Stopped(StopReason::Time) && self.has_time() => {}
                outcome => return outcome,
            }
            if universe.generation() == before {
                least = least.saturating_mul(2);
                continue;
            }
            let start = Instant::now();
            let snapshot = universe.to_pattern().map_err(Failure::from);
            let saved = snapshot.and_then(|pattern| self.keeper.save(pattern));
            saving = start.elapsed();

            // The disk may have room again by the next try, so the run goes on.
            let trouble = saved.err().map(|failure| failure.to_string());
            if let Some(trouble) = trouble.as_ref().filter(|_| trouble != complaint) {
                self.bar.warn(format_args!("checkpoint: {trouble}"));
            }
            complaint = trouble;
        }
    }

    fn has_time(&self) -> bool {
        self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }
}
