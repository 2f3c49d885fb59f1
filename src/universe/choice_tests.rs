//! Tests of which engine [`Engine::Auto`] chooses for real patterns.
//!
//! The *policy* chooses the engine, and tests HashLife by running it for a while, which is a
//! *trial*. In unit tests, the policy measures counted work instead of clock time. So on one
//! thread, the load on the machine cannot change its choices.

use super::policy::{Choice, Reason};
use super::{Engine, Universe};
use crate::base::{Budget, Meter, Rect};
use crate::format::built_in;
use crate::pattern::Pattern;

/// Returns the built-in pattern with this name.
fn built_in_pattern(name: &str) -> Pattern {
    built_in(name).unwrap().parse().unwrap()
}

/// Returns a random square of `side` by `side` cells, centered on the origin.
fn soup(rule: &str, side: u64) -> Pattern {
    let corner = -(side as i64 / 2);
    let square = Rect::new(corner, corner, side, side).unwrap();
    Pattern::soup(rule.parse().unwrap(), square, 0.5, 1).unwrap()
}

/// Returns a universe that has advanced `start` by `generations` on `engine`, with one thread.
fn advanced_on(engine: Engine, start: &Pattern, generations: u64) -> Universe {
    let mut universe = Universe::builder().engine(engine).threads(1).build(start).unwrap();
    universe.advance(generations).unwrap();
    universe
}

#[test]
fn auto_leaves_tiles_for_hashlife_once_a_soup_is_ash() {
    // The tile engine skips ash (a soup's settled remains) and isolated ships by itself. The gun
    // makes HashLife necessary.
    let gun = built_in_pattern("gosper-gun").translate(9000, 0).unwrap();
    let start = soup("Life", 200).union(&gun).unwrap();
    let universe = advanced_on(Engine::Auto, &start, 1 << 40);
    assert_eq!(universe.history()[0].engine, Engine::Tiles);
    assert_eq!(universe.engine(), Engine::HashLife);
    let expected = advanced_on(Engine::HashLife, &start, 1 << 40);
    assert_eq!(universe.to_pattern().unwrap(), expected.to_pattern().unwrap());
}

#[test]
fn auto_returns_to_tiles_when_chaos_breaks_out() {
    // Under this rule a soup stays chaotic forever.
    let rule = "B34/S34";
    // A grid of 40 by 40 blocks, 16 cells apart, which is stable and repetitive.
    let corners = Rect::new(20, 20, 40, 40).unwrap().points();
    let blocks =
        corners.flat_map(|corner| Rect::new(16 * corner.x, 16 * corner.y, 2, 2).unwrap().points());
    let blocks = Pattern::from_cells(rule.parse().unwrap(), blocks).unwrap();
    let mut universe = advanced_on(Engine::Auto, &blocks, 1_000_000_000);
    assert_eq!(universe.engine(), Engine::HashLife);
    for cell in soup(rule, 600).cells().unwrap() {
        universe.set(cell, true).unwrap();
    }
    let start = universe.to_pattern().unwrap();
    let mut generations = 0;
    while universe.engine() != Engine::Tiles && generations < 5000 {
        universe.advance(100).unwrap();
        generations += 100;
    }
    assert_eq!(universe.engine(), Engine::Tiles);
    let expected = advanced_on(Engine::Tiles, &start, generations);
    assert_eq!(universe.to_pattern().unwrap(), expected.to_pattern().unwrap());
}

#[test]
fn auto_finds_hashlife_for_patterns_that_grow() {
    for name in ["gosper-gun", "puffer", "spacefiller", "replicator"] {
        let universe = advanced_on(Engine::Auto, &built_in_pattern(name), 1 << 29);
        let last = universe.history().last().unwrap();
        assert!(last.engine == Engine::HashLife && last.generation < 200_000, "{name}: {last}");
    }
}

#[test]
fn auto_finds_hashlife_over_many_calls() {
    let mut universe = advanced_on(Engine::Auto, &built_in_pattern("gosper-gun"), 0);
    for _ in 0..2000 {
        universe.advance(120).unwrap();
    }
    // The gun has 36 cells, and has emitted 8,000 gliders of 5 cells each.
    assert_eq!((universe.engine(), universe.population()), (Engine::HashLife, 40_036u32.into()));
}

fn with_rule(rule: &str, pattern: &Pattern) -> Pattern {
    pattern.with_rule(rule.parse().unwrap()).unwrap()
}

/// Returns the engines that have held the cells, in order.
fn engines(universe: &Universe) -> Vec<Engine> {
    universe.history().iter().map(|stint| stint.engine).collect()
}

#[test]
fn auto_finds_hashlife_on_any_grid_whose_edges_are_far() {
    // These are a walled plane, a torus, a Klein bottle, a sphere, and an infinite strip.
    let grids = ["P900000,900000", "T900000,900000", "K900000*,900000", "S900000", "T0,900000"];
    let rules = if cfg!(feature = "states") { &["Life", "LifeHistory"][..] } else { &["Life"] };
    for (rule, grid) in rules.iter().flat_map(|rule| grids.map(|grid| (rule, grid))) {
        let gun = with_rule(&format!("{rule}:{grid}"), &built_in_pattern("gosper-gun"));
        let universe = advanced_on(Engine::Auto, &gun, 1_200_000);
        assert_eq!(engines(&universe), [Engine::Tiles, Engine::HashLife], "{rule}:{grid}");
        // The gun has 36 cells, and adds a glider of 5 cells every 30 generations.
        assert_eq!(universe.population(), 36 + 5 * 40_000);
    }
}

