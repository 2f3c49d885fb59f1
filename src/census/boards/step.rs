//! Advances all the boards with the vectorized kernel. The parent module defines strips, bands,
//! margins and passes.
//!
//! Each pass (four generations) does the following:
//!
//! 1. Lists the awake bands: those that changed in the previous pass, and the bands above and below
//!    them. They are grouped into *runs* of consecutive bands, and each run is covered by
//!    *vectors*, the one or two bands that the kernel steps at once.
//! 2. Steps those bands three times. Each intermediate generation goes to its own buffer, and stays
//!    there until the next pass. A sleeping band would only repeat what it did in the previous
//!    pass, so the buffers already hold the rows that its awake neighbors need.
//! 3. Steps them a fourth time, writes the result over the cells that the pass began with, and
//!    records which bytes changed.
//! 4. Copies each strip edge that changed to the margin of the neighboring strip.
//! 5. Marks the bands that changed, for the next pass.

use super::band_set::{BandSet, FIRST_MIDDLE_BAND, MIDDLE_HALF};
use super::{BAND_ROWS, BandMask, MARGIN, OWN_BITS, PASS_GENERATIONS, STRIP_PITCH, STRIP_WIDTH};
use crate::base::set_bit_indexes;
use crate::engine::kernel::{
    Column, KernelJob, Lanes, MAX_LANES, Program, RowOutput, StepRows, four, rows_at, three,
};

/// The most bands in a run. Their change flags, one byte for each band, fill a 256-bit vector.
const MAX_RUN_BANDS: usize = 32;

/// The capacity of each list, in bands. It exceeds the total number of bands, even if a few are
/// listed twice. It is a power of two, so `index % LIST_CAPACITY` is cheaper than a bounds check.
const LIST_CAPACITY: usize = 1 << 14;

/// The bits of a band's *change flags* that stand for its west and east edges.
///
/// The flags have one bit for each of the 8 bytes of a row, which is set if that byte changed in
/// any of the band's rows. The least significant byte of a row holds the west margin and the four
/// cells at the west edge, and the most significant byte holds the east edge.
const WEST_EDGE: u8 = if cfg!(target_endian = "little") { 0x01 } else { 0x80 };
const EAST_EDGE: u8 = WEST_EDGE.reverse_bits();

/// The directions in which [`copy_edge`] copies.
pub(super) const WESTWARD: bool = false;
pub(super) const EASTWARD: bool = true;

/// Consecutive awake bands of one strip.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(align(4))]
struct StripRun {
    strip: u8,
    /// The index of the run's first band within its strip.
    first: u8,
    length: u8,
}

/// A list of vectors for the kernel to step. Each is given by the index of the row just above it.
type RowList = [u16; LIST_CAPACITY + MAX_RUN_BANDS];

/// The scratch lists of a pass, which are kept so that later passes need not allocate them.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct PassLists {
    runs: [StripRun; LIST_CAPACITY],
    /// The vectors that cover the runs, in order.
    awake: RowList,
    /// The vectors for the first two generations of a pass, in which a change spreads by only half
    /// a band. They cover each run without its top two and bottom two rows, which saves one band.
    awake_early: RowList,
    /// For each awake band, the change flags of its four rows, one byte for each row.
    row_changes: [u32; LIST_CAPACITY + 2 * MAX_RUN_BANDS],
    /// For each awake band, its change flags: the OR of the four bytes in `row_changes`.
    changes: [u8; LIST_CAPACITY + 2 * MAX_RUN_BANDS],
}

/// The kernel job that advances all the boards by a number of passes.
pub(super) struct PassJob<'a> {
    pub(super) passes: usize,
    pub(super) program: &'a Program,
    /// Buffer 0 holds the current cells, and the others the intermediate generations of the last
    /// pass.
    pub(super) buffers: &'a mut [Column; PASS_GENERATIONS],
    /// The bands whose own cells or margins changed in the last pass. Each pass replaces the set.
    pub(super) changed: &'a mut BandSet,
    /// Accumulates the bands that were in `changed` before or after any pass, so that the caller
    /// can bring its summary of each board up to date.
    pub(super) stale: &'a mut BandSet,
    pub(super) lists: &'a mut PassLists,
}

