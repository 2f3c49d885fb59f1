//! The workers, one on each thread, that answer questions about squares. Each answer is computed once.
//!
//! If squares were answered one at a time, nearly all of the time would go in waiting for memory.
//! But squares of one level never depend on each other, so a [`Worker`] answers a [`Question`] for a
//! batch of them, whose cache misses overlap.
//!
//! The workers of a jump share one store, through a [`Crew`]. A worker claims the squares that it will
//! answer for, and offers half of a long list to a worker that is idle. A worker that needs a square
//! which another has claimed is idle until the answer comes, and meanwhile takes only offers of that
//! level or lower. Answering needs only lower levels, so the workers cannot deadlock.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, RwLock, RwLockReadGuard};

use super::leaf::Leaf;
use super::pace::{Jump, NODE_WORK, Plan};
use super::store::{Answer, Full, Key, Lookups, NOTE, Node, RESULT, Record, Store, Table};
use crate::base::{Error, Meter, Result, Work};
use crate::engine::kernel::{Isa, Program};
use crate::engine::threads::{Backoff, lock_soon, soon};
use crate::pattern::tree::{NodeId, Quarters};

/// The most squares that are answered together.
const BATCH: usize = 128;

/// The fewest squares that are worth sharing with another thread.
const LEAST_SHARED: usize = 16;

/// The most levels that go on the stack. A deeper tree costs up to twice as much for each level.
const DEEPEST: u32 = 384;

/// The work between two looks at the budget.
const POLL_WORK: Work = 100_000;

/// About the most entries that one thread can add to a table between two looks at the budget.
const ENTRIES_PER_POLL: usize = 10 * ((POLL_WORK / NODE_WORK) as usize + 2 * BATCH);

/// Why the recursion was left unfinished. Every answer found so far is kept, so starting it again
/// comes quickly back to the same place.
pub(in crate::engine) enum Halt {
    /// It has done the work that it was given, or another thread has halted.
    Paused,
    /// These are too far down for the stack, and must be answered first.
    TooDeep(Question, Vec<NodeId>),
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(in crate::engine) type Attempt<T = ()> = Result<T, Halt>;

/// Where a question's answers are kept.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::engine) enum Place {
    /// A square's first answer.
    Result,
    /// Its second.
    Note,
    /// In memos. The second answer of each must be set before the first.
    Memo,
}

/// Something to be found out about squares or memos of one level.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Question {
    pub(in crate::engine) level: u32,
    pub(in crate::engine) jump: Jump,
    pub(in crate::engine) place: Place,
    /// Sets the answers of a whole batch or, if it halts, of none. It asks only about lower levels.
    pub(in crate::engine) answer: fn(&mut Worker<'_, '_>, Question, &[NodeId]) -> Attempt,
}

impl Question {
    /// The answer for each id.
    #[inline]
    fn answers<'a>(&self, store: &'a Store<Leaf>) -> impl Fn(NodeId) -> &'a Answer + use<'a> {
        let level = store.level(self.level);
        let table = if self.place == Place::Memo { &level.memos } else { &level.squares };
        let entries: &[Node] = table.entries();
        let which = if self.place == Place::Note { NOTE } else { RESULT };
        move |id| &entries[id as usize].answers[which]
    }
}

/// A thread's working memory, kept from one jump to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// Spare lists of ids. Each level of the recursion borrows a few.
    lists: Vec<Vec<NodeId>>,
    nodes: Lookups<Quarters>,
    records: Lookups<Record>,
}

/// What all the threads of a jump are told.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Brief<'a> {
    pub(in crate::engine) program: &'a Program,
    pub(in crate::engine) isa: Isa,
    pub(super) plan: &'a Plan,
    pub(super) ledger: &'a dyn Ledger,
}

pub(in crate::engine) struct Worker<'a, 's> {
    pub(in crate::engine) brief: Brief<'a>,
    crew: &'a Crew<'s>,
    seat: usize,
    /// `None` only while it makes way for a table to grow.
    hold: Option<Hold<'a, 's>>,
    scratch: &'a mut Scratch,
    /// The level at which the stack has taken enough.
    floor: u32,
    /// Work that the budget has not been told of.
    pub(in crate::engine) unreported: Work,
}

impl<'a, 's> Worker<'a, 's> {
    pub(super) fn new(
        brief: Brief<'a>,
        crew: &'a Crew<'s>,
        seat: usize,
        scratch: &'a mut Scratch,
    ) -> Self {
        Self { brief, crew, seat, hold: Some(crew.hold()), scratch, floor: 0, unreported: 0 }
    }

    #[inline]
    pub(in crate::engine) fn store(&self) -> &Store<Leaf> {
        held(&self.hold)
    }

