//! One generation, divided into objects and patches of cells that are not.

use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::scene::{Effort, Orbits, Placed, owners_within};
use crate::base::{HashMap, Point, Rect, Result};

/// More patches than this are chaos.
const MOST_PATCHES: usize = 64;

/// Restless cells that lie near one another, and a box with room around them.
pub(super) struct Patch {
    pub(super) cells: Vec<Point>,
    pub(super) room: Rect,
}

/// The objects that have yet to be given a place in an explanation.
pub(super) struct Unclaimed(HashMap<Point, Placed>);

impl Unclaimed {
    pub(super) fn within(&self, rect: Rect) -> Vec<Placed> {
        self.0.values().filter(|object| rect.contains(object.origin)).cloned().collect()
    }

    /// Takes the object that has just these cells, if there is one.
    pub(super) fn claim(&mut self, cells: impl Iterator<Item = Point>) -> Option<Placed> {
        let mut cells = cells.peekable();
        let origin = *cells.peek()?;
        self.0.get(&origin)?.cells_at(0).eq(cells).then(|| self.0.remove(&origin))?
    }

    pub(super) fn rest(self) -> Vec<Placed> {
        self.0.into_values().collect()
    }
}

/// Runs `cells` from `start` to `epoch`, finds the objects with periods up to `watch`, and gives the
/// other cells so much `room`.
pub(super) fn divide(
    cells: Vec<Point>,
    (start, epoch): (Time, Time),
    (watch, room): (Time, u64),
    schedule: &RuleSchedule,
    effort: &mut Effort,
) -> Result<Option<(Unclaimed, Vec<Patch>)>> {
    let mut orbits = Orbits::new(epoch, watch, schedule);
    let (mut objects, mut patches) = (HashMap::default(), Vec::<Patch>::new());
    for cells in owners_within(cells, start, epoch..epoch + watch, schedule, effort)? {
        if let Some(object) = orbits.place(&cells, effort)? {
            objects.insert(object.origin, object);
            continue;
        }
        let Some(bounds) = Rect::around(cells.iter().copied()) else { continue };
        let mut patch = Patch { cells, room: bounds.grown(room) };
        while let Some(index) =
            patches.iter().position(|it| it.room.intersection(patch.room).is_some())
        {
            let mut other = patches.swap_remove(index);
            other.cells.append(&mut patch.cells);
            patch = Patch { room: other.room.hull(patch.room), ..other };
        }
        patches.push(patch);
        if patches.len() > MOST_PATCHES || effort.is_spent() {
            return Ok(None);
        }
    }
    Ok(Some((Unclaimed(objects), patches)))
}
