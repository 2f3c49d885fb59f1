//! Whole cycles are skipped on a finite grid.

use sparselife::{Count, Engine, Rect, Universe};

use crate::support::{GLIDER, by_sparse_board, life, run, soup};

#[test]
fn a_glider_is_back_after_four_times_the_common_multiple_of_the_sides() {
    let start = life(GLIDER).with_rule("Life:T23,31".parse().unwrap()).unwrap();
    let (mut universe, laps) =
        (Universe::new(&start), Count::power_of_two(100) * (4 * 23 * 31u32).into());
    for _ in 0..2 {
        universe.advance(&laps + &Count::from(5u32)).unwrap();
    }
    assert!(universe.to_pattern().unwrap().has_same_cells(&by_sparse_board(&start, 10)));
}

#[test]
fn skipping_changes_no_cell() {
    for (seed, rule) in (0..).zip([
        "Life:T20,21",
        "Life:K20*,20",
        "Life:P30,20",
        "B03/S23:T4,4",
        "B36/S23:C20,20",
        "B34/S34:T5,5",
    ]) {
        let start = soup(rule, if rule.ends_with(['4', '5']) { 4 } else { 20 }, seed);
        assert_eq!(run(Engine::Auto, &start, 40_003), run(Engine::Tiles, &start, 40_003), "{rule}");
    }
}

#[test]
fn an_edit_ends_what_was_proved() {
    let blinker = life([(0, 0), (1, 0), (2, 0)]).with_rule("Life:T16,16".parse().unwrap()).unwrap();
    for pasted in [false, true] {
        let mut universe = Universe::new(&blinker);
        universe.advance(1 << 20).unwrap();
        if pasted {
            universe.clear(Rect::new(0, 0, 1, 1).unwrap()).unwrap();
        } else {
            universe.set((0, 0), false).unwrap();
        }
        universe.advance(1 << 20).unwrap();
        assert_eq!(universe.population(), 0);
    }
}
