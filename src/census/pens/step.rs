//! One step of all the pens. Runs of bands of a like height go through the kernel together.

use std::cell::Cell;

use super::{Bands, MARGIN, PITCH, STRIP_WIDTH};
use crate::engine::kernel::{Band, Job, Lanes, MOST_LANES, Program, four, three};

/// With a band above and one below, the most that the kernel takes.
const TALLEST: usize = 14;

/// The bits of a row that are its strip's own.
const CORE: u64 = (u64::MAX >> (2 * MARGIN)) << MARGIN;

/// The columns that the strip to the west can see, all, and those that the one to the east can.
const SIDES: [u64; 3] = [CORE & !(CORE << MARGIN), CORE, CORE & !(CORE >> MARGIN)];

/// The bands that a run reads, from the first above it in the strip to its west.
const SURROUNDINGS: usize = 2 * PITCH + TALLEST + 2;

/// Consecutive bands of one strip.
#[derive(Clone, Copy)]
struct Run {
    strip: u16,
    first: u8,
    height: u8,
}

/// A step's runs, kept for the allocations.
#[derive(Default)]
pub(super) struct Runs {
    strips: Vec<u16>,
    by_height: [Vec<Run>; TALLEST],
    tallest_first: Vec<Run>,
}

impl Runs {
    /// Lists the bands that can see those that `changed`, and moves those to `stale`.
    #[inline(always)]
    fn list(&mut self, changed: &mut [Bands], stale: &mut [Bands]) -> &[Run] {
        // No branches: which strips are awake is beyond any predictor.
        self.strips.resize(changed.len(), 0);
        let mut awake = 0;
        for (strip, &bands) in changed.iter().enumerate() {
            self.strips[awake] = strip as u16;
            awake += usize::from(bands != 0);
        }
        // Each round takes one run from each strip, so that none waits for the one before.
        while awake > 0 {
            let strips = std::mem::take(&mut awake);
            for index in 0..strips {
                let strip = self.strips[index];
                let bands = changed[usize::from(strip)];
                // The run goes on while no more than four bands in a row are unchanged.
                let first = bands.trailing_zeros() as usize % Bands::BITS as usize;
                let near = (bands >> first) as u32 & ((1 << (TALLEST - 2)) - 1);
                let bridged = near | near << 1 | near << 2 | near << 3 | near << 4;
                let taken = near & (bridged ^ (bridged + 1));
                let height = (taken | 1).ilog2() as usize + 3;
                self.by_height[height - 1].push(Run {
                    strip,
                    first: first as u8 - 1,
                    height: height as u8,
                });
                let left = bands ^ Bands::from(taken) << first;
                stale[usize::from(strip)] |= bands;
                changed[usize::from(strip)] = left;
                self.strips[awake] = strip;
                awake += usize::from(left != 0);
            }
        }
        self.tallest_first.clear();
        self.by_height.iter_mut().rev().for_each(|runs| self.tallest_first.append(runs));
        &self.tallest_first
    }
}

/// Writes the successors of `now` over `next`, which is two steps older than those.
pub(super) struct Step<'a> {
    pub(super) program: &'a Program,
    pub(super) now: &'a [Band],
    pub(super) next: &'a mut [Band],
    pub(super) changed: &'a mut [Bands],
    pub(super) stale: &'a mut [Bands],
    pub(super) runs: &'a mut Runs,
}

impl Job for Step<'_> {
    /// The number of runs.
    type Output = usize;

    #[inline(always)]
    fn run<L: Lanes>(self) -> usize {
        let Self { program, now, next, changed, stale, runs } = self;
        let (runs, next) = (runs.list(changed, stale), Cell::from_mut(next).as_slice_of_cells());
        let mut window = [[L::splat(0); 4]; TALLEST + 2];
        for batch in runs.chunks(L::COUNT) {
            // To step a band that sleeps does no harm, so shorter runs grow, and spare lanes repeat the last.
            let height = usize::from(batch[0].height).min(TALLEST);
            let mut places = [(0, 0); MOST_LANES];
            for (lane, place) in places[..L::COUNT].iter_mut().enumerate() {
                let Run { strip, first, .. } = batch[lane.min(batch.len() - 1)];
                *place =
                    (usize::from(strip), usize::from(first).min(Bands::BITS as usize - 1 - height));
            }
            let window = &mut window[..height + 2];
            gather(now, &places, window);
            program.advance(window.as_flattened_mut(), MARGIN, false);
            let flags = put_back(&window[1..=height], &places, next);
            for (lane, &(strip, first)) in places[..L::COUNT].iter().enumerate() {
                for (bands, flags) in changed[strip - 1..strip + 2].iter_mut().zip(&flags) {
                    *bands |= Bands::from(flags.lanes()[lane]) << (first % Bands::BITS as usize);
                }
            }
        }
        runs.len()
    }
}

/// For each lane, a strip and the first band of its run.
type Places = [(usize, usize); MOST_LANES];

#[inline(always)]
fn gather<L: Lanes>(now: &[Band], places: &Places, window: &mut [[L; 4]]) {
    let mut sources = [&now[..0]; MOST_LANES];
    for (source, &(strip, first)) in sources[..L::COUNT].iter_mut().zip(places) {
        *source = &now[(strip - 1) * PITCH + first - 1..][..SURROUNDINGS];
    }
    for (band, rows) in window.iter_mut().enumerate().take(TALLEST + 2) {
        *rows = L::transpose(four!(lane => {
            let [west, own, east] = three!(side => L::from_bands(|group| sources[4 * group + lane][side * PITCH + band]));
            west.west(STRIP_WIDTH as u32).or(own).or(east.east(STRIP_WIDTH as u32))
        }));
    }
}

/// Writes each lane's bands, and gives for each of the [`SIDES`] a bit for each band that differs there.
#[inline(always)]
fn put_back<L: Lanes>(bands: &[[L; 4]], places: &Places, next: &[Cell<Band>]) -> [L; 3] {
    let mut targets = [&next[..0]; MOST_LANES];
    for (target, &(strip, first)) in targets[..L::COUNT].iter_mut().zip(places) {
        *target = &next[strip * PITCH + first..][..TALLEST];
    }
    let mut flags = [L::splat(0); 3];
    for (band, rows) in bands.iter().enumerate().take(TALLEST) {
        let new = L::transpose(four!(row => rows[row].and(L::splat(CORE))));
        let old = L::transpose(
            four!(lane => L::from_bands(|group| targets[4 * group + lane][band].get())),
        );
        for lane in 0..L::COUNT {
            targets[lane][band].set(new[lane % 4].bands()[lane / 4]);
        }
        let [a, b, c, d] = four!(row => rows[row].xor(old[row]));
        for (flags, side) in flags.iter_mut().zip(SIDES) {
            // Any change carries into the top bit.
            let carried = a.or(b).or(c.or(d)).and(L::splat(side)).add(L::splat(u64::MAX >> 1));
            *flags = flags.west(1).or(carried.and_not(L::splat(u64::MAX >> 1)));
        }
    }
    three!(side => flags[side].west(64 - bands.len() as u32))
}
