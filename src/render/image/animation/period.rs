//! Finds the number of frames after which an animation repeats.
//!
//! There are two searches. The first runs the whole pattern until it returns to its starting state,
//! which proves a period. The second is for a view of part of a pattern, such as a gun without its
//! stream. Cells can enter such a view at any time, so that search proves nothing. It records as
//! many frames as it can afford, and requires them to repeat up to the end of the recording.
//!
//! A search's cost is counted in cells and not in time, so an animation has the same frames on
//! every machine.

use std::ops::Range;

use super::Animation;
use super::plan::DEFAULT_FRAMES;
use super::view::MovingViewport;
use crate::base::{Bounds, Budget, Count, HashMap, Limits, Meter, Result};
use crate::pattern::states::StateBlock;
use crate::pattern::tree::BYTES_PER_NODE;
use crate::pattern::{Pattern, SetOperation};

/// The longest loop that is chosen automatically, in frames.
pub(super) const MAX_LOOP_FRAMES: u32 = 1000;

/// The most that one search may spend, in the units of [`Animation::cost_of_frame`].
const MAX_SEARCH_COST: u64 = 1 << 23;

/// The fixed cost of a frame, as an equivalent number of cells.
const OVERHEAD_CELLS: u64 = 64;

/// Advancing a cell by this many generations costs about as much as examining it once.
const GENERATIONS_PER_COST_UNIT: u64 = 16;

/// The most generations that one frame is charged for. Longer steps cost no more, because an engine
/// jumps over whatever repeats.
const MAX_CHARGED_GENERATIONS: u64 = 1 << 12;

impl Animation {
    /// Returns the number of frames after which the whole of `pattern` is back at the same position
    /// in the view, or `None` if the search finds no such number.
    pub(super) fn period_of_pattern(
        &self,
        pattern: &Pattern,
        budget: &Budget,
    ) -> Result<Option<u32>> {
        let first_bounds = pattern.occupied_bounds();
        let first_population = pattern.occupied_population();
        let velocity = self.given_velocity();
        let mut universe = self.new_universe(pattern, budget)?;
        let mut cost = self.cost_of_frame(&first_population);
        for frame in 1..=MAX_LOOP_FRAMES {
            if cost > MAX_SEARCH_COST {
                break;
            }
            universe.advance(&self.step)?;
            let population = universe.occupied_population();
            cost = cost.saturating_add(self.cost_of_frame(&population));
            if population != first_population {
                continue;
            }
            let Some([dx, dy]) = displacement(&first_bounds, &universe.occupied_bounds()) else {
                continue;
            };
            // Unless the view follows the pattern, its given velocity must have moved it by whole
            // cells, and exactly as far as the pattern.
            let is_in_place = self.follows()
                || (velocity.moves_by_multiple_of(1, frame)
                    && velocity.offset_at(frame) == [dx, dy]);
            if !is_in_place || !pattern.rule().is_unchanged_by_move(dx, dy) {
                continue;
            }
            let meter = Meter::new(budget);
            let moved = pattern.moved(dx.into(), dy.into(), &meter.snapshot_allowance())?;
            let now = universe.snapshot(None, &meter)?;
            // Equal cells can still evolve differently under B0 (births in empty space) or on a
            // triangular grid. See `Pattern::parities`.
            if now.has_same_cells(&moved) && now.parities() == moved.parities() {
                return Ok(Some(frame));
            }
        }
        Ok(None)
    }

    /// Returns the frames of one period of the cells that are visible in `view`, or `None` if no
    /// loop is found.
    ///
    /// The loop may start after frame 0, but only if every cell of a skipped frame is also there
    /// one period later, as when a gun's stream is still crossing the view. Any other beginning is
    /// worth showing, so it is not skipped.
    pub(super) fn loop_in_view(
        &self,
        pattern: &Pattern,
        view: &MovingViewport,
        budget: &Budget,
    ) -> Result<Option<Range<u32>>> {
        let RecordedFrames { distinct, frames } = self.record_frames(pattern, view, budget)?;
        // Too short a recording is no evidence of a loop.
        if frames.len() < DEFAULT_FRAMES as usize {
            return Ok(None);
        }
        let Some((start, period)) = repeating_end(&frames) else { return Ok(None) };
        // A pattern that grows and then stands still is not shown as a still picture.
        if start > 0 && period == 1 {
            return Ok(None);
        }
        let allowance = Meter::new(budget).allowance(&Limits::none());
        // Compare only the live cells, without the annotations that History and Super rules add.
        let without_markings = |frame: usize| {
            distinct[frames[frame]].with_rule(pattern.rule().without_grid().without_markings())
        };
        for frame in 0..start {
            let earlier = without_markings(frame)?;
            let later = without_markings(frame + period)?;
            let union = later.combined(&earlier, SetOperation::Union, &allowance)?;
            if !union.has_same_cells(&later) {
                return Ok(None);
            }
        }
        // Skip whole periods, so that the loop starts in the same phase as frame 0.
        let start = start.next_multiple_of(period);
        Ok(Some(start as u32..(start + period) as u32))
    }

