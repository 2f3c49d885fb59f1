//! Chooses an animation's frames, and a view that holds them.

use std::ops::Range;

use num_bigint::BigInt;

use super::Animation;
use super::period::LONGEST_LOOP;
use super::view::{Travel, View};
use crate::base::{Bounds, Budget, Coordinate, Count, Meter, Rect, Result, out_of_memory};
use crate::pattern::Pattern;
use crate::render::image::body;
use crate::render::image::canvas::ROOM;
use crate::render::image::cells::RULING_PERIOD;

/// The number of frames if none was given and none is found that closes the loop.
pub(super) const USUAL_FRAMES: u32 = 100;

/// The least that a frame counts against the limit, since its bounds are held until all are known.
const LEAST_FRAME_PIXELS: u64 = 1024;

pub(super) struct Plan {
    /// There is at least one. Frame 0 is the pattern as it is.
    pub(super) frames: Range<u32>,
    pub(super) view: View,
}

/// What a view must hold, before it is given a size and a zoom.
#[derive(Clone)]
struct Subject {
    /// As seen from frame 0. There are none if there are no cells, or if a region takes their place.
    bounds: Option<Bounds>,
    travel: Travel,
}

impl Animation {
    /// A search for a loop looks further than the usual frames do, so it can fail where they would not, and so can
    /// a loop that is too long for the limit on pixels. Such errors are dropped. One that also applies to the
    /// usual frames, such as a spent budget, comes again from them.
    pub(super) fn plan(&self, pattern: &Pattern, budget: &Budget) -> Result<Plan> {
        if let Some(frames) = self.frames {
            return self.plan_frames(pattern, 0..frames, budget);
        }
        self.check_least_pixels(pattern, 0..1)?;
        let shows_a_part = self.canvas.region.is_some() || self.canvas.ignores_ships;
        if shows_a_part && !self.follows() {
            let subject = self.subject(pattern, USUAL_FRAMES, budget)?;
            return match self.plan_loop_in_view(pattern, subject.clone(), budget) {
                Ok(Some(plan)) => Ok(plan),
                _ => self.lay_out(pattern, 0..USUAL_FRAMES, subject),
            };
        }
        let period = self.period_of_pattern(pattern, budget).ok().flatten();
        match period.map(|period| self.plan_loop(pattern, 0..period, budget)) {
            Some(Ok(plan)) => Ok(plan),
            _ => self.plan_frames(pattern, 0..USUAL_FRAMES, budget),
        }
    }

    /// Plans a loop of the cells that show in a view of `subject`, if they repeat.
    fn plan_loop_in_view(
        &self,
        pattern: &Pattern,
        subject: Subject,
        budget: &Budget,
    ) -> Result<Option<Plan>> {
        let mut searched = self.lay_out(pattern, 0..1, subject)?.view;
        // A long loop can need a wider view than the one that was searched, and that must then repeat too.
        for _ in 0..2 {
            let Some(frames) = self.loop_in_view(pattern, &searched, budget)? else { break };
            let plan = self.plan_loop(pattern, frames, budget)?;
            let rects = searched.rect(0).zip(plan.view.rect(0));
            if rects.is_some_and(|(searched, shown)| searched.contains_rect(shown)) {
                return Ok(Some(plan));
            }
            searched = plan.view;
        }
        Ok(None)
    }

    /// Plans `frames` after which the cells repeat. The ruling is fixed to the plane, so under a view that travels
    /// it would jump, and they are shown as many times over as it takes to repeat too.
    fn plan_loop(&self, pattern: &Pattern, frames: Range<u32>, budget: &Budget) -> Result<Plan> {
        let once = self.plan_frames(pattern, frames.clone(), budget)?;
        let period = frames.end - frames.start;
        let is_ruled = once.view.first.zoom() > 0;
        let length = (period..=LONGEST_LOOP)
            .step_by(frames.len())
            .find(|&length| once.view.travel.is_multiple_of(RULING_PERIOD, length));
        Ok(match length {
            Some(length) if is_ruled && length > period => {
                let longer = frames.start..frames.start + length;
                self.plan_frames(pattern, longer, budget).unwrap_or(once)
            }
            _ => once,
        })
    }

    fn plan_frames(&self, pattern: &Pattern, frames: Range<u32>, budget: &Budget) -> Result<Plan> {
        self.check_least_pixels(pattern, frames.clone())?;
        let subject = self.subject(pattern, frames.end, budget)?;
        self.lay_out(pattern, frames, subject)
    }

    /// No frame is smaller than that of one cell, so a run that cannot fit the limit need not start.
    fn check_least_pixels(&self, pattern: &Pattern, frames: Range<u32>) -> Result<()> {
        let bounds = Some(Rect::from_corners((0, 0), (0, 0)).into());
        self.lay_out(pattern, frames, Subject { bounds, travel: self.given_travel() }).map(drop)
    }

