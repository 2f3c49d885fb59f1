//! One thread's part of a pass of the tile engine: advancing the awake bands, and waking bands for
//! the next pass.
//!
//! The thread takes a chunk of tiles at a time, and splits each tile's awake bands into *runs* of
//! consecutive bands. The kernel advances one run in each lane of a vector, and all of them must be
//! padded to the same height. So the runs are sorted by height before [`advance_batch`] takes them.
//! The [parent module](super) explains bands, passes, windows, buffers and sleeping.

use bytemuck::Zeroable;

use super::awake::{AwakeBands, BandWaker};
use super::batch::{BandRun, ChangedBands, advance_batch, prefetch_runs};
use super::chunk::TileChunk;
use super::edge::GridEdge;
use super::tile::{BANDS, Bands, Directions, NO_TILE, TileCells, TileId};
use super::tile_map::{Links, TileMap};
use crate::engine::kernel::{KernelJob, Lanes, MAX_LANES, Program};
use crate::engine::slab::prefetch;
use crate::rule::Topology;

/// The number of tiles whose runs are sorted together. It is small, so that neighboring tiles are
/// still visited while they are in the cache.
const TILES_PER_CHUNK: usize = 64;

/// The capacity of a list of runs. Runs are at least three bands apart, so a tile has at most four.
/// The capacity is twice that, because [`sort_runs`] also writes one entry past the last run, and a
/// power of two avoids bounds checks.
const MAX_RUNS: usize = 8 * TILES_PER_CHUNK;
type RunList = [BandRun; MAX_RUNS];

/// A pass is *crowded* if at least one tile in this many is awake. [`AwakeBands`] has a flag for
/// each group of tiles, so that it can skip sleeping groups. In a crowded pass, scanning every
/// group afterward is cheaper than flagging the group of each tile that is woken.
const CROWDED_RATIO: usize = 32;

/// With more awake tiles than this, the cells are unlikely to fit in the cache and are prefetched.
const MAX_CACHED_TILES: usize = 512;
/// How many runs ahead of the current one to prefetch.
const PREFETCHED_RUNS: usize = 8;

/// A thread's scratch space. It is reused, because zeroing it would take a tenth of the time of a
/// small pass.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct VisitScratch {
    /// The rows of one batch of windows.
    rows: [[u64; MAX_LANES]; 64],
    /// The runs of one chunk of tiles, before and after sorting.
    runs: [RunList; 2],
}

/// The read-only data that all visits of one pass share.
pub(super) struct PassInputs<'a> {
    pub(super) program: &'a Program,
    /// The generations to advance.
    pub(super) stride: u32,
    /// Whether the current generation is odd.
    pub(super) odd: bool,
    /// Whether the grid's edges are not joined, so that cells outside them must be cleared after
    /// every generation.
    pub(super) has_walls: bool,
    /// Whether enough tiles are awake to make prefetching worthwhile.
    should_prefetch: bool,
    /// Whether to flag every group of tiles in [`AwakeBands`] at the start, so that waking a tile
    /// need not flag its group.
    is_crowded: bool,
    /// The cells of every tile before the pass.
    pub(super) current: &'a [TileCells],
    pub(super) links: &'a [Links],
    pub(super) edges: &'a [GridEdge],
}

impl<'a> PassInputs<'a> {
    /// Returns the inputs of a pass, and a chunk of all the `awake` tiles that writes to the oldest
    /// buffer.
    pub(super) fn new(
        tile_map: &'a mut TileMap,
        awake: &'a [(TileId, Bands)],
        program: &'a Program,
        stride: u32,
        odd: bool,
    ) -> (Self, TileChunk<'a>) {
        let TileMap { grid, links, current, past, edges, .. } = tile_map;
        let has_walls = grid.topology == Topology::Plane;
        let should_prefetch = awake.len() > MAX_CACHED_TILES;
        let is_crowded = awake.len() * CROWDED_RATIO >= links.len();
        let chunk = TileChunk::new(awake, past[0].tiles_mut());
        (
            Self {
                program,
                stride,
                odd,
                has_walls,
                should_prefetch,
                is_crowded,
                current,
                links,
                edges,
            },
            chunk,
        )
    }

    /// Returns the inputs alone, for a test that writes the results to a buffer of its own.
    #[cfg(test)]
    pub(super) fn read_only(
        tile_map: &'a TileMap,
        program: &'a Program,
        stride: u32,
        odd: bool,
    ) -> Self {
        let TileMap { grid, links, current, edges, .. } = tile_map;
        let has_walls = grid.topology == Topology::Plane;
        Self {
            program,
            stride,
            odd,
            has_walls,
            should_prefetch: true,
            is_crowded: false,
            current,
            links,
            edges,
        }
    }

    /// Returns a tile's data about the edge of the grid, if it has any.
    #[inline(always)]
    pub(super) fn edge_of(&self, id: TileId) -> Option<&GridEdge> {
        self.links[id as usize].edge_index().map(|index| &self.edges[index])
    }
}

/// What one thread's visits leave for the next pass. It is aligned so that two threads never share
/// a cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct VisitOutput {
    /// The bands to visit in the next pass: those near a cell that differs from the one it
    /// overwrote.
    pub(super) woken: AwakeBands,
    /// Tiles, each with the directions of the neighbors that must be woken but do not exist yet.
    pub(super) neighbor_requests: Vec<(TileId, Directions)>,
    scratch: Option<Box<VisitScratch>>,
}

