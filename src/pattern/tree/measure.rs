//! Computes the exact population and bounding box of a quadtree, in time proportional to its
//! distinct nodes rather than its cells. The [parent module](super) explains nodes and levels.

use num_bigint::{BigInt, BigUint};

use super::{LEAF_LEVEL, NodeId, Quadrants, Quadtree, Tree};
use crate::base::{Bounds, Coordinate, Count, HashMap};

impl Tree {
    pub(crate) fn population(&self) -> Count {
        self.total(self.leaves.iter().map(|bits| bits.count_ones().into()).collect())
    }

    /// Returns the sum of `values`, which has one value for each leaf id. A leaf that occurs many
    /// times in the tree is counted each time.
    pub(crate) fn total(&self, values: Vec<u64>) -> Count {
        total(values, &self.levels)
    }
}

/// Returns the number of live cells in any [`Quadtree`].
pub(crate) fn population<Q: Quadtree>(tree: &Q) -> Count {
    let Some((root_level, root)) = tree.root() else { return Count::ZERO };
    // Convert the tree to the form that `total` needs: from the root down, number the distinct
    // nodes of each level in the order in which they appear.
    let mut squares = vec![Some(root)];
    let mut levels = Vec::<Vec<Quadrants>>::new();
    for level in (LEAF_LEVEL + 1..=root_level).rev() {
        let mut below = Vec::new();
        let mut numbers = HashMap::default();
        let mut number = |square| {
            *numbers.entry(square).or_insert_with(|| {
                below.push(square);
                below.len() as NodeId - 1
            })
        };
        let quadrants =
            |square: &Option<_>| square.map_or([None; 4], |node| tree.quadrants(level, node));
        levels.push(squares.iter().map(|square| quadrants(square).map(&mut number)).collect());
        squares = below;
    }
    levels.reverse();
    let cells = |leaf: Option<_>| leaf.map_or(0, |leaf| tree.bits(leaf).count_ones().into());
    total(squares.into_iter().map(cells).collect(), &levels)
}

/// Sums the leaves' `values` up the tree, and returns the sum for the root, which is the last node
/// of the top level.
///
/// `levels` lists the nodes from the lowest level up. Each node holds four indexes into the level
/// below it, or into `values`.
///
/// In a deep tree the sums have thousands of digits, which is too much to store for every node. So
/// each pass computes only the next 64 bits of every sum, and keeps each node's carry for the next
/// pass.
pub(crate) fn total(mut values: Vec<u64>, levels: &[Vec<Quadrants>]) -> Count {
    let leaf_count = values.len();
    let mut carries = vec![Vec::new(); levels.len()];
    // The root's sum so far, from its lowest byte up.
    let mut bytes = Vec::new();
    loop {
        let mut has_carried = false;
        for (nodes, carries) in levels.iter().zip(&mut carries) {
            carries.resize(nodes.len(), 0u8);
            let sums = nodes.iter().zip(carries).map(|(quadrants, carry)| {
                let parts = quadrants.iter().map(|&id| u128::from(values[id as usize]));
                let sum = parts.sum::<u128>() + u128::from(*carry);
                *carry = (sum >> 64) as u8;
                has_carried |= *carry != 0;
                sum as u64
            });
            values = sums.collect();
        }
        bytes.extend(values.last().unwrap_or(&0).to_le_bytes());
        if !has_carried {
            return Count(BigUint::from_bytes_le(&bytes));
        }
        // The leaves' values have no higher bits, so later passes add up only the carries.
        values = vec![0; leaf_count];
    }
}

/// One of the four edges of a node, from which the distance to the nearest live cell is measured.
struct NodeEdge {
    /// The indexes of the two quadrants that touch this edge. Indexes 0 to 3 are NW, NE, SW and SE.
    /// The quadrant diagonally opposite `index` is `3 - index`, which gives the other two.
    near: [usize; 2],
    /// Returns the number of empty rows or columns between this edge of a leaf and its nearest live
    /// cell.
    leaf_gap: fn(u64) -> u32,
}

/// Returns a bit for each column of a leaf, set if the column has a live cell. Each byte of `bits`
/// is one row.
fn columns(bits: u64) -> u8 {
    bits.to_le_bytes().into_iter().fold(0, |columns, row| columns | row)
}

const LEFT: NodeEdge = NodeEdge { near: [0, 2], leaf_gap: |bits| columns(bits).trailing_zeros() };
const RIGHT: NodeEdge = NodeEdge { near: [1, 3], leaf_gap: |bits| columns(bits).leading_zeros() };
const TOP: NodeEdge = NodeEdge { near: [0, 1], leaf_gap: |bits| bits.trailing_zeros() / 8 };
const BOTTOM: NodeEdge = NodeEdge { near: [2, 3], leaf_gap: |bits| bits.leading_zeros() / 8 };

/// Returns the bounding box of the live cells, or `None` if there are none.
///
/// Every node that the tree reports must contain a live cell. Wrap a tree in
/// [`Pruned`](super::Pruned) if that may not hold.
pub(crate) fn bounds(tree: &impl Quadtree) -> Option<Bounds> {
    let (level, root) = tree.root()?;
    let [left_gap, right_gap, top_gap, bottom_gap] =
        [LEFT, RIGHT, TOP, BOTTOM].map(|edge| gap_from_edge(tree, level, root, &edge));
    let side = BigUint::from(1u8) << level;
    // As in macrocell files, the root's south-east quadrant starts at the cell (0, 1). So the
    // root's top-left cell is (-half, 1 - half).
    let half = BigInt::from(1) << (level - 1);
    Some(Bounds {
        width: Count(&side - &left_gap - right_gap),
        height: Count(&side - &top_gap - bottom_gap),
        x: Coordinate(BigInt::from(left_gap) - &half),
        y: Coordinate(BigInt::from(top_gap) - &half + 1),
    })
}

/// Returns the number of empty rows or columns between one edge of the root and its nearest live
/// cell.
fn gap_from_edge<Q: Quadtree>(
    tree: &Q,
    root_level: u32,
    root: Q::Node,
    edge: &NodeEdge,
) -> BigUint {
    let mut gap = BigUint::ZERO;
    // The distinct non-empty nodes of the current level that are nearest to the edge.
    let mut front = vec![root];
    for level in (LEAF_LEVEL + 1..=root_level).rev() {
        // Lists the non-empty quadrants that the nodes of `front` have at two indexes.
        let quadrants_at = |indexes: [usize; 2]| -> Vec<Q::Node> {
            let pairs = front
                .iter()
                .map(|&node| tree.quadrants(level, node))
                .map(|quadrants| indexes.map(|index| quadrants[index]));
            pairs.flatten().flatten().collect()
        };
        let mut nearest = quadrants_at(edge.near);
        if nearest.is_empty() {
            // The near halves are all empty, so the gap grows by half a node.
            gap.set_bit((level - 1).into(), true);
            nearest = quadrants_at(edge.near.map(|index| 3 - index));
        }
        nearest.sort_unstable();
        nearest.dedup();
        front = nearest;
    }
    let overlaid_leaves = front.into_iter().fold(0, |bits, leaf| bits | tree.bits(leaf));
    gap + (edge.leaf_gap)(overlaid_leaves)
}
