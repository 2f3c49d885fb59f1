//! Listing the blocks of a quadtree.

use std::ops::Deref;

use super::{Block, EMPTY, LEAF_LEVEL, NodeId, Quadtree, Square, Tree};
use crate::base::{HashSet, Rect};

/// Below this level, searching a square again costs less than remembering it.
const REMEMBERED_LEVEL: u32 = 10;

type Node<T> = <<T as Deref>::Target as Quadtree>::Node;

/// The blocks of a tree that have cells in a rectangle, clipped to it, in Z order.
#[derive(Clone)]
pub(crate) struct Blocks<T: Deref<Target: Quadtree>> {
    tree: T,
    rect: Rect,
    pending: Vec<Square<Node<T>>>,
    /// The cut squares searched since the last block was found. One that comes again has no cells
    /// in the rectangle, and an edge may graze 2^50 such.
    searched: HashSet<(u32, Node<T>, u8)>,
}

impl<T: Deref<Target: Quadtree + Sized>> Blocks<T> {
    pub(crate) fn new(tree: T, rect: Rect) -> Self {
        let pending = Square::quadrants(&*tree).into_iter().rev().flatten().collect();
        Self { tree, rect, pending, searched: HashSet::default() }
    }
}

impl<T: Deref<Target: Quadtree + Sized>> Iterator for Blocks<T> {
    type Item = Block;

    fn next(&mut self) -> Option<Block> {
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
            } else if square.level < REMEMBERED_LEVEL
                || square.is_inside(self.rect)
                || self.searched.insert((square.level, square.node, square.cuts(self.rect)))
            {
                self.pending.extend(square.quarters(&*self.tree).into_iter().rev().flatten());
            }
        }
    }
}

impl Tree {
    /// Visits the blocks of a tree whose cells are all within `i64`, in Z order. With nothing to clip, it takes a
    /// fraction of the time that [`Blocks`] does.
    pub(crate) fn try_for_each_block<E>(
        &self,
        visit: &mut impl FnMut(Block) -> Result<(), E>,
    ) -> Result<(), E> {
        for Square { level, node, left, top } in Square::quadrants(self).into_iter().flatten() {
            self.visit_blocks(level, node, [(left >> 3) as i64, ((top - 1) >> 3) as i64], visit)?;
        }
        Ok(())
    }

    /// Visits the blocks of a node whose first block is at (`x`, `y`).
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
        let half = 1 << (level - 1 - LEAF_LEVEL);
        for (index, quarter) in (0..).zip(self.nodes(level)[node as usize]) {
            if quarter != EMPTY {
                let corner = [x + index % 2 * half, y + index / 2 * half];
                self.visit_blocks(level - 1, quarter, corner, visit)?;
            }
        }
        Ok(())
    }
}
