//! Steps windows for the Larger than Life engine. Each thread has its own worker.
//!
//! A *window* is a *target* rectangle to step, together with the cells within range of it. A worker
//! copies those cells from the *patches* (the stored squares of 64x64 cells), finds the target's
//! next states, and lists what changed. It never writes to the patches.
//!
//! A cell's next state depends on a *sum* over its neighborhood, to which each neighbor adds the
//! *weight* of its state. A [`SumPlan`] says how to compute the sums. Each stage of the work is a
//! [`KernelJob`], so that it is compiled for each instruction set.

use super::patch::{PATCHES, PatchMap, TilingKey};
use super::pieces::{moved, pieces};
use super::plan::{StateWeights, SumPlan};
use super::strips::{AlignedBuffer, RowView, STRIP, compare, copy};
use super::sums::{self, SumJob};
use super::window::StepWindow;
use crate::base::{Allowance, POLL_INTERVAL_WORK, Point, Rect, Result, out_of_memory};
use crate::engine::kernel::{Isa, KernelJob, Lanes};
use crate::rule::{Grid, RangeRule, State};

/// The read-only data that all workers share during a generation.
pub(super) struct GenerationInputs<'a> {
    pub(super) rule: &'a RangeRule,
    pub(super) plan: &'a SumPlan,
    pub(super) grid: &'a Grid,
    pub(super) patches: &'a PatchMap,
    pub(super) isa: Isa,
    /// Whether the current generation is odd, which matters under B0 (births in empty space).
    pub(super) is_odd: bool,
    /// Lets a worker check for a timeout or a cancellation.
    pub(super) allowance: &'a Allowance,
}

/// The changes that one window makes to one patch.
pub(super) struct PatchChange {
    pub(super) key: TilingKey,
    /// The bounding box of the changed cells.
    pub(super) rect: Rect,
    /// The index of the top-left cell of `rect` in the buffer of all windows' next states.
    pub(super) start: usize,
    /// The distance from one row to the next in that buffer.
    pub(super) pitch: usize,
}

/// A window to step, and the slice that receives its next states.
pub(super) struct WindowTask<'a> {
    pub(super) window: &'a StepWindow,
    /// Space for the rows of the target, plus [`STRIP`] cells of padding.
    pub(super) next: &'a mut [State],
    /// The index at which `next` starts in the buffer of all windows' next states.
    pub(super) start: usize,
}

/// One thread's reusable buffers, and the changes that it has found.
#[derive(Default)]
pub(super) struct WindowWorker {
    /// A flat copy of the window's cells.
    states: AlignedBuffer,
    /// The weight of each cell in `states`. Unused if each state is its own weight.
    weights: AlignedBuffer,
    /// Working space for the sums.
    scratch: AlignedBuffer,
    /// On a triangular grid, the next states as if every cell had the upside-down neighborhood.
    upside_down: AlignedBuffer,
    /// The changes found in the current generation.
    pub(super) changes: Vec<PatchChange>,
}

impl WindowWorker {
    /// Returns the most bytes that a worker allocates to step `window`, not counting `changes`.
    pub(super) fn max_bytes_for(window: &StepWindow, plan: &SumPlan) -> u64 {
        // The window's states, and its weights unless they are the same.
        let copies = if matches!(plan.state_weights, StateWeights::States) { 1 } else { 2 };
        // `window.cells()` counts only the target's rows, while `window.length` covers all rows.
        let upside_down = if plan.upside_down.is_some() { window.cells() } else { 0 };
        let scratch = sums::scratch_bytes_for(window, plan);
        AlignedBuffer::allocation_for(copies * window.length(plan) + upside_down + scratch)
    }

    /// Returns the bytes allocated.
    pub(super) fn bytes(&self) -> u64 {
        let buffers = [&self.states, &self.weights, &self.scratch, &self.upside_down];
        let bytes = buffers.iter().map(|buffer| buffer.bytes().len()).sum::<usize>();
        (bytes + self.changes.capacity() * size_of::<PatchChange>()) as u64
    }

    /// Steps each task's window in turn, and checks the budget periodically.
    pub(super) fn step_all<'a>(
        &mut self,
        inputs: &GenerationInputs<'_>,
        tasks: impl Iterator<Item = WindowTask<'a>>,
    ) -> Result<()> {
        let mut work = 0;
        for task in tasks {
            work += task.window.work(inputs.plan);
            if work > POLL_INTERVAL_WORK {
                work = 0;
                // Check for a timeout or a cancellation. The 0 is the number of extra bytes needed.
                inputs.allowance.poll(0)?;
            }
            self.step(inputs, task)?;
        }
        Ok(())
    }

    /// Finds the next states of one window, and appends its changes to `changes`.
    fn step(&mut self, inputs: &GenerationInputs<'_>, task: WindowTask<'_>) -> Result<()> {
        let &GenerationInputs { plan, isa, is_odd, allowance, .. } = inputs;
        let WindowTask { window, next, start } = task;
        let length = window.length(plan);
        let states = self.states.at_least(length)?;
        isa.run(GatherJob { inputs, window, states });
        let states = &*states;
        let weights = match &plan.state_weights {
            StateWeights::States => bytemuck::must_cast_slice(states),
            by_state => {
                let weights = bytemuck::must_cast_slice_mut(self.weights.at_least(length)?);
                isa.run(WeighJob { by_state, states, weights });
                &*weights
            }
        };
        let scratch = self.scratch.at_least(sums::scratch_bytes_for(window, plan))?;
        let mut compute_next = |formula, next: &mut [State]| {
            isa.run(SumJob {
                plan,
                formula,
                window,
                states,
                weights,
                is_odd,
                scratch,
                next,
                allowance,
            })
        };
        compute_next(&plan.upright, next)?;
        if let Some(formula) = &plan.upside_down {
            let upside_down = self.upside_down.at_least(window.cells())?;
            compute_next(formula, upside_down)?;
            interleave(inputs, window, upside_down, next);
        }
        // There is at most one change for each patch that the target overlaps. The `+ 2` allows for
        // a partly covered patch at each end.
        let max_changes = (window.target.width() / 64 + 2) * (window.target.height() / 64 + 2);
        self.changes.try_reserve(max_changes as usize).map_err(out_of_memory)?;
        isa.run(CompareJob { window, states, next, start, changes: &mut self.changes });
        Ok(())
    }
}

