//! The mark-and-compact garbage collector of HashLife's store. The `store` module describes the
//! tables that it collects: leaves, nodes, memos and records. Each node or memo caches values in
//! two *slots*, the result slot and the auxiliary slot.
//!
//! It always keeps the nodes that are reachable from the root. It can also keep two kinds of cached
//! value that are likely to be needed again, along with the nodes that they refer to:
//!
//! - A value is *young* if its entry is among the newest eighth of its table. It has had little
//!   chance to be used yet.
//! - A value is *used* if it was read when it was no longer young, or if the jump in progress
//!   depends on it.
//!
//! A node refers only to the level below, so marking is one pass from the top level down. Next, the
//! ids in every kept entry are rewritten. Finally, each table moves its kept entries to the front.
//! All three steps run in parallel, and need 1.5 bits of extra memory per entry.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{
    AUX_NODE_TAG, AUX_SLOT, CacheSlot, InternTable, Key, LeafKey, MemoKind, NodeCounts, NodeEntry,
    RESULT_SLOT, Root, Store,
};
use crate::base::set_bit_indexes;
use crate::engine::threads;
use crate::pattern::tree::{EMPTY, NodeId};

/// Which cached values a collection keeps.
///
/// With any choice, a kept node also keeps its result if the result's nodes are kept anyway. With
/// any choice but `Nothing`, it also keeps the record in its auxiliary slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    Nothing,
    Used,
    UsedAndYoung,
}

/// Returns the id of the first young entry in a table of `len` entries.
#[inline]
pub(crate) fn first_young_id(len: usize) -> NodeId {
    (len - len / 8) as NodeId
}

/// The number of entries in one task of a parallel collection. It must be a multiple of 64.
const CHUNK_LEN: usize = 1 << 14;

/// Calls `visit` with ranges of ids that together cover `0..len`, in parallel if `threads` is more
/// than 1.
fn for_each_chunk(len: usize, threads: usize, visit: impl Fn(Range<usize>) + Sync) {
    if threads == 1 {
        return visit(0..len);
    }
    let mut starts = Vec::from_iter((0..len).step_by(CHUNK_LEN));
    threads::for_each(&mut starts, &|&mut start| visit(start..len.min(start + CHUNK_LEN)));
}

/// A bit for each entry of one table, which is set if the entry is kept.
struct MarkBits {
    words: Vec<AtomicU64>,
    /// For each word, the number of set bits in all the words before it.
    marked_before: Vec<NodeId>,
}

impl MarkBits {
    fn new(len: usize) -> Self {
        let words = std::iter::repeat_with(AtomicU64::default).take(len.div_ceil(64)).collect();
        let marks = Self { words, marked_before: Vec::new() };
        // The empty entry is always kept, so that its id stays 0.
        marks.insert(EMPTY);
        marks
    }

    #[inline]
    fn insert(&self, id: NodeId) {
        if !self.contains(id) {
            self.words[id as usize / 64].fetch_or(1 << (id % 64), Relaxed);
        }
    }

    #[inline]
    fn contains(&self, id: NodeId) -> bool {
        self.words[id as usize / 64].load(Relaxed) >> (id % 64) & 1 == 1
    }

    /// Returns the marked ids in a range. The range must start at a multiple of 64, and end at one
    /// or at the end of the table.
    fn within(&self, ids: Range<usize>) -> impl Iterator<Item = usize> {
        ids.step_by(64).flat_map(|start| {
            set_bit_indexes(self.words[start / 64].load(Relaxed))
                .map(move |bit| start + bit as usize)
        })
    }

    fn count(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.load(Relaxed).count_ones())).sum()
    }

    /// Fills in `marked_before`. Call this after marking, and before [`new_id`](Self::new_id).
    fn prepare_new_ids(&mut self) {
        let total_before = |total: &mut NodeId, word: &AtomicU64| {
            let before = *total;
            *total += word.load(Relaxed).count_ones();
            Some(before)
        };
        self.marked_before = self.words.iter().scan(0, total_before).collect();
    }

    /// Returns the id that a marked entry has after the collection, which is the number of marked
    /// entries before it.
    #[inline]
    fn new_id(&self, id: NodeId) -> NodeId {
        let word = id as usize / 64;
        let lower_bits = (1 << (id % 64)) - 1;
        self.marked_before[word] + (self.words[word].load(Relaxed) & lower_bits).count_ones()
    }

    fn new_id_if_kept(&self, id: NodeId) -> Option<NodeId> {
        self.contains(id).then(|| self.new_id(id))
    }
}

/// The mark bits of every table in a store.
struct StoreMarks {
    /// The marks of the leaves, and then of the nodes of each level from the base level up. An
    /// index is therefore a height above the leaves.
    by_height: Vec<MarkBits>,
    /// The marks of the memos of each level, from the base level up.
    memos: Vec<MarkBits>,
    records: MarkBits,
}

