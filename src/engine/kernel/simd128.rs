//! Implements the kernel's vector operations, [`Lanes`], with WebAssembly's SIMD128. A vector is
//! two `v128` values, which make four 64-bit lanes. Each lane holds a row of 64 cells.

use std::arch::wasm32::*;

use super::four;
use super::lanes::{Band, KernelJob, Lanes};
use super::look_up::{ByteTable, RuleBytes, SINGLE_BITS, step_by_look_up};

/// Four lanes, two in each `v128`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub(super) struct Vector([v128; 2]);

/// Builds a vector by evaluating an expression for each of its two halves.
macro_rules! halves {
    (|$i:pat_param| $call:expr) => {
        halves!(@each $i, $call, 0 1)
    };
    (@each $i:pat_param, $call:expr, $($half:literal)*) => {
        Vector([$({ let $i = $half; $call }),*])
    };
}

/// Defines [`Lanes`] methods whose bodies are each one use of `halves!`.
macro_rules! by_halves {
    ($(fn $name:ident($($parameter:tt)*) = |$i:pat_param| $call:expr;)*) => {$(
        #[inline(always)]
        fn $name($($parameter)*) -> Self {
            halves!(|$i| $call)
        }
    )*};
}

impl Lanes for Vector {
    // The cost of `look_up` for one row, counted in simple operations such as `and`. The figure was
    // not measured: it is copied from AVX2, whose lookup uses the same operations.
    const LOOK_UP_COST: u32 = 150;

    #[inline(never)]
    fn call<J: KernelJob>(job: J) -> J::Output {
        job.run::<Self>()
    }

    #[inline(always)]
    fn from_bands(band: impl Fn(usize) -> Band) -> Self {
        // A band is four rows, so a vector's four lanes hold exactly one.
        bytemuck::must_cast(band(0))
    }

    by_halves! {
        fn splat(word: u64) = |_| u64x2_splat(word);
        fn and(self, other: Self) = |i| v128_and(self.0[i], other.0[i]);
        fn or(self, other: Self) = |i| v128_or(self.0[i], other.0[i]);
        fn xor(self, other: Self) = |i| v128_xor(self.0[i], other.0[i]);
        fn and_not(self, other: Self) = |i| v128_andnot(self.0[i], other.0[i]);
        fn add(self, other: Self) = |i| u64x2_add(self.0[i], other.0[i]);
        fn shifted_east(self, cells: u32) = |i| u64x2_shl(self.0[i], cells);
        fn shifted_west(self, cells: u32) = |i| u64x2_shr(self.0[i], cells);
        fn previous_lanes(self) = |i| u64x2_shuffle::<1, 2>(self.0[1 - i], self.0[i]);
        fn next_lanes(self) = |i| u64x2_shuffle::<1, 2>(self.0[i], self.0[1 - i]);
        fn shuffle(self, table: &[u8; 16]) = |i| u8x16_swizzle(bytemuck::must_cast(*table), self.0[i]);
    }

    #[inline(always)]
    fn transpose(vectors: [Self; 4]) -> [Self; 4] {
        four!(lane => halves!(|i| {
            let (a, b) = (vectors[2 * i].0[lane / 2], vectors[2 * i + 1].0[lane / 2]);
            if lane & 1 == 0 { u64x2_shuffle::<0, 2>(a, b) } else { u64x2_shuffle::<1, 3>(a, b) }
        }))
    }

    #[inline(always)]
    fn look_up(rows: &mut [Self], rule: &RuleBytes) {
        step_by_look_up(rows, &SwizzleTable(bytemuck::cast(rule.0)));
    }
}

/// A rule's table as four tables of 16 bytes. A swizzle gives zero for an index of 16 or more, so
/// each index finds its byte in exactly one of them.
struct SwizzleTable([v128; 4]);

impl ByteTable<Vector> for SwizzleTable {
    #[inline(always)]
    fn shift_in(&self, earlier_results: Vector, index: Vector, bit_index: Vector) -> Vector {
        // The xor clears the top bits of an index only in the quarter that holds its byte. In the
        // other quarters the index becomes 16 or more, so the swizzle gives zero.
        let [a, b, c, d] = four!(quarter => halves!(|i| {
            u8x16_swizzle(self.0[quarter], v128_xor(index.0[i], u8x16_splat(16 * quarter as u8)))
        }));
        let results = a.or(b).or(c.or(d));
        halves!(|i| {
            let bit = u8x16_swizzle(u64x2_splat(SINGLE_BITS), bit_index.0[i]);
            // Averaging with 0 or 255, rounded up, halves each byte and sets its top bit if the
            // cell lives.
            u8x16_avgr(earlier_results.0[i], u8x16_eq(v128_and(results.0[i], bit), bit))
        })
    }
}
