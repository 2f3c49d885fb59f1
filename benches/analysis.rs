//! Benchmarks of analysis: soups per second, and the time to identify one object.
//!
//! A soup is a random 16x16 pattern. To *settle* it is to run it until only stable objects and
//! escaping ships are left, which are its *ash*. Compare "settle" and "census" with "only run",
//! which advances each soup through its known lifespan and analyzes nothing.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use sparselife::analysis::{Census, Search, Symmetry, identify, settle};
use sparselife::{Pattern, Rect, Rule, Universe};

/// The number of soups in one iteration of "settle" and "only run".
const SOUPS: u64 = 500;
/// The number of soups in one iteration of "census".
const CENSUS_SOUPS: u64 = 20_000;

/// Times settling soups one by one, only running them, and searching them in a census on one
/// thread.
fn soups(criterion: &mut Criterion) {
    let square = Rect::new(0, 0, 16, 16).unwrap();
    let soup = |seed| Pattern::soup(Rule::LIFE, square, 0.5, seed).unwrap();
    let ash = |seed| settle(&soup(seed)).unwrap().into_ash().unwrap();
    let lifespans: Vec<_> = (0..SOUPS).map(|seed| ash(seed).lifespan()).collect();

    let mut group = criterion.benchmark_group("16x16 soups");
    group.throughput(Throughput::Elements(SOUPS)).sample_size(10);
    group.bench_function("settle", |bencher| {
        bencher.iter(|| {
            for seed in 0..SOUPS {
                drop(black_box(ash(seed)));
            }
        });
    });
    group.bench_function("only run", |bencher| {
        bencher.iter(|| {
            for (seed, lifespan) in (0..).zip(&lifespans) {
                let mut universe = Universe::new(soup(seed));
                universe.advance(lifespan).unwrap();
                black_box(universe);
            }
        });
    });
    group.throughput(Throughput::Elements(CENSUS_SOUPS)).bench_function("census", |bencher| {
        bencher.iter(|| {
            let mut census = Census::new(Rule::LIFE, Symmetry::default(), "k_bench").unwrap();
            Search::new().threads(1).run(&mut census, 0..CENSUS_SOUPS).unwrap();
            census
        });
    });
    group.finish();
}

/// Times identifying a block, a glider and an oscillator of period 30, each given by its apgcode.
fn objects(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("identify");
    for code in ["xs4_33", "xq4_153", "xp30_w33z8kqrqk8zzzx33"] {
        let object: Pattern = code.parse().unwrap();
        group.bench_function(code, |bencher| bencher.iter(|| identify(&object).unwrap()));
    }
    group.finish();
}

criterion_group!(benches, soups, objects);
criterion_main!(benches);
