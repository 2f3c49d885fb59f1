//! Moving cells into the tiles and out of them.

use super::atlas::Atlas;
use super::awake::Awake;
use super::escaped::EscapedShips;
use super::rhythm::Rhythm;
use super::tile::{BLOCKS, MARGIN, TileId, TilePlace, VOID};
use super::{Threads, Tiles};
use crate::base::{Error, Limits, Meter, Rect, Result, Work};
use crate::engine::kernel::Program;
use crate::engine::novelty::Novelty;
use crate::pattern::Pattern;
use crate::pattern::tree::{Block, BlockWriter, Tree};

/// The cost of placing one block.
const BLOCK_WORK: Work = 15;

/// Too few tiles to be worth sweeping.
const FEW_TILES: usize = 512;

impl Tiles {
    pub(crate) fn load(
        pattern: &Pattern,
        limits: &Limits,
        threads: &Threads,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        pattern.bounds().map(|bounds| bounds.to_rect()).transpose()?;
        pattern.expandable_population(limits)?;
        let mut atlas = Atlas::new(*pattern.rule().grid())?;
        let (mut last_place, mut id) = (None, VOID);
        pattern.tree().try_for_each_block(&mut |block| {
            meter.spend(BLOCK_WORK)?;
            let (place, column, row) = TilePlace::of_block(&block);
            if last_place.replace(place) != Some(place) {
                meter.need_room_for(Self::room_for(atlas.len() as u64))?;
                id = atlas.find_or_make(place)?;
            }
            atlas.now.tile_mut(id).add_block(column, row, block.bits);
            Ok::<_, Error>(())
        })?;
        let mut tiles = Self {
            atlas,
            program: Program::compile(pattern.rule().require_two_states("this engine")?.steps()),
            isa: crate::engine::instruction_set()?,
            threads: threads.clone(),
            stride: MARGIN,
            recent_goals: [0; 2],
            sleepless_steps: 0,
            awake: Awake::default(),
            unlinked: Vec::new(),
            edited: Vec::new(),
            sweep_at: 0,
            escaped: EscapedShips::default(),
            novelty: Novelty::new(),
            rhythm: Rhythm::default(),
            visiting: Vec::new(),
            findings: Vec::new(),
        };
        tiles.start_afresh();
        Ok(tiles)
    }

    /// Treats every cell of a new atlas as just set.
    fn start_afresh(&mut self) {
        (self.awake, self.rhythm) = Default::default();
        self.atlas.now.count(self.isa);
        self.distrust_the_past();
        self.awake.cover(self.atlas.len());
        self.unlinked.clear();
        self.edited.clear();
        self.findings.clear();
        self.note_every_cell();
        self.sweep_at = 2 * self.atlas.len() + FEW_TILES;
    }

    /// Notes the older cells too: if they come back, that is no change and would wake no one.
    pub(super) fn note_every_cell(&mut self) {
        for id in self.atlas.ids() {
            let phases = self.atlas.past.iter().chain([&self.atlas.now]);
            let seen_from = phases.fold(0, |all, phase| all | phase[id as usize].seen_from());
            if seen_from != 0 {
                self.note_edit(id, seen_from);
            }
        }
    }

    /// Drops the empty tiles that ships leave behind them, if they are many.
    pub(super) fn sweep(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        self.atlas.now.count(self.isa);
        let occupied = self.occupied_within(Rect::ALL);
        meter.spend(self.atlas.len() as Work * BLOCK_WORK)?;
        if 4 * occupied.len() > 3 * self.atlas.len() {
            self.sweep_at = self.atlas.len() * 3 / 2;
            return Ok(());
        }
        let mut atlas = Atlas::new(self.atlas.grid)?;
        for (place, old) in occupied {
            let id = atlas.find_or_make(place)?;
            *atlas.now.tile_mut(id) = self.atlas.now[old as usize];
        }
        self.atlas = atlas;
        self.start_afresh();
        // Lone objects each bring up to three empty neighbors straight back.
        self.sweep_at *= 2;
        Ok(())
    }

    /// The tiles that have a cell and overlap `rect`, in reading order.
    fn occupied_within(&self, rect: Rect) -> Vec<(TilePlace, TileId)> {
        let mut tiles = Vec::new();
        self.for_each_occupied(rect, |place, id| tiles.push((place, id)));
        tiles.sort_unstable();
        tiles
    }

    pub(super) fn snapshot(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<Tree> {
        let tiles = self.occupied_within(within.unwrap_or(Rect::ALL));
        let mut writer = BlockWriter::new(&meter.snapshot_allowance());
        for band in tiles.chunk_by(|a, b| a.0.y == b.0.y) {
            for row in 0..BLOCKS {
                for &(place, id) in band {
                    // Most of a tile with one small object is empty, and this is far quicker than cutting out its
                    // blocks.
                    if self.atlas.now[id as usize].rows().as_chunks().0[row] == [0; 8] {
                        continue;
                    }
                    for column in 0..BLOCKS {
                        let (x, y) = (
                            place.x * BLOCKS as i64 + column as i64,
                            place.y * BLOCKS as i64 + row as i64,
                        );
                        let block =
                            Block { x, y, bits: self.atlas.now[id as usize].block(column, row) };
                        writer.push(within.map_or(block, |rect| block.clipped(rect)))?;
                    }
                }
            }
        }
        let mut away =
            self.escaped.cells().filter(|&cell| within.is_none_or(|rect| rect.contains(cell)));
        away.try_for_each(|cell| writer.push_cell(cell))?;
        writer.finish()
    }
}
