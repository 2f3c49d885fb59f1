//! Chooses the cheapest way to compute the weighted sum of every cell's neighborhood, once for each
//! Larger than Life rule (a rule whose neighborhood may extend many cells).
//!
//! A cell's sum differs from that of the cell above it only by the row that enters the neighborhood
//! at the bottom and the row that leaves at the top. That difference is itself a weighted sum, with
//! far fewer nonzero weights. Taking differences again, along each direction in which the
//! neighborhood has a straight side, leaves only its corners. For a 3x3 square, with `+` for 1 and
//! `-` for -1:
//!
//! ```text
//! weights     differences down    then across
//! . . . .         . - - -           + . . -
//! . + + +         . . . .           . . . .
//! . + + +         . . . .           . . . .
//! . + + +         . + + +           - . . +
//! ```
//!
//! The nonzero weights that remain are the *terms*. At any range, a square has 4 terms, a diamond 8
//! and a hexagon 12. To compute the sums, [`sums`](super::sums) adds up the terms for each cell,
//! and then undoes each difference with a running total along the same direction.
//!
//! A running total costs as much as several terms, so the plan takes fewer differences for a small
//! or irregular neighborhood.

use super::strips::STRIP;
use crate::base::{Meter, Result, Work, out_of_memory};
use crate::rule::{RangeRule, Shape};

/// An offset `[dx, dy]`, to the right and down, along which differences are taken.
pub(super) type Direction = [isize; 2];

const ACROSS: Direction = [1, 0];
const DOWN: Direction = [0, 1];
const DIAGONAL: Direction = [1, 1];
const ANTIDIAGONAL: Direction = [-1, 1];

/// The most cells by which a term can lie outside the neighborhood.
pub(super) const OVERHANG: usize = 4;

/// Returns the directions in which to try taking differences, in order. Along each one, nearly
/// every weight of the shape equals the next.
fn straight_sides(shape: &Shape) -> &'static [Direction] {
    match shape {
        Shape::Diamond | Shape::Saltire => &[DIAGONAL, ANTIDIAGONAL],
        Shape::Checkerboard | Shape::AlignedCheckerboard => &[[0, 2], [2, 0]],
        Shape::Hexagon | Shape::Asterisk | Shape::Tripod => &[DOWN, DIAGONAL, ACROSS],
        Shape::Star => &[DOWN, DIAGONAL, ANTIDIAGONAL, ACROSS],
        Shape::Triangular => &[DIAGONAL, ANTIDIAGONAL, ACROSS],
        // Gaussian weights change linearly, so they cancel only after two differences on each axis.
        Shape::Gaussian => &[DOWN, DOWN, ACROSS, ACROSS],
        _ => &[DOWN, ACROSS],
    }
}

/// One term of a cell's sum: `weight` times the value of the cell at the offset (`dx`, `dy`).
#[derive(Clone, Copy)]
pub(super) struct SumTerm {
    pub(super) dx: isize,
    pub(super) dy: isize,
    pub(super) weight: i16,
}

/// How to compute the sums for one orientation of a neighborhood: add up the terms, and then take a
/// running total in each direction.
pub(super) struct SumFormula {
    /// The terms of weight 1, the terms of weight -1, and the rest. Only the last group needs a
    /// multiplication.
    pub(super) terms: [Vec<SumTerm>; 3],
    pub(super) directions: &'static [Direction],
}

/// The value that a cell in each state contributes to a sum. The common cases have their own
/// variants, which are faster to apply.
pub(super) enum StateWeights {
    /// There are two states, and each is its own weight.
    States,
    /// State 1 has weight 1, and every other state has weight 0.
    OnlyStateOne,
    /// The weight of each state is listed.
    Listed(Box<[i8; 256]>),
}

/// A Larger than Life rule, prepared for computing sums and next states.
pub(super) struct SumPlan {
    /// The greatest distance from a cell to one of its neighbors, along either axis.
    pub(super) reach: usize,
    /// The greatest distance outside the bounding box of the nonzero cells at which a birth is
    /// possible. Farther out, too few of those cells are in range.
    pub(super) birth_margin: usize,
    /// The rule's number of states.
    pub(super) states: u16,
    pub(super) state_weights: StateWeights,
    /// The size of the integers that hold sums: 1, 2 or 4 bytes. The arithmetic wraps, but the size
    /// is large enough to keep all possible sums distinct.
    pub(super) sum_bytes: usize,
    /// The formula for every cell of a square or hexagonal grid, or for the upright cells of a
    /// triangular one.
    pub(super) upright: SumFormula,
    /// The formula for the upside-down cells of a triangular grid.
    pub(super) upside_down: Option<SumFormula>,
    /// The sums that give state 1, in a list for even generations and a list for odd ones. Each
    /// list has at least one entry. An entry is a pair of intervals, one for births and one for
    /// survivals, and an interval is `[first sum, length]`.
    pub(super) sums_to_live: [Vec<[[u32; 2]; 2]>; 2],
    /// Roughly the number of vectors that are read to produce one vector of sums.
    cost: usize,
}

