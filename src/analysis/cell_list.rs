//! Steps a pattern that is held as a sorted list of cells.
//!
//! The analyses use this in place of an engine for two reasons. A single object has too few cells
//! to repay an engine's setup, and only a list shows which cells caused each birth.
//!
//! Every list is in reading order (by row, then by column), and its cells must be far from the
//! limits of `i64`.

use crate::base::{Meter, Point, Result, Work};
use crate::pattern::Pattern;
use crate::rule::{Neighborhood, TwoStateTable};

/// A time in generations, where the pattern that is being analyzed is at time 0.
pub(crate) type Time = i64;

/// The cost of stepping one cell.
pub(super) const WORK_PER_CELL: Work = 40;

/// The reach that makes [`cluster_cells`](crate::base::cluster_cells) link only cells that touch.
pub(super) const TOUCHING_REACH: u64 = 1;

/// The cost of visiting one position in a [`scan`]. There are several for each live cell.
const WORK_PER_POSITION: Work = WORK_PER_CELL / 8;

/// The transition table to use at each [`Time`]. A rule with B0 may alternate between two.
#[derive(Clone, Copy)]
pub(crate) struct RuleSchedule {
    /// The tables for steps from even generations and from odd ones.
    tables: [TwoStateTable; 2],
    /// Whether time 0 is an odd generation.
    first_is_odd: bool,
    /// Every period is a multiple of this: 2 if the two tables differ, and otherwise 1.
    pub(super) period_multiple: Time,
}

impl RuleSchedule {
    /// Returns the schedule for a run from `start`. Fails unless its rule is two-state.
    pub(crate) fn new(start: &Pattern) -> Result<Self> {
        let tables = start.rule().require_two_states("this analysis")?.step_tables();
        let period_multiple = if tables[0] == tables[1] { 1 } else { 2 };
        Ok(Self { tables, first_is_odd: start.generation().is_odd(), period_multiple })
    }

    pub(super) fn tables(&self) -> &[TwoStateTable; 2] {
        &self.tables
    }

    /// Returns whether the rule alternates between two tables, and `time` is an odd generation.
    pub(super) fn takes_odd_step(&self, time: Time) -> bool {
        let is_odd_generation = (time & 1 == 1) != self.first_is_odd;
        self.period_multiple == 2 && is_odd_generation
    }

    /// Returns the table for the step from `time` to the next generation.
    pub(crate) fn table(&self, time: Time) -> &TwoStateTable {
        &self.tables[usize::from(self.takes_odd_step(time))]
    }
}

/// Returns the generation that follows `cells` under `table`.
pub(crate) fn step(
    table: &TwoStateTable,
    cells: &[Point],
    meter: &mut Meter,
) -> Result<Vec<Point>> {
    let mut next = Vec::with_capacity(cells.len() + 8);
    scan(cells, meter, |cell, neighborhood, _| {
        if table.next_state(neighborhood) {
            next.push(cell);
        }
    })?;
    Ok(next)
}

/// Calls `visit`, in reading order, for every position that has a live cell in its 3x3
/// neighborhood.
///
/// `visit` gets the position, the neighborhood, and an index into `cells` for each row of the
/// neighborhood from the top. The index is just past the last cell that the neighborhood has in
/// that row.
#[inline]
pub(super) fn scan(
    cells: &[Point],
    meter: &mut Meter,
    mut visit: impl FnMut(Point, Neighborhood, [usize; 3]),
) -> Result<()> {
    const EAST_TWO_COLUMNS: Neighborhood = 0b011_011_011;

    // The indices in `cells` at which rows `y - 1`, `y` and `y + 1` begin, and at which the last of
    // them ends.
    let mut starts = [0; 4];
    let mut y = 0;
    loop {
        // If row `y` or `y + 1` has cells, move down one row. Otherwise skip to the row just above
        // the next live cell.
        if starts[1] < starts[3] {
            y += 1;
        } else if let Some(cell) = cells.get(starts[3]) {
            y = cell.y - 1;
        } else {
            return Ok(());
        }
        let cells_below = cells[starts[3]..].iter().take_while(|cell| cell.y == y + 1).count();
        starts = [starts[1], starts[2], starts[3], starts[3] + cells_below];

        // For each of the three rows, `next` is the index of its next unread cell, and `heads` is
        // that cell's x, or `i64::MAX` if the row has no more.
        let mut next = [starts[0], starts[1], starts[2]];
        let head = |row: usize, index: usize| {
            if index < starts[row + 1] { cells[index].x } else { i64::MAX }
        };
        let mut heads = [0, 1, 2].map(|row| head(row, next[row]));
        // Slide a 3x3 window to the right, skipping empty stretches. `east` is its right column.
        let mut window: Neighborhood = 0;
        let mut east: i64 = 0;
        loop {
            // The two east columns become the two west ones.
            window = (window & EAST_TWO_COLUMNS) << 1;
            east = if window == 0 { heads[0].min(heads[1]).min(heads[2]) } else { east + 1 };
            if east == i64::MAX {
                break;
            }
            for row in 0..3 {
                if heads[row] == east {
                    // The east column is bits 6, 3 and 0, from the top.
                    window |= 1 << (6 - 3 * row);
                    next[row] += 1;
                    heads[row] = head(row, next[row]);
                }
            }
            meter.spend(WORK_PER_POSITION)?;
            visit(Point::new(east - 1, y), window, next);
        }
    }
}

/// Returns `cells`, each moved by `dx` and `dy`.
pub(super) fn moved(cells: &[Point], dx: i64, dy: i64) -> impl Iterator<Item = Point> {
    cells.iter().map(move |cell| Point::new(cell.x + dx, cell.y + dy))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{RuleSchedule, step};
    use crate::base::{Budget, Meter};
    use crate::testing::{rules, seeded};
    use crate::{Pattern, Point, Rect, SparseBoard};

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn a_list_steps_as_the_sparse_board_does(rule in rules(), seed: u64) {
            let soup = Pattern::soup(rule.parse()?, Rect::new(-9, -5, 20, 12)?, 0.3, seed)?;
            let start = soup.with_generation(seed % 2);
            let schedule = RuleSchedule::new(&start)?;
            let mut board = SparseBoard::from_pattern(&start)?;
            let sorted = |board: &SparseBoard| Vec::from_iter(std::collections::BTreeSet::<Point>::from_iter(board));
            let mut cells = sorted(&board);
            for time in 0..6 {
                cells = step(schedule.table(time), &cells, &mut Meter::new(&Budget::new()))?;
                board.step()?;
                prop_assert_eq!(&cells, &sorted(&board));
            }
        }
    }
}
