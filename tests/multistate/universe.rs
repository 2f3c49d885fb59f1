//! Tests of reading and editing a `Universe`, under every family of rules and on each engine that
//! runs it. Expected values come from the plain map of cells in `model`.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use sparselife::{
    Budget, CancelToken, Count, Engine, ErrorKind, Pattern, Rect, Rule, SetOperation, StopReason,
    Universe,
};

use crate::model::*;
use crate::seeded::seeded;
use crate::{BOSCO, BUG, advanced, cells, pattern, rule, universes};

/// Checks that every way of reading `universe` agrees with `map`.
fn check_reads(universe: &Universe, map: &States) -> Result<(), TestCaseError> {
    let rule = universe.rule();
    let engine = universe.engine();
    let live = live(&rule, map);
    let expected = |map| build(&rule, &map).with_generation(universe.generation());
    prop_assert_eq!(universe.to_pattern()?, expected(map.clone()), "{}", engine);
    prop_assert_eq!(universe.population(), live.len(), "{}", engine);
    prop_assert_eq!(universe.bounds(), bounds(&live), "{}", engine);
    prop_assert_eq!(universe.occupied_bounds(), bounds(map), "{}", engine);
    let corners = [(i64::MIN, i64::MIN), (i64::MAX, i64::MIN), (i64::MAX, i64::MAX)];
    let beside = map.keys().map(|&(x, y)| (x ^ 1, y));
    for cell in map.keys().copied().chain(beside).chain(corners) {
        prop_assert_eq!(universe.state(cell), state(map, cell), "{:?} on {}", cell, engine);
        prop_assert_eq!(
            universe.contains(cell),
            live.contains_key(&cell),
            "{:?} on {}",
            cell,
            engine
        );
    }
    let middle = map.keys().nth(map.len() / 2).copied().unwrap_or_default();
    for rect in [Rect::new(-3, -2, 5, 9)?, Rect::from_corners(middle, corners[2])] {
        prop_assert_eq!(
            universe.to_pattern_in(rect)?,
            expected(filtered(map, |cell, _| rect.contains(cell))),
            "{}",
            engine
        );
        let listed = States::from_iter(universe.cells_in(rect)?.map(|cell| (cell.into(), 1)));
        prop_assert_eq!(listed, filtered(&live, |cell, _| rect.contains(cell)), "{}", engine);
    }
    Ok(())
}

/// Returns `map` after the reference, `Engine::Sparse`, has advanced it by `generations`.
fn run_reference(rule: &Rule, map: &States, generations: u64) -> States {
    let mut universe = Universe::builder().engine(Engine::Sparse).build(build(rule, map)).unwrap();
    universe.advance(generations).unwrap();
    cells(&universe.to_pattern().unwrap())
}

/// One operation on a universe.
#[derive(Clone, Debug)]
enum Edit {
    Advance(u64),
    /// Makes these cells alive (`true`) or dead. Their states in the map are ignored.
    Set(States, bool),
    SetStates(States),
    Paste(States, SetOperation),
    Clear(Rect),
    /// Restores the starting pattern.
    Restore,
    /// Replaces the universe with a clone of it.
    Copy,
}

/// Generates one random operation near the origin.
fn edits() -> impl Strategy<Value = Edit> {
    prop_oneof![
        3 => (1..4u64).prop_map(Edit::Advance),
        2 => (state_maps(5, 4), any::<bool>()).prop_map(|(cells, alive)| Edit::Set(cells, alive)),
        1 => state_maps(5, 20).prop_map(Edit::SetStates),
        2 => (state_maps(5, 60), select(SetOperation::ALL)).prop_map(|(cells, operation)| Edit::Paste(cells, operation)),
        1 => (-6..3i64, -6..3i64).prop_map(|(x, y)| Edit::Clear(Rect::new(x, y, 4, 6).unwrap())),
        1 => Just(Edit::Restore),
        1 => Just(Edit::Copy),
    ]
}

