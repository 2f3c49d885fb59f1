//! The cells, in squares of a byte to a cell.

use super::strips::{Rows, STRIP, copy, differences};
use crate::base::{HashMap, Point, Rect};
use crate::rule::State;

/// A square's column and row. Square (0, 0) has its top-left cell at (0, 1), as block (0, 0) does.
pub(super) type Key = [i64; 2];

pub(super) type PatchMap = HashMap<Key, Patch>;

/// A way to cut the plane into squares, whose side is two to this power.
#[derive(Clone, Copy)]
pub(super) struct Tiling(pub(super) u32);

pub(super) const BLOCKS: Tiling = Tiling(3);
pub(super) const PATCHES: Tiling = Tiling(6);

/// The cells across a patch.
pub(super) const SIDE: usize = 1 << PATCHES.0;

/// The bytes that a patch allocates.
pub(super) const PATCH_BYTES: usize = SIDE * SIDE + STRIP;

impl Tiling {
    /// The square that holds the cell (`x`, `y`).
    #[inline]
    pub(super) fn key(self, x: i64, y: i64) -> Key {
        [x >> self.0, y.wrapping_sub(1) >> self.0]
    }

    #[inline]
    pub(super) fn rect(self, [x, y]: Key) -> Rect {
        let (corner, last) = (Point::new(x << self.0, (y << self.0) + 1), (1 << self.0) - 1);
        Rect::from_corners(corner, (corner.x + last, corner.y + last))
    }

    /// Each square that `rect` meets, with the part of `rect` that is in it.
    #[inline]
    pub(super) fn parts(self, rect: Rect) -> Parts {
        Parts { tiling: self, rect, next: Point::new(rect.left(), rect.top()) }
    }
}

/// The parts into which a [`Tiling`] divides a rectangle, in reading order.
pub(super) struct Parts {
    tiling: Tiling,
    rect: Rect,
    next: Point,
}

impl Iterator for Parts {
    type Item = (Key, Rect);

    #[inline(always)]
    fn next(&mut self) -> Option<(Key, Rect)> {
        let Self { tiling, rect, next: first } = *self;
        let mask = (1 << tiling.0) - 1;
        if first.y > rect.bottom() {
            return None;
        }
        let right = rect.right().min(first.x | mask);
        let bottom = rect.bottom().min(((first.y - 1) | mask) + 1);
        self.next = match right == rect.right() {
            true => Point::new(rect.left(), bottom + 1),
            false => Point::new(right + 1, first.y),
        };
        Some((tiling.key(first.x, first.y), Rect::from_corners(first, (right, bottom))))
    }
}

pub(super) struct Patch {
    cells: Vec<State>,
    /// The smallest box around the cells that are not in state 0, and their number.
    pub(super) occupied: Option<Rect>,
    pub(super) population: u32,
}

impl Patch {
    pub(super) fn empty() -> Result<Self, std::collections::TryReserveError> {
        let mut cells = Vec::new();
        cells.try_reserve_exact(PATCH_BYTES)?;
        cells.resize(PATCH_BYTES, 0);
        Ok(Self { cells, occupied: None, population: 0 })
    }

    /// Where the cell (`x`, `y`) is among the cells of its patch.
    #[inline]
    fn index(x: i64, y: i64) -> usize {
        y.wrapping_sub(1) as usize % SIDE * SIDE + x as usize % SIDE
    }

    /// The rows from the cell (`x`, `y`), which is in this patch.
    #[inline]
    pub(super) fn rows_from(&self, x: i64, y: i64) -> Rows<'_> {
        Rows { cells: &self.cells[Self::index(x, y)..], pitch: SIDE }
    }

    /// Puts `states` in `rect`, which is in this patch. The patch must then be [measured](Self::measure).
    #[inline(always)]
    pub(super) fn write(&mut self, rect: Rect, states: Rows<'_>) {
        copy(rect, states, &mut self.cells[Self::index(rect.left(), rect.top())..], SIDE);
    }

    /// Finds the box and the population again, after cells have been written within `rect`.
    #[inline(always)]
    pub(super) fn measure(&mut self, rect: Rect) {
        let rect = self.occupied.map_or(rect, |occupied| occupied.hull(rect));
        let empty = Rows { cells: &[0; SIDE], pitch: 0 };
        let found = differences(rect, self.rows_from(rect.left(), rect.top()), empty);
        self.occupied = found.map(|(occupied, _)| occupied);
        self.population = found.map_or(0, |(_, population)| population);
    }
}
