//! The tile engine for three families of rules: Generations, in which a dying cell passes through
//! extra states, and History and Super, in which extra states mark cells.
//!
//! Each of these rules is a two-state rule plus some bookkeeping for the other states. Both parts
//! can be done with bitwise operations on a whole row of cells at once, if the states are stored as
//! *bit planes*: plane `n` holds bit `n` of every cell's state.
//!
//! ```text
//! states   0 1 2 3 1
//! plane 0  0 1 0 1 1
//! plane 1  0 0 1 1 0
//! ```
//!
//! # Tiles and windows
//!
//! The universe is cut into *tiles* of 56x56 cells, and only the nonempty tiles are stored. To
//! advance a tile, the engine copies it into a *window* of 64x64 cells, along with a *margin* of 4
//! cells from the neighboring tiles. A row of a window is then exactly one `u64` in each plane.
//!
//! ```text
//! +------------------+
//! |   margin of 4    |
//! |   +----------+   |
//! |   |   tile   |   |
//! |   |  56x56   |   |
//! |   +----------+   |
//! |   window 64x64   |
//! +------------------+
//! ```
//!
//! The cells on a window's edge lack some of their neighbors, so each generation makes one more
//! ring of the window invalid. The margin therefore lasts for up to 4 generations. Filling a
//! window, advancing it by those generations and reading the tile back is called a *visit*.
//!
//! # A pass
//!
//! A *pass* advances the whole pattern by the length of one visit:
//!
//! 1. Visit each *awake* tile, and keep the results in a separate buffer. The tiles are only read,
//!    so threads can share this work. [`step`] does the visits, and [`PlaneKernel`] applies the
//!    rule.
//! 2. Copy the results into the tiles. For the next pass, wake just the tiles whose windows include
//!    a changed cell.
//!
//! Any other tile is *asleep*. Its window is the same as at its last visit, which left the tile
//! unchanged, so another visit would too. Still lifes therefore cost nothing, and neither do
//! oscillators whose period divides the length of a visit.
//!
//! On a bounded grid such as a torus, one edge may be *joined* to another. [`joins`] supplies the
//! parts of a margin that lie across such an edge.

mod joins;
mod step;

use joins::JoinCache;
use step::{TileOutcome, VisitJob};

use super::blocks::{BlockVisitor, StateTiles, tiles_near};
use super::plane_kernel::PlaneKernel;
use super::{check_cell_in_range, check_loadable, step_toward};
use crate::base::{
    Bounds, Count, Error, ErrorKind, HashMap, HashSet, Meter, OFFSETS_3X3, Point, Rect, Result,
    Work, bytes_per_entry, hash_of, out_of_memory, set_bit_indexes,
};
use crate::engine::kernel::Isa;
use crate::engine::novelty::NoveltyEstimator;
use crate::engine::{CellsInPlace, Goal, Stepper, Threads, for_each, instruction_set};
use crate::pattern::CellTree;
use crate::pattern::states::{BYTES_PER_STATE_BLOCK, StateTree, block_of_planes, plane};
use crate::rule::{Grid, Rule, State};

/// The width of a window's margin in cells, which is also the most generations in a visit.
const MARGIN: usize = 4;

/// The width and height of a tile in cells.
const SIDE: usize = 64 - 2 * MARGIN;

/// The width and height of a tile in *blocks*, which are the squares of 8x8 cells in which a
/// [`StateTree`] stores states.
const BLOCKS_PER_SIDE: usize = SIDE / 8;

/// The number of tiles that a thread takes at a time.
const TILES_PER_TASK: usize = 32;

/// The number of tiles that are visited between two checks of the budget.
const TILES_PER_BATCH: usize = 64 * TILES_PER_TASK;

/// A batch with fewer tasks than this runs on the calling thread.
const MIN_TASKS_FOR_THREADS: usize = 8;

/// The work of copying one 8x8 block into a tile while loading.
const LOAD_WORK_PER_BLOCK: Work = 200;

/// The fixed work of a pass, in addition to the work of its visits.
const WORK_PER_PASS: Work = 100;

/// A mask with a bit for a tile and for each of its eight neighbors.
const ALL_DIRECTIONS: u16 = 0x1ff;

/// A tile's column and row. Tile (0, 0) has its top-left cell at (0, 1), as block (0, 0) of a
/// [`StateTree`] does, so that tiles line up with blocks.
type TileKey = [i64; 2];

