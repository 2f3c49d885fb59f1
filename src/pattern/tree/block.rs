//! Blocks, and building a quadtree from a list of them.
//!
//! A *block* is an 8x8 leaf together with its position. Readers and engines exchange cells with a
//! tree as flat lists of blocks. A node of *level* n is 2^n cells a side. *Reading order* is by row
//! from the top, and then by column from the left.

use super::small::{MAX_SMALL_TREE_BLOCKS, small_tree};
use super::{Tree, TreeBuilder};
use crate::base::{Allowance, Limit, Limits, Point, Rect, Result, out_of_memory};

/// An 8x8 square of cells and its position. Block (0, 0) has its top-left cell at (0, 1), because
/// trees are aligned as in macrocell files (see the parent module).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Block {
    /// The column, counted in blocks.
    pub(crate) x: i64,
    /// The row, counted in blocks.
    pub(crate) y: i64,
    /// Bit `8 * row + column` is a cell.
    pub(crate) bits: u64,
}

impl Block {
    /// Returns the block whose only live cell is `cell`.
    #[inline]
    pub(crate) fn of(cell: Point) -> Self {
        // Rows of blocks start at y = 1. A shift by 3 gives the block, and the low three bits give
        // the position within it.
        let row = i128::from(cell.y) - 1;
        Self {
            x: cell.x >> 3,
            y: (row >> 3) as i64,
            bits: 1 << (8 * (row & 7) as i64 + (cell.x & 7)),
        }
    }

    /// Returns the x and y of the top-left cell, which may be outside the range of `i64`.
    #[inline]
    pub(crate) fn corner(&self) -> (i128, i128) {
        (8 * i128::from(self.x), 8 * i128::from(self.y) + 1)
    }

    /// Returns this block with its cells outside `rect` cleared.
    #[inline]
    pub(crate) fn clipped(self, rect: Rect) -> Self {
        let (columns, rows) = rect.line_masks(self.corner());
        let row_mask = |row: usize| if rows >> row & 1 == 1 { columns as u8 } else { 0 };
        Self { bits: self.bits & u64::from_le_bytes(std::array::from_fn(row_mask)), ..self }
    }

    /// Removes the first live cell in reading order, and returns it. The live cells must lie within
    /// `i64`, which [`Self::clipped`] ensures.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<Point> {
        let bit = i128::from(std::num::NonZero::new(self.bits)?.trailing_zeros());
        self.bits &= self.bits - 1;
        let (left, top) = self.corner();
        Some(Point::new((left + bit % 8) as i64, (top + bit / 8) as i64))
    }
}

/// Collects cells or blocks and builds a tree of their union. They may come in any order and may
/// overlap.
///
/// Blocks that come in reading order are the fastest.
pub(crate) struct BlockWriter {
    blocks: Vec<Block>,
    allowance: Allowance,
}

impl BlockWriter {
    pub(crate) fn new(allowance: &Allowance) -> Self {
        Self { blocks: Vec::new(), allowance: allowance.clone() }
    }

    #[inline]
    pub(crate) fn push_cell(&mut self, cell: Point) -> Result<()> {
        self.push(Block::of(cell))
    }

    /// Adds the live cells of `block`.
    ///
    /// # Errors
    /// If the blocks at distinct positions exceed [`Limit::Nodes`], or the allowance runs out.
    #[inline]
    pub(crate) fn push(&mut self, block: Block) -> Result<()> {
        match self.blocks.last_mut() {
            _ if block.bits == 0 => {}
            Some(last) if (last.x, last.y) == (block.x, block.y) => last.bits |= block.bits,
            _ => {
                if self.blocks.len() == self.blocks.capacity() {
                    self.merge_and_grow()?;
                }
                self.blocks.push(block);
            }
        }
        Ok(())
    }

    /// Makes space in the list of blocks, which is full. It merges duplicates before it grows the
    /// list, so that memory stays proportional to the number of distinct positions.
    #[cold]
    fn merge_and_grow(&mut self) -> Result<()> {
        self.merge()?;
        let len = self.blocks.len() as u64;
        let left_under_limit = self.allowance.limits().get(Limit::Nodes) - len;
        // Double the list, but grow it by as little as an eighth when it is near the limit. The
        // added constant gives an empty list its first capacity.
        let more = left_under_limit.clamp(len / 8, len);
        self.blocks.try_reserve_exact(more as usize + MAX_SMALL_TREE_BLOCKS).map_err(out_of_memory)
    }

    /// Sorts the blocks, merges those at the same position, and checks the allowance.
    fn merge(&mut self) -> Result<()> {
        self.allowance.poll(size_of_val(&*self.blocks) as u64)?;
        merge_blocks(&mut self.blocks);
        self.allowance.limits().check(Limit::Nodes, self.blocks.len() as u64)
    }

