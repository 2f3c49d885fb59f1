//! Rules that ask only how many of a cell's neighbors are alive.

use std::cell::Cell;

use super::four;
use super::lanes::Lanes;
use crate::rule::{CENTER, Neighborhood};

/// How many of three bits are set. This takes one operation less to find than ones and twos do.
#[derive(Clone, Copy)]
pub(crate) struct Tally<L> {
    /// One or three.
    pub(super) odd: L,
    /// One or two.
    pub(super) mixed: L,
}

/// The live cells of each 3x3 square, which are its *total*: the ones and the twos of its three rows.
#[derive(Clone, Copy)]
pub(crate) struct Sum<L> {
    pub(super) ones: Tally<L>,
    pub(super) twos: Tally<L>,
}

impl<L: Lanes> Sum<L> {
    /// For the middle one of three rows. It sums down first and then across, so that few planes are shifted.
    #[inline(always)]
    pub(super) fn of_rows(rows @ [above, middle, below]: [L; 3]) -> Self {
        let Tally { odd, mixed } = L::tally(rows, [above.xor(middle), middle.xor(below)]);
        Self { ones: tally_across(odd), twos: tally_across(odd.xor(mixed)) }
    }

    /// The three low bits of the total.
    #[inline(always)]
    pub(super) fn bits(self) -> [L; 3] {
        let Self { ones, twos } = self;
        let carry = ones.odd.xor(ones.mixed);
        [ones.odd, carry.xor(twos.odd), twos.mixed.xor(twos.odd.and_not(carry))]
    }
}

/// Counts each bit of `plane` with the two beside it.
#[inline(always)]
fn tally_across<L: Lanes>(plane: L) -> Tally<L> {
    let unlike_west = plane.xor(plane.east(1));
    L::tally([plane.west(1), plane, plane.east(1)], [unlike_west.west(1), unlike_west])
}

/// A walk down some rows, which sums each of them once.
#[derive(Clone, Copy)]
struct Descent<L> {
    /// The row whose squares are summed next.
    center: L,
    /// The ones and twos of the row above and of that one, and where the two differ.
    above: [L; 2],
    middle: [L; 2],
    change: [L; 2],
}

impl<L: Lanes> Descent<L> {
    #[inline(always)]
    fn new(top: L, center: L) -> Self {
        let (above, middle) = (top.row_sum(), center.row_sum());
        Self { center, above, middle, change: [above[0].xor(middle[0]), above[1].xor(middle[1])] }
    }

    /// Sums the squares of the center row, given the row below, and moves down to that.
    #[inline(always)]
    fn next(&mut self, row_below: L) -> Sum<L> {
        let (Self { above, middle, change, .. }, below) = (*self, row_below.row_sum());
        let next_change = [middle[0].xor(below[0]), middle[1].xor(below[1])];
        *self = Self { center: row_below, above: middle, middle: below, change: next_change };
        Sum {
            ones: L::tally([above[0], middle[0], below[0]], [change[0], next_change[0]]),
            twos: L::tally([above[1], middle[1], below[1]], [change[1], next_change[1]]),
        }
    }
}

/// The next state of some cells, from the sums of their 3x3 squares.
pub(super) trait Verdict<L: Lanes> {
    fn on(&mut self, sum: Sum<L>, center: L) -> L;

    /// The same for the middle one of three rows.
    #[inline(always)]
    fn on_rows(&mut self, rows: [L; 3]) -> L {
        self.on(Sum::of_rows(rows), rows[1])
    }
}

/// One generation of all but the first and last of an even number of rows.
#[inline(always)]
pub(super) fn by_counting<L: Lanes>(rows: &mut [L], mut verdict: impl Verdict<L>) {
    // Two rows to a turn, so that the descent's registers trade places at no cost.
    let Some(([top, first], pairs)) = rows.as_chunks_mut().0.split_first_mut() else { return };
    let (mut descent, mut waiting) = (Descent::new(*top, *first), first);
    for [upper, lower] in pairs {
        let center = descent.center;
        *waiting = verdict.on(descent.next(*upper), center);
        *upper = verdict.on(descent.next(*lower), *upper);
        waiting = lower;
    }
}

