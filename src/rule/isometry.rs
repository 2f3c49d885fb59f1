//! The turns and flips that a rule treats alike.

use super::range::RangeRule;
use super::{FULL, Family, Neighborhood, Rule, RuleTable, bit_at};
use crate::base::Point;

/// Takes (x, y) to (ax + by, cx + dy).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Isometry([i64; 4]);

impl Isometry {
    /// The four that the square and the hexagon share, the other four of the square, and the other eight
    /// of the hexagon that lacks NE and SW.
    #[rustfmt::skip]
    const ALL: [[i64; 4]; 16] = [
        [1, 0, 0, 1], [-1, 0, 0, -1], [0, 1, 1, 0], [0, -1, -1, 0],
        [-1, 0, 0, 1], [1, 0, 0, -1], [0, -1, 1, 0], [0, 1, -1, 0],
        [1, -1, 1, 0], [-1, 1, -1, 0], [0, -1, 1, -1], [0, 1, -1, 1],
        [1, 0, 1, -1], [-1, 0, -1, 1], [1, -1, 0, -1], [-1, 1, 0, 1],
    ];

    pub(crate) const IDENTITY: Self = Self(Self::ALL[0]);
    const TRANSPOSE: Self = Self(Self::ALL[2]);
    const FLIP_X: Self = Self(Self::ALL[4]);

    /// All sixteen, of which the first eight are those of the square.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().map(Self)
    }

    /// Whether `isometries` are just the eight of the square.
    pub(crate) fn are_of_the_square(isometries: &[Self]) -> bool {
        Self::all().take(8).eq(isometries.iter().copied())
    }

    /// Those that `pass`, of either the square or the hexagon. A rule that ignores most neighbors may pass
    /// some of each, but only those of one shape make a group.
    fn group(pass: impl Fn(Self) -> bool) -> Vec<Self> {
        // These two generate all eight, and most rules have them.
        if pass(Self::TRANSPOSE) && pass(Self::FLIP_X) {
            return Self::all().take(8).collect();
        }
        let is_square = Self::all().take(8).skip(4).any(&pass);
        Self::all().take(if is_square { 8 } else { 16 }).filter(|&turn| pass(turn)).collect()
    }

    /// The cell must be within 2^62 of the origin.
    #[inline]
    pub(crate) fn apply(self, Point { x, y }: Point) -> Point {
        let [a, b, c, d] = self.0;
        Point::new(a * x + b * y, c * x + d * y)
    }

    /// The image of each neighborhood, less any neighbor that is taken out of the 3x3 square.
    pub(crate) fn images_of_neighborhoods(self) -> [Neighborhood; FULL as usize + 1] {
        let mut images = [0; FULL as usize + 1];
        for bit in 0..9 {
            let Point { x, y } = self.apply(Point::new(1 - bit % 3, 1 - bit / 3));
            let image = if x.abs() <= 1 && y.abs() <= 1 { bit_at(x, y) } else { 0 };
            let (without_bit, with_bit) = images.split_at_mut(1 << bit);
            for (with, without) in with_bit.iter_mut().zip(without_bit) {
                *with = *without | image;
            }
        }
        images
    }

    /// Whether `table` gives every neighborhood the same state as its image. So a neighbor that is taken out of
    /// the 3x3 square must be one that `table` ignores.
    pub(crate) fn preserves(self, table: &RuleTable) -> bool {
        let mut pairs = (0..=FULL).zip(self.images_of_neighborhoods());
        pairs.all(|(cells, image)| table.next_state(cells) == table.next_state(image))
    }

    /// Whether every neighbor has the same weight as its image.
    fn preserves_weights(self, rule: &RangeRule) -> bool {
        let (neighbors, reach) = (&rule.neighbors, i64::from(rule.neighbors.reach()));
        neighbors.offsets().all(|(dx, dy)| {
            let Point { x, y } = self.apply(Point::new(dx.into(), dy.into()));
            let is_within_reach = x.abs().max(y.abs()) <= reach;
            let weight = if is_within_reach { neighbors.weight(x as i32, y as i32) } else { 0 };
            weight == neighbors.weight(dx, dy)
        })
    }
}

impl Rule {
    /// The turns and flips after which any pattern runs alike on the open plane, starting with the identity.
    ///
    /// Returns `None` where they are not worked out: under a rule table, whose states may stand for directions,
    /// and on a grid of triangles.
    pub(crate) fn isometries(&self) -> Option<Vec<Isometry>> {
        Some(match &self.family {
            Family::TwoState(base) | Family::Generations { base, .. } => {
                let table = base.table();
                Isometry::group(|turn| table == &RuleTable::LIFE || turn.preserves(table))
            }
            Family::Marked { base, neighbors, .. } => {
                // A boundary and the colors of Super act on all these neighbors, whatever the base does.
                let has_neighbor = RuleTable::from_fn(|cells| cells & neighbors != 0);
                Isometry::group(|turn| {
                    turn.preserves(base.table()) && turn.preserves(&has_neighbor)
                })
            }
            Family::Range(range) if !self.is_triangular() => {
                Isometry::group(|turn| turn.preserves_weights(range))
            }
            Family::Range(_) | Family::Table(_) => return None,
        })
    }
}
