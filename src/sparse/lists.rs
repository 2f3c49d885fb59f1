//! Lists the live cells at the start of a step, and collects the new ones at its end.
//!
//! Both functions do what `collect` would, but they stay within the budget, return an error if an
//! allocation fails, and order their memory accesses to suit the CPU's cache.

use super::CellSet;
use super::budget::{LOOK_UP_WORK, StepBudget, bytes_with_snapshot};
use crate::base::{Point, Result, Work, out_of_memory};

/// The neighborhoods of up to this many cells fit in the CPU's cache, so their order does not
/// matter.
const MAX_UNSORTED_CELLS: usize = 1 << 12;

/// Lists `cells` so that cells which are close on the board are mostly close in the list. In a hash
/// set's own order, the neighborhoods of every cell would miss the cache.
pub(super) fn sort_by_position(
    cells: impl Iterator<Item = Point>,
    budget: &mut StepBudget,
) -> Result<Vec<Point>> {
    let mut list = Vec::new();
    let (min_len, _) = cells.size_hint();
    budget.reserve(min_len * size_of::<Point>())?;
    list.try_reserve_exact(min_len).map_err(out_of_memory)?;
    for cell in cells {
        budget.spend(1)?;
        list.try_reserve(1).map_err(out_of_memory)?;
        list.push(cell);
    }
    if list.len() > MAX_UNSORTED_CELLS {
        // The key numbers the 32x32 squares row by row. It affects only speed, so it may wrap.
        let square_number = |cell: &Point| ((cell.y >> 5) << 32).wrapping_add(cell.x >> 5);
        budget.meter.sort_by_key(&mut list, &square_number)?;
    }
    Ok(list)
}

/// Inserts `cells` into `set` and returns it. Fails unless the memory cap covers both the set and a
/// snapshot of it as a pattern, so that the board can always be saved.
pub(super) fn collect_into_set(
    cells: impl Iterator<Item = Result<Point>>,
    mut set: CellSet,
    budget: &mut StepBudget,
) -> Result<CellSet> {
    let mut cells = cells.peekable();
    // The cells are inserted in batches, so that the cache misses of the insertions overlap.
    let mut batch = [Point::default(); 64];
    while cells.peek().is_some() {
        let mut len = 0;
        for (slot, cell) in batch.iter_mut().zip(&mut cells) {
            *slot = cell?;
            len += 1;
        }
        budget.spend(len as Work * LOOK_UP_WORK)?;
        if set.len() + len > set.capacity() {
            budget.reserve_to_double(set.allocation_size())?;
            set.try_reserve(len).map_err(out_of_memory)?;
        }
        for &cell in &batch[..len] {
            set.insert(cell);
        }
    }
    budget.meter.require_memory(bytes_with_snapshot(set.len()))?;
    Ok(set)
}
