//! The [`JumpWorker`], which evaluates HashLife's queries on one thread. A [`Query`] is a cached
//! function on nodes, such as their result, and its value for each node is computed only once. The
//! [parent module](super) defines *result*, *jump*, *base case* and *memo*, and `store` defines
//! *record*.
//!
//! If nodes were handled one at a time, nearly all of the time would be spent waiting for memory.
//! Nodes of one level never depend on each other, so a worker computes a *batch* of them together,
//! and their CPU cache misses overlap.
//!
//! A worker *claims* a node's cache slot before it computes the value. A worker that needs a value
//! which another has claimed waits for it. Meanwhile it accepts tasks from other workers, but only
//! of that level or lower. Computing a value needs only lower levels, so the workers cannot
//! deadlock. `sharing.rs` passes the tasks between workers.

use std::sync::Mutex;

use super::bit_leaf::BitLeaf;
use super::id_list::IdList;
use super::leaf::Leaf;
use super::planner::{JumpPlan, NODE_WORK};
use super::query::{CacheLocation, Interruptible, Interruption, Query};
use super::sharing::{StoreGuard, WorkerGroup};
use super::store::{
    CacheSlot, IdBlock, InternTable, Key, KeySink, LookupBuffer, Record, Store, TableFull,
};
use crate::base::{Meter, Work};
use crate::engine::kernel::Isa;
use crate::engine::threads::lock_with_backoff;
use crate::pattern::tree::{NodeId, Quadrants};

/// The most nodes that are computed in one batch.
const MAX_BATCH_LEN: usize = 128;

/// The shortest list that a worker splits with another worker, for a wide and for a narrow pattern
/// (see [`MIN_WIDE_BATCH_LEN`]). The few new nodes of a narrow pattern are neighbors that need the
/// same sub-nodes, so two workers would mostly wait for each other.
const MIN_IDS_TO_SHARE_IF_WIDE: usize = 8;
const MIN_IDS_TO_SHARE_IF_NARROW: usize = 64;

/// The number of batches in the moving average of the batch length.
const RECENT_BATCHES: usize = 256;

/// A pattern counts as *wide* while the average batch has at least this many nodes.
const MIN_WIDE_BATCH_LEN: usize = 7;

/// The most levels that the recursion puts on the stack. In a deeper tree, a query is deferred once
/// the recursion has descended half this many levels. The computation that needed it is restarted
/// later, so each level of such a tree can take up to twice the usual work.
const MAX_RECURSION_LEVELS: u32 = 384;

/// The work that a worker does between two checks of the budget.
const BUDGET_CHECK_WORK: Work = 100_000;

/// An estimate of the most entries that one worker adds to a table between two checks of the
/// budget. Computing a node adds about 10. The checks happen only between batches, so the estimate
/// allows for two extra batches.
const ENTRIES_PER_BUDGET_CHECK: usize =
    10 * ((BUDGET_CHECK_WORK / NODE_WORK) as usize + 2 * MAX_BATCH_LEN);

/// The work that one iteration of an idle worker's spin loop counts as.
const SPIN_WORK: Work = 10;

/// The longest that an idle worker spins before it sleeps.
const MAX_SPIN_WORK: Work = 200_000;

/// Queries up to this many levels above the base level are not recorded as pending. Their values
/// are so quick to recompute that a garbage collection need not keep them.
const UNTRACKED_LEVELS: u32 = 1;

/// A worker's buffers, which are kept from one jump to the next. They hold ids, so they must be
/// dropped when garbage is collected.
#[derive(Default)]
pub(super) struct WorkerScratch<T: Leaf> {
    /// Spare lists of ids. Each level of the recursion borrows a few.
    lists: Vec<IdList>,
    /// The buffer for interning nodes and memos.
    nodes: LookupBuffer<Quadrants>,
    /// The buffer for interning records, and the ids reserved for new ones.
    records: (LookupBuffer<Record>, IdBlock),
    /// The buffer for interning leaves, and the ids reserved for new ones.
    leaves: (LookupBuffer<T>, IdBlock),
    /// The ids reserved for new nodes and for new memos, for each level from the base level up.
    id_blocks: Vec<[IdBlock; 2]>,
    base_case: T::BaseCaseScratch,
    /// The *pending* queries, which are those that unfinished batches have made. Each comes with
    /// the index at which its ids start in `pending_ids`. Their values are needed to resume an
    /// interrupted jump.
    pending_queries: Vec<(Query<T>, usize)>,
    pending_ids: Vec<NodeId>,
    /// A moving sum: about the number of nodes in the last [`RECENT_BATCHES`] batches.
    recent_batch_total: usize,
}

