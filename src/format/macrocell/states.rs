//! The nodes of the multi-state layout that lie within a leaf: squares of 2x2, 4x4 and 8x8 states.

use crate::base::{Allowance, HashMap, Point, Result, out_of_memory};
use crate::pattern::states::{BlockNumbers, NO_STATES, StateBlock, StateTree, block_of_planes};
use crate::pattern::tree::{LEAF_LEVEL, TreeBuilder};
use crate::rule::State;

/// Makes leaves of the small nodes that are read. A square's value is a state at level 0, and the id of a
/// leaf at the leaves' level. Between those, it is the number of a block that it is the top-left part of.
pub(super) struct StateSquares {
    numbers: BlockNumbers,
    allowance: Allowance,
}

impl StateSquares {
    pub(super) fn new(allowance: &Allowance) -> Self {
        Self { numbers: BlockNumbers::new(allowance), allowance: allowance.clone() }
    }

    /// The value of a leaf of states 0 and 1.
    pub(super) fn leaf(&mut self, bits: u64, builder: &mut TreeBuilder) -> Result<u32> {
        builder.leaf(self.numbers.number(&block_of_planes([bits].into_iter()))?.into())
    }

    /// The value of a square of at most the leaves' level.
    pub(super) fn join(
        &mut self,
        level: u32,
        quarters: [u32; 4],
        builder: &mut TreeBuilder,
    ) -> Result<u32> {
        let (mut block, half) = (NO_STATES, 1 << (level - 1));
        for (value, corner) in quarters.into_iter().zip(corners(half)) {
            let part = self.block(level - 1, value, builder);
            for row in (0..half).map(|row| 8 * row) {
                block[corner + row..][..half].copy_from_slice(&part[row..][..half]);
            }
        }
        let number = self.numbers.number(&block)?;
        if level == LEAF_LEVEL { builder.leaf(number.into()) } else { Ok(number) }
    }

    pub(super) fn finish(self, builder: TreeBuilder, level: u32, root: u32) -> Result<StateTree> {
        if level > LEAF_LEVEL {
            return self.numbers.finish(builder.finish(level, root)?);
        }
        // A root so small straddles the leaves of our own tree.
        let half = 1 << (level - 1);
        let cells = (0..).zip(self.block(level, root, &builder));
        let cells = cells.map(|(at, state)| (Point::new(at % 8 - half, at / 8 + 1 - half), state));
        StateTree::from_cells(cells, &self.allowance)
    }

    fn block(&self, level: u32, value: u32, builder: &TreeBuilder) -> StateBlock {
        match level {
            0 => std::array::from_fn(|at| if at == 0 { value as State } else { 0 }),
            LEAF_LEVEL => *self.numbers.block(builder.bits(value)),
            _ => *self.numbers.block(value.into()),
        }
    }
}

/// Where the quarters of a square start within a block, from where it does.
fn corners(half: usize) -> [usize; 4] {
    [0, half, 8 * half, 9 * half]
}

/// The nodes of a tree's blocks: each level's in turn, with quarters numbered within the level below.
pub(in crate::format) struct SmallNodes(pub(super) [Vec<[u32; 4]>; LEAF_LEVEL as usize]);

impl SmallNodes {
    pub(in crate::format) fn of(tree: &StateTree) -> Result<Self> {
        let mut nodes = Self(Default::default());
        let mut numbers = HashMap::default();
        // The blocks are distinct, so each gets the number of its leaf.
        for block in &tree.blocks()[1..] {
            nodes.number(block, LEAF_LEVEL, 0, &mut numbers)?;
        }
        Ok(nodes)
    }

    fn number(
        &mut self,
        block: &StateBlock,
        level: u32,
        start: usize,
        numbers: &mut HashMap<(u32, [u32; 4]), u32>,
    ) -> Result<u32> {
        if level == 0 {
            return Ok(block[start].into());
        }
        let mut quarters = [0; 4];
        for (quarter, corner) in quarters.iter_mut().zip(corners(1 << (level - 1))) {
            *quarter = self.number(block, level - 1, start + corner, numbers)?;
        }
        if quarters == [0; 4] {
            return Ok(0);
        }
        let nodes = &mut self.0[level as usize - 1];
        numbers.try_reserve(1).map_err(out_of_memory)?;
        nodes.try_reserve(1).map_err(out_of_memory)?;
        Ok(*numbers.entry((level, quarters)).or_insert_with(|| {
            nodes.push(quarters);
            nodes.len() as u32
        }))
    }

    /// Those that are smaller than a leaf.
    pub(in crate::format) fn below_leaves(&self) -> u64 {
        (self.0[0].len() + self.0[1].len()) as u64
    }
}
