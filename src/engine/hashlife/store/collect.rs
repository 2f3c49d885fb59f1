//! The garbage collector.
//!
//! It always keeps the squares that the root is made of. It can also keep the answers that are likely to
//! be wanted again, which are of two kinds. An answer is *used* if it was read when it was no longer young,
//! or if the jump under way depends on it. It is *young* if it is among the newest of its table, and so has
//! had no chance to be used yet. Keeping an answer keeps the squares that it names.
//!
//! A square refers only to the level below, so marking is one pass down the levels. Then every kept node has
//! its ids rewritten, and each table slides its kept entries to the front. All three steps are shared among
//! threads, and take a bit and a half of extra memory for each entry.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{Answer, Key, NOTE, Node, RESULT, Root, SECOND_LAYER, Store, StoredLeaf, Table, UNION};
use crate::base::ones;
use crate::engine::threads;
use crate::pattern::tree::{EMPTY, NodeId};

/// Which answers a collection keeps. It also keeps any answer of a kept square that costs no more squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    Nothing,
    Used,
    UsedAndYoung,
}

/// The young entries of a table of `len` entries are those from this id on.
#[inline]
pub(crate) fn first_young_id(len: usize) -> NodeId {
    (len - len / 8) as NodeId
}

/// The entries that are worth handing to another thread. It is a multiple of 64.
const SHARE: usize = 1 << 14;

/// Calls `visit` with ranges of ids that make up `0..len`. It uses the pool if `threads` is more than one.
fn for_each_share(len: usize, threads: usize, visit: impl Fn(Range<usize>) + Sync) {
    if threads == 1 {
        return visit(0..len);
    }
    let mut starts = Vec::from_iter((0..len).step_by(SHARE));
    threads::for_each(&mut starts, &|&mut start| visit(start..len.min(start + SHARE)));
}

/// A bit for each entry of one table, which is set if the entry is kept.
struct Marks {
    words: Vec<AtomicU64>,
    /// The number of marks in all the words before each.
    before: Vec<NodeId>,
}

impl Marks {
    fn new(len: usize) -> Self {
        let words = std::iter::repeat_with(AtomicU64::default).take(len.div_ceil(64)).collect();
        let marks = Self { words, before: Vec::new() };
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

    /// The marked ids of a range that starts at a multiple of 64, and ends at one or at the table's end.
    fn within(&self, ids: Range<usize>) -> impl Iterator<Item = usize> {
        ids.step_by(64).flat_map(|start| {
            ones(self.words[start / 64].load(Relaxed)).map(move |bit| start + bit as usize)
        })
    }

    fn count(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.load(Relaxed).count_ones())).sum()
    }

    /// Must be called after marking, and before [`new_id`](Self::new_id).
    fn prepare_new_ids(&mut self) {
        let running = |total: &mut NodeId, word: &AtomicU64| {
            Some(std::mem::replace(total, *total + word.load(Relaxed).count_ones()))
        };
        self.before = self.words.iter().scan(0, running).collect();
    }

    /// The id that a marked entry has after the collection.
    #[inline]
    fn new_id(&self, id: NodeId) -> NodeId {
        let word = id as usize / 64;
        self.before[word] + (self.words[word].load(Relaxed) & ((1 << (id % 64)) - 1)).count_ones()
    }

    fn new_id_if_kept(&self, id: NodeId) -> Option<NodeId> {
        self.contains(id).then(|| self.new_id(id))
    }
}

/// The marks of a whole store.
struct Kept {
    /// Those of the leaves, and then of the squares of each level up.
    squares: Vec<Marks>,
    /// From the base level up.
    memos: Vec<Marks>,
    records: Marks,
}

impl<T: StoredLeaf> Store<T> {
    /// The numbers of leaves and of nodes that `root` is made of.
    pub(crate) fn count_squares_of(&self, root: Root) -> (u64, u64) {
        let squares = self.mark(root, Keep::Nothing, 1).squares;
        (squares[0].count(), squares[1..].iter().map(Marks::count).sum())
    }

    /// Drops all but the squares of `root` and the answers that `keep` names, and returns the root's new
    /// ids. Every block of ids must be dropped too. With several `threads`, call it within `Threads::run`.
    pub(crate) fn collect(&mut self, root: Root, keep: Keep, threads: usize) -> Root {
        let mut kept = self.mark(root, keep, threads);
        for marks in kept.squares.iter_mut().chain([&mut kept.records]) {
            marks.prepare_new_ids();
        }
        self.rewrite_ids(&kept, threads);
        self.compact(&kept, threads);
        let top = &kept.squares[(root.level - T::BASE_LEVEL) as usize + 1];
        Root::new(root.level, &root.trees().map(|id| top.new_id(id)))
    }

