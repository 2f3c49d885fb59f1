//! Whole cycles are skipped on a bounded grid.

use sparselife::{Count, Engine, Pattern, Rect, Universe};

use crate::support::{GLIDER, by_sparse_board, life, run, shipped, soup};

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

fn under(rule: &str, pattern: &Pattern) -> Pattern {
    pattern.with_rule(rule.parse().unwrap()).unwrap()
}

#[test]
fn an_oscillator_is_skipped_on_a_grid_of_any_size() {
    let grids = [
        "T1000000,1000000",
        "P2000000000,2000000000",
        "K5000*,3000000",
        "S70000",
        "T0,90",
        "P90,0",
    ];
    for grid in grids {
        let start = under(&format!("Life:{grid}"), &shipped("pentadecathlon"));
        // This is 10 more than a multiple of the period, 15.
        let end = run(Engine::Auto, &start, 10u64.pow(18));
        assert!(end.has_same_cells(&by_sparse_board(&start, 10)), "{grid}");
    }
}

#[test]
fn a_glider_lands_where_arithmetic_puts_it_on_a_vast_torus() {
    let (width, height, distance) = (1_999_999_999, 1_000_003, 10i128.pow(30) + 7);
    let rule = format!("Life:T{width},{height}");
    let wrapped = |line: i64, side: i128| {
        ((i128::from(line) + distance + side / 2).rem_euclid(side) - side / 2) as i64
    };
    let expected = life(GLIDER.map(|(x, y)| (wrapped(x, width), wrapped(y, height))));
    let end = under(&rule, &life(GLIDER)).advanced(Count::from(4 * distance as u128)).unwrap();
    assert!(end.has_same_cells(&expected));
}

#[test]
fn a_glider_follows_a_strip_beyond_i64() {
    let start = under("Life:T0,1000", &life(GLIDER));
    let distance = Count::power_of_two(100) * 1000u32.into();
    let end = start.advanced(&distance * &4u32.into()).unwrap();
    assert!(end.has_same_cells(&start.translate(distance, 0).unwrap()));
}

#[test]
fn a_glider_is_skipped_round_a_vast_klein_bottle() {
    // Two crossings of the reversed join undo each other, and take it twice round the other way or not at all.
    let start = under("Life:K1000000*,1000000", &life(GLIDER));
    assert!(run(Engine::Auto, &start, 8_000_000 << 30).has_same_cells(&start));
}

#[test]
fn skipping_a_flight_changes_no_cell() {
    let grids = [
        "T31,23", "T31+7,23", "T31,23+5", "T40-1,40", "T0,23", "T31,0", "P0,23", "P31,0",
        "K31*,23", "C31,23", "S31",
    ];
    for (grid, name) in grids.into_iter().flat_map(|grid| [(grid, "glider"), (grid, "lwss")]) {
        let start = under(&format!("Life:{grid}"), &shipped(name));
        let mut universe = Universe::new(&start);
        let mut expected = start;
        // The calls end at many places, some of them with the ship across a join.
        for generations in (0..24).map(|call| if call == 0 { 20_001 } else { 601 + 14 * call }) {
            universe.advance(generations).unwrap();
            expected = by_sparse_board(&expected, generations);
            assert_eq!(universe.to_pattern().unwrap(), expected, "{name} on {grid}");
        }
    }
}

#[test]
fn skipping_keeps_a_flashing_background_in_step() {
    for (seed, grid) in (0..).zip(["T12,12", "T0,6", "P14,14", "T3000,3000", "K12*,12"]) {
        let start = soup(&format!("B013/S23:{grid}"), 4, seed);
        for generations in [20_000, 20_001] {
            let expected = run(Engine::Tiles, &start, generations);
            assert_eq!(run(Engine::Auto, &start, generations), expected, "{grid}");
        }
    }
}

#[test]
fn a_still_life_reaches_any_generation_under_a_cap_that_leaves_no_room_to_search() {
    let block: Pattern = "x = 2, y = 2, rule = B3/S23/C3:T1000,1000\nAA$AA!".parse().unwrap();
    let budget = sparselife::Budget::new().memory(128 << 10);
    let mut universe = Universe::builder().budget(budget).build(&block).unwrap();
    universe.advance(1_000_000_000_000_000_000).unwrap();
    assert!(universe.to_pattern().unwrap().has_same_cells(&block));
}
