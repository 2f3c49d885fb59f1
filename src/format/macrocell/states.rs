//! Converts between the small nodes of macrocell's multi-state layout and the leaves of a quadtree.
//!
//! A multi-state file has nodes of 2x2, 4x4 and 8x8 cells (levels 1 to 3). In memory, the smallest
//! node is a leaf, which refers to a *block*: an array of 8x8 states. [`SmallNodeMerger`] merges
//! small nodes into blocks for reading, and [`SmallNodes`] splits blocks into small nodes for
//! writing.

use crate::base::{Allowance, HashMap, Point, Result, out_of_memory};
use crate::pattern::states::{BlockNumbers, NO_STATES, StateBlock, StateTree, block_of_planes};
use crate::pattern::tree::{LEAF_LEVEL, TreeBuilder};
use crate::rule::State;

/// Merges the small nodes of a file into leaves.
///
/// Each node is represented by a `u32` *value*, whose meaning depends on its level:
///
/// - level 0 (one cell): the cell's state;
/// - levels 1 and 2: the number, in [`BlockNumbers`], of a block that has the node in its top-left
///   corner;
/// - level 3: the id of a leaf in the [`TreeBuilder`]. Until [`Self::finish`], the 64 bits of that
///   leaf hold the number of its block in place of cells.
pub(super) struct SmallNodeMerger {
    numbers: BlockNumbers,
    allowance: Allowance,
}

impl SmallNodeMerger {
    pub(super) fn new(allowance: &Allowance) -> Self {
        Self { numbers: BlockNumbers::new(allowance), allowance: allowance.clone() }
    }

    /// Returns the value of a leaf whose cells, `bits`, are in states 0 and 1.
    pub(super) fn leaf(&mut self, bits: u64, builder: &mut TreeBuilder) -> Result<u32> {
        let block = block_of_planes([bits].into_iter());
        builder.leaf(self.numbers.number(&block)?.into())
    }

    /// Returns the value of a node of `level` 1 to 3, given the values of its quadrants.
    pub(super) fn join(
        &mut self,
        level: u32,
        quadrants: [u32; 4],
        builder: &mut TreeBuilder,
    ) -> Result<u32> {
        let mut block = NO_STATES;
        let half = 1 << (level - 1);
        for (value, corner) in quadrants.into_iter().zip(corners(half)) {
            let quadrant = self.block(level - 1, value, builder);
            for row_start in (0..half).map(|row| 8 * row) {
                block[corner + row_start..][..half].copy_from_slice(&quadrant[row_start..][..half]);
            }
        }
        let number = self.numbers.number(&block)?;
        if level == LEAF_LEVEL { builder.leaf(number.into()) } else { Ok(number) }
    }

    /// Returns the finished tree, whose root has this `level` and the value `root`.
    pub(super) fn finish(self, builder: TreeBuilder, level: u32, root: u32) -> Result<StateTree> {
        if level > LEAF_LEVEL {
            return self.numbers.finish(builder.finish(level, root)?);
        }
        // The root is centered on the origin, so one this small straddles the edges between the
        // leaves of the tree in memory. Build the tree from single cells.
        let half = 1 << (level - 1);
        let cells = (0..).zip(self.block(level, root, &builder));
        // As in Golly, a centered root's columns start at `-half` and its rows at `1 - half`.
        let cells = cells.map(|(at, state)| (Point::new(at % 8 - half, at / 8 + 1 - half), state));
        StateTree::from_cells(cells, &self.allowance)
    }

    /// Returns a block that has the node with this `level` and `value` in its top-left corner.
    fn block(&self, level: u32, value: u32, builder: &TreeBuilder) -> StateBlock {
        match level {
            0 => std::array::from_fn(|at| if at == 0 { value as State } else { 0 }),
            LEAF_LEVEL => *self.numbers.block(builder.bits(value)),
            _ => *self.numbers.block(value.into()),
        }
    }
}

/// Returns the offsets within a block of a node's NW, NE, SW and SE quadrants, relative to the
/// node's first cell. `half` is the side of a quadrant.
fn corners(half: usize) -> [usize; 4] {
    [0, half, 8 * half, 8 * half + half]
}

/// The distinct nodes of levels 1, 2 and 3 that make up a tree's blocks.
///
/// A node of level 1 holds four states. A higher node holds a number for each quadrant: its
/// position in the list of the level below, counted from 1, or 0 if the quadrant is empty.
pub(in crate::format) struct SmallNodes {
    /// One list of nodes for each level, starting with level 1.
    pub(super) levels: [Vec<[u32; 4]>; LEAF_LEVEL as usize],
}

impl SmallNodes {
    /// Splits every block of `tree` into small nodes.
    pub(in crate::format) fn of(tree: &StateTree) -> Result<Self> {
        let mut nodes = Self { levels: Default::default() };
        let mut numbers = HashMap::default();
        // The blocks are distinct and are indexed by leaf id, so the number of each block's node of
        // level 3 equals the id of its leaf. Block 0 is the empty one, which is not written.
        for block in &tree.blocks()[1..] {
            nodes.number(block, LEAF_LEVEL, 0, &mut numbers)?;
        }
        Ok(nodes)
    }

    /// Returns the number of the node of `level` whose first cell is `block[start]`, and adds the
    /// node if it is new. `numbers` maps the nodes so far to their numbers.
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
        let mut quadrants = [0; 4];
        for (quadrant, corner) in quadrants.iter_mut().zip(corners(1 << (level - 1))) {
            *quadrant = self.number(block, level - 1, start + corner, numbers)?;
        }
        if quadrants == [0; 4] {
            return Ok(0);
        }
        let nodes = &mut self.levels[level as usize - 1];
        numbers.try_reserve(1).map_err(out_of_memory)?;
        nodes.try_reserve(1).map_err(out_of_memory)?;
        Ok(*numbers.entry((level, quadrants)).or_insert_with(|| {
            nodes.push(quadrants);
            nodes.len() as u32
        }))
    }

    /// Returns the number of nodes that are smaller than a leaf.
    pub(in crate::format) fn count_below_leaves(&self) -> u64 {
        let [level_1, level_2, _] = &self.levels;
        (level_1.len() + level_2.len()) as u64
    }
}
