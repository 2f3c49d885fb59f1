//! Union-find, which tells the connected parts of a pattern or a map.

use crate::base::error::{Result, out_of_memory};

/// Names a member of [`UnionFind`]. They are numbered from 0 as they are added.
pub(crate) type Label = u32;

/// Disjoint sets, each led by its least member.
#[derive(Default)]
pub(crate) struct UnionFind {
    parents: Vec<Label>,
    joins: u64,
}

impl UnionFind {
    /// So many sets of one member. Every number below `members` is then a [`Label`].
    pub(crate) fn apart(members: usize) -> Result<Self> {
        let mut sets = Self::default();
        sets.reserve(members)?;
        sets.parents.extend(0..members as Label);
        Ok(sets)
    }

    /// Makes sure that `more` members can be added.
    #[inline]
    pub(crate) fn reserve(&mut self, more: usize) -> Result<()> {
        Label::try_from(self.parents.len() + more).map_err(out_of_memory)?;
        self.parents.try_reserve(more).map_err(out_of_memory)
    }

    /// Adds a set of one member, for which room has been reserved.
    #[inline]
    pub(crate) fn add(&mut self) -> Label {
        let label = self.parents.len() as Label;
        self.parents.push(label);
        label
    }

    /// The least member of `label`'s set.
    #[inline]
    pub(crate) fn leader(&mut self, mut label: Label) -> Label {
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
    pub(crate) fn join(&mut self, a: Label, b: Label) -> Label {
        let (a, b) = (self.leader(a), self.leader(b));
        self.parents[a.max(b) as usize] = a.min(b);
        self.joins += u64::from(a != b);
        a.min(b)
    }

    /// The number of sets, and for each member its set's place among them.
    pub(crate) fn numbered(self) -> (usize, Vec<usize>) {
        let (mut sets, mut numbers) = (0, Vec::with_capacity(self.parents.len()));
        // A member points at a lesser one, which has been given its number already.
        for parent in self.parents {
            let known = numbers.get(parent as usize).copied();
            numbers.push(known.unwrap_or(sets));
            sets += usize::from(known.is_none());
        }
        (sets, numbers)
    }

    /// Sorts `items`, one for each member, into a list for each set.
    pub(crate) fn groups<T>(self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let (count, numbers) = self.numbered();
        group_by_number(count, &numbers, items)
    }

    pub(crate) fn member_count(&self) -> usize {
        self.parents.len()
    }

    /// The number of sets.
    pub(crate) fn count(&self) -> u64 {
        self.parents.len() as u64 - self.joins
    }
}

/// Sorts `items` into `count` lists, by the number that goes with each.
pub(crate) fn group_by_number<T>(
    count: usize,
    numbers: &[usize],
    items: impl IntoIterator<Item = T>,
) -> Vec<Vec<T>> {
    let mut lengths = vec![0; count];
    for &number in numbers {
        lengths[number] += 1;
    }
    let mut lists: Vec<Vec<T>> = lengths.into_iter().map(Vec::with_capacity).collect();
    for (&number, item) in numbers.iter().zip(items) {
        lists[number].push(item);
    }
    lists
}
