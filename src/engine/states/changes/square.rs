//! A square of states, a copy of the ring around it, and which of its cells may change next.

use super::place::{Key, Lines, SIDE, place_in};
use super::seams::{self, Seam};
use crate::base::{Point, Rect, Work, ones};
use crate::engine::states::verdicts::Verdicts;
use crate::pattern::states::StateBlock;
use crate::rule::{Grid, State};

/// A square's place in the list of them.
pub(super) type Index = u32;

/// For a neighbor that has not been looked for.
pub(super) const UNKNOWN: Index = Index::MAX;

/// The next states of a row's own cells, and the columns where they are new.
pub(super) struct Change {
    pub(super) square: Index,
    pub(super) row: u8,
    pub(super) columns: u64,
    pub(super) states: [State; SIDE],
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

pub(super) struct Square {
    pub(super) key: Key,
    /// Each has room for four bytes to be read from any cell's west. Past a grid's edge, a place shows
    /// the cell that it stands for.
    pub(super) rows: [[State; SIDE + 4]; SIDE + 2],
    /// The columns to work out in each row, after one spare; and the rows that have any, likewise.
    due: [u64; SIDE + 4],
    due_rows: u64,
    /// The columns of each row that can ever change.
    open: [u64; SIDE + 1],
    /// Where it is on the grid, and the lines that have a cell on a seam.
    inside: Lines,
    pub(super) rim: Lines,
    pub(super) seams: Vec<Seam>,
    /// In reading order.
    pub(super) neighbors: [Index; 9],
}

impl Square {
    pub(super) fn new(key: Key, grid: &Grid, may_have_births: bool) -> Self {
        let inside = Lines::of(key, grid.rect());
        let (rim, seams) = seams::trace(key, grid);
        Self {
            key,
            rows: [[0; SIDE + 4]; SIDE + 2],
            due: [0; SIDE + 4],
            due_rows: 0,
            open: [if may_have_births { inside.columns } else { 0 }; SIDE + 1],
            inside,
            rim,
            seams,
            neighbors: [UNKNOWN; 9],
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

    /// Works out the cells that are due, and adds those that change to `changes`. Returns their lines.
    #[inline(always)]
    pub(super) fn plan(
        &mut self,
        index: Index,
        verdicts: &mut Verdicts,
        changes: &mut Vec<Change>,
        work: &mut Work,
    ) -> Lines {
        let mut lines = Lines::default();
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
            *work += 8;
        }
        lines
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
        let states = bytemuck::pod_read_unaligned(&self.rows[usize::from(row)][1..=SIDE]);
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
