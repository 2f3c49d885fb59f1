//! Tests of `describe`, which classifies a pattern and computes the statistics of a periodic one.
//! Expected values come from LifeWiki, or from brute force on plain maps of cells.
//!
//! The statistics have LifeWiki's meanings. *Heat* is the mean number of cells that change in a
//! generation. *Volatility* is the fraction of an oscillator's cells that ever change, and *strict
//! volatility* the fraction that have its full period. The *mod* is the number of generations until
//! the pattern reappears in any orientation.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use proptest::prelude::*;
use sparselife::analysis::{Analyzer, Cutoff, Description, Object, Statistics, Symmetry, describe};
use sparselife::workbench::Workbench;
use sparselife::{Budget, Count, ErrorKind, Orientation, Pattern, Point, Rect, Rule, StopReason};

use crate::seeded::seeded;
use crate::{
    BLOCK, DIEHARD, GLIDER, GOSPER_GUN, LWSS, PENTADECATHLON, R_PENTOMINO, after, life, union_at,
    with_rule,
};

const PULSAR: &str = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401";

/// The smallest ship of Brian's Brain.
const BRAIN_SHIP: &str = "x = 2, y = 2, rule = /2/3\n2A$2B!";

/// Returns the object and the statistics that `describe` finds. Panics if `pattern` is not
/// periodic.
fn periodic(pattern: &Pattern) -> (Object, Statistics) {
    match describe(pattern).unwrap() {
        Description::Periodic { object, statistics: Some(statistics), .. } => (object, statistics),
        other => panic!("{other}"),
    }
}

/// Returns the description of `pattern` as text.
fn description_text(pattern: &Pattern) -> String {
    describe(pattern).unwrap().to_string()
}

#[test]
fn objects_have_their_published_figures() {
    for (text, mod_period, heat, volatility, populations, symmetry) in [
        (BLOCK, 1, "0.0", None, (4, 4), "D8_4"),
        ("3o!", 1, "4.0", Some("0.80"), (3, 3), "D4_+1"),
        ("xp2_318c", 2, "2.0", Some("0.25"), (6, 8), "D4_x4"),
        (PULSAR, 3, "42.7", Some("0.73"), (48, 72), "D8_1"),
        (PENTADECATHLON, 15, "22.4", Some("1.00"), (12, 40), "D4_+2"),
        (GLIDER, 2, "4.0", None, (5, 5), "C1"),
        (LWSS, 2, "11.0", None, (9, 12), "C1"),
    ] {
        let far = life(text).translate(Count::power_of_two(90), -77).unwrap();
        let (_, found) = periodic(&far);
        assert_eq!(found, periodic(&life(text)).1, "{text}");
        assert_eq!(found.mod_period(), Some(mod_period), "{text}");
        assert_eq!(format!("{:.1}", found.heat().unwrap()), heat, "{text}");
        assert_eq!(found.volatility().map(|value| format!("{value:.2}")).as_deref(), volatility);
        assert_eq!((found.min_population(), found.max_population()), populations, "{text}");
        assert_eq!(found.symmetry(), Some(symmetry), "{text}");
    }
}

#[test]
fn the_glider_has_its_published_rule_range() {
    let (_, glider) = periodic(&life(GLIDER));
    let (least, greatest) = glider.rule_range().unwrap();
    assert_eq!(least.to_string(), "B3aijn/S2ae3jnr");
    assert_eq!(greatest, &"B2ikn34-r5-n678/S0234-k5678".parse::<Rule>().unwrap());
}

#[test]
fn each_symmetry_has_the_name_that_catagolue_uses() {
    // Under this rule, every pattern is a still life.
    let rule: Rule = "B/S012345678".parse().unwrap();
    for symmetry in
        Symmetry::ALL.iter().filter(|symmetry| symmetry.to_string().starts_with(['C', 'D']))
    {
        let soup = symmetry.soup(rule.clone(), "a").unwrap();
        for orientation in Orientation::ALL {
            let (_, found) = periodic(&soup.orient(orientation).unwrap());
            assert_eq!(found.symmetry(), Some(&*symmetry.to_string()));
        }
    }
}

#[test]
fn separate_oscillators_are_described_as_one_with_their_common_period() {
    let (object, found) = periodic(&union_at(&life("3o!"), &life(PENTADECATHLON), 20, 0));
    // The periods are 2 and 15, so no cell has the full period of 30.
    assert_eq!((object.period(), found.strict_volatility()), (30, Some(0.0)));
    // The periods are 180 and 7, so the objects are proved to have settled long before they repeat
    // together.
    let burloaferimeter = life("4b2o$5bo$4bo$3bob3o$3bobo2bo$2obo3bobo$2obo4bo$4b4o2$4b2o$4b2o!");
    let (object, _) = periodic(&union_at(&crate::settle::relay(1), &burloaferimeter, -30, 0));
    assert_eq!(object.period(), 1260);
}

