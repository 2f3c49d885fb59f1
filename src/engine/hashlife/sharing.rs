//! The state that the workers of one HashLife jump share: the store of nodes, the tasks that they
//! offer each other, and the flags for sleeping and waking. A *jump* advances the pattern by many
//! generations at once, with one *worker* on each thread. The [parent module](super) explains nodes
//! and their levels.
//!
//! A worker with a long list of nodes offers half of it, as a task, to an idle worker. An idle
//! worker spins only for about as long as it has recently worked, and then sleeps. So a pattern
//! with little parallel work leaves the other cores free. Waking a worker costs far more than
//! making an offer, so only a large task is offered to a sleeping worker.
//!
//! `tests/loom/` checks that no wakeup is missed.

use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, fence};
use std::sync::{Arc, Mutex, OnceLock, RwLock, RwLockReadGuard};
use std::thread::{self, Thread};

use super::leaf::Leaf;
use super::query::{Interruption, Query};
use super::store::Store;
use crate::base::Result;
use crate::engine::threads::{Backoff, acquire_with_backoff, lock_with_backoff};
use crate::pattern::tree::NodeId;

/// The smallest list of nodes that is worth waking a worker to take half of. It is measured in base
/// cases, which are the smallest nodes that HashLife advances. A node is assumed to cost twice as
/// much as a node of the level below.
const MIN_BASE_CASES_TO_WAKE: usize = 256;

/// A query and some node ids to compute it for, which one worker offers to another. A worker
/// *claims* an id before it computes the value, and these ids are not claimed yet. The offering
/// worker later computes any that are still unclaimed, so it is safe to drop a task.
pub(super) struct OfferedTask<T: Leaf> {
    pub(super) query: Query<T>,
    pub(super) ids: Vec<NodeId>,
    /// A clone of `WorkerGroup::offers`, which counts this task for as long as it exists.
    _count: Arc<()>,
}

/// The state through which other workers reach one worker. It is aligned so that no two mailboxes
/// share a CPU cache line.
#[derive(Default)]
#[repr(align(128))]
struct Mailbox<T: Leaf> {
    /// The highest level of a task that the worker would accept, or 0 if it is busy or has been
    /// offered one.
    max_task_level: AtomicU32,
    /// The task that has been offered to the worker, until the worker takes it.
    offer: Mutex<Option<OfferedTask<T>>>,
    is_asleep: AtomicBool,
    thread: OnceLock<Thread>,
}

impl<T: Leaf> Mailbox<T> {
    /// Unparks the worker if it is asleep. The caller must first make the change that the worker
    /// waits for, and then execute a `SeqCst` fence.
    fn wake(&self) {
        if self.is_asleep.load(Acquire)
            && let Some(thread) = self.thread.get()
        {
            thread.unpark();
        }
    }
}

/// A worker's read lock on the store. It is enough for adding entries to the store's tables,
/// because the entries are atomic. A table can grow only after every worker has released its guard.
pub(super) type StoreGuard<'a, 's, T> = RwLockReadGuard<'a, &'s mut Store<T>>;

/// The state that all the workers of one jump share.
pub(super) struct WorkerGroup<'s, T: Leaf> {
    store: RwLock<&'s mut Store<T>>,
    /// The number of workers that are waiting for the write lock, to grow a table.
    growers: AtomicU32,
    /// One mailbox for each worker.
    mailboxes: Vec<Mailbox<T>>,
    /// Each [`OfferedTask`] holds a clone of this, so its reference count shows whether any task
    /// exists.
    offers: Arc<()>,
    /// The number of workers that are asleep until some values are cached.
    sleepers: AtomicU32,
    /// Whether the jump has finished or been interrupted.
    is_over: AtomicBool,
    /// The first interruption that a worker reported.
    interruption: Mutex<Option<Interruption>>,
}

impl<'s, T: Leaf> WorkerGroup<'s, T> {
    pub(super) fn new(store: &'s mut Store<T>, count: usize) -> Self {
        Self {
            store: RwLock::new(store),
            growers: AtomicU32::new(0),
            mailboxes: std::iter::repeat_with(Mailbox::default).take(count).collect(),
            offers: Arc::new(()),
            sleepers: AtomicU32::new(0),
            is_over: AtomicBool::new(false),
            interruption: Mutex::new(None),
        }
    }

    /// Returns the number of workers.
    pub(super) fn count(&self) -> usize {
        self.mailboxes.len()
    }

    /// Returns whether any worker but the first may be using the store. The others work only on
    /// offered tasks, and only a busy worker offers one. So once this is false, it stays false
    /// until the first worker offers a task.
    #[inline]
    pub(super) fn is_shared(&self) -> bool {
        let is_shared = Arc::strong_count(&self.offers) > 1;
        // Dropping a task is a release, so this fence makes the values written for it visible.
        fence(Acquire);
        is_shared
    }

    /// Takes a read lock on the store. It first waits for any worker that wants to grow a table.
    pub(super) fn lock_store(&self) -> StoreGuard<'_, 's, T> {
        let mut backoff = Backoff::default();
        while self.is_growing() {
            backoff.wait();
        }
        acquire_with_backoff(|| self.store.try_read())
    }

    /// Returns whether a worker is waiting to grow a table, in which case all must release the
    /// store.
    #[inline]
    pub(super) fn is_growing(&self) -> bool {
        self.growers.load(Relaxed) != 0
    }

