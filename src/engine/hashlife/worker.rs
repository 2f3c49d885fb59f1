//! The workers, one on each thread, that answer questions about squares. Each answer is computed once.
//!
//! If squares were answered one at a time, nearly all of the time would go in waiting for memory.
//! But squares of one level never depend on each other, so a [`Worker`] answers a [`Question`] for a
//! batch of them, whose cache misses overlap.
//!
//! A worker claims the squares that it will answer for. One that needs a square which another has claimed
//! is idle until the answer comes, and meanwhile takes only offers of that level or lower. Answering needs
//! only lower levels, so the workers cannot deadlock.

use std::sync::Mutex;

use super::bit_leaf::BitLeaf;
use super::leaf::Leaf;
use super::list::List;
use super::pace::{NODE_WORK, Plan};
use super::question::{Attempt, Halt, Place, Question};
use super::sharing::{Hold, Workers};
use super::store::{Answer, Full, IdBlock, Key, Keys, Lookups, Record, Store, Table};
use crate::base::{Meter, Work};
use crate::engine::kernel::Isa;
use crate::engine::threads::lock_soon;
use crate::pattern::tree::{NodeId, Quarters};

/// The most squares that are answered together.
const BATCH: usize = 128;

/// The fewest squares that are worth sharing, for a wide pattern and for a narrow one. The few new squares of a
/// narrow pattern are neighbors that need the same parts, so two workers would mostly wait for each other.
const LEAST_SHARED_IF_WIDE: usize = 8;
const LEAST_SHARED_IF_NARROW: usize = 64;

/// The number of batches over which their mean size is taken.
const RECENT_BATCHES: usize = 256;

/// A pattern is wide while that mean is at least this many squares.
const WIDE_BATCH: usize = 7;

/// The most levels that go on the stack. A deeper tree costs up to twice as much for each level.
const DEEPEST: u32 = 384;

/// The work between two looks at the budget.
const POLL_WORK: Work = 100_000;

/// About the most entries that one worker can add to a table between two looks at the budget.
const ENTRIES_PER_POLL: usize = 10 * ((POLL_WORK / NODE_WORK) as usize + 2 * BATCH);

/// One turn of an idle worker's spinning counts as this much work, and it spins for at most so much.
const SPIN_WORK: Work = 10;
const LONGEST_SPIN: Work = 200_000;

/// Answers up to this many levels above the base take so little time to find again that a collection need not
/// keep them.
const UNRECORDED_LEVELS: u32 = 1;

/// A worker's memory, kept from one jump to the next. A collection must drop it.
#[derive(Default)]
pub(super) struct Scratch<T: Leaf> {
    /// Spare lists of ids. Each level of the recursion borrows a few.
    lists: Vec<List>,
    nodes: Lookups<Quarters>,
    records: (Lookups<Record>, IdBlock),
    leaves: (Lookups<T>, IdBlock),
    /// For the squares and the memos of each level, from the base up.
    id_blocks: Vec<[IdBlock; 2]>,
    of_base_cases: T::Scratch,
    /// What the unfinished batches have asked: each question, and where its ids start in `asked_ids`.
    asked: Vec<(Question<T>, usize)>,
    asked_ids: Vec<NodeId>,
    /// About the number of squares in the last [`RECENT_BATCHES`].
    recent_squares: usize,
}

impl<T: Leaf> Scratch<T> {
    /// Marks as used every answer that the worker would need to get back to where it halted.
    pub(super) fn mark_needed_answers(&self, store: &Store<T>) {
        let mut ids = &self.asked_ids[..];
        for (question, start) in self.asked.iter().rev() {
            let answers = question.answers(store);
            for &id in &ids[*start..] {
                answers.of(id).mark_used(true);
            }
            ids = &ids[..*start];
        }
    }

    /// Forgets all but the first `count` questions.
    #[inline]
    pub(super) fn truncate_asked(&mut self, count: usize) {
        if let Some(&(_, start)) = self.asked.get(count) {
            self.asked.truncate(count);
            self.asked_ids.truncate(start);
        }
    }
}

