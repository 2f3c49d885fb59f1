//! Steps all the pens.
//!
//! A step lists the awake bands, and goes through the list once for each of its generations. Each generation but
//! the last is written to a column of its own, where it stays until the next step. A band that sleeps would do just
//! what it did in the last step, so those columns already hold the rows that its awake neighbors need.
//!
//! The last generation replaces the cells that the step began with, and is compared with them on the way. Where the
//! edge of a strip has changed, it is then copied to the margin of the strip on that side.

use super::band_set::{BandSet, FIRST_MIDDLE_BAND};
use super::{Bands, CORE, MARGIN, PITCH, STRIP_WIDTH};
use crate::base::ones;
use crate::engine::kernel::{
    Column, Job, Lanes, MOST_LANES, Program, RowOutput, StepRows, four, rows_at, three,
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

/// The row above each of some vectors of rows.
type RowList = [u16; ROOM + LONGEST_RUN];

/// The lists of a step, which are kept so that the next need not allocate them.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Lists {
    runs: [Run; ROOM],
    /// The vectors of the runs, in order.
    awake: RowList,
    /// In the first half of a step, a change spreads by only half a band. So each run is covered by one band fewer,
    /// which start half a band lower.
    awake_at_first: RowList,
    /// For each awake band, a byte for each of its rows, with a bit for each byte of the row that changed.
    row_changes: [u32; ROOM + 2 * LONGEST_RUN],
    /// The same, with the four rows taken together.
    changes: [u8; ROOM + 2 * LONGEST_RUN],
}

/// Takes `count` steps. Each advances the bands that can see those that `changed`, and leaves there the ones
/// that change, or can see a change to their side. It adds those to `stale` too.
pub(super) struct Steps<'a> {
    pub(super) count: usize,
    pub(super) program: &'a Program,
    /// The present cells, and then each generation within the last step.
    pub(super) columns: &'a mut [Column; MARGIN],
    pub(super) changed: &'a mut BandSet,
    pub(super) stale: &'a mut BandSet,
    pub(super) lists: &'a mut Lists,
}

impl Job for Steps<'_> {
    /// The number of bands that were stepped.
    type Output = usize;

    #[inline(always)]
    fn run<L: Lanes>(self) -> usize {
        let Self { count, program, columns, changed, stale, lists } = self;
        let mut strips = changed.strips();
        let mut stepped = 0;
        for _ in 0..count {
            let [runs, awake, awake_at_first] = take_runs::<L>(strips, changed, stale, lists);
            let awake = filled_up(&mut lists.awake, awake);
            let awake_at_first = filled_up(&mut lists.awake_at_first, awake_at_first);
            for age in 0..MARGIN - 1 {
                let (earlier, later) = columns.split_at_mut(age + 1);
                L::call(StepRows {
                    program,
                    odd: age % 2 == 1,
                    column: &earlier[age],
                    rows_above: if age < MARGIN / 2 { awake_at_first } else { awake },
                    output: &mut later[0],
                });
            }
            let [cells, .., column] = columns;
            let output = Replacement { cells, row_changes: &mut lists.row_changes, bands: 0 };
            L::call(StepRows { program, odd: true, column, rows_above: awake, output });

            // This is a loop of its own so that the compiler can use vectors for it.
            let bands = awake.len() * bands_per_vector::<L>();
            let length = bands.next_multiple_of(2 * LONGEST_RUN);
            for (changes, rows) in
                lists.changes[..length].iter_mut().zip(&lists.row_changes[..length])
            {
                let rows = rows | rows >> 16;
                *changes = (rows | rows >> 8) as u8;
            }
            let vectors = awake.len();
            copy_changed_edges::<L>(&lists.awake, vectors, &mut lists.changes, cells);
            strips = note_changes::<L>(&lists.runs[..runs], &lists.changes, changed);
            stepped += bands;
        }
        stale.add_all(changed);
        stepped
    }
}

#[inline(always)]
const fn bands_per_vector<L: Lanes>() -> usize {
    L::COUNT / MARGIN
}

