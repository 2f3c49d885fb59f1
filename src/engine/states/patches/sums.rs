//! Larger than Life by running sums.
//!
//! Sum each row from the left, and a run of cells is the difference of two sums. Sum those again down the
//! columns, or down the diagonals, and a straight side of the neighborhood is the difference of two more.
//! So a square takes two differences, a diamond four, and a circle one for each row. Sums may wrap.

use crate::base::{Meter, Rect, Result, Work, out_of_memory};
use crate::engine::kernel::{Isa, Job, Lanes};
use crate::rule::{RangeRule, Shape, State, aged};

/// The rows that are counted between two looks at the budget.
const ROWS_AT_ONCE: usize = 32;

/// The most that each cell of a window takes, with its sums.
pub(super) const BYTES_PER_CELL: usize = 10;

/// A sum's table, and its column and row from the top-left of a cell's neighborhood.
type Entry = [usize; 3];

pub(super) struct Sums {
    pub(super) rule: RangeRule,
    /// How far beyond the live cells' box a birth can be: further out, too few of them are in range.
    spread: u32,
    /// A cell's count is the sum of each first entry less the second.
    differences: Vec<[Entry; 2]>,
    /// Each has a column and a row more than the window. Only a diamond has the second.
    tables: [Vec<u32>; 2],
    row: Vec<u32>,
    within: Vec<[u8; 8]>,
}

impl Sums {
    pub(super) fn new(rule: RangeRule) -> Self {
        let (r, side) = (rule.range as usize, 2 * rule.range as usize + 1);
        let differences = match rule.shape {
            Shape::Square => vec![[[0, side, side], [0, side, 0]], [[0, 0, 0], [0, 0, side]]],
            Shape::Diamond => vec![
                [[0, side, r + 1], [0, r, 0]],
                [[1, r + 1, side], [1, side, r + 1]],
                [[1, r + 1, 0], [1, 0, r + 1]],
                [[0, 0, r + 1], [0, r, side]],
            ],
            Shape::Circle => Vec::from_iter((0..side).map(|y| {
                let half = rule.half_width(y.abs_diff(r) as u32) as usize;
                [[0, r + half + 1, y + 1], [0, r - half, y + 1]]
            })),
        };
        let mut in_range = 0;
        let spread = (1..=rule.range).rev().find(|&distance| {
            in_range += 2 * rule.half_width(distance) + 1;
            in_range >= *rule.births.start()
        });
        Self {
            spread: spread.unwrap_or(0),
            rule,
            differences,
            tables: Default::default(),
            row: Vec::new(),
            within: Vec::new(),
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        self.tables.iter().map(|table| (table.capacity() * size_of::<u32>()) as u64).sum()
    }

    /// The part of `target` that can change, if all the cells in range are within `occupied`.
    pub(super) fn may_change(&self, occupied: Option<Rect>, target: Rect) -> Option<Rect> {
        if self.rule.births.contains(&0) {
            return Some(target);
        }
        occupied?.grown(self.spread.into()).intersection(target)
    }

    /// Fills `next` from a window of this `width`, which has a margin of the range all round.
    pub(super) fn step(
        &mut self,
        isa: Isa,
        window: &[State],
        width: usize,
        next: &mut [State],
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let length = (width + 1) * (window.len() / width + 1);
        let tables = if self.rule.shape == Shape::Diamond { 2 } else { 1 };
        for table in self.tables[..tables].iter_mut().filter(|table| table.len() < length) {
            table.try_reserve_exact(length - table.len()).map_err(out_of_memory)?;
            table.resize(length, 0);
        }
        self.row.resize(width + 1, 0);
        self.within.resize(width / 8, [0; 8]);
        meter.spend(window.len() as Work)?;
        isa.run(Summing { sums: self, window, width });
        let rows = next.chunks_mut(ROWS_AT_ONCE * (width - 2 * self.rule.range as usize));
        for (top, next) in (0..).step_by(ROWS_AT_ONCE).zip(rows) {
            meter.spend((next.len() * (self.differences.len() + 2) / 6) as Work)?;
            isa.run(Judging { sums: self, window, width, top, next });
        }
        Ok(())
    }
}

/// Fills the tables.
struct Summing<'a> {
    sums: &'a mut Sums,
    window: &'a [State],
    width: usize,
}

