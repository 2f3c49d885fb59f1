//! Advancing the bands that are awake. Each run of them is a window, and windows of a like height
//! go through the kernel together.

use bytemuck::Zeroable;

use super::atlas::{Atlas, Links};
use super::awake::{Alarm, Awake};
use super::batch::{Changes, Run, advance_batch, prefetch_runs};
use super::edge::Edge;
use super::share::Share;
use super::tile::{BANDS, Bands, Directions, Tile, TileId, VOID};
use crate::engine::kernel::{Job, Lanes, MOST_LANES, Program};
use crate::engine::slab::prefetch;
use crate::rule::Topology;

/// The tiles whose runs are sorted at a time: few enough that neighbors still share the cache.
const SORTED_TILES: usize = 64;

/// Three bands sleep between runs, so a tile has at most four. The list is written one place past its end, and
/// a length that is a power of two spares checking each index.
const MOST_RUNS: usize = 8 * SORTED_TILES;
type Runs = [Run; MOST_RUNS];

/// If one tile in so many is awake, looking at every tile afterwards costs less than flagging those that are woken.
const CROWDED: usize = 32;

/// With more tiles awake than this, a run's cells are fetched so many runs ahead.
const FIT_IN_CACHE: usize = 512;
const RUNS_AHEAD: usize = 8;

/// A thread's room to work in. To clear it for each step would take a tenth of a small one's time.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct Room {
    rows: [[u64; MOST_LANES]; 64],
    runs: [Runs; 2],
}

/// What every visit of one step reads.
pub(super) struct StepInputs<'a> {
    pub(super) program: &'a Program,
    pub(super) stride: u32,
    pub(super) odd: bool,
    /// Whether what crosses the grid's edge must be cleared after every generation.
    pub(super) walled: bool,
    is_large: bool,
    /// Whether every group of tiles is flagged at the start, so that waking a tile need not flag it.
    is_crowded: bool,
    pub(super) now: &'a [Tile],
    pub(super) links: &'a [Links],
    pub(super) edges: &'a [Edge],
}

impl<'a> StepInputs<'a> {
    /// What a step from an odd generation or an even one reads, and its visits to the tiles in `awake`.
    pub(super) fn new(
        atlas: &'a mut Atlas,
        awake: &'a [(TileId, Bands)],
        program: &'a Program,
        stride: u32,
        odd: bool,
    ) -> (Self, Share<'a>) {
        let Atlas { grid, links, now, past, edges, .. } = atlas;
        let (walled, is_large) = (grid.topology == Topology::Plane, awake.len() > FIT_IN_CACHE);
        let is_crowded = awake.len() * CROWDED >= links.len();
        let share = Share::new(awake, past[0].tiles_mut());
        (Self { program, stride, odd, walled, is_large, is_crowded, now, links, edges }, share)
    }

    /// The same, for a step that is written elsewhere.
    #[cfg(test)]
    pub(super) fn reading(atlas: &'a Atlas, program: &'a Program, stride: u32, odd: bool) -> Self {
        let Atlas { grid, links, now, edges, .. } = atlas;
        let walled = grid.topology == Topology::Plane;
        Self { program, stride, odd, walled, is_large: true, is_crowded: false, now, links, edges }
    }

    #[inline(always)]
    pub(super) fn edge_of(&self, id: TileId) -> Option<&Edge> {
        self.links[id as usize].edge.checked_sub(1).map(|index| &self.edges[index as usize])
    }
}

/// What one thread's visits found. It starts a line of the cache, lest threads share one.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Findings {
    /// The bands whose windows are not as they were in the phase that was written over.
    pub(super) woken: Awake,
    /// Tiles with such neighbors that do not exist yet.
    pub(super) unlinked: Vec<(TileId, Directions)>,
    room: Option<Box<Room>>,
}

/// Visits to some of a step's tiles. `take` gives up to so many more.
pub(super) struct Visits<'a, 's> {
    pub(super) inputs: &'a StepInputs<'a>,
    pub(super) take: &'a mut dyn FnMut(usize) -> Option<Share<'s>>,
    pub(super) findings: &'a mut Findings,
}

