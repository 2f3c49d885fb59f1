//! Implements the kernel's vector operations, [`Lanes`], with ARM's NEON. A vector is two
//! registers, which make four 64-bit lanes.
#![allow(unsafe_code)]

use std::arch::aarch64::*;

use super::four;
use super::lanes::{Band, KernelJob, Lanes};
use super::look_up::{ByteTable, RuleBytes, step_by_look_up};

/// Four lanes, two in each register.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub(super) struct Vector([uint64x2_t; 2]);

/// Builds a vector by evaluating an expression for each of its two registers. The expression may
/// call intrinsics that take no pointers.
macro_rules! halves {
    (|$i:pat_param| $call:expr) => {
        // SAFETY: this file is compiled only for targets on which every CPU has NEON.
        Vector(unsafe {
            [
                {
                    let $i = 0;
                    $call
                },
                {
                    let $i = 1;
                    $call
                },
            ]
        })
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
    // The cost of `look_up` for one row, in simple operations such as `and`.
    const LOOK_UP_COST: u32 = 80;

    #[inline(never)]
    fn call<J: KernelJob>(job: J) -> J::Output {
        job.run::<Self>()
    }

    #[inline(always)]
    fn from_bands(band: impl Fn(usize) -> Band) -> Self {
        // A band is four lanes, so the first one fills this vector.
        bytemuck::must_cast(band(0))
    }

    by_halves! {
        fn splat(word: u64) = |_| vdupq_n_u64(word);
        fn and(self, other: Self) = |i| vandq_u64(self.0[i], other.0[i]);
        fn or(self, other: Self) = |i| vorrq_u64(self.0[i], other.0[i]);
        fn xor(self, other: Self) = |i| veorq_u64(self.0[i], other.0[i]);
        fn and_not(self, other: Self) = |i| vbicq_u64(self.0[i], other.0[i]);
        fn add(self, other: Self) = |i| vaddq_u64(self.0[i], other.0[i]);
        fn shifted_east(self, cells: u32) = |i| vshlq_u64(self.0[i], vdupq_n_s64(cells.into()));
        fn shifted_west(self, cells: u32) = |i| vshlq_u64(self.0[i], vdupq_n_s64(-i64::from(cells)));
        fn previous_lanes(self) = |i| vextq_u64::<1>(self.0[1 - i], self.0[i]);
        fn next_lanes(self) = |i| vextq_u64::<1>(self.0[i], self.0[1 - i]);
        fn shuffle(self, table: &[u8; 16]) = |i| vreinterpretq_u64_u8(
            vqtbl1q_u8(bytemuck::must_cast(*table), vreinterpretq_u8_u64(self.0[i])),
        );
    }

    #[inline(always)]
    fn transpose(vectors: [Self; 4]) -> [Self; 4] {
        four!(lane => halves!(|i| {
            let (a, b) = (vectors[2 * i].0[lane / 2], vectors[2 * i + 1].0[lane / 2]);
            if lane & 1 == 0 { vzip1q_u64(a, b) } else { vzip2q_u64(a, b) }
        }))
    }

    #[inline(always)]
    fn look_up(rows: &mut [Self], rule: &RuleBytes) {
        step_by_look_up(rows, &NeonTable(bytemuck::cast(rule.0)));
    }
}

/// A rule's table of 64 bytes in four registers, which one instruction can look up.
struct NeonTable(uint8x16x4_t);

impl ByteTable<Vector> for NeonTable {
    #[inline(always)]
    fn shift_in(&self, earlier_results: Vector, index: Vector, bit_index: Vector) -> Vector {
        halves!(|i| {
            let results = vqtbl4q_u8(self.0, vreinterpretq_u8_u64(index.0[i]));
            // Shift bit `bit_index` of each result to the top of its byte. Then keep only that bit,
            // and insert `earlier_results`, shifted right by one, below it.
            let at_top =
                vshlq_u8(results, vsubq_s8(vdupq_n_s8(7), vreinterpretq_s8_u64(bit_index.0[i])));
            vreinterpretq_u64_u8(vsriq_n_u8::<1>(
                at_top,
                vreinterpretq_u8_u64(earlier_results.0[i]),
            ))
        })
    }
}
