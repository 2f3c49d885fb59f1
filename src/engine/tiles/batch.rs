//! Advances a *batch* of windows, one in each lane of the kernel's vectors. This is the tile
//! engine's inner loop.
//!
//! Each window holds a *run*, which is some consecutive bands (groups of four rows) of one tile,
//! and a margin of four cells around the run. A batch takes three stages:
//!
//! 1. [`gather`] copies the windows from the current buffer into vectors.
//! 2. The kernel advances them.
//! 3. [`write_back`] copies the runs into the oldest buffer, and finds which bands differ from
//!    those that it overwrites.
//!
//! The [parent module](super) explains windows, buffers, passes, strides and sleeping bands.

use std::cell::Cell;
use std::hint::select_unpredictable;
use std::slice;

use bytemuck::Zeroable;

use super::chunk::TileChunk;
use super::tile::{ALL_BANDS, BANDS, Bands, MARGIN, SIDE, TILE_COLUMNS, TileCells, TileId, strips};
use super::visit::PassInputs;
use crate::engine::kernel::{Band, Lanes, MAX_LANES, four, three};
use crate::engine::slab::prefetch;

/// Builds an array of [`MAX_LANES`] values by evaluating an expression for each lane, as [`four!`]
/// builds one of four. With narrower vectors the lanes repeat, and the optimizer drops the repeats.
macro_rules! each_lane {
    ($lanes:ty, $lane:ident => $value:expr) => {
        four!(@each index, { let $lane = index % <$lanes>::COUNT; $value }, 0 1 2 3 4 5 6 7)
    };
}

/// Consecutive bands of one tile that are advanced together. Their window has one more band above
/// them and one below.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct BandRun {
    pub(super) id: TileId,
    /// The index of the top band.
    pub(super) first: u8,
    /// The number of bands.
    pub(super) height: u8,
    /// The tile's bands below this run that still have to be split into runs.
    pub(super) remaining: Bands,
}

/// The bands of a tile that changed, recorded separately for each of its three [`strips`]: the
/// westmost columns, all columns, and the eastmost columns.
///
/// Each strip has a field of 16 bits. Bits 1 to 14 are the tile's bands. Bit 0 stands for the last
/// band of the tile above and bit 15 for the first band of the tile below, so that shifting by one
/// bit finds the adjacent bands.
#[derive(Clone, Copy)]
pub(super) struct ChangedBands(u64);

impl ChangedBands {
    /// The lowest bit of each strip's field. In a row of cells, the west strip lies within the bits
    /// of the west field, and the east strip within those of the east field. [`write_back`] relies
    /// on that.
    const FIELDS: [u32; 3] = [0, 16, 48];
    /// A mask of the lowest bit of each field.
    const LOWEST_BITS: u64 = 1 << Self::FIELDS[0] | 1 << Self::FIELDS[1] | 1 << Self::FIELDS[2];

    /// Returns the changed bands of the west strip, of the whole tile and of the east strip.
    #[inline(always)]
    pub(super) fn by_strip(self) -> [Bands; 3] {
        Self::fields(self.0 >> 1)
    }

    /// Returns whether any band of the tile changed.
    #[inline(always)]
    pub(super) fn any(self) -> bool {
        let [_, whole_tile, _] = self.by_strip();
        whole_tile != 0
    }

    /// Returns the bands that these changes can affect in the next pass, for the tile and its eight
    /// neighbors in reading order.
    #[inline(always)]
    pub(super) fn affected_bands(self) -> [Bands; 9] {
        // The changed bands, and the bands next to them.
        let near = self.0 | self.0 << 1 | self.0 >> 1;
        // In each field, bit 0 becomes the last band of the tile above, bits 1 to 14 become the
        // bands of the tile in this row, and bit 15 becomes the first band of the tile below.
        let above = (near & Self::LOWEST_BITS) << (BANDS - 1);
        let beside = near >> 1 & (Self::LOWEST_BITS * u64::from(ALL_BANDS));
        let below = near >> (BANDS + 1) & Self::LOWEST_BITS;
        bytemuck::must_cast([Self::fields(above), Self::fields(beside), Self::fields(below)])
    }