#[test]
fn a_pattern_that_is_not_one_object_is_described_as_dying_settling_or_growing() {
    assert_eq!(description_text(&Pattern::default()), "empty");
    assert_eq!(description_text(&life(DIEHARD)), "dies after 130 generations");
    assert_eq!(description_text(&life("2o$o!")), "settles after 1 generation: 1 block");
    let parting = union_at(&life(BLOCK), &life(GLIDER), 9, 0);
    assert_eq!(description_text(&parting), "settles after 0 generations: 1 glider, 1 block");
    assert!(
        description_text(&life(R_PENTOMINO))
            .starts_with("settles after 1103 generations: 8 block, 6 glider")
    );
    assert_eq!(
        description_text(&life(GOSPER_GUN).translate(Count::power_of_two(90), 0).unwrap()),
        "gun from generation 0: period 30, stationary, emitting 1 glider (xq4_153)"
    );
    let train = describe(&Pattern::open("patterns/puffer.rle").unwrap()).unwrap();
    assert!(matches!(&train, Description::Grows { sources, .. } if sources[0].period() == 140));
    assert_eq!(train.kind(), "puffer");
}

#[test]
fn a_pattern_that_becomes_a_long_period_oscillator_has_a_census() {
    let doomed = union_at(&crate::settle::relay(2), &life("o!"), -30, 0);
    let Description::Settles(ash) = describe(&doomed).unwrap() else { panic!("it settles") };
    let census = Vec::from_iter(ash.census().map(|(object, count)| (object.period(), count)));
    assert_eq!((ash.lifespan(), census), (1u32.into(), vec![(300, 1)]));
}

#[test]
fn an_explosion_is_undecided_at_the_same_generation_on_any_number_of_threads() {
    let explosion = with_rule("B2/S23", R_PENTOMINO);
    let found = Analyzer::new().threads(1).describe(&explosion).unwrap();
    assert_eq!(found, describe(&explosion).unwrap());
    let Description::Undecided(undecided) = found else { panic!("{found}") };
    assert!(undecided.generations < 5000);
    assert_eq!(
        undecided.population,
        explosion.advanced(undecided.generations).unwrap().population()
    );
}

#[test]
fn widely_scattered_cells_are_run_for_fewer_generations() {
    let blocks = Workbench::new().tile(&life(BLOCK), (100u64, 1u64), (1 << 55, 8)).unwrap();
    let scattered = union_at(&blocks, &life(R_PENTOMINO), 0, 1000);
    let Description::Undecided(undecided) = describe(&scattered).unwrap() else {
        panic!("too wide")
    };
    assert!(undecided.generations < 5000, "{undecided}");
}

