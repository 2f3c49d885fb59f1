//! Advances one small pattern with almost no setup.
//!
//! A search runs millions of patterns of a few cells, and loading an engine would cost more than
//! running one. So the cells are kept as a few rows of 64 bits, in a window that is only a little
//! taller than they are. Before any cell can reach the window's edge, the window is moved and
//! resized around the cells. If they no longer fit in any window, the caller hands them to an
//! engine, so no edge ever changes a result.
//!
//! The rows are divided among the lanes of the kernel's vectors. With four lanes and 16 rows:
//!
//! ```text
//! vector      0  1   2  3  4  5   6  7
//! lane 0      -  -   0  1  2  3   4  5      The middle vectors hold each row once.
//! lane 1      2  3   4  5  6  7   8  9      The two at each end are copies of the rows
//! lane 2      6  7   8  9 10 11  12 13      that a lane needs from its neighbors
//! lane 3     10 11  12 13 14 15   -  -      for the next two generations.
//! ```

use std::cell::RefCell;

use super::instruction_set;
use super::kernel::{KernelJob, Lanes, Program, valid_columns};
use crate::base::{Count, Result};
use crate::pattern::Pattern;
use crate::pattern::tree::{Block, Tree};
use crate::rule::{Family, TwoStateRule};

/// The most generations in one [`LaneWindow::advance`]. The cells need this many empty rows or
/// columns on each side beforehand.
const MARGIN: usize = 2;

/// The empty rows that a new window has above and below the cells, if they fit.
const SPARE_ROWS: usize = 5;

/// The rows of the tallest window. With four lanes or eight, each lane gets an even number of them.
const MAX_ROWS: usize = 96;

/// The vectors that the tallest window needs when a vector has four lanes, the fewest possible.
const MAX_VECTORS: usize = MAX_ROWS / 4 + 2 * MARGIN;

/// The most blocks of 8x8 cells that the starting pattern may span, across and down.
const MAX_BLOCK_SPAN: i64 = 8;

/// The highest root level of a starting pattern's quadtree. A larger tree may have cells near the
/// limits of `i64`.
const MAX_ROOT_LEVEL: u32 = 60;

/// A pattern that still changes after this many generations is left to the engines, which can skip
/// its cycles.
const MAX_GENERATIONS: u64 = 1024;

thread_local! {
    /// The rule that this thread used last, with its compiled form. Compiling a rule takes longer
    /// than most runs here.
    static COMPILED: RefCell<Option<(TwoStateRule, Program)>> = const { RefCell::new(None) };
}

/// The result of advancing a pattern for as long as it stayed small.
pub(crate) struct SmallRun {
    cells: FinalCells,
    /// The number of generations completed, or `None` if the run completed all that were requested.
    done: Option<u64>,
}

/// The cells at the end of a run.
///
/// Most results are a few blocks, which are stored inline and built into a quadtree only on demand.
/// One thread can then run a pattern and another keep the result, with no allocation passing
/// between them. Freeing memory that another thread allocated would take longer than the run.
#[expect(clippy::large_enum_variant, reason = "the large one is there to save an allocation")]
enum FinalCells {
    Few { blocks: [Block; 16], count: usize },
    Many(Tree),
}

impl SmallRun {
    /// Advances `pattern` by up to `generations`. Returns `None` unless it is a small two-state
    /// pattern on the unbounded plane.
    #[inline]
    pub(crate) fn new(pattern: &Pattern, generations: &Count) -> Result<Option<Self>> {
        let rule = pattern.rule();
        let Family::TwoState(two_state) = rule.family() else { return Ok(None) };
        let mut board = SmallBoard { rows: [0; MAX_ROWS], height: 0, left: 0, top: 0 };
        if rule.grid().is_bounded() || !board.load(pattern.tree()) {
            return Ok(None);
        }

        // A run beyond `MAX_GENERATIONS` can finish here only if the cells repeat every two
        // generations. So a larger count can be replaced by any other with the same parity.
        let parity = u64::from(generations.is_odd());
        let generations = generations.saturating_u64().min(2 * MAX_GENERATIONS + parity);
        let odd = pattern.generation().is_odd();
        let isa = instruction_set()?;
        let done = COMPILED.try_with(|compiled| {
            let mut compiled = compiled.borrow_mut();
            compiled.take_if(|(last_rule, _)| last_rule != two_state);
            let (_, program) = compiled
                .get_or_insert_with(|| (*two_state, Program::compile(two_state.step_tables())));
            isa.run(AdvanceBoard { board: &mut board, program, generations, odd })
        });
        // `try_with` fails only while the thread is exiting.
        let Ok(done) = done else { return Ok(None) };
        Ok(Some(Self { cells: board.cells()?, done: (done < generations).then_some(done) }))
    }

