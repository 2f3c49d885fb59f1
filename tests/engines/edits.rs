//! Tests of a universe's `paste`, `clear`, `restore` and `try_clone` on every engine.

use sparselife::{Engine, ErrorKind, Rect, SetOperation};

use crate::support::{engines_for, open_pattern, run_reference, soup, universe_on};

#[test]
fn edited_restored_and_cloned_universes_match_the_sparse_board() {
    for rule in ["Life", "B03/S23:T50,40"] {
        let start = soup(rule, 30, 1);
        let patch = soup(rule, 12, 2);
        let rect = Rect::new(-9, -20, 7, 30).unwrap();
        let edited =
            run_reference(&start, 20).symmetric_difference(&patch).unwrap().cleared(rect).unwrap();
        for engine in engines_for(start.rule()) {
            let mut universe = universe_on(engine, &start);
            universe.advance(20).unwrap();
            universe.paste(&patch, SetOperation::SymmetricDifference).unwrap();
            universe.clear(rect).unwrap();
            let mut clone = universe.try_clone().unwrap();
            universe.advance(33).unwrap();
            assert_eq!(universe.to_pattern().unwrap(), run_reference(&edited, 33), "{engine}");
            universe.restore(&start).unwrap();
            universe.advance(17).unwrap();
            assert_eq!(universe.to_pattern().unwrap(), run_reference(&start, 17), "{engine}");
            clone.advance(50).unwrap();
            assert_eq!(clone.to_pattern().unwrap(), run_reference(&edited, 50), "{engine}");
        }
    }
}

#[test]
fn hashlife_keeps_its_cached_results_across_restore_and_clone() {
    let (start, other) = (soup("Life", 200, 1), soup("Life", 200, 2));
    let mut universe = universe_on(Engine::HashLife, &start);
    universe.advance(1024).unwrap();
    for mut universe in [universe.try_clone().unwrap(), universe] {
        // A run that is already cached allocates far less than a new one.
        let mut memory_growth_from = |start| {
            universe.restore(start).unwrap();
            let before = universe.memory_usage();
            universe.advance(1024).unwrap();
            universe.memory_usage() - before
        };
        assert!(4 * memory_growth_from(&start) < memory_growth_from(&other));
    }
}

#[test]
fn a_failed_restore_changes_nothing() {
    let glider = open_pattern("glider");
    let mut universe = universe_on(Engine::Tiles, &glider);
    let far = glider.translate(1i128 << 70, 0).unwrap().with_generation(9);
    assert_eq!(universe.restore(&far).unwrap_err().kind(), ErrorKind::OutOfRange);
    assert_eq!(universe.restore(&soup("HighLife", 4, 1)).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(universe.to_pattern().unwrap(), glider);
}