/// Makes the same edit to `universe` and to `map`. `start` is the pattern that `Edit::Restore`
/// restores.
fn apply(
    edit: &Edit,
    universe: &mut Universe,
    map: &mut States,
    start: &Pattern,
) -> Result<(), TestCaseError> {
    let rule = start.rule();
    let mut generation = universe.generation();
    match edit {
        Edit::Advance(generations) => {
            universe.advance(*generations)?;
            *map = run_reference(&rule, map, *generations);
            generation += *generations;
        }
        Edit::Set(cells, alive) => {
            for &cell in cells.keys() {
                universe.set(cell, *alive)?;
                if is_alive(&rule, state(map, cell)) != *alive {
                    let operation =
                        if *alive { SetOperation::Union } else { SetOperation::Difference };
                    *map = combined(&rule, map, &States::from([(cell, 1)]), operation);
                }
            }
        }
        Edit::SetStates(cells) => {
            let states = cells.iter().map(|(&cell, state)| (cell, state % rule.states() as u8));
            universe.set_states(states.clone())?;
            map.extend(states);
            map.retain(|_, state| *state != 0);
        }
        Edit::Paste(cells, operation) => {
            let cells = fit_states(&rule, cells);
            universe.paste(&build(&rule, &cells), *operation)?;
            *map = combined(&rule, map, &cells, *operation);
        }
        Edit::Clear(rect) => {
            universe.clear(*rect)?;
            map.retain(|&cell, _| !rect.contains(cell));
        }
        Edit::Restore => {
            universe.restore(start)?;
            *map = cells(start);
            generation = start.generation();
        }
        Edit::Copy => *universe = universe.try_clone()?,
    }
    prop_assert_eq!(universe.generation(), generation);
    Ok(())
}

/// Under a multistate rule, only HashLife can hold cells farther than this from the origin.
const MAX_COORDINATE: i64 = 1 << 62;

/// Centers for a second cluster of cells. In three generations a cluster stays within 12 cells of
/// its center, so it stays within `MAX_COORDINATE`.
const FAR_PLACES: [Cell; 4] = [
    (70, -64),
    (1 << 40, -3),
    (MAX_COORDINATE - 13, MAX_COORDINATE - 13),
    (-5, 13 - MAX_COORDINATE),
];

proptest! {
    #![proptest_config(seeded(42))]

    #[test]
    fn reading_agrees_with_the_cells_however_far_apart(rule in families(), near in state_maps(6, 80), far in state_maps(6, 80), place in select(&FAR_PLACES[..])) {
        let (near, far) = (fit_states(&rule, &near), fit_states(&rule, &far));
        let after = |generations| {
            let far = moved(&run_reference(&rule, &far, generations), place);
            States::from_iter(run_reference(&rule, &near, generations).into_iter().chain(far))
        };
        for mut universe in universes(&build(&rule, &after(0))) {
            for generation in [0, 1, 3] {
                universe.advance_to(generation)?;
                check_reads(&universe, &after(generation))?;
            }
        }
    }

    #[test]
    fn edits_match_a_map(rule in families(), on_torus: bool, map in state_maps(5, 70), edits in vec(edits(), 1..7)) {
        let rule = if on_torus { rule.on_torus(13, 12)? } else { rule };
        let start = build(&rule, &fit_states(&rule, &map)).with_generation(3);
        for mut universe in universes(&start) {
            let mut map = cells(&start);
            for edit in edits.iter().chain([&Edit::Advance(1)]) {
                apply(edit, &mut universe, &mut map, &start)?;
                check_reads(&universe, &map)?;
            }
        }
    }
}

#[test]
fn only_hashlife_and_auto_hold_cells_in_the_corners_of_i64() {
    for still in [pattern("LifeHistory", "CAB$ECD$2.B!"), pattern("WireWorld", "3C$C.C$3C!")] {
        let corners =
            [(i64::MIN, i64::MIN), (i64::MAX - 2, i64::MAX - 2), (i64::MIN, i64::MAX - 2)];
        let map = corners.into_iter().flat_map(|by| moved(&cells(&still), by)).collect();
        let start = build(&still.rule(), &map);
        for engine in [Engine::Auto, Engine::HashLife] {
            let mut universe = Universe::builder().engine(engine).build(&start).unwrap();
            universe.advance(5).unwrap();
            check_reads(&universe, &map).unwrap();
        }
        for engine in [Engine::Sparse, Engine::Tiles] {
            let error = Universe::builder().engine(engine).build(&start).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::OutOfRange);
        }
    }
}

