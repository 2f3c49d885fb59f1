//! Tests that the memory cap holds when the engines' tables grow by being copied on the heap, as
//! they do on systems other than Linux.
//!
//! On Linux the tables are memory-mapped, which an allocator cannot measure. There these tests run
//! only under `.ci/platforms heap`, which builds the library to use the heap.
#![cfg(any(not(target_os = "linux"), sparselife_heap_only))]

mod counting;

use sparselife::{Budget, Engine, ErrorKind, Pattern, Rect, StopReason, Universe};

/// The memory caps to test, in bytes. A table doubles as it grows, so whether it overshoots a cap
/// depends on where the cap lies between two powers of two.
const CAPS: [u64; 4] = [20 << 20, 24 << 20, 29 << 20, 34 << 20];

fn soup(rule: &str, side: u64) -> Pattern {
    Pattern::soup(rule.parse().unwrap(), Rect::new(0, 0, side, side).unwrap(), 0.5, 1).unwrap()
}

/// Runs `job` and then takes a snapshot, on each engine and under each cap. Asserts that the peak
/// memory is at most 1.25 times the cap. The manual promises that bound plus 16 MiB, which this
/// test does not allow.
fn assert_caps_hold(engines: &[Engine], start: &Pattern, job: impl Fn(&mut Universe)) {
    let mut overshoots = Vec::new();
    for (&engine, cap) in engines.iter().flat_map(|engine| CAPS.map(|cap| (engine, cap))) {
        let peak = counting::peak_bytes_of(|| {
            let options = Universe::builder().engine(engine).threads(1);
            let mut universe = options.budget(Budget::new().memory(cap)).build(start).unwrap();
            job(&mut universe);
            assert_eq!(universe.to_pattern().unwrap().population(), universe.population());
        });
        assert!(peak > cap / 4, "{engine} took only {peak} of {cap}, which shows nothing");
        if peak > cap + cap / 4 {
            overshoots.push(format!("{engine} took {peak} of {cap}"));
        }
    }
    assert!(overshoots.is_empty(), "{overshoots:#?}");
}

#[test]
fn an_explosion_stops_within_the_cap() {
    let engines = [Engine::Tiles, Engine::HashLife, Engine::StreamLife];
    assert_caps_hold(&engines, &soup("B2/S", 1000), |universe| {
        let stop = universe.advance(1_000_000).unwrap_err();
        assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Memory));
    });
}

#[test]
fn steps_too_short_to_check_the_budget_stay_within_the_cap() {
    assert_caps_hold(&[Engine::HashLife], &soup("B34/S34:T100,100", 40), |universe| {
        for _ in 0..8000 {
            universe.advance(1).unwrap();
        }
    });
}
