//! Tests of the two simple boards: `SparseBoard`, which is also a set of cells, and `DenseBoard`,
//! with the `step_in_place` functions that step a caller's own rows.
//!
//! Under a B0 rule, empty space comes alive. A `Pattern` then stores the cells that differ from
//! this background, while a dense board and a caller's rows hold each cell's *real* state.

use std::collections::BTreeSet;

use proptest::prelude::*;
use sparselife::{
    DenseBoard, Engine, ErrorKind, Point, Rule, SparseBoard, Universe, step_in_place,
    step_in_place_with,
};

use crate::support::*;

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_sparse_board_behaves_as_a_set(edits in prop::collection::vec((-3..3i64, -3..3i64, any::<bool>()), 0..60)) {
        let mut board = SparseBoard::new();
        let mut set = BTreeSet::new();
        for (x, y, alive) in edits {
            let cell = Point::new(x, y);
            prop_assert_eq!(board.contains(cell), set.contains(&cell));
            if alive {
                prop_assert_eq!(board.insert(cell), set.insert(cell));
            } else {
                prop_assert_eq!(board.remove(cell), set.remove(&cell));
            }
        }
        prop_assert_eq!(board.iter().len(), set.len());
        prop_assert_eq!(&board, &set.iter().collect::<SparseBoard>());
        prop_assert_eq!(board.into_iter().collect::<BTreeSet<_>>(), set);
    }

    #[test]
    fn the_sparse_boards_operators_match_those_of_a_set(sets in prop::array::uniform2(prop::collection::btree_set((0..3i64, 0..2i64), 0..6))) {
        let [first, second] = &sets;
        let [ours, theirs] = [first, second].map(SparseBoard::from_iter);
        prop_assert_eq!(&ours | &theirs, SparseBoard::from_iter(first | second));
        prop_assert_eq!(&ours & &theirs, SparseBoard::from_iter(first & second));
        prop_assert_eq!(&ours - &theirs, SparseBoard::from_iter(first - second));
        prop_assert_eq!(&ours ^ &theirs, SparseBoard::from_iter(first ^ second));
        prop_assert_eq!(ours.is_subset(&theirs), first.is_subset(second));
        prop_assert_eq!(ours.is_superset(&theirs), first.is_superset(second));
        prop_assert_eq!(ours.is_disjoint(&theirs), first.is_disjoint(second));
    }

    #[test]
    fn a_board_prints_as_text_that_parses_back(start in patterns()) {
        let board = SparseBoard::from_pattern(&start)?;
        prop_assert_eq!(board.to_string().parse::<SparseBoard>()?, board);
    }

    #[test]
    fn rows_stepped_in_place_match_the_sparse_board(
        mut rows in (1..9usize).prop_flat_map(|width| prop::collection::vec(prop::collection::vec(0..2i32, width), 1..9)),
        torus: bool,
    ) {
        let (width, height) = (rows[0].len() as u32, rows.len() as u32);
        let rule = if torus { Rule::LIFE.on_torus(width, height).unwrap() } else { Rule::LIFE };
        let as_pattern = |rows: &[Vec<i32>]| DenseBoard::from_rows(rule.clone(), rows).unwrap().to_pattern().unwrap();
        let expected = run_reference(&as_pattern(&rows), 1).with_generation(0);
        step_in_place_with(&mut rows, rule.clone()).unwrap();
        prop_assert_eq!(as_pattern(&rows), expected);
    }

    #[test]
    fn boards_round_trip_through_serde(start in patterns()) {
        let board = SparseBoard::from_pattern(&start).unwrap();
        prop_assert_eq!(&serde_json::from_str::<SparseBoard>(&serde_json::to_string(&board).unwrap()).unwrap(), &board);
        let bytes = postcard::to_stdvec(&board).unwrap();
        prop_assert_eq!(postcard::from_bytes::<DenseBoard>(&bytes).ok(), DenseBoard::from_pattern(&start).ok());
        if let Ok(dense) = DenseBoard::from_pattern(&start) {
            prop_assert_eq!(postcard::to_stdvec(&dense).unwrap(), bytes);
        }
    }
}

