//! Splits a rectangle that may reach beyond the edges of a grid (the area that a rule runs on) into
//! pieces that lie on the grid. On a torus, the parts beyond an edge wrap around. The Larger than
//! Life engine uses this to read the cells within range of a rectangle.

use crate::base::{Point, Rect};
use crate::rule::{Grid, Topology};

/// A part of a rectangle, after wrapping it onto the grid.
#[derive(Clone, Copy)]
pub(super) struct GridPiece {
    /// The cells on the grid.
    pub(super) rect: Rect,
    /// The offset that moves `rect` back to its position in the original rectangle.
    pub(super) shift: Point,
}

/// Returns `rect` moved by `dx` and `dy`.
#[inline]
pub(super) fn moved(rect: Rect, dx: i64, dy: i64) -> Rect {
    Rect::from_corners((rect.left() + dx, rect.top() + dy), (rect.right() + dx, rect.bottom() + dy))
}

/// Returns the pieces of the grid that `rect` covers. Parts beyond an edge that does not wrap
/// around are left out.
///
/// The grid must be a plane, or a torus whose opposite edges are joined with no offset. `rect` may
/// reach beyond the grid by at most the grid's own width and height.
#[inline]
pub(super) fn pieces(rect: Rect, grid: &Grid) -> impl Iterator<Item = GridPiece> + use<> {
    // The grid itself, and then its eight surrounding copies, in units of its width and height.
    const GRID_COPIES: [[i64; 2]; 9] =
        [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]];
    let whole = grid.rect();
    let (width, height) = (i64::from(grid.width), i64::from(grid.height));
    let wraps = grid.topology != Topology::Plane && !whole.contains_rect(rect);
    let copies = if wraps { &GRID_COPIES[..] } else { &GRID_COPIES[..1] };
    copies.iter().filter_map(move |[across, down]| {
        let shift = Point::new(across * width, down * height);
        Some(GridPiece { rect: moved(rect, -shift.x, -shift.y).intersection(whole)?, shift })
    })
}
