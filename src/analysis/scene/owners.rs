//! Divides a pattern into parts that evolve independently, by running it with a label on each cell.
//!
//! The label is called the cell's *owner*. At the start, each *island* (a set of cells that touch)
//! has an owner of its own. A newborn cell gets the owner whose cells alone would have caused the
//! birth. Owners merge when their cells touch, or when a cell's next state differs from what the
//! owners would produce separately. So a pulsar ends up with one owner, and a bi-block (two blocks,
//! one cell apart) keeps two.
//!
//! A run is limited by a *quota*: the number of cells that it may step, summed over generations.

use super::effort::EffortTracker;
use crate::analysis::cell_list::{RuleSchedule, TOUCHING_REACH, Time, scan};
use crate::base::{
    HashMap, Label, Meter, Point, Result, UnionFind, cluster_cells, group_by_number,
};
use crate::rule::{CENTER, Neighborhood, TwoStateTable};

/// The memory for each cell, which is four pairs of a cell and its owner: one for the current
/// generation, two for the next (which may be larger), and one for a copy that the caller keeps.
const BYTES_PER_CELL: u64 = 4 * size_of::<(Point, usize)>() as u64;

/// Cells in reading order, and the owner of each.
#[derive(Clone, Default)]
pub(super) struct OwnedCells {
    pub(super) cells: Vec<Point>,
    pub(super) owners: Vec<usize>,
}

/// A 3x3 neighborhood that contains cells of more than one owner.
struct SharedNeighborhood {
    /// Each owner, with the bits of the neighborhood that are its cells.
    parts: Vec<(usize, Neighborhood)>,
    /// The index of the center cell in the next generation's list, if it will be alive.
    index: Option<usize>,
}

impl OwnedCells {
    /// Adds `more` cells, each with its owner. None of them may be in the list already.
    pub(super) fn add(&mut self, more: impl Iterator<Item = (Point, usize)>) {
        let mut all = Vec::from_iter(self.cells.drain(..).zip(self.owners.drain(..)).chain(more));
        all.sort();
        (self.cells, self.owners) = all.into_iter().unzip();
    }
}

/// Steps a pattern, and tracks the owner of each cell.
pub(super) struct OwnerTracker {
    /// The current generation.
    pub(super) now: OwnedCells,
    /// Every owner is a number below this, including those that have merged into others.
    pub(super) owner_count: usize,
    /// The sets of owners that have merged. Each set goes by its lowest number.
    merged: UnionFind,
}

impl OwnerTracker {
    /// Starts from `cells`, which are in reading order, with one owner for each island.
    pub(super) fn new(cells: Vec<Point>, meter: &mut Meter) -> Result<Self> {
        let (owner_count, owners) = cluster_cells(&cells, TOUCHING_REACH, meter)?.numbered();
        Ok(Self {
            now: OwnedCells { cells, owners },
            owner_count,
            merged: UnionFind::singletons(owner_count)?,
        })
    }

    /// Starts with `owner_count` owners and no cells. The caller adds the cells.
    pub(super) fn with_owners(owner_count: usize) -> Result<Self> {
        Ok(Self {
            now: OwnedCells::default(),
            owner_count,
            merged: UnionFind::singletons(owner_count)?,
        })
    }

    /// Adds an owner that has no cells yet, and returns its number.
    pub(super) fn add_owner(&mut self) -> Result<usize> {
        self.merged.reserve(1)?;
        self.owner_count += 1;
        Ok(self.merged.add() as usize)
    }

    /// Relabels the cells of `owned` whose owners have since merged into others.
    pub(super) fn relabel(&mut self, owned: &mut OwnedCells) {
        for owner in &mut owned.owners {
            *owner = self.leader(*owner);
        }
    }

