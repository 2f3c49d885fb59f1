//! Converts between a pattern's quadtree and the tile engine's tiles, and rebuilds the tiles
//! without the empty ones.
//!
//! Cells are transferred in blocks of 8x8. The [parent module](super) explains tiles, buffers and
//! sleeping.

use super::awake::AwakeBands;
use super::escaped::EscapedShips;
use super::periods::PeriodDetector;
use super::tile::{BLOCKS_PER_SIDE, MARGIN, NO_TILE, TileId, TilePosition};
use super::tile_map::TileMap;
use super::{Threads, Tiles};
use crate::base::{Error, Limits, Meter, Rect, Result, Work};
use crate::engine::kernel::Program;
use crate::engine::novelty::NoveltyEstimator;
use crate::pattern::Pattern;
use crate::pattern::tree::{Block, BlockWriter, Tree};

/// The work of copying one block into a tile.
const BLOCK_WORK: Work = 15;

/// Empty tiles are dropped when the number of tiles reaches the *cleanup threshold*. This many are
/// added to that threshold, to spare small patterns from cleanups.
const MIN_CLEANUP_TILES: usize = 512;

impl Tiles {
    /// Creates the engine with the cells and the rule of `pattern`.
    ///
    /// # Errors
    /// Fails if a cell is outside the range of `i64`, the pattern exceeds `limits`, the rule is not
    /// a two-state rule, or the budget runs out.
    pub(crate) fn load(
        pattern: &Pattern,
        limits: &Limits,
        threads: &Threads,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        // These two lines discard their values. They fail if the pattern does not fit in `i64` or
        // exceeds the limits.
        pattern.bounds().map(|bounds| bounds.to_rect()).transpose()?;
        pattern.population_within_limit(limits)?;
        let mut tile_map = TileMap::new(*pattern.rule().grid())?;
        let mut last_position = None;
        let mut id = NO_TILE;
        pattern.tree().try_for_each_block(&mut |block| {
            meter.spend(BLOCK_WORK)?;
            let (position, column, row) = TilePosition::of_block(&block);
            if last_position.replace(position) != Some(position) {
                meter.require_memory(Self::memory_for(tile_map.len() as u64))?;
                id = tile_map.find_or_create(position)?;
            }
            tile_map.current.tile_mut(id).add_block(column, row, block.bits);
            Ok::<_, Error>(())
        })?;
        let mut tiles = Self {
            tile_map,
            program: Program::compile(
                pattern.rule().require_two_states("this engine")?.step_tables(),
            ),
            isa: crate::engine::instruction_set()?,
            threads: threads.clone(),
            stride: MARGIN,
            recent_short_calls: [0; 2],
            full_passes_left: 0,
            awake: AwakeBands::default(),
            neighbor_requests: Vec::new(),
            edited: Vec::new(),
            cleanup_threshold: 0,
            escaped: EscapedShips::default(),
            novelty: NoveltyEstimator::new(),
            period_detector: PeriodDetector::default(),
            visiting: Vec::new(),
            outputs: Vec::new(),
        };
        tiles.reset_for_new_map();
        Ok(tiles)
    }

    /// Resets the engine's state for a newly built tile map, as if every live cell had just been
    /// set.
    fn reset_for_new_map(&mut self) {
        self.awake = AwakeBands::default();
        self.period_detector = PeriodDetector::default();
        self.tile_map.current.recount(self.isa);
        self.force_full_passes();
        self.awake.resize_for(self.tile_map.len());
        self.neighbor_requests.clear();
        self.edited.clear();
        self.outputs.clear();
        self.record_all_cells_as_edits();
        self.cleanup_threshold = 2 * self.tile_map.len() + MIN_CLEANUP_TILES;
    }

    /// Records every live cell as an edit, so that all tiles near it are created and woken.
    ///
    /// This includes the cells of the older buffers. If a pass recomputes such a cell, it detects
    /// no change, and so would not create the neighboring tiles itself.
    pub(super) fn record_all_cells_as_edits(&mut self) {
        for id in self.tile_map.ids() {
            let buffers = self.tile_map.past.iter().chain([&self.tile_map.current]);
            let affected_tiles =
                buffers.fold(0, |all, buffer| all | buffer[id as usize].affected_tiles());
            if affected_tiles != 0 {
                self.record_edit(id, affected_tiles);
            }
        }
    }

    /// Rebuilds the tile map without its empty tiles, such as those that ships leave behind. If
    /// less than a quarter of the tiles are empty, only raises the cleanup threshold.
    pub(super) fn drop_empty_tiles(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        self.tile_map.current.recount(self.isa);
        let occupied = self.occupied_within(Rect::ALL);
        meter.spend(self.tile_map.len() as Work * BLOCK_WORK)?;
        if 4 * occupied.len() > 3 * self.tile_map.len() {
            self.cleanup_threshold = self.tile_map.len() * 3 / 2;
            return Ok(());
        }
        let mut tile_map = TileMap::new(self.tile_map.grid)?;
        for (position, old_id) in occupied {
            let id = tile_map.find_or_create(position)?;
            *tile_map.current.tile_mut(id) = self.tile_map.current[old_id as usize];
        }
        self.tile_map = tile_map;
        self.reset_for_new_map();
        // Each isolated object immediately recreates up to three empty neighboring tiles, so raise
        // the threshold to allow for them.
        self.cleanup_threshold *= 2;
        Ok(())
    }

    /// Returns the tiles that have a live cell and overlap `rect`, in reading order.
    fn occupied_within(&self, rect: Rect) -> Vec<(TilePosition, TileId)> {
        let mut tiles = Vec::new();
        self.for_each_occupied(rect, |position, id| tiles.push((position, id)));
        tiles.sort_unstable();
        tiles
    }

    /// Returns a quadtree of all live cells, or of only those `within` a rectangle. It includes the
    /// escaped ships, which the engine has taken out of the tiles and tracks by their velocity.
    pub(super) fn snapshot(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<Tree> {
        let tiles = self.occupied_within(within.unwrap_or(Rect::ALL));
        let mut writer = BlockWriter::new(&meter.snapshot_allowance());
        // Write the blocks in reading order: each row of blocks runs across a whole row of tiles.
        for tile_row in tiles.chunk_by(|(a, _), (b, _)| a.y == b.y) {
            for row in 0..BLOCKS_PER_SIDE {
                for &(position, id) in tile_row {
                    let tile = &self.tile_map.current[id as usize];
                    // Skip an empty row of blocks. Most rows are empty in a tile with one small
                    // object, and this test is far quicker than extracting the blocks.
                    if tile.rows().as_chunks().0[row] == [0; 8] {
                        continue;
                    }
                    for column in 0..BLOCKS_PER_SIDE {
                        let x = position.x * BLOCKS_PER_SIDE as i64 + column as i64;
                        let y = position.y * BLOCKS_PER_SIDE as i64 + row as i64;
                        let block = Block { x, y, bits: tile.block(column, row) };
                        writer.push(within.map_or(block, |rect| block.clipped(rect)))?;
                    }
                }
            }
        }
        for cell in self.escaped.cells() {
            if within.is_none_or(|rect| rect.contains(cell)) {
                writer.push_cell(cell)?;
            }
        }
        writer.finish()
    }
}
