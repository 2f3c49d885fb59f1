//! A union-find (disjoint-set) structure, used to find connected components, such as the clusters
//! of cells in a pattern.

use crate::base::error::{Result, out_of_memory};

/// Identifies a member of a [`UnionFind`]. Members are numbered from 0 in the order in which they
/// are added.
pub(crate) type Label = u32;

/// Disjoint sets of members. Each set is represented by its smallest member.
#[derive(Default)]
pub(crate) struct UnionFind {
    /// Each member's parent, which is a smaller member of its set, or itself if it is the smallest.
    parents: Vec<Label>,
    /// The number of times that two different sets were merged.
    merge_count: u64,
}

impl UnionFind {
    /// Creates `members` sets of one member each, labeled from 0 to `members - 1`.
    pub(crate) fn singletons(members: usize) -> Result<Self> {
        let mut sets = Self::default();
        sets.reserve(members)?;
        sets.parents.extend(0..members as Label);
        Ok(sets)
    }

    /// Reserves space for `more` additional members. Fails if memory or labels would run out.
    #[inline]
    pub(crate) fn reserve(&mut self, more: usize) -> Result<()> {
        Label::try_from(self.parents.len() + more).map_err(out_of_memory)?;
        self.parents.try_reserve(more).map_err(out_of_memory)
    }

    /// Adds a set with one new member, and returns its label. Call [`Self::reserve`] first.
    #[inline]
    pub(crate) fn add(&mut self) -> Label {
        let label = self.parents.len() as Label;
        self.parents.push(label);
        label
    }

    /// Returns the smallest member of the set that contains `label`.
    #[inline]
    pub(crate) fn find(&mut self, mut label: Label) -> Label {
        loop {
            // Go up to the grandparent. That is nearly always the smallest member already, which
            // makes the branch easy to predict.
            let ancestor = self.parents[self.parents[label as usize] as usize];
            self.parents[label as usize] = ancestor;
            if self.parents[ancestor as usize] == ancestor {
                return ancestor;
            }
            label = ancestor;
        }
    }

    /// Merges the sets that contain `a` and `b`, and returns the smallest member of the result.
    #[inline]
    pub(crate) fn union(&mut self, a: Label, b: Label) -> Label {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b) as usize] = a.min(b);
        self.merge_count += u64::from(a != b);
        a.min(b)
    }

    /// Numbers the sets from 0, in order of their smallest members. Returns the number of sets, and
    /// each member's set number.
    pub(crate) fn numbered(self) -> (usize, Vec<usize>) {
        let mut set_count = 0;
        let mut numbers = Vec::with_capacity(self.parents.len());
        // A parent is either a smaller member, which already has its number, or the member itself,
        // which starts a new set.
        for parent in self.parents {
            let known = numbers.get(parent as usize).copied();
            numbers.push(known.unwrap_or(set_count));
            set_count += usize::from(known.is_none());
        }
        (set_count, numbers)
    }

    /// Returns one list of `items` for each set. `items` has one item for each member, in label
    /// order.
    pub(crate) fn groups<T>(self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let (count, numbers) = self.numbered();
        group_by_number(count, &numbers, items)
    }

    pub(crate) fn member_count(&self) -> usize {
        self.parents.len()
    }

    /// Returns the number of sets.
    pub(crate) fn set_count(&self) -> u64 {
        self.parents.len() as u64 - self.merge_count
    }
}

/// Distributes `items` into `count` lists. Item `i` goes into the list `numbers[i]`.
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