    /// Whether the pattern decides how the view travels.
    pub(super) fn follows(&self) -> bool {
        self.follow && self.velocity.is_none()
    }

    /// How the view travels, unless it follows the pattern.
    pub(super) fn given_travel(&self) -> Travel {
        let (cells, period) = self.velocity.unwrap_or(([0, 0], 1));
        let step = BigInt::from(self.step.0.clone());
        Travel { cells: cells.map(|cells| &step * cells), frames: period }
    }

    /// What the first `frames` must show. The pattern is run only as far as the options leave that open.
    fn subject(&self, pattern: &Pattern, frames: u32, budget: &Budget) -> Result<Subject> {
        // The frame after the last is where a ship must be for the loop to close.
        let extents = match (self.canvas.region, self.follows()) {
            (Some(_), false) => Vec::new(),
            (Some(_), true) => self.extents(pattern, [0, frames], budget)?,
            (None, false) => self.extents(pattern, 0..frames, budget)?,
            (None, true) => self.extents(pattern, 0..=frames, budget)?,
        };
        let travel = match (extents.first(), extents.last()) {
            (Some(Some(first)), Some(Some(last))) if self.follows() => Travel {
                cells: [
                    (&last.x.0 + last.right().0 - &first.x.0 - first.right().0) / 2,
                    (&last.y.0 + last.bottom().0 - &first.y.0 - first.bottom().0) / 2,
                ],
                frames: frames.into(),
            },
            _ => self.given_travel(),
        };
        if self.canvas.region.is_some() {
            return Ok(Subject { bounds: None, travel });
        }
        let seen = (0..frames).zip(extents).filter_map(|(frame, extent)| {
            let ([dx, dy], extent) = (travel.by(frame), extent?);
            Some(Bounds { x: extent.x - dx, y: extent.y - dy, ..extent })
        });
        Ok(Subject { bounds: seen.reduce(hull), travel })
    }

    /// What each of these frames must show.
    fn extents(
        &self,
        pattern: &Pattern,
        frames: impl IntoIterator<Item = u32>,
        budget: &Budget,
    ) -> Result<Vec<Option<Bounds>>> {
        let mut universe = self.start(pattern, budget)?;
        let (mut extents, mut held, mut has_body) = (Vec::new(), 0, false);
        for frame in frames {
            universe.count_against_cap(held)?;
            universe.advance_to(self.generation_of(frame, pattern))?;
            let mut body = None;
            if self.canvas.ignores_ships {
                let budget = budget.clone().beside(held + universe.memory_usage());
                let mut meter = Meter::new(&budget);
                body = body::bounds(&universe.snapshot(None, &meter)?, &mut meter)?;
            }
            // Frames with only ships that are leaving count only if all are like that.
            if body.is_some() && !std::mem::replace(&mut has_body, true) {
                extents.fill(None);
            }
            let extent = if has_body { body } else { universe.occupied_bounds() };
            held += extent.as_ref().map_or(0, Bounds::bytes);
            extents.try_reserve(1).map_err(out_of_memory)?;
            extents.push(extent);
        }
        Ok(extents)
    }

    /// Gives the view of `subject` a size and a zoom. Unless the size is given, it shrinks until all the
    /// `frames` fit the limit.
    fn lay_out(&self, pattern: &Pattern, frames: Range<u32>, subject: Subject) -> Result<Plan> {
        let last = self.generation_of(frames.end - 1, pattern);
        let within = |room: u32| {
            let viewport = self.canvas.frame_cells(subject.bounds.clone(), &last, room)?;
            let (width, height) = self.canvas.size_around(&viewport);
            let pixels = u64::from(width) * u64::from(height);
            let all = pixels.max(LEAST_FRAME_PIXELS).saturating_mul(frames.len() as u64);
            self.canvas.check_pixels(all).map(|()| viewport)
        };
        let first = (1..=ROOM.ilog2())
            .fold(within(ROOM), |found, halvings| found.or_else(|_| within(ROOM >> halvings)))?;
        Ok(Plan { frames, view: View { first, travel: subject.travel } })
    }
}

fn hull(a: Bounds, b: Bounds) -> Bounds {
    let (right, bottom) = (a.right().max(b.right()), a.bottom().max(b.bottom()));
    let (x, y) = (a.x.min(b.x), a.y.min(b.y));
    let side =
        |first: &Coordinate, last: Coordinate| Count((last.0 - &first.0 + 1u8).into_parts().1);
    Bounds { width: side(&x, right), height: side(&y, bottom), x, y }
}
