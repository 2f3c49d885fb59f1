//! The cells and the position of one tile, a square of 56x56 cells.
//!
//! The kernel advances a tile inside a *window* of 64x64 cells: the tile and a *margin* of four
//! cells from its neighbors. Filling and advancing one window is a *visit*. A *band* is four rows
//! of a tile. The [parent module](super) has a drawing.

use bytemuck::{Pod, Zeroable};

use crate::base::{OFFSETS_3X3, Point, Rect};
use crate::engine::kernel::Band;
use crate::pattern::tree::Block;

/// The width of the margin in cells, which is also the most generations that one visit can advance.
pub(super) const MARGIN: u32 = 4;
/// The side of a tile, in cells.
pub(super) const SIDE: u32 = 64 - 2 * MARGIN;
/// The number of 8x8 [`Block`]s along one side of a tile.
pub(super) const BLOCKS_PER_SIDE: usize = SIDE as usize / 8;
/// The number of bands in a tile. A band is as tall as the margin, so in one visit a change can
/// spread no further than the next band.
pub(super) const BANDS: usize = (SIDE / MARGIN) as usize;
/// The bits of a window's row that belong to the tile and not to the margin.
pub(super) const TILE_COLUMNS: u64 = (u64::MAX >> (2 * MARGIN)) << MARGIN;

/// A tile's index in the arrays of the [`TileMap`](super::tile_map::TileMap).
pub(super) type TileId = u32;

/// A set of a tile's bands, one bit each. Bit 0 is the top band.
pub(super) type Bands = u16;
pub(super) const ALL_BANDS: Bands = (1 << BANDS) - 1;

/// The id of a placeholder that stands for every missing tile. It is always empty and never
/// visited.
pub(super) const NO_TILE: TileId = 0;

/// A set of tiles among a tile and its eight neighbors, one bit each, in the order of
/// [`OFFSETS_3X3`].
pub(super) type Directions = u16;

/// A tile's row and column, counted in tiles. Tile (0, 0) starts at the cell (0, 1), as [`Block`]
/// (0, 0) does, to match the alignment of macrocell files. Positions sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TilePosition {
    pub(super) y: i64,
    pub(super) x: i64,
}

impl TilePosition {
    /// Returns the tile that holds `block`, and the block's column and row within that tile.
    #[inline]
    pub(super) fn of_block(block: &Block) -> (Self, usize, usize) {
        let side = BLOCKS_PER_SIDE as i64;
        let position = Self { x: block.x.div_euclid(side), y: block.y.div_euclid(side) };
        (position, (block.x - position.x * side) as usize, (block.y - position.y * side) as usize)
    }

    /// Returns the tile that holds `cell`, the cell's bit within its row, and the index of that
    /// row.
    pub(super) fn of_cell(cell: Point) -> (Self, u32, usize) {
        let block = Block::of(cell);
        let (position, block_column, block_row) = Self::of_block(&block);
        // The block has one bit set, which is bit `8 * y + x` for the cell's position in it.
        let bit = block.bits.trailing_zeros();
        (position, MARGIN + 8 * block_column as u32 + bit % 8, 8 * block_row + bit as usize / 8)
    }

    /// Returns the tile that holds `cell`.
    #[inline]
    pub(super) fn containing(cell: Point) -> Self {
        let (position, _, _) = Self::of_cell(cell);
        position
    }

    /// Returns the neighboring position in `direction`, which is an index into [`OFFSETS_3X3`].
    pub(super) fn neighbor(self, direction: usize) -> Self {
        Self { x: self.x + OFFSETS_3X3[direction].0, y: self.y + OFFSETS_3X3[direction].1 }
    }

    /// Returns the coordinates of the top-left cell of the tile's window. They may be outside the
    /// range of `i64`.
    pub(super) fn window_corner(self) -> (i128, i128) {
        let start = |tile: i64| i128::from(tile) * i128::from(SIDE) - i128::from(MARGIN);
        // Tile 0 starts at column 0, but at row 1.
        (start(self.x), start(self.y) + 1)
    }

