//! The few vector operations that the kernel needs.

use super::circuit::Circuit;

/// Eight rows of 64 cells in memory, on a cache line of their own. Bit 0 is the leftmost cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Words(pub(crate) [u64; 8]);

/// Work that can be done with any [`Lanes`].
pub(crate) trait Job {
    type Output;

    /// Implementations must be `#[inline(always)]`, to inherit the CPU's features.
    fn run<L: Lanes>(self) -> Self::Output;
}

/// Eight 64-bit lanes in registers.
///
/// Every method is `#[inline(always)]`, so that it inherits its caller's CPU features.
pub(crate) trait Lanes: Copy {
    /// Whether a whole window fits in registers, with room to work.
    const HOLDS_A_WINDOW: bool = false;

    /// Runs `job` with these lanes, in a function of its own. A kernel is large, and takes the
    /// compiler minutes if it is copied into every loop.
    fn call<J: Job>(job: J) -> J::Output;

    fn load(words: &Words) -> Self;
    fn store(self) -> Words;
    fn splat(word: u64) -> Self;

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
    /// Lane `i` takes lane `i - 1`. Lane 0 takes anything.
    fn previous_lanes(self) -> Self;
    /// Lane `i` takes lane `i + 1`. Lane 7 takes anything.
    fn next_lanes(self) -> Self;
    /// Lane `i` of vector `j` trades places with lane `j` of vector `i`.
    fn transpose(vectors: [Self; 8]) -> [Self; 8];
    /// The number of ones in each lane.
    fn count_ones(self) -> Self;
    /// Whether any bit is set in both.
    fn intersects(self, other: Self) -> bool;

    // AVX-512 does each of the next few in one instruction or three, and the optimizer does not
    // reliably find that by itself.

    #[inline(always)]
    fn xor3(a: Self, b: Self, c: Self) -> Self {
        a.xor(b).xor(c)
    }

    #[inline(always)]
    fn majority(a: Self, b: Self, c: Self) -> Self {
        a.and(b).or(a.xor(b).and(c))
    }

    /// Bit by bit, `if self { one } else { zero }`.
    #[inline(always)]
    fn select(self, one: Self, zero: Self) -> Self {
        zero.xor(self.and(one.xor(zero)))
    }

    /// Life's verdict: the 3x3 square holds three cells, or four of which the center is one.
    #[inline(always)]
    fn life(sum: Sum<Self>, center: Self) -> Self {
        // Three is a one and an odd number of pairs, and four is neither.
        let out_of_step = Self::xor3(sum.carry, sum.twos, sum.ones);
        let one_or_two_pairs = sum.carry.or(sum.twos).xor(sum.fours);
        one_or_two_pairs.and(sum.ones.or(center)).and_not(out_of_step)
    }

    /// The next state of the middle of each three consecutive `rows`, under any rule at all.
    #[inline(always)]
    fn look_up(rows: &[Self; 10], circuit: &Circuit) -> [Self; 8] {
        circuit.evaluate(rows)
    }
}

/// The live cells of each 3x3 square: `ones + 2 * carry + 2 * twos + 4 * fours`.
#[derive(Clone, Copy)]
pub(crate) struct Sum<L> {
    pub(super) ones: L,
    pub(super) carry: L,
    pub(super) twos: L,
    pub(super) fours: L,
}

impl<L: Lanes> Sum<L> {
    /// Adds the ones and twos of three rows. Two sums with the same `a` and `b` share some work.
    #[inline(always)]
    pub(super) fn of(a: [L; 2], b: [L; 2], c: [L; 2]) -> Self {
        Self {
            ones: L::xor3(a[0], b[0], c[0]),
            carry: L::majority(a[0], b[0], c[0]),
            twos: L::xor3(a[1], b[1], c[1]),
            fours: L::majority(a[1], b[1], c[1]),
        }
    }
}
