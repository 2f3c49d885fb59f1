//! The tile engine for rule tables, such as WireWorld. It can run any rule of range 1, which is a
//! rule that reads only the 3x3 neighborhood.
//!
//! A cell can change only if a cell in its neighborhood changed in the previous generation. Such a
//! cell is *dirty*. The engine evaluates only the dirty cells, so a generation costs in proportion
//! to the activity of the pattern rather than its size.
//!
//! # Storage
//!
//! The plane is cut into tiles of 32x32 cells, which this engine calls *squares*. A square has a
//! byte per cell. It also stores a *halo*: a copy of the ring of cells just outside it. So a square
//! can be evaluated without reading any other. A square's own columns and rows are numbered from 1
//! to [`LAST`], and its halo's are 0 and `LAST + 1`. The drawing uses squares of 4x4 cells:
//!
//! ```text
//!   square A       square B
//! h h h h h h    h h h h h h
//! h . . . . h    h . . . . h     .  a cell that the square owns
//! h . . . X h    x . . . . h     h  a cell of the halo
//! h . . . . h    h . . . . h     X  a cell on the east edge of A
//! h . . . . h    h . . . . h     x  the copy of X in the halo of B
//! h h h h h h    h h h h h h
//! ```
//!
//! Every change is copied to each halo that includes the cell, and missing squares are created for
//! that purpose. So a square that does not exist is entirely in state 0, halo included. A bounded
//! grid such as a torus has *joins*, where one edge continues at another. [`joins`] lists the
//! further copies to make across them.
//!
//! # A generation
//!
//! 1. *Compute.* For each *awake* square, which is one that has dirty cells, find the next states
//!    of those cells and list the rows that change. This phase does all the allocation and checks
//!    the budget. It may fail, but it alters no cell.
//! 2. *Apply.* Write the listed rows to their squares and to the neighbors' halos, and mark the
//!    cells around each change as dirty. This phase cannot fail.
//!
//! # Faster methods for long runs
//!
//! At first, each dirty cell is looked up in a cache of neighborhoods, [`NeighborhoodCache`]. Once
//! a run has done enough work to justify the cost, the rule table is compiled to a decision
//! diagram. That enables two more methods, each of which is used only where it is estimated to be
//! cheaper:
//!
//! - [`shuffles`] evaluates 32 cells at once with vector instructions, in squares that have many
//!   dirty cells.
//! - [`active`] keeps a short list of the *active* cells, those that can cause a change, for rules
//!   such as Langton's ant.

mod active;
mod coordinates;
mod joins;
mod shuffles;
mod square;
#[cfg(test)]
mod tests;

use active::ActiveList;
use coordinates::{LAST, LineMasks, SIDE, SquareIndex, SquareKey, key_of, position_in};
use shuffles::ShuffleKernel;
use square::{ByteSquare, DependentMasks, RowChange, UNKNOWN, unknown_neighbors};

use super::blocks::{BlockVisitor, StateTiles, tiles_near};
use super::neighborhood_cache::NeighborhoodCache;
use super::{check_cell_in_range, check_loadable, step_toward};
use crate::base::{
    Bounds, Count, Error, ErrorKind, HashMap, Meter, Point, Rect, Result, StopReason, Work,
    out_of_memory, set_bit_indexes,
};
use crate::engine::kernel::Isa;
use crate::engine::{CellsInPlace, Goal, Stepper, instruction_set};
use crate::pattern::CellTree;
use crate::pattern::states::{BYTES_PER_STATE_BLOCK, StateBlock, StateTree, occupied, plane};
use crate::rule::{CENTER_INDEX, Diagram, Rule, State};

/// The memory set aside for each square so that a snapshot (a copy of the cells as a quadtree of
/// 8x8 blocks) will fit. A square's cells take more memory there than in the square itself.
const SNAPSHOT_BYTES_PER_SQUARE: u64 = (SIDE * SIDE / 64) as u64 * BYTES_PER_STATE_BLOCK;

/// The indexes of the three west squares in [`ByteSquare::neighbors`], which lists 3x3 squares in
/// reading order. Adding 1 gives the middle square of the same row, and adding 2 the east one.
const NORTHWEST: usize = 0;
const WEST: usize = 3;
const SOUTHWEST: usize = 6;

