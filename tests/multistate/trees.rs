//! Tests of HashLife under multistate rules, over jumps that are long enough for its recursion to
//! have several levels.
//!
//! HashLife chooses its type of leaf by the rule and the states in use: bits (for History without
//! boundary cells), bit planes (for Generations, Super and any History), or bytes (for the rest).
//! The reference is `Engine::Sparse`.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use sparselife::{Budget, Count, Engine, ErrorKind, Pattern, Rect, Rule, Universe};

use crate::seeded::seeded;
use crate::{pattern, rule, soup};

/// Loads `start` into a new universe that uses `engine`.
fn universe_on(engine: Engine, start: &Pattern) -> Universe {
    Universe::builder().engine(engine).build(start).unwrap()
}

/// Returns a 16x16 soup under the rule `name`, with its top-left cell at `corner`. About half of
/// its cells are in state 0, and the rest are in one of `states`.
fn soup_of(name: &str, states: &[u8], corner: (i64, i64), seed: u64) -> Pattern {
    let rect = Rect::new(corner.0, corner.1, 16, 16).unwrap();
    let noise = soup(&rule("/2/256"), rect, seed);
    let pick = |noise: u8, x: i64| {
        states[(usize::from(noise) + x.unsigned_abs() as usize / 3) % states.len()]
    };
    let cells = noise.states_in(rect).filter(|&(_, noise)| noise < 128);
    Pattern::from_states(rule(name), cells.map(|(cell, noise)| (cell, pick(noise, cell.x))))
        .unwrap()
}

/// Advances `start` by each of `strides` in turn, and checks after each that all `engines` match
/// the reference.
fn check_against_the_reference(
    start: &Pattern,
    engines: &[Engine],
    strides: &[u64],
) -> Result<(), TestCaseError> {
    let mut reference = universe_on(Engine::Sparse, start);
    let mut universes = Vec::from_iter(engines.iter().map(|&engine| universe_on(engine, start)));
    for &stride in strides {
        reference.advance(stride)?;
        let expected = reference.to_pattern()?;
        let part = Rect::new(-11, -5, 20, 13)?;
        for universe in &mut universes {
            universe.advance(stride)?;
            prop_assert_eq!(&universe.to_pattern()?, &expected, "{}", universe.engine());
            prop_assert_eq!(universe.to_pattern_in(part)?, reference.to_pattern_in(part)?);
            prop_assert_eq!(universe.population(), expected.population());
            prop_assert_eq!(universe.bounds(), expected.bounds());
            prop_assert_eq!(universe.occupied_population(), expected.occupied_population());
            prop_assert_eq!(universe.occupied_bounds(), expected.occupied_bounds());
        }
    }
    Ok(())
}

