//! Tests that every engine gives the same cells as the reference, `SparseBoard`, for any rule,
//! grid, and sequence of advances and edits.
//!
//! Some tests are about the tile engine's *sleeping* tiles: it stops stepping a tile whose cells
//! have settled, and must wake the tile when an edit or a neighboring tile disturbs it.

use proptest::prelude::*;
use sparselife::{Bounds, Count, Engine, Point, Rect, SparseBoard, Universe};

use crate::support::*;

/// One operation on a universe.
#[derive(Clone, Debug)]
enum Action {
    /// Calls `advance(generations)` the given number of times.
    Advance { generations: u64, times: u8 },
    /// Makes a 3x2 rectangle alive (`true`) or dead. The point is its top-left cell.
    Set(Point, bool),
}

/// Generates a short list of advances and edits near the origin.
fn actions() -> impl Strategy<Value = Vec<Action>> {
    let advance = (prop_oneof![1..4u64, 1..20u64], 1..6u8)
        .prop_map(|(generations, times)| Action::Advance { generations, times });
    let set = ((-60..60i64, -60..60i64), any::<bool>())
        .prop_map(|(cell, alive)| Action::Set(cell.into(), alive));
    prop::collection::vec(prop_oneof![1 => advance, 2 => set], 1..10)
}