/// Roughly the most memory that one square's [`ByteSquare::joins`] take.
const JOIN_BYTES_PER_SQUARE: u64 = 1024;

/// The work that a run does before it first tries to compile its rule. It is also the most work
/// that the attempt may take. If an attempt runs out of work, both amounts are four times larger
/// for the next.
const FIRST_COMPILE_WORK: Work = 200_000;

/// The amount of work for the last attempt to compile the rule.
const LAST_COMPILE_WORK: Work = FIRST_COMPILE_WORK << 8;

/// Attempts to compile that are due at or below this amount of work come in the first few
/// milliseconds of a run. `Engine::Auto` should wait for them before it tries HashLife.
const LAST_EARLY_COMPILE_WORK: Work = FIRST_COMPILE_WORK << 4;

/// The work of copying one 8x8 block into a square while loading.
const LOAD_WORK_PER_BLOCK: Work = 50;

/// The work of marking the dirty cells of one square while loading.
const LOAD_WORK_PER_SQUARE: Work = 1000;

/// The fixed work of evaluating an awake square, in addition to the work for its rows.
const WORK_PER_SQUARE: Work = 15;

/// The fixed work of a call of [`Stepper::step`].
const WORK_PER_CALL: Work = 30;

/// The engine that evaluates only the cells next to a change.
pub(super) struct ChangeEngine {
    squares: Vec<ByteSquare>,
    /// The index in `squares` of the square with each key.
    indexes: HashMap<SquareKey, SquareIndex>,
    /// The squares that have dirty cells.
    awake: Vec<SquareIndex>,
    /// The rows that change in this generation, which have been computed but not yet applied.
    changes: Vec<RowChange>,
    /// The squares with a pending change that may have to be copied across a join.
    changed_at_joins: Vec<SquareIndex>,
    /// The number of squares that copy cells across a join, for the estimate of memory.
    squares_with_joins: u64,
    /// The number of squares at which the blank ones are next removed.
    remove_blanks_at: usize,
    rule: Rule,
    /// Whether a cell in state 0 can ever change. Under WireWorld, for example, it cannot.
    may_have_births: bool,
    dependents: DependentMasks,
    cache: NeighborhoodCache,
    /// The rule as byte shuffles, once it has been compiled, if it is small enough.
    shuffles: Option<ShuffleKernel>,
    /// The list of active cells, once the rule has been compiled.
    active_list: Option<Box<ActiveList>>,
    /// The total work of evaluating squares so far.
    work: Work,
    /// The value of `work` at which the rule is next compiled, or `Work::MAX` for never.
    compile_at: Work,
}

impl ChangeEngine {
    /// Loads `cells`. The rule must have range 1, and must leave empty space empty.
    pub(super) fn load(cells: &StateTree, rule: &Rule, meter: &mut Meter<'_>) -> Result<Self> {
        check_loadable(cells, BYTES_PER_STATE_BLOCK, meter)?;
        let mut this = Self {
            squares: Vec::new(),
            indexes: HashMap::default(),
            awake: Vec::new(),
            changes: Vec::with_capacity(SIDE),
            changed_at_joins: Vec::new(),
            squares_with_joins: 0,
            remove_blanks_at: 0,
            rule: rule.clone(),
            may_have_births: rule.may_have_births(),
            dependents: DependentMasks::new(rule.cells_read()),
            cache: NeighborhoodCache::new(rule.clone()),
            shuffles: None,
            active_list: None,
            work: 0,
            compile_at: FIRST_COMPILE_WORK,
        };
        for (at, block) in cells.blocks_in(Rect::ALL) {
            meter.spend(LOAD_WORK_PER_BLOCK)?;
            // `at` counts blocks. As in every pattern's quadtree, block (0, 0) starts at the cell
            // (0, 1).
            let index = this.square_at(key_of(Point::new(8 * at.x, 8 * at.y + 1)), meter)?;
            this.squares[index as usize].put_block(at.x, at.y, block);
        }
        // Treat every nonzero cell as a change, which fills the halos and marks the dirty cells.
        for index in 0..this.squares.len() as SquareIndex {
            meter.spend(LOAD_WORK_PER_SQUARE)?;
            let lines =
                this.squares[index as usize].list_nonzero_as_changes(index, &mut this.changes);
            this.prepare_neighbors(index, lines, meter)?;
            this.apply_changes();
        }
        Ok(this)
    }

