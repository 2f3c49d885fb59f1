//! Generations, History and Super, on tiles that hold a plane for each bit of the state.
//!
//! A tile is stepped in a window four cells wider all round, for up to four generations. It sleeps
//! while neither it nor the margin that it sees has changed over a visit.

mod seams;
mod step;

use seams::Seams;
use step::{Outcome, Visit};

use super::blocks::{BlockVisitor, StateTiles, tiles_near};
use super::plane_kernel::PlaneKernel;
use super::{check_cell_listable, check_listable, step_towards};
use crate::base::{
    AROUND, Bounds, Count, Error, ErrorKind, HashMap, HashSet, Meter, Point, Rect, Result, Work,
    bytes_per_entry, hash_of, ones, out_of_memory,
};
use crate::engine::kernel::Isa;
use crate::engine::novelty::Novelty;
use crate::engine::{CellsInPlace, Goal, Stepper, Threads, for_each, instruction_set};
use crate::pattern::CellTree;
use crate::pattern::states::{BYTES_PER_STATE_BLOCK, StateTree, block_of_planes, plane};
use crate::rule::{Grid, Rule, State};

const MARGIN: usize = 4;
const SIDE: usize = 64 - 2 * MARGIN;
const BLOCKS: usize = SIDE / 8;

/// The tiles that a thread takes at a time, and all that are stepped between two looks at the budget.
const SHARE: usize = 32;
const BATCH: usize = 64 * SHARE;

/// A tile's column and row. Tile (0, 0) has its top-left cell at (0, 1), as block (0, 0) does.
type Key = [i64; 2];

/// One bit of each of a tile's states. Bit 0 of a row is its leftmost cell.
type Plane = [u64; SIDE];

type Tiles = HashMap<Key, Vec<Plane>>;

fn rect_of([x, y]: Key) -> Rect {
    let (side, corner) = (SIDE as i64, Point::new(x * SIDE as i64, y * SIDE as i64 + 1));
    Rect::from_corners(corner, (corner.x + side - 1, corner.y + side - 1))
}

/// The tile that holds `cell`, and the cell's column and row in it.
fn place_of(cell: Point) -> (Key, [usize; 2]) {
    let place = [i128::from(cell.x), i128::from(cell.y) - 1];
    let key = place.map(|at| at.div_euclid(SIDE as i128) as i64);
    (key, place.map(|at| at.rem_euclid(SIDE as i128) as usize))
}

pub(super) struct Planes {
    /// Those that have a cell.
    tiles: Tiles,
    /// Those that may change in a visit of `stride` generations.
    awake: Vec<Key>,
    stride: usize,
    seams: Seams,
    grid: Grid,
    kernel: PlaneKernel,
    /// The number of planes that a tile holds. Any higher ones are empty.
    planes: usize,
    novelty: Novelty,
    isa: Isa,
    threads: Threads,
    /// For each awake tile, its planes after the visit under way and what has changed.
    fresh: Vec<Plane>,
    outcomes: Vec<Outcome>,
    /// The tiles that see a change and are not yet listed as awake. Between steps, only edits leave any.
    woken: HashSet<Key>,
}

impl Planes {
    /// Roughly the nanoseconds that one generation of one tile takes.
    pub(super) fn time_per_tile(rule: &Rule) -> f64 {
        PlaneKernel::compile(rule).work(MARGIN) as f64 / MARGIN as f64
    }

