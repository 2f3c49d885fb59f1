//! A root as a quadtree of 8x8 blocks, for the walks that measure, copy and draw any pattern.

use super::bit_leaf::{self, LEAF_LEVEL};
use super::leaf::{Leaf, Spot};
use super::store::{Root, Store, Trees};
use crate::pattern::states::{StateBlock, StateQuadtree};
use crate::pattern::tree::{self, EMPTY, NodeId, Quadtree};

/// A square of some trees that lie one on another, or one of the smaller squares within a leaf.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Part<const TREES: usize> {
    ids: [NodeId; TREES],
    /// The top-left block, within a leaf.
    column: u8,
    row: u8,
}

impl<const TREES: usize> Part<TREES> {
    #[inline]
    fn whole(mut ids: [NodeId; TREES]) -> Option<Self> {
        // The same cells are one part, whichever layer has them.
        if ids[0] == EMPTY {
            ids.swap(0, 1);
        }
        (ids != [EMPTY; TREES]).then_some(Self { ids, column: 0, row: 0 })
    }

    fn spot(self) -> Spot {
        [self.column.into(), self.row.into()]
    }

    /// The quarters of a part that is no larger than a leaf, given the `bits` of any block.
    #[inline]
    fn quarters_within_leaf(self, level: u32, bits: impl Fn(Self) -> u64) -> [Option<Self>; 4] {
        let blocks = 1 << (level - 1 - tree::LEAF_LEVEL);
        [(0, 0), (blocks, 0), (0, blocks), (blocks, blocks)].map(|(right, down)| {
            let quarter = Self { column: self.column + right, row: self.row + down, ..self };
            let within = |index| Self {
                column: quarter.column + index % blocks,
                row: quarter.row + index / blocks,
                ..self
            };
            (0..blocks * blocks).any(|index| bits(within(index)) != 0).then_some(quarter)
        })
    }
}

/// The live cells of a root with leaves of bits: both of its layers, as one tree.
pub(crate) struct View<'a> {
    pub(super) store: &'a Store,
    pub(super) root: Root,
}

impl Quadtree for View<'_> {
    type Node = Part<2>;

    fn root(&self) -> Option<(u32, Part<2>)> {
        Some((self.root.level, Part::whole(self.root.layers)?))
    }

    #[inline]
    fn quarters(&self, level: u32, part: Part<2>) -> [Option<Part<2>>; 4] {
        if level > LEAF_LEVEL {
            return self.store.quarters_of_each(level, part.ids).map(Part::whole);
        }
        part.quarters_within_leaf(level, |block| self.bits(block))
    }

    #[inline]
    fn bits(&self, part: Part<2>) -> u64 {
        let bits = |id| bit_leaf::block(self.store.leaf(id), part.spot());
        match part.ids {
            [first, EMPTY] => bits(first),
            [first, second] => bits(first) | bits(second),
        }
    }
}

/// The states of a root with any kind of leaf. It hides the kind, so that each walk is compiled only once.
#[derive(Clone, Copy)]
pub(crate) struct StateView<'a> {
    store: &'a dyn AnyStore,
    piece_level: u32,
    root: Root,
}

impl<T: Leaf> Store<T> {
    pub(super) fn state_view(&self, root: Root) -> StateView<'_> {
        StateView { store: self, piece_level: T::PIECE_LEVEL, root }
    }
}

trait AnyStore: Sync {
    fn quarters(&self, level: u32, square: Trees) -> [Trees; 4];
    fn states(&self, piece: Trees, spot: Spot) -> StateBlock;
    fn occupied(&self, piece: Trees, spot: Spot) -> u64;
}

impl<T: Leaf> AnyStore for Store<T> {
    fn quarters(&self, level: u32, square: Trees) -> [Trees; 4] {
        self.quarters_of_each(level, square)
    }

    fn states(&self, piece: Trees, spot: Spot) -> StateBlock {
        T::states(self, piece, spot)
    }

    fn occupied(&self, piece: Trees, spot: Spot) -> u64 {
        T::occupied(self, piece, spot)
    }
}

impl Quadtree for StateView<'_> {
    type Node = Part<4>;

    fn root(&self) -> Option<(u32, Part<4>)> {
        Some((self.root.level, Part::whole(self.root.trees())?))
    }

    #[inline]
    fn quarters(&self, level: u32, part: Part<4>) -> [Option<Part<4>>; 4] {
        if level > self.piece_level {
            return self.store.quarters(level, part.ids).map(Part::whole);
        }
        part.quarters_within_leaf(level, |block| self.bits(block))
    }

    #[inline]
    fn bits(&self, part: Part<4>) -> u64 {
        self.store.occupied(part.ids, part.spot())
    }
}

impl StateQuadtree for StateView<'_> {
    #[inline]
    fn states(&self, part: Part<4>) -> StateBlock {
        self.store.states(part.ids, part.spot())
    }
}
