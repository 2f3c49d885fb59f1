//! The deduplicated quadtree behind a pattern.
//!
//! A node of *level* k is a square of side 2^k. Leaves are level 3: 8x8 cells in a `u64`. As in
//! macrocell files, a root of level k has its top-left cell at (-2^(k-1), 1 - 2^(k-1)), so the
//! tree's *row* of a cell is its y less one.

mod block;
mod blocks;
mod builder;
mod descent;
mod measure;
mod runs;
mod size;
mod small;
mod walk;

pub(crate) use block::{Block, BlockWriter, merge_blocks};
pub(crate) use blocks::Blocks;
pub(crate) use builder::TreeBuilder;
pub(crate) use descent::{Descent, Opened, STACK_LEVELS};
pub(crate) use measure::{bounds, population, total};
pub(crate) use runs::{Run, for_each_run};
pub(crate) use size::*;
pub(crate) use walk::{Pruned, Quadtree, Square, contains, copy};

/// A node's number within its level.
pub(crate) type NodeId = u32;

/// The quarters of a node: north-west, north-east, south-west, south-east.
pub(crate) type Quarters = [NodeId; 4];

/// The empty square, at every level.
pub(crate) const EMPTY: NodeId = 0;

pub(crate) const LEAF_LEVEL: u32 = 3;

/// The root always has quarters, one in each quadrant of the plane.
pub(crate) const MIN_ROOT_LEVEL: u32 = LEAF_LEVEL + 1;

/// A set of cells, in the one form that [`TreeBuilder::finish`] gives it: the root is as small as
/// it can be, every node is reachable and distinct, and each level is numbered in the order that
/// the level above first mentions its nodes. So equal sets are equal trees.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Tree {
    /// Bit `8 * row + column` is a cell.
    leaves: Vec<u64>,
    /// From level 4 up to the root's. Like `leaves`, each starts with the empty node.
    levels: Vec<Vec<Quarters>>,
}

impl Tree {
    pub(crate) fn empty() -> Self {
        Self { leaves: vec![0], levels: vec![vec![[EMPTY; 4]]] }
    }

    pub(crate) fn root_level(&self) -> u32 {
        LEAF_LEVEL + self.levels.len() as u32
    }

    pub(crate) fn root(&self) -> NodeId {
        self.nodes(self.root_level()).len() as NodeId - 1
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.root() == EMPTY
    }

    /// The leaves, indexed by [`NodeId`].
    pub(crate) fn leaves(&self) -> &[u64] {
        &self.leaves
    }

    /// The same squares around other leaves, as many and empty only where these are. Unless they
    /// are distinct too, the result is fit only to be walked.
    pub(crate) fn with_leaves(self, leaves: Vec<u64>) -> Self {
        Self { leaves, ..self }
    }

    /// The nodes of a level above the leaves, indexed by [`NodeId`].
    pub(crate) fn nodes(&self, level: u32) -> &[Quarters] {
        &self.levels[(level - MIN_ROOT_LEVEL) as usize]
    }

    /// The number of nodes or leaves of a level, the empty one included.
    pub(crate) fn len_of(&self, level: u32) -> usize {
        if level == LEAF_LEVEL { self.leaves.len() } else { self.nodes(level).len() }
    }

    /// The number of nodes and leaves, not counting the empty ones.
    pub(crate) fn node_count(&self) -> u64 {
        self.levels.iter().map(Vec::len).chain([self.leaves.len()]).map(|len| len as u64 - 1).sum()
    }

    /// The number of places where a leaf with cells lies, or `u64::MAX` if there are more.
    pub(crate) fn placed_leaves(&self) -> u64 {
        let sum = |_, parts: [&u64; 4]| parts.into_iter().fold(0, |sum, it| it.saturating_add(sum));
        self.fold(|bits| u64::from(bits != 0), sum)
    }

    /// Computes a value for every node from its quarters' values, and returns the root's.
    pub(crate) fn fold<T>(
        &self,
        leaf: impl FnMut(u64) -> T,
        mut node: impl FnMut(u32, [&T; 4]) -> T,
    ) -> T {
        let mut values: Vec<T> = self.leaves.iter().copied().map(leaf).collect();
        for (level, nodes) in (MIN_ROOT_LEVEL..).zip(&self.levels) {
            values = nodes
                .iter()
                .map(|quarters| node(level, quarters.map(|id| &values[id as usize])))
                .collect();
        }
        values.swap_remove(self.root() as usize)
    }
}

impl Quadtree for Tree {
    type Node = NodeId;

    fn root(&self) -> Option<(u32, NodeId)> {
        (!self.is_empty()).then(|| (self.root_level(), self.root()))
    }

    #[inline]
    fn quarters(&self, level: u32, node: NodeId) -> [Option<NodeId>; 4] {
        self.nodes(level)[node as usize].map(|id| (id != EMPTY).then_some(id))
    }

    #[inline]
    fn bits(&self, leaf: NodeId) -> u64 {
        self.leaves[leaf as usize]
    }
}
