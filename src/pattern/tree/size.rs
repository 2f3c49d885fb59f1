//! About the bytes that a tree takes, for holding work to a memory cap.

use super::walk::CopyKey;
use super::{Block, LEAF_LEVEL, NodeId, Quarters, Tree};
use crate::base::bytes_per_entry;

/// A leaf or a node under construction: itself, its place in the index, and its finished copy.
const fn while_building<Value>() -> u64 {
    2 * size_of::<Value>() as u64 + bytes_per_entry::<NodeId>()
}

pub(crate) const BYTES_PER_LEAF: u64 = while_building::<u64>();
pub(crate) const BYTES_PER_NODE: u64 = while_building::<Quarters>();

/// A node that is being copied from a tree of `Node`s, with the note that it has been.
pub(crate) const fn bytes_per_copy<Node>() -> u64 {
    BYTES_PER_NODE + bytes_per_entry::<(CopyKey<Node>, NodeId)>()
}

/// A leaf that is given as a [`Block`].
pub(crate) const BYTES_PER_BLOCK: u64 = size_of::<Block>() as u64 + BYTES_PER_LEAF;

/// A cell that shares its leaf with no other, nor the two nodes above that.
pub(crate) const BYTES_PER_LONE_CELL: u64 = BYTES_PER_BLOCK + 2 * BYTES_PER_NODE;

/// A square of `level` in which no two leaves or nodes are alike.
pub(crate) const fn bytes_per_square(level: u32) -> u64 {
    let leaves = 1 << (2 * (level - LEAF_LEVEL));
    leaves * BYTES_PER_LEAF + (leaves - 1) / 3 * BYTES_PER_NODE
}

impl Tree {
    pub(crate) fn memory_usage(&self) -> u64 {
        let nodes: usize = self.levels.iter().map(Vec::capacity).sum();
        let lists = size_of::<Self>() + size_of_val(&self.levels[..]);
        (lists + self.leaves.capacity() * size_of::<u64>() + nodes * size_of::<Quarters>()) as u64
    }
}