/// Generates one or two numbers of generations to advance by.
fn strides() -> impl Strategy<Value = Vec<u64>> {
    vec(prop_oneof![1..20u64, 1..100u64, Just(64)], 1..3)
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn history_and_super_markings_match_the_reference(
        name in "(Life|B36/S23|B2/S34H|B3/S2-i34q)(History|Super)(|||:P50,50|:T50,50|:K50\\*,51|:S50)",
        states in vec(1..6u8, 1..5), corner in (-24..8i64, -24..8i64), seed: u64, strides in strides(),
    ) {
        let start = soup_of(&name, &states, corner, seed);
        let engines = [Engine::HashLife, Engine::StreamLife, Engine::Tiles];
        check_against_the_reference(&start, &engines, &strides)?;
    }

    #[test]
    fn leaves_of_bit_planes_or_bytes_match_the_reference(
        (name, states) in select(vec![
            ("LifeHistory", vec![1, 1, 1, 1, 3, 5, 2, 6]),
            ("345/2/4", vec![1, 1, 2, 3]),
            ("23/3/200", vec![1, 1, 1, 150]),
            ("WireWorld", vec![3, 3, 3, 1, 2]),
        ]),
        grid in "||:P50,50|:C50,50", corner in (-24..8i64, -24..8i64), seed: u64, strides in strides(),
    ) {
        let start = soup_of(&format!("{name}{grid}"), &states, corner, seed);
        check_against_the_reference(&start, &[Engine::HashLife], &strides)?;
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    // Under Super, a newborn cell's state depends on the states of its live neighbors. A soup of
    // only a few states often gives each combination.
    #[test]
    fn newborn_cells_inherit_the_right_colors_under_super(
        name in "(Life|B2/S34H|B12/S13V|B1238/S0123)Super", states in vec(1..26u8, 1..5), seed: u64,
    ) {
        let start = soup_of(&name, &states, (-8, -8), seed);
        check_against_the_reference(&start, &[Engine::Tiles, Engine::HashLife], &[1, 2])?;
    }
}

#[test]
fn a_glider_leaves_its_trail_however_far_it_goes() {
    let glider = pattern("LifeHistory", ".A$2.A$3A!");
    let trail_after = |engine, generations: &Count| {
        let mut universe = universe_on(engine, &glider);
        universe.advance(generations).unwrap();
        universe.occupied_population()
    };
    // The trail grows by the same number of cells in each period, so extrapolate from 10 and 11
    // periods.
    let [short, longer] =
        [40u64, 44].map(|generations| trail_after(Engine::Sparse, &generations.into()).to_string());
    let [short, longer] = [short, longer].map(|cells| cells.parse::<u128>().unwrap());
    let periods = 10u128.pow(30);
    for engine in [Engine::HashLife, Engine::StreamLife] {
        let expected = short + (periods - 10) * (longer - short);
        assert_eq!(trail_after(engine, &Count::from(4 * periods)), Count::from(expected));
    }
}

#[test]
fn a_boundary_added_during_a_run_works_on_hashlife_and_is_rejected_by_streamlife() {
    let start = soup_of("LifeHistory", &[1, 1, 3], (-8, -8), 5);
    let [mut reference, mut hashlife, mut streamlife] =
        [Engine::Sparse, Engine::HashLife, Engine::StreamLife]
            .map(|engine| universe_on(engine, &start));
    let wall = Vec::from_iter((-20..20).map(|y| ((0, y), 6)));
    for universe in [&mut reference, &mut hashlife] {
        universe.advance(20).unwrap();
        universe.set_states(wall.clone()).unwrap();
        universe.advance(70).unwrap();
    }
    assert_eq!(hashlife.to_pattern().unwrap(), reference.to_pattern().unwrap());
    assert_eq!(streamlife.set_states(wall).unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(streamlife.to_pattern().unwrap(), start);
}

/// A pattern whose rule is Life as a table with an unused third state, so that HashLife must use
/// its leaves of bytes.
const LIFE_WITH_A_SPARE_STATE: &str = "x = 1, y = 1, rule = SpareState
A!
@RULE SpareState
@TABLE
n_states:3
neighborhood:Moore
symmetries:permute
var a={0,1}
var b={0,1}
var c={0,1}
var d={0,1}
0,1,1,1,0,0,0,0,0,1
1,a,0,0,0,0,0,0,0,0
1,1,1,1,1,a,b,c,d,0
";

#[test]
fn leaves_survive_garbage_collection_and_threads() {
    let acorn = Pattern::open("patterns/acorn.rle").unwrap();
    let in_state = |rule: Rule, state: u8| {
        Pattern::from_states(rule, acorn.cells().unwrap().map(|cell| (cell, state))).unwrap()
    };
    let colored = in_state(rule("LifeSuper"), 9);
    let with_bytes = in_state(LIFE_WITH_A_SPARE_STATE.parse::<Pattern>().unwrap().rule(), 1);
    assert_eq!(with_bytes.rule().states(), 3);
    for start in [in_state(rule("LifeHistory"), 5), colored, with_bytes] {
        let mut expected = universe_on(Engine::Tiles, &start);
        expected.advance(3000).unwrap();
        for (threads, cap) in [(1, 3 << 20), (3, 1 << 30)] {
            let builder = Universe::builder().engine(Engine::HashLife).threads(threads);
            let mut universe = builder.budget(Budget::new().memory(cap)).build(&start).unwrap();
            universe.advance(3000).unwrap();
            assert_eq!(universe.to_pattern().unwrap(), expected.to_pattern().unwrap());
            assert!(universe.memory_usage() <= cap);
        }
    }
}

#[test]
fn repeated_edits_under_history_stay_within_the_cap() {
    let builder =
        Universe::builder().engine(Engine::HashLife).budget(Budget::new().memory(8 << 20));
    let mut universe = builder.build(pattern("LifeHistory", "ABCDE!")).unwrap();
    for turn in 0..20_001 {
        universe.set((1, 0), turn % 2 == 0).unwrap();
    }
    assert_eq!(universe.to_pattern().unwrap(), pattern("LifeHistory", "2ACDE!"));
}

#[test]
fn tiles_accept_higher_states_than_they_were_loaded_with() {
    let start = soup_of("LifeSuper", &[1], (-8, -8), 5);
    let [reference, tiles] = [Engine::Sparse, Engine::Tiles].map(|engine| {
        let mut universe = universe_on(engine, &start);
        for state in [2, 3, 6, 7, 13] {
            universe.advance(5).unwrap();
            universe.set_states((-3..3).map(|x| ((x, i64::from(state) - 6), state))).unwrap();
        }
        universe.advance(9).unwrap();
        universe.to_pattern().unwrap()
    });
    assert_eq!(tiles, reference);
}