    /// Runs `job`, which asks about squares of `level`, however deep the tree is. What is too far down
    /// is answered from here, and then the asking starts again.
    pub(super) fn lead<T>(
        &mut self,
        level: u32,
        job: impl Fn(&mut Self) -> Attempt<T>,
    ) -> Attempt<T> {
        let mut put_off: Vec<(Question, Vec<NodeId>)> = Vec::new();
        loop {
            let top = put_off.last().map_or(level, |(question, _)| question.level);
            self.floor = if top > DEEPEST { top - DEEPEST / 2 } else { 0 };
            let outcome = match put_off.last() {
                Some((question, ids)) => self.settle(*question, ids).map(|()| None),
                None => job(self).map(Some),
            };
            match outcome {
                Ok(None) => drop(put_off.pop()),
                Ok(Some(done)) => return Ok(done),
                Err(Halt::TooDeep(question, ids)) => put_off.push((question, ids)),
                Err(halt) => return Err(halt),
            }
        }
    }

    /// Takes offers until the jump is over.
    pub(super) fn help(&mut self) -> Attempt {
        self.wait(DEEPEST / 2, |_| false)
    }

    /// Replaces each id by its answer.
    pub(in crate::engine) fn ask(&mut self, question: Question, ids: &mut [NodeId]) -> Attempt {
        self.settle(question, ids)?;
        let answer = question.answers(self.store());
        ids.iter_mut().for_each(|id| *id = answer(*id).get());
        Ok(())
    }

    /// Makes sure that each id has its answer.
    pub(in crate::engine) fn settle(&mut self, question: Question, ids: &[NodeId]) -> Attempt {
        let (mut open, mut len) = (self.list(), 0);
        open.resize(ids.len(), 0);
        let answer = question.answers(self.store());
        // No branch on whether an answer is known, which no predictor could guess.
        for &id in ids {
            open[len] = id;
            len += usize::from(!answer(id).is_known());
        }
        drop(answer);
        open.truncate(len);
        if len > 0 && question.level <= self.floor {
            return Err(Halt::TooDeep(question, open));
        }
        self.answer_unclaimed(question, &open)?;
        if self.crew.size() > 1 {
            let mut awaited = open.iter().peekable();
            self.wait(question.level, |store| {
                let answer = question.answers(store);
                while awaited.next_if(|&&id| answer(id).is_known()).is_some() {}
                awaited.peek().is_none()
            })?;
        }
        self.recycle(open);
        Ok(())
    }

    fn answer_unclaimed(&mut self, question: Question, mut ids: &[NodeId]) -> Attempt {
        let has_rivals = self.crew.size() > 1;
        while !ids.is_empty() {
            let mut own = ids;
            if has_rivals && ids.len() >= LEAST_SHARED {
                own = self.crew.offer(self.seat, question, ids);
            }
            let (mut batch, mut len) = (self.list(), 0);
            batch.resize(BATCH.min(own.len()), 0);
            let answer = question.answers(self.store());
            for &id in own {
                batch[len] = id;
                len += usize::from(answer(id).claim(has_rivals));
                ids = &ids[1..];
                if len == BATCH {
                    break;
                }
            }
            drop(answer);
            if len > 0 {
                (question.answer)(self, question, &batch[..len]).inspect_err(|_| {
                    batch[..len]
                        .iter()
                        .copied()
                        .map(question.answers(self.store()))
                        .for_each(Answer::forget);
                })?;
                // Only once answers are stored, so that even the shortest run of work makes progress.
                self.unreported += len as Work * NODE_WORK;
                if self.unreported >= POLL_WORK {
                    self.poll()?;
                }
            }
            self.recycle(batch);
        }
        Ok(())
    }

    /// Takes offers up to `level` until `is_done`.
    fn wait(&mut self, level: u32, mut is_done: impl FnMut(&Store<Leaf>) -> bool) -> Attempt {
        if is_done(self.store()) {
            return Ok(());
        }
        let mut backoff = Backoff::default();
        while !is_done(self.store()) {
            if self.crew.is_over() {
                return Err(Halt::Paused);
            }
            if let Some(offer) = self.crew.look_for_offer(self.seat, level) {
                self.answer_unclaimed(offer.question, &offer.ids)?;
                backoff = Backoff::default();
            } else if self.crew.is_growing() || backoff.is_drowsy() {
                self.letting_go(|_| backoff.wait());
            } else {
                backoff.wait();
            }
        }
        self.crew.stop_looking(self.seat);
        Ok(())
    }

    #[cold]
    fn poll(&mut self) -> Attempt {
        let bytes = self.store().bytes(ENTRIES_PER_POLL * self.crew.size());
        self.brief.ledger.report(std::mem::take(&mut self.unreported), bytes)?;
        if self.crew.is_over() { Err(Halt::Paused) } else { Ok(()) }
    }

    /// Lets a table grow, if another thread is waiting for that.
    #[inline]
    fn make_way(&mut self) {
        if self.crew.is_growing() {
            self.letting_go(|_| ());
        }
    }

    fn letting_go<T>(&mut self, meanwhile: impl FnOnce(&Crew<'s>) -> T) -> T {
        self.hold = None;
        let outcome = meanwhile(self.crew);
        self.hold = Some(self.crew.hold());
        outcome
    }

    /// Stores the answers of a batch.
    pub(in crate::engine) fn record(
        &self,
        question: Question,
        batch: &[NodeId],
        answers: &[NodeId],
    ) {
        let answer = question.answers(self.store());
        batch.iter().zip(answers).for_each(|(&id, &value)| answer(id).set(value));
    }
}

/// A worker's lists: of ids, and of keys that it turns into ids.
impl Worker<'_, '_> {
    /// An empty list for the keys of squares or memos, and the store to make them from.
    #[inline]
    pub(in crate::engine) fn node_keys(&mut self) -> (&mut Vec<Quarters>, &Store<Leaf>) {
        (self.scratch.nodes.start(), held(&self.hold))
    }

