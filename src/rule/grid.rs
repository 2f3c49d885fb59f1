//! The grid that a rule runs on: its size, and how its edges are joined.
//!
//! An edge is either a *wall*, beyond which there are no cells, or a *join*, which is glued to
//! another edge. A position just beyond a join stands for a cell inside the grid, and is called an
//! *image* of that cell. [`suffix`](super::suffix) parses and prints grids.

use crate::base::{Bounds, Coordinate, Count, Error, ErrorKind, OFFSETS_3X3, Point, Rect, Result};

/// The greatest width or height of a grid, in cells.
pub(super) const MAX_SIDE: u32 = 2_000_000_000;

/// How the edges of a grid join.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topology {
    /// No joins. Any edges are walls.
    Plane,
    /// Opposite edges are joined. At most one shift is nonzero, and it is less than the length of
    /// the edge that it moves along.
    Torus {
        /// How far a cell moves to the right when it crosses the bottom edge to the top.
        top_shift: u32,
        /// How far a cell moves down when it crosses the right edge to the left.
        side_shift: u32,
    },
    /// A Klein bottle: opposite edges are joined, and one pair is joined in reverse.
    Klein {
        /// Whether the reversed pair is the top and bottom, rather than the left and right.
        top_reversed: bool,
        /// Whether the reversed join is also shifted by one cell.
        shifted: bool,
    },
    /// Both pairs of opposite edges are joined in reverse.
    CrossSurface,
    /// The top edge is joined to the left, and the bottom to the right. The grid is square.
    Sphere,
}

