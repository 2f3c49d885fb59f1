//! The rectangle of cells that a writer scans row by row.
//!
//! Every written format except macrocell and JSON lists cells in reading order within a box. A
//! pattern's coordinates can have any size, so [`CellBox`] lets those writers work with 64-bit
//! offsets from the box's top-left cell.

use super::rows::Origin;
use crate::base::{Allowance, Bounds, Limits, Point, Rect, Result, out_of_memory};
use crate::pattern::tree::{Block, CellRun, for_each_run};
use crate::pattern::{CellTree, Pattern};
use crate::rule::State;

/// A box of at most 2^64 by 2^64 cells, and the pattern's cells in it.
pub(super) struct CellBox {
    /// The true position of the box's top-left cell.
    origin: Origin,
    /// The cells. If the box reaches beyond `i64`, they are moved so that it starts at `i64::MIN`.
    cells: CellTree,
    /// The box, moved in the same way as `cells`.
    rect: Rect,
}

impl CellBox {
    /// Creates the box `bounds`, which must hold every cell of `pattern` and have no side above
    /// 2^64.
    pub(super) fn new(pattern: &Pattern, bounds: Bounds, limits: &Limits) -> Result<Self> {
        let origin = Origin { x: bounds.x.clone(), y: bounds.y.clone() };
        if let Ok(rect) = bounds.to_rect() {
            return Ok(Self { origin, cells: pattern.cell_tree(), rect });
        }
        let moved = Bounds { x: i64::MIN.into(), y: i64::MIN.into(), ..bounds };
        let (dx, dy) = (&moved.x - &origin.x, &moved.y - &origin.y);
        let cells = pattern.cell_tree().moved(dx, dy, &Allowance::unmetered(limits))?;
        Ok(Self { origin, cells, rect: moved.to_rect()? })
    }

    pub(super) fn origin(&self) -> Origin {
        self.origin.clone()
    }

    pub(super) fn width(&self) -> u128 {
        self.rect.width()
    }

    pub(super) fn height(&self) -> u128 {
        self.rect.height()
    }

    /// Replaces the contents of `states` with the state of each cell in `run`.
    pub(super) fn copy_states(&self, run: CellRun, states: &mut Vec<State>) -> Result<()> {
        let length = usize::try_from(run.length).map_err(out_of_memory)?;
        states.clear();
        states.try_reserve(length).map_err(out_of_memory)?;
        let CellTree::States(tree) = &self.cells else {
            states.resize(length, 1);
            return Ok(());
        };
        let run_x = self.rect.left().wrapping_add_unsigned(run.column);
        let run_y = self.rect.top().wrapping_add_unsigned(run.row);
        // Copy the run from one 8x8 block at a time. `bits` has one bit set, at the next cell's
        // index in its block.
        while states.len() < length {
            let Block { x, y, bits } = Block::of(Point::new(run_x + states.len() as i64, run_y));
            let start = bits.trailing_zeros() as usize;
            let cells_to_block_edge = 8 - start % 8;
            let count = cells_to_block_edge.min(length - states.len());
            states.extend_from_slice(&tree.block_at(x, y)[start..start + count]);
        }
        Ok(())
    }

    /// Calls `visit` with each maximal horizontal run of cells that are not in state 0, in reading
    /// order. A run's position is relative to the box's top-left cell.
    pub(super) fn for_each_run(&self, visit: &mut impl FnMut(CellRun) -> Result<()>) -> Result<()> {
        for_each_run(self.cells.occupied(), self.rect, visit)
    }
}
