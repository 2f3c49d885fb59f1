//! A worker's lists: of ids, and of keys that it turns into ids.

use super::leaf::Leaf;
use super::question::Attempt;
use super::worker::{Worker, held};
use crate::engine::store::{Full, Key, Lookups, Record, Store, Table};
use crate::tree::{NodeId, Quarters};

/// A thread's working memory, kept from one jump to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// Spare lists of ids. Each level of the recursion borrows a few.
    lists: Vec<Vec<NodeId>>,
    nodes: Lookups<Quarters>,
    records: Lookups<Record>,
}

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
