//! Detects when every part of a running pattern has repeated, which suggests that each part is an
//! object: a still life, an oscillator or a spaceship.
//!
//! The parts are *owners*: numbered sets of cells that evolve independently of one another (see
//! [`super::owners`]). The *baseline* is an earlier generation. An owner has *repeated* once its
//! cells have had the same shape as in the baseline, at any position. Shapes are compared by hash,
//! so a repeat is only a hint, which the caller must confirm.

use super::owners::{OwnedCells, OwnerTracker};
use crate::analysis::cell_list::Time;
use crate::base::{Point, group_by_number, hash_of};

/// An earlier generation to compare with, and a record of which owners have repeated since.
pub(super) struct Baseline {
    /// The time of the baseline generation.
    pub(super) time: Time,
    /// The cells of that generation, with their owners.
    owned: OwnedCells,
    /// For each owner, the hash of its shape in that generation, or 0 if it had no cells.
    shape_hashes: Vec<u64>,
    /// For each owner, whether it has yet to repeat.
    pub(super) yet_to_repeat: Vec<bool>,
}

impl Baseline {
    /// Takes the current cells of `tracker`, which is at `time`, as the baseline.
    pub(super) fn new(time: Time, tracker: &OwnerTracker) -> Self {
        let shape_hashes = shape_hashes(&tracker.now, tracker.owner_count);
        let yet_to_repeat = shape_hashes.iter().map(|&hash| hash != 0).collect();
        Self { time, owned: tracker.now.clone(), shape_hashes, yet_to_repeat }
    }

    /// Brings the baseline up to date after owners have merged. An owner that has absorbed another
    /// has a new shape, so it must repeat again.
    pub(super) fn follow_merges(&mut self, tracker: &mut OwnerTracker) {
        tracker.relabel(&mut self.owned);
        let merged = shape_hashes(&self.owned, tracker.owner_count);
        for ((yet_to_repeat, old), new) in
            self.yet_to_repeat.iter_mut().zip(&self.shape_hashes).zip(&merged)
        {
            *yet_to_repeat = *new != 0 && (*yet_to_repeat || old != new);
        }
        self.shape_hashes = merged;
    }

    /// Marks the owners that repeat in the current generation. Returns whether every owner has
    /// repeated at least once, not necessarily at the same time.
    pub(super) fn have_all_repeated(&mut self, tracker: &OwnerTracker) -> bool {
        let now = shape_hashes(&tracker.now, tracker.owner_count);
        for ((yet_to_repeat, then), now) in
            self.yet_to_repeat.iter_mut().zip(&self.shape_hashes).zip(now)
        {
            *yet_to_repeat &= *then != now;
        }
        !self.yet_to_repeat.contains(&true)
    }

    /// Adds new owners that are already known to repeat. `cells` are their cells in the baseline
    /// generation, each with its owner.
    pub(super) fn add(
        &mut self,
        cells: impl Iterator<Item = (Point, usize)>,
        tracker: &OwnerTracker,
    ) {
        self.owned.add(cells);
        self.shape_hashes = shape_hashes(&self.owned, tracker.owner_count);
        self.yet_to_repeat.resize(tracker.owner_count, false);
    }

    /// Returns each owner that had cells in the baseline generation, with those cells.
    pub(super) fn parts(&self) -> impl Iterator<Item = (usize, Vec<Point>)> {
        let parts = group_by_number(
            self.shape_hashes.len(),
            &self.owned.owners,
            self.owned.cells.iter().copied(),
        );
        parts.into_iter().enumerate().filter(|(_, cells)| !cells.is_empty())
    }
}

/// Returns, for each owner, a hash of its cells that ignores their position, or 0 if it has none.
fn shape_hashes(owned: &OwnedCells, owner_count: usize) -> Vec<u64> {
    let mut first_cells = vec![None; owner_count];
    let mut shape_hashes = vec![0u64; owner_count];
    for (cell, &owner) in owned.cells.iter().zip(&owned.owners) {
        let first: &mut Point = first_cells[owner].get_or_insert(*cell);
        // Setting the lowest bit keeps 0 free for an owner with no cells.
        shape_hashes[owner] =
            hash_of(&(shape_hashes[owner], cell.x - first.x, cell.y - first.y)) | 1;
    }
    shape_hashes
}
