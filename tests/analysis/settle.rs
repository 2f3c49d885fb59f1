//! Tests of `settle`, which runs a pattern until only *ash* remains: periodic objects that will
//! never interact again. The *lifespan* is the number of generations that this takes.

use std::time::Duration;

use sparselife::analysis::{Analyzer, Ash, Cutoff, Outcome, settle};
use sparselife::{Budget, Count, ErrorKind, Orientation, Pattern, Rule, StopReason};

use crate::{
    BLOCK, DIEHARD, GLIDER, GOSPER_GUN, LWSS, PENTADECATHLON, R_PENTOMINO, after, life, union_at,
    with_rule,
};

/// Returns the ash of `pattern`. Panics if it does not settle.
fn ash(pattern: &Pattern) -> Ash {
    match settle(pattern).unwrap() {
        Outcome::Settled(ash) => ash,
        other => panic!("{other}"),
    }
}

/// Lists the objects in `ash` as text, such as "8 block, 6 glider". An object with no name is shown
/// by its apgcode.
fn census_text(ash: &Ash) -> String {
    let entries = ash
        .census()
        .map(|(object, count)| format!("{count} {}", object.name().unwrap_or(object.apgcode())));
    entries.collect::<Vec<_>>().join(", ")
}

/// Returns a glider that bounces between two pentadecathlons. The period is `60 + 120 * stretch`.
pub(crate) fn relay(stretch: i64) -> Pattern {
    let near = life("2bo4bo$2ob4ob2o$2bo4bo$16bo$17b2o$16b2o!");
    union_at(&near, &life(PENTADECATHLON), 25 + 15 * stretch, 4 + 15 * stretch)
}

#[test]
fn methuselahs_have_their_published_lifespans() {
    for (text, lifespan, population) in [
        (R_PENTOMINO, 1103, 116),
        ("bo$3bo$2o2b3o!", 5206, 633),
        (DIEHARD, 130, 0),
        ("3o2$bo$bo$bo!", 243, 46),
        ("ob2o$3o$bo!", 148, 28),
        ("3o$obo$obo!", 173, 55),
        ("bo$obo$bo8$8bo$6bobo$5b2obo2$4b3o!", 29055, 1625),
    ] {
        let ash = ash(&life(text));
        assert_eq!(
            (ash.lifespan(), ash.population()),
            (Count::from(lifespan as u32), Count::from(population as u32))
        );
    }
}

#[test]
fn the_census_is_in_order_and_prints_common_names() {
    let ash = ash(&life(R_PENTOMINO));
    assert_eq!(
        census_text(&ash),
        "8 block, 6 glider, 4 blinker, 4 beehive, 1 boat, 1 ship, 1 loaf"
    );
    assert_eq!((ash.count("xs4_33"), ash.count("xs8_6996")), (8, 0));
    assert_eq!(ash.pattern(), &after(&life(R_PENTOMINO), 1103).with_generation(1103));
    let text = "settled after 1103 generations, with 116 cells\n  8  block (xs4_33): still life\n";
    assert!(ash.to_string().starts_with(text), "{ash}");
}

#[test]
fn objects_are_split_exactly_where_the_parts_are_independent() {
    for (text, period, expected) in [
        ("2ob2o$2ob2o!", 1, "2 block"),
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", 2, "4 blinker"),
        ("xs6_39c", 1, "1 aircraft carrier"),
        ("xs12_raar", 1, "1 table on table"),
        ("xp2_318c", 2, "1 beacon"),
        ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", 3, "1 pulsar"),
        (PENTADECATHLON, 15, "1 pentadecathlon"),
        (LWSS, 4, "1 lightweight spaceship"),
        ("xq4_27deee6", 4, "1 heavyweight spaceship"),
        ("xp30_w33z8kqrqk8zzzx33", 30, "1 trans-queen bee shuttle"),
    ] {
        for phase in 0..period {
            let ash = ash(&after(&life(text), phase));
            assert_eq!(
                (census_text(&ash).as_str(), ash.lifespan()),
                (expected, Count::ZERO),
                "{phase}"
            );
        }
    }
}