impl<T: Leaf> WorkerScratch<T> {
    /// Marks as used every cached value that the worker needs to get back to where it was
    /// interrupted, so that the garbage collector keeps them.
    pub(super) fn mark_pending_as_used(&self, store: &Store<T>) {
        let mut ids = &self.pending_ids[..];
        for (query, start) in self.pending_queries.iter().rev() {
            let cache = query.cache(store);
            for &id in &ids[*start..] {
                cache.slot(id).mark_used_if(true);
            }
            ids = &ids[..*start];
        }
    }

    /// Drops all but the first `count` pending queries.
    #[inline]
    pub(super) fn truncate_pending(&mut self, count: usize) {
        if let Some(&(_, start)) = self.pending_queries.get(count) {
            self.pending_queries.truncate(count);
            self.pending_ids.truncate(start);
        }
    }
}

/// The inputs that all the workers of a jump share.
pub(crate) struct JumpInputs<'a, T: Leaf> {
    pub(crate) compiled_rule: &'a T::CompiledRule,
    /// The instruction set for the kernel.
    pub(crate) isa: Isa,
    pub(super) plan: &'a JumpPlan,
    /// Whether workers mark the cached values that they use. This is worth its cost only when a
    /// garbage collection is near.
    pub(super) tracks_usage: bool,
    pub(super) meter: &'a dyn SharedMeter,
}

/// A [`Meter`] that several workers can report to.
pub(super) trait SharedMeter: Sync {
    /// Charges `work` to the meter. Returns an interruption if the jump must stop or pause, or if
    /// `bytes` exceed the memory cap.
    fn report(&self, work: Work, bytes: u64) -> Interruptible;
}

/// A meter that pauses the jump once a given amount of work is done.
pub(super) struct PausingMeter<'a, 'b> {
    pub(super) meter: Mutex<&'a mut Meter<'b>>,
    /// The meter's total work at which the jump pauses.
    pub(super) pause_at: Work,
}

impl SharedMeter for PausingMeter<'_, '_> {
    fn report(&self, work: Work, bytes: u64) -> Interruptible {
        let mut meter = lock_with_backoff(&self.meter);
        meter.spend(work)?;
        meter.require_memory(bytes)?;
        if meter.spent() < self.pause_at { Ok(()) } else { Err(Interruption::Paused) }
    }
}

/// A query that was too deep in the recursion for the stack. It is evaluated later, from an empty
/// stack.
struct DeferredQuery<T: Leaf> {
    query: Query<T>,
    ids: Vec<NodeId>,
    /// The number of pending queries at the start of the attempt that deferred this one.
    pending_before: usize,
}

/// One thread's part in a jump. The recursion runs in its methods.
pub(crate) struct JumpWorker<'a, 's, T: Leaf = BitLeaf> {
    pub(crate) inputs: &'a JumpInputs<'a, T>,
    workers: &'a WorkerGroup<'s, T>,
    /// This worker's index in `workers`.
    worker_id: usize,
    /// The read lock on the store. It is `None` only while the worker sleeps or a table grows.
    store_guard: Option<StoreGuard<'a, 's, T>>,
    scratch: &'a mut WorkerScratch<T>,
    /// Queries at this level or below are deferred, to keep the stack from overflowing.
    floor_level: u32,
    /// The deferred queries, with the deepest one last.
    deferred: Vec<DeferredQuery<T>>,
    /// Work that has not been charged to the meter yet.
    pub(super) unreported_work: Work,
    /// How much longer this worker may spin when it is idle. It grows as the worker does work.
    spin_allowance: Work,
}

impl<'a, 's, T: Leaf> JumpWorker<'a, 's, T> {
    pub(super) fn new(
        inputs: &'a JumpInputs<'a, T>,
        workers: &'a WorkerGroup<'s, T>,
        worker_id: usize,
        scratch: &'a mut WorkerScratch<T>,
    ) -> Self {
        let store_guard = workers.lock_store();
        scratch.id_blocks.resize(store_guard.node_counts_by_level().len(), Default::default());
        Self {
            inputs,
            workers,
            worker_id,
            store_guard: Some(store_guard),
            scratch,
            floor_level: 0,
            deferred: Vec::new(),
            unreported_work: 0,
            spin_allowance: MAX_SPIN_WORK,
        }
    }

