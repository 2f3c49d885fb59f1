//! Proves that two growing regions never come close enough to interact.
//!
//! A *wedge* is the region that spans two [`MovingBox`]es. The growth analysis uses one to enclose
//! a stream of ships, with one box at the stream's source and the other at a ship that is flying
//! away from it.

use super::{INTERACTION_DISTANCE, MovingBox, Velocity};

/// The region that is, at each time from 0 on, the convex hull of two moving boxes.
#[derive(Clone, Copy)]
pub(crate) struct Wedge(pub(crate) [MovingBox; 2]);

/// A direction (dx, dy) that is perpendicular to a possible separating line.
type Normal = [i128; 2];

impl From<MovingBox> for Wedge {
    fn from(only: MovingBox) -> Self {
        Self([only; 2])
    }
}

impl Wedge {
    /// Returns whether the two wedges provably stay further apart than [`INTERACTION_DISTANCE`]
    /// forever.
    ///
    /// The proof is a line that always separates them. The lines tried are horizontal, vertical, or
    /// parallel to the difference between two of the four velocities. Every number in those
    /// velocities must be below 2^30, so that the products fit in an `i128`.
    pub(crate) fn stays_clear_of(&self, other: &Self) -> bool {
        let (Self([a, b]), Self([c, d])) = (self, other);
        let velocities = [a, b, c, d].map(|moving| moving.velocity);
        let pairs = (0..4).flat_map(|i| (0..i).map(move |j| (velocities[i], velocities[j])));
        let mut normals = [[1, 0], [0, 1]].into_iter().chain(pairs.map(normal_to_difference));
        normals.any(|normal| self.stays_behind(other, normal) || other.stays_behind(self, normal))
    }

    /// Returns whether, measured along `normal`, this wedge starts more than
    /// [`INTERACTION_DISTANCE`] behind `other`, and neither of its boxes moves faster than either
    /// of `other`'s.
    fn stays_behind(&self, other: &Self, normal: Normal) -> bool {
        let [normal_x, normal_y] = normal;
        // Cells that can interact differ by at most this much in their dot products with `normal`.
        let reach = i128::from(INTERACTION_DISTANCE) * (normal_x.abs() + normal_y.abs());
        // The speed of `subject` along `normal`, scaled to a common denominator with
        // `other_velocity`.
        let speed = |subject: Velocity, other_velocity: Velocity| {
            let [dx, dy] = subject.cells.map(i128::from);
            (normal_x * dx + normal_y * dy) * i128::from(other_velocity.time)
        };
        self.0.iter().all(|behind| {
            other.0.iter().all(|ahead| {
                let [_, front_of_behind] = extent(behind, normal);
                let [back_of_ahead, _] = extent(ahead, normal);
                front_of_behind + reach < back_of_ahead
                    && speed(behind.velocity, ahead.velocity)
                        <= speed(ahead.velocity, behind.velocity)
            })
        })
    }
}

/// Returns a direction that is perpendicular to the difference between two velocities.
fn normal_to_difference((a, b): (Velocity, Velocity)) -> Normal {
    let difference = |axis: usize| {
        i128::from(a.cells[axis]) * i128::from(b.time)
            - i128::from(b.cells[axis]) * i128::from(a.time)
    };
    [-difference(1), difference(0)]
}

/// Returns the lowest and highest dot products of `normal` with a corner of the box at time 0.
fn extent(subject: &MovingBox, normal: Normal) -> [i128; 2] {
    let spans = subject.rect.spans();
    // Along each axis, the box's maximum coordinate gives the higher product if `normal` is
    // positive there, and otherwise its minimum does.
    let product = |is_highest: bool, axis: usize| {
        let uses_maximum = is_highest == (normal[axis] > 0);
        normal[axis] * spans[axis][usize::from(uses_maximum)]
    };
    [false, true].map(|is_highest| product(is_highest, 0) + product(is_highest, 1))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::geometry::Rect;
    use crate::testing::seeded;

    fn boxes() -> impl Strategy<Value = MovingBox> {
        (-30..30i64, -30..30i64, 1..4u64, -2..=2i64, -2..=2i64, 2..5i64).prop_map(
            |(x, y, side, dx, dy, time)| MovingBox {
                rect: Rect::new(x, y, side, side).unwrap(),
                velocity: Velocity::new((dx, dy), time),
            },
        )
    }

    /// Returns evenly spaced points on the line between the top-left corners of a wedge's two boxes
    /// at `time`.
    fn spine(Wedge(ends): Wedge, time: f64) -> impl Iterator<Item = [f64; 2]> + Clone {
        let corner = move |end: usize, axis: usize| {
            let MovingBox { rect, velocity } = ends[end];
            rect.spans()[axis][0] as f64 + time * velocity.cells[axis] as f64 / velocity.time as f64
        };
        let weights = (0..=32).map(|step| f64::from(step) / 32.0);
        weights.map(move |weight| {
            [0, 1].map(|axis| weight * corner(0, axis) + (1.0 - weight) * corner(1, axis))
        })
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn wedges_that_stay_clear_have_no_points_in_reach(
            a in [boxes(), boxes()],
            b in [boxes(), boxes()],
        ) {
            let (a, b) = (Wedge(a), Wedge(b));
            for time in (0..200).step_by(4).map(f64::from).filter(|_| a.stays_clear_of(&b)) {
                // 2.0 is `INTERACTION_DISTANCE`.
                let is_near = |[x, y]: [f64; 2]| {
                    spine(b, time).any(|[u, v]| (x - u).abs().max((y - v).abs()) <= 2.0)
                };
                prop_assert!(!spine(a, time).any(is_near));
            }
        }

        #[test]
        fn single_boxes_stay_clear_if_they_are_never_near(a in boxes(), b in boxes()) {
            // Slow the boxes down, because `times_near` tests only whole units of time, and could
            // miss a moment when two corners just touch. The factor 5040 is 7!, so it has many
            // small divisors.
            let slowed = |moving: MovingBox| {
                let velocity = Velocity { time: moving.velocity.time * 5040, ..moving.velocity };
                MovingBox { velocity, ..moving }
            };
            let is_never_near = slowed(a).times_near(&slowed(b), 0, i128::MAX).is_none();
            prop_assert_eq!(Wedge::from(a).stays_clear_of(&b.into()), is_never_near);
        }
    }
}
