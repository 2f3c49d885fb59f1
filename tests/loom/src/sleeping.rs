//! Checks HashLife's `sharing.rs`: a worker that goes to sleep must be woken by the event that it
//! waits for. Loom reports a deadlock if it is not.
//!
//! The modules `leaf`, `query` and `store` are stubs for what `sharing.rs` imports.

#[allow(dead_code, reason = "the tests call only a part of it")]
mod sharing {
    include!(concat!(env!("OUT_DIR"), "/sharing.rs"));
}

mod leaf {
    pub trait Leaf: Copy + Default {
        const BASE_LEVEL: u32 = 6;
    }

    impl Leaf for () {}
}

mod query {
    pub struct Interruption;

    #[derive(Clone, Copy)]
    pub struct Query<Leaf> {
        pub level: u32,
        pub _leaf: Leaf,
    }
}

mod store {
    pub type Store<Leaf> = Leaf;
}

use std::sync::Arc;

use loom::sync::atomic::AtomicBool;
use loom::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use loom::thread;
use query::Query;
use sharing::WorkerGroup;

/// The level of every query in these tests. It is high enough for a task to wake a sleeping worker.
const LEVEL: u32 = 20;

/// Runs `first` as worker 0 and `second` as worker 1. Both get the same worker group and the same
/// flag.
fn run(
    first: fn(&WorkerGroup<'_, ()>, &AtomicBool),
    second: fn(&WorkerGroup<'_, ()>, &AtomicBool),
) {
    crate::check(move || {
        let store = Box::leak(Box::new(()));
        let shared = Arc::new((WorkerGroup::new(store, 2), AtomicBool::new(false)));
        let cloned = shared.clone();
        let other = thread::spawn(move || {
            let (workers, flag) = &*cloned;
            second(workers, flag);
        });
        let (workers, flag) = &*shared;
        first(workers, flag);
        other.join().unwrap();
    });
}

/// Makes worker 1 sleep once, as a real worker does when it has finished spinning.
fn sleep(workers: &WorkerGroup<'_, ()>, awaits_values: bool, is_done: impl Fn() -> bool) {
    if workers.prepare_to_sleep(1, awaits_values) && !is_done() {
        thread::park();
    }
    workers.finish_sleep(1, awaits_values);
}

#[test]
fn the_end_of_the_jump_wakes_an_idle_worker() {
    run(
        |workers, _| workers.end(None),
        |workers, _| {
            while !workers.is_over() {
                assert!(workers.poll_for_task(1, LEVEL).is_none());
                sleep(workers, false, || false);
            }
        },
    );
}

#[test]
fn a_cached_value_wakes_the_worker_that_waits_for_it() {
    run(
        |workers, is_known| {
            is_known.store(true, Release);
            workers.announce_values(LEVEL);
        },
        |workers, is_known| {
            while !is_known.load(Acquire) {
                assert!(workers.poll_for_task(1, LEVEL).is_none());
                sleep(workers, true, || is_known.load(Acquire));
            }
        },
    );
}

#[test]
fn a_large_offer_is_taken_and_its_work_is_seen_once_the_store_is_no_longer_shared() {
    run(
        |workers, is_worked_on| {
            let ids = [1; 1000];
            // An offer that finds no idle worker returns all the ids.
            while workers.offer(0, Query { level: LEVEL, _leaf: () }, &ids).len() == ids.len() {
                thread::yield_now();
            }
            while workers.is_shared() {
                thread::yield_now();
            }
            assert!(is_worked_on.load(Relaxed));
        },
        |workers, is_worked_on| {
            let offer = loop {
                match workers.poll_for_task(1, LEVEL) {
                    Some(offer) => break offer,
                    None => sleep(workers, false, || false),
                }
            };
            assert_eq!(offer.ids.len(), 500);
            is_worked_on.store(true, Relaxed);
        },
    );
}