    #[inline]
    pub(crate) fn store(&self) -> &Store<T> {
        guarded_store(&self.store_guard)
    }

    /// Returns the state that this worker keeps between base cases.
    pub(crate) fn leaf_scratch(&mut self) -> &mut T::BaseCaseScratch {
        &mut self.scratch.base_case
    }

    /// Records work that has been done. It is charged to the meter at the next check of the budget.
    #[inline]
    pub(crate) fn add_work(&mut self, work: Work) {
        self.unreported_work += work;
        self.spin_allowance += work;
    }

    /// Runs `job`, which evaluates queries on nodes of `level`, without overflowing the stack.
    ///
    /// If the recursion gets too deep, it defers its query and unwinds to here. This function then
    /// evaluates the deferred query, and restarts the computation that needed it.
    pub(super) fn run_main_job<Done>(
        &mut self,
        level: u32,
        job: impl Fn(&mut Self) -> Interruptible<Done>,
    ) -> Interruptible<Done> {
        loop {
            let deepest = self.deferred.last().map(|last| (last.query, last.ids.clone()));
            let top_level = deepest.as_ref().map_or(level, |(query, _)| query.level);
            self.floor_level = if top_level > MAX_RECURSION_LEVELS {
                top_level - MAX_RECURSION_LEVELS / 2
            } else {
                0
            };
            let pending_count = self.scratch.pending_queries.len();
            // `Ok(None)` means that a deferred query has finished, rather than the job.
            let outcome = match deepest {
                Some((query, ids)) => self.ensure_cached(&query, &ids).map(|()| None),
                None => job(self).map(Some),
            };
            match (outcome, self.deferred.last_mut()) {
                (Ok(Some(done)), _) => return Ok(done),
                (Ok(None), _) => {
                    // The computation that deferred this query restarts, and will record its
                    // pending queries again. The finished query is still in `deferred`, so `pop`
                    // never returns `None`.
                    let count = self.deferred.pop().map_or(0, |finished| finished.pending_before);
                    self.scratch.truncate_pending(count);
                }
                (Err(Interruption::TooDeep), Some(deferred)) => {
                    deferred.pending_before = pending_count;
                }
                (Err(interruption), _) => return Err(interruption),
            }
        }
    }

    /// Runs the tasks that other workers offer, until the jump is over. Every worker but the first
    /// does only this.
    pub(super) fn run_offered_tasks(&mut self) -> Interruptible {
        // Only `run_main_job` can handle a deferred query, so these workers take no deep task.
        let max_level = MAX_RECURSION_LEVELS / 2;
        let awaits_values = false;
        self.work_until(max_level, awaits_values, |_| false)
    }

    /// Replaces each id by the query's value for it, and computes the values that are not cached.
    /// No id may have the [`NODE_TAG`](super::query::NODE_TAG) bit set.
    pub(crate) fn evaluate(&mut self, query: &Query<T>, ids: &mut [NodeId]) -> Interruptible {
        self.track_usage(query, ids);
        let mut list = self.new_list(2 * ids.len());
        let mut count = 0;
        // The first `count` elements of these are the ids with no cached value, and their positions
        // in `ids`.
        let (unknown, positions) = list.split_at_mut(ids.len());
        let positions = &mut positions[..unknown.len()];
        let cache = query.cache(self.store());
        // This loop does not branch on whether a value is cached, because that is unpredictable. It
        // appends every id, and advances `count` only past those that it keeps.
        for (position, id) in ids.iter_mut().enumerate() {
            let input = *id;
            let (value, is_known) = cache.slot_untagged(input).read();
            *id = value;
            unknown[count] = input;
            positions[count] = position as u32;
            count += usize::from(!is_known);
        }
        if count > 0 {
            self.compute_or_wait(query, &unknown[..count])?;
            let cache = query.cache(self.store());
            for (&id, &position) in unknown[..count].iter().zip(&*positions) {
                ids[position as usize] = cache.slot_untagged(id).get();
            }
        }
        self.recycle(list);
        Ok(())
    }

