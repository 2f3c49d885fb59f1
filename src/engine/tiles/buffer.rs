//! One buffer of the tile engine's ring: the cells of every tile at one generation, and their
//! population.
//!
//! The [parent module](super) explains the ring of buffers, the passes that write to it, and which
//! tiles are *awake* (not skipped) in a pass.

use std::ops::Deref;

use super::tile::{TileCells, TileId};
use crate::base::{Result, set_bit_indexes};
use crate::engine::kernel::{Isa, KernelJob, Lanes};
use crate::engine::slab::Slab;

/// The cells of every tile at one generation, indexed by [`TileId`].
pub(super) struct CellBuffer {
    tiles: Slab<TileCells>,
    /// Each tile's population when it was last counted. Tiles are counted once per call to the
    /// engine, not after each pass.
    counts: Slab<u16>,
    /// The sum of `counts`.
    population: u64,
    /// One bit for each tile, set if the tile may have changed since it was counted.
    uncounted: Slab<u64>,
    /// The tiles that were edited in this buffer. Their cells do not follow from the previous
    /// buffer, so they must be awake in the pass that overwrites this one.
    pub(super) edited: Vec<TileId>,
}

impl CellBuffer {
    /// The bytes that one tile takes in a buffer: its cells, its count, and its bit in `uncounted`,
    /// rounded up to a byte.
    pub(super) const TILE_BYTES: u64 = size_of::<TileCells>() as u64 + size_of::<u16>() as u64 + 1;

    /// Returns a buffer of `tiles` empty tiles.
    pub(super) fn empty(tiles: usize) -> Result<Box<Self>> {
        Ok(Box::new(Self {
            tiles: Slab::zeroed(tiles)?,
            counts: Slab::zeroed(tiles)?,
            population: 0,
            uncounted: Slab::zeroed(tiles.div_ceil(64))?,
            edited: Vec::new(),
        }))
    }

    /// Reserves memory, so that the next [`add_tile`](Self::add_tile) cannot fail.
    pub(super) fn reserve_tile(&mut self) -> Result<()> {
        self.tiles.reserve(1)?;
        self.counts.reserve(1)?;
        self.uncounted.reserve(1)
    }

    /// Appends an empty tile.
    pub(super) fn add_tile(&mut self) -> Result<()> {
        self.tiles.push(TileCells::default())?;
        self.counts.push(0)?;
        self.uncounted.lengthen(self.tiles.len().div_ceil(64))
    }

    /// Returns the bit set of the tiles that must be counted again.
    pub(super) fn uncounted_mut(&mut self) -> &mut [u64] {
        &mut self.uncounted
    }

    /// Returns all tiles. The caller may change only those that it has marked in
    /// [`uncounted_mut`](Self::uncounted_mut).
    pub(super) fn tiles_mut(&mut self) -> &mut [TileCells] {
        &mut self.tiles
    }

    /// Returns one tile to be changed, and marks it to be counted again.
    pub(super) fn tile_mut(&mut self, id: TileId) -> &mut TileCells {
        self.uncounted[id as usize / 64] |= 1 << (id % 64);
        &mut self.tiles[id as usize]
    }

    /// Flips the cell at `bit` of a tile's `row`, and updates the tile's count and the population.
    pub(super) fn toggle(&mut self, id: TileId, bit: u32, row: usize) {
        let word = &mut self.tiles[id as usize].rows_mut()[row];
        *word ^= 1 << bit;
        let change = if *word >> bit & 1 == 1 { 1 } else { -1 };
        // A stale count may wrap below zero. The population stays the sum of the counts, so the
        // next recount corrects both.
        let count = &mut self.counts[id as usize];
        let before = std::mem::replace(count, count.wrapping_add_signed(change));
        self.population = self.population + u64::from(*count) - u64::from(before);
    }

    /// Counts the tiles that may have changed, which brings the population up to date.
    pub(super) fn recount(&mut self, isa: Isa) {
        isa.run(Recount(self));
    }

    /// Returns whether a tile had any live cells when it was last counted.
    #[inline]
    pub(super) fn has_cells(&self, id: TileId) -> bool {
        self.counts[id as usize] != 0
    }

    #[inline]
    pub(super) fn population_of(&self, id: TileId) -> u32 {
        self.counts[id as usize].into()
    }

    pub(super) fn population(&self) -> u64 {
        self.population
    }

    pub(super) fn memory(&self) -> u64 {
        self.tiles.bytes() + self.counts.bytes() + self.uncounted.bytes()
    }
}

impl Deref for CellBuffer {
    type Target = [TileCells];

    #[inline]
    fn deref(&self) -> &[TileCells] {
        &self.tiles
    }
}

/// Recounts a buffer's changed tiles. It runs as a kernel job so that it is compiled with the CPU's
/// population count instruction.
struct Recount<'a>(&'a mut CellBuffer);

impl KernelJob for Recount<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let CellBuffer { tiles, counts, population, uncounted, .. } = self.0;
        for (first_id, word) in (0..).step_by(64).zip(uncounted.iter_mut()) {
            for bit in set_bit_indexes(std::mem::take(word)) {
                let id = first_id + bit as usize;
                let count = tiles[id].population();
                *population += u64::from(count);
                *population -= u64::from(std::mem::replace(&mut counts[id], count as u16));
            }
        }
    }
}
