//! Union-find.

use crate::error::{Result, out_of_memory};

/// Names a member of [`Sets`]. They are numbered from 0 as they are added.
pub(super) type Label = u32;

/// Disjoint sets, each led by its least member.
#[derive(Default)]
pub(super) struct Sets {
    parents: Vec<Label>,
    joins: u64,
}

impl Sets {
    /// Makes sure that `more` members can be added.
    #[inline]
    pub(super) fn reserve(&mut self, more: usize) -> Result<()> {
        Label::try_from(self.parents.len() + more).map_err(out_of_memory)?;
        self.parents.try_reserve(more).map_err(out_of_memory)
    }

    /// Adds a set of one member, for which room has been reserved.
    #[inline]
    pub(super) fn add(&mut self) -> Label {
        let label = self.parents.len() as Label;
        self.parents.push(label);
        label
    }

    /// The least member of `label`'s set.
    #[inline]
    pub(super) fn leader(&mut self, mut label: Label) -> Label {
        loop {
            // Two steps are nearly always enough, which makes the branch easy to predict.
            let ancestor = self.parents[self.parents[label as usize] as usize];
            self.parents[label as usize] = ancestor;
            if self.parents[ancestor as usize] == ancestor {
                return ancestor;
            }
            label = ancestor;
        }
    }

    /// Merges two members' sets, and returns the leader.
    #[inline]
    pub(super) fn join(&mut self, a: Label, b: Label) -> Label {
        let (a, b) = (self.leader(a), self.leader(b));
        self.parents[a.max(b) as usize] = a.min(b);
        self.joins += u64::from(a != b);
        a.min(b)
    }

    /// The number of sets.
    pub(super) fn count(&self) -> u64 {
        self.parents.len() as u64 - self.joins
    }
}
