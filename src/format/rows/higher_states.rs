//! Collects the cells in states above 1 for a `RowCollector`. Most files have no such cells, so
//! this code is kept apart from the faster code for states 0 and 1.

use crate::base::{Allowance, HashMap, Limit, Result, out_of_memory};
use crate::pattern::states::{NO_STATES, StateBlock, StateTree, StateWriter};
use crate::pattern::tree::Tree;
use crate::rule::State;

/// Collects runs, given in reading order, into 8x8 blocks of states.
pub(super) struct HigherStates {
    allowance: Allowance,
    /// The y of the row of blocks that is being filled, in blocks.
    block_row_y: i64,
    /// The non-empty blocks of that row, by their x in blocks.
    block_row: HashMap<i64, StateBlock>,
    writer: StateWriter,
}

impl HigherStates {
    pub(super) fn new(allowance: Allowance) -> Self {
        Self {
            block_row_y: 0,
            block_row: HashMap::default(),
            writer: StateWriter::new(&allowance),
            allowance,
        }
    }

    /// Adds a run of `length` cells in `state` that starts at column `x`. `row` is the cells' y
    /// minus one, because the quadtree's blocks start at y = 1.
    pub(super) fn push(&mut self, mut x: i128, row: i128, state: State, length: u64) -> Result<()> {
        let block_y = (row >> 3) as i64;
        if block_y != self.block_row_y {
            self.store_block_row()?;
            self.block_row_y = block_y;
        }
        // A long run needs about one new block for every eight cells.
        self.allowance.limits().check(Limit::Nodes, self.block_row.len() as u64 + length / 8)?;
        let end = x + i128::from(length);
        while x < end {
            let (block_x, column_in_block) = ((x >> 3) as i64, x & 7);
            let cells_in_block = (end - x).min(8 - column_in_block);
            self.block_row.try_reserve(1).map_err(out_of_memory)?;
            let block = self.block_row.entry(block_x).or_insert(NO_STATES);
            let first = (8 * (row & 7) + column_in_block) as usize;
            block[first..][..cells_in_block as usize].fill(state);
            x += cells_in_block;
        }
        Ok(())
    }

    /// Passes the current row of blocks to `writer`, and empties it.
    fn store_block_row(&mut self) -> Result<()> {
        // Start a new hash map, since clearing the old one takes time in proportion to the widest
        // row so far.
        let blocks = std::mem::take(&mut self.block_row);
        blocks.iter().try_for_each(|(&x, block)| self.writer.push(x, self.block_row_y, block))
    }

    /// Returns a tree of these cells together with `ones`, the cells in state 1.
    pub(super) fn join(mut self, ones: &Tree) -> Result<StateTree> {
        self.store_block_row()?;
        // Each cell is in state 0 in at least one of the two trees, so `max` picks its real state.
        self.writer.finish()?.zip(&StateTree::uniform(ones, 1)?, State::max, &self.allowance)
    }
}
