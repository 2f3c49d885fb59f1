//! Tests of cycle skipping on bounded grids. Once the automatic engine has proved that a pattern
//! repeats, in place or moved, it skips whole periods instead of stepping through them.

use sparselife::{Count, Engine, Pattern, Rect, Universe};

use crate::support::{GLIDER, life, open_pattern, run, run_reference, soup};

#[test]
fn a_glider_on_a_torus_returns_after_four_times_the_common_multiple_of_the_sides() {
    let start = life(GLIDER).with_rule("Life:T23,31".parse().unwrap()).unwrap();
    let mut universe = Universe::new(&start);
    let laps = Count::power_of_two(100) * (4 * 23 * 31u32).into();
    for _ in 0..2 {
        universe.advance(&laps + &Count::from(5u32)).unwrap();
    }
    assert!(universe.to_pattern().unwrap().has_same_cells(&run_reference(&start, 10)));
}

#[test]
fn skipping_cycles_gives_the_same_cells_as_the_tile_engine() {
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
fn an_edit_invalidates_a_proved_cycle() {
    let blinker = life([(0, 0), (1, 0), (2, 0)]).with_rule("Life:T16,16".parse().unwrap()).unwrap();
    for use_clear in [false, true] {
        let mut universe = Universe::new(&blinker);
        universe.advance(1 << 20).unwrap();
        if use_clear {
            universe.clear(Rect::new(0, 0, 1, 1).unwrap()).unwrap();
        } else {
            universe.set((0, 0), false).unwrap();
        }
        universe.advance(1 << 20).unwrap();
        assert_eq!(universe.population(), 0);
    }
}

/// Returns the cells of `pattern` under another rule.
fn with_rule(rule: &str, pattern: &Pattern) -> Pattern {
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
        let start = with_rule(&format!("Life:{grid}"), &open_pattern("pentadecathlon"));
        // 10^18 is 10 more than a multiple of the pentadecathlon's period, 15.
        let end = run(Engine::Auto, &start, 10u64.pow(18));
        assert!(end.has_same_cells(&run_reference(&start, 10)), "{grid}");
    }
}

#[test]
fn a_glider_lands_where_arithmetic_puts_it_on_a_vast_torus() {
    let (width, height) = (1_999_999_999, 1_000_003);
    let distance = 10i128.pow(30) + 7;
    let rule = format!("Life:T{width},{height}");
    let wrapped = |coordinate: i64, side: i128| {
        ((i128::from(coordinate) + distance + side / 2).rem_euclid(side) - side / 2) as i64
    };
    let expected = life(GLIDER.map(|(x, y)| (wrapped(x, width), wrapped(y, height))));
    let end = with_rule(&rule, &life(GLIDER)).advanced(Count::from(4 * distance as u128)).unwrap();
    assert!(end.has_same_cells(&expected));
}

#[test]
fn a_glider_follows_a_strip_beyond_i64() {
    let start = with_rule("Life:T0,1000", &life(GLIDER));
    let distance = Count::power_of_two(100) * 1000u32.into();
    let end = start.advanced(&distance * &4u32.into()).unwrap();
    assert!(end.has_same_cells(&start.translate(distance, 0).unwrap()));
}

#[test]
fn a_gliders_laps_around_a_vast_klein_bottle_are_skipped() {
    // The glider crosses the reversed join twice in 8,000,000 generations. The two reflections
    // cancel, and along the other axis it goes around twice or not at all, so it is back at its
    // start.
    let start = with_rule("Life:K1000000*,1000000", &life(GLIDER));
    assert!(run(Engine::Auto, &start, 8_000_000 << 30).has_same_cells(&start));
}

#[test]
fn skipping_a_ships_flight_gives_the_same_cells_as_the_sparse_board() {
    let grids = [
        "T31,23", "T31+7,23", "T31,23+5", "T40-1,40", "T0,23", "T31,0", "P0,23", "P31,0",
        "K31*,23", "C31,23", "S31",
    ];
    for (grid, name) in grids.into_iter().flat_map(|grid| [(grid, "glider"), (grid, "lwss")]) {
        let start = with_rule(&format!("Life:{grid}"), &open_pattern(name));
        let mut universe = Universe::new(&start);
        let mut expected = start;
        // The calls end at many places, some of them with the ship across a join.
        for generations in (0..24).map(|call| if call == 0 { 20_001 } else { 601 + 14 * call }) {
            universe.advance(generations).unwrap();
            expected = run_reference(&expected, generations);
            assert_eq!(universe.to_pattern().unwrap(), expected, "{name} on {grid}");
        }
    }
}

#[test]
fn skipping_keeps_the_phase_of_an_alternating_background() {
    for (seed, grid) in (0..).zip(["T12,12", "T0,6", "P14,14", "T3000,3000", "K12*,12"]) {
        let start = soup(&format!("B013/S23:{grid}"), 4, seed);
        for generations in [20_000, 20_001] {
            let expected = run(Engine::Tiles, &start, generations);
            assert_eq!(run(Engine::Auto, &start, generations), expected, "{grid}");
        }
    }
}

#[test]
fn a_still_life_reaches_any_generation_under_a_cap_too_small_for_a_cycle_search() {
    let block: Pattern = "x = 2, y = 2, rule = B3/S23/C3:T1000,1000\nAA$AA!".parse().unwrap();
    let budget = sparselife::Budget::new().memory(128 << 10);
    let mut universe = Universe::builder().budget(budget).build(&block).unwrap();
    universe.advance(1_000_000_000_000_000_000).unwrap();
    assert!(universe.to_pattern().unwrap().has_same_cells(&block));
}
