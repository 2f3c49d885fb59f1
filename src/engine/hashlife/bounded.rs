//! HashLife on a bounded grid.
//!
//! HashLife itself knows only the infinite plane. So the engine makes long jumps only while no cell
//! can reach an edge of the grid, and otherwise advances one generation at a time. Before such a
//! generation, each cell on a joined edge (as on a torus) is copied to a *ghost* cell just outside
//! the edge that it is joined to. After the generation, all cells outside the grid are removed.

use super::leaf::Leaf;
use super::store::{Root, Store};
use crate::base::{Bounds, Error, ErrorKind, HashMap, Meter, Rect, Result, Work, set_bit_indexes};
use crate::pattern::states::NO_STATES;
use crate::pattern::tree::{self, Block, ClippedBlocks, EMPTY, Quadtree};
use crate::rule::{Grid, Topology};

/// The cost of writing one [`Block`] of 8x8 cells.
const WRITE_WORK: Work = 400;

/// Returns a rectangle along each edge of the grid. It covers the lines of cells from `near` to
/// `far` cells outside that edge, where distance 0 is the grid's own outermost line. A grid whose
/// width or height is 0 has no edges in that direction.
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
    /// Returns `root` with a ghost for each cell on a joined edge. `bounds` is the bounding box of
    /// its live cells.
    pub(super) fn with_ghosts(
        &mut self,
        mut root: Root,
        bounds: &Bounds,
        grid: &Grid,
        meter: &mut Meter<'_>,
    ) -> Result<Root> {
        // Cells along the edges are addressed with `i64` coordinates, and new ones may appear up to
        // two lines beyond `bounds`. Only a strip (a grid that is infinite in one direction) lets
        // cells go that far.
        let addressable =
            Rect::from_corners((i64::MIN + 2, i64::MIN + 2), (i64::MAX - 2, i64::MAX - 2));
        if !bounds.is_within(addressable) {
            let cause = "a pattern that touches the edge of a strip cannot be advanced beyond the \
                         range of i64";
            return Err(Error::new(ErrorKind::OutOfRange, cause));
        }
        // `Topology::Plane` is a rectangle with walls, so none of its edges are joined.
        if grid.topology == Topology::Plane {
            return Ok(root);
        }
        // Maps the coordinates of a block to a bit for each ghost in it, and the ghosts' states.
        let mut ghosts = HashMap::default();
        let outermost_lines = borders(grid, 0, 0);
        // The root's markings (the extra states of History rules) need no ghosts, since they do not
        // affect their neighbors. They may also cover far more of the edge than the live cells do.
        let along_edges =
            self.blocks_along(Root { markings: [EMPTY; 2], ..root }, outermost_lines, meter)?;
        for mut block in along_edges {
            self.charge_for_block(ghosts.allocation_size(), meter)?;
            let states = self.read(root, block);
            for state in set_bit_indexes(block.bits).map(|bit| states[bit as usize]) {
                // `pop` returns the cells in the same order as `set_bit_indexes` returns their
                // bits, so it cannot run out first.
                let Some(cell) = block.pop() else { break };
                for ghost in grid.images(cell) {
                    let Block { x, y, bits } = Block::of(ghost);
                    let (ghost_bits, ghost_states) = ghosts.entry((x, y)).or_insert((0, NO_STATES));
                    *ghost_bits |= bits;
                    ghost_states[bits.trailing_zeros() as usize] = state;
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
        // Ghosts are one line outside the grid, and cells can be born one line beyond them.
        let outside = self.blocks_along(root, borders(grid, 1, 2), meter)?;
        for &block in &outside {
            self.charge_for_block(size_of_val(&*outside), meter)?;
            root = self.write(root, block, &NO_STATES)?;
        }
        Ok(root)
    }

    /// Returns each 8x8 block that has occupied cells within `borders`, once, with the bits of
    /// those cells. An occupied cell is one that is not in state 0.
    fn blocks_along(
        &self,
        root: Root,
        borders: Vec<Rect>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Block>> {
        // The view of live cells is quicker, and is complete if there are no markings.
        match T::live_cells(self, root).filter(|_| root.markings == [EMPTY; 2]) {
            Some(cells) => self.list_blocks(&cells, borders, meter),
            None => self.list_blocks(&self.state_view(root), borders, meter),
        }
    }

    /// Does the work of [`blocks_along`](Self::blocks_along) on either kind of view.
    fn list_blocks(
        &self,
        cells: &impl Quadtree,
        borders: Vec<Rect>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        for block in borders.into_iter().flat_map(|border| ClippedBlocks::new(cells, border)) {
            self.charge_for_block(size_of_val(&*blocks), meter)?;
            blocks.push(block);
        }
        tree::merge_blocks(&mut blocks);
        Ok(blocks)
    }

    /// Charges one block to the meter, and checks the memory cap. An edge may have far more blocks
    /// than the tree has nodes, so the blocks must be counted too. `list_bytes` is the size of the
    /// caller's list of blocks. It counts three times, since it may be about to be copied to a list
    /// of twice the size.
    fn charge_for_block(&self, list_bytes: usize, meter: &mut Meter<'_>) -> Result<()> {
        meter.spend(WRITE_WORK)?;
        meter.require_memory(self.bytes_after_adding(1) + 3 * list_bytes as u64)
    }
}
