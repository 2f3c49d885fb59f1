//! One step of all the pens.
//!
//! The awake bands of each strip are divided into *runs* of consecutive bands. Runs of about the same height
//! go through the kernel together, one in each lane. A step has four stages:
//!
//! 1. List the runs, tallest first.
//! 2. Copy every run, with a band above it and one below, into a window. This is finished before anything is
//!    written, so the bands can be replaced in place.
//! 3. Advance each window, write it back, and note which bands changed.
//! 4. Where the edge of a strip changed, copy it to the margin of the strip on that side.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};

use super::{ALL_STRIPS, Bands, CORE, MARGIN, PITCH, STRIP_WIDTH};
use crate::engine::kernel::{Band, Job, Lanes, MOST_LANES, Program, four, three};

/// With a band above and one below, the most that the kernel takes.
const TALLEST: usize = 14;

/// The columns that the strip to the west can see, those that the one to the east can, and all.
const SIDES: [u64; 3] = [CORE & !(CORE << MARGIN), CORE & !(CORE >> MARGIN), CORE];

/// The bands of an edge that are copied at once. That covers most changes, and so saves a branch that the CPU
/// would often mispredict.
const COPIED_AT_ONCE: usize = 4;

/// Consecutive bands of one strip.
#[derive(Clone, Copy, Default)]
struct Run {
    strip: u16,
    first: u8,
    height: u8,
}

impl Run {
    /// Where the first band is among those of all the pens.
    #[inline(always)]
    fn start(self) -> usize {
        usize::from(self.strip) * PITCH + usize::from(self.first)
    }

    /// Turns a bit for each band of the run into a bit for each band of the strip.
    #[inline(always)]
    fn in_strip(self, bands: u32) -> Bands {
        Bands::from(bands) << (u32::from(self.first) % Bands::BITS)
    }
}

/// Some awake bands of a strip.
#[derive(Clone, Copy, Default)]
struct AwakeBands {
    /// Bit 0 is the band `first`.
    bands: Bands,
    strip: u16,
    first: u8,
}

impl AwakeBands {
    /// Removes the first run. It goes on while no more than two bands in a row sleep, since it costs about as much
    /// to step those as to start another run.
    #[inline(always)]
    fn take_run(&mut self) -> Run {
        let asleep = self.bands.trailing_zeros() % Bands::BITS;
        self.bands >>= asleep;
        self.first += asleep as u8;
        let near = self.bands as u32 & ((1 << TALLEST) - 1);
        let bridged = near | near << 1 | near << 2;
        let taken = near & (bridged ^ (bridged + 1));
        self.bands ^= Bands::from(taken);
        Run { strip: self.strip, first: self.first, height: (taken | 1).ilog2() as u8 + 1 }
    }
}

/// The strips that have a changed band. It is made without branches, since a CPU cannot predict which do.
struct StripList {
    strips: [u16; ALL_STRIPS + 1],
    length: usize,
}

impl Default for StripList {
    fn default() -> Self {
        Self { strips: [0; _], length: 0 }
    }
}

impl StripList {
    #[inline(always)]
    fn push_if(&mut self, strip: usize, condition: bool) {
        self.strips[self.length] = strip as u16;
        self.length += usize::from(condition);
    }

    /// Adds `bands` to those of `strip` that have `changed`.
    #[inline(always)]
    fn note(&mut self, changed: &mut [Bands], strip: usize, bands: Bands) {
        self.push_if(strip, (changed[strip] == 0) & (bands != 0));
        changed[strip] |= bands;
    }
}

/// Memory that is aligned for the widest vector.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct WidestVector([u64; MOST_LANES]);

/// The lists of a step, which are kept so that the next need not allocate them.
#[derive(Default)]
pub(super) struct Scratch {
    changed_strips: StripList,
    unlisted: Vec<AwakeBands>,
    unsorted_runs: Vec<Run>,
    runs: Vec<Run>,
    windows: Vec<WidestVector>,
    /// The runs whose west edge changed and those whose east edge did, with a bit for each such band.
    changed_edges: [Vec<(Run, u32)>; 2],
}

impl Scratch {
    /// The most memory that it takes for each strip. That is nearly all for the windows, each of which has room for
    /// the tallest run, while runs start at least six bands apart.
    pub(super) const MOST_BYTES_PER_STRIP: usize =
        PITCH.div_ceil(6) * (TALLEST + 3) * size_of::<Band>();

    /// Call it before a step, if anything but the last step has written to `changed`.
    pub(super) fn find_changed_strips(&mut self, changed: &[Bands]) {
        self.changed_strips.length = 0;
        for (strip, &bands) in changed.iter().enumerate() {
            self.changed_strips.push_if(strip, bands != 0);
        }
    }

