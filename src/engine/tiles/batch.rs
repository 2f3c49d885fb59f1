//! One trip through the kernel: a window for each lane is gathered, advanced and put back.

use std::cell::Cell;
use std::hint::select_unpredictable;
use std::slice;

use bytemuck::Zeroable;

use super::share::Share;
use super::tile::{ALL_BANDS, BANDS, Bands, CORE, MARGIN, SIDE, Tile, TileId, strips};
use super::visit::StepInputs;
use crate::engine::kernel::{Band, Lanes, MOST_LANES, four, three};
use crate::engine::slab::prefetch;

/// Builds an array of [`MOST_LANES`] from an expression in the lane. Narrower vectors repeat their lanes, and the
/// optimizer drops the repeats.
macro_rules! each_lane {
    ($lanes:ty, $lane:ident => $value:expr) => {
        four!(@each index, { let $lane = index % <$lanes>::COUNT; $value }, 0 1 2 3 4 5 6 7)
    };
}

/// Consecutive bands of one tile. Its window has one more above them and one below.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Run {
    pub(super) id: TileId,
    pub(super) first: u8,
    pub(super) height: u8,
    /// The tile's bands that are left for later runs.
    pub(super) later: Bands,
}

/// Which bands of a tile changed, in each of the [`strips`]. A strip has a field of 16 bits: one for the last band
/// of the tile above, those of this tile, and one for the first band of the tile below.
#[derive(Clone, Copy)]
pub(super) struct Changes(u64);

impl Changes {
    /// Where the field of each strip starts. Those of the sides hold the strips' own columns.
    const FIELDS: [u32; 3] = [0, 16, 48];
    const LOWEST_BITS: u64 = 1 << Self::FIELDS[0] | 1 << Self::FIELDS[1] | 1 << Self::FIELDS[2];

    #[inline(always)]
    pub(super) fn by_strip(self) -> [Bands; 3] {
        Self::fields(self.0 >> 1)
    }

    /// The bands that can see these changes, in the tile in each direction.
    #[inline(always)]
    pub(super) fn reach(self) -> [Bands; 9] {
        let near = self.0 | self.0 << 1 | self.0 >> 1;
        let above = (near & Self::LOWEST_BITS) << (BANDS - 1);
        let beside = near >> 1 & (Self::LOWEST_BITS * u64::from(ALL_BANDS));
        let below = near >> (BANDS + 1) & Self::LOWEST_BITS;
        bytemuck::must_cast([Self::fields(above), Self::fields(beside), Self::fields(below)])
    }

    #[inline(always)]
    fn fields(word: u64) -> [Bands; 3] {
        three!(strip => (word >> Self::FIELDS[strip]) as Bands)
    }
}

/// Advances up to a run for each lane, of which the first is the tallest, and fetches as many of those
/// `ahead`. `rows` is room to work in.
#[inline(always)]
pub(super) fn advance_batch<L: Lanes>(
    inputs: &StepInputs<'_>,
    batch: &[Run],
    rows: &mut [L],
    share: &mut Share<'_>,
    ahead: &mut slice::Iter<'_, Run>,
) -> [Changes; MOST_LANES] {
    // A few at a time, since a CPU drops the requests that it has no room for.
    let few = L::COUNT / 2;
    // To step a band that sleeps does no harm, so shorter runs grow, and spare lanes repeat the last.
    let height = usize::from(batch[0].height).clamp(1, BANDS);
    let mut runs = [Run::zeroed(); MOST_LANES];
    for (lane, run) in runs[..L::COUNT].iter_mut().enumerate() {
        *run = batch[lane.min(batch.len() - 1)];
        run.first = run.first.min((BANDS - height) as u8);
    }
    let window = &mut rows.as_chunks_mut().0[..height + 2];
    gather(inputs, &runs, window);
    prefetch_runs(inputs, ahead, few, share);
    let rows = window.as_flattened_mut();
    if inputs.edges.is_empty() {
        let unneeded = (MARGIN - inputs.stride) as usize;
        let rows = &mut rows[unneeded..4 * (height + 2) - unneeded];
        inputs.program.advance(rows, inputs.stride as usize, inputs.odd);
    } else {
        advance_on_a_grid(inputs, &runs[..L::COUNT], rows);
    }
    prefetch_runs(inputs, ahead, few, share);
    let flags = put_back(&window[1..=height], &runs, inputs.stride, share);
    let mut changes = [Changes(0); MOST_LANES];
    for ((changes, flags), run) in changes.iter_mut().zip(flags.lanes()).zip(runs) {
        *changes = Changes(flags >> (BANDS + 1 - height - usize::from(run.first)));
    }
    changes
}

