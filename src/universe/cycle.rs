//! Skipping whole cycles where no engine can jump far: on a bounded grid, or under a rule that HashLife cannot run.
//!
//! The run is cut into *legs*. After each leg the cells are compared with an *anchor*, which is an earlier
//! generation that is renewed at doubling intervals. Nearly always the bounds, the population or one cell
//! shows that they differ. If they are the same, the time between the two is a cycle. On a torus, along a
//! strip or on the unbounded plane every place is alike, so the same cells in another place prove a cycle too: that
//! of a spaceship.
//!
//! The search is part of the universe, so it goes on from one call to the next, and after a stop.

use num_bigint::BigInt;
use num_integer::Integer;

use super::{Engine, Holder, Universe, roughly};
use crate::base::{Bounds, Coordinate, Count, Limits, Meter, Point, Rect, Result};
use crate::pattern::Pattern;

/// A shorter call is not cut into legs, and is too short to gain from loading an engine again.
const SHORTEST_CALL: u64 = 1 << 9;

/// Under a two-state rule a snapshot costs as much as hundreds of generations, so the search waits until so
/// many have been asked for.
const SHORTEST_TWO_STATE_RUN: u64 = 1 << 14;

/// A cycle is found as a multiple of the leg, so short is best; but a crowded two-state grid wants calls that are
/// long enough for threads. Both are even, so under B0 every leg ends on the same background.
const SHORT_LEG: u64 = 64;
const LONG_LEG: u64 = 1024;
const CROWDED: u64 = 10_000;

/// The first anchor is kept for this many legs.
const FIRST_INTERVAL: u64 = 16;

/// Finding the bounds of tiles takes a pass over them, so they are searched for a move only in this many legs
/// after each anchor that is not crowded. That covers the periods of nearly all spaceships.
const LEGS_WITH_BOUNDS: u64 = 32;

/// How many cells that have differed from the anchor are kept, to be tried first.
const WITNESSES: usize = 8;

/// How far the search has come. An edit starts it afresh.
#[derive(Clone, Default)]
pub(super) struct CycleSearch {
    /// The generations that all calls so far have asked for.
    asked: u64,
    anchor: Option<Anchor>,
    /// The legs since the anchor was renewed, and the number at which it is renewed again.
    legs: u64,
    interval: u64,
    /// The legs that are left in which tiles are searched for a move.
    legs_with_bounds: u64,
    found: Option<Cycle>,
}

#[derive(Clone)]
struct Anchor {
    pattern: Pattern,
    population: Count,
    /// The bounds of the cells that are not in state 0, if there are any and they lie within `i64`.
    rect: Option<Rect>,
    /// Cells that have been seen in another state later.
    witnesses: Vec<Point>,
}

/// A number of generations after which the cells are proved to be the same again.
#[derive(Clone)]
struct Cycle {
    period: Count,
    /// How far right and down each period moves them.
    displacement: [i64; 2],
}

impl Universe {
    /// Advances by `generations`, after which the caller is expected to ask for `later` more.
    pub(super) fn run_past_cycles(
        &mut self,
        generations: Count,
        later: f64,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        if (!self.rule.grid().is_bounded() && self.has_hashlife()) || self.policy.is_none() {
            return self.run(generations, later, meter);
        }
        let (goal, call) = (&self.generation + &generations, generations.saturating_u64());
        self.cycles.asked = self.cycles.asked.saturating_add(call);
        let is_long = !self.rule.is_two_state() || self.cycles.asked >= SHORTEST_TWO_STATE_RUN;
        if is_long && call >= SHORTEST_CALL {
            self.search_for_cycle(&goal, later, meter)?;
        }
        self.skip_cycles(&goal, later, meter)?;
        self.run(self.generation.until(&goal)?, later, meter)
    }

    /// Runs whole legs towards `goal`, until a cycle is found or there is no need of one.
    fn search_for_cycle(&mut self, goal: &Count, later: f64, meter: &mut Meter<'_>) -> Result<()> {
        if self.cycles.found.is_some() {
            return Ok(());
        }
        if let Holder::Pattern(_) = self.cells {
            self.load(roughly(&self.generation.until(goal)?), meter)?;
        }
        let mut bounds = self.bounds_if_needed();
        let mut unwatched = Count::from(LONG_LEG);
        while self.cycles.found.is_none() {
            let mut end = self.end_of_leg(bounds.as_ref());
            if !self.has_room_to_compare(meter) {
                // Legs would only hold back an engine that can go far at once, so they double until there is room.
                end += &unwatched;
                unwatched.0 *= 2u8;
            }
            let Some(rest) = goal.checked_sub(&end) else { break };
            self.run(self.generation.until(&end)?, roughly(&rest) + later, meter)?;
            if self.is_asleep() {
                break;
            }
            bounds = self.bounds_if_needed();
            self.look_for_cycle(bounds.as_ref(), meter)?;
        }
        Ok(())
    }

    fn is_on_tree(&self) -> bool {
        matches!(self.engine, Engine::HashLife | Engine::StreamLife)
    }

    /// The bounds of the cells, if they are cheap to find or a move is being looked for.
    fn bounds_if_needed(&self) -> Option<Bounds> {
        // The engine for long ranges keeps a box for each tile, so its bounds cost far less than a leg.
        let is_cheap = self.is_on_tree() || !self.has_hashlife();
        let is_needed = is_cheap || self.cycles.legs_with_bounds > 0;
        is_needed.then(|| self.occupied_bounds()).flatten()
    }

