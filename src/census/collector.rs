//! Adds the workers' *tallies* (the results of their latest soups) to the census, and measures the
//! lifespans of the longest-lived soups.
//!
//! A census lists the few soups with the longest lifespans (the generations that they took to
//! settle). A worker knows only an upper bound on a soup's lifespan, `settled_by`. *Measuring* the
//! exact value takes [`settle`], which is slow. So a soup whose bound is high enough for the list
//! *waits* outside the census. From time to time the waiting soups are measured, highest bound
//! first, and those whose bounds are then too low for the list are added to the census unmeasured.
//!
//! If a search is stopped while a soup still needs measuring, that soup is left out of the census,
//! as if it had not been run.

use std::time::Duration;

use super::Census;
use super::soups::SoupSource;
use super::tally::{SettledSoup, SoupTally};
use super::totals::rank;
use crate::analysis::settings::AnalysisSettings;
use crate::analysis::settle::settle;
use crate::base::{ErrorKind, HAS_OS, Result, StopReason};
use crate::pattern::Pattern;

/// The waiting soups are measured once there are this many.
const MAX_WAITING_SOUPS: usize = 1 << 14;

/// The waiting soups are also measured after this many tallies (a second or two of work), so that
/// few are waiting when a search is stopped.
const MAX_TALLIES_PER_MEASUREMENT: u32 = 64;

/// How long a search may keep measuring after it has timed out or been canceled.
const GRACE_PERIOD: Duration = Duration::from_millis(100);

/// A worker nearly always notices that a soup has settled within this many generations.
const DETECTION_DELAY: u64 = 240;

/// Receives the tallies of all the workers of a search, and adds them to the census.
pub(super) struct TallyCollector<'a> {
    /// The census, which is exact at all times for the soups that it contains.
    census: &'a mut Census,
    soups: &'a SoupSource<'a>,
    settings: AnalysisSettings,
    /// Holds the waiting soups, in its `settled` list.
    waiting: SoupTally,
    /// The number of tallies received since the waiting soups were last measured.
    tallies_since_measurement: u32,
}

impl<'a> TallyCollector<'a> {
    pub(super) fn new(
        census: &'a mut Census,
        soups: &'a SoupSource<'a>,
        settings: &AnalysisSettings,
    ) -> Self {
        Self {
            census,
            soups,
            settings: settings.clone(),
            waiting: SoupTally::default(),
            tallies_since_measurement: 0,
        }
    }

    /// Returns the number of soups in the census, which excludes the waiting ones.
    pub(super) fn soups(&self) -> u64 {
        self.census.soups()
    }

    /// Moves the soups of `tally` to the census or, if they may be among the longest-lived, to the
    /// waiting list.
    pub(super) fn add(&mut self, tally: &mut SoupTally) -> Result<()> {
        let mut candidates = Vec::new();
        for settled in std::mem::take(&mut tally.settled) {
            if self.census.longest.would_include(settled.soup, settled.settled_by) {
                candidates.push(settled);
            } else {
                tally.count(settled.soup, &settled.objects);
            }
        }
        self.waiting.import_settled(candidates, tally);
        tally.move_to(self.census)?;
        self.tallies_since_measurement += 1;
        if self.waiting.settled.len() >= MAX_WAITING_SOUPS
            || self.tallies_since_measurement >= MAX_TALLIES_PER_MEASUREMENT
        {
            self.measure_waiting()?;
        }
        Ok(())
    }

    /// Adds the soups that are still waiting to the census. After a timeout or a cancellation, adds
    /// as many as can be measured in [`GRACE_PERIOD`].
    pub(super) fn close(&mut self) -> Result<()> {
        let result = self.measure_waiting();
        let Err(stop) = &result else { return result };
        if let ErrorKind::Stopped(StopReason::Time | StopReason::Cancelled) = stop.kind() {
            // Replace the exhausted budget. Without an operating system there is no clock, so the
            // new budget has no time limit.
            let budget = self.settings.budget.memory_only();
            self.settings.budget =
                if HAS_OS { budget.timeout(GRACE_PERIOD).started() } else { budget };
            if self.measure_waiting().is_ok() {
                return Ok(());
            }
        }
        result
    }

    /// Adds the waiting soups to the census, and measures each that may still be among the
    /// longest-lived. After an error, the soups that still need measuring keep waiting.
    fn measure_waiting(&mut self) -> Result<()> {
        let mut longest = self.census.longest.clone();
        let mut result = Ok(());
        let mut waiting = std::mem::take(&mut self.waiting.settled);
        waiting.sort_unstable_by_key(|settled| rank(&(settled.soup, settled.settled_by)));
        for settled in waiting {
            let SettledSoup { soup, settled_by, .. } = settled;
            if longest.would_include(soup, settled_by) {
                // After the first error, no more soups are measured, but the loop goes on to count
                // those that need no measuring.
                result = result.and_then(|()| {
                    if let Some(lifespan) = self.lifespan(soup, settled_by)? {
                        longest.add(soup, lifespan);
                    }
                    Ok(())
                });
                if result.is_err() {
                    self.waiting.settled.push(settled);
                    continue;
                }
            }
            self.waiting.count(soup, &settled.objects);
        }
        self.waiting.move_to(self.census)?;
        self.census.longest = longest;
        self.tallies_since_measurement = 0;
        result
    }

    /// Returns the exact lifespan of a soup that had settled by generation `settled_by`, or `None`
    /// if [`settle`] cannot prove that it settles.
    fn lifespan(&self, soup: u64, settled_by: u64) -> Result<Option<u64>> {
        let start = self.soups.pattern(soup, &self.settings)?;
        // The soup most likely settled shortly before `settled_by`, so an engine runs the earlier
        // generations and `settle` only the rest.
        let skipped = settled_by.saturating_sub(DETECTION_DELAY);
        let settle_lifespan = |pattern: &Pattern| -> Result<Option<u64>> {
            let ash = settle(&self.settings, pattern)?.into_ash();
            Ok(ash.map(|ash| ash.lifespan().saturating_u64()))
        };
        let mut universe = self.settings.universe(&start)?;
        universe.advance(skipped)?;
        match settle_lifespan(&self.settings.snapshot(&universe)?)? {
            Some(rest) if rest > 0 || skipped == 0 => Ok(Some(skipped + rest)),
            // The soup may have settled during the skipped generations.
            _ => settle_lifespan(&start),
        }
    }
}
