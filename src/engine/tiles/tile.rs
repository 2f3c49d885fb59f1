//! One tile: 56x56 cells in the middle of the kernel's 64x64 window.

use bytemuck::{Pod, Zeroable};

use crate::base::{AROUND, Point, Rect};
use crate::engine::kernel::Band;
use crate::pattern::tree::Block;

/// The cells between a tile and the edge of its window, and so the most generations in one visit.
pub(super) const MARGIN: u32 = 4;
pub(super) const SIDE: u32 = 64 - 2 * MARGIN;
/// The blocks along one side.
pub(super) const BLOCKS: usize = SIDE as usize / 8;
/// A band is as tall as the margin, so that a visit carries no change past the next.
pub(super) const BANDS: usize = (SIDE / MARGIN) as usize;
/// The bits of a window's row that belong to the tile.
pub(super) const CORE: u64 = (u64::MAX >> (2 * MARGIN)) << MARGIN;

pub(super) type TileId = u32;

/// A bit for each band of a tile, from the top.
pub(super) type Bands = u16;
pub(super) const ALL_BANDS: Bands = (1 << BANDS) - 1;

/// The tile that stands in for every missing one. It is always empty, and never visited.
pub(super) const VOID: TileId = 0;

/// A bit for the tile itself and each neighbor, in the order of [`AROUND`].
pub(super) type Directions = u16;

/// Where a tile is, counted in tiles. Tile (0, 0) starts where block (0, 0) does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TilePlace {
    pub(super) y: i64,
    pub(super) x: i64,
}

impl TilePlace {
    /// The tile that holds `block`, and the block's column and row within it.
    #[inline]
    pub(super) fn of_block(block: &Block) -> (Self, usize, usize) {
        let side = BLOCKS as i64;
        let place = Self { x: block.x.div_euclid(side), y: block.y.div_euclid(side) };
        (place, (block.x - place.x * side) as usize, (block.y - place.y * side) as usize)
    }

    /// The tile that holds `cell`, the cell's bit in a row, and that row.
    pub(super) fn of_cell(cell: Point) -> (Self, u32, usize) {
        let block = Block::of(cell);
        let (place, column, row) = Self::of_block(&block);
        let bit = block.bits.trailing_zeros();
        (place, MARGIN + 8 * column as u32 + bit % 8, 8 * row + bit as usize / 8)
    }

    pub(super) fn towards(self, direction: usize) -> Self {
        Self { x: self.x + AROUND[direction].0, y: self.y + AROUND[direction].1 }
    }

    /// The top-left cell of the tile's window, which need not be within `i64`.
    pub(super) fn window_corner(self) -> (i128, i128) {
        let start = |tile: i64| i128::from(tile) * i128::from(SIDE) - i128::from(MARGIN);
        (start(self.x), start(self.y) + 1)
    }

    /// The cell at a bit of a row of the tile. It must be within `i64`, as every live cell is.
    pub(super) fn cell(self, bit: u32, row: usize) -> Point {
        let (left, top) = self.window_corner();
        Point::new((left + i128::from(bit)) as i64, (top + i128::from(MARGIN) + row as i128) as i64)
    }

    /// The places of the tiles that lie wholly inside `rect`, if any do.
    pub(super) fn all_inside(rect: Rect) -> Option<Rect> {
        let ([across, down], side) = (rect.spans(), i128::from(SIDE));
        // Tile 0 starts at column 0, but at row 1.
        let along = |[first, last]: [i128; 2]| {
            ((first + side - 1).div_euclid(side) as i64, ((last + 1).div_euclid(side) - 1) as i64)
        };
        let ((left, right), (top, bottom)) = (along(across), along(down.map(|row| row - 1)));
        (left <= right && top <= bottom).then(|| Rect::from_corners((left, top), (right, bottom)))
    }

    /// The columns and the rows of the tile's window that lie within `rect`, a bit each.
    pub(super) fn window_within(self, rect: Rect) -> (u64, u64) {
        rect.line_masks(self.window_corner())
    }
}

impl From<TilePlace> for Point {
    #[inline]
    fn from(TilePlace { x, y }: TilePlace) -> Self {
        Self::new(x, y)
    }
}

/// A tile's cells, each row in the [`CORE`] bits of a word.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Tile(pub(super) [Band; BANDS]);

impl Tile {
    #[inline]
    pub(super) fn rows(&self) -> &[u64; SIDE as usize] {
        bytemuck::must_cast_ref(self)
    }

    #[inline]
    pub(super) fn rows_mut(&mut self) -> &mut [u64; SIDE as usize] {
        bytemuck::must_cast_mut(self)
    }

    #[inline(always)]
    pub(super) fn population(&self) -> u32 {
        self.rows().iter().map(|row| row.count_ones()).sum()
    }

    /// The columns that have a cell.
    pub(super) fn columns(&self) -> u64 {
        union(self.rows())
    }

    #[inline]
    pub(super) fn add_block(&mut self, column: usize, row: usize, bits: u64) {
        for (word, byte) in self.rows_mut()[8 * row..].iter_mut().zip(bits.to_le_bytes()) {
            *word |= u64::from(byte) << (MARGIN as usize + 8 * column);
        }
    }

    #[inline]
    pub(super) fn block(&self, column: usize, row: usize) -> u64 {
        let words = self.rows().as_chunks().0[row];
        u64::from_le_bytes(words.map(|word| (word >> (MARGIN as usize + 8 * column)) as u8))
    }

    /// The tiles whose windows hold any of these cells.
    pub(super) fn seen_from(&self) -> Directions {
        let bands = [union(&self.0[0].0), self.columns(), union(&self.0[BANDS - 1].0)];
        (0..9)
            .map(|direction| {
                Directions::from(bands[direction / 3] & strips(MARGIN)[direction % 3] != 0)
                    << direction
            })
            .sum()
    }
}

/// The columns that can reach the tiles to the west in `stride` generations, all of them, and those
/// that can reach the tiles to the east.
pub(super) const fn strips(stride: u32) -> [u64; 3] {
    [CORE & !(CORE << stride), CORE, CORE & !(CORE >> stride)]
}

fn union(rows: &[u64]) -> u64 {
    rows.iter().fold(0, |all, row| all | row)
}
