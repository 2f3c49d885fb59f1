//! The edges of a bounded grid.
//!
//! The cells jump while none can reach an edge, and otherwise take one generation at a time. For that
//! generation, each live cell across a join is copied to a *ghost* cell just outside the grid.

use super::cells::View;
use super::leaf::Leaf;
use super::store::{Root, Store};
use crate::base::{Bounds, Error, ErrorKind, Meter, Rect, Result, Work};
use crate::pattern::tree::{self, Block, Blocks};
use crate::rule::{Grid, Topology};

/// The cost of flipping one block.
const TOGGLE_WORK: Work = 400;

/// The lines from `near` to `far` cells outside each edge, where 0 is the edge itself.
fn borders(grid: &Grid, near: i64, far: i64) -> Vec<Rect> {
    let rect = grid.rect();
    let outer = rect.grown(far.unsigned_abs());
    let (left, top, right, bottom) = (outer.left(), outer.top(), outer.right(), outer.bottom());
    let mut borders = Vec::new();
    if grid.width != 0 {
        borders.push(Rect::from_corners((left, top), (rect.left() - near, bottom)));
        borders.push(Rect::from_corners((rect.right() + near, top), (right, bottom)));
    }
    if grid.height != 0 {
        borders.push(Rect::from_corners((left, top), (right, rect.top() - near)));
        borders.push(Rect::from_corners((left, rect.bottom() + near), (right, bottom)));
    }
    borders
}

impl Store<Leaf> {
    /// Returns `root`, whose bounds are `cells`, with a live ghost for each live cell across a join.
    pub(super) fn with_ghosts(
        &mut self,
        root: Root,
        cells: &Bounds,
        grid: &Grid,
        meter: &mut Meter<'_>,
    ) -> Result<Root> {
        let interior =
            Rect::from_corners((i64::MIN + 2, i64::MIN + 2), (i64::MAX - 2, i64::MAX - 2));
        if !cells.is_within(interior) {
            let cause = "a pattern that touches the edge of a strip cannot be followed past the range of i64";
            return Err(Error::new(ErrorKind::OutOfRange, cause));
        }
        let mut ghosts = Vec::new();
        if grid.topology != Topology::Plane {
            for mut block in self.blocks_along(root, borders(grid, 0, 0), meter)? {
                self.charge_for_block(&ghosts, meter)?;
                let cells = std::iter::from_fn(|| block.pop());
                ghosts.extend(cells.flat_map(|cell| grid.images(cell)).map(Block::of));
            }
        }
        self.toggle_all(root, ghosts, meter)
    }

    /// Returns `root` without its ghosts, and without the cells that were born outside the grid.
    pub(super) fn without_ghosts(
        &mut self,
        root: Root,
        grid: &Grid,
        meter: &mut Meter<'_>,
    ) -> Result<Root> {
        let outside = self.blocks_along(root, borders(grid, 1, 2), meter)?;
        self.toggle_all(root, outside, meter)
    }

    fn blocks_along(
        &self,
        root: Root,
        borders: Vec<Rect>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Block>> {
        let (cells, mut blocks) = (View { store: self, root }, Vec::new());
        for block in borders.into_iter().flat_map(|border| Blocks::new(&cells, border)) {
            self.charge_for_block(&blocks, meter)?;
            blocks.push(block);
        }
        Ok(blocks)
    }

    /// An edge may have far more blocks than the tree has squares, so each one counts.
    fn charge_for_block(&self, list: &[Block], meter: &mut Meter<'_>) -> Result<()> {
        meter.spend(TOGGLE_WORK)?;
        meter.need_room_for(self.bytes(1) + 3 * size_of_val(list) as u64)
    }

    /// Flips each cell of `blocks` in the first layer once, however often it is listed.
    fn toggle_all(
        &mut self,
        mut root: Root,
        mut blocks: Vec<Block>,
        meter: &mut Meter<'_>,
    ) -> Result<Root> {
        tree::merge_blocks(&mut blocks);
        for &block in &blocks {
            self.charge_for_block(&blocks, meter)?;
            root = self.toggle(root, 0, block)?;
        }
        Ok(root)
    }
}
