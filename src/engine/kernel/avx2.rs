//! Implements the kernel's vector operations, [`Lanes`], with AVX2. A vector is one register of
//! four 64-bit lanes.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::four;
use super::lanes::{Band, KernelJob, Lanes};
use super::look_up::{ByteTable, RuleBytes, SINGLE_BITS, step_by_look_up};

/// Proof that the CPU has the instructions used here.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

impl Avx2 {
    /// Returns the proof, if the CPU has all the features that [`run`](Self::run) enables.
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }

    /// Runs `job` in a function that is compiled for AVX2.
    #[inline]
    pub(super) fn run<J: KernelJob>(self, job: J) -> J::Output {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        #[inline(never)]
        fn with_features<J: KernelJob>(job: J) -> J::Output {
            job.run::<Vector>()
        }
        // SAFETY: `self` comes only from `detect`, which found each of these features.
        unsafe { with_features(job) }
    }
}

/// An AVX2 register. The type is private, so that its methods can be reached only through
/// [`Avx2::run`].
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Vector(__m256i);

/// Calls intrinsics that take no pointers.
macro_rules! simd {
    ($call:expr) => {
        // SAFETY: only `Avx2::run` names `Vector`, and it holds the proof that the CPU has AVX2.
        unsafe { $call }
    };
}

impl Lanes for Vector {
    const LOOK_UP_COST: u32 = 150;

    #[inline(always)]
    fn call<J: KernelJob>(job: J) -> J::Output {
        // Code that has a `Vector` type runs inside `Avx2::run`, so the CPU's features are proven.
        Avx2(()).run(job)
    }

    #[inline(always)]
    fn from_bands(band: impl Fn(usize) -> Band) -> Self {
        // A band is four rows, so a single one fills the register.
        bytemuck::must_cast(band(0))
    }

    super::intrinsics! {
        fn splat(word: u64) = _mm256_set1_epi64x(word as i64);
        fn and(self, other: Self) = _mm256_and_si256(self.0, other.0);
        fn or(self, other: Self) = _mm256_or_si256(self.0, other.0);
        fn xor(self, other: Self) = _mm256_xor_si256(self.0, other.0);
        fn and_not(self, other: Self) = _mm256_andnot_si256(other.0, self.0);
        fn add(self, other: Self) = _mm256_add_epi64(self.0, other.0);
        fn shifted_east(self, cells: u32) = _mm256_sll_epi64(self.0, _mm_cvtsi32_si128(cells as i32));
        fn shifted_west(self, cells: u32) = _mm256_srl_epi64(self.0, _mm_cvtsi32_si128(cells as i32));
        fn previous_lanes(self) = _mm256_permute4x64_epi64::<0b10_01_00_11>(self.0);
        fn next_lanes(self) = _mm256_permute4x64_epi64::<0b00_11_10_01>(self.0);
        // The saturating add sets the top bit of each index of 16 or more, and the shuffle gives 0
        // for such an index.
        fn shuffle(self, table: &[u8; 16]) = _mm256_shuffle_epi8(
            _mm256_broadcastsi128_si256(bytemuck::must_cast(*table)),
            _mm256_adds_epu8(self.0, _mm256_set1_epi8(0x70)),
        );
    }

    #[inline(always)]
    fn nonzero_bytes(self) -> u64 {
        let zeros = simd!(_mm256_movemask_epi8(_mm256_cmpeq_epi8(self.0, _mm256_setzero_si256())));
        u64::from(!zeros as u32)
    }

    /// Swaps single lanes between neighboring vectors, and then pairs of lanes.
    #[inline(always)]
    fn transpose(vectors: [Self; 4]) -> [Self; 4] {
        let singles = four!(i => {
            let (a, b) = (vectors[i & 2].0, vectors[i | 1].0);
            simd!(if i & 1 == 0 { _mm256_unpacklo_epi64(a, b) } else { _mm256_unpackhi_epi64(a, b) })
        });
        four!(i => {
            // `0x20` selects the low 128-bit halves of `a` and `b`, and `0x31` the high halves.
            let (a, b) = (singles[i & 1], singles[i | 2]);
            Self(simd!(match i & 2 {
                0 => _mm256_permute2x128_si256::<0x20>(a, b),
                _ => _mm256_permute2x128_si256::<0x31>(a, b),
            }))
        })
    }

    /// Merges pairs of vectors after each round of swaps, so that lanes cross between the
    /// register's 128-bit halves only once.
    #[inline(always)]
    fn union_of_rows([a, b, c, d]: [Self; 4]) -> Self {
        Self(simd!({
            let ab =
                _mm256_or_si256(_mm256_unpacklo_epi64(a.0, b.0), _mm256_unpackhi_epi64(a.0, b.0));
            let cd =
                _mm256_or_si256(_mm256_unpacklo_epi64(c.0, d.0), _mm256_unpackhi_epi64(c.0, d.0));
            // The blend takes the low half of `ab` and the high half of `cd`. The permute takes the
            // other two halves.
            let in_place = _mm256_blend_epi32::<0xf0>(ab, cd);
            _mm256_or_si256(in_place, _mm256_permute2x128_si256::<0x21>(ab, cd))
        }))
    }

    #[inline(always)]
    fn look_up(rows: &mut [Self], rule: &RuleBytes) {
        step_by_look_up(
            rows,
            &Avx2ShuffleTable(rule.quarters().map(|quarter| bytemuck::cast([quarter; 2]))),
        );
    }
}

/// The [quarters](RuleBytes::quarters) of a rule's table, each repeated to fill a register.
struct Avx2ShuffleTable([Vector; 4]);

impl ByteTable<Vector> for Avx2ShuffleTable {
    #[inline(always)]
    fn shift_in(&self, earlier_results: Vector, index: Vector, bit_index: Vector) -> Vector {
        // Look up the rule's byte in all four quarters, as `RuleBytes::quarters` explains. The last
        // quarter's offset, 0x40, is left out. A shuffle reads only the top bit and the low four
        // bits of an index, and that offset changes neither.
        let [a, b, c, d] = four!(i => Vector(simd!({
            let offset = _mm256_set1_epi8(if i == 3 { 0 } else { 0x70 - 0x10 * i as i8 });
            _mm256_shuffle_epi8(self.0[i].0, _mm256_add_epi8(index.0, offset))
        })));
        Vector(simd!({
            let bit = _mm256_shuffle_epi8(Vector::splat(SINGLE_BITS).0, bit_index.0);
            let alive = _mm256_cmpeq_epi8(_mm256_and_si256(a.xor(b).xor(c.xor(d)).0, bit), bit);
            // Averaging with 0 or 255, rounded up, halves each byte and sets its top bit if the
            // cell lives.
            _mm256_avg_epu8(earlier_results.0, alive)
        }))
    }
}
