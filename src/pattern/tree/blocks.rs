//! Lists the blocks of a quadtree. A *block* is a non-empty 8x8 leaf together with its position.
//!
//! Blocks come in *Z order*: within each node, all those of the north-west quadrant come first,
//! then north-east, south-west and south-east.

use std::ops::Deref;

use super::{Block, EMPTY, LEAF_LEVEL, NodeId, PlacedNode, Quadtree, Tree};
use crate::base::{HashSet, Rect};

/// [`ClippedBlocks`] remembers the nodes that it has searched in vain only if they have at least
/// this level (a node of level n is 2^n cells a side). Searching a smaller node again is cheaper
/// than remembering it.
const MIN_RECORDED_LEVEL: u32 = 10;

/// The node type of the quadtree that the pointer `T` refers to.
type NodeOf<T> = <<T as Deref>::Target as Quadtree>::Node;

/// An iterator over the blocks that have live cells within a rectangle, in Z order. Each block is
/// clipped to the rectangle.
#[derive(Clone)]
pub(crate) struct ClippedBlocks<T: Deref<Target: Quadtree>> {
    tree: T,
    rect: Rect,
    /// A stack of the nodes that are still to be searched.
    pending: Vec<PlacedNode<NodeOf<T>>>,
    /// The nodes that cross an edge of the rectangle and were searched since the last block was
    /// found, as (level, node, [`PlacedNode::crossing_edges`]).
    ///
    /// If the same key comes up again, its first search found nothing, so the node is skipped.
    /// Without this, an edge that runs past 2^50 copies of one node would search them all.
    searched: HashSet<(u32, NodeOf<T>, u8)>,
}

impl<T: Deref<Target: Quadtree + Sized>> ClippedBlocks<T> {
    pub(crate) fn new(tree: T, rect: Rect) -> Self {
        let pending = PlacedNode::root_quadrants(&*tree).into_iter().rev().flatten().collect();
        Self { tree, rect, pending, searched: HashSet::default() }
    }
}

impl<T: Deref<Target: Quadtree + Sized>> Iterator for ClippedBlocks<T> {
    type Item = Block;

    fn next(&mut self) -> Option<Block> {
        // The previous call found a block, so the recorded searches may not all have been
        // fruitless.
        if !self.searched.is_empty() {
            self.searched = HashSet::default();
        }
        loop {
            let square = self.pending.pop()?;
            if !square.overlaps(self.rect) {
                continue;
            }
            if square.level == LEAF_LEVEL {
                let block = square.block_within(&*self.tree, self.rect);
                if block.bits != 0 {
                    return Some(block);
                }
                continue;
            }
            // `insert` returns false for a node that has already been searched in vain.
            let needs_search = square.level < MIN_RECORDED_LEVEL
                || square.is_inside(self.rect)
                || self.searched.insert((
                    square.level,
                    square.node,
                    square.crossing_edges(self.rect),
                ));
            if needs_search {
                self.pending.extend(square.quadrants(&*self.tree).into_iter().rev().flatten());
            }
        }
    }
}

impl Tree {
    /// Calls `visit` on every block, in Z order. The coordinates of all cells must fit in `i64`.
    ///
    /// This does no clipping, so it is several times faster than [`ClippedBlocks`].
    pub(crate) fn try_for_each_block<E>(
        &self,
        visit: &mut impl FnMut(Block) -> Result<(), E>,
    ) -> Result<(), E> {
        for PlacedNode { level, node, left, top } in
            PlacedNode::root_quadrants(self).into_iter().flatten()
        {
            // Block (0, 0) has its top-left cell at (0, 1), hence the `- 1`.
            let corner_in_blocks = [(left >> 3) as i64, ((top - 1) >> 3) as i64];
            self.visit_blocks(level, node, corner_in_blocks, visit)?;
        }
        Ok(())
    }

    /// Calls `visit` on every block of a node. (`x`, `y`) is the node's top-left corner, counted in
    /// blocks.
    fn visit_blocks<E>(
        &self,
        level: u32,
        node: NodeId,
        [x, y]: [i64; 2],
        visit: &mut impl FnMut(Block) -> Result<(), E>,
    ) -> Result<(), E> {
        if level == LEAF_LEVEL {
            return visit(Block { x, y, bits: self.bits(node) });
        }
        let quadrant_side = 1 << (level - 1 - LEAF_LEVEL);
        for (index, quadrant) in (0..).zip(self.nodes(level)[node as usize]) {
            if quadrant != EMPTY {
                let corner = [x + index % 2 * quadrant_side, y + index / 2 * quadrant_side];
                self.visit_blocks(level - 1, quadrant, corner, visit)?;
            }
        }
        Ok(())
    }
}