/// One bit plane of a tile, with a word for each row. Bit 0 of a row is its leftmost cell.
type Plane = [u64; SIDE];

/// The planes of each tile, starting with the lowest bit of the state.
type TileMap = HashMap<TileKey, Vec<Plane>>;

/// Returns the cells of the tile with this key.
fn rect_of([x, y]: TileKey) -> Rect {
    let side = SIDE as i64;
    let corner = Point::new(x * side, y * side + 1);
    Rect::from_corners(corner, (corner.x + side - 1, corner.y + side - 1))
}

/// Returns the key of the tile that holds `cell`, and the cell's column and row in that tile.
fn locate(cell: Point) -> (TileKey, [usize; 2]) {
    let from_first_tile = [i128::from(cell.x), i128::from(cell.y) - 1];
    let key = from_first_tile.map(|at| at.div_euclid(SIDE as i128) as i64);
    (key, from_first_tile.map(|at| at.rem_euclid(SIDE as i128) as usize))
}

/// The engine that stores states as tiles of bit planes.
pub(super) struct PlaneEngine {
    /// The tiles that have a nonzero cell.
    tiles: TileMap,
    /// The tiles that may change in the next visit. Some may be empty, and so not in `tiles`.
    awake: Vec<TileKey>,
    /// The number of generations per visit for which `awake` is valid. It is 0 before the first
    /// pass.
    visit_length: usize,
    joins: JoinCache,
    grid: Grid,
    kernel: PlaneKernel,
    /// The number of planes that each tile stores. Any higher bits of the states are all 0.
    plane_count: usize,
    /// Estimates how much of the work is new, which helps `Engine::Auto` decide whether to try
    /// HashLife.
    novelty: NoveltyEstimator,
    isa: Isa,
    threads: Threads,
    /// The results of the current visits: the planes of each awake tile in turn.
    next_planes: Vec<Plane>,
    /// What the current visits changed, for each awake tile.
    outcomes: Vec<TileOutcome>,
    /// The tiles that have been woken but are not yet in `awake`. Between passes, this is empty
    /// unless cells were edited.
    woken: HashSet<TileKey>,
}

impl PlaneEngine {
    /// Estimates the nanoseconds that one generation of one tile takes. A unit of [`Work`] is about
    /// a nanosecond.
    pub(super) fn nanoseconds_per_tile(rule: &Rule) -> f64 {
        PlaneKernel::compile(rule).work(MARGIN) as f64 / MARGIN as f64
    }

    /// Loads `cells`. The kernel must [support](super::plane_kernel::supports) the rule.
    pub(super) fn load(
        cells: &StateTree,
        rule: &Rule,
        threads: &Threads,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        check_loadable(cells, BYTES_PER_STATE_BLOCK, meter)?;
        let kernel = PlaneKernel::compile(rule);
        let mut this = Self {
            tiles: TileMap::default(),
            awake: Vec::new(),
            visit_length: 0,
            joins: JoinCache::default(),
            grid: *rule.grid(),
            plane_count: kernel.planes_for(cells.highest_state()),
            kernel,
            novelty: NoveltyEstimator::new(),
            isa: instruction_set()?,
            threads: threads.clone(),
            next_planes: Vec::new(),
            outcomes: Vec::new(),
            woken: HashSet::default(),
        };
        for (position, block) in cells.blocks_in(Rect::ALL) {
            meter.spend(LOAD_WORK_PER_BLOCK)?;
            let key = [position.x, position.y].map(|at| at.div_euclid(BLOCKS_PER_SIDE as i64));
            // The block's first column and row in its tile.
            let [left, top] = [position.x, position.y]
                .map(|at| 8 * at.rem_euclid(BLOCKS_PER_SIDE as i64) as usize);
            for (bit, rows) in (0..).zip(this.tile_at(key, meter)?) {
                // A plane of a block has a byte for each row.
                for (row, cells) in rows[top..].iter_mut().zip(plane(block, bit).to_le_bytes()) {
                    *row |= u64::from(cells) << left;
                }
            }
        }
        Ok(this)
    }