#[test]
fn a_glider_moves_down_between_walls() {
    let mut rows = [[0u8, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]];
    step_in_place(&mut rows).unwrap();
    assert_eq!(rows, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
}

#[test]
fn bad_rows_are_rejected_before_any_cell_changes() {
    let torus = Rule::LIFE.on_torus(3, 3).unwrap();
    for (rows, rule, cause) in [
        (vec![vec![1, 1, 1], vec![0, 0]], Rule::LIFE, "rows[1] has 2 cells"),
        (vec![vec![1, 1, 1], vec![0, 0, 2]], Rule::LIFE, "rows[1][2]"),
        (vec![vec![1, 1, 1], vec![-1, 0, 0]], Rule::LIFE, "rows[1][0]"),
        (vec![vec![1, 1, 1], vec![0, 0, 0]], torus, "3 by 2"),
    ] {
        let mut mine = rows.clone();
        let message = step_in_place_with(&mut mine, rule).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        assert_eq!(mine, rows);
    }
}

#[test]
fn rows_with_no_cells_are_left_alone() {
    for mut rows in [vec![], vec![Vec::<u8>::new(); 2]] {
        assert!(step_in_place(&mut rows).is_ok());
    }
}

#[test]
fn stepping_a_sparse_board_with_a_cell_outside_its_grid_is_an_error() {
    let mut board = SparseBoard::empty(Rule::LIFE.on_torus(4, 4).unwrap());
    board.insert((2, 0));
    assert_eq!(board.step().unwrap_err().kind(), ErrorKind::OutOfRange);
    assert!(board.contains((2, 0)));
}

#[test]
fn the_dense_engine_rejects_infinite_and_vast_grids() {
    let error_kind = |rule: &str| {
        let pattern = life(GLIDER).with_rule(rule.parse().unwrap()).unwrap();
        Universe::builder().engine(Engine::Dense).build(pattern).unwrap_err().kind()
    };
    assert_eq!([error_kind("Life"), error_kind("Life:T10,0")], [ErrorKind::Unsupported; 2]);
    assert!(matches!(error_kind("Life:T1000000,1000000"), ErrorKind::Limit(_)));
}

#[test]
fn advancing_to_an_earlier_generation_is_an_error() {
    let mut universe = Universe::new(life(GLIDER));
    universe.advance_to(8).unwrap();
    assert_eq!(universe.advance_to(7).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(universe.generation(), 8);
}

#[test]
fn a_literal_number_of_generations_is_a_u64() {
    let mut universe = Universe::default();
    // This literal would overflow if its type were inferred as `i32`.
    universe.advance(5 << 30).unwrap();
    assert_eq!(universe.generation(), 5_368_709_120u64);
}

#[test]
fn a_callers_rows_hold_real_states_under_b0() {
    let after = |mut rows: [[u8; 3]; 3], rule: &str| {
        step_in_place_with(&mut rows, rule.parse().unwrap()).map(|()| rows).unwrap()
    };
    assert_eq!(after([[0; 3]; 3], "B0/S8:T3,3"), [[1; 3]; 3]);
    assert_eq!(after([[1; 3]; 3], "B0/S8:T3,3"), [[1; 3]; 3]);
    // Cells beyond a wall are dead, so only the middle cell has eight live neighbors.
    assert_eq!(after([[1; 3]; 3], "B0/S8"), [[0; 3], [0, 1, 0], [0; 3]]);
    assert_eq!(after([[1, 0, 0], [0; 3], [0; 3]], "B0/S"), [[0, 0, 1], [0, 0, 1], [1, 1, 1]]);
}

#[test]
fn a_dense_board_and_rows_stepped_in_place_agree_under_b0() {
    for rule in ["B0/S8", "B0/S2", "B013/S23", "B0123478/S01234678"] {
        for grid in ["", ":P5,4", ":T5,4", ":T5+1,4", ":K5*,4", ":C5,4"] {
            let rule: Rule = format!("{rule}{grid}").parse().unwrap();
            let mut rows = [[0u8, 1, 0, 0, 0], [0, 0, 1, 0, 0], [1, 1, 1, 0, 0], [0; 5]];
            let mut board = DenseBoard::from_rows(rule.clone(), &rows).unwrap();
            for generation in 0..6 {
                assert!(board.rows().eq(&rows), "{rule}, generation {generation}");
                assert_eq!(board.contains((-2, -2)), rows[0][0] == 1);
                let population: u8 = rows.as_flattened().iter().sum();
                assert_eq!(board.cells().count(), usize::from(population));
                board.step();
                step_in_place_with(&mut rows, rule.clone()).unwrap();
            }
        }
    }
}

#[test]
fn a_dense_board_converts_between_real_states_and_a_patterns_cells() {
    let rule: Rule = "B0/S8:T3,3".parse().unwrap();
    let board = DenseBoard::from_rows(rule, &[[1, 1, 1], [1, 1, 0], [1, 1, 1]]).unwrap();
    let pattern = board.to_pattern().unwrap();
    assert!(pattern.cells().unwrap().eq([Point::new(1, 0)]));
    assert_eq!(DenseBoard::from_pattern(&pattern).unwrap(), board);

    for rule in ["B013/S23:P9,9", "B0123478/S01234678:P9,9", "B013/S23:T9,9"] {
        let start = soup(rule, 9, 1);
        let mut board = DenseBoard::from_pattern(&start).unwrap();
        for generation in 1..6 {
            board.step();
            assert_eq!(board.to_pattern().unwrap(), run_reference(&start, generation));
        }
    }

    // This board's walls stay dead while its background is alive, which no `Pattern` can express.
    let walled = DenseBoard::from_rows("B0/S8".parse().unwrap(), &[[1; 3]; 3]).unwrap();
    assert_eq!(walled.to_pattern().unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn display_and_debug_show_a_boards_cells() {
    let cells = Vec::from([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]);
    let glider: SparseBoard = cells.iter().collect();
    assert_eq!("bo$2bo$3o!".parse::<SparseBoard>().unwrap(), glider);
    assert!(glider.to_string().ends_with("x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!"), "{glider}");
    assert!(
        format!("{glider:?}").contains("{(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}"),
        "{glider:?}"
    );

    // `{:?}` stops after 100 cells, and `{:#?}` lists them all.
    let row = SparseBoard::from_iter((0..101).map(|x| (x, 0)));
    assert!(
        format!("{row:?}").contains("(99, 0), ..}") && format!("{row:#?}").contains("(100, 0)}")
    );
}

#[test]
fn an_operator_keeps_the_first_boards_rule_and_generation() {
    let mut block: SparseBoard = "x = 2, y = 2, rule = B36/S23\n2o$2o!".parse().unwrap();
    block.advance(3).unwrap();
    assert_eq!(&block | &SparseBoard::new(), block);
}
