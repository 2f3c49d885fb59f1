//! Moves a [quadtree](super::tree) by any offset, in time proportional to the distinct nodes rather
//! than the cells.
//!
//! After a move, the result's nodes do not line up with the source's. Each node of the result is a
//! *window* onto a 2x2 *group* of source nodes of the same level:
//!
//! ```text
//! +-------+-------+
//! |   +---|---+   |
//! |   |   |   |   |    The four large squares are the group.
//! +-------+-------+    The square inside them is the window.
//! |   +---|---+   |
//! |       |       |
//! +-------+-------+
//! ```
//!
//! All windows of one level have the same offset within their group. A window's cells therefore
//! depend only on the group's four ids, which serve as a cache key. Each quadrant of a window is
//! itself a window, onto four of the group's sixteen quadrants.

use num_bigint::BigInt;

use super::memo::Memo;
use super::visible::{VisibleParts, WindowOffset};
use crate::base::{Allowance, Error, Limit, Result, out_of_memory};
use crate::pattern::tree::{
    EMPTY, Expansion, LEAF_LEVEL, MIN_ROOT_LEVEL, NodeId, Quadrants, Quadtree, Tree, TreeBuilder,
    TreeRecursion,
};

/// The cache must hold more windows than this before it changes to the slower keys of
/// [`VisibleParts`], which ignore the cells outside a window. Equal windows trigger that change,
/// but in a smaller cache many can be equal by chance, such as those in an empty margin.
const MIN_WINDOWS_FOR_VISIBLE_KEYS: u64 = 1 << 16;

/// A 2x2 group of source nodes of one level: north-west, north-east, south-west, south-east.
type NodeGroup = [Option<NodeId>; 4];

/// Returns the cells of `source` moved `dx` to the right and `dy` down.
pub(super) fn shift(
    source: &impl Quadtree<Node = NodeId>,
    dx: &BigInt,
    dy: &BigInt,
    allowance: &Allowance,
) -> Result<Tree> {
    let limits = allowance.limits();
    let Some((root_level, root)) = source.root() else { return Ok(Tree::empty()) };
    let distance_bits = dx.bits().max(dy.bits());
    // A move that is longer than the source's root is wide makes the tree deeper. Reject a huge one
    // before doing any work.
    if distance_bits > root_level.into() {
        limits.check(Limit::Depth, distance_bits)?;
    }
    // A root of this level contains the source's root wherever the move puts it.
    let top_level =
        u32::try_from(distance_bits.max(root_level.into()) + 2).map_err(out_of_memory)?;
    // The gap between the edges of the two roots before the move.
    let margin = (BigInt::from(1) << (top_level - 1)) - (BigInt::from(1) << (root_level - 1));
    // The top-left corner of the moved source, measured from that of the new root.
    let corner = [&margin + dx, &margin + dy];

    // Measured from the corner of the moved source, the new root starts at `-corner`. The windows
    // line up with the source's nodes at each level n for which 2^n divides that offset. An offset
    // of 0, for which `trailing_zeros` is `None`, lines up at every level.
    let window_offset = &WindowOffset {
        offset: corner.each_ref().map(|start| -start),
        aligned_up_to: corner.each_ref().map(|start| start.trailing_zeros().unwrap_or(u64::MAX)),
    };
    // `finish` trims the spare levels, so the depth limit is checked only after that.
    let builder = TreeBuilder::new(&allowance.without(Limit::Depth));
    let mut shifter = Shifter {
        source,
        window_offset,
        allowance,
        builder,
        windows: Memo::new(allowance),
        visible_parts: None,
    };
    // Build the four nodes that the moved source overlaps, then their ancestors up to the new root.
    let mut squares = shifter.move_root(root_level, root)?;
    for level in root_level..top_level {
        let [column, row] = corner.each_ref().map(|start| start.bit(level.into()).into());
        squares = parents(squares, level + 1, column, row, &mut shifter.builder)?;
    }
    drop((shifter.windows, shifter.visible_parts));
    // At the top level, the first square contains all the cells.
    let [new_root, ..] = squares;
    let tree = shifter.builder.finish(top_level, new_root)?;
    limits.check(Limit::Depth, tree.root_level().into()).map(|()| tree)
}

