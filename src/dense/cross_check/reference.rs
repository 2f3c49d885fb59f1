//! The dense board's side of a cross-check.

use super::Mismatch;
use crate::base::{Count, Limit, Limits, Meter, Point, Rect, Result, Work};
use crate::dense::DenseBoard;
use crate::pattern::Pattern;
use crate::rule::{Grid, Topology};

/// The cost of looking for one cell on the dense board, and in a pattern.
const BOARD_WORK: Work = 5;
const PATTERN_WORK: Work = 100;

/// The dense board over a region, and the part of it that is still exact.
pub(super) struct Reference {
    board: DenseBoard,
    region: Rect,
    trusted: Rect,
    /// The columns and the rows that each generation spoils at each edge: 0 where the region's
    /// edges are the grid's own.
    spoiled: (i64, i64),
    /// Whether every live cell has always been in the region, and none on an edge that spoils. The
    /// board is then exact, and everything beyond it is dead.
    holds_all: bool,
}

impl Reference {
    pub(super) fn new(
        pattern: &Pattern,
        region: Rect,
        limits: &Limits,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        limits.check(Limit::Cells, region.area().saturating_u64())?;
        let grid = *pattern.rule().grid();
        let spans = (region.width() == grid.width.into(), region.height() == grid.height.into());
        let straight = matches!(
            grid.topology,
            Topology::Plane | Topology::Torus { top_shift: 0, side_shift: 0 }
        );
        let (topology, exact) = if straight || spans == (true, true) {
            (grid.topology, spans)
        } else {
            (Topology::Plane, (false, false))
        };
        let side = |side: u128| u32::try_from(side).unwrap_or(u32::MAX);
        let small = Grid::new(topology, side(region.width()), side(region.height()))?;
        let empty =
            Pattern::empty(pattern.rule().with_grid(small)?).with_generation(pattern.generation());
        let mut board = DenseBoard::load(&empty, limits, meter)?;
        for cell in pattern.cells_in(region) {
            meter.spend(BOARD_WORK)?;
            board.set(moved(cell, region, small.rect()), true)?;
        }
        let holds_all = pattern.bounds().is_none_or(|cells| cells.is_within(region));
        let spoiled = ((!exact.0).into(), (!exact.1).into());
        Ok(Self { board, region, trusted: region, spoiled, holds_all })
    }

    /// Advances, and returns the cells that the edge cannot have reached, if any are left.
    pub(super) fn step(&mut self, meter: &mut Meter<'_>) -> Result<Option<Rect>> {
        if self.is_used_up() {
            return Ok(None);
        }
        let (rect, (dx, dy)) = (self.trusted, self.spoiled);
        self.trusted = Rect::from_corners(
            (rect.left() + dx, rect.top() + dy),
            (rect.right() - dx, rect.bottom() - dy),
        );
        self.holds_all = self.holds_all && !self.touches_an_edge_that_spoils();
        self.board.step_within(meter).map(|()| Some(self.trusted))
    }

    /// Whether the edge could reach every cell in one more generation.
    pub(super) fn is_used_up(&self) -> bool {
        let (rect, (dx, dy)) = (self.trusted, self.spoiled);
        rect.width() <= 2 * dx as u128 || rect.height() <= 2 * dy as u128
    }

    fn touches_an_edge_that_spoils(&self) -> bool {
        let mut rows = self.board.rows();
        let at_a_side = |row: &[u8]| row[0] != 0 || row[row.len() - 1] != 0;
        (self.spoiled.0 > 0 && self.board.rows().any(at_a_side))
            || (self.spoiled.1 > 0
                && [rows.next(), rows.last()].iter().flatten().any(|row| row.contains(&1)))
    }

    pub(super) fn generation(&self) -> Count {
        self.board.generation()
    }

    /// The cells whose states are known.
    pub(super) fn known(&self) -> Rect {
        if self.holds_all { Rect::ALL } else { self.trusted }
    }

    /// The first known cell on which the board and `found` differ, after a call of `stride`.
    pub(super) fn first_difference(
        &self,
        found: &Pattern,
        stride: u64,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Mismatch>> {
        let (small, known) = (self.board.rule().grid().rect(), self.known());
        let (mut first, mut shared) = (None, 0);
        for cell in found.cells_in(known) {
            meter.spend(BOARD_WORK)?;
            if self.region.contains(cell) && self.board.contains(moved(cell, self.region, small)) {
                shared += 1;
            } else {
                first = first.into_iter().chain([(cell, false)]).min();
            }
        }
        let expected = || {
            let cells = self.board.cells().map(|cell| moved(cell, small, self.region));
            cells.filter(|cell| known.contains(cell))
        };
        if expected().try_fold(0u64, |count, _| meter.spend(BOARD_WORK).map(|()| count + 1))?
            != shared
        {
            for cell in expected() {
                meter.spend(PATTERN_WORK)?;
                if !found.contains(cell) {
                    first = first.into_iter().chain([(cell, true)]).min();
                    break;
                }
            }
        }
        let generation = self.generation();
        Ok(first.map(|(cell, expected)| Mismatch { generation, cell, expected, stride }))
    }
}

/// The cell of `to` that is where `cell` is in `from`.
fn moved(cell: Point, from: Rect, to: Rect) -> Point {
    Point::new(to.left() + (cell.x - from.left()), to.top() + (cell.y - from.top()))
}
