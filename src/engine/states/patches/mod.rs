//! Larger than Life, on *patches* of 64x64 cells with a byte to a cell.
//!
//! Only a cell that has a change in range can change. So a generation has three stages:
//!
//! 1. `window` covers those cells with rectangles, which need not follow the edges of the patches.
//! 2. A `worker` copies the cells around each rectangle, has `sums` find their next states, and lists what has
//!    changed. The patches are only read, so the rectangles are shared among threads.
//! 3. The changes are written to the patches.
//!
//! `plan` explains how a sum over any neighborhood costs little more than one over a small square.

mod patch;
mod pieces;
mod plan;
mod strips;
mod sums;
mod window;
mod worker;

use std::sync::{Arc, Mutex, PoisonError};

use patch::{BLOCKS, Key, PATCH_BYTES, PATCHES, Patch, PatchMap, SIDE};
use plan::Plan;
use strips::{Buffer, Rows, STRIP, array_at};
use window::{Boxes, LEAST_SHARED_WORK, Planner};
use worker::{Change, Generation, Worker, next_length, tasks};

use super::blocks::{BlockVisitor, StateTiles, tiles_near};
use super::{check_cell_listable, check_listable};
use crate::base::{
    Allowance, Bounds, Count, Meter, Point, Rect, Result, bytes_per_entry, out_of_memory,
};
use crate::engine::kernel::{Isa, Job, Lanes};
use crate::engine::{CellsInPlace, Goal, Stepper, Threads, for_each, instruction_set, lock_soon};
use crate::pattern::CellTree;
use crate::pattern::states::{BYTES_PER_STATE_BLOCK, StateTree};
use crate::rule::{Grid, RangeRule, State};

const BYTES_PER_PATCH: u64 =
    PATCH_BYTES as u64 + bytes_per_entry::<(Key, Patch)>() + Planner::BYTES_PER_ZONE;

pub(super) struct Patches {
    patches: PatchMap,
    /// Boxes around the cells that have changed since they were last stepped from.
    changed: Boxes,
    rule: Arc<RangeRule>,
    /// Whether the rule takes two steps by turns, so that a cell may change though nothing in its range has.
    alternates: bool,
    plan: Plan,
    grid: Grid,
    isa: Isa,
    threads: Threads,
    /// How many threads there are, once a generation has been long enough to ask.
    thread_count: Option<usize>,
    planner: Planner,
    /// There is always at least one.
    workers: Vec<Worker>,
    /// The next states of each window in turn.
    next: Buffer,
}

impl Patches {
    pub(super) fn load(
        cells: &StateTree,
        rule: &Arc<RangeRule>,
        grid: &Grid,
        threads: &Threads,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        check_listable(cells, BYTES_PER_STATE_BLOCK, meter)?;
        let plan = Plan::new(rule, meter)?;
        let mut this = Self {
            patches: PatchMap::default(),
            changed: Boxes::new(plan.reach),
            rule: rule.clone(),
            alternates: rule.alternates(),
            grid: *grid,
            isa: instruction_set()?,
            threads: threads.clone(),
            thread_count: None,
            planner: Planner::new(plan.reach),
            plan,
            workers: vec![Worker::default()],
            next: Buffer::default(),
        };
        let mut padded = [0; 64 + STRIP];
        for (place, block) in cells.blocks_in(Rect::ALL) {
            meter.spend(100)?;
            padded[..64].copy_from_slice(block);
            let rect = BLOCKS.rect([place.x, place.y]);
            let key = PATCHES.key(rect.left(), rect.top());
            this.add_patch(key, meter)?;
            if let Some(patch) = this.patches.get_mut(&key) {
                patch.write(rect, Rows { cells: &padded, pitch: 8 });
            }
        }
        for (&key, patch) in &mut this.patches {
            meter.spend(500)?;
            patch.measure(PATCHES.rect(key));
        }
        this.changed.reserve(this.patches.len())?;
        this.count_all_as_changed();
        Ok(this)
    }

    fn count_all_as_changed(&mut self) {
        for rect in self.patches.values().filter_map(|patch| patch.occupied) {
            self.changed.add(rect);
        }
    }

