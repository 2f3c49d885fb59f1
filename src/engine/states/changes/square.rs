//! One square of the [`changes` engine](super): 32x32 states, a halo, and a record of the dirty
//! cells.
//!
//! The *halo* is a copy of the ring of cells just outside the square. A cell is *dirty* if its
//! neighborhood has changed since it was last evaluated. The square's own columns and rows are
//! numbered 1 to 32, and in a mask of columns, bit `n` stands for column `n`. A *line* is a column
//! or a row. An edge of a bounded grid is *joined* if its cells are neighbors of those along
//! another edge, as on a torus.

use super::coordinates::{CellRef, LineMasks, SIDE, STRIDE, SquareIndex, SquareKey, position_in};
use super::joins::{self, JoinCopies};
use crate::base::{Point, Rect, Work, set_bit_indexes};
use crate::engine::states::neighborhood_cache::NeighborhoodCache;
use crate::pattern::states::StateBlock;
use crate::rule::{CENTER_INDEX, Grid, State};

/// Marks an entry of [`ByteSquare::neighbors`] that has not been looked up yet.
pub(super) const UNKNOWN: SquareIndex = SquareIndex::MAX;

/// A lower bound on the work of evaluating a square with byte shuffles.
const MIN_SHUFFLE_WORK: Work = 80;

/// The fixed work of evaluating a row, in addition to the work for its cells.
pub(super) const WORK_PER_ROW: Work = 8;

/// A pending change to one row of a square.
pub(super) struct RowChange {
    /// The next states of all 32 cells, including those that do not change.
    pub(super) states: [State; SIDE],
    /// The columns that change.
    pub(super) columns: u64,
    pub(super) square: SquareIndex,
    pub(super) row: u8,
}

/// Says which of the 3x3 cells around a changed cell depend on it under the rule. The entries are
/// in rows from the northwest. Each is all ones if that cell depends on the center, and otherwise
/// 0.
#[derive(Clone, Copy)]
pub(super) struct DependentMasks([[u64; 3]; 3]);

impl DependentMasks {
    /// Builds the masks from the rule's neighborhood, given as 3x3 flags in reading order.
    pub(super) fn new(neighborhood: [bool; 9]) -> Self {
        // The cell to the east depends on the center if the rule reads the cell to the west, and so
        // on. Position `8 - at` is opposite `at`.
        let mask = |at: usize| if neighborhood[8 - at] { u64::MAX } else { 0 };
        Self([0, 3, 6].map(|row| [0, 1, 2].map(|column| mask(row + column))))
    }
}

/// Returns the initial [`ByteSquare::neighbors`] of the square at `index`: itself in the middle,
/// and the rest unknown.
pub(super) fn unknown_neighbors(index: SquareIndex) -> [SquareIndex; 9] {
    std::array::from_fn(|at| if at == CENTER_INDEX { index } else { UNKNOWN })
}

/// A square of 32x32 cells with its halo.
pub(super) struct ByteSquare {
    pub(super) key: SquareKey,
    /// The states, including the halo. Positions just beyond a joined edge of the grid hold copies
    /// of the cells from the other side.
    pub(super) rows: [[State; STRIDE]; SIDE + 2],
    /// The dirty columns of each row, with row `n` at index `n + 1`. The offset lets a change in
    /// the halo mark the rows above and below it with no special case.
    dirty: [u64; SIDE + 4],
    /// Has bit `n + 1` set if row `n` may have dirty cells.
    dirty_rows: u64,
    /// The estimated work of evaluating this square with [byte shuffles](super::shuffles), from the
    /// last time that they were considered.
    pub(super) shuffle_work: Work,
    /// Whether the last cell-by-cell evaluation cost more than `shuffle_work`.
    pub(super) prefers_shuffles: bool,
    /// For each row, the columns that can ever change. These are the cells on the grid or, under a
    /// rule with no births, only those that were loaded as nonzero or edited.
    changeable: [u64; SIDE + 1],
    /// The square's own lines that are on the grid.
    pub(super) inside: LineMasks,
    /// The lines that lie along a joined edge of the grid.
    pub(super) join_lines: LineMasks,
    /// The cells to copy across joined edges, grouped by target square.
    pub(super) joins: Vec<JoinCopies>,
    /// The indexes of the 3x3 squares centered on this one, in reading order, or [`UNKNOWN`].
    pub(super) neighbors: [SquareIndex; 9],
}

impl ByteSquare {
    pub(super) fn new(
        index: SquareIndex,
        key: SquareKey,
        grid: &Grid,
        may_have_births: bool,
    ) -> Self {
        let inside = LineMasks::of(key, grid.rect());
        let (join_lines, joins) = joins::find_copies(key, grid);
        Self {
            key,
            rows: [[0; STRIDE]; SIDE + 2],
            dirty: [0; SIDE + 4],
            dirty_rows: 0,
            prefers_shuffles: false,
            shuffle_work: MIN_SHUFFLE_WORK,
            changeable: [if may_have_births { inside.columns } else { 0 }; SIDE + 1],
            inside,
            join_lines,
            joins,
            neighbors: unknown_neighbors(index),
        }
    }