    /// Returns whether all requested generations were completed.
    pub(crate) fn is_finished(&self) -> bool {
        self.done.is_none()
    }

    /// Returns the pattern that the run reached. `start` and `generations` must be the arguments
    /// that were passed to [`new`](Self::new).
    #[inline]
    pub(crate) fn into_pattern(self, start: &Pattern, generations: &Count) -> Result<Pattern> {
        let done = self.done.map_or_else(|| generations.clone(), Count::from);
        let tree = match self.cells {
            FinalCells::Few { ref blocks, count } => Tree::from_blocks(&blocks[..count])?,
            FinalCells::Many(tree) => tree,
        };
        Pattern::from_tree(tree, start.rule(), start.generation() + done)
    }
}

/// A rectangle of cells, 64 wide, with its position on the plane.
struct SmallBoard {
    /// Bit 0 is the leftmost cell. Only the first `height` rows are in use.
    rows: [u64; MAX_ROWS],
    height: usize,
    /// The x coordinate of bit 0.
    left: i64,
    /// The y coordinate of the first row, minus 1. To match the macrocell format, rows of
    /// [`Block`]s start at y = 1, 9, 17 and so on, so the offset makes them start at multiples of
    /// 8.
    top: i64,
}

impl SmallBoard {
    /// Fills an empty board from `tree`. Returns false if the tree is too large or its cells span
    /// too many blocks.
    #[inline]
    fn load(&mut self, tree: &Tree) -> bool {
        if tree.root_level() > MAX_ROOT_LEVEL {
            return false;
        }
        // The top-left corner is known only after the walk, so each block is first stored at its
        // position modulo 64 cells.
        let mut wrapped = [0u64; 8 * MAX_BLOCK_SPAN as usize];
        let [mut min_x, mut min_y] = [i64::MAX; 2];
        let [mut max_x, mut max_y] = [i64::MIN; 2];
        let walk = tree.try_for_each_block(&mut |Block { x, y, bits }| {
            (min_x, min_y) = (min_x.min(x), min_y.min(y));
            (max_x, max_y) = (max_x.max(x), max_y.max(y));
            if max_x - min_x >= MAX_BLOCK_SPAN || max_y - min_y >= MAX_BLOCK_SPAN {
                return Err(());
            }
            let rows = &mut wrapped[8 * y.rem_euclid(MAX_BLOCK_SPAN) as usize..][..8];
            for (row, byte) in rows.iter_mut().zip(bits.to_le_bytes()) {
                *row |= u64::from(byte) << (8 * x.rem_euclid(MAX_BLOCK_SPAN));
            }
            Ok(())
        });
        if walk.is_ok() && !tree.is_empty() {
            self.left = 8 * min_x;
            self.top = 8 * min_y;
            self.height = 8 * (max_y - min_y + 1) as usize;
            for (y, row) in (self.top..).zip(&mut self.rows[..self.height]) {
                let cells = wrapped[y.rem_euclid(8 * MAX_BLOCK_SPAN) as usize];
                *row = cells.rotate_right(self.left.rem_euclid(64) as u32);
            }
        }
        walk.is_ok()
    }

    /// Returns the board's live cells as blocks, or as a quadtree if there are many.
    #[inline]
    fn cells(&self) -> Result<FinalCells> {
        let mut blocks = [Block::default(); _];
        let mut count = 0;
        self.for_each_block(|block| {
            // To avoid a branch, an empty block is stored too, but the next block overwrites it. If
            // the array fills up, its contents are not used.
            blocks[count % blocks.len()] = block;
            count += usize::from(block.bits != 0);
        });
        if count < blocks.len() {
            return Ok(FinalCells::Few { blocks, count });
        }
        let mut blocks = Vec::with_capacity(count);
        self.for_each_block(|block| {
            if block.bits != 0 {
                blocks.push(block);
            }
        });
        Tree::from_blocks(&blocks).map(FinalCells::Many)
    }