    /// Splits `word` into its three fields.
    #[inline(always)]
    fn fields(word: u64) -> [Bands; 3] {
        three!(strip => (word >> Self::FIELDS[strip]) as Bands)
    }
}

/// Advances the runs in `batch`, writes them to `chunk`, and returns the changed bands of each.
///
/// `batch` has at most one run for each lane, and its first run is the tallest. `rows` is scratch
/// space. `ahead` has runs of later batches: one for each lane is taken from it and prefetched.
#[inline(always)]
pub(super) fn advance_batch<L: Lanes>(
    inputs: &PassInputs<'_>,
    batch: &[BandRun],
    rows: &mut [L],
    chunk: &mut TileChunk<'_>,
    ahead: &mut slice::Iter<'_, BandRun>,
) -> [ChangedBands; MAX_LANES] {
    // Prefetch in two halves, because a CPU drops prefetch requests when too many are pending.
    let prefetch_count = L::COUNT / 2;
    // All lanes need windows of one height. Advancing a sleeping band is harmless, so shorter runs
    // are extended, and spare lanes repeat the last run.
    let height = usize::from(batch[0].height).clamp(1, BANDS);
    let mut runs = [BandRun::zeroed(); MAX_LANES];
    for (lane, run) in runs[..L::COUNT].iter_mut().enumerate() {
        *run = batch[lane.min(batch.len() - 1)];
        // Extend the run upward if it would otherwise pass the bottom of the tile.
        run.first = run.first.min((BANDS - height) as u8);
    }
    // View the rows as bands: those of the run, and one above and one below.
    let window = &mut rows.as_chunks_mut().0[..height + 2];
    gather(inputs, &runs, window);
    prefetch_runs(inputs, ahead, prefetch_count, chunk);
    let rows = window.as_flattened_mut();
    if inputs.edges.is_empty() {
        // A stride of less than four generations needs fewer rows of the margin.
        let unneeded = (MARGIN - inputs.stride) as usize;
        let rows = &mut rows[unneeded..4 * (height + 2) - unneeded];
        inputs.program.advance(rows, inputs.stride as usize, inputs.odd);
    } else {
        advance_on_a_grid(inputs, &runs[..L::COUNT], rows);
    }
    prefetch_runs(inputs, ahead, prefetch_count, chunk);
    let flags = write_back(&window[1..=height], &runs, inputs.stride, chunk);
    let mut changes = [ChangedBands(0); MAX_LANES];
    for ((changes, flags), run) in changes.iter_mut().zip(flags.lanes()).zip(runs) {
        // Move each flag from the top of its field to the bit for its band.
        *changes = ChangedBands(flags >> (BANDS + 1 - height - usize::from(run.first)));
    }
    changes
}

/// Fills each lane of `window` with a run's bands, and the band above them and the band below.
#[inline(always)]
fn gather<L: Lanes>(inputs: &PassInputs<'_>, runs: &[BandRun; MAX_LANES], window: &mut [[L; 4]]) {
    let [top, middle @ .., bottom] = window else { return };
    let height = middle.len();
    let links = each_lane!(L, lane => &inputs.links[runs[lane].id as usize]);
    let tile = |lane: usize, row: usize, column: usize| {
        // `row` and `column` choose among the 3x3 tiles around the lane's own, which is (1, 1).
        &inputs.current[links[lane].around[3 * row + column] as usize].0
    };
    let first_band = |lane: usize| usize::from(runs[lane].first);

    let above = each_lane!(L, lane => {
        let (row, band) = band_above(first_band(lane));
        three!(column => slice::from_ref(&tile(lane, row, column)[band]))
    });
    *top = gather_band(&above, 0);
    let below = each_lane!(L, lane => {
        let (row, band) = band_at_or_below(first_band(lane) + height);
        three!(column => slice::from_ref(&tile(lane, row, column)[band]))
    });
    *bottom = gather_band(&below, 0);
    let beside = each_lane!(L, lane => three!(column => &tile(lane, 1, column)[first_band(lane)..][..height]));
    for (band, rows) in middle.iter_mut().enumerate() {
        *rows = gather_band(&beside, band);
    }
}

