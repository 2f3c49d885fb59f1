//! The few vector operations that the kernel needs.

use bytemuck::{Pod, Zeroable};

use super::counting::{Life, Sum, Tally, by_counting};
use super::look_up::RuleBytes;
use crate::pattern::states::occupied;

/// The lanes of the widest vector.
pub(crate) const MOST_LANES: usize = 8;

/// Four rows of 64 cells in memory. Bit 0 is the leftmost cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Band(pub(crate) [u64; 4]);

/// Work that can be done with any [`Lanes`].
pub(crate) trait Job {
    type Output;

    /// Implementations must be `#[inline(always)]`, to inherit the CPU's features.
    fn run<L: Lanes>(self) -> Self::Output;
}

/// 64-bit lanes in registers: one group of four, or two.
///
/// Every method is `#[inline(always)]`, so that it inherits its caller's CPU features.
pub(crate) trait Lanes: Pod {
    const COUNT: usize = size_of::<Self>() / 8;

    /// What a row costs by [`look_up`](Self::look_up), in operations such as `and`.
    const LOOK_UP_COST: u32;

    /// Runs `job` with these lanes, in a function of its own. A kernel is large, and takes the
    /// compiler minutes if it is copied into every loop.
    fn call<J: Job>(job: J) -> J::Output;

    fn splat(word: u64) -> Self;
    /// A band in each group of four lanes.
    fn from_bands(band: impl Fn(usize) -> Band) -> Self;

    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// `self & !other`.
    fn and_not(self, other: Self) -> Self;
    /// Wraps.
    fn add(self, other: Self) -> Self;
    /// Shifts each lane towards its high bits, which moves cells east.
    fn east(self, cells: u32) -> Self;
    /// Shifts each lane towards its low bits, which moves cells west.
    fn west(self, cells: u32) -> Self;
    /// Lane `i` takes lane `i - 1`. The first takes anything.
    fn previous_lanes(self) -> Self;
    /// Lane `i` takes lane `i + 1`. The last takes anything.
    fn next_lanes(self) -> Self;
    /// In each group, lane `i` of vector `j` trades places with lane `j` of vector `i`.
    fn transpose(vectors: [Self; 4]) -> [Self; 4];
    /// Each byte below 16 takes that entry of `table`, and any other becomes 0.
    fn shuffle(self, table: &[u8; 16]) -> Self;
    /// Calls [`in_rounds`](super::look_up::in_rounds) with the best table that the CPU has.
    fn look_up(rows: &mut [Self], rule: &RuleBytes);

    #[inline(always)]
    fn lanes(&self) -> &[u64] {
        bytemuck::must_cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [u64] {
        bytemuck::must_cast_slice_mut(std::slice::from_mut(self))
    }

    #[inline(always)]
    fn bands(&self) -> &[Band] {
        bytemuck::must_cast_slice(std::slice::from_ref(self))
    }

    /// Which of the bytes in memory are not 0, a bit each.
    #[inline(always)]
    fn nonzero_bytes(self) -> u64 {
        let second = self.bands().get(1).copied().unwrap_or_default();
        occupied(&bytemuck::must_cast([self.bands()[0], second]))
    }

    /// In each group, lane `i` is the `or` of the four lanes of vector `i`.
    #[inline(always)]
    fn union_of_rows(vectors: [Self; 4]) -> Self {
        let [a, b, c, d] = Self::transpose(vectors);
        a.or(b).or(c.or(d))
    }

    // AVX-512 does each of the rest in fewer instructions, and the optimizer does not reliably find
    // that by itself.

    /// `self ^ (mask & other)`.
    #[inline(always)]
    fn xor_where(self, mask: Self, other: Self) -> Self {
        self.xor(mask.and(other))
    }

    /// For each cell, the ones and twos of the count of itself and its two sides.
    #[inline(always)]
    fn row_sum(self) -> [Self; 2] {
        let unlike_west = self.xor(self.east(1));
        let unlike_east = unlike_west.west(1);
        [unlike_east.xor(self.east(1)), self.xor(unlike_west.and(unlike_east))]
    }

    /// `changes` are the xors of the middle plane with the others. Each serves two tallies.
    #[inline(always)]
    fn tally([_, _, below]: [Self; 3], changes: [Self; 2]) -> Tally<Self> {
        Tally { odd: changes[0].xor(below), mixed: changes[0].or(changes[1]) }
    }

    /// Life's verdict: the 3x3 square holds three cells, or four of which the center is one.
    #[inline(always)]
    fn life(Sum { ones, twos }: Sum<Self>, center: Self) -> Self {
        // Three or four is 3 ones alone, 1 or 2 ones and a two, or 2 twos alone.
        let three_or_four =
            twos.mixed.xor(ones.odd.and_not(ones.mixed)).and_not(twos.odd.xor(ones.mixed));
        three_or_four.and(ones.odd.or(center))
    }

    /// The next generation under Life of the middle one of three rows, when no other row needs their sums.
    #[inline(always)]
    fn row_of_life(rows: [Self; 3]) -> Self {
        Self::life(Sum::of_rows(rows), rows[1])
    }

    /// Advances all but the first and last of an even number of rows, when nothing else needs their sums.
    #[inline(always)]
    fn generation_of_life(rows: &mut [Self]) {
        by_counting(rows, Life);
    }
}
