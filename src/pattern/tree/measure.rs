//! Exact population and bounds, at a cost that follows the nodes.

use num_bigint::{BigInt, BigUint};

use super::{LEAF_LEVEL, NodeId, Quadtree, Quarters, Tree};
use crate::base::{Bounds, Coordinate, Count, HashMap};

impl Tree {
    pub(crate) fn population(&self) -> Count {
        self.total(self.leaves.iter().map(|bits| bits.count_ones().into()).collect())
    }

    /// The sum of each leaf's value, once for each place where it lies.
    pub(crate) fn total(&self, values: Vec<u64>) -> Count {
        total(values, &self.levels)
    }
}

/// The number of cells in any quadtree.
pub(crate) fn population<Q: Quadtree>(tree: &Q) -> Count {
    let Some((root_level, root)) = tree.root() else { return Count::ZERO };
    // Level by level from the top, each square is numbered by when it was first met.
    let (mut squares, mut levels) = (vec![Some(root)], Vec::<Vec<Quarters>>::new());
    for level in (LEAF_LEVEL + 1..=root_level).rev() {
        let (mut below, mut numbers) = (Vec::new(), HashMap::default());
        let mut number = |square| {
            *numbers.entry(square).or_insert_with(|| {
                below.push(square);
                below.len() as NodeId - 1
            })
        };
        let quarters = |square: &Option<_>| square.map_or([None; 4], |it| tree.quarters(level, it));
        levels.push(squares.iter().map(|square| quarters(square).map(&mut number)).collect());
        squares = below;
    }
    levels.reverse();
    let cells = |leaf: Option<_>| leaf.map_or(0, |leaf| tree.bits(leaf).count_ones().into());
    total(squares.into_iter().map(cells).collect(), &levels)
}

/// Adds `values` up through `levels` of nodes, which number their quarters in the level below, and
/// returns the last node's sum.
///
/// A deep tree's sums have thousands of digits, too many to hold for every node. So each pass finds
/// the next 64 bits of them all, and keeps only the carries.
pub(crate) fn total(mut values: Vec<u64>, levels: &[Vec<Quarters>]) -> Count {
    let (width, mut carries) = (values.len(), vec![Vec::new(); levels.len()]);
    let mut bytes = Vec::new();
    loop {
        let mut has_carried = false;
        for (nodes, carries) in levels.iter().zip(&mut carries) {
            carries.resize(nodes.len(), 0u8);
            let sums = nodes.iter().zip(carries).map(|(quarters, carry)| {
                let parts = quarters.iter().map(|&id| u128::from(values[id as usize]));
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
        values = vec![0; width];
    }
}

/// One side of a square.
struct Side {
    /// The two quarters that touch it. The others are 3 less these.
    near: [usize; 2],
    /// The number of empty lines between it and the first cell of a leaf.
    gap: fn(u64) -> u32,
}

/// The columns of a leaf that have a cell.
fn columns(bits: u64) -> u8 {
    bits.to_le_bytes().into_iter().fold(0, |columns, row| columns | row)
}

const LEFT: Side = Side { near: [0, 2], gap: |bits| columns(bits).trailing_zeros() };
const RIGHT: Side = Side { near: [1, 3], gap: |bits| columns(bits).leading_zeros() };
const TOP: Side = Side { near: [0, 1], gap: |bits| bits.trailing_zeros() / 8 };
const BOTTOM: Side = Side { near: [2, 3], gap: |bits| bits.leading_zeros() / 8 };

pub(crate) fn bounds(tree: &impl Quadtree) -> Option<Bounds> {
    let (level, root) = tree.root()?;
    let [left, right, top, bottom] =
        [LEFT, RIGHT, TOP, BOTTOM].map(|side| gap(tree, level, root, &side));
    let (side, half) = (BigUint::from(1u8) << level, BigInt::from(1) << (level - 1));
    Some(Bounds {
        width: Count(&side - &left - right),
        height: Count(&side - &top - bottom),
        x: Coordinate(BigInt::from(left) - &half),
        y: Coordinate(BigInt::from(top) - &half + 1),
    })
}

/// The number of empty lines between one side of the root and its first cell.
fn gap<Q: Quadtree>(tree: &Q, root_level: u32, root: Q::Node, side: &Side) -> BigUint {
    let mut gap = BigUint::ZERO;
    // The distinct nodes of this level that are nearest to the side.
    let mut front = vec![root];
    for level in (LEAF_LEVEL + 1..=root_level).rev() {
        let halves = |which: [usize; 2]| -> Vec<Q::Node> {
            let pairs = front
                .iter()
                .map(|&node| tree.quarters(level, node))
                .map(|four| which.map(|i| four[i]));
            pairs.flatten().flatten().collect()
        };
        let mut nearest = halves(side.near);
        if nearest.is_empty() {
            gap.set_bit((level - 1).into(), true);
            nearest = halves(side.near.map(|index| 3 - index));
        }
        nearest.sort_unstable();
        nearest.dedup();
        front = nearest;
    }
    gap + (side.gap)(front.into_iter().fold(0, |bits, leaf| bits | tree.bits(leaf)))
}
