//! The map in which a sparse step records the neighborhood of every cell that is near a live one.
//!
//! A hash map with an entry for each cell would need nine look-ups for each live cell. This map
//! stores its entries in *chunks* of 8x8 cells, so a live cell needs at most four look-ups, and it
//! caches the chunks that it used last, so most live cells need none.

use super::budget::StepBudget;
use crate::base::{HashMap, Point, Result, Work, out_of_memory};
use crate::rule::Neighborhood;

/// The side of a chunk, in cells.
const CHUNK_SIDE: usize = 8;

/// The side of the cache of recent chunks, which is a square array of slots.
const CACHE_SIDE: usize = 8;

/// The estimated cost of looking up a chunk, and of all the writes to it that follow.
const CHUNK_WORK: Work = 150;

/// A cell's x and y, which may be just past the range of `i64`.
pub(super) type WidePoint = (i128, i128);

/// A chunk's x and y, counted in chunks.
type ChunkPosition = (i64, i64);

/// A map from cells to their [`Neighborhood`]s. A cell that is not in it has an empty neighborhood.
#[derive(Default)]
pub(super) struct NeighborhoodMap {
    chunks: Vec<Chunk>,
    /// The index in `chunks` of the chunk at each position.
    index: HashMap<ChunkPosition, usize>,
    /// The entries of `index` that were used last. The low bits of a position choose its slot.
    cache: [[Option<(ChunkPosition, usize)>; CACHE_SIDE]; CACHE_SIDE],
}

/// The neighborhoods of a square of 8x8 cells.
struct Chunk {
    position: ChunkPosition,
    rows: [[Neighborhood; CHUNK_SIDE]; CHUNK_SIDE],
}

/// Gives access to the neighborhoods of a 3x3 square of cells, which may lie in up to four chunks.
pub(super) struct NearbyCells<'a> {
    chunks: &'a mut [Chunk],
    /// The indices of the chunks that hold the square's corners: northwest and northeast, and then
    /// southwest and southeast.
    corner_chunks: [[usize; 2]; 2],
    /// The column and the row of the square's northwest cell within its chunk.
    northwest: (usize, usize),
}

impl NearbyCells<'_> {
    /// Returns the neighborhood of the cell that is `dx` to the right of the square's middle and
    /// `dy` below it. Both are from -1 to 1.
    #[inline(always)]
    pub(super) fn neighborhood_at(&mut self, dx: i64, dy: i64) -> &mut Neighborhood {
        let (left, top) = self.northwest;
        // These are counted from the corner of the northwest chunk, and may run into the next one.
        let x = left + (dx + 1) as usize;
        let y = top + (dy + 1) as usize;
        let chunk = self.corner_chunks[y / CHUNK_SIDE][x / CHUNK_SIDE];
        &mut self.chunks[chunk].rows[y % CHUNK_SIDE][x % CHUNK_SIDE]
    }
}

/// Along one axis, returns the chunks that hold `coordinate - 1` and `coordinate + 1`, and the
/// offset of `coordinate - 1` within its chunk. It never adds 1 to `coordinate` or subtracts 1 from
/// it, since that could overflow.
#[inline]
fn locate_neighbors(coordinate: i64) -> ([i64; 2], usize) {
    let chunk = coordinate >> CHUNK_SIDE.ilog2();
    let offset = coordinate as usize % CHUNK_SIDE;
    let before = chunk - i64::from(offset == 0);
    let after = chunk + i64::from(offset == CHUNK_SIDE - 1);
    ([before, after], (offset + CHUNK_SIDE - 1) % CHUNK_SIDE)
}

