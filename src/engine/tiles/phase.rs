//! Every tile's cells at one step, and their number.

use std::ops::Deref;

use super::tile::{Tile, TileId};
use crate::base::{Result, ones};
use crate::engine::kernel::{Isa, Job, Lanes};
use crate::engine::slab::Slab;

pub(super) struct Phase {
    tiles: Slab<Tile>,
    /// The cells of each tile and of all, when last counted. That is once in a call, not in each step.
    counts: Slab<u16>,
    population: u64,
    /// A bit for each tile that may have changed since.
    uncounted: Slab<u64>,
    /// Tiles that were edited, whose cells are thus no successor of the phase before. They cannot sleep
    /// through the step that writes over this phase.
    pub(super) edited: Vec<TileId>,
}

impl Phase {
    /// What one tile takes.
    pub(super) const TILE_BYTES: u64 = size_of::<Tile>() as u64 + size_of::<u16>() as u64 + 1;

    pub(super) fn empty(tiles: usize) -> Result<Box<Self>> {
        Ok(Box::new(Self {
            tiles: Slab::zeroed(tiles)?,
            counts: Slab::zeroed(tiles)?,
            population: 0,
            uncounted: Slab::zeroed(tiles.div_ceil(64))?,
            edited: Vec::new(),
        }))
    }

    /// Makes sure that the next [`add_tile`](Self::add_tile) does not fail.
    pub(super) fn reserve_tile(&mut self) -> Result<()> {
        self.tiles.reserve(1)?;
        self.counts.reserve(1)?;
        self.uncounted.reserve(1)
    }

    pub(super) fn add_tile(&mut self) -> Result<()> {
        self.tiles.push(Tile::default())?;
        self.counts.push(0)?;
        self.uncounted.lengthen(self.tiles.len().div_ceil(64))
    }

    /// A bit for each tile that must be counted again.
    pub(super) fn uncounted_mut(&mut self) -> &mut [u64] {
        &mut self.uncounted
    }

    /// All the tiles, for a caller who will change only those that are [uncounted](Self::uncounted_mut).
    pub(super) fn tiles_mut(&mut self) -> &mut [Tile] {
        &mut self.tiles
    }

    pub(super) fn tile_mut(&mut self, id: TileId) -> &mut Tile {
        self.uncounted[id as usize / 64] |= 1 << (id % 64);
        &mut self.tiles[id as usize]
    }

    /// Flips one cell, and keeps the count.
    pub(super) fn toggle(&mut self, id: TileId, bit: u32, row: usize) {
        let word = &mut self.tiles[id as usize].rows_mut()[row];
        *word ^= 1 << bit;
        let change = if *word >> bit & 1 == 1 { 1 } else { -1 };
        // A count that is out of date may go below zero, and the total with it.
        let count = &mut self.counts[id as usize];
        let before = std::mem::replace(count, count.wrapping_add_signed(change));
        self.population = self.population + u64::from(*count) - u64::from(before);
    }

    /// Brings the population up to date.
    pub(super) fn count(&mut self, isa: Isa) {
        isa.run(Recount(self));
    }

    /// Whether a tile had any cells when they were last counted.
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

impl Deref for Phase {
    type Target = [Tile];

    #[inline]
    fn deref(&self) -> &[Tile] {
        &self.tiles
    }
}

/// A job for the sake of the CPU's instructions for counting.
struct Recount<'a>(&'a mut Phase);

impl Job for Recount<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Phase { tiles, counts, population, uncounted, .. } = self.0;
        for (first, ids) in (0..).step_by(64).zip(uncounted.iter_mut()) {
            for bit in ones(std::mem::take(ids)) {
                let (id, count) = (first + bit as usize, tiles[first + bit as usize].population());
                *population += u64::from(count);
                *population -= u64::from(std::mem::replace(&mut counts[id], count as u16));
            }
        }
    }
}
