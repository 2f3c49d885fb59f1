//! Read-only views that present a HashLife root as a [`Quadtree`] of 8x8 blocks.
//!
//! The code that measures, copies and draws patterns is written for that trait. A root differs from
//! such a quadtree in two ways, which the views hide: it consists of four trees that cover the same
//! area, and its leaves may be larger or smaller than a block. The first two trees are the
//! *layers*, between which the live cells are divided. [`Root`] describes the other two.

use super::bit_leaf::{self, BIT_LEAF_LEVEL};
use super::leaf::{BlockPosition, Leaf};
use super::store::{Root, Store, TreeIds};
use crate::pattern::states::{StateBlock, StateQuadtree};
use crate::pattern::tree::{self, EMPTY, NodeId, Quadtree};

/// A node of a view. It is one square of the plane, with its id in each of `TREES` trees. Below the
/// level of a leaf, it is a smaller square within the leaves that `ids` name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ViewNode<const TREES: usize> {
    ids: [NodeId; TREES],
    /// The position of the square's top-left block within the leaf, counted in blocks.
    column: u8,
    row: u8,
}

impl<const TREES: usize> ViewNode<TREES> {
    /// Returns the view's node that covers the whole of the nodes or leaves `ids`, or `None` if all
    /// of them are empty.
    #[inline]
    fn whole(mut ids: [NodeId; TREES]) -> Option<Self> {
        // The same cells must give the same node, whichever of the two layers holds them.
        if ids[0] == EMPTY {
            ids.swap(0, 1);
        }
        (ids != [EMPTY; TREES]).then_some(Self { ids, column: 0, row: 0 })
    }

    fn position(self) -> BlockPosition {
        [self.column.into(), self.row.into()]
    }

    /// Returns the quadrants of a node that is no larger than a leaf, with `None` for the empty
    /// ones. `bits` returns the occupied cells of a single block.
    #[inline]
    fn quadrants_within_leaf(self, level: u32, bits: impl Fn(Self) -> u64) -> [Option<Self>; 4] {
        // This is the side of a quadrant, which is one level below the node.
        let side_in_blocks = 1 << (level - 1 - tree::LEAF_LEVEL);
        [(0, 0), (side_in_blocks, 0), (0, side_in_blocks), (side_in_blocks, side_in_blocks)].map(
            |(right, down)| {
                let quadrant = Self { column: self.column + right, row: self.row + down, ..self };
                let block_at = |index| Self {
                    column: quadrant.column + index % side_in_blocks,
                    row: quadrant.row + index / side_in_blocks,
                    ..self
                };
                let has_cells =
                    (0..side_in_blocks * side_in_blocks).any(|index| bits(block_at(index)) != 0);
                has_cells.then_some(quadrant)
            },
        )
    }
}

/// The live cells of a root with two-state leaves. It shows the union of the root's two layers as
/// one tree.
pub(crate) struct LiveCellView<'a> {
    pub(super) store: &'a Store,
    pub(super) root: Root,
}

impl Quadtree for LiveCellView<'_> {
    type Node = ViewNode<2>;

    fn root(&self) -> Option<(u32, ViewNode<2>)> {
        Some((self.root.level, ViewNode::whole(self.root.layers)?))
    }

    #[inline]
    fn quadrants(&self, level: u32, node: ViewNode<2>) -> [Option<ViewNode<2>>; 4] {
        if level > BIT_LEAF_LEVEL {
            return self.store.quadrants_of_each(level, node.ids).map(ViewNode::whole);
        }
        node.quadrants_within_leaf(level, |block| self.bits(block))
    }

    #[inline]
    fn bits(&self, node: ViewNode<2>) -> u64 {
        let bits = |id| bit_leaf::block(self.store.leaf(id), node.position());
        match node.ids {
            [first, EMPTY] => bits(first),
            [first, second] => bits(first) | bits(second),
        }
    }
}

/// The cell states of a root with any kind of leaf. It hides the leaf type behind a trait object,
/// so that the code that walks it is compiled only once.
#[derive(Clone, Copy)]
pub(crate) struct StateView<'a> {
    store: &'a dyn AnyStore,
    /// The level of the store's *pieces*. A piece is a leaf, or an 8x8 block if leaves are smaller
    /// than that.
    piece_level: u32,
    root: Root,
}

impl<T: Leaf> Store<T> {
    pub(super) fn state_view(&self, root: Root) -> StateView<'_> {
        StateView { store: self, piece_level: T::PIECE_LEVEL, root }
    }
}

/// The methods of a [`Store`] that a [`StateView`] needs, without the leaf type.
trait AnyStore: Sync {
    fn quadrants(&self, level: u32, node: TreeIds) -> [TreeIds; 4];
    fn states(&self, piece: TreeIds, position: BlockPosition) -> StateBlock;
    fn occupied(&self, piece: TreeIds, position: BlockPosition) -> u64;
}

impl<T: Leaf> AnyStore for Store<T> {
    fn quadrants(&self, level: u32, node: TreeIds) -> [TreeIds; 4] {
        self.quadrants_of_each(level, node)
    }

    fn states(&self, piece: TreeIds, position: BlockPosition) -> StateBlock {
        T::states(self, piece, position)
    }

    fn occupied(&self, piece: TreeIds, position: BlockPosition) -> u64 {
        T::occupied(self, piece, position)
    }
}

impl Quadtree for StateView<'_> {
    type Node = ViewNode<4>;

    fn root(&self) -> Option<(u32, ViewNode<4>)> {
        Some((self.root.level, ViewNode::whole(self.root.trees())?))
    }

    #[inline]
    fn quadrants(&self, level: u32, node: ViewNode<4>) -> [Option<ViewNode<4>>; 4] {
        if level > self.piece_level {
            return self.store.quadrants(level, node.ids).map(ViewNode::whole);
        }
        node.quadrants_within_leaf(level, |block| self.bits(block))
    }

    #[inline]
    fn bits(&self, node: ViewNode<4>) -> u64 {
        self.store.occupied(node.ids, node.position())
    }
}

impl StateQuadtree for StateView<'_> {
    #[inline]
    fn states(&self, node: ViewNode<4>) -> StateBlock {
        self.store.states(node.ids, node.position())
    }
}
