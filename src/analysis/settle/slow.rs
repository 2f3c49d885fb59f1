//! When it is worth looking for slow objects, which may take many seconds.

use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::scene::{Effort, HORIZON, Scene, slow_survey};
use crate::analysis::settings::Settings;
use crate::base::{Rect, Result};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// None is made before so many generations have been run.
const FIRST: u64 = 16_384;

/// The cells that all of them may step, for each generation of the limit.
const CELLS_PER_GENERATION: u64 = 256;

/// Cells this far outside the first bounds are abroad.
const HOME: u64 = 256;

pub(super) struct SlowSurveys {
    schedule: RuleSchedule,
    allowance: u64,
    home: Rect,
    /// The cells that were abroad at the last chance.
    abroad: u64,
}

impl SlowSurveys {
    pub(super) fn new(start: &Pattern, settings: &Settings) -> Result<Self> {
        let bounds = start.bounds().and_then(|bounds| bounds.to_rect().ok());
        Ok(Self {
            schedule: RuleSchedule::new(start)?,
            allowance: settings.generations.saturating_mul(CELLS_PER_GENERATION),
            home: bounds.map_or(Rect::ALL, |bounds| bounds.grown(HOME)),
            abroad: 0,
        })
    }

    /// One chance, at a `time` by which so many generations `ran`. Each is four times later than the last.
    pub(super) fn survey(
        &mut self,
        universe: &Universe,
        (time, ran): (Time, u64),
        settings: &Settings,
        effort: &mut Effort,
    ) -> Result<Option<Scene>> {
        let population = universe.population().saturating_u64();
        if population > self.allowance / CELLS_PER_GENERATION / 4 {
            return Ok(None);
        }
        let pattern = settings.snapshot(universe)?;
        let abroad = population - pattern.population_in(self.home).saturating_u64();
        // A gun that is large or slow hides its growth, but not its stream.
        let is_emitting = abroad > 2 * std::mem::replace(&mut self.abroad, abroad);
        if ran < FIRST || is_emitting {
            return Ok(None);
        }
        effort.begin(self.allowance);
        let (cells, longest) = (
            settings.list(&pattern, &mut effort.meter)?,
            settings.generations.min(HORIZON as u64 / 16),
        );
        let scene = slow_survey(&cells, time, longest as Time, &self.schedule, effort)?;
        self.allowance = effort.allowance();
        Ok(scene)
    }
}
