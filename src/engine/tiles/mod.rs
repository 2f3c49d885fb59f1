//! The tile engine for two-state rules. It stores cells as bits, advances them with vector
//! instructions, and skips the areas that are empty or that repeat.
//!
//! # Tiles, windows and bands
//!
//! The plane is cut into *tiles* of 56x56 cells, and each row of a tile is one `u64`. A hash map
//! holds the tiles that have live cells or lie near some. Every other tile is empty and is not
//! stored.
//!
//! A cell's next state depends on its neighbors, so a tile cannot be advanced alone. The engine
//! first surrounds the tile with a *margin* of four cells, copied from the eight tiles around it.
//! The result is a *window* of 64x64 cells:
//!
//! ```text
//!   4           56          4
//! +---+-------------------+---+
//! |    margin: from above     |  4 rows
//! +   +-------------------+   +
//! |   |      band 0       |   |  4 rows  \
//! |   +-------------------+   |           |
//! |   |      band 1       |   |  4 rows   |
//! |   +-------------------+   |           |  the tile: 56 rows
//! |   :        ...        :   |           |
//! |   +-------------------+   |           |
//! |   |      band 13      |   |  4 rows  /
//! +   +-------------------+   +
//! |    margin: from below     |  4 rows
//! +---+-------------------+---+
//! ```
//!
//! The [kernel](super::kernel) then advances the window with bitwise operations. The window's
//! outermost cells lack some of their neighbors, so they come out wrong, and the error spreads
//! inward by one cell per generation. After four generations the margin is used up, but the tile is
//! still exact and is copied back. Doing all this for one tile is a *visit*.
//!
//! A *pass* advances the whole pattern by visiting each tile that needs it. The *stride* is the
//! number of generations in a pass: usually four, and never more.
//!
//! A tile is divided into 14 *bands* of four rows. A visit can cover just a few consecutive bands,
//! in a shorter window that has one more band above and below them as its margin. So a lone glider
//! costs a few rows, not a whole tile.
//!
//! # Sleeping
//!
//! The cells of every tile are stored in a *ring* of two or more *buffers*, one for each of the
//! latest passes. A pass reads the newest buffer and overwrites the oldest, which then becomes the
//! newest.
//!
//! For example, with two buffers and a stride of four, the pass from generation 8 to 12 overwrites
//! generation 4. Suppose that a band and all cells within four of it are the same in generation 8
//! as in generation 0. Then the band is the same in generation 12 as in generation 4, so the buffer
//! already holds the right cells. The pass skips such a band, which is said to be *asleep*.
//!
//! To find such bands, a visit compares each band that it writes with the one that it overwrites.
//! If they differ, it *wakes* that band and the nearby ones for the next pass, and creates
//! neighboring tiles where necessary. All other bands sleep.
//!
//! With two buffers and a stride of four, still lifes sleep, and so do oscillators whose period
//! divides eight. The ring is lengthened when many tiles repeat with some other period.
//!
//! # Escaped ships
//!
//! A moving spaceship never sleeps. So a small ship that has left the rest of the pattern behind is
//! removed from the tiles, and its position is computed from its velocity. It is put back if other
//! cells come near it.
//!
//! # Files
//!
//! | File | Contents |
//! |---|---|
//! | `mod.rs` | The engine's state, edits to cells, and memory accounting |
//! | `tile.rs` | One tile's cells, and its position |
//! | `buffer.rs` | One buffer of the ring |
//! | `tile_map.rs` | All tiles, the links between neighbors, and the ring |
//! | `awake.rs` | The set of bands that the next pass must visit |
//! | `pass.rs` | The main loop, which chooses the stride and runs passes |
//! | `chunk.rs` | Dividing a pass among threads |
//! | `visit.rs` | One thread's part of a pass: grouping bands into windows, and waking bands |
//! | `batch.rs` | Copying windows into vectors, advancing them and copying them back |
//! | `edge.rs` | Tiles at the edge of a bounded grid |
//! | `periods.rs` | Choosing the length of the ring |
//! | `escaped.rs`, `ship.rs` | Escaped ships |
//! | `convert.rs`, `read.rs` | Loading a pattern, dropping empty tiles, and reading cells |
//! | `validate.rs` | The invariants, and tests of them |

mod awake;
mod batch;
mod buffer;
mod chunk;
mod convert;
mod edge;
mod escaped;
mod pass;
mod periods;
mod read;
mod ship;
mod tile;
mod tile_map;
#[cfg(test)]
mod validate;
mod visit;