#[test]
fn a_pattern_at_the_end_of_an_engines_range_is_followed_or_stopped_at_a_whole_generation() {
    // Under each rule, the front moves right by one cell in each generation.
    for text in ["B2/SHistory", "/2/3", "R1,C3,M0,S8..8,B2..2,NM"] {
        let start = pattern(text, "BA$BA!");
        for edge in [MAX_COORDINATE, i64::MAX] {
            let near_edge = |pattern: &Pattern| pattern.translate(edge - 4, 0).unwrap();
            let mut all = if edge == MAX_COORDINATE {
                universes(&near_edge(&start))
            } else {
                vec![Universe::new(near_edge(&start))]
            };
            for universe in &mut all {
                if let Err(error) = universe.advance(9) {
                    assert_eq!(error.kind(), ErrorKind::OutOfRange, "{error}");
                    assert_ne!(universe.engine(), Engine::HashLife);
                }
                let expected =
                    near_edge(&advanced(&start, universe.generation().try_into().unwrap()));
                assert_eq!(universe.to_pattern().unwrap(), expected, "{universe:?}");
                assert_eq!(
                    (universe.population(), universe.bounds()),
                    (expected.population(), expected.bounds())
                );
                assert_eq!(universe.occupied_bounds(), expected.occupied_bounds());
            }
        }
    }
}

#[test]
fn a_rejected_edit_changes_nothing() {
    let start = pattern("LifeHistory:P9,9", "CAB$ECD!");
    for mut universe in universes(&start) {
        let failures = [
            (universe.set((5, 0), true), ErrorKind::OutOfRange),
            (universe.set_states([((0, 0), 1), ((5, 0), 2)]), ErrorKind::OutOfRange),
            (universe.set_states([((0, 0), 1), ((1, 0), 7)]), ErrorKind::OutOfRange),
            (
                universe.paste(&pattern("LifeSuper:P9,9", "M!"), SetOperation::Union),
                ErrorKind::OutOfRange,
            ),
            (universe.paste(&pattern("/2/3:P9,9", "A!"), SetOperation::Union), ErrorKind::Invalid),
            (universe.restore(&pattern("Life:P9,9", "o!")), ErrorKind::Invalid),
        ];
        for (result, kind) in failures {
            assert_eq!(result.unwrap_err().kind(), kind);
        }
        assert_eq!(universe.to_pattern().unwrap(), start);
    }
}

#[test]
fn plain_cells_can_be_pasted_among_markings_but_not_the_reverse() {
    let (plain, marked) = (pattern("Life", "2o!"), pattern("LifeHistory", "DBD!"));
    let mut universe = Universe::new(&marked);
    universe.paste(&plain, SetOperation::Union).unwrap();
    assert_eq!(universe.to_pattern().unwrap(), pattern("LifeHistory", "CAD!"));
    assert!(Universe::new(&plain).paste(&marked, SetOperation::Union).is_err());
}

#[test]
fn a_clone_runs_independently_of_its_original() {
    for mut original in universes(&pattern("WireWorld", "BA4C!")) {
        original.advance(1).unwrap();
        let mut copy = original.try_clone().unwrap();
        copy.advance(2).unwrap();
        assert_eq!(
            original.to_pattern().unwrap(),
            pattern("WireWorld", "CBA3C!").with_generation(1)
        );
        assert_eq!(copy.to_pattern().unwrap(), pattern("WireWorld", "3CBAC!").with_generation(3));
    }
}

#[test]
fn a_cycle_is_skipped_only_once_the_states_repeat() {
    let starts = [
        // The population never changes, and the period of 11 divides no power of two.
        (pattern("WireWorld:T11,3", "BA9C!"), 11),
        // The live cells repeat long before the trail is complete.
        (pattern("LifeHistory:T9,7", ".A$2.A$3A!"), 4 * 9 * 7),
        (pattern(&format!("{BOSCO}:T25,20"), BUG), 6 * 5),
    ];
    let far = 10u128.pow(30) + 5;
    for (start, period) in starts {
        let mut universe = Universe::new(&start);
        universe.advance(Count::from(far)).unwrap();
        let expected = run_reference(
            &start.rule(),
            &cells(&start),
            period + (far % u128::from(period)) as u64,
        );
        assert_eq!(universe.generation(), Count::from(far));
        check_reads(&universe, &expected).unwrap();
    }
}

#[test]
fn a_spent_budget_stops_runs_but_not_reads_or_edits() {
    let token = CancelToken::new();
    token.cancel();
    for rule in FAMILIES.map(rule) {
        for mut universe in universes(&Pattern::from_cells(rule.clone(), [(0, 0)]).unwrap()) {
            universe.set_budget(Budget::new().cancel_on(token.clone()));
            let stop = universe.advance(9).unwrap_err();
            assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Cancelled));
            universe.set((1, 0), true).unwrap();
            universe.set_states([((2, 0), 1)]).unwrap();
            universe.clear(Rect::new(0, 0, 1, 1).unwrap()).unwrap();
            check_reads(&universe.try_clone().unwrap(), &States::from([((1, 0), 1), ((2, 0), 1)]))
                .unwrap();
        }
    }
}