/// What all the workers of a jump are told.
pub(crate) struct JumpInputs<'a, T: Leaf> {
    pub(crate) stepping: &'a T::Stepping,
    pub(crate) isa: Isa,
    pub(super) plan: &'a Plan,
    /// Whether a collection is near enough for it to be worth marking the answers that are used.
    pub(super) marks_use: bool,
    pub(super) meter: &'a dyn SharedMeter,
}

/// The budget, for workers to report to.
pub(super) trait SharedMeter: Sync {
    /// Counts `work`, and fails if the jump must stop or `bytes` are too many.
    fn report(&self, work: Work, bytes: u64) -> Attempt;
}

/// A meter, and its reading at which to pause.
impl SharedMeter for (Mutex<&mut Meter<'_>>, Work) {
    fn report(&self, work: Work, bytes: u64) -> Attempt {
        let mut meter = lock_soon(&self.0);
        meter.spend(work)?;
        meter.need_room_for(bytes)?;
        if meter.spent() < self.1 { Ok(()) } else { Err(Halt::Paused) }
    }
}

/// A question about squares that are too far down for the stack.
struct PutOff<T: Leaf> {
    question: Question<T>,
    ids: Vec<NodeId>,
    /// The number of questions that had been asked before the attempt that put it off.
    asked_before: usize,
}

pub(crate) struct Worker<'a, 's, T: Leaf = BitLeaf> {
    pub(crate) inputs: &'a JumpInputs<'a, T>,
    workers: &'a Workers<'s, T>,
    number: usize,
    /// `None` only while it sleeps, or makes way for a table to grow.
    hold: Option<Hold<'a, 's, T>>,
    scratch: &'a mut Scratch<T>,
    /// The level at which the stack has taken enough.
    floor: u32,
    put_off: Vec<PutOff<T>>,
    /// Work that the budget has not been told of.
    pub(super) unreported: Work,
    /// How much longer it may spin when it is idle.
    spin_allowance: Work,
}

impl<'a, 's, T: Leaf> Worker<'a, 's, T> {
    pub(super) fn new(
        inputs: &'a JumpInputs<'a, T>,
        workers: &'a Workers<'s, T>,
        number: usize,
        scratch: &'a mut Scratch<T>,
    ) -> Self {
        let hold = workers.hold();
        scratch.id_blocks.resize(hold.squares_by_level().len(), Default::default());
        Self {
            inputs,
            workers,
            number,
            hold: Some(hold),
            scratch,
            floor: 0,
            put_off: Vec::new(),
            unreported: 0,
            spin_allowance: LONGEST_SPIN,
        }
    }

    #[inline]
    pub(crate) fn store(&self) -> &Store<T> {
        held(&self.hold)
    }

    pub(crate) fn leaf_scratch(&mut self) -> &mut T::Scratch {
        &mut self.scratch.of_base_cases
    }

    /// Counts work that has been done.
    #[inline]
    pub(crate) fn count(&mut self, work: Work) {
        self.unreported += work;
        self.spin_allowance += work;
    }

    /// Runs `job`, which asks about squares of `level`, however deep the tree is. What is too far down
    /// is answered from here, and then the asking starts again.
    pub(super) fn lead<Done>(
        &mut self,
        level: u32,
        job: impl Fn(&mut Self) -> Attempt<Done>,
    ) -> Attempt<Done> {
        loop {
            let deepest = self.put_off.last().map(|it| (it.question, it.ids.clone()));
            let top = deepest.as_ref().map_or(level, |(question, _)| question.level);
            self.floor = if top > DEEPEST { top - DEEPEST / 2 } else { 0 };
            let asked = self.scratch.asked.len();
            let outcome = match deepest {
                Some((question, ids)) => self.settle(&question, &ids).map(|()| None),
                None => job(self).map(Some),
            };
            match (outcome, self.put_off.last_mut()) {
                (Ok(Some(done)), _) => return Ok(done),
                (Ok(None), _) => {
                    // The question that put these off is asked again, and notes its ids again.
                    self.scratch.truncate_asked(self.put_off.pop().map_or(0, |it| it.asked_before));
                }
                (Err(Halt::TooDeep), Some(put_off)) => put_off.asked_before = asked,
                (Err(halt), _) => return Err(halt),
            }
        }
    }

