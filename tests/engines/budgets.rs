//! Tests of budgets: timeouts, cancellation and memory caps. A run that is stopped must leave the
//! universe at a complete, correct generation, from which it can be resumed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use sparselife::{
    Budget, CancelToken, Engine, ErrorKind, Limit, Limits, Pattern, Rect, Rule, StopReason,
    Universe,
};

use crate::support::*;

/// Asserts that `universe` and the error `stop` report the same generation, and that the cells are
/// those of `start` at that generation.
fn assert_stopped_cleanly(universe: &Universe, stop: &sparselife::Error, start: &Pattern) {
    assert_eq!(stop.generation(), Some(&universe.generation()));
    let reached = universe.generation().try_into().unwrap();
    assert_eq!(
        universe.to_pattern().unwrap(),
        run(Engine::Tiles, start, reached),
        "{}",
        universe.engine()
    );
}

#[test]
fn a_spent_budget_stops_every_engine_before_it_starts() {
    let start = soup("Life:T30,30", 30, 1);
    let cancelled = CancelToken::new();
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
            assert_eq!(universe.to_pattern().unwrap(), start);
            universe.set((0, 0), true).unwrap();
        }
    }
}

#[test]
fn another_thread_can_cancel_an_endless_run() {
    let start = soup("B34/S34:T40,40", 40, 1);
    for engine in engines_for(start.rule()) {
        let token = CancelToken::new();
        let (sender, receiver) = std::sync::mpsc::channel();
        let budget =
            Budget::new().cancel_on(token.clone()).on_progress(move |_| _ = sender.send(()));
        let mut universe = Universe::builder().engine(engine).budget(budget).build(&start).unwrap();
        let canceller = std::thread::spawn(move || receiver.recv().map(|()| token.cancel()));
        let stop = universe.advance(u64::MAX).unwrap_err();
        canceller.join().unwrap().unwrap();
        assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Cancelled));
        assert!(universe.generation() > 0);
        assert_stopped_cleanly(&universe, &stop, &start);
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
            .on_progress(move |progress| _ = watcher.fetch_max(progress.memory, Ordering::Relaxed));
        let mut universe = Universe::builder().engine(engine).budget(budget).build(&start).unwrap();
        let stop = universe.advance(1_000_000).unwrap_err();
        assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Memory), "{engine}");
        assert!(universe.generation() > 50, "{engine} stopped at {}", universe.generation());
        assert!(peak.load(Ordering::Relaxed) <= 2 * CAP, "{engine} took {peak:?}");
        assert_stopped_cleanly(&universe, &stop, &start);

        universe.set_budget(Budget::new());
        universe.advance(20).unwrap();
        assert_eq!(
            universe.to_pattern().unwrap(),
            run(Engine::Tiles, &start, universe.generation().try_into().unwrap())
        );
    }
}

#[test]
fn hashlife_collects_garbage_to_stay_under_the_cap() {
    let start = soup("Life", 200, 1);
    let mut uncapped = universe_on(Engine::HashLife, &start);
    uncapped.advance(20_000).unwrap();
    let cap = uncapped.memory_usage() / 3;
    let mut capped = Universe::builder()
        .engine(Engine::HashLife)
        .budget(Budget::new().memory(cap))
        .build(&start)
        .unwrap();
    capped.advance(20_000).unwrap();
    assert!(capped.memory_usage() <= cap);
    assert_eq!(capped.to_pattern().unwrap(), run(Engine::Tiles, &start, 20_000));
}

#[test]
fn edits_stop_at_the_memory_cap() {
    for engine in engines_for(Rule::LIFE) {
        let mut universe = Universe::builder()
            .engine(engine)
            .budget(Budget::new().memory(1 << 20))
            .build(life([]))
            .unwrap();
        let first_failure =
            (0..1_000_000).position(|step| universe.set((step * 101, step * step), true).is_err());
        assert_eq!(Some(universe.population()), first_failure.map(Into::into), "{engine}");
        assert!(universe.memory_usage() <= 1 << 20, "{engine}");
    }
}

#[test]
fn empty_tiles_are_freed_to_stay_under_the_cap() {
    let start = life(GLIDER).with_rule("Life:P9000000,9000000".parse().unwrap()).unwrap();
    let mut universe = Universe::builder()
        .engine(Engine::Tiles)
        .budget(Budget::new().memory(1 << 20))
        .build(start)
        .unwrap();
    universe.advance(400_000).unwrap();
    assert!(universe.contains((100_001, 100_000)));
}

