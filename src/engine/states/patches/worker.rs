//! Steps one window at a time, without changing the patches. Each thread has a worker.

use super::patch::{Key, PATCHES, PatchMap};
use super::pieces::{moved, pieces};
use super::plan::{Plan, StateWeights};
use super::strips::{Buffer, Rows, STRIP, copy, differences};
use super::sums::{self, Summing};
use super::window::Window;
use crate::base::{Allowance, POLL_INTERVAL, Point, Rect, Result, out_of_memory};
use crate::engine::kernel::{Isa, Job, Lanes};
use crate::rule::{Grid, RangeRule, State};

/// What all workers read during a generation.
pub(super) struct Generation<'a> {
    pub(super) rule: &'a RangeRule,
    pub(super) plan: &'a Plan,
    pub(super) grid: &'a Grid,
    pub(super) patches: &'a PatchMap,
    pub(super) isa: Isa,
    pub(super) is_odd: bool,
    pub(super) allowance: &'a Allowance,
}

/// The box around the cells of one patch that a window changes.
pub(super) struct Change {
    pub(super) key: Key,
    pub(super) rect: Rect,
    /// Where the box's next states start among those of all windows, and the distance between their rows.
    pub(super) start: usize,
    pub(super) pitch: usize,
}

/// A window, and the place for its next states.
pub(super) struct Task<'a> {
    pub(super) window: &'a Window,
    /// The rows of the target, and a spare strip.
    pub(super) next: &'a mut [State],
    /// Where `next` starts among the next states of all windows.
    pub(super) start: usize,
}

#[derive(Default)]
pub(super) struct Worker {
    /// The window's copy of the cells, and the weights of their states where those are not the states themselves.
    states: Buffer,
    weights: Buffer,
    room: Buffer,
    /// What the next states would be if every cell saw its neighborhood upside down.
    upside_down: Buffer,
    pub(super) changes: Vec<Change>,
}

impl Worker {
    /// The most bytes that a worker allocates for `window`.
    pub(super) fn room_for(window: &Window, plan: &Plan) -> u64 {
        let copies = if matches!(plan.state_weights, StateWeights::States) { 1 } else { 2 };
        let upside_down = if plan.upside_down.is_some() { window.cells() } else { 0 };
        let room = sums::room_for(window, plan);
        Buffer::room_for(copies * window.length(plan) + upside_down + room)
    }

    pub(super) fn bytes(&self) -> u64 {
        let buffers = [&self.states, &self.weights, &self.room, &self.upside_down];
        let bytes = buffers.iter().map(|buffer| buffer.bytes().len()).sum::<usize>();
        (bytes + self.changes.capacity() * size_of::<Change>()) as u64
    }

    /// Finds the next states of each window in turn, and adds to the list of changes.
    pub(super) fn step_all<'a>(
        &mut self,
        generation: &Generation<'_>,
        tasks: impl Iterator<Item = Task<'a>>,
    ) -> Result<()> {
        let mut work = 0;
        for task in tasks {
            work += task.window.work(generation.plan);
            if work > POLL_INTERVAL {
                work = 0;
                generation.allowance.poll(0)?;
            }
            self.step(generation, task)?;
        }
        Ok(())
    }

    fn step(&mut self, generation: &Generation<'_>, task: Task<'_>) -> Result<()> {
        let &Generation { plan, isa, is_odd, allowance, .. } = generation;
        let Task { window, next, start } = task;
        let length = window.length(plan);
        let states = self.states.at_least(length)?;
        isa.run(Gathering { generation, window, states });
        let states = &*states;
        let weights = match &plan.state_weights {
            StateWeights::States => bytemuck::must_cast_slice(states),
            by_state => {
                let weights = bytemuck::must_cast_slice_mut(self.weights.at_least(length)?);
                isa.run(Weighing { by_state, states, weights });
                &*weights
            }
        };
        let room = self.room.at_least(sums::room_for(window, plan))?;
        let mut judge = |differences, next: &mut [State]| {
            isa.run(Summing {
                plan,
                differences,
                window,
                states,
                weights,
                is_odd,
                room,
                next,
                allowance,
            })
        };
        judge(&plan.upright, next)?;
        if let Some(differences) = &plan.upside_down {
            let upside_down = self.upside_down.at_least(window.cells())?;
            judge(differences, upside_down)?;
            interleave(generation, window, upside_down, next);
        }
        let most = (window.target.width() / 64 + 2) * (window.target.height() / 64 + 2);
        self.changes.try_reserve(most as usize).map_err(out_of_memory)?;
        isa.run(Comparing { window, states, next, start, changes: &mut self.changes });
        Ok(())
    }
}

