//! Where the threads' tallies wait for the lifespans that matter.
//!
//! A thread knows only a generation by which a soup had settled. To find the first takes `settle`,
//! which is asked of the most promising soups alone, until no other could be among the longest.

use super::Census;
use super::tally::Tally;
use super::totals::rank;
use crate::analysis::settings::Settings;
use crate::analysis::settle::settle;
use crate::base::Result;
use crate::pattern::Pattern;

/// So many soups may wait. Under a rule where all live about as long, each must be measured before a stop.
const MOST_WAITING: usize = 2048;

/// A soup is nearly always seen to have settled within this long.
const LAST_STRETCH: u64 = 240;

pub(super) struct Ledger<'a> {
    /// It is exact at all times.
    census: &'a mut Census,
    /// Soups that will be added to it, once those of them that are `waiting` have been measured.
    pending: Census,
    /// Soups, and the most that their lifespans can be.
    waiting: Vec<(u64, u64)>,
    /// With no end to the time, so that a stop loses no soup that is done.
    settings: Settings,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(census: &'a mut Census, settings: &Settings) -> Self {
        let settings = Settings { budget: settings.budget.memory_only(), ..settings.clone() };
        Self {
            pending: Census::empty(census.recipe.clone()),
            census,
            waiting: Vec::new(),
            settings,
        }
    }

    /// Returns how many soups are now done.
    pub(super) fn add(&mut self, tally: &Tally) -> Result<u64> {
        let found = tally.entries.iter().filter(|entry| entry.count > 0);
        self.pending.add(tally.done.iter().map(|&soup| soup..soup + 1), found)?;
        self.pending.undecided.extend(&tally.undecided);
        self.waiting.extend(
            tally.settled.iter().filter(|&&(soup, by)| self.census.longest.would_take(soup, by)),
        );
        if self.waiting.len() >= MOST_WAITING {
            self.commit()?;
        }
        Ok(self.census.soups() + self.pending.soups())
    }

    /// Adds the pending soups to the census.
    pub(super) fn commit(&mut self) -> Result<()> {
        self.waiting.sort_unstable_by_key(rank);
        let mut longest = self.census.longest.clone();
        for &(soup, by) in &self.waiting {
            if !longest.would_take(soup, by) {
                break;
            }
            self.lifespan(soup, by)?.into_iter().for_each(|lifespan| longest.add(soup, lifespan));
        }
        self.census.merge(&self.pending)?;
        self.census.longest = longest;
        self.pending = Census::empty(self.census.recipe.clone());
        self.waiting.clear();
        Ok(())
    }

    /// That of a soup that had settled `by` some generation, and most likely only just.
    fn lifespan(&self, soup: u64, by: u64) -> Result<Option<u64>> {
        let (start, skipped) =
            (self.census.recipe.pattern(soup, &self.settings)?, by.saturating_sub(LAST_STRETCH));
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