    /// Calls `visit` for each block that overlaps the bounding box of the live cells, in reading
    /// order. Some of those blocks may be empty.
    #[inline]
    fn for_each_block(&self, mut visit: impl FnMut(Block)) {
        let Some(Extent { first_row, height, columns }) = self.extent() else { return };
        let first_column = self.left + i64::from(columns.trailing_zeros());
        let last_column = self.left + i64::from(columns.ilog2());
        // The y coordinate of the first of the remaining `rows`, minus 1 like `self.top`.
        let mut y = self.top + first_row as i64;
        let mut rows = &self.rows[first_row..][..height];
        while !rows.is_empty() {
            // In the first row of blocks, the live cells may start some rows below the top.
            let skipped_rows = y.rem_euclid(8) as usize;
            let (in_block, below) = rows.split_at(rows.len().min(8 - skipped_rows));
            for block_x in first_column >> 3..=last_column >> 3 {
                // The block may start up to seven columns before bit 0, so its mask is built 8 bits
                // too high and then shifted down.
                let first_bit = 8 * block_x - self.left;
                let own_columns = (0xffu128 << (first_bit + 8) >> 8) as u64;
                // Put each row's eight cells 8 bits above those of the row before, wrapping around
                // the word. Then rotate the first row down to bit 0.
                let bits = in_block
                    .iter()
                    .rfold(0u64, |bits, row| bits.rotate_left(8) | row & own_columns);
                let bits = bits.rotate_right(first_bit as u32) << (8 * skipped_rows);
                visit(Block { x: block_x, y: y >> 3, bits });
            }
            y += in_block.len() as i64;
            rows = below;
        }
    }

    /// Returns the rows and columns that the live cells occupy, or `None` if there are none.
    #[inline(always)]
    fn extent(&self) -> Option<Extent> {
        let mut columns = 0;
        let mut first_row = 0;
        let mut end_row = 0;
        // This has no branches, since a CPU cannot predict which rows are empty.
        for (index, &row) in self.rows[..self.height].iter().enumerate() {
            columns |= row;
            first_row += usize::from(columns == 0);
            end_row = if row == 0 { end_row } else { index + 1 };
        }
        (columns != 0).then(|| Extent { first_row, height: end_row - first_row, columns })
    }
}

/// The rows and columns that a board's live cells occupy.
struct Extent {
    first_row: usize,
    height: usize,
    /// A bit mask of the columns that have a live cell.
    columns: u64,
}

/// The kernel job that advances a board until it has done `generations`, the cells outgrow the
/// window, or it reaches [`MAX_GENERATIONS`].
struct AdvanceBoard<'a> {
    board: &'a mut SmallBoard,
    program: &'a Program,
    generations: u64,
    /// Whether the board is at an odd generation.
    odd: bool,
}

impl KernelJob for AdvanceBoard<'_> {
    /// The generations completed.
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self { board, program, generations, odd } = self;
        let mut window = LaneWindow::<L>::new();
        let mut done = 0;
        while done < generations && done < MAX_GENERATIONS {
            // An empty board stays empty, so it has reached the goal.
            let Some(extent) = board.extent() else { return generations };
            if !window.load(board, extent) {
                break;
            }
            loop {
                // If an odd number of generations remains, do a single one first. The rest is then
                // even, so cells that repeat after two generations are the final result.
                let stride = MARGIN - ((generations - done) % 2) as usize;
                let outcome = window.advance(program, stride, odd != (done % 2 == 1));
                done += stride as u64;
                if stride == MARGIN && !outcome.has_changed {
                    done = generations;
                }
                if outcome.is_near_edge || done == generations || done >= MAX_GENERATIONS {
                    break;
                }
            }
            window.store(board);
        }
        done
    }
}

/// A board's rows, divided among the lanes.
struct LaneWindow<L> {
    /// The rows, with [`MARGIN`] vectors before and after them for the copies from neighboring
    /// lanes.
    vectors: [L; MAX_VECTORS],
    /// The rows as of the last load or advance, to detect whether the next advance changes them.
    before: [L; MAX_VECTORS],
    /// The number of rows in each lane. It is even, as the kernel requires.
    depth: usize,
    /// A mask of all bits of the first lane.
    first_lane: L,
    /// A mask of all bits of the last lane.
    last_lane: L,
}

/// What [`LaneWindow::advance`] found about the new cells.
struct AdvanceOutcome {
    /// Whether they differ from the cells before the call.
    has_changed: bool,
    /// Whether any is within [`MARGIN`] of the window's edge, so that the window must be moved.
    is_near_edge: bool,
}

