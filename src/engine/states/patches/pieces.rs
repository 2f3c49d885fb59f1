//! The cells of a grid that a rectangle shows, when it may reach over the edges.

use crate::base::{Point, Rect};
use crate::rule::{Grid, Topology};

/// Cells of the grid that show `shift` away from where they are.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) rect: Rect,
    pub(super) shift: Point,
}

#[inline]
pub(super) fn moved(rect: Rect, dx: i64, dy: i64) -> Rect {
    Rect::from_corners((rect.left() + dx, rect.top() + dy), (rect.right() + dx, rect.bottom() + dy))
}

/// The grid is a plane or a plain torus, and `rect` may reach past it by up to a side.
#[inline]
pub(super) fn pieces(rect: Rect, grid: &Grid) -> impl Iterator<Item = Piece> + use<> {
    const LAPS: [[i64; 2]; 9] =
        [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]];
    let (whole, width, height) = (grid.rect(), i64::from(grid.width), i64::from(grid.height));
    let wraps = grid.topology != Topology::Plane && !whole.contains_rect(rect);
    LAPS[..if wraps { 9 } else { 1 }].iter().filter_map(move |[across, down]| {
        let shift = Point::new(across * width, down * height);
        Some(Piece { rect: moved(rect, -shift.x, -shift.y).intersection(whole)?, shift })
    })
}
