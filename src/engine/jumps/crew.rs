//! How threads share one jump.
//!
//! They share one store, so nothing is computed twice. A thread claims the squares that it will
//! answer for, and offers half of a long list to a thread that is idle. One that needs what another
//! has claimed is idle until then, and takes only offers of that level or lower.
//! Answering needs only lower levels, so no ring of threads can wait for one another.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, RwLock, RwLockReadGuard};

use super::leaf::Leaf;
use super::question::{Attempt, Halt, Question};
use crate::budget::{Meter, Work};
use crate::engine::store::Store;
use crate::engine::threads::{Backoff, lock_soon, soon};
use crate::error::Result;
use crate::tree::NodeId;

/// Squares that nobody has claimed yet. The thread that offers them will do those that are left, so
/// an offer may be dropped.
pub(super) struct Offer {
    pub(super) question: Question,
    pub(super) ids: Vec<NodeId>,
}

/// One thread's place, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Seat {
    /// The highest level that it would take, or 0 if it is busy.
    wanted: AtomicU32,
    offer: Mutex<Option<Offer>>,
}

/// A thread's hold on the store. Nothing grows until every thread has let go.
pub(super) type Hold<'a, 's> = RwLockReadGuard<'a, &'s mut Store<Leaf>>;

/// The budget, for threads to report to.
pub(super) trait Ledger: Sync {
    /// Counts `work`, and fails if the jump must stop or `bytes` are too many.
    fn report(&self, work: Work, bytes: u64) -> Attempt;
}

/// A meter, and its reading at which to pause.
impl Ledger for (Mutex<&mut Meter<'_>>, Work) {
    fn report(&self, work: Work, bytes: u64) -> Attempt {
        let mut meter = lock_soon(&self.0);
        meter.spend(work)?;
        meter.need_room_for(bytes)?;
        if meter.spent() < self.1 { Ok(()) } else { Err(Halt::Paused) }
    }
}

pub(super) struct Crew<'s> {
    store: RwLock<&'s mut Store<Leaf>>,
    /// The threads that wait to make a table grow.
    growers: AtomicU32,
    seats: Vec<Seat>,
    is_over: AtomicBool,
    /// Why the first thread to halt did so.
    halt: Mutex<Option<Halt>>,
}

impl<'s> Crew<'s> {
    pub(super) fn new(store: &'s mut Store<Leaf>, threads: usize) -> Self {
        Self {
            store: RwLock::new(store),
            growers: AtomicU32::new(0),
            seats: std::iter::repeat_with(Seat::default).take(threads).collect(),
            is_over: AtomicBool::new(false),
            halt: Mutex::new(None),
        }
    }

    pub(super) fn size(&self) -> usize {
        self.seats.len()
    }

    pub(super) fn hold(&self) -> Hold<'_, 's> {
        let mut backoff = Backoff::default();
        while self.is_growing() {
            backoff.wait();
        }
        soon(|| self.store.try_read())
    }

    /// Whether threads should let go of the store.
    #[inline]
    pub(super) fn is_growing(&self) -> bool {
        self.growers.load(Relaxed) != 0
    }

    /// The caller must have let go.
    pub(super) fn grow(&self, grow: impl FnOnce(&mut Store<Leaf>) -> Result<()>) -> Result<()> {
        self.growers.fetch_add(1, Relaxed);
        let mut store = soon(|| self.store.try_write());
        self.growers.fetch_sub(1, Relaxed);
        grow(&mut store)
    }

    /// Gives the last of `ids` to a thread that wants them, if one does, and returns the rest.
    pub(super) fn offer<'a>(
        &self,
        from: usize,
        question: Question,
        ids: &'a [NodeId],
    ) -> &'a [NodeId] {
        let wants = |seat: &&Seat| seat.wanted.load(Relaxed) >= question.level;
        let (before, after) = self.seats.split_at(from);
        for seat in after[1..].iter().chain(before).filter(wants) {
            let mut offer = lock_soon(&seat.offer);
            if seat.wanted.swap(0, Relaxed) != 0 {
                let (kept, given) = ids.split_at(ids.len() / 2);
                *offer = Some(Offer { question, ids: given.to_vec() });
                return kept;
            }
        }
        ids
    }

    /// Says that a thread would take offers up to `level`, and returns one if it has come.
    pub(super) fn look_for_offer(&self, seat: usize, level: u32) -> Option<Offer> {
        let seat = &self.seats[seat];
        if seat.wanted.load(Relaxed) == level {
            return None;
        }
        let offer = lock_soon(&seat.offer).take().filter(|offer| offer.question.level <= level);
        seat.wanted.store(if offer.is_some() { 0 } else { level }, Relaxed);
        offer
    }

    pub(super) fn stop_looking(&self, seat: usize) {
        self.seats[seat].wanted.store(0, Relaxed);
    }

    #[inline]
    pub(super) fn is_over(&self) -> bool {
        self.is_over.load(Relaxed)
    }

    /// Tells every thread to leave, and keeps the first reason.
    pub(super) fn end(&self, halt: Option<Halt>) {
        if let Some(halt) = halt {
            lock_soon(&self.halt).get_or_insert(halt);
        }
        self.is_over.store(true, Relaxed);
    }

    pub(super) fn first_halt(&self) -> Option<Halt> {
        lock_soon(&self.halt).take()
    }
}
