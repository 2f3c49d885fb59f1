//! Queries, which are the cached functions that the HashLife recursion evaluates on nodes.
//!
//! A [`Query`] names a function, such as "the node's center after this jump", and says where its
//! values are cached. (A *jump* is an advance by some number of generations.) Each node has two
//! cache slots, the *result* slot and the *auxiliary* slot. A value is cached either in one of
//! those, or in a *memo*: an entry of the level's memoization table, keyed by up to two nodes and
//! an operation. A memo has the same two slots as a node. `worker.rs` evaluates queries.

use super::bit_leaf::BitLeaf;
use super::leaf::Leaf;
use super::planner::Jump;
use super::store::{
    AUX_NODE_TAG, AUX_SLOT, CacheSlot, InternTable, NodeEntry, RESULT_SLOT, Store, first_young_id,
};
use super::worker::JumpWorker;
use crate::base::{Error, Result};
use crate::pattern::tree::{NodeId, Quadrants};

/// The reason why the recursion stopped before it finished. Every value computed so far stays
/// cached, so a restarted recursion quickly gets back to the same point.
pub(crate) enum Interruption {
    /// The work allowed before a pause is done, or another worker was interrupted.
    Paused,
    /// Recursing further could overflow the stack. The worker has deferred the query that was too
    /// deep, and must evaluate that one first.
    TooDeep,
    /// An error occurred, such as running out of budget.
    Failed(Error),
}

impl From<Error> for Interruption {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// The return type of any part of the recursion that can be interrupted.
pub(crate) type Interruptible<T = ()> = Result<T, Interruption>;

/// Where the values of a query are cached. This also says whether its ids are nodes or memos.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CacheLocation {
    /// In the result slot of each node.
    NodeResult,
    /// In the auxiliary slot of each node.
    NodeAux,
    /// In the result slot of each memo. An id that has [`NODE_TAG`] stands for a node instead.
    MemoTable,
}

/// The bit that marks an id in a list of memos as the id of a node. No real id has this bit.
pub(crate) const NODE_TAG: NodeId = 1 << 30;

/// A cached function on the nodes or memos of one level.
#[derive(Clone, Copy)]
pub(crate) struct Query<T: Leaf = BitLeaf> {
    pub(crate) level: u32,
    /// The jump that the values are for. A query that advances nothing ignores it.
    pub(crate) jump: Jump,
    pub(crate) location: CacheLocation,
    /// Computes and caches the values of a whole batch of ids, or of none if it is interrupted. It
    /// may evaluate queries of lower levels only.
    pub(crate) compute: fn(&mut JumpWorker<'_, '_, T>, &Self, &[NodeId]) -> Interruptible,
}

impl<T: Leaf> Query<T> {
    /// Returns the table for ids without [`NODE_TAG`], and then the table for ids with it.
    #[inline(always)]
    fn tables<'a>(&self, store: &'a Store<T>) -> [&'a InternTable<Quadrants>; 2] {
        let level = store.level(self.level);
        let has_memos = self.location == CacheLocation::MemoTable;
        [if has_memos { &level.memos } else { &level.nodes }, &level.nodes]
    }

    /// Returns a view of this query's cache slots.
    #[inline(always)]
    pub(crate) fn cache<'a>(&self, store: &'a Store<T>) -> QueryCache<'a> {
        QueryCache {
            tables: self.tables(store).map(InternTable::entries),
            is_aux: self.location == CacheLocation::NodeAux,
        }
    }

    /// Caches two nodes for each id of `batch`: one from `firsts` in the result slot, and one from
    /// `seconds` in the auxiliary slot.
    #[inline]
    pub(crate) fn cache_pairs(
        &self,
        store: &Store<T>,
        batch: &[NodeId],
        [firsts, seconds]: [&[NodeId]; 2],
    ) {
        let cache = self.cache(store);
        for ((&first, &second), &id) in firsts.iter().zip(seconds).zip(batch) {
            let slots = &cache.entry(id).cache;
            // An auxiliary slot can hold the id of either a node or a `store::Record`.
            // `AUX_NODE_TAG` marks this one as a node.
            slots[AUX_SLOT].set(AUX_NODE_TAG + second);
            slots[RESULT_SLOT].set(first);
        }
    }

    /// Marks the cached values of `ids` as used, so that the garbage collector keeps them.
    ///
    /// It skips the *young* ids, which are the newest of their table. Nearly every new value is
    /// read a few times right away, for neighboring nodes, and that does not predict later use.
    pub(super) fn mark_used(&self, store: &Store<T>, ids: &[NodeId]) {
        let cache = self.cache(store);
        let first_young_ids = self.tables(store).map(|table| first_young_id(table.len()));
        for &id in ids {
            let table_index = usize::from(id & NODE_TAG != 0);
            let is_old = (id & !NODE_TAG) < first_young_ids[table_index];
            cache.slot(id).mark_used_if(is_old);
        }
    }
}

/// The cache slots of one query, by id.
pub(crate) struct QueryCache<'a> {
    /// The entries for ids without [`NODE_TAG`], and then the entries for ids with it.
    tables: [&'a [NodeEntry]; 2],
    /// Whether the values are in the auxiliary slots rather than in the result slots.
    is_aux: bool,
}

impl<'a> QueryCache<'a> {
    /// Returns the entry of the node or memo that `id` stands for.
    #[inline(always)]
    pub(crate) fn entry(&self, id: NodeId) -> &'a NodeEntry {
        let table_index = usize::from(id & NODE_TAG != 0);
        &self.tables[table_index][(id & !NODE_TAG) as usize]
    }

    /// Returns the slot that holds the query's value for `id`.
    #[inline(always)]
    pub(super) fn slot(&self, id: NodeId) -> &'a CacheSlot {
        &self.entry(id).cache[if self.is_aux { AUX_SLOT } else { RESULT_SLOT }]
    }

    /// A faster [`slot`](Self::slot) for an id that does not have [`NODE_TAG`].
    #[inline(always)]
    pub(super) fn slot_untagged(&self, id: NodeId) -> &'a CacheSlot {
        let [untagged, _] = self.tables;
        &untagged[id as usize].cache[if self.is_aux { AUX_SLOT } else { RESULT_SLOT }]
    }
}
