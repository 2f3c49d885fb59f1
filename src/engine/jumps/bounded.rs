//! On a bounded grid, the cells jump while none can reach an edge, and otherwise take one
//! generation at a time, with ghosts around the grid for the cells across each join.

use super::Jumper;
use super::cells::View;
use crate::budget::{Meter, Work};
use crate::count::{Coordinate, Count};
use crate::engine::store::Root;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Bounds, Rect};
use crate::rule::{Grid, Topology};
use crate::tree::{self, Block, Blocks};

/// The cost of flipping one block.
const TOGGLE_WORK: Work = 400;

/// The fewest dead lines between `cells` and an edge of the grid.
pub(super) fn clearance(grid: &Grid, cells: &Bounds) -> Count {
    let rect = grid.rect();
    let across = [&cells.x - &rect.left().into(), Coordinate::from(rect.right()) - cells.right()];
    let down = [&cells.y - &rect.top().into(), Coordinate::from(rect.bottom()) - cells.bottom()];
    let gaps =
        [(grid.width, across), (grid.height, down)].into_iter().filter(|(side, _)| *side != 0);
    Count(gaps.flat_map(|(_, gaps)| gaps).min().unwrap_or_default().0.into_parts().1)
}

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

impl Jumper {
    /// The root with a live ghost outside the grid for each live cell across a join.
    pub(super) fn with_ghosts(&mut self, cells: &Bounds, meter: &mut Meter<'_>) -> Result<Root> {
        let interior =
            Rect::from_corners((i64::MIN + 2, i64::MIN + 2), (i64::MAX - 2, i64::MAX - 2));
        if !cells.is_within(interior) {
            let cause = "a pattern that touches the edge of a strip cannot be followed past the range of i64";
            return Err(Error::new(ErrorKind::OutOfRange, cause));
        }
        let (mut ghosts, joined) = (Vec::new(), self.grid.topology != Topology::Plane);
        for mut block in if joined {
            self.blocks_along(self.root, borders(&self.grid, 0, 0), meter)?
        } else {
            Vec::new()
        } {
            self.charge_for_block(&ghosts, meter)?;
            let cells = std::iter::from_fn(|| block.pop());
            ghosts.extend(cells.flat_map(|cell| self.grid.images(cell)).map(Block::of));
        }
        self.toggle_all(self.root, ghosts, meter)
    }

    /// `root` less its ghosts, and whatever was born outside the grid.
    pub(super) fn without_ghosts(&mut self, root: Root, meter: &mut Meter<'_>) -> Result<Root> {
        let outside = self.blocks_along(root, borders(&self.grid, 1, 2), meter)?;
        self.toggle_all(root, outside, meter)
    }

    fn blocks_along(
        &self,
        root: Root,
        borders: Vec<Rect>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Block>> {
        let (cells, mut blocks) = (View { store: &self.store, root }, Vec::new());
        for block in borders.into_iter().flat_map(|border| Blocks::new(&cells, border)) {
            self.charge_for_block(&blocks, meter)?;
            blocks.push(block);
        }
        Ok(blocks)
    }

    /// An edge may have far more blocks than the tree has squares, so each one counts.
    fn charge_for_block(&self, list: &[Block], meter: &mut Meter<'_>) -> Result<()> {
        meter.spend(TOGGLE_WORK)?;
        meter.need_room_for(self.store.bytes(1) + 3 * size_of_val(list) as u64)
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
            root = self.store.toggle(root, 0, block)?;
        }
        Ok(root)
    }
}