    /// The rule must [suit](super::plane_kernel::suits).
    pub(super) fn load(
        cells: &StateTree,
        rule: &Rule,
        threads: &Threads,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        check_listable(cells, BYTES_PER_STATE_BLOCK, meter)?;
        let kernel = PlaneKernel::compile(rule);
        let mut this = Self {
            tiles: Tiles::default(),
            awake: Vec::new(),
            stride: 0,
            seams: Seams::default(),
            grid: *rule.grid(),
            planes: kernel.planes_for(cells.highest_state()),
            kernel,
            novelty: Novelty::new(),
            isa: instruction_set()?,
            threads: threads.clone(),
            fresh: Vec::new(),
            outcomes: Vec::new(),
            woken: HashSet::default(),
        };
        for (place, block) in cells.blocks_in(Rect::ALL) {
            meter.spend(200)?;
            let key = [place.x, place.y].map(|at| at.div_euclid(BLOCKS as i64));
            let [left, top] =
                [place.x, place.y].map(|at| 8 * at.rem_euclid(BLOCKS as i64) as usize);
            for (bit, rows) in (0..).zip(this.tile_at(key, meter)?) {
                for (row, cells) in rows[top..].iter_mut().zip(plane(block, bit).to_le_bytes()) {
                    *row |= u64::from(cells) << left;
                }
            }
        }
        Ok(this)
    }

    /// Returns the tile at `key`, after adding an empty one if there is none.
    fn tile_at(&mut self, key: Key, meter: &Meter<'_>) -> Result<&mut [Plane]> {
        let mut added = Vec::new();
        if !self.tiles.contains_key(&key) {
            let tiles = self.tiles.len() as u64 + 1;
            meter.need_room_for(tiles * self.most_bytes_per_tile() + self.scratch_bytes())?;
            added = self.empty_tile()?;
            self.tiles.try_reserve(1).map_err(out_of_memory)?;
        }
        Ok(self.tiles.entry(key).or_insert(added))
    }

    fn empty_tile(&self) -> Result<Vec<Plane>> {
        let mut tile = Vec::new();
        tile.try_reserve_exact(self.planes).map_err(out_of_memory)?;
        tile.resize(self.planes, [0; SIDE]);
        Ok(tile)
    }

    fn bytes_per_tile(&self) -> u64 {
        (self.planes * size_of::<Plane>()) as u64 + bytes_per_entry::<(Key, Vec<Plane>)>()
    }

    /// With its share of a snapshot.
    fn most_bytes_per_tile(&self) -> u64 {
        self.bytes_per_tile() + BLOCKS.pow(2) as u64 * BYTES_PER_STATE_BLOCK
    }

    /// Notes the tiles that see a change in `key`: a bit for each, in the order of [`AROUND`].
    fn wake(&mut self, key @ [x, y]: Key, directions: u16) {
        let near = ones(directions.into())
            .map(|bit| AROUND[bit as usize])
            .map(|(dx, dy)| [x + dx, y + dy]);
        self.woken.extend(near);
        if directions != 0 && self.grid.is_bounded() {
            self.woken.extend(self.seams.find(key, &self.grid).iter().map(|seam| seam.source));
        }
    }

    fn list_woken(&mut self) {
        let grid = self.grid.rect();
        self.awake.clear();
        self.awake
            .extend(self.woken.drain().filter(|&key| rect_of(key).intersection(grid).is_some()));
        if self.grid.is_bounded() {
            self.seams.keep_for(&self.awake, &self.grid);
        }
    }

    /// Fills `fresh` and `outcomes`, and changes no cell.
    fn visit(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        let Self {
            tiles, awake, stride, seams, grid, kernel, isa, threads, fresh, outcomes, ..
        } = self;
        let planes = self.planes;
        fresh
            .try_reserve((awake.len() * planes).saturating_sub(fresh.len()))
            .map_err(out_of_memory)?;
        fresh.resize(awake.len() * planes, [0; SIDE]);
        outcomes.resize(awake.len(), Outcome::default());
        let batches = awake
            .chunks(BATCH)
            .zip(fresh.chunks_mut(BATCH * planes))
            .zip(outcomes.chunks_mut(BATCH));
        for ((keys, fresh), outcomes) in batches {
            meter.spend(keys.len() as Work * kernel.work(*stride))?;
            let shares = keys
                .chunks(SHARE)
                .zip(fresh.chunks_mut(SHARE * planes))
                .zip(outcomes.chunks_mut(SHARE));
            let mut visits = Vec::from_iter(shares.map(|((keys, fresh), outcomes)| Visit {
                tiles,
                seams,
                kernel,
                planes,
                grid,
                generations: *stride,
                keys,
                fresh,
                outcomes,
            }));
            let run = |visit: &mut Visit<'_>| isa.run(visit);
            if visits.len() < 8 {
                visits.iter_mut().for_each(run);
            } else {
                threads.run(|count| {
                    if count > 1 {
                        for_each(&mut visits, &run)
                    } else {
                        visits.iter_mut().for_each(run)
                    }
                });
            }
        }
        Ok(())
    }

