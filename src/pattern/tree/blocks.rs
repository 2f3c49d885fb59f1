//! Listing the blocks of a quadtree.

use std::ops::Deref;

use super::{Block, LEAF_LEVEL, Quadtree, Square};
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