    /// Returns whether every cell, including the halo, is in state 0. Such a square cannot change
    /// until a neighbor does.
    pub(super) fn is_blank(&self) -> bool {
        self.rows.as_flattened().iter().fold(0, |any, state| any | state) == 0
    }

    /// Returns whether the square may have dirty cells.
    pub(super) fn is_awake(&self) -> bool {
        self.dirty_rows != 0
    }

    /// Marks as dirty the cells that depend on `columns` of `row`.
    #[inline(always)]
    pub(super) fn wake(&mut self, row: u8, columns: u64, dependents: &DependentMasks) {
        // With the offset of 1 in `dirty` and `dirty_rows`, three entries from `row` are the row
        // above, this row and the row below.
        for (dirty, [west, own, east]) in self.dirty[row.into()..][..3].iter_mut().zip(dependents.0)
        {
            *dirty |= (columns >> 1 & west) | (columns & own) | (columns << 1 & east);
        }
        self.dirty_rows |= 0b111 << row;
    }

    /// Marks every cell as dirty.
    pub(super) fn mark_all_dirty(&mut self) {
        self.dirty = [u64::MAX; SIDE + 4];
        self.dirty_rows = u64::MAX;
    }

    /// Marks one cell as dirty. [`Self::wake`] must have been called for its row.
    pub(super) fn mark_dirty(&mut self, column: u8, row: u8) {
        self.dirty[usize::from(row) + 1] |= 1 << column;
    }

    /// Returns the square's own cells whose states satisfy `predicate`. `index` is this square's
    /// index.
    pub(super) fn cells_where(
        &self,
        index: SquareIndex,
        predicate: impl Fn(State) -> bool + Copy,
    ) -> impl Iterator<Item = CellRef> {
        set_bit_indexes(self.inside.rows).flat_map(move |row| {
            // A bit for each state that satisfies `predicate`, with column 0 in bit 0.
            let states = self.rows[row as usize].iter().rev();
            let columns = states.fold(0, |all, &state| all << 1 | u64::from(predicate(state)));
            set_bit_indexes(columns & self.inside.columns)
                .map(move |column| CellRef::new(index, [column as u8, row as u8]))
        })
    }

    /// Clears every dirty mark.
    pub(super) fn clear_dirty(&mut self) {
        self.dirty = [0; SIDE + 4];
        self.dirty_rows = 0;
    }

    /// Returns whether `cell` and all its neighbors are owned by this square and are on the grid.
    #[inline(always)]
    pub(super) fn is_inner(&self, cell: CellRef) -> bool {
        let [column, row] = cell.column_and_row();
        // The low three bits stand for the line before the cell, its own line, and the one after.
        let columns = self.inside.columns << 1 >> column;
        let rows = self.inside.rows << 1 >> row;
        columns & rows & 0b111 == 0b111
    }

    #[inline(always)]
    pub(super) fn state(&self, cell: CellRef) -> State {
        self.rows.as_flattened()[cell.offset as usize]
    }

    #[inline(always)]
    pub(super) fn state_mut(&mut self, cell: CellRef) -> &mut State {
        &mut self.rows.as_flattened_mut()[cell.offset as usize]
    }

    /// Returns the three rows of the neighborhood of the cell at `offset`, in the form that
    /// [`NeighborhoodCache::next_state`] takes.
    #[inline(always)]
    pub(super) fn around(&self, offset: usize) -> [u32; 3] {
        // Each row is read as four bytes from the cell's west side. The cache ignores the last.
        let from_northwest = &self.rows.as_flattened()[offset - STRIDE - 1..][..2 * STRIDE + 4];
        let word =
            |at: usize| u32::from_le(bytemuck::pod_read_unaligned(&from_northwest[at..at + 4]));
        [word(0), word(STRIDE), word(2 * STRIDE)]
    }

    /// Evaluates the dirty cells one at a time, clears their marks, and adds the rows that change
    /// to `changes`. Returns the columns and rows that have a change. `index` is this square's
    /// index.
    #[inline(always)]
    pub(super) fn compute_changes_by_cell(
        &mut self,
        index: SquareIndex,
        cache: &mut NeighborhoodCache,
        changes: &mut Vec<RowChange>,
        work: &mut Work,
    ) -> LineMasks {
        let mut lines = LineMasks::default();
        let work_before = *work;
        let dirty_rows = std::mem::take(&mut self.dirty_rows) >> 1 & self.inside.rows;
        for y in set_bit_indexes(dirty_rows) {
            let row = y as usize;
            let dirty = std::mem::take(&mut self.dirty[row + 1]) & self.changeable[row];
            if dirty == 0 {
                continue;
            }
            // Build the change in place at the end of the list, and drop it again if no cell
            // changed.
            let change_index = changes.len();
            changes.push(self.row_change(index, y as u8, 0));
            let change = &mut changes[change_index];
            // Bit `x` stands for column `x + 1`. So `x` is the cell's index in `change.states`, and
            // also the column of its west neighbor.
            let mut changed = 0;
            for x in set_bit_indexes(dirty >> 1) {
                // The `%` changes nothing, but lets the compiler omit bounds checks.
                let x = x as usize % SIDE;
                let word = |row: usize| {
                    u32::from_le(bytemuck::pod_read_unaligned(&self.rows[row][x..x + 4]))
                };
                let around = [word(row - 1), word(row), word(row + 1)];
                let state = cache.next_state(around, work);
                change.states[x] = state;
                // The cell itself is the second byte of the middle row.
                let old_state = (around[1] >> 8) as State;
                changed |= u64::from(state != old_state) << x;
            }
            change.columns = changed << 1;
            changes.truncate(change_index + usize::from(changed != 0));
            lines.columns |= changed << 1;
            lines.rows |= u64::from(changed != 0) << y;
            *work += WORK_PER_ROW;
        }
        self.prefers_shuffles = *work - work_before > self.shuffle_work;
        lines
    }

