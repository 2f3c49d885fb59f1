//! Benchmarks of the engines on each kind of workload. A soup is a square of random cells.
//!
//! Compare the figures within one group of one run. `Auto` chooses among the other engines, so it
//! should be close to the fastest in its group.

use std::collections::{HashMap, HashSet};
use std::hint::black_box;
use std::time::Duration;

#[path = "../src/testing/streams.rs"]
mod streams;

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use sparselife::Engine::{Auto, Dense, HashLife, Sparse, StreamLife, Tiles};
use sparselife::{Engine, Pattern, Rect, SparseBoard, Universe};
use streams::{SHIPS, uneven_gaps};

/// Returns a square of random cells, about half of them alive, centered on the origin.
fn soup(rule: &str, side: u64) -> Pattern {
    let corner = -(side as i64 / 2);
    let rect = Rect::new(corner, corner, side, side).unwrap();
    Pattern::soup(rule.parse().unwrap(), rect, 0.5, 1).unwrap()
}

/// Opens the pattern `name` in `patterns/`.
fn open_pattern(name: &str) -> Pattern {
    Pattern::open(format!("patterns/{name}.rle")).unwrap()
}

/// Builds a universe from `start`, advances it and counts its cells, as a user's program would.
fn run(options: &sparselife::UniverseBuilder, start: &Pattern, generations: u64) {
    let mut universe = options.build(start).unwrap();
    universe.advance(generations).unwrap();
    black_box(universe.population());
}

/// Times each workload on the engines that suit it.
fn workloads(criterion: &mut Criterion) {
    let all: &[Engine] = &[Auto, Tiles, HashLife];
    let streams = SHIPS[0].opposing([&uneven_gaps(600, 1), &uneven_gaps(600, 1000)], 14);
    for (name, start, generations, engines) in [
        ("large soup", soup("Life", 2048), 2048, all),
        ("small soup", soup("Life", 512), 20_000, all),
        ("methuselah", open_pattern("lidka"), 30_000, all),
        ("torus", soup("Life:T896,896", 896), 8192, &[Auto, Tiles]),
        ("other totalistic rule", soup("Day & Night", 1024), 2000, all),
        ("isotropic rule", soup("tlife", 1024), 2000, all),
        ("soup, then ash", soup("Life", 1024), 10_000_000, &[Auto, HashLife]),
        ("gun", open_pattern("gosper-gun"), 1_000_000_000, &[Auto, HashLife]),
        ("puffer", open_pattern("puffer"), 10_000_000, &[Auto, HashLife]),
        ("spacefiller", open_pattern("spacefiller"), 1_000_000_000, &[Auto, HashLife]),
        ("passing streams", streams, 1 << 17, &[Auto, HashLife, StreamLife]),
        ("small torus", soup("Life:T128,128", 128), 100, &[Sparse, Dense, Tiles, HashLife]),
    ] {
        let mut group = criterion.benchmark_group(name);
        for &engine in engines {
            let options = Universe::builder().engine(engine);
            group.bench_function(engine.to_string(), |bencher| {
                bencher.iter(|| run(&options, &start, generations))
            });
        }
    }
}

/// Times the same patterns under Life, and under LifeHistory and LifeSuper. Those two rules have
/// extra states, called markings, that record information such as where cells have lived.
fn markings(criterion: &mut Criterion) {
    let streams = SHIPS[0].opposing([&uneven_gaps(600, 1), &uneven_gaps(600, 1000)], 14);
    for (name, start, generations) in [
        ("methuselah", open_pattern("lidka"), 30_000),
        ("puffer", open_pattern("puffer"), 10_000_000),
        ("passing streams", streams, 1 << 17),
        ("soup", soup("Life", 1024), 2048),
    ] {
        let mut group = criterion.benchmark_group(format!("{name}, with markings"));
        for rule in ["Life", "LifeHistory", "LifeSuper"] {
            let start = start.with_rule(rule.parse().unwrap()).unwrap();
            group.bench_function(rule, |bencher| {
                bencher.iter(|| run(&Universe::builder(), &start, generations))
            });
        }
    }
}