impl StoreMarks {
    fn leaves(&self) -> &MarkBits {
        &self.by_height[0]
    }
}

impl<T: LeafKey> Store<T> {
    /// Returns the number of leaves and the number of nodes that are reachable from `root`.
    pub(crate) fn count_reachable(&self, root: Root) -> NodeCounts {
        let threads = 1;
        let kept = self.mark(root, Keep::Nothing, threads);
        let nodes = kept.by_height[1..].iter().map(MarkBits::count).sum();
        NodeCounts { leaves: kept.leaves().count(), nodes }
    }

    /// Drops everything but the nodes of `root` and the cached values that `keep` selects, and
    /// returns the root with its new ids.
    ///
    /// All other ids become invalid, including those in an `IdBlock`. If `threads` is more than 1,
    /// call this within `Threads::run`.
    pub(crate) fn collect(&mut self, root: Root, keep: Keep, threads: usize) -> Root {
        let mut kept = self.mark(root, keep, threads);
        // Nothing refers to a memo by its id, so memos need no new ids.
        for marks in kept.by_height.iter_mut().chain([&mut kept.records]) {
            marks.prepare_new_ids();
        }
        self.rewrite_ids(&kept, threads);
        self.compact(&kept, threads);
        let root_marks = &kept.by_height[(root.level - T::LEVEL) as usize];
        Root::new(root.level, &root.trees().map(|id| root_marks.new_id(id)))
    }

    /// Marks every entry that the collection keeps.
    fn mark(&self, root: Root, keep: Keep, threads: usize) -> StoreMarks {
        let lens = [self.leaves.len()].into_iter().chain(self.node_counts_by_level());
        let kept = StoreMarks {
            by_height: lens.map(MarkBits::new).collect(),
            memos: self.levels.iter().map(|level| MarkBits::new(level.memos.len())).collect(),
            records: MarkBits::new(self.records.len()),
        };
        for id in root.trees() {
            kept.by_height[(root.level - T::LEVEL) as usize].insert(id);
        }
        for (index, level) in self.levels.iter().enumerate().rev() {
            let (below, here) = (&kept.by_height[index], &kept.by_height[index + 1]);
            // Calls `mark` with each entry of `table` whose cached values `keep` selects.
            let for_each_kept =
                |table: &InternTable<_>, mark: &(dyn Fn(NodeId, &NodeEntry) + Sync)| {
                    let keep_all_from = match keep {
                        Keep::Nothing => return,
                        Keep::Used => NodeId::MAX,
                        Keep::UsedAndYoung => first_young_id(table.len()),
                    };
                    for_each_chunk(table.len(), threads, |ids| {
                        let nodes: &[NodeEntry] = &table.entries()[ids.clone()];
                        for (id, node) in (ids.start as NodeId..).zip(nodes) {
                            if id >= keep_all_from || node.cache.iter().any(CacheSlot::is_used) {
                                mark(id, node);
                            }
                        }
                    });
                };
            for_each_kept(&level.memos, &|id, memo| {
                kept.memos[index].insert(id);
                // A memo is stored like a node, so `quadrants` returns its key.
                let [first, second, _kind, _argument] = memo.quadrants();
                here.insert(first);
                here.insert(second);
                mark_cached_nodes(memo, if is_union(memo) { here } else { below });
            });
            for_each_kept(&level.nodes, &|id, node| {
                here.insert(id);
                mark_cached_nodes(node, below);
            });
            // Every marked node keeps its quadrants. Unless `keep` is `Nothing`, it also keeps its
            // record, even one that is neither used nor young.
            for_each_chunk(level.nodes.len(), threads, |ids| {
                for node in here.within(ids).map(|id| &level.nodes.entries()[id]) {
                    for quadrant in node.quadrants() {
                        below.insert(quadrant);
                    }
                    if let Some(record) = aux_record_of(node)
                        && keep != Keep::Nothing
                    {
                        kept.records.insert(record);
                    }
                }
            });
        }
        self.for_each_leaf_with_records(&kept, threads, |_, mut leaf| {
            for &record in &*leaf.records() {
                kept.records.insert(record);
            }
        });
        kept
    }

    /// Calls `visit` with the entry and the key of each kept leaf, if this kind of leaf refers to
    /// records.
    fn for_each_leaf_with_records(
        &self,
        kept: &StoreMarks,
        threads: usize,
        visit: impl Fn(&T::Entry, T) + Sync,
    ) {
        if T::default().records().is_empty() {
            return;
        }
        for_each_chunk(self.leaves.len(), threads, |ids| {
            for entry in kept.leaves().within(ids).map(|id| &self.leaves.entries()[id]) {
                visit(entry, T::from_entry(entry));
            }
        });
    }

