//! Where the edges of pixels cross the tree's squares.

use num_bigint::{BigInt, BigUint};

use crate::pattern::tree::LEAF_LEVEL;

/// Which of the two by two pixels that a square overlaps have its cells. Bit `2 * row + column`.
pub(super) type Parts = u8;

/// Where a square of a pixel's size passes into the next pixel, along one axis.
pub(super) struct Cut {
    /// The number of its cells before that, or 0 if it lies within one pixel.
    offset: BigUint,
    /// Below this level, the cut runs between squares.
    lowest_level: u64,
}

impl Cut {
    pub(super) fn new(start: &BigInt, scale: u32, level: u32) -> Self {
        let to_next_pixel = (-start & ((BigInt::from(1) << scale) - 1u8)).into_parts().1;
        let offset =
            if to_next_pixel.bits() > level.into() { BigUint::ZERO } else { to_next_pixel };
        Self { lowest_level: offset.trailing_zeros().map_or(u64::MAX, |zeros| zeros + 1), offset }
    }

    /// Where a whole square of a pixel's size lies.
    #[inline]
    pub(super) fn place(&self) -> SideOfCut {
        if self.lowest_level == u64::MAX { SideOfCut::Before } else { SideOfCut::Across }
    }

    /// Where one half of a square at `place` lies.
    #[inline]
    pub(super) fn place_of(&self, half: usize, place: SideOfCut, level: u32) -> SideOfCut {
        if place != SideOfCut::Across {
            return place;
        }
        match (half == 1, self.offset.bit((level - 1).into())) {
            (false, true) => SideOfCut::Before,
            (true, false) => SideOfCut::After,
            _ if self.lowest_level < level.into() => SideOfCut::Across,
            _ => SideOfCut::After,
        }
    }

    /// The offset within a leaf.
    #[inline]
    pub(super) fn low_bits(&self) -> u32 {
        self.offset.iter_u32_digits().next().unwrap_or(0) % 8
    }

    /// How many cells into its first pixel a leaf starts, if it is no smaller than a pixel of this `scale`.
    pub(super) fn inset(&self, scale: u32) -> u32 {
        self.low_bits().wrapping_neg() % (1 << scale.min(LEAF_LEVEL))
    }
}

/// Where a square lies, beside a [`Cut`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum SideOfCut {
    Before,
    Across,
    After,
}

impl SideOfCut {
    /// All the parts that a square at these places could have cells in.
    #[inline]
    pub(super) fn parts([x, y]: [Self; 2]) -> Parts {
        [0b0101, 0b1111, 0b1010][x as usize] & [0b0011, 0b1111, 0b1100][y as usize]
    }
}

/// Where each quarter of a square at `places` lies.
#[inline]
pub(super) fn quarter_places(
    cuts: &[Cut; 2],
    level: u32,
    places: [SideOfCut; 2],
) -> [[SideOfCut; 2]; 4] {
    let [[west, east], [north, south]] =
        [0, 1].map(|axis| [0, 1].map(|half| cuts[axis].place_of(half, places[axis], level)));
    [[west, north], [east, north], [west, south], [east, south]]
}

/// The cells of a leaf at `places` that are in each part.
#[inline]
pub(super) fn leaf_masks(cuts: &[Cut; 2], places: [SideOfCut; 2]) -> [u64; 4] {
    let [columns, rows] = [0, 1].map(|axis| match places[axis] {
        SideOfCut::Before => 8,
        SideOfCut::Across => cuts[axis].low_bits(),
        SideOfCut::After => 0,
    });
    let west = ((1 << columns) - 1) * 0x0101_0101_0101_0101u64;
    let north = ((1u128 << (8 * rows)) - 1) as u64;
    [west & north, !west & north, west & !north, !west & !north]
}

#[inline]
pub(super) fn leaf_parts(bits: u64, masks: [u64; 4]) -> Parts {
    (0..4).map(|part| Parts::from(bits & masks[part] != 0) << part).sum()
}

/// The values of the parts of a square at these places, given those that it has across both cuts. `join` makes
/// one value of two, and `none` is that of a part with no cells.
#[inline]
pub(super) fn moved<T: Copy>(
    [nw, ne, sw, se]: [T; 4],
    [x, y]: [SideOfCut; 2],
    none: T,
    join: impl Fn(T, T) -> T,
) -> [T; 4] {
    let along = |first: T, second: T, place| match place {
        SideOfCut::Before => (join(first, second), none),
        SideOfCut::Across => (first, second),
        SideOfCut::After => (none, join(first, second)),
    };
    let ((nw, ne), (sw, se)) = (along(nw, ne, x), along(sw, se, x));
    let ((nw, sw), (ne, se)) = (along(nw, sw, y), along(ne, se, y));
    [nw, ne, sw, se]
}
