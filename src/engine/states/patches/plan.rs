//! Works out once, from a rule's weights, the cheapest way to find the sum of every cell.
//!
//! The neighborhoods of two cells in a column are nearly the same: their sums differ only by the cells along the
//! top and the bottom. Take such differences again along each other direction in which the neighborhood has a
//! straight side, and only its corners are left. So a square of any range has 4 *terms*, a diamond 8 and a
//! hexagon 12. The sums are got back from the terms by a running total along each of those directions.
//!
//! A running total costs as much as several terms, so a small or ragged neighborhood takes fewer differences.

use super::strips::STRIP;
use crate::base::{Meter, Result, Work, out_of_memory};
use crate::rule::{RangeRule, Shape};

/// A step to the right and down, along which differences are taken.
pub(super) type Direction = [isize; 2];

const ACROSS: Direction = [1, 0];
const DOWN: Direction = [0, 1];
const DIAGONAL: Direction = [1, 1];
const ANTIDIAGONAL: Direction = [-1, 1];

/// No term lies further than this beyond the neighborhood.
pub(super) const OVERHANG: usize = 4;

/// The directions along which nearly all of a shape's weights equal the next.
fn straight_sides(shape: &Shape) -> &'static [Direction] {
    match shape {
        Shape::Diamond | Shape::Saltire => &[DIAGONAL, ANTIDIAGONAL],
        Shape::Checkerboard | Shape::AlignedCheckerboard => &[[0, 2], [2, 0]],
        Shape::Hexagon | Shape::Asterisk | Shape::Tripod => &[DOWN, DIAGONAL, ACROSS],
        Shape::Star => &[DOWN, DIAGONAL, ANTIDIAGONAL, ACROSS],
        Shape::Triangular => &[DIAGONAL, ANTIDIAGONAL, ACROSS],
        // Its weights rise evenly, so it is their differences that are equal.
        Shape::Gaussian => &[DOWN, DOWN, ACROSS, ACROSS],
        _ => &[DOWN, ACROSS],
    }
}

#[derive(Clone, Copy)]
pub(super) struct Term {
    pub(super) dx: isize,
    pub(super) dy: isize,
    pub(super) weight: i16,
}

/// One way up of a neighborhood, as terms and the directions in which to total them.
pub(super) struct Differences {
    /// Those of weight 1, those of weight -1 and the rest. Only the last need a multiplication.
    pub(super) terms: [Vec<Term>; 3],
    pub(super) directions: &'static [Direction],
}

/// What each state adds to a sum, in the forms that are quickest to apply.
pub(super) enum StateWeights {
    /// There are two states, and each is its own weight.
    States,
    OnlyStateOne,
    Listed(Box<[i8; 256]>),
}

pub(super) struct Plan {
    pub(super) reach: usize,
    /// How far beyond the box around the cells a birth can be. Further out, too few of them are in range.
    pub(super) spread: usize,
    pub(super) states: u16,
    pub(super) state_weights: StateWeights,
    /// The bytes in which sums are kept: 1, 2 or 4. They wrap, but no two possible sums are then equal.
    pub(super) sum_bytes: usize,
    pub(super) upright: Differences,
    /// For every other cell of a triangular grid.
    pub(super) upside_down: Option<Differences>,
    /// For steps from even generations and odd ones, the sums that give state 1. They are in pairs of intervals,
    /// one for state 0 and one for state 1, and there is at least one pair. An interval is its first sum and its
    /// length.
    pub(super) sums_to_live: [Vec<[[u32; 2]; 2]>; 2],
    /// About how many vectors are read for each vector of sums.
    cost: usize,
}

impl Plan {
    pub(super) fn new(rule: &RangeRule, meter: &mut Meter<'_>) -> Result<Self> {
        let [least, greatest] = rule.possible_sums(0);
        let sum_bytes = match greatest - least + 1 {
            ..=0xff => 1,
            0x100..=0xffff => 2,
            _ => 4,
        };
        let sums_to_live = [false, true].map(|is_odd| rule.sums_to_live(is_odd));
        let births = sums_to_live.iter().flat_map(|[births, _]| births.intervals());
        let least_birth = births.map(|&[first, last]| first.abs().min(last.abs())).min();
        let heaviest = rule.state_weights().map(i32::abs).max().unwrap_or(1);

        let mut weights = Weights::new(rule, false, meter)?;
        let spread = weights.spread(|weight| least_birth.is_some_and(|it| weight * heaviest >= it));
        let sides = straight_sides(&rule.neighbors.shape);
        let (upright, mut cost) = weights.cheapest(sides, sum_bytes);
        let mut upside_down = None;
        if rule.neighbors.turns_over() {
            upside_down = Some(Weights::new(rule, true, meter)?.cheapest(sides, sum_bytes).0);
            cost *= 2;
        }
        let sums_to_live = sums_to_live.map(|step| {
            let lists = step.each_ref().map(|sums| sums.intervals());
            let interval = |&[first, last]: &[i32; 2]| [first as u32, last.abs_diff(first) + 1];
            let pairs = 0..lists[0].len().max(lists[1].len()).max(1);
            Vec::from_iter(pairs.map(|at| lists.map(|it| it.get(at).map_or([0, 0], interval))))
        });
        Ok(Self {
            reach: weights.reach,
            spread,
            states: rule.states,
            state_weights: StateWeights::of(rule),
            sum_bytes,
            upright,
            upside_down,
            cost: cost + 2 * sums_to_live.iter().map(Vec::len).sum::<usize>(),
            sums_to_live,
        })
    }

