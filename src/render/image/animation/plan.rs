//! Chooses which frames an animation shows, and a view that contains the pattern in all of them.
//!
//! A *loop* is a range of frames after which the picture repeats, so that the GIF restarts
//! seamlessly. [`period`](super::period) searches for one.

use std::ops::Range;

use num_bigint::BigInt;

use super::Animation;
use super::period::MAX_LOOP_FRAMES;
use super::view::{MovingViewport, ViewVelocity};
use crate::base::{Bounds, Budget, Coordinate, Count, Meter, Rect, Result, out_of_memory};
use crate::pattern::Pattern;
use crate::render::image::canvas::MAX_SUBJECT_PIXELS;
use crate::render::image::cells::MAJOR_LINE_SPACING;
use crate::render::image::escaping_ships::bounds_without_ships;

/// The number of frames if the caller gave none and no loop is found.
pub(super) const DEFAULT_FRAMES: u32 = 100;

/// The fewest pixels that a frame counts as, against the pixel limit. Even a tiny frame takes
/// memory, because every frame's bounding box is kept until all are known.
const MIN_FRAME_PIXELS: u64 = 1024;

/// The most views to search for a loop. A loop that is found in the first may need a wider view,
/// which must then be searched too.
const MAX_VIEWS_SEARCHED: u32 = 2;

/// The frames to draw, and the view to draw them in.
pub(super) struct AnimationPlan {
    /// The frame numbers, of which there is at least one. Frame 0 is the pattern as given.
    pub(super) frames: Range<u32>,
    pub(super) view: MovingViewport,
}

/// The cells that a view must show and how it moves, before it is given a size and a zoom.
#[derive(Clone)]
struct ViewTarget {
    /// The bounding box of all the frames, relative to the view's position in frame 0. It is `None`
    /// if there are no cells, or if the canvas has a region (a fixed rectangle of cells to show).
    bounds: Option<Bounds>,
    velocity: ViewVelocity,
}

impl Animation {
    /// Chooses the frames and the view: the given number of frames, or else a loop, or else
    /// [`DEFAULT_FRAMES`].
    ///
    /// Errors from planning a loop are ignored. The search runs further than the default frames do,
    /// and a loop may be too long for the pixel limit, so it can fail where the default frames
    /// would succeed. An error that affects those too, such as an exhausted budget, occurs again
    /// when they are planned.
    pub(super) fn plan(&self, pattern: &Pattern, budget: &Budget) -> Result<AnimationPlan> {
        if let Some(frames) = self.frames {
            return self.plan_frames(pattern, 0..frames, budget);
        }
        self.check_min_pixels(pattern, 0..1)?;
        // A region is a fixed rectangle of cells to show. Ignored ships may fly out of the view.
        let shows_only_some_cells = self.canvas.region.is_some() || self.canvas.ignores_ships;
        if shows_only_some_cells && !self.follows() {
            let target = self.find_target(pattern, DEFAULT_FRAMES, budget)?;
            return match self.plan_loop_in_view(pattern, target.clone(), budget) {
                Ok(Some(plan)) => Ok(plan),
                _ => self.lay_out(pattern, 0..DEFAULT_FRAMES, target),
            };
        }
        let period = self.period_of_pattern(pattern, budget).ok().flatten();
        match period.map(|period| self.plan_loop(pattern, 0..period, budget)) {
            Some(Ok(plan)) => Ok(plan),
            _ => self.plan_frames(pattern, 0..DEFAULT_FRAMES, budget),
        }
    }

    /// Plans a loop of the cells that are visible in a view of `target`. Returns `None` if they do
    /// not repeat.
    fn plan_loop_in_view(
        &self,
        pattern: &Pattern,
        target: ViewTarget,
        budget: &Budget,
    ) -> Result<Option<AnimationPlan>> {
        let mut searched = self.lay_out(pattern, 0..1, target)?.view;
        for _ in 0..MAX_VIEWS_SEARCHED {
            let Some(frames) = self.loop_in_view(pattern, &searched, budget)? else { break };
            let plan = self.plan_loop(pattern, frames, budget)?;
            // The loop holds only if the search saw every cell that the plan shows.
            let rects = searched.rect(0).zip(plan.view.rect(0));
            if rects.is_some_and(|(searched, shown)| searched.contains_rect(shown)) {
                return Ok(Some(plan));
            }
            searched = plan.view;
        }
        Ok(None)
    }

