//! Tests of `growth`, which proves that a pattern grows linearly and finds the sources of the
//! growth, such as guns and puffers. Expected periods, speeds and outputs come from LifeWiki.

use proptest::prelude::*;
use sparselife::analysis::{Analyzer, Cutoff, Growth, GrowthSource, growth};
use sparselife::{Orientation, Pattern, Universe};

use crate::seeded::seeded;
use crate::{
    BLOCK, DIEHARD, GLIDER, GOSPER_GUN, LWSS, R_PENTOMINO, after, life, union_at, with_rule,
};

/// Paul Callahan's ten cells, which become a block-laying switch engine.
pub(crate) const TEN_CELLS: &str = "6bo$4bob2o$4bobo$4bo$2bo$obo!";

/// An eater, a still life that destroys the gliders that hit it.
const EATER: &str = "2o$obo$2bo$2b2o!";

/// A position at which [`EATER`] destroys the gliders of [`GOSPER_GUN`].
const EATER_X: i64 = 35;
const EATER_Y: i64 = 21;

/// Returns the generation from which `pattern` grows linearly, and the sources of the growth.
/// Panics if the growth is not linear.
fn linear_growth(pattern: &Pattern) -> (u64, Vec<GrowthSource>) {
    match growth(pattern).unwrap() {
        Growth::Linear { since, sources, .. } => (since.try_into().unwrap(), sources),
        other => panic!("{other}"),
    }
}

/// Returns a source's period, its displacement, and the apgcode and count of each object that it
/// emits.
fn facts(source: &GrowthSource) -> (u64, (i64, i64), Vec<(&str, u64)>) {
    (
        source.period(),
        source.displacement(),
        source.emits().map(|(object, count)| (object.apgcode(), count)).collect(),
    )
}

/// Runs `pattern`, and returns whether its population gains the same amount in three spans of `lap`
/// generations: the first two from generation `since`, and one much later.
fn gains_steadily(pattern: &Pattern, since: u64, lap: u64) -> bool {
    let mut universe = Universe::new(pattern.clone());
    let mut gain_after = |generations: u64| {
        universe.advance(generations).unwrap();
        let before = universe.population();
        universe.advance(lap).unwrap();
        universe.population().checked_sub(&before)
    };
    let first = gain_after(since);
    first.is_some() && gain_after(0) == first && gain_after(lap << 12) == first
}

#[test]
fn the_gosper_gun_fires_a_glider_every_30_generations_from_any_phase() {
    for phase in [0, 7, 16, 29] {
        let (since, sources) = linear_growth(&after(&life(GOSPER_GUN), phase));
        assert_eq!((since, facts(&sources[0])), (0, (30, (0, 0), vec![("xq4_153", 1)])));
    }
}

#[test]
fn ten_cells_turn_into_a_switch_engine_that_lays_eight_blocks() {
    let (since, sources) = linear_growth(&life(TEN_CELLS));
    let (period, (dx, dy), emits) = facts(&sources[0]);
    assert_eq!((period, dx.abs(), dy.abs(), emits), (288, 24, 24, vec![("xs4_33", 8)]));
    assert_eq!(sources[0].speed().unwrap().to_string(), "c/12 diagonal");
    assert!(gains_steadily(&life(TEN_CELLS), since, 288));
    assert!(!gains_steadily(&life(TEN_CELLS), since - 1, 288));
}

#[test]
fn sources_are_grouped_only_if_they_share_a_period_and_speed() {
    let (gun, engine) = (life(GOSPER_GUN), life(TEN_CELLS));
    let two_guns = union_at(&gun, &gun.orient(Orientation::FlipX).unwrap(), -200, 0);
    assert_eq!(
        Vec::from_iter(linear_growth(&two_guns).1.iter().map(facts)),
        [(30, (0, 0), vec![("xq4_153", 2)])]
    );

    let mut periods = Vec::from_iter(
        linear_growth(&union_at(&gun, &engine, 0, -2000)).1.iter().map(GrowthSource::period),
    );
    periods.sort_unstable();
    assert_eq!(periods, [30, 288]);
}

#[test]
fn a_pattern_that_stays_bounded_is_reported_as_bounded() {
    let eaten = union_at(&life(GOSPER_GUN), &life(EATER), EATER_X, EATER_Y);
    assert_eq!(after(&eaten, 300), after(&eaten, 330));
    for pattern in [life(DIEHARD), life(GLIDER), life(R_PENTOMINO), Pattern::default(), eaten] {
        assert_eq!(growth(&pattern).unwrap(), Growth::Bounded);
    }
}

#[test]
fn a_stream_that_will_hit_something_far_away_is_not_proved_linear() {
    let analyzer = Analyzer::new().generations(5000);
    let eaten = union_at(&life(GOSPER_GUN), &life(EATER), EATER_X + (1 << 40), EATER_Y + (1 << 40));
    assert!(matches!(analyzer.explain_growth(&eaten).unwrap(), Growth::Undecided(_)));
    let missed =
        union_at(&life(GOSPER_GUN), &life(EATER), EATER_X + (1 << 40), EATER_Y + 20 + (1 << 40));
    assert!(matches!(analyzer.explain_growth(&missed).unwrap(), Growth::Linear { .. }));
}

#[test]
fn a_spacefiller_and_a_replicator_are_undecided() {
    let analyzer = Analyzer::new().generations(3000).growth(20_000);
    let filler = Pattern::open("patterns/spacefiller.rle").unwrap();
    let replicator = with_rule("B36/S23", "2b3o$bo2bo$o3bo$o2bo$3o!");
    for (pattern, cutoff) in [(filler, Cutoff::Growth), (replicator, Cutoff::Generations)] {
        let found = analyzer.explain_growth(&pattern).unwrap();
        assert!(
            matches!(&found, Growth::Undecided(undecided) if undecided.cutoff == cutoff),
            "{found}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    /// The object lies in or near the path of the gun's gliders, or is a ship that crosses that
    /// path.
    #[test]
    fn a_proof_holds_whatever_lies_near_the_stream(
        object in prop::sample::select(vec![BLOCK, GLIDER, LWSS, EATER]),
        along in 10..400i64,
        across in -12..12i64,
    ) {
        let run_up = if object == LWSS { 2 * along } else { 0 };
        let pattern = union_at(&life(GOSPER_GUN), &life(object), EATER_X + along + run_up, EATER_Y + along + across);
        if let Growth::Linear { since, .. } = Analyzer::new().generations(2100).explain_growth(&pattern)? {
            prop_assert!(gains_steadily(&pattern, since.try_into()?, 120));
        }
    }
}
