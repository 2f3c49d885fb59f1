//! Tells which cells belong together, by running them with an owner for each.
//!
//! Every island starts as its own owner, and a cell that is born goes to the owner that would have
//! made it alone. Owners merge when their cells touch, or when a cell fares differently from how
//! they would have left it apart. So a pulsar becomes one owner and a bi-block stays two.

use super::effort::Effort;
use crate::analysis::cell_list::{RuleSchedule, Time, scan};
use crate::base::{HashMap, Label, Meter, Point, Result, UnionFind, connect, group_by_number};
use crate::rule::{CENTER, Neighborhood, RuleTable};

/// A cell and its owner, in this generation, in a next that may be larger, and in one that is kept.
const BYTES_PER_CELL: u64 = 4 * size_of::<(Point, usize)>() as u64;

/// Cells in reading order, and the owner of each.
#[derive(Clone, Default)]
pub(super) struct Owned {
    pub(super) cells: Vec<Point>,
    pub(super) owners: Vec<usize>,
}

/// A neighborhood with cells of several owners.
struct Shared {
    /// Each owner and its cells.
    parts: Vec<(usize, Neighborhood)>,
    /// Where the center is in the next generation's list, if it lives.
    index: Option<usize>,
}

impl Owned {
    /// Adds cells that none of these is, with their owners.
    pub(super) fn add(&mut self, more: impl Iterator<Item = (Point, usize)>) {
        let mut all = Vec::from_iter(self.cells.drain(..).zip(self.owners.drain(..)).chain(more));
        all.sort();
        (self.cells, self.owners) = all.into_iter().unzip();
    }
}

pub(super) struct Ownership {
    pub(super) now: Owned,
    /// Owners are numbers below this.
    pub(super) owner_count: usize,
    merged: UnionFind,
}

impl Ownership {
    pub(super) fn new(cells: Vec<Point>, meter: &mut Meter) -> Result<Self> {
        let (owner_count, owners) = connect(&cells, 1, meter)?.numbered();
        Ok(Self {
            now: Owned { cells, owners },
            owner_count,
            merged: UnionFind::apart(owner_count)?,
        })
    }

    /// With no cells yet, and so many owners for them.
    pub(super) fn among(owner_count: usize) -> Result<Self> {
        Ok(Self { now: Owned::default(), owner_count, merged: UnionFind::apart(owner_count)? })
    }

    /// Returns the new owner.
    pub(super) fn add_owner(&mut self) -> Result<usize> {
        self.merged.reserve(1)?;
        self.owner_count += 1;
        Ok(self.merged.add() as usize)
    }

    /// Renames the owners that have merged into others.
    pub(super) fn update(&mut self, owned: &mut Owned) {
        owned.owners.iter_mut().for_each(|owner| *owner = self.leader(*owner));
    }

    /// Takes one step, and says whether any owners merged.
    pub(super) fn step(&mut self, table: &RuleTable, meter: &mut Meter) -> Result<bool> {
        let Owned { cells, owners } = &self.now;
        let room = cells.len() + cells.len() / 4;
        meter.need_room_for(cells.len() as u64 * BYTES_PER_CELL)?;
        let mut next = Owned { cells: Vec::with_capacity(room), owners: Vec::with_capacity(room) };
        let mut shared = Vec::new();
        scan(cells, meter, |cell, neighborhood, ends| {
            let lives = table.next_state(neighborhood);
            if !lives && neighborhood.is_power_of_two() {
                return;
            }
            let mut parts = parts(neighborhood, ends, owners);
            let Some((owner, _)) = parts.clone().next() else { return };
            if parts.clone().any(|(other, _)| other != owner) {
                let index = lives.then_some(next.cells.len());
                shared.push(Shared { parts: parts.by_ref().collect(), index });
            }
            if lives {
                next.cells.push(cell);
                next.owners.push(owner);
            }
        })?;
        // Where only two owners meet there is no choice in whom to merge, so those go first.
        shared.iter_mut().for_each(|shared| self.regroup(&mut shared.parts));
        shared.sort_by_key(|shared| shared.parts.len());
        let mut any_merged = false;
        for Shared { mut parts, index } in shared {
            any_merged |= self.reconcile(&mut parts, table);
            let maker = parts.iter().find(|&&(_, cells)| table.next_state(cells));
            if let (Some(index), Some(&(owner, _))) = (index, maker) {
                next.owners[index] = owner;
            }
        }
        if any_merged {
            self.update(&mut next);
        }
        self.now = next;
        Ok(any_merged)
    }

    fn leader(&mut self, owner: usize) -> usize {
        self.merged.leader(owner as Label) as usize
    }