    /// Returns the index of the square at `key`, after adding an empty one if there is none.
    fn square_at(&mut self, key: SquareKey, meter: &Meter<'_>) -> Result<SquareIndex> {
        if let Some(&index) = self.indexes.get(&key) {
            return Ok(index);
        }
        let count = self.squares.len();
        // If the list is full, grow it by about a quarter.
        let added_capacity = if count == self.squares.capacity() { count / 4 + 4 } else { 0 };
        self.check_memory(added_capacity * size_of::<ByteSquare>(), meter)?;
        // Converting `count + 1` keeps the largest index free for `UNKNOWN`.
        let index = SquareIndex::try_from(count + 1).map_err(out_of_memory)? - 1;
        self.squares.try_reserve_exact(added_capacity).map_err(out_of_memory)?;
        self.indexes.try_reserve(1).map_err(out_of_memory)?;
        // Any square may wake while changes are applied, and that phase must not allocate.
        self.awake.try_reserve(count + 1 - self.awake.len()).map_err(out_of_memory)?;
        let square = ByteSquare::new(index, key, self.rule.grid(), self.may_have_births);
        self.squares_with_joins += u64::from(!square.joins.is_empty());
        self.squares.push(square);
        self.indexes.insert(key, index);
        Ok(index)
    }

    /// Checks that `added_bytes` fit under the memory cap.
    fn check_memory(&self, added_bytes: usize, meter: &Meter<'_>) -> Result<()> {
        meter.require_memory(self.memory_with(added_bytes as u64))
    }

    /// Returns the bytes that would count against the memory cap after allocating `added_bytes`.
    /// They include room for a snapshot of all the squares, counting one that may be about to be
    /// added.
    fn memory_with(&self, added_bytes: u64) -> u64 {
        self.memory() + added_bytes + (self.squares.len() as u64 + 1) * SNAPSHOT_BYTES_PER_SQUARE
    }

    /// Removes the squares that are entirely in state 0, and renumbers the rest.
    #[cold]
    fn remove_blank_squares(&mut self) {
        self.squares.retain(|square| !square.is_blank());
        self.invalidate_active_list();
        self.indexes.clear();
        self.awake.clear();
        self.squares_with_joins = 0;
        for (index, square) in (0..).zip(&mut self.squares) {
            square.neighbors = unknown_neighbors(index);
            self.indexes.insert(square.key, index);
            if square.is_awake() {
                self.awake.push(index);
            }
            self.squares_with_joins += u64::from(!square.joins.is_empty());
        }
        // Wait until the number of squares has grown by half.
        self.remove_blanks_at = self.squares.len() + self.squares.len() / 2 + 32;
    }

    /// Tries to compile the rule, and schedules another attempt if this one runs out of work.
    /// Compiling is optional, so it is skipped if it does not fit under the memory cap.
    #[cold]
    fn compile(&mut self, meter: &mut Meter<'_>) {
        let max_work = self.compile_at;
        let mut work = 0;
        let fits = meter.has_memory_for(self.memory_with(Diagram::MAX_BUILD_BYTES));
        if fits && let Some(diagram) = self.rule.diagram(&mut work, max_work) {
            self.active_list.get_or_insert_with(|| Box::new(ActiveList::new(&diagram, &mut work)));
            // Without vector instructions, shuffles are slower than a look-up for each cell.
            let isa = instruction_set().ok().filter(|isa| !matches!(isa, Isa::Portable));
            self.shuffles =
                isa.and_then(|isa| ShuffleKernel::new(diagram, isa, &mut work, max_work));
        }
        meter.record_spent(work);
        let was_cut_short = work > max_work && self.shuffles.is_none();
        self.compile_at = if was_cut_short && self.compile_at < LAST_COMPILE_WORK {
            4 * self.compile_at
        } else {
            Work::MAX
        };
    }

    /// Advances by at least one generation and at most `generations`, and returns how many. It
    /// stops early once the meter's spent work reaches `pause_at`.
    #[inline]
    fn advance(&mut self, generations: u64, pause_at: Work, meter: &mut Meter<'_>) -> Result<u64> {
        let done_by_list = self.advance_by_list(generations, pause_at, meter);
        if done_by_list > 0 {
            return Ok(done_by_list);
        }
        let spent_before = meter.spent();
        if let Err(error) = self.compute_changes(meter) {
            self.retry_after_error(error, meter)?;
        }
        self.apply_changes();
        if self.squares.len() >= self.remove_blanks_at {
            self.remove_blank_squares();
        }
        self.maybe_build_list(meter.spent() - spent_before, meter);
        Ok(1)
    }