    /// Lists in `runs` the bands that can see those that `changed`, and moves those to `stale`. Each batch of so
    /// many `lanes` is whole, and its runs have one height.
    #[inline(always)]
    fn list_runs(&mut self, changed: &mut [Bands], stale: &mut [Bands], lanes: usize) {
        let mut left = std::mem::take(&mut self.changed_strips.length);
        grow(&mut self.unlisted, left, AwakeBands::default());
        let unlisted = &mut self.unlisted[..left];
        for (awake, &strip) in unlisted.iter_mut().zip(&self.changed_strips.strips) {
            let bands = std::mem::take(&mut changed[usize::from(strip)]);
            stale[usize::from(strip)] |= bands;
            *awake = AwakeBands { bands: bands >> 1 | bands | bands << 1, strip, first: 0 };
        }

        // Each round takes one run from each strip, so that none waits for the one before.
        let mut by_height = [0u32; TALLEST + 2];
        let mut listed = 0;
        while left > 0 {
            grow(&mut self.unsorted_runs, listed + left, Run::default());
            let round = &mut self.unsorted_runs[listed..][..left];
            listed += left;
            left = 0;
            for (index, run) in round.iter_mut().enumerate() {
                let mut awake = unlisted[index];
                *run = awake.take_run();
                by_height[usize::from(run.height) % (TALLEST + 2)] += 1;
                unlisted[left] = awake;
                left += usize::from(awake.bands != 0);
            }
        }

        // A counting sort. Each count becomes the place of the next run of that height.
        let mut count = 0;
        for place in by_height.iter_mut().rev() {
            count += std::mem::replace(place, count);
        }
        let runs = &mut self.runs;
        runs.resize(listed, Run::default());
        for &run in &self.unsorted_runs[..listed] {
            let place = &mut by_height[usize::from(run.height) % (TALLEST + 2)];
            runs[*place as usize] = run;
            *place += 1;
        }

        // To step a band that sleeps does no harm, and nor does stepping one twice.
        let Some(&last) = runs.last() else { return };
        runs.resize(runs.len().next_multiple_of(lanes), last);
        for batch in runs.chunks_exact_mut(lanes) {
            let height = batch[0].height;
            for run in batch {
                run.height = height;
                run.first = run.first.min(Bands::BITS as u8 - 1 - height);
            }
        }
    }
}

/// Advances the bands that can see those that `changed`, and leaves there the ones that change.
pub(super) struct Step<'a> {
    pub(super) program: &'a Program,
    pub(super) bands: &'a mut [Band],
    pub(super) changed: &'a mut [Bands],
    pub(super) stale: &'a mut [Bands],
    pub(super) scratch: &'a mut Scratch,
}

impl Job for Step<'_> {
    /// The number of runs.
    type Output = usize;

    #[inline(always)]
    fn run<L: Lanes>(self) -> usize {
        let Self { program, bands, changed, stale, scratch } = self;
        scratch.list_runs(changed, stale, L::COUNT);
        let Scratch { runs, windows, changed_strips, changed_edges, .. } = scratch;
        let window_height = |batch: &[Run]| usize::from(batch[0].height).min(TALLEST) + 2;
        let all_heights = runs.len() / L::COUNT * (TALLEST + 2);
        grow(
            windows,
            all_heights * size_of::<[L; 4]>() / size_of::<WidestVector>(),
            Zeroable::zeroed(),
        );
        let windows: &mut [[L; 4]] = bytemuck::cast_slice_mut::<_, L>(windows).as_chunks_mut().0;

        let mut start = 0;
        for batch in runs.chunks_exact(L::COUNT) {
            gather(bands, batch, &mut windows[start..][..window_height(batch)]);
            start += window_height(batch);
        }

        let [west_edges, east_edges] = changed_edges;
        grow(west_edges, runs.len(), Default::default());
        grow(east_edges, runs.len(), Default::default());
        let mut west_count = 0;
        let mut east_count = 0;
        let mut start = 0;
        for batch in runs.chunks_exact(L::COUNT) {
            let window = &mut windows[start..][..window_height(batch)];
            start += window.len();
            program.advance(window.as_flattened_mut(), MARGIN, false);
            let [west, east, own] = put_back(&window[1..window.len() - 1], batch, bands);
            for (lane, &run) in batch.iter().enumerate() {
                changed_strips.note(
                    changed,
                    run.strip.into(),
                    run.in_strip(own.lanes()[lane] as u32),
                );
                // These lists too are made without branches.
                west_edges[west_count] = (run, west.lanes()[lane] as u32);
                west_count += usize::from(west.lanes()[lane] != 0);
                east_edges[east_count] = (run, east.lanes()[lane] as u32);
                east_count += usize::from(east.lanes()[lane] != 0);
            }
        }

        for &(run, edge) in &west_edges[..west_count] {
            changed_strips.note(changed, usize::from(run.strip) - 1, run.in_strip(edge));
            for_each_group(run, edge, |start| copy_west_edge(bands, start, COPIED_AT_ONCE));
        }
        for &(run, edge) in &east_edges[..east_count] {
            changed_strips.note(changed, usize::from(run.strip) + 1, run.in_strip(edge));
            for_each_group(run, edge, |start| copy_east_edge(bands, start, COPIED_AT_ONCE));
        }
        runs.len()
    }
}

