//! A generation to compare with, and which owners have yet to look as they did in it.

use super::owners::{Owned, Ownership};
use crate::analysis::cell_list::Time;
use crate::base::{Point, group_by_number, hash_of};

pub(super) struct Baseline {
    pub(super) time: Time,
    owned: Owned,
    prints: Vec<u64>,
    pub(super) awaited: Vec<bool>,
}

impl Baseline {
    pub(super) fn new(time: Time, ownership: &Ownership) -> Self {
        let prints = prints(&ownership.now, ownership.owner_count);
        let awaited = prints.iter().map(|&print| print != 0).collect();
        Self { time, owned: ownership.now.clone(), prints, awaited }
    }

    /// Awaits afresh each owner that has taken in another.
    pub(super) fn follow_merges(&mut self, ownership: &mut Ownership) {
        ownership.update(&mut self.owned);
        let merged = prints(&self.owned, ownership.owner_count);
        for ((awaited, old), new) in self.awaited.iter_mut().zip(&self.prints).zip(&merged) {
            *awaited = *new != 0 && (*awaited || old != new);
        }
        self.prints = merged;
    }

    /// Notes the owners that are back, and says whether all have been.
    pub(super) fn all_are_back(&mut self, ownership: &Ownership) -> bool {
        let now = prints(&ownership.now, ownership.owner_count);
        for ((awaited, then), now) in self.awaited.iter_mut().zip(&self.prints).zip(now) {
            *awaited &= *then != now;
        }
        !self.awaited.contains(&true)
    }

    /// Takes in new owners that are known to come back, by the cells that they had then.
    pub(super) fn add(
        &mut self,
        cells: impl Iterator<Item = (Point, usize)>,
        ownership: &Ownership,
    ) {
        self.owned.add(cells);
        self.prints = prints(&self.owned, ownership.owner_count);
        self.awaited.resize(ownership.owner_count, false);
    }

    /// Each owner that had any cells, and those.
    pub(super) fn parts(&self) -> impl Iterator<Item = (usize, Vec<Point>)> {
        let parts = group_by_number(
            self.prints.len(),
            &self.owned.owners,
            self.owned.cells.iter().copied(),
        );
        parts.into_iter().enumerate().filter(|(_, cells)| !cells.is_empty())
    }
}

/// For each owner, a hash of its cells that ignores where they are, or 0 if it has none.
fn prints(owned: &Owned, owner_count: usize) -> Vec<u64> {
    let (mut firsts, mut prints) = (vec![None; owner_count], vec![0u64; owner_count]);
    for (cell, &owner) in owned.cells.iter().zip(&owned.owners) {
        let first: &mut Point = firsts[owner].get_or_insert(*cell);
        prints[owner] = hash_of(&(prints[owner], cell.x - first.x, cell.y - first.y)) | 1;
    }
    prints
}
