//! The tile engine for Larger than Life rules, in which a cell's next state depends on the weighted
//! *sum* of the cells within a range of up to 500.
//!
//! The cells are stored in *patches* of 64x64, with a byte per cell. Only nonempty patches are
//! kept. Two ideas make a generation fast.
//!
//! **Sums come from running totals.** Adding up each neighborhood would take about (2r + 1)²
//! additions per cell at range r. But adjacent cells have nearly the same neighborhood, so each sum
//! can be found from the one before it. In one dimension, at range 2:
//!
//! ```text
//! cells        a b c d e f
//! sum for c    a+b+c+d+e
//! sum for d      b+c+d+e+f  =  (sum for c) - a + f
//! ```
//!
//! [`plan`] extends this to two dimensions. For a neighborhood with straight sides, the cost per
//! cell then does not depend on the range.
//!
//! **Only the cells near a change are stepped.** A cell can change only if a cell within its range
//! changed in the previous generation. So the engine keeps bounding boxes around the latest
//! changes, and a generation has three stages:
//!
//! 1. [`window`] grows those boxes by the range, and merges nearby ones into *target* rectangles. A
//!    target need not line up with the patches. A target together with the cells in its range is a
//!    *window*.
//! 2. A [`worker`] copies each window into a flat buffer, calls [`sums`] to find the target's next
//!    states, and lists the parts that changed. The patches are only read, so threads can share the
//!    windows.
//! 3. The changes are written to the patches, and their boxes are kept for the next generation.
//!
//! ```text
//! +-------------------------+
//! | window                  |   the cells that are read: the target, grown by the range
//! |   +-----------------+   |
//! |   | target          |   |   the cells that are stepped: the changes, grown by the range
//! |   |   +---------+   |   |
//! |   |   | changes |   |   |   the cells that changed in the previous generation
//! |   |   +---------+   |   |
//! |   +-----------------+   |
//! +-------------------------+
//! ```

mod patch;
mod pieces;
mod plan;
mod strips;
mod sums;
mod window;
mod worker;

use std::sync::{Arc, Mutex, PoisonError};

use patch::{BLOCKS, PATCH_BYTES, PATCHES, Patch, PatchMap, SIDE, TilingKey};
use plan::SumPlan;
use strips::{AlignedBuffer, RowView, STRIP, array_at};
use window::{MIN_PARALLEL_WORK, WindowPlanner, ZoneBoxes};
use worker::{GenerationInputs, PatchChange, WindowWorker, next_states_bytes, tasks};

use super::blocks::{BlockVisitor, StateTiles, tiles_near};
use super::{check_cell_in_range, check_loadable};
use crate::base::{
    Allowance, Bounds, Count, Meter, Point, Rect, Result, Work, bytes_per_entry, out_of_memory,
};
use crate::engine::kernel::{Isa, KernelJob, Lanes};
use crate::engine::{
    CellsInPlace, Goal, Stepper, Threads, for_each, instruction_set, lock_with_backoff,
};
use crate::pattern::CellTree;
use crate::pattern::states::{BYTES_PER_STATE_BLOCK, StateTree};
use crate::rule::{Grid, RangeRule, State};

/// The memory to allow for a patch: its cells, its map entry, and its share of the lists in
/// [`WindowPlanner`]. Those have entries per *zone*, a square that is at least as large as a patch.
const BYTES_PER_PATCH: u64 =
    PATCH_BYTES as u64 + bytes_per_entry::<(TilingKey, Patch)>() + WindowPlanner::BYTES_PER_ZONE;

/// The work of copying one 8x8 block into a patch while loading.
const LOAD_WORK_PER_BLOCK: Work = 100;

/// The work of finding the bounding box and population of one patch while loading.
const LOAD_WORK_PER_PATCH: Work = 500;

/// The fixed work of a call of [`Stepper::step`].
const WORK_PER_CALL: Work = 100;

/// The engine for Larger than Life rules.
pub(super) struct PatchEngine {
    patches: PatchMap,
    /// Boxes around the cells that changed in the last generation, or have been loaded or edited
    /// since.
    changed: ZoneBoxes,
    rule: Arc<RangeRule>,
    /// Whether even and odd generations follow different rules, as they can under B0 (births in
    /// empty space). A cell may then change even though nothing in its range has.
    alternates: bool,
    plan: SumPlan,
    grid: Grid,
    isa: Isa,
    threads: Threads,
    /// The number of threads. It is not queried until a window is large enough to divide among
    /// them.
    thread_count: Option<usize>,
    planner: WindowPlanner,
    /// A worker for each thread that has been used, and always at least one.
    workers: Vec<WindowWorker>,
    /// The next states of all windows, one window after another.
    next: AlignedBuffer,
}

