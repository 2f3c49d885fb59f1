//! Steps all the pens.
//!
//! A step lists the awake bands, and goes through the list once for each of its generations. Each generation but
//! the last is written to a column of its own, where it stays until the next step. A band that sleeps would do just
//! what it did in the last step, so those columns already hold the rows that its awake neighbors need.
//!
//! The last generation replaces the cells that the step began with, and is compared with them on the way. Where the
//! edge of a strip has changed, it is then copied to the margin of the strip on that side.

use super::{ALL_STRIPS, Bands, CORE, MARGIN, PITCH, STRIP_WIDTH};
use crate::base::ones;
use crate::engine::kernel::{
    Band, BandOutput, Column, Job, Lanes, Program, StepBands, four, rows_at,
};

/// The most bands in a run. Their changes, a byte each, fill a vector.
const LONGEST_RUN: usize = 32;

/// There is room in each list for this many bands, which is more than there are even if a few come twice. It is a
/// power of two, so that an index is quicker to reduce than to check.
const ROOM: usize = 1 << 14;

/// The changes of a band are a bit for each byte of its rows. The lowest byte holds the west edge and the margin
/// beside it, and the highest holds the east edge.
const WEST_EDGE: u8 = if cfg!(target_endian = "little") { 0x01 } else { 0x80 };
const EAST_EDGE: u8 = WEST_EDGE.reverse_bits();

/// Consecutive awake bands of one strip.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(align(4))]
struct Run {
    strip: u8,
    first: u8,
    length: u8,
}

/// The row above each of some bands.
type BandList = [u16; ROOM + LONGEST_RUN];

/// The lists of a step, which are kept so that the next need not allocate them.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Lists {
    runs: [Run; ROOM / 2],
    /// The bands of the runs, in order.
    awake: BandList,
    /// In the first half of a step, a change spreads by only half a band. So each run is covered by one band fewer,
    /// which start half a band lower.
    awake_at_first: BandList,
    /// For each awake band, a bit for each of its bytes that is as it was. Any `u16` is an index.
    same_bytes: [u32; 1 << 16],
    /// The opposite, with the four rows taken together.
    changes: [u8; ROOM + 2 * LONGEST_RUN],
}

/// Takes `count` steps. Each advances the bands that can see those that `changed`, and leaves there the ones
/// that change, or can see a change to their side. It adds those to `stale` too.
pub(super) struct Steps<'a> {
    pub(super) count: usize,
    pub(super) program: &'a Program,
    /// The present cells, and then each generation within the last step.
    pub(super) columns: &'a mut [Column; MARGIN],
    pub(super) changed: &'a mut [Bands; ALL_STRIPS],
    pub(super) stale: &'a mut [Bands; ALL_STRIPS],
    pub(super) lists: &'a mut Lists,
}

impl Job for Steps<'_> {
    /// The number of bands that were stepped.
    type Output = usize;

    #[inline(always)]
    fn run<L: Lanes>(self) -> usize {
        let Self { count, program, columns, changed, stale, lists } = self;
        // A bit for each strip that has a changed band.
        let mut strips = 0;
        for (strip, &bands) in changed.iter().enumerate() {
            strips |= u64::from(bands != 0) << strip;
        }
        let mut stepped = 0;
        for _ in 0..count {
            let runs = take_runs(strips, changed, stale, &mut lists.runs);
            let [awake, awake_at_first] =
                list_bands(runs, [&mut lists.awake, &mut lists.awake_at_first], L::COUNT);
            stepped += awake.len();
            for age in 0..MARGIN - 1 {
                let (earlier, later) = columns.split_at_mut(age + 1);
                L::call(StepBands {
                    program,
                    odd: age % 2 == 1,
                    column: &earlier[age],
                    bands: if age < MARGIN / 2 { awake_at_first } else { awake },
                    output: &mut later[0],
                });
            }
            let [cells, .., column] = columns;
            let output = Replacement { cells, same_bytes: &mut lists.same_bytes, count: 0 };
            L::call(StepBands { program, odd: true, column, bands: awake, output });

            // This is a loop of its own so that the compiler can use vectors for it.
            let length = awake.len().next_multiple_of(LONGEST_RUN);
            for (changes, same) in
                lists.changes[..length].iter_mut().zip(&lists.same_bytes[..length])
            {
                let same = same & same >> 16;
                *changes = !(same & same >> 8) as u8;
            }
            strips = note_changes::<L>(runs, &lists.changes, changed);
            strips |= copy_changed_edges::<L>(awake, &mut lists.changes, cells, changed);
        }
        for strip in ones(strips) {
            stale[strip as usize] |= changed[strip as usize];
        }
        stepped
    }
}

/// Moves `changed` to `stale`, and returns the runs of the bands that can see those.
#[inline(always)]
fn take_runs<'a>(
    mut strips: u64,
    changed: &mut [Bands; ALL_STRIPS],
    stale: &mut [Bands; ALL_STRIPS],
    runs: &'a mut [Run],
) -> &'a [Run] {
    // Each round takes one run from each strip. That leaves few branches for the CPU to mispredict, and no run
    // waits for the one before.
    let mut count = 0;
    while strips != 0 {
        for strip in ones(std::mem::take(&mut strips)) {
            let bands = &mut changed[strip as usize];
            stale[strip as usize] |= *bands;
            let first = bands.trailing_zeros() % Bands::BITS;
            let near = (*bands >> first) as u64 & ((1 << (LONGEST_RUN - 2)) - 1);
            // Bit 0 is the band above the first that changed.
            let length = (near | near << 1 | near << 2).trailing_ones();
            *bands ^= Bands::from(near & !(u64::MAX << length)) << first;
            strips |= u64::from(*bands != 0) << strip;
            runs[count] = Run { strip: strip as u8, first: first as u8 - 1, length: length as u8 };
            count += 1;
        }
    }
    &runs[..count]
}