    fn merge(&mut self, a: usize, b: usize) {
        self.merged.join(a as Label, b as Label);
    }

    /// Leaves one part for each owner.
    fn regroup(&mut self, parts: &mut Vec<(usize, Neighborhood)>) {
        parts.iter_mut().for_each(|(owner, _)| *owner = self.leader(*owner));
        parts.sort_unstable();
        parts.dedup_by(|later, kept| {
            kept.1 |= if later.0 == kept.0 { later.1 } else { 0 };
            later.0 == kept.0
        });
    }

    /// Merges two of the owners if that explains the center's fate, or else all of them. Says
    /// whether there was any need.
    fn reconcile(&mut self, parts: &mut Vec<(usize, Neighborhood)>, table: &RuleTable) -> bool {
        self.regroup(parts);
        let whole = parts.iter().fold(0, |whole, part| whole | part.1);
        let makes = |cells| usize::from(table.next_state(cells));
        let makers: usize = parts.iter().map(|part| makes(part.1)).sum();
        let are_apart = whole & CENTER == 0;
        if parts.len() == 1 || (are_apart && makers == makes(whole)) {
            return false;
        }
        let mut pairs = (0..parts.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let pair = pairs.find(|&(a, b)| {
            let (a, b) = (parts[a].1, parts[b].1);
            are_apart && makers - makes(a) - makes(b) + makes(a | b) == makes(whole)
        });
        match pair {
            Some((a, b)) => self.merge(parts[a].0, parts[b].0),
            None => parts.iter().for_each(|part| self.merge(parts[0].0, part.0)),
        }
        self.regroup(parts);
        true
    }
}

/// Runs `cells`, the pattern at `start`, until `times` begin, and divides them into the parts that leave
/// each other alone through those, or until the effort is spent. A spark that is made in the meantime stays with its maker.
pub(crate) fn owners_within(
    cells: Vec<Point>,
    start: Time,
    times: std::ops::Range<Time>,
    schedule: &RuleSchedule,
    effort: &mut Effort,
) -> Result<Vec<Vec<Point>>> {
    let mut ownership = Ownership::new(cells, &mut effort.meter)?;
    let mut first = Owned::default();
    for time in start..times.end {
        if time == times.start {
            first = ownership.now.clone();
        }
        if time > times.start && effort.is_spent() {
            break;
        }
        effort.spend(ownership.now.cells.len())?;
        ownership.step(schedule.table(time), &mut effort.meter)?;
    }
    ownership.update(&mut first);
    let mut parts = group_by_number(ownership.owner_count, &first.owners, first.cells);
    parts.retain(|cells| !cells.is_empty());
    Ok(parts)
}

/// As [`owners_within`], but gives each part's population at each of the `times`; or nothing, if the effort is spent.
pub(crate) fn populations_by_owner(
    cells: Vec<Point>,
    start: Time,
    times: std::ops::Range<Time>,
    schedule: &RuleSchedule,
    effort: &mut Effort,
) -> Result<Vec<Vec<i64>>> {
    let (mut ownership, mut rows) = (Ownership::new(cells, &mut effort.meter)?, Vec::new());
    for time in start..times.end {
        if times.contains(&time) {
            effort.keep(ownership.owner_count * size_of::<u32>())?;
            let mut row = vec![0u32; ownership.owner_count];
            ownership.now.owners.iter().for_each(|&owner| row[owner] += 1);
            rows.push(row);
        }
        effort.spend(ownership.now.cells.len())?;
        if effort.is_spent() {
            return Ok(Vec::new());
        }
        ownership.step(schedule.table(time), &mut effort.meter)?;
    }
    let mut parts: HashMap<usize, Vec<i64>> = HashMap::default();
    for owner in 0..ownership.owner_count {
        let part = parts.entry(ownership.leader(owner)).or_insert_with(|| vec![0; rows.len()]);
        part.iter_mut().zip(&rows).for_each(|(cells, row)| *cells += i64::from(row[owner]));
    }
    Ok(parts.into_values().collect())
}

/// The owner and the bit of each cell in a neighborhood that [`scan`] found.
#[inline]
fn parts(
    mut neighborhood: Neighborhood,
    mut ends: [usize; 3],
    owners: &[usize],
) -> impl Iterator<Item = (usize, Neighborhood)> + Clone {
    std::iter::from_fn(move || {
        // Low bits are the cells that come last in the list.
        let bit = std::num::NonZero::new(neighborhood)?.trailing_zeros();
        neighborhood &= neighborhood - 1;
        let end = &mut ends[2 - bit as usize / 3];
        *end -= 1;
        Some((owners[*end], 1 << bit))
    })
}
