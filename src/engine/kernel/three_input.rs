//! Life in eight operations for a row, on a CPU that has any function of three bits as one instruction.
//!
//! The circuit is Adam P. Goucher's. Two operations sum each cell with its sides, which serves the row above and
//! the row below. Six more judge a cell from those two sums, itself and its sides. Their intermediate values
//! have no simple meaning, so the proof is the test of all 512 neighborhoods.

use super::lanes::Lanes;

/// Lanes that compute any function of three bits at once.
pub(super) trait ThreeInputLogic: Lanes {
    /// Bit `4 * a + 2 * b + c` of `TABLE` is the result. A table can be written in terms of [`A`], [`B`] and [`C`].
    fn logic<const TABLE: i32>(inputs: [Self; 3]) -> Self;
}

pub(super) const A: i32 = 0xf0;
pub(super) const B: i32 = 0xcc;
pub(super) const C: i32 = 0xaa;

pub(super) const PARITY: i32 = A ^ B ^ C;
pub(super) const MAJORITY: i32 = A & B | A & C | B & C;

/// A row's cells, the neighbors on each side of them, and the ones and twos of the count of those three.
#[derive(Clone, Copy)]
struct Row<L> {
    cells: L,
    left: L,
    right: L,
    ones: L,
    twos: L,
}

impl<L: ThreeInputLogic> Row<L> {
    #[inline(always)]
    fn new(cells: L) -> Self {
        let left = cells.east(1);
        let right = cells.west(1);
        let ones = L::logic::<PARITY>([left, right, cells]);
        let twos = L::logic::<MAJORITY>([left, right, cells]);
        Self { cells, left, right, ones, twos }
    }

    /// The row's next generation.
    #[inline(always)]
    fn between(self, above: Self, below: Self) -> L {
        let cells = [self.left, self.cells, self.right];
        judge(cells, [above.ones, below.ones], [above.twos, below.twos])
    }
}

/// The next state of the middle one of three cells in a line, given the ones and the twos of the count of the
/// three cells on each side of that line.
#[inline(always)]
fn judge<L: ThreeInputLogic>([before, cells, after]: [L; 3], ones: [L; 2], twos: [L; 2]) -> L {
    let carry = L::logic::<MAJORITY>([ones[0], ones[1], before]);
    let odd = L::logic::<PARITY>([ones[0], ones[1], before]);
    let first = L::logic::<0x76>([cells, after, odd]);
    let second = L::logic::<0xc2>([carry, first, cells]);
    let exactly_one = L::logic::<0x16>([second, twos[0], twos[1]]);
    L::logic::<{ A & (B | C) }>([exactly_one, first, second])
}

/// The next generation of the middle one of three rows, by the same circuit with columns in place of rows.
#[inline(always)]
pub(super) fn life_by_columns<L: ThreeInputLogic>(rows: [L; 3]) -> L {
    let ones = L::logic::<PARITY>(rows);
    let twos = L::logic::<MAJORITY>(rows);
    judge(rows, [ones.east(1), ones.west(1)], [twos.east(1), twos.west(1)])
}

/// One generation of all but the first and last of an even number of rows.
#[inline(always)]
pub(super) fn life_in_eight_operations<L: ThreeInputLogic>(rows: &mut [L]) {
    // Two rows to a turn, so that the rows' registers trade places at no cost.
    let Some(([top, first], pairs)) = rows.as_chunks_mut().0.split_first_mut() else { return };
    let mut above = Row::new(*top);
    let mut middle = Row::new(*first);
    let mut waiting = first;
    for [upper, lower] in pairs {
        let upper_row = Row::new(*upper);
        let lower_row = Row::new(*lower);
        *waiting = middle.between(above, upper_row);
        *upper = upper_row.between(middle, lower_row);
        above = upper_row;
        middle = lower_row;
        waiting = lower;
    }
}

#[cfg(test)]
mod tests {
    use super::{ThreeInputLogic, life_by_columns, life_in_eight_operations};
    use crate::engine::kernel::Band;

    /// A bit at a time, as Intel's manual defines `vpternlog`.
    impl ThreeInputLogic for Band {
        fn logic<const TABLE: i32>(inputs: [Self; 3]) -> Self {
            let result = |lane: usize, bit: u32| {
                let [a, b, c] = inputs.map(|input| input.0[lane] >> bit & 1);
                (TABLE as u64 >> (4 * a + 2 * b + c) & 1) << bit
            };
            Self(std::array::from_fn(|lane| (0..64).map(|bit| result(lane, bit)).sum()))
        }
    }

    #[test]
    fn every_neighborhood_follows_life_in_every_row_and_lane() {
        for cells in 0..512u64 {
            for (row, lane) in (1..5).flat_map(|row| (0..4).map(move |lane| (row, lane))) {
                // The neighborhood is repeated along the row, and all around it is alive.
                let mut rows = [Band([!0; 4]); 6];
                for line in 0..3 {
                    let three = cells >> (3 * line) & 7;
                    rows[row - 1 + line].0[lane] = (0..21).map(|copy| three << (3 * copy)).sum();
                }
                let before = rows;
                life_in_eight_operations(&mut rows);

                let is_alive = cells >> 4 & 1 == 1;
                let neighbors = cells.count_ones() - u32::from(is_alive);
                let expected = neighbors == 3 || (neighbors == 2 && is_alive);
                let by_columns = life_by_columns([before[row - 1], before[row], before[row + 1]]);
                for center in (1..63).step_by(3) {
                    assert_eq!(by_columns.0[lane] >> center & 1 == 1, expected, "{cells:09b}");
                    assert_eq!(rows[row].0[lane] >> center & 1 == 1, expected, "{cells:09b}");
                }
                assert_eq!([rows[0], rows[5]], [before[0], before[5]]);
            }
        }
    }
}
