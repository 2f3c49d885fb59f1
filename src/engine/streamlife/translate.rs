//! StreamLife's shortcut for a node that has a heading, which means that all its cells move with
//! one velocity. The node's center after its longest jump is a translated part of its present
//! cells, so the cost does not depend on how many ships it holds.
//!
//! The longest jump lasts a quarter as many generations as the node's side has cells, and a heading
//! is a displacement per four generations. So the cells move by a sixteenth of the side for each
//! unit of the heading. In a large node, that distance is the side of a smaller node, so existing
//! nodes only have to be regrouped. In a small node, it is less than the side of a leaf, so the
//! cells of the leaves are shifted.

use super::detect;
use super::heading::{HEADINGS, Heading};
use super::motion::Motion;
use crate::engine::hashlife::bit_leaf::{self, BASE_LEVEL, BIT_LEAF_LEVEL};
use crate::engine::hashlife::store::Store;
use crate::engine::hashlife::{CacheLocation, IdList, Interruptible, Jump, JumpWorker, Query};
use crate::pattern::tree::{EMPTY, NodeId, Quadrants};

/// A node whose side is a sixteenth of another's is this many levels below it.
const SIXTEENTH_DEPTH: u32 = 4;

/// A node whose side is an eighth of another's is this many levels below it.
const EIGHTH_DEPTH: u32 = 3;

/// The side of a leaf, in cells.
const LEAF_SIDE: usize = 1 << BIT_LEAF_LEVEL;

/// Replaces each node by its center after its longest jump. Each node's motion must be cached
/// already, and must have a heading.
pub(super) fn advance(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    nodes: &mut IdList,
) -> Interruptible {
    let jump = Jump::longest_at(level);
    worker.evaluate(
        &Query { level, jump, location: CacheLocation::NodeResult, compute: compute_centers },
        nodes,
    )
}

/// Computes and caches the results of a batch of nodes that have headings.
fn compute_centers(
    worker: &mut JumpWorker<'_, '_>,
    query: &Query,
    batch: &[NodeId],
) -> Interruptible {
    let level = query.level;
    let centers = translated_centers(worker, level, batch, |store, index| {
        HEADINGS[heading_of(store, level, batch[index])]
    })?;
    worker.cache_results(level, batch, centers);
    Ok(())
}

/// Returns the center of each node after its cells have moved for the length of its longest jump.
/// `heading` returns the heading for each index in `nodes`.
#[inline]
pub(super) fn translated_centers(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    nodes: &[NodeId],
    heading: impl Fn(&Store, usize) -> Heading,
) -> Interruptible<IdList> {
    // A node of `BASE_LEVEL` is 2 leaves wide, and each level doubles that. From a width of 16
    // leaves on, a sixteenth of the side is at least a leaf, so no cells need shifting.
    let (mut parts, parts_level) = match level - BASE_LEVEL {
        0 => (shift_leaves::<2>(worker, level, nodes, heading)?, BIT_LEAF_LEVEL),
        1 => (shift_leaves::<4>(worker, level, nodes, heading)?, BIT_LEAF_LEVEL),
        2 => (shift_leaves::<8>(worker, level, nodes, heading)?, BIT_LEAF_LEVEL),
        _ => (regroup_subnodes(worker, level, nodes, heading)?, level - EIGHTH_DEPTH),
    };
    // Join the parts four at a time, until each center is a single node.
    for joined_level in parts_level + 1..level {
        parts = worker.join_quadrants(joined_level, parts)?;
    }
    Ok(parts)
}

/// Returns the leaves of each node's translated center, in Z-order. Each node is `SIDE` leaves
/// wide.
fn shift_leaves<const SIDE: usize>(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    nodes: &[NodeId],
    heading: impl Fn(&Store, usize) -> Heading,
) -> Interruptible<IdList> {
    let leaves_per_center = SIDE * SIDE / 4;
    // `keys` takes the cells of the leaf at each position of the returned list. A position that is
    // skipped gets the empty leaf.
    worker.intern_leaves(leaves_per_center * nodes.len(), |store, keys| {
        for (index, &id) in nodes.iter().enumerate() {
            let start = leaves_per_center * index;
            let grid = descendant_grid::<SIDE>(store, level, id);
            // This is the top-left corner, in cells, of the square that moves into the center.
            let (x, y) = source_corner(heading(store, index));
            let (left, top) = (x << (level - SIXTEENTH_DEPTH), y << (level - SIXTEENTH_DEPTH));
            for leaf in 0..leaves_per_center {
                let (column, row) = z_order_position(leaf);
                let source = quadrants_at(&grid, left / LEAF_SIDE + column, top / LEAF_SIDE + row);
                if source != [EMPTY; 4] {
                    keys.put(
                        start + leaf,
                        bit_leaf::cut_out(store, source, left % LEAF_SIDE, top % LEAF_SIDE),
                    );
                }
            }
        }
    })
}