impl KernelJob for PassJob<'_> {
    /// The number of bands that were stepped.
    type Output = usize;

    #[inline(always)]
    fn run<L: Lanes>(self) -> usize {
        let Self { passes, program, buffers, changed, stale, lists } = self;
        let mut strips = changed.strips();
        let mut stepped = 0;
        for _ in 0..passes {
            let [run_count, awake_count, early_count] =
                take_runs::<L>(strips, changed, stale, lists);
            let awake = padded(&mut lists.awake, awake_count);
            let awake_early = padded(&mut lists.awake_early, early_count);
            for generation in 0..PASS_GENERATIONS - 1 {
                let (earlier, later) = buffers.split_at_mut(generation + 1);
                L::call(StepRows {
                    program,
                    odd: generation % 2 == 1,
                    column: &earlier[generation],
                    rows_above: if generation < PASS_GENERATIONS / 2 { awake_early } else { awake },
                    output: &mut later[0],
                });
            }
            let [cells, .., latest] = buffers;
            let output = WriteBack { cells, row_changes: &mut lists.row_changes, bands: 0 };
            // The last step of a pass starts from an odd generation.
            L::call(StepRows { program, odd: true, column: latest, rows_above: awake, output });

            // Combine the flags of each band's four rows. This is a separate loop so that the
            // compiler can vectorize it. Its length is rounded up to whole chunks of 64 bands.
            let bands = awake.len() * bands_per_vector::<L>();
            let length = bands.next_multiple_of(2 * MAX_RUN_BANDS);
            for (changes, rows) in
                lists.changes[..length].iter_mut().zip(&lists.row_changes[..length])
            {
                let rows = rows | rows >> 16;
                *changes = (rows | rows >> 8) as u8;
            }
            let vectors = awake.len();
            copy_changed_edges::<L>(&lists.awake, vectors, &mut lists.changes, cells);
            strips = record_changes::<L>(&lists.runs[..run_count], &lists.changes, changed);
            stepped += bands;
        }
        stale.add_all(changed);
        stepped
    }
}

#[inline(always)]
const fn bands_per_vector<L: Lanes>() -> usize {
    L::COUNT / BAND_ROWS
}

/// Moves the bands in `changed` to `stale`, and fills `lists` with the awake bands. `strips` must
/// equal [`changed.strips()`](BandSet::strips): a mask of strips for each half of a [`BandSet`].
/// Returns the lengths of `lists.runs`, `lists.awake` and `lists.awake_early`.
#[inline(always)]
fn take_runs<L: Lanes>(
    strips: [u64; 2],
    changed: &mut BandSet,
    stale: &mut BandSet,
    lists: &mut PassLists,
) -> [usize; 3] {
    let mut run_count = 0;
    for (half, mut strips) in strips.into_iter().enumerate() {
        // Each sweep takes one run from each strip that has any left. That leaves few branches for
        // the CPU to mispredict, and no run depends on the result of the one before it.
        while strips != 0 {
            for strip in set_bit_indexes(std::mem::take(&mut strips)) {
                let bands = changed.word(half, strip as usize);
                *stale.word(half, strip as usize) |= *bands;
                // `bands` is never 0 here, so the `%` changes nothing.
                let first_bit = bands.trailing_zeros() % u64::BITS;
                // The changed bands from the first one on, as many as fit in a run together with
                // one band above and one below.
                let candidates = *bands >> first_bit & ((1 << (MAX_RUN_BANDS - 2)) - 1);
                // Widen each changed band by one band on each side, so that bit 0 is the band above
                // the first that changed. The run ends at the first gap.
                let length = (candidates | candidates << 1 | candidates << 2).trailing_ones();
                // Remove the run's bands, and keep the strip for the next sweep if it has more.
                *bands ^= (candidates & !(u64::MAX << length)) << first_bit;
                strips |= u64::from(*bands != 0) << strip;
                // The run starts one band above the first that changed. A strip's band 0 stays
                // empty, so this cannot go below 0.
                let first = BandSet::band_at(half, first_bit) as u8 - 1;
                lists.runs[run_count % LIST_CAPACITY] =
                    StripRun { strip: strip as u8, first, length: length as u8 };
                run_count += 1;
            }
        }
    }
    let mut awake_count = 0;
    let mut early_count = 0;
    for run in &lists.runs[..run_count] {
        let first_band = usize::from(run.strip) * STRIP_PITCH + usize::from(run.first);
        let row_above = BAND_ROWS * first_band - 1;
        let length = usize::from(run.length);
        list_vectors::<L>(&mut lists.awake, awake_count, row_above);
        list_vectors::<L>(&mut lists.awake_early, early_count, row_above + BAND_ROWS / 2);
        awake_count += length.div_ceil(bands_per_vector::<L>());
        early_count += (length - 1).div_ceil(bands_per_vector::<L>());
    }
    [run_count, awake_count, early_count]
}