impl Job for Summing<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (Sums { rule, tables, row, within, .. }, pitch) = (self.sums, self.width + 1);
        for table in tables.iter_mut().filter(|table| !table.is_empty()) {
            table[..pitch].fill(0);
        }
        for (y, states) in self.window.chunks_exact(self.width).enumerate() {
            if states.iter().fold(0, |any, state| any | state) == 0 {
                row.fill(0);
            } else {
                sum_row(states, within, row);
            }
            let [first, second] = tables;
            let (above, here) = first[y * pitch..][..2 * pitch].split_at_mut(pitch);
            match rule.shape {
                Shape::Circle => here.copy_from_slice(row),
                Shape::Square => add(here, above, row),
                Shape::Diamond => {
                    here[0] = 0;
                    add(&mut here[1..], above, &row[1..]);
                    let (above, here) = second[y * pitch..][..2 * pitch].split_at_mut(pitch);
                    add(here, &above[1..], row);
                    here[pitch - 1] = row[pitch - 1];
                }
            }
        }
    }
}

/// The cells of state 1 before each place in a row, eight at a time. `within` is room to work in.
#[inline(always)]
fn sum_row(states: &[State], within: &mut [[u8; 8]], sums: &mut [u32]) {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let (eights, rest) = states.as_chunks::<8>();
    for (&states, within) in eights.iter().zip(&mut *within) {
        let others = u64::from_le_bytes(states) ^ EACH_BYTE;
        let live = !(((others & (0x7f * EACH_BYTE)) + 0x7f * EACH_BYTE) | others) >> 7 & EACH_BYTE;
        // The product adds each byte to all those above it.
        *within = live.wrapping_mul(EACH_BYTE).to_le_bytes();
    }
    sums[0] = 0;
    let ((sums, last_sums), mut total) = (sums[1..].as_chunks_mut::<8>(), 0);
    for (within, sums) in within.iter().zip(sums) {
        let mut eight = [total; 8];
        for at in 0..8 {
            eight[at] += u32::from(within[at]);
        }
        (*sums, total) = (eight, total + u32::from(within[7]));
    }
    for (&state, sum) in rest.iter().zip(last_sums) {
        total += u32::from(state == 1);
        *sum = total;
    }
}

#[inline(always)]
fn add(sums: &mut [u32], first: &[u32], second: &[u32]) {
    for ((sum, first), &second) in sums.iter_mut().zip(first).zip(second) {
        *sum = first.wrapping_add(second);
    }
}

/// Finds the next states of some rows, from `top` down.
struct Judging<'a> {
    sums: &'a mut Sums,
    window: &'a [State],
    width: usize,
    top: usize,
    next: &'a mut [State],
}

impl Job for Judging<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Sums { rule, differences, tables, row, .. } = self.sums;
        let (range, pitch) = (rule.range as usize, self.width + 1);
        let counts = &mut row[..self.width - 2 * range];
        let [(born, born_span), (stays, stays_span)] =
            [rule.births.clone(), rule.survivals()].map(|it| (*it.start(), it.end() - it.start()));
        let states = rule.states;
        for (y, next) in (self.top..).zip(self.next.chunks_exact_mut(counts.len())) {
            counts.fill(0);
            for entries in &*differences {
                let [more, less] =
                    entries.map(|[table, dx, dy]| &tables[table][(y + dy) * pitch + dx..]);
                for ((count, &more), &less) in counts.iter_mut().zip(more).zip(less) {
                    *count = count.wrapping_add(more).wrapping_sub(less);
                }
            }
            let own = &self.window[(y + range) * self.width + range..];
            for ((next, &state), &count) in next.iter_mut().zip(own).zip(&*counts) {
                let (least, span) =
                    if state == 0 { (born, born_span) } else { (stays, stays_span) };
                *next = aged(state, count.wrapping_sub(least) <= span, states);
            }
        }
    }
}
