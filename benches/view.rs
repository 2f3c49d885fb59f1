//! Benchmarks of drawing with a `Viewport`. Each group has a baseline to compare with:
//!
//! - "view of" draws a large pattern at 1920x1080. The baseline only clears the pixels.
//! - "frame on" steps and draws a running universe. The baseline only steps.
//! - "a soup of" edits and draws under multistate rules. The baseline is Life.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use sparselife::render::Viewport;
use sparselife::{Engine, Pattern, Rect, Rule, Universe};

const WIDTH: u32 = 1920;
const HEIGHT: u32 = 1080;

/// Returns a square of random cells under Life, in which `density` is the fraction alive.
fn soup(side: u64, density: f64) -> Pattern {
    Pattern::soup(Rule::LIFE, Rect::new(0, 0, side, side).unwrap(), density, 1).unwrap()
}

/// Returns 2^`doublings` by 2^`doublings` copies of `pattern`, spaced `pitch` cells apart. An odd
/// `pitch` misaligns the copies with the quadtree, so that they share few nodes.
fn tiled(mut pattern: Pattern, pitch: i64, doublings: u32) -> Pattern {
    for step in (0..doublings).map(|doubling| pitch << doubling) {
        for (dx, dy) in [(step, 0), (0, step)] {
            pattern = pattern.union(&pattern.translate(dx, dy).unwrap()).unwrap();
        }
    }
    pattern
}

/// Times drawing the whole of each of three large patterns.
fn views(criterion: &mut Criterion) {
    let gun = Pattern::open("patterns/gosper-gun.rle").unwrap();
    let patterns = [
        // Sparse and irregular, like a large ship.
        ("guns", tiled(gun.clone(), 1001, 8)),
        // Few distinct nodes under many pixels, like a pattern of metacells.
        ("aligned guns", tiled(gun, 128, 10)),
        ("soup", soup(2048, 0.3)),
    ];
    let mut pixels = vec![0u32; (WIDTH * HEIGHT) as usize];
    for (name, pattern) in patterns {
        let view = Viewport::new(WIDTH, HEIGHT).fitted(pattern.bounds().unwrap());
        let mut universe = Universe::builder().engine(Engine::HashLife).build(&pattern).unwrap();
        universe.advance(1).unwrap();

        let mut group = criterion.benchmark_group(format!("view of {name}"));
        group.sample_size(10);
        group.bench_function("only clear", |bencher| {
            bencher.iter(|| black_box(&mut pixels).fill(black_box(0)));
        });
        group.bench_function("pattern", |bencher| {
            bencher.iter(|| view.draw(&pattern, black_box(&mut pixels), 0, 1).unwrap());
        });
        group.bench_function("shaded", |bencher| {
            let shades: [u32; 17] = std::array::from_fn(|shade| shade as u32);
            bencher.iter(|| view.draw_shaded(&pattern, black_box(&mut pixels), &shades).unwrap());
        });
        group.bench_function("universe on HashLife", |bencher| {
            bencher.iter(|| view.draw_universe(&universe, black_box(&mut pixels), 0, 1).unwrap());
        });
        group.finish();
    }
}

/// Times the work of a program that shows every generation: one step, and a fitted 1280x720 view.
/// The view is drawn either straight from the universe or from a copy of its cells.
fn frames(criterion: &mut Criterion) {
    // Guns along a line, each with a long stream of gliders: sparse, wide and all in motion, like a
    // large ship.
    let mut guns = Pattern::open("patterns/gosper-gun.rle").unwrap().advanced(30_000).unwrap();
    for step in (0..6).map(|doubling| 1001 << doubling) {
        guns = guns.union(&guns.translate(step, -step).unwrap()).unwrap();
    }
    let mut pixels = vec![0u32; 1280 * 720];
    let fitted = |universe: &Universe| Viewport::new(1280, 720).fitted(universe.bounds().unwrap());
    for engine in [Engine::Auto, Engine::Tiles, Engine::HashLife] {
        let mut universe = Universe::builder().engine(engine).build(&guns).unwrap();
        let mut group = criterion.benchmark_group(format!("frame on {engine}"));
        group.sample_size(10);
        group.bench_function("only step", |bencher| bencher.iter(|| universe.advance(1).unwrap()));
        group.bench_function("step and draw", |bencher| {
            bencher.iter(|| {
                universe.advance(1).unwrap();
                fitted(&universe).draw_universe(&universe, black_box(&mut pixels), 0, 1).unwrap();
            });
        });
        group.bench_function("step, copy and draw", |bencher| {
            bencher.iter(|| {
                universe.advance(1).unwrap();
                let copy = universe.to_pattern().unwrap();
                fitted(&universe).draw(&copy, black_box(&mut pixels), 0, 1).unwrap();
            });
        });
        group.finish();
    }
}

/// Times editing and drawing a soup that has run for one generation, under Life and under
/// multistate rules.
fn states(criterion: &mut Criterion) {
    let mut pixels = vec![0u8; 1280 * 720];
    let view = Viewport::new(1280, 720);
    for engine in [Engine::Tiles, Engine::HashLife] {
        let mut group = criterion.benchmark_group(format!("a soup of 1000x1000 on {engine}"));
        group.sample_size(10);
        for rule in ["Life", "LifeHistory", "345/2/4", "WireWorld"] {
            let start = soup(1000, 0.3).with_rule(rule.parse().unwrap()).unwrap();
            let mut universe = Universe::builder().engine(engine).build(start).unwrap();
            universe.advance(1).unwrap();
            group.bench_function(format!("{rule}, edit"), |bencher| {
                bencher.iter(|| universe.set((500, 500), !universe.contains((500, 500))).unwrap());
            });
            group.bench_function(format!("{rule}, draw"), |bencher| {
                bencher
                    .iter(|| view.draw_universe_states(&universe, black_box(&mut pixels)).unwrap());
            });
            group.bench_function(format!("{rule}, copy and draw"), |bencher| {
                bencher.iter(|| {
                    view.draw_states(&universe.to_pattern().unwrap(), black_box(&mut pixels))
                        .unwrap()
                });
            });
        }
        group.finish();
    }
}

criterion_group!(benches, views, frames, states);
criterion_main!(benches);
