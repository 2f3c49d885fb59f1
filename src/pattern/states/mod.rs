//! The deduplicated quadtree of a pattern that has states above 1.
//!
//! A [`StateTree`] is an ordinary [`Tree`] of the cells that are not in state 0, called its
//! *shape*, together with an 8x8 block of states for each leaf id.
//!
//! It is built in two stages, so that the two-state code can be reused. First, each distinct block
//! gets a number, and a `Tree` is built whose leaves hold those numbers in place of cells. Then
//! [`StateTree::from_block_numbers`] replaces each number with its block.

mod bits;
mod planes;
mod walk;
mod writer;

pub(crate) use bits::{block_of_planes, occupied, plane};
pub(crate) use walk::PickedCells;
pub(crate) use writer::{BlockNumbers, StateWriter};

use crate::base::{Count, Point, Rect, Result, out_of_memory, set_bit_indexes};
use crate::pattern::tree::{self, Block, ClippedBlocks, LEAF_LEVEL, NodeId, Quadtree, Tree};
use crate::rule::State;

/// The states of 8x8 cells, row by row.
pub(crate) type StateBlock = [State; 64];

/// The block whose cells are all in state 0.
pub(crate) const NO_STATES: StateBlock = [0; 64];

/// The estimated bytes that one block needs while a tree is being built. This covers the copies of
/// the block, its leaf in the shape, and its leaf in the tree of live cells.
pub(crate) const BYTES_PER_STATE_BLOCK: u64 = 3 * size_of::<StateBlock>() as u64
    + tree::BYTES_PER_BLOCK
    + tree::BYTES_PER_LEAF
    + tree::BYTES_PER_NODE;

/// Read access to a quadtree of states. For such a tree, [`Quadtree::bits`] returns the cells of a
/// leaf that are not in state 0.
pub(crate) trait StateQuadtree: Quadtree {
    /// Returns the states of a leaf's cells.
    fn states(&self, leaf: Self::Node) -> StateBlock;
}

/// Cells and their states. The form is canonical, so trees with equal cells and states compare
/// equal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct StateTree {
    /// The cells that are not in state 0. Unlike in other trees, two distinct leaves may have equal
    /// bits: their blocks then differ only in which nonzero states they hold.
    shape: Tree,
    /// The states of each leaf of `shape`, indexed by the leaf's id.
    blocks: Vec<StateBlock>,
}

impl StateTree {
    pub(crate) fn empty() -> Self {
        Self { shape: Tree::empty(), blocks: vec![NO_STATES] }
    }

    /// Returns the bytes that this tree occupies.
    pub(crate) fn memory_usage(&self) -> u64 {
        self.shape.memory_usage() + (self.blocks.capacity() * size_of::<StateBlock>()) as u64
    }

    /// Builds a state tree from a tree whose leaves hold block numbers in place of cells. `block`
    /// returns the block for a number. Distinct numbers must stand for distinct blocks, and 0 for
    /// the empty one.
    pub(crate) fn from_block_numbers(
        numbers: Tree,
        block: impl Fn(usize) -> StateBlock,
    ) -> Result<Self> {
        let mut blocks = Vec::new();
        blocks.try_reserve_exact(numbers.leaves().len()).map_err(out_of_memory)?;
        blocks.extend(numbers.leaves().iter().map(|&number| block(number as usize)));
        Ok(Self { shape: numbers.with_leaves(blocks.iter().map(occupied).collect()), blocks })
    }

    /// Returns the live cells of `tree`, all in the given `state`.
    pub(crate) fn uniform(tree: &Tree, state: State) -> Result<Self> {
        let block = |&bits: &u64| block_of_planes([bits].into_iter()).map(|is_set| is_set * state);
        let mut blocks = Vec::new();
        blocks.try_reserve_exact(tree.leaves().len()).map_err(out_of_memory)?;
        blocks.extend(tree.leaves().iter().map(block));
        Ok(Self { shape: tree.clone(), blocks })
    }

    /// Returns the tree of the cells that are not in state 0.
    pub(crate) fn shape(&self) -> &Tree {
        &self.shape
    }

