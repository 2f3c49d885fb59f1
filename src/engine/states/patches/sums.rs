//! The inner loops of the Larger than Life engine, which compute the neighborhood sum and the next
//! state of each cell in a [`StepWindow`].
//!
//! [`plan`](super::plan) reduces the neighborhood to a few *terms* (offsets from a cell, each with
//! a weight) and a list of directions, and explains why that works. The window's cells are in one
//! flat buffer, whose rows start `pitch` apart. The rows are processed in *batches* that fit in the
//! L1 cache, with three passes over each batch:
//!
//! 1. Add up the terms for each cell.
//! 2. Take a running total along each direction, which turns those values into the sums.
//! 3. Turn each sum into a next state.
//!
//! The loops are written so that the compiler vectorizes them. A small change can prevent that, so
//! measure the speed after any edit.

use std::hint::black_box;

use bytemuck::Pod;
use num_traits::{AsPrimitive, WrappingAdd, WrappingMul, WrappingSub};

use super::plan::{SumFormula, SumPlan, SumTerm};
use super::strips::{STRIP, array_at, array_at_mut};
use super::window::StepWindow;
use crate::base::{Allowance, POLL_INTERVAL_WORK, Result};
use crate::engine::kernel::{KernelJob, Lanes};
use crate::rule::{State, next_state_with_decay};

/// Terms are added up for this many bytes of sums at a time, so adding them may read and write up
/// to this far beyond the end of a batch.
pub(super) const OVERRUN_BYTES: usize = 128;

/// The approximate size of the sums of one batch.
const BATCH_BYTES: usize = 8 << 10;

/// The most directions that a plan has.
const MAX_DIRECTIONS: usize = 4;

/// An unsigned integer type that holds sums. All arithmetic on it wraps.
trait SumInt: Pod + Default + Ord + WrappingAdd + WrappingSub + WrappingMul {
    /// Converts `value`, keeping only its low bits.
    fn wrap(value: impl AsPrimitive<u32>) -> Self;
}

macro_rules! impl_sum {
    ($($type:ty),*) => {$(
        impl SumInt for $type {
            #[inline(always)]
            fn wrap(value: impl AsPrimitive<u32>) -> Self {
                value.as_() as Self
            }
        }
    )*};
}
impl_sum!(u8, u16, u32);

/// Returns the number of rows in a batch, and the number of sums before a batch that a running
/// total may need to read.
fn batch_size(window: &StepWindow, plan: &SumPlan) -> (usize, usize) {
    let rows = (BATCH_BYTES / (window.pitch * plan.sum_bytes)).max(2);
    // No direction reaches more than two rows back.
    let look_back = 2 * window.pitch;
    (rows, look_back)
}

/// Returns the bytes of working space that [`SumJob`] needs for `window`.
pub(super) fn scratch_bytes_for(window: &StepWindow, plan: &SumPlan) -> usize {
    let (rows, look_back) = batch_size(window, plan);
    // Space for two batches (the sums and the partial totals), the look-back before the sums, and a
    // history for each direction. Each batch is padded with `OVERRUN_BYTES` sums, which is enough
    // for sums of any size.
    let sums = 2 * (rows * window.pitch + OVERRUN_BYTES) + (MAX_DIRECTIONS + 1) * look_back;
    sums * plan.sum_bytes
}

/// A job that finds the next states of a window's target, which is the rectangle being stepped.
pub(super) struct SumJob<'a> {
    pub(super) plan: &'a SumPlan,
    pub(super) formula: &'a SumFormula,
    pub(super) window: &'a StepWindow,
    /// The flat copy of the window's cells.
    pub(super) states: &'a [State],
    /// The weight of each cell in `states`.
    pub(super) weights: &'a [i8],
    /// Whether the current generation is odd, which matters under B0 (births in empty space).
    pub(super) is_odd: bool,
    /// Working space, of the size that [`scratch_bytes_for`] returns.
    pub(super) scratch: &'a mut [u8],
    /// Receives the next states, in rows that start `window.pitch` apart.
    pub(super) next: &'a mut [State],
    pub(super) allowance: &'a Allowance,
}

impl KernelJob for SumJob<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Result<()> {
        match self.plan.sum_bytes {
            1 => self.run_with::<u8, 32, 128>(),
            2 => self.run_with::<u16, 16, 64>(),
            _ => self.run_with::<u32, 8, 32>(),
        }
    }
}