    /// Computes the query's value for each id that has none cached. Unlike
    /// [`evaluate`](Self::evaluate), it leaves `ids` as they are.
    pub(crate) fn ensure_cached(&mut self, query: &Query<T>, ids: &[NodeId]) -> Interruptible {
        self.track_usage(query, ids);
        let mut list = self.new_list(ids.len());
        let mut count = 0;
        let unknown = &mut list[..];
        let cache = query.cache(self.store());
        let mut push_if_unknown = |id, slot: &CacheSlot| {
            unknown[count] = id;
            count += usize::from(!slot.is_known());
        };
        // Only in a list of memos can an id have the `NODE_TAG` bit set.
        if query.location == CacheLocation::MemoTable {
            for &id in ids {
                push_if_unknown(id, cache.slot(id));
            }
        } else {
            for &id in ids {
                push_if_unknown(id, cache.slot_untagged(id));
            }
        }
        if count > 0 {
            self.compute_or_wait(query, &unknown[..count])?;
        }
        self.recycle(list);
        Ok(())
    }

    /// Marks the cached values of `ids` as used and records the query as pending, if a garbage
    /// collection is near.
    #[inline]
    fn track_usage(&mut self, query: &Query<T>, ids: &[NodeId]) {
        if !self.inputs.tracks_usage {
            return;
        }
        query.mark_used(self.store(), ids);
        if query.level > T::BASE_LEVEL + UNTRACKED_LEVELS {
            self.scratch.pending_queries.push((*query, self.scratch.pending_ids.len()));
            self.scratch.pending_ids.extend_from_slice(ids);
        }
    }

    /// Computes the values of the ids that no other worker has claimed, and waits for the rest.
    fn compute_or_wait(&mut self, query: &Query<T>, ids: &[NodeId]) -> Interruptible {
        if query.level <= self.floor_level {
            self.deferred.push(DeferredQuery {
                query: *query,
                ids: ids.to_vec(),
                // `run_main_job` fills this in.
                pending_before: 0,
            });
            return Err(Interruption::TooDeep);
        }
        self.compute_unclaimed(query, ids)?;
        // If no other worker has a task, every value is cached by now, unless a worker was
        // interrupted. An interrupted worker ends the jump before it drops its task, so `is_over`
        // detects that case.
        if !self.workers.is_shared() && !self.workers.is_over() {
            return Ok(());
        }
        let mut awaited = ids.iter().peekable();
        let awaits_values = true;
        self.work_until(query.level, awaits_values, |store| {
            let cache = query.cache(store);
            // Drop the leading ids whose values have arrived.
            while awaited.next_if(|&&id| cache.slot(id).is_known()).is_some() {}
            awaited.peek().is_none()
        })
    }

    /// Claims and computes, batch by batch, those of `ids` whose values are neither cached nor
    /// claimed. While many are left, it offers half of them to an idle worker.
    fn compute_unclaimed(&mut self, query: &Query<T>, mut ids: &[NodeId]) -> Interruptible {
        let mut list = self.new_list(MAX_BATCH_LEN);
        while !ids.is_empty() {
            let own_ids = match ids.len() >= self.min_ids_to_share(query) {
                true => self.workers.offer(self.worker_id, *query, ids),
                false => ids,
            };
            let cache = query.cache(self.store());
            let is_shared = self.workers.is_shared();
            let batch = &mut list[..MAX_BATCH_LEN];
            let mut count = 0;
            let mut examined = 0;
            while examined < own_ids.len() && count < MAX_BATCH_LEN {
                batch[count] = own_ids[examined];
                count += usize::from(cache.slot(own_ids[examined]).claim(is_shared));
                examined += 1;
            }
            // `own_ids` is a prefix of `ids`. Any offered ids come after it and stay in `ids`, in
            // case the other worker does not claim them.
            ids = &ids[examined..];
            if count > 0 {
                self.compute_batch(query, &batch[..count])?;
            }
        }
        self.recycle(list);
        Ok(())
    }

    /// Returns the shortest list of ids that is worth splitting with another worker.
    fn min_ids_to_share(&self, query: &Query<T>) -> usize {
        let is_wide = self.scratch.recent_batch_total >= MIN_WIDE_BATCH_LEN * RECENT_BATCHES;
        // Base cases have no sub-nodes to wait for, so even a narrow pattern can share them. The
        // exception is StreamLife's motion query (the only `NodeAux` query), whose base cases are
        // too quick.
        let are_base_cases =
            query.level == T::BASE_LEVEL && query.location != CacheLocation::NodeAux;
        if is_wide || are_base_cases {
            MIN_IDS_TO_SHARE_IF_WIDE
        } else {
            MIN_IDS_TO_SHARE_IF_NARROW
        }
    }