    /// Returns the tile at `key`, after adding an empty one if there is none.
    fn tile_at(&mut self, key: TileKey, meter: &Meter<'_>) -> Result<&mut [Plane]> {
        // This stays unused if the tile exists.
        let mut new_tile = Vec::new();
        if !self.tiles.contains_key(&key) {
            let tile_count = self.tiles.len() as u64 + 1;
            meter.require_memory(
                tile_count * self.bytes_per_tile_with_snapshot() + self.scratch_bytes(),
            )?;
            new_tile = self.empty_tile()?;
            self.tiles.try_reserve(1).map_err(out_of_memory)?;
        }
        Ok(self.tiles.entry(key).or_insert(new_tile))
    }

    fn empty_tile(&self) -> Result<Vec<Plane>> {
        let mut tile = Vec::new();
        tile.try_reserve_exact(self.plane_count).map_err(out_of_memory)?;
        tile.resize(self.plane_count, [0; SIDE]);
        Ok(tile)
    }

    /// Returns the bytes that one stored tile takes.
    fn bytes_per_tile(&self) -> u64 {
        (self.plane_count * size_of::<Plane>()) as u64 + bytes_per_entry::<(TileKey, Vec<Plane>)>()
    }

    /// Returns the bytes to allow for one tile, including its part of a snapshot (a copy of the
    /// cells as a tree of blocks).
    fn bytes_per_tile_with_snapshot(&self) -> u64 {
        self.bytes_per_tile() + BLOCKS_PER_SIDE.pow(2) as u64 * BYTES_PER_STATE_BLOCK
    }

    /// Wakes the tiles affected by a change in the tile at `key`. `directions` has a bit for that
    /// tile and for each neighbor, in the order of [`OFFSETS_3X3`]. Any change also wakes the
    /// neighbors across joined edges.
    fn wake(&mut self, key @ [x, y]: TileKey, directions: u16) {
        let near = set_bit_indexes(directions.into())
            .map(|bit| OFFSETS_3X3[bit as usize])
            .map(|(dx, dy)| [x + dx, y + dy]);
        self.woken.extend(near);
        if directions != 0 && self.grid.is_bounded() {
            self.woken.extend(self.joins.find(key, &self.grid).iter().map(|join| join.source));
        }
    }

    /// Replaces `awake` with the woken tiles that overlap the grid, and empties `woken`.
    fn list_woken(&mut self) {
        let grid = self.grid.rect();
        self.awake.clear();
        self.awake
            .extend(self.woken.drain().filter(|&key| rect_of(key).intersection(grid).is_some()));
        if self.grid.is_bounded() {
            self.joins.prepare(&self.awake, &self.grid);
        }
    }

    /// Visits every awake tile, and stores the results in `next_planes` and `outcomes`. It changes
    /// no cell.
    fn visit(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        let Self {
            tiles,
            awake,
            visit_length,
            joins,
            grid,
            kernel,
            isa,
            threads,
            next_planes,
            outcomes,
            ..
        } = self;
        let plane_count = self.plane_count;
        next_planes
            .try_reserve((awake.len() * plane_count).saturating_sub(next_planes.len()))
            .map_err(out_of_memory)?;
        next_planes.resize(awake.len() * plane_count, [0; SIDE]);
        outcomes.resize(awake.len(), TileOutcome::default());
        let batches = awake
            .chunks(TILES_PER_BATCH)
            .zip(next_planes.chunks_mut(TILES_PER_BATCH * plane_count))
            .zip(outcomes.chunks_mut(TILES_PER_BATCH));
        for ((keys, next_planes), outcomes) in batches {
            meter.spend(keys.len() as Work * kernel.work(*visit_length))?;
            let tasks = keys
                .chunks(TILES_PER_TASK)
                .zip(next_planes.chunks_mut(TILES_PER_TASK * plane_count))
                .zip(outcomes.chunks_mut(TILES_PER_TASK));
            let mut visits =
                Vec::from_iter(tasks.map(|((keys, next_planes), outcomes)| VisitJob {
                    tiles,
                    joins,
                    kernel,
                    plane_count,
                    grid,
                    generations: *visit_length,
                    keys,
                    next_planes,
                    outcomes,
                }));
            let run = |visit: &mut VisitJob<'_>| isa.run(visit);
            if visits.len() < MIN_TASKS_FOR_THREADS {
                for visit in &mut visits {
                    run(visit);
                }
            } else {
                threads.run(|thread_count| {
                    if thread_count > 1 {
                        for_each(&mut visits, &run);
                    } else {
                        for visit in &mut visits {
                            run(visit);
                        }
                    }
                });
            }
        }
        Ok(())
    }

