use super::advance::Running;
use super::policy::Probe;
use super::{Engine, Holder, Universe};
use crate::base::{ErrorKind, Rect, StopReason};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::testing::FUSE;
use crate::testing::streams::{SHIPS, uneven_gaps};

#[test]
fn a_stop_at_any_poll_leaves_a_true_generation_and_resumes_to_the_same_cells() {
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
        let on = |engine| Universe::builder().engine(engine).threads(1).build(&start).unwrap();
        let unbroken = |generations: u64| {
            let mut universe = on(Engine::Tiles);
            universe.advance(generations).and_then(|()| universe.to_pattern()).unwrap()
        };
        let expected = unbroken(generations);
        for polls in 0.. {
            let mut universe = on(engine);
            FUSE.set(Some(polls));
            let outcome = universe.advance(generations);
            FUSE.set(None);
            let Err(stop) = outcome else {
                assert!(polls > 5, "{engine} polled only {polls} times");
                break;
            };
            assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Cancelled));
            let reached = stop.generation().unwrap().try_into().unwrap();
            assert_eq!(universe.to_pattern().unwrap(), unbroken(reached), "{engine}, poll {polls}");
            universe.advance_to(generations).unwrap();
            assert_eq!(universe.to_pattern().unwrap(), expected, "{engine}, after poll {polls}");
        }
    }
}

#[test]
fn a_cycle_is_found_though_every_call_is_stopped_before_it_has_gone_round() {
    // On a Klein bottle a move proves nothing, so the glider must come back to its place.
    let glider: Pattern = "x = 3, y = 3, rule = Life:K61*,59\nbo$2bo$3o!".parse().unwrap();
    let mut sparse = Universe::builder().engine(Engine::Sparse).build(&glider).unwrap();
    let period = 8 * 61 * 59u64;
    sparse.advance(period).unwrap();
    assert!(sparse.to_pattern().unwrap().has_same_cells(&glider));

    let (mut universe, goal) = (Universe::new(&glider), period << 40);
    let mut stops = 0;
    loop {
        let before = universe.generation();
        FUSE.set(Some(8));
        let outcome = universe.advance_to(goal);
        FUSE.set(None);
        if outcome.is_ok() {
            break;
        }
        stops += 1;
        assert!(stops < 10_000, "the search starts afresh at each call");
        assert!(stops > 1 || universe.generation() < before + period);
    }
    assert!(stops > 10 && universe.to_pattern().unwrap().has_same_cells(&glider));
}

/// Two long streams that pass each other or, at a small `offset`, collide.
fn streams(offset: i64) -> Pattern {
    SHIPS[0].opposing([&uneven_gaps(200, 1), &uneven_gaps(200, 1000)], offset)
}

fn on(engine: Engine, start: &Pattern, generations: u64) -> Universe {
    let mut universe = Universe::builder().engine(engine).build(start).unwrap();
    universe.advance(generations).unwrap();
    universe
}

#[test]
fn passing_streams_are_told_from_other_work() {
    let soup =
        Pattern::soup(Default::default(), Rect::new(0, 0, 300, 300).unwrap(), 0.5, 1).unwrap();
    let one_way = SHIPS[0].stream(uneven_gaps(8000, 1));
    // A stream that goes one way counts only in a run that is far shorter than the stream.
    for (start, generations, expected) in [
        (streams(14), 1 << 16, true),
        (one_way.clone(), 1 << 16, false),
        (one_way, 1 << 7, true),
        (soup, 1 << 16, false),
    ] {
        let Holder::Engine(mut engine) = on(Engine::HashLife, &start, generations).cells else {
            panic!()
        };
        let mut running = Running { engine: &mut *engine, rule: &Rule::LIFE };
        assert_eq!(running.has_passing_streams(true), expected, "{generations} generations");
        assert!(engine.memory() > 1 << 20, "there was too little to look at");
    }
}

#[test]
fn streamlife_goes_on_from_hashlifes_tree() {
    let mut universe = on(Engine::HashLife, &streams(14), 3000);
    universe.next_move =
        Some(super::Choice { engine: Engine::StreamLife, reason: super::policy::Reason::Streams });
    universe.advance(3000).unwrap();
    assert_eq!(universe.engine(), Engine::StreamLife);
    assert_eq!(
        universe.to_pattern().unwrap(),
        on(Engine::Tiles, &streams(14), 6000).to_pattern().unwrap()
    );
}

/// A pool of our own has as many threads as are asked for, however few the cores.
#[cfg(feature = "threads")]
#[test]
fn any_crew_gives_the_same_cells_however_often_it_is_stopped() {
    let soup =
        Pattern::soup(Default::default(), Rect::new(0, 0, 500, 500).unwrap(), 0.5, 1).unwrap();
    for (start, generations) in [(soup, 300), (streams(14), 20_000), (streams(3), 5000)] {
        let expected = on(Engine::Tiles, &start, generations).to_pattern().unwrap();
        for (engine, threads) in
            [Engine::HashLife, Engine::StreamLife].into_iter().flat_map(|it| [(it, 3), (it, 16)])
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
