//! Implements the kernel's vector operations, [`Lanes`], with AVX-512. A vector is one register of
//! eight 64-bit lanes.
//!
//! In `logic::<{ ... }>([a, b, c])`, the expression in `A`, `B` and `C` is the bitwise function
//! that one instruction applies to the three vectors.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::counting::{BitCount, SquareSum};
use super::four;
use super::lanes::{Band, KernelJob, Lanes};
use super::look_up::{ByteTable, RuleBytes, SINGLE_BITS, step_by_look_up};
use super::three_input::{
    A, B, C, MAJORITY, PARITY, ThreeInputLogic, life_by_columns, life_in_eight_operations,
};

/// Proof that the CPU has the instructions used here.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(());

impl Avx512 {
    /// Returns the proof, if the CPU has all the features that [`run`](Self::run) enables.
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw");
        super::avx2::Avx2::detect().and(present.then_some(Self(())))
    }

    /// Runs `job` in a function that is compiled for AVX-512.
    #[inline]
    pub(super) fn run<J: KernelJob>(self, job: J) -> J::Output {
        #[target_feature(enable = "avx512f,avx512bw,bmi1,bmi2,lzcnt,popcnt")]
        #[inline(never)]
        fn with_features<J: KernelJob>(job: J) -> J::Output {
            job.run::<Vector>()
        }
        // SAFETY: `self` comes only from `detect`, which found each of these features.
        unsafe { with_features(job) }
    }
}

/// An AVX-512 register. The type is private, so that its methods can be reached only through
/// [`Avx512::run`].
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Vector(__m512i);

/// Calls intrinsics that take no pointers, and need only the features that [`Avx512::detect`]
/// checks.
macro_rules! simd {
    ($call:expr) => {
        // SAFETY: `Vector` is used only within a call of `Avx512::run`, which holds the proof of
        // the CPU's features.
        unsafe { $call }
    };
}

impl ThreeInputLogic for Vector {
    #[inline(always)]
    fn logic<const TABLE: i32>([a, b, c]: [Self; 3]) -> Self {
        Self(simd!(_mm512_ternarylogic_epi64::<TABLE>(a.0, b.0, c.0)))
    }
}

impl Lanes for Vector {
    const LOOK_UP_COST: u32 = 120;

    #[inline(always)]
    fn call<J: KernelJob>(job: J) -> J::Output {
        // Code that has a `Vector` type runs inside `Avx512::run`, so the CPU's features are
        // proven.
        Avx512(()).run(job)
    }

    super::intrinsics! {
        fn splat(word: u64) = _mm512_set1_epi64(word as i64);
        fn from_bands(band: impl Fn(usize) -> Band) = _mm512_inserti64x4::<1>(
            _mm512_castsi256_si512(bytemuck::must_cast(band(0))),
            bytemuck::must_cast(band(1)),
        );
        fn and(self, other: Self) = _mm512_and_si512(self.0, other.0);
        fn or(self, other: Self) = _mm512_or_si512(self.0, other.0);
        fn xor(self, other: Self) = _mm512_xor_si512(self.0, other.0);
        fn and_not(self, other: Self) = _mm512_andnot_si512(other.0, self.0);
        fn add(self, other: Self) = _mm512_add_epi64(self.0, other.0);
        fn shifted_east(self, cells: u32) = _mm512_sll_epi64(self.0, _mm_cvtsi32_si128(cells as i32));
        fn shifted_west(self, cells: u32) = _mm512_srl_epi64(self.0, _mm_cvtsi32_si128(cells as i32));
        fn previous_lanes(self) = _mm512_alignr_epi64::<7>(self.0, self.0);
        fn next_lanes(self) = _mm512_alignr_epi64::<1>(self.0, self.0);
        // The saturating add sets the top bit of each index of 16 or more, and the shuffle gives 0
        // for such an index.
        fn shuffle(self, table: &[u8; 16]) = _mm512_shuffle_epi8(
            _mm512_broadcast_i32x4(bytemuck::must_cast(*table)),
            _mm512_adds_epu8(self.0, _mm512_set1_epi8(0x70)),
        );
    }

    #[inline(always)]
    fn nonzero_bytes(self) -> u64 {
        simd!(_mm512_test_epi8_mask(self.0, self.0))
    }

