//! Building a tree from its blocks.

use hashbrown::HashTable;

use super::{NO_STATES, StateBlock, StateTree};
use crate::base::{Allowance, HashMap, Limit, Point, Result, hash_of, out_of_memory};
use crate::pattern::tree::{Block, BlockWriter, Tree};
use crate::rule::State;

/// Numbers distinct blocks, so that they can be the leaves of a [`Tree`].
pub(crate) struct BlockNumbers {
    blocks: Vec<StateBlock>,
    numbers: HashTable<u32>,
    allowance: Allowance,
}

impl BlockNumbers {
    pub(crate) fn new(allowance: &Allowance) -> Self {
        // The tree that takes the numbers counts them against the limit. Only their bytes count here.
        let allowance = allowance.without(Limit::Nodes);
        Self { blocks: vec![NO_STATES], numbers: HashTable::new(), allowance }
    }

    pub(crate) fn number(&mut self, block: &StateBlock) -> Result<u32> {
        let Self { blocks, numbers, allowance } = self;
        if *block == NO_STATES {
            return Ok(0);
        }
        let hash = hash_of(block);
        if let Some(&number) = numbers.find(hash, |&it| blocks[it as usize] == *block) {
            return Ok(number);
        }
        let number = u32::try_from(blocks.len()).map_err(out_of_memory)?;
        allowance.grow_to(number.into(), size_of::<StateBlock>() as u64)?;
        blocks.try_reserve(1).map_err(out_of_memory)?;
        let rehash = |&it: &u32| hash_of(&blocks[it as usize]);
        numbers.try_reserve(1, rehash).map_err(out_of_memory)?;
        numbers.insert_unique(hash, number, rehash);
        blocks.push(*block);
        Ok(number)
    }

    pub(crate) fn block(&self, number: u64) -> &StateBlock {
        &self.blocks[number as usize]
    }

    pub(crate) fn finish(self, numbers: Tree) -> Result<StateTree> {
        StateTree::of_numbers(numbers, |number| self.blocks[number])
    }
}

/// Gathers blocks, in any order but each place once, into a tree.
pub(crate) struct StateWriter {
    numbers: BlockNumbers,
    places: BlockWriter,
}

impl StateWriter {
    pub(crate) fn new(allowance: &Allowance) -> Self {
        Self { numbers: BlockNumbers::new(allowance), places: BlockWriter::new(allowance) }
    }

    /// `x` and `y` count as those of a [`Block`] do.
    pub(crate) fn push(&mut self, x: i64, y: i64, block: &StateBlock) -> Result<()> {
        self.places.push(Block { x, y, bits: self.numbers.number(block)?.into() })
    }

    pub(crate) fn finish(self) -> Result<StateTree> {
        self.numbers.finish(self.places.finish()?)
    }
}

impl StateTree {
    /// Of two states for one cell, the later wins.
    pub(crate) fn from_cells(
        cells: impl IntoIterator<Item = (Point, State)>,
        allowance: &Allowance,
    ) -> Result<Self> {
        let mut blocks = HashMap::<[i64; 2], StateBlock>::default();
        for (cell, state) in cells {
            let Block { x, y, bits } = Block::of(cell);
            blocks.try_reserve(1).map_err(out_of_memory)?;
            blocks.entry([x, y]).or_insert(NO_STATES)[bits.trailing_zeros() as usize] = state;
        }
        let mut writer = StateWriter::new(allowance);
        blocks.iter().try_for_each(|(&[x, y], block)| writer.push(x, y, block))?;
        writer.finish()
    }
}
