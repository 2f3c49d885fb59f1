//! Any rule of range 1, by a look-up for each cell that sees one that has just changed.
//!
//! A generation is first planned, which may fail and alters no cell, and then carried out. Each change is
//! copied to every square that shows that cell, so a square that does not exist would be blank.
//!
//! At first each cell is looked up alone, in [`Verdicts`]. Once a run has cost enough to repay it, a rule table is
//! compiled into [`Shuffles`], which step the squares where many cells are due, and it is searched for the
//! passive states that allow the quicker loop in [`active`].

mod active;
mod place;
mod seams;
mod shuffles;
mod square;
#[cfg(test)]
mod tests;

use active::ActiveList;
use place::{Index, Key, LAST, Lines, SIDE, key_of, place_in};
use shuffles::Shuffles;
use square::{Change, Reach, Square, UNKNOWN, only_itself};

use super::blocks::{BlockVisitor, StateTiles, tiles_near};
use super::verdicts::Verdicts;
use super::{check_cell_listable, check_listable, step_towards};
use crate::base::{
    Bounds, Count, Error, ErrorKind, HashMap, Meter, Point, Rect, Result, StopReason, Work, ones,
    out_of_memory,
};
use crate::engine::kernel::Isa;
use crate::engine::{CellsInPlace, Goal, Stepper, instruction_set};
use crate::pattern::CellTree;
use crate::pattern::states::{BYTES_PER_STATE_BLOCK, StateBlock, StateTree, occupied, plane};
use crate::rule::{Diagram, Rule, State};

/// What is kept free for each square: its blocks in a snapshot, which is more than a copy of it.
const RESERVE_PER_SQUARE: u64 = (SIDE * SIDE / 64) as u64 * BYTES_PER_STATE_BLOCK;

/// The west one's place among a square's neighbors.
const WEST: usize = 3;

/// About the most that a square's seams take.
const BYTES_OF_SEAMS: u64 = 1024;

/// The rule is first compiled after so much work, and for at most as long. Each try that runs out is
/// followed by one at four times the work, up to the last.
const FIRST_COMPILING: Work = 200_000;
const LAST_COMPILING: Work = FIRST_COMPILING << 8;

/// The tries up to this one take a few milliseconds, which is worth waiting for before HashLife is tried.
const LAST_EARLY_COMPILING: Work = FIRST_COMPILING << 4;

pub(super) struct Changes {
    squares: Vec<Square>,
    indexes: HashMap<Key, Index>,
    /// The squares that have cells due.
    awake: Vec<Index>,
    /// The plan: the rows that change, and the squares that have a change at a seam.
    changes: Vec<Change>,
    at_seams: Vec<Index>,
    /// The squares that have seams, and the number of all at which the blank ones next go.
    with_seams: u64,
    sweep_at: usize,
    rule: Rule,
    may_have_births: bool,
    reach: Reach,
    verdicts: Verdicts,
    shuffles: Option<Shuffles>,
    active_list: Option<Box<ActiveList>>,
    /// The work of all generations so far, and that at which the rule is next compiled.
    work: Work,
    compile_at: Work,
}

impl Changes {
    /// The rule must be of range 1, and make nothing of empty space.
    pub(super) fn load(cells: &StateTree, rule: &Rule, meter: &mut Meter<'_>) -> Result<Self> {
        check_listable(cells, BYTES_PER_STATE_BLOCK, meter)?;
        let mut this = Self {
            squares: Vec::new(),
            indexes: HashMap::default(),
            awake: Vec::new(),
            changes: Vec::with_capacity(SIDE),
            at_seams: Vec::new(),
            with_seams: 0,
            sweep_at: 0,
            rule: rule.clone(),
            may_have_births: rule.may_have_births(),
            reach: Reach::new(rule.cells_seen()),
            verdicts: Verdicts::new(rule.clone()),
            shuffles: None,
            active_list: None,
            work: 0,
            compile_at: FIRST_COMPILING,
        };
        for (place, block) in cells.blocks_in(Rect::ALL) {
            meter.spend(50)?;
            let index = this.square_at(key_of(Point::new(8 * place.x, 8 * place.y + 1)), meter)?;
            this.squares[index as usize].put_block(place.x, place.y, block);
        }
        for index in 0..this.squares.len() as Index {
            meter.spend(1000)?;
            let lines = this.squares[index as usize].announce(index, &mut this.changes);
            this.prepare_around(index, lines, meter)?;
            this.carry_out();
        }
        Ok(this)
    }