    /// Copies the results of the visits into the tiles, and wakes the tiles for the next pass. It
    /// allocates new tiles first, so that no cell has changed if it fails.
    fn commit(&mut self, meter: &Meter<'_>) -> Result<()> {
        let new_tile_count =
            self.outcomes.iter().filter(|tile| tile.was_empty && !tile.is_empty).count();
        let tile_count = (self.tiles.len() + new_tile_count) as u64;
        meter.require_memory(
            tile_count * self.bytes_per_tile_with_snapshot() + self.scratch_bytes(),
        )?;
        self.tiles.try_reserve(new_tile_count).map_err(out_of_memory)?;
        let mut new_tiles =
            (0..new_tile_count).map(|_| self.empty_tile()).collect::<Result<Vec<_>>>()?;
        for index in 0..self.awake.len() {
            let key = self.awake[index];
            let TileOutcome { affected_tiles, is_empty, .. } = self.outcomes[index];
            if affected_tiles == 0 {
                continue;
            }
            if is_empty {
                self.tiles.remove(&key);
            } else {
                // `new_tiles` has one tile for each that is missing, so the default is never used.
                let tile =
                    self.tiles.entry(key).or_insert_with(|| new_tiles.pop().unwrap_or_default());
                tile.copy_from_slice(
                    &self.next_planes[index * self.plane_count..][..self.plane_count],
                );
            }
            self.wake(key, affected_tiles);
        }
        self.list_woken();
        Ok(())
    }

    /// Returns the bytes allocated for everything but the tiles.
    fn scratch_bytes(&self) -> u64 {
        let lists = self.awake.capacity() * size_of::<(TileKey, TileOutcome)>()
            + self.woken.allocation_size();
        (self.next_planes.capacity() * size_of::<Plane>() + lists) as u64 + self.joins.bytes()
    }
}

/// Returns a plane with a bit set for each cell of `tile` that is not in state 0.
fn occupied(tile: &[Plane]) -> Plane {
    std::array::from_fn(|row| tile.iter().fold(0, |cells, plane| cells | plane[row]))
}

impl PlaneEngine {
    /// Advances by one pass, of at most `generations`, and returns the generations completed. If
    /// every tile is asleep, it instead skips as many whole passes as fit in `generations`.
    fn advance(&mut self, generations: &Count, meter: &mut Meter<'_>) -> Result<Count> {
        // A visit lasts at most `MARGIN` generations. On a Klein bottle, a cross-surface or a
        // sphere it lasts just one, because the margin can be filled only one cell deep beyond an
        // edge.
        let visit_length =
            generations.saturating_u64().min(joins::margin_depth(&self.grid)) as usize;
        // A tile that repeats after four generations may differ after three, so a change in the
        // length of a visit wakes every tile.
        let previous_length = std::mem::replace(&mut self.visit_length, visit_length);
        if previous_length != visit_length {
            for key in Vec::from_iter(self.tiles.keys().copied()) {
                self.wake(key, ALL_DIRECTIONS);
            }
            self.list_woken();
        } else if !self.woken.is_empty() {
            // Edits have woken some tiles, so add those to the tiles that were already awake.
            self.woken.extend(&self.awake);
            self.list_woken();
        }
        meter.spend(WORK_PER_PASS)?;
        if self.awake.is_empty() {
            return Ok(Count(&generations.0 - &generations.0 % visit_length));
        }
        meter.require_memory(self.memory() + self.awake.len() as u64 * self.bytes_per_tile())?;
        self.visit(meter)?;
        // Only visits of the full length are sampled, so that the samples can be compared.
        if visit_length == MARGIN {
            let lowest_planes =
                self.next_planes.iter().step_by(self.plane_count).map(Plane::as_slice);
            self.novelty
                .observe(self.awake.iter().map(|key| hash_of(key) as usize).zip(lowest_planes));
        }
        self.commit(meter)?;
        Ok(visit_length.into())
    }

    /// Counts the cells that have a bit set in any of the lowest `plane_count` planes.
    fn population_of(&self, plane_count: usize) -> Count {
        let rows = self.tiles.values().flat_map(|tile| occupied(&tile[..plane_count]));
        rows.map(|row| u64::from(row.count_ones())).sum::<u64>().into()
    }

