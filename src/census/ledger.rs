//! Adds the threads' tallies to the census, and measures the lifespans that matter.
//!
//! A thread knows only a generation by which a soup had settled. To find the first takes `settle`, which
//! is slow. So a soup that might be among the longest-lived waits outside the census, and then the most
//! promising are measured until no other could be. One that a stop leaves unmeasured is not done.

use std::time::Duration;

use super::Census;
use super::soups::Soups;
use super::tally::{Settled, Tally};
use super::totals::rank;
use crate::analysis::settings::Settings;
use crate::analysis::settle::settle;
use crate::base::{ErrorKind, HAS_SYSTEM, Result, StopReason};
use crate::pattern::Pattern;

/// The waiting soups are measured once there are so many.
const MOST_WAITING: usize = 1 << 14;

/// They are also measured after so many tallies, which are about a second's work, so that a stop finds few.
const MOST_TALLIES: u32 = 64;

/// How long a search that must stop may go on measuring.
const GRACE: Duration = Duration::from_millis(100);

/// A soup is nearly always seen to have settled within this long.
const LAST_STRETCH: u64 = 240;

pub(super) struct Ledger<'a> {
    /// It is exact at all times.
    census: &'a mut Census,
    soups: &'a Soups<'a>,
    settings: Settings,
    /// Its settled soups are the ones that wait.
    waiting: Tally,
    /// Since the waiting soups were last measured.
    tallies: u32,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(census: &'a mut Census, soups: &'a Soups<'a>, settings: &Settings) -> Self {
        Self { census, soups, settings: settings.clone(), waiting: Tally::default(), tallies: 0 }
    }

    /// How many soups the census has.
    pub(super) fn soups(&self) -> u64 {
        self.census.soups()
    }

    /// Takes the soups out of `tally`.
    pub(super) fn add(&mut self, tally: &mut Tally) -> Result<()> {
        let mut promising = Vec::new();
        for settled in std::mem::take(&mut tally.settled) {
            if self.census.longest.would_take(settled.soup, settled.by) {
                promising.push(settled);
            } else {
                tally.count(settled.soup, &settled.objects);
            }
        }
        self.waiting.take_over(promising, tally);
        tally.move_to(self.census)?;
        self.tallies += 1;
        if self.waiting.settled.len() >= MOST_WAITING || self.tallies >= MOST_TALLIES {
            self.admit_waiting()?;
        }
        Ok(())
    }

    /// Adds the soups that still wait, or as many as there is time for after a stop.
    pub(super) fn close(&mut self) -> Result<()> {
        let outcome = self.admit_waiting();
        let Err(stop) = &outcome else { return outcome };
        if let ErrorKind::Stopped(StopReason::Time | StopReason::Cancelled) = stop.kind() {
            let budget = self.settings.budget.memory_only();
            self.settings.budget =
                if HAS_SYSTEM { budget.timeout(GRACE).started() } else { budget };
            if self.admit_waiting().is_ok() {
                return Ok(());
            }
        }
        outcome
    }

    /// Adds each waiting soup that is measured or need not be. After an error, the others go on waiting.
    fn admit_waiting(&mut self) -> Result<()> {
        let (mut longest, mut outcome) = (self.census.longest.clone(), Ok(()));
        let mut waiting = std::mem::take(&mut self.waiting.settled);
        waiting.sort_unstable_by_key(|settled| rank(&(settled.soup, settled.by)));
        for settled in waiting {
            let Settled { soup, by, .. } = settled;
            if longest.would_take(soup, by) {
                outcome = outcome.and_then(|()| {
                    if let Some(lifespan) = self.lifespan(soup, by)? {
                        longest.add(soup, lifespan);
                    }
                    Ok(())
                });
                if outcome.is_err() {
                    self.waiting.settled.push(settled);
                    continue;
                }
            }
            self.waiting.count(soup, &settled.objects);
        }
        self.waiting.move_to(self.census)?;
        self.census.longest = longest;
        self.tallies = 0;
        outcome
    }

    /// That of a soup that had settled `by` some generation, and most likely only just.
    fn lifespan(&self, soup: u64, by: u64) -> Result<Option<u64>> {
        let start = self.soups.pattern(soup, &self.settings)?;
        let skipped = by.saturating_sub(LAST_STRETCH);
        let lifespan = |pattern: &Pattern| {
            settle(&self.settings, pattern)
                .map(|it| it.into_ash().map(|ash| ash.lifespan().saturating_u64()))
        };
        let mut universe = self.settings.universe(&start)?;
        universe.advance(skipped)?;
        match lifespan(&self.settings.snapshot(&universe)?)? {
            Some(rest) if rest > 0 || skipped == 0 => Ok(Some(skipped + rest)),
            _ => lifespan(&start),
        }
    }
}
