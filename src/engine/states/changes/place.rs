//! Where squares lie, and where cells lie in them.

use crate::base::{Point, Rect};

pub(super) const SIDE: usize = 32;

/// The last column and row of a square's own cells. Its ring has the next, and those numbered 0.
pub(super) const LAST: u8 = SIDE as u8;

/// The bytes of a row: its own cells, the ring's two, and room for four to be read from any cell's west.
pub(super) const STRIDE: usize = SIDE + 4;

/// A square's column and row. Square (0, 0) has its top-left cell at (0, 1), as block (0, 0) does.
pub(super) type Key = [i64; 2];

pub(super) fn key_of(cell: Point) -> Key {
    [cell.x, cell.y - 1].map(|at| at.div_euclid(SIDE as i64))
}

pub(super) fn rect_of([x, y]: Key) -> Rect {
    let (left, top, last) = (x * SIDE as i64, y * SIDE as i64 + 1, SIDE as i64 - 1);
    Rect::from_corners((left, top), (left + last, top + last))
}

/// The column and row at which a square shows `cell`.
pub(super) fn place_in(key: Key, cell: Point) -> [u8; 2] {
    let window = rect_of(key).grown(1);
    [(cell.x - window.left()) as u8, (cell.y - window.top()) as u8]
}

/// Some columns and some rows, a bit each.
#[derive(Clone, Copy, Default)]
pub(super) struct Lines {
    pub(super) columns: u64,
    pub(super) rows: u64,
}

impl Lines {
    /// Those of a square's own cells that are in `rect`.
    pub(super) fn of(key: Key, rect: Rect) -> Self {
        let window = rect_of(key).grown(1);
        let corner = (window.left().into(), window.top().into());
        let part = rect_of(key).intersection(rect);
        let (columns, rows) = part.map_or((0, 0), |part| part.line_masks(corner));
        Self { columns, rows }
    }
}

/// A square's place in the list of them.
pub(super) type Index = u32;

/// A cell that a square shows.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) square: Index,
    /// Its row times [`STRIDE`], plus its column.
    pub(super) offset: u32,
}

impl Place {
    #[inline(always)]
    pub(super) fn new(square: Index, [column, row]: [u8; 2]) -> Self {
        Self { square, offset: u32::from(row) * STRIDE as u32 + u32::from(column) }
    }

    /// Its column and row.
    #[inline(always)]
    pub(super) fn lines(self) -> [u8; 2] {
        [(self.offset % STRIDE as u32) as u8, (self.offset / STRIDE as u32) as u8]
    }

    /// The cell that has this one at `place` in its neighborhood, in reading order. It may be in the ring.
    #[inline(always)]
    pub(super) fn seen_from(self, place: u32) -> Self {
        const ROW: i32 = STRIDE as i32;
        const STEPS: [i32; 9] = [ROW + 1, ROW, ROW - 1, 1, 0, -1, 1 - ROW, -ROW, -ROW - 1];
        Self { offset: self.offset.wrapping_add_signed(STEPS[place as usize]), ..self }
    }

    /// The same cell in the square that it belongs to, given the `neighbors` of this one.
    #[inline(always)]
    pub(super) fn in_own_square(self, neighbors: &[Index; 9]) -> Self {
        let [column, row] = self.lines();
        let (x, y) = (usize::from(column) + SIDE - 1, usize::from(row) + SIDE - 1);
        Self::new(neighbors[y / SIDE * 3 + x / SIDE], [(x % SIDE + 1) as u8, (y % SIDE + 1) as u8])
    }

    /// The places in the rings of its square's `neighbors` that show this cell.
    #[inline(always)]
    pub(super) fn copies(self, neighbors: &[Index; 9]) -> impl Iterator<Item = Self> + use<> {
        // Which of the squares before and after this one shows a line too, and as what line.
        let beside = |line: u8| match line {
            1 => (0, LAST + 1),
            LAST => (2, 0),
            _ => (1, line),
        };
        let copy = |(x, column): (usize, u8), (y, row): (usize, u8)| {
            Self::new(neighbors[3 * y + x], [column, row])
        };
        let [column, row] = self.lines();
        let (across, down) = (beside(column), beside(row));
        let copies = [copy(across, (1, row)), copy((1, column), down), copy(across, down)];
        copies.into_iter().filter(move |copy| copy.square != self.square)
    }
}
