//! Finds the number of frames after which an animation repeats.
//!
//! There are two searches. One runs the whole pattern until it is back as it began, which proves a period. The other
//! is for a view of a part, such as a gun without its stream. Cells can enter such a view at any time, so nothing
//! is proved: the view is watched for as long as the search can afford, and must repeat to the end of that.
//!
//! A search is paid for in cells and not in time, so an animation has the same frames on every machine.

use std::ops::Range;

use super::Animation;
use super::plan::USUAL_FRAMES;
use super::view::View;
use crate::base::{Bounds, Budget, Count, HashMap, Limits, Meter, Result};
use crate::pattern::states::StateBlock;
use crate::pattern::tree::BYTES_PER_NODE;
use crate::pattern::{Pattern, SetOperation};

/// The most frames that are chosen.
pub(super) const LONGEST_LOOP: u32 = 1000;

/// What a search may spend, as [`Animation::cost_of_frame`] counts it.
const MOST_COST: u64 = 1 << 23;

/// Any frame costs as much as this many more cells would.
const OVERHEAD_CELLS: u64 = 64;

/// Stepping a cell for this many generations costs about as much as looking at it once.
const GENERATIONS_PER_LOOK: u64 = 16;

/// A longer step is charged as this one is, since an engine jumps over what repeats.
const LONGEST_CHARGED_STEP: u64 = 1 << 12;