    /// Returns the bounding box of the cells that have a bit set in any of the lowest `plane_count`
    /// planes.
    fn bounds_of(&self, plane_count: usize) -> Option<Bounds> {
        let rects = self.tiles.iter().filter_map(|(&key, tile)| {
            let rows = occupied(&tile[..plane_count]);
            let rect = rect_of(key);
            let columns = rows.iter().fold(0, |columns, row| columns | row);
            let top = rows.iter().position(|&row| row != 0)?;
            let bottom = rows.iter().rposition(|&row| row != 0)?;
            let (left, right) = (columns.trailing_zeros(), columns.ilog2());
            let cell = |x: u32, y: usize| (rect.left() + i64::from(x), rect.top() + y as i64);
            Some(Rect::from_corners(cell(left, top), cell(right, bottom)))
        });
        Rect::bounding_box_of(rects).map(Bounds::from)
    }
}

impl Stepper for PlaneEngine {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        step_toward(goal, meter, |generations, meter| self.advance(generations, meter))
    }

    fn state(&self, cell: Point) -> State {
        let (key, [column, row]) = locate(cell);
        let Some(planes) = self.tiles.get(&key) else { return 0 };
        // Collect the state's bits, from the highest plane down.
        planes.iter().rev().fold(0, |state, plane| state << 1 | (plane[row] >> column & 1) as State)
    }

    fn set(&mut self, cell: Point, state: State, meter: &Meter<'_>) -> Result<()> {
        if self.state(cell) == state {
            return Ok(());
        }
        check_cell_in_range(cell)?;
        if self.kernel.planes_for(state) > self.plane_count {
            let cause = format!("the tile engine must be rebuilt to hold state {state}");
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        let (key, [column, row]) = locate(cell);
        let tile = self.tile_at(key, meter)?;
        for (bit, plane) in tile.iter_mut().enumerate() {
            let state_bit = u64::from(state >> bit & 1);
            plane[row] = (plane[row] & !(1 << column)) | (state_bit << column);
        }
        if state == 0 && occupied(tile) == [0; SIDE] {
            self.tiles.remove(&key);
        }
        // Along one axis: whether the window of the tile `offset` tiles away includes this column
        // or row.
        let includes = |offset: i64, line: usize| match offset {
            -1 => line < MARGIN,
            1 => line >= SIDE - MARGIN,
            _ => true,
        };
        let affected =
            OFFSETS_3X3.iter().rev().map(|&(dx, dy)| includes(dx, column) && includes(dy, row));
        // Pack the flags into a mask, with the first offset in bit 0.
        let directions = affected.fold(0, |bits, is_affected| bits << 1 | u16::from(is_affected));
        self.wake(key, directions);
        Ok(())
    }

    fn population(&self) -> Count {
        self.population_of(self.plane_count)
    }

    fn bounds(&self) -> Option<Bounds> {
        self.bounds_of(self.plane_count)
    }

    fn odd_state_population(&self) -> Count {
        // The lowest plane holds the cells in odd states.
        self.population_of(1)
    }

    fn odd_state_bounds(&self) -> Option<Bounds> {
        self.bounds_of(1)
    }

    fn awake_tiles(&self) -> f64 {
        self.awake.len() as f64
    }

    fn novelty(&self) -> f64 {
        self.novelty.fraction.into()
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

impl StateTiles for PlaneEngine {
    fn for_each_block_near(&self, rect: Rect, visit: &mut BlockVisitor<'_>) -> Result<()> {
        for ([x, y], tile) in tiles_near(&self.tiles, SIDE, rect) {
            for (block_row, rows) in occupied(tile).as_chunks::<8>().0.iter().enumerate() {
                // A byte for each block of these eight rows, which is 0 if the block is empty.
                let columns = rows.iter().fold(0, |columns, row| columns | row).to_le_bytes();
                for block_column in (0..BLOCKS_PER_SIDE).filter(|&column| columns[column] != 0) {
                    // Returns the block's 8x8 bits of one plane, with a byte for each row.
                    let block_bits = |plane: &Plane| {
                        u64::from_le_bytes(std::array::from_fn(|row| {
                            (plane[8 * block_row + row] >> (8 * block_column)) as u8
                        }))
                    };
                    let position = Point::new(
                        x * BLOCKS_PER_SIDE as i64 + block_column as i64,
                        y * BLOCKS_PER_SIDE as i64 + block_row as i64,
                    );
                    visit(position, &block_of_planes(tile.iter().map(block_bits)))?;
                }
            }
        }
        Ok(())
    }
}
