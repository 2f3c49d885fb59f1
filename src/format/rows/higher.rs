//! The runs of states above 1, which most files do not have.

use crate::base::{Allowance, HashMap, Limit, Result, out_of_memory};
use crate::pattern::states::{NO_STATES, StateBlock, StateTree, StateWriter};
use crate::pattern::tree::Tree;
use crate::rule::State;

/// Gathers runs, in reading order, into blocks of states.
pub(super) struct HigherStates {
    allowance: Allowance,
    /// The row of blocks that is being filled, and those of them that have a cell.
    band_y: i64,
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

    /// Adds a run that starts at `x`, in a `row` that is counted as a tree's rows are.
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

    fn store_band(&mut self) -> Result<()> {
        // A new table, since emptying one costs as much as the widest band so far.
        let band = std::mem::take(&mut self.band);
        band.iter().try_for_each(|(&x, block)| self.writer.push(x, self.band_y, block))
    }

    /// These cells together with `ones`, the cells in state 1.
    pub(super) fn join(mut self, ones: &Tree) -> Result<StateTree> {
        self.store_band()?;
        self.writer.finish()?.zip(&StateTree::uniform(ones, 1)?, State::max, &self.allowance)
    }
}
