//! Boxes that move at a constant velocity, and the times at which two of them are close enough to
//! interact. A spaceship's bounding box can be followed this way without simulating its cells.

use num_integer::gcd;

use super::{Point, Rect};

/// The greatest distance at which two cells share a neighbor. Cells that are further apart cannot
/// interact in one step.
pub(crate) const INTERACTION_DISTANCE: u64 = 2;

/// A velocity as an exact fraction: `cells` moved in `time` units of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Velocity {
    /// The distance moved to the right, and the distance moved down.
    pub(crate) cells: [i64; 2],
    pub(crate) time: i64,
}

impl Velocity {
    /// Returns the velocity (`dx`, `dy`) / `time` in lowest terms, so that equal velocities compare
    /// equal. `time` must be positive.
    pub(crate) fn new((dx, dy): (i64, i64), time: i64) -> Self {
        let common = gcd(gcd(dx, dy), time);
        Self { cells: [dx / common, dy / common], time: time / common }
    }
}

/// A rectangle that moves at a constant velocity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MovingBox {
    /// The position at time 0.
    pub(crate) rect: Rect,
    pub(crate) velocity: Velocity,
}

impl MovingBox {
    /// Returns the smallest box that contains this one and `other`, which must have the same
    /// velocity.
    pub(crate) fn hull(&self, other: &Self) -> Self {
        Self { rect: self.rect.hull(other.rect), ..*self }
    }

    /// Returns this box with its starting position moved right by `x` and down by `y`. The result
    /// must lie within `i64`.
    pub(crate) fn moved(&self, Point { x, y }: Point) -> Self {
        let rect = self.rect;
        let top_left = (rect.left() + x, rect.top() + y);
        let bottom_right = (rect.right() + x, rect.bottom() + y);
        Self { rect: Rect::from_corners(top_left, bottom_right), ..*self }
    }

    /// Returns the first and last times in `from..=to` at which the two boxes are within
    /// [`INTERACTION_DISTANCE`] of each other, or `None` if they never are. They are also that
    /// close at every time in between.
    pub(crate) fn times_near(&self, other: &Self, from: i128, to: i128) -> Option<(i128, i128)> {
        let (ours, theirs) = (self.velocity, other.velocity);
        // Distances are multiplied by `scale`, so that both velocities are whole numbers.
        let scale = i128::from(ours.time) * i128::from(theirs.time);
        let reach = i128::from(INTERACTION_DISTANCE);
        let (mut from, mut to) = (from, to);
        for (axis, spans) in self.rect.spans().into_iter().zip(other.rect.spans()).enumerate() {
            let ([our_first, our_last], [their_first, their_last]) = spans;
            // Along this axis, the boxes are near at time `t` if
            // `min <= relative_speed * t <= max`.
            let relative_speed = i128::from(ours.cells[axis]) * i128::from(theirs.time)
                - i128::from(theirs.cells[axis]) * i128::from(ours.time);
            let min = (their_first - our_last - reach) * scale;
            let max = (their_last - our_first + reach) * scale;
            // Negate the inequality if necessary, so that the speed is not negative.
            let (relative_speed, min, max) = if relative_speed < 0 {
                (-relative_speed, -max, -min)
            } else {
                (relative_speed, min, max)
            };
            if relative_speed != 0 {
                // Boxes that are moving apart are common, so detect them without the slow
                // divisions.
                if from == 0 && max < 0 {
                    return None;
                }
                // Solve for `t`, rounding the first time up and the last time down.
                from = from.max(-(-min).div_euclid(relative_speed));
                to = to.min(max.div_euclid(relative_speed));
            } else if min > 0 || max < 0 {
                // The boxes keep their distance along this axis, and it is too great.
                return None;
            }
        }
        (from <= to).then_some((from, to))
    }
}