/// Fills each lane of `window` with a run's bands, and the band above them and the band below.
#[inline(always)]
fn gather<L: Lanes>(inputs: &StepInputs<'_>, runs: &[Run; MOST_LANES], window: &mut [[L; 4]]) {
    let [top, middle @ .., bottom] = window else { return };
    let height = middle.len();
    let links = each_lane!(L, lane => &inputs.links[runs[lane].id as usize]);
    let tile = |lane: usize, row: usize, column: usize| {
        &inputs.now[links[lane].around[3 * row + column] as usize].0
    };
    let first = |lane: usize| usize::from(runs[lane].first);

    let above = each_lane!(L, lane => {
        let (row, band) = band_above(first(lane));
        three!(column => slice::from_ref(&tile(lane, row, column)[band]))
    });
    *top = side_by_side(&above, 0);
    let below = each_lane!(L, lane => {
        let (row, band) = band_at(first(lane) + height);
        three!(column => slice::from_ref(&tile(lane, row, column)[band]))
    });
    *bottom = side_by_side(&below, 0);
    let beside =
        each_lane!(L, lane => three!(column => &tile(lane, 1, column)[first(lane)..][..height]));
    for (band, rows) in middle.iter_mut().enumerate() {
        *rows = side_by_side(&beside, band);
    }
}

/// Where the band before a tile's band `next` is: a row of the tile's neighbors, and a band.
#[inline(always)]
fn band_above(next: usize) -> (usize, usize) {
    select_unpredictable(next == 0, (0, BANDS - 1), (1, next.wrapping_sub(1)))
}

/// The same for a tile's `band`, which may be one past its last.
#[inline(always)]
fn band_at(band: usize) -> (usize, usize) {
    select_unpredictable(band >= BANDS, (2, 0), (1, band))
}

/// The four rows of one band of the windows. `tiles` has, for each lane, bands of a tile and of those to its west
/// and east, whose near ends are shifted in.
#[inline(always)]
fn side_by_side<L: Lanes>(tiles: &[[&[Band]; 3]; MOST_LANES], band: usize) -> [L; 4] {
    L::transpose(four!(lane => {
        let [west, own, east] =
            three!(column => L::from_bands(|group| tiles[4 * group + lane][column][band]));
        west.west(SIDE).or(own).or(east.east(SIDE))
    }))
}

/// Advances windows of which some may reach past the edge of a bounded grid.
#[inline(always)]
fn advance_on_a_grid<L: Lanes>(inputs: &StepInputs<'_>, runs: &[Run], rows: &mut [L]) {
    let (mut columns, mut inside, mut any_edge) = (L::splat(!0), L::splat(!0), false);
    for (lane, &Run { id, first, .. }) in runs.iter().enumerate() {
        let first = usize::from(first);
        let Some(edge) = inputs.edge_of(id) else { continue };
        edge.add_ghosts(inputs.now, 4 * first, rows, lane);
        (columns.lanes_mut()[lane], inside.lanes_mut()[lane]) =
            (edge.columns, edge.rows >> (4 * first));
        any_edge = true;
    }
    let (stride, count) = (inputs.stride as usize, rows.len());
    let at_once = if inputs.walled && any_edge { 1 } else { stride };
    for age in (0..stride).step_by(at_once) {
        let top = MARGIN as usize - stride + age;
        let rows = &mut rows[top..count - top];
        inputs.program.advance(rows, at_once, inputs.odd != (age % 2 == 1));
        if any_edge {
            let mut inside = inside.west(top as u32);
            for row in rows {
                let if_outside = inside.and(L::splat(1)).add(L::splat(!0));
                (*row, inside) = (row.and(columns).and_not(if_outside), inside.west(1));
            }
        }
    }
}

