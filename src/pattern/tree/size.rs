//! Estimates of the memory that a quadtree needs, for checking work against the memory cap before
//! it starts.

use super::walk::CopyKey;
use super::{Block, LEAF_LEVEL, NodeId, Quadrants, Tree};
use crate::base::bytes_per_entry;

/// Returns the bytes that one leaf or node needs while a tree is being built: its value in the
/// builder, its hash table entry, and its copy in the finished tree.
const fn bytes_while_building<Value>() -> u64 {
    2 * size_of::<Value>() as u64 + bytes_per_entry::<NodeId>()
}

/// The bytes that one distinct leaf needs while a tree is being built.
pub(crate) const BYTES_PER_LEAF: u64 = bytes_while_building::<u64>();
/// The bytes that one distinct node above the leaves needs while a tree is being built.
pub(crate) const BYTES_PER_NODE: u64 = bytes_while_building::<Quadrants>();

/// Returns the bytes needed to copy one node from a tree whose handles are of type `Node`. This
/// includes the cache entry that maps the original to its copy.
pub(crate) const fn bytes_per_copy<Node>() -> u64 {
    BYTES_PER_NODE + bytes_per_entry::<(CopyKey<Node>, NodeId)>()
}

/// The bytes that one leaf needs if it reaches the builder as a [`Block`].
pub(crate) const BYTES_PER_BLOCK: u64 = size_of::<Block>() as u64 + BYTES_PER_LEAF;

/// The bytes needed for an isolated cell. The estimate assumes that no other cell shares its leaf
/// or the two nodes above that leaf.
pub(crate) const BYTES_PER_LONE_CELL: u64 = BYTES_PER_BLOCK + 2 * BYTES_PER_NODE;

/// Returns the bytes needed to build a node of `level` in the worst case, where all the nodes and
/// leaves below it are distinct.
pub(crate) const fn bytes_per_square(level: u32) -> u64 {
    let leaves = 1 << (2 * (level - LEAF_LEVEL));
    let nodes = (leaves - 1) / 3; // The sum of leaves / 4, leaves / 16 and so on, down to 1.
    leaves * BYTES_PER_LEAF + nodes * BYTES_PER_NODE
}

impl Tree {
    /// Returns the bytes that this tree occupies, including unused capacity.
    pub(crate) fn memory_usage(&self) -> u64 {
        let nodes: usize = self.levels.iter().map(Vec::capacity).sum();
        let lists = size_of::<Self>() + size_of_val(&self.levels[..]);
        (lists + self.leaves.capacity() * size_of::<u64>() + nodes * size_of::<Quadrants>()) as u64
    }
}
