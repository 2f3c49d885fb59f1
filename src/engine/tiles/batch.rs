//! One trip through the kernel: a window for each lane is gathered, advanced and put back.

use std::cell::Cell;
use std::hint::select_unpredictable;
use std::slice;

use bytemuck::Zeroable;

use super::share::Share;
use super::tile::{BANDS, Bands, CORE, MARGIN, SIDE, Tile, TileId, strips};
use super::visit::StepInputs;
use crate::engine::kernel::{Band, Lanes, MOST_LANES, four, three};
use crate::engine::slab::prefetch;

/// Consecutive bands of one tile. Its window has one more above them and one below.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Run {
    pub(super) id: TileId,
    pub(super) first: u8,
    pub(super) height: u8,
}

/// For each lane, a tile and the first band of its run.
type Places = [(TileId, usize); MOST_LANES];

/// Which bands of each run changed, in each of the [`strips`].
pub(super) struct Changes<L> {
    /// A bit for each band, with the last at the top of its lane.
    flags: [L; 3],
    places: Places,
    height: usize,
}

impl<L: Lanes> Changes<L> {
    #[inline(always)]
    pub(super) fn of(&self, lane: usize) -> [Bands; 3] {
        let lane = lane % L::COUNT;
        let shift = 64 - self.height - self.places[lane].1;
        three!(strip => (self.flags[strip].lanes()[lane] >> shift) as Bands)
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
) -> Changes<L> {
    // A few at a time, since a CPU drops the requests that it has no room for.
    let few = L::COUNT / 4;
    prefetch_runs(inputs, ahead, few, share);
    // To step a band that sleeps does no harm, so shorter runs grow, and spare lanes repeat the last.
    let height = usize::from(batch[0].height).clamp(1, BANDS);
    let (mut places, window) = ([(0, 0); MOST_LANES], &mut rows.as_chunks_mut().0[..height + 2]);
    for (lane, place) in places[..L::COUNT].iter_mut().enumerate() {
        let run = batch[lane.min(batch.len() - 1)];
        *place = (run.id, usize::from(run.first).min(BANDS - height));
        gather(inputs, *place, window, lane);
    }
    prefetch_runs(inputs, ahead, few, share);
    for band in window.iter_mut() {
        *band = L::transpose(*band);
    }
    let rows = window.as_flattened_mut();
    if inputs.edges.is_empty() {
        let unneeded = (MARGIN - inputs.stride) as usize;
        let rows = &mut rows[unneeded..4 * (height + 2) - unneeded];
        inputs.program.advance(rows, inputs.stride as usize, inputs.odd);
    } else {
        advance_on_a_grid(inputs, &places[..L::COUNT], rows);
    }
    prefetch_runs(inputs, ahead, few, share);
    let flags = put_back(&window[1..=height], &places, inputs.stride, share);
    prefetch_runs(inputs, ahead, few, share);
    Changes { flags, places, height }
}

/// Puts a run's window where a transposition of each band will take it to `lane`.
#[inline(always)]
fn gather<L: Lanes>(
    inputs: &StepInputs<'_>,
    (id, first): (TileId, usize),
    window: &mut [[L; 4]],
    lane: usize,
) {
    let [top, middle @ .., bottom] = window else { return };
    let end = first + middle.len();
    let around = inputs.links[id as usize].around.as_chunks::<3>().0;
    let tile = |row: usize, column: usize| &inputs.now[around[row][column] as usize].0;
    let put = |vectors: &mut [L; 4], band: Band| {
        bytemuck::must_cast_slice_mut(vectors)[lane % 4 * (L::COUNT / 4) + lane / 4] = band;
    };
    let [(north, above), (south, below)] = margins(first, end);
    put(top, side_by_side::<L>(three!(column => &tile(north, column)[above])));
    put(bottom, side_by_side::<L>(three!(column => &tile(south, column)[below])));
    let [west, own, east] = three!(column => &tile(1, column)[first..end]);
    for (band, vectors) in middle.iter_mut().enumerate() {
        put(vectors, side_by_side::<L>([&west[band], &own[band], &east[band]]));
    }
}

/// Where the bands just above and below some of a tile's are: a row of its neighbors, and a band.
#[inline(always)]
fn margins(first: usize, end: usize) -> [(usize, usize); 2] {
    [
        select_unpredictable(first == 0, (0, BANDS - 1), (1, first.wrapping_sub(1))),
        select_unpredictable(end >= BANDS, (2, 0), (1, end)),
    ]
}

/// A tile's band, with the near ends of the bands to its west and east shifted in.
#[inline(always)]
fn side_by_side<L: Lanes>([west, own, east]: [&Band; 3]) -> Band {
    let (west, east) = (L::from_bands(|_| *west), L::from_bands(|_| *east));
    west.west(SIDE).or(L::from_bands(|_| *own)).or(east.east(SIDE)).bands()[0]
}

/// Advances windows of which some may reach past the edge of a bounded grid.
#[inline(always)]
fn advance_on_a_grid<L: Lanes>(
    inputs: &StepInputs<'_>,
    places: &[(TileId, usize)],
    rows: &mut [L],
) {
    let (mut columns, mut inside, mut any_edge) = (L::splat(!0), L::splat(!0), false);
    for (lane, &(id, first)) in places.iter().enumerate() {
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

/// Writes each lane's bands over those of its tile, and finds which differ from them.
#[inline(always)]
fn put_back<L: Lanes>(
    bands: &[[L; 4]],
    places: &Places,
    stride: u32,
    Share { next, first_id, .. }: &mut Share<'_>,
) -> [L; 3] {
    // Two lanes may have the same tile.
    let next = Cell::from_mut(bytemuck::must_cast_slice_mut::<_, Band>(next)).as_slice_of_cells();
    let mut targets = [&next[..bands.len()]; MOST_LANES];
    for (target, &(id, first)) in targets[..L::COUNT].iter_mut().zip(places) {
        *target = &next[(id as usize - *first_id) * BANDS + first..][..bands.len()];
    }
    let (strips, mut changed) = (strips(stride), [L::splat(0); 3]);
    for (band, rows) in bands.iter().enumerate() {
        let new = L::transpose(four!(row => rows[row].and(L::splat(CORE))));
        let old = four!(lane => L::from_bands(|group| targets[4 * group + lane][band].get()));
        for lane in 0..L::COUNT {
            targets[lane][band].set(new[lane % 4].bands()[lane / 4]);
        }
        let [a, b, c, d] = L::transpose(four!(lane => new[lane].xor(old[lane])));
        for (changed, strip) in changed.iter_mut().zip(strips) {
            // Any change carries into the top bit.
            let differences = a.or(b).or(c.or(d)).and(L::splat(strip));
            let flag = differences.add(L::splat(u64::MAX >> 1)).and_not(L::splat(u64::MAX >> 1));
            *changed = changed.west(1).or(flag);
        }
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
    let around = inputs.links[run.id as usize].around.as_chunks::<3>().0;
    let fetch = |tile: *const Tile, band| prefetch(tile.cast::<Band>().wrapping_add(band));
    let fetch_across = |(row, band): (usize, usize)| {
        for id in around[row] {
            fetch(inputs.now.as_ptr().wrapping_add(id as usize), band);
        }
    };
    let (first, height) = (usize::from(run.first), usize::from(run.height));
    let [above, below] = margins(first, first + height);
    fetch_across(above);
    fetch_across(below);
    // Two bands share a line of the cache. The count depends on the height alone, to be foreseen.
    for pair in 0..=height / 2 {
        let band = first + (2 * pair).min(height - 1);
        fetch_across((1, band));
        fetch(next, band);
    }
}
