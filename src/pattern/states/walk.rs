//! Walks over any quadtree of states.

use std::cell::RefCell;

use super::{BlockNumbers, StateBlock, StateQuadtree, StateTree};
use crate::base::{Allowance, Error, Rect, Result};
use crate::pattern::tree::{self, Quadtree};

impl StateTree {
    /// Copies a whole tree, or at least its cells within a rectangle.
    pub(crate) fn copy(
        source: &impl StateQuadtree,
        within: Option<Rect>,
        allowance: &Allowance,
    ) -> Result<Self> {
        let numbers = RefCell::new(BlockNumbers::new(allowance));
        let numbered = Numbered { source, numbers, error: RefCell::default() };
        let shape = tree::copy(&numbered, within.and_then(whole_blocks), allowance)?;
        numbered.error.into_inner().map_or_else(|| numbered.numbers.into_inner().finish(shape), Err)
    }
}

/// The blocks that meet `rect`, unless one reaches past `i64`. A block's number must never be cut.
fn whole_blocks(rect: Rect) -> Option<Rect> {
    let top = (rect.top().checked_sub(1)? & !7) + 1;
    let bottom = (rect.bottom().checked_sub(1)? | 7).checked_add(1)?;
    Some(Rect::from_corners((rect.left() & !7, top), (rect.right() | 7, bottom)))
}

/// A tree whose leaves are the numbers of its blocks.
struct Numbered<'a, Q> {
    source: &'a Q,
    numbers: RefCell<BlockNumbers>,
    /// Why a block could not be numbered. Reading a leaf has no other way to fail.
    error: RefCell<Option<Error>>,
}

impl<Q: StateQuadtree> Quadtree for Numbered<'_, Q> {
    type Node = Q::Node;

    fn root(&self) -> Option<(u32, Q::Node)> {
        self.source.root()
    }

    fn quarters(&self, level: u32, node: Q::Node) -> [Option<Q::Node>; 4] {
        // After an error the copy is thrown away, so it may as well end at once.
        if self.error.borrow().is_some() { [None; 4] } else { self.source.quarters(level, node) }
    }

    fn bits(&self, leaf: Q::Node) -> u64 {
        let number = self.numbers.borrow_mut().number(&self.source.states(leaf));
        number.map_err(|error| self.error.replace(Some(error))).map_or(0, u64::from)
    }
}

/// The cells that `pick` gives for each block of a tree. A square that has none of them may still be there.
pub(crate) struct Picked<'a, Q, F> {
    pub(crate) tree: &'a Q,
    pub(crate) pick: F,
}

impl<Q: StateQuadtree, F: Fn(&StateBlock) -> u64> Quadtree for Picked<'_, Q, F> {
    type Node = Q::Node;

    fn root(&self) -> Option<(u32, Q::Node)> {
        self.tree.root()
    }

    fn quarters(&self, level: u32, node: Q::Node) -> [Option<Q::Node>; 4] {
        self.tree.quarters(level, node)
    }

    fn bits(&self, leaf: Q::Node) -> u64 {
        (self.pick)(&self.tree.states(leaf))
    }
}