    /// Returns the square at `key`, after adding an empty one if there is none.
    fn square_at(&mut self, key: Key, meter: &Meter<'_>) -> Result<Index> {
        if let Some(&index) = self.indexes.get(&key) {
            return Ok(index);
        }
        let count = self.squares.len();
        let more = if count == self.squares.capacity() { count / 4 + 4 } else { 0 };
        self.need_room_for(more * size_of::<Square>(), meter)?;
        let index = Index::try_from(count + 1).map_err(out_of_memory)? - 1;
        self.squares.try_reserve_exact(more).map_err(out_of_memory)?;
        self.indexes.try_reserve(1).map_err(out_of_memory)?;
        // Any square may wake while a plan is carried out, when nothing must fail.
        self.awake.try_reserve(count + 1 - self.awake.len()).map_err(out_of_memory)?;
        let square = Square::new(index, key, self.rule.grid(), self.may_have_births);
        self.with_seams += u64::from(!square.seams.is_empty());
        self.squares.push(square);
        self.indexes.insert(key, index);
        Ok(index)
    }

    fn need_room_for(&self, more: usize, meter: &Meter<'_>) -> Result<()> {
        meter.need_room_for(self.room_with(more as u64))
    }

    /// What counts against the memory cap, with `more` bytes.
    fn room_with(&self, more: u64) -> u64 {
        self.memory() + more + (self.squares.len() as u64 + 1) * RESERVE_PER_SQUARE
    }

    /// Drops the blank squares.
    #[cold]
    fn sweep(&mut self) {
        self.squares.retain(|square| !square.is_blank());
        self.forget_active_cells();
        self.indexes.clear();
        self.awake.clear();
        self.with_seams = 0;
        for (index, square) in (0..).zip(&mut self.squares) {
            square.neighbors = only_itself(index);
            self.indexes.insert(square.key, index);
            self.awake.extend(square.is_awake().then_some(index));
            self.with_seams += u64::from(!square.seams.is_empty());
        }
        self.sweep_at = self.squares.len() + self.squares.len() / 2 + 32;
    }

    /// Tries to compile the rule. A run can do without that, so it goes on if there is no room.
    #[cold]
    fn compile(&mut self, meter: &mut Meter<'_>) {
        let (mut work, most_work) = (0, self.compile_at);
        let has_room = meter.has_room_for(self.room_with(Diagram::MOST_BYTES));
        if has_room && let Some(diagram) = self.rule.diagram(&mut work, most_work) {
            self.active_list.get_or_insert_with(|| Box::new(ActiveList::new(&diagram, &mut work)));
            // Without vectors, a shuffle is slower than looking each cell up.
            let isa = instruction_set().ok().filter(|isa| !matches!(isa, Isa::Portable));
            self.shuffles = isa.and_then(|isa| Shuffles::new(diagram, isa, &mut work, most_work));
        }
        meter.count(work);
        let was_cut_short = work > most_work && self.shuffles.is_none();
        self.compile_at = if was_cut_short && self.compile_at < LAST_COMPILING {
            4 * self.compile_at
        } else {
            Work::MAX
        };
    }

    /// Advances by at least one generation and at most `generations`, and returns how many.
    #[inline]
    fn advance(&mut self, generations: u64, pause_at: Work, meter: &mut Meter<'_>) -> Result<u64> {
        if let done @ 1.. = self.advance_by_list(generations, pause_at, meter) {
            return Ok(done);
        }
        let before = meter.spent();
        if let Err(error) = self.plan(meter) {
            self.plan_again(error, meter)?;
        }
        self.carry_out();
        if self.squares.len() >= self.sweep_at {
            self.sweep();
        }
        self.try_list(meter.spent() - before, meter);
        Ok(1)
    }

    fn plan(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        for at in 0..self.awake.len() {
            if self.changes.capacity() - self.changes.len() < SIDE {
                let more = self.changes.len() / 2 + SIDE;
                self.need_room_for(more * size_of::<Change>(), meter)?;
                self.changes.try_reserve_exact(more).map_err(out_of_memory)?;
            }
            let (index, mut work) = (self.awake[at], 15);
            let square = &mut self.squares[index as usize];
            let shuffles = self.shuffles.as_ref().filter(|_| square.is_dense);
            let lines = shuffles
                .and_then(|shuffles| shuffles.plan(square, index, &mut self.changes, &mut work))
                .unwrap_or_else(|| {
                    square.plan_cells(index, &mut self.verdicts, &mut self.changes, &mut work)
                });
            self.prepare_around(index, lines, meter)?;
            meter.spend(work)?;
            self.work += work;
            if self.work >= self.compile_at {
                self.compile(meter);
            }
            self.verdicts.review()?;
        }
        self.awake.clear();
        Ok(())
    }