    /// Lists the changes of the next generation, and creates the squares that they need. It alters
    /// no cell, but after an error the caller must call [`Self::discard_changes`].
    fn compute_changes(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        for at in 0..self.awake.len() {
            // A square adds at most one change for each of its `SIDE` rows.
            if self.changes.capacity() - self.changes.len() < SIDE {
                let added_capacity = self.changes.len() / 2 + SIDE;
                self.check_memory(added_capacity * size_of::<RowChange>(), meter)?;
                self.changes.try_reserve_exact(added_capacity).map_err(out_of_memory)?;
            }
            let index = self.awake[at];
            let mut work = WORK_PER_SQUARE;
            let square = &mut self.squares[index as usize];
            let shuffles = self.shuffles.as_ref().filter(|_| square.prefers_shuffles);
            // The shuffle kernel returns `None` if it expects to be slower than going cell by cell.
            let lines = shuffles
                .and_then(|shuffles| {
                    shuffles.compute_changes(square, index, &mut self.changes, &mut work)
                })
                .unwrap_or_else(|| {
                    square.compute_changes_by_cell(
                        index,
                        &mut self.cache,
                        &mut self.changes,
                        &mut work,
                    )
                });
            self.prepare_neighbors(index, lines, meter)?;
            meter.spend(work)?;
            self.work += work;
            if self.work >= self.compile_at {
                self.compile(meter);
            }
            self.cache.grow_if_needed()?;
        }
        self.awake.clear();
        Ok(())
    }

    /// Prepares to apply changes in the columns and rows `lines` of the square at `index`. Creates
    /// each missing square that may need a copy of a changed cell, and queues the square if it may
    /// have cells to copy across a join.
    #[inline(always)]
    fn prepare_neighbors(
        &mut self,
        index: SquareIndex,
        lines: LineMasks,
        meter: &Meter<'_>,
    ) -> Result<()> {
        let ByteSquare { key: [x, y], join_lines, .. } = self.squares[index as usize];
        // Along one axis: bit 0 if the first column (or row) changes, bit 1 always, and bit 2 if
        // the last one changes. The bits stand for the square before this one, this one, and the
        // one after.
        let sides = |mask: u64| (mask >> 1 & 1) | 0b010 | (mask >> LAST & 1) << 2;
        let (across, down) = (sides(lines.columns), sides(lines.rows));
        // Build a bit for each of the 3x3 neighbors, in reading order. `row_starts` has the bits of
        // `down` at 0, 3 and 6, so multiplying by it repeats `across` in each selected row.
        let row_starts = (down & 0b001) | 1 << 3 | (down & 0b100) << 4;
        let affected_neighbors = (across * row_starts) & !(1 << CENTER_INDEX);
        for at in set_bit_indexes(affected_neighbors) {
            if self.squares[index as usize].neighbors[at as usize] == UNKNOWN {
                let key = [x + i64::from(at % 3) - 1, y + i64::from(at / 3) - 1];
                self.squares[index as usize].neighbors[at as usize] = self.square_at(key, meter)?;
            }
        }
        let changes_along_join =
            (lines.columns & join_lines.columns) | (lines.rows & join_lines.rows) != 0;
        if changes_along_join {
            for at in 0..self.squares[index as usize].joins.len() {
                self.square_at(self.squares[index as usize].joins[at].target, meter)?;
            }
            self.changed_at_joins.try_reserve(1).map_err(out_of_memory)?;
            self.changed_at_joins.push(index);
        }
        Ok(())
    }

    /// Writes the listed changes to their squares and to every halo that includes them, and marks
    /// the cells around them as dirty.
    fn apply_changes(&mut self) {
        let changes = std::mem::take(&mut self.changes);
        for change in &changes {
            self.put_row(change, change.square, WEST, change.row);
            // The top and bottom rows also belong in the halos of the squares above and below.
            if let 1 | LAST = change.row {
                let (west, row) =
                    if change.row == 1 { (NORTHWEST, LAST + 1) } else { (SOUTHWEST, 0) };
                let index = self.squares[change.square as usize].neighbors[west + 1];
                self.put_row(change, index, west, row);
            }
        }
        self.changes = changes;
        self.changes.clear();
        // Copies across joins come last. A changed row includes the old values of any cells beyond
        // the grid's edge, and would overwrite the new copies.
        while let Some(source) = self.changed_at_joins.pop() {
            self.copy_across_joins(source as usize);
        }
    }