impl SumPlan {
    pub(super) fn new(rule: &RangeRule, meter: &mut Meter<'_>) -> Result<Self> {
        // The argument is the cell's own state. That shifts both bounds equally, so the span for
        // state 0 holds for every state.
        let [min_sum, max_sum] = rule.possible_sums(0);
        let sum_bytes = match max_sum - min_sum + 1 {
            ..=0xff => 1,
            0x100..=0xffff => 2,
            _ => 4,
        };
        let sums_to_live = [false, true].map(|is_odd| rule.sums_to_live(is_odd));
        let births = sums_to_live.iter().flat_map(|[births, _]| births.intervals());
        // The least magnitude of a sum that causes a birth, if any does.
        let min_birth_sum = births.map(|&[first, last]| first.abs().min(last.abs())).min();
        let max_state_weight = rule.state_weights().map(i32::abs).max().unwrap_or(1);

        let mut weights = WeightGrid::new(rule, Facing::Upright, meter)?;
        let allows_birth =
            |weight| min_birth_sum.is_some_and(|sum| weight * max_state_weight >= sum);
        let birth_margin = weights.birth_margin(allows_birth);
        let directions = straight_sides(&rule.neighbors.shape);
        let (upright, mut cost) = weights.cheapest(directions, sum_bytes);
        let mut upside_down = None;
        if rule.neighbors.alternates_orientation() {
            let (formula, _) =
                WeightGrid::new(rule, Facing::UpsideDown, meter)?.cheapest(directions, sum_bytes);
            upside_down = Some(formula);
            cost *= 2;
        }
        // Pair the birth intervals with the survival intervals, and pad the shorter list with empty
        // ones.
        let sums_to_live = sums_to_live.map(|births_and_survivals| {
            let lists @ [births, survivals] =
                births_and_survivals.each_ref().map(|sums| sums.intervals());
            let first_and_length =
                |&[first, last]: &[i32; 2]| [first as u32, last.abs_diff(first) + 1];
            let pair_count = births.len().max(survivals.len()).max(1);
            let pair = |at: usize| lists.map(|list| list.get(at).map_or([0, 0], first_and_length));
            Vec::from_iter((0..pair_count).map(pair))
        });
        Ok(Self {
            reach: weights.reach,
            birth_margin,
            states: rule.states,
            state_weights: StateWeights::of(rule),
            sum_bytes,
            upright,
            upside_down,
            cost: cost + 2 * sums_to_live.iter().map(Vec::len).sum::<usize>(),
            sums_to_live,
        })
    }

    /// Estimates the work of finding the sums and next states of `cells` cells, from the bytes that
    /// are processed for each.
    pub(super) fn work(&self, cells: usize) -> Work {
        const FIXED_BYTES_PER_CELL: usize = 24;
        const BYTES_PER_WORK: Work = 128;
        cells as Work * (self.cost * self.sum_bytes + FIXED_BYTES_PER_CELL) as Work / BYTES_PER_WORK
    }

    /// Returns the shortest row length for the buffer of cells whose sums are computed. Running
    /// totals process a whole [strip](super::strips) of cells at once, so the previous cell in each
    /// downward direction must be at least a strip earlier in the buffer. Along [`ANTIDIAGONAL`],
    /// that cell is one less than a row earlier, so a row of one strip is too short.
    pub(super) fn min_pitch(&self) -> usize {
        if self.formulas().any(|formula| formula.directions.contains(&ANTIDIAGONAL)) {
            2 * STRIP
        } else {
            STRIP
        }
    }

    /// Returns the upright formula, and then the upside-down one if the rule has it.
    pub(super) fn formulas(&self) -> impl Iterator<Item = &SumFormula> {
        std::iter::once(&self.upright).chain(&self.upside_down)
    }

    /// Returns the bytes allocated for the terms.
    pub(super) fn bytes(&self) -> u64 {
        let terms = self.formulas().flat_map(|formula| &formula.terms);
        terms.map(|terms| size_of_val(&terms[..]) as u64).sum()
    }
}

impl StateWeights {
    fn of(rule: &RangeRule) -> Self {
        let counts_only_state_one =
            rule.state_weights().zip(0..).all(|(weight, state)| weight == i32::from(state == 1));
        match rule.states {
            2 if counts_only_state_one => Self::States,
            _ if counts_only_state_one => Self::OnlyStateOne,
            _ => Self::Listed(Box::new(std::array::from_fn(|state| {
                rule.state_weight(state as u8) as i8
            }))),
        }
    }
}

/// Which way a cell of a triangular grid points. The cells of other grids are all upright.
#[derive(Clone, Copy, PartialEq)]
enum Facing {
    Upright,
    UpsideDown,
}

/// A neighborhood's weights, or their differences, laid out in a square with a margin of
/// [`OVERHANG`].
struct WeightGrid {
    /// The `side` by `side` weights, in reading order.
    cells: Vec<i16>,
    reach: usize,
    side: usize,
}