impl PatchEngine {
    pub(super) fn load(
        cells: &StateTree,
        rule: &Arc<RangeRule>,
        grid: &Grid,
        threads: &Threads,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        check_loadable(cells, BYTES_PER_STATE_BLOCK, meter)?;
        let plan = SumPlan::new(rule, meter)?;
        let mut this = Self {
            patches: PatchMap::default(),
            changed: ZoneBoxes::new(plan.reach),
            rule: rule.clone(),
            alternates: rule.depends_on_parity(),
            grid: *grid,
            isa: instruction_set()?,
            threads: threads.clone(),
            thread_count: None,
            planner: WindowPlanner::new(plan.reach),
            plan,
            workers: vec![WindowWorker::default()],
            next: AlignedBuffer::default(),
        };
        // Copying reads whole strips of 32 cells, so the block needs spare bytes after it.
        let mut padded = [0; 64 + STRIP];
        for (at, block) in cells.blocks_in(Rect::ALL) {
            meter.spend(LOAD_WORK_PER_BLOCK)?;
            padded[..64].copy_from_slice(block);
            let rect = BLOCKS.rect([at.x, at.y]);
            let key = PATCHES.key(rect.left(), rect.top());
            this.add_patch(key, meter)?;
            if let Some(patch) = this.patches.get_mut(&key) {
                patch.write(rect, RowView { cells: &padded, pitch: 8 });
            }
        }
        for (&key, patch) in &mut this.patches {
            meter.spend(LOAD_WORK_PER_PATCH)?;
            patch.update_bounds_and_population(PATCHES.rect(key));
        }
        this.changed.reserve(this.patches.len())?;
        this.mark_all_changed();
        Ok(this)
    }

    /// Records every nonzero cell as changed, so that the next generation steps the whole pattern.
    fn mark_all_changed(&mut self) {
        for rect in self.patches.values().filter_map(|patch| patch.occupied) {
            self.changed.add(rect);
        }
    }

    /// Inserts an empty patch at `key` if there is none.
    #[inline]
    fn add_patch(&mut self, key: TilingKey, meter: &Meter<'_>) -> Result<()> {
        if !self.patches.contains_key(&key) {
            meter.require_memory(self.memory_with_snapshot(self.patches.len() + 1))?;
            self.patches.try_reserve(1).map_err(out_of_memory)?;
            self.patches.insert(key, Patch::empty().map_err(out_of_memory)?);
        }
        Ok(())
    }

    /// Returns the bytes that would be in use with `patches` patches and a snapshot of them (a copy
    /// of their cells as a tree). Memory for a snapshot is set aside in advance, so that one can
    /// always be taken.
    fn memory_with_snapshot(&self, patches: usize) -> u64 {
        const SNAPSHOT_BYTES_PER_PATCH: u64 = 8 * 8 * BYTES_PER_STATE_BLOCK;
        self.scratch_bytes() + patches as u64 * (BYTES_PER_PATCH + SNAPSHOT_BYTES_PER_PATCH)
    }

    /// Returns the bytes allocated for the plan and the working buffers.
    fn scratch_bytes(&self) -> u64 {
        self.plan.bytes()
            + self.next.bytes().len() as u64
            + self.workers.iter().map(WindowWorker::bytes).sum::<u64>()
    }

    /// Advances by one generation. `is_odd` says whether the current generation is odd. If this
    /// fails, no cell has changed.
    fn advance(
        &mut self,
        is_odd: bool,
        allowance: &Allowance,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        self.planner.plan(&self.changed, &self.patches, &self.grid, &self.plan, meter)?;
        if self.planner.windows.iter().any(|window| window.work(&self.plan) >= MIN_PARALLEL_WORK) {
            let thread_count =
                *self.thread_count.get_or_insert_with(|| self.threads.run(|count| count));
            self.planner.divide(thread_count, &self.patches, &self.grid, &self.plan);
        }
        self.step_windows(is_odd, allowance, meter)?;
        // Allocate everything before the first write, so that writing cannot fail.
        let mut change_count = 0;
        for worker in 0..self.workers.len() {
            change_count += self.workers[worker].changes.len();
            for change in 0..self.workers[worker].changes.len() {
                self.add_patch(self.workers[worker].changes[change].key, meter)?;
            }
        }
        let box_count = if self.alternates { self.patches.len() } else { change_count };
        self.changed.clear_for(box_count)?;
        self.isa.run(WriteJob(self));
        if self.alternates {
            self.mark_all_changed();
        }
        Ok(())
    }

