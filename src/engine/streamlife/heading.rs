//! The velocities that StreamLife looks for: a glider's and a lightweight spaceship's, each way.

use crate::engine::kernel::Lanes;

/// The generations in which a ship moves by its heading.
pub(super) const PERIOD: usize = 4;

/// A line of travel: its two headings are numbers `2 * axis` and `2 * axis + 1`.
pub(super) const AXES: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Heading {
    pub(super) dx: isize,
    pub(super) dy: isize,
}

/// The second of each pair is the one that is sorted into the second layer.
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
    /// The row whose cells this heading brings to `row`.
    #[inline(always)]
    pub(super) fn source_of(self, row: usize) -> usize {
        row.wrapping_add_signed(-self.dy)
    }

    #[inline(always)]
    pub(super) fn move_along<L: Lanes>(self, row: L) -> L {
        if self.dx < 0 { row.west(-self.dx as u32) } else { row.east(self.dx as u32) }
    }
}

/// The lane of a cell in a square: a number that travel along `axis` does not change. It is linear in
/// its arguments, and from 0 to twice the side.
#[inline]
pub(super) fn lane(axis: usize, x: u32, y: u32, side: u32) -> u32 {
    [x + side - y, x + y, x, y][axis]
}

/// The most by which the lanes of two cells of one 3x3 square can differ.
pub(super) const REACH: [u32; AXES] = [4, 4, 2, 2];