impl Job for Visits<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { inputs, take, findings } = self;
        let room = findings.room.get_or_insert_with(|| Box::new(Room::zeroed()));
        let rows: &mut [L] = bytemuck::cast_slice_mut(&mut room.rows);
        let mut alarm = findings.woken.alarm();
        if inputs.is_crowded {
            alarm.flag_all();
        }
        while let Some(mut share) = take(SORTED_TILES) {
            for &(id, _) in if inputs.is_large { share.awake } else { &[] } {
                prefetch(inputs.links.as_ptr().wrapping_add(id as usize));
            }
            let sorted = sort_runs(share.awake, &mut room.runs);
            let mut ahead = if inputs.is_large { sorted } else { &[] }.iter();
            prefetch_runs(inputs, &mut ahead, RUNS_AHEAD, &share);
            for batch in sorted.chunks(L::COUNT) {
                let changes = advance_batch(inputs, batch, rows, &mut share, &mut ahead);
                for (run, changes) in batch.iter().zip(changes) {
                    wake_around(run.id, changes, inputs, &mut alarm, &mut findings.unlinked);
                }
            }
        }
    }
}

/// Lists the runs of these tiles' bands, tallest first.
#[inline(always)]
fn sort_runs<'a>(tiles: &[(TileId, Bands)], [runs, sorted]: &'a mut [Runs; 2]) -> &'a [Run] {
    let mut places = [0usize; 16];
    for (run, &(id, bands)) in runs.iter_mut().zip(tiles) {
        // A window of its own costs more than two bands do.
        let bands = u32::from(bands) << 1;
        let widened = bands | bands << 1 | bands >> 1;
        let later = ((widened & widened << 1 & widened >> 1) >> 1) as Bands;
        *run = Run { id, first: 0, height: 0, later };
    }
    // What is left of a tile after a run joins the end of the list. A loop over each tile's runs would have a
    // branch that no predictor can follow.
    let mut count = 0;
    let mut end = tiles.len();
    while count < end {
        let Run { id, later: bands, .. } = runs[count % MOST_RUNS];
        let first = bands.trailing_zeros();
        let carried = bands + (bands & bands.wrapping_neg());
        let height = carried.trailing_zeros() - first;
        let run = Run { id, first: first as u8, height: height as u8, later: bands & carried };
        runs[count % MOST_RUNS] = run;
        runs[end % MOST_RUNS] = run;
        end += usize::from(run.later != 0);
        count += 1;
        places[height as usize % 16] += 1;
    }
    let mut taller = 0;
    for place in places[1..=BANDS].iter_mut().rev() {
        taller += std::mem::replace(place, taller);
    }
    for run in &runs[..count] {
        let place = &mut places[usize::from(run.height) % 16];
        sorted[*place] = *run;
        *place += 1;
    }
    &sorted[..count]
}

/// Wakes every band that can see these changes to a tile.
#[inline(always)]
fn wake_around(
    id: TileId,
    changes: Changes,
    inputs: &StepInputs<'_>,
    alarm: &mut Alarm<'_>,
    unlinked: &mut Vec<(TileId, Directions)>,
) {
    // No branches: which neighbors wake is beyond any predictor.
    let around = &inputs.links[id as usize].around;
    for (&neighbor, bands) in around.iter().zip(changes.reach()) {
        alarm.wake_flagged(neighbor, bands);
    }
    if !inputs.is_crowded {
        around.iter().for_each(|&neighbor| alarm.flag(neighbor));
    }
    let edge = inputs.edge_of(id);
    if alarm.take(VOID) != 0 {
        let missing = missing_neighbors(around, changes) & !edge.map_or(0, |edge| edge.off_grid);
        if missing != 0 {
            unlinked.push((id, missing));
        }
    }
    if let Some(edge) = edge.filter(|_| changes.by_strip()[1] != 0) {
        for (source, bands) in edge.watchers(changes.by_strip()) {
            alarm.wake(source, bands);
        }
    }
}

/// The directions in which a tile that does not exist would see these changes.
#[inline(never)]
fn missing_neighbors(around: &[TileId; 9], changes: Changes) -> Directions {
    let reach = changes.reach();
    (0..9).map(|to| Directions::from((around[to] == VOID) & (reach[to] != 0)) << to).sum()
}