    /// Advances one generation. Returns whether any owners merged.
    pub(super) fn step(&mut self, table: &TwoStateTable, meter: &mut Meter) -> Result<bool> {
        let OwnedCells { cells, owners } = &self.now;
        let capacity = cells.len() + cells.len() / 4;
        meter.require_memory(cells.len() as u64 * BYTES_PER_CELL)?;
        let mut next = OwnedCells {
            cells: Vec::with_capacity(capacity),
            owners: Vec::with_capacity(capacity),
        };
        let mut shared = Vec::new();
        scan(cells, meter, |cell, neighborhood, ends| {
            let lives = table.next_state(neighborhood);
            // A single live cell that produces nothing here cannot involve two owners.
            if !lives && neighborhood.is_power_of_two() {
                return;
            }
            let mut parts = owners_in_neighborhood(neighborhood, ends, owners);
            // A neighborhood with no live cells has no owner.
            let Some((owner, _)) = parts.clone().next() else { return };
            if parts.clone().any(|(other, _)| other != owner) {
                let index = lives.then_some(next.cells.len());
                shared.push(SharedNeighborhood { parts: parts.by_ref().collect(), index });
            }
            // In a shared neighborhood this owner is provisional, and is corrected below.
            if lives {
                next.cells.push(cell);
                next.owners.push(owner);
            }
        })?;
        // Handle neighborhoods with fewer owners first. With two owners, there is no choice of
        // which pair to merge. That merge may then leave nothing to merge in a neighborhood with
        // more owners.
        for neighborhood in &mut shared {
            self.regroup(&mut neighborhood.parts);
        }
        shared.sort_by_key(|shared| shared.parts.len());
        let mut any_merged = false;
        for SharedNeighborhood { mut parts, index } in shared {
            any_merged |= self.reconcile(&mut parts, table);
            // A newborn cell goes to the owner whose cells alone cause the birth.
            let parent = parts.iter().find(|&&(_, cells)| table.next_state(cells));
            if let (Some(index), Some(&(owner, _))) = (index, parent) {
                next.owners[index] = owner;
            }
        }
        if any_merged {
            self.relabel(&mut next);
        }
        self.now = next;
        Ok(any_merged)
    }

    /// Returns the number that `owner` goes by after all the merges so far.
    fn leader(&mut self, owner: usize) -> usize {
        self.merged.find(owner as Label) as usize
    }

    fn merge(&mut self, a: usize, b: usize) {
        self.merged.union(a as Label, b as Label);
    }

    /// Combines the `parts` of a neighborhood that have the same owner, taking merges into account.
    fn regroup(&mut self, parts: &mut Vec<(usize, Neighborhood)>) {
        for (owner, _) in parts.iter_mut() {
            *owner = self.leader(*owner);
        }
        parts.sort_unstable();
        parts.dedup_by(|(later_owner, later_cells), (kept_owner, kept_cells)| {
            let is_same_owner = later_owner == kept_owner;
            *kept_cells |= if is_same_owner { *later_cells } else { 0 };
            is_same_owner
        });
    }

