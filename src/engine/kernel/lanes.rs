//! The vector operations that the kernel needs, as a trait that each instruction set implements.
//!
//! A vector has four or eight 64-bit *lanes*. Each lane holds a row of 64 cells, with the westmost
//! cell in bit 0. A *group* is four consecutive lanes, which is the size of a [`Band`].

use bytemuck::{Pod, Zeroable};

use super::counting::{BitCount, Life, SquareSum, step_by_counting};
use super::look_up::RuleBytes;
use crate::pattern::states::occupied;

/// The number of lanes in the widest vector.
pub(crate) const MAX_LANES: usize = 8;

/// Four rows of 64 cells in memory. Bit 0 is the leftmost cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Band(pub(crate) [u64; 4]);

/// A computation that is generic over the vector type. [`Isa::run`](super::Isa::run) runs it with
/// the vectors of the chosen instruction set.
pub(crate) trait KernelJob {
    type Output;

    /// Implementations must be `#[inline(always)]`, so that they are compiled with the CPU features
    /// that their caller enables.
    fn run<L: Lanes>(self) -> Self::Output;
}

/// A vector of 64-bit lanes, in one or two groups of four.
///
/// Every method is `#[inline(always)]`, so that it inherits its caller's CPU features.
pub(crate) trait Lanes: Pod {
    /// The number of lanes.
    const COUNT: usize = size_of::<Self>() / 8;

    /// The cost of stepping one row by [`look_up`](Self::look_up), in simple operations such as
    /// `and`.
    const LOOK_UP_COST: u32;

    /// Runs `job` with this vector type, in a function that is not inlined. A kernel is large, and
    /// compiling takes minutes if it is copied into every loop.
    fn call<J: KernelJob>(job: J) -> J::Output;

    /// Returns a vector with `word` in every lane.
    fn splat(word: u64) -> Self;
    /// Returns a vector whose group `i` is `band(i)`.
    fn from_bands(band: impl Fn(usize) -> Band) -> Self;

    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// Returns `self & !other`.
    fn and_not(self, other: Self) -> Self;
    /// Adds lane by lane, wrapping on overflow.
    fn add(self, other: Self) -> Self;
    /// Shifts each lane toward its high bits, which moves cells east. After a shift by 1, each bit
    /// holds its west neighbor.
    fn shifted_east(self, cells: u32) -> Self;
    /// Shifts each lane toward its low bits, which moves cells west. After a shift by 1, each bit
    /// holds its east neighbor.
    fn shifted_west(self, cells: u32) -> Self;
    /// Returns a vector whose lane `i` is lane `i - 1` of this one. The first lane is unspecified.
    fn previous_lanes(self) -> Self;
    /// Returns a vector whose lane `i` is lane `i + 1` of this one. The last lane is unspecified.
    fn next_lanes(self) -> Self;
    /// Transposes each group: lane `i` of vector `j` trades places with lane `j` of vector `i`.
    fn transpose(vectors: [Self; 4]) -> [Self; 4];
    /// Replaces each byte `b` by `table[b]` if `b < 16`, and otherwise by 0.
    fn shuffle(self, table: &[u8; 16]) -> Self;
    /// Advances all but the first and last of `rows` by one generation of any rule. Calls
    /// [`step_by_look_up`](super::look_up::step_by_look_up) with the fastest kind of table that the
    /// CPU supports.
    fn look_up(rows: &mut [Self], rule: &RuleBytes);

    #[inline(always)]
    fn lanes(&self) -> &[u64] {
        bytemuck::must_cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [u64] {
        bytemuck::must_cast_slice_mut(std::slice::from_mut(self))
    }

    /// Returns the vector's groups.
    #[inline(always)]
    fn bands(&self) -> &[Band] {
        bytemuck::must_cast_slice(std::slice::from_ref(self))
    }

    /// Returns a bit mask of the vector's nonzero bytes, in their order in memory.
    #[inline(always)]
    fn nonzero_bytes(self) -> u64 {
        // `occupied` takes 64 bytes, so a vector with one group is padded with zeros.
        let second = self.bands().get(1).copied().unwrap_or_default();
        occupied(&bytemuck::must_cast([self.bands()[0], second]))
    }

    /// Returns a vector in which lane `i` of each group is the `or` of that group's four lanes in
    /// `vectors[i]`.
    #[inline(always)]
    fn union_of_rows(vectors: [Self; 4]) -> Self {
        let [a, b, c, d] = Self::transpose(vectors);
        a.or(b).or(c.or(d))
    }

    // AVX-512 overrides the remaining methods. It can do each in fewer instructions, which the
    // optimizer does not reliably find by itself.

    /// Returns `self ^ (mask & other)`.
    #[inline(always)]
    fn xor_where(self, mask: Self, other: Self) -> Self {
        self.xor(mask.and(other))
    }

    /// Counts the live cells among each cell and its west and east neighbors. Returns the ones bit
    /// and the twos bit of each count. The counts at the two ends of a row are not valid.
    #[inline(always)]
    fn row_sum(self) -> [Self; 2] {
        // Whether each cell differs from its west neighbor, and from its east neighbor.
        let unlike_west = self.xor(self.shifted_east(1));
        let unlike_east = unlike_west.shifted_west(1);
        // The ones bit is the xor of all three cells. The twos bit is their majority, which is the
        // cell itself unless it differs from both neighbors.
        [unlike_east.xor(self.shifted_east(1)), self.xor(unlike_west.and(unlike_east))]
    }

    /// Counts the set bits at each position of three vectors, `[first, middle, last]`. The second
    /// argument must be `[first ^ middle, middle ^ last]`. The caller passes those in because it
    /// can use each for two counts.
    #[inline(always)]
    fn count_bits(
        [_, _, last]: [Self; 3],
        [unlike_first, unlike_last]: [Self; 2],
    ) -> BitCount<Self> {
        BitCount { odd: unlike_first.xor(last), mixed: unlike_first.or(unlike_last) }
    }

    /// Returns the next state under Life. A cell lives if its 3x3 square has three live cells, or
    /// four including the cell itself.
    #[inline(always)]
    fn life(SquareSum { ones, twos }: SquareSum<Self>, center: Self) -> Self {
        // The total is `ones + 2 * twos`, where each is a count from 0 to 3: `odd` is set for 1 or
        // 3, and `mixed` for 1 or 2. The total is three or four if `ones` is 3 and `twos` is 0, if
        // `ones` is 1 or 2 and `twos` is 1, or if `ones` is 0 and `twos` is 2.
        let three_or_four =
            twos.mixed.xor(ones.odd.and_not(ones.mixed)).and_not(twos.odd.xor(ones.mixed));
        // Of those two totals, only three is odd.
        three_or_four.and(ones.odd.or(center))
    }

    /// Returns the next generation under Life of the middle one of three rows. It suits scattered
    /// rows, which cannot share their sums.
    #[inline(always)]
    fn row_of_life(rows: [Self; 3]) -> Self {
        Self::life(SquareSum::of_rows(rows), rows[1])
    }

    /// Advances all but the first and last of an even number of rows by one generation of Life. A
    /// rule with [exceptions](super::exceptions) cannot use this, because it needs the
    /// [`SquareSum`]s, and an instruction set that overrides this method may not compute them.
    #[inline(always)]
    fn generation_of_life(rows: &mut [Self]) {
        step_by_counting(rows, Life);
    }
}
