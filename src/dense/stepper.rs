//! Lets a universe use the dense board as its engine, by implementing [`Stepper`].
//!
//! The *background* is the state of empty space, which is alive in some generations under a B0
//! rule. Every engine reports and accepts the cells that differ from the background (the
//! *foreground*), but the board stores actual states. This module converts between the two.

use memchr::{memchr, memchr_iter, memrchr};

use super::DenseBoard;
use super::step::DEAD;
use crate::base::{
    Bounds, Count, Error, ErrorKind, Limit, Limits, Meter, Point, Rect, Result, out_of_memory,
};
use crate::engine::{Goal, Stepper};
use crate::pattern::tree::{Block, BlockWriter};
use crate::pattern::{CellTree, Pattern};
use crate::rule::{Grid, State};

/// Estimates the bytes that a board for `grid` takes. A row takes its cells, its `Vec`, and about
/// the size of another `Vec` in allocator overhead.
fn board_bytes(grid: &Grid) -> u64 {
    (u64::from(grid.width) + 2 * size_of::<Vec<u8>>() as u64) * u64::from(grid.height)
}

impl DenseBoard {
    /// Creates a board from `pattern`, within `limits` and the meter's budget.
    pub(crate) fn load(pattern: &Pattern, limits: &Limits, meter: &mut Meter<'_>) -> Result<Self> {
        let rule = pattern.rule();
        let table = *rule.require_two_states("the dense board")?.table();
        let grid = *rule.grid();
        if !grid.is_finite() {
            let cause = format!(
                "the dense engine needs a grid bounded on all sides, such as `:T100,100`; {rule} has none"
            );
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        limits.check(Limit::Cells, grid.rect().area().saturating_u64())?;
        // Require twice the board's size, to leave room for the copy of its cells that `to_tree`
        // makes. If the grid is full, that copy is about as large as the board.
        meter.require_memory(board_bytes(&grid).saturating_mul(2))?;
        let generation = pattern.generation();
        let background = rule.has_live_background(generation.clone()).into();
        let mut board =
            Self { rows: Vec::new(), rule, table, generation, background, keeps_walls_dead: false };
        board.rows.try_reserve_exact(grid.height as usize).map_err(out_of_memory)?;
        for _ in 0..grid.height {
            meter.spend(grid.width.into())?;
            let mut row = Vec::new();
            row.try_reserve_exact(grid.width as usize).map_err(out_of_memory)?;
            row.resize(grid.width as usize, background);
            board.rows.push(row);
        }
        for cell in pattern.cells()? {
            meter.spend(super::CELL_WORK)?;
            // A pattern's cells differ from the background, so they are alive only if it is dead.
            board.set(cell, background == DEAD)?;
        }
        Ok(board)
    }

    /// Returns the 8x8 block at (`x`, `y`), counted in blocks, with a bit for each cell that
    /// differs from the background. `grid` is the board's rectangle, which the block must overlap.
    fn block(&self, x: i64, y: i64, grid: Rect) -> Block {
        let (corner_x, corner_y) = Block { x, y, bits: 0 }.corner();
        // The block's first column and row in `rows`. They are negative if it starts off the grid.
        let (left, top) = (corner_x as i64 - grid.left(), corner_y as i64 - grid.top());
        let columns = left.max(0) as usize..(left + 8).min(grid.width() as i64) as usize;
        let byte_of_row = |block_row: usize| {
            // A negative index wraps to a huge one, so a row above the grid is not found either.
            let Some(row) = self.rows.get((top + block_row as i64) as usize) else { return 0 };
            let right_to_left = row[columns.clone()].iter().rev();
            let byte = right_to_left.fold(0, |byte, cell| byte << 1 | (cell ^ self.background));
            byte << (columns.start as i64 - left)
        };
        Block { x, y, bits: u64::from_le_bytes(std::array::from_fn(byte_of_row)) }
    }
}

impl Stepper for DenseBoard {
    fn step(&mut self, _: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        self.step_within(meter).map(|()| 1u32.into())
    }

    fn state(&self, cell: Point) -> State {
        self.is_in_state(cell, self.foreground()).into()
    }

    fn set(&mut self, cell: Point, state: State, _: &Meter<'_>) -> Result<()> {
        let differs_from_background = state != 0;
        let is_alive = differs_from_background == (self.background == DEAD);
        DenseBoard::set(self, cell, is_alive)
    }

    fn population(&self) -> Count {
        self.rows().map(|row| memchr_iter(self.foreground(), row).count()).sum::<usize>().into()
    }

    fn bounds(&self) -> Option<Bounds> {
        let grid = self.rule.grid().rect();
        let state = self.foreground();
        let spans = (grid.top()..).zip(self.rows()).filter_map(|(y, row)| {
            let [first, last] = [memchr(state, row)?, memrchr(state, row)?];
            Some(Rect::from_corners(
                (grid.left() + first as i64, y),
                (grid.left() + last as i64, y),
            ))
        });
        Rect::bounding_box_of(spans).map(Bounds::from)
    }

    fn to_tree(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        let grid = self.rule.grid().rect();
        let mut writer = BlockWriter::new(&meter.snapshot_allowance());
        let Some(region) = grid.intersection(within.unwrap_or(Rect::ALL)) else {
            return writer.finish().map(CellTree::from);
        };
        let [first, last] = [(region.left(), region.top()), (region.right(), region.bottom())]
            .map(|corner| Block::of(corner.into()));
        for Point { x, y } in Rect::from_corners((first.x, first.y), (last.x, last.y)).points() {
            writer.push(self.block(x, y, grid).clipped(region))?;
        }
        writer.finish().map(CellTree::from)
    }

    fn memory(&self) -> u64 {
        board_bytes(self.rule.grid())
    }
}