use awake::AwakeBands;
use buffer::CellBuffer;
use escaped::EscapedShips;
use periods::PeriodDetector;
use tile::{
    ALL_BANDS, BLOCKS_PER_SIDE, Bands, Directions, NO_TILE, TileCells, TileId, TilePosition,
};
use tile_map::{Links, TileMap};
use visit::VisitOutput;

use super::novelty::NoveltyEstimator;
use super::{CellsInPlace, Goal, Stepper, Threads};
use crate::base::{
    Bounds, Count, Meter, Point, Rect, Result, Stopwatch, Work, bytes_per_entry, set_bit_indexes,
};
use crate::engine::kernel::{Isa, Program};
use crate::engine::slab::peak_bytes;
use crate::pattern::CellTree;
use crate::pattern::tree::BYTES_PER_BLOCK;
use crate::rule::{State, TwoStateRule};

/// The work of building the [`GridEdge`](edge::GridEdge) of one tile.
const EDGE_WORK: Work = 8_000;

/// The fixed work of a visit, to which the work for its bands is added.
const VISIT_WORK: Work = 25;

/// The number of tiles that [`visit_work`] samples to estimate how many bands are awake.
const SAMPLED_TILES: usize = 8;

/// A list of one tile whose bands are all awake, for which [`visit_work`] gives the work of one
/// full visit.
const ONE_AWAKE_TILE: &[(TileId, Bands)] = &[(NO_TILE, ALL_BANDS)];

/// The bytes that one tile counts against the memory cap: its cells in two buffers, its position
/// and links, its entry in the hash map, and its 8x8 blocks when it is copied to a quadtree.
const TILE_BYTES: u64 =
    peak_bytes(2 * CellBuffer::TILE_BYTES + size_of::<(TilePosition, Links)>() as u64)
        + bytes_per_entry::<(TilePosition, TileId)>()
        + (BLOCKS_PER_SIDE * BLOCKS_PER_SIDE) as u64 * BYTES_PER_BLOCK;

/// The tile engine: a pattern under a two-state rule, and the state that is kept between passes.
pub(crate) struct Tiles {
    tile_map: TileMap,
    program: Program,
    isa: Isa,
    threads: Threads,
    /// The generations in each of the latest passes. Bands can sleep only while it stays the same.
    stride: u32,
    /// The generations that the last two short calls asked for, newest first. (`pass.rs` defines
    /// how short.) A repeated value suggests that the caller is advancing in a loop.
    recent_short_calls: [u32; 2],
    /// The number of coming passes that must visit every band, because the older buffers do not
    /// hold the results of earlier passes.
    full_passes_left: usize,
    /// The bands that the next pass must visit.
    awake: AwakeBands,
    /// Tiles, each with the directions of the neighbors that must be woken before the next pass. A
    /// neighbor that is missing is created first.
    neighbor_requests: Vec<(TileId, Directions)>,
    /// The tiles that were edited since the last pass.
    edited: Vec<TileId>,
    /// The number of tiles at which to try dropping the empty ones.
    cleanup_threshold: usize,
    /// The escaped ships, whose cells are not in the tiles.
    escaped: EscapedShips,
    /// Estimates how many of the visited tiles hold cells that were not seen recently.
    novelty: NoveltyEstimator,
    period_detector: PeriodDetector,
    /// The tiles that the current or latest pass visits, in order of id, with their awake bands.
    visiting: Vec<(TileId, Bands)>,
    /// Each thread's output. It is kept between passes to reuse the allocations.
    outputs: Vec<VisitOutput>,
}

impl Tiles {
    /// The side of a tile, in cells.
    pub(crate) const SIDE: u32 = tile::SIDE;

    /// Estimates the nanoseconds that one generation of one fully awake tile takes in a long run.
    pub(crate) fn nanoseconds_per_tile(rule: &TwoStateRule) -> f64 {
        // A long run uses the longest stride, which equals the width of the margin.
        let work = visit_work(&Program::compile(rule.step_tables()), tile::MARGIN, ONE_AWAKE_TILE);
        // Without a real clock, time is measured as work, which is the same on every CPU.
        let isa = Isa::chosen().ok().filter(|_| Stopwatch::USES_CLOCK);
        work as f64 / f64::from(tile::MARGIN) * isa.map_or(1.0, Isa::slowness)
    }