    /// Writes a changed row to `row` of the square at `index`. If its first or last cell changed,
    /// also writes that cell to the halo of the square to the west or east.
    ///
    /// `west` is the position of that west square among the neighbors of the square that changed.
    #[inline(always)]
    fn put_row(&mut self, change: &RowChange, index: SquareIndex, west: usize, row: u8) {
        let RowChange { square, columns, ref states, .. } = *change;
        let y = usize::from(row);
        self.wake(index, row, columns).rows[y][1..=SIDE].copy_from_slice(states);
        // The square to the west keeps a copy of column 1, on the east side of its halo.
        if columns & (1 << 1) != 0 {
            let west_square = self.squares[square as usize].neighbors[west];
            self.wake(west_square, row, 1 << (LAST + 1)).rows[y][SIDE + 1] = states[0];
        }
        // The square to the east keeps a copy of the last column, on the west side of its halo.
        if columns & (1 << LAST) != 0 {
            let east_square = self.squares[square as usize].neighbors[west + 2];
            self.wake(east_square, row, 1 << 0).rows[y][0] = states[SIDE - 1];
        }
    }

    /// Copies the cells that the square at index `source` has on a joined edge to the squares that
    /// border them across the join.
    fn copy_across_joins(&mut self, source: usize) {
        let joins = std::mem::take(&mut self.squares[source].joins);
        for join in &joins {
            let target = self.indexes[&join.target];
            for &[[x, y], [column, row]] in &join.cells {
                let state = self.squares[source].rows[usize::from(y)][usize::from(x)];
                let copy =
                    &mut self.squares[target as usize].rows[usize::from(row)][usize::from(column)];
                if std::mem::replace(copy, state) != state {
                    self.wake(target, row, 1 << column);
                }
            }
        }
        self.squares[source].joins = joins;
    }

    /// Wakes the square at `index`, marks its cells that depend on `columns` of `row` as dirty, and
    /// returns the square.
    #[inline(always)]
    fn wake(&mut self, index: SquareIndex, row: u8, columns: u64) -> &mut ByteSquare {
        let square = &mut self.squares[index as usize];
        if !square.is_awake() {
            self.awake.push(index);
        }
        square.wake(row, columns, &self.dependents);
        square
    }

    /// Recovers after computing the changes failed with `error`. If memory ran out, removes the
    /// blank squares and tries once more. Any other error is returned.
    #[cold]
    fn retry_after_error(&mut self, error: Error, meter: &mut Meter<'_>) -> Result<()> {
        self.discard_changes();
        if error.kind() != ErrorKind::Stopped(StopReason::Memory) {
            return Err(error);
        }
        self.remove_blank_squares();
        self.compute_changes(meter).inspect_err(|_| self.discard_changes())
    }

    /// Discards a partly computed generation. Computing clears the dirty marks as it goes, so every
    /// cell of the awake squares is marked dirty again.
    fn discard_changes(&mut self) {
        self.changes.clear();
        self.changed_at_joins.clear();
        for &index in &self.awake {
            self.squares[index as usize].mark_all_dirty();
        }
    }

    /// Returns the 8x8 blocks of all squares, each with its position counted in blocks.
    fn blocks(&self) -> impl Iterator<Item = (Point, StateBlock)> {
        self.squares.iter().flat_map(ByteSquare::blocks)
    }

    /// Counts the cells that `pick` selects. `pick` returns a bit for each cell of a block.
    fn population_of(&self, pick: impl Fn(&StateBlock) -> u64) -> Count {
        self.blocks().map(|(_, block)| u64::from(pick(&block).count_ones())).sum::<u64>().into()
    }

