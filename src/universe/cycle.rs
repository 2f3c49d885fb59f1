//! Detects that a universe has entered a cycle, and then skips whole periods by arithmetic. It is
//! used where no engine can jump far: on a bounded grid, or under a rule that HashLife cannot run.
//! It is not used if the caller named an engine.
//!
//! The run is cut into *segments*. After each segment, the cells are compared with the *baseline*,
//! a snapshot of an earlier generation that is replaced at doubling intervals (as in Brent's cycle
//! detection). If the cells are the same, the time between the two is a period. Nearly always, the
//! bounding box, the population or a single cell shows cheaply that they differ.
//!
//! On a torus, along an infinite strip or on the unbounded plane, a translation does not change how
//! cells evolve. There, the same cells in another position also prove a cycle: the pattern is a
//! spaceship.
//!
//! The search's state is part of the universe, so the search continues across calls and after an
//! interruption.

use num_bigint::BigInt;
use num_integer::Integer;

use super::{CellStorage, Engine, Universe, to_finite_f64};
use crate::base::{Bounds, Coordinate, Count, Limits, Meter, Point, Rect, Result};
use crate::pattern::Pattern;

/// A call that advances the universe by fewer generations than this is not cut into segments.
const MIN_CALL_GENERATIONS: u64 = 1 << 9;

/// Skipping a spaceship's flight reloads the engine, which is not worthwhile for fewer generations
/// than this.
const MIN_SKIPPED_SHIP_GENERATIONS: u64 = MIN_CALL_GENERATIONS;

/// Under a two-state rule, a snapshot costs as much as hundreds of generations. So the search
/// starts only once this many generations have been requested in total.
const MIN_TWO_STATE_GENERATIONS: u64 = 1 << 14;

/// The usual length of a segment, in generations. A period is found as a multiple of the segment
/// length, so short is best. This length and [`LONG_SEGMENT`] are even, so every segment ends on
/// the same background even under a B0 rule whose background flips in each generation.
const SHORT_SEGMENT: u64 = 64;

/// The length of a segment for a crowded two-state pattern, which needs longer calls to benefit
/// from threads.
const LONG_SEGMENT: u64 = 1024;

/// A pattern with at least this many cells counts as crowded.
const CROWDED_POPULATION: u64 = 10_000;

/// The first baseline is kept for this many segments.
const FIRST_BASELINE_SEGMENTS: u64 = 16;

/// Detecting a translation needs the bounding box, which the tile engine can find only by reading
/// every tile. So the box is computed only for this many segments after each baseline that is not
/// crowded. That covers the periods of nearly all spaceships.
const SEGMENTS_WITH_BOUNDS: u64 = 32;

/// The most [witnesses](CycleBaseline::witnesses) that a baseline keeps.
const MAX_WITNESSES: usize = 8;

/// A comparison is made only if the memory cap allows this many times the engine's memory.
const COMPARISON_MEMORY_FACTOR: u64 = 16;

/// The state of the search for a cycle. Editing the cells resets it.
#[derive(Clone, Default)]
pub(super) struct CycleSearch {
    /// The total generations that all calls so far have requested.
    requested_generations: u64,
    baseline: Option<CycleBaseline>,
    /// The number of segments since the baseline was replaced.
    baseline_age: u64,
    /// The value of `baseline_age` at which the baseline is replaced again.
    max_baseline_age: u64,
    /// How many more segments will end with computing the tile engine's bounding box.
    segments_with_bounds: u64,
    found: Option<ProvedCycle>,
}

/// An earlier generation, which later ones are compared with.
#[derive(Clone)]
struct CycleBaseline {
    pattern: Pattern,
    population: Count,
    /// The bounding box of the cells that are not in state 0, if there are any and they lie within
    /// `i64`.
    rect: Option<Rect>,
    /// Cells that differed from the baseline in earlier comparisons, the latest first. They are
    /// likely to differ again, so they are checked before a snapshot is taken.
    witnesses: Vec<Point>,
}

/// A period after which the cells are proved to repeat, possibly in another position.
#[derive(Clone)]
struct ProvedCycle {
    period: Count,
    /// How far the cells move to the right and down in each period.
    displacement: [i64; 2],
}

impl Universe {
    /// Advances by `generations`, and skips cycles where that applies. `later_generations`
    /// estimates how many more generations will be requested afterward.
    pub(super) fn run_skipping_cycles(
        &mut self,
        generations: Count,
        later_generations: f64,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let can_jump_far = !self.rule.grid().is_bounded() && self.has_hashlife();
        let is_engine_named = self.policy.is_none();
        if can_jump_far || is_engine_named {
            return self.run(generations, later_generations, meter);
        }
        let goal = &self.generation + &generations;
        let requested = generations.saturating_u64();
        let total_requested = self.cycles.requested_generations.saturating_add(requested);
        self.cycles.requested_generations = total_requested;
        let is_long_run = !self.rule.is_two_state() || total_requested >= MIN_TWO_STATE_GENERATIONS;
        if is_long_run && requested >= MIN_CALL_GENERATIONS {
            self.search_for_cycle(&goal, later_generations, meter)?;
        }
        self.skip_cycles(&goal, later_generations, meter)?;
        self.run(self.generation.generations_until(&goal)?, later_generations, meter)
    }