impl Animation {
    /// The number of frames after which all of `pattern` is back in its place in the view.
    pub(super) fn period_of_pattern(
        &self,
        pattern: &Pattern,
        budget: &Budget,
    ) -> Result<Option<u32>> {
        let first_bounds = pattern.occupied_bounds();
        let first_population = pattern.occupied_population();
        let travel = self.given_travel();
        let mut universe = self.start(pattern, budget)?;
        let mut cost = self.cost_of_frame(&first_population);
        for frame in 1..=LONGEST_LOOP {
            if cost > MOST_COST {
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
            let is_in_place =
                self.follows() || (travel.is_multiple_of(1, frame) && travel.by(frame) == [dx, dy]);
            if !is_in_place || !pattern.rule().is_unchanged_by_move(dx, dy) {
                continue;
            }
            let meter = Meter::new(budget);
            let moved = pattern.moved(dx.into(), dy.into(), &meter.snapshot_allowance())?;
            let now = universe.snapshot(None, &meter)?;
            if now.has_same_cells(&moved) && now.parities() == moved.parities() {
                return Ok(Some(frame));
            }
        }
        Ok(None)
    }

    /// The frames of one period of the cells that show in `view`.
    ///
    /// They start after frame 0 only if the earlier periods have nothing that the later ones lack, as while a gun's
    /// stream is crossing the view. Any other start is what the animation is there to show.
    pub(super) fn loop_in_view(
        &self,
        pattern: &Pattern,
        view: &View,
        budget: &Budget,
    ) -> Result<Option<Range<u32>>> {
        let Watched { distinct, frames } = self.watch(pattern, view, budget)?;
        if frames.len() < USUAL_FRAMES as usize {
            return Ok(None);
        }
        let Some((start, period)) = repeating_end(&frames) else { return Ok(None) };
        // A pattern that grows and then stands still is not shown as a still picture.
        if start > 0 && period == 1 {
            return Ok(None);
        }
        let allowance = Meter::new(budget).allowance(&Limits::none());
        let without_markings = |frame: usize| {
            distinct[frames[frame]].with_rule(pattern.rule().without_grid().without_markings())
        };
        for frame in 0..start {
            let earlier = without_markings(frame)?;
            let later = without_markings(frame + period)?;
            if !later.combined(&earlier, SetOperation::Union, &allowance)?.has_same_cells(&later) {
                return Ok(None);
            }
        }
        let start = start.next_multiple_of(period);
        Ok(Some(start as u32..(start + period) as u32))
    }

    /// The cells that show in `view`, for as many frames as the search can afford.
    fn watch(&self, pattern: &Pattern, view: &View, budget: &Budget) -> Result<Watched> {
        let mut watched = Watched::default();
        let Some((cells, frames)) = self.affordable_run(pattern, view, budget)? else {
            return Ok(watched);
        };
        let mut universe = self.start(&cells, budget)?;
        let mut places = HashMap::default();
        let mut cost = 0u64;
        let mut held = 0;
        for frame in 0..frames {
            let Some(rect) = view.rect(frame).filter(|_| cost <= MOST_COST) else { break };
            universe.advance_to(self.generation_of(frame, pattern))?;
            cost = cost.saturating_add(self.cost_of_frame(&universe.occupied_population()));
            let meter = Meter::new(budget);
            let [dx, dy] = view.travel.by(frame);
            let shown = universe
                .snapshot(Some(rect), &meter)?
                .with_rule(pattern.rule().without_grid())?
                .with_generation(0u64)
                .moved(-dx, -dy, &meter.snapshot_allowance())?;
            let place = *places.entry(shown).or_insert_with_key(|shown| {
                held += most_bytes(shown);
                watched.distinct.push(shown.clone());
                watched.distinct.len() - 1
            });
            watched.frames.push(place);
            universe.count_against_cap(held)?;
        }
        Ok(watched)
    }

    /// The cells to run and the number of frames to watch. Fewer frames also need fewer of a large pattern's cells.
    fn affordable_run(
        &self,
        pattern: &Pattern,
        view: &View,
        budget: &Budget,
    ) -> Result<Option<(Pattern, u32)>> {
        let mut frames = 2 * LONGEST_LOOP;
        while frames >= USUAL_FRAMES {
            let cells = view.cells_that_matter(pattern, frames, &self.step, budget)?;
            let cost = self.cost_of_frame(&cells.occupied_population());
            if cost.saturating_mul(frames.into()) <= MOST_COST {
                return Ok(Some((cells, frames)));
            }
            frames /= 2;
        }
        Ok(None)
    }

    /// A rough cost of looking at so many cells and advancing them to the next frame.
    fn cost_of_frame(&self, population: &Count) -> u64 {
        let generations = self.step.saturating_u64().min(LONGEST_CHARGED_STEP);
        let cells = population.saturating_u64().saturating_add(OVERHEAD_CELLS);
        cells.saturating_mul(1 + generations / GENERATIONS_PER_LOOK)
    }
}

/// The cells that showed in a view, moved back by as much as it had traveled.
#[derive(Default)]
struct Watched {
    distinct: Vec<Pattern>,
    /// For each frame, the place of its cells in `distinct`.
    frames: Vec<usize>,
}

/// The move that takes one rectangle to the other, if they have one size and it fits `i64`. No cells never move.
fn displacement(before: &Option<Bounds>, now: &Option<Bounds>) -> Option<[i64; 2]> {
    match (before, now) {
        (None, None) => Some([0, 0]),
        (Some(before), Some(now)) if before.width == now.width && before.height == now.height => {
            Some([(&now.x - &before.x).try_into().ok()?, (&now.y - &before.y).try_into().ok()?])
        }
        _ => None,
    }
}

/// The frame from which `frames` repeat to their end, and their least period. That stretch must be at least half
/// of them, and hold the period twice.
fn repeating_end(frames: &[usize]) -> Option<(usize, usize)> {
    (1..=frames.len() / 2).find_map(|period| {
        let last_change = frames.iter().zip(&frames[period..]).rposition(|(a, b)| a != b);
        let start = last_change.map_or(0, |frame| frame + 1);
        let stretch = frames.len() - start;
        (stretch >= start && stretch >= 2 * period).then_some((start, period))
    })
}

/// The memory that a pattern takes, if each of its nodes is as large as a leaf of states.
fn most_bytes(pattern: &Pattern) -> u64 {
    pattern.occupied().node_count() * (BYTES_PER_NODE + size_of::<StateBlock>() as u64)
}