#[test]
fn a_still_life_that_cannot_be_split_in_two_may_still_be_split() {
    let ash = ash(&life("xs32_bd0mk2sgz1785d0mq"));
    assert_eq!(census_text(&ash), "2 snake, 2 hook with tail, 1 block");
}

/// Moving a ship back along its path delays what follows, and changes nothing else.
#[test]
fn gliders_that_meet_late_do_what_they_would_do_early() {
    let glider = life(GLIDER);
    let mut collisions = 0;
    for (orientation, x, y) in [(Orientation::Rotate180, 1, 1), (Orientation::FlipX, 1, -1)] {
        let other = glider.orient(orientation).unwrap();
        for lane in -12..12 {
            let apart = |by: i64| {
                let first = glider.translate(-by, -by).unwrap();
                union_at(&first, &other, x * by + lane, y * by)
            };
            let early = ash(&apart(15));
            for delay in [250_000, 1 << 50] {
                let late = ash(&apart(15 + delay));
                assert_eq!(census_text(&late), census_text(&early));
                if early.lifespan() == 0 {
                    assert_eq!(
                        (late.lifespan(), census_text(&late).as_str()),
                        (Count::ZERO, "2 glider")
                    );
                    continue;
                }
                collisions += 1;
                assert_eq!(late.lifespan(), early.lifespan() + Count::from(4 * delay as u64));
                let cells = after(&apart(15), early.lifespan().try_into().unwrap());
                assert_eq!(late.pattern().with_generation(Count::ZERO), cells);
            }
        }
    }
    assert!((20..90).contains(&collisions), "some lanes hit and some miss: {collisions}");
}

#[test]
fn a_ship_may_catch_a_slower_one_or_hit_old_ash() {
    let heads_left = |ship: &Pattern| after(ship, 3) == ship.translate(-1, 0).unwrap();
    let darts = Orientation::ALL.map(|turn| life("xq3_mhqkzarahh0heezdhb5").orient(turn).unwrap());
    let dart = darts.into_iter().find(heads_left).unwrap();
    let chase = |gap| ash(&union_at(&dart.to_origin().unwrap(), &life(LWSS), gap, 5));
    assert!(chase(30).lifespan() > 0);
    // In 12 generations the faster ship gains 2 cells.
    assert_eq!(chase(30 + 2_000_000).lifespan(), chase(30).lifespan() + 12_000_000);

    let struck = |by: i64| ash(&union_at(&life(R_PENTOMINO), &life(GLIDER), 8 - by, -by));
    assert!(struck(1000).lifespan() > 3000);
    assert_eq!(struck(1_001_000).lifespan(), struck(1000).lifespan() + 4_000_000);
}

#[test]
fn ships_that_keep_their_distance_are_settled_from_the_start() {
    let ash = ash(&union_at(&life(GLIDER), &life(GLIDER), 5, 5));
    assert_eq!((ash.lifespan(), census_text(&ash).as_str()), (Count::ZERO, "2 glider"));
}

#[test]
fn a_glider_between_reflectors_is_one_oscillator() {
    for stretch in [0, 1, 30] {
        let ash = ash(&relay(stretch));
        let periods: Vec<_> =
            ash.census().map(|(object, count)| (object.period(), count)).collect();
        assert_eq!((ash.lifespan(), periods), (Count::ZERO, vec![(60 + 120 * stretch as u64, 1)]));
    }
}

#[test]
fn other_rules_have_their_own_objects() {
    assert_eq!(census_text(&ash(&with_rule("HighLife", GLIDER))), "1 glider");
    assert_eq!(census_text(&ash(&with_rule("Seeds", "o2bo$b2o!"))), "1 xq1_69");
    assert_eq!(
        census_text(&ash(&with_rule("AntiLife", R_PENTOMINO))),
        census_text(&ash(&life(R_PENTOMINO)))
    );
    assert_eq!(census_text(&ash(&with_rule("B01245678/S", "o5bo!"))), "2 xp2_1");
}