    /// Runs whole segments toward `goal`. Stops when a cycle is found, when the next segment would
    /// pass `goal`, or when the engine [is asleep](Self::is_asleep).
    fn search_for_cycle(
        &mut self,
        goal: &Count,
        later_generations: f64,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        if self.cycles.found.is_some() {
            return Ok(());
        }
        // Load an engine, if none holds the cells yet.
        if let CellStorage::Pattern(_) = self.cells {
            self.load(to_finite_f64(&self.generation.generations_until(goal)?), meter)?;
        }
        let mut bounds = self.bounds_if_needed();
        let mut extension = Count::from(LONG_SEGMENT);
        while self.cycles.found.is_none() {
            let mut end = self.end_of_segment(bounds.as_ref());
            if !self.has_memory_to_compare(meter) {
                // Without comparisons, short segments would only slow down an engine that can
                // advance far at once. So each segment gets an extension, which keeps doubling
                // until there is enough memory.
                end += &extension;
                extension.0 *= 2u8;
            }
            let Some(after_segment) = goal.checked_sub(&end) else { break };
            self.run(
                self.generation.generations_until(&end)?,
                to_finite_f64(&after_segment) + later_generations,
                meter,
            )?;
            if self.is_asleep() {
                break;
            }
            bounds = self.bounds_if_needed();
            self.check_for_cycle(bounds.as_ref(), meter)?;
        }
        Ok(())
    }

    fn is_on_quadtree_engine(&self) -> bool {
        matches!(self.engine, Engine::HashLife | Engine::StreamLife)
    }

    /// Returns the bounding box of the cells, if it is cheap to compute or a translation is being
    /// searched for.
    fn bounds_if_needed(&self) -> Option<Bounds> {
        // The rules that HashLife cannot run are the long-range ones. Their engine keeps a box for
        // each tile, so its bounding box costs far less than a segment.
        let is_cheap = self.is_on_quadtree_engine() || !self.has_hashlife();
        let is_needed = is_cheap || self.cycles.segments_with_bounds > 0;
        if is_needed { self.occupied_bounds() } else { None }
    }

    /// Returns the generation at which the next segment ends. The segment is measured from the last
    /// multiple of [`SHORT_SEGMENT`] (or [`LONG_SEGMENT`], for a crowded pattern), so an
    /// interruption within one segment does not shift the later ones.
    ///
    /// On HashLife or StreamLife, a segment is the longest jump that the grid's edges allow, so the
    /// search causes no extra jumps. That length depends only on the cells, so the segments repeat
    /// when the cells do.
    fn end_of_segment(&self, bounds: Option<&Bounds>) -> Count {
        let (alignment, length) = match bounds {
            Some(occupied) if self.is_on_quadtree_engine() => {
                // Under History and Super, only live cells limit a jump. The marked dead cells that
                // they leave behind do not.
                let live = if self.rule.is_marked() { self.bounds() } else { None };
                let distance_to_edge =
                    self.rule.grid().clearance(live.as_ref().unwrap_or(occupied)).saturating_u64();
                // Round down to a power of two, as the length of a jump is.
                (SHORT_SEGMENT, 1 << distance_to_edge.max(SHORT_SEGMENT).ilog2())
            }
            _ if self.rule.is_two_state() && self.population() >= CROWDED_POPULATION => {
                (LONG_SEGMENT, LONG_SEGMENT)
            }
            _ => (SHORT_SEGMENT, SHORT_SEGMENT),
        };
        let aligned_start = &self.generation.0 - &self.generation.0 % alignment;
        Count(aligned_start + length)
    }

    /// Returns whether the cells are on two-state tiles that are all asleep (known to repeat). That
    /// engine then reaches any generation at once.
    fn is_asleep(&self) -> bool {
        let CellStorage::Engine(engine) = &self.cells else { return false };
        self.engine == Engine::Tiles && self.rule.is_two_state() && engine.awake_tiles() == 0.0
    }

    /// Returns whether the memory cap allows a comparison. The cap reserves memory for one
    /// snapshot, but a comparison takes several.
    fn has_memory_to_compare(&self, meter: &Meter<'_>) -> bool {
        let engine_bytes = self.memory_usage() - self.saved_hashlife_bytes();
        meter.has_memory_for(engine_bytes.saturating_mul(COMPARISON_MEMORY_FACTOR))
    }

