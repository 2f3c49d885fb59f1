//! Leaves with positions: the flat form in which cells enter and leave a tree.

use super::small::{FEW_BLOCKS, small_tree};
use super::{Tree, TreeBuilder};
use crate::base::{Allowance, Limit, Limits, Point, Rect, Result, out_of_memory};

/// An 8x8 square of cells. Block (0, 0) has its top-left cell at (0, 1).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Block {
    pub(crate) x: i64,
    pub(crate) y: i64,
    /// Bit `8 * row + column` is a cell.
    pub(crate) bits: u64,
}

impl Block {
    /// The block that holds only `cell`.
    #[inline]
    pub(crate) fn of(cell: Point) -> Self {
        let row = i128::from(cell.y) - 1;
        Self {
            x: cell.x >> 3,
            y: (row >> 3) as i64,
            bits: 1 << (8 * (row & 7) as i64 + (cell.x & 7)),
        }
    }

    /// The top-left cell, which need not be within `i64`.
    #[inline]
    pub(crate) fn corner(&self) -> (i128, i128) {
        (8 * i128::from(self.x), 8 * i128::from(self.y) + 1)
    }

    /// This block less its cells outside `rect`.
    #[inline]
    pub(crate) fn clipped(self, rect: Rect) -> Self {
        let (columns, rows) = rect.line_masks(self.corner());
        let byte = |row: usize| if rows >> row & 1 == 1 { columns as u8 } else { 0 };
        Self { bits: self.bits & u64::from_le_bytes(std::array::from_fn(byte)), ..self }
    }

    /// Removes the first cell and returns it. The cells must lie within `i64`, as clipping ensures.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<Point> {
        let bit = i128::from(std::num::NonZero::new(self.bits)?.trailing_zeros());
        self.bits &= self.bits - 1;
        let (left, top) = self.corner();
        Some(Point::new((left + bit % 8) as i64, (top + bit / 8) as i64))
    }
}

/// Gathers cells or blocks, in any order and with any overlap, into a tree.
///
/// Blocks that come in reading order cost the least.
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

    /// # Errors
    /// If the distinct blocks pass [`Limit::Nodes`].
    #[inline]
    pub(crate) fn push(&mut self, block: Block) -> Result<()> {
        match self.blocks.last_mut() {
            _ if block.bits == 0 => {}
            Some(last) if (last.x, last.y) == (block.x, block.y) => last.bits |= block.bits,
            _ => {
                if self.blocks.len() == self.blocks.capacity() {
                    self.make_room()?;
                }
                self.blocks.push(block);
            }
        }
        Ok(())
    }

    /// Merges before it grows, so that memory follows the distinct blocks.
    #[cold]
    fn make_room(&mut self) -> Result<()> {
        self.merge()?;
        let to_the_limit = self.allowance.limits().get(Limit::Nodes) - self.blocks.len() as u64;
        let more = to_the_limit.clamp(self.blocks.len() as u64 / 8, self.blocks.len() as u64);
        self.blocks.try_reserve_exact(more as usize + FEW_BLOCKS).map_err(out_of_memory)
    }

    fn merge(&mut self) -> Result<()> {
        self.allowance.poll(size_of_val(&*self.blocks) as u64)?;
        merge_blocks(&mut self.blocks);
        self.allowance.limits().check(Limit::Nodes, self.blocks.len() as u64)
    }

    pub(crate) fn finish(self) -> Result<Tree> {
        self.allowance.poll(0)?;
        if self.blocks.is_empty() {
            return Ok(Tree::empty());
        }
        let limits = self.allowance.limits();
        // A tree that may pass a limit is built again below, which gives the error.
        let is_allowed = |tree: &Tree| {
            tree.node_count().max(self.blocks.len() as u64) <= limits.get(Limit::Nodes)
                && u64::from(tree.root_level()) <= limits.get(Limit::Depth)
        };
        match small_tree(&self.blocks).filter(is_allowed) {
            Some(tree) => Ok(tree),
            None => self.finish_by_hashing(),
        }
    }

    pub(super) fn finish_by_hashing(mut self) -> Result<Tree> {
        self.merge()?;
        let mut builder = TreeBuilder::new(&self.allowance);
        // From here on `bits` is a node's id, and x and y count in nodes of the present level.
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
        let mut quarters = [super::EMPTY; 4];
        for square in squares {
            quarters[(2 * (square.y + 1) + square.x + 1) as usize] = square.bits as u32;
        }
        let root = builder.node(level + 1, quarters)?;
        builder.finish(level + 1, root)
    }
}

/// Sorts blocks into reading order, and makes one of any that share a place.
pub(crate) fn merge_blocks(blocks: &mut Vec<Block>) {
    blocks.sort_unstable_by_key(|block| (block.y, block.x));
    blocks.dedup_by(|later, kept| {
        let same_place = (later.x, later.y) == (kept.x, kept.y);
        kept.bits |= if same_place { later.bits } else { 0 };
        same_place
    });
}

impl Tree {
    /// The tree of some `blocks`, none of which is empty, under no limits.
    #[inline]
    pub(crate) fn from_blocks(blocks: &[Block]) -> Result<Self> {
        small_tree(blocks).map(Ok).unwrap_or_else(|| {
            let allowance = Allowance::unmetered(&Limits::none());
            BlockWriter { blocks: blocks.to_vec(), allowance }.finish()
        })
    }

    pub(crate) fn from_cells(
        cells: impl IntoIterator<Item = Point>,
        allowance: &Allowance,
    ) -> Result<Self> {
        let mut writer = BlockWriter::new(allowance);
        cells.into_iter().try_for_each(|cell| writer.push_cell(cell))?;
        writer.finish()
    }
}

/// Joins squares four at a time, by merging each pair of rows. Both lists are in reading order.
fn parents(squares: &[Block], level: u32, builder: &mut TreeBuilder) -> Result<Vec<Block>> {
    let mut parents = Vec::new();
    for band in squares.chunk_by(|a, b| a.y >> 1 == b.y >> 1) {
        let (upper, lower) = band.split_at(band.partition_point(|square| square.y & 1 == 0));
        let mut rows = [upper, lower];
        parents.try_reserve(band.len()).map_err(out_of_memory)?;
        while let Some(x) = rows.iter().filter_map(|row| Some(row.first()?.x >> 1)).min() {
            let mut quarters = [super::EMPTY; 4];
            for (half, row) in quarters.chunks_mut(2).zip(&mut rows) {
                while let Some((square, rest)) =
                    row.split_first().filter(|(square, _)| square.x >> 1 == x)
                {
                    half[(square.x & 1) as usize] = square.bits as u32;
                    *row = rest;
                }
            }
            parents.push(Block {
                x,
                y: band[0].y >> 1,
                bits: builder.node(level, quarters)?.into(),
            });
        }
    }
    Ok(parents)
}