/// Locates the band above a tile's `band`. Returns its row of tiles (0 for the row above, 1 for the
/// tile's own) and its index within a tile of that row.
#[inline(always)]
fn band_above(band: usize) -> (usize, usize) {
    select_unpredictable(band == 0, (0, BANDS - 1), (1, band.wrapping_sub(1)))
}

/// Locates a tile's `band`, which may be one past its last. Returns its row of tiles (1 for the
/// tile's own, 2 for the row below) and its index within a tile of that row.
#[inline(always)]
fn band_at_or_below(band: usize) -> (usize, usize) {
    select_unpredictable(band >= BANDS, (2, 0), (1, band))
}

/// Returns the four rows of one band of every lane's window, margins included.
///
/// For each lane, `tiles` has the bands of the west neighbor, of the tile itself and of the east
/// neighbor. The neighbors' nearest columns are shifted into the margins.
#[inline(always)]
fn gather_band<L: Lanes>(tiles: &[[&[Band]; 3]; MAX_LANES], band: usize) -> [L; 4] {
    // A load puts the four rows of one band in a group of four lanes. Transposing then gives each
    // window one lane, and each row its own vector. Here `lane` counts within a group.
    L::transpose(four!(lane => {
        let [west_tile, own_tile, east_tile] =
            three!(column => L::from_bands(|group| tiles[4 * group + lane][column][band]));
        west_tile.shifted_west(SIDE).or(own_tile).or(east_tile.shifted_east(SIDE))
    }))
}

/// Advances windows that may cross the edge of a bounded grid. Where edges are joined, as on a
/// torus, it first adds *ghosts*: copies of the cells from the other side. It clears the cells
/// outside the grid afterward.
#[inline(always)]
fn advance_on_a_grid<L: Lanes>(inputs: &PassInputs<'_>, runs: &[BandRun], rows: &mut [L]) {
    // For each lane, bit masks of the window's columns and rows that are inside the grid.
    let mut columns_inside = L::splat(!0);
    let mut rows_inside = L::splat(!0);
    let mut any_edge = false;
    for (lane, &BandRun { id, first, .. }) in runs.iter().enumerate() {
        // The row of the tile's full window at which this shorter window starts.
        let top_row = 4 * usize::from(first);
        let Some(edge) = inputs.edge_of(id) else { continue };
        edge.add_ghosts(inputs.current, top_row, rows, lane);
        columns_inside.lanes_mut()[lane] = edge.columns;
        rows_inside.lanes_mut()[lane] = edge.rows >> top_row;
        any_edge = true;
    }
    let stride = inputs.stride as usize;
    let row_count = rows.len();
    // A wall is an edge of the grid that is not joined to another. Cells beyond it must be cleared
    // after every generation.
    let generations_at_once = if inputs.has_walls && any_edge { 1 } else { stride };
    for age in (0..stride).step_by(generations_at_once) {
        // The remaining generations do not need this many rows at each end of the window.
        let unneeded = MARGIN as usize - stride + age;
        let rows = &mut rows[unneeded..row_count - unneeded];
        inputs.program.advance(rows, generations_at_once, inputs.odd != (age % 2 == 1));
        if any_edge {
            // `shifted_west` is a right shift. It keeps the current row's bit at the bottom of
            // `rows_inside`.
            let mut rows_inside = rows_inside.shifted_west(unneeded as u32);
            for row in rows {
                // Adding `!0` subtracts 1 from that bit, which gives all ones if the row is outside
                // the grid, and zero otherwise.
                let if_outside = rows_inside.and(L::splat(1)).add(L::splat(!0));
                *row = row.and(columns_inside).and_not(if_outside);
                rows_inside = rows_inside.shifted_west(1);
            }
        }
    }
}