/// Takes every other next state from `upside_down`.
fn interleave(of: &Generation<'_>, window: &Window, upside_down: &[State], next: &mut [State]) {
    const EVEN_BYTES: u64 = u64::from_ne_bytes([0xff, 0, 0xff, 0, 0xff, 0, 0xff, 0]);
    let rows = next.chunks_mut(window.pitch).zip(upside_down.chunks(window.pitch));
    for (y, (next, upside_down)) in (window.target.top()..).zip(rows) {
        let starts_upside_down =
            of.rule.is_upside_down(Point::new(window.target.left(), y), of.grid);
        let mask = if starts_upside_down { EVEN_BYTES } else { !EVEN_BYTES };
        for (next, &other) in next.as_chunks_mut().0.iter_mut().zip(upside_down.as_chunks().0) {
            let merged = u64::from_ne_bytes(*next) & !mask | u64::from_ne_bytes(other) & mask;
            *next = merged.to_ne_bytes();
        }
    }
}

/// Makes a window's copy of the cells.
struct Gathering<'a> {
    generation: &'a Generation<'a>,
    window: &'a Window,
    states: &'a mut [State],
}

impl Job for Gathering<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { generation, window, states } = self;
        states.fill(0);
        for piece in pieces(window.occupied, generation.grid) {
            for (key, part) in PATCHES.parts(piece.rect) {
                let Some(patch) = generation.patches.get(&key) else { continue };
                let Some(rect) = patch.occupied.and_then(|it| it.intersection(part)) else {
                    continue;
                };
                let seen = moved(rect, piece.shift.x, piece.shift.y);
                let to = &mut states[window.index(seen.left(), seen.top())..];
                copy(rect, patch.rows_from(rect.left(), rect.top()), to, window.pitch);
            }
        }
    }
}

/// Finds the weight of each state of a window.
struct Weighing<'a> {
    by_state: &'a StateWeights,
    states: &'a [State],
    weights: &'a mut [i8],
}

impl Job for Weighing<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (weight, &state) in self.weights.iter_mut().zip(self.states) {
            *weight = match self.by_state {
                StateWeights::Listed(listed) => listed[usize::from(state)],
                _ => (state == 1).into(),
            };
        }
    }
}

/// Lists the changes that a window's next states make.
struct Comparing<'a> {
    window: &'a Window,
    states: &'a [State],
    next: &'a [State],
    start: usize,
    changes: &'a mut Vec<Change>,
}

impl Job for Comparing<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { window, states, next, start, changes } = self;
        let pitch = window.pitch;
        let offset = |rect: Rect| window.index(rect.left(), rect.top()) - window.origin;
        for (key, part) in PATCHES.parts(window.target) {
            let old = Rows { cells: &states[window.origin + offset(part)..], pitch };
            let new = Rows { cells: &next[offset(part)..], pitch };
            if let Some((rect, _)) = differences(part, old, new) {
                changes.push(Change { key, rect, start: start + offset(rect), pitch });
            }
        }
    }
}

/// Divides the room for all next states among the windows.
pub(super) fn tasks<'a>(
    windows: &'a [Window],
    mut next: &'a mut [State],
) -> impl Iterator<Item = Task<'a>> + Send {
    let mut end = 0;
    windows.iter().map_while(move |window| {
        let start = end;
        end += next_length(window);
        Some(Task { window, next: next.split_off_mut(..end - start)?, start })
    })
}

/// The room that the next states of `window` take.
pub(super) fn next_length(window: &Window) -> usize {
    window.cells() + STRIP
}