    /// Creates any missing square that may show a change in these lines of another.
    #[inline(always)]
    fn prepare_around(&mut self, index: Index, lines: Lines, meter: &Meter<'_>) -> Result<()> {
        let Square { key: [x, y], rim, .. } = self.squares[index as usize];
        // Of the squares before, at and after this one: a bit for each that shows any of the lines.
        let sides = |lines: u64| lines >> 1 & 1 | 2 | (lines >> LAST & 1) << 2;
        let (across, down) = (sides(lines.columns), sides(lines.rows));
        // The product has `across` in each row of neighbors that `down` has.
        for at in ones((across * (down & 1 | 8 | (down & 4) << 4)) & !(1 << 4)) {
            if self.squares[index as usize].neighbors[at as usize] == UNKNOWN {
                let key = [x + i64::from(at % 3) - 1, y + i64::from(at / 3) - 1];
                self.squares[index as usize].neighbors[at as usize] = self.square_at(key, meter)?;
            }
        }
        if lines.columns & rim.columns | lines.rows & rim.rows != 0 {
            for at in 0..self.squares[index as usize].seams.len() {
                self.square_at(self.squares[index as usize].seams[at].target, meter)?;
            }
            self.at_seams.try_reserve(1).map_err(out_of_memory)?;
            self.at_seams.push(index);
        }
        Ok(())
    }

    fn carry_out(&mut self) {
        let changes = std::mem::take(&mut self.changes);
        for change in &changes {
            self.put_row(change, change.square, WEST, change.row);
            if let 1 | LAST = change.row {
                let (west, row) =
                    if change.row == 1 { (WEST - 3, LAST + 1) } else { (WEST + 3, 0) };
                let index = self.squares[change.square as usize].neighbors[west + 1];
                self.put_row(change, index, west, row);
            }
        }
        self.changes = changes;
        self.changes.clear();
        // These come last, since a row carries what its places past the edge used to show.
        while let Some(source) = self.at_seams.pop() {
            self.copy_over_seams(source as usize);
        }
    }

    /// Puts a change in `row` of a square, and its ends in the rings of those beside that. The first of
    /// those is at `west` among the neighbors of the square that changed.
    #[inline(always)]
    fn put_row(&mut self, change: &Change, index: Index, west: usize, row: u8) {
        let Change { square, columns, ref states, .. } = *change;
        self.wake(index, row, columns).rows[usize::from(row)][1..=SIDE].copy_from_slice(states);
        if columns & 1 << 1 != 0 {
            let index = self.squares[square as usize].neighbors[west];
            self.wake(index, row, 1 << (LAST + 1)).rows[usize::from(row)][SIDE + 1] = states[0];
        }
        if columns & 1 << LAST != 0 {
            let index = self.squares[square as usize].neighbors[west + 2];
            self.wake(index, row, 1).rows[usize::from(row)][0] = states[SIDE - 1];
        }
    }

    fn copy_over_seams(&mut self, source: usize) {
        let seams = std::mem::take(&mut self.squares[source].seams);
        for seam in &seams {
            let target = self.indexes[&seam.target];
            for &[[x, y], [column, row]] in &seam.cells {
                let state = self.squares[source].rows[usize::from(y)][usize::from(x)];
                let rows = &mut self.squares[target as usize].rows;
                if std::mem::replace(&mut rows[usize::from(row)][usize::from(column)], state)
                    != state
                {
                    self.wake(target, row, 1 << column);
                }
            }
        }
        self.squares[source].seams = seams;
    }

    /// Makes due the cells of a square that see these columns of a row.
    #[inline(always)]
    fn wake(&mut self, index: Index, row: u8, columns: u64) -> &mut Square {
        let square = &mut self.squares[index as usize];
        if !square.is_awake() {
            self.awake.push(index);
        }
        square.wake(row, columns, &self.reach);
        square
    }

    /// After a plan that failed with `error`: if it was for want of memory, drops the blank squares and tries again.
    #[cold]
    fn plan_again(&mut self, error: Error, meter: &mut Meter<'_>) -> Result<()> {
        self.abandon_plan();
        if error.kind() != ErrorKind::Stopped(StopReason::Memory) {
            return Err(error);
        }
        self.sweep();
        self.plan(meter).inspect_err(|_| self.abandon_plan())
    }

