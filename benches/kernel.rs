//! Benchmarks of the kernel, the vectorized step of the tile engine, on one thread. Each benchmark
//! advances a torus full of random cells under one rule. Compare each figure with that of Life.

use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use sparselife::{Engine, Pattern, Rect, Rule, Universe};

/// The width and height of the torus, in cells.
const SIDE: u32 = 1792;

/// The number of generations that are timed. It is small enough that the soup is still active
/// everywhere, so the engine skips no tile under any of the rules.
const GENERATIONS: u64 = 32;

/// The name and rule string of each benchmark. In an isotropic rule, each letter selects one
/// arrangement of neighbors.
const RULES: [(&str, &str); 8] = [
    ("Life", "B3/S23"),
    ("totalistic", "B36/S125"),
    ("totalistic with B8", "B3678/S34678"),
    ("isotropic, 1 letter", "B2-a/S12"),
    ("isotropic, 2 letters", "B3/S2-i34q"),
    ("isotropic, 4 letters", "B2n36i/S23-q4z"),
    ("isotropic, 11 letters", "B34kz5e7c8/S23-a4ityz5k"),
    ("isotropic, 19 letters", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e"),
];

/// Times `GENERATIONS` generations under each of the rules.
fn rules(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("a burning torus");
    for (name, rule) in RULES {
        let rule = rule.parse::<Rule>().unwrap().on_torus(SIDE, SIDE).unwrap();
        let grid: Rect = rule.bounds().unwrap();
        let soup = Pattern::soup(rule, grid, 0.5, 1).unwrap();
        let time_once = || {
            let options = Universe::builder().engine(Engine::Tiles).threads(1);
            let mut universe = options.build(&soup).unwrap();
            // The first advance also loads the tiles and joins their edges, so it is not timed.
            universe.advance(8).unwrap();
            let start = Instant::now();
            universe.advance(GENERATIONS).unwrap();
            start.elapsed()
        };
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|times| (0..times).map(|_| time_once()).sum())
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    targets = rules
}
criterion_main!(benches);
