//! Bit tiles in a sparse set, stepped up to four generations at a visit.
//!
//! The cells of the last few steps are kept in a ring of *phases*, and a step overwrites the oldest. If
//! all around a band of four rows is as it was a whole ring ago, the oldest cells are already the right
//! ones, so the band sleeps. Two phases cover still lifes and periods that divide eight, and `rhythm`
//! adds more where they pay. Ships that are leaving need no tiles at all: see `escaped`.

mod atlas;
mod awake;
mod batch;
mod convert;
mod edge;
mod escaped;
mod phase;
mod read;
mod rhythm;
mod share;
mod ship;
mod step;
mod tile;
#[cfg(test)]
mod validate;
mod visit;

use atlas::{Atlas, Links};
use awake::Awake;
use escaped::EscapedShips;
use phase::Phase;
use rhythm::Rhythm;
use tile::{ALL_BANDS, BLOCKS, Bands, Directions, Tile, TileId, TilePlace, VOID};
use visit::Findings;

use super::novelty::Novelty;
use super::{CellsInPlace, Goal, Stepper, Threads};
use crate::base::{
    Bounds, Count, Meter, Point, Rect, Result, Stopwatch, Work, bytes_per_entry, ones,
};
use crate::engine::kernel::{Isa, Program};
use crate::engine::slab::peak_bytes;
use crate::pattern::CellTree;
use crate::pattern::tree::BYTES_PER_BLOCK;
use crate::rule::{State, TwoStateRule};

/// The cost of finding what a tile sees across the grid's joins.
const EDGE_WORK: Work = 8_000;

/// The cost of a visit apart from its bands.
const VISIT_WORK: Work = 25;

const SAMPLED_TILES: usize = 8;

/// A tile's two phases, the way to it and to its neighbors, and a snapshot of it.
const TILE_BYTES: u64 = peak_bytes(2 * Phase::TILE_BYTES + size_of::<(TilePlace, Links)>() as u64)
    + bytes_per_entry::<(TilePlace, TileId)>()
    + (BLOCKS * BLOCKS) as u64 * BYTES_PER_BLOCK;

pub(crate) struct Tiles {
    atlas: Atlas,
    program: Program,
    isa: Isa,
    threads: Threads,
    /// The generations in each of the latest steps. Sleep holds only while it stays the same.
    stride: u32,
    /// The last two short goals, by which a caller's loop is noticed.
    recent_goals: [u32; 2],
    /// For this many more steps, the older cells cannot be trusted and no tile sleeps.
    sleepless_steps: usize,
    awake: Awake,
    /// Neighbors to make and wake before the next step.
    unlinked: Vec<(TileId, Directions)>,
    /// Tiles that were edited since the last step.
    edited: Vec<TileId>,
    /// The number of tiles at which to drop the empty ones.
    sweep_at: usize,
    /// The cells that are not in the tiles.
    escaped: EscapedShips,
    novelty: Novelty,
    rhythm: Rhythm,
    /// The tiles of the present step, and each thread's findings: kept for their allocations.
    visiting: Vec<(TileId, Bands)>,
    findings: Vec<Findings>,
}

impl Tiles {
    /// The side of a tile, in cells.
    pub(crate) const SIDE: u32 = tile::SIDE;

    /// Roughly the nanoseconds that one generation of one tile takes in a long run.
    pub(crate) fn time_per_tile(rule: &TwoStateRule) -> f64 {
        let work = visit_work(&Program::compile(rule.steps()), tile::MARGIN, &[(VOID, ALL_BANDS)]);
        let isa = Isa::chosen().ok().filter(|_| Stopwatch::USES_CLOCK);
        work as f64 / f64::from(tile::MARGIN) * isa.map_or(1.0, Isa::slowness)
    }

    /// What `tiles` count for against the memory cap.
    pub(crate) fn room_for(tiles: u64) -> u64 {
        tiles.saturating_mul(TILE_BYTES)
    }

    /// What the tiles and `more` new ones count for against the memory cap.
    fn room_with(&self, more: u64) -> u64 {
        Self::room_for(self.atlas.len() as u64 + more) + self.atlas.edge_bytes as u64
    }

    /// Drops empty tiles if they are many or in the way, and checks the cap for those to be made.
    fn make_room(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        // A new tile is empty, and several neighbors ask for it, so each request counts for less.
        let needed = |tiles: &Self| {
            let requests =
                tiles.unlinked.iter().map(|(_, directions)| u64::from(directions.count_ones()));
            tiles.room_with(requests.sum::<u64>() / 8)
        };
        if self.atlas.len() >= self.sweep_at || !meter.has_room_for(needed(self)) {
            self.sweep(meter)?;
            meter.need_room_for(needed(self))?;
        }
        Ok(())
    }

    /// Makes and wakes the neighbors that have been asked for.
    fn link(&mut self) -> Result<()> {
        while let Some(&(id, directions)) = self.unlinked.last() {
            for direction in ones(directions.into()) {
                let neighbor = match self.atlas.links[id as usize].around[direction as usize] {
                    VOID => self
                        .atlas
                        .find_or_make(self.atlas.places[id as usize].towards(direction as usize))?,
                    known => known,
                };
                self.wake(neighbor);
            }
            self.unlinked.pop();
        }
        Ok(())
    }