    /// After a plan that failed, which has forgotten some of what was due.
    fn abandon_plan(&mut self) {
        self.changes.clear();
        self.at_seams.clear();
        self.awake.iter().for_each(|&index| self.squares[index as usize].wake_all());
    }

    fn blocks(&self) -> impl Iterator<Item = (Point, StateBlock)> {
        self.squares.iter().flat_map(Square::blocks)
    }

    /// The number of cells that `pick` gives for the blocks.
    fn population_of(&self, pick: impl Fn(&StateBlock) -> u64) -> Count {
        self.blocks().map(|(_, block)| u64::from(pick(&block).count_ones())).sum::<u64>().into()
    }

    /// The bounds of the cells that `pick` gives for the blocks.
    fn bounds_of(&self, pick: impl Fn(&StateBlock) -> u64) -> Option<Bounds> {
        let rects = self.blocks().filter_map(|(at, block)| {
            let cells = pick(&block);
            let columns = cells.to_le_bytes().iter().fold(0, |all, row| all | row);
            let cell = |x: u32, y: u32| (8 * at.x + i64::from(x), 8 * at.y + 1 + i64::from(y));
            let last = cell(columns.checked_ilog2()?, cells.ilog2() / 8);
            Some(Rect::from_corners(
                cell(columns.trailing_zeros(), cells.trailing_zeros() / 8),
                last,
            ))
        });
        Rect::around(rects).map(Bounds::from)
    }
}

impl Stepper for Changes {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        meter.spend(30)?;
        let pause_at = meter.spent() + goal.work;
        step_towards(goal, meter, |generations, meter| match self.awake.is_empty() {
            true => Ok(generations.clone()),
            false => self.advance(generations.saturating_u64(), pause_at, meter).map(Count::from),
        })
    }

    fn state(&self, cell: Point) -> State {
        // Past a grid's edge, a square shows the cell that the place stands for. A cell so far out as to
        // overflow the arithmetic of keys is never held.
        if !self.rule.grid().rect().contains(cell) || cell.y == i64::MIN {
            return 0;
        }
        let key = key_of(cell);
        self.indexes.get(&key).map_or(0, |&index| {
            let [column, row] = place_in(key, cell).map(usize::from);
            self.squares[index as usize].rows[row][column]
        })
    }

    fn set(&mut self, cell: Point, state: State, meter: &Meter<'_>) -> Result<()> {
        if self.state(cell) == state {
            return Ok(());
        }
        check_cell_listable(cell)?;
        let key = key_of(cell);
        let [column, row] = place_in(key, cell);
        let index = self.square_at(key, meter)?;
        let lines = Lines { columns: 1 << column, rows: 1 << row };
        self.prepare_around(index, lines, meter)?;
        let change = self.squares[index as usize].edit(index, [column, row], state);
        self.changes.push(change);
        self.forget_active_cells();
        self.carry_out();
        Ok(())
    }

    fn population(&self) -> Count {
        self.population_of(occupied)
    }

    fn bounds(&self) -> Option<Bounds> {
        self.bounds_of(occupied)
    }

    fn odd_population(&self) -> Count {
        self.population_of(|block| plane(block, 0))
    }

    fn odd_bounds(&self) -> Option<Bounds> {
        self.bounds_of(|block| plane(block, 0))
    }

    fn will_compile(&self) -> bool {
        self.compile_at <= LAST_EARLY_COMPILING
    }

    fn tiles(&self) -> f64 {
        (self.squares.len() * SIDE * SIDE) as f64 / 4096.0
    }

    fn to_tree(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        self.tree_near(within, meter)
    }

    fn cells_in_place(&self) -> Option<CellsInPlace<'_>> {
        Some(CellsInPlace::StateTiles(self))
    }

    fn memory(&self) -> u64 {
        let lists = self.squares.capacity() * size_of::<Square>()
            + self.changes.capacity() * size_of::<Change>()
            + (self.awake.capacity() + self.at_seams.capacity()) * size_of::<Index>()
            + self.indexes.allocation_size();
        lists as u64
            + self.with_seams * BYTES_OF_SEAMS
            + self.verdicts.bytes()
            + self.active_list.as_deref().map_or(0, |_| ActiveList::BYTES)
    }
}

impl StateTiles for Changes {
    fn for_each_block_near(&self, rect: Rect, visit: &mut BlockVisitor<'_>) -> Result<()> {
        let squares = tiles_near(&self.indexes, SIDE, rect);
        let mut blocks = squares.flat_map(|(_, &index)| self.squares[index as usize].blocks());
        blocks.try_for_each(|(at, block)| visit(at, &block))
    }
}