    /// Inserts an empty patch at `key` if there is none.
    #[inline]
    fn add_patch(&mut self, key: Key, meter: &Meter<'_>) -> Result<()> {
        if !self.patches.contains_key(&key) {
            meter.need_room_for(self.memory_with_snapshot(self.patches.len() + 1))?;
            self.patches.try_reserve(1).map_err(out_of_memory)?;
            self.patches.insert(key, Patch::empty().map_err(out_of_memory)?);
        }
        Ok(())
    }

    /// The bytes that would be in use with so many patches, and a snapshot of them.
    fn memory_with_snapshot(&self, patches: usize) -> u64 {
        self.scratch_bytes() + patches as u64 * (BYTES_PER_PATCH + 64 * BYTES_PER_STATE_BLOCK)
    }

    fn scratch_bytes(&self) -> u64 {
        self.plan.bytes()
            + self.next.bytes().len() as u64
            + self.workers.iter().map(Worker::bytes).sum::<u64>()
    }

    /// Advances by one generation, from one that `is_odd` or else even. If it fails, no cell has changed.
    fn advance(
        &mut self,
        is_odd: bool,
        allowance: &Allowance,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        self.planner.plan(&self.changed, &self.patches, &self.grid, &self.plan, meter)?;
        if self.planner.windows.iter().any(|it| it.work(&self.plan) >= LEAST_SHARED_WORK) {
            let count = *self.thread_count.get_or_insert_with(|| self.threads.run(|count| count));
            self.planner.divide(count, &self.patches, &self.grid, &self.plan);
        }
        self.step_windows(is_odd, allowance, meter)?;
        let mut changes = 0;
        for worker in 0..self.workers.len() {
            changes += self.workers[worker].changes.len();
            for change in 0..self.workers[worker].changes.len() {
                self.add_patch(self.workers[worker].changes[change].key, meter)?;
            }
        }
        self.changed.clear_for(if self.alternates { self.patches.len() } else { changes })?;
        self.isa.run(Writing(self));
        if self.alternates {
            self.count_all_as_changed();
        }
        Ok(())
    }

    /// Has the workers find the next states of the planner's windows, and the changes that those make.
    fn step_windows(
        &mut self,
        is_odd: bool,
        allowance: &Allowance,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let mut length = 0usize;
        let mut work = 0;
        let mut worker_bytes = 0;
        for window in &self.planner.windows {
            length = length.saturating_add(next_length(window));
            work += window.work(&self.plan);
            worker_bytes = worker_bytes.max(Worker::room_for(window, &self.plan));
        }
        meter.spend(work)?;
        let without_workers = self.memory_with_snapshot(self.patches.len())
            + Buffer::room_for(length).saturating_sub(self.next.bytes().len() as u64);
        // The bytes that would be in use if so many workers each took the largest window.
        let memory_with = |count: usize, workers: &[Worker]| {
            let held = (0..count).map(|index| workers.get(index).map_or(0, Worker::bytes));
            without_workers + held.map(|held| worker_bytes.saturating_sub(held)).sum::<u64>()
        };
        meter.need_room_for(memory_with(1, &self.workers))?;

        let Self { patches, rule, plan, grid, isa, threads, planner, workers, next, .. } = self;
        let generation = Generation { rule, plan, grid, patches, isa: *isa, is_odd, allowance };
        let tasks = tasks(&planner.windows, next.at_least(length)?);
        for worker in &mut *workers {
            worker.changes.clear();
        }
        if work < LEAST_SHARED_WORK || planner.windows.len() < 2 {
            return workers[0].step_all(&generation, tasks);
        }
        let (tasks, meter) = (Mutex::new(tasks), &*meter);
        let outcome = Mutex::new(Ok(()));
        threads.run(|count| {
            let fits = |&count: &usize| meter.has_room_for(memory_with(count, workers));
            let count = (2..=count.min(planner.windows.len())).rev().find(fits).unwrap_or(1);
            workers.resize_with(count.max(workers.len()), Worker::default);
            for_each(&mut workers[..count], &|worker| {
                let mine = std::iter::from_fn(|| lock_soon(&tasks).next());
                if let Err(error) = worker.step_all(&generation, mine) {
                    *lock_soon(&outcome) = Err(error);
                }
            });
        });
        outcome.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Writes the workers' changes to the patches, all of which exist.
struct Writing<'a>(&'a mut Patches);

impl Job for Writing<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Patches { patches, changed, workers, next, .. } = self.0;
        let changes = workers.iter().flat_map(|worker| &worker.changes);
        let mut has_emptied = false;
        for &Change { key, rect, start, pitch } in changes.clone() {
            if let Some(patch) = patches.get_mut(&key) {
                patch.write(rect, Rows { cells: &next.bytes()[start..], pitch });
                patch.measure(rect);
                has_emptied |= patch.population == 0;
            }
            changed.add(rect);
        }
        // Two windows may change one patch, so none is removed until all have been written.
        for change in changes.take_while(|_| has_emptied) {
            if patches.get(&change.key).is_some_and(|patch| patch.population == 0) {
                patches.remove(&change.key);
            }
        }
    }
}

