//! Rules, and the grids that they run on.

mod grid;
mod table;

pub(crate) use grid::{Grid, Topology};
pub(crate) use table::{CENTER, FULL, Neighborhood, Table, bit_at};

use crate::geometry::Rect;

/// A two-state rule on the 3x3 neighbourhood, and the grid that it runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    table: Table,
    grid: Grid,
}

impl Rule {
    /// Conway's Life, `B3/S23`, on an unbounded plane.
    pub const LIFE: Self = Self { table: Table::LIFE, grid: Grid::UNBOUNDED };

    /// The cells of the grid, if it is bounded. A strip's infinite side spans all of `i64`.
    pub fn bounds(&self) -> Option<Rect> {
        self.grid.is_bounded().then(|| self.grid.rect())
    }

    pub(crate) fn new(table: Table, grid: Grid) -> Self {
        Self { table, grid }
    }

    pub(crate) fn grid(&self) -> &Grid {
        &self.grid
    }

    pub(crate) fn with_grid(self, grid: Grid) -> Self {
        Self { grid, ..self }
    }

    /// What becomes of the stored cells, which are those that differ from the background: first
    /// in a step from an even generation, then from an odd one. Both keep empty space empty.
    pub(crate) fn steps(&self) -> [Table; 2] {
        let table = self.table;
        match (table.next_state(0), table.next_state(FULL)) {
            (false, _) => [table; 2],
            // The background is always alive.
            (true, true) => [Table::from_fn(|cells| !table.next_state(cells ^ FULL)); 2],
            // The background is alive in odd generations.
            (true, false) => [
                Table::from_fn(|cells| !table.next_state(cells)),
                Table::from_fn(|cells| table.next_state(cells ^ FULL)),
            ],
        }
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}
