//! A bottom-up pass that finds, for every pixel-sized node of a tree, which of its parts contain
//! live cells. The parent module explains how pixel edges divide a square into four *parts*.
//!
//! The sweep reads each node once and in order, with no branches and no hashing. Unlike the
//! top-down search, it also processes the nodes that are not visible.

use super::pixel_edge::{EdgeSide, PartMask, PixelEdge, leaf_masks, leaf_parts, quadrant_sides};
use crate::pattern::tree::{LEAF_LEVEL, MIN_ROOT_LEVEL, Tree};

/// The position of a square that both pixel edges cross.
const ACROSS: [EdgeSide; 2] = [EdgeSide::Across; 2];

/// Setting up the tables for one level takes about as long as sweeping this many nodes.
const NODES_PER_LEVEL: u64 = 32;

/// Returns the estimated cost of [`parts_by_node`], in nodes.
pub(super) fn cost(tree: &Tree, level: u32) -> u64 {
    let nodes =
        (MIN_ROOT_LEVEL..=level).map(|level| tree.nodes(level).len() as u64 + NODES_PER_LEVEL);
    tree.leaves().len() as u64 + nodes.sum::<u64>()
}

/// Returns the occupied parts of each node of level `top`, indexed by node id. Squares of that
/// level must be no larger than a pixel.
pub(super) fn parts_by_node(tree: &Tree, edges: &[PixelEdge; 2], top: u32) -> Vec<PartMask> {
    // Below the top level, compute each node as if it lay across both edges. `parts_at_sides`
    // derives the result for any other position from that.
    let sides =
        |level: u32| if level == top { edges.each_ref().map(PixelEdge::side) } else { ACROSS };
    let masks = leaf_masks(edges, sides(LEAF_LEVEL));
    let mut parts: Vec<PartMask> =
        tree.leaves().iter().map(|&bits| leaf_parts(bits, masks)).collect();
    // `MIN_ROOT_LEVEL` is the level just above the leaves.
    for level in MIN_ROOT_LEVEL..=top {
        // For each quadrant, a table from its own parts to the parts that it adds to its parent.
        let tables: [[PartMask; 16]; 4] = quadrant_sides(edges, level, sides(level))
            .map(|sides| std::array::from_fn(|parts| parts_at_sides(parts as PartMask, sides)));
        let nodes = tree.nodes(level).iter().map(|quadrants| {
            // `% 16` changes no mask, and lets the compiler drop the table's bounds check.
            let added_by =
                |index: usize| tables[index][usize::from(parts[quadrants[index] as usize] % 16)];
            added_by(0) | added_by(1) | added_by(2) | added_by(3)
        });
        parts = nodes.collect();
    }
    parts
}

/// Takes a square's occupied parts, computed as if it lay across both edges, and returns the parts
/// for where it really lies (`x` and `y`).
#[inline]
fn parts_at_sides(parts: PartMask, [x, y]: [EdgeSide; 2]) -> PartMask {
    // Along one axis, `before` has the bits of the two parts before the edge, and shifting them
    // left by `step` gives the two after it. If a square lies wholly on one side of the edge, both
    // pairs are merged into that side.
    let along = |parts: PartMask, side, before: PartMask, step: u32| match side {
        EdgeSide::Before => (parts | parts >> step) & before,
        EdgeSide::Across => parts,
        EdgeSide::After => ((parts | parts >> step) & before) << step,
    };
    along(along(parts, x, 0b0101, 1), y, 0b0011, 2)
}
