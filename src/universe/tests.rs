//! Tests of a universe that need its internals: interrupted runs, and the switch to StreamLife.
//!
//! `CHECKS_UNTIL_CANCEL` cancels a run after a given number of polls (checks of the budget), so a
//! test can interrupt a run at every possible point.

use super::advance::EngineProbe;
use super::policy::Probe;
use super::{CellStorage, Engine, Universe};
use crate::base::{ErrorKind, Rect, StopReason};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::testing::CHECKS_UNTIL_CANCEL;
use crate::testing::streams::{SHIPS, StreamShip, uneven_gaps};

const GLIDER: StreamShip = SHIPS[0];

#[test]
fn a_run_stopped_at_any_poll_holds_a_correct_generation_and_can_resume() {
    for (engine, rule, side, generations) in [
        (Engine::Sparse, "Life", 40, 120u64),
        (Engine::Dense, "Life:K60*,60", 60, 300),
        (Engine::Tiles, "B34/S34:T500,500", 500, 403),
        (Engine::HashLife, "Life", 200, 1500),
        (Engine::HashLife, "B013/S23:T50,50", 50, 80),
        (Engine::StreamLife, "Life", 120, 1000),
        (Engine::Auto, "Life", 250, 1_000_000),
    ] {
        let rect = Rect::new(-side / 2, -side / 2, side as u64, side as u64).unwrap();
        let start = Pattern::soup(rule.parse().unwrap(), rect, 0.5, 1).unwrap();
        let build = |engine| Universe::builder().engine(engine).threads(1).build(&start).unwrap();
        let uninterrupted = |generations: u64| {
            let mut universe = build(Engine::Tiles);
            universe.advance(generations).and_then(|()| universe.to_pattern()).unwrap()
        };
        let expected = uninterrupted(generations);
        // Cancel one poll later each time, until the run finishes first.
        for polls in 0.. {
            let mut universe = build(engine);
            CHECKS_UNTIL_CANCEL.set(Some(polls));
            let outcome = universe.advance(generations);
            CHECKS_UNTIL_CANCEL.set(None);
            let Err(stop) = outcome else {
                assert!(polls > 5, "{engine} polled only {polls} times");
                break;
            };
            assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Cancelled));
            let reached = stop.generation().unwrap().try_into().unwrap();
            assert_eq!(
                universe.to_pattern().unwrap(),
                uninterrupted(reached),
                "{engine}, poll {polls}"
            );
            universe.advance_to(generations).unwrap();
            assert_eq!(universe.to_pattern().unwrap(), expected, "{engine}, after poll {polls}");
        }
    }
}

#[test]
fn a_cycle_is_found_even_if_every_call_is_stopped_within_one_period() {
    // On a Klein bottle (here 61x59) a translation proves no cycle, so the glider must return to
    // its starting position.
    let glider: Pattern = "x = 3, y = 3, rule = Life:K61*,59\nbo$2bo$3o!".parse().unwrap();
    let mut sparse = Universe::builder().engine(Engine::Sparse).build(&glider).unwrap();
    // The glider takes 4 generations per cell, so in this period it moves 2 * 61 * 59 cells along
    // each axis. That takes it across each edge an even number of times, which undoes the bottle's
    // reflection.
    let period = 8 * 61 * 59u64;
    sparse.advance(period).unwrap();
    assert!(sparse.to_pattern().unwrap().has_same_cells(&glider));

    let mut universe = Universe::new(&glider);
    let goal = period << 40;
    let mut stops = 0;
    loop {
        let before = universe.generation();
        CHECKS_UNTIL_CANCEL.set(Some(8));
        let outcome = universe.advance_to(goal);
        CHECKS_UNTIL_CANCEL.set(None);
        if outcome.is_ok() {
            break;
        }
        stops += 1;
        assert!(stops < 10_000, "the search starts afresh at each call");
        // The first call must stop within one period, or the test proves nothing.
        assert!(stops > 1 || universe.generation() < before + period);
    }
    assert!(stops > 10 && universe.to_pattern().unwrap().has_same_cells(&glider));
}

/// Returns two streams of gliders that pass each other or, at a small `offset`, collide. Each has
/// 200 gaps, from its own seed.
fn streams(offset: i64) -> Pattern {
    GLIDER.opposing([&uneven_gaps(200, 1), &uneven_gaps(200, 1000)], offset)
}

/// Returns a universe that has advanced `start` by `generations` on `engine`.
fn advanced_on(engine: Engine, start: &Pattern, generations: u64) -> Universe {
    let mut universe = Universe::builder().engine(engine).build(start).unwrap();
    universe.advance(generations).unwrap();
    universe
}

#[test]
fn passing_streams_are_distinguished_from_other_patterns() {
    let soup =
        Pattern::soup(Default::default(), Rect::new(0, 0, 300, 300).unwrap(), 0.5, 1).unwrap();
    let one_way = GLIDER.stream(uneven_gaps(8000, 1));
    // A single stream counts as passing streams only in a run that is far shorter than the stream.
    for (start, generations, expected) in [
        (streams(14), 1 << 16, true),
        (one_way.clone(), 1 << 16, false),
        (one_way, 1 << 7, true),
        (soup, 1 << 16, false),
    ] {
        let CellStorage::Engine(mut engine) =
            advanced_on(Engine::HashLife, &start, generations).cells
        else {
            panic!()
        };
        let mut probe = EngineProbe { engine: &mut *engine, rule: &Rule::LIFE };
        // Ask as if HashLife had yet to finish its first jump. Only then does the probe take the
        // run's length into account.
        let is_on_first_jump = true;
        assert_eq!(
            probe.has_passing_streams(is_on_first_jump),
            expected,
            "{generations} generations"
        );
        // The probe also answers `false` if there are too few nodes to sample, so rule that out.
        assert!(engine.memory() > 1 << 20, "there was too little to look at");
    }
}

#[test]
fn streamlife_continues_from_the_quadtree_of_hashlife() {
    let mut universe = advanced_on(Engine::HashLife, &streams(14), 3000);
    universe.pending_switch =
        Some(super::Choice { engine: Engine::StreamLife, reason: super::policy::Reason::Streams });
    universe.advance(3000).unwrap();
    assert_eq!(universe.engine(), Engine::StreamLife);
    assert_eq!(
        universe.to_pattern().unwrap(),
        advanced_on(Engine::Tiles, &streams(14), 6000).to_pattern().unwrap()
    );
}

/// The test builds its own pool, so that it gets the requested threads even on a machine with few
/// cores.
#[cfg(feature = "threads")]
#[test]
fn any_number_of_threads_gives_the_same_cells_however_often_the_run_is_stopped() {
    let soup =
        Pattern::soup(Default::default(), Rect::new(0, 0, 500, 500).unwrap(), 0.5, 1).unwrap();
    for (start, generations) in [(soup, 300), (streams(14), 20_000), (streams(3), 5000)] {
        let expected = advanced_on(Engine::Tiles, &start, generations).to_pattern().unwrap();
        let engines = [Engine::HashLife, Engine::StreamLife];
        for (engine, threads) in engines.into_iter().flat_map(|engine| [(engine, 3), (engine, 16)])
        {
            let mut universe = Universe::builder().engine(engine).build(&start).unwrap();
            universe.set_budget(crate::Budget::new().timeout(std::time::Duration::from_millis(40)));
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            while let Err(stop) = pool.install(|| universe.advance_to(generations)) {
                assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Time));
            }
            assert_eq!(universe.to_pattern().unwrap(), expected, "{engine} on {threads} threads");
        }
    }
}
