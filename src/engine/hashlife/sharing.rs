//! What the workers of one jump share: the store, the offers of work, and the means to sleep and wake.
//!
//! A worker with a long list offers half of it to one that is idle. An idle worker spins only for as long
//! as it has lately worked, and then sleeps, so a pattern with little to share leaves the other cores free.
//! Waking it costs far more than an offer does, so only a large offer wakes it.
//!
//! `tests/loom/` checks that no waking is missed.

use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, fence};
use std::sync::{Arc, Mutex, OnceLock, RwLock, RwLockReadGuard};
use std::thread::{self, Thread};

use super::leaf::Leaf;
use super::question::{Halt, Question};
use super::store::Store;
use crate::base::Result;
use crate::engine::threads::{Backoff, lock_soon, soon};
use crate::pattern::tree::NodeId;

/// The least list that is worth waking a worker for, in base cases. A square is taken to cost twice as much
/// as one of the level below.
const LEAST_TO_WAKE_FOR: usize = 256;

/// Squares that nobody has claimed yet. The worker that offers them will do those that are left, so
/// an offer may be dropped.
pub(super) struct Offer<T: Leaf> {
    pub(super) question: Question<T>,
    pub(super) ids: Vec<NodeId>,
    /// Counts the offer for as long as it is waiting or being worked on.
    _count: Arc<()>,
}

/// How the others reach one worker. It is on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Mailbox<T: Leaf> {
    /// The highest level that the worker would take, or 0 if it is busy.
    wanted: AtomicU32,
    offer: Mutex<Option<Offer<T>>>,
    is_asleep: AtomicBool,
    thread: OnceLock<Thread>,
}

impl<T: Leaf> Mailbox<T> {
    /// The caller must have made its change, and then passed a `SeqCst` fence.
    fn wake(&self) {
        if self.is_asleep.load(Acquire)
            && let Some(thread) = self.thread.get()
        {
            thread.unpark();
        }
    }
}

/// A worker's hold on the store. Nothing grows until every worker has let go.
pub(super) type Hold<'a, 's, T> = RwLockReadGuard<'a, &'s mut Store<T>>;

pub(super) struct Workers<'s, T: Leaf> {
    store: RwLock<&'s mut Store<T>>,
    /// The number of workers that wait to make a table grow.
    growers: AtomicU32,
    mailboxes: Vec<Mailbox<T>>,
    /// Each [`Offer`] holds a clone.
    offers: Arc<()>,
    /// The number of workers that sleep until some answers are known.
    sleepers: AtomicU32,
    is_over: AtomicBool,
    /// Why the first worker to halt did so.
    halt: Mutex<Option<Halt>>,
}

