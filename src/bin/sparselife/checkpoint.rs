//! Implements `--checkpoint` for `run` and `census`. The work runs in time slices and is saved
//! after each one, so a process that is killed loses only its last slice.

use std::time::{Duration, Instant};

use sparselife::{Budget, Count, ErrorKind, StopReason};

use crate::failure::Result;
use crate::progress::ProgressDisplay;

/// A slice lasts at least this many times as long as the previous save took, so saving takes at
/// most about a fifth of the time.
const MIN_SLICE_TO_SAVE_RATIO: u32 = 4;

const MIN_SLICE_TIME: Duration = Duration::from_millis(1);

/// Work that can be stopped, saved and resumed.
pub(crate) trait Resumable {
    /// Continues the work until it is complete or `budget` stops it.
    fn resume(&mut self, budget: Budget) -> sparselife::Result<()>;

    /// Returns a number that grows as the work proceeds, such as the current generation.
    fn progress(&self) -> Count;

    /// Writes the work done so far to the output file.
    fn save(&mut self) -> Result;
}

/// The settings of the loop that alternates between working and saving.
pub(crate) struct CheckpointLoop<'a> {
    /// The time that the user asked for between saves.
    pub(crate) interval: Duration,
    /// When `--timeout` ends the whole run.
    pub(crate) deadline: Option<Instant>,
    /// The budget of the whole run. Each slice adds its own timeout to a copy.
    pub(crate) budget: Budget,
    pub(crate) bar: &'a ProgressDisplay,
}

impl CheckpointLoop<'_> {
    /// Runs `job` until it is complete, fails, or is stopped by the budget of the whole run. The
    /// caller must save the work of the last slice.
    pub(crate) fn run(self, job: &mut impl Resumable) -> sparselife::Result<()> {
        // The end of a slice may discard an unfinished step of the work. So if a whole slice passes
        // without progress, `min_slice_time` is doubled, until a whole step fits in a slice.
        let mut min_slice_time = self.interval.max(MIN_SLICE_TIME);
        let mut last_save_time = Duration::ZERO;
        let mut last_save_error = None;
        loop {
            let progress_before = job.progress();
            let slice_time = min_slice_time.max(last_save_time * MIN_SLICE_TO_SAVE_RATIO);
            match job.resume(self.budget.clone().timeout(slice_time)) {
                // Only the slice has ended, so the loop saves the work and continues.
                Err(stop)
                    if stop.kind() == ErrorKind::Stopped(StopReason::Time) && self.has_time() => {}
                outcome => return outcome,
            }
            if job.progress() == progress_before {
                min_slice_time = min_slice_time.saturating_mul(2);
                continue;
            }
            let start = Instant::now();
            let saved = job.save();
            last_save_time = start.elapsed();

            // A failed save is only a warning, because the disk may have space again by the next
            // one. The same warning is not printed twice in a row.
            let save_error = saved.err().map(|failure| failure.to_string());
            if let Some(message) = &save_error
                && save_error != last_save_error
            {
                self.bar.warn(format_args!("checkpoint: {message}"));
            }
            last_save_error = save_error;
        }
    }

    /// Returns whether the whole run has time left.
    fn has_time(&self) -> bool {
        self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }
}