/// Writes each lane's bands to its tile in the oldest buffer, and finds which of them differ from
/// the bands that they overwrite.
///
/// Each lane of the result has the three fields of [`ChangedBands`], but with the run's last band
/// in the top bit of each field.
#[inline(always)]
fn write_back<L: Lanes>(
    bands: &[[L; 4]],
    runs: &[BandRun; MAX_LANES],
    stride: u32,
    TileChunk { next, first_id, .. }: &mut TileChunk<'_>,
) -> L {
    // Two lanes may write to the same tile, so the bands are borrowed as `Cell`s.
    let next = Cell::from_mut(bytemuck::must_cast_slice_mut::<_, Band>(next)).as_slice_of_cells();
    let targets = each_lane!(L, lane => {
        let BandRun { id, first, .. } = runs[lane];
        &next[(id as usize - *first_id) * BANDS + usize::from(first)..][..bands.len()]
    });
    let [west_strip, _, east_strip] = strips(stride);
    // The top bit of each strip's field.
    let [west_top, middle_top, east_top] =
        three!(strip => 1u64 << (ChangedBands::FIELDS[strip] + 15));
    // Ones in every bit of the west and east fields, except their top bits.
    let side_ones = (west_top - 1) | (east_top - (1 << ChangedBands::FIELDS[2]));
    let mut changed = L::splat(0);
    for band in 0..bands.len() {
        // Drop the margins, and transpose back to the layout in memory, where a group of four lanes
        // holds the four rows of one band.
        let new = L::transpose(four!(row => bands[band][row].and(L::splat(TILE_COLUMNS))));
        let old = four!(lane => L::from_bands(|group| targets[4 * group + lane][band].get()));
        for lane in 0..L::COUNT {
            targets[lane][band].set(new[lane % 4].bands()[lane / 4]);
        }
        // For each window, in its own lane, the columns in which this band differs.
        let differences = L::union_of_rows(four!(lane => new[lane].xor(old[lane])));
        // Test each strip for a difference without branching: adding a string of ones produces a
        // carry if any bit is set. A side strip's carry lands in the top bit of its field. The
        // whole row's carry lands in the top bit of the word, and is then shifted to the middle
        // field.
        let sides = differences.and(L::splat(west_strip | east_strip)).add(L::splat(side_ones));
        let middle = differences.add(L::splat(east_top - 1)).and(L::splat(east_top));
        let middle = middle.shifted_west((east_top / middle_top).ilog2());
        // Move the flags of the earlier bands down by one bit, and put this band's on top.
        changed = changed.shifted_west(1).or(sides.and(L::splat(west_top | east_top)).or(middle));
    }
    changed
}

/// Takes up to `count` runs from `runs`, and prefetches the memory that each will use.
#[inline(always)]
pub(super) fn prefetch_runs(
    inputs: &PassInputs<'_>,
    runs: &mut slice::Iter<'_, BandRun>,
    count: usize,
    chunk: &TileChunk<'_>,
) {
    for run in runs.take(count) {
        prefetch_run(
            inputs,
            run,
            chunk.next.as_ptr().wrapping_add(run.id as usize - chunk.first_id),
        );
    }
}

/// Prefetches the bands that `run` reads, and those that it overwrites in the tile `next`.
#[inline(always)]
fn prefetch_run(inputs: &PassInputs<'_>, run: &BandRun, next: *const TileCells) {
    let first = usize::from(run.first);
    let height = usize::from(run.height);
    let tile = |id: TileId| inputs.current.as_ptr().wrapping_add(id as usize);
    let fetch = |tile: *const TileCells, band| prefetch(tile.cast::<Band>().wrapping_add(band));
    // Two bands share a cache line, so fetch every second band, and the last. The number of fetches
    // depends only on the height, so that the CPU can predict the loops.
    let bands = (0..height / 2 + 1).map(|pair| first + (2 * pair).min(height - 1));
    for band in bands.clone() {
        fetch(tile(run.id), band);
        fetch(next, band);
    }
    // The neighbors of a tall run are usually awake too, so their own runs prefetch them.
    if height <= BANDS / 2 {
        let around = inputs.links[run.id as usize].around.as_chunks::<3>().0;
        for (row, band) in [band_above(first), band_at_or_below(first + height)] {
            for id in around[row] {
                fetch(tile(id), band);
            }
        }
        let [west, _, east] = around[1];
        for band in bands {
            fetch(tile(west), band);
            fetch(tile(east), band);
        }
    }
}
