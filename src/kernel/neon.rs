//! Lanes in four NEON registers.
#![allow(unsafe_code)]

use std::arch::aarch64::*;

use super::eight;
use super::lanes::{Job, Lanes, Words};

#[derive(Clone, Copy)]
pub(super) struct Vector([uint64x2_t; 4]);

/// Builds a vector a register at a time, from intrinsics that take no pointers.
macro_rules! quarters {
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
                {
                    let $i = 2;
                    $call
                },
                {
                    let $i = 3;
                    $call
                },
            ]
        })
    };
}

macro_rules! by_quarters {
    ($(fn $name:ident($($parameter:tt)*) = |$i:pat_param| $call:expr;)*) => {$(
        #[inline(always)]
        fn $name($($parameter)*) -> Self {
            quarters!(|$i| $call)
        }
    )*};
}

impl Lanes for Vector {
    #[inline(never)]
    fn call<J: Job>(job: J) -> J::Output {
        job.run::<Self>()
    }

    #[inline(always)]
    fn load(words: &Words) -> Self {
        Self(bytemuck::must_cast(*words))
    }

    #[inline(always)]
    fn store(self) -> Words {
        bytemuck::must_cast(self.0)
    }

    by_quarters! {
        fn splat(word: u64) = |_| vdupq_n_u64(word);
        fn and(self, other: Self) = |i| vandq_u64(self.0[i], other.0[i]);
        fn or(self, other: Self) = |i| vorrq_u64(self.0[i], other.0[i]);
        fn xor(self, other: Self) = |i| veorq_u64(self.0[i], other.0[i]);
        fn and_not(self, other: Self) = |i| vbicq_u64(self.0[i], other.0[i]);
        fn add(self, other: Self) = |i| vaddq_u64(self.0[i], other.0[i]);
        fn east(self, cells: u32) = |i| vshlq_u64(self.0[i], vdupq_n_s64(cells.into()));
        fn west(self, cells: u32) = |i| vshlq_u64(self.0[i], vdupq_n_s64(-i64::from(cells)));
        fn previous_lanes(self) = |i| vextq_u64::<1>(self.0[(i + 3) % 4], self.0[i]);
        fn next_lanes(self) = |i| vextq_u64::<1>(self.0[i], self.0[(i + 1) % 4]);
        fn select(self, one: Self, zero: Self) = |i| vbslq_u64(self.0[i], one.0[i], zero.0[i]);
        fn count_ones(self) = |i| vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8(vreinterpretq_u8_u64(self.0[i])))));
    }

    #[inline(always)]
    fn majority(a: Self, b: Self, c: Self) -> Self {
        a.xor(b).select(c, a)
    }

    #[inline(always)]
    fn transpose(vectors: [Self; 8]) -> [Self; 8] {
        eight!(lane => quarters!(|i| {
            let (a, b) = (vectors[2 * i].0[lane / 2], vectors[2 * i + 1].0[lane / 2]);
            if lane & 1 == 0 { vzip1q_u64(a, b) } else { vzip2q_u64(a, b) }
        }))
    }

    #[inline(always)]
    fn intersects(self, other: Self) -> bool {
        self.store().intersects(other.store())
    }
}