    /// Returns the cell at `bit` of the tile's `row`. Bits count from the left edge of the window,
    /// margin included, but rows count from the top of the tile. The cell must be within the range
    /// of `i64`, as every live cell is.
    pub(super) fn cell(self, bit: u32, row: usize) -> Point {
        let (left, top) = self.window_corner();
        Point::new((left + i128::from(bit)) as i64, (top + i128::from(MARGIN) + row as i128) as i64)
    }

    /// Returns the positions of the tiles that lie wholly inside `rect`, or `None` if no tile does.
    pub(super) fn all_inside(rect: Rect) -> Option<Rect> {
        let [across, down] = rect.spans();
        let side = i128::from(SIDE);
        // Returns the first and last tiles that lie wholly within a span of cells, on one axis.
        let tiles_within = |[first, last]: [i128; 2]| {
            ((first + side - 1).div_euclid(side) as i64, ((last + 1).div_euclid(side) - 1) as i64)
        };
        let (left, right) = tiles_within(across);
        // Tile 0 starts at column 0, but at row 1.
        let (top, bottom) = tiles_within(down.map(|row| row - 1));
        (left <= right && top <= bottom).then(|| Rect::from_corners((left, top), (right, bottom)))
    }

    /// Returns bit masks of the columns and of the rows of the tile's window that lie within
    /// `rect`.
    pub(super) fn window_within(self, rect: Rect) -> (u64, u64) {
        rect.line_masks(self.window_corner())
    }
}

impl From<TilePosition> for Point {
    #[inline]
    fn from(TilePosition { x, y }: TilePosition) -> Self {
        Self::new(x, y)
    }
}

/// A tile's cells. Each row is a word with its cells in the [`TILE_COLUMNS`] bits, and zeros in the
/// margin bits.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct TileCells(pub(super) [Band; BANDS]);

impl TileCells {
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

    /// Returns a bit mask of the columns that have a live cell.
    pub(super) fn columns(&self) -> u64 {
        union(self.rows())
    }

    /// Adds the live cells of an 8x8 block. `column` and `row` are counted in blocks.
    #[inline]
    pub(super) fn add_block(&mut self, column: usize, row: usize, bits: u64) {
        for (word, byte) in self.rows_mut()[8 * row..].iter_mut().zip(bits.to_le_bytes()) {
            *word |= u64::from(byte) << (MARGIN as usize + 8 * column);
        }
    }

    /// Returns the cells of an 8x8 block. `column` and `row` are counted in blocks.
    #[inline]
    pub(super) fn block(&self, column: usize, row: usize) -> u64 {
        let words = self.rows().as_chunks().0[row];
        u64::from_le_bytes(words.map(|word| (word >> (MARGIN as usize + 8 * column)) as u8))
    }

    /// Returns the tiles, among this one and its neighbors, whose windows contain any of these live
    /// cells.
    pub(super) fn affected_tiles(&self) -> Directions {
        // The columns with a live cell in the top band, in the whole tile and in the bottom band.
        // These can affect the three tiles above, the three in this tile's row, and the three
        // below.
        let live_columns = [union(&self.0[0].0), self.columns(), union(&self.0[BANDS - 1].0)];
        (0..9)
            .map(|direction| {
                let (row, column) = (direction / 3, direction % 3);
                Directions::from(live_columns[row] & strips(MARGIN)[column] != 0) << direction
            })
            .sum()
    }
}

/// Returns the column masks of a tile's three *strips*: the columns that can affect the tile to the
/// west within `stride` generations, all columns, and those that can affect the tile to the east.
pub(super) const fn strips(stride: u32) -> [u64; 3] {
    [
        TILE_COLUMNS & !(TILE_COLUMNS << stride),
        TILE_COLUMNS,
        TILE_COLUMNS & !(TILE_COLUMNS >> stride),
    ]
}

fn union(rows: &[u64]) -> u64 {
    rows.iter().fold(0, |all, row| all | row)
}
