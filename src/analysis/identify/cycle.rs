//! Reduces a multiple of a pattern's period to the least period, and builds the [`Object`].
//!
//! Every period is a multiple of the least one. So the least is found by dividing out one prime
//! factor at a time, for as long as the pattern still repeats.
//!
//! A *phase* is the pattern in one generation of its cycle. An *apgcode* is an object's standard
//! name, which encodes the cells of one phase.

use super::factors::prime_factors;
use crate::analysis::apgcode::{ApgcodeEncoder, ENCODING_COST_FACTOR, Isometry};
use crate::analysis::cell_list::{RuleSchedule, WORK_PER_CELL, step};
use crate::analysis::object::Object;
use crate::analysis::report::{Cutoff, Identity};
use crate::analysis::settings::{AnalysisSettings, undecided};
use crate::base::Result;
use crate::pattern::Pattern;
use crate::universe::Universe;

/// An object gets an *oversized* apgcode (`ov_…`), which does not encode its cells, if the phase
/// that is being identified has more cells than this.
const MAX_CELLS_PER_PHASE: u64 = 1 << 16;

/// An object whose population times its period is more than this gets an oversized apgcode.
const MAX_CELLS_TO_ENCODE: u64 = 1 << 26;

/// A period after which a pattern was seen to repeat.
pub(super) struct ConfirmedPeriod {
    pub(super) period: u64,
    /// The pattern one period later, which gives the displacement.
    next: Pattern,
}

/// Checks whether `start` repeats after `period` generations. If so, identifies it by its least
/// period.
pub(crate) fn confirm_period(
    settings: &AnalysisSettings,
    start: &Pattern,
    period: u64,
) -> Result<Identity> {
    let mut universe = settings.universe(start)?;
    Ok(match settings.least_period_using(&mut universe, start, period)? {
        Some(_) if start.is_empty() => Identity::Dies { generations: 0u32.into() },
        Some(least) => Identity::Periodic(settings.object(start, &least)?),
        None => Identity::Undecided(undecided(Cutoff::Period, start, &universe)),
    })
}

impl AnalysisSettings {
    /// Returns a key that is equal for two patterns if one is a repeat of the other: the cells and
    /// their [parities](Pattern::parities). Position is ignored, except on a finite grid.
    pub(super) fn shape(&self, pattern: &Pattern) -> Result<(Pattern, [bool; 2])> {
        let is_finite = pattern.rule().is_finite();
        let cells =
            if is_finite { pattern } else { &pattern.moved_to_origin(&self.allowance())? };
        Ok((cells.with_generation(0u64), pattern.parities()))
    }

    /// Returns whether `a` and `b` have the same [`shape`](Self::shape).
    pub(super) fn have_same_shape(&self, a: &Pattern, b: &Pattern) -> Result<bool> {
        Ok(a.population() == b.population() && self.shape(a)? == self.shape(b)?)
    }

    /// Returns `pattern` advanced by `generations`.
    pub(super) fn advanced(&self, pattern: &Pattern, generations: u64) -> Result<Pattern> {
        let mut universe = self.universe(pattern)?;
        universe.advance(generations)?;
        self.snapshot(&universe)
    }

    /// Returns the least period of `phase`, or `None` if it does not repeat after `multiple`
    /// generations.
    pub(super) fn least_period(
        &self,
        phase: &Pattern,
        multiple: u64,
    ) -> Result<Option<ConfirmedPeriod>> {
        self.least_period_using(&mut self.universe(phase)?, phase, multiple)
    }

    /// Does the work of [`least_period`](Self::least_period). All the runs use one `universe`, so
    /// that the shorter ones reuse what the first has cached.
    fn least_period_using(
        &self,
        universe: &mut Universe,
        phase: &Pattern,
        multiple: u64,
    ) -> Result<Option<ConfirmedPeriod>> {
        let mut confirm = |period: u64| -> Result<Option<ConfirmedPeriod>> {
            universe.restore(phase)?;
            universe.advance(period)?;
            let next = self.snapshot(universe)?;
            Ok(self.have_same_shape(phase, &next)?.then_some(ConfirmedPeriod { period, next }))
        };
        let Some(mut least) = confirm(multiple)? else { return Ok(None) };
        for prime in prime_factors(multiple) {
            while least.period.is_multiple_of(prime)
                && let Some(shorter) = confirm(least.period / prime)?
            {
                least = shorter;
            }
        }
        Ok(Some(least))
    }

    /// Returns the object that has `phase` as one of its phases. `least` is its least period.
    pub(super) fn object(&self, phase: &Pattern, least: &ConfirmedPeriod) -> Result<Object> {
        let period = least.period;
        let mut displacement = (0, 0);
        // Whether the bounding box is small enough for an apgcode to be tried.
        let mut is_compact = false;
        if let Some((from, to)) = phase.bounds().zip(least.next.bounds()) {
            is_compact = from.width.clone().max(from.height.clone()) <= u32::MAX;
            displacement = ((to.x - from.x).try_into()?, (to.y - from.y).try_into()?);
        }
        // Only objects of two-state rules have apgcodes.
        if !phase.rule().is_two_state() {
            return Ok(Object { apgcode: String::new(), period, displacement, name: None });
        }
        let population = phase.population();
        let schedule = RuleSchedule::new(phase)?;
        let isometries = Isometry::symmetries_of(&schedule);
        let mut encoder = ApgcodeEncoder::new(&schedule, &isometries);
        let cell_count = population.saturating_u64();
        let could_fit = cell_count <= MAX_CELLS_PER_PHASE
            && cell_count.saturating_mul(period) <= MAX_CELLS_TO_ENCODE;
        // An encoder that is given no phases produces an oversized apgcode.
        if is_compact && could_fit && self.evolves_as_on_plane(phase, period)? {
            let mut meter = self.meter();
            let at_origin =
                phase.with_rule(phase.rule().without_grid())?.moved_to_origin(&self.allowance())?;
            let mut cells = self.list_cells(&at_origin, &mut meter)?;
            for time in 0..period as i64 {
                meter.spend(WORK_PER_CELL * (ENCODING_COST_FACTOR * cells.len()) as u64)?;
                encoder.add_phase(&cells, time, &mut meter)?;
                cells = step(schedule.table(time), &cells, &mut meter)?;
            }
        }
        Ok(encoder.finish(&population, period, displacement))
    }

    /// Returns whether `phase` evolves for `period` generations exactly as it would without its
    /// grid.
    pub(in crate::analysis) fn evolves_as_on_plane(
        &self,
        phase: &Pattern,
        period: u64,
    ) -> Result<bool> {
        if !phase.rule().is_finite() {
            return Ok(true);
        }
        let schedule = RuleSchedule::new(phase)?;
        let meter = &mut self.meter();
        let mut universe = self.universe(phase)?;
        let mut cells = self.list_cells(phase, meter)?;
        for time in 0..period as i64 {
            universe.advance(1u64)?;
            cells = step(schedule.table(time), &cells, meter)?;
            if universe.population() != cells.len()
                || !cells.iter().all(|cell| universe.contains(cell))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
