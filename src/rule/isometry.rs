//! Finds the symmetries of a rule: the rotations and reflections that do not change how any pattern
//! evolves.
//!
//! The candidates are the 8 symmetries of the square and the 12 of the hexagon. A hexagonal rule
//! runs on square cells, by ignoring the NE and SW neighbors.

use super::range::RangeRule;
use super::{ALL_ALIVE, Family, Neighborhood, Rule, TwoStateTable, bit_at};
use crate::base::Point;

/// A rotation or reflection about the origin. The matrix `[a, b, c, d]` takes (x, y) to (ax + by,
/// cx + dy).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Isometry([i64; 4]);

impl Isometry {
    /// The matrix of every isometry. Those on the first line below are shared by the square and the
    /// hexagon, those on the second belong only to the square, and the rest belong only to the
    /// hexagon.
    #[rustfmt::skip]
    const ALL: [[i64; 4]; 16] = [
        [1, 0, 0, 1], [-1, 0, 0, -1], [0, 1, 1, 0], [0, -1, -1, 0],
        [-1, 0, 0, 1], [1, 0, 0, -1], [0, -1, 1, 0], [0, 1, -1, 0],
        [1, -1, 1, 0], [-1, 1, -1, 0], [0, -1, 1, -1], [0, 1, -1, 1],
        [1, 0, 1, -1], [-1, 0, -1, 1], [1, -1, 0, -1], [-1, 1, 0, 1],
    ];

    /// How many isometries at the start of [`ALL`](Self::ALL) belong to both shapes.
    const SHARED_COUNT: usize = 4;
    /// How many isometries at the start of [`ALL`](Self::ALL) belong to the square.
    const SQUARE_COUNT: usize = 8;

    pub(crate) const IDENTITY: Self = Self(Self::ALL[0]);
    const TRANSPOSE: Self = Self(Self::ALL[2]);
    const FLIP_X: Self = Self(Self::ALL[4]);

    /// Returns all sixteen isometries. The first eight are the symmetries of the square.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().map(Self)
    }

    /// Returns the eight symmetries of the square.
    fn of_square() -> impl Iterator<Item = Self> {
        Self::all().take(Self::SQUARE_COUNT)
    }

    /// Returns whether `isometries` are exactly the eight symmetries of the square, in the order of
    /// [`all`](Self::all).
    pub(crate) fn are_square_symmetries(isometries: &[Self]) -> bool {
        Self::of_square().eq(isometries.iter().copied())
    }

    /// Returns the isometries that satisfy `is_symmetry`, chosen either from the square's or from
    /// the hexagon's.
    ///
    /// A rule that ignores most of its neighbors may have symmetries of both shapes, but a mixture
    /// of the two is not closed under composition. Only the square's are then returned.
    fn group(is_symmetry: impl Fn(Self) -> bool) -> Vec<Self> {
        // These two generate all eight symmetries of the square, and most rules have them.
        if is_symmetry(Self::TRANSPOSE) && is_symmetry(Self::FLIP_X) {
            return Self::of_square().collect();
        }
        let has_square_only_symmetry = Self::of_square().skip(Self::SHARED_COUNT).any(&is_symmetry);
        let candidates =
            if has_square_only_symmetry { Self::SQUARE_COUNT } else { Self::ALL.len() };
        Self::all().take(candidates).filter(|&isometry| is_symmetry(isometry)).collect()
    }

    /// Returns the image of a cell, which must be within 2^62 of the origin.
    #[inline]
    pub(crate) fn apply(self, Point { x, y }: Point) -> Point {
        let [a, b, c, d] = self.0;
        Point::new(a * x + b * y, c * x + d * y)
    }

    /// Returns the image of every [`Neighborhood`] (a 3x3 square of cells, one bit each), indexed
    /// by that neighborhood. A neighbor whose image is outside the 3x3 square is dropped.
    pub(crate) fn images_of_neighborhoods(self) -> [Neighborhood; ALL_ALIVE as usize + 1] {
        let mut images = [0; ALL_ALIVE as usize + 1];
        for bit in 0..9 {
            // Bit 0 is the bottom-right cell, and the bits go leftward and then upward.
            let cell = Point::new(1 - bit % 3, 1 - bit / 3);
            let Point { x, y } = self.apply(cell);
            let image_of_cell = if x.abs() <= 1 && y.abs() <= 1 { bit_at(x, y) } else { 0 };
            // The entries below `1 << bit` are complete. The next `1 << bit` entries are the same
            // neighborhoods with this cell added, so each pass doubles the complete part.
            let (without_cell, with_cell) = images.split_at_mut(1 << bit);
            for (with, without) in with_cell.iter_mut().zip(without_cell) {
                *with = *without | image_of_cell;
            }
        }
        images
    }

    /// Returns whether `table` gives every neighborhood the same next state as its image. That
    /// requires `table` to ignore any neighbor whose image is outside the 3x3 square.
    pub(crate) fn preserves(self, table: &TwoStateTable) -> bool {
        let mut pairs = (0..=ALL_ALIVE).zip(self.images_of_neighborhoods());
        pairs.all(|(cells, image)| table.next_state(cells) == table.next_state(image))
    }

    /// Returns whether every neighbor has the same weight as its image.
    fn preserves_weights(self, rule: &RangeRule) -> bool {
        let neighbors = &rule.neighbors;
        let reach = i64::from(neighbors.reach());
        neighbors.offsets().all(|(dx, dy)| {
            let Point { x, y } = self.apply(Point::new(dx.into(), dy.into()));
            let is_within_reach = x.abs().max(y.abs()) <= reach;
            let weight = if is_within_reach { neighbors.weight(x as i32, y as i32) } else { 0 };
            weight == neighbors.weight(dx, dy)
        })
    }
}

impl Rule {
    /// Returns the rotations and reflections that do not change how any pattern evolves on the
    /// unbounded plane, starting with the identity.
    ///
    /// Returns `None` for rules whose symmetries are not computed: a rule table, whose states may
    /// stand for directions, and a rule on triangles.
    pub(crate) fn isometries(&self) -> Option<Vec<Isometry>> {
        Some(match &self.family {
            Family::TwoState(base) | Family::Generations { base, .. } => {
                let table = base.table();
                // Life has every symmetry of the square, so the commonest rule skips the test.
                Isometry::group(|isometry| {
                    table == &TwoStateTable::LIFE || isometry.preserves(table)
                })
            }
            Family::Marked { base, neighbors, .. } => {
                // These are the History and Super rules. A cell's next state also depends on the
                // exact states of all its `neighbors`, even those that the base rule ignores. The
                // set of `neighbors` must therefore be symmetric too.
                let has_neighbor = TwoStateTable::from_fn(|cells| cells & neighbors != 0);
                Isometry::group(|isometry| {
                    isometry.preserves(base.table()) && isometry.preserves(&has_neighbor)
                })
            }
            Family::Range(range) if !self.is_triangular() => {
                Isometry::group(|isometry| isometry.preserves_weights(range))
            }
            Family::Range(_) | Family::Table(_) => return None,
        })
    }
}
