//! Finds the sums of a window's cells as its [`Plan`] says, and from them the next states.
//!
//! The rows are taken in *bands* that fit in the processor's first cache. Each band gets its terms, then a running
//! total in each direction, and then its verdicts. The loops are written so that the compiler turns them into
//! vectors, and a small change can undo that: measure after any.

use std::hint::black_box;

use bytemuck::Pod;
use num_traits::{AsPrimitive, WrappingAdd, WrappingMul, WrappingSub};

use super::plan::{Differences, Plan, Term};
use super::strips::{STRIP, array_at, array_at_mut};
use super::window::Window;
use crate::base::{Allowance, POLL_INTERVAL, Result};
use crate::engine::kernel::{Job, Lanes};
use crate::rule::{State, aged};

/// The terms are added up for this many bytes of sums at a time, so they may read and write so far past a band.
pub(super) const OVERRUN: usize = 128;

const BAND_BYTES: usize = 8 << 10;

/// The most directions that a plan has.
const MOST_DIRECTIONS: usize = 4;

/// An unsigned integer that sums are kept in. All arithmetic on it wraps.
trait Sum: Pod + Default + Ord + WrappingAdd + WrappingSub + WrappingMul {
    fn wrap(value: impl AsPrimitive<u32>) -> Self;
}

macro_rules! impl_sum {
    ($($type:ty),*) => {$(
        impl Sum for $type {
            #[inline(always)]
            fn wrap(value: impl AsPrimitive<u32>) -> Self {
                value.as_() as Self
            }
        }
    )*};
}
impl_sum!(u8, u16, u32);

/// The rows in a band, and the sums before it that a running total may look back at.
fn band_size(window: &Window, plan: &Plan) -> (usize, usize) {
    ((BAND_BYTES / (window.pitch * plan.sum_bytes)).max(2), 2 * window.pitch)
}

/// The bytes of room that [`Summing`] needs for `window`.
pub(super) fn room_for(window: &Window, plan: &Plan) -> usize {
    let (rows, look_back) = band_size(window, plan);
    let sums = 2 * (rows * window.pitch + OVERRUN) + (MOST_DIRECTIONS + 1) * look_back;
    sums * plan.sum_bytes
}

/// Finds the next states of the rows of a window's target.
pub(super) struct Summing<'a> {
    pub(super) plan: &'a Plan,
    pub(super) differences: &'a Differences,
    pub(super) window: &'a Window,
    /// The window's copy of the cells, and the weights of their states.
    pub(super) states: &'a [State],
    pub(super) weights: &'a [i8],
    pub(super) is_odd: bool,
    pub(super) room: &'a mut [u8],
    pub(super) next: &'a mut [State],
    pub(super) allowance: &'a Allowance,
}

impl Job for Summing<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Result<()> {
        match self.plan.sum_bytes {
            1 => self.with::<u8, 32, 128>(),
            2 => self.with::<u16, 16, 64>(),
            _ => self.with::<u32, 8, 32>(),
        }
    }
}

impl Summing<'_> {
    /// `VECTOR` sums take 32 bytes, and `GROUP` sums take [`OVERRUN`] bytes.
    #[inline(always)]
    fn with<S: Sum, const VECTOR: usize, const GROUP: usize>(self) -> Result<()> {
        let Self { plan, differences, window, states, weights, is_odd, room, next, allowance } =
            self;
        let (rows, look_back) = band_size(window, plan);
        let band = rows * window.pitch;
        let room: &mut [S] = bytemuck::cast_slice_mut(room);
        let (sums, room) = room.split_at_mut(look_back + band + OVERRUN);
        let (partial, histories) = room.split_at_mut(band + OVERRUN);

        let first = window.origin - window.rows_above * window.pitch;
        let end = window.origin + window.cells();
        let mut work = 0;
        let mut start = first;
        while start < end {
            let length = band.min(end - start);
            let padded = &mut sums[look_back..][..length.next_multiple_of(GROUP)];
            add_terms::<S, GROUP>(&differences.terms, weights, start, window.pitch, padded);
            for (index, &[dx, dy]) in differences.directions.iter().enumerate() {
                // The sums just before the band are those that the last band had after the same direction.
                let distance = ((dy * window.pitch as isize + dx) as usize).max(STRIP);
                let history = &mut histories[index * look_back..][..distance];
                let sums = &mut sums[look_back - distance..look_back + length];
                if start == first {
                    sums[..distance].fill(S::default());
                } else {
                    sums[..distance].copy_from_slice(history);
                }
                match (dx, dy) {
                    (1, 0) => total_across::<S, VECTOR, 1>(sums, partial),
                    (_, 0) => total_across::<S, VECTOR, 2>(sums, partial),
                    _ => total_down(sums, distance),
                }
                if start + length < end {
                    history.copy_from_slice(&sums[length..]);
                }
            }
            let skipped = window.origin.saturating_sub(start);
            if skipped < length {
                let sums = &sums[look_back + skipped..look_back + length];
                let next = &mut next[start + skipped - window.origin..];
                judge(plan, is_odd, sums, &states[start + skipped..], next);
            }
            start += length;
            work += plan.work(length);
            if work > POLL_INTERVAL {
                work = 0;
                allowance.poll(0)?;
            }
        }
        Ok(())
    }
}

