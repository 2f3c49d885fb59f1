//! Collects the cells in states above 1 for a `RowCollector`. Most files have none, so they are
//! kept apart from the faster code for states 0 and 1.

use crate::base::{Allowance, HashMap, Limit, Result, out_of_memory};
use crate::pattern::states::{NO_STATES, StateBlock, StateTree, StateWriter};
use crate::pattern::tree::Tree;
use crate::rule::State;

/// Collects runs, given in reading order, into 8x8 blocks of states.
pub(super) struct HigherStates {
    allowance: Allowance,
    /// The y of the row of blocks that is being filled, in blocks.
    band_y: i64,
    /// The non-empty blocks of that row, by their x in blocks.
    band: HashMap<i64, StateBlock>,
    writer: StateWriter,
}

impl HigherStates {
    pub(super) fn new(allowance: Allowance) -> Self {
        Self {
            band_y: 0,
            band: HashMap::default(),
            writer: StateWriter::new(&allowance),
            allowance,
        }
    }

    /// Adds a run of `length` cells in `state` that starts at column `x`. `row` is a row of the
    /// quadtree, which is the cell's y less one.
    pub(super) fn push(&mut self, mut x: i128, row: i128, state: State, length: u64) -> Result<()> {
        if (row >> 3) as i64 != self.band_y {
            self.store_band()?;
            self.band_y = (row >> 3) as i64;
        }
        self.allowance.limits().check(Limit::Nodes, self.band.len() as u64 + length / 8)?;
        let end = x + i128::from(length);
        while x < end {
            let cells = (end - x).min(8 - (x & 7));
            self.band.try_reserve(1).map_err(out_of_memory)?;
            let block = self.band.entry((x >> 3) as i64).or_insert(NO_STATES);
            block[(8 * (row & 7) + (x & 7)) as usize..][..cells as usize].fill(state);
            x += cells;
        }
        Ok(())
    }

    /// Passes the current row of blocks to `writer`, and empties it.
    fn store_band(&mut self) -> Result<()> {
        // Start a new hash map, since clearing the old one takes time in proportion to the widest
        // row so far.
        let band = std::mem::take(&mut self.band);
        band.iter().try_for_each(|(&x, block)| self.writer.push(x, self.band_y, block))
    }

    /// Returns a tree of these cells together with `ones`, the cells in state 1.
    pub(super) fn join(mut self, ones: &Tree) -> Result<StateTree> {
        self.store_band()?;
        self.writer.finish()?.zip(&StateTree::uniform(ones, 1)?, State::max, &self.allowance)
    }
}
