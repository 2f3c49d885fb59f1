//! Tests of memory caps and cancellation under multistate rules. A run that is stopped must leave a
//! complete generation, from which it can be resumed.

use sparselife::{
    Budget, CancelToken, Engine, ErrorKind, Limit, Limits, Pattern, Rect, Rule, StopReason,
    Universe,
};

use crate::{pattern, rule, soup, universes};

/// Returns soups that never stop growing, because their rules give birth from one neighbor.
fn explosions() -> [Pattern; 3] {
    ["345/12/4", "B12/S345Super", "R2,C3,M1,S2..9,B1..4,NN"]
        .map(|text| soup(&rule(text), Rect::new(0, 0, 24, 24).unwrap(), 7))
}

/// Advances `stopped` three more generations with no budget, and asserts that it matches a run from
/// `start` that was never stopped.
fn check_resumes(mut stopped: Universe, start: &Pattern) {
    stopped.set_budget(Budget::new());
    stopped.advance(3).unwrap();
    let mut whole = Universe::builder().engine(Engine::Tiles).build(start).unwrap();
    whole.advance_to(stopped.generation()).unwrap();
    assert_eq!(stopped.to_pattern().unwrap(), whole.to_pattern().unwrap());
}

#[test]
fn the_memory_cap_stops_every_engine_at_a_whole_generation() {
    const CAP: u64 = 3 << 20;
    for start in explosions() {
        for mut universe in universes(&start) {
            universe.set_budget(Budget::new().memory(CAP));
            let stop = universe.advance(100_000).unwrap_err();
            assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Memory));
            assert_eq!(stop.generation(), Some(&universe.generation()));
            assert!(universe.generation() > 5 && universe.memory_usage() <= CAP, "{universe:?}");
            check_resumes(universe, &start);
        }
    }
}

#[test]
fn a_run_that_is_cancelled_midway_resumes() {
    for start in explosions() {
        for mut universe in universes(&start) {
            let token = CancelToken::new();
            let budget = Budget::new().cancel_on(token.clone());
            universe.set_budget(budget.on_progress(move |_| token.cancel()));
            let stop = universe.advance(100_000).unwrap_err();
            assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Cancelled));
            check_resumes(universe, &start);
        }
    }
}

#[test]
fn hashlife_collects_garbage_to_stay_under_the_cap() {
    let acorn = Pattern::open("patterns/acorn.rle").unwrap().with_rule(rule("LifeSuper")).unwrap();
    // State 13 leaves no trail.
    let acorn = acorn.with_states(acorn.cells().unwrap().map(|cell| (cell, 13))).unwrap();
    let builder =
        Universe::builder().engine(Engine::HashLife).budget(Budget::new().memory(3 << 20));
    let mut universe = builder.build(acorn).unwrap();
    universe.advance(5206).unwrap();
    // The acorn settles at generation 5206 with 633 cells, according to LifeWiki.
    assert!(universe.population() == 633 && universe.memory_usage() <= 3 << 20);
}

#[test]
fn a_range_500_step_that_exceeds_the_cap_leaves_the_cells_unchanged() {
    let mut universe = Universe::new(pattern("R500,C0,M1,S1..1,B1..1,NM", "o!"));
    universe.set_budget(Budget::new().memory(1 << 20));
    assert_eq!(universe.advance(1).unwrap_err().kind(), ErrorKind::Stopped(StopReason::Memory));
    assert_eq!(universe.population(), 1);
}

#[test]
fn a_rule_table_counts_against_its_size_limit_and_the_memory_cap() {
    // The two bound variables expand the one line into 200 * 200 transitions.
    let states = Vec::from_iter((1..=200).map(|state| state.to_string())).join(",");
    let table = format!(
        "@RULE Wide\n@TABLE\nn_states:201\nneighborhood:vonNeumann\nvar a={{{states}}}\nvar b=a\na,a,b,b,0,0\n"
    );
    let error = Rule::from_text(&table, &Limits::new().with(Limit::Table, 4 << 20)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit(Limit::Table));

    let rule = Rule::from_text(&table, &Limits::new()).unwrap();
    for mut universe in universes(&Pattern::from_states(rule, [((0, 0), 7), ((1, 0), 9)]).unwrap())
    {
        universe.set_budget(Budget::new().memory(4 << 20));
        let stop = universe.set((900, 900), true).and_then(|()| universe.advance(1)).unwrap_err();
        assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Memory));
        assert!(stop.to_string().contains("table"), "{stop}");
        universe.set_budget(Budget::new().memory(32 << 20));
        universe.advance(1).unwrap();
    }
}