#[inline(always)]
fn grow<T: Clone>(list: &mut Vec<T>, length: usize, filling: T) {
    if list.len() < length {
        list.resize(length, filling);
    }
}

/// Fills `window` with a run in each lane, from the band above it to the band below.
#[inline(always)]
fn gather<L: Lanes>(bands: &[Band], batch: &[Run], window: &mut [[L; 4]]) {
    let mut sources = [&bands[..0]; MOST_LANES];
    for (source, run) in sources[..L::COUNT].iter_mut().zip(batch) {
        *source = &bands[run.start() - 1..][..TALLEST + 2];
    }
    for (band, rows) in window.iter_mut().enumerate().take(TALLEST + 2) {
        *rows = L::transpose(four!(lane => L::from_bands(|group| sources[4 * group + lane][band])));
    }
}

/// Writes each lane's bands but for their margins, and gives for each of the [`SIDES`] a bit for each band that
/// changed there.
#[inline(always)]
fn put_back<L: Lanes>(window: &[[L; 4]], batch: &[Run], bands: &mut [Band]) -> [L; 3] {
    let bands = Cell::from_mut(bands).as_slice_of_cells();
    let mut targets = [&bands[..0]; MOST_LANES];
    for (target, run) in targets[..L::COUNT].iter_mut().zip(batch) {
        *target = &bands[run.start()..][..TALLEST];
    }
    let mut flags = [L::splat(0); 3];
    for (band, &rows) in window.iter().enumerate().take(TALLEST) {
        let stepped = L::transpose(rows);
        let old = four!(lane => L::from_bands(|group| targets[4 * group + lane][band].get()));
        let changes = four!(lane => stepped[lane].xor(old[lane]).and(L::splat(CORE)));
        let new = four!(lane => old[lane].xor(changes[lane]));
        for lane in 0..L::COUNT {
            targets[lane][band].set(new[lane % 4].bands()[lane / 4]);
        }
        let columns = L::union_of_rows(changes);
        for (flags, side) in flags.iter_mut().zip(SIDES) {
            // Any change carries into the top bit.
            let carried = columns.and(L::splat(side)).add(L::splat(u64::MAX >> 1));
            *flags = flags.west(1).or(carried.and_not(L::splat(u64::MAX >> 1)));
        }
    }
    three!(side => flags[side].west(64 - window.len() as u32))
}

/// Visits the starts of groups of [`COPIED_AT_ONCE`] bands that cover those of `run` that `edge` has a bit for.
#[inline(always)]
fn for_each_group(run: Run, mut edge: u32, mut visit: impl FnMut(usize)) {
    while edge != 0 {
        let first = edge.trailing_zeros();
        visit(run.start() + first as usize);
        edge &= u32::MAX << COPIED_AT_ONCE << first;
    }
}

/// Copies the west edge of `count` bands to the margin of the bands to their west.
#[inline(always)]
pub(super) fn copy_west_edge(bands: &mut [Band], start: usize, count: usize) {
    let (neighbor, own) = bands[start - PITCH..start + count].split_at_mut(PITCH);
    copy_columns(own, &mut neighbor[..count], SIDES[0], STRIP_WIDTH as u32);
}

/// Copies the east edge of `count` bands to the margin of the bands to their east.
#[inline(always)]
pub(super) fn copy_east_edge(bands: &mut [Band], start: usize, count: usize) {
    let (own, neighbor) = bands[start..start + PITCH + count].split_at_mut(PITCH);
    copy_columns(&own[..count], neighbor, SIDES[1], u64::BITS - STRIP_WIDTH as u32);
}

/// Copies some `columns` to the place that rotating them left by `rotation` gives.
#[inline(always)]
fn copy_columns(from: &[Band], to: &mut [Band], columns: u64, rotation: u32) {
    for (from, to) in from.iter().zip(to) {
        let moved = four!(row => (from.0[row] & columns).rotate_left(rotation));
        *to = Band(four!(row => to.0[row] & !columns.rotate_left(rotation) | moved[row]));
    }
}
