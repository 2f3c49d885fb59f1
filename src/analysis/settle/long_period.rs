//! Decides when [`settle`](super::settle) should search for objects with very long periods.
//!
//! The search itself is [`find_long_period_scene`]. It may take many seconds, so it is made only
//! for a small pattern that has run for a long time and does not seem to be emitting ships.

use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::scene::{EffortTracker, MAX_TIME, Scene, find_long_period_scene};
use crate::analysis::settings::AnalysisSettings;
use crate::base::{Rect, Result};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// The generations that must have been run before the first search.
const MIN_GENERATIONS_RUN: u64 = 16_384;

/// The quota is the number of cells that all the searches together may step. It starts at the
/// user's limit on generations times this factor.
const QUOTA_PER_GENERATION: u64 = 256;

/// A search is made only if the remaining quota could step the whole pattern this many times.
const MIN_AFFORDABLE_GENERATIONS: u64 = 1024;

/// The cap on the period to look for. The search runs in rounds that each last four times as long
/// as the one before, and the cap keeps their lengths within `Time`.
const MAX_PERIOD: u64 = MAX_TIME as u64 / 16;

/// A cell counts as having escaped if it is more than this far outside the starting bounding box.
const ESCAPE_DISTANCE: u64 = 256;

/// The state that the long-period searches of one run share.
pub(super) struct LongPeriodSearch {
    schedule: RuleSchedule,
    /// How many more cells the searches may step in all.
    quota: u64,
    /// The starting bounding box, grown by [`ESCAPE_DISTANCE`].
    start_area: Rect,
    /// The number of cells that were outside `start_area` at the last count.
    escaped_cells: u64,
}

impl LongPeriodSearch {
    pub(super) fn new(start: &Pattern, settings: &AnalysisSettings) -> Result<Self> {
        let bounds = start.bounds().and_then(|bounds| bounds.to_rect().ok());
        Ok(Self {
            schedule: RuleSchedule::new(start)?,
            quota: settings.generations.saturating_mul(QUOTA_PER_GENERATION),
            start_area: bounds.map_or(Rect::ALL, |bounds| bounds.grown(ESCAPE_DISTANCE)),
            escaped_cells: 0,
        })
    }

    /// Searches `universe` for a scene (a set of objects that never interact), if that seems
    /// worthwhile. Returns `None` if no search was made, or it found nothing.
    ///
    /// `time` is the generations since the start, including any that `settle` skipped by
    /// prediction. `generations_run` counts only those that were simulated. It should grow about
    /// fourfold from one call to the next, because the pattern counts as emitting ships only if its
    /// escaped cells more than double between calls.
    pub(super) fn search_if_worthwhile(
        &mut self,
        universe: &Universe,
        time: Time,
        generations_run: u64,
        settings: &AnalysisSettings,
        effort: &mut EffortTracker,
    ) -> Result<Option<Scene>> {
        let population = universe.population().saturating_u64();
        if population > self.quota / MIN_AFFORDABLE_GENERATIONS {
            return Ok(None);
        }
        let pattern = settings.snapshot(universe)?;
        let escaped_cells = population - pattern.population_in(self.start_area).saturating_u64();
        // The growth of a large or slow gun barely shows in the total population, but it does show
        // in the number of cells that have escaped.
        let is_emitting = escaped_cells > 2 * self.escaped_cells;
        self.escaped_cells = escaped_cells;
        if generations_run < MIN_GENERATIONS_RUN || is_emitting {
            return Ok(None);
        }
        effort.begin_attempt(self.quota);
        let cells = settings.list_cells(&pattern, &mut effort.meter)?;
        let max_period = settings.generations.min(MAX_PERIOD);
        let scene =
            find_long_period_scene(&cells, time, max_period as Time, &self.schedule, effort)?;
        self.quota = effort.remaining_quota();
        Ok(scene)
    }
}