#[test]
fn the_lifespan_counts_from_the_pattern_wherever_and_whenever_it_is() {
    let far = Count::power_of_two(100);
    let moved = |pattern: &Pattern| pattern.translate(far.clone(), 0).unwrap();
    let ash = ash(&moved(&life("2o$o!")).with_generation(far.clone()));
    assert_eq!(ash.lifespan(), 1);
    assert_eq!(ash.pattern(), &moved(&life(BLOCK)).with_generation(&far + &1u32.into()));

    let wide = life(BLOCK).union(&moved(&life(BLOCK))).unwrap();
    assert_eq!(settle(&wide).unwrap_err().kind(), ErrorKind::OutOfRange);
}

#[test]
fn reaching_a_limit_leaves_the_outcome_undecided() {
    let cutoff = |analyzer: Analyzer, pattern| match analyzer.settle(&pattern).unwrap() {
        Outcome::Undecided(undecided) => Some(undecided.cutoff),
        _ => None,
    };
    let within = |generations| Analyzer::new().generations(generations);
    assert_eq!(cutoff(within(1103), life(R_PENTOMINO)), None);
    assert_eq!(cutoff(within(1102), life(R_PENTOMINO)), Some(Cutoff::Generations));
    assert_eq!(cutoff(within(0), Pattern::default()), None);
    assert_eq!(cutoff(within(20_000), life(GOSPER_GUN)), Some(Cutoff::Generations));
    assert_eq!(
        cutoff(Analyzer::new().growth(5000), with_rule("B2/S23", R_PENTOMINO)),
        Some(Cutoff::Growth)
    );
}

#[test]
fn budgets_apply_and_infinite_strips_are_unsupported() {
    let kind =
        |budget| Analyzer::new().budget(budget).settle(&life(GOSPER_GUN)).unwrap_err().kind();
    assert_eq!(kind(Budget::new().timeout(Duration::ZERO)), ErrorKind::Stopped(StopReason::Time));
    assert_eq!(kind(Budget::new().memory(1000)), ErrorKind::Stopped(StopReason::Memory));
    assert_eq!(settle(&with_rule("Life:P20,0", BLOCK)).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn on_a_finite_grid_the_lifespan_and_the_cycle_match_the_sparse_board() {
    for (seed, grid) in (0..).zip(["T12,12", "P12,12", "K12*,12", "T12,13", "S12"]) {
        let rule = format!("Life:{grid}").parse().unwrap();
        let soup =
            Pattern::soup(rule, sparselife::Rect::new(-6, -6, 12, 12).unwrap(), 0.4, seed).unwrap();
        let mut seen = Vec::new();
        let mut now = soup.clone();
        while !seen.contains(&now) {
            let next = after(&now, 1);
            seen.push(std::mem::replace(&mut now, next));
        }
        let transient = seen.iter().position(|earlier| *earlier == now).unwrap();
        let ash = settle(&soup).unwrap().into_ash().unwrap();
        assert_eq!(
            (ash.lifespan(), ash.cycle()),
            (transient.into(), Some((seen.len() - transient) as u64)),
            "{grid}"
        );
        assert!(ash.pattern().has_same_cells(&now));
    }
}

#[test]
fn a_slow_oscillator_is_found_among_many_still_lifes() {
    let blocks = (0..3000).flat_map(|count| {
        [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(x, y)| (x + 5 * (count % 60), y - 20 - 5 * (count / 60)))
    });
    let pattern = relay(50).union(&Pattern::from_cells(Rule::LIFE, blocks).unwrap()).unwrap();
    let ash = settle(&pattern).unwrap().into_ash().unwrap();
    assert_eq!(
        (ash.lifespan(), ash.count("xs4_33"), ash.count("ov_p6060")),
        (0u32.into(), 3000, 1)
    );
}
