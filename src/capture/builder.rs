//! Builds a map of X on O from a stream of cells and runs.

use super::map::{Map, require_inside};
use super::mark::Mark;
use crate::base::{Limit, Limits, Rect, Result};

/// Hands rectangles over in batches, so that a busy map turns into a bitmap before it is all read.
pub(super) struct MapBuilder<'a> {
    map: Map,
    batch: Vec<Rect>,
    limits: &'a Limits,
}

impl<'a> MapBuilder<'a> {
    pub(super) fn new(bounds: Rect, limits: &'a Limits) -> Self {
        Self { map: Map::new(bounds, Mark::O), batch: Vec::new(), limits }
    }

    #[inline]
    pub(super) fn push(&mut self, rect: Rect) -> Result<()> {
        require_inside(self.map.bounds(), rect)?;
        self.batch.push(rect);
        if self.batch.len() < 4096 { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<()> {
        self.map.add(std::mem::take(&mut self.batch));
        self.limits.check(Limit::Rects, self.map.list_length())
    }

    pub(super) fn finish(mut self) -> Result<Map> {
        self.flush().map(|()| self.map)
    }
}
