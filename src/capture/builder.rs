//! Builds a [`Map`], which is a rectangle of cells that are each X (a wall) or O (open ground).
//! Every cell starts as O, and the caller adds the rectangles that are X.

use super::map::{Map, require_inside};
use super::mark::Mark;
use crate::base::{Limit, Limits, Rect, Result};

/// The number of rectangles that are added to the map at a time.
const BATCH_RECTS: usize = 4096;

/// Adds rectangles to a map in batches, so that a dense map can switch to a bitmap before all of
/// its rectangles have been read.
pub(super) struct MapBuilder<'a> {
    map: Map,
    batch: Vec<Rect>,
    limits: &'a Limits,
}

impl<'a> MapBuilder<'a> {
    pub(super) fn new(bounds: Rect, limits: &'a Limits) -> Self {
        Self { map: Map::new(bounds, Mark::O), batch: Vec::new(), limits }
    }

    /// Marks `rect` as X. Fails if `rect` is not inside the map's bounds, or the map exceeds
    /// [`Limit::Rects`].
    #[inline]
    pub(super) fn push(&mut self, rect: Rect) -> Result<()> {
        require_inside(self.map.bounds(), rect)?;
        self.batch.push(rect);
        if self.batch.len() < BATCH_RECTS { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<()> {
        self.map.add(std::mem::take(&mut self.batch));
        self.limits.check(Limit::Rects, self.map.stored_rect_count())
    }

    pub(super) fn finish(mut self) -> Result<Map> {
        self.flush()?;
        Ok(self.map)
    }
}