/// Returns the 2x2 nodes of `level` that contain the 2x2 `squares` of the level below. The first
/// square becomes the quadrant at (`column`, `row`) of the first node. The other twelve quadrants
/// are empty.
fn parents(
    squares: Quadrants,
    level: u32,
    column: usize,
    row: usize,
    builder: &mut TreeBuilder,
) -> Result<Quadrants> {
    let mut parents = [[EMPTY; 4]; 4];
    for (index, square) in squares.into_iter().enumerate() {
        let (parent, quadrant) = locate_quadrant(column + index % 2, row + index / 2);
        parents[parent][quadrant] = square;
    }
    let [a, b, c, d] = parents.map(|quadrants| builder.node(level, quadrants));
    Ok([a?, b?, c?, d?])
}

/// Views a 2x2 group of nodes as a 4x4 grid of quadrants. Returns the index of the node that
/// contains the quadrant at (`column`, `row`), and that quadrant's index within the node.
#[inline]
pub(super) fn locate_quadrant(column: usize, row: usize) -> (usize, usize) {
    (row / 2 * 2 + column / 2, row % 2 * 2 + column % 2)
}

/// The state of one call to [`shift`].
struct Shifter<'a, Q> {
    source: &'a Q,
    window_offset: &'a WindowOffset,
    allowance: &'a Allowance,
    builder: TreeBuilder,
    /// The window that was built for each [key](Self::cache_key).
    windows: Memo<Quadrants>,
    /// The source of cache keys that ignore the cells outside a window. Such keys are slower to
    /// compute, so this is `None` until many different groups have produced equal windows.
    visible_parts: Option<VisibleParts<'a, Q>>,
}

impl<Q: Quadtree<Node = NodeId>> Shifter<'_, Q> {
    /// Builds the 2x2 nodes of the result that the source's root overlaps after the move.
    fn move_root(&mut self, level: u32, root: NodeId) -> Result<Quadrants> {
        // The four windows' groups lie in a 3x3 grid of source nodes, all empty but the root. Along
        // an axis that is not aligned, the grid starts with the empty node before the root.
        let [root_column, root_row] =
            self.window_offset.is_aligned(level).map(|aligned| usize::from(!aligned));
        let mut squares = [EMPTY; 4];
        for (window, square) in squares.iter_mut().enumerate() {
            let group = std::array::from_fn(|member| {
                let (column, row) = (window % 2 + member % 2, window / 2 + member / 2);
                (column == root_column && row == root_row).then_some(root)
            });
            *square = self.solve(level, self.drop_hidden_nodes(level, group))?;
        }
        Ok(squares)
    }

    /// Removes from `group` the nodes that the window does not overlap, so that they do not affect
    /// its cache key.
    fn drop_hidden_nodes(&self, level: u32, mut group: NodeGroup) -> NodeGroup {
        let [is_x_aligned, is_y_aligned] = self.window_offset.is_aligned(level);
        let [_, north_east, south_west, south_east] = &mut group;
        if is_x_aligned {
            *north_east = None;
            *south_east = None;
        }
        if is_y_aligned {
            *south_west = None;
            *south_east = None;
        }
        group
    }

    /// Returns the cache key for the window onto `group`. Two windows of one level with equal keys
    /// have equal cells.
    #[inline]
    fn cache_key(&mut self, level: u32, group: NodeGroup) -> Result<Quadrants> {
        // A `Memo` caches nothing at `MIN_ROOT_LEVEL`, so that level needs no slow key.
        match &mut self.visible_parts {
            Some(visible_parts) if level > MIN_ROOT_LEVEL => visible_parts.ids(level, group),
            _ => Ok(group.map(|node| node.unwrap_or(EMPTY))),
        }
    }

    /// Builds the leaf that starts at (`left`, `top`) within a 2x2 group of leaves.
    #[inline]
    fn leaf(&mut self, leaves: NodeGroup, [left, top]: [usize; 2]) -> Result<NodeId> {
        let leaves = leaves.map(|leaf| leaf.map_or(0, |leaf| self.source.bits(leaf)));
        self.builder.leaf(window_leaf(leaves, [left, top]))
    }
}