    /// Legs end at multiples of their least length, so a stop in the middle of one does not shift the rest.
    ///
    /// On a tree, a leg is the longest jump that the edges allow, so the search costs it no more jumps. That
    /// length depends only on the cells, so the ends of the legs repeat when the cells do.
    fn end_of_leg(&self, bounds: Option<&Bounds>) -> Count {
        let (least, leg) = match bounds {
            Some(cells) if self.is_on_tree() => {
                // A trail does not hold a jump back.
                let live = self.rule.is_marked().then(|| self.bounds()).flatten();
                let clearance =
                    self.rule.grid().clearance(live.as_ref().unwrap_or(cells)).saturating_u64();
                (SHORT_LEG, 1 << clearance.max(SHORT_LEG).ilog2())
            }
            _ if self.rule.is_two_state() && self.population() >= CROWDED => (LONG_LEG, LONG_LEG),
            _ => (SHORT_LEG, SHORT_LEG),
        };
        Count(&self.generation.0 - &self.generation.0 % least + leg)
    }

    /// Whether all of the two-state tiles are asleep. They then reach any generation at once.
    fn is_asleep(&self) -> bool {
        let Holder::Engine(engine) = &self.cells else { return false };
        self.engine == Engine::Tiles && self.rule.is_two_state() && engine.awake_tiles() == 0.0
    }

    /// The cap has kept room for one snapshot, and a comparison takes several.
    fn has_room_to_compare(&self, meter: &Meter<'_>) -> bool {
        meter.has_room_for((self.memory_usage() - self.resting_bytes()).saturating_mul(16))
    }

    /// Compares the cells with the anchor, and renews the anchor if that is due.
    fn look_for_cycle(&mut self, bounds: Option<&Bounds>, meter: &Meter<'_>) -> Result<()> {
        let has_room = self.has_room_to_compare(meter);
        if let Some(mut anchor) = self.cycles.anchor.take().filter(|_| has_room) {
            let compared = self.cycle_since(&mut anchor, bounds, meter);
            self.cycles.anchor = Some(anchor);
            self.cycles.found = compared?;
        }
        if self.cycles.found.is_some() {
            self.cycles.anchor = None;
            return Ok(());
        }
        self.cycles.legs += 1;
        self.cycles.legs_with_bounds = self.cycles.legs_with_bounds.saturating_sub(1);
        if self.cycles.legs < self.cycles.interval {
            return Ok(());
        }
        // These come before the snapshot, so that a timeout too short for one does not stop every leg.
        self.cycles.legs = 0;
        self.cycles.interval = self.cycles.interval.saturating_mul(2).max(FIRST_INTERVAL);
        self.cycles.anchor = None;
        if has_room {
            let pattern = self.snapshot(None, meter)?;
            let rect = pattern.occupied_bounds().and_then(|bounds| bounds.to_rect().ok());
            if pattern.occupied_population() < CROWDED {
                self.cycles.legs_with_bounds = LEGS_WITH_BOUNDS;
            }
            let population = self.population();
            self.cycles.anchor = Some(Anchor { pattern, population, rect, witnesses: Vec::new() });
        }
        Ok(())
    }

    /// The cycle from `anchor` to the present cells, if they are the same. Without their `bounds`, they are
    /// compared only where they lie.
    fn cycle_since(
        &self,
        anchor: &mut Anchor,
        bounds: Option<&Bounds>,
        meter: &Meter<'_>,
    ) -> Result<Option<Cycle>> {
        let (dx, dy) = match anchor.rect.zip(bounds) {
            Some((before, now)) => match displacement(before, now) {
                Some((dx, dy)) if self.rule.is_unchanged_by_move(dx, dy) => (dx, dy),
                _ => return Ok(None),
            },
            None => (0, 0),
        };
        let differs = |cell: &Point| {
            cell.checked_add(dx, dy).is_none_or(|now| self.state(now) != anchor.pattern.state(cell))
        };
        if anchor.witnesses.iter().any(differs) || self.population() != anchor.population {
            return Ok(None);
        }
        let allowance = meter.snapshot_allowance();
        let (left, up) = (-Coordinate::from(dx), -Coordinate::from(dy));
        let now = self.snapshot(None, meter)?.moved(left, up, &allowance)?;
        if now.has_same_cells(&anchor.pattern) {
            let period = anchor.pattern.generation().until(&self.generation)?;
            return Ok(Some(Cycle { period, displacement: [dx, dy] }));
        }
        let witness = anchor.pattern.differing_cell(&now, &allowance)?;
        anchor.witnesses.splice(..0, witness);
        anchor.witnesses.truncate(WITNESSES);
        Ok(None)
    }

    /// Skips as many whole cycles as lie before `goal`, if one has been found.
    fn skip_cycles(&mut self, goal: &Count, later: f64, meter: &mut Meter<'_>) -> Result<()> {
        let Some(Cycle { period, displacement }) = &self.cycles.found else { return Ok(()) };
        let (periods, rest) = self.generation.until(goal)?.0.div_rem(&period.0);
        let skipped = Count(&periods * &period.0);
        if *displacement == [0, 0] {
            self.generation += skipped;
            return Ok(());
        }
        if skipped < SHORTEST_CALL {
            return Ok(());
        }
        let distance = displacement.map(|step| BigInt::from(periods.clone()) * step);
        // The part of a period comes first, since the move may take the cells where no engine can step them.
        self.run(Count(rest), later, meter)?;
        let cells = self
            .snapshot(None, meter)?
            .moved_around(distance, &meter.allowance(&Limits::none()))?;
        self.replace_cells(&cells.with_generation(goal.clone()))
    }
}

/// The move that takes `before` to `now`, if they have the same size and lie within `i64`.
fn displacement(before: Rect, now: &Bounds) -> Option<(i64, i64)> {
    let now = now.to_rect().ok()?;
    if (before.width(), before.height()) != (now.width(), now.height()) {
        return None;
    }
    now.left().checked_sub(before.left()).zip(now.top().checked_sub(before.top()))
}