    /// Takes offers until the jump is over.
    pub(super) fn help(&mut self) -> Attempt {
        self.wait(DEEPEST / 2, false, |_| false)
    }

    /// Replaces each id by its answer. None may have the bit `SQUARE`.
    pub(crate) fn ask(&mut self, question: &Question<T>, ids: &mut [NodeId]) -> Attempt {
        self.note_asked(question, ids);
        let (mut list, mut count) = (self.list(2 * ids.len()), 0);
        let (open, positions) = list.split_at_mut(ids.len());
        let (positions, answers) = (&mut positions[..open.len()], question.answers(self.store()));
        // There is no branch on whether an answer is known, which no predictor could guess.
        for (position, id) in ids.iter_mut().enumerate() {
            let asked = *id;
            let (answer, is_known) = answers.of_untagged(asked).read();
            *id = answer;
            open[count] = asked;
            positions[count] = position as u32;
            count += usize::from(!is_known);
        }
        if count > 0 {
            self.answer_all(question, &open[..count])?;
            let answers = question.answers(self.store());
            for (&id, &position) in open[..count].iter().zip(&*positions) {
                ids[position as usize] = answers.of_untagged(id).get();
            }
        }
        self.recycle(list);
        Ok(())
    }

    /// Makes sure that each id has its answer.
    pub(crate) fn settle(&mut self, question: &Question<T>, ids: &[NodeId]) -> Attempt {
        self.note_asked(question, ids);
        let (mut list, mut count) = (self.list(ids.len()), 0);
        let (open, answers) = (&mut list[..], question.answers(self.store()));
        let mut note = |id, answer: &Answer| {
            open[count] = id;
            count += usize::from(!answer.is_known());
        };
        match question.place {
            Place::Memo => ids.iter().for_each(|&id| note(id, answers.of(id))),
            _ => ids.iter().for_each(|&id| note(id, answers.of_untagged(id))),
        }
        if count > 0 {
            self.answer_all(question, &open[..count])?;
        }
        self.recycle(list);
        Ok(())
    }

    #[inline]
    fn note_asked(&mut self, question: &Question<T>, ids: &[NodeId]) {
        if !self.inputs.marks_use {
            return;
        }
        question.mark_used(self.store(), ids);
        if question.level > T::BASE_LEVEL + UNRECORDED_LEVELS {
            self.scratch.asked.push((*question, self.scratch.asked_ids.len()));
            self.scratch.asked_ids.extend_from_slice(ids);
        }
    }

    /// Answers for the ids that no other worker has claimed, and waits for the rest.
    fn answer_all(&mut self, question: &Question<T>, ids: &[NodeId]) -> Attempt {
        if question.level <= self.floor {
            self.put_off.push(PutOff { question: *question, ids: ids.to_vec(), asked_before: 0 });
            return Err(Halt::TooDeep);
        }
        self.answer_unclaimed(question, ids)?;
        // A worker that halts ends the jump before it drops its offer.
        if !self.workers.is_shared() && !self.workers.is_over() {
            return Ok(());
        }
        let mut awaited = ids.iter().peekable();
        self.wait(question.level, true, |store| {
            let answers = question.answers(store);
            while awaited.next_if(|&&id| answers.of(id).is_known()).is_some() {}
            awaited.peek().is_none()
        })
    }

    fn answer_unclaimed(&mut self, question: &Question<T>, mut ids: &[NodeId]) -> Attempt {
        let mut list = self.list(BATCH);
        while !ids.is_empty() {
            let own = match ids.len() >= self.least_shared(question) {
                true => self.workers.offer(self.number, *question, ids),
                false => ids,
            };
            let (answers, is_shared) = (question.answers(self.store()), self.workers.is_shared());
            let (batch, mut count, mut passed) = (&mut list[..BATCH], 0, 0);
            while passed < own.len() && count < BATCH {
                batch[count] = own[passed];
                count += usize::from(answers.of(own[passed]).claim(is_shared));
                passed += 1;
            }
            ids = &ids[passed..];
            if count > 0 {
                self.answer_batch(question, &batch[..count])?;
            }
        }
        self.recycle(list);
        Ok(())
    }