/// Times a soup with ten times the area of another, and the larger soup on one thread and on two.
fn threads_and_area(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("soup for 1024 generations");
    for (side, threads) in [(1296, 2), (4096, 2), (4096, 1)] {
        let start = soup("Life", side);
        let options = Universe::builder().threads(threads);
        group.bench_function(format!("side {side}, threads {threads}"), |bencher| {
            bencher.iter(|| run(&options, &start, 1024))
        });
    }
}

/// Times HashLife on a soup with different numbers of threads.
fn hashlife_threads(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("HashLife on a soup");
    let start = soup("Life", 1024);
    for threads in [1, 2, 4, 16] {
        let options = Universe::builder().engine(HashLife).threads(threads);
        group.bench_function(format!("threads {threads}"), |bencher| {
            bencher.iter(|| run(&options, &start, 1024))
        });
    }
}

/// Times one long call of `advance` against a loop of single steps that counts the cells, and may
/// edit one, after each step.
fn single_steps(criterion: &mut Criterion) {
    const GENERATIONS: u64 = 5000;
    let start = soup("Life", 128);
    let mut group = criterion.benchmark_group("a caller's loop");
    for engine in [Auto, Tiles] {
        let options = Universe::builder().engine(engine);
        group.bench_function(format!("{engine}, one call"), |bencher| {
            bencher.iter(|| run(&options, &start, GENERATIONS))
        });
        for (name, edits) in [("counting", false), ("counting and editing", true)] {
            group.bench_function(format!("{engine}, single steps, {name}"), |bencher| {
                bencher.iter(|| {
                    let mut universe = options.build(&start).unwrap();
                    for generation in 0..GENERATIONS as i64 {
                        universe.advance(1).unwrap();
                        black_box(universe.population());
                        if edits {
                            universe.set((generation % 100, -500), true).unwrap();
                        }
                    }
                });
            });
        }
    }
}

/// Returns the next generation of `live`, computed in the obvious way with the standard hash
/// collections. This is the baseline for `SparseBoard`.
fn step_std_set(live: &HashSet<(i64, i64)>) -> HashSet<(i64, i64)> {
    let mut tally: HashMap<(i64, i64), u8> = HashMap::new();
    for &(x, y) in live {
        for (dx, dy) in [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)] {
            *tally.entry((x + dx, y + dy)).or_default() += 1;
        }
    }
    tally.retain(|cell, count| *count == 3 || (*count == 2 && live.contains(cell)));
    tally.into_keys().collect()
}

/// Times `SparseBoard` against the baseline, and on evenly spaced blinkers. A spacing that is a
/// power of two would be slow with a weak hash function.
fn sparse_board(criterion: &mut Criterion) {
    let board = SparseBoard::from_pattern(&soup("Life", 128)).unwrap();
    let set: HashSet<(i64, i64)> = board.iter().map(Into::into).collect();
    let advance = |mut board: SparseBoard| board.advance(100).unwrap();
    let mut group = criterion.benchmark_group("sparse board, 100 generations");
    group.bench_function("soup", |bencher| {
        bencher.iter_batched(|| board.clone(), advance, BatchSize::SmallInput)
    });
    group.bench_function("soup in a std HashSet", |bencher| {
        bencher.iter(|| (0..100).fold(set.clone(), |live, _| step_std_set(&live)));
    });
    for spacing in [1_000_003, 1 << 20, 1 << 32] {
        let board: SparseBoard =
            (0..2000).flat_map(|row| (0..3).map(move |x| (x, row * spacing))).collect();
        group.bench_function(format!("blinkers {spacing} apart"), |bencher| {
            bencher.iter_batched(|| board.clone(), advance, BatchSize::SmallInput);
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    targets = workloads, markings, threads_and_area, hashlife_threads, single_steps, sparse_board
}
criterion_main!(benches);