    /// Builds the tree of all the cells that were pushed.
    pub(crate) fn finish(self) -> Result<Tree> {
        // Check the budget before starting, without counting any bytes.
        self.allowance.poll(0)?;
        if self.blocks.is_empty() {
            return Ok(Tree::empty());
        }
        let limits = self.allowance.limits();
        // `small_tree` is a shortcut for a few blocks, and checks no limits. If its tree might
        // exceed one, `finish_by_hashing` builds the tree again and reports the error.
        let is_allowed = |tree: &Tree| {
            tree.node_count().max(self.blocks.len() as u64) <= limits.get(Limit::Nodes)
                && u64::from(tree.root_level()) <= limits.get(Limit::Depth)
        };
        match small_tree(&self.blocks).filter(is_allowed) {
            Some(tree) => Ok(tree),
            None => self.finish_by_hashing(),
        }
    }

    /// Builds the tree one level at a time with a [`TreeBuilder`], which suits any number of
    /// blocks.
    pub(super) fn finish_by_hashing(mut self) -> Result<Tree> {
        self.merge()?;
        let mut builder = TreeBuilder::new(&self.allowance);
        // From here on, each `Block` stands for a node of the current level: `bits` holds the
        // node's id, and `x` and `y` are counted in nodes of that level.
        let mut squares = self.blocks;
        builder.reserve_leaves(squares.len())?;
        for square in &mut squares {
            square.bits = builder.leaf(square.bits)?.into();
        }
        let mut level = super::LEAF_LEVEL;
        let touches_origin = |square: &Block| matches!((square.x, square.y), (-1 | 0, -1 | 0));
        while !squares.iter().all(touches_origin) {
            level += 1;
            squares = parents(&squares, level, &mut builder)?;
        }
        // At most four nodes remain, and they meet at the origin. They are the root's quadrants.
        let mut quadrants = [super::EMPTY; 4];
        for square in squares {
            let (column, row) = (square.x + 1, square.y + 1);
            quadrants[(2 * row + column) as usize] = square.bits as u32;
        }
        let root = builder.node(level + 1, quadrants)?;
        builder.finish(level + 1, root)
    }
}

/// Sorts blocks into reading order, and replaces blocks at the same position by their union.
pub(crate) fn merge_blocks(blocks: &mut Vec<Block>) {
    blocks.sort_unstable_by_key(|block| (block.y, block.x));
    blocks.dedup_by(|later, kept| {
        let same_position = (later.x, later.y) == (kept.x, kept.y);
        kept.bits |= if same_position { later.bits } else { 0 };
        same_position
    });
}

impl Tree {
    /// Builds a tree from `blocks`, without any limits. No block may be empty.
    #[inline]
    pub(crate) fn from_blocks(blocks: &[Block]) -> Result<Self> {
        small_tree(blocks).map(Ok).unwrap_or_else(|| {
            let allowance = Allowance::unmetered(&Limits::none());
            BlockWriter { blocks: blocks.to_vec(), allowance }.finish()
        })
    }

    /// Builds a tree from live cells, which may come in any order and may repeat.
    pub(crate) fn from_cells(
        cells: impl IntoIterator<Item = Point>,
        allowance: &Allowance,
    ) -> Result<Self> {
        let mut writer = BlockWriter::new(allowance);
        cells.into_iter().try_for_each(|cell| writer.push_cell(cell))?;
        writer.finish()
    }
}

/// Joins each 2x2 group of `squares` into its parent node, which is of `level`.
///
/// In both the input and the result, a `Block` stands for a node and holds its id in `bits`. Both
/// lists are in reading order, so the parents come from merging each pair of rows. Halving a
/// square's coordinates gives its parent's, and their lowest bits give its quadrant.
fn parents(squares: &[Block], level: u32, builder: &mut TreeBuilder) -> Result<Vec<Block>> {
    let mut parents = Vec::new();
    for row_pair in squares.chunk_by(|a, b| a.y >> 1 == b.y >> 1) {
        let (upper, lower) =
            row_pair.split_at(row_pair.partition_point(|square| square.y & 1 == 0));
        let mut rows = [upper, lower];
        parents.try_reserve(row_pair.len()).map_err(out_of_memory)?;
        // Take the leftmost parent that either row still has a square for, and consume its squares.
        while let Some(parent_x) = rows.iter().filter_map(|row| Some(row.first()?.x >> 1)).min() {
            let mut quadrants = [super::EMPTY; 4];
            for (half, row) in quadrants.chunks_mut(2).zip(&mut rows) {
                while let Some((square, rest)) =
                    row.split_first().filter(|(square, _)| square.x >> 1 == parent_x)
                {
                    half[(square.x & 1) as usize] = square.bits as u32;
                    *row = rest;
                }
            }
            parents.push(Block {
                x: parent_x,
                y: row_pair[0].y >> 1,
                bits: builder.node(level, quadrants)?.into(),
            });
        }
    }
    Ok(parents)
}