    fn wake(&mut self, id: TileId) {
        self.awake.cover(self.atlas.len());
        self.awake.wake(id, ALL_BANDS);
    }

    /// Lets no tile sleep until every phase has been written afresh.
    fn distrust_the_past(&mut self) {
        self.sleepless_steps = self.atlas.phases();
    }

    /// Maps the edge tiles that are awake.
    fn map_awake_edges(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        // Backwards, since each one moves the last entry, and those that it adds can wait.
        for index in (0..self.atlas.unmapped_edges.len()).rev() {
            if self.awake.bands_of(self.atlas.unmapped_edges[index]) != 0 {
                meter.spend(EDGE_WORK)?;
                meter.need_room_for(self.room_with(0))?;
                let mapped = self.atlas.map_edge(index);
                self.awake.cover(self.atlas.len());
                mapped?;
            }
        }
        Ok(())
    }

    /// Wakes every tile that can see the edited ones.
    fn wake_around_edits(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        for index in 0..self.edited.len() {
            self.wake(self.edited[index]);
        }
        self.map_awake_edges(meter)?;
        for &id in &self.edited {
            if let Some(edge) = self.atlas.links[id as usize].edge.checked_sub(1) {
                for (source, bands) in self.atlas.edges[edge as usize].watchers([ALL_BANDS; 3]) {
                    self.awake.wake(source, bands);
                }
            }
        }
        self.atlas.now.edited.append(&mut self.edited);
        Ok(())
    }

    /// Flips all of `cells` in the tiles or, on failure, none.
    fn toggle_all(&mut self, cells: &[Point]) -> Result<()> {
        // However many cells are set between steps, the notes of them stay as few as the tiles.
        if self.unlinked.len() > 2 * self.atlas.len() {
            self.link()?;
            self.edited.sort_unstable();
            self.edited.dedup();
        }
        cells
            .iter()
            .try_for_each(|&cell| self.atlas.find_or_make(TilePlace::of_cell(cell).0).map(drop))?;
        for &cell in cells {
            let (place, bit, row) = TilePlace::of_cell(cell);
            let id = self.atlas.find(place);
            self.atlas.now.toggle(id, bit, row);
            let mut change = Tile::default();
            change.rows_mut()[row] = 1 << bit;
            self.note_edit(id, change.seen_from());
        }
        Ok(())
    }

    /// Notes that some cells of a tile were changed from outside, and who sees them.
    fn note_edit(&mut self, id: TileId, seen_from: Directions) {
        match self.unlinked.last_mut() {
            Some((last, directions)) if *last == id => *directions |= seen_from,
            _ => self.unlinked.push((id, seen_from)),
        }
        if self.edited.last() != Some(&id) {
            self.edited.push(id);
        }
    }
}

/// The cost of visiting these bands. Four of them, with their share of the moving, cost as a bare window does.
fn visit_work(program: &Program, stride: u32, awake: &[(TileId, Bands)]) -> Work {
    // A sample is enough, and keeps this a small part of a thin step.
    let sampled =
        |index: usize| awake.get(index * awake.len() / SAMPLED_TILES).map_or(0, |it| it.1);
    let sample: u128 = bytemuck::must_cast(std::array::from_fn::<_, SAMPLED_TILES, _>(sampled));
    let bands = Work::from(sample.count_ones()) + 2 * SAMPLED_TILES as Work;
    let tiles = awake.len() as Work;
    let band_work = tiles * bands * program.work() * Work::from(stride);
    tiles * VISIT_WORK + band_work / (4 * SAMPLED_TILES as Work)
}

impl Stepper for Tiles {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        let done = self.advance(goal, meter);
        self.atlas.now.count(self.isa);
        done
    }

    fn state(&self, cell: Point) -> State {
        let (place, bit, row) = TilePlace::of_cell(cell);
        let is_in_a_tile =
            self.atlas.now[self.atlas.find(place) as usize].rows()[row] >> bit & 1 == 1;
        State::from(is_in_a_tile || self.escaped.contains(cell))
    }

    fn set(&mut self, cell: Point, state: State, meter: &Meter<'_>) -> Result<()> {
        if self.state(cell) == state {
            return Ok(());
        }
        if self.atlas.find(TilePlace::of_cell(cell).0) == VOID {
            self.give_up_phases_for_room(meter);
            meter.need_room_for(self.room_with(1))?;
        }
        self.escaped.enclose(cell.into());
        self.put_back_ships()?;
        self.toggle_all(&[cell])
    }

    fn population(&self) -> Count {
        (self.atlas.now.population() + self.escaped.population()).into()
    }

    fn bounds(&self) -> Option<Bounds> {
        let ships = self.escaped.cells().map(Rect::from);
        Rect::around(ships.chain(self.bounds_of_tiles())).map(Bounds::from)
    }

    fn cells_in_place(&self) -> Option<CellsInPlace<'_>> {
        Some(CellsInPlace::Tiles(self))
    }

    fn to_tree(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        self.snapshot(within, meter).map(CellTree::from)
    }

    fn memory(&self) -> u64 {
        self.atlas.memory()
    }

    fn awake_tiles(&self) -> f64 {
        self.visiting.len() as f64
    }

    fn novelty(&self) -> f64 {
        self.novelty.share.into()
    }

    fn tiles(&self) -> f64 {
        self.atlas.len() as f64
    }
}