    /// Returns the bounding box of the cells that `pick` selects. `pick` returns a bit for each
    /// cell of a block.
    fn bounds_of(&self, pick: impl Fn(&StateBlock) -> u64) -> Option<Bounds> {
        let rects = self.blocks().filter_map(|(at, block)| {
            // `cells` has a byte for each row, from the top.
            let cells = pick(&block);
            let columns = cells.to_le_bytes().iter().fold(0, |all, row| all | row);
            // Block (0, 0) starts at the cell (0, 1).
            let cell = |x: u32, y: u32| (8 * at.x + i64::from(x), 8 * at.y + 1 + i64::from(y));
            // The `?` skips an empty block.
            let bottom_right = cell(columns.checked_ilog2()?, cells.ilog2() / 8);
            let top_left = cell(columns.trailing_zeros(), cells.trailing_zeros() / 8);
            Some(Rect::from_corners(top_left, bottom_right))
        });
        Rect::bounding_box_of(rects).map(Bounds::from)
    }
}

impl Stepper for ChangeEngine {
    fn step(&mut self, goal: &Goal<'_>, meter: &mut Meter<'_>) -> Result<Count> {
        meter.spend(WORK_PER_CALL)?;
        let pause_at = meter.spent() + goal.work;
        step_toward(goal, meter, |generations, meter| {
            if self.awake.is_empty() {
                // No cell will ever change again.
                return Ok(generations.clone());
            }
            self.advance(generations.saturating_u64(), pause_at, meter).map(Count::from)
        })
    }

    fn state(&self, cell: Point) -> State {
        // Beyond a grid's edge, a square holds copies from across the join, which must not be
        // reported. `key_of` subtracts 1 from y, so a cell at `y == i64::MIN` is never stored.
        if !self.rule.grid().rect().contains(cell) || cell.y == i64::MIN {
            return 0;
        }
        let key = key_of(cell);
        self.indexes.get(&key).map_or(0, |&index| {
            let [column, row] = position_in(key, cell).map(usize::from);
            self.squares[index as usize].rows[row][column]
        })
    }

    fn set(&mut self, cell: Point, state: State, meter: &Meter<'_>) -> Result<()> {
        if self.state(cell) == state {
            return Ok(());
        }
        check_cell_in_range(cell)?;
        let key = key_of(cell);
        let [column, row] = position_in(key, cell);
        let index = self.square_at(key, meter)?;
        let lines = LineMasks { columns: 1 << column, rows: 1 << row };
        self.prepare_neighbors(index, lines, meter)?;
        let change = self.squares[index as usize].edit(index, [column, row], state);
        self.changes.push(change);
        self.invalidate_active_list();
        self.apply_changes();
        Ok(())
    }

    fn population(&self) -> Count {
        self.population_of(occupied)
    }

    fn bounds(&self) -> Option<Bounds> {
        self.bounds_of(occupied)
    }

    fn odd_state_population(&self) -> Count {
        // Plane 0 holds the lowest bit of each state.
        self.population_of(|block| plane(block, 0))
    }

    fn odd_state_bounds(&self) -> Option<Bounds> {
        self.bounds_of(|block| plane(block, 0))
    }

    fn will_compile(&self) -> bool {
        self.compile_at <= LAST_EARLY_COMPILE_WORK
    }

    fn tiles(&self) -> f64 {
        // `Engine::Auto` counts in tiles of 64x64 cells.
        (self.squares.len() * SIDE * SIDE) as f64 / (64.0 * 64.0)
    }

    fn to_tree(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<CellTree> {
        self.tree_near(within, meter)
    }

    fn cells_in_place(&self) -> Option<CellsInPlace<'_>> {
        Some(CellsInPlace::StateTiles(self))
    }

    fn memory(&self) -> u64 {
        let lists = self.squares.capacity() * size_of::<ByteSquare>()
            + self.changes.capacity() * size_of::<RowChange>()
            + (self.awake.capacity() + self.changed_at_joins.capacity()) * size_of::<SquareIndex>()
            + self.indexes.allocation_size();
        lists as u64
            + self.squares_with_joins * JOIN_BYTES_PER_SQUARE
            + self.cache.bytes()
            + self.active_list.as_deref().map_or(0, |_| ActiveList::BYTES)
    }
}

impl StateTiles for ChangeEngine {
    fn for_each_block_near(&self, rect: Rect, visit: &mut BlockVisitor<'_>) -> Result<()> {
        let squares = tiles_near(&self.indexes, SIDE, rect);
        let mut blocks = squares.flat_map(|(_, &index)| self.squares[index as usize].blocks());
        blocks.try_for_each(|(at, block)| visit(at, &block))
    }
}
