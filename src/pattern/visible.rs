//! Cache keys for [moving a quadtree](super::shift). A key ignores the cells that do not affect the
//! result.
//!
//! A move builds each node of the result as a *window* onto a 2x2 group of source nodes, and caches
//! it by the group's ids. A window may overlap some of those nodes by as little as one row or
//! column. Many groups then differ only outside the window, and fill the cache with equal results.
//!
//! This module gives an id to the *visible part* of a source node: the cells that lie inside the
//! window. Groups with equal visible parts get equal keys.

use num_bigint::BigInt;

use super::memo::Memo;
use crate::base::{Allowance, Error, Limit, Result};
use crate::pattern::tree::{
    EMPTY, Expansion, LEAF_LEVEL, NodeId, Quadrants, Quadtree, TreeBuilder, TreeRecursion,
};

/// The offset of a window within its group of source nodes. It is the same for all windows of a
/// level.
pub(super) struct WindowOffset {
    /// The x and y offsets. At level n, only their remainders modulo 2^n apply.
    pub(super) offset: [BigInt; 2],
    /// For x and y, the highest level at which the offset is zero.
    pub(super) aligned_up_to: [u64; 2],
}

impl WindowOffset {
    /// Returns, for x and y, whether the windows of `level` line up with the source's nodes.
    pub(super) fn is_aligned(&self, level: u32) -> [bool; 2] {
        self.aligned_up_to.map(|highest| highest >= level.into())
    }

    /// Returns, for x and y, the half of a node of `level` in which a window starts: 0 or 1.
    #[inline]
    pub(super) fn start_half(&self, level: u32) -> [usize; 2] {
        self.offset_bits(level - 1, 1)
    }

    /// Returns the column and the row of a leaf at which a window starts, each from 0 to 7.
    #[inline]
    pub(super) fn within_leaf(&self) -> [usize; 2] {
        self.offset_bits(0, LEAF_LEVEL)
    }

    /// Returns `count` bits of the x offset and of the y offset, starting at bit `first`.
    fn offset_bits(&self, first: u32, count: u32) -> [usize; 2] {
        self.offset.each_ref().map(|offset| {
            (0..count).map(|bit| usize::from(offset.bit((first + bit).into())) << bit).sum()
        })
    }
}

/// Which of a node's columns, or which of its rows, lie inside the window. The *cut* is where the
/// window's edge crosses the node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum VisibleLines {
    All,
    /// The lines at and after the cut, as in the left or upper nodes of a group.
    FromCut,
    /// The lines before the cut, as in the right or lower nodes of a group.
    BeforeCut,
}

impl VisibleLines {
    /// Returns the visible lines in one `half` (0 or 1) of the node, or `None` if that half has
    /// none. `cut_half` is the half that contains the cut.
    fn in_half(self, half: usize, cut_half: usize) -> Option<Self> {
        match self {
            _ if half == cut_half => Some(self),
            Self::FromCut if half < cut_half => None,
            Self::BeforeCut if half > cut_half => None,
            _ => Some(Self::All),
        }
    }

    /// Returns a bit for each of a leaf's eight lines, set if the line is visible. `cut` is from 0
    /// to 7.
    fn mask(self, cut: usize) -> u8 {
        match self {
            Self::All => u8::MAX,
            Self::FromCut => u8::MAX << cut,
            Self::BeforeCut => !(u8::MAX << cut),
        }
    }
}

/// A source node, with its visible columns and its visible rows.
type VisiblePart = (NodeId, [VisibleLines; 2]);

/// Assigns ids to visible parts. Two parts with the same level and the same [`VisibleLines`] get
/// the same id exactly when their visible cells are equal.
pub(super) struct VisibleParts<'a, Q> {
    source: &'a Q,
    window_offset: &'a WindowOffset,
    /// Gives an id to each distinct part. This builder is never finished into a tree.
    ids: TreeBuilder,
    /// The id of each part that has been seen.
    cache: Memo<VisiblePart>,
}

impl<'a, Q: Quadtree<Node = NodeId>> VisibleParts<'a, Q> {
    pub(super) fn new(
        source: &'a Q,
        window_offset: &'a WindowOffset,
        allowance: &Allowance,
    ) -> Self {
        // The limits on nodes and depth can be lifted, because the source's size already bounds the
        // work: a source node has at most eight partly visible forms (3x3 choices of
        // `VisibleLines`, less the whole node).
        let allowance = &allowance.without(Limit::Nodes).without(Limit::Depth);
        Self {
            source,
            window_offset,
            ids: TreeBuilder::new(allowance),
            cache: Memo::new(allowance),
        }
    }

    /// Returns the ids of the visible parts of the four nodes in `group`.
    pub(super) fn ids(&mut self, level: u32, group: [Option<NodeId>; 4]) -> Result<Quadrants> {
        let mut ids = [EMPTY; 4];
        for (index, id) in ids.iter_mut().enumerate() {
            let lines = [index % 2, index / 2]
                .map(|half| [VisibleLines::FromCut, VisibleLines::BeforeCut][half]);
            *id = self.solve(level, group[index].map(|node| (node, lines)))?;
        }
        Ok(ids)
    }
}

/// Computes the id of one visible part. A node that is entirely visible keeps its id from the
/// source. That may equal an id from the builder, which is harmless, because ids are compared only
/// between parts with the same level and the same [`VisibleLines`].
impl<Q: Quadtree<Node = NodeId>> TreeRecursion for VisibleParts<'_, Q> {
    type Task = Option<VisiblePart>;
    type Value = NodeId;
    type Error = Error;

    fn expand(
        &mut self,
        level: u32,
        part: Option<VisiblePart>,
    ) -> Result<Expansion<Option<VisiblePart>, NodeId>> {
        let Some(part @ (node, [columns, rows])) = part else { return Ok(Expansion::Known(EMPTY)) };
        if [columns, rows] == [VisibleLines::All; 2] {
            return Ok(Expansion::Known(node));
        }
        if level == LEAF_LEVEL {
            let [cut_x, cut_y] = self.window_offset.within_leaf();
            // A visible row gets the mask of the visible columns, and a hidden row gets 0.
            let row_mask = |row: usize| columns.mask(cut_x) * (rows.mask(cut_y) >> row & 1);
            let visible =
                self.source.bits(node) & u64::from_le_bytes(std::array::from_fn(row_mask));
            return self.ids.leaf(visible).map(Expansion::Known);
        }
        if let Some(id) = self.cache.get(level, &part) {
            return Ok(Expansion::Known(id));
        }
        let quadrants = self.source.quadrants(level, node);
        let [cut_half_x, cut_half_y] = self.window_offset.start_half(level);
        // A quadrant that is empty or entirely hidden becomes `None`.
        Ok(Expansion::Subtasks(std::array::from_fn(|index| {
            Some((
                quadrants[index]?,
                [columns.in_half(index % 2, cut_half_x)?, rows.in_half(index / 2, cut_half_y)?],
            ))
        })))
    }

    fn combine(
        &mut self,
        level: u32,
        part: Option<VisiblePart>,
        quadrants: Quadrants,
    ) -> Result<NodeId> {
        let id = self.ids.node(level, quadrants)?;
        // `part` is never `None` here, because `expand` answers that task without subtasks.
        part.map_or(Ok(id), |part| self.cache.insert(level, part, id))
    }
}
