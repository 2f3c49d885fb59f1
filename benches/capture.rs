//! Benchmarks of capture, which fills each enclosed region of O in a map of X and O. They measure
//! how the cost grows on sparse maps, the cost of an edit, and the throughput on dense noise.
//!
//! Compare the figures within a group. Ten times the cells should take at most 15 times as long,
//! and 2^58 times the area at most twice as long.

#![allow(missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use sparselife::capture::{Connectivity, Map, Mark, capture_in_place};
use sparselife::{Limits, Point, Rect};

/// Returns a random number generator with a fixed seed.
fn seeded() -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[1; 32])
}

/// Returns a map of `count` diamonds, each made of four X around one O. The diamonds are `spacing`
/// rows apart and in random columns, so the map's area grows with the square of `spacing`.
fn diamonds(count: i64, spacing: i64) -> Map {
    let mut rng = seeded();
    let far = (count + 2) * spacing;
    let centers = (1..=count).map(|row| (1 + i64::from(rng.next_u32()) % count, row));
    let cells = centers.flat_map(|(x, y)| {
        [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(dx, dy)| (x * spacing + dx, y * spacing + dy))
    });
    Map::from_cells(Rect::from_corners((0, 0), (far, far)), cells).unwrap()
}

/// Returns a map of `count` very tall walls, each of which starts one row below the one before.
fn staircase(count: i64) -> Map {
    let mut map = Map::new(Rect::ALL, Mark::O);
    map.try_extend((0..count).map(|at| Rect::new(2 * at, at, 1, 1 << 50).unwrap())).unwrap();
    map
}

/// Times capturing sparse maps of different sizes and areas.
fn sparse(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sparse");
    group.sample_size(10);
    for (name, map) in [
        ("diamonds", diamonds(25_000, 8)),
        ("diamonds, 10x the cells", diamonds(250_000, 8)),
        ("diamonds, 10x the cells, 2^58 times the area", diamonds(250_000, 1 << 32)),
        ("staircase", staircase(25_000)),
        ("staircase, 10x the walls", staircase(250_000)),
    ] {
        group.bench_function(name, |bencher| bencher.iter(|| map.capture().unwrap()));
    }
}

/// Times setting and clearing one random cell of a large sparse map.
fn editing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("set and clear a cell");
    for (name, count) in [("100,000 cells", 25_000), ("1,000,000 cells", 250_000)] {
        let mut map = diamonds(count, 8);
        let mut rng = seeded();
        let mut anywhere = || i64::from(rng.next_u32()) % (8 * count);
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let cell = Point::new(anywhere(), anywhere());
                map.set(cell, Mark::X).and_then(|()| map.set(cell, Mark::O)).unwrap();
            });
        });
    }
}

/// Times reading and capturing a dense map of random cells, 42% of which are X.
fn noise(criterion: &mut Criterion) {
    const SIDE: usize = 4096;
    let mut rng = seeded();
    let mut letter = || if rng.next_u32() % 100 < 42 { b'X' } else { b'O' };
    let rows: Vec<Vec<u8>> = (0..SIDE).map(|_| (0..SIDE).map(|_| letter()).collect()).collect();
    let text = rows.join(&b'\n');
    let map = Map::read(&text[..]).unwrap();

    let mut group = criterion.benchmark_group("4096x4096 noise");
    group.sample_size(10).throughput(Throughput::Elements((SIDE * SIDE) as u64));
    group.bench_function("read", |bencher| bencher.iter(|| Map::read(&text[..]).unwrap()));
    for (name, connectivity) in [("capture", Connectivity::Four), ("8-way", Connectivity::Eight)] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| map.capture_with(connectivity, &Limits::new()).unwrap());
        });
    }
    group.bench_function("copy, then capture in place", |bencher| {
        bencher.iter(|| capture_in_place(&mut rows.clone()).unwrap());
    });
}

criterion_group!(benches, sparse, editing, noise);
criterion_main!(benches);
