//! The coordinates of the `changes` engine: which square holds a cell, and where in that square.
//!
//! A *square* owns 32x32 cells, and also stores a *halo*, which is a copy of the ring of cells just
//! outside it. Its own columns and rows are numbered 1 to 32, and those of its halo are 0 and 33. A
//! *line* is a column or a row.

use crate::base::{Point, Rect};

/// The width and height of a square in cells, without its halo.
pub(super) const SIDE: usize = 32;

/// The number of the last column and row that a square owns.
pub(super) const LAST: u8 = SIDE as u8;

/// The bytes in a stored row: 32 owned cells, 2 halo cells and 2 bytes of padding. With the
/// padding, a 4-byte word can be read starting at the west neighbor of any owned cell.
pub(super) const STRIDE: usize = SIDE + 4;

/// A square's column and row. Square (0, 0) has its top-left cell at (0, 1), not (0, 0). A pattern
/// stores its cells in 8x8 blocks that start there too, so squares line up with blocks.
pub(super) type SquareKey = [i64; 2];

/// Returns the key of the square that owns `cell`.
pub(super) fn key_of(cell: Point) -> SquareKey {
    [cell.x, cell.y - 1].map(|at| at.div_euclid(SIDE as i64))
}

/// Returns the cells that the square with this key owns.
pub(super) fn rect_of([x, y]: SquareKey) -> Rect {
    let (left, top) = (x * SIDE as i64, y * SIDE as i64 + 1);
    let last = SIDE as i64 - 1;
    Rect::from_corners((left, top), (left + last, top + last))
}

/// Returns the column and row of `cell` in the square at `key`. The cell may be in the halo.
pub(super) fn position_in(key: SquareKey, cell: Point) -> [u8; 2] {
    let with_halo = rect_of(key).grown(1);
    [(cell.x - with_halo.left()) as u8, (cell.y - with_halo.top()) as u8]
}

/// A set of a square's columns and a set of its rows. Bit `n` stands for line `n`.
#[derive(Clone, Copy, Default)]
pub(super) struct LineMasks {
    pub(super) columns: u64,
    pub(super) rows: u64,
}

impl LineMasks {
    /// Returns the lines in which the square at `key` owns a cell of `rect`.
    pub(super) fn of(key: SquareKey, rect: Rect) -> Self {
        let with_halo = rect_of(key).grown(1);
        let corner = (with_halo.left().into(), with_halo.top().into());
        let part = rect_of(key).intersection(rect);
        let (columns, rows) = part.map_or((0, 0), |part| part.line_masks(corner));
        Self { columns, rows }
    }
}

/// A square's index in the engine's list of squares.
pub(super) type SquareIndex = u32;

/// The location of a stored cell: a square, and a position in that square or its halo.
#[derive(Clone, Copy, Default)]
pub(super) struct CellRef {
    pub(super) square: SquareIndex,
    /// The cell's row times [`STRIDE`], plus its column.
    pub(super) offset: u32,
}

impl CellRef {
    #[inline(always)]
    pub(super) fn new(square: SquareIndex, [column, row]: [u8; 2]) -> Self {
        Self { square, offset: u32::from(row) * STRIDE as u32 + u32::from(column) }
    }

    /// Returns the cell's column and row in its square.
    #[inline(always)]
    pub(super) fn column_and_row(self) -> [u8; 2] {
        [(self.offset % STRIDE as u32) as u8, (self.offset / STRIDE as u32) as u8]
    }

    /// Returns the cell whose 3x3 neighborhood has this cell at `position`, from 0 to 8 in reading
    /// order. The result is in the same square, and may be in the halo.
    #[inline(always)]
    pub(super) fn dependent(self, position: u32) -> Self {
        const ROW: i32 = STRIDE as i32;
        // For example, a cell is at position 0 (northwest) for the cell to its southeast.
        const STEPS: [i32; 9] = [ROW + 1, ROW, ROW - 1, 1, 0, -1, 1 - ROW, -ROW, -ROW - 1];
        Self { offset: self.offset.wrapping_add_signed(STEPS[position as usize]), ..self }
    }

    /// Returns the location of the same cell in the square that owns it, which differs if this
    /// location is in a halo. `neighbors` are the 3x3 squares centered on this location's square,
    /// in reading order.
    #[inline(always)]
    pub(super) fn in_own_square(self, neighbors: &[SquareIndex; 9]) -> Self {
        let [column, row] = self.column_and_row();
        // These count from the top-left cell of the northwest neighbor.
        let (x, y) = (usize::from(column) + SIDE - 1, usize::from(row) + SIDE - 1);
        let owner = neighbors[y / SIDE * 3 + x / SIDE];
        Self::new(owner, [(x % SIDE + 1) as u8, (y % SIDE + 1) as u8])
    }

    /// Returns the copies of this cell in the halos of its square's `neighbors`. A cell on an edge
    /// has one copy (which is returned twice), a cell at a corner has three, and any other has
    /// none.
    #[inline(always)]
    pub(super) fn copies(self, neighbors: &[SquareIndex; 9]) -> impl Iterator<Item = Self> + use<> {
        // Along one axis: which square also stores this line (0 for the one before, 2 for the one
        // after, 1 for no other), and the number of the line in that square.
        let beside = |line: u8| match line {
            1 => (0, LAST + 1),
            LAST => (2, 0),
            _ => (1, line),
        };
        let copy = |(x, column): (usize, u8), (y, row): (usize, u8)| {
            Self::new(neighbors[3 * y + x], [column, row])
        };
        let [column, row] = self.column_and_row();
        let (across, down) = (beside(column), beside(row));
        let (own_column, own_row) = ((1, column), (1, row));
        // The copies in the square to the side, the square above or below, and the diagonal one. On
        // a cell that is not at a corner, some of these are the cell itself, or repeat another.
        let copies = [copy(across, own_row), copy(own_column, down), copy(across, down)];
        copies.into_iter().filter(move |copy| copy.square != self.square)
    }
}