impl SumJob<'_> {
    /// Runs the job with sums of type `S`. `VECTOR` is the number of sums in 32 bytes, and `GROUP`
    /// is the number in [`OVERRUN_BYTES`] bytes.
    #[inline(always)]
    fn run_with<S: SumInt, const VECTOR: usize, const GROUP: usize>(self) -> Result<()> {
        let Self { plan, formula, window, states, weights, is_odd, scratch, next, allowance } =
            self;
        let (rows, look_back) = batch_size(window, plan);
        let batch_length = rows * window.pitch;
        let scratch: &mut [S] = bytemuck::cast_slice_mut(scratch);
        // A batch's sums start at `sums[look_back]`.
        let (sums, scratch) = scratch.split_at_mut(look_back + batch_length + OVERRUN_BYTES);
        let (partial, histories) = scratch.split_at_mut(batch_length + OVERRUN_BYTES);

        // `first`, `end` and each batch's `start` are indexes in the window's buffer. So is
        // `window.origin`, the target's top-left cell.
        let first = window.origin - window.rows_above * window.pitch;
        let end = window.origin + window.cells();
        let mut work = 0;
        let mut start = first;
        while start < end {
            let length = batch_length.min(end - start);
            let padded = &mut sums[look_back..][..length.next_multiple_of(GROUP)];
            add_terms::<S, GROUP>(&formula.terms, weights, start, window.pitch, padded);
            for (index, &[dx, dy]) in formula.directions.iter().enumerate() {
                // A running total continues from the previous batch, so each direction saves its
                // last `distance` totals in `history`, and restores them just before the next
                // batch. A direction along the rows saves `STRIP` totals, though it needs only 1 or
                // 2.
                let distance = ((dy * window.pitch as isize + dx) as usize).max(STRIP);
                let history = &mut histories[index * look_back..][..distance];
                let sums = &mut sums[look_back - distance..look_back + length];
                if start == first {
                    sums[..distance].fill(S::default());
                } else {
                    sums[..distance].copy_from_slice(history);
                }
                match (dx, dy) {
                    // A direction along the rows has a step of 1 or 2 cells.
                    (1, 0) => total_across::<S, VECTOR, 1>(sums, partial),
                    (_, 0) => total_across::<S, VECTOR, 2>(sums, partial),
                    _ => total_down(sums, distance),
                }
                if start + length < end {
                    history.copy_from_slice(&sums[length..]);
                }
            }
            // The rows above the target only start the running totals, and need no next states.
            let skipped = window.origin.saturating_sub(start);
            if skipped < length {
                let sums = &sums[look_back + skipped..look_back + length];
                let next = &mut next[start + skipped - window.origin..];
                write_next_states(plan, is_odd, sums, &states[start + skipped..], next);
            }
            start += length;
            work += plan.work(length);
            if work > POLL_INTERVAL_WORK {
                work = 0;
                // Check for a timeout or a cancellation. The 0 asks for no memory.
                allowance.poll(0)?;
            }
        }
        Ok(())
    }
}

/// Sets each element of `sums` to the total of the terms for its cell. The first element is for the
/// cell at index `start` of `weights`.
#[inline(always)]
fn add_terms<S: SumInt, const GROUP: usize>(
    [added, subtracted, scaled]: &[Vec<SumTerm>; 3],
    weights: &[i8],
    start: usize,
    pitch: usize,
    sums: &mut [S],
) {
    for (index, sums) in sums.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
        let weights_of = |term: &SumTerm| {
            let offset = term.dy * pitch as isize + term.dx;
            array_at::<_, GROUP>(weights, (start + index * GROUP).wrapping_add_signed(offset))
        };
        let mut totals = [S::default(); GROUP];
        for term in added {
            let weights = weights_of(term);
            for at in 0..GROUP {
                totals[at] = totals[at].wrapping_add(&S::wrap(weights[at]));
            }
        }
        for term in subtracted {
            let weights = weights_of(term);
            for at in 0..GROUP {
                totals[at] = totals[at].wrapping_sub(&S::wrap(weights[at]));
            }
        }
        for term in scaled {
            let weights = weights_of(term);
            let scale = S::wrap(term.weight);
            for at in 0..GROUP {
                totals[at] = totals[at].wrapping_add(&S::wrap(weights[at]).wrapping_mul(&scale));
            }
        }
        *sums = totals;
    }
}

/// Adds `more` to `totals`, element by element.
#[inline(always)]
fn add<S: SumInt, const N: usize>(totals: &mut [S; N], more: &[S; N]) {
    for at in 0..N {
        totals[at] = totals[at].wrapping_add(&more[at]);
    }
}

/// Takes a running total in a downward direction: adds to each sum, in order, the one `distance`
/// before it. `distance` must be at least [`STRIP`].
#[inline(always)]
fn total_down<S: SumInt>(sums: &mut [S], distance: usize) {
    for strip in 0..(sums.len() - distance) / STRIP {
        let above: [S; STRIP] = *array_at(sums, strip * STRIP);
        add(array_at_mut(sums, strip * STRIP + distance), &above);
    }
}