#[test]
fn auto_takes_ships_over_a_join_on_tiles_and_then_returns_to_hashlife() {
    // A *join* is where two edges of the grid meet. On this torus, the joins are 500,000 cells from
    // the origin.
    let glider: Pattern = "bo$2bo$3o!".parse().unwrap();
    let cells = Vec::from_iter(glider.cells().unwrap());
    // Returns a block, and a line of 60 gliders whose first has flown `distance` cells. Without the
    // block, the whole pattern would be a spaceship, and cycle detection would skip its flight.
    let scene = |distance: i64| {
        let wrapped = |coordinate: i64| (coordinate + 500_000).rem_euclid(1_000_000) - 500_000;
        let gliders = (0..60).map(|index| distance - 8 * index).flat_map(|offset| {
            cells.iter().map(move |cell| (wrapped(cell.x + offset), wrapped(cell.y + offset)))
        });
        let block = [(100, 0), (101, 0), (100, 1), (101, 1)];
        Pattern::from_cells("Life:T1000000,1000000".parse().unwrap(), gliders.chain(block)).unwrap()
    };
    // A glider takes 4 generations to fly one cell.
    let universe = advanced_on(Engine::Auto, &scene(490_000), 4 * 800_000);
    let reasons = Vec::from_iter(universe.history().iter().map(|stint| stint.reason));
    assert!(reasons.ends_with(&[Reason::NearEdge, Reason::Trial]), "{reasons:?}");
    assert!(universe.to_pattern().unwrap().has_same_cells(&scene(490_000 + 800_000)));
}

#[test]
fn hashlife_is_saved_for_the_next_trial_unless_its_memory_is_needed() {
    let acorn = built_in_pattern("acorn");
    let on_tiles_after_a_trial = || {
        let builder = Universe::builder().threads(1);
        let mut universe = builder.build(&acorn).unwrap();
        let budget = Budget::new();
        let meter = &mut Meter::new(&budget);
        universe.load_into(Engine::HashLife, Reason::Trial, meter).unwrap();
        // Without a policy, the universe switches engines only when the test tells it to.
        universe.policy = None;
        universe.advance(4096).unwrap();
        universe.pending_switch =
            Some(Choice { engine: Engine::Tiles, reason: Reason::FellBehind });
        universe.advance(1).unwrap();
        assert_eq!(universe.engine(), Engine::Tiles);
        universe
    };
    let work_of_a_rerun = |mut universe: Universe| {
        universe.restore(&acorn).unwrap();
        universe.pending_switch = Some(Choice { engine: Engine::HashLife, reason: Reason::Trial });
        let budget = Budget::new();
        let meter = &mut Meter::new(&budget);
        // The 0.0 says that no more generations will be requested afterward.
        universe.run(4096u32.into(), 0.0, meter).unwrap();
        assert_eq!(universe.to_pattern().unwrap(), acorn.advanced(4096).unwrap());
        meter.spent()
    };
    // A cap with no memory to spare makes the universe drop the saved engine, so its rerun takes
    // more work.
    let mut capped = on_tiles_after_a_trial();
    let cap = capped.saved_hashlife_bytes();
    capped.set_budget(Budget::new().memory(cap));
    capped.advance(1000).unwrap();
    assert!(capped.memory_usage() < cap);
    capped.set_budget(Budget::new());
    assert!(4 * work_of_a_rerun(on_tiles_after_a_trial()) < work_of_a_rerun(capped));
}

#[test]
fn auto_never_tries_hashlife_while_cells_are_at_an_edge() {
    let universe = advanced_on(Engine::Auto, &soup("B34/S34:T256,256", 256), 200_000);
    assert_eq!(engines(&universe), [Engine::Tiles]);
}

#[cfg(feature = "states")]
#[test]
fn auto_uses_hashlife_for_a_multi_state_ship_on_each_kind_of_grid() {
    // The ship is a glider in state 13, which RLE writes as `M`. Under LifeSuper, that state leaves
    // no trail.
    // The grids are a Klein bottle, a cross-surface, a sphere and a walled plane.
    for grid in ["K9000*,9000", "C9000,8000", "S9000", "P9000,9000"] {
        let text = format!("x = 3, y = 3, rule = LifeSuper:{grid}\n.M$2.M$3M!");
        let start: Pattern = text.parse().unwrap();
        let universe = advanced_on(Engine::Auto, &start, 400_000);
        assert!(engines(&universe).contains(&Engine::HashLife), "{grid}");
        let expected = advanced_on(Engine::Tiles, &start, 400_000);
        assert_eq!(universe.to_pattern().unwrap(), expected.to_pattern().unwrap(), "{grid}");
    }
}

#[test]
fn scattered_oscillators_stay_on_tiles() {
    // Multiplying by a large odd constant scatters the blinkers pseudorandomly.
    let scatter = |index: i64, factor: i64| index.wrapping_mul(factor) >> 24;
    let blinkers = (1..=5000).flat_map(|index| {
        let (x, y) = (scatter(index, 0x5851_F42D_4C95_7F2D), scatter(index, 0x1405_7B7E_F767_814F));
        [(x, y), (x + 1, y), (x + 2, y)]
    });
    let start = Pattern::from_cells(Default::default(), blinkers).unwrap();
    let universe = advanced_on(Engine::Auto, &start, 1_000_000_000);
    assert_eq!(engines(&universe), [Engine::Tiles]);
    assert!(universe.to_pattern().unwrap().has_same_cells(&start));
}
