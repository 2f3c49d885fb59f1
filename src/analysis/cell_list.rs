//! Steps a sorted list of cells. An object has too few to be worth an engine, and only a list can
//! tell which cells made each new one.
//!
//! Lists are in reading order, and their cells are far from the ends of `i64`.

use crate::base::{Meter, Point, Result, Work};
use crate::pattern::Pattern;
use crate::rule::{Neighborhood, RuleTable};

/// A number of generations, counted from the pattern under analysis.
pub(crate) type Time = i64;

/// The cost of stepping one cell.
pub(super) const WORK_PER_CELL: Work = 40;

/// A rule, as it applies at each [`Time`].
#[derive(Clone, Copy)]
pub(crate) struct RuleSchedule {
    tables: [RuleTable; 2],
    first_is_odd: bool,
    /// 2 if the rule's even and odd steps differ, so that periods are even. Otherwise 1.
    pub(super) cycle: Time,
}

impl RuleSchedule {
    /// Fails unless the rule is two-state.
    pub(crate) fn new(start: &Pattern) -> Result<Self> {
        let tables = start.rule().require_two_states("this analysis")?.steps();
        let cycle = if tables[0] == tables[1] { 1 } else { 2 };
        Ok(Self { tables, first_is_odd: start.generation().is_odd(), cycle })
    }

    pub(super) fn tables(&self) -> &[RuleTable; 2] {
        &self.tables
    }

    /// Whether the rule takes the odd one of two different steps from `time`.
    pub(super) fn takes_odd_step(&self, time: Time) -> bool {
        self.cycle == 2 && (time & 1 == 1) != self.first_is_odd
    }

    pub(crate) fn table(&self, time: Time) -> &RuleTable {
        &self.tables[usize::from(self.takes_odd_step(time))]
    }
}

pub(crate) fn step(table: &RuleTable, cells: &[Point], meter: &mut Meter) -> Result<Vec<Point>> {
    let mut next = Vec::with_capacity(cells.len() + 8);
    scan(cells, meter, |cell, neighborhood, _| {
        if table.next_state(neighborhood) {
            next.push(cell);
        }
    })?;
    Ok(next)
}

/// Visits, in reading order, every place whose neighborhood is not empty. The last argument is,
/// for each of its three rows, the index just past that row's cells.
#[inline]
pub(super) fn scan(
    cells: &[Point],
    meter: &mut Meter,
    mut visit: impl FnMut(Point, Neighborhood, [usize; 3]),
) -> Result<()> {
    const EAST_TWO_COLUMNS: Neighborhood = 0b011_011_011;

    // Where the rows above, at and below `y` begin, and where the last ends.
    let mut starts = [0; 4];
    let mut y = 0;
    loop {
        if starts[1] < starts[3] {
            y += 1;
        } else if let Some(cell) = cells.get(starts[3]) {
            y = cell.y - 1;
        } else {
            return Ok(());
        }
        let below = cells[starts[3]..].iter().take_while(|cell| cell.y == y + 1).count();
        starts = [starts[1], starts[2], starts[3], starts[3] + below];

        let mut next = [starts[0], starts[1], starts[2]];
        let head =
            |row: usize, at: usize| if at < starts[row + 1] { cells[at].x } else { i64::MAX };
        let mut heads = [0, 1, 2].map(|row| head(row, next[row]));
        let (mut window, mut east): (Neighborhood, i64) = (0, 0);
        loop {
            window = (window & EAST_TWO_COLUMNS) << 1;
            east = if window == 0 { heads[0].min(heads[1]).min(heads[2]) } else { east + 1 };
            if east == i64::MAX {
                break;
            }
            for row in 0..3 {
                if heads[row] == east {
                    window |= 1 << (6 - 3 * row);
                    next[row] += 1;
                    heads[row] = head(row, next[row]);
                }
            }
            meter.spend(WORK_PER_CELL / 8)?;
            visit(Point::new(east - 1, y), window, next);
        }
    }
}

/// `cells`, each moved by `dx` and `dy`.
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
            let (schedule, mut board) = (RuleSchedule::new(&start)?, SparseBoard::from_pattern(&start)?);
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
