//! What a worker is asked about a batch of squares, and where the answers are kept.

use super::leaf::Leaf;
use super::pace::Jump;
use super::store::{Answer, NOTE, Node, RESULT, Store, first_young_id};
use super::worker::Worker;
use crate::base::{Error, Result};
use crate::pattern::tree::NodeId;

/// Why the recursion was left unfinished. Every answer found so far is kept, so starting it again
/// comes quickly back to the same place.
pub(in crate::engine) enum Halt {
    /// It has done the work that it was given, or another worker has halted.
    Paused,
    /// These are too far down for the stack, and must be answered first.
    TooDeep(Box<(Question, Vec<NodeId>)>),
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
    /// In the results of squares.
    Result,
    /// In the notes of squares.
    Note,
    /// In the results of memos or, for ids that have the bit [`SQUARE`], of squares.
    Memo,
}

/// A bit that no id has. It marks a square in a list of memos.
pub(in crate::engine) const SQUARE: NodeId = 1 << 30;

/// Something to be found out about squares or memos of one level.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Question {
    pub(in crate::engine) level: u32,
    pub(in crate::engine) jump: Jump,
    pub(in crate::engine) place: Place,
    /// Sets the answers of a whole batch or, if it halts, of none. It asks only about lower levels.
    pub(in crate::engine) answer: fn(&mut Worker<'_, '_>, &Question, &[NodeId]) -> Attempt,
}

impl Question {
    #[inline(always)]
    pub(in crate::engine) fn answers<'a>(&self, store: &'a Store<Leaf>) -> Answers<'a> {
        let level = store.level(self.level);
        let first = if self.place == Place::Memo { &level.memos } else { &level.squares };
        Answers {
            tables: [first.entries(), level.squares.entries()],
            is_note: self.place == Place::Note,
        }
    }

    /// Marks as used the answers of those of `ids` that are not young. Nearly every new answer is read a few
    /// times at once, by its neighbors, which says nothing of whether it will be wanted later.
    pub(super) fn mark_used(&self, store: &Store<Leaf>, ids: &[NodeId]) {
        let (level, answers) = (store.level(self.level), self.answers(store));
        let first = if self.place == Place::Memo { &level.memos } else { &level.squares };
        let young = [first, &level.squares].map(|table| first_young_id(table.len()));
        for &id in ids {
            answers.of(id).mark_used(id & !SQUARE < young[usize::from(id & SQUARE != 0)]);
        }
    }
}

/// The answers to one question.
pub(in crate::engine) struct Answers<'a> {
    /// The nodes of the ids without [`SQUARE`], and of those with it.
    tables: [&'a [Node]; 2],
    is_note: bool,
}

impl<'a> Answers<'a> {
    #[inline(always)]
    pub(in crate::engine) fn node(&self, id: NodeId) -> &'a Node {
        &self.tables[usize::from(id & SQUARE != 0)][(id & !SQUARE) as usize]
    }

    #[inline(always)]
    pub(super) fn of(&self, id: NodeId) -> &'a Answer {
        &self.node(id).answers[if self.is_note { NOTE } else { RESULT }]
    }

    /// The same, more quickly, for an id that does not have [`SQUARE`].
    #[inline(always)]
    pub(super) fn of_plain(&self, id: NodeId) -> &'a Answer {
        &self.tables[0][id as usize].answers[if self.is_note { NOTE } else { RESULT }]
    }
}