    /// Computes the values of ids that this worker has claimed. If that is interrupted, it releases
    /// the claims.
    #[inline]
    fn compute_batch(&mut self, query: &Query<T>, batch: &[NodeId]) -> Interruptible {
        let pending_before = self.scratch.pending_queries.len();
        let recent = self.scratch.recent_batch_total;
        self.scratch.recent_batch_total = recent - recent / RECENT_BATCHES + batch.len();
        if let Err(interruption) = (query.compute)(self, query, batch) {
            let cache = query.cache(self.store());
            for &id in batch {
                cache.slot(id).clear();
            }
            return Err(interruption);
        }
        self.scratch.truncate_pending(pending_before);
        if self.workers.is_shared() {
            self.workers.announce_values(query.level);
        }
        // The budget is checked only after values are cached, so even the shortest run makes
        // progress.
        self.add_work(batch.len() as Work * NODE_WORK);
        if self.unreported_work >= BUDGET_CHECK_WORK { self.check_budget() } else { Ok(()) }
    }

    /// Runs offered tasks of at most `level` until `is_done` returns true. With no task, it spins
    /// for a while and then sleeps. `awaits_values` says whether newly cached values of `level`
    /// must wake it.
    fn work_until(
        &mut self,
        level: u32,
        awaits_values: bool,
        mut is_done: impl FnMut(&Store<T>) -> bool,
    ) -> Interruptible {
        // The loop would test this too, but returning here avoids `stop_polling`, which takes a
        // lock.
        if is_done(self.store()) {
            return Ok(());
        }
        while !is_done(self.store()) {
            if self.workers.is_over() {
                return Err(Interruption::Paused);
            }
            if let Some(task) = self.workers.poll_for_task(self.worker_id, level) {
                self.compute_unclaimed(&task.query, &task.ids)
                    .map_err(|interruption| self.end_jump(interruption))?;
            } else if self.spin_allowance >= SPIN_WORK {
                self.spin_allowance = self.spin_allowance.min(MAX_SPIN_WORK) - SPIN_WORK;
                std::hint::spin_loop();
                self.yield_to_growth();
            } else {
                if self.workers.prepare_to_sleep(self.worker_id, awaits_values)
                    && !is_done(self.store())
                {
                    self.with_store_released(|_| std::thread::park());
                }
                self.workers.finish_sleep(self.worker_id, awaits_values);
            }
        }
        self.workers.stop_polling(self.worker_id);
        Ok(())
    }

    /// Ends the jump for every worker because of `interruption`, which the group records. Returns
    /// `Paused`, for this worker to unwind with.
    #[cold]
    fn end_jump(&self, interruption: Interruption) -> Interruption {
        self.workers.end(Some(interruption));
        Interruption::Paused
    }

    /// Charges the unreported work to the meter, and returns an interruption if the jump must stop.
    #[cold]
    fn check_budget(&mut self) -> Interruptible {
        let bytes =
            self.store().bytes_after_adding(ENTRIES_PER_BUDGET_CHECK * self.workers.count());
        self.inputs.meter.report(std::mem::take(&mut self.unreported_work), bytes)?;
        if self.workers.is_over() { Err(Interruption::Paused) } else { Ok(()) }
    }

    /// Briefly releases the store, if another worker is waiting to grow a table.
    #[inline]
    fn yield_to_growth(&mut self) {
        if self.workers.is_growing() {
            self.with_store_released(|_| ());
        }
    }