    /// Returns the bytes that `tiles` tiles count against the memory cap.
    pub(crate) fn memory_for(tiles: u64) -> u64 {
        tiles.saturating_mul(TILE_BYTES)
    }

    /// Returns the bytes that the existing tiles and `more` new ones count against the memory cap.
    fn memory_with_new_tiles(&self, more: u64) -> u64 {
        Self::memory_for(self.tile_map.len() as u64 + more) + self.tile_map.edge_bytes as u64
    }

    /// Checks that the requested neighbors fit under the memory cap. First tries to drop the empty
    /// tiles, if the tile count has reached the cleanup threshold or memory is short.
    fn check_memory_for_neighbors(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        // Several neighbors may request the same new tile, and it starts empty, so each request
        // counts as an eighth of a tile.
        let needed_bytes = |tiles: &Self| {
            let requests = tiles
                .neighbor_requests
                .iter()
                .map(|(_, directions)| u64::from(directions.count_ones()));
            tiles.memory_with_new_tiles(requests.sum::<u64>() / 8)
        };
        if self.tile_map.len() >= self.cleanup_threshold
            || !meter.has_memory_for(needed_bytes(self))
        {
            self.drop_empty_tiles(meter)?;
            meter.require_memory(needed_bytes(self))?;
        }
        Ok(())
    }

    /// Wakes the tiles in `neighbor_requests`, creating those that are missing, and empties the
    /// list.
    fn wake_requested_neighbors(&mut self) -> Result<()> {
        while let Some(&(id, directions)) = self.neighbor_requests.last() {
            for direction in set_bit_indexes(directions.into()) {
                let neighbor = match self.tile_map.links[id as usize].around[direction as usize] {
                    NO_TILE => self.tile_map.find_or_create(
                        self.tile_map.positions[id as usize].neighbor(direction as usize),
                    )?,
                    known => known,
                };
                self.wake(neighbor);
            }
            self.neighbor_requests.pop();
        }
        Ok(())
    }

    /// Wakes every band of a tile.
    fn wake(&mut self, id: TileId) {
        self.awake.resize_for(self.tile_map.len());
        self.awake.wake(id, ALL_BANDS);
    }

    /// Makes passes visit every band until each buffer has been rewritten. Call it when the older
    /// buffers can no longer be trusted.
    fn force_full_passes(&mut self) {
        self.full_passes_left = self.tile_map.ring_length();
    }

    /// Builds the [`GridEdge`](edge::GridEdge) of each awake tile that is still waiting for one.
    fn build_awake_edges(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        // Iterate backward, because `build_edge` removes its entry by swapping in the last one. Any
        // entries that it appends can wait.
        for index in (0..self.tile_map.pending_edges.len()).rev() {
            if self.awake.bands_of(self.tile_map.pending_edges[index]) != 0 {
                meter.spend(EDGE_WORK)?;
                meter.require_memory(self.memory_with_new_tiles(0))?;
                let built = self.tile_map.build_edge(index);
                // Even a build that failed may have created tiles.
                self.awake.resize_for(self.tile_map.len());
                built?;
            }
        }
        Ok(())
    }

    /// Wakes the edited tiles, and the bands that the edits can affect across the grid's *joins*
    /// (edges that wrap around, as on a torus). Ordinary neighbors are woken through
    /// `neighbor_requests`.
    fn wake_around_edits(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        for index in 0..self.edited.len() {
            self.wake(self.edited[index]);
        }
        self.build_awake_edges(meter)?;
        for &id in &self.edited {
            if let Some(index) = self.tile_map.links[id as usize].edge_index() {
                // Treat every band as changed in all three of `tile::strips`: near the west edge,
                // anywhere, and near the east edge.
                let changes = [ALL_BANDS; 3];
                for (source, bands) in self.tile_map.edges[index].affected_across_joins(changes) {
                    self.awake.wake(source, bands);
                }
            }
        }
        self.tile_map.current.edited.append(&mut self.edited);
        Ok(())
    }

