//! Benchmarks of `Workbench`: finding objects in a large pattern, and joining many patterns into
//! one.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use sparselife::workbench::{Leeway, Workbench};
use sparselife::{Pattern, Rect, Rule, SetOperation};

/// Times finding the blocks, and the gliders in any orientation and phase, in the ash that a large
/// random soup leaves.
fn find(criterion: &mut Criterion) {
    let soup = Pattern::soup(Rule::LIFE, Rect::new(0, 0, 2048, 2048).unwrap(), 0.5, 1).unwrap();
    let workbench = Workbench::new();
    let ash = soup.advanced(4000).unwrap();
    let mut group = criterion.benchmark_group("find in the ash of a 2048x2048 soup");
    group.sample_size(10);
    for (code, leeway) in
        [("xs4_33", Leeway::new()), ("xq4_153", Leeway::new().any_orientation().any_phase())]
    {
        let needle: Pattern = code.parse().unwrap();
        group.bench_function(code, |bencher| {
            bencher.iter(|| workbench.find(&ash, &needle, leeway).unwrap().count())
        });
    }
    group.finish();
}

/// Times the union of many guns with `Workbench::combine`. The baseline, "from_cells", lists all
/// their cells and builds a pattern from the list.
fn combine(criterion: &mut Criterion) {
    let gun = Pattern::open("patterns/gosper-gun.rle").unwrap();
    let mut group = criterion.benchmark_group("join guns");
    group.sample_size(10);
    for count in [400i64, 4000] {
        // The positions are irregular, so that the copies share few quadtree nodes.
        let guns =
            Vec::from_iter((0..count).map(|n| gun.translate(n * n % 7919 * 41, n * 53).unwrap()));
        group.bench_function(BenchmarkId::new("combine", count), |bencher| {
            bencher.iter(|| {
                Workbench::new().combine(guns.iter().cloned(), SetOperation::Union).unwrap()
            });
        });
        group.bench_function(BenchmarkId::new("from_cells", count), |bencher| {
            bencher.iter(|| {
                Pattern::from_cells(Rule::LIFE, guns.iter().flat_map(|gun| gun.cells().unwrap()))
                    .unwrap()
            });
        });
    }
    group.finish();
}

criterion_group!(benches, find, combine);
criterion_main!(benches);
