//! Steps Life in eight logic operations per row, on a CPU that can compute any function of three
//! bits in one instruction, as AVX-512 can.
//!
//! The circuit is Adam P. Goucher's. Two operations compute a row's *sums*: for each cell, the
//! number of live cells among it and its west and east neighbors. Six more compute a cell's next
//! state from the cell, its west and east neighbors, and the sums directly above and below it. So
//! each row's sums are computed once and used twice. The intermediate values have no simple
//! meaning, so the circuit is verified by a test of all 512 neighborhoods.

use super::lanes::Lanes;

/// Vectors that can compute any bitwise function of three inputs in one operation.
pub(super) trait ThreeInputLogic: Lanes {
    /// Applies the truth table `TABLE` at each bit position. For the input bits `[a, b, c]`, the
    /// result is bit `4 * a + 2 * b + c` of `TABLE`.
    fn logic<const TABLE: i32>(inputs: [Self; 3]) -> Self;
}

// The truth tables of the functions that return just `a`, `b` or `c`. Any bitwise expression in
// these constants evaluates to the truth table of that expression.
pub(super) const A: i32 = 0xf0;
pub(super) const B: i32 = 0xcc;
pub(super) const C: i32 = 0xaa;

/// The truth tables of the ones bit and of the twos bit of the sum of three inputs.
pub(super) const PARITY: i32 = A ^ B ^ C;
pub(super) const MAJORITY: i32 = A & B | A & C | B & C;

/// A row's cells, their west and east neighbors, and the ones and twos bits of the sum of those
/// three.
#[derive(Clone, Copy)]
struct SummedRow<L> {
    center: L,
    west_neighbors: L,
    east_neighbors: L,
    ones: L,
    twos: L,
}

impl<L: ThreeInputLogic> SummedRow<L> {
    #[inline(always)]
    fn new(center: L) -> Self {
        // Shifting a row east moves each cell's west neighbor into the cell's own bit.
        let west_neighbors = center.shifted_east(1);
        let east_neighbors = center.shifted_west(1);
        let ones = L::logic::<PARITY>([west_neighbors, east_neighbors, center]);
        let twos = L::logic::<MAJORITY>([west_neighbors, east_neighbors, center]);
        Self { center, west_neighbors, east_neighbors, ones, twos }
    }

    /// Returns this row's next generation, given the rows above and below it.
    #[inline(always)]
    fn next_between(self, above: Self, below: Self) -> L {
        let line = [self.west_neighbors, self.center, self.east_neighbors];
        next_state(line, [above.ones, below.ones], [above.twos, below.twos])
    }
}

/// Returns the next state of the middle one of three cells in a line. `ones` and `twos` are the
/// bits of the sums of the two parallel lines of three cells, one on each side.
#[inline(always)]
fn next_state<L: ThreeInputLogic>(
    [before, center, after]: [L; 3],
    ones: [L; 2],
    twos: [L; 2],
) -> L {
    let carry = L::logic::<MAJORITY>([ones[0], ones[1], before]);
    let odd = L::logic::<PARITY>([ones[0], ones[1], before]);
    // The tables 0x76 and 0xc2 have no simple meaning. 0x16 tests for exactly one set input.
    let first = L::logic::<0x76>([center, after, odd]);
    let second = L::logic::<0xc2>([carry, first, center]);
    let exactly_one = L::logic::<0x16>([second, twos[0], twos[1]]);
    L::logic::<{ A & (B | C) }>([exactly_one, first, second])
}

/// Returns the next generation of the middle one of three rows. It uses the same circuit, but sums
/// columns instead of rows.
#[inline(always)]
pub(super) fn life_by_columns<L: ThreeInputLogic>(rows: [L; 3]) -> L {
    let ones = L::logic::<PARITY>(rows);
    let twos = L::logic::<MAJORITY>(rows);
    next_state(
        rows,
        [ones.shifted_east(1), ones.shifted_west(1)],
        [twos.shifted_east(1), twos.shifted_west(1)],
    )
}

/// Advances all of `rows` but the first and the last by one generation, in place. The number of
/// rows must be even.
#[inline(always)]
pub(super) fn life_in_eight_operations<L: ThreeInputLogic>(rows: &mut [L]) {
    // Each iteration takes two rows, so that the rows' registers can swap roles without being
    // copied.
    let Some(([top, first], pairs)) = rows.as_chunks_mut().0.split_first_mut() else { return };
    let mut above = SummedRow::new(*top);
    let mut middle = SummedRow::new(*first);
    // The row that is overwritten next, once the row below it has been read.
    let mut pending_row = first;
    for [upper, lower] in pairs {
        let upper_row = SummedRow::new(*upper);
        let lower_row = SummedRow::new(*lower);
        *pending_row = middle.next_between(above, upper_row);
        *upper = upper_row.next_between(middle, lower_row);
        above = upper_row;
        middle = lower_row;
        pending_row = lower;
    }
}

#[cfg(test)]
mod tests {
    use super::{ThreeInputLogic, life_by_columns, life_in_eight_operations};
    use crate::engine::kernel::Band;

    /// Computes one bit at a time, as Intel's manual defines `vpternlog`.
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
        for neighborhood in 0..512u64 {
            for (row, lane) in (1..5).flat_map(|row| (0..4).map(move |lane| (row, lane))) {
                // Put 21 copies of the 3x3 neighborhood side by side, centered on `row` of `lane`.
                // All other rows and lanes are full of live cells.
                let mut rows = [Band([!0; 4]); 6];
                for line in 0..3 {
                    let triple = neighborhood >> (3 * line) & 0b111;
                    rows[row - 1 + line].0[lane] = (0..21).map(|copy| triple << (3 * copy)).sum();
                }
                let before = rows;
                life_in_eight_operations(&mut rows);

                let is_alive = neighborhood >> 4 & 1 == 1;
                let neighbors = neighborhood.count_ones() - u32::from(is_alive);
                let expected = neighbors == 3 || (neighbors == 2 && is_alive);
                let by_columns = life_by_columns([before[row - 1], before[row], before[row + 1]]);
                for center in (1..63).step_by(3) {
                    assert_eq!(
                        by_columns.0[lane] >> center & 1 == 1,
                        expected,
                        "{neighborhood:09b}"
                    );
                    assert_eq!(
                        rows[row].0[lane] >> center & 1 == 1,
                        expected,
                        "{neighborhood:09b}"
                    );
                }
                assert_eq!([rows[0], rows[5]], [before[0], before[5]]);
            }
        }
    }
}
