//! Boxes that move steadily, and when two of them are near.

use num_integer::gcd;

use super::{Point, Rect};

/// Cells this far apart can share a neighbor. Further apart, they cannot affect each other.
pub(crate) const REACH: u64 = 2;

/// Cells moved right and down in so many units of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Velocity {
    pub(crate) cells: [i64; 2],
    pub(crate) time: i64,
}

impl Velocity {
    /// In lowest terms, so that equal velocities are equal. `time` is positive.
    pub(crate) fn new((dx, dy): (i64, i64), time: i64) -> Self {
        let common = gcd(gcd(dx, dy), time);
        Self { cells: [dx / common, dy / common], time: time / common }
    }
}

/// A box that is at `rect` at time 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MovingBox {
    pub(crate) rect: Rect,
    pub(crate) velocity: Velocity,
}

impl MovingBox {
    /// The box around this and another of the same velocity.
    pub(crate) fn hull(&self, other: &Self) -> Self {
        Self { rect: self.rect.hull(other.rect), ..*self }
    }

    /// The same, starting so much further right and down. It must stay within `i64`.
    pub(crate) fn moved(&self, Point { x, y }: Point) -> Self {
        let rect = self.rect;
        let corners = ((rect.left() + x, rect.top() + y), (rect.right() + x, rect.bottom() + y));
        Self { rect: Rect::from_corners(corners.0, corners.1), ..*self }
    }

    /// The first and last times within `from..=to` at which the two boxes are within [`REACH`] of
    /// each other. They are so at all times between, and at no others.
    pub(crate) fn times_near(&self, other: &Self, from: i128, to: i128) -> Option<(i128, i128)> {
        let (ours, theirs) = (self.velocity, other.velocity);
        let (scale, reach) = (i128::from(ours.time) * i128::from(theirs.time), i128::from(REACH));
        let (mut from, mut to) = (from, to);
        for (axis, (a, b)) in self.rect.spans().into_iter().zip(other.rect.spans()).enumerate() {
            // The boxes are near on this axis while `least <= gain * t <= most`.
            let gain = i128::from(ours.cells[axis]) * i128::from(theirs.time)
                - i128::from(theirs.cells[axis]) * i128::from(ours.time);
            let (least, most) = ((b[0] - a[1] - reach) * scale, (b[1] - a[0] + reach) * scale);
            let (gain, least, most) =
                if gain < 0 { (-gain, -most, -least) } else { (gain, least, most) };
            if gain != 0 {
                // Boxes that are moving apart are common, and need no slow division.
                if from == 0 && most < 0 {
                    return None;
                }
                from = from.max(-(-least).div_euclid(gain));
                to = to.min(most.div_euclid(gain));
            } else if least > 0 || most < 0 {
                return None;
            }
        }
        (from <= to).then_some((from, to))
    }
}
