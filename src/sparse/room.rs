//! The lists and sets that a step makes, each within the budget.

use super::CellSet;
use crate::base::{Meter, Point, Result, Work, out_of_memory, table_bytes};
use crate::pattern::tree::BYTES_PER_LONE_CELL;

/// The cost of one look-up in a table.
pub(super) const LOOK_UP_WORK: Work = 24;

/// The tally of so few cells is quick in any order.
const FIT_IN_CACHE: usize = 1 << 12;

/// The time and the memory that one step has.
pub(super) struct Room<'a, 'b> {
    meter: &'a mut Meter<'b>,
    /// The bytes of all the board's tables.
    held: u64,
    /// An empty set, whose memory the next generation takes over.
    spare: CellSet,
}

impl<'a, 'b> Room<'a, 'b> {
    pub(super) fn new(meter: &'a mut Meter<'b>, held: u64, spare: CellSet) -> Self {
        Self { meter, held, spare }
    }

    /// Counts work that is about to be done.
    #[inline]
    pub(super) fn spend(&mut self, work: Work) -> Result<()> {
        self.meter.spend(work)
    }

    fn take(&mut self, bytes: usize) -> Result<()> {
        self.held += bytes as u64;
        self.meter.need_room_for(self.held)
    }

    /// Asks to double a table of `bytes`. For a moment it is there at both sizes.
    pub(super) fn double(&mut self, bytes: usize) -> Result<()> {
        self.meter.need_room_for(self.held + 2 * bytes as u64)?;
        self.take(bytes)
    }

    /// `cells`, with near ones together. A hash set's own order would miss the cache at each.
    pub(super) fn sort_by_place(
        &mut self,
        cells: impl Iterator<Item = Point>,
    ) -> Result<Vec<Point>> {
        let mut list = Vec::new();
        self.take(cells.size_hint().0 * size_of::<Point>())?;
        list.try_reserve_exact(cells.size_hint().0).map_err(out_of_memory)?;
        for cell in cells {
            self.meter.spend(1)?;
            list.try_reserve(1).map_err(out_of_memory)?;
            list.push(cell);
        }
        if list.len() > FIT_IN_CACHE {
            // The key only has to bring most neighbors together, so it may wrap.
            self.meter
                .sort_by_key(&mut list, &|cell| (cell.y >> 5 << 32).wrapping_add(cell.x >> 5))?;
        }
        Ok(list)
    }

    /// The set of `cells`, if there is room to hold it and to save it.
    pub(super) fn collect(
        &mut self,
        cells: impl Iterator<Item = Result<Point>>,
    ) -> Result<CellSet> {
        let (mut set, mut cells) = (std::mem::take(&mut self.spare), cells.peekable());
        // Inserted a batch at a time, their cache misses overlap.
        let mut batch = [Point::default(); 64];
        while cells.peek().is_some() {
            let mut len = 0;
            for (slot, cell) in batch.iter_mut().zip(&mut cells) {
                (*slot, len) = (cell?, len + 1);
            }
            self.spend(len as Work * LOOK_UP_WORK)?;
            if set.len() + len > set.capacity() {
                self.double(set.allocation_size())?;
                set.try_reserve(len).map_err(out_of_memory)?;
            }
            batch[..len].iter().for_each(|&cell| _ = set.insert(cell));
        }
        self.meter.need_room_for(room_to_save(set.len())).map(|()| set)
    }
}

/// The size of a set of `cells` and of a snapshot of it.
pub(super) fn room_to_save(cells: usize) -> u64 {
    table_bytes::<Point>(cells) + cells as u64 * BYTES_PER_LONE_CELL
}
