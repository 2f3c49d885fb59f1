//! The part of the plane that each frame of an animation shows, and the cells that can affect it.

use num_bigint::BigInt;
use num_integer::Integer;

use crate::base::{Budget, Coordinate, Count, Limits, Meter, Rect, Result};
use crate::pattern::Pattern;
use crate::render::Viewport;

/// The largest margin around the view, in cells, at which a pattern may be cropped.
///
/// Cropping breaks the pattern along the cut. The resulting debris can be far slower to run than
/// the regular structure that was there, which HashLife handles quickly.
const MAX_CROP_MARGIN: u64 = 1 << 13;

/// The largest allowed product of a cropped pattern's population and its margin. It bounds the cost
/// of running the debris that cropping leaves along the cut.
const MAX_WORK_AFTER_CROP: u64 = 1 << 32;

/// A viewport that moves at a constant velocity, which may be zero.
pub(super) struct MovingViewport {
    /// The viewport of frame 0.
    pub(super) first: Viewport,
    pub(super) velocity: ViewVelocity,
}

impl MovingViewport {
    /// Returns the viewport of `frame`.
    pub(super) fn at(&self, frame: u32) -> Viewport {
        let (x, y) = self.first.cell_at(0, 0);
        let [dx, dy] = self.velocity.offset_at(frame);
        self.first.at(x + dx, y + dy)
    }

    /// Returns the rectangle of cells that are visible in `frame`, if it lies within `i64`.
    pub(super) fn rect(&self, frame: u32) -> Option<Rect> {
        self.at(frame).bounds()?.to_rect().ok()
    }

    /// Returns a pattern that looks the same as `pattern` in the first `frames` frames, which are
    /// `step` generations apart.
    ///
    /// In one generation a cell affects only its neighbors, so cells that are too far away to reach
    /// the view in time need not be run. They are cropped off if they are at least half of the
    /// pattern, within the limits [`MAX_CROP_MARGIN`] and [`MAX_WORK_AFTER_CROP`].
    pub(super) fn crop_to_relevant_cells(
        &self,
        pattern: &Pattern,
        frames: u32,
        step: &Count,
        budget: &Budget,
    ) -> Result<Pattern> {
        let generations = step.saturating_u64().saturating_mul((frames - 1).into());
        let distance = generations.saturating_mul(pattern.rule().reach());
        // Crop only if there are cells outside the margin. Do not crop if the margin passes the
        // edge of a grid, since cells from its opposite side may then be near too.
        let Some(near) = self.surroundings(frames, distance).filter(|&near| {
            pattern.rule().grid().rect().contains_rect(near)
                && pattern.occupied_bounds().is_some_and(|all| !all.is_within(near))
        }) else {
            return Ok(pattern.clone());
        };
        let part = pattern.cropped_to(near, &Meter::new(budget).allowance(&Limits::none()))?;
        let kept = part.occupied_population().saturating_u64();
        let is_cheaper = kept.saturating_mul(distance) <= MAX_WORK_AFTER_CROP
            && pattern.occupied_population() >= kept.saturating_mul(2);
        Ok(if is_cheaper { part } else { pattern.clone() })
    }

    /// Returns a rectangle that contains every cell within `distance` of the view during the first
    /// `frames` frames. Returns `None` if the distance exceeds [`MAX_CROP_MARGIN`], or the
    /// rectangle does not fit `i64`.
    fn surroundings(&self, frames: u32, distance: u64) -> Option<Rect> {
        if distance > MAX_CROP_MARGIN {
            return None;
        }
        let seen = self.rect(0)?.hull(self.rect(frames - 1)?);
        let margin = distance as i64;
        let first = (seen.left().checked_sub(margin)?, seen.top().checked_sub(margin)?);
        let last = (seen.right().checked_add(margin)?, seen.bottom().checked_add(margin)?);
        Some(Rect::from_corners(first, last))
    }
}

/// The velocity of a view: it moves by `cells` (right and down) every `frames` frames.
#[derive(Clone)]
pub(super) struct ViewVelocity {
    pub(super) cells: [BigInt; 2],
    pub(super) frames: u64,
}

impl ViewVelocity {
    /// Returns how far the view has moved by `frame`, in whole cells.
    pub(super) fn offset_at(&self, frame: u32) -> [Coordinate; 2] {
        self.cells.each_ref().map(|cells| Coordinate(cells * frame / self.frames))
    }

    /// Returns whether, in `frames` frames, the view moves by an exact multiple of `unit` cells
    /// along both axes.
    pub(super) fn moves_by_multiple_of(&self, unit: u64, frames: u32) -> bool {
        let divisor = BigInt::from(self.frames) * unit;
        self.cells.iter().all(|cells| (cells * frames).is_multiple_of(&divisor))
    }
}