    /// Compares the cells with the baseline, and replaces the baseline if that is due.
    fn check_for_cycle(&mut self, bounds: Option<&Bounds>, meter: &Meter<'_>) -> Result<()> {
        let has_memory = self.has_memory_to_compare(meter);
        // Without enough memory, the baseline is dropped. Otherwise it is put back, even after an
        // error.
        if let Some(mut baseline) = self.cycles.baseline.take().filter(|_| has_memory) {
            let compared = self.cycle_since(&mut baseline, bounds, meter);
            self.cycles.baseline = Some(baseline);
            self.cycles.found = compared?;
        }
        if self.cycles.found.is_some() {
            self.cycles.baseline = None;
            return Ok(());
        }
        self.cycles.baseline_age += 1;
        self.cycles.segments_with_bounds = self.cycles.segments_with_bounds.saturating_sub(1);
        if self.cycles.baseline_age < self.cycles.max_baseline_age {
            return Ok(());
        }
        // Reset the counters before taking the snapshot. Otherwise a timeout that is too short for
        // a snapshot would interrupt every segment.
        self.cycles.baseline_age = 0;
        self.cycles.max_baseline_age =
            self.cycles.max_baseline_age.saturating_mul(2).max(FIRST_BASELINE_SEGMENTS);
        self.cycles.baseline = None;
        if has_memory {
            let pattern = self.snapshot(None, meter)?;
            let rect = pattern.occupied_bounds().and_then(|bounds| bounds.to_rect().ok());
            if pattern.occupied_population() < CROWDED_POPULATION {
                self.cycles.segments_with_bounds = SEGMENTS_WITH_BOUNDS;
            }
            let population = self.population();
            self.cycles.baseline =
                Some(CycleBaseline { pattern, population, rect, witnesses: Vec::new() });
        }
        Ok(())
    }

    /// Returns the cycle from `baseline` to the current cells, if they are the same. `bounds` is
    /// the current bounding box. Without it, no translation is detected.
    fn cycle_since(
        &self,
        baseline: &mut CycleBaseline,
        bounds: Option<&Bounds>,
        meter: &Meter<'_>,
    ) -> Result<Option<ProvedCycle>> {
        let (dx, dy) = match baseline.rect.zip(bounds) {
            Some((before, now)) => match displacement(before, now) {
                Some((dx, dy)) if self.rule.is_unchanged_by_move(dx, dy) => (dx, dy),
                _ => return Ok(None),
            },
            None => (0, 0),
        };
        // Whether a cell of the baseline differs from the cell that it should have moved to.
        let differs = |cell: &Point| {
            cell.checked_add(dx, dy)
                .is_none_or(|moved| self.state(moved) != baseline.pattern.state(cell))
        };
        if baseline.witnesses.iter().any(differs) || self.population() != baseline.population {
            return Ok(None);
        }
        let allowance = meter.snapshot_allowance();
        let (back_x, back_y) = (-Coordinate::from(dx), -Coordinate::from(dy));
        let moved_back = self.snapshot(None, meter)?.moved(back_x, back_y, &allowance)?;
        if moved_back.has_same_cells(&baseline.pattern) {
            let period = baseline.pattern.generation().generations_until(&self.generation)?;
            return Ok(Some(ProvedCycle { period, displacement: [dx, dy] }));
        }
        if let Some(witness) = baseline.pattern.differing_cell(&moved_back, &allowance)? {
            baseline.witnesses.insert(0, witness);
        }
        baseline.witnesses.truncate(MAX_WITNESSES);
        Ok(None)
    }

    /// Skips as many whole periods as fit before `goal`, if a cycle has been found.
    fn skip_cycles(
        &mut self,
        goal: &Count,
        later_generations: f64,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let Some(ProvedCycle { period, displacement }) = &self.cycles.found else { return Ok(()) };
        let Count(remaining) = self.generation.generations_until(goal)?;
        let (periods, leftover) = remaining.div_rem(&period.0);
        let skipped = Count(&periods * &period.0);
        if *displacement == [0, 0] {
            self.generation += skipped;
            return Ok(());
        }
        if skipped < MIN_SKIPPED_SHIP_GENERATIONS {
            return Ok(());
        }
        let distance = displacement.map(|per_period| BigInt::from(periods.clone()) * per_period);
        // Run the leftover part of a period first, because the translation may take the cells to
        // coordinates where no engine can step them.
        self.run(Count(leftover), later_generations, meter)?;
        let cells = self
            .snapshot(None, meter)?
            .moved_wrapping(distance, &meter.allowance(&Limits::none()))?;
        self.replace_cells(&cells.with_generation(goal.clone()))
    }
}

/// Returns the translation from `before` to `now`, if they have the same size and lie within `i64`.
fn displacement(before: Rect, now: &Bounds) -> Option<(i64, i64)> {
    let now = now.to_rect().ok()?;
    if (before.width(), before.height()) != (now.width(), now.height()) {
        return None;
    }
    now.left().checked_sub(before.left()).zip(now.top().checked_sub(before.top()))
}