impl NeighborhoodMap {
    /// Returns the neighborhoods of `cell` and of its eight neighbors, and adds any chunks that
    /// they need.
    #[inline(always)]
    pub(super) fn around(
        &mut self,
        cell: Point,
        budget: &mut StepBudget,
    ) -> Result<NearbyCells<'_>> {
        let ([west, east], column) = locate_neighbors(cell.x);
        let ([north, south], row) = locate_neighbors(cell.y);
        let corner_chunks = [
            [self.chunk_at((west, north), budget)?, self.chunk_at((east, north), budget)?],
            [self.chunk_at((west, south), budget)?, self.chunk_at((east, south), budget)?],
        ];
        Ok(NearbyCells { chunks: &mut self.chunks, corner_chunks, northwest: (column, row) })
    }

    /// Returns the index of the chunk at `position`, and adds an empty chunk if there is none.
    #[inline(always)]
    fn chunk_at(&mut self, position: ChunkPosition, budget: &mut StepBudget) -> Result<usize> {
        match *self.cache_slot(position) {
            Some((cached, chunk)) if cached == position => Ok(chunk),
            _ => self.find_or_add(position, budget),
        }
    }

    #[inline]
    fn cache_slot(&mut self, (x, y): ChunkPosition) -> &mut Option<(ChunkPosition, usize)> {
        &mut self.cache[y as usize % CACHE_SIDE][x as usize % CACHE_SIDE]
    }

    /// The slow path of [`chunk_at`](Self::chunk_at), for a chunk that is not in the cache.
    #[inline(never)]
    fn find_or_add(&mut self, position: ChunkPosition, budget: &mut StepBudget) -> Result<usize> {
        budget.spend(CHUNK_WORK)?;
        let chunk = match self.index.get(&position) {
            Some(&chunk) => chunk,
            None => self.add(position, budget)?,
        };
        *self.cache_slot(position) = Some((position, chunk));
        Ok(chunk)
    }

    /// Adds an empty chunk at `position`, and returns its index.
    fn add(&mut self, position: ChunkPosition, budget: &mut StepBudget) -> Result<usize> {
        if self.chunks.len() == self.chunks.capacity() {
            budget.reserve_to_double(size_of_val(&*self.chunks))?;
            self.chunks.try_reserve(1).map_err(out_of_memory)?;
        }
        if self.index.len() == self.index.capacity() {
            budget.reserve_to_double(self.index.allocation_size())?;
            self.index.try_reserve(1).map_err(out_of_memory)?;
        }
        self.index.insert(position, self.chunks.len());
        self.chunks.push(Chunk { position, rows: Default::default() });
        Ok(self.chunks.len() - 1)
    }

    /// Returns the cells whose neighborhoods pass `test`, which must be false for an empty one.
    pub(super) fn cells_where(
        &self,
        test: impl Fn(Neighborhood) -> bool,
    ) -> impl Iterator<Item = WidePoint> {
        self.chunks.iter().flat_map(move |Chunk { position: (chunk_x, chunk_y), rows }| {
            // The results are gathered as a bit for each cell, to avoid an unpredictable branch.
            let mut passed = 0u64;
            for (y, row) in rows.iter().enumerate().filter(|(_, row)| **row != [0; CHUNK_SIDE]) {
                for (x, &neighborhood) in row.iter().enumerate() {
                    passed |= u64::from(test(neighborhood)) << (CHUNK_SIDE * y + x);
                }
            }
            let coordinate = |chunk: i64, offset: u32| {
                i128::from(chunk) * CHUNK_SIDE as i128 + i128::from(offset)
            };
            crate::base::set_bit_indexes(passed).map(move |bit| {
                let (x, y) = (bit % CHUNK_SIDE as u32, bit / CHUNK_SIDE as u32);
                (coordinate(*chunk_x, x), coordinate(*chunk_y, y))
            })
        })
    }

    /// Empties the map, but keeps its memory.
    pub(super) fn clear(&mut self) {
        self.chunks.clear();
        self.cache = Default::default();
        self.index.clear();
    }

    /// Returns the number of chunks that the map can hold without growing.
    pub(super) fn chunk_capacity(&self) -> usize {
        self.chunks.capacity()
    }

    /// Returns the bytes that the map has allocated.
    pub(super) fn memory(&self) -> usize {
        self.chunks.capacity() * size_of::<Chunk>() + self.index.allocation_size()
    }
}