/// Writes the vectors of a run that starts below `row_above` into `list`, from index `start`. It
/// always writes enough for the longest possible run, which is faster than stopping at the true
/// end. The next run overwrites the excess.
#[inline(always)]
fn list_vectors<L: Lanes>(list: &mut RowList, start: usize, row_above: usize) {
    let rows: [u16; MAX_RUN_BANDS] =
        std::array::from_fn(|vector| (row_above as u16).wrapping_add((L::COUNT * vector) as u16));
    let vectors = MAX_RUN_BANDS / bands_per_vector::<L>();
    list[start % LIST_CAPACITY..][..vectors].copy_from_slice(&rows[..vectors]);
}

/// Returns the first `length` vectors of `list`, padded to a multiple of four as the kernel
/// requires. The padding repeats the last vector, which is harmless to step again.
#[inline(always)]
fn padded(list: &mut RowList, length: usize) -> &[u16] {
    let last = list[length.saturating_sub(1)];
    list[length..][..4].fill(last);
    &list[..length.next_multiple_of(4)]
}

/// The kernel output that writes the last generation of a pass over the `cells` that the pass began
/// with, and records which bytes change. It leaves the margins as they are.
struct WriteBack<'a> {
    cells: &'a mut Column,
    row_changes: &'a mut [u32; LIST_CAPACITY + 2 * MAX_RUN_BANDS],
    /// The number of bands written so far.
    bands: usize,
}

impl RowOutput for WriteBack<'_> {
    #[inline(always)]
    fn put<L: Lanes>(&mut self, row_above: u16, next: L) {
        let old: L = rows_at(self.cells, row_above, 1);
        let changes = next.xor(old).and(L::splat(OWN_BITS));
        self.cells.put(row_above, old.xor(changes));
        // One byte of change flags for each row of the vector.
        let bytes: [u8; MAX_LANES] = changes.nonzero_bytes().to_le_bytes();
        let row_changes =
            &mut self.row_changes[self.bands % LIST_CAPACITY..][..bands_per_vector::<L>()];
        bytemuck::must_cast_slice_mut(row_changes).copy_from_slice(&bytes[..L::COUNT]);
        self.bands += bands_per_vector::<L>();
    }
}

/// Returns a mask with a bit for each byte of `changes` that has any of `bits` set. It reads only
/// the first `size_of::<L>()` bytes.
#[inline(always)]
fn bands_with_bits<L: Lanes>(changes: &[u8], bits: u8) -> u64 {
    let changes: L = bytemuck::pod_read_unaligned(&changes[..size_of::<L>()]);
    changes.and(L::splat(u64::from_ne_bytes([bits; 8]))).nonzero_bytes()
}