/// Writes each lane's bands over those of its tile, and finds which differ from them. The result has the fields of
/// [`Changes`], with the last band at the top of each.
#[inline(always)]
fn put_back<L: Lanes>(
    bands: &[[L; 4]],
    runs: &[Run; MOST_LANES],
    stride: u32,
    Share { next, first_id, .. }: &mut Share<'_>,
) -> L {
    // Two lanes may have the same tile.
    let next = Cell::from_mut(bytemuck::must_cast_slice_mut::<_, Band>(next)).as_slice_of_cells();
    let targets = each_lane!(L, lane => {
        let Run { id, first, .. } = runs[lane];
        &next[(id as usize - *first_id) * BANDS + usize::from(first)..][..bands.len()]
    });
    let [west, _, east] = strips(stride);
    let [west_top, middle_top, east_top] = three!(strip => 1u64 << (Changes::FIELDS[strip] + 15));
    let side_carries = (west_top - 1) | (east_top - (1 << Changes::FIELDS[2]));
    let mut changed = L::splat(0);
    for band in 0..bands.len() {
        let new = L::transpose(four!(row => bands[band][row].and(L::splat(CORE))));
        let old = four!(lane => L::from_bands(|group| targets[4 * group + lane][band].get()));
        for lane in 0..L::COUNT {
            targets[lane][band].set(new[lane % 4].bands()[lane / 4]);
        }
        let differences = L::union_of_rows(four!(lane => new[lane].xor(old[lane])));
        // Adding ones carries any change to the top bit of its field, or of the word.
        let sides = differences.and(L::splat(west | east)).add(L::splat(side_carries));
        let middle = differences.add(L::splat(east_top - 1)).and(L::splat(east_top));
        let middle = middle.west((east_top / middle_top).ilog2());
        changed = changed.west(1).or(sides.and(L::splat(west_top | east_top)).or(middle));
    }
    changed
}

/// Starts fetching what the next so many of `runs` touch.
#[inline(always)]
pub(super) fn prefetch_runs(
    inputs: &StepInputs<'_>,
    runs: &mut slice::Iter<'_, Run>,
    count: usize,
    share: &Share<'_>,
) {
    for run in runs.take(count) {
        prefetch_run(
            inputs,
            run,
            share.next.as_ptr().wrapping_add(run.id as usize - share.first_id),
        );
    }
}

#[inline(always)]
fn prefetch_run(inputs: &StepInputs<'_>, run: &Run, next: *const Tile) {
    let first = usize::from(run.first);
    let height = usize::from(run.height);
    let tile = |id: TileId| inputs.now.as_ptr().wrapping_add(id as usize);
    let fetch = |tile: *const Tile, band| prefetch(tile.cast::<Band>().wrapping_add(band));
    // Two bands share a line of the cache. The count depends on the height alone, to be foreseen.
    let lines = (0..height / 2 + 1).map(|pair| first + (2 * pair).min(height - 1));
    for band in lines.clone() {
        fetch(tile(run.id), band);
        fetch(next, band);
    }
    // The neighbors of a tall run are mostly awake too, and so are fetched for their own runs.
    if height <= BANDS / 2 {
        let around = inputs.links[run.id as usize].around.as_chunks::<3>().0;
        for (row, band) in [band_above(first), band_at(first + height)] {
            around[row].into_iter().for_each(|id| fetch(tile(id), band));
        }
        for band in lines {
            fetch(tile(around[1][0]), band);
            fetch(tile(around[1][2]), band);
        }
    }
}