    /// Returns each row that may have dirty cells, with the mask of its dirty columns.
    #[inline(always)]
    pub(super) fn dirty_by_row(&self) -> impl Iterator<Item = (u8, u64)> {
        let rows = set_bit_indexes(self.dirty_rows >> 1 & self.inside.rows).map(|row| row as usize);
        rows.map(|row| (row as u8, self.dirty[row + 1] & self.changeable[row]))
    }

    /// Lists every nonzero cell in `changes`, as if it had just changed, and returns the lines of
    /// those cells. Applying these changes after loading fills the neighbors' halos and marks the
    /// dirty cells.
    pub(super) fn list_nonzero_as_changes(
        &mut self,
        index: SquareIndex,
        changes: &mut Vec<RowChange>,
    ) -> LineMasks {
        let mut lines = LineMasks::default();
        for y in set_bit_indexes(self.inside.rows) {
            // A bit for each nonzero state, with column 0 in bit 0.
            let states = self.rows[y as usize].iter().rev();
            let nonzero = states.fold(0, |all, &state| all << 1 | u64::from(state != 0));
            let columns = nonzero & self.inside.columns;
            if columns != 0 {
                self.changeable[y as usize] |= columns;
                changes.push(self.row_change(index, y as u8, columns));
                lines.columns |= columns;
                lines.rows |= 1 << y;
            }
        }
        lines
    }

    /// Returns the change that sets one of the square's own cells to `state`, and allows that cell
    /// to change from then on.
    pub(super) fn edit(
        &mut self,
        index: SquareIndex,
        [column, row]: [u8; 2],
        state: State,
    ) -> RowChange {
        self.changeable[usize::from(row)] |= 1 << column;
        let mut change = self.row_change(index, row, 1 << column);
        change.states[usize::from(column) - 1] = state;
        change
    }

    /// Returns a change that holds the current states of `row`, for the caller to modify.
    #[inline(always)]
    fn row_change(&self, square: SquareIndex, row: u8, columns: u64) -> RowChange {
        let mut states = [0; SIDE];
        states.copy_from_slice(&self.rows[usize::from(row)][1..=SIDE]);
        RowChange { square, row, columns, states }
    }

    /// Writes an 8x8 block, which must lie in this square. `x` and `y` count blocks. As in a
    /// pattern's quadtree, block (0, 0) starts at the cell (0, 1).
    pub(super) fn put_block(&mut self, x: i64, y: i64, block: &StateBlock) {
        let [left, top] = position_in(self.key, Point::new(8 * x, 8 * y + 1)).map(usize::from);
        for (row, states) in self.rows[top..].iter_mut().zip(block.as_chunks::<8>().0) {
            row[left..left + 8].copy_from_slice(states);
        }
    }

    /// Returns the square's own cells as 8x8 blocks, each with its position counted in blocks.
    /// Cells beyond the grid's edge are given as 0.
    pub(super) fn blocks(&self) -> impl Iterator<Item = (Point, StateBlock)> {
        const BLOCKS_PER_SIDE: i64 = SIDE as i64 / 8;
        let [x, y] = self.key;
        let LineMasks { columns, rows } = self.inside;
        let positions = Rect::from_corners((0, 0), (BLOCKS_PER_SIDE - 1, BLOCKS_PER_SIDE - 1));
        positions.points().map(move |at| {
            let (left, top) = (8 * at.x as usize + 1, 8 * at.y as usize + 1);
            let is_on_grid: [u8; 8] = std::array::from_fn(|dx| (columns >> (left + dx) & 1) as u8);
            // Turn each byte of 1 into `0xff`.
            let column_mask = u64::from_ne_bytes(is_on_grid) * 0xff;
            let block: [u64; 8] = std::array::from_fn(|dy| {
                let states: u64 =
                    bytemuck::pod_read_unaligned(&self.rows[top + dy][left..left + 8]);
                let is_row_on_grid = rows >> (top + dy) & 1;
                (states & column_mask) * is_row_on_grid
            });
            (
                Point::new(BLOCKS_PER_SIDE * x + at.x, BLOCKS_PER_SIDE * y + at.y),
                bytemuck::must_cast(block),
            )
        })
    }
}
