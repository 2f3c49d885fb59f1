//! A worker that goes to sleep must be woken by whatever it waits for. Loom reports a deadlock if it is not.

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

mod question {
    pub struct Halt;

    #[derive(Clone, Copy)]
    pub struct Question<Leaf> {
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
use question::Question;
use sharing::Workers;

const LEVEL: u32 = 20;

/// Runs two workers, which also share a flag.
fn run(first: fn(&Workers<'_, ()>, &AtomicBool), second: fn(&Workers<'_, ()>, &AtomicBool)) {
    crate::check(move || {
        let shared = Arc::new((Workers::new(Box::leak(Box::new(())), 2), AtomicBool::new(false)));
        let cloned = shared.clone();
        let other = thread::spawn(move || second(&cloned.0, &cloned.1));
        first(&shared.0, &shared.1);
        other.join().unwrap();
    });
}

/// Sleeps once, as the second worker does when it has spun for long enough.
fn sleep(workers: &Workers<'_, ()>, awaits_answers: bool, is_done: impl Fn() -> bool) {
    if workers.fall_asleep(1, awaits_answers) && !is_done() {
        thread::park();
    }
    workers.wake_up(1, awaits_answers);
}

#[test]
fn the_end_of_the_jump_wakes_an_idle_worker() {
    run(
        |workers, _| workers.end(None),
        |workers, _| {
            while !workers.is_over() {
                assert!(workers.look_for_offer(1, LEVEL).is_none());
                sleep(workers, false, || false);
            }
        },
    );
}

#[test]
fn an_answer_wakes_the_worker_that_waits_for_it() {
    run(
        |workers, is_known| {
            is_known.store(true, Release);
            workers.announce_answers(LEVEL);
        },
        |workers, is_known| {
            while !is_known.load(Acquire) {
                assert!(workers.look_for_offer(1, LEVEL).is_none());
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
            while workers.offer(0, Question { level: LEVEL, _leaf: () }, &ids).len() == ids.len() {
                thread::yield_now();
            }
            while workers.is_shared() {
                thread::yield_now();
            }
            assert!(is_worked_on.load(Relaxed));
        },
        |workers, is_worked_on| {
            let offer = loop {
                match workers.look_for_offer(1, LEVEL) {
                    Some(offer) => break offer,
                    None => sleep(workers, false, || false),
                }
            };
            assert_eq!(offer.ids.len(), 500);
            is_worked_on.store(true, Relaxed);
        },
    );
}