    /// Returns the distinct blocks, indexed by the ids of the shape's leaves.
    pub(crate) fn blocks(&self) -> &[StateBlock] {
        &self.blocks
    }

    /// Returns the highest state that occurs, or 0 if the tree is empty.
    pub(crate) fn highest_state(&self) -> State {
        self.blocks.as_flattened().iter().copied().max().unwrap_or(0)
    }

    /// Returns the nonzero states that occur, in ascending order.
    pub(crate) fn states_present(&self) -> Vec<State> {
        let mut is_present = [false; 256];
        for &state in self.blocks.as_flattened() {
            is_present[usize::from(state)] = true;
        }
        (1..=State::MAX).filter(|&state| is_present[usize::from(state)]).collect()
    }

    /// Returns the number of cells in `state`, which must not be 0.
    pub(crate) fn population_of(&self, state: State) -> Count {
        let cells = |block: &StateBlock| block.iter().filter(|&&cell| cell == state).count() as u64;
        self.shape.total(self.blocks.iter().map(cells).collect())
    }

    /// Returns the cells within `rect` that are not in state 0, with their states.
    pub(crate) fn cells_in(&self, rect: Rect) -> impl Iterator<Item = (Point, State)> {
        self.blocks_in(rect).flat_map(|(mut block, states)| {
            // `pop` yields the cells in the same order as their bit indexes.
            set_bit_indexes(block.bits)
                .filter_map(move |bit| Some((block.pop()?, states[bit as usize])))
        })
    }

    /// Returns the blocks that have nonzero cells within `rect`. In each pair, the [`Block`] gives
    /// the position and marks those cells, and the [`StateBlock`] has all 64 states without
    /// clipping.
    pub(crate) fn blocks_in(&self, rect: Rect) -> impl Iterator<Item = (Block, &StateBlock)> {
        ClippedBlocks::new(&self.shape, rect).map(|block| (block, self.block_at(block.x, block.y)))
    }

    /// Returns the states of the block at (`x`, `y`), in the coordinates of a [`Block`].
    pub(crate) fn block_at(&self, x: i64, y: i64) -> &StateBlock {
        let depth = self.shape.root_level() - LEAF_LEVEL;
        // Returns which half of its parent, 0 or 1, holds the node of `level` that contains
        // `coordinate`. A tree can have more levels than an `i64` has bits, and the higher bits all
        // equal the sign, so the shifts stop at 63.
        let half =
            |coordinate: i64, level: u32| (coordinate >> (level - LEAF_LEVEL).min(63) & 1) as usize;
        // The root covers the coordinates from -2^(depth - 1) to 2^(depth - 1) - 1.
        let is_within_root = |coordinate: i64| matches!(coordinate >> (depth - 1).min(63), 0 | -1);
        if !is_within_root(x) || !is_within_root(y) {
            return &NO_STATES;
        }
        let mut node = self.shape.root();
        for level in (LEAF_LEVEL..self.shape.root_level()).rev() {
            // At the root, `half` returns the sign bit, so 1 means west or north. On the levels
            // below, 1 means east or south.
            let flip = if level + 1 == self.shape.root_level() { 0b11 } else { 0 };
            let quadrant = (2 * half(y, level) + half(x, level)) ^ flip;
            node = self.shape.nodes(level + 1)[node as usize][quadrant];
        }
        &self.blocks[node as usize]
    }

    /// Returns the state of `cell`.
    pub(crate) fn state(&self, cell: Point) -> State {
        let Block { x, y, bits: cell_bit } = Block::of(cell);
        self.block_at(x, y)[cell_bit.trailing_zeros() as usize]
    }
}

impl Quadtree for StateTree {
    type Node = NodeId;

    fn root(&self) -> Option<(u32, NodeId)> {
        Quadtree::root(&self.shape)
    }

    #[inline]
    fn quadrants(&self, level: u32, node: NodeId) -> [Option<NodeId>; 4] {
        self.shape.quadrants(level, node)
    }

    #[inline]
    fn bits(&self, leaf: NodeId) -> u64 {
        self.shape.bits(leaf)
    }
}

impl StateQuadtree for StateTree {
    #[inline]
    fn states(&self, leaf: NodeId) -> StateBlock {
        self.blocks[leaf as usize]
    }
}