    fn least_shared(&self, question: &Question<T>) -> usize {
        let is_wide = self.scratch.recent_squares >= WIDE_BATCH * RECENT_BATCHES;
        // Results at the base level have no parts to wait for, and take longer than notes do.
        let are_base_cases = question.level == T::BASE_LEVEL && question.place != Place::Note;
        if is_wide || are_base_cases { LEAST_SHARED_IF_WIDE } else { LEAST_SHARED_IF_NARROW }
    }

    /// Answers for squares that this worker has claimed. If it halts, it gives up its claims.
    #[inline]
    fn answer_batch(&mut self, question: &Question<T>, batch: &[NodeId]) -> Attempt {
        let (asked_before, recent) = (self.scratch.asked.len(), self.scratch.recent_squares);
        self.scratch.recent_squares = recent - recent / RECENT_BATCHES + batch.len();
        if let Err(halt) = (question.answer)(self, question, batch) {
            let answers = question.answers(self.store());
            batch.iter().for_each(|&id| answers.of(id).forget());
            return Err(halt);
        }
        self.scratch.truncate_asked(asked_before);
        if self.workers.is_shared() {
            self.workers.announce_answers(question.level);
        }
        // The budget is looked at only once answers are stored, so that the shortest run makes progress.
        self.count(batch.len() as Work * NODE_WORK);
        if self.unreported >= POLL_WORK { self.poll() } else { Ok(()) }
    }

    /// Takes offers up to `level` until `is_done`.
    fn wait(
        &mut self,
        level: u32,
        awaits_answers: bool,
        mut is_done: impl FnMut(&Store<T>) -> bool,
    ) -> Attempt {
        if is_done(self.store()) {
            return Ok(());
        }
        while !is_done(self.store()) {
            if self.workers.is_over() {
                return Err(Halt::Paused);
            }
            if let Some(offer) = self.workers.look_for_offer(self.number, level) {
                self.answer_unclaimed(&offer.question, &offer.ids)
                    .map_err(|halt| self.end(halt))?;
            } else if self.spin_allowance >= SPIN_WORK {
                self.spin_allowance = self.spin_allowance.min(LONGEST_SPIN) - SPIN_WORK;
                std::hint::spin_loop();
                self.make_way();
            } else {
                if self.workers.fall_asleep(self.number, awaits_answers) && !is_done(self.store()) {
                    self.letting_go(|_| std::thread::park());
                }
                self.workers.wake_up(self.number, awaits_answers);
            }
        }
        self.workers.stop_looking(self.number);
        Ok(())
    }

    /// Ends the jump for every worker, and returns what this one then halts with.
    #[cold]
    fn end(&self, halt: Halt) -> Halt {
        self.workers.end(Some(halt));
        Halt::Paused
    }

    #[cold]
    fn poll(&mut self) -> Attempt {
        let bytes = self.store().bytes(ENTRIES_PER_POLL * self.workers.count());
        self.inputs.meter.report(std::mem::take(&mut self.unreported), bytes)?;
        if self.workers.is_over() { Err(Halt::Paused) } else { Ok(()) }
    }

    /// Lets a table grow, if another worker is waiting for that.
    #[inline]
    fn make_way(&mut self) {
        if self.workers.is_growing() {
            self.letting_go(|_| ());
        }
    }

