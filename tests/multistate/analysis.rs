//! Tests of analysis under multistate rules, and of the errors from features that need a two-state
//! rule. The terms *marking* and *boundary* are defined in `main.rs`.

use sparselife::analysis::{self, Analyzer, Census, Identity, ObjectKind};
use sparselife::capture::Map;
use sparselife::{
    CrossCheck, DenseBoard, ErrorKind, Pattern, Rect, Result, SparseBoard, step_in_place_with,
};

use crate::model::{BOUNDARY, States, build, filtered, live};
use crate::{BOSCO, BUG, advanced, cells, pattern, rule, soup};

/// A WireWorld electron in a loop of eight cells.
const CLOCK: &str = ".BAC$C3.C$.3C!";

/// Asserts that `result` is an `Unsupported` error whose message contains `words`.
#[track_caller]
fn assert_unsupported<T>(result: Result<T>, words: &str) {
    let error = result.err().expect(words);
    assert!(
        error.kind() == ErrorKind::Unsupported && error.to_string().contains(words),
        "{words}: {error:?}"
    );
}

#[test]
fn ships_and_oscillators_of_every_family_are_identified() {
    for (start, kind, period, displacement) in [
        (pattern("/2/3", "2A$2B!"), ObjectKind::Spaceship, 1, (0, -1)),
        (pattern("WireWorld", CLOCK), ObjectKind::Oscillator, 8, (0, 0)),
        (pattern("WireWorld:T11,3", "BA9C!"), ObjectKind::Oscillator, 11, (0, 0)),
        (pattern("WireWorld", "3C!"), ObjectKind::StillLife, 1, (0, 0)),
        (pattern(BOSCO, BUG), ObjectKind::Spaceship, 6, (-5, 0)),
    ] {
        for identity in
            [analysis::identify(&start), Analyzer::new().confirm_period(&start, 6 * period)]
        {
            let Ok(Identity::Periodic(object)) = identity else {
                panic!("{start:?}: {identity:?}")
            };
            assert_eq!(
                (object.kind(), object.period(), object.displacement()),
                (kind, period, displacement)
            );
            assert_eq!((object.apgcode(), object.name()), ("", None));
            let stored = serde_json::to_string(&object).unwrap();
            assert_eq!(serde_json::from_str::<analysis::Object>(&stored).unwrap(), object);
        }
    }
    let early = Analyzer::new().confirm_period(&pattern("WireWorld", CLOCK), 4).unwrap();
    assert!(matches!(early, Identity::Undecided(_)), "{early}");
}

#[test]
fn states_decide_when_a_pattern_has_died_or_settled() {
    let identity = analysis::identify(&pattern("/2/9", "A!")).unwrap();
    assert!(
        matches!(&identity, Identity::Dies { generations, .. } if *generations == 8),
        "{identity}"
    );
    // The head takes four generations to reach the end of the wire, and two more to fade.
    let identity = analysis::identify(&pattern("WireWorld", "BA4C!")).unwrap();
    assert!(
        matches!(&identity, Identity::Becomes { generations, .. } if *generations == 6),
        "{identity}"
    );

    let ash = analysis::settle(&pattern("WireWorld:P9,9", "BA4C!")).unwrap().into_ash().unwrap();
    assert_eq!((ash.lifespan(), ash.cycle()), (6u8.into(), Some(1)));
    assert_eq!(ash.pattern(), &pattern("WireWorld:P9,9", "6C!").with_generation(6));
}

#[test]
fn components_keep_their_states() {
    for (text, runs, expected) in
        [("WireWorld", "ABC.CA!", ["ABC!", "4.CA!"]), ("LifeHistory", "ACEBCA!", ["ACE!", "4.CA!"])]
    {
        let parts = analysis::components(&pattern(text, runs)).unwrap();
        assert_eq!(parts, expected.map(|runs| pattern(text, runs)));
    }
}