/// The kernel job that visits tiles on one thread until none are left.
pub(super) struct VisitTiles<'a, 's> {
    pub(super) inputs: &'a PassInputs<'a>,
    /// Returns the next chunk, of at most the given number of tiles.
    pub(super) next_chunk: &'a mut dyn FnMut(usize) -> Option<TileChunk<'s>>,
    pub(super) output: &'a mut VisitOutput,
}

impl KernelJob for VisitTiles<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { inputs, next_chunk, output } = self;
        let scratch = output.scratch.get_or_insert_with(|| Box::new(VisitScratch::zeroed()));
        let rows: &mut [L] = bytemuck::cast_slice_mut(&mut scratch.rows);
        let mut waker = output.woken.waker();
        if inputs.is_crowded {
            waker.flag_all();
        }
        while let Some(mut chunk) = next_chunk(TILES_PER_CHUNK) {
            if inputs.should_prefetch {
                for &(id, _) in chunk.awake {
                    prefetch(inputs.links.as_ptr().wrapping_add(id as usize));
                }
            }
            let sorted = sort_runs(chunk.awake, &mut scratch.runs);
            // The runs that have yet to be prefetched.
            let mut ahead = if inputs.should_prefetch { sorted } else { &[] }.iter();
            prefetch_runs(inputs, &mut ahead, PREFETCHED_RUNS, &chunk);
            for batch in sorted.chunks(L::COUNT) {
                let changes = advance_batch(inputs, batch, rows, &mut chunk, &mut ahead);
                for (run, changes) in batch.iter().zip(changes) {
                    wake_around(run.id, changes, inputs, &mut waker, &mut output.neighbor_requests);
                }
            }
        }
    }
}

/// Splits the awake bands of `tiles` into runs, and returns the runs, tallest first. The two lists
/// are scratch space. No `%` here changes an index, but each avoids a bounds check.
#[inline(always)]
fn sort_runs<'a>(tiles: &[(TileId, Bands)], [runs, sorted]: &'a mut [RunList; 2]) -> &'a [BandRun] {
    // This is a counting sort. `slots` is indexed by height. It first counts the runs of each
    // height, and then holds the index at which the next run of that height goes.
    let mut slots = [0usize; 16];
    for (run, &(id, bands)) in runs.iter_mut().zip(tiles) {
        // Fill each gap of one or two sleeping bands, since advancing them costs less than a
        // separate window does. Widening and then narrowing by one band does that. The mask is
        // shifted left meanwhile, so that band 0 can widen too.
        let bands = u32::from(bands) << 1;
        let widened = bands | bands << 1 | bands >> 1;
        let remaining = ((widened & widened << 1 & widened >> 1) >> 1) as Bands;
        *run = BandRun { id, first: 0, height: 0, remaining };
    }
    // Split the top run off each entry, and append the entry again if it has bands left. A loop
    // over each tile's runs would have a branch that the CPU cannot predict.
    let mut count = 0;
    let mut end = tiles.len();
    while count < end {
        let BandRun { id, remaining: bands, .. } = runs[count % MAX_RUNS];
        let first = bands.trailing_zeros();
        // Adding the lowest set bit clears the lowest run of ones, and sets the bit after it.
        let carried = bands + (bands & bands.wrapping_neg());
        let height = carried.trailing_zeros() - first;
        let run =
            BandRun { id, first: first as u8, height: height as u8, remaining: bands & carried };
        runs[count % MAX_RUNS] = run;
        // Always write the new entry, but keep it only if it has bands left.
        runs[end % MAX_RUNS] = run;
        end += usize::from(run.remaining != 0);
        count += 1;
        slots[height as usize % 16] += 1;
    }
    // The runs of each height start after all taller runs.
    let mut taller = 0;
    for slot in slots[1..=BANDS].iter_mut().rev() {
        taller += std::mem::replace(slot, taller);
    }
    for run in &runs[..count] {
        let slot = &mut slots[usize::from(run.height) % 16];
        sorted[*slot] = *run;
        *slot += 1;
    }
    &sorted[..count]
}

/// Wakes every band that `changes` to tile `id` can affect. Neighbors that are affected but do not
/// exist are added to `neighbor_requests`.
#[inline(always)]
fn wake_around(
    id: TileId,
    changes: ChangedBands,
    inputs: &PassInputs<'_>,
    waker: &mut BandWaker<'_>,
    neighbor_requests: &mut Vec<(TileId, Directions)>,
) {
    // Update all nine tiles without branching, because the CPU cannot predict which are affected.
    let around = &inputs.links[id as usize].around;
    for (&neighbor, bands) in around.iter().zip(changes.affected_bands()) {
        waker.wake_without_flag(neighbor, bands);
    }
    if !inputs.is_crowded {
        for &neighbor in around {
            waker.flag(neighbor);
        }
    }
    let edge = inputs.edge_of(id);
    // Every missing neighbor has the id `NO_TILE`, so that id is awake if any of them is affected.
    if waker.take(NO_TILE) != 0 {
        let missing = missing_neighbors(around, changes) & !edge.map_or(0, |edge| edge.off_grid);
        if missing != 0 {
            neighbor_requests.push((id, missing));
        }
    }
    if let Some(edge) = edge.filter(|_| changes.any()) {
        for (source, bands) in edge.affected_across_joins(changes.by_strip()) {
            waker.wake(source, bands);
        }
    }
}

/// Returns the directions of the neighbors that `changes` can affect but that do not exist.
#[inline(never)]
fn missing_neighbors(around: &[TileId; 9], changes: ChangedBands) -> Directions {
    let affected_bands = changes.affected_bands();
    (0..9)
        .map(|direction| {
            let is_missing = (around[direction] == NO_TILE) & (affected_bands[direction] != 0);
            Directions::from(is_missing) << direction
        })
        .sum()
}