/// Returns each node's translated center as 4x4 smaller nodes, in Z-order.
fn regroup_subnodes(
    worker: &mut JumpWorker<'_, '_>,
    level: u32,
    nodes: &[NodeId],
    heading: impl Fn(&Store, usize) -> Heading,
) -> Interruptible<IdList> {
    worker.intern_nodes(level - EIGHTH_DEPTH, 16 * nodes.len(), |store, keys| {
        let entries = store.nodes(level - EIGHTH_DEPTH);
        for (index, &id) in nodes.iter().enumerate() {
            let start = 16 * index;
            let eighths = descendant_grid::<8>(store, level, id);
            let (left, top) = source_corner(heading(store, index));
            // `eighths` is a grid of 8 by 8 nodes, and the square that moves into the center lies
            // within 5 by 5 of them. Split those into a grid of sixteenths.
            let mut grid = [[EMPTY; 10]; 10];
            for (row, parts) in eighths[top / 2..][..5].iter().enumerate() {
                for (column, &part) in parts[left / 2..][..5].iter().enumerate() {
                    put_quadrants(&mut grid, column, row, entries[part as usize].quadrants());
                }
            }
            // The square starts 0 or 1 sixteenths into the grid. Each part of it is 2x2 sixteenths.
            for part in 0..16 {
                let (column, row) = z_order_position(part);
                let key = quadrants_at(&grid, left % 2 + 2 * column, top % 2 + 2 * row);
                keys.put(start + part, key);
            }
        }
    })
}

/// Returns the index in [`HEADINGS`] of a node's heading. The node must be known to have one.
#[inline(always)]
pub(super) fn heading_of(store: &Store, level: u32, id: NodeId) -> usize {
    let heading = detect::motions(store, level)(id).and_then(Motion::heading_of);
    heading.expect("only a node with a heading is translated")
}

/// Returns the top-left corner of the square that moves into the center, in sixteenths of the
/// node's side. The center's own corner is at (4, 4).
#[inline(always)]
fn source_corner(heading: Heading) -> (usize, usize) {
    ((4 - heading.dx) as usize, (4 - heading.dy) as usize)
}

/// Returns the column and the row of `index` in Z-order, on a grid of up to 4x4. In that order,
/// each four consecutive nodes are the quadrants of a larger one.
#[inline(always)]
fn z_order_position(index: usize) -> (usize, usize) {
    // The even bits of `index` make the column, and the odd bits make the row.
    ((index & 1) | ((index >> 1) & 2), ((index >> 1) & 1) | ((index >> 2) & 2))
}

/// Splits a node of `level` into `SIDE` by `SIDE` descendants, indexed by row and then column.
#[inline(always)]
fn descendant_grid<const SIDE: usize>(
    store: &Store,
    level: u32,
    id: NodeId,
) -> [[NodeId; SIDE]; SIDE] {
    let mut grid = [[EMPTY; SIDE]; SIDE];
    grid[0][0] = id;
    for depth in 0..SIDE.ilog2() {
        let entries = store.nodes(level - depth);
        // Going backward ensures that no node is overwritten before it is read.
        for row in (0..1 << depth).rev() {
            for column in (0..1 << depth).rev() {
                let quadrants = entries[grid[row][column] as usize].quadrants();
                put_quadrants(&mut grid, column, row, quadrants);
            }
        }
    }
    grid
}

/// Writes four quadrants into `grid`. `column` and `row` are the position of their parent, in a
/// grid of half the resolution.
#[inline(always)]
fn put_quadrants<const SIDE: usize>(
    grid: &mut [[NodeId; SIDE]; SIDE],
    column: usize,
    row: usize,
    quadrants: Quadrants,
) {
    grid[2 * row][2 * column..][..2].copy_from_slice(&quadrants[..2]);
    grid[2 * row + 1][2 * column..][..2].copy_from_slice(&quadrants[2..]);
}

/// Returns the 2x2 nodes of `grid` whose top-left one is at `column` and `row`.
#[inline(always)]
fn quadrants_at<const SIDE: usize>(
    grid: &[[NodeId; SIDE]; SIDE],
    column: usize,
    row: usize,
) -> Quadrants {
    let (upper, lower) = (&grid[row][column..][..2], &grid[row + 1][column..][..2]);
    [upper[0], upper[1], lower[0], lower[1]]
}