    fn mark(&self, root: Root, keep: Keep, threads: usize) -> Kept {
        let lens = [self.leaves.len()].into_iter().chain(self.squares_by_level());
        let kept = Kept {
            squares: lens.map(Marks::new).collect(),
            memos: self.levels.iter().map(|level| Marks::new(level.memos.len())).collect(),
            records: Marks::new(self.records.len()),
        };
        for id in root.trees() {
            kept.squares[(root.level - T::BASE_LEVEL) as usize + 1].insert(id);
        }
        for (index, level) in self.levels.iter().enumerate().rev() {
            let (below, here) = (&kept.squares[index], &kept.squares[index + 1]);
            // Calls `mark` with each node whose answers are kept.
            let for_each_kept = |table: &Table<_>, mark: &(dyn Fn(NodeId, &Node) + Sync)| {
                let young = match keep {
                    Keep::Nothing => return,
                    Keep::Used => NodeId::MAX,
                    Keep::UsedAndYoung => first_young_id(table.len()),
                };
                for_each_share(table.len(), threads, |ids| {
                    let nodes: &[Node] = &table.entries()[ids.clone()];
                    for (id, node) in (ids.start as NodeId..).zip(nodes) {
                        if id >= young || node.answers.iter().any(Answer::is_used) {
                            mark(id, node);
                        }
                    }
                });
            };
            for_each_kept(&level.memos, &|id, memo| {
                kept.memos[index].insert(id);
                memo.quarters()[..2].iter().for_each(|&layer| here.insert(layer));
                mark_answers(memo, if is_union(memo) { here } else { below });
            });
            for_each_kept(&level.squares, &|id, node| {
                here.insert(id);
                mark_answers(node, below);
            });
            for_each_share(level.squares.len(), threads, |ids| {
                for node in here.within(ids).map(|id| &level.squares.entries()[id]) {
                    node.quarters().into_iter().for_each(|quarter| below.insert(quarter));
                    if let Some(record) = record_of(node).filter(|_| keep != Keep::Nothing) {
                        kept.records.insert(record);
                    }
                }
            });
        }
        self.for_each_leaf_of_records(&kept, threads, |_, mut leaf| {
            leaf.records().iter().for_each(|&record| kept.records.insert(record));
        });
        kept
    }

    /// Calls `visit` with each kept leaf and its entry, if the leaves are made of records.
    fn for_each_leaf_of_records(
        &self,
        kept: &Kept,
        threads: usize,
        visit: impl Fn(&T::Entry, T) + Sync,
    ) {
        if T::default().records().is_empty() {
            return;
        }
        for_each_share(self.leaves.len(), threads, |ids| {
            for entry in kept.squares[0].within(ids).map(|id| &self.leaves.entries()[id]) {
                visit(entry, T::of(entry));
            }
        });
    }

    /// Gives each kept node, where it lies, the new ids of what it names.
    fn rewrite_ids(&self, kept: &Kept, threads: usize) {
        self.for_each_leaf_of_records(kept, threads, |entry, mut leaf| {
            for record in leaf.records() {
                *record = kept.records.new_id(*record);
            }
            leaf.write(entry);
        });
        for (index, level) in self.levels.iter().enumerate() {
            let (below, here) = (&kept.squares[index], &kept.squares[index + 1]);
            for_each_share(level.squares.len(), threads, |ids| {
                for node in here.within(ids).map(|id| &level.squares.entries()[id]) {
                    let quarters = node.quarters().map(|id| below.new_id(id));
                    rewrite(node, quarters, below, &kept.records);
                }
            });
            for_each_share(level.memos.len(), threads, |ids| {
                for memo in kept.memos[index].within(ids).map(|id| &level.memos.entries()[id]) {
                    let [first, second, kind, length] = memo.quarters();
                    let key = [here.new_id(first), here.new_id(second), kind, length];
                    rewrite(memo, key, if is_union(memo) { here } else { below }, &kept.records);
                }
            });
        }
    }

    fn compact(&mut self, kept: &Kept, threads: usize) {
        let mut tables: Vec<(&mut dyn Compact, &Marks)> =
            vec![(&mut self.leaves, &kept.squares[0]), (&mut self.records, &kept.records)];
        for (index, level) in self.levels.iter_mut().enumerate() {
            tables.push((&mut level.squares, &kept.squares[index + 1]));
            tables.push((&mut level.memos, &kept.memos[index]));
        }
        match threads {
            1 => tables.into_iter().for_each(|(table, marks)| table.compact(marks)),
            _ => threads::for_each(&mut tables, &|(table, marks)| table.compact(marks)),
        }
    }
}

/// Marks the squares that a node's answers name.
fn mark_answers(node: &Node, squares: &Marks) {
    squares.insert(node.answers[RESULT].known().unwrap_or(EMPTY));
    squares.insert(second_layer(node).unwrap_or(EMPTY));
}

fn is_union(memo: &Node) -> bool {
    memo.quarters()[2] == UNION
}

fn record_of(node: &Node) -> Option<NodeId> {
    node.answers[NOTE].known().filter(|&note| note < SECOND_LAYER)
}

fn second_layer(node: &Node) -> Option<NodeId> {
    node.answers[NOTE].known()?.checked_sub(SECOND_LAYER)
}

/// Gives `node` a new key, and the new ids of its answers. It forgets the answers that were not kept.
fn rewrite(node: &Node, key: [NodeId; 4], squares: &Marks, records: &Marks) {
    let (record, second) = (record_of(node), second_layer(node));
    let result = node.answers[RESULT].known().and_then(|first| {
        Some([squares.new_id_if_kept(first)?, squares.new_id_if_kept(second.unwrap_or(EMPTY))?])
    });
    key.write(node);
    if let Some([first, _]) = result {
        node.answers[RESULT].set(first);
    }
    if second.is_some() {
        node.answers[NOTE].set(SECOND_LAYER + result.map_or(EMPTY, |[_, second]| second));
    } else if let Some(record) = record.and_then(|id| records.new_id_if_kept(id)) {
        node.answers[NOTE].set(record);
    }
}

/// A table of any kind of key.
trait Compact: Send {
    /// Slides the marked entries to the front, and drops the rest.
    fn compact(&mut self, marks: &Marks);
}

impl<K: Key> Compact for Table<K> {
    fn compact(&mut self, marks: &Marks) {
        for (new, old) in marks.within(0..self.len()).enumerate().filter(|(new, old)| new != old) {
            K::copy(&self.entries()[old], &self.entries()[new]);
        }
        self.truncate(marks.count() as usize);
    }
}
