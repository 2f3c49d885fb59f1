//! What the recursion asks about squares, and how the asking can end.

use super::leaf::Leaf;
use super::pace::Jump;
use super::worker::Worker;
use crate::engine::store::{Answer, NOTE, Node, RESULT, Store};
use crate::error::Error;
use crate::tree::NodeId;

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
    pub(super) fn answers<'a>(
        &self,
        store: &'a Store<Leaf>,
    ) -> impl Fn(NodeId) -> &'a Answer + use<'a> {
        let level = store.level(self.level);
        let table = if self.place == Place::Memo { &level.memos } else { &level.squares };
        let entries: &[Node] = table.entries();
        let which = if self.place == Place::Note { NOTE } else { RESULT };
        move |id| &entries[id as usize].answers[which]
    }
}
