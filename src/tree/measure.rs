//! Exact population and bounds, at a cost that follows the nodes.

use num_bigint::{BigInt, BigUint};

use super::{LEAF_LEVEL, Quadtree, Tree};
use crate::count::{Coordinate, Count};
use crate::geometry::Bounds;

impl Tree {
    pub(crate) fn population(&self) -> Count {
        if self.root_level() < u64::BITS / 2 {
            self.fold(|bits| u64::from(bits.count_ones()), |_, quarters| quarters.into_iter().sum())
                .into()
        } else if self.root_level() < u128::BITS / 2 {
            self.fold(
                |bits| u128::from(bits.count_ones()),
                |_, quarters| quarters.into_iter().sum(),
            )
            .into()
        } else {
            Count(self.fold(
                |bits| BigUint::from(bits.count_ones()),
                |_, quarters| quarters.into_iter().sum(),
            ))
        }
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
