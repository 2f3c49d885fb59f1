//! Every stop leaves a whole, true generation, from which the run goes on.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use sparselife::{Budget, CancelToken, Engine, ErrorKind, Pattern, StopReason, Universe};

use crate::support::*;

/// Checks that the universe holds the generation that it and `stop` say it does.
fn assert_whole(universe: &Universe, stop: &sparselife::Error, start: &Pattern) {
    assert_eq!(stop.generation(), Some(&universe.generation()));
    let reached = universe.generation().try_into().unwrap();
    assert_eq!(
        universe.pattern().unwrap(),
        run(Engine::Tiles, start, reached),
        "{}",
        universe.engine()
    );
}

#[test]
fn a_spent_budget_stops_every_engine_before_it_starts() {
    let (start, cancelled) = (soup("Life:T30,30", 30, 1), CancelToken::new());
    cancelled.cancel();
    for (budget, reason) in [
        (Budget::new().deadline(Instant::now()), StopReason::Time),
        (Budget::new().timeout(Duration::ZERO), StopReason::Time),
        (Budget::new().cancel_on(cancelled), StopReason::Cancelled),
    ] {
        for engine in engines_for(start.rule()) {
            let mut universe =
                Universe::builder().engine(engine).budget(budget.clone()).build(&start).unwrap();
            assert_eq!(universe.advance(9).unwrap_err().kind(), ErrorKind::Stopped(reason));
            assert_eq!(universe.pattern().unwrap(), start);
            universe.set((0, 0), true).unwrap();
        }
    }
}

#[test]
fn another_thread_can_cancel_an_endless_run() {
    let start = soup("B34/S34:T40,40", 40, 1);
    for engine in engines_for(start.rule()) {
        let (token, (sender, receiver)) = (CancelToken::new(), std::sync::mpsc::channel());
        let budget =
            Budget::new().cancel_on(token.clone()).on_progress(move |_| _ = sender.send(()));
        let mut universe = Universe::builder().engine(engine).budget(budget).build(&start).unwrap();
        let canceller = std::thread::spawn(move || receiver.recv().map(|()| token.cancel()));
        let stop = universe.advance(u64::MAX).unwrap_err();
        canceller.join().unwrap().unwrap();
        assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Cancelled));
        assert!(universe.generation() > 0);
        assert_whole(&universe, &stop, &start);
    }
}

#[test]
fn growth_stops_at_the_memory_cap_and_resumes_under_a_larger_one() {
    const CAP: u64 = 3 << 20;
    let start = soup("B2/S", 16, 1);
    for engine in engines_for(start.rule()) {
        let peak = Arc::new(AtomicU64::new(0));
        let watcher = peak.clone();
        let budget = Budget::new()
            .memory(CAP)
            .on_progress(move |now| _ = watcher.fetch_max(now.memory, Ordering::Relaxed));
        let mut universe = Universe::builder().engine(engine).budget(budget).build(&start).unwrap();
        let stop = universe.advance(1_000_000).unwrap_err();
        assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Memory), "{engine}");
        assert!(universe.generation() > 50, "{engine} stopped at {}", universe.generation());
        assert!(peak.load(Ordering::Relaxed) <= 2 * CAP, "{engine} took {peak:?}");
        assert_whole(&universe, &stop, &start);

        universe.set_budget(Budget::new());
        universe.advance(20).unwrap();
        assert_eq!(
            universe.pattern().unwrap(),
            run(Engine::Tiles, &start, universe.generation().try_into().unwrap())
        );
    }
}

#[test]
fn hashlife_collects_its_garbage_and_goes_on() {
    let start = soup("Life", 200, 1);
    let mut roomy = on(Engine::HashLife, &start);
    roomy.advance(20_000).unwrap();
    let cap = roomy.memory_usage() / 3;
    let mut tight = Universe::builder()
        .engine(Engine::HashLife)
        .budget(Budget::new().memory(cap))
        .build(&start)
        .unwrap();
    tight.advance(20_000).unwrap();
    assert!(tight.memory_usage() <= cap);
    assert_eq!(tight.pattern().unwrap(), run(Engine::Tiles, &start, 20_000));
}