    /// Merges owners in one neighborhood if they are not independent there. Returns whether it did.
    ///
    /// The owners are independent if the center is dead (a live center would touch the cells of
    /// another owner), and they cause as many births there separately as together. If merging one
    /// pair makes them independent, only that pair is merged. Otherwise all of them are.
    fn reconcile(&mut self, parts: &mut Vec<(usize, Neighborhood)>, table: &TwoStateTable) -> bool {
        self.regroup(parts);
        let whole = parts.iter().fold(0, |whole, (_, cells)| whole | cells);
        let births = |cells| usize::from(table.next_state(cells));
        let separate_births: usize = parts.iter().map(|&(_, cells)| births(cells)).sum();
        let is_center_dead = whole & CENTER == 0;
        if parts.len() == 1 || (is_center_dead && separate_births == births(whole)) {
            return false;
        }
        let mut pairs = (0..parts.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let pair_to_merge = pairs.find(|&(a, b)| {
            let ((_, cells_a), (_, cells_b)) = (parts[a], parts[b]);
            is_center_dead && {
                let births_by_others = separate_births - births(cells_a) - births(cells_b);
                births_by_others + births(cells_a | cells_b) == births(whole)
            }
        });
        match pair_to_merge {
            Some((a, b)) => {
                let ((owner_a, _), (owner_b, _)) = (parts[a], parts[b]);
                self.merge(owner_a, owner_b);
            }
            None => {
                let (first_owner, _) = parts[0];
                for &(owner, _) in parts.iter() {
                    self.merge(first_owner, owner);
                }
            }
        }
        self.regroup(parts);
        true
    }
}

/// Returns the cells at `times.start`, divided into parts that stay independent throughout `times`.
/// If the quota runs out first, the parts are independent only as far as they were run.
///
/// `cells` are the pattern at `start`, which may be earlier than `times`. That lead-in keeps a
/// spark (a few cells that soon die) in the same part as the object that gives it off.
pub(crate) fn independent_parts(
    cells: Vec<Point>,
    start: Time,
    times: std::ops::Range<Time>,
    schedule: &RuleSchedule,
    effort: &mut EffortTracker,
) -> Result<Vec<Vec<Point>>> {
    let mut tracker = OwnerTracker::new(cells, &mut effort.meter)?;
    let mut at_first_time = OwnedCells::default();
    for time in start..times.end {
        if time == times.start {
            at_first_time = tracker.now.clone();
        }
        if time > times.start && effort.is_quota_spent() {
            break;
        }
        effort.charge_cells(tracker.now.cells.len())?;
        tracker.step(schedule.table(time), &mut effort.meter)?;
    }
    tracker.relabel(&mut at_first_time);
    let mut parts =
        group_by_number(tracker.owner_count, &at_first_time.owners, at_first_time.cells);
    parts.retain(|cells| !cells.is_empty());
    Ok(parts)
}

/// Divides `cells` as [`independent_parts`] does, and returns for each part its population at each
/// of the `times`. Returns no parts if the quota runs out.
pub(crate) fn populations_by_part(
    cells: Vec<Point>,
    start: Time,
    times: std::ops::Range<Time>,
    schedule: &RuleSchedule,
    effort: &mut EffortTracker,
) -> Result<Vec<Vec<i64>>> {
    let mut tracker = OwnerTracker::new(cells, &mut effort.meter)?;
    // One row for each of the times, with the population of each owner.
    let mut rows = Vec::new();
    for time in start..times.end {
        if times.contains(&time) {
            effort.charge_memory(tracker.owner_count * size_of::<u32>())?;
            let mut row = vec![0u32; tracker.owner_count];
            for &owner in &tracker.now.owners {
                row[owner] += 1;
            }
            rows.push(row);
        }
        effort.charge_cells(tracker.now.cells.len())?;
        if effort.is_quota_spent() {
            return Ok(Vec::new());
        }
        tracker.step(schedule.table(time), &mut effort.meter)?;
    }
    // Add up the owners that have merged into one part.
    let mut parts: HashMap<usize, Vec<i64>> = HashMap::default();
    for owner in 0..tracker.owner_count {
        let part = parts.entry(tracker.leader(owner)).or_insert_with(|| vec![0; rows.len()]);
        for (population, row) in part.iter_mut().zip(&rows) {
            *population += i64::from(row[owner]);
        }
    }
    Ok(parts.into_values().collect())
}

/// Returns the owner and the neighborhood bit of each live cell in `neighborhood`. `ends` comes
/// from [`scan`]: for each row of the neighborhood, it has the list index just past that row's last
/// live cell.
#[inline]
fn owners_in_neighborhood(
    mut neighborhood: Neighborhood,
    mut ends: [usize; 3],
    owners: &[usize],
) -> impl Iterator<Item = (usize, Neighborhood)> + Clone {
    std::iter::from_fn(move || {
        // Take the lowest set bit. Low bits are the cells that come last in the list, so each row
        // is read backward from its end.
        let bit = std::num::NonZero::new(neighborhood)?.trailing_zeros();
        neighborhood &= neighborhood - 1;
        let row_from_top = 2 - bit as usize / 3;
        let end = &mut ends[row_from_top];
        *end -= 1;
        Some((owners[*end], 1 << bit))
    })
}