#[test]
fn the_ghosts_of_a_narrow_klein_bottle_count_against_the_cap() {
    // A ghost is a copy of cells on the other side of a join. The cap is enough for the tiles, but
    // not for their ghosts too. A tile is charged more where memory maps are not used.
    let has_memory_maps = cfg!(all(target_os = "linux", not(sparselife_heap_only)));
    let cap = if has_memory_maps { 3000 << 10 } else { 4200 << 10 };
    let run_on = |grid: &str| {
        let cells = (-300..300).map(|row| (0, 56 * row + 28));
        let start = Pattern::from_cells(format!("Life:{grid}").parse().unwrap(), cells).unwrap();
        let options = Universe::builder().engine(Engine::Tiles).budget(Budget::new().memory(cap));
        let mut universe = options.build(start).unwrap();
        let outcome = universe.advance(8).map_err(|error| error.kind());
        assert!(universe.memory_usage() <= cap);
        outcome
    };
    assert_eq!(run_on("P1,33600"), Ok(()));
    assert_eq!(run_on("K1,33600*"), Err(ErrorKind::Stopped(StopReason::Memory)));
}

/// Returns a row of 2^47 copies of an 8x8 block, from the cell (0, 1) eastward. `block` is a leaf
/// line of a macrocell file.
fn endless_row(block: &str) -> Pattern {
    let doublings: String =
        (4..=50).map(|level| format!("{level} {0} {0} 0 0\n", level - 3)).collect();
    format!("[M2]\n{block}\n{doublings}51 0 0 0 48\n").parse().unwrap()
}

#[test]
fn an_endless_row_along_a_wall_stops_at_the_cap() {
    let start = endless_row("********$").with_rule("Life:P0,3".parse().unwrap()).unwrap();
    let mut universe =
        Universe::builder().budget(Budget::new().memory(4 << 20)).build(&start).unwrap();
    assert_eq!(universe.advance(1).unwrap_err().kind(), ErrorKind::Stopped(StopReason::Memory));
    assert_eq!(universe.to_pattern().unwrap(), start);
}

#[test]
fn a_rectangle_that_grazes_an_endless_row_is_searched_at_once() {
    let blocks = endless_row("$$.**$.**$");
    assert_eq!(blocks.cells_in(Rect::new(0, 1, 1 << 60, 2).unwrap()).count(), 0);
    assert_eq!(blocks.cells_in(Rect::new(0, 1, 1 << 14, 3).unwrap()).count(), 2 << 11);
}

#[test]
fn the_auto_engine_still_runs_a_pattern_that_is_over_the_cell_limit_for_tiles() {
    let scattered =
        life((1..300i64).flat_map(|n| (0..3).map(move |x| (x + (n << 50) / 7, n.pow(7)))));
    let limits = Limits::new().with(Limit::Cells, 10);
    let mut universe = Universe::builder().limits(limits).build(&scattered).unwrap();
    universe.advance(1001).unwrap();
    assert_eq!(universe.to_pattern().unwrap(), run_reference(&scattered, 1).with_generation(1001));
}

#[test]
fn cancellation_is_reported_even_if_some_engines_cannot_load_the_pattern() {
    let token = CancelToken::new();
    token.cancel();
    let far = life(GLIDER).translate(1i128 << 70, 0).unwrap();
    let mut universe =
        Universe::builder().budget(Budget::new().cancel_on(token)).build(far).unwrap();
    assert_eq!(universe.advance(1).unwrap_err().kind(), ErrorKind::Stopped(StopReason::Cancelled));
}

#[test]
fn a_chosen_engine_does_not_load_the_pattern_after_the_deadline() {
    let start = soup("Life:T300,300", 300, 1);
    for engine in engines_for(start.rule()) {
        let options =
            Universe::builder().engine(engine).budget(Budget::new().timeout(Duration::ZERO));
        let mut universe = options.build(&start).unwrap();
        assert_eq!(universe.memory_usage(), 0, "{engine}");
        universe.set_budget(Budget::new());
        universe.advance(3).unwrap();
        assert!(engine == Engine::Auto || universe.engine() == engine);
        assert_eq!(universe.to_pattern().unwrap(), run_reference(&start, 3));
    }
}
