//! Steps *totalistic* rules, in which a cell's next state depends only on its own state and on the
//! number of its live neighbors.
//!
//! All arithmetic is bit-sliced. A *plane* is a vector with one bit for each cell, and a small
//! number for each cell is held in several planes, one for each binary digit.
//!
//! A cell's *total* is the number of live cells in its 3x3 square, including the cell itself, which
//! is the *center*. [`SquareSum`] holds the totals, and a [`CountingRule`] turns them into the next
//! states.

use std::cell::Cell;

use super::four;
use super::lanes::Lanes;
use crate::rule::{CENTER, Neighborhood};

/// A count from 0 to 3 for each cell, made by adding three planes. This encoding takes one
/// operation less to compute than binary does.
#[derive(Clone, Copy)]
pub(crate) struct BitCount<L> {
    /// Set where the count is one or three.
    pub(super) odd: L,
    /// Set where the count is one or two.
    pub(super) mixed: L,
}

/// The total of each cell's 3x3 square, as `ones + 2 * twos`.
///
/// Each of the square's three lines is first summed to a two-bit number. `ones` counts the low bits
/// of those three sums, and `twos` counts their high bits.
#[derive(Clone, Copy)]
pub(crate) struct SquareSum<L> {
    pub(super) ones: BitCount<L>,
    pub(super) twos: BitCount<L>,
}

impl<L: Lanes> SquareSum<L> {
    /// Returns the totals for the middle one of three rows. Sums the columns first and then across,
    /// which shifts fewer planes than summing each row first.
    #[inline(always)]
    pub(super) fn of_rows(rows @ [above, middle, below]: [L; 3]) -> Self {
        // `count_bits` takes three planes, and the xor of each adjacent pair of them.
        let BitCount { odd, mixed } = L::count_bits(rows, [above.xor(middle), middle.xor(below)]);
        // `odd` is the low bit of each column's count, and `odd ^ mixed` is its high bit.
        Self { ones: count_across(odd), twos: count_across(odd.xor(mixed)) }
    }

    /// Returns the three low bits of the total, lowest first.
    #[inline(always)]
    pub(super) fn bits(self) -> [L; 3] {
        let Self { ones, twos } = self;
        // The high bit of the count `ones` carries into the count `twos`.
        let carry = ones.odd.xor(ones.mixed);
        [ones.odd, carry.xor(twos.odd), twos.mixed.xor(twos.odd.and_not(carry))]
    }
}

/// Counts the set bits among each bit of `plane` and the two beside it.
#[inline(always)]
fn count_across<L: Lanes>(plane: L) -> BitCount<L> {
    let unlike_west = plane.xor(plane.shifted_east(1));
    L::count_bits(
        [plane.shifted_west(1), plane, plane.shifted_east(1)],
        [unlike_west.shifted_west(1), unlike_west],
    )
}

/// Computes the totals of consecutive rows from the top down, summing each row only once.
#[derive(Clone, Copy)]
struct RowScanner<L> {
    /// The row whose totals are returned next.
    center: L,
    /// The [`row_sum`](Lanes::row_sum) of the row above `center`: its ones plane and its twos
    /// plane.
    above: [L; 2],
    /// The row sum of `center`.
    middle: [L; 2],
    /// The xor of `above` and `middle`, which [`count_bits`](Lanes::count_bits) needs.
    change: [L; 2],
}

impl<L: Lanes> RowScanner<L> {
    #[inline(always)]
    fn new(top: L, center: L) -> Self {
        let (above, middle) = (top.row_sum(), center.row_sum());
        Self { center, above, middle, change: [above[0].xor(middle[0]), above[1].xor(middle[1])] }
    }

    /// Returns the totals of the center row, given the row below it. That row becomes the center.
    #[inline(always)]
    fn next(&mut self, row_below: L) -> SquareSum<L> {
        let Self { above, middle, change, .. } = *self;
        let below = row_below.row_sum();
        let next_change = [middle[0].xor(below[0]), middle[1].xor(below[1])];
        *self = Self { center: row_below, above: middle, middle: below, change: next_change };
        SquareSum {
            ones: L::count_bits([above[0], middle[0], below[0]], [change[0], next_change[0]]),
            twos: L::count_bits([above[1], middle[1], below[1]], [change[1], next_change[1]]),
        }
    }
}

/// A totalistic rule, in the form that the kernel evaluates.
pub(super) trait CountingRule<L: Lanes> {
    /// Returns the next state of the cells in `center`, given their totals.
    fn next_state(&mut self, sum: SquareSum<L>, center: L) -> L;

    /// Returns the next generation of the middle one of three rows.
    #[inline(always)]
    fn next_row(&mut self, rows: [L; 3]) -> L {
        self.next_state(SquareSum::of_rows(rows), rows[1])
    }
}

/// Advances all but the first and last of an even number of rows by one generation, in place.
#[inline(always)]
pub(super) fn step_by_counting<L: Lanes>(rows: &mut [L], mut rule: impl CountingRule<L>) {
    // Each iteration takes two rows, so that the scanner's registers can swap roles without being
    // copied.
    let Some(([top, first], pairs)) = rows.as_chunks_mut().0.split_first_mut() else { return };
    let mut scanner = RowScanner::new(*top, *first);
    // The row that is overwritten next, once the row below it has been read.
    let mut pending_row = first;
    for [upper, lower] in pairs {
        let center = scanner.center;
        *pending_row = rule.next_state(scanner.next(*upper), center);
        *upper = rule.next_state(scanner.next(*lower), *upper);
        pending_row = lower;
    }
}

/// Conway's Life, which has a shorter circuit than a general totalistic rule.
#[derive(Clone, Copy)]
pub(super) struct Life;