    /// Makes the fresh planes the present ones.
    fn commit(&mut self, meter: &Meter<'_>) -> Result<()> {
        let born = self.outcomes.iter().filter(|it| it.was_empty && !it.is_empty).count();
        let tiles = (self.tiles.len() + born) as u64;
        meter.need_room_for(tiles * self.most_bytes_per_tile() + self.scratch_bytes())?;
        self.tiles.try_reserve(born).map_err(out_of_memory)?;
        let mut spare = (0..born).map(|_| self.empty_tile()).collect::<Result<Vec<_>>>()?;
        for index in 0..self.awake.len() {
            let (key, Outcome { seen_by, is_empty, .. }) =
                (self.awake[index], self.outcomes[index]);
            if seen_by == 0 {
                continue;
            }
            if is_empty {
                self.tiles.remove(&key);
            } else {
                let tile = self.tiles.entry(key).or_insert_with(|| spare.pop().unwrap_or_default());
                tile.copy_from_slice(&self.fresh[index * self.planes..][..self.planes]);
            }
            self.wake(key, seen_by);
        }
        self.list_woken();
        Ok(())
    }

    fn scratch_bytes(&self) -> u64 {
        let lists =
            self.awake.capacity() * size_of::<(Key, Outcome)>() + self.woken.allocation_size();
        (self.fresh.capacity() * size_of::<Plane>() + lists) as u64 + self.seams.bytes()
    }
}

/// The cells of each row that are not in state 0.
fn occupied(tile: &[Plane]) -> Plane {
    std::array::from_fn(|row| tile.iter().fold(0, |cells, plane| cells | plane[row]))
}

impl Planes {
    /// Advances by one visit to the tiles, or by all the whole visits if they are asleep.
    fn advance(&mut self, generations: &Count, meter: &mut Meter<'_>) -> Result<Count> {
        let stride = generations.saturating_u64().min(seams::depth(&self.grid)) as usize;
        // A tile that is the same after four generations may differ after three.
        let was_stride = std::mem::replace(&mut self.stride, stride);
        if was_stride != stride {
            Vec::from_iter(self.tiles.keys().copied())
                .into_iter()
                .for_each(|key| self.wake(key, 0x1ff));
            self.list_woken();
        } else if !self.woken.is_empty() {
            self.woken.extend(&self.awake);
            self.list_woken();
        }
        meter.spend(100)?;
        if self.awake.is_empty() {
            return Ok(Count(&generations.0 - &generations.0 % stride));
        }
        meter.need_room_for(self.memory() + self.awake.len() as u64 * self.bytes_per_tile())?;
        self.visit(meter)?;
        if stride == MARGIN {
            let lowest_planes = self.fresh.iter().step_by(self.planes).map(Plane::as_slice);
            self.novelty
                .observe(self.awake.iter().map(|key| hash_of(key) as usize).zip(lowest_planes));
        }
        self.commit(meter)?;
        Ok(stride.into())
    }

    /// The number of cells that are set in any of the first so many `planes`.
    fn population_of(&self, planes: usize) -> Count {
        let rows = self.tiles.values().flat_map(|tile| occupied(&tile[..planes]));
        rows.map(|row| u64::from(row.count_ones())).sum::<u64>().into()
    }

