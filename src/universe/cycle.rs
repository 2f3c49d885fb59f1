//! Skipping whole cycles on a finite grid, where every pattern ends in one.
//!
//! After each leg the cells are compared with an *anchor*, an earlier generation that is renewed at
//! doubling intervals. Nearly always the population or one cell shows that they differ.

use super::Universe;
use super::policy::CONFINING_SIDE;
use crate::base::{Count, Meter, Point, Result};
use crate::pattern::Pattern;

/// A shorter run is not watched. Under the other rules a generation costs far more against a snapshot than
/// under two-state ones, so watching pays sooner.
const LONG_RUN: u64 = 1 << 14;
const LONG_RUN_WITH_STATES: u64 = 1 << 9;

/// A cycle is found as a multiple of the leg, so short is best; but a crowded two-state grid wants calls that are
/// long enough for threads.
const SHORT_LEG: u64 = 64;
const LONG_LEG: u64 = 1024;
const CROWDED: u64 = 10_000;

/// How many telling cells are kept.
const WITNESSES: usize = 8;

struct Anchor {
    pattern: Pattern,
    population: Count,
    /// Cells that have been seen in another state later.
    witnesses: Vec<Point>,
}

impl Universe {
    pub(super) fn run_past_cycles(
        &mut self,
        generations: Count,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let (goal, grid) = (&self.generation + &generations, self.rule.grid());
        // On a larger grid, legs would keep a tree from jumping.
        let is_small = f64::from(grid.width.min(grid.height)) < CONFINING_SIDE;
        if !grid.is_finite() || (!is_small && self.has_hashlife()) || self.policy.is_none() {
            return self.run(generations, meter);
        }
        let remaining = |this: &Self| goal.checked_sub(&this.generation).unwrap_or_default();
        let long_run = if self.rule.is_two_state() { LONG_RUN } else { LONG_RUN_WITH_STATES };
        let mut legs = 4;
        while self.cycle.is_none() && remaining(self) >= long_run {
            self.cycle = self.watch(legs, &goal, meter)?;
            legs = legs.saturating_mul(2);
        }
        if let Some(cycle) = &self.cycle {
            let remaining = remaining(self);
            self.generation += Count(&remaining.0 - &remaining.0 % &cycle.0);
        }
        self.run(remaining(self), meter)
    }

    /// Runs for up to so many `legs`, but not past `goal`. Returns the time that the cells took to come back.
    fn watch(&mut self, legs: u64, goal: &Count, meter: &mut Meter<'_>) -> Result<Option<Count>> {
        let population = self.population();
        let leg =
            if self.rule.is_two_state() && population >= CROWDED { LONG_LEG } else { SHORT_LEG };
        let legs =
            legs.min(goal.checked_sub(&self.generation).unwrap_or_default().saturating_u64() / leg);
        // The cap has kept room for one snapshot, and this takes three.
        if !meter.has_room_for(self.memory_usage().saturating_mul(16)) {
            return self.run((legs * leg).into(), meter).map(|()| None);
        }
        let pattern = self.snapshot(None, meter)?;
        let mut anchor = Anchor { pattern, population, witnesses: Vec::new() };
        for taken in 1..=legs {
            self.run(leg.into(), meter)?;
            if self.is_back_at(&mut anchor, meter)? {
                return Ok(Some((taken * leg).into()));
            }
        }
        Ok(None)
    }

    fn is_back_at(&self, anchor: &mut Anchor, meter: &Meter<'_>) -> Result<bool> {
        let differs = |cell: &Point| self.state(cell) != anchor.pattern.state(cell);
        if anchor.witnesses.iter().any(differs) || self.population() != anchor.population {
            return Ok(false);
        }
        let now = self.snapshot(None, meter)?;
        let witness = anchor.pattern.differing_cell(&now, &meter.snapshot_allowance())?;
        anchor.witnesses.splice(..0, witness);
        anchor.witnesses.truncate(WITNESSES);
        Ok(witness.is_none())
    }
}
