//! The edges of a bounded grid.
//!
//! The cells jump while none can reach an edge, and otherwise take one generation at a time. For that
//! generation, each cell across a join is copied to a *ghost* cell just outside the grid.

use super::leaf::Leaf;
use super::store::{Root, Store};
use crate::base::{Bounds, Error, ErrorKind, HashMap, Meter, Rect, Result, Work, ones};
use crate::pattern::states::NO_STATES;
use crate::pattern::tree::{self, Block, Blocks};
use crate::rule::{Grid, Topology};

/// The cost of writing one block.
const WRITE_WORK: Work = 400;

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

impl<T: Leaf> Store<T> {
    /// Returns `root`, whose bounds are `cells`, with a ghost for each cell across a join.
    pub(super) fn with_ghosts(
        &mut self,
        mut root: Root,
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
        if grid.topology == Topology::Plane {
            return Ok(root);
        }
        let mut ghosts = HashMap::default();
        for mut place in self.blocks_along(root, borders(grid, 0, 0), meter)? {
            self.charge_for_block(ghosts.allocation_size(), meter)?;
            let states = self.read(root, place);
            for state in ones(place.bits).map(|bit| states[bit as usize]) {
                for image in place.pop().into_iter().flat_map(|cell| grid.images(cell)) {
                    let Block { x, y, bits } = Block::of(image);
                    let (cells, states) = ghosts.entry((x, y)).or_insert((0, NO_STATES));
                    *cells |= bits;
                    states[bits.trailing_zeros() as usize] = state;
                }
            }
        }
        for (&(x, y), &(bits, ref states)) in &ghosts {
            self.charge_for_block(ghosts.allocation_size(), meter)?;
            root = self.write(root, Block { x, y, bits }, states)?;
        }
        Ok(root)
    }

    /// Returns `root` without its ghosts, and without the cells that were born outside the grid.
    pub(super) fn without_ghosts(
        &mut self,
        mut root: Root,
        grid: &Grid,
        meter: &mut Meter<'_>,
    ) -> Result<Root> {
        let outside = self.blocks_along(root, borders(grid, 1, 2), meter)?;
        for &place in &outside {
            self.charge_for_block(size_of_val(&*outside), meter)?;
            root = self.write(root, place, &NO_STATES)?;
        }
        Ok(root)
    }

    /// Lists each block once, with its cells that are within the `borders` and not in state 0.
    fn blocks_along(
        &self,
        root: Root,
        borders: Vec<Rect>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Block>> {
        let (cells, mut blocks) = (self.state_view(root), Vec::new());
        for block in borders.into_iter().flat_map(|border| Blocks::new(&cells, border)) {
            self.charge_for_block(size_of_val(&*blocks), meter)?;
            blocks.push(block);
        }
        tree::merge_blocks(&mut blocks);
        Ok(blocks)
    }

    /// An edge may have far more blocks than the tree has squares, so each one counts. `listed` is the bytes of
    /// the list of them.
    fn charge_for_block(&self, listed: usize, meter: &mut Meter<'_>) -> Result<()> {
        meter.spend(WRITE_WORK)?;
        meter.need_room_for(self.bytes(1) + 3 * listed as u64)
    }
}