    /// The bounds of the cells that are set in any of the first so many `planes`.
    fn bounds_of(&self, planes: usize) -> Option<Bounds> {
        let rects = self.tiles.iter().filter_map(|(&key, tile)| {
            let (rows, corner) = (occupied(&tile[..planes]), rect_of(key));
            let columns = rows.iter().fold(0, |columns, row| columns | row);
            let [top, bottom] =
                [rows.iter().position(|&it| it != 0)?, rows.iter().rposition(|&it| it != 0)?];
            let cell = |x: u32, y: usize| (corner.left() + i64::from(x), corner.top() + y as i64);
            Some(Rect::from_corners(
                cell(columns.trailing_zeros(), top),
                cell(columns.ilog2(), bottom),
            ))
        });
        Rect::around(rects).map(Bounds::from)
    }
}

impl Stepper for Planes {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        step_towards(goal, meter, |generations, meter| self.advance(generations, meter))
    }

    fn state(&self, cell: Point) -> State {
        let (key, [column, row]) = place_of(cell);
        let planes = self.tiles.get(&key).into_iter().flatten().rev();
        planes.fold(0, |state, plane| state << 1 | (plane[row] >> column & 1) as State)
    }

    fn set(&mut self, cell: Point, state: State, meter: &Meter<'_>) -> Result<()> {
        if self.state(cell) == state {
            return Ok(());
        }
        check_cell_listable(cell)?;
        if self.kernel.planes_for(state) > self.planes {
            let cause = format!("the tiles must be loaded again to hold state {state}");
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        let (key, [column, row]) = place_of(cell);
        let tile = self.tile_at(key, meter)?;
        for (bit, plane) in tile.iter_mut().enumerate() {
            plane[row] = plane[row] & !(1 << column) | u64::from(state >> bit & 1) << column;
        }
        if state == 0 && occupied(tile) == [0; SIDE] {
            self.tiles.remove(&key);
        }
        let sees = |step: i64, line: usize| match step {
            -1 => line < MARGIN,
            1 => line >= SIDE - MARGIN,
            _ => true,
        };
        let seen_by = AROUND.iter().rev().map(|&(dx, dy)| sees(dx, column) && sees(dy, row));
        self.wake(key, seen_by.fold(0, |bits, is_seen| bits << 1 | u16::from(is_seen)));
        Ok(())
    }

    fn population(&self) -> Count {
        self.population_of(self.planes)
    }

    fn bounds(&self) -> Option<Bounds> {
        self.bounds_of(self.planes)
    }

    fn odd_population(&self) -> Count {
        self.population_of(1)
    }

    fn odd_bounds(&self) -> Option<Bounds> {
        self.bounds_of(1)
    }

    fn awake_tiles(&self) -> f64 {
        self.awake.len() as f64
    }

    fn novelty(&self) -> f64 {
        self.novelty.share.into()
    }

    fn tiles(&self) -> f64 {
        self.tiles.len() as f64
    }

    fn to_tree(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        self.tree_near(within, meter)
    }

    fn cells_in_place(&self) -> Option<CellsInPlace<'_>> {
        Some(CellsInPlace::StateTiles(self))
    }

    fn memory(&self) -> u64 {
        self.tiles.len() as u64 * self.bytes_per_tile() + self.scratch_bytes()
    }
}

impl StateTiles for Planes {
    fn for_each_block_near(&self, rect: Rect, visit: &mut BlockVisitor<'_>) -> Result<()> {
        for ([x, y], tile) in tiles_near(&self.tiles, SIDE, rect) {
            for (row, rows) in occupied(tile).as_chunks::<8>().0.iter().enumerate() {
                let columns = rows.iter().fold(0, |columns, row| columns | row).to_le_bytes();
                for column in (0..BLOCKS).filter(|&column| columns[column] != 0) {
                    let bits = |plane: &Plane| {
                        u64::from_le_bytes(std::array::from_fn(|at| {
                            (plane[8 * row + at] >> (8 * column)) as u8
                        }))
                    };
                    let [x, y] =
                        [(x, column), (y, row)].map(|(tile, at)| tile * BLOCKS as i64 + at as i64);
                    visit(Point::new(x, y), &block_of_planes(tile.iter().map(bits)))?;
                }
            }
        }
        Ok(())
    }
}