impl WeightGrid {
    fn new(rule: &RangeRule, facing: Facing, meter: &mut Meter<'_>) -> Result<Self> {
        let reach = rule.neighbors.reach();
        let side = 2 * (reach as usize + OVERHANG) + 1;
        const WORK_PER_WEIGHT: Work = 4;
        meter.spend(WORK_PER_WEIGHT * (side * side) as Work)?;
        let mut cells = Vec::new();
        cells.try_reserve_exact(side * side).map_err(out_of_memory)?;
        cells.resize(side * side, 0);
        for (dy, row) in (-reach..reach + 1).zip(cells.chunks_mut(side).skip(OVERHANG)) {
            let dy = if facing == Facing::UpsideDown { -dy } else { dy };
            for (dx, cell) in (-reach..reach + 1).zip(&mut row[OVERHANG..]) {
                *cell = rule.neighbors.weight(dx, dy) as i16;
            }
        }
        Ok(Self { cells, reach: reach as usize, side })
    }

    /// Computes [`SumPlan::birth_margin`]. For a given distance, it totals the weights that lie at
    /// least that far above the center, and likewise below, left and right of it. It returns the
    /// greatest distance at which one of those four totals `is_enough` for a birth.
    fn birth_margin(&self, is_enough: impl Fn(i32) -> bool) -> usize {
        // The total magnitude of the weights in each column and in each row.
        let mut columns = vec![0; self.side];
        let mut rows = vec![0; self.side];
        for (row, weights) in rows.iter_mut().zip(self.cells.chunks(self.side)) {
            for (column, weight) in columns.iter_mut().zip(weights) {
                *column += i32::from(weight.abs());
                *row += i32::from(weight.abs());
            }
        }
        let middle = self.side / 2;
        let is_reached = |distance: &usize| {
            let sides = [&rows, &columns]
                .map(|totals| [&totals[..=middle - distance], &totals[middle + distance..]]);
            sides.iter().flatten().any(|lines| is_enough(lines.iter().sum()))
        };
        (1..=self.reach).rev().find(is_reached).unwrap_or(0)
    }

    /// Tries taking differences along each prefix of `directions`, and returns the cheapest formula
    /// and its cost, in the unit of [`SumPlan::cost`]. The weights are left as that formula's
    /// terms.
    fn cheapest(
        &mut self,
        directions: &'static [Direction],
        sum_bytes: usize,
    ) -> (SumFormula, usize) {
        // The cost after taking differences along the first `taken` directions.
        let cost = |weights: &Self, taken: usize| {
            // A running total along a row costs the most, since each sum depends on the one beside
            // it.
            let cost_of_total = |&[_, dy]: &Direction| if dy == 0 { 6 + 8 / sum_bytes } else { 3 };
            // A term costs 1, or 2 if it needs a multiplication.
            let terms = weights.cells.iter().map(|weight| u32::from(weight.unsigned_abs().min(2)));
            terms.sum::<u32>() as usize
                + directions[..taken].iter().map(cost_of_total).sum::<usize>()
        };
        let mut best = (cost(self, 0), 0);
        for (taken, &direction) in (1..).zip(directions) {
            self.take_differences(direction);
            best = best.min((cost(self, taken), taken));
        }
        let (lowest_cost, taken) = best;
        let (used, unused) = directions.split_at(taken);
        for &direction in unused {
            self.undo_differences(direction);
        }
        (SumFormula { terms: self.terms(), directions: used }, lowest_cost)
    }

    /// Returns how far apart in `cells` two weights are that are one step apart in a direction.
    fn distance(&self, [dx, dy]: Direction) -> usize {
        (dy * self.side as isize + dx) as usize
    }

    /// Subtracts from each weight the next one in `direction`.
    fn take_differences(&mut self, direction: Direction) {
        let distance = self.distance(direction);
        let cells = std::cell::Cell::from_mut(&mut self.cells[..]).as_slice_of_cells();
        for (cell, next) in cells.iter().zip(&cells[distance..]) {
            cell.set(cell.get() - next.get());
        }
    }

    /// Reverses [`Self::take_differences`].
    fn undo_differences(&mut self, direction: Direction) {
        let distance = self.distance(direction);
        for at in (distance..self.cells.len()).rev() {
            self.cells[at - distance] += self.cells[at];
        }
    }

    /// Lists the nonzero weights, grouped as in [`SumFormula::terms`].
    fn terms(&self) -> [Vec<SumTerm>; 3] {
        let mut terms = [const { Vec::new() }; 3];
        let first_offset = -(self.side as isize / 2);
        let rows = (first_offset..).zip(self.cells.chunks(self.side));
        // Most rows have no terms, and this test skips them quickly.
        let has_terms = |row: &[i16]| row.iter().fold(0, |any, weight| any | weight) != 0;
        for (dy, row) in rows.filter(|(_, row)| has_terms(row)) {
            for (dx, &weight) in (first_offset..).zip(row).filter(|&(_, &weight)| weight != 0) {
                let group = match weight {
                    1 => 0,
                    -1 => 1,
                    _ => 2,
                };
                terms[group].push(SumTerm { dx, dy, weight });
            }
        }
        terms
    }
}
