//! Each engine in each regime. Compare the figures within one group of one run.

use std::collections::{HashMap, HashSet};
use std::hint::black_box;
use std::time::Duration;

#[path = "../src/testing/streams.rs"]
mod streams;

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use sparselife::Engine::{Auto, Dense, HashLife, Sparse, StreamLife, Tiles};
use sparselife::{Engine, Pattern, Rect, SparseBoard, Universe};
use streams::{SHIPS, uneven_gaps};

fn soup(rule: &str, side: u64) -> Pattern {
    let corner = -(side as i64 / 2);
    let rect = Rect::new(corner, corner, side, side).unwrap();
    Pattern::soup(rule.parse().unwrap(), rect, 0.5, 1).unwrap()
}

fn shipped(name: &str) -> Pattern {
    Pattern::open(format!("patterns/{name}.rle")).unwrap()
}

/// Loads, advances and counts, as a user's run does.
fn run(options: &sparselife::UniverseBuilder, start: &Pattern, generations: u64) {
    let mut universe = options.build(start).unwrap();
    universe.advance(generations).unwrap();
    black_box(universe.population());
}

fn regimes(criterion: &mut Criterion) {
    let all: &[Engine] = &[Auto, Tiles, HashLife];
    let streams = SHIPS[0].opposing([&uneven_gaps(600, 1), &uneven_gaps(600, 1000)], 14);
    for (name, start, generations, engines) in [
        ("large soup", soup("Life", 2048), 2048, all),
        ("small soup", soup("Life", 512), 20_000, all),
        ("methuselah", shipped("lidka"), 30_000, all),
        ("torus", soup("Life:T896,896", 896), 8192, &[Auto, Tiles]),
        ("other totalistic rule", soup("Day & Night", 1024), 2000, all),
        ("isotropic rule", soup("tlife", 1024), 2000, all),
        ("soup, then ash", soup("Life", 1024), 10_000_000, &[Auto, HashLife]),
        ("gun", shipped("gosper-gun"), 1_000_000_000, &[Auto, HashLife]),
        ("puffer", shipped("puffer"), 10_000_000, &[Auto, HashLife]),
        ("spacefiller", shipped("spacefiller"), 1_000_000_000, &[Auto, HashLife]),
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

fn markings(criterion: &mut Criterion) {
    let streams = SHIPS[0].opposing([&uneven_gaps(600, 1), &uneven_gaps(600, 1000)], 14);
    for (name, start, generations) in [
        ("methuselah", shipped("lidka"), 30_000),
        ("puffer", shipped("puffer"), 10_000_000),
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

fn threads_and_area(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("soup for 1024 generations");
    for (side, threads) in [(1296, 2), (4096, 2), (4096, 1)] {
        let (start, options) = (soup("Life", side), Universe::builder().threads(threads));
        group.bench_function(format!("side {side}, threads {threads}"), |bencher| {
            bencher.iter(|| run(&options, &start, 1024))
        });
    }
}

fn threads_in_a_tree(criterion: &mut Criterion) {
    let (mut group, start) = (criterion.benchmark_group("HashLife on a soup"), soup("Life", 1024));
    for threads in [1, 2, 4, 16] {
        let options = Universe::builder().engine(HashLife).threads(threads);
        group.bench_function(format!("threads {threads}"), |bencher| {
            bencher.iter(|| run(&options, &start, 1024))
        });
    }
}

fn a_callers_loop(criterion: &mut Criterion) {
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

/// The sparse board as one would first write it.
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
    targets = regimes, markings, threads_and_area, threads_in_a_tree, a_callers_loop, sparse_board
}
criterion_main!(benches);
