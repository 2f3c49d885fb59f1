//! From a number of generations after which a pattern may be back, its least period and what it is.

use super::factors::prime_factors;
use crate::analysis::apgcode::{Isometry, Speller};
use crate::analysis::cell_list::{RuleSchedule, WORK_PER_CELL, step};
use crate::analysis::object::Object;
use crate::analysis::report::{Cutoff, Identity};
use crate::analysis::settings::{Settings, undecided};
use crate::base::Result;
use crate::pattern::Pattern;
use crate::universe::Universe;

/// An object with more cells than these, in one phase or in all together, is oversized.
const MOST_CELLS_IN_A_PHASE: u64 = 1 << 16;
const MOST_CELLS_TO_SPELL: u64 = 1 << 26;

pub(super) struct Cycle {
    pub(super) period: u64,
    /// The pattern after one.
    next: Pattern,
}

pub(crate) fn confirm_period(
    settings: &Settings,
    start: &Pattern,
    period: u64,
) -> Result<Identity> {
    let mut universe = settings.universe(start)?;
    Ok(match settings.least_cycle(&mut universe, start, period)? {
        Some(_) if start.is_empty() => Identity::Dies { generations: 0u32.into() },
        Some(cycle) => Identity::Periodic(settings.object(start, &cycle)?),
        None => Identity::Undecided(undecided(Cutoff::Period, start, &universe)),
    })
}

impl Settings {
    /// The cells, wherever they are unless the grid is finite, and their [parities](Pattern::parities).
    pub(super) fn shape(&self, pattern: &Pattern) -> Result<(Pattern, [bool; 2])> {
        let is_finite = pattern.rule().is_finite();
        let cells =
            if is_finite { pattern } else { &pattern.moved_to_origin(&self.allowance())? };
        Ok((cells.with_generation(0u64), pattern.parities()))
    }

    pub(super) fn are_alike(&self, a: &Pattern, b: &Pattern) -> Result<bool> {
        Ok(a.population() == b.population() && self.shape(a)? == self.shape(b)?)
    }

    pub(super) fn after(&self, pattern: &Pattern, generations: u64) -> Result<Pattern> {
        let mut universe = self.universe(pattern)?;
        universe.advance(generations)?;
        self.snapshot(&universe)
    }

    /// The least cycle of `phase`, if it is back after `multiple`.
    pub(super) fn cycle_within(&self, phase: &Pattern, multiple: u64) -> Result<Option<Cycle>> {
        self.least_cycle(&mut self.universe(phase)?, phase, multiple)
    }

    /// One `universe` makes all the runs, so that the shorter ones gain from the first.
    fn least_cycle(
        &self,
        universe: &mut Universe,
        phase: &Pattern,
        multiple: u64,
    ) -> Result<Option<Cycle>> {
        let mut cycle_of = |period: u64| -> Result<Option<Cycle>> {
            universe.restore(phase)?;
            universe.advance(period)?;
            let next = self.snapshot(universe)?;
            Ok(self.are_alike(phase, &next)?.then_some(Cycle { period, next }))
        };
        let Some(mut cycle) = cycle_of(multiple)? else { return Ok(None) };
        for prime in prime_factors(multiple) {
            while cycle.period.is_multiple_of(prime)
                && let Some(shorter) = cycle_of(cycle.period / prime)?
            {
                cycle = shorter;
            }
        }
        Ok(Some(cycle))
    }

    pub(super) fn object(
        &self,
        phase: &Pattern,
        &Cycle { period, ref next }: &Cycle,
    ) -> Result<Object> {
        let mut displacement = (0, 0);
        let mut is_compact = false;
        if let Some((from, to)) = phase.bounds().zip(next.bounds()) {
            is_compact = from.width.clone().max(from.height.clone()) <= u32::MAX;
            displacement = ((to.x - from.x).try_into()?, (to.y - from.y).try_into()?);
        }
        if !phase.rule().is_two_state() {
            return Ok(Object { apgcode: String::new(), period, displacement, name: None });
        }
        let (population, schedule) = (phase.population(), RuleSchedule::new(phase)?);
        let isometries = Isometry::of(&schedule);
        let mut speller = Speller::new(&schedule, &isometries);
        let cells = population.saturating_u64();
        let could_fit =
            cells <= MOST_CELLS_IN_A_PHASE && cells.saturating_mul(period) <= MOST_CELLS_TO_SPELL;
        if is_compact && could_fit && self.is_as_on_the_plane(phase, period)? {
            let mut meter = self.meter();
            let at_origin =
                phase.with_rule(phase.rule().without_grid())?.moved_to_origin(&self.allowance())?;
            let mut cells = self.list(&at_origin, &mut meter)?;
            for time in 0..period as i64 {
                meter.spend(4 * WORK_PER_CELL * cells.len() as u64)?;
                speller.look_at(&cells, time, &mut meter)?;
                cells = step(schedule.table(time), &cells, &mut meter)?;
            }
        }
        Ok(speller.finish(&population, period, displacement))
    }

    /// Whether the grid, if there is one, makes no difference to any generation of a period.
    pub(in crate::analysis) fn is_as_on_the_plane(
        &self,
        phase: &Pattern,
        period: u64,
    ) -> Result<bool> {
        if !phase.rule().is_finite() {
            return Ok(true);
        }
        let (schedule, meter) = (RuleSchedule::new(phase)?, &mut self.meter());
        let (mut universe, mut cells) = (self.universe(phase)?, self.list(phase, meter)?);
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
