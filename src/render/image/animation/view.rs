//! What each frame of an animation looks at, and which cells can have an effect on that.

use num_bigint::BigInt;
use num_integer::Integer;

use crate::base::{Budget, Coordinate, Count, Limits, Meter, Rect, Result};
use crate::pattern::Pattern;
use crate::render::Viewport;

/// Cutting a pattern breaks it at the cut, and the debris can cost far more than the order that was there, of
/// which HashLife makes short work. So a cut is at most this far from the view, and the cells that it keeps, times
/// that distance, are at most so many.
const FARTHEST_CUT: u64 = 1 << 13;
const MOST_WORK_AFTER_CUT: u64 = 1 << 32;

/// A viewport that moves at a steady speed, or not at all.
pub(super) struct View {
    /// That of frame 0.
    pub(super) first: Viewport,
    pub(super) travel: Travel,
}

impl View {
    pub(super) fn at(&self, frame: u32) -> Viewport {
        let (x, y) = self.first.cell_at(0, 0);
        let [dx, dy] = self.travel.by(frame);
        self.first.at(x + dx, y + dy)
    }

    /// The cells that show in `frame`, if they lie within `i64`.
    pub(super) fn rect(&self, frame: u32) -> Option<Rect> {
        self.at(frame).bounds()?.to_rect().ok()
    }

    /// A pattern that looks the same as `pattern` in the first `frames`, which are `step` generations apart.
    ///
    /// In a generation a cell affects only its neighbors, so the cells that are too far away to reach the view
    /// in time need not be run. They are left out if they are at least half of the pattern.
    pub(super) fn cells_that_matter(
        &self,
        pattern: &Pattern,
        frames: u32,
        step: &Count,
        budget: &Budget,
    ) -> Result<Pattern> {
        let generations = step.saturating_u64().saturating_mul((frames - 1).into());
        let distance = generations.saturating_mul(pattern.rule().reach());
        // Past the edge of a grid, cells from its other side are near too.
        let Some(near) = self.surroundings(frames, distance).filter(|&near| {
            pattern.rule().grid().rect().contains_rect(near)
                && pattern.occupied_bounds().is_some_and(|all| !all.is_within(near))
        }) else {
            return Ok(pattern.clone());
        };
        let part = pattern.inside(near, &Meter::new(budget).allowance(&Limits::none()))?;
        let kept = part.occupied_population().saturating_u64();
        let is_cheaper = kept.saturating_mul(distance) <= MOST_WORK_AFTER_CUT
            && pattern.occupied_population() >= kept.saturating_mul(2);
        Ok(if is_cheaper { part } else { pattern.clone() })
    }

    /// A rectangle around every cell within `distance` of the first `frames`. There is none if the distance is
    /// too far for a cut, or some of those cells lie beyond `i64`.
    fn surroundings(&self, frames: u32, distance: u64) -> Option<Rect> {
        if distance > FARTHEST_CUT {
            return None;
        }
        let seen = self.rect(0)?.hull(self.rect(frames - 1)?);
        let margin = distance as i64;
        let first = (seen.left().checked_sub(margin)?, seen.top().checked_sub(margin)?);
        let last = (seen.right().checked_add(margin)?, seen.bottom().checked_add(margin)?);
        Some(Rect::from_corners(first, last))
    }
}

/// The view moves so many cells, right and down, in so many frames.
#[derive(Clone)]
pub(super) struct Travel {
    pub(super) cells: [BigInt; 2],
    pub(super) frames: u64,
}

impl Travel {
    /// How far the view has come by `frame`, in whole cells.
    pub(super) fn by(&self, frame: u32) -> [Coordinate; 2] {
        self.cells.each_ref().map(|cells| Coordinate(cells * frame / self.frames))
    }

    /// Whether the view moves by an exact multiple of `unit` cells, both across and down, in so many `frames`.
    pub(super) fn is_multiple_of(&self, unit: u64, frames: u32) -> bool {
        let divisor = BigInt::from(self.frames) * unit;
        self.cells.iter().all(|cells| (cells * frames).is_multiple_of(&divisor))
    }
}