/// Fills the two lists of awake bands, each up to a multiple of the `lanes`.
#[inline(always)]
fn list_bands<'a>(runs: &[Run], mut lists: [&'a mut BandList; 2], lanes: usize) -> [&'a [u16]; 2] {
    let mut lengths = [0; 2];
    for run in runs {
        let row_above = MARGIN * (usize::from(run.strip) * PITCH + usize::from(run.first)) - 1;
        for (is_at_first, (list, length)) in lists.iter_mut().zip(&mut lengths).enumerate() {
            // To write the longest run is quicker than to find where this one ends.
            let first = (row_above + is_at_first * MARGIN / 2) as u16;
            let rows: [u16; LONGEST_RUN] =
                std::array::from_fn(|band| first + (MARGIN * band) as u16);
            list[*length % ROOM..][..LONGEST_RUN].copy_from_slice(&rows);
            *length += usize::from(run.length) - is_at_first;
        }
    }
    let [awake, awake_at_first] = lists;
    [filled_up(awake, lengths[0], lanes), filled_up(awake_at_first, lengths[1], lanes)]
}

/// Repeats the last band, which does no harm.
#[inline(always)]
fn filled_up(list: &mut BandList, length: usize, lanes: usize) -> &[u16] {
    let last = list[length.saturating_sub(1)];
    list[length..][..lanes].fill(last);
    &list[..length.next_multiple_of(lanes)]
}

/// Writes the last generation of a step over the `cells` that it began with, and notes which bytes are the same.
struct Replacement<'a> {
    cells: &'a mut Column,
    same_bytes: &'a mut [u32; 1 << 16],
    count: u16,
}

impl BandOutput for Replacement<'_> {
    #[inline(always)]
    fn put<L: Lanes>(&mut self, row_above: u16, next: Band) {
        let old = L::from_bands(|_| rows_at(self.cells, row_above, 1));
        let changes = L::from_bands(|_| next).xor(old).and(L::splat(CORE));
        self.cells.put::<L>(row_above, old.xor(changes).bands()[0]);
        self.same_bytes[usize::from(self.count)] = !changes.nonzero_bytes();
        self.count += 1;
    }
}

/// A bit for each of the first 32 `changes` that has one of some `bits`.
#[inline(always)]
fn having<L: Lanes>(changes: &[u8], bits: u8) -> u32 {
    let changes = L::from_bands(|_| bytemuck::pod_read_unaligned(&changes[..LONGEST_RUN]));
    changes.and(L::splat(u64::from_ne_bytes([bits; 8]))).nonzero_bytes()
}

/// Adds to `changed` the bands of the `runs` that did. Returns a bit for each strip of those.
#[inline(always)]
fn note_changes<L: Lanes>(runs: &[Run], changes: &[u8], changed: &mut [Bands; ALL_STRIPS]) -> u64 {
    let mut strips = 0;
    let mut start = 0;
    for run in runs {
        let bands = u64::from(having::<L>(&changes[start..], u8::MAX)) & !(u64::MAX << run.length);
        changed[usize::from(run.strip)] |=
            Bands::from(bands) << (u32::from(run.first) % Bands::BITS);
        strips |= u64::from(bands != 0) << run.strip;
        start += usize::from(run.length);
    }
    strips
}

/// Copies the edges of the `awake` bands that changed, and adds the bands that take them to `changed`. Returns a
/// bit for each strip of those.
#[inline(always)]
fn copy_changed_edges<L: Lanes>(
    awake: &[u16],
    changes: &mut [u8],
    cells: &mut Column,
    changed: &mut [Bands; ALL_STRIPS],
) -> u64 {
    changes[awake.len()..][..2 * LONGEST_RUN].fill(0);
    let mut strips = 0;
    for (awake, changes) in awake.chunks(2 * LONGEST_RUN).zip(changes.chunks(2 * LONGEST_RUN)) {
        for (edge, eastward) in [(WEST_EDGE, false), (EAST_EDGE, true)] {
            let first_half = having::<L>(changes, edge);
            let second_half = having::<L>(&changes[LONGEST_RUN..], edge);
            for index in ones(u64::from(first_half) | u64::from(second_half) << LONGEST_RUN) {
                let band = usize::from(awake[index as usize]) / MARGIN + 1;
                let neighbor = copy_edge(cells, band, eastward) as u32;
                let strip = neighbor / PITCH as u32;
                changed[strip as usize] |= 1 << (neighbor % PITCH as u32 % Bands::BITS);
                strips |= 1 << strip;
            }
        }
    }
    strips
}

/// Copies the east or west edge of a `band` to the margin of the band on that side, and returns that band.
#[inline(always)]
pub(super) fn copy_edge(cells: &mut Column, band: usize, eastward: bool) -> usize {
    let neighbor = if eastward { band + PITCH } else { band - PITCH };
    let bands: &mut [[u64; MARGIN]] = cells.as_chunks_mut().0;
    let [from, to] = [bands[band], bands[neighbor]];
    let (margin, edge) = match eastward {
        true => (!(u64::MAX << MARGIN), four!(row => from[row] >> STRIP_WIDTH)),
        false => (!(u64::MAX >> MARGIN), four!(row => from[row] << STRIP_WIDTH)),
    };
    bands[neighbor] = four!(row => to[row] & !margin | edge[row] & margin);
    neighbor
}
