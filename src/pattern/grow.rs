//! Dilation: growing every live cell of a pattern into a square.
//!
//! A small pattern with a small radius is grown one block at a time. A *block* is an 8x8 leaf of
//! the quadtree, with its position. Any other pattern is grown by taking unions with moved copies
//! of itself, which keeps the quadtree's deduplication.

use super::shift::window_leaf;
use super::tree::{Block, BlockWriter, Tree};
use super::{Pattern, SetOperation};
use crate::base::{Allowance, Coordinate, Error, Limits, Result};
use crate::rule::Topology;

/// The highest root level at which a tree is grown block by block. Such a tree has at most 2^14
/// blocks, so that is faster than moving the whole tree several times.
const MAX_BLOCKWISE_LEVEL: u32 = 10;

/// The side of a block, in cells. With a radius up to this, a block's cells reach only the adjacent
/// blocks.
const BLOCK_SIDE: u64 = 8;

impl Pattern {
    /// Returns every cell that is at most `radius` from a live cell in both x and y, in state 1.
    ///
    /// A single cell becomes a square of side 2 × `radius` + 1, whatever the rule's neighborhood.
    /// On a finite grid with walls, the result is clipped to the grid.
    ///
    /// ```
    /// let block: sparselife::Pattern = "2o$2o!".parse()?;
    /// let halo = block.grown(1)?.difference(&block)?;
    /// assert_eq!(halo.population(), 12);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a cell would cross an edge of a grid that has joined edges (such as a torus) or an
    /// infinite side, since growing does not wrap. Also if the result would exceed the default
    /// limit on nodes or depth.
    pub fn grown(&self, radius: u64) -> Result<Self> {
        let allowance = &Allowance::unmetered(&Limits::default());
        // Life serves only as a rule without a grid, so that the cells can be moved anywhere.
        let mut cells = Self::under_life(self.live.clone());
        if radius <= BLOCK_SIDE && self.live.root_level() <= MAX_BLOCKWISE_LEVEL {
            cells = Self::under_life(grown_by_blocks(&self.live, radius as usize, allowance)?);
        } else {
            for direction in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
                cells = cells.grown_toward(direction, radius, allowance)?;
            }
        }
        let grid = self.rule.grid();
        // A bounded plane is a grid with a wall at every edge.
        if grid.is_finite() && grid.topology == Topology::Plane {
            cells = cells.cropped_to(grid.rect(), allowance)?;
        }
        self.with_tree(cells.cell_tree())
    }

    /// Returns the union of copies of this pattern moved by 0 to `distance` times (`dx`, `dy`).
    /// Each round doubles the number of copies.
    fn grown_toward(
        self,
        (dx, dy): (i64, i64),
        distance: u64,
        allowance: &Allowance,
    ) -> Result<Self> {
        let mut cells = self;
        let mut covered = 0;
        while covered < distance {
            // The copies so far are at 0 to `covered`. Moving them further than `covered + 1` would
            // leave a gap.
            let steps = (covered + 1).min(distance - covered);
            let along = |unit: i64| Coordinate::from(i128::from(unit) * i128::from(steps));
            let moved = cells.moved(along(dx), along(dy), allowance)?;
            cells = cells.combined(&moved, SetOperation::Union, allowance)?;
            covered += steps;
        }
        Ok(cells)
    }
}

/// Grows each block horizontally and then vertically, into up to nine blocks. `radius` must be at
/// most [`BLOCK_SIDE`].
fn grown_by_blocks(tree: &Tree, radius: usize, allowance: &Allowance) -> Result<Tree> {
    // `window_leaf` cuts 8x8 cells out of a 2x2 group of leaves. Only one row or one column of that
    // group is needed here, so the other two leaves are empty.
    let across = |[west, east]: [u64; 2], column| window_leaf([west, east, 0, 0], [column, 0]);
    let down = |[north, south]: [u64; 2], row| window_leaf([north, 0, south, 0], [0, row]);
    let mut writer = BlockWriter::new(allowance);
    tree.try_for_each_block(&mut |block| {
        for (x, widened) in (block.x - 1..).zip(grow_leaf(block.bits, radius, across)) {
            for (y, bits) in (block.y - 1..).zip(grow_leaf(widened, radius, down)) {
                writer.push(Block { x, y, bits })?;
            }
        }
        Ok::<_, Error>(())
    })?;
    writer.finish()
}

/// Grows a leaf along one axis. Returns the cells that land in the previous leaf, in the leaf
/// itself, and in the next leaf.
///
/// `window` takes two adjacent leaves and an offset, and returns the eight rows or columns that
/// start at that offset.
fn grow_leaf(leaf: u64, radius: usize, window: impl Fn([u64; 2], usize) -> u64) -> [u64; 3] {
    // An offset of `step` moves the cells back by `step`, and one of `8 - step` moves them forward.
    (1..=radius).fold([0, leaf, 0], |[before, own, after], step| {
        [
            before | window([0, leaf], step),
            own | window([leaf, 0], step) | window([0, leaf], 8 - step),
            after | window([leaf, 0], 8 - step),
        ]
    })
}