    /// The same, for leaves or records.
    #[inline]
    pub(in crate::engine) fn record_keys(&mut self) -> (&mut Vec<Record>, &Store<Leaf>) {
        (self.scratch.records.start(), held(&self.hold))
    }

    /// Replaces `ids` by those of the listed keys, as squares of `level`.
    pub(in crate::engine) fn intern_squares(
        &mut self,
        level: u32,
        ids: &mut Vec<NodeId>,
    ) -> Attempt {
        self.intern(
            ids,
            |it| &mut it.nodes,
            |it| &it.level(level).squares,
            |it| &mut it.level_mut(level).squares,
        )
    }

    pub(in crate::engine) fn intern_memos(&mut self, level: u32, ids: &mut Vec<NodeId>) -> Attempt {
        self.intern(
            ids,
            |it| &mut it.nodes,
            |it| &it.level(level).memos,
            |it| &mut it.level_mut(level).memos,
        )
    }

    pub(in crate::engine) fn intern_leaves(&mut self, ids: &mut Vec<NodeId>) -> Attempt {
        self.intern(ids, |it| &mut it.records, |it| &it.leaves, |it| &mut it.leaves)
    }

    pub(in crate::engine) fn intern_records(&mut self, ids: &mut Vec<NodeId>) -> Attempt {
        self.intern(ids, |it| &mut it.records, |it| &it.records, |it| &mut it.records)
    }

    #[inline]
    fn intern<K: Key>(
        &mut self,
        ids: &mut Vec<NodeId>,
        lookups: impl Fn(&mut Scratch) -> &mut Lookups<K>,
        table: impl Fn(&Store<Leaf>) -> &Table<K>,
        table_mut: impl Fn(&mut Store<Leaf>) -> &mut Table<K>,
    ) -> Attempt {
        self.make_way();
        while let Err(Full(more)) = table(held(&self.hold)).intern_all(lookups(self.scratch)) {
            self.letting_go(|crew| crew.grow(|store| table_mut(store).grow(more)))?;
        }
        lookups(self.scratch).trade_ids(ids);
        Ok(())
    }

    /// An empty list, with the room that its last user left.
    #[inline]
    pub(in crate::engine) fn list(&mut self) -> Vec<NodeId> {
        self.scratch.lists.pop().unwrap_or_default()
    }

    #[inline]
    pub(in crate::engine) fn recycle(&mut self, mut list: Vec<NodeId>) {
        list.clear();
        self.scratch.lists.push(list);
    }
}

/// However a thread leaves, the others must not wait for it.
impl Drop for Worker<'_, '_> {
    fn drop(&mut self) {
        self.crew.end(None);
    }
}

#[inline]
fn held<'a>(hold: &'a Option<Hold<'_, '_>>) -> &'a Store<Leaf> {
    hold.as_ref().expect("a worker lets go of the store only within `letting_go`")
}

/// Squares that nobody has claimed yet. The thread that offers them will do those that are left, so
/// an offer may be dropped.
struct Offer {
    question: Question,
    ids: Vec<NodeId>,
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
type Hold<'a, 's> = RwLockReadGuard<'a, &'s mut Store<Leaf>>;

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

    fn size(&self) -> usize {
        self.seats.len()
    }

    fn hold(&self) -> Hold<'_, 's> {
        let mut backoff = Backoff::default();
        while self.is_growing() {
            backoff.wait();
        }
        soon(|| self.store.try_read())
    }

    /// Whether threads should let go of the store.
    #[inline]
    fn is_growing(&self) -> bool {
        self.growers.load(Relaxed) != 0
    }

    /// The caller must have let go.
    fn grow(&self, grow: impl FnOnce(&mut Store<Leaf>) -> Result<()>) -> Result<()> {
        self.growers.fetch_add(1, Relaxed);
        let mut store = soon(|| self.store.try_write());
        self.growers.fetch_sub(1, Relaxed);
        grow(&mut store)
    }

    /// Gives the last of `ids` to a thread that wants them, if one does, and returns the rest.
    fn offer<'a>(&self, from: usize, question: Question, ids: &'a [NodeId]) -> &'a [NodeId] {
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
    fn look_for_offer(&self, seat: usize, level: u32) -> Option<Offer> {
        let seat = &self.seats[seat];
        if seat.wanted.load(Relaxed) == level {
            return None;
        }
        let offer = lock_soon(&seat.offer).take().filter(|offer| offer.question.level <= level);
        seat.wanted.store(if offer.is_some() { 0 } else { level }, Relaxed);
        offer
    }

    fn stop_looking(&self, seat: usize) {
        self.seats[seat].wanted.store(0, Relaxed);
    }

    #[inline]
    fn is_over(&self) -> bool {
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
