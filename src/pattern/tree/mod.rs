//! The deduplicated quadtree that stores a pattern's cells.
//!
//! # Nodes and leaves
//!
//! A quadtree divides a square of cells into four *quadrants*, divides each of those into four, and
//! so on. Each square is a *node*, and a node of *level* n is 2^n cells a side. The division stops
//! at level 3: such a node is a *leaf*, and holds its 8x8 cells in the bits of a `u64`. Any other
//! node holds only the ids of its four quadrants.
//!
//! # Deduplication
//!
//! A node does not record its position, so equal squares are stored once and share an id. Each
//! level has its own list of distinct nodes, and an id is an index into that list. Id 0 is the
//! empty square at every level.
//!
//! This root of level 5 covers 32x32 cells, or 4x4 leaves. Three leaves hold the same glider (`g`),
//! one holds a boat (`b`), and the rest are empty:
//!
//! ```text
//! +-----+-----+    level 5   id 1 = [1, 1, 0, 2]   the root: [NW, NE, SW, SE]
//! | g . | g . |
//! | . . | . . |    level 4   id 1 = [1, 0, 0, 0]   both northern quadrants
//! +-----+-----+              id 2 = [0, 2, 1, 0]   the south-east quadrant
//! | . . | . b |
//! | . . | g . |    leaves    id 1 = the glider's 64 bits
//! +-----+-----+              id 2 = the boat's 64 bits
//! ```
//!
//! A pattern that repeats itself therefore needs few nodes, however many cells it has. An operation
//! that caches its result for each distinct node takes time in proportion to the nodes, not the
//! cells.
//!
//! # Position
//!
//! The root is centered on the origin in the same way as in macrocell files: its south-east
//! quadrant starts at the cell (0, 1). So code that converts a y coordinate to a row of the tree
//! subtracts 1, and a root of level n has its top-left cell at (-2^(n-1), 1 - 2^(n-1)).
//!
//! # Building and reading
//!
//! A [`Tree`] is immutable. [`TreeBuilder`] builds one node by node, and [`BlockWriter`] builds one
//! from [`Block`]s, which are leaves with positions. Most code that reads a tree uses the
//! [`Quadtree`] trait, so that it also works on an engine's own tree.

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
pub(crate) use blocks::ClippedBlocks;
pub(crate) use builder::TreeBuilder;
pub(crate) use descent::{Expansion, STACK_LEVELS, TreeRecursion};
pub(crate) use measure::{bounds, population, total};
pub(crate) use runs::{CellRun, for_each_run};
pub(crate) use size::*;
pub(crate) use walk::{PlacedNode, Pruned, Quadtree, contains, copy};

/// A node's index in the list of its level.
pub(crate) type NodeId = u32;

/// The ids of a node's four quadrants: north-west, north-east, south-west, south-east.
///
/// Index `i` is in column `i % 2` and row `i / 2`, and is diagonally opposite index `3 - i`.
pub(crate) type Quadrants = [NodeId; 4];

/// The id of the empty node, at every level.
pub(crate) const EMPTY: NodeId = 0;

/// The level of a leaf, which is 8x8 cells.
pub(crate) const LEAF_LEVEL: u32 = 3;

/// The lowest level of a root. A root is never a leaf, because it must have four quadrants that
/// meet at the origin.
pub(crate) const MIN_ROOT_LEVEL: u32 = LEAF_LEVEL + 1;

/// A set of cells, stored as a deduplicated quadtree.
///
/// [`TreeBuilder::finish`] puts the tree in a canonical form, so equal sets of cells compare equal.
/// In that form the root is as small as possible, every node is reachable and distinct, and each
/// level is numbered in the order in which the level above first refers to its nodes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Tree {
    /// The distinct leaves, starting with the empty one. Bit `8 * row + column` is a cell.
    leaves: Vec<u64>,
    /// The distinct nodes of each level, from [`MIN_ROOT_LEVEL`] up to the root's. Each list starts
    /// with the empty node.
    levels: Vec<Vec<Quadrants>>,
}

impl Tree {
    pub(crate) fn empty() -> Self {
        Self { leaves: vec![0], levels: vec![vec![[EMPTY; 4]]] }
    }

    pub(crate) fn root_level(&self) -> u32 {
        LEAF_LEVEL + self.levels.len() as u32
    }

    /// Returns the root's id, which is [`EMPTY`] if the tree has no cells.
    pub(crate) fn root(&self) -> NodeId {
        // The top level holds only the empty node and, if there are any cells, the root.
        self.nodes(self.root_level()).len() as NodeId - 1
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.root() == EMPTY
    }

    /// Returns the leaves, indexed by [`NodeId`].
    pub(crate) fn leaves(&self) -> &[u64] {
        &self.leaves
    }

    /// Replaces the leaves and keeps the nodes above them.
    ///
    /// There must be one new leaf for each old one, and only the first may be empty. If two new
    /// leaves are equal, the result is not canonical: it can be traversed, but not compared with
    /// other trees.
    pub(crate) fn with_leaves(self, leaves: Vec<u64>) -> Self {
        Self { leaves, ..self }
    }

    /// Returns the nodes of a level above the leaves, indexed by [`NodeId`].
    pub(crate) fn nodes(&self, level: u32) -> &[Quadrants] {
        &self.levels[(level - MIN_ROOT_LEVEL) as usize]
    }

    /// Returns the number of nodes or leaves at `level`, including the empty one.
    pub(crate) fn level_len(&self, level: u32) -> usize {
        if level == LEAF_LEVEL { self.leaves.len() } else { self.nodes(level).len() }
    }

    /// Returns the number of distinct nodes and leaves, not counting the empty ones.
    pub(crate) fn node_count(&self) -> u64 {
        self.levels.iter().map(Vec::len).chain([self.leaves.len()]).map(|len| len as u64 - 1).sum()
    }

    /// Returns the number of non-empty leaves that the tree would have without deduplication,
    /// saturating at `u64::MAX`.
    pub(crate) fn expanded_leaf_count(&self) -> u64 {
        let sum = |_, counts: [&u64; 4]| {
            counts.into_iter().fold(0, |sum, count| count.saturating_add(sum))
        };
        self.fold(|bits| u64::from(bits != 0), sum)
    }

    /// Computes a value for every distinct node from the leaves up, and returns the root's value.
    ///
    /// `leaf` receives a leaf's bits. `node` receives a node's level and the values of its
    /// quadrants.
    pub(crate) fn fold<T>(
        &self,
        leaf: impl FnMut(u64) -> T,
        mut node: impl FnMut(u32, [&T; 4]) -> T,
    ) -> T {
        let mut values: Vec<T> = self.leaves.iter().copied().map(leaf).collect();
        for (level, nodes) in (MIN_ROOT_LEVEL..).zip(&self.levels) {
            values = nodes
                .iter()
                .map(|quadrants| node(level, quadrants.map(|id| &values[id as usize])))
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
    fn quadrants(&self, level: u32, node: NodeId) -> [Option<NodeId>; 4] {
        self.nodes(level)[node as usize].map(|id| (id != EMPTY).then_some(id))
    }

    #[inline]
    fn bits(&self, leaf: NodeId) -> u64 {
        self.leaves[leaf as usize]
    }
}