#[test]
fn marked_patterns_give_the_answers_of_their_live_cells() {
    for (seed, text) in
        (0..).zip(["LifeHistory", "LifeSuper", "B36/S23History", "LifeHistory:T12,12"])
    {
        let rule = rule(text);
        let map = cells(&soup(&rule, Rect::new(-4, -4, 8, 8).unwrap(), seed));
        let map = filtered(&map, |_, state| state != BOUNDARY);
        let marked = build(&rule, &map);
        let plain = build(&rule.without_markings(), &live(&rule, &map));
        let analyzer = Analyzer::new().generations(5000);
        assert_eq!(analyzer.identify(&marked).unwrap(), analyzer.identify(&plain).unwrap());
        assert_eq!(
            CrossCheck::new(9).run(&marked).unwrap(),
            CrossCheck::new(9).run(&plain).unwrap()
        );

        let [ours, theirs] =
            [&marked, &plain].map(|start| analysis::settle(start).unwrap().into_ash().unwrap());
        assert_eq!(
            (ours.lifespan(), ours.population(), ours.cycle()),
            (theirs.lifespan(), theirs.population(), theirs.cycle())
        );
        assert!(ours.census().eq(theirs.census()) && ours.objects() == theirs.objects());
        assert_eq!(ours.pattern(), &advanced(&marked, ours.lifespan().try_into().unwrap()));
    }
    let gun = Pattern::open("patterns/gosper-gun.rle").unwrap();
    let marked = advanced(&gun.with_rule(rule("LifeHistory")).unwrap(), 9);
    assert_eq!(
        analysis::growth(&marked).unwrap(),
        analysis::growth(&gun.advanced(9).unwrap()).unwrap()
    );
}

#[test]
fn the_rest_of_an_inventory_keeps_all_the_markings() {
    // A block with two marked cells, a trail cell, and three cells that are not a periodic object.
    let marked = pattern("LifeHistory", "CA3.B9.EA$AE13.A!");
    let inventory = analysis::objects(&marked).unwrap();
    let plain = analysis::objects(&pattern("Life", "2o13b2o$2o13bo!")).unwrap();
    assert_eq!((inventory.objects().len(), inventory.objects()), (1, plain.objects()));
    assert_eq!(inventory.rest(), &pattern("LifeHistory", "D4.B9.EA$.D13.A!"));
}

#[test]
fn analysis_rejects_a_pattern_with_a_boundary_cell() {
    let walled = pattern("LifeHistory", "2A5.F$2A!");
    assert_unsupported(analysis::identify(&walled), "boundary");
    assert_unsupported(Analyzer::new().confirm_period(&walled, 1), "boundary");
    assert_unsupported(analysis::settle(&walled), "boundary");
    assert_unsupported(
        analysis::settle(&walled.with_rule(rule("LifeHistory:T20,20")).unwrap()),
        "boundary",
    );
    assert_unsupported(analysis::growth(&walled), "boundary");
    assert_unsupported(analysis::objects(&walled), "boundary");
    assert_unsupported(CrossCheck::new(1).run(&walled), "boundary");
}

#[test]
fn a_two_state_feature_names_the_rule_family_that_it_rejects() {
    for (text, family) in [
        ("345/2/4", "Generations"),
        (BOSCO, "Larger than Life"),
        ("WireWorld", "rule table"),
        ("LifeHistory", "History rule"),
        ("LifeSuper", "Super rule"),
    ] {
        let open = pattern(text, "2A$2A!");
        let rule = rule(text);
        let walled = open.with_rule(rule.with_walls(20, 20).unwrap()).unwrap();
        assert_unsupported(Census::new(rule.clone(), "C1".parse().unwrap(), "seed"), family);
        assert_unsupported(SparseBoard::from_pattern(&open), family);
        assert_unsupported(SparseBoard::empty(rule.clone()).step(), family);
        assert_unsupported(DenseBoard::from_pattern(&walled), family);
        assert_unsupported(DenseBoard::from_rows(rule.clone(), &[[0u8; 20]; 20]), family);
        assert_unsupported(step_in_place_with(&mut [[0u8; 20]; 20], rule.clone()), family);
        if rule.without_markings() == rule {
            assert_unsupported(CrossCheck::new(1).run(&open), family);
            assert_unsupported(analysis::settle(&open), family);
            assert_unsupported(analysis::growth(&open), family);
            assert_unsupported(analysis::objects(&open), family);
        }
    }
}

#[test]
fn a_capture_map_takes_a_patterns_live_cells_but_rejects_a_multistate_file() {
    let text = "x = 3, y = 1, rule = LifeHistory\nABC!";
    assert_unsupported(text.parse::<Map>(), "LifeHistory");
    let marked = text.parse().unwrap();
    let bounds = Rect::new(0, 0, 3, 1).unwrap();
    let walls = Map::from_pattern(bounds, &marked).unwrap().to_pattern(rule("Life")).unwrap();
    assert_eq!(cells(&walls), States::from([((0, 0), 1), ((2, 0), 1)]));
}