    /// Swaps single lanes between neighboring vectors, and then pairs of lanes.
    #[inline(always)]
    fn transpose(vectors: [Self; 4]) -> [Self; 4] {
        let singles = four!(i => {
            let (a, b) = (vectors[i & 2].0, vectors[i | 1].0);
            simd!(if i & 1 == 0 { _mm512_unpacklo_epi64(a, b) } else { _mm512_unpackhi_epi64(a, b) })
        });
        four!(i => Self(simd!({
            // Lanes 8 to 15 are those of the second vector. These indexes pick the lower pair of
            // every four lanes, and adding 2 picks the upper pair.
            let lanes = Self(_mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13)).add(Self::splat(i as u64 & 2));
            _mm512_permutex2var_epi64(singles[i & 1], lanes.0, singles[i | 2])
        })))
    }

    #[inline(always)]
    fn look_up(rows: &mut [Self], rule: &RuleBytes) {
        #[target_feature(enable = "avx512f,avx512bw,avx512vbmi")]
        fn by_permute(rows: &mut [Vector], rule: &RuleBytes) {
            step_by_look_up(rows, &PermuteTable(bytemuck::cast(rule.0)));
        }
        if is_x86_feature_detected!("avx512vbmi") {
            // SAFETY: VBMI was just detected, and a `Vector` proves that the CPU has the other
            // features.
            unsafe { by_permute(rows, rule) }
        } else {
            step_by_look_up(
                rows,
                &Avx512ShuffleTable(rule.quarters().map(|quarter| bytemuck::cast([quarter; 4]))),
            );
        }
    }

    #[inline(always)]
    fn xor_where(self, mask: Self, other: Self) -> Self {
        Self::logic::<{ A ^ (B & C) }>([self, mask, other])
    }

    #[inline(always)]
    fn row_sum(self) -> [Self; 2] {
        let cells = [self.shifted_east(1), self.shifted_west(1), self];
        [Self::logic::<PARITY>(cells), Self::logic::<MAJORITY>(cells)]
    }

    #[inline(always)]
    fn count_bits(planes: [Self; 3], _: [Self; 2]) -> BitCount<Self> {
        BitCount {
            odd: Self::logic::<PARITY>(planes),
            mixed: Self::logic::<{ (A ^ B) | (B ^ C) }>(planes),
        }
    }

    #[inline(always)]
    fn life(SquareSum { ones, twos }: SquareSum<Self>, center: Self) -> Self {
        // This is the circuit of `Lanes::life`, with two of its operations in each instruction.
        let partial = Self::logic::<{ A ^ (B & !C) }>([twos.mixed, ones.odd, ones.mixed]);
        let three_or_four = Self::logic::<{ A & !(B ^ C) }>([partial, twos.odd, ones.mixed]);
        Self::logic::<{ A & (B | C) }>([three_or_four, ones.odd, center])
    }

    #[inline(always)]
    fn row_of_life(rows: [Self; 3]) -> Self {
        life_by_columns(rows)
    }

    #[inline(always)]
    fn generation_of_life(rows: &mut [Self]) {
        life_in_eight_operations(rows);
    }
}

/// A rule's whole table in one register, for VBMI's byte permute (Ice Lake, Zen 4 and later). Only
/// `by_permute` makes one, so a value also proves that the CPU has VBMI.
struct PermuteTable(Vector);

impl ByteTable<Vector> for PermuteTable {
    #[inline(always)]
    fn shift_in(&self, earlier_results: Vector, index: Vector, bit_index: Vector) -> Vector {
        // SAFETY: this needs VBMI, which a `Vector` does not prove but a `PermuteTable` does. Only
        // `by_permute` makes one, and `look_up` calls that only after it has detected `avx512vbmi`.
        let results = unsafe { _mm512_permutexvar_epi8(index.0, self.0.0) };
        shift_in_bit(earlier_results, Vector(results), bit_index)
    }
}

/// The [quarters](RuleBytes::quarters) of a rule's table, each repeated to fill a register, for
/// CPUs without VBMI.
struct Avx512ShuffleTable([Vector; 4]);

impl ByteTable<Vector> for Avx512ShuffleTable {
    #[inline(always)]
    fn shift_in(&self, earlier_results: Vector, index: Vector, bit_index: Vector) -> Vector {
        // Look up the rule's byte in all four quarters, as `RuleBytes::quarters` explains. The
        // shuffle reads only the top bit and the low four bits of an index. Every index is below
        // 64, so the last quarter's offset, 0x40, would change neither and is left out.
        let [a, b, c, d] = four!(i => Vector(simd!({
            let offset = _mm512_set1_epi8(if i == 3 { 0 } else { 0x70 - 0x10 * i as i8 });
            _mm512_shuffle_epi8(self.0[i].0, _mm512_add_epi8(index.0, offset))
        })));
        shift_in_bit(earlier_results, Vector::logic::<PARITY>([a, b, c]).xor(d), bit_index)
    }
}

/// Shifts each byte of `earlier_results` right by one bit, and sets its top bit to bit `bit_index`
/// of the same byte of `results`. The low bit of each byte of `earlier_results` must be 0.
#[inline(always)]
fn shift_in_bit(earlier_results: Vector, results: Vector, bit_index: Vector) -> Vector {
    Vector(simd!({
        let bit = _mm512_shuffle_epi8(Vector::splat(SINGLE_BITS).0, bit_index.0);
        // This shifts whole lanes, but no bit crosses between bytes, because each byte's low bit is
        // 0.
        let halved = earlier_results.shifted_west(1).0;
        let alive = _mm512_test_epi8_mask(results.0, bit);
        // Adding 0x80 sets the top bit of each byte whose cell lives.
        _mm512_mask_add_epi8(halved, alive, halved, _mm512_set1_epi8(i8::MIN))
    }))
}