proptest! {
    #![proptest_config(seeded(160))]

    #[test]
    fn all_engines_agree(start in patterns(), generations in 0..75u64, corners: [(i8, i8); 2]) {
        let expected = run_reference(&start, generations);
        let [a, b] = corners.map(|(x, y)| (i64::from(x), i64::from(y)));
        let rect = Rect::from_corners(a, b);
        let mut within: Vec<Point> = expected.cells().unwrap().filter(|&cell| rect.contains(cell)).collect();
        within.sort();
        for engine in engines_for(start.rule()) {
            let mut universe = universe_on(engine, &start);
            universe.advance(generations).unwrap();
            prop_assert_eq!(&universe.to_pattern().unwrap(), &expected, "{}", engine);
            prop_assert_eq!(universe.population(), expected.population(), "{}", engine);
            prop_assert_eq!(universe.bounds(), expected.bounds(), "{}", engine);
            let mut found: Vec<Point> = universe.cells_in(rect).unwrap().collect();
            found.sort();
            prop_assert_eq!(&found, &within, "{}", engine);
            prop_assert!(within.iter().all(|cell| universe.contains(cell)), "{}", engine);
        }
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn advancing_by_a_and_then_by_b_equals_advancing_by_their_sum(start in patterns(), a in 0..50u64, b in 0..50u64) {
        for engine in [Engine::Tiles, Engine::HashLife, Engine::StreamLife] {
            let mut universe = universe_on(engine, &start);
            universe.advance(a).unwrap();
            universe.advance(b).unwrap();
            prop_assert_eq!(universe.to_pattern().unwrap(), run(engine, &start, a + b), "{}", engine);
        }
    }

    #[test]
    fn stepping_commutes_with_moving(rule in rules(), seed: u64, dx: i32, dy in -1i64 << 62..1 << 62, generations in 0..40u64) {
        let start = soup(&rule, 12, seed);
        let expected = run_reference(&start, generations).translate(dx, dy).unwrap();
        for engine in engines_for(start.rule()) {
            prop_assert_eq!(&run(engine, &start.translate(dx, dy).unwrap(), generations), &expected, "{}", engine);
        }
    }

    #[test]
    fn edits_between_short_runs_are_kept(start in patterns(), actions in actions()) {
        let mut board = SparseBoard::from_pattern(&start).unwrap();
        let mut universes: Vec<Universe> = engines_for(start.rule()).map(|engine| universe_on(engine, &start)).collect();
        let grid = start.rule().bounds().unwrap_or(Rect::ALL);
        for action in actions {
            match action {
                Action::Advance { generations, times } => for _ in 0..times {
                    board.advance(generations).unwrap();
                    for universe in &mut universes {
                        universe.advance(generations).unwrap();
                    }
                },
                Action::Set(cell, alive) => for cell in Rect::new(cell.x, cell.y, 3, 2).unwrap().points() {
                    if grid.contains(cell) {
                        if alive { board.insert(cell) } else { board.remove(cell) };
                    }
                    for universe in &mut universes {
                        prop_assert_eq!(universe.set(cell, alive).is_ok(), grid.contains(cell));
                    }
                },
            }
            for universe in &universes {
                prop_assert_eq!(universe.population(), board.len(), "{}", universe.engine());
                prop_assert_eq!(universe.bounds(), board.bounds().map(Bounds::from), "{}", universe.engine());
            }
        }
        for universe in &universes {
            prop_assert_eq!(universe.to_pattern().unwrap(), board.to_pattern().unwrap(), "{}", universe.engine());
        }
    }

    /// As a soup settles, its tiles go to sleep. Gliders then wake them, even from across a join.
    #[test]
    fn sleeping_tiles_wake_when_gliders_reach_them(grid in grids(), seed: u64, stride in 1..12u64) {
        let rule: sparselife::Rule = format!("Life{grid}").parse().unwrap();
        let rect = Rect::new(-12, -12, 24, 24).unwrap().intersection(rule.bounds().unwrap_or(Rect::ALL)).unwrap();
        let start = sparselife::Pattern::soup(rule, rect, 0.5, seed).unwrap();
        let mut universe = universe_on(Engine::Tiles, &start);
        for _ in 0..600 / stride {
            universe.advance(stride).unwrap();
        }
        prop_assert_eq!(universe.to_pattern().unwrap(), run_reference(&start, 600 / stride * stride));
    }
}

#[test]
fn an_edit_wakes_ash_on_the_far_side_of_a_join() {
    // The block is in the first columns of the torus, so (49, 0) touches it across the join.
    let block = [(-50, 0), (-50, 1), (-49, 0), (-49, 1)];
    let start = life(block).with_rule("Life:T100,100".parse().unwrap()).unwrap();
    let mut universe = universe_on(Engine::Tiles, &start);
    let mut board = SparseBoard::from_pattern(&start).unwrap();
    universe.advance(800).unwrap();
    board.advance(800).unwrap();
    universe.set((49, 0), true).unwrap();
    board.insert((49, 0));
    universe.advance(80).unwrap();
    board.advance(80).unwrap();
    assert_eq!(universe.to_pattern().unwrap(), board.to_pattern().unwrap());
    assert_ne!(board.len(), block.len());
}

#[test]
fn the_result_does_not_depend_on_the_number_of_threads() {
    for rule in ["Life", "tlife:T700,700"] {
        let start = soup(rule, 700, 1);
        let expected = run(Engine::HashLife, &start, 19);
        for threads in [1, 2, 7] {
            let mut universe =
                Universe::builder().engine(Engine::Tiles).threads(threads).build(&start).unwrap();
            universe.advance(19).unwrap();
            assert_eq!(universe.population(), expected.population());
            assert_eq!(universe.to_pattern().unwrap(), expected);
        }
    }
}

#[test]
fn the_tile_engine_frees_the_empty_tiles_behind_a_glider() {
    let vast_grid = "Life:P9000000,9000000".parse().unwrap();
    let mut universe = universe_on(Engine::Tiles, &life(GLIDER).with_rule(vast_grid).unwrap());
    universe.advance(4_000_000).unwrap();
    assert_eq!(
        universe.bounds().unwrap().to_rect().unwrap(),
        Rect::new(1_000_000, 1_000_000, 3, 3).unwrap()
    );
    assert!(universe.memory_usage() < 8 << 20, "{} bytes", universe.memory_usage());
}

#[test]
fn the_tile_engine_advances_a_blinker_any_number_of_generations_at_once() {
    let mut universe = universe_on(Engine::Tiles, &life([(0, 0), (1, 0), (2, 0)]));
    universe.advance(Count::from(10u128.pow(30) + 1)).unwrap();
    assert_eq!(universe.to_pattern().unwrap().with_generation(0), life([(1, -1), (1, 0), (1, 1)]));
}

#[test]
fn hashlife_jumps_within_a_vast_grid() {
    let start = life(GLIDER).with_rule("Life:T2000000000,2000000000".parse().unwrap()).unwrap();
    // A glider moves one cell diagonally in four generations, so it goes around the torus once.
    assert_eq!(run(Engine::HashLife, &start, 8_000_000_000), start.with_generation(8_000_000_000));
    assert_eq!(run(Engine::Auto, &start, 8_000_000_000), start.with_generation(8_000_000_000));
}

#[test]
fn the_auto_engine_advances_still_lifes_on_a_vast_grid_at_once() {
    let blocks = (0..8).flat_map(|n| [(16 * n, 2), (16 * n + 1, 2), (16 * n, 3), (16 * n + 1, 3)]);
    let mut universe =
        Universe::new(life(blocks).with_rule("Life:T1000000,1000000".parse().unwrap()).unwrap());
    universe.advance(Count::power_of_two(100)).unwrap();
    assert_eq!(universe.population(), 32);
}