/// Adds to `changed` each band of `runs` that changed, and the band to the west or east of each
/// edge that changed. `changes` holds the change flags of the runs' bands, in order. Returns the
/// new value of [`changed.strips()`](BandSet::strips).
#[inline(always)]
fn record_changes<L: Lanes>(runs: &[StripRun], changes: &[u8], changed: &mut BandSet) -> [u64; 2] {
    let mut middle_strips = 0u64;
    let mut has_outer_bands = false;
    let mut start = 0;
    for &StripRun { strip, first, length } in runs {
        // The last vector may overlap the next run. If so, the next run found the shared band
        // already overwritten and saw no change, so the change must be recorded here.
        let length = length.next_multiple_of(bands_per_vector::<L>() as u8);
        let changes = &changes[start % LIST_CAPACITY..];
        let west_strip = usize::from(strip).wrapping_sub(1);
        // The bands to mark in the strip to the west, in this strip, and in the strip to the east.
        let changed_bands = three!(side => {
            bands_with_bits::<L>(changes, [WEST_EDGE, u8::MAX, EAST_EDGE][side]) & !(u64::MAX << length)
        });
        // A `BandSet` keeps the middle 64 bands of a strip in one word, so a run within those needs
        // only that word. For a run that starts above them, the subtraction wraps and the test
        // fails.
        let bit = u32::from(first).wrapping_sub(FIRST_MIDDLE_BAND);
        if bit <= u64::BITS - u32::from(length) {
            let mut changed_sides = 0u64;
            for (side, bands) in changed_bands.into_iter().enumerate() {
                *changed.word(MIDDLE_HALF, west_strip.wrapping_add(side)) |= bands << bit;
                changed_sides |= u64::from(bands != 0) << side;
            }
            // This is a rotation and not a shift, because `west_strip` wraps to -1 for strip 0.
            middle_strips |= changed_sides.rotate_left(west_strip as u32);
        } else {
            for (side, bands) in changed_bands.into_iter().enumerate() {
                changed.add(west_strip.wrapping_add(side), BandMask::from(bands) << first);
            }
            has_outer_bands = true;
        }
        start += usize::from(length);
    }
    // Without outer bands, the mask for the outer half is 0, and the set need not be scanned.
    if has_outer_bands { changed.strips() } else { [middle_strips, 0] }
}

/// Copies each band edge that changed to the margin of the neighboring strip. `changes` holds the
/// change flags of the bands in the first `vectors` entries of `awake`.
#[inline(always)]
fn copy_changed_edges<L: Lanes>(
    awake: &RowList,
    vectors: usize,
    changes: &mut [u8],
    cells: &mut Column,
) {
    let per_vector = bands_per_vector::<L>();
    // The bands are handled in chunks of 64, one for each bit of a mask. Clear the flags that
    // follow the last band, since the last chunk includes them.
    changes[vectors * per_vector..][..2 * MAX_RUN_BANDS].fill(0);
    let chunks = awake
        .chunks_exact(2 * MAX_RUN_BANDS / per_vector)
        .zip(changes.chunks_exact(2 * MAX_RUN_BANDS));
    for (awake, changes) in chunks.take((vectors * per_vector).div_ceil(2 * MAX_RUN_BANDS)) {
        // Returns the index within `cells` of the first band in a mask of this chunk's bands.
        let first_band = |bands: u64| {
            let index = bands.trailing_zeros() as usize % (2 * MAX_RUN_BANDS);
            // `awake` gives the row above each vector, which is in the band before the vector's
            // first.
            usize::from(awake[index / per_vector]) / BAND_ROWS + 1 + index % per_vector
        };
        for (edge, direction) in [(WEST_EDGE, WESTWARD), (EAST_EDGE, EASTWARD)] {
            let mut bands = bands_with_bits::<L>(changes, edge);
            // A vector of one band has only 32 bytes, so it takes a second one to read all 64 of
            // the chunk's flags.
            if per_vector == 1 {
                bands |= bands_with_bits::<L>(&changes[MAX_RUN_BANDS..], edge) << MAX_RUN_BANDS;
            }
            // Each band's index is computed one iteration ahead. The index for an empty mask is
            // never used.
            let mut band = first_band(bands);
            while bands != 0 {
                bands &= bands - 1;
                let next_band = first_band(bands);
                copy_edge(cells, band, direction);
                band = next_band;
            }
        }
    }
}

/// Copies the four columns at the east or west edge of `band` to the margin of the neighboring band
/// on that side, and returns that neighbor. Both are indexes among all the bands in `cells`.
#[inline(always)]
pub(super) fn copy_edge(cells: &mut Column, band: usize, eastward: bool) -> usize {
    let neighbor = if eastward { band + STRIP_PITCH } else { band - STRIP_PITCH };
    let (bands, _) = cells.as_chunks_mut::<BAND_ROWS>();
    let [from, to] = [bands[band % LIST_CAPACITY], bands[neighbor % LIST_CAPACITY]];
    // The mask of the neighbor's margin, and the source rows shifted so that their edge lies in it.
    let (margin, edge) = match eastward {
        true => (!(u64::MAX << MARGIN), four!(row => from[row] >> STRIP_WIDTH)),
        false => (!(u64::MAX >> MARGIN), four!(row => from[row] << STRIP_WIDTH)),
    };
    bands[neighbor % LIST_CAPACITY] = four!(row => to[row] & !margin | edge[row] & margin);
    neighbor
}
