//! The storage of the Larger than Life engine: *patches* of 64x64 cells with a byte per cell, and
//! the arithmetic for cutting rectangles along their edges.

use super::strips::{RowView, STRIP, compare, copy};
use crate::base::{HashMap, Point, Rect};
use crate::rule::State;

/// The column and row of a square in a [`Tiling`]. Square (0, 0) has its top-left cell at (0, 1),
/// not (0, 0), so that squares line up with the 8x8 blocks of a pattern.
pub(super) type TilingKey = [i64; 2];

/// The stored patches, by their keys in [`PATCHES`].
pub(super) type PatchMap = HashMap<TilingKey, Patch>;

/// A division of the plane into equal squares.
#[derive(Clone, Copy)]
pub(super) struct Tiling {
    /// The base-2 logarithm of the side of a square.
    pub(super) log_side: u32,
}

/// The tiling into blocks of 8x8 cells.
pub(super) const BLOCKS: Tiling = Tiling { log_side: 3 };

/// The tiling into patches of 64x64 cells.
pub(super) const PATCHES: Tiling = Tiling { log_side: 6 };

/// The width and height of a patch in cells.
pub(super) const SIDE: usize = 1 << PATCHES.log_side;

/// The bytes that a patch allocates: its cells, and padding so that a whole [strip](super::strips)
/// can be read from any cell.
pub(super) const PATCH_BYTES: usize = SIDE * SIDE + STRIP;

impl Tiling {
    /// Returns the key of the square that holds the cell (`x`, `y`).
    #[inline]
    pub(super) fn key(self, x: i64, y: i64) -> TilingKey {
        [x >> self.log_side, y.wrapping_sub(1) >> self.log_side]
    }

    /// Returns the cells of the square with this key.
    #[inline]
    pub(super) fn rect(self, [x, y]: TilingKey) -> Rect {
        let corner = Point::new(x << self.log_side, (y << self.log_side) + 1);
        let last = (1 << self.log_side) - 1;
        Rect::from_corners(corner, (corner.x + last, corner.y + last))
    }

    /// Returns the key of each square that `rect` overlaps, with the part of `rect` in that square.
    #[inline]
    pub(super) fn parts(self, rect: Rect) -> TilingParts {
        TilingParts { tiling: self, rect, next: Point::new(rect.left(), rect.top()) }
    }
}

/// An iterator over the parts into which a [`Tiling`] divides a rectangle, in reading order.
pub(super) struct TilingParts {
    tiling: Tiling,
    rect: Rect,
    /// The top-left cell of the next part.
    next: Point,
}

impl Iterator for TilingParts {
    type Item = (TilingKey, Rect);

    #[inline(always)]
    fn next(&mut self) -> Option<(TilingKey, Rect)> {
        let Self { tiling, rect, next: first } = *self;
        let mask = (1 << tiling.log_side) - 1;
        if first.y > rect.bottom() {
            return None;
        }
        // Setting the low bits gives the square's last column or row. The `- 1` and `+ 1` are
        // because squares start at y = 1.
        let right = rect.right().min(first.x | mask);
        let bottom = rect.bottom().min(((first.y - 1) | mask) + 1);
        self.next = if right == rect.right() {
            Point::new(rect.left(), bottom + 1)
        } else {
            Point::new(right + 1, first.y)
        };
        Some((tiling.key(first.x, first.y), Rect::from_corners(first, (right, bottom))))
    }
}

/// A square of 64x64 cells.
pub(super) struct Patch {
    /// The states in reading order, followed by padding.
    cells: Vec<State>,
    /// The bounding box of the cells that are not in state 0.
    pub(super) occupied: Option<Rect>,
    /// The number of cells that are not in state 0.
    pub(super) population: u32,
}

impl Patch {
    pub(super) fn empty() -> Result<Self, std::collections::TryReserveError> {
        let mut cells = Vec::new();
        cells.try_reserve_exact(PATCH_BYTES)?;
        cells.resize(PATCH_BYTES, 0);
        Ok(Self { cells, occupied: None, population: 0 })
    }

    /// Returns the index of the cell (`x`, `y`) in the `cells` of its patch.
    #[inline]
    fn index(x: i64, y: i64) -> usize {
        y.wrapping_sub(1) as usize % SIDE * SIDE + x as usize % SIDE
    }

    /// Returns a view of the rows that has the cell (`x`, `y`) at its top left. That cell must be
    /// in this patch.
    #[inline]
    pub(super) fn rows_from(&self, x: i64, y: i64) -> RowView<'_> {
        RowView { cells: &self.cells[Self::index(x, y)..], pitch: SIDE }
    }

    /// Copies `states` into `rect`, which must lie in this patch. Call
    /// [`Self::update_bounds_and_population`] afterward.
    #[inline(always)]
    pub(super) fn write(&mut self, rect: Rect, states: RowView<'_>) {
        copy(rect, states, &mut self.cells[Self::index(rect.left(), rect.top())..], SIDE);
    }

    /// Recomputes the bounding box and the population, after cells within `rect` have been written.
    #[inline(always)]
    pub(super) fn update_bounds_and_population(&mut self, rect: Rect) {
        let rect = self.occupied.map_or(rect, |occupied| occupied.hull(rect));
        // The cells that differ from an empty view are the occupied ones. With a pitch (the
        // distance between rows) of 0, one empty row serves as every row.
        let empty = RowView { cells: &[0; SIDE], pitch: 0 };
        let found = compare(rect, self.rows_from(rect.left(), rect.top()), empty);
        self.occupied = found.map(|(occupied, _)| occupied);
        self.population = found.map_or(0, |(_, population)| population);
    }
}
