//! The box that a format spells out, cell by cell.

use super::rows::Origin;
use crate::base::{Allowance, Bounds, Limits, Point, Rect, Result, out_of_memory};
use crate::pattern::tree::{Block, Run, for_each_run};
use crate::pattern::{CellTree, Pattern};
use crate::rule::State;

/// A box of at most 2^64 by 2^64, and the cells in it.
pub(super) struct Frame {
    origin: Origin,
    /// The cells and the box, moved to within `i64` if they were not there.
    cells: CellTree,
    rect: Rect,
}

impl Frame {
    /// `bounds` must hold every cell, and have no side above 2^64.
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

    /// Replaces `states` by those of the cells of `run`.
    pub(super) fn copy_states(&self, run: Run, states: &mut Vec<State>) -> Result<()> {
        let length = usize::try_from(run.length).map_err(out_of_memory)?;
        states.clear();
        states.try_reserve(length).map_err(out_of_memory)?;
        let CellTree::States(tree) = &self.cells else {
            states.resize(length, 1);
            return Ok(());
        };
        let left = self.rect.left().wrapping_add_unsigned(run.column);
        let top = self.rect.top().wrapping_add_unsigned(run.row);
        while states.len() < length {
            let Block { x, y, bits } = Block::of(Point::new(left + states.len() as i64, top));
            let start = bits.trailing_zeros() as usize;
            let cells = (8 - start % 8).min(length - states.len());
            states.extend_from_slice(&tree.block_at(x, y)[start..start + cells]);
        }
        Ok(())
    }

    /// Visits each longest run of cells that are not in state 0,
    /// counted from the frame's top-left cell.
    pub(super) fn for_each_run(&self, visit: &mut impl FnMut(Run) -> Result<()>) -> Result<()> {
        for_each_run(self.cells.occupied(), self.rect, visit)
    }
}
