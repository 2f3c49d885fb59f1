//! A square of states, a copy of the ring around it, and which of its cells may change next.

use super::place::{Index, Key, Lines, Place, SIDE, STRIDE, place_in};
use super::seams::{self, Seam};
use crate::base::{Point, Rect, Work, ones};
use crate::engine::states::verdicts::Verdicts;
use crate::pattern::states::StateBlock;
use crate::rule::{Grid, State};

/// For a neighbor that has not been looked for.
pub(super) const UNKNOWN: Index = Index::MAX;

/// Stepping whole rows of a square never costs less than this.
const LEAST_WORK_BY_ROWS: Work = 80;

/// What a row costs, besides its cells.
pub(super) const WORK_PER_ROW: Work = 8;

/// The next states of a row's own cells, and the columns where they are new.
pub(super) struct Change {
    pub(super) states: [State; SIDE],
    pub(super) columns: u64,
    pub(super) square: Index,
    pub(super) row: u8,
}

/// For the rows above, at and below a change: whether the cells to the west, in line and to the east see
/// it, as all ones or none.
#[derive(Clone, Copy)]
pub(super) struct Reach([[u64; 3]; 3]);

impl Reach {
    pub(super) fn new(cells_seen: [bool; 9]) -> Self {
        let mask = |at: usize| if cells_seen[8 - at] { u64::MAX } else { 0 };
        Self([0, 3, 6].map(|row| [0, 1, 2].map(|column| mask(row + column))))
    }
}

/// The neighbors of the square at `index` before any is looked for.
pub(super) fn only_itself(index: Index) -> [Index; 9] {
    std::array::from_fn(|at| if at == 4 { index } else { UNKNOWN })
}

pub(super) struct Square {
    pub(super) key: Key,
    /// Past a grid's edge, a place shows the cell that it stands for.
    pub(super) rows: [[State; STRIDE]; SIDE + 2],
    /// The columns to work out in each row, after one spare; and the rows that have any, likewise.
    due: [u64; SIDE + 4],
    due_rows: u64,
    /// What [`Shuffles`](super::shuffles::Shuffles) cost, or would have, when they were last tried here.
    pub(super) work_by_rows: Work,
    /// Whether looking up each due cell last cost more than that.
    pub(super) is_dense: bool,
    /// The columns of each row that can ever change.
    open: [u64; SIDE + 1],
    /// Where it is on the grid, and the lines that have a cell on a seam.
    pub(super) inside: Lines,
    pub(super) rim: Lines,
    pub(super) seams: Vec<Seam>,
    /// In reading order, with itself in the middle.
    pub(super) neighbors: [Index; 9],
}

impl Square {
    pub(super) fn new(index: Index, key: Key, grid: &Grid, may_have_births: bool) -> Self {
        let inside = Lines::of(key, grid.rect());
        let (rim, seams) = seams::trace(key, grid);
        Self {
            key,
            rows: [[0; STRIDE]; SIDE + 2],
            due: [0; SIDE + 4],
            due_rows: 0,
            is_dense: false,
            work_by_rows: LEAST_WORK_BY_ROWS,
            open: [if may_have_births { inside.columns } else { 0 }; SIDE + 1],
            inside,
            rim,
            seams,
            neighbors: only_itself(index),
        }
    }

    /// Whether it shows nothing, and so cannot change until a neighbor does.
    pub(super) fn is_blank(&self) -> bool {
        self.rows.as_flattened().iter().fold(0, |any, state| any | state) == 0
    }

    pub(super) fn is_awake(&self) -> bool {
        self.due_rows != 0
    }

    /// Makes due the cells that see these columns of a row.
    #[inline(always)]
    pub(super) fn wake(&mut self, row: u8, columns: u64, reach: &Reach) {
        for (due, [west, own, east]) in self.due[row.into()..][..3].iter_mut().zip(reach.0) {
            *due |= columns >> 1 & west | columns & own | columns << 1 & east;
        }
        self.due_rows |= 0b111 << row;
    }

    pub(super) fn wake_all(&mut self) {
        (self.due, self.due_rows) = ([u64::MAX; SIDE + 4], u64::MAX);
    }

    /// Makes one cell due, in a row that has been [woken](Self::wake).
    pub(super) fn make_due(&mut self, column: u8, row: u8) {
        self.due[usize::from(row) + 1] |= 1 << column;
    }

    /// Its own cells whose states `pass`, given its own `index`.
    pub(super) fn cells_where(
        &self,
        index: Index,
        pass: impl Fn(State) -> bool + Copy,
    ) -> impl Iterator<Item = Place> {
        ones(self.inside.rows).flat_map(move |row| {
            let states = self.rows[row as usize].iter().rev();
            let columns = states.fold(0, |all, &state| all << 1 | u64::from(pass(state)));
            ones(columns & self.inside.columns)
                .map(move |column| Place::new(index, [column as u8, row as u8]))
        })
    }

    /// Forgets which cells are due.
    pub(super) fn put_to_sleep(&mut self) {
        self.due = [0; SIDE + 4];
        self.due_rows = 0;
    }

    /// Whether `cell` is its own, and is neither on its edge nor on the grid's.
    #[inline(always)]
    pub(super) fn is_inner(&self, cell: Place) -> bool {
        let [column, row] = cell.lines();
        (self.inside.columns << 1 >> column & self.inside.rows << 1 >> row) & 0b111 == 0b111
    }