#[test]
fn the_analyzers_limits_and_budget_apply() {
    let cutoff_of = |analyzer: Analyzer| match analyzer.describe(&life(R_PENTOMINO)).unwrap() {
        Description::Undecided(undecided) => (undecided.cutoff, undecided.generations),
        other => panic!("{other}"),
    };
    for limit in [0u64, 1, 1000] {
        assert_eq!(
            cutoff_of(Analyzer::new().generations(limit)),
            (Cutoff::Generations, limit.into())
        );
    }
    assert_eq!(cutoff_of(Analyzer::new().growth(50)).0, Cutoff::Growth);

    let late = Analyzer::new().budget(Budget::new().timeout(Duration::ZERO));
    assert_eq!(
        late.describe(&life(BLOCK)).unwrap_err().kind(),
        ErrorKind::Stopped(StopReason::Time)
    );
    assert_eq!(
        describe(&with_rule("Life:T20,0", GLIDER)).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}

#[test]
fn a_pattern_too_large_to_list_is_described_without_an_error() {
    let side = Count::power_of_two(40);
    let blocks = Workbench::new().tile(&life(BLOCK), (&side, &side), (8, 8)).unwrap();
    assert!(matches!(describe(&blocks).unwrap(), Description::Periodic { statistics: None, .. }));
    let far_glider = life(GLIDER).translate(Count::power_of_two(70), 0).unwrap();
    assert_eq!(describe(&far_glider.union(&life(BLOCK)).unwrap()).unwrap().kind(), "undecided");
}

#[test]
fn statistics_that_do_not_apply_are_left_out() {
    let which_apply = |pattern: &Pattern| {
        let (_, statistics) = periodic(pattern);
        [
            statistics.mod_period().is_some(),
            statistics.heat().is_some(),
            statistics.symmetry().is_some(),
            statistics.rule_range().is_some(),
        ]
    };
    assert_eq!(which_apply(&with_rule("B01245678/S", "o!")), [true, false, true, false]);
    assert_eq!(which_apply(&with_rule("AntiLife", GLIDER)), [true, true, true, false]);
    assert_eq!(which_apply(&with_rule("B/S1H", "2o!")), [true, true, false, true]);
    assert_eq!(which_apply(&with_rule("B/S1V", "2o!")), [true; 4]);
    assert_eq!(which_apply(&with_rule("LifeHistory", GLIDER)), [true; 4]);
    assert_eq!(which_apply(&with_rule("Life:P9,9", "3o!")), [true; 4]);
    assert_eq!(which_apply(&with_rule("Life:T20,30", GLIDER)), [false, true, false, false]);
    assert_eq!(which_apply(&life(BRAIN_SHIP)), [true, true, true, false]);
    assert_eq!(which_apply(&with_rule("R2,C2,S3,B,NM", BLOCK)), [true, true, true, false]);
    assert_eq!(
        which_apply(&life("x = 2, y = 1, rule = WireWorld\n2C!")),
        [false, true, false, false]
    );
}

#[test]
fn other_rules_and_grids_settle_into_one_object() {
    let wire = life("x = 6, y = 1, rule = WireWorld\nBA4C!");
    assert_eq!(description_text(&wire), "settles after 6 generations: still life");
    assert_eq!(description_text(&with_rule("/2/3", "o!")), "dies after 2 generations");
    let walled = describe(&with_rule("Life:P9,9", "2o$o!")).unwrap();
    assert!(matches!(walled, Description::Becomes { object, .. } if object.apgcode() == "xs4_33"));

    let Description::Settles(ash) = describe(&with_rule("LifeHistory", "o!")).unwrap() else {
        panic!()
    };
    assert_eq!(ash.pattern().state((0, 0)), 2);
}

#[test]
fn a_description_round_trips_through_serde() {
    for text in [PULSAR, GOSPER_GUN, R_PENTOMINO, BRAIN_SHIP] {
        let description = describe(&life(text)).unwrap();
        let stored = postcard::to_stdvec(&description).unwrap();
        assert_eq!(postcard::from_bytes::<Description>(&stored).unwrap(), description);
    }
}

/// The state of each cell that is not in state 0.
type States = BTreeMap<Point, u8>;

/// Returns `cells` in `orientation`, with the corner of their bounding box at the origin.
fn turned_at_origin(cells: &States, orientation: Orientation) -> States {
    let turned = || cells.iter().map(|(&cell, &state)| (orientation.apply(cell).unwrap(), state));
    let left = turned().map(|(cell, _)| cell.x).min().unwrap();
    let top = turned().map(|(cell, _)| cell.y).min().unwrap();
    turned().map(|(cell, state)| (Point::new(cell.x - left, cell.y - top), state)).collect()
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn statistics_match_brute_force(
        rule in "B35/S23|B36/S125|B3/S12345|B3/S45678|B34/S4|B2-a/S12|B3/S13|345/3/4|2345/34/5|23/3/3|R2,C2,S5-9,B7-8,NM",
        seed: u64,
    ) {
        let soup = Pattern::soup(rule.parse()?, Rect::new(0, 0, 6, 6)?, 0.5, seed)?;
        let start = soup.advanced(100)?;
        let found = Analyzer::new().generations(64).describe(&start)?;
        let Description::Periodic { object, statistics: Some(found), .. } = found else { return Ok(()) };
        let period = object.period() as usize;
        let phase = |time: usize| States::from_iter(start.advanced(time as u64).unwrap().states_in(Rect::ALL));
        let phases = Vec::from_iter((0..=period).map(phase));
        let cells = BTreeSet::from_iter(phases.iter().flat_map(States::keys));

        let changes = |pair: &[States]| cells.iter().filter(|cell| pair[0].get(cell) != pair[1].get(cell)).count();
        prop_assert_eq!(found.heat(), Some(phases.windows(2).map(changes).sum::<usize>() as f64 / period as f64));
        prop_assert_eq!(Some(found.min_population() as usize), phases.iter().map(States::len).min());
        prop_assert_eq!(Some(found.max_population() as usize), phases.iter().map(States::len).max());

        let forms = Orientation::ALL.map(|orientation| turned_at_origin(&phases[0], orientation));
        let is_back = |&time: &usize| forms.contains(&turned_at_origin(&phases[time], Orientation::Identity));
        prop_assert_eq!(found.mod_period().map(|time| time as usize), (1..=period).find(is_back));

        if period > 1 && object.speed().is_none() {
            let repeats = |cell: &Point, lag: usize| (0..period).all(|time| phases[time].get(cell) == phases[(time + lag) % period].get(cell));
            let periods = Vec::from_iter(cells.iter().map(|cell| (1..=period).find(|&lag| repeats(cell, lag))));
            let share = |count: usize| Some(count as f64 / cells.len() as f64);
            prop_assert_eq!(found.volatility(), share(periods.iter().filter(|&&cell_period| cell_period != Some(1)).count()));
            prop_assert_eq!(found.strict_volatility(), share(periods.iter().filter(|&&cell_period| cell_period == Some(period)).count()));
        }
        if let Some((min_rule, max_rule)) = found.rule_range() {
            for rule in [min_rule, max_rule] {
                for time in 1..=period as u64 {
                    prop_assert!(after(&start.with_rule(rule.clone())?, time).has_same_cells(&after(&start, time)));
                }
            }
        }
    }
}
