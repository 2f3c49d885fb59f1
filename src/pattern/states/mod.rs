//! The deduplicated quadtree behind a pattern that has states above 1: a [`Tree`] whose leaves stand for blocks
//! of states.

mod bits;
mod planes;
mod walk;
mod writer;

pub(crate) use bits::{block_of_planes, occupied, plane};
pub(crate) use walk::Picked;
pub(crate) use writer::{BlockNumbers, StateWriter};

use crate::base::{Count, Point, Rect, Result, ones, out_of_memory};
use crate::pattern::tree::{self, Block, Blocks, LEAF_LEVEL, NodeId, Quadtree, Tree};
use crate::rule::State;

/// 8x8 cells, in reading order.
pub(crate) type StateBlock = [State; 64];

pub(crate) const NO_STATES: StateBlock = [0; 64];

/// What a block takes while a tree is built of it: itself twice, its leaf, and the leaf of its live cells.
pub(crate) const BYTES_PER_STATE_BLOCK: u64 = 3 * size_of::<StateBlock>() as u64
    + tree::BYTES_PER_BLOCK
    + tree::BYTES_PER_LEAF
    + tree::BYTES_PER_NODE;

/// Read access to a quadtree of states. The [`bits`](Quadtree::bits) of a leaf are its cells that are not in
/// state 0.
pub(crate) trait StateQuadtree: Quadtree {
    fn states(&self, leaf: Self::Node) -> StateBlock;
}

/// Cells and their states, in one canonical form. So equal cells are equal trees.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct StateTree {
    /// Its leaves are the cells that are not in state 0, so two may be alike.
    shape: Tree,
    /// For each leaf.
    blocks: Vec<StateBlock>,
}

impl StateTree {
    pub(crate) fn empty() -> Self {
        Self { shape: Tree::empty(), blocks: vec![NO_STATES] }
    }

    pub(crate) fn memory_usage(&self) -> u64 {
        self.shape.memory_usage() + (self.blocks.capacity() * size_of::<StateBlock>()) as u64
    }

    /// From a tree whose leaves are numbers: one for each distinct block, and 0 for the empty one.
    pub(crate) fn of_numbers(numbers: Tree, block: impl Fn(usize) -> StateBlock) -> Result<Self> {
        let mut blocks = Vec::new();
        blocks.try_reserve_exact(numbers.leaves().len()).map_err(out_of_memory)?;
        blocks.extend(numbers.leaves().iter().map(|&number| block(number as usize)));
        Ok(Self { shape: numbers.with_leaves(blocks.iter().map(occupied).collect()), blocks })
    }

    /// The cells of `tree`, all in one `state`.
    pub(crate) fn uniform(tree: &Tree, state: State) -> Result<Self> {
        let block = |&bits: &u64| block_of_planes([bits].into_iter()).map(|is_set| is_set * state);
        let mut blocks = Vec::new();
        blocks.try_reserve_exact(tree.leaves().len()).map_err(out_of_memory)?;
        blocks.extend(tree.leaves().iter().map(block));
        Ok(Self { shape: tree.clone(), blocks })
    }

    /// For walks over the cells that are not in state 0.
    pub(crate) fn shape(&self) -> &Tree {
        &self.shape
    }

    /// By the ids of the shape's leaves.
    pub(crate) fn blocks(&self) -> &[StateBlock] {
        &self.blocks
    }

    pub(crate) fn highest_state(&self) -> State {
        self.blocks.as_flattened().iter().copied().max().unwrap_or(0)
    }

    /// The states but 0 that some cell has, from the lowest.
    pub(crate) fn states_present(&self) -> Vec<State> {
        let mut is_present = [false; 256];
        self.blocks.as_flattened().iter().for_each(|&state| is_present[usize::from(state)] = true);
        (1..=State::MAX).filter(|&state| is_present[usize::from(state)]).collect()
    }

    /// The number of cells in `state`, which must not be 0.
    pub(crate) fn population_of(&self, state: State) -> Count {
        let cells = |block: &StateBlock| block.iter().filter(|&&it| it == state).count() as u64;
        self.shape.total(self.blocks.iter().map(cells).collect())
    }

    /// The cells within `rect` that are not in state 0, with their states.
    pub(crate) fn cells_in(&self, rect: Rect) -> impl Iterator<Item = (Point, State)> {
        self.blocks_in(rect).flat_map(|(mut place, states)| {
            ones(place.bits).filter_map(move |bit| Some((place.pop()?, states[bit as usize])))
        })
    }

    /// Where each block that meets `rect` lies, and its cells there that are not in state 0.
    pub(crate) fn blocks_in(&self, rect: Rect) -> impl Iterator<Item = (Block, &StateBlock)> {
        Blocks::new(&self.shape, rect).map(|place| (place, self.block_at(place.x, place.y)))
    }

    /// The block at (`x`, `y`), counted as a [`Block`] is.
    pub(crate) fn block_at(&self, x: i64, y: i64) -> &StateBlock {
        let above = self.shape.root_level() - LEAF_LEVEL;
        let bit = |at: i64, level: u32| (at >> (level - LEAF_LEVEL).min(63) & 1) as usize;
        if [x, y].iter().any(|at| !matches!(at >> (above - 1).min(63), 0 | -1)) {
            return &NO_STATES;
        }
        let mut node = self.shape.root();
        for level in (LEAF_LEVEL..self.shape.root_level()).rev() {
            // The root is centered, so there the signs choose the quarter.
            let flip = if level + 1 == self.shape.root_level() { 3 } else { 0 };
            node = self.shape.nodes(level + 1)[node as usize]
                [(2 * bit(y, level) + bit(x, level)) ^ flip];
        }
        &self.blocks[node as usize]
    }

    pub(crate) fn state(&self, cell: Point) -> State {
        let Block { x, y, bits } = Block::of(cell);
        self.block_at(x, y)[bits.trailing_zeros() as usize]
    }
}

impl Quadtree for StateTree {
    type Node = NodeId;

    fn root(&self) -> Option<(u32, NodeId)> {
        Quadtree::root(&self.shape)
    }

    #[inline]
    fn quarters(&self, level: u32, node: NodeId) -> [Option<NodeId>; 4] {
        self.shape.quarters(level, node)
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
