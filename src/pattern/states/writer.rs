//! Builds a [`StateTree`] from 8x8 blocks of states, or from single cells.

use hashbrown::HashTable;

use super::{NO_STATES, StateBlock, StateTree};
use crate::base::{Allowance, HashMap, Limit, Point, Result, hash_of, out_of_memory};
use crate::pattern::tree::{Block, BlockWriter, Tree};
use crate::rule::State;

/// Gives each distinct block of states a number. The numbers can then be stored as the leaves of an
/// ordinary [`Tree`].
pub(crate) struct BlockNumbers {
    /// The distinct blocks, indexed by number. Number 0 is the empty block.
    blocks: Vec<StateBlock>,
    /// A hash table for finding a non-empty block's number. Each number is stored under the hash of
    /// its block.
    numbers: HashTable<u32>,
    allowance: Allowance,
}

impl BlockNumbers {
    pub(crate) fn new(allowance: &Allowance) -> Self {
        // The tree that stores the numbers counts them against the node limit, so only their memory
        // is checked here.
        let allowance = allowance.without(Limit::Nodes);
        Self { blocks: vec![NO_STATES], numbers: HashTable::new(), allowance }
    }

    /// Returns the number of `block`, and assigns the next one if the block is new.
    pub(crate) fn number(&mut self, block: &StateBlock) -> Result<u32> {
        let Self { blocks, numbers, allowance } = self;
        if *block == NO_STATES {
            return Ok(0);
        }
        let hash = hash_of(block);
        if let Some(&number) = numbers.find(hash, |&known| blocks[known as usize] == *block) {
            return Ok(number);
        }
        let number = u32::try_from(blocks.len()).map_err(out_of_memory)?;
        allowance.check_growth(number.into(), size_of::<StateBlock>() as u64)?;
        blocks.try_reserve(1).map_err(out_of_memory)?;
        let rehash = |&known: &u32| hash_of(&blocks[known as usize]);
        numbers.try_reserve(1, rehash).map_err(out_of_memory)?;
        numbers.insert_unique(hash, number, rehash);
        blocks.push(*block);
        Ok(number)
    }

    /// Returns the block that has `number`.
    pub(crate) fn block(&self, number: u64) -> &StateBlock {
        &self.blocks[number as usize]
    }

    /// Turns a tree whose leaves are these numbers into a state tree.
    pub(crate) fn finish(self, numbers: Tree) -> Result<StateTree> {
        StateTree::from_block_numbers(numbers, |number| self.blocks[number])
    }
}

/// Collects blocks of states and builds a tree from them. They may come in any order, but each
/// position only once.
pub(crate) struct StateWriter {
    numbers: BlockNumbers,
    /// Each block's position, with its number in place of its cells.
    positions: BlockWriter,
}

impl StateWriter {
    pub(crate) fn new(allowance: &Allowance) -> Self {
        Self { numbers: BlockNumbers::new(allowance), positions: BlockWriter::new(allowance) }
    }

    /// Adds `block` at (`x`, `y`), in the coordinates of a [`Block`].
    pub(crate) fn push(&mut self, x: i64, y: i64, block: &StateBlock) -> Result<()> {
        self.positions.push(Block { x, y, bits: self.numbers.number(block)?.into() })
    }

    pub(crate) fn finish(self) -> Result<StateTree> {
        self.numbers.finish(self.positions.finish()?)
    }
}

impl StateTree {
    /// Builds a tree from cells and their states. If a cell is listed twice, the later state is
    /// used.
    pub(crate) fn from_cells(
        cells: impl IntoIterator<Item = (Point, State)>,
        allowance: &Allowance,
    ) -> Result<Self> {
        let mut blocks = HashMap::<[i64; 2], StateBlock>::default();
        for (cell, state) in cells {
            let Block { x, y, bits: cell_bit } = Block::of(cell);
            blocks.try_reserve(1).map_err(out_of_memory)?;
            blocks.entry([x, y]).or_insert(NO_STATES)[cell_bit.trailing_zeros() as usize] = state;
        }
        let mut writer = StateWriter::new(allowance);
        for (&[x, y], block) in &blocks {
            writer.push(x, y, block)?;
        }
        writer.finish()
    }
}
