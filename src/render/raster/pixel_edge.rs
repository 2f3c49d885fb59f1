//! The geometry of pixel edges that cross the squares of a quadtree.
//!
//! A pixel-sized square is crossed by at most one vertical and one horizontal pixel edge. They
//! divide it into four *parts*, one for each pixel that it overlaps: northwest, northeast,
//! southwest and southeast. The parent module has a drawing. Each smaller square inside it lies
//! before, across or after each edge. A square of *level* n is 2^n cells wide, and a leaf is 8x8.

use num_bigint::{BigInt, BigUint};

use crate::pattern::tree::LEAF_LEVEL;

/// A set of parts, usually those that contain live cells. A part is the bit `2 * row + column`.
pub(super) type PartMask = u8;

/// The position of the pixel edge that crosses a pixel-sized square, along one axis.
pub(super) struct PixelEdge {
    /// The number of the square's cells before the edge, or 0 if no edge crosses the square.
    offset: BigUint,
    /// The lowest level whose squares the edge can cross. At lower levels it runs between squares.
    /// It is `u64::MAX` if there is no edge.
    lowest_level: u64,
}

impl PixelEdge {
    /// Finds the edge for a square of `level` that starts `start` cells after the viewport's first
    /// cell, where a pixel is 2^`scale` cells wide. The square need not be pixel-sized. If it is
    /// larger, the result holds for every pixel-sized square inside it.
    pub(super) fn new(start: &BigInt, scale: u32, level: u32) -> Self {
        // The distance to the next pixel edge is `-start` modulo the width of a pixel, so it is
        // never negative.
        let (_sign, to_next_pixel) = (-start & ((BigInt::from(1) << scale) - 1u8)).into_parts();
        // A square that is smaller than a pixel may end before the next edge.
        let offset =
            if to_next_pixel.bits() > level.into() { BigUint::ZERO } else { to_next_pixel };
        // An offset that is a multiple of 2^n lies between the squares of level n.
        let lowest_level = offset.trailing_zeros().map_or(u64::MAX, |zeros| zeros + 1);
        Self { offset, lowest_level }
    }

    /// Returns where a whole pixel-sized square lies: across the edge if there is one.
    #[inline]
    pub(super) fn side(&self) -> EdgeSide {
        if self.lowest_level == u64::MAX { EdgeSide::Before } else { EdgeSide::Across }
    }

    /// Returns where the first (0) or second (1) `half` of a square lies, given that the square is
    /// of `level` and lies at `side`.
    #[inline]
    pub(super) fn side_of_half(&self, half: usize, side: EdgeSide, level: u32) -> EdgeSide {
        if side != EdgeSide::Across {
            return side;
        }
        let is_second_half = half == 1;
        let is_edge_at_or_past_middle = self.offset.bit((level - 1).into());
        match (is_second_half, is_edge_at_or_past_middle) {
            (false, true) => EdgeSide::Before,
            (true, false) => EdgeSide::After,
            // The edge is inside this half.
            _ if self.lowest_level < level.into() => EdgeSide::Across,
            // The edge runs along the start of this half.
            _ => EdgeSide::After,
        }
    }

    /// Returns the edge's offset within a leaf, in cells.
    #[inline]
    pub(super) fn offset_in_leaf(&self) -> u32 {
        // An offset of zero has no digits.
        self.offset.iter_u32_digits().next().unwrap_or(0) % 8
    }

    /// Returns how many cells into its first pixel a leaf starts, where a pixel is 2^`scale` cells
    /// wide. The result is meaningful only if a leaf is at least as wide as a pixel, in which case
    /// it is the same for every leaf.
    pub(super) fn inset(&self, scale: u32) -> u32 {
        self.offset_in_leaf().wrapping_neg() % (1 << scale.min(LEAF_LEVEL))
    }
}

/// Where a square lies relative to a [`PixelEdge`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum EdgeSide {
    Before,
    Across,
    After,
}

impl EdgeSide {
    /// Returns the parts that a square overlaps, given where it lies along x and y.
    #[inline]
    pub(super) fn parts([x, y]: [Self; 2]) -> PartMask {
        // The first table selects the west parts, all parts or the east parts. The second selects
        // the north parts, all parts or the south parts.
        [0b0101, 0b1111, 0b1010][x as usize] & [0b0011, 0b1111, 0b1100][y as usize]
    }
}

/// Returns where each quadrant lies along x and y, for a square of `level` that lies at `sides`.
#[inline]
pub(super) fn quadrant_sides(
    edges: &[PixelEdge; 2],
    level: u32,
    sides: [EdgeSide; 2],
) -> [[EdgeSide; 2]; 4] {
    let [[west, east], [north, south]] =
        [0, 1].map(|axis| [0, 1].map(|half| edges[axis].side_of_half(half, sides[axis], level)));
    [[west, north], [east, north], [west, south], [east, south]]
}

/// Returns, for each part, a mask of the cells in that part, for a leaf that lies at `sides`.
#[inline]
pub(super) fn leaf_masks(edges: &[PixelEdge; 2], sides: [EdgeSide; 2]) -> [u64; 4] {
    // The number of columns and of rows that lie before the edges.
    let [columns, rows] = [0, 1].map(|axis| match sides[axis] {
        EdgeSide::Before => 8,
        EdgeSide::Across => edges[axis].offset_in_leaf(),
        EdgeSide::After => 0,
    });
    // Multiplying copies the mask of one row to all eight rows.
    let west = ((1 << columns) - 1) * 0x0101_0101_0101_0101u64;
    let north = ((1u128 << (8 * rows)) - 1) as u64;
    [west & north, !west & north, west & !north, !west & !north]
}

/// Returns the parts in which a leaf has live cells. `masks` comes from [`leaf_masks`].
#[inline]
pub(super) fn leaf_parts(bits: u64, masks: [u64; 4]) -> PartMask {
    (0..4).map(|part| PartMask::from(bits & masks[part] != 0) << part).sum()
}

/// Takes a value for each part of a square, such as a density or a state, computed as if
/// the square lay across both edges. Returns the values for where it really lies (`x` and `y`).
///
/// If the square lies entirely on one side of an edge, the values from both sides are combined with
/// `join` and go to that side. The other side gets `none`, the value of an empty part.
#[inline]
pub(super) fn parts_at_sides<T: Copy>(
    [nw, ne, sw, se]: [T; 4],
    [x, y]: [EdgeSide; 2],
    none: T,
    join: impl Fn(T, T) -> T,
) -> [T; 4] {
    let along = |first: T, second: T, side| match side {
        EdgeSide::Before => (join(first, second), none),
        EdgeSide::Across => (first, second),
        EdgeSide::After => (none, join(first, second)),
    };
    let ((nw, ne), (sw, se)) = (along(nw, ne, x), along(sw, se, x));
    let ((nw, sw), (ne, se)) = (along(nw, sw, y), along(ne, se, y));
    [nw, ne, sw, se]
}