    /// Flips each of `cells` in the tiles. On failure, no cell is flipped.
    fn toggle_all(&mut self, cells: &[Point]) -> Result<()> {
        // Keep `neighbor_requests` and `edited` proportional to the number of tiles, however many
        // cells are set between passes.
        if self.neighbor_requests.len() > 2 * self.tile_map.len() {
            self.wake_requested_neighbors()?;
            self.edited.sort_unstable();
            self.edited.dedup();
        }
        // Create every tile first, so that nothing can fail once cells are being flipped.
        for &cell in cells {
            self.tile_map.find_or_create(TilePosition::containing(cell))?;
        }
        for &cell in cells {
            let (position, bit, row) = TilePosition::of_cell(cell);
            let id = self.tile_map.find(position);
            self.tile_map.current.toggle(id, bit, row);
            let mut change = TileCells::default();
            change.rows_mut()[row] = 1 << bit;
            self.record_edit(id, change.affected_tiles());
        }
        Ok(())
    }

    /// Records that some cells of a tile were changed other than by a pass, so that the tile and
    /// its neighbors in `affected_tiles` are woken.
    fn record_edit(&mut self, id: TileId, affected_tiles: Directions) {
        match self.neighbor_requests.last_mut() {
            Some((last, directions)) if *last == id => *directions |= affected_tiles,
            _ => self.neighbor_requests.push((id, affected_tiles)),
        }
        if self.edited.last() != Some(&id) {
            self.edited.push(id);
        }
    }
}

/// Estimates the work of visiting the bands in `awake`.
fn visit_work(program: &Program, stride: u32, awake: &[(TileId, Bands)]) -> Work {
    /// Visiting this many bands, which includes copying them in and out, costs about as much as
    /// running only the kernel on a whole window.
    const BANDS_PER_WINDOW_OF_WORK: Work = 4;

    // Counting the bands of only a few tiles keeps this estimate cheap, even for a short pass.
    let bands_of_sample = |index: usize| {
        awake.get(index * awake.len() / SAMPLED_TILES).map_or(0, |&(_, bands)| bands)
    };
    // The masks are packed into one integer, so that their bits can be counted together.
    let masks: u128 =
        bytemuck::must_cast(std::array::from_fn::<_, SAMPLED_TILES, _>(bands_of_sample));
    // Each sampled tile adds two bands for the margin above and below.
    let sampled_bands = Work::from(masks.count_ones()) + 2 * SAMPLED_TILES as Work;
    let tiles = awake.len() as Work;
    // The divisions come last, to avoid rounding errors.
    let scaled_band_work = tiles * sampled_bands * program.work() * Work::from(stride);
    tiles * VISIT_WORK + scaled_band_work / (BANDS_PER_WINDOW_OF_WORK * SAMPLED_TILES as Work)
}

impl Stepper for Tiles {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        let done = self.advance(goal, meter);
        self.tile_map.current.recount(self.isa);
        done
    }

    fn state(&self, cell: Point) -> State {
        let (position, bit, row) = TilePosition::of_cell(cell);
        let tile = &self.tile_map.current[self.tile_map.find(position) as usize];
        let is_in_a_tile = tile.rows()[row] >> bit & 1 == 1;
        State::from(is_in_a_tile || self.escaped.contains(cell))
    }

    fn set(&mut self, cell: Point, state: State, meter: &Meter<'_>) -> Result<()> {
        if self.state(cell) == state {
            return Ok(());
        }
        if self.tile_map.find(TilePosition::containing(cell)) == NO_TILE {
            self.shorten_ring_if_memory_is_short(meter);
            meter.require_memory(self.memory_with_new_tiles(1))?;
        }
        // The cell may be near an escaped ship, or part of one. Such a ship must be in the tiles
        // first, so add the cell to the area that escaped ships must stay out of.
        self.escaped.enclose(cell.into());
        self.put_back_ships()?;
        self.toggle_all(&[cell])
    }

    fn population(&self) -> Count {
        (self.tile_map.current.population() + self.escaped.population()).into()
    }

    fn bounds(&self) -> Option<Bounds> {
        let ships = self.escaped.cells().map(Rect::from);
        Rect::bounding_box_of(ships.chain(self.bounds_of_tiles())).map(Bounds::from)
    }

    fn cells_in_place(&self) -> Option<CellsInPlace<'_>> {
        Some(CellsInPlace::Tiles(self))
    }

    fn to_tree(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        self.snapshot(within, meter).map(CellTree::from)
    }

    fn memory(&self) -> u64 {
        self.tile_map.memory()
    }

    fn awake_tiles(&self) -> f64 {
        self.visiting.len() as f64
    }

    fn novelty(&self) -> f64 {
        self.novelty.fraction.into()
    }

    fn tiles(&self) -> f64 {
        self.tile_map.len() as f64
    }
}
