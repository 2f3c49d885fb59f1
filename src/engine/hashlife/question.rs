//! What a worker is asked about a batch of squares, and where the answers are kept.

use super::bit_leaf::BitLeaf;
use super::leaf::Leaf;
use super::pace::Jump;
use super::store::{Answer, NOTE, Node, RESULT, SECOND_LAYER, Store, Table, first_young_id};
use super::worker::Worker;
use crate::base::{Error, Result};
use crate::pattern::tree::{NodeId, Quarters};

/// Why the recursion was left unfinished. Every answer found so far is kept, so starting it again
/// comes quickly back to the same place.
pub(crate) enum Halt {
    /// It has done the work that it was given, or another worker has halted.
    Paused,
    /// Some squares are too far down for the stack. The worker has put them off, and must answer for them first.
    TooDeep,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(crate) type Attempt<T = ()> = Result<T, Halt>;

/// Where a question's answers are kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    /// In the results of squares.
    Result,
    /// In the notes of squares.
    Note,
    /// In the results of memos or, for ids that have the bit [`SQUARE`], of squares.
    Memo,
}

/// A bit that no id has. It tags a square in a list of memos.
pub(crate) const SQUARE: NodeId = 1 << 30;

/// Something to be found out about squares or memos of one level.
#[derive(Clone, Copy)]
pub(crate) struct Question<T: Leaf = BitLeaf> {
    pub(crate) level: u32,
    pub(crate) jump: Jump,
    pub(crate) place: Place,
    /// Sets the answers of a whole batch or, if it halts, of none. It asks only about lower levels.
    pub(crate) answer: fn(&mut Worker<'_, '_, T>, &Self, &[NodeId]) -> Attempt,
}

impl<T: Leaf> Question<T> {
    /// The tables of the ids without [`SQUARE`], and of those with it.
    #[inline(always)]
    fn tables<'a>(&self, store: &'a Store<T>) -> [&'a Table<Quarters>; 2] {
        let level = store.level(self.level);
        [if self.place == Place::Memo { &level.memos } else { &level.squares }, &level.squares]
    }

    #[inline(always)]
    pub(crate) fn answers<'a>(&self, store: &'a Store<T>) -> Answers<'a> {
        Answers {
            tables: self.tables(store).map(Table::entries),
            is_note: self.place == Place::Note,
        }
    }

    /// Stores answers that are each two squares.
    #[inline]
    pub(crate) fn record_pairs(&self, store: &Store<T>, batch: &[NodeId], pairs: [&[NodeId]; 2]) {
        let answers = self.answers(store);
        for ((&first, &second), &id) in pairs[0].iter().zip(pairs[1]).zip(batch) {
            let answers = &answers.node(id).answers;
            answers[NOTE].set(SECOND_LAYER + second);
            answers[RESULT].set(first);
        }
    }

    /// Marks as used the answers of those of `ids` that are not young. Nearly every new answer is read a few
    /// times at once, by its neighbors, which says nothing of whether it will be wanted later.
    pub(super) fn mark_used(&self, store: &Store<T>, ids: &[NodeId]) {
        let answers = self.answers(store);
        let young = self.tables(store).map(|table| first_young_id(table.len()));
        for &id in ids {
            answers.of(id).mark_used(id & !SQUARE < young[usize::from(id & SQUARE != 0)]);
        }
    }
}

/// The answers to one question.
pub(crate) struct Answers<'a> {
    /// The nodes of the ids without [`SQUARE`], and of those with it.
    tables: [&'a [Node]; 2],
    is_note: bool,
}

impl<'a> Answers<'a> {
    #[inline(always)]
    pub(crate) fn node(&self, id: NodeId) -> &'a Node {
        &self.tables[usize::from(id & SQUARE != 0)][(id & !SQUARE) as usize]
    }

    #[inline(always)]
    pub(super) fn of(&self, id: NodeId) -> &'a Answer {
        &self.node(id).answers[if self.is_note { NOTE } else { RESULT }]
    }

    /// The same, more quickly, for an id that does not have [`SQUARE`].
    #[inline(always)]
    pub(super) fn of_untagged(&self, id: NodeId) -> &'a Answer {
        &self.tables[0][id as usize].answers[if self.is_note { NOTE } else { RESULT }]
    }
}