impl<L: Lanes> CountingRule<L> for Life {
    #[inline(always)]
    fn next_state(&mut self, sum: SquareSum<L>, center: L) -> L {
        L::life(sum, center)
    }

    #[inline(always)]
    fn next_row(&mut self, rows: [L; 3]) -> L {
        L::row_of_life(rows)
    }
}

/// The set of neighborhoods that have the same total and the same center state. A totalistic rule
/// gives all of them the same next state.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct NeighborhoodClass {
    /// The number of live cells in the 3x3 square.
    pub(super) total: usize,
    /// Whether the center is alive.
    pub(super) alive: bool,
}

impl NeighborhoodClass {
    pub(super) fn of(cells: Neighborhood) -> Self {
        Self { total: cells.count_ones() as usize, alive: cells & CENTER != 0 }
    }

    /// Returns the number of live neighbors, which excludes the center.
    #[inline(always)]
    pub(super) fn neighbors(self) -> usize {
        self.total - usize::from(self.alive)
    }
}

/// A totalistic rule, written as a polynomial in the bits of the total, with xor as addition and
/// `and` as multiplication.
///
/// Each coefficient is one of the four functions of the center cell: always 0, the negated cell,
/// the cell itself, or always 1. Selecting a coefficient then costs a load instead of a logic
/// operation.
#[derive(Clone, Copy)]
pub(super) struct Polynomial {
    /// Entry `i` multiplies the bits of the total that are set in `i`. For example, entry 5
    /// multiplies the fours bit and the ones bit. Bit 0 of an entry is its value for a dead center,
    /// and bit 1 its value for a live center.
    coefficients: [u8; 10],
}

impl Polynomial {
    /// Returns the polynomial of a rule. `next_states` is indexed by total. Bit 0 of an entry is
    /// the next state of a dead center, and bit 1 that of a live center.
    pub(super) fn new(next_states: [u8; 10]) -> Self {
        let mut coefficients = next_states;
        // A total of 8 has the same three low bits as a total of 0. A live center never has a total
        // of 0, so its bit of entry 0 is free to hold its result for 8. The other bit is 0, because
        // a dead center with a total of 0 always stays dead.
        coefficients[0] = next_states[8] & 0b10;
        // Convert the truth table to the polynomial's coefficients (its algebraic normal form).
        for bit in [1, 2, 4] {
            for term in (0..8).filter(|term| term & bit != 0) {
                coefficients[term] ^= coefficients[term ^ bit];
            }
        }
        // Correct the two cases that the three low bits get wrong: a dead center with a total of 8,
        // and a live center with a total of 9.
        coefficients[8] = next_states[8] & 0b01;
        coefficients[9] = (next_states[9] ^ next_states[1]) & 0b10;
        Self { coefficients }
    }

    /// Returns whether the rule needs the total's eights bit as well as its three low bits, as a
    /// rule with B8 does.
    pub(super) fn needs_eights(&self) -> bool {
        self.coefficients[8..] != [0; 2]
    }
}

/// The four functions of the center for the current row, indexed by the coefficients of a
/// [`Polynomial`]: all zeros, the negated cells, the cells, and all ones. The middle two are set
/// anew for each row.
pub(super) struct CenterFunctions<L>([Cell<L>; 4]);

impl<L: Lanes> CenterFunctions<L> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self(four!(i => Cell::new(L::splat(if i == 0b11 { !0 } else { 0 }))))
    }
}

/// Evaluates a [`Polynomial`]. `EIGHTS` is whether to include the terms for totals of 8 and 9.
///
/// Each coefficient is held as a reference into `functions`, so that the addresses can stay in
/// registers.
#[derive(Clone, Copy)]
pub(super) struct PolynomialRule<'a, L, const EIGHTS: bool> {
    functions: &'a CenterFunctions<L>,
    coefficients: [&'a Cell<L>; 10],
}

impl<'a, L: Lanes, const EIGHTS: bool> PolynomialRule<'a, L, EIGHTS> {
    #[inline(always)]
    pub(super) fn new(polynomial: Polynomial, functions: &'a CenterFunctions<L>) -> Self {
        // Every index is below 4 already. The `% 4` only avoids a bounds check.
        let coefficients =
            polynomial.coefficients.map(|index| &functions.0[usize::from(index % 4)]);
        // Without `black_box`, the optimizer adds an index to the stack pointer in each load, which
        // is slower.
        Self { functions, coefficients: std::hint::black_box(coefficients) }
    }

    /// Returns `coefficients[even_term] + ones * coefficients[even_term + 1]`, where `ones` is the
    /// ones bit of the total. The caller multiplies this by the higher bits that the two terms
    /// share.
    #[inline(always)]
    fn term_pair(&self, even_term: usize, ones: L) -> L {
        self.coefficients[even_term].get().xor_where(ones, self.coefficients[even_term + 1].get())
    }
}

impl<L: Lanes, const EIGHTS: bool> CountingRule<L> for PolynomialRule<'_, L, EIGHTS> {
    #[inline(always)]
    fn next_state(&mut self, sum: SquareSum<L>, center: L) -> L {
        self.functions.0[0b01].set(center.xor(L::splat(!0)));
        self.functions.0[0b10].set(center);
        let [ones, twos, fours] = sum.bits();
        let [a, b, c, d] = four!(i => self.term_pair(2 * i, ones));
        // This is `a + twos * b + fours * (c + twos * d)`.
        let next = a.xor_where(twos, b).xor_where(fours, c.xor_where(twos, d));
        if EIGHTS {
            // If `sum.twos` is odd, the total is 2 to 9. Only 8 and 9 then have neither a twos nor
            // a fours bit.
            let eights = sum.twos.odd.and_not(twos.or(fours));
            next.xor_where(eights, self.term_pair(8, ones))
        } else {
            next
        }
    }
}
