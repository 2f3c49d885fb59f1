//! Copies any [`StateQuadtree`], such as an engine's, into a [`StateTree`], and provides a
//! two-state view of one.
//!
//! The copy reuses the two-state [`tree::copy`], on a view whose leaves are block numbers. The
//! [parent module](super) explains those numbers.

use std::cell::RefCell;

use super::{BlockNumbers, StateBlock, StateQuadtree, StateTree};
use crate::base::{Allowance, Error, Rect, Result};
use crate::pattern::tree::{self, Quadtree};

impl StateTree {
    /// Copies `source`. If `within` is given, the copy has at least the cells in that rectangle,
    /// and may have others.
    pub(crate) fn copy(
        source: &impl StateQuadtree,
        within: Option<Rect>,
        allowance: &Allowance,
    ) -> Result<Self> {
        let numbers = RefCell::new(BlockNumbers::new(allowance));
        let numbered = NumberedView { source, numbers, error: RefCell::default() };
        let tree_of_numbers = tree::copy(&numbered, within.and_then(expand_to_blocks), allowance)?;
        match numbered.error.into_inner() {
            None => numbered.numbers.into_inner().finish(tree_of_numbers),
            Some(error) => Err(error),
        }
    }
}

/// Expands `rect` to whole 8x8 blocks, because clipping a leaf would corrupt the block number in
/// it. Returns `None` if the result would not fit in `i64`.
fn expand_to_blocks(rect: Rect) -> Option<Rect> {
    // A block starts where x is a multiple of 8, and y is one more than a multiple of 8 (the `tree`
    // module says why). `& !7` rounds down to a block's first column or row, and `| 7` rounds up to
    // its last.
    let top = (rect.top().checked_sub(1)? & !7) + 1;
    let bottom = (rect.bottom().checked_sub(1)? | 7).checked_add(1)?;
    Some(Rect::from_corners((rect.left() & !7, top), (rect.right() | 7, bottom)))
}

/// A view of a state quadtree in which each leaf's bits are the number of its block.
struct NumberedView<'a, Q> {
    source: &'a Q,
    numbers: RefCell<BlockNumbers>,
    /// The error from numbering a block, which is kept here because [`Quadtree::bits`] cannot
    /// return one.
    error: RefCell<Option<Error>>,
}

impl<Q: StateQuadtree> Quadtree for NumberedView<'_, Q> {
    type Node = Q::Node;

    fn root(&self) -> Option<(u32, Q::Node)> {
        self.source.root()
    }

    fn quadrants(&self, level: u32, node: Q::Node) -> [Option<Q::Node>; 4] {
        // After an error the copy is discarded, so report empty nodes to end it quickly.
        if self.error.borrow().is_some() { [None; 4] } else { self.source.quadrants(level, node) }
    }

    fn bits(&self, leaf: Q::Node) -> u64 {
        let number = self.numbers.borrow_mut().number(&self.source.states(leaf));
        match number {
            Ok(number) => number.into(),
            Err(error) => {
                self.error.replace(Some(error));
                0
            }
        }
    }
}

/// A two-state view of a state quadtree, which shows only the cells that `pick` selects.
///
/// A node with no selected cells is still reported. [`Pruned`](tree::Pruned) hides such nodes.
pub(crate) struct PickedCells<'a, Q, F> {
    pub(crate) tree: &'a Q,
    /// Maps a block of states to a bit for each cell, set if the cell is selected.
    pub(crate) pick: F,
}

impl<Q: StateQuadtree, F: Fn(&StateBlock) -> u64> Quadtree for PickedCells<'_, Q, F> {
    type Node = Q::Node;

    fn root(&self) -> Option<(u32, Q::Node)> {
        self.tree.root()
    }

    fn quadrants(&self, level: u32, node: Q::Node) -> [Option<Q::Node>; 4] {
        self.tree.quadrants(level, node)
    }

    fn bits(&self, leaf: Q::Node) -> u64 {
        (self.pick)(&self.tree.states(leaf))
    }
}