    /// Plans a loop over `frames`, which are one period of the cells.
    ///
    /// Grid lines are fixed to the plane, so in a moving view they would jump when the loop
    /// restarts. The loop is therefore extended by whole periods, if possible, until the grid lines
    /// repeat too.
    fn plan_loop(
        &self,
        pattern: &Pattern,
        frames: Range<u32>,
        budget: &Budget,
    ) -> Result<AnimationPlan> {
        let once = self.plan_frames(pattern, frames.clone(), budget)?;
        let period = frames.end - frames.start;
        // The major grid lines are drawn whenever a cell is more than one pixel wide.
        let has_grid_lines = once.view.first.zoom() > 0;
        let length_for_grid = (period..=MAX_LOOP_FRAMES)
            .step_by(frames.len())
            .find(|&length| once.view.velocity.moves_by_multiple_of(MAJOR_LINE_SPACING, length));
        Ok(match length_for_grid {
            Some(length) if has_grid_lines && length > period => {
                let longer = frames.start..frames.start + length;
                self.plan_frames(pattern, longer, budget).unwrap_or(once)
            }
            _ => once,
        })
    }

    /// Plans exactly these `frames`, with a view that is fitted to the pattern.
    fn plan_frames(
        &self,
        pattern: &Pattern,
        frames: Range<u32>,
        budget: &Budget,
    ) -> Result<AnimationPlan> {
        self.check_min_pixels(pattern, frames.clone())?;
        let target = self.find_target(pattern, frames.end, budget)?;
        self.lay_out(pattern, frames, target)
    }

    /// Fails if `frames` would exceed the pixel limit even when showing a single cell. That avoids
    /// starting a run that cannot succeed.
    fn check_min_pixels(&self, pattern: &Pattern, frames: Range<u32>) -> Result<()> {
        let bounds = Some(Rect::from_corners((0, 0), (0, 0)).into());
        self.lay_out(pattern, frames, ViewTarget { bounds, velocity: self.given_velocity() })
            .map(drop)
    }

    /// Returns whether the view follows the pattern. An explicit velocity overrides following.
    pub(super) fn follows(&self) -> bool {
        self.follow && self.velocity.is_none()
    }

    /// Returns the velocity that the caller set, converted from generations to frames, or zero if
    /// none was set.
    pub(super) fn given_velocity(&self) -> ViewVelocity {
        let (cells, period) = self.velocity.unwrap_or(([0, 0], 1));
        let Count(step) = &self.step;
        let step = BigInt::from(step.clone());
        ViewVelocity { cells: cells.map(|cells| &step * cells), frames: period }
    }

    /// Finds what the view must show in the first `frames` frames. The pattern is run only if the
    /// options do not already determine that.
    fn find_target(&self, pattern: &Pattern, frames: u32, budget: &Budget) -> Result<ViewTarget> {
        // Following measures one frame past the last, because that is where a ship's loop closes.
        let boxes = match (self.canvas.region, self.follows()) {
            (Some(_), false) => Vec::new(),
            (Some(_), true) => self.bounding_boxes(pattern, [0, frames], budget)?,
            (None, false) => self.bounding_boxes(pattern, 0..frames, budget)?,
            (None, true) => self.bounding_boxes(pattern, 0..=frames, budget)?,
        };
        let velocity = match (boxes.first(), boxes.last()) {
            (Some(Some(first)), Some(Some(last))) if self.follows() => {
                ViewVelocity { cells: move_of_center(first, last), frames: frames.into() }
            }
            _ => self.given_velocity(),
        };
        if self.canvas.region.is_some() {
            return Ok(ViewTarget { bounds: None, velocity });
        }
        let relative_to_view = (0..frames).zip(boxes).filter_map(|(frame, bounds)| {
            let [dx, dy] = velocity.offset_at(frame);
            let bounds = bounds?;
            Some(Bounds { x: bounds.x - dx, y: bounds.y - dy, ..bounds })
        });
        Ok(ViewTarget { bounds: relative_to_view.reduce(enclosing_box), velocity })
    }