    /// Replaces the ids in each kept entry by the ids that they will have after compaction.
    fn rewrite_ids(&self, kept: &StoreMarks, threads: usize) {
        self.for_each_leaf_with_records(kept, threads, |entry, mut leaf| {
            for record in leaf.records() {
                *record = kept.records.new_id(*record);
            }
            leaf.write(entry);
        });
        for (index, level) in self.levels.iter().enumerate() {
            let (below, here) = (&kept.by_height[index], &kept.by_height[index + 1]);
            for_each_chunk(level.nodes.len(), threads, |ids| {
                for node in here.within(ids).map(|id| &level.nodes.entries()[id]) {
                    let quadrants = node.quadrants().map(|id| below.new_id(id));
                    rewrite(node, quadrants, below, &kept.records);
                }
            });
            for_each_chunk(level.memos.len(), threads, |ids| {
                for memo in kept.memos[index].within(ids).map(|id| &level.memos.entries()[id]) {
                    let [first, second, kind, argument] = memo.quadrants();
                    let key = [here.new_id(first), here.new_id(second), kind, argument];
                    rewrite(memo, key, if is_union(memo) { here } else { below }, &kept.records);
                }
            });
        }
    }

    /// Moves the kept entries of every table to the front, and drops the rest.
    fn compact(&mut self, kept: &StoreMarks, threads: usize) {
        let mut tables: Vec<(&mut dyn Compact, &MarkBits)> =
            vec![(&mut self.leaves, kept.leaves()), (&mut self.records, &kept.records)];
        for (index, level) in self.levels.iter_mut().enumerate() {
            tables.push((&mut level.nodes, &kept.by_height[index + 1]));
            tables.push((&mut level.memos, &kept.memos[index]));
        }
        if threads == 1 {
            for (table, marks) in tables {
                table.compact(marks);
            }
        } else {
            threads::for_each(&mut tables, &|(table, marks)| table.compact(marks));
        }
    }
}

/// Marks the nodes that the cache slots of `node` refer to. A slot with no node marks `EMPTY`,
/// which is marked already.
fn mark_cached_nodes(node: &NodeEntry, marks: &MarkBits) {
    marks.insert(node.cache[RESULT_SLOT].known().unwrap_or(EMPTY));
    marks.insert(aux_node_of(node).unwrap_or(EMPTY));
}

/// Returns whether a memo caches a union, whose value is on the memo's own level and not below it.
fn is_union(memo: &NodeEntry) -> bool {
    let [_, _, kind, _] = memo.quadrants();
    kind == MemoKind::Union as u32
}

/// Returns the record that the auxiliary slot refers to, if it holds a record.
fn aux_record_of(node: &NodeEntry) -> Option<NodeId> {
    node.cache[AUX_SLOT].known().filter(|&aux| aux < AUX_NODE_TAG)
}

/// Returns the node that the auxiliary slot refers to, if it holds a node.
fn aux_node_of(node: &NodeEntry) -> Option<NodeId> {
    node.cache[AUX_SLOT].known()?.checked_sub(AUX_NODE_TAG)
}

/// Gives `node` a new key, and updates the ids in its cache slots. A value that refers to an entry
/// which is not kept is cleared. `nodes` has the marks of the level that the cached nodes belong
/// to.
fn rewrite(node: &NodeEntry, key: [NodeId; 4], nodes: &MarkBits, records: &MarkBits) {
    let record = aux_record_of(node);
    let second = aux_node_of(node);
    // A result may consist of two nodes (see `AUX_SLOT`), one in each slot. The result survives
    // only if both nodes are kept.
    let result = node.cache[RESULT_SLOT].known().and_then(|first| {
        Some([nodes.new_id_if_kept(first)?, nodes.new_id_if_kept(second.unwrap_or(EMPTY))?])
    });
    // Writing the key clears both cache slots.
    key.write(node);
    if let Some([first, _]) = result {
        node.cache[RESULT_SLOT].set(first);
    }
    if second.is_some() {
        // The tag stays even if the result is dropped. StreamLife reads it as the fact that the
        // node's cells do not all move with one velocity.
        node.cache[AUX_SLOT].set(AUX_NODE_TAG + result.map_or(EMPTY, |[_, second]| second));
    } else if let Some(record) = record.and_then(|id| records.new_id_if_kept(id)) {
        node.cache[AUX_SLOT].set(record);
    }
}

/// Lets tables with different key types be compacted from one list.
trait Compact: Send {
    /// Moves the marked entries to the front, and drops the rest.
    fn compact(&mut self, marks: &MarkBits);
}

impl<K: Key> Compact for InternTable<K> {
    fn compact(&mut self, marks: &MarkBits) {
        for (new, old) in marks.within(0..self.len()).enumerate().filter(|(new, old)| new != old) {
            K::copy(&self.entries()[old], &self.entries()[new]);
        }
        self.truncate(marks.count() as usize);
    }
}
