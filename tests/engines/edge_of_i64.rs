//! Tests of patterns at the ends of the `i64` range. Coordinates must never wrap around: an engine
//! either follows the pattern past the end, or stops with an error.

use sparselife::{Engine, ErrorKind, Orientation, Rect, SparseBoard, Universe};

use crate::support::*;

#[test]
fn only_the_quadtree_engines_and_auto_follow_a_glider_past_a_corner() {
    let near_corner = life(GLIDER).translate(i64::MAX - 30, i64::MAX - 33).unwrap();
    for orientation in Orientation::ALL {
        let start = near_corner.orient(orientation).unwrap();
        let far = near_corner.translate(100, 100).unwrap().orient(orientation).unwrap();
        for engine in [Engine::Auto, Engine::HashLife, Engine::StreamLife] {
            assert_eq!(run(engine, &start, 400), far.with_generation(400));
        }
        for engine in [Engine::Sparse, Engine::Tiles] {
            let mut universe = universe_on(engine, &start);
            let error = universe.advance(400).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::OutOfRange);
            let reached = u64::try_from(error.generation().unwrap()).unwrap();
            assert_eq!(universe.to_pattern().unwrap(), run(Engine::HashLife, &start, reached));
            assert!(
                run(Engine::HashLife, &start, reached + 1).cells().is_err(),
                "{engine} stopped early"
            );
            assert!(Universe::builder().engine(engine).build(&far).is_err());
        }
    }
}

#[test]
fn a_block_is_stable_in_each_corner() {
    let ends = [i64::MIN, i64::MIN + 1, i64::MAX - 1, i64::MAX];
    let blocks = life(ends.into_iter().flat_map(|x| ends.map(|y| (x, y))));
    for engine in engines_for(blocks.rule()) {
        let mut universe = universe_on(engine, &blocks);
        universe.advance(50).unwrap();
        assert_eq!(universe.bounds(), Some(Rect::ALL.into()));
        assert_eq!(universe.cells_in(Rect::ALL).unwrap().count(), 16);
        universe.set((i64::MIN, i64::MIN), false).unwrap();
        assert!(
            !universe.contains((i64::MIN, i64::MIN)) && universe.contains((i64::MAX, i64::MIN))
        );
    }
}

#[test]
fn a_failed_step_leaves_the_sparse_board_as_it_was() {
    let mut board = SparseBoard::from([(i64::MAX, 0), (i64::MAX, 1), (i64::MAX, 2)]);
    let before = board.clone();
    assert_eq!(board.step().unwrap_err().kind(), ErrorKind::OutOfRange);
    assert_eq!(board, before);
}

#[test]
fn auto_stays_on_hashlife_however_long_the_step_past_the_edge_takes() {
    // Scattered cells make the step slow on HashLife. The blinker at `i64::MAX` grows past the end
    // of the range, where the tile engine cannot follow.
    let far_apart = (1..200i64).map(|n| (n.wrapping_mul(0x1e37_79b9_7f4a_7c15) / 2, n.pow(8)));
    let clutter =
        far_apart.flat_map(|(x, y)| [(x, y), (x + 1, y), (x + y % 5, y + 1 + x.rem_euclid(7))]);
    let start = life(clutter.chain((0..3).map(|y| (i64::MAX, y))));
    assert_eq!(run(Engine::Auto, &start, 1), run(Engine::HashLife, &start, 1));
}
