//! Stores one phase of an object in about a byte for each cell.
//!
//! The size matters because an oscillator with a long period has tens of thousands of phases.

use crate::base::{Point, Rect};

/// The escape byte. Two variable-length integers follow it: the x and y offsets to the next cell.
const ESCAPE: u8 = 0;

/// The cells of one phase, delta-encoded in reading order.
pub(crate) struct PackedPhase {
    /// Each cell as an offset from the previous one, starting from (0, 0). A byte from 1 to 255
    /// moves that far right in the same row. Any other offset starts with [`ESCAPE`].
    deltas: Box<[u8]>,
    pub(crate) population: usize,
    pub(super) bounds: Rect,
}

impl PackedPhase {
    /// Packs `cells`, which must be in reading order and not empty.
    pub(crate) fn new(cells: &[Point]) -> Self {
        let mut deltas = Vec::with_capacity(2 * cells.len() + 8);
        let mut last = Point::default();
        let mut bounds = Rect::from(cells[0]);
        for &cell in cells {
            match (cell.x - last.x, cell.y - last.y) {
                (dx @ 1..=255, 0) => deltas.push(dx as u8),
                (dx, dy) => {
                    deltas.push(ESCAPE);
                    write_varint(dx, &mut deltas);
                    write_varint(dy, &mut deltas);
                }
            }
            last = cell;
            bounds = bounds.hull(cell.into());
        }
        Self { deltas: deltas.into(), population: cells.len(), bounds }
    }

    /// Returns the cells in reading order, each moved by `offset`.
    pub(crate) fn cells(&self, offset: Point) -> impl Iterator<Item = Point> {
        let mut deltas = self.deltas.iter().copied();
        let mut cell = offset;
        (0..self.population).map(move |_| {
            // Every cell has at least one byte, so the fallback is never used.
            match deltas.next().unwrap_or(ESCAPE) {
                ESCAPE => {
                    cell = Point::new(
                        cell.x + read_varint(&mut deltas),
                        cell.y + read_varint(&mut deltas),
                    )
                }
                dx => cell.x += i64::from(dx),
            }
            cell
        })
    }

    /// Returns the memory that the phase takes.
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + self.deltas.len()
    }
}

/// Appends `value` as a zigzag varint: the sign goes in the lowest bit, and each byte holds seven
/// bits, with its top bit set if more follow.
fn write_varint(value: i64, bytes: &mut Vec<u8>) {
    // This maps 0, -1, 1, -2, 2 and so on to 0, 1, 2, 3, 4.
    let mut bits = (value << 1 ^ value >> 63) as u64;
    while bits >= 0x80 {
        bytes.push(bits as u8 | 0x80);
        bits >>= 7;
    }
    bytes.push(bits as u8);
}

/// Reads a value that [`write_varint`] wrote.
fn read_varint(bytes: &mut impl Iterator<Item = u8>) -> i64 {
    let mut bits = 0;
    for (shift, byte) in (0..).step_by(7).zip(bytes) {
        bits |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    // Undo the zigzag: drop the sign bit, and invert the rest if it was set.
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
        fn packing_preserves_the_cells(cells in prop::collection::btree_set((-4..4i64, -300..300i64), 1..40), scale in 0..50i64) {
            // Scaling gives offsets of many sizes, and keeps the reading order. Only odd rows are
            // stretched across, so that even rows keep their one-byte offsets.
            let cells = Vec::from_iter(cells.into_iter().map(|(y, x)| Point::new(x << (scale * (y & 1)), y << scale)));
            prop_assert_eq!(Vec::from_iter(PackedPhase::new(&cells).cells(Point::default())), cells);
        }
    }
}