/// Returns the 8x8 cells that start at (`left`, `top`) within a 2x2 group of leaves. Both offsets
/// are from 0 to 8.
#[inline]
pub(super) fn window_leaf([nw, ne, sw, se]: [u64; 4], [left, top]: [usize; 2]) -> u64 {
    // Takes eight rows, starting at row `top`, from two leaves that lie one above the other.
    let rows = |upper, lower| ((u128::from(lower) << 64 | u128::from(upper)) >> (8 * top)) as u64;
    // The columns of the window that come from the western leaves.
    let from_west = u64::from_ne_bytes([(0xffu32 >> left) as u8; 8]);
    ((rows(nw, sw) >> left) & from_west) | ((rows(ne, se) << (8 - left)) & !from_west)
}

/// Builds the window onto one group.
impl<Q: Quadtree<Node = NodeId>> TreeRecursion for Shifter<'_, Q> {
    type Task = NodeGroup;
    type Value = NodeId;
    type Error = Error;

    fn expand(&mut self, level: u32, group: NodeGroup) -> Result<Expansion<NodeGroup, NodeId>> {
        if group == [None; 4] {
            return Ok(Expansion::Known(EMPTY));
        }
        let cache_key = self.cache_key(level, group)?;
        if let Some(window) = self.windows.get(level, &cache_key) {
            return Ok(Expansion::Known(window));
        }
        let group_quadrants =
            group.map(|node| node.map_or([None; 4], |id| self.source.quadrants(level, id)));
        // In the 4x4 grid of those quadrants, the window starts in this column and row.
        let [left, top] = self.window_offset.start_half(level);
        let group_for_quadrant = |index: usize| -> NodeGroup {
            std::array::from_fn(|member| {
                let (node, quadrant) =
                    locate_quadrant(left + index % 2 + member % 2, top + index / 2 + member / 2);
                group_quadrants[node][quadrant]
            })
        };
        let subgroups = [0, 1, 2, 3].map(group_for_quadrant);
        if level - 1 > LEAF_LEVEL {
            return Ok(Expansion::Subtasks(
                subgroups.map(|group| self.drop_hidden_nodes(level - 1, group)),
            ));
        }
        // The window's quadrants are leaves, so build them here rather than as subtasks.
        let offset = self.window_offset.within_leaf();
        let [a, b, c, d] = subgroups.map(|leaves| self.leaf(leaves, offset));
        self.combine(level, group, [a?, b?, c?, d?]).map(Expansion::Known)
    }

    fn combine(&mut self, level: u32, group: NodeGroup, quadrants: Quadrants) -> Result<NodeId> {
        let window = self.builder.node(level, quadrants)?;
        // If the cache has more than twice as many windows as there are distinct nodes, its keys
        // distinguish groups that differ only outside the window. Change to keys that ignore those
        // cells. The cache counts against the node limit, so a low limit brings the change forward.
        let min_windows =
            MIN_WINDOWS_FOR_VISIBLE_KEYS.min(self.allowance.limits().get(Limit::Nodes) / 4);
        if self.visible_parts.is_none()
            && self.windows.len() > min_windows.max(2 * self.builder.len())
        {
            self.visible_parts =
                Some(VisibleParts::new(self.source, self.window_offset, self.allowance));
            self.windows.clear();
        }
        let cache_key = self.cache_key(level, group)?;
        self.windows.insert(level, cache_key, window)
    }
}
