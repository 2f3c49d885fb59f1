//! The eight *headings*, which are the velocities that StreamLife recognizes. They are those of a
//! glider (c/4 diagonal) and of a lightweight spaceship (c/2 orthogonal), in four directions each.
//!
//! Two opposite headings share an *axis*. A *track* is one line of cells parallel to an axis, so a
//! ship that travels along the axis stays on the same tracks. (Life literature calls it a lane, but
//! in this crate a lane is a part of a SIMD vector.)

use crate::engine::kernel::Lanes;

/// The number of generations in which a ship moves by its heading's `dx` and `dy`.
pub(super) const PERIOD: usize = 4;

/// The number of axes. The two headings of an axis have the indices `2 * axis` and `2 * axis + 1`
/// in [`HEADINGS`].
pub(super) const AXES: usize = 4;

/// A displacement in cells per [`PERIOD`] generations. `dx` is eastward and `dy` is southward.
#[derive(Clone, Copy)]
pub(super) struct Heading {
    pub(super) dx: isize,
    pub(super) dy: isize,
}

/// All headings, as pairs of opposites. StreamLife keeps opposite ships in separate quadtrees,
/// called *layers*. Ships with the first heading of a pair belong in the first layer, and ships
/// with the second belong in the second layer.
pub(super) const HEADINGS: [Heading; 2 * AXES] = [
    Heading { dx: 1, dy: 1 },
    Heading { dx: -1, dy: -1 },
    Heading { dx: -1, dy: 1 },
    Heading { dx: 1, dy: -1 },
    Heading { dx: 0, dy: 2 },
    Heading { dx: 0, dy: -2 },
    Heading { dx: 2, dy: 0 },
    Heading { dx: -2, dy: 0 },
];

impl Heading {
    /// Returns the index of the row where a ship that is now in `row` was one period ago.
    #[inline(always)]
    pub(super) fn source_of(self, row: usize) -> usize {
        row.wrapping_add_signed(-self.dy)
    }

    /// Shifts a row of cells horizontally, as this heading does in one period.
    #[inline(always)]
    pub(super) fn move_along<L: Lanes>(self, row: L) -> L {
        if self.dx < 0 {
            row.shifted_west(-self.dx as u32)
        } else {
            row.shifted_east(self.dx as u32)
        }
    }
}

/// Returns the number of the track along `axis` that contains cell (`x`, `y`) of a square that is
/// `side` cells wide. The number is linear in `x`, `y` and `side`, and lies between 0 and
/// `2 * side`.
#[inline]
pub(super) fn track(axis: usize, x: u32, y: u32, side: u32) -> u32 {
    // The axes are southeast, southwest, south and east, in the order of `HEADINGS`.
    [x + side - y, x + y, x, y][axis]
}

/// For each axis, the largest difference between the tracks of two cells in one 3x3 neighborhood.
pub(super) const INTERACTION_RANGE: [u32; AXES] = [4, 4, 2, 2];
