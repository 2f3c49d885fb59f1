//! Implements [`Stepper`] for the sparse board, so that a universe can use it as an engine.

use super::SparseBoard;
use super::budget::{LOOK_UP_WORK, bytes_with_snapshot};
use crate::base::{Bounds, Count, Limits, Meter, Point, Rect, Result, out_of_memory};
use crate::engine::{Goal, Stepper};
use crate::pattern::tree::Tree;
use crate::pattern::{CellTree, Pattern};
use crate::rule::State;

impl SparseBoard {
    /// Creates a board from `pattern`, if its cells fit within `limits` and the memory cap.
    pub(crate) fn load(pattern: &Pattern, limits: &Limits, meter: &mut Meter<'_>) -> Result<Self> {
        pattern.rule().require_two_states("the sparse board")?;
        let cells = pattern.cells()?;
        let population = pattern.population_within_limit(limits)?;
        // A population beyond `u32` counts as out of memory. Any smaller one fits in a `usize`.
        let population = u32::try_from(population).map_err(out_of_memory)? as usize;
        meter.require_memory(bytes_with_snapshot(population))?;
        let mut board = Self { generation: pattern.generation(), ..Self::empty(pattern.rule()) };
        board.live.try_reserve(population).map_err(out_of_memory)?;
        for cell in cells {
            meter.spend(LOOK_UP_WORK)?;
            board.live.insert(cell);
        }
        Ok(board)
    }
}

impl Stepper for SparseBoard {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        // An empty board stays empty, so it reaches the goal at once. That holds even under a B0
        // rule, in which a cell with no live neighbors is born, because the board stores only the
        // cells that differ from the background.
        if self.is_empty() {
            self.generation += goal.generations;
            return Ok(goal.generations.clone());
        }
        self.step_within(meter).map(|()| 1u32.into())
    }

    fn state(&self, cell: Point) -> State {
        self.contains(cell).into()
    }

    fn set(&mut self, cell: Point, state: State, meter: &Meter<'_>) -> Result<()> {
        if state != 0 {
            meter.require_memory(bytes_with_snapshot(self.len() + 1))?;
            self.live.try_reserve(1).map_err(out_of_memory)?;
            self.insert(cell);
        } else {
            self.remove(cell);
        }
        Ok(())
    }

    fn population(&self) -> Count {
        self.len().into()
    }

    fn bounds(&self) -> Option<Bounds> {
        SparseBoard::bounds(self).map(Bounds::from)
    }

    fn to_tree(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        let cells = self.iter().filter(|&cell| within.is_none_or(|rect| rect.contains(cell)));
        Tree::from_cells(cells, &meter.snapshot_allowance()).map(CellTree::from)
    }

    fn memory(&self) -> u64 {
        (self.live.allocation_size() + self.buffers.memory()) as u64
    }
}