impl Stepper for Patches {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        // A generation can be so quick that counting it in a `Count` would show.
        let (wanted, pause_at) = (goal.generations.saturating_u64(), meter.spent() + goal.work);
        let allowance = meter.snapshot_allowance();
        let mut done = 0u64;
        meter.spend(100)?;
        while done < wanted && (done == 0 || meter.spent() < pause_at) {
            if self.changed.is_empty() {
                return Ok(goal.generations.clone());
            }
            match self.advance(goal.odd != (done % 2 == 1), &allowance, meter) {
                Ok(()) => done += 1,
                Err(error) if done == 0 => return Err(error),
                // The generations that were made must be reported. The next call meets the error again.
                Err(_) => break,
            }
        }
        Ok(done.into())
    }

    fn state(&self, cell: Point) -> State {
        let patch = self.patches.get(&PATCHES.key(cell.x, cell.y));
        patch.map_or(0, |patch| patch.rows_from(cell.x, cell.y).cells[0])
    }

    fn set(&mut self, cell: Point, state: State, meter: &Meter<'_>) -> Result<()> {
        if self.state(cell) == state {
            return Ok(());
        }
        check_cell_listable(cell)?;
        let key = PATCHES.key(cell.x, cell.y);
        self.changed.reserve(1)?;
        self.add_patch(key, meter)?;
        if let Some(patch) = self.patches.get_mut(&key) {
            patch.write(cell.into(), Rows { cells: &[state; STRIP], pitch: STRIP });
            patch.measure(cell.into());
            if patch.population == 0 {
                self.patches.remove(&key);
            }
        }
        self.changed.add(cell.into());
        Ok(())
    }

    fn population(&self) -> Count {
        self.patches.values().map(|patch| u64::from(patch.population)).sum::<u64>().into()
    }

    fn bounds(&self) -> Option<Bounds> {
        Rect::around(self.patches.values().filter_map(|patch| patch.occupied)).map(Bounds::from)
    }

    fn tiles(&self) -> f64 {
        self.patches.len() as f64
    }

    fn to_tree(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        self.tree_near(within, meter)
    }

    fn cells_in_place(&self) -> Option<CellsInPlace<'_>> {
        Some(CellsInPlace::StateTiles(self))
    }

    fn memory(&self) -> u64 {
        self.scratch_bytes() + self.patches.len() as u64 * BYTES_PER_PATCH
    }
}

impl StateTiles for Patches {
    fn for_each_block_near(&self, rect: Rect, visit: &mut BlockVisitor<'_>) -> Result<()> {
        for (_, patch) in tiles_near(&self.patches, SIDE, rect) {
            let part = patch.occupied.and_then(|occupied| occupied.intersection(rect));
            for ([x, y], _) in part.into_iter().flat_map(|part| BLOCKS.parts(part)) {
                let rows = patch.rows_from(8 * x, 8 * y + 1);
                let block: [[State; 8]; 8] =
                    std::array::from_fn(|row| *array_at(rows.cells, row * rows.pitch));
                visit(Point::new(x, y), bytemuck::must_cast_ref(&block))?;
            }
        }
        Ok(())
    }
}