    #[cold]
    fn letting_go<R>(&mut self, meanwhile: impl FnOnce(&Workers<'s, T>) -> R) -> R {
        self.hold = None;
        let outcome = meanwhile(self.workers);
        self.hold = Some(self.workers.hold());
        outcome
    }
}

/// Making lists of ids. Each `intern` method returns `count` ids, whose keys `list` gives.
impl<T: Leaf> Worker<'_, '_, T> {
    #[inline(always)]
    pub(crate) fn intern_squares(
        &mut self,
        level: u32,
        count: usize,
        list: impl FnOnce(&Store<T>, &mut Keys<'_, Quarters>),
    ) -> Attempt<List> {
        let index = (level - T::BASE_LEVEL) as usize;
        self.intern(
            count,
            list,
            |scratch| (&mut scratch.nodes, &mut scratch.id_blocks[index][0]),
            |store| &store.level(level).squares,
            |store| &mut store.level_mut(level).squares,
        )
    }

    #[inline(always)]
    pub(crate) fn intern_memos(
        &mut self,
        level: u32,
        count: usize,
        list: impl FnOnce(&Store<T>, &mut Keys<'_, Quarters>),
    ) -> Attempt<List> {
        let index = (level - T::BASE_LEVEL) as usize;
        self.intern(
            count,
            list,
            |scratch| (&mut scratch.nodes, &mut scratch.id_blocks[index][1]),
            |store| &store.level(level).memos,
            |store| &mut store.level_mut(level).memos,
        )
    }

    #[inline(always)]
    pub(crate) fn intern_leaves(
        &mut self,
        count: usize,
        list: impl FnOnce(&Store<T>, &mut Keys<'_, T>),
    ) -> Attempt<List> {
        self.intern(
            count,
            list,
            |scratch| (&mut scratch.leaves.0, &mut scratch.leaves.1),
            |store| &store.leaves,
            |store| &mut store.leaves,
        )
    }

    #[inline(always)]
    pub(crate) fn intern_records(
        &mut self,
        count: usize,
        list: impl FnOnce(&Store<T>, &mut Keys<'_, Record>),
    ) -> Attempt<List> {
        self.intern(
            count,
            list,
            |scratch| (&mut scratch.records.0, &mut scratch.records.1),
            |store| &store.records,
            |store| &mut store.records,
        )
    }

    /// The table is found anew each time, since the store may be let go of in between. `room` finds what the
    /// worker keeps for it.
    #[inline(always)]
    fn intern<K: Key>(
        &mut self,
        count: usize,
        list: impl FnOnce(&Store<T>, &mut Keys<'_, K>),
        room: impl Fn(&mut Scratch<T>) -> (&mut Lookups<K>, &mut IdBlock),
        table: impl Fn(&Store<T>) -> &Table<K>,
        table_mut: impl Fn(&mut Store<T>) -> &mut Table<K>,
    ) -> Attempt<List> {
        self.make_way();
        let (mut ids, store) = (self.list(count), held(&self.hold));
        room(self.scratch).0.list_keys(&mut ids, |keys| list(store, keys));
        loop {
            let ((lookups, block), store) = (room(self.scratch), held(&self.hold));
            let is_shared = self.workers.is_shared();
            match table(store).intern_listed(lookups, &mut ids, block, is_shared) {
                Ok(()) => return Ok(ids),
                Err(Full(more)) => {
                    self.letting_go(|workers| workers.grow(|store| table_mut(store).grow(more)))?;
                }
            }
        }
    }

    /// A list of `len` ids, which must be written before they are read.
    #[inline]
    pub(crate) fn list(&mut self, len: usize) -> List {
        let mut list = self.scratch.lists.pop().unwrap_or_default();
        list.set_len(len);
        list
    }

    #[inline]
    pub(crate) fn list_of(&mut self, ids: &[NodeId]) -> List {
        let mut list = self.list(ids.len());
        list.copy_from_slice(ids);
        list
    }

    #[inline]
    pub(crate) fn recycle(&mut self, list: List) {
        self.scratch.lists.push(list);
    }
}

/// However a worker leaves, the others must not wait for it.
impl<T: Leaf> Drop for Worker<'_, '_, T> {
    fn drop(&mut self) {
        self.workers.end(None);
    }
}

#[inline]
fn held<'a, T: Leaf>(hold: &'a Option<Hold<'_, '_, T>>) -> &'a Store<T> {
    hold.as_ref().expect("a worker lets go of the store only within `letting_go`")
}