    /// Calls `grow` with exclusive access to the store. The caller must have released its guard.
    pub(super) fn grow(&self, grow: impl FnOnce(&mut Store<T>) -> Result<()>) -> Result<()> {
        self.growers.fetch_add(1, Relaxed);
        let mut store = acquire_with_backoff(|| self.store.try_write());
        self.growers.fetch_sub(1, Relaxed);
        grow(&mut store)
    }

    /// Offers the second half of `ids` to an idle worker, if there is one, and returns the ids that
    /// worker `from` should compute itself.
    pub(super) fn offer<'a>(
        &self,
        from: usize,
        query: Query<T>,
        ids: &'a [NodeId],
    ) -> &'a [NodeId] {
        // More doublings would only risk an overflow: at this limit, a list of one id is large.
        let doublings = (query.level - T::BASE_LEVEL).min(MIN_BASE_CASES_TO_WAKE.ilog2());
        let base_cases = ids.len() << doublings;
        let is_large = base_cases >= MIN_BASE_CASES_TO_WAKE;
        let accepts = |mailbox: &&Mailbox<T>| {
            mailbox.max_task_level.load(Relaxed) >= query.level
                && (is_large || !mailbox.is_asleep.load(Relaxed))
        };
        // Try the other workers in a circle, starting with the next one.
        let (before, after) = self.mailboxes.split_at(from);
        for mailbox in after[1..].iter().chain(before).filter(accepts) {
            let mut offer = lock_with_backoff(&mailbox.offer);
            // The swap reserves the worker, unless it has become busy or got another offer.
            if mailbox.max_task_level.swap(0, Relaxed) != 0 {
                let (kept, given) = ids.split_at(ids.len() / 2);
                *offer =
                    Some(OfferedTask { query, ids: given.to_vec(), _count: self.offers.clone() });
                drop(offer);
                fence(SeqCst);
                mailbox.wake();
                return kept;
            }
        }
        ids
    }

    /// Announces that `worker` accepts tasks up to `level`, and returns a task if one has arrived.
    pub(super) fn poll_for_task(&self, worker: usize, level: u32) -> Option<OfferedTask<T>> {
        let mailbox = &self.mailboxes[worker];
        // An offer resets the level to 0, so an unchanged level means that no task has arrived.
        if mailbox.max_task_level.load(Relaxed) == level {
            return None;
        }
        let mut offer = lock_with_backoff(&mailbox.offer);
        let task = offer.take().filter(|task| task.query.level <= level);
        mailbox.max_task_level.store(if task.is_some() { 0 } else { level }, Relaxed);
        task
    }

    /// Announces that `worker` is busy again, and drops any task that arrived too late.
    pub(super) fn stop_polling(&self, worker: usize) {
        let mailbox = &self.mailboxes[worker];
        if mailbox.max_task_level.swap(0, Relaxed) == 0 {
            *lock_with_backoff(&mailbox.offer) = None;
        }
    }

    /// Announces that `worker`, which is polling for tasks, is about to sleep. Returns false if it
    /// must stay awake, because the jump is over or a task has arrived.
    ///
    /// After this call, the worker is woken by a task, by the end of the jump and, if
    /// `awaits_values`, by newly cached values of the level that it polled with. Values may have
    /// been cached just before the call, so the worker must check for them once more before it
    /// parks.
    pub(super) fn prepare_to_sleep(&self, worker: usize, awaits_values: bool) -> bool {
        let mailbox = &self.mailboxes[worker];
        mailbox.thread.get_or_init(thread::current);
        mailbox.is_asleep.store(true, SeqCst);
        self.sleepers.fetch_add(awaits_values.into(), SeqCst);
        fence(SeqCst);
        !self.is_over() && mailbox.max_task_level.load(Relaxed) != 0
    }

    /// Undoes [`prepare_to_sleep`](Self::prepare_to_sleep).
    pub(super) fn finish_sleep(&self, worker: usize, awaits_values: bool) {
        self.mailboxes[worker].is_asleep.store(false, Relaxed);
        self.sleepers.fetch_sub(awaits_values.into(), Relaxed);
    }

    /// Wakes the workers that may be waiting for the values of `level` that were just cached.
    #[inline]
    pub(super) fn announce_values(&self, level: u32) {
        fence(SeqCst);
        if self.sleepers.load(Acquire) != 0 {
            for mailbox in &self.mailboxes {
                // A worker that awaits values of a level polls for tasks with that same level.
                if mailbox.max_task_level.load(Relaxed) == level {
                    mailbox.wake();
                }
            }
        }
    }

    #[inline]
    pub(super) fn is_over(&self) -> bool {
        self.is_over.load(Relaxed)
    }

    /// Ends the jump, and wakes every worker so that it can return. Only the first `interruption`
    /// is recorded.
    pub(super) fn end(&self, interruption: Option<Interruption>) {
        if let Some(interruption) = interruption {
            lock_with_backoff(&self.interruption).get_or_insert(interruption);
        }
        self.is_over.store(true, Relaxed);
        fence(SeqCst);
        for mailbox in &self.mailboxes {
            mailbox.wake();
        }
    }

    /// Takes the first interruption that was passed to [`end`](Self::end).
    pub(super) fn first_interruption(&self) -> Option<Interruption> {
        lock_with_backoff(&self.interruption).take()
    }
}