    /// Runs the workers on the planner's windows. They store the next states in `next`, and list
    /// the changes. Several threads are used if there is enough work, but only as many as have
    /// buffers that fit under the memory cap.
    fn step_windows(
        &mut self,
        is_odd: bool,
        allowance: &Allowance,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let mut next_bytes = 0usize;
        let mut work = 0;
        let mut max_worker_bytes = 0;
        for window in &self.planner.windows {
            next_bytes = next_bytes.saturating_add(next_states_bytes(window));
            work += window.work(&self.plan);
            max_worker_bytes =
                max_worker_bytes.max(WindowWorker::max_bytes_for(window, &self.plan));
        }
        meter.spend(work)?;
        // The bytes that would be in use once `next` has grown, but before any worker's buffers
        // have.
        let base_bytes = self.memory_with_snapshot(self.patches.len())
            + AlignedBuffer::allocation_for(next_bytes)
                .saturating_sub(self.next.bytes().len() as u64);
        // The bytes that would be in use if `count` workers each took the largest window.
        let memory_with = |count: usize, workers: &[WindowWorker]| {
            let held = (0..count).map(|index| workers.get(index).map_or(0, WindowWorker::bytes));
            base_bytes + held.map(|held| max_worker_bytes.saturating_sub(held)).sum::<u64>()
        };
        meter.require_memory(memory_with(1, &self.workers))?;

        let Self { patches, rule, plan, grid, isa, threads, planner, workers, next, .. } = self;
        let inputs = GenerationInputs { rule, plan, grid, patches, isa: *isa, is_odd, allowance };
        let tasks = tasks(&planner.windows, next.at_least(next_bytes)?);
        for worker in &mut *workers {
            worker.changes.clear();
        }
        if work < MIN_PARALLEL_WORK || planner.windows.len() < 2 {
            return workers[0].step_all(&inputs, tasks);
        }
        let tasks = Mutex::new(tasks);
        let meter = &*meter;
        let outcome = Mutex::new(Ok(()));
        threads.run(|thread_count| {
            let fits = |&count: &usize| meter.has_memory_for(memory_with(count, workers));
            let max_workers = thread_count.min(planner.windows.len());
            let worker_count = (2..=max_workers).rev().find(fits).unwrap_or(1);
            workers.resize_with(worker_count.max(workers.len()), WindowWorker::default);
            for_each(&mut workers[..worker_count], &|worker| {
                let shared_queue = std::iter::from_fn(|| lock_with_backoff(&tasks).next());
                if let Err(error) = worker.step_all(&inputs, shared_queue) {
                    *lock_with_backoff(&outcome) = Err(error);
                }
            });
        });
        outcome.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A job that writes the workers' changes to the patches, and removes the patches that become
/// empty. Every patch that has a change must already exist.
struct WriteJob<'a>(&'a mut PatchEngine);

impl KernelJob for WriteJob<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let PatchEngine { patches, changed, workers, next, .. } = self.0;
        let changes = workers.iter().flat_map(|worker| &worker.changes);
        let mut has_emptied = false;
        for &PatchChange { key, rect, start, pitch } in changes.clone() {
            if let Some(patch) = patches.get_mut(&key) {
                patch.write(rect, RowView { cells: &next.bytes()[start..], pitch });
                patch.update_bounds_and_population(rect);
                has_emptied |= patch.population == 0;
            }
            changed.add(rect);
        }
        // Two windows may change one patch, so none is removed until all have been written.
        if has_emptied {
            for change in changes {
                if patches.get(&change.key).is_some_and(|patch| patch.population == 0) {
                    patches.remove(&change.key);
                }
            }
        }
    }
}

impl Stepper for PatchEngine {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        // This loop counts in a `u64` rather than using `step_toward`, because a generation can be
        // so fast that arithmetic on a `Count` would slow it noticeably.
        let wanted = goal.generations.saturating_u64();
        let pause_at = meter.spent() + goal.work;
        // No snapshot is taken here. The workers use this to check the deadline and the cancel
        // token.
        let allowance = meter.snapshot_allowance();
        let mut done = 0u64;
        meter.spend(WORK_PER_CALL)?;
        while done < wanted && (done == 0 || meter.spent() < pause_at) {
            if self.changed.is_empty() {
                // No cell will ever change again.
                return Ok(goal.generations.clone());
            }
            // `goal.odd` is the parity of the generation at which this call started.
            let is_odd = goal.odd != (done % 2 == 1);
            match self.advance(is_odd, &allowance, meter) {
                Ok(()) => done += 1,
                Err(error) if done == 0 => return Err(error),
                // Report the generations that were completed. The next call will hit the error
                // again.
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
        check_cell_in_range(cell)?;
        let key = PATCHES.key(cell.x, cell.y);
        self.changed.reserve(1)?;
        self.add_patch(key, meter)?;
        if let Some(patch) = self.patches.get_mut(&key) {
            patch.write(cell.into(), RowView { cells: &[state; STRIP], pitch: STRIP });
            patch.update_bounds_and_population(cell.into());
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
        Rect::bounding_box_of(self.patches.values().filter_map(|patch| patch.occupied))
            .map(Bounds::from)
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

impl StateTiles for PatchEngine {
    fn for_each_block_near(&self, rect: Rect, visit: &mut BlockVisitor<'_>) -> Result<()> {
        for (_, patch) in tiles_near(&self.patches, SIDE, rect) {
            let Some(part) = patch.occupied.and_then(|occupied| occupied.intersection(rect)) else {
                continue;
            };
            for ([x, y], _) in BLOCKS.parts(part) {
                // The top-left cell of block (0, 0) is (0, 1), because blocks are aligned as in
                // macrocell files.
                let rows = patch.rows_from(8 * x, 8 * y + 1);
                let block: [[State; 8]; 8] =
                    std::array::from_fn(|row| *array_at(rows.cells, row * rows.pitch));
                visit(Point::new(x, y), bytemuck::must_cast_ref(&block))?;
            }
        }
        Ok(())
    }
}
