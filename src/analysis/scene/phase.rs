//! One phase of an object, in about a byte for each cell. A slow oscillator has tens of thousands.

use crate::base::{Point, Rect};

/// In place of a step along a row, the sign that a longer step across and one down follow.
const FAR: u8 = 0;

pub(crate) struct Phase {
    /// Each cell as a step from the one before.
    steps: Box<[u8]>,
    pub(crate) population: usize,
    pub(super) bounds: Rect,
}

impl Phase {
    /// `cells` are in reading order, and there is at least one.
    pub(crate) fn new(cells: &[Point]) -> Self {
        let (mut steps, mut last) = (Vec::with_capacity(2 * cells.len() + 8), Point::default());
        let mut bounds = Rect::from(cells[0]);
        for &cell in cells {
            match (cell.x - last.x, cell.y - last.y) {
                (dx @ 1..=255, 0) => steps.push(dx as u8),
                (dx, dy) => {
                    steps.push(FAR);
                    [dx, dy].into_iter().for_each(|step| put(step, &mut steps));
                }
            }
            (last, bounds) = (cell, bounds.hull(cell.into()));
        }
        Self { steps: steps.into(), population: cells.len(), bounds }
    }

    /// In reading order, moved by `by`.
    pub(crate) fn cells(&self, by: Point) -> impl Iterator<Item = Point> {
        let (mut steps, mut cell) = (self.steps.iter().copied(), by);
        (0..self.population).map(move |_| {
            match steps.next().unwrap_or(FAR) {
                FAR => cell = Point::new(cell.x + take(&mut steps), cell.y + take(&mut steps)),
                dx => cell.x += i64::from(dx),
            }
            cell
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + self.steps.len()
    }
}

/// Seven bits to a byte, with the sign in the lowest.
fn put(step: i64, bytes: &mut Vec<u8>) {
    let mut bits = (step << 1 ^ step >> 63) as u64;
    while bits >= 0x80 {
        bytes.push(bits as u8 | 0x80);
        bits >>= 7;
    }
    bytes.push(bits as u8);
}

fn take(bytes: &mut impl Iterator<Item = u8>) -> i64 {
    let mut bits = 0;
    for (shift, byte) in (0..).step_by(7).zip(bytes) {
        bits |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    (bits >> 1) as i64 ^ -(bits as i64 & 1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn cells_come_back_as_they_went_in(cells in prop::collection::btree_set((-4..4i64, -300..300i64), 1..40), scale in 0..50i64) {
            let cells = Vec::from_iter(cells.into_iter().map(|(y, x)| Point::new(x << (scale * (y & 1)), y << scale)));
            prop_assert_eq!(Vec::from_iter(Phase::new(&cells).cells(Point::default())), cells);
        }
    }
}