impl<'s, T: Leaf> Workers<'s, T> {
    pub(super) fn new(store: &'s mut Store<T>, count: usize) -> Self {
        Self {
            store: RwLock::new(store),
            growers: AtomicU32::new(0),
            mailboxes: std::iter::repeat_with(Mailbox::default).take(count).collect(),
            offers: Arc::new(()),
            sleepers: AtomicU32::new(0),
            is_over: AtomicBool::new(false),
            halt: Mutex::new(None),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.mailboxes.len()
    }

    /// Whether more than the first worker may be using the store. The others work only on offers, and only a
    /// busy worker makes one. So if this is false, it stays false until the first worker makes an offer.
    #[inline]
    pub(super) fn is_shared(&self) -> bool {
        let is_shared = Arc::strong_count(&self.offers) > 1;
        // Dropping an offer releases what was written for it.
        fence(Acquire);
        is_shared
    }

    pub(super) fn hold(&self) -> Hold<'_, 's, T> {
        let mut backoff = Backoff::default();
        while self.is_growing() {
            backoff.wait();
        }
        soon(|| self.store.try_read())
    }

    /// Whether workers should let go of the store.
    #[inline]
    pub(super) fn is_growing(&self) -> bool {
        self.growers.load(Relaxed) != 0
    }

    /// The caller must have let go.
    pub(super) fn grow(&self, grow: impl FnOnce(&mut Store<T>) -> Result<()>) -> Result<()> {
        self.growers.fetch_add(1, Relaxed);
        let mut store = soon(|| self.store.try_write());
        self.growers.fetch_sub(1, Relaxed);
        grow(&mut store)
    }

    /// Gives the last half of `ids` to a worker that wants them, if one does, and returns the rest.
    pub(super) fn offer<'a>(
        &self,
        from: usize,
        question: Question<T>,
        ids: &'a [NodeId],
    ) -> &'a [NodeId] {
        let is_large = ids.len() << (question.level - T::BASE_LEVEL).min(8) >= LEAST_TO_WAKE_FOR;
        let wants = |mailbox: &&Mailbox<T>| {
            mailbox.wanted.load(Relaxed) >= question.level
                && (is_large || !mailbox.is_asleep.load(Relaxed))
        };
        let (before, after) = self.mailboxes.split_at(from);
        for mailbox in after[1..].iter().chain(before).filter(wants) {
            let mut offer = lock_soon(&mailbox.offer);
            if mailbox.wanted.swap(0, Relaxed) != 0 {
                let (kept, given) = ids.split_at(ids.len() / 2);
                *offer = Some(Offer { question, ids: given.to_vec(), _count: self.offers.clone() });
                drop(offer);
                fence(SeqCst);
                mailbox.wake();
                return kept;
            }
        }
        ids
    }

    /// Says that a worker would take offers up to `level`, and returns one if it has come.
    pub(super) fn look_for_offer(&self, worker: usize, level: u32) -> Option<Offer<T>> {
        let mailbox = &self.mailboxes[worker];
        if mailbox.wanted.load(Relaxed) == level {
            return None;
        }
        let mut waiting = lock_soon(&mailbox.offer);
        let offer = waiting.take().filter(|offer| offer.question.level <= level);
        mailbox.wanted.store(if offer.is_some() { 0 } else { level }, Relaxed);
        offer
    }

    /// Says that a worker is busy again, and drops any offer that came too late.
    pub(super) fn stop_looking(&self, worker: usize) {
        let mailbox = &self.mailboxes[worker];
        if mailbox.wanted.swap(0, Relaxed) == 0 {
            *lock_soon(&mailbox.offer) = None;
        }
    }

    /// Says that a worker which is looking for offers is about to sleep, and returns whether it still has
    /// no reason to stay awake. From here on it is woken by an offer, by the end of the jump and, if it
    /// `awaits_answers`, by any answers of its level. So it must look at those once more before it parks.
    pub(super) fn fall_asleep(&self, worker: usize, awaits_answers: bool) -> bool {
        let mailbox = &self.mailboxes[worker];
        mailbox.thread.get_or_init(thread::current);
        mailbox.is_asleep.store(true, SeqCst);
        self.sleepers.fetch_add(awaits_answers.into(), SeqCst);
        fence(SeqCst);
        !self.is_over() && mailbox.wanted.load(Relaxed) != 0
    }

    /// Undoes [`fall_asleep`](Self::fall_asleep).
    pub(super) fn wake_up(&self, worker: usize, awaits_answers: bool) {
        self.mailboxes[worker].is_asleep.store(false, Relaxed);
        self.sleepers.fetch_sub(awaits_answers.into(), Relaxed);
    }

    /// Wakes the workers that may be waiting for the answers of `level` that have just been stored.
    #[inline]
    pub(super) fn announce_answers(&self, level: u32) {
        fence(SeqCst);
        if self.sleepers.load(Acquire) != 0 {
            let waiting = self.mailboxes.iter().filter(|it| it.wanted.load(Relaxed) == level);
            waiting.for_each(Mailbox::wake);
        }
    }

    #[inline]
    pub(super) fn is_over(&self) -> bool {
        self.is_over.load(Relaxed)
    }

    /// Tells every worker to leave, and keeps the first reason.
    pub(super) fn end(&self, halt: Option<Halt>) {
        if let Some(halt) = halt {
            lock_soon(&self.halt).get_or_insert(halt);
        }
        self.is_over.store(true, Relaxed);
        fence(SeqCst);
        self.mailboxes.iter().for_each(Mailbox::wake);
    }

    pub(super) fn first_halt(&self) -> Option<Halt> {
        lock_soon(&self.halt).take()
    }
}
