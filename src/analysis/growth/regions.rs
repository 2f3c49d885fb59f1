//! Divides one generation into objects and active regions, as the first stage of explaining growth.
//!
//! An object is a part that repeats when it is run alone. The cells of all other parts are
//! *active*, and nearby active cells form a *region*. Each region may be the core of a gun or a
//! puffer, which are the stationary and the moving patterns that emit objects for ever.

use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::scene::{EffortTracker, OrbitCache, PlacedObject, independent_parts};
use crate::base::{HashMap, Point, Rect, Result};

/// A pattern with more active regions than this is taken to be chaotic, and the attempt ends.
const MAX_REGIONS: usize = 64;

/// Active cells that lie near one another.
pub(super) struct ActiveRegion {
    pub(super) cells: Vec<Point>,
    /// The bounding box of the cells, plus a margin. Objects in it may belong to the same gun or
    /// puffer.
    pub(super) surroundings: Rect,
}

/// The objects that have not been assigned to a gun, a puffer or a stream of ships, keyed by their
/// first cell in reading order.
pub(super) struct UnclaimedObjects {
    by_first_cell: HashMap<Point, PlacedObject>,
}

impl UnclaimedObjects {
    /// Returns copies of the objects whose first cell is in `rect`.
    pub(super) fn within(&self, rect: Rect) -> Vec<PlacedObject> {
        self.by_first_cell.values().filter(|object| rect.contains(object.origin)).cloned().collect()
    }

    /// Removes and returns the object that has exactly `cells`, if there is one. `cells` must be in
    /// reading order.
    pub(super) fn claim(&mut self, cells: impl Iterator<Item = Point>) -> Option<PlacedObject> {
        let mut cells = cells.peekable();
        let origin = *cells.peek()?;
        // An object's time 0 is the generation that was divided.
        let is_match = self.by_first_cell.get(&origin)?.cells_at(0).eq(cells);
        if is_match { self.by_first_cell.remove(&origin) } else { None }
    }

    /// Returns the objects that were never claimed.
    pub(super) fn rest(self) -> Vec<PlacedObject> {
        self.by_first_cell.into_values().collect()
    }
}

/// Runs `cells` from the time `start` to the time `epoch`, and divides that generation into objects
/// and active regions. An object's period is at most `max_period`.
///
/// A region's surroundings extend `margin` beyond its cells, and regions whose surroundings overlap
/// are merged. Returns `None` if there are too many regions, or if `effort` has used up its quota,
/// the number of cells that it may step.
pub(super) fn divide(
    cells: Vec<Point>,
    start: Time,
    epoch: Time,
    max_period: Time,
    margin: u64,
    schedule: &RuleSchedule,
    effort: &mut EffortTracker,
) -> Result<Option<(UnclaimedObjects, Vec<ActiveRegion>)>> {
    let mut orbits = OrbitCache::new(epoch, max_period, schedule);
    let mut objects = HashMap::default();
    let mut regions: Vec<ActiveRegion> = Vec::new();
    for cells in independent_parts(cells, start, epoch..epoch + max_period, schedule, effort)? {
        if let Some(object) = orbits.place(&cells, effort)? {
            objects.insert(object.origin, object);
            continue;
        }
        // No part is empty, so it always has a bounding box.
        let Some(bounds) = Rect::bounding_box_of(cells.iter().copied()) else { continue };
        let mut region = ActiveRegion { cells, surroundings: bounds.grown(margin) };
        while let Some(index) = regions
            .iter()
            .position(|other| other.surroundings.intersection(region.surroundings).is_some())
        {
            let mut other = regions.swap_remove(index);
            other.cells.append(&mut region.cells);
            region = ActiveRegion {
                surroundings: other.surroundings.hull(region.surroundings),
                ..other
            };
        }
        regions.push(region);
        if regions.len() > MAX_REGIONS || effort.is_quota_spent() {
            return Ok(None);
        }
    }
    Ok(Some((UnclaimedObjects { by_first_cell: objects }, regions)))
}
