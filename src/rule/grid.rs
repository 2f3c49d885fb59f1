//! The shape of the world, and how its edges join.

use crate::base::{AROUND, Bounds, Coordinate, Count, Error, ErrorKind, Point, Rect, Result};

pub(super) const MAX_SIDE: u32 = 2_000_000_000;

/// How the edges of a grid join.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topology {
    /// No joins: walls, or no edges at all.
    Plane,
    /// At most one shift is not zero, and it is less than its side.
    Torus {
        top_shift: u32,
        side_shift: u32,
    },
    /// One pair of edges is joined in reverse: top and bottom, or else left and right.
    Klein {
        top_reversed: bool,
        shifted: bool,
    },
    CrossSurface,
    Sphere,
}

/// A grid centered on the origin. A side of 0 is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Grid {
    pub(crate) topology: Topology,
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl Grid {
    pub(crate) const UNBOUNDED: Self = Self { topology: Topology::Plane, width: 0, height: 0 };

    /// A finite grid.
    pub(crate) fn new(topology: Topology, width: u32, height: u32) -> Result<Self> {
        if [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Ok(Self { topology, width, height });
        }
        let cause =
            format!("a grid cannot be {width} by {height}; each side must be from 1 to {MAX_SIDE}");
        Err(Error::new(ErrorKind::Invalid, cause))
    }

    /// Whether there is any edge.
    pub(crate) fn is_bounded(&self) -> bool {
        self.width != 0 || self.height != 0
    }

    /// Whether there are edges all round.
    pub(crate) fn is_finite(&self) -> bool {
        self.width != 0 && self.height != 0
    }

    /// The grid's cells. An infinite side spans all of `i64`.
    #[inline]
    pub(crate) fn rect(&self) -> Rect {
        let span = |side: u32| match i64::from(side) {
            0 => (i64::MIN, i64::MAX),
            side => (-(side / 2), side - side / 2 - 1),
        };
        let ((left, right), (top, bottom)) = (span(self.width), span(self.height));
        Rect::from_corners((left, top), (right, bottom))
    }

    /// The fewest dead lines between `cells` and an edge of a bounded grid. For so many generations, a rule of
    /// range 1 does the same as on the plane.
    pub(crate) fn clearance(&self, cells: &Bounds) -> Count {
        let rect = self.rect();
        let across =
            [&cells.x - &rect.left().into(), Coordinate::from(rect.right()) - cells.right()];
        let down =
            [&cells.y - &rect.top().into(), Coordinate::from(rect.bottom()) - cells.bottom()];
        let [across, down] = [across, down].map(|[before, after]| before.min(after));
        let gap = match (self.width, self.height) {
            (0, 0) => Coordinate::default(),
            (_, 0) => across,
            (0, _) => down,
            _ => across.min(down),
        };
        Count(gap.0.into_parts().1)
    }

    /// Whether the grid looks the same after a move by `dx` and `dy`, so that any pattern runs alike in both places.
    pub(super) fn is_unchanged_by_move(&self, dx: i64, dy: i64) -> bool {
        matches!(self.topology, Topology::Torus { .. })
            || ((dx == 0 || self.width == 0) && (dy == 0 || self.height == 0))
    }

    pub(crate) fn require_inside(&self, cells: &Bounds) -> Result<()> {
        let rect = self.rect();
        let across = self.width == 0 || (cells.x >= rect.left() && cells.right() <= rect.right());
        let down = self.height == 0 || (cells.y >= rect.top() && cells.bottom() <= rect.bottom());
        if across && down {
            return Ok(());
        }
        let range = |side, first, last| {
            if side == 0 { "any".to_owned() } else { format!("{first} to {last}") }
        };
        let (xs, ys) = (
            range(self.width, rect.left(), rect.right()),
            range(self.height, rect.top(), rect.bottom()),
        );
        let cause = format!(
            "cells lie outside the rule's grid: they span {cells}, but it holds x {xs} and y {ys}"
        );
        Err(Error::new(ErrorKind::OutOfRange, cause))
    }

    /// The grid cell that `cell` stands for, or `None` beyond a wall.
    ///
    /// A cell inside stands for itself. One outside must touch the grid, except on a plane or a
    /// torus, where it may be any distance away.
    pub(crate) fn resolve(&self, cell: Point) -> Option<Point> {
        let rect = self.rect();
        if rect.contains(cell) {
            return Some(cell);
        }
        // Counted from the top-left cell. An infinite axis is never left, so it passes through.
        let (width, height) = (i64::from(self.width), i64::from(self.height));
        let (x, y) = (cell.x.checked_add(width / 2)?, cell.y.checked_add(height / 2)?);
        let laps = |value: i64, side: i64| value.checked_div_euclid(side).unwrap_or(0);
        let wrap = |value: i64, side: i64| value.checked_rem_euclid(side).unwrap_or(value);
        let (across, down) = (laps(x, width), laps(y, height));
        let (x, y) = match self.topology {
            Topology::Plane => return None,
            Topology::Torus { top_shift, side_shift } => {
                (x + down * i64::from(top_shift), y + across * i64::from(side_shift))
            }
            Topology::Klein { top_reversed: true, shifted } if down != 0 => {
                (width - 1 - i64::from(shifted) - x, y)
            }
            Topology::Klein { top_reversed: false, shifted } if across != 0 => {
                (x, height - 1 - i64::from(shifted) - y)
            }
            Topology::Klein { .. } => (x, y),
            Topology::CrossSurface | Topology::Sphere if across != 0 && down != 0 => {
                (x.clamp(0, width - 1), y.clamp(0, height - 1))
            }
            Topology::CrossSurface if down != 0 => (width - 1 - x, y),
            Topology::CrossSurface => (x, height - 1 - y),
            Topology::Sphere => (y.clamp(0, height - 1), x.clamp(0, width - 1)),
        };
        Some(Point::new(wrap(x, width) - width / 2, wrap(y, height) - height / 2))
    }

    /// The cells just outside the grid that stand for `cell`. Some may come more than once.
    pub(crate) fn images(&self, cell: Point) -> impl Iterator<Item = Point> {
        // Being neighbors is mutual, so each image touches a cell that `cell` sees over an edge.
        let seen = self.outside_neighbors(cell).filter_map(|neighbor| self.resolve(neighbor));
        seen.flat_map(|seen| self.outside_neighbors(seen))
            .filter(move |&image| self.resolve(image) == Some(cell))
    }

    /// The neighbors of `cell` that are off the grid.
    pub(crate) fn outside_neighbors(&self, cell: Point) -> impl Iterator<Item = Point> + use<> {
        let rect = self.rect();
        AROUND
            .into_iter()
            .filter_map(move |(dx, dy)| cell.checked_add(dx, dy))
            .filter(move |&near| !rect.contains(near))
    }
}