/// Moves `changed` to `stale`, and lists the bands that can see those. `strips` are [those](BandSet::strips) that
/// have any. Returns the lengths of the list of runs and of the two lists of vectors.
#[inline(always)]
fn take_runs<L: Lanes>(
    strips: [u64; 2],
    changed: &mut BandSet,
    stale: &mut BandSet,
    lists: &mut Lists,
) -> [usize; 3] {
    let mut runs = 0;
    for (half, mut strips) in strips.into_iter().enumerate() {
        // Each round takes one run from each strip. That leaves few branches for the CPU to mispredict, and no run
        // waits for the one before.
        while strips != 0 {
            for strip in ones(std::mem::take(&mut strips)) {
                let bands = changed.word(half, strip as usize);
                *stale.word(half, strip as usize) |= *bands;
                let first = bands.trailing_zeros() % u64::BITS;
                let near = *bands >> first & ((1 << (LONGEST_RUN - 2)) - 1);
                // Bit 0 is the band above the first that changed.
                let length = (near | near << 1 | near << 2).trailing_ones();
                *bands ^= (near & !(u64::MAX << length)) << first;
                strips |= u64::from(*bands != 0) << strip;
                let first = BandSet::band_at(half, first) as u8 - 1;
                lists.runs[runs % ROOM] = Run { strip: strip as u8, first, length: length as u8 };
                runs += 1;
            }
        }
    }
    let mut awake = 0;
    let mut awake_at_first = 0;
    for run in &lists.runs[..runs] {
        let row_above = MARGIN * (usize::from(run.strip) * PITCH + usize::from(run.first)) - 1;
        let length = usize::from(run.length);
        list_vectors::<L>(&mut lists.awake, awake, row_above);
        list_vectors::<L>(&mut lists.awake_at_first, awake_at_first, row_above + MARGIN / 2);
        awake += length.div_ceil(bands_per_vector::<L>());
        awake_at_first += (length - 1).div_ceil(bands_per_vector::<L>());
    }
    [runs, awake, awake_at_first]
}

/// Lists the vectors of the longest run from `row_above`, which is quicker than to find where a shorter one ends.
#[inline(always)]
fn list_vectors<L: Lanes>(list: &mut RowList, start: usize, row_above: usize) {
    let rows: [u16; LONGEST_RUN] =
        std::array::from_fn(|vector| (row_above as u16).wrapping_add((L::COUNT * vector) as u16));
    let vectors = LONGEST_RUN / bands_per_vector::<L>();
    list[start % ROOM..][..vectors].copy_from_slice(&rows[..vectors]);
}

/// Repeats the last vector, which does no harm, up to a multiple of four.
#[inline(always)]
fn filled_up(list: &mut RowList, length: usize) -> &[u16] {
    let last = list[length.saturating_sub(1)];
    list[length..][..4].fill(last);
    &list[..length.next_multiple_of(4)]
}

/// Writes the last generation of a step over the `cells` that it began with, and notes which bytes change.
struct Replacement<'a> {
    cells: &'a mut Column,
    row_changes: &'a mut [u32; ROOM + 2 * LONGEST_RUN],
    /// How many have been written.
    bands: usize,
}

impl RowOutput for Replacement<'_> {
    #[inline(always)]
    fn put<L: Lanes>(&mut self, row_above: u16, next: L) {
        let old: L = rows_at(self.cells, row_above, 1);
        let changes = next.xor(old).and(L::splat(CORE));
        self.cells.put(row_above, old.xor(changes));
        let bytes: [u8; MOST_LANES] = changes.nonzero_bytes().to_le_bytes();
        let row_changes = &mut self.row_changes[self.bands % ROOM..][..bands_per_vector::<L>()];
        bytemuck::must_cast_slice_mut(row_changes).copy_from_slice(&bytes[..L::COUNT]);
        self.bands += bands_per_vector::<L>();
    }
}

/// A bit for each of the first `changes` that has one of some `bits`, for as many as fill a vector.
#[inline(always)]
fn having<L: Lanes>(changes: &[u8], bits: u8) -> u64 {
    let changes: L = bytemuck::pod_read_unaligned(&changes[..size_of::<L>()]);
    changes.and(L::splat(u64::from_ne_bytes([bits; 8]))).nonzero_bytes()
}

