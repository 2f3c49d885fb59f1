//! Tests of `identify` and `confirm_period`, which determine whether a pattern as a whole is a
//! still life, an oscillator or a spaceship, and give its period and apgcode.

use sparselife::analysis::{Analyzer, Cutoff, Identity, Object, ObjectKind, identify};
use sparselife::{Budget, CancelToken, Count, ErrorKind, Orientation, Pattern, StopReason};

use crate::{
    BLOCK, DIEHARD, GLIDER, GOSPER_GUN, LWSS, PENTADECATHLON, R_PENTOMINO, after, life, union_at,
    with_rule,
};

/// Returns the object that `identify` finds. Panics if `pattern` is not periodic.
fn object(pattern: &Pattern) -> Object {
    match identify(pattern).unwrap() {
        Identity::Periodic(object) => object,
        other => panic!("{other}"),
    }
}

/// Returns why `analyzer` gave up on `pattern`, or `None` if it reached an answer.
fn cutoff(analyzer: Analyzer, pattern: &Pattern) -> Option<Cutoff> {
    match analyzer.identify(pattern).unwrap() {
        Identity::Undecided(undecided) => Some(undecided.cutoff),
        _ => None,
    }
}

#[test]
fn an_apgcode_is_the_same_in_any_phase_orientation_and_place() {
    for (code, period) in [
        ("xs7_178c", 1),
        ("xp2_318c", 2),
        ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", 3),
        ("xp15_4r4z4r4", 15),
        ("xp30_w33z8kqrqk8zzzx33", 30),
        ("xq4_27dee6", 4),
        ("xq16_gcbgzvgg826frc", 16),
    ] {
        for (turn, orientation) in (0..).zip(Orientation::ALL) {
            let turned = after(&life(code), 3 * turn).orient(orientation).unwrap();
            let found = object(&turned.translate(Count::power_of_two(90), -77).unwrap());
            assert_eq!((found.apgcode(), found.period()), (code, period));
        }
    }
}

#[test]
fn objects_print_their_name_kind_and_speed() {
    let described = |text| object(&life(text)).to_string();
    assert_eq!(described(BLOCK), "block (xs4_33): still life");
    assert_eq!(described(PENTADECATHLON), "pentadecathlon (xp15_4r4z4r4): oscillator, period 15");
    assert_eq!(
        described(LWSS),
        "lightweight spaceship (xq4_6frc): spaceship, period 4, c/2 orthogonal"
    );
    assert_eq!(object(&life(LWSS)).displacement(), (-2, 0));
    assert_eq!(object(&life(BLOCK)).speed(), None);
}

#[test]
fn a_ship_of_period_one_is_not_a_still_life() {
    let moon = object(&with_rule("Seeds", "o2bo$b2o!"));
    assert_eq!((moon.kind(), moon.apgcode()), (ObjectKind::Spaceship, "xq1_69"));
    assert_eq!(moon.speed().unwrap().to_string(), "c orthogonal");
}

#[test]
fn orientations_have_different_apgcodes_under_a_rule_without_symmetry() {
    // Each cell takes the state of its western neighbor, so every pattern drifts east.
    let drift =
        "MAPAAAAAP////8AAAAA/////wAAAAD/////AAAAAP////8AAAAA/////wAAAAD/////AAAAAP////8AAAAA/////w";
    let (row, column) = (object(&with_rule(drift, "3o!")), object(&with_rule(drift, "o$o$o!")));
    assert_eq!((row.apgcode(), column.apgcode()), ("xq1_111", "xq1_7"));
    assert_eq!(row.displacement(), (1, 0));
}

#[test]
fn a_hexagonal_rule_treats_its_three_axes_alike() {
    for domino in ["2o!", "o$o!", "o$bo!"] {
        assert_eq!(object(&with_rule("B/S1H", domino)).apgcode(), "xs2_3");
    }
}

#[test]
fn an_alternating_background_can_make_the_period_even() {
    // This rule inverts every cell, so the cells that differ from the background never change. Even
    // and odd generations follow the same rule for those cells, so they are a still life.
    assert_eq!(object(&with_rule("B012345678/S", "o!")).period(), 1);
    // Here even and odd generations follow different rules. A lone cell survives both, but its
    // period counts as 2.
    assert_eq!(object(&with_rule("B01245678/S", "o!")).period(), 2);
}

#[test]
fn a_predecessor_is_not_called_periodic() {
    let identity = identify(&life("2o$o!")).unwrap();
    assert_eq!(
        identity.to_string(),
        "not periodic, but after 1 generation it becomes block (xs4_33): still life"
    );
    let Identity::Becomes { generations, object, .. } = identify(&life("3o2$bo$bo$bo!")).unwrap()
    else {
        panic!("the thunderbird leaves only still lifes and blinkers")
    };
    assert_eq!((generations, object.period()), (243u32.into(), 2));
}

#[test]
fn death_is_reported_with_its_generation() {
    assert_eq!(identify(&life(DIEHARD)).unwrap().to_string(), "dies after 130 generations");
    assert_eq!(identify(&Pattern::default()).unwrap().to_string(), "empty");
}

#[test]
fn the_generation_limit_is_exact() {
    let within = |generations, text| cutoff(Analyzer::new().generations(generations), &life(text));
    for (text, needed) in [(BLOCK, 1), (PENTADECATHLON, 15), (DIEHARD, 130), ("3o2$bo$bo$bo!", 245)]
    {
        assert_eq!(within(needed, text), None, "{text}");
        assert_eq!(within(needed - 1, text), Some(Cutoff::Generations), "{text}");
    }
    assert_eq!(within(u64::MAX, BLOCK), None);
}

