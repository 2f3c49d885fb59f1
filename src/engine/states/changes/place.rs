//! Where squares lie, and where cells lie in them.

use crate::base::{Point, Rect};

pub(super) const SIDE: usize = 32;

/// The last column and row of a square's own cells. Its ring has the next, and those numbered 0.
pub(super) const LAST: u8 = SIDE as u8;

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