    /// Releases the read lock on the store, calls `meanwhile`, and takes the lock again.
    #[cold]
    fn with_store_released<R>(&mut self, meanwhile: impl FnOnce(&WorkerGroup<'s, T>) -> R) -> R {
        self.store_guard = None;
        let outcome = meanwhile(self.workers);
        self.store_guard = Some(self.workers.lock_store());
        outcome
    }
}

/// Methods that make lists of ids.
///
/// Each `intern_` method looks up a batch of keys in one table, adds the keys that are new, and
/// returns a list of `count` ids. The closure `put_keys` supplies the key for each position of the
/// list. A position that it skips gets id 0, the empty entry.
impl<T: Leaf> JumpWorker<'_, '_, T> {
    #[inline(always)]
    pub(crate) fn intern_nodes(
        &mut self,
        level: u32,
        count: usize,
        put_keys: impl FnOnce(&Store<T>, &mut KeySink<'_, Quadrants>),
    ) -> Interruptible<IdList> {
        let index = (level - T::BASE_LEVEL) as usize;
        self.intern(
            count,
            put_keys,
            |scratch| {
                let [node_ids, _] = &mut scratch.id_blocks[index];
                (&mut scratch.nodes, node_ids)
            },
            |store| &store.level(level).nodes,
            |store| &mut store.level_mut(level).nodes,
        )
    }

    #[inline(always)]
    pub(crate) fn intern_memos(
        &mut self,
        level: u32,
        count: usize,
        put_keys: impl FnOnce(&Store<T>, &mut KeySink<'_, Quadrants>),
    ) -> Interruptible<IdList> {
        let index = (level - T::BASE_LEVEL) as usize;
        self.intern(
            count,
            put_keys,
            |scratch| {
                let [_, memo_ids] = &mut scratch.id_blocks[index];
                (&mut scratch.nodes, memo_ids)
            },
            |store| &store.level(level).memos,
            |store| &mut store.level_mut(level).memos,
        )
    }

    #[inline(always)]
    pub(crate) fn intern_leaves(
        &mut self,
        count: usize,
        put_keys: impl FnOnce(&Store<T>, &mut KeySink<'_, T>),
    ) -> Interruptible<IdList> {
        self.intern(
            count,
            put_keys,
            |WorkerScratch { leaves: (lookups, block), .. }| (lookups, block),
            |store| &store.leaves,
            |store| &mut store.leaves,
        )
    }

    #[inline(always)]
    pub(crate) fn intern_records(
        &mut self,
        count: usize,
        put_keys: impl FnOnce(&Store<T>, &mut KeySink<'_, Record>),
    ) -> Interruptible<IdList> {
        self.intern(
            count,
            put_keys,
            |WorkerScratch { records: (lookups, block), .. }| (lookups, block),
            |store| &store.records,
            |store| &mut store.records,
        )
    }

    /// Interns a batch of keys, and grows the table if it is full.
    ///
    /// `table` and `table_mut` select the table in the store. They are closures because growing
    /// releases the store, so no reference to it can be kept. `buffers` selects this worker's
    /// buffer and reserved ids for that table.
    #[inline(always)]
    fn intern<K: Key>(
        &mut self,
        count: usize,
        put_keys: impl FnOnce(&Store<T>, &mut KeySink<'_, K>),
        buffers: impl Fn(&mut WorkerScratch<T>) -> (&mut LookupBuffer<K>, &mut IdBlock),
        table: impl Fn(&Store<T>) -> &InternTable<K>,
        table_mut: impl Fn(&mut Store<T>) -> &mut InternTable<K>,
    ) -> Interruptible<IdList> {
        self.yield_to_growth();
        let mut ids = self.new_list(count);
        let store = guarded_store(&self.store_guard);
        let (lookups, _) = buffers(self.scratch);
        lookups.gather_keys(&mut ids, |keys| put_keys(store, keys));
        loop {
            let (lookups, block) = buffers(self.scratch);
            let store = guarded_store(&self.store_guard);
            let is_shared = self.workers.is_shared();
            match table(store).intern_gathered(lookups, &mut ids, block, is_shared) {
                Ok(()) => return Ok(ids),
                Err(TableFull(more)) => {
                    self.with_store_released(|workers| {
                        workers.grow(|store| table_mut(store).grow(more))
                    })?;
                }
            }
        }
    }

    /// Returns a list of `len` arbitrary ids, which must be overwritten before they are read.
    #[inline]
    pub(crate) fn new_list(&mut self, len: usize) -> IdList {
        let mut list = self.scratch.lists.pop().unwrap_or_default();
        list.set_len(len);
        list
    }

    /// Returns a list that holds a copy of `ids`.
    #[inline]
    pub(crate) fn list_of(&mut self, ids: &[NodeId]) -> IdList {
        let mut list = self.new_list(ids.len());
        list.copy_from_slice(ids);
        list
    }

    /// Keeps a list that is no longer needed, so that its memory can be used again.
    #[inline]
    pub(crate) fn recycle(&mut self, list: IdList) {
        self.scratch.lists.push(list);
    }
}

/// Ends the jump when a worker leaves, even by a panic, so that the others do not wait for it.
impl<T: Leaf> Drop for JumpWorker<'_, '_, T> {
    fn drop(&mut self) {
        self.workers.end(None);
    }
}

/// Returns the store behind a worker's guard. Unlike [`JumpWorker::store`], it borrows only that
/// field.
#[inline]
fn guarded_store<'a, T: Leaf>(store_guard: &'a Option<StoreGuard<'_, '_, T>>) -> &'a Store<T> {
    store_guard.as_ref().expect("a worker releases the store only within `with_store_released`")
}