    #[inline(always)]
    pub(super) fn state(&self, cell: Place) -> State {
        self.rows.as_flattened()[cell.offset as usize]
    }

    #[inline(always)]
    pub(super) fn state_mut(&mut self, cell: Place) -> &mut State {
        &mut self.rows.as_flattened_mut()[cell.offset as usize]
    }

    /// The neighborhood of the cell at `offset`, as [`Verdicts`] takes it.
    #[inline(always)]
    pub(super) fn around(&self, offset: usize) -> [u32; 3] {
        let window = &self.rows.as_flattened()[offset - STRIDE - 1..][..2 * STRIDE + 4];
        let word = |at: usize| u32::from_le(bytemuck::pod_read_unaligned(&window[at..at + 4]));
        [word(0), word(STRIDE), word(2 * STRIDE)]
    }

    /// Works out the cells that are due, one at a time, and adds those that change to `changes`. Returns their
    /// lines.
    #[inline(always)]
    pub(super) fn plan_cells(
        &mut self,
        index: Index,
        verdicts: &mut Verdicts,
        changes: &mut Vec<Change>,
        work: &mut Work,
    ) -> Lines {
        let (mut lines, before) = (Lines::default(), *work);
        for y in ones(std::mem::take(&mut self.due_rows) >> 1 & self.inside.rows) {
            let row = y as usize;
            let due = std::mem::take(&mut self.due[row + 1]) & self.open[row];
            if due == 0 {
                continue;
            }
            let count = changes.len();
            changes.push(self.change(index, y as u8, 0));
            let change = &mut changes[count];
            let mut columns = 0;
            for x in ones(due >> 1) {
                let x = x as usize % SIDE;
                let word = |row: usize| {
                    u32::from_le(bytemuck::pod_read_unaligned(&self.rows[row][x..x + 4]))
                };
                let around = [word(row - 1), word(row), word(row + 1)];
                let state = verdicts.next_state(around, work);
                change.states[x] = state;
                columns |= u64::from(state != (around[1] >> 8) as State) << x;
            }
            change.columns = columns << 1;
            changes.truncate(count + usize::from(columns != 0));
            lines.columns |= columns << 1;
            lines.rows |= u64::from(columns != 0) << y;
            *work += WORK_PER_ROW;
        }
        self.is_dense = *work - before > self.work_by_rows;
        lines
    }

    /// Each row that may have cells due, and those cells.
    #[inline(always)]
    pub(super) fn due_by_row(&self) -> impl Iterator<Item = (u8, u64)> {
        let rows = ones(self.due_rows >> 1 & self.inside.rows).map(|row| row as usize);
        rows.map(|row| (row as u8, self.due[row + 1] & self.open[row]))
    }

    /// Adds a change for each of its cells that is not in state 0, as if it had just come.
    pub(super) fn announce(&mut self, index: Index, changes: &mut Vec<Change>) -> Lines {
        let mut lines = Lines::default();
        for y in ones(self.inside.rows) {
            let states = self.rows[y as usize].iter().rev();
            let columns = states.fold(0, |all, &state| all << 1 | u64::from(state != 0));
            if let columns @ 1.. = columns & self.inside.columns {
                self.open[y as usize] |= columns;
                changes.push(self.change(index, y as u8, columns));
                lines = Lines { columns: lines.columns | columns, rows: lines.rows | 1 << y };
            }
        }
        lines
    }

    /// Returns the change that puts one of its own cells in `state`.
    pub(super) fn edit(&mut self, index: Index, [column, row]: [u8; 2], state: State) -> Change {
        self.open[usize::from(row)] |= 1 << column;
        let mut change = self.change(index, row, 1 << column);
        change.states[usize::from(column) - 1] = state;
        change
    }

    #[inline(always)]
    fn change(&self, square: Index, row: u8, columns: u64) -> Change {
        let mut states = [0; SIDE];
        states.copy_from_slice(&self.rows[usize::from(row)][1..=SIDE]);
        Change { square, row, columns, states }
    }

    /// `x` and `y` count blocks from the origin, and must be of one in this square.
    pub(super) fn put_block(&mut self, x: i64, y: i64, block: &StateBlock) {
        let [left, top] = place_in(self.key, Point::new(8 * x, 8 * y + 1)).map(usize::from);
        for (row, states) in self.rows[top..].iter_mut().zip(block.as_chunks::<8>().0) {
            row[left..left + 8].copy_from_slice(states);
        }
    }

    /// Its own cells, with the column and row of each block.
    pub(super) fn blocks(&self) -> impl Iterator<Item = (Point, StateBlock)> {
        const ACROSS: i64 = SIDE as i64 / 8;
        let ([x, y], Lines { columns, rows }) = (self.key, self.inside);
        Rect::from_corners((0, 0), (ACROSS - 1, ACROSS - 1)).points().map(move |at| {
            let (left, top) = (8 * at.x as usize + 1, 8 * at.y as usize + 1);
            let kept: [u8; 8] = std::array::from_fn(|dx| (columns >> (left + dx) & 1) as u8);
            let kept = u64::from_ne_bytes(kept) * 0xff;
            let block: [u64; 8] = std::array::from_fn(|dy| {
                let states: u64 =
                    bytemuck::pod_read_unaligned(&self.rows[top + dy][left..left + 8]);
                (states & kept) * (rows >> (top + dy) & 1)
            });
            (Point::new(ACROSS * x + at.x, ACROSS * y + at.y), bytemuck::must_cast(block))
        })
    }
}