/// Adds to `changed` the bands of the `runs` that did, and the bands beside the edges that did. Returns the
/// [strips](BandSet::strips) of those.
#[inline(always)]
fn note_changes<L: Lanes>(runs: &[Run], changes: &[u8], changed: &mut BandSet) -> [u64; 2] {
    let mut middle_strips = 0u64;
    let mut has_outer_bands = false;
    let mut start = 0;
    for &Run { strip, first, length } in runs {
        // The last vector may reach into the next run, which then finds that band already replaced.
        let length = length.next_multiple_of(bands_per_vector::<L>() as u8);
        let changes = &changes[start % ROOM..];
        let west_strip = usize::from(strip).wrapping_sub(1);
        let found = three!(side => {
            having::<L>(changes, [WEST_EDGE, u8::MAX, EAST_EDGE][side]) & !(u64::MAX << length)
        });
        let bit = u32::from(first).wrapping_sub(FIRST_MIDDLE_BAND);
        if bit <= u64::BITS - u32::from(length) {
            let mut strips = 0u64;
            for (side, bands) in found.into_iter().enumerate() {
                *changed.word(0, west_strip.wrapping_add(side)) |= bands << bit;
                strips |= u64::from(bands != 0) << side;
            }
            middle_strips |= strips.rotate_left(west_strip as u32);
        } else {
            for (side, bands) in found.into_iter().enumerate() {
                changed.add(west_strip.wrapping_add(side), Bands::from(bands) << first);
            }
            has_outer_bands = true;
        }
        start += usize::from(length);
    }
    if has_outer_bands { changed.strips() } else { [middle_strips, 0] }
}

/// Copies the edges that changed, of the first so many `awake` `vectors`, to the margins beside them.
#[inline(always)]
fn copy_changed_edges<L: Lanes>(
    awake: &RowList,
    vectors: usize,
    changes: &mut [u8],
    cells: &mut Column,
) {
    let per_vector = bands_per_vector::<L>();
    changes[vectors * per_vector..][..2 * LONGEST_RUN].fill(0);
    let chunks =
        awake.chunks_exact(2 * LONGEST_RUN / per_vector).zip(changes.chunks_exact(2 * LONGEST_RUN));
    for (awake, changes) in chunks.take((vectors * per_vector).div_ceil(2 * LONGEST_RUN)) {
        let first_band = |bands: u64| {
            let index = bands.trailing_zeros() as usize % (2 * LONGEST_RUN);
            usize::from(awake[index / per_vector]) / MARGIN + 1 + index % per_vector
        };
        for (edge, eastward) in [(WEST_EDGE, false), (EAST_EDGE, true)] {
            let mut bands = having::<L>(changes, edge);
            if per_vector == 1 {
                bands |= having::<L>(&changes[LONGEST_RUN..], edge) << LONGEST_RUN;
            }
            let mut band = first_band(bands);
            while bands != 0 {
                bands &= bands - 1;
                let next_band = first_band(bands);
                copy_edge(cells, band, eastward);
                band = next_band;
            }
        }
    }
}

/// Copies the east or west edge of a `band` to the margin of the band on that side, and returns that band.
#[inline(always)]
pub(super) fn copy_edge(cells: &mut Column, band: usize, eastward: bool) -> usize {
    let neighbor = if eastward { band + PITCH } else { band - PITCH };
    let bands: &mut [[u64; MARGIN]] = cells.as_chunks_mut().0;
    let [from, to] = [bands[band % ROOM], bands[neighbor % ROOM]];
    let (margin, edge) = match eastward {
        true => (!(u64::MAX << MARGIN), four!(row => from[row] >> STRIP_WIDTH)),
        false => (!(u64::MAX >> MARGIN), four!(row => from[row] << STRIP_WIDTH)),
    };
    bands[neighbor % ROOM] = four!(row => to[row] & !margin | edge[row] & margin);
    neighbor
}