    /// The work of summing and judging so many cells.
    pub(super) fn work(&self, cells: usize) -> Work {
        cells as Work * (self.cost * self.sum_bytes + 24) as Work / 128
    }

    /// Running totals are taken a strip at a time, so the cell before in each direction must be in an earlier one.
    pub(super) fn least_pitch(&self) -> usize {
        if self.ways_up().any(|it| it.directions.contains(&ANTIDIAGONAL)) {
            2 * STRIP
        } else {
            STRIP
        }
    }

    pub(super) fn ways_up(&self) -> impl Iterator<Item = &Differences> {
        std::iter::once(&self.upright).chain(&self.upside_down)
    }

    pub(super) fn bytes(&self) -> u64 {
        let terms = self.ways_up().flat_map(|it| &it.terms);
        terms.map(|terms| size_of_val(&terms[..]) as u64).sum()
    }
}

impl StateWeights {
    fn of(rule: &RangeRule) -> Self {
        let is_usual = rule.state_weights().zip(0..).all(|(it, state)| it == i32::from(state == 1));
        match rule.states {
            2 if is_usual => Self::States,
            _ if is_usual => Self::OnlyStateOne,
            _ => {
                Self::Listed(Box::new(std::array::from_fn(|it| rule.state_weight(it as u8) as i8)))
            }
        }
    }
}

/// A neighborhood's weights, or their differences, in a square with a margin of [`OVERHANG`].
struct Weights {
    cells: Vec<i16>,
    reach: usize,
    side: usize,
}

impl Weights {
    fn new(rule: &RangeRule, is_upside_down: bool, meter: &mut Meter<'_>) -> Result<Self> {
        let reach = rule.neighbors.reach();
        let side = 2 * (reach as usize + OVERHANG) + 1;
        meter.spend(4 * (side * side) as Work)?;
        let mut cells = Vec::new();
        cells.try_reserve_exact(side * side).map_err(out_of_memory)?;
        cells.resize(side * side, 0);
        for (dy, row) in (-reach..reach + 1).zip(cells.chunks_mut(side).skip(OVERHANG)) {
            let dy = if is_upside_down { -dy } else { dy };
            for (dx, cell) in (-reach..reach + 1).zip(&mut row[OVERHANG..]) {
                *cell = rule.neighbors.weight(dx, dy) as i16;
            }
        }
        Ok(Self { cells, reach: reach as usize, side })
    }

    /// The greatest distance from the middle such that, on some side, the weights at least that far out are
    /// together enough for a birth.
    fn spread(&self, is_enough: impl Fn(i32) -> bool) -> usize {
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
            let sides =
                [&rows, &columns].map(|it| [&it[..=middle - distance], &it[middle + distance..]]);
            sides.iter().flatten().any(|lines| is_enough(lines.iter().sum()))
        };
        (1..=self.reach).rev().find(is_reached).unwrap_or(0)
    }

    /// Takes differences along the first so many of `sides` that the sums cost least, and returns that cost too.
    fn cheapest(&mut self, sides: &'static [Direction], sum_bytes: usize) -> (Differences, usize) {
        let cost = |weights: &Self, taken: usize| {
            // A running total along a row is the dearest, since each sum waits for the one beside it.
            let of_total = |&[_, dy]: &Direction| if dy == 0 { 6 + 8 / sum_bytes } else { 3 };
            let terms = weights.cells.iter().map(|weight| u32::from(weight.unsigned_abs().min(2)));
            terms.sum::<u32>() as usize + sides[..taken].iter().map(of_total).sum::<usize>()
        };
        let mut best = (cost(self, 0), 0);
        for (taken, &side) in (1..).zip(sides) {
            self.take_differences(side);
            best = best.min((cost(self, taken), taken));
        }
        let (directions, needless) = sides.split_at(best.1);
        needless.iter().for_each(|&side| self.undo_differences(side));
        (Differences { terms: self.terms(), directions }, best.0)
    }

    fn distance(&self, [dx, dy]: Direction) -> usize {
        (dy * self.side as isize + dx) as usize
    }

    fn take_differences(&mut self, direction: Direction) {
        let distance = self.distance(direction);
        let cells = std::cell::Cell::from_mut(&mut self.cells[..]).as_slice_of_cells();
        for (cell, next) in cells.iter().zip(&cells[distance..]) {
            cell.set(cell.get() - next.get());
        }
    }

    fn undo_differences(&mut self, direction: Direction) {
        let distance = self.distance(direction);
        for at in (distance..self.cells.len()).rev() {
            self.cells[at - distance] += self.cells[at];
        }
    }

    fn terms(&self) -> [Vec<Term>; 3] {
        let mut terms = [const { Vec::new() }; 3];
        let first = -(self.side as isize / 2);
        let rows = (first..).zip(self.cells.chunks(self.side));
        for (dy, row) in rows.filter(|(_, row)| row.iter().fold(0, |any, it| any | it) != 0) {
            for (dx, &weight) in (first..).zip(row).filter(|&(_, &weight)| weight != 0) {
                let list = [1, -1].iter().position(|&unit| unit == weight).unwrap_or(2);
                terms[list].push(Term { dx, dy, weight });
            }
        }
        terms
    }
}
