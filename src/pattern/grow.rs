//! Growing a pattern by a radius.

use super::shift::leaf_within;
use super::tree::{Block, BlockWriter, Tree};
use super::{Pattern, SetOperation};
use crate::base::{Allowance, Coordinate, Error, Limits, Result};
use crate::rule::Topology;

/// A tree with no more levels is grown block by block, which is quicker than moving it several times. It has at
/// most 2^14 blocks.
const DEEPEST_BY_BLOCKS: u32 = 10;

/// A block that grows by no more reaches only the blocks that touch it.
const BLOCK_SIDE: u64 = 8;

impl Pattern {
    /// Every cell that is at most `radius` from a live cell in both x and y, in state 1. So a lone cell becomes
    /// a square of side 2 × `radius` + 1, under any rule. The walls of a finite grid cut the result off.
    ///
    /// ```
    /// let block: sparselife::Pattern = "2o$2o!".parse()?;
    /// let halo = block.grown(1)?.difference(&block)?;
    /// assert_eq!(halo.population(), 12);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a cell would cross any other edge of a bounded grid (as a move does not wrap, nor does this), or
    /// the result would pass the default limit on nodes or depth.
    pub fn grown(&self, radius: u64) -> Result<Self> {
        let allowance = &Allowance::unmetered(&Limits::default());
        let mut cells = Self::under_life(self.live.clone());
        if radius <= BLOCK_SIDE && self.live.root_level() <= DEEPEST_BY_BLOCKS {
            cells = Self::under_life(grown_by_blocks(&self.live, radius as usize, allowance)?);
        } else {
            for direction in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
                cells = cells.smeared(direction, radius, allowance)?;
            }
        }
        let grid = self.rule.grid();
        if grid.is_finite() && grid.topology == Topology::Plane {
            cells = cells.inside(grid.rect(), allowance)?;
        }
        self.with_tree(cells.cell_tree())
    }

    /// The union of this pattern moved by 0 to `distance` steps in a `direction`. It is made by doubling.
    fn smeared(self, (dx, dy): (i64, i64), distance: u64, allowance: &Allowance) -> Result<Self> {
        let (mut cells, mut covered) = (self, 0);
        while covered < distance {
            let steps = (covered + 1).min(distance - covered);
            let along = |unit: i64| Coordinate::from(i128::from(unit) * i128::from(steps));
            let moved = cells.moved(along(dx), along(dy), allowance)?;
            cells = cells.combined(&moved, SetOperation::Union, allowance)?;
            covered += steps;
        }
        Ok(cells)
    }
}

fn grown_by_blocks(tree: &Tree, radius: usize, allowance: &Allowance) -> Result<Tree> {
    let across = |[west, east]: [u64; 2], column| leaf_within([west, east, 0, 0], [column, 0]);
    let down = |[north, south]: [u64; 2], row| leaf_within([north, 0, south, 0], [0, row]);
    let mut writer = BlockWriter::new(allowance);
    tree.try_for_each_block(&mut |block| {
        for (x, wide) in (block.x - 1..).zip(spread(block.bits, radius, across)) {
            for (y, bits) in (block.y - 1..).zip(spread(wide, radius, down)) {
                writer.push(Block { x, y, bits })?;
            }
        }
        Ok::<_, Error>(())
    })?;
    writer.finish()
}

/// A leaf grown along one axis: what lands in the leaf before it, in its own place, and in the leaf after it.
/// `window` gives the eight lines that start at some line of two leaves.
fn spread(leaf: u64, radius: usize, window: impl Fn([u64; 2], usize) -> u64) -> [u64; 3] {
    (1..=radius).fold([0, leaf, 0], |[before, own, after], step| {
        [
            before | window([0, leaf], step),
            own | window([leaf, 0], step) | window([0, leaf], 8 - step),
            after | window([leaf, 0], 8 - step),
        ]
    })
}
