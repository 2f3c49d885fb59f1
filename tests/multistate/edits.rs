//! Tests of `Universe::set_states` between advances. Each engine must match the reference, which
//! edits a `Pattern` and loads it afresh on the sparse engine.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use sparselife::{Budget, Engine, ErrorKind, Pattern, Point, Rect, StopReason, Universe};

use crate::agreement::{GRIDS, larger_than_life_rules, placed_soup, range_one_rules, tables};
use crate::seeded::seeded;
use crate::{pattern, rule, universes};

/// Cells to set, as `(x, y, state)`, and the number of generations to advance afterward.
type Round = (Vec<(i64, i64, u16)>, u64);

/// Generates a few rounds of edits. Many of the cells lie on the edge of a tile, or so far out that
/// `check_rounds` clamps them to the edge of the grid.
fn rounds() -> impl Strategy<Value = Vec<Round>> {
    let coordinate =
        || prop_oneof![-1..2i64, 31..34i64, 55..58i64, Just(-200), Just(200), -70..70i64];
    let state = prop_oneof![0..2u16, any::<u16>()];
    vec((vec((coordinate(), coordinate(), state), 0..12), 0..9u64), 1..5)
}

/// Applies `rounds` to `start` on every engine, and checks each round against the reference.
fn check_rounds(start: &Pattern, rounds: &[Round]) -> Result<(), TestCaseError> {
    let rule = start.rule();
    let mut expected = start.clone();
    let grid = rule.bounds().unwrap_or(Rect::ALL);
    let mut universes = universes(start);
    for (cells, generations) in rounds {
        // Three cells in a row are enough to give births under most rules.
        let cells = cells.iter().flat_map(|&(x, y, state)| [-1, 0, 1].map(|dx| (x + dx, y, state)));
        let cells = Vec::from_iter(cells.map(|(x, y, state)| {
            let cell =
                Point::new(x.clamp(grid.left(), grid.right()), y.clamp(grid.top(), grid.bottom()));
            (cell, (state % rule.states()) as u8)
        }));
        let edited = expected.with_states(cells.clone())?;
        let mut reference = Universe::builder().engine(Engine::Sparse).build(&edited)?;
        reference.advance(*generations)?;
        expected = reference.to_pattern()?;
        for universe in &mut universes {
            universe.set_states(cells.clone())?;
            prop_assert_eq!(universe.bounds(), edited.bounds());
            universe.advance(*generations)?;
            prop_assert_eq!(&universe.to_pattern()?, &expected, "{}", universe.engine());
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn edits_between_steps_match_the_reference(
        name in range_one_rules(), grid in select(&GRIDS[..]), seed: u64, rounds in rounds(),
    ) {
        check_rounds(&placed_soup(rule(&(name + grid)), (-9, -9), seed), &rounds)?;
    }

    #[test]
    fn edits_match_the_reference_under_any_table(
        table in tables(), grid in select(&GRIDS[..]), seed: u64, rounds in rounds(),
    ) {
        let rule = pattern(&format!("T{grid}"), &format!("!\n{table}")).rule();
        check_rounds(&placed_soup(rule, (-9, -9), seed), &rounds)?;
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn edits_match_the_reference_at_any_range(
        name in larger_than_life_rules(), grid in select(vec!["", ":P20,15", ":T130,70"]), seed: u64, rounds in rounds(),
    ) {
        let rounds = Vec::from_iter(rounds.into_iter().map(|(cells, generations)| (cells, generations % 2)));
        check_rounds(&placed_soup(rule(&(name + grid)), (-9, -9), seed), &rounds)?;
    }
}

#[test]
fn an_edit_wakes_a_settled_pattern() {
    for (name, runs) in [("345/2/4", "2A$2A!"), ("LifeHistory", "2A$2A!"), ("WireWorld", "4C!")] {
        let settling_round = (Vec::new(), 8);
        check_rounds(&pattern(name, runs), &[settling_round, (vec![(-2, 0, 1)], 8)]).unwrap();
    }
}

#[test]
fn an_edit_that_would_exceed_the_memory_cap_sets_no_cell() {
    let scattered = Vec::from_iter((0..1000).map(|at| ((at * 1000, 0), 2)));
    for (name, engine) in
        [("/2/3", Engine::Tiles), ("WireWorld", Engine::Tiles), ("/2/3", Engine::Sparse)]
    {
        let start = pattern(name, "2A$2B!");
        let builder = Universe::builder().engine(engine).budget(Budget::new().memory(200_000));
        let mut universe = builder.build(&start).unwrap();
        let error = universe.set_states(scattered.clone()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Stopped(StopReason::Memory), "{name}");
        assert_eq!(universe.to_pattern().unwrap(), start);
        universe.advance(5).unwrap();
        assert_eq!(universe.to_pattern().unwrap(), start.advanced(5).unwrap());
    }
}

#[test]
fn a_far_cell_is_rejected_by_tiles_and_accepted_by_auto() {
    let start = pattern("WireWorld", "BA4C!");
    let cells = [((0, 5), 3), ((i64::MAX, i64::MIN), 3)];
    let mut tiles = Universe::builder().engine(Engine::Tiles).build(&start).unwrap();
    assert_eq!(tiles.set_states(cells).unwrap_err().kind(), ErrorKind::OutOfRange);
    assert_eq!(tiles.to_pattern().unwrap(), start);

    let mut auto = Universe::new(&start);
    auto.advance(1).unwrap();
    auto.set_states(cells).unwrap();
    auto.advance(1).unwrap();
    assert_eq!((auto.state((i64::MAX, i64::MIN)), auto.population()), (3, 8u8.into()));
}