#[test]
fn a_spreading_pattern_is_undecided() {
    let analyzer = Analyzer::new().generations(5000);
    assert_eq!(
        analyzer.identify(&life(R_PENTOMINO)).unwrap().to_string(),
        "no repeat found within 5000 generations: reached the generation limit, with 116 cells"
    );
    assert_eq!(cutoff(analyzer.growth(10), &life(GOSPER_GUN)), Some(Cutoff::Growth));
}

#[test]
fn a_gun_or_a_puffer_is_soon_proved_never_to_repeat() {
    for pattern in [GOSPER_GUN, crate::growth::TEN_CELLS].map(life) {
        let Identity::Undecided(undecided) = identify(&pattern).unwrap() else {
            panic!("it grows")
        };
        assert_eq!(undecided.cutoff, Cutoff::Endless);
        assert!(undecided.generations < 50_000, "{undecided}");
    }
}

#[test]
fn a_long_period_is_found_exactly_and_not_as_a_multiple() {
    assert_eq!(object(&crate::settle::relay(400)).period(), 60 + 400 * 120);
}

#[test]
fn an_apgcode_spells_out_wide_gaps_until_the_object_is_oversized() {
    let blocks = |gap: i64| object(&union_at(&life(BLOCK), &life(BLOCK), 2 + gap, 0));
    assert_eq!(blocks(39).apgcode(), "xs8_33yz33");
    assert_eq!(blocks(39 + 5).apgcode(), "xs8_33yzy133");
    assert_eq!(blocks(9994).apgcode().len(), "xs8_3333".len() + 2 * 9994usize.div_ceil(39));
    assert_eq!(blocks(9995).apgcode(), "ov_s8");
    assert_eq!(blocks(1 << 40).apgcode(), "ov_s8");
}

#[test]
fn an_infinite_strip_is_unsupported() {
    let error = identify(&with_rule("Life:T20,0", GLIDER)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("B3/S23:T20,0"), "{error}");
}

#[test]
fn on_a_finite_grid_the_cells_must_come_back_in_place() {
    let glider = object(&with_rule("Life:T20,30", GLIDER));
    assert_eq!(
        (glider.period(), glider.displacement(), glider.apgcode()),
        (4 * 60, (0, 0), "ov_p240")
    );
    assert_eq!(object(&with_rule("Life:P9,9", "3o!")).apgcode(), "xp2_7");
    // These rows wrap around the torus. They are not a still life on the plane, so they have no
    // ordinary apgcode.
    let stripes = with_rule("Life", "4o2$4o!")
        .centered()
        .unwrap()
        .with_rule("Life:T4,4".parse().unwrap())
        .unwrap();
    assert_eq!(object(&stripes).apgcode(), "ov_s8");
}

#[test]
fn confirm_period_finds_the_true_period_from_a_multiple_and_rejects_other_numbers() {
    let analyzer = Analyzer::new().generations(1);
    for (pattern, multiple) in
        [(GLIDER, 360), (LWSS, 1 << 40), (PENTADECATHLON, 15 * 1_000_003), (BLOCK, 1)]
    {
        assert_eq!(
            analyzer.confirm_period(&life(pattern), multiple).unwrap(),
            identify(&life(pattern)).unwrap()
        );
    }
    // A large prime, and a product of two primes. Factoring either by trial division would take at
    // least a billion divisions.
    for multiple in [1_000_000_000_000_000_003, 4_294_967_279 * 4_294_967_291] {
        let found = analyzer.confirm_period(&life(BLOCK), multiple).unwrap();
        assert!(matches!(found, Identity::Periodic(block) if block.period() == 1));
    }
    for (pattern, period) in [(GLIDER, 6), (GOSPER_GUN, 30), ("2o$o!", 4)] {
        let found = analyzer.confirm_period(&life(pattern), period).unwrap();
        assert!(
            matches!(found, Identity::Undecided(undecided) if undecided.cutoff == Cutoff::Period && undecided.generations == period)
        );
    }
    assert_eq!(analyzer.confirm_period(&life(BLOCK), 0).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn diverging_ships_are_undecided_at_once_whatever_the_limit() {
    let pair = union_at(&life(GLIDER), &life(LWSS), -20, 0);
    // An odd generation, in which the lightweight spaceship has twelve cells.
    let limit = (1 << 59) + 1;
    let found = Analyzer::new().generations(limit).identify(&pair).unwrap();
    assert!(
        matches!(found, Identity::Undecided(undecided) if undecided.generations == limit && undecided.population == 17)
    );
}

#[test]
fn a_cancelled_budget_stops_identify() {
    let token = CancelToken::new();
    token.cancel();
    let analyzer = Analyzer::new().budget(Budget::new().cancel_on(token));
    let error = analyzer.identify(&life(GOSPER_GUN)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Stopped(StopReason::Cancelled));
}

#[test]
fn a_speed_is_in_lowest_terms() {
    for (ship, cells, generations) in [(GLIDER, (1, 1), 4), (LWSS, (1, 0), 2)] {
        let speed = object(&life(ship)).speed().unwrap();
        assert_eq!((speed.cells(), speed.generations()), (cells, generations));
    }
}
