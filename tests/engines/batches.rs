//! Tests of the fast path for small patterns, and of the batch functions `advance_all` and
//! `settle_all`. Most expected cells come from the reference, `SparseBoard`.

use std::cell::Cell;
use std::time::Duration;

use proptest::prelude::*;
use sparselife::analysis::{Analyzer, settle, settle_all};
use sparselife::{
    Budget, CancelToken, Count, Engine, ErrorKind, Pattern, Rect, Rule, StopReason, Universe,
    advance_all,
};

use crate::support::{GLIDER, life, open_pattern, patterns, rules, run_reference, seeded, soup};

/// Generates a small soup under any two-state rule, anywhere on the unbounded plane, at generation
/// 0 or 1. Some soups are thin strips about 64 cells long.
fn small_patterns() -> impl Strategy<Value = Pattern> {
    let coordinate = || prop_oneof![4 => -70..70i64, 1 => -1i64 << 59..1 << 59];
    let size = prop_oneof![(1..9u64, 1..9u64), (56..66u64, 1..4u64), (1..4u64, 56..66u64)];
    let inputs = (rules(), coordinate(), coordinate(), size, any::<u64>());
    inputs.prop_map(|(rule, x, y, (width, height), seed)| {
        let rect = Rect::new(x, y, width, height).unwrap();
        Pattern::soup(rule.parse().unwrap(), rect, 0.5, seed).unwrap().with_generation(seed % 2)
    })
}

proptest! {
    #![proptest_config(seeded(24))]

    /// The fast path steps a pattern in a window of fixed size. Under most of these rules, the
    /// pattern outgrows the window partway through the run.
    #[test]
    fn a_batch_matches_the_sparse_board(
        patterns in prop::collection::vec(prop_oneof![4 => small_patterns(), 1 => patterns()], 0..12),
        generations in 0..60u64,
        threads in 1..4usize,
    ) {
        let expected = Vec::from_iter(patterns.iter().map(|pattern| run_reference(pattern, generations)));
        let batch = Universe::builder().threads(threads).advance_all(&patterns, generations);
        prop_assert_eq!(&batch.collect::<Result<Vec<_>, _>>()?, &expected);
        for (pattern, expected) in patterns.iter().zip(expected) {
            prop_assert_eq!(pattern.advanced(generations)?, expected);
        }
    }

    #[test]
    fn long_runs_of_life_match_the_sparse_board(seed: u64, generations in 0..1500u64) {
        let soups = Vec::from_iter((0..4).map(|index| soup("Life", 5, seed ^ index)));
        for (soup, result) in soups.iter().zip(advance_all(&soups, generations)) {
            prop_assert_eq!(result?, run_reference(soup, generations));
        }
    }

    #[test]
    fn each_pattern_of_a_batch_settles_as_it_does_alone(seed: u64) {
        let soups = Vec::from_iter((0..6).map(|index| soup("Life", 4, seed ^ index)));
        prop_assert_eq!(settle_all(&soups).count(), soups.len());
        for (soup, outcome) in soups.iter().zip(settle_all(&soups)) {
            let outcome = outcome?;
            prop_assert_eq!(&outcome, &settle(soup)?);
            let ash = outcome.into_ash().expect("so small a soup settles");
            prop_assert_eq!(ash.pattern(), &run_reference(soup, ash.lifespan().try_into()?));
        }
    }
}

#[test]
fn small_patterns_advance_any_number_of_generations() {
    let blinker = life([(0, 0), (1, 0), (2, 0)]);
    let far: Count = "1000000000000000000000000000001".parse().unwrap();
    let later = blinker.advanced(&far).unwrap();
    assert!(later.has_same_cells(&life([(1, -1), (1, 0), (1, 1)])));
    assert_eq!(later.generation(), far);

    let moved = life(GLIDER).translate(1i64 << 38, 1i64 << 38).unwrap();
    assert!(life(GLIDER).advanced(1u64 << 40).unwrap().has_same_cells(&moved));
    let at_the_end = life(GLIDER).translate(i64::MAX - 2, 0).unwrap();
    assert!(
        at_the_end.advanced(40).unwrap().has_same_cells(&at_the_end.translate(10, 10).unwrap())
    );
}

#[test]
fn an_endless_batch_reads_its_input_lazily() {
    let taken = Cell::new(0);
    let gliders = (0..).map(|x| {
        taken.set(taken.get() + 1);
        life(GLIDER).translate(x, 0).unwrap()
    });
    let results = Universe::builder().threads(2).advance_all(gliders, 4);
    for (x, result) in (0..20_000).zip(results) {
        assert!(result.unwrap().has_same_cells(&life(GLIDER).translate(x + 1, 1).unwrap()));
        assert!(taken.get() <= x + 2048);
    }
}

#[test]
fn a_pattern_that_fails_does_not_stop_the_rest() {
    let on_a_torus = life(GLIDER).with_rule("Life:T20,20".parse::<Rule>().unwrap()).unwrap();
    let patterns = [on_a_torus.clone(), life(GLIDER), on_a_torus];
    let results = Universe::builder().engine(Engine::Dense).advance_all(patterns, 80);
    assert_eq!(Vec::from_iter(results.map(|result| result.is_ok())), [true, false, true]);

    let on_a_strip = life(GLIDER).with_rule("Life:T20,0".parse::<Rule>().unwrap()).unwrap();
    let outcomes = settle_all([on_a_strip, open_pattern("diehard")]);
    assert_eq!(Vec::from_iter(outcomes.map(|outcome| outcome.is_ok())), [false, true]);
}

#[test]
fn a_batch_ends_with_the_error_that_stopped_it() {
    let gliders = || std::iter::repeat(life(GLIDER));
    let token = CancelToken::new();
    let options = Universe::builder().budget(Budget::new().cancel_on(token.clone()));
    let mut results = options.advance_all(gliders(), 4);
    assert!(results.next().unwrap().is_ok());
    token.cancel();
    let stop = results.last().unwrap().unwrap_err();
    assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Cancelled));

    let analyzer = Analyzer::new().budget(Budget::new().timeout(Duration::ZERO));
    let stops = analyzer.settle_all(gliders()).map(|outcome| outcome.unwrap_err().kind());
    assert_eq!(Vec::from_iter(stops), [ErrorKind::Stopped(StopReason::Time)]);
}