    /// Records the cells that are visible in `view`, for as many frames as the search can afford.
    fn record_frames(
        &self,
        pattern: &Pattern,
        view: &MovingViewport,
        budget: &Budget,
    ) -> Result<RecordedFrames> {
        let mut recorded = RecordedFrames::default();
        let Some((cells, frames)) = self.affordable_run(pattern, view, budget)? else {
            return Ok(recorded);
        };
        let mut universe = self.new_universe(&cells, budget)?;
        let mut index_of_cells = HashMap::default();
        let mut cost = 0u64;
        let mut held_bytes = 0;
        for frame in 0..frames {
            let Some(rect) = view.rect(frame).filter(|_| cost <= MAX_SEARCH_COST) else { break };
            universe.advance_to(self.generation_of(frame, pattern))?;
            cost = cost.saturating_add(self.cost_of_frame(&universe.occupied_population()));
            let meter = Meter::new(budget);
            let [dx, dy] = view.velocity.offset_at(frame);
            // Put the cells on the unbounded plane at generation 0, and undo the view's movement,
            // so that frames that look the same compare as equal.
            let visible = universe
                .snapshot(Some(rect), &meter)?
                .with_rule(pattern.rule().without_grid())?
                .with_generation(0u64)
                .moved(-dx, -dy, &meter.snapshot_allowance())?;
            let index = *index_of_cells.entry(visible).or_insert_with_key(|visible| {
                held_bytes += max_bytes(visible);
                recorded.distinct.push(visible.clone());
                recorded.distinct.len() - 1
            });
            recorded.frames.push(index);
            universe.count_against_cap(held_bytes)?;
        }
        Ok(recorded)
    }

    /// Returns the cells to run and the number of frames to record, or `None` if even a short
    /// recording costs too much. With fewer frames, less of a large pattern can reach the view, so
    /// fewer cells need to be run.
    fn affordable_run(
        &self,
        pattern: &Pattern,
        view: &MovingViewport,
        budget: &Budget,
    ) -> Result<Option<(Pattern, u32)>> {
        // The longest loop must be seen twice.
        let mut frames = 2 * MAX_LOOP_FRAMES;
        while frames >= DEFAULT_FRAMES {
            let cells = view.crop_to_relevant_cells(pattern, frames, &self.step, budget)?;
            let cost = self.cost_of_frame(&cells.occupied_population());
            if cost.saturating_mul(frames.into()) <= MAX_SEARCH_COST {
                return Ok(Some((cells, frames)));
            }
            frames /= 2;
        }
        Ok(None)
    }

    /// Returns the rough cost of examining `population` cells and advancing them to the next frame.
    fn cost_of_frame(&self, population: &Count) -> u64 {
        let generations = self.step.saturating_u64().min(MAX_CHARGED_GENERATIONS);
        let cells = population.saturating_u64().saturating_add(OVERHEAD_CELLS);
        cells.saturating_mul(1 + generations / GENERATIONS_PER_COST_UNIT)
    }
}

/// The visible cells of each frame, translated to cancel the view's own movement.
#[derive(Default)]
struct RecordedFrames {
    /// Each different set of visible cells, stored once.
    distinct: Vec<Pattern>,
    /// For each frame, the index of its cells in `distinct`.
    frames: Vec<usize>,
}

/// Returns the translation from one bounding box to the other, if they have the same size and the
/// translation fits in `i64`. If both patterns are empty, it is zero.
fn displacement(before: &Option<Bounds>, now: &Option<Bounds>) -> Option<[i64; 2]> {
    match (before, now) {
        (None, None) => Some([0, 0]),
        (Some(before), Some(now)) if before.width == now.width && before.height == now.height => {
            Some([(&now.x - &before.x).try_into().ok()?, (&now.y - &before.y).try_into().ok()?])
        }
        _ => None,
    }
}

/// Returns `(start, period)` for the shortest period with which `frames` repeat from `start` to
/// their end. The repeating stretch must be at least half of the frames, and at least two periods
/// long.
fn repeating_end(frames: &[usize]) -> Option<(usize, usize)> {
    (1..=frames.len() / 2).find_map(|period| {
        let last_change = frames.iter().zip(&frames[period..]).rposition(|(a, b)| a != b);
        let start = last_change.map_or(0, |frame| frame + 1);
        let stretch = frames.len() - start;
        (stretch >= start && stretch >= 2 * period).then_some((start, period))
    })
}

/// Returns an upper estimate of a pattern's memory in bytes, counting every node as large as a
/// multistate leaf.
fn max_bytes(pattern: &Pattern) -> u64 {
    pattern.occupied().node_count() * (BYTES_PER_NODE + size_of::<StateBlock>() as u64)
}
