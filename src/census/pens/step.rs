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

/// The most bands that are listed at once.
const LONGEST_RUN: usize = 32;

/// There is room in each list for this many bands, which is more than there are even if a few come twice. It is a
/// power of two, so that an index is quicker to reduce than to check.
const ROOM: usize = 1 << 14;

/// The bytes of a band that hold its west edge and those that hold its east edge, a bit each. An edge is half of
/// a byte, and the margin beside it is the other half.
const WEST_BYTES: u32 = 0x0101_0101;
const EAST_BYTES: u32 = 0x8080_8080;

/// The lists of a step, which are kept so that the next need not allocate them.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Lists {
    /// The row above each awake band.
    awake: [u16; ROOM + LONGEST_RUN],
    /// The row above each band whose edge changed, and the bytes of the band that did.
    changed_edges: [(u16, u32); ROOM],
    /// By band, whether it has changed or can see a change to its side. It is all zeros between steps.
    flags: [u8; ROOM + 1],
}

/// Takes `count` steps. Each advances the bands that can see those that `changed`, and leaves there the ones
/// that change. It adds those to `stale` too.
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
        let Lists { awake, changed_edges, flags } = lists;
        // A bit for each strip that has a changed band.
        let mut strips = 0;
        for (strip, &bands) in changed.iter().enumerate() {
            strips |= u64::from(bands != 0) << strip;
        }
        let mut stepped = 0;
        for _ in 0..count {
            let bands = list_awake(strips, changed, awake, L::COUNT);
            stepped += bands.len();
            for age in 0..MARGIN - 1 {
                let (earlier, later) = columns.split_at_mut(age + 1);
                let odd = age % 2 == 1;
                L::call(StepBands {
                    program,
                    odd,
                    column: &earlier[age],
                    bands,
                    output: &mut later[0],
                });
            }
            let [cells, .., column] = columns;
            let output = &mut Replacement { cells, flags, changed_edges, edge_count: 0 };
            L::call(StepBands { program, odd: true, column, bands, output });

            for strip in ones(std::mem::take(&mut strips) | output.copy_changed_edges()) {
                let bands = take_flags::<L>(&mut flags[strip as usize * PITCH..]);
                changed[strip as usize] = bands;
                stale[strip as usize] |= bands;
                strips |= u64::from(bands != 0) << strip;
            }
        }
        stepped
    }
}

/// Empties `changed`, and lists the bands that can see those. The list is filled up to a multiple of the `lanes`.
#[inline(always)]
fn list_awake<'a>(
    mut strips: u64,
    changed: &mut [Bands; ALL_STRIPS],
    list: &'a mut [u16; ROOM + LONGEST_RUN],
    lanes: usize,
) -> &'a [u16] {
    // Each round takes one run of consecutive bands from each strip, and writes the longest run whatever its true
    // length. That leaves few branches for the CPU to mispredict, and no run waits for the one before.
    let mut length = 0;
    while strips != 0 {
        for strip in ones(std::mem::take(&mut strips)) {
            let bands = &mut changed[strip as usize];
            let first = bands.trailing_zeros() % Bands::BITS;
            let near = (*bands >> first) as u64 & ((1 << (LONGEST_RUN - 2)) - 1);
            // Bit 0 is the band above the first that changed.
            let run = (near | near << 1 | near << 2).trailing_ones();
            *bands ^= Bands::from(near & !(u64::MAX << run)) << first;
            strips |= u64::from(*bands != 0) << strip;

            let row_above = (MARGIN * (strip as usize * PITCH + first as usize - 1) - 1) as u16;
            let rows = &mut list[length % ROOM..][..LONGEST_RUN];
            for (band, row) in rows.iter_mut().enumerate() {
                *row = row_above + (MARGIN * band) as u16;
            }
            length += run as usize;
        }
    }
    let last = list[length.saturating_sub(1)];
    list[length..][..lanes].fill(last);
    &list[..length.next_multiple_of(lanes)]
}

/// Writes the last generation of a step over the `cells` that it began with, and notes what changes.
struct Replacement<'a> {
    cells: &'a mut Column,
    flags: &'a mut [u8; ROOM + 1],
    changed_edges: &'a mut [(u16, u32); ROOM],
    edge_count: usize,
}

impl BandOutput for Replacement<'_> {
    #[inline(always)]
    fn put<L: Lanes>(&mut self, row_above: u16, next: Band) {
        let old = L::from_bands(|_| rows_at(self.cells, row_above, 1));
        let changes = L::from_bands(|_| next).xor(old).and(L::splat(CORE));
        self.cells.put::<L>(row_above, old.xor(changes).bands()[0]);
        let bytes = changes.nonzero_bytes();
        self.flags[band_below(row_above)] |= u8::from(bytes != 0);
        // The entry is always written and only sometimes kept, since a CPU could not predict a branch.
        self.changed_edges[self.edge_count % ROOM] = (row_above, bytes);
        self.edge_count += usize::from(bytes & (WEST_BYTES | EAST_BYTES) != 0);
    }
}

impl Replacement<'_> {
    /// Copies the edges that changed, and flags the bands that take them. Returns a bit for each strip of those.
    #[inline(always)]
    fn copy_changed_edges(&mut self) -> u64 {
        let mut strips = 0;
        for &(row_above, bytes) in &self.changed_edges[..self.edge_count] {
            let mut eastward = bytes & WEST_BYTES == 0;
            loop {
                let neighbor = copy_edge(self.cells, band_below(row_above), eastward);
                self.flags[neighbor] = 1;
                strips |= 1 << (neighbor / PITCH);
                // It is rare for both edges of a band to change.
                if eastward | (bytes & EAST_BYTES == 0) {
                    break;
                }
                eastward = true;
            }
        }
        strips
    }
}

#[inline(always)]
fn band_below(row: u16) -> usize {
    usize::from(row) / MARGIN + 1
}

/// Copies the east or west edge of a `band` to the margin of the band on that side, and returns that band.
#[inline(always)]
pub(super) fn copy_edge(cells: &mut Column, band: usize, eastward: bool) -> usize {
    const MARGINS: [u64; 2] = [!(u64::MAX >> MARGIN), !(u64::MAX << MARGIN)];
    let margin = MARGINS[usize::from(eastward)];
    let neighbor = band + 2 * PITCH * usize::from(eastward) - PITCH;
    let bands: &mut [[u64; MARGIN]] = cells.as_chunks_mut().0;
    let [from, to] = [bands[band], bands[neighbor]];
    let edges = four!(row => from[row] << STRIP_WIDTH | from[row] >> STRIP_WIDTH);
    bands[neighbor] = four!(row => to[row] & !margin | edges[row] & margin);
    neighbor
}

/// Clears the flags of the strip that `flags` starts with, and returns them as bits.
#[inline(always)]
fn take_flags<L: Lanes>(flags: &mut [u8]) -> Bands {
    let quarters = &mut flags.as_chunks_mut::<32>().0[..4];
    let bits = four!(i => L::from_bands(|_| bytemuck::must_cast(quarters[i])).nonzero_bytes());
    quarters.fill([0; 32]);
    bits.into_iter().rfold(0, |all, bits| all << 32 | Bands::from(bits))
}