    /// Runs the pattern, and returns the bounding box that each of `frames` must show, if any.
    ///
    /// If the canvas ignores ships, the boxes leave out escaping ships, and a frame that has only
    /// such ships has no box. But if no frame has anything else, the boxes are those of the ships.
    fn bounding_boxes(
        &self,
        pattern: &Pattern,
        frames: impl IntoIterator<Item = u32>,
        budget: &Budget,
    ) -> Result<Vec<Option<Bounds>>> {
        let mut universe = self.new_universe(pattern, budget)?;
        let mut boxes = Vec::new();
        let mut held_bytes = 0;
        // Whether ships are ignored, and some frame so far has had other cells.
        let mut leaves_out_ships = false;
        for frame in frames {
            universe.count_against_cap(held_bytes)?;
            universe.advance_to(self.generation_of(frame, pattern))?;
            let bounds = if self.canvas.ignores_ships {
                let budget = budget.clone().with_held_memory(held_bytes + universe.memory_usage());
                let mut meter = Meter::new(&budget);
                let without_ships =
                    bounds_without_ships(&universe.snapshot(None, &meter)?, &mut meter)?;
                if without_ships.is_some() && !leaves_out_ships {
                    leaves_out_ships = true;
                    // The earlier frames had only ships.
                    boxes.fill(None);
                }
                if leaves_out_ships { without_ships } else { universe.occupied_bounds() }
            } else {
                universe.occupied_bounds()
            };
            held_bytes += bounds.as_ref().map_or(0, Bounds::memory_usage);
            boxes.try_reserve(1).map_err(out_of_memory)?;
            boxes.push(bounds);
        }
        Ok(boxes)
    }

    /// Gives the view of `target` a size and a zoom. The most pixels that the target may take in
    /// each direction is halved until all the `frames` together fit the pixel limit. That zooms
    /// out, unless the canvas fixes the size or the zoom.
    fn lay_out(
        &self,
        pattern: &Pattern,
        frames: Range<u32>,
        target: ViewTarget,
    ) -> Result<AnimationPlan> {
        // The picture may have a generation counter, which needs room for the last generation.
        let last = self.generation_of(frames.end - 1, pattern);
        let fit_within = |max_side: u32| {
            let viewport =
                self.canvas.fit_viewport_with_counter(target.bounds.clone(), &last, max_side)?;
            let (width, height) = self.canvas.picture_size(&viewport);
            let pixels = u64::from(width) * u64::from(height);
            let total_pixels = pixels.max(MIN_FRAME_PIXELS).saturating_mul(frames.len() as u64);
            self.canvas.check_pixels(total_pixels).map(|()| viewport)
        };
        let mut fitted = fit_within(MAX_SUBJECT_PIXELS);
        for halvings in 1..=MAX_SUBJECT_PIXELS.ilog2() {
            if fitted.is_ok() {
                break;
            }
            fitted = fit_within(MAX_SUBJECT_PIXELS >> halvings);
        }
        let first = fitted?;
        Ok(AnimationPlan { frames, view: MovingViewport { first, velocity: target.velocity } })
    }
}

/// Returns how far right and down the center of `to` is from the center of `from`, rounded toward
/// zero.
fn move_of_center(from: &Bounds, to: &Bounds) -> [BigInt; 2] {
    let twice_center =
        |bounds: &Bounds| [&bounds.x + &bounds.right(), &bounds.y + &bounds.bottom()];
    let ([from_x, from_y], [to_x, to_y]) = (twice_center(from), twice_center(to));
    [to_x - from_x, to_y - from_y].map(|Coordinate(twice_move)| twice_move / 2)
}

/// Returns the smallest rectangle that contains both `a` and `b`.
fn enclosing_box(a: Bounds, b: Bounds) -> Bounds {
    let (right, bottom) = (a.right().max(b.right()), a.bottom().max(b.bottom()));
    let (x, y) = (a.x.min(b.x), a.y.min(b.y));
    let side = |Coordinate(first): &Coordinate, Coordinate(last): Coordinate| {
        let (_sign, length) = (last - first + 1u8).into_parts();
        Count(length)
    };
    Bounds { width: side(&x, right), height: side(&y, bottom), x, y }
}