/// Takes a running total along the rows: adds to each sum, in order, the one `STEP` before it.
/// `STEP` is 1 or 2. The batch starts at `sums[STRIP]`, after the totals of the previous batch.
///
/// A plain loop could not be vectorized, since each total depends on the previous one. Instead,
/// each total is computed as the total one whole vector earlier, plus the values in between. Those
/// values are first added up over spans of four cells, into `partial`, so that no vector needs more
/// than 12 additions.
#[inline(always)]
fn total_across<S: SumInt, const VECTOR: usize, const STEP: usize>(
    sums: &mut [S],
    partial: &mut [S],
) {
    // Start with the last `STEP` totals of the previous batch, repeated to fill a vector.
    let mut totals: [S; VECTOR] = std::array::from_fn(|at| sums[STRIP - STEP + at % STEP]);
    // `totals` already includes everything before the batch, which must not be added again.
    *array_at_mut(sums, 0) = [S::default(); STRIP];
    let length = sums.len() - STRIP;
    // Each element of `span_sums` adds up the values, `STEP` apart, among the four cells that end
    // there.
    let (before_batch, span_sums) = partial[..VECTOR + length].split_at_mut(VECTOR);
    before_batch.fill(S::default());
    let views = shifted::<S, VECTOR, 4>(sums, STRIP, STEP, 4 / STEP, length);
    for (index, span_sums) in span_sums.as_chunks_mut().0.iter_mut().enumerate() {
        *span_sums = total_of(&views[..4 / STEP], index);
    }
    // The spans that end 0, 4, 8, ... cells back cover everything since the total one vector
    // earlier.
    let views = shifted::<S, VECTOR, 8>(partial, VECTOR, 4, VECTOR / 4, length);
    for (index, sums) in sums[STRIP..].as_chunks_mut().0.iter_mut().enumerate() {
        add(&mut totals, &total_of(&views[..VECTOR / 4], index));
        *sums = totals;
    }
}

/// Returns `count` overlapping views of `sums`, each `length` sums long and split into vectors. The
/// first starts at `start`, and each of the others starts `step` sums before the previous one. The
/// rest of the array is empty.
#[inline(always)]
fn shifted<S, const VECTOR: usize, const MAX_COUNT: usize>(
    sums: &[S],
    start: usize,
    step: usize,
    count: usize,
    length: usize,
) -> [&[[S; VECTOR]]; MAX_COUNT] {
    // Hide `step` from the compiler. If it can prove that the views overlap, it loads each sum once
    // and shuffles them, which is far slower.
    let step = black_box(step);
    let mut views = [&[][..]; MAX_COUNT];
    for (steps_back, view) in views[..count].iter_mut().enumerate() {
        *view = sums[start - steps_back * step..][..length].as_chunks().0;
    }
    views
}

/// Adds up the vectors at `index` in all the `views`.
#[inline(always)]
fn total_of<S: SumInt, const VECTOR: usize>(views: &[&[[S; VECTOR]]], index: usize) -> [S; VECTOR] {
    let mut total = [S::default(); VECTOR];
    for view in views {
        add(&mut total, &view[index]);
    }
    total
}

/// Writes to `next` the next state of each cell, given its neighborhood sum and its current state.
#[inline(always)]
fn write_next_states<S: SumInt>(
    plan: &SumPlan,
    is_odd: bool,
    sums: &[S],
    states: &[State],
    next: &mut [State],
) {
    // The list is never empty. Each entry pairs an interval for births with one for survivals.
    let Some((last, others)) = plan.sums_to_live[usize::from(is_odd)].split_last() else { return };
    let next = &mut next[..sums.len()];
    let state_count = plan.states;
    // Most rules have a single pair of intervals, which takes just one loop.
    if others.is_empty() {
        let lives = interval_test(last);
        for ((next, &state), &sum) in next.iter_mut().zip(states).zip(sums) {
            *next = next_state_with_decay(state, lives(state, sum), state_count);
        }
        return;
    }
    // With several pairs of intervals, first use `next` to flag the cells that match any pair.
    next.fill(0);
    for pair in others.iter().chain([last]) {
        let lives = interval_test(pair);
        for ((found, &state), &sum) in next.iter_mut().zip(states).zip(sums) {
            *found |= u8::from(lives(state, sum));
        }
    }
    for (next, &state) in next.iter_mut().zip(states) {
        *next = next_state_with_decay(state, *next != 0, state_count);
    }
}

/// Returns a function that tests whether a cell's sum is in the interval for its state: `births`
/// for state 0, and `survivals` for any other. An interval is `[first sum, length]`.
#[inline(always)]
fn interval_test<S: SumInt>([births, survivals]: &[[u32; 2]; 2]) -> impl Fn(State, S) -> bool {
    let [first_birth, birth_count] = [S::wrap(births[0]), S::wrap(births[1])];
    let [first_survival, survival_count] = [S::wrap(survivals[0]), S::wrap(survivals[1])];
    move |state, sum| {
        // A sum below the interval wraps to a large value, so one comparison tests both ends.
        let is_born = sum.wrapping_sub(&first_birth) < birth_count;
        let survives = sum.wrapping_sub(&first_survival) < survival_count;
        (is_born & (state == 0)) | (survives & (state != 0))
    }
}