/// Copies the next states of the upside-down triangles from `upside_down` into `next`. These cells
/// alternate with the upright ones like the squares of a chessboard.
fn interleave(
    inputs: &GenerationInputs<'_>,
    window: &StepWindow,
    upside_down: &[State],
    next: &mut [State],
) {
    const EVEN_BYTES: u64 = u64::from_ne_bytes([0xff, 0, 0xff, 0, 0xff, 0, 0xff, 0]);
    let rows = next.chunks_mut(window.pitch).zip(upside_down.chunks(window.pitch));
    for (y, (next, upside_down)) in (window.target.top()..).zip(rows) {
        let starts_upside_down =
            inputs.rule.is_upside_down(Point::new(window.target.left(), y), inputs.grid);
        let mask = if starts_upside_down { EVEN_BYTES } else { !EVEN_BYTES };
        for (next, &other) in next.as_chunks_mut().0.iter_mut().zip(upside_down.as_chunks().0) {
            let merged = u64::from_ne_bytes(*next) & !mask | u64::from_ne_bytes(other) & mask;
            *next = merged.to_ne_bytes();
        }
    }
}

/// A job that copies a window's cells from the patches into the flat buffer `states`.
struct GatherJob<'a> {
    inputs: &'a GenerationInputs<'a>,
    window: &'a StepWindow,
    states: &'a mut [State],
}

impl KernelJob for GatherJob<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { inputs, window, states } = self;
        states.fill(0);
        // On a torus, the window may reach across an edge. Each piece is one part of it, wrapped
        // onto the grid.
        for piece in pieces(window.occupied, inputs.grid) {
            for (key, part) in PATCHES.parts(piece.rect) {
                let Some(patch) = inputs.patches.get(&key) else { continue };
                let Some(rect) = patch.occupied.and_then(|occupied| occupied.intersection(part))
                else {
                    continue;
                };
                let unwrapped = moved(rect, piece.shift.x, piece.shift.y);
                let to = &mut states[window.index(unwrapped.left(), unwrapped.top())..];
                copy(rect, patch.rows_from(rect.left(), rect.top()), to, window.pitch);
            }
        }
    }
}

/// A job that converts each of a window's `states` to its weight.
struct WeighJob<'a> {
    by_state: &'a StateWeights,
    states: &'a [State],
    weights: &'a mut [i8],
}

impl KernelJob for WeighJob<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (weight, &state) in self.weights.iter_mut().zip(self.states) {
            *weight = match self.by_state {
                StateWeights::Listed(listed) => listed[usize::from(state)],
                // This is `OnlyStateOne`, since no job is run for `States`.
                _ => (state == 1).into(),
            };
        }
    }
}

/// A job that compares a window's next states with its current ones, and lists a change for each
/// patch in which they differ.
struct CompareJob<'a> {
    window: &'a StepWindow,
    states: &'a [State],
    next: &'a [State],
    /// The index at which `next` starts in the buffer of all windows' next states.
    start: usize,
    changes: &'a mut Vec<PatchChange>,
}

impl KernelJob for CompareJob<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { window, states, next, start, changes } = self;
        let pitch = window.pitch;
        // `window.origin` is the index in `states` of the target's top-left cell, where `next`
        // starts.
        let offset = |rect: Rect| window.index(rect.left(), rect.top()) - window.origin;
        for (key, part) in PATCHES.parts(window.target) {
            let old = RowView { cells: &states[window.origin + offset(part)..], pitch };
            let new = RowView { cells: &next[offset(part)..], pitch };
            if let Some((rect, _)) = compare(part, old, new) {
                changes.push(PatchChange { key, rect, start: start + offset(rect), pitch });
            }
        }
    }
}

/// Returns a task for each window, each with its own slice of the buffer `next`.
pub(super) fn tasks<'a>(
    windows: &'a [StepWindow],
    mut next: &'a mut [State],
) -> impl Iterator<Item = WindowTask<'a>> + Send {
    let mut end = 0;
    windows.iter().map_while(move |window| {
        let start = end;
        end += next_states_bytes(window);
        Some(WindowTask { window, next: next.split_off_mut(..end - start)?, start })
    })
}

/// Returns the bytes that the next states of `window` take, including padding.
pub(super) fn next_states_bytes(window: &StepWindow) -> usize {
    window.cells() + STRIP
}
