//! The cells of a grid that a rectangle shows, when it may reach over the edges.

use crate::base::{Point, Rect};
use crate::rule::{Grid, Topology};

/// Cells of the grid that show `shift` away from where they are.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) rect: Rect,
    pub(super) shift: Point,
}

impl Piece {
    pub(super) fn as_seen(&self) -> Rect {
        moved(self.rect, self.shift.x, self.shift.y)
    }
}

fn moved(rect: Rect, dx: i64, dy: i64) -> Rect {
    Rect::from_corners((rect.left() + dx, rect.top() + dy), (rect.right() + dx, rect.bottom() + dy))
}

/// The grid is a plane or a plain torus, and `rect` may reach past it by up to a side.
pub(super) fn for_each_piece(rect: Rect, grid: &Grid, mut visit: impl FnMut(Piece)) {
    let wraps = grid.topology != Topology::Plane && !grid.rect().contains_rect(rect);
    let laps: &[i64] = if wraps { &[0, -1, 1] } else { &[0] };
    for y in laps.iter().map(|lap| lap * i64::from(grid.height)) {
        for x in laps.iter().map(|lap| lap * i64::from(grid.width)) {
            if let Some(rect) = moved(rect, -x, -y).intersection(grid.rect()) {
                visit(Piece { rect, shift: Point::new(x, y) });
            }
        }
    }
}