/// Sets each of `sums` to the total of the terms around its cell. The first is for the cell at `start`.
#[inline(always)]
fn add_terms<S: Sum, const GROUP: usize>(
    [added, subtracted, scaled]: &[Vec<Term>; 3],
    weights: &[i8],
    start: usize,
    pitch: usize,
    sums: &mut [S],
) {
    for (index, sums) in sums.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
        let weights_of = |term: &Term| {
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
            let (weights, scale) = (weights_of(term), S::wrap(term.weight));
            for at in 0..GROUP {
                totals[at] = totals[at].wrapping_add(&S::wrap(weights[at]).wrapping_mul(&scale));
            }
        }
        *sums = totals;
    }
}

#[inline(always)]
fn add<S: Sum, const N: usize>(totals: &mut [S; N], more: &[S; N]) {
    for at in 0..N {
        totals[at] = totals[at].wrapping_add(&more[at]);
    }
}

/// Adds to each sum, in order, the one that is `distance` before it. That is at least a strip.
#[inline(always)]
fn total_down<S: Sum>(sums: &mut [S], distance: usize) {
    for strip in 0..(sums.len() - distance) / STRIP {
        let above: [S; STRIP] = *array_at(sums, strip * STRIP);
        add(array_at_mut(sums, strip * STRIP + distance), &above);
    }
}

/// The same for a distance of `STEP`, which is 1 or 2. The band starts at `sums[STRIP]`.
///
/// A running total is the one a whole vector before it, plus the sums between the two. Those are added in fours
/// first, into `partial`, so that no vector needs more than 12 additions.
#[inline(always)]
fn total_across<S: Sum, const VECTOR: usize, const STEP: usize>(sums: &mut [S], partial: &mut [S]) {
    let mut totals: [S; VECTOR] = std::array::from_fn(|at| sums[STRIP - STEP + at % STEP]);
    // What came before the band is in those totals, and must not be added again.
    *array_at_mut(sums, 0) = [S::default(); STRIP];
    let length = sums.len() - STRIP;
    let (before, fours) = partial[..VECTOR + length].split_at_mut(VECTOR);
    before.fill(S::default());
    let taps = shifted::<S, VECTOR, 4>(sums, STRIP, STEP, 4 / STEP, length);
    for (index, fours) in fours.as_chunks_mut().0.iter_mut().enumerate() {
        *fours = total_of(&taps[..4 / STEP], index);
    }
    let taps = shifted::<S, VECTOR, 8>(partial, VECTOR, 4, VECTOR / 4, length);
    for (index, sums) in sums[STRIP..].as_chunks_mut().0.iter_mut().enumerate() {
        add(&mut totals, &total_of(&taps[..VECTOR / 4], index));
        *sums = totals;
    }
}

/// Returns `count` lists of vectors that are `length` sums long. The first starts at `start`, and each other
/// starts `step` sums before the last.
#[inline(always)]
fn shifted<S, const VECTOR: usize, const MOST: usize>(
    sums: &[S],
    start: usize,
    step: usize,
    count: usize,
    length: usize,
) -> [&[[S; VECTOR]]; MOST] {
    // If the compiler sees that the lists overlap, it reads each sum once and shuffles them, which is far slower.
    let step = black_box(step);
    let mut lists = [&[][..]; MOST];
    for (back, list) in lists[..count].iter_mut().enumerate() {
        *list = sums[start - back * step..][..length].as_chunks().0;
    }
    lists
}

#[inline(always)]
fn total_of<S: Sum, const VECTOR: usize>(lists: &[&[[S; VECTOR]]], index: usize) -> [S; VECTOR] {
    let mut total = [S::default(); VECTOR];
    for list in lists {
        add(&mut total, &list[index]);
    }
    total
}

/// Finds the next states of the cells that have these `sums`.
#[inline(always)]
fn judge<S: Sum>(plan: &Plan, is_odd: bool, sums: &[S], states: &[State], next: &mut [State]) {
    let Some((last, others)) = plan.sums_to_live[usize::from(is_odd)].split_last() else { return };
    let (next, all_states) = (&mut next[..sums.len()], plan.states);
    if others.is_empty() {
        let lives = test_of(last);
        for ((next, &state), &sum) in next.iter_mut().zip(states).zip(sums) {
            *next = aged(state, lives(state, sum), all_states);
        }
        return;
    }
    next.fill(0);
    for pair in others.iter().chain([last]) {
        let lives = test_of(pair);
        for ((found, &state), &sum) in next.iter_mut().zip(states).zip(sums) {
            *found |= u8::from(lives(state, sum));
        }
    }
    for (next, &state) in next.iter_mut().zip(states) {
        *next = aged(state, *next != 0, all_states);
    }
}

/// Returns the test of whether a cell's sum is in the one of a pair of intervals that is for its state.
#[inline(always)]
fn test_of<S: Sum>([births, survivals]: &[[u32; 2]; 2]) -> impl Fn(State, S) -> bool {
    let (first_birth, births) = (S::wrap(births[0]), S::wrap(births[1]));
    let (first_survival, survivals) = (S::wrap(survivals[0]), S::wrap(survivals[1]));
    move |state, sum| {
        let is_born = sum.wrapping_sub(&first_birth) < births;
        let survives = sum.wrapping_sub(&first_survival) < survivals;
        (is_born & (state == 0)) | (survives & (state != 0))
    }
}