/// A grid centered on the origin. A width or height of 0 means that it is infinite along that axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Grid {
    pub(crate) topology: Topology,
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl Grid {
    pub(crate) const UNBOUNDED: Self = Self { topology: Topology::Plane, width: 0, height: 0 };

    /// Returns a finite grid. Fails unless each side is from 1 to [`MAX_SIDE`].
    pub(crate) fn new(topology: Topology, width: u32, height: u32) -> Result<Self> {
        if [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Ok(Self { topology, width, height });
        }
        let cause =
            format!("a grid cannot be {width} by {height}; each side must be from 1 to {MAX_SIDE}");
        Err(Error::new(ErrorKind::Invalid, cause))
    }

    /// Returns whether the grid has any edge: it is finite along at least one axis.
    pub(crate) fn is_bounded(&self) -> bool {
        self.width != 0 || self.height != 0
    }

    /// Returns whether the grid is finite along both axes.
    pub(crate) fn is_finite(&self) -> bool {
        self.width != 0 && self.height != 0
    }

    /// Returns the rectangle of the grid's cells. An infinite side spans all of `i64`.
    #[inline]
    pub(crate) fn rect(&self) -> Rect {
        let span = |side: u32| match i64::from(side) {
            0 => (i64::MIN, i64::MAX),
            side => (-(side / 2), side - side / 2 - 1),
        };
        let (left, right) = span(self.width);
        let (top, bottom) = span(self.height);
        Rect::from_corners((left, top), (right, bottom))
    }

    /// Returns the number of empty rows or columns between the box `cells`, which must be inside
    /// the grid, and the nearest edge of a bounded grid. For that many generations, a rule of range
    /// 1 behaves as it does on the unbounded plane.
    pub(crate) fn clearance(&self, cells: &Bounds) -> Count {
        let rect = self.rect();
        let left_gap = &cells.x - &rect.left().into();
        let right_gap = Coordinate::from(rect.right()) - cells.right();
        let top_gap = &cells.y - &rect.top().into();
        let bottom_gap = Coordinate::from(rect.bottom()) - cells.bottom();
        let (across, down) = (left_gap.min(right_gap), top_gap.min(bottom_gap));
        // A side of 0 is infinite, so there are no edges along that axis. The method is not meant
        // for a grid that is infinite along both, so the 0 for that case is arbitrary.
        let Coordinate(gap) = match (self.width, self.height) {
            (0, 0) => Coordinate::default(),
            (_, 0) => across,
            (0, _) => down,
            _ => across.min(down),
        };
        // The box is inside the grid, so the gap is not negative.
        let (_sign, magnitude) = gap.into_parts();
        Count(magnitude)
    }

    /// Returns whether a move by (`dx`, `dy`) maps the grid onto itself, so that a pattern evolves
    /// in the same way in both positions.
    pub(super) fn is_unchanged_by_move(&self, dx: i64, dy: i64) -> bool {
        matches!(self.topology, Topology::Torus { .. })
            || ((dx == 0 || self.width == 0) && (dy == 0 || self.height == 0))
    }

    /// Fails if the box `cells` extends beyond the grid.
    pub(crate) fn require_inside(&self, cells: &Bounds) -> Result<()> {
        let rect = self.rect();
        let fits_across =
            self.width == 0 || (cells.x >= rect.left() && cells.right() <= rect.right());
        let fits_down =
            self.height == 0 || (cells.y >= rect.top() && cells.bottom() <= rect.bottom());
        if fits_across && fits_down {
            return Ok(());
        }
        let range = |side, first, last| {
            if side == 0 { "any".to_owned() } else { format!("{first} to {last}") }
        };
        let xs = range(self.width, rect.left(), rect.right());
        let ys = range(self.height, rect.top(), rect.bottom());
        let cause = format!(
            "cells lie outside the rule's grid: they span {cells}, but it holds x {xs} and y {ys}"
        );
        Err(Error::new(ErrorKind::OutOfRange, cause))
    }

    /// Returns the grid cell that the position `cell` stands for, or `None` if it is beyond a wall.
    ///
    /// A position inside the grid stands for itself. A position outside must be adjacent to the
    /// grid, except on a plane or a torus, where it may be any distance away.
    pub(crate) fn resolve(&self, cell: Point) -> Option<Point> {
        let rect = self.rect();
        if rect.contains(cell) {
            return Some(cell);
        }
        // Coordinates here are relative to the top-left cell.
        let (width, height) = (i64::from(self.width), i64::from(self.height));
        let (x, y) = (cell.x.checked_add(width / 2)?, cell.y.checked_add(height / 2)?);
        // `laps` is the signed number of times that a position has crossed a join along one axis.
        // Along an infinite axis the side is 0, so `laps` gives 0 and `wrap` changes nothing.
        let laps = |value: i64, side: i64| value.checked_div_euclid(side).unwrap_or(0);
        let wrap = |value: i64, side: i64| value.checked_rem_euclid(side).unwrap_or(value);
        let (x_laps, y_laps) = (laps(x, width), laps(y, height));
        // Apply the join's shift or reflection. The result is then wrapped into the grid.
        let (x, y) = match self.topology {
            Topology::Plane => return None,
            Topology::Torus { top_shift, side_shift } => {
                (x + y_laps * i64::from(top_shift), y + x_laps * i64::from(side_shift))
            }
            Topology::Klein { top_reversed: true, shifted } if y_laps != 0 => {
                (width - 1 - i64::from(shifted) - x, y)
            }
            Topology::Klein { top_reversed: false, shifted } if x_laps != 0 => {
                (x, height - 1 - i64::from(shifted) - y)
            }
            Topology::Klein { .. } => (x, y),
            // A position diagonally beyond a corner stands for that corner cell.
            Topology::CrossSurface | Topology::Sphere if x_laps != 0 && y_laps != 0 => {
                (x.clamp(0, width - 1), y.clamp(0, height - 1))
            }
            Topology::CrossSurface if y_laps != 0 => (width - 1 - x, y),
            Topology::CrossSurface => (x, height - 1 - y),
            // Swapping x and y takes the top edge to the left edge, and the bottom to the right.
            Topology::Sphere => (y.clamp(0, height - 1), x.clamp(0, width - 1)),
        };
        Some(Point::new(wrap(x, width) - width / 2, wrap(y, height) - height / 2))
    }

    /// Returns the images of `cell`: the positions just outside the grid that stand for it. An
    /// image may be returned more than once.
    pub(crate) fn images(&self, cell: Point) -> impl Iterator<Item = Point> {
        // Adjacency is symmetric, so each image is next to one of the neighbors that `cell` has
        // across a join.
        let across_join =
            self.outside_neighbors(cell).filter_map(|neighbor| self.resolve(neighbor));
        across_join
            .flat_map(|neighbor| self.outside_neighbors(neighbor))
            .filter(move |&image| self.resolve(image) == Some(cell))
    }

    /// Returns the positions next to `cell` that are outside the grid.
    pub(crate) fn outside_neighbors(&self, cell: Point) -> impl Iterator<Item = Point> + use<> {
        let rect = self.rect();
        OFFSETS_3X3
            .into_iter()
            .filter_map(move |(dx, dy)| cell.checked_add(dx, dy))
            .filter(move |&near| !rect.contains(near))
    }
}
