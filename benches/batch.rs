//! Benchmarks of running many small patterns: random 5x5 patterns, for 100 generations each. The
//! time includes building each pattern and checking whether it died. The exception is "settle_all",
//! which runs each pattern until it is stable.
//!
//! The baseline is a fixed-size AVX2 bitboard, like those that search programs write for
//! themselves. Everything runs on one thread, except where the name says otherwise.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use sparselife::analysis::Analyzer;
use sparselife::{Pattern, Rule, Universe};

const PATTERNS: u64 = 20_000;
const GENERATIONS: u64 = 100;

/// Returns a pseudorandom 25-bit seed for each pattern. A seed holds the pattern's cells, five bits
/// to a row.
fn seeds() -> impl Iterator<Item = u64> {
    (0..PATTERNS).map(|number| {
        let mixed = (number + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 39
    })
}

/// Returns the pattern whose live cells are the set bits of `seed`.
fn pattern(mut seed: u64) -> Pattern {
    let cells = std::iter::from_fn(|| {
        let bit = i64::from(std::num::NonZero::new(seed)?.trailing_zeros());
        seed &= seed - 1;
        Some((bit % 5, bit / 5))
    });
    Pattern::from_cells(Rule::LIFE, cells).unwrap()
}

/// Times the bitboard, and each of the library's ways to run many patterns.
fn small_patterns(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("5x5 patterns");
    group.throughput(Throughput::Elements(PATTERNS)).sample_size(20);
    #[cfg(target_arch = "x86_64")]
    if let Some(run) = bitboard::detect() {
        // The comparison is fair only if the bitboard computes Life correctly, so check it first.
        // In 24 generations, no pattern reaches the bitboard's edge.
        for seed in seeds().take(200) {
            let population: u32 = run(seed, 24).iter().map(|row| row.count_ones()).sum();
            assert_eq!(pattern(seed).advanced(24).unwrap().population(), population);
        }
        group.bench_function("64x64 AVX2 bitboard", |bencher| {
            let dies = |&seed: &u64| run(seed, black_box(GENERATIONS)) == [0; 64];
            bencher.iter(|| seeds().filter(dies).count());
        });
    }
    group.bench_function("advanced", |bencher| {
        let dies = |&seed: &u64| pattern(seed).advanced(GENERATIONS).unwrap().is_empty();
        bencher.iter(|| seeds().filter(dies).count());
    });
    for (name, threads) in [("advance_all", 1), ("advance_all on every core", usize::MAX)] {
        let options = Universe::builder().threads(threads);
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let results = options.clone().advance_all(seeds().map(pattern), GENERATIONS);
                results.filter(|result| result.as_ref().unwrap().is_empty()).count()
            });
        });
    }
    group.sample_size(10).bench_function("settle_all", |bencher| {
        let analyzer = Analyzer::new().threads(1);
        bencher.iter(|| analyzer.settle_all(seeds().map(pattern)).map(Result::unwrap).count());
    });
    group.finish();
}

/// The baseline: Life on a board of 64x64 cells, one `u64` to a row, stepped four rows at a time.
/// The cells beyond its edges are always dead.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod bitboard {
    use std::arch::x86_64::*;

    /// The 64 rows of a board, with one empty row above them and one below.
    type Rows = [u64; 66];

    /// Returns a safe wrapper of [`run`], or `None` if the CPU lacks AVX2.
    pub(super) fn detect() -> Option<fn(u64, u64) -> [u64; 64]> {
        // SAFETY: the closure is returned only if the CPU has AVX2.
        is_x86_feature_detected!("avx2")
            .then_some(|seed, generations| unsafe { run(seed, generations) })
    }

    /// Places the 5x5 pattern `seed` in the middle of the board, advances it by `generations`, and
    /// returns the rows.
    #[target_feature(enable = "avx2")]
    fn run(seed: u64, generations: u64) -> [u64; 64] {
        let mut cells: Rows = [0; 66];
        for row in 0..5 {
            cells[31 + row] = (seed >> (5 * row) & 31) << 30;
        }
        // For each cell, the number of live cells among itself and its left and right neighbors.
        // `ones` has the low bit of that number, and `twos` has the high bit.
        let mut ones: Rows = [0; 66];
        let mut twos: Rows = [0; 66];
        for _ in 0..generations {
            for row in (1..65).step_by(4) {
                let middle = load(&cells, row);
                let [low, high] =
                    add([_mm256_slli_epi64::<1>(middle), middle, _mm256_srli_epi64::<1>(middle)]);
                store(&mut ones, row, low);
                store(&mut twos, row, high);
            }
            for row in (1..65).step_by(4) {
                let [odd, carry] =
                    add([load(&ones, row - 1), load(&ones, row), load(&ones, row + 1)]);
                let [pair, four] =
                    add([load(&twos, row - 1), load(&twos, row), load(&twos, row + 1)]);
                // `odd`, `second` and `third` are the three low bits of the number of live cells in
                // the 3x3 square. The cell is alive next if that number is 3, or if it is 4 and the
                // cell is alive.
                let second = _mm256_xor_si256(carry, pair);
                let third = _mm256_xor_si256(four, _mm256_and_si256(carry, pair));
                let is_three = _mm256_andnot_si256(third, _mm256_and_si256(odd, second));
                let is_four = _mm256_andnot_si256(_mm256_or_si256(odd, second), third);
                let next = _mm256_or_si256(is_three, _mm256_and_si256(is_four, load(&cells, row)));
                store(&mut cells, row, next);
            }
        }
        std::array::from_fn(|row| cells[row + 1])
    }

    /// Adds three bits at each bit position, and returns the low and high bits of the sums.
    #[target_feature(enable = "avx2")]
    fn add([a, b, c]: [__m256i; 3]) -> [__m256i; 2] {
        let half = _mm256_xor_si256(a, b);
        let carry = _mm256_or_si256(_mm256_and_si256(a, b), _mm256_and_si256(half, c));
        [_mm256_xor_si256(half, c), carry]
    }

    /// Loads the four rows that start at `first`.
    #[inline(always)]
    fn load(rows: &Rows, first: usize) -> __m256i {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&rows[first..first + 4]))
    }

    /// Stores `four` in the four rows that start at `first`.
    #[inline(always)]
    fn store(rows: &mut Rows, first: usize, four: __m256i) {
        rows[first..first + 4].copy_from_slice(&bytemuck::cast::<_, [u64; 4]>(four));
    }
}

criterion_group!(benches, small_patterns);
criterion_main!(benches);