impl<L: Lanes> LaneWindow<L> {
    #[inline(always)]
    fn new() -> Self {
        let empty = L::splat(0);
        let mut first_lane = empty;
        let mut last_lane = empty;
        first_lane.lanes_mut()[0] = u64::MAX;
        last_lane.lanes_mut()[L::COUNT - 1] = u64::MAX;
        let vectors = [empty; MAX_VECTORS];
        Self { vectors, before: vectors, depth: 0, first_lane, last_lane }
    }

    /// Centers the cells of `board` in the window, and sets the board's position and height to the
    /// window's. Returns false, and changes nothing, if the cells do not fit.
    #[inline(always)]
    fn load(&mut self, board: &mut SmallBoard, extent: Extent) -> bool {
        let Extent { first_row, height, columns } = extent;
        let empty_columns = columns.trailing_zeros() + columns.leading_zeros();
        if (empty_columns as usize) < 2 * MARGIN || height + 2 * MARGIN > MAX_ROWS {
            return false;
        }
        let window_height = (height + 2 * SPARE_ROWS).next_multiple_of(2 * L::COUNT).min(MAX_ROWS);
        let rows_above = (window_height - height) / 2;
        // The columns by which the cells move east, or west if it is negative.
        let shift = (empty_columns / 2) as i32 - columns.trailing_zeros() as i32;
        self.depth = window_height / L::COUNT;
        for index in 0..self.depth {
            let mut vector = L::splat(0);
            for (lane, cells) in vector.lanes_mut().iter_mut().enumerate() {
                // `row` is counted from the first live row, and wraps to a huge number above that.
                // To avoid a branch, some row is always read, and is discarded if `row` is out of
                // range.
                let row = (lane * self.depth + index).wrapping_sub(rows_above);
                let board_row = board.rows[first_row.wrapping_add(row).min(MAX_ROWS - 1)];
                // A negative `shift` wraps around in the cast, which gives a rotation to the right.
                *cells = if row < height { board_row.rotate_left(shift as u32) } else { 0 };
            }
            self.vectors[MARGIN + index] = vector;
            self.before[index] = vector;
        }
        board.left -= i64::from(shift);
        board.top += first_row as i64 - rows_above as i64;
        board.height = window_height;
        true
    }

    /// Copies the rows back into `board`.
    #[inline(always)]
    fn store(&self, board: &mut SmallBoard) {
        for (index, vector) in self.vectors[MARGIN..][..self.depth].iter().enumerate() {
            for (lane, &cells) in vector.lanes().iter().enumerate() {
                board.rows[lane * self.depth + index] = cells;
            }
        }
    }

    /// Advances by `generations`, which is at most [`MARGIN`]. No live cell may be within that
    /// distance of the edge.
    #[inline(always)]
    fn advance(&mut self, program: &Program, generations: usize, odd: bool) -> AdvanceOutcome {
        let Self { depth, first_lane, last_lane, .. } = *self;
        let vectors = &mut self.vectors[..depth + 2 * MARGIN];
        // Copy in the rows that each lane needs from its neighbors. Above the first lane and below
        // the last, the rows are empty.
        for index in 0..MARGIN {
            vectors[index] = vectors[depth + index].previous_lanes().and_not(first_lane);
            vectors[MARGIN + depth + index] =
                vectors[MARGIN + index].next_lanes().and_not(last_lane);
        }
        program.advance(vectors, generations, odd);

        let rows = &vectors[MARGIN..][..depth];
        let mut changes = L::splat(0);
        let mut columns = L::splat(0);
        for (&row, before) in rows.iter().zip(&mut self.before) {
            changes = changes.or(row.xor(*before));
            columns = columns.or(row);
            *before = row;
        }
        // Find the live cells near the left and right edges, and then near the top and bottom.
        let mut near_edge = columns.and_not(L::splat(valid_columns(MARGIN)));
        for index in 0..MARGIN {
            near_edge = near_edge.or(rows[index].and(first_lane));
            near_edge = near_edge.or(rows[depth - 1 - index].and(last_lane));
        }
        AdvanceOutcome { has_changed: has_any_bit(changes), is_near_edge: has_any_bit(near_edge) }
    }
}

#[inline(always)]
fn has_any_bit<L: Lanes>(vector: L) -> bool {
    vector.lanes().iter().fold(0, |all, lane| all | lane) != 0
}