#[derive(Clone, Copy)]
pub(super) struct Life;

impl<L: Lanes> Verdict<L> for Life {
    #[inline(always)]
    fn on(&mut self, sum: Sum<L>, center: L) -> L {
        L::life(sum, center)
    }

    #[inline(always)]
    fn on_rows(&mut self, rows: [L; 3]) -> L {
        L::row_of_life(rows)
    }
}

/// The neighborhoods with one total and one center.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Class {
    pub(super) total: usize,
    pub(super) alive: bool,
}

impl Class {
    pub(super) fn of(cells: Neighborhood) -> Self {
        Self { total: cells.count_ones() as usize, alive: cells & CENTER != 0 }
    }

    #[inline(always)]
    pub(super) fn neighbors(self) -> usize {
        self.total - usize::from(self.alive)
    }
}

/// Any totalistic rule, as a polynomial over xor in the bits of the total. Each coefficient is one of
/// the four functions of the center, and picking one is a load, not an operation.
#[derive(Clone, Copy)]
pub(super) struct Polynomial {
    /// By the bits of the total that it multiplies. Bit 0 is for a dead center and bit 1 for a live one.
    coefficients: [u8; 10],
}

impl Polynomial {
    /// `verdicts` are by total, with bits as the coefficients have them.
    pub(super) fn new(verdicts: [u8; 10]) -> Self {
        let mut coefficients = verdicts;
        // A total of 0 has no live center, so that place serves a total of 8.
        coefficients[0] = verdicts[8] & 0b10;
        for bit in [1, 2, 4] {
            for term in (0..8).filter(|term| term & bit != 0) {
                coefficients[term] ^= coefficients[term ^ bit];
            }
        }
        (coefficients[8], coefficients[9]) =
            (verdicts[8] & 0b01, (verdicts[9] ^ verdicts[1]) & 0b10);
        Self { coefficients }
    }

    /// Whether the three low bits of the total are not enough, as with B8.
    pub(super) fn needs_eights(&self) -> bool {
        self.coefficients[8..] != [0; 2]
    }
}

/// The four functions of a row's cells, numbered as the coefficients are.
pub(super) struct Functions<L>([Cell<L>; 4]);

impl<L: Lanes> Functions<L> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self(four!(i => Cell::new(L::splat(if i == 0b11 { !0 } else { 0 }))))
    }
}

/// A polynomial in use. Its coefficients are addresses, so that they stay in registers.
#[derive(Clone, Copy)]
pub(super) struct Totalistic<'a, L, const EIGHTS: bool> {
    functions: &'a Functions<L>,
    coefficients: [&'a Cell<L>; 10],
}

impl<'a, L: Lanes, const EIGHTS: bool> Totalistic<'a, L, EIGHTS> {
    #[inline(always)]
    pub(super) fn new(polynomial: Polynomial, functions: &'a Functions<L>) -> Self {
        let coefficients = polynomial.coefficients.map(|it| &functions.0[usize::from(it % 4)]);
        // Or else the optimizer adds an index to the stack pointer in each load, which is slower.
        Self { functions, coefficients: std::hint::black_box(coefficients) }
    }

    /// The terms for an even total and the next.
    #[inline(always)]
    fn pair(&self, even: usize, odd_total: L) -> L {
        self.coefficients[even].get().xor_where(odd_total, self.coefficients[even + 1].get())
    }
}

impl<L: Lanes, const EIGHTS: bool> Verdict<L> for Totalistic<'_, L, EIGHTS> {
    #[inline(always)]
    fn on(&mut self, sum: Sum<L>, center: L) -> L {
        self.functions.0[0b01].set(center.xor(L::splat(!0)));
        self.functions.0[0b10].set(center);
        let [ones, twos, fours] = sum.bits();
        let [a, b, c, d] = four!(i => self.pair(2 * i, ones));
        let verdict = a.xor_where(twos, b).xor_where(fours, c.xor_where(twos, d));
        if EIGHTS {
            verdict.xor_where(sum.twos.odd.and_not(twos.or(fours)), self.pair(8, ones))
        } else {
            verdict
        }
    }
}
