//! Steps one small pattern, with almost nothing to set up.
//!
//! A search runs millions of patterns of a few cells, and loading an engine would cost more than running one.
//! So the cells are kept as a few rows of 64 bits, in a window that is only a little taller than they are.
//! Before any cell can reach the window's edge, the window is moved and resized around the cells. If they no
//! longer fit in any window, the caller hands them to an engine, so no edge ever changes a result.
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
use super::kernel::{Job, Lanes, Program, sound_columns};
use crate::base::{Count, Result};
use crate::pattern::Pattern;
use crate::pattern::tree::{Block, Tree};
use crate::rule::{Family, TwoStateRule};

/// The generations in a step, and so the empty lines that the cells need on each side before it.
const MARGIN: usize = 2;

/// The empty rows that a new window has above the cells and below them, if it can.
const SPARE_ROWS: usize = 5;

/// The rows of the tallest window. Every kind of vector divides it into an even number for each lane.
const MOST_ROWS: usize = 96;

/// The vectors of the tallest window, when they have the fewest lanes.
const MOST_VECTORS: usize = MOST_ROWS / 4 + 2 * MARGIN;

/// A pattern that is taken may span so many blocks of 8x8 cells, across and down.
const MOST_BLOCKS: i64 = 8;

/// A tree that is deeper may have cells near the ends of `i64`.
const DEEPEST_TREE: u32 = 60;

/// A pattern that still changes after so many generations is left to the engines, which can skip its cycles.
const LONGEST_RUN: u64 = 1024;

thread_local! {
    /// The rule that this thread stepped last. Compiling one takes longer than most runs here.
    static COMPILED: RefCell<Option<(TwoStateRule, Program)>> = const { RefCell::new(None) };
}

/// A pattern that has been advanced for as long as it stayed small.
pub(crate) struct SmallRun {
    cells: Cells,
    /// The generations that were done, or `None` if that is all of them.
    done: Option<u64>,
}

/// Most results are a few blocks, which are made into a tree only when it is wanted. So one thread can run a pattern
/// and another keep the result, and no memory passes between them. That would take the allocator longer than the run.
#[expect(clippy::large_enum_variant, reason = "the large one is there to save an allocation")]
enum Cells {
    Few { blocks: [Block; 16], count: usize },
    Many(Tree),
}

impl SmallRun {
    /// Advances `pattern` by up to `generations`. Returns `None` if it is no small two-state
    /// pattern on the open plane.
    #[inline]
    pub(crate) fn new(pattern: &Pattern, generations: &Count) -> Result<Option<Self>> {
        let rule = pattern.rule();
        let Family::TwoState(two_state) = rule.family() else { return Ok(None) };
        let mut board = SmallBoard { rows: [0; MOST_ROWS], height: 0, left: 0, top: 0 };
        if rule.grid().is_bounded() || !board.load(pattern.tree()) {
            return Ok(None);
        }

        // A longer run can be finished only by cells that repeat every two generations, so only its parity matters.
        let parity = u64::from(generations.is_odd());
        let generations = generations.saturating_u64().min(2 * LONGEST_RUN + parity);
        let odd = pattern.generation().is_odd();
        let isa = instruction_set()?;
        let done = COMPILED.try_with(|compiled| {
            let mut compiled = compiled.borrow_mut();
            compiled.take_if(|(last_rule, _)| last_rule != two_state);
            let (_, program) =
                compiled.get_or_insert_with(|| (*two_state, Program::compile(two_state.steps())));
            isa.run(Advance { board: &mut board, program, generations, odd })
        });
        // That fails only while the thread is ending.
        let Ok(done) = done else { return Ok(None) };
        Ok(Some(Self { cells: board.cells()?, done: (done < generations).then_some(done) }))
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.done.is_none()
    }

    /// The pattern that it has reached. `start` and `generations` are those that it was made from.
    #[inline]
    pub(crate) fn into_pattern(self, start: &Pattern, generations: &Count) -> Result<Pattern> {
        let done = self.done.map_or_else(|| generations.clone(), Count::from);
        let tree = match self.cells {
            Cells::Few { ref blocks, count } => Tree::from_blocks(&blocks[..count])?,
            Cells::Many(tree) => tree,
        };
        Pattern::from_tree(tree, start.rule(), start.generation() + done)
    }
}

struct SmallBoard {
    /// Bit 0 is the leftmost cell. Only the first `height` rows are in use.
    rows: [u64; MOST_ROWS],
    height: usize,
    /// The column of bit 0.
    left: i64,
    /// The line of the first row, counted as blocks count theirs.
    top: i64,
}

impl SmallBoard {
    /// Fills an empty board. Returns false if the cells span too many blocks.
    #[inline]
    fn load(&mut self, tree: &Tree) -> bool {
        if tree.root_level() > DEEPEST_TREE {
            return false;
        }
        // Each block goes to its place modulo the board's size, since the corner is known only at the end.
        let mut wrapped = [0u64; 8 * MOST_BLOCKS as usize];
        let mut least = [i64::MAX; 2];
        let mut most = [i64::MIN; 2];
        let walk = tree.try_for_each_block(&mut |Block { x, y, bits }| {
            least = [least[0].min(x), least[1].min(y)];
            most = [most[0].max(x), most[1].max(y)];
            if most[0] - least[0] >= MOST_BLOCKS || most[1] - least[1] >= MOST_BLOCKS {
                return Err(());
            }
            let rows = &mut wrapped[8 * y.rem_euclid(MOST_BLOCKS) as usize..][..8];
            for (row, byte) in rows.iter_mut().zip(bits.to_le_bytes()) {
                *row |= u64::from(byte) << (8 * x.rem_euclid(MOST_BLOCKS));
            }
            Ok(())
        });
        if walk.is_ok() && !tree.is_empty() {
            self.left = 8 * least[0];
            self.top = 8 * least[1];
            self.height = 8 * (most[1] - least[1] + 1) as usize;
            for (line, row) in (self.top..).zip(&mut self.rows[..self.height]) {
                let cells = wrapped[line.rem_euclid(8 * MOST_BLOCKS) as usize];
                *row = cells.rotate_right(self.left.rem_euclid(64) as u32);
            }
        }
        walk.is_ok()
    }

    #[inline]
    fn cells(&self) -> Result<Cells> {
        let mut blocks = [Block::default(); _];
        let mut count = 0;
        self.for_each_block(|block| {
            blocks[count % blocks.len()] = block;
            count += usize::from(block.bits != 0);
        });
        if count < blocks.len() {
            return Ok(Cells::Few { blocks, count });
        }
        let mut blocks = Vec::with_capacity(count);
        self.for_each_block(|block| blocks.extend((block.bits != 0).then_some(block)));
        Tree::from_blocks(&blocks).map(Cells::Many)
    }

    /// Some of the blocks may be empty.
    #[inline]
    fn for_each_block(&self, mut visit: impl FnMut(Block)) {
        let Some(Extent { first_row, height, columns }) = self.extent() else { return };
        let first_column = self.left + i64::from(columns.trailing_zeros());
        let last_column = self.left + i64::from(columns.ilog2());
        let mut line = self.top + first_row as i64;
        let mut rows = &self.rows[first_row..][..height];
        while !rows.is_empty() {
            let skipped = line.rem_euclid(8) as usize;
            let (in_block, below) = rows.split_at(rows.len().min(8 - skipped));
            for x in first_column >> 3..=last_column >> 3 {
                // The block may start up to seven columns before bit 0.
                let first_bit = 8 * x - self.left;
                let own_columns = (0xffu128 << (first_bit + 8) >> 8) as u64;
                let bits = in_block
                    .iter()
                    .rfold(0u64, |bits, row| bits.rotate_left(8) | row & own_columns);
                let bits = bits.rotate_right(first_bit as u32) << (8 * skipped);
                visit(Block { x, y: line >> 3, bits });
            }
            line += in_block.len() as i64;
            rows = below;
        }
    }

    /// Returns `None` if there are no cells.
    #[inline(always)]
    fn extent(&self) -> Option<Extent> {
        let mut columns = 0;
        let mut above = 0;
        let mut end = 0;
        // This has no branches, since a CPU cannot predict which rows are empty.
        for (index, &row) in self.rows[..self.height].iter().enumerate() {
            columns |= row;
            above += usize::from(columns == 0);
            end = if row == 0 { end } else { index + 1 };
        }
        (columns != 0).then(|| Extent { first_row: above, height: end - above, columns })
    }
}

/// Where a board's cells are.
struct Extent {
    first_row: usize,
    height: usize,
    /// A bit for each column that has a cell.
    columns: u64,
}

struct Advance<'a> {
    board: &'a mut SmallBoard,
    program: &'a Program,
    generations: u64,
    /// Whether the board is at an odd generation.
    odd: bool,
}

impl Job for Advance<'_> {
    /// The generations that were done.
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self { board, program, generations, odd } = self;
        let mut window = Window::<L>::new();
        let mut done = 0;
        while done < generations && done < LONGEST_RUN {
            let Some(extent) = board.extent() else { return generations };
            if !window.load(board, extent) {
                break;
            }
            loop {
                // An odd generation is taken first, so that any cells which repeat are then the result.
                let length = MARGIN - ((generations - done) % 2) as usize;
                let step = window.step(program, length, odd != (done % 2 == 1));
                done += length as u64;
                if length == MARGIN && !step.has_changed {
                    done = generations;
                }
                if step.is_near_edge || done == generations || done >= LONGEST_RUN {
                    break;
                }
            }
            window.store(board);
        }
        done
    }
}

/// A board's rows, divided among the lanes.
struct Window<L> {
    /// The first [`MARGIN`] and those just after the rows are for the copies.
    vectors: [L; MOST_VECTORS],
    /// The rows as they were before the last step.
    before: [L; MOST_VECTORS],
    /// The rows in each lane. It is even, as the kernel needs.
    depth: usize,
    /// Every bit of the first lane, and every bit of the last.
    first_lane: L,
    last_lane: L,
}

/// What a step found.
struct Step {
    has_changed: bool,
    is_near_edge: bool,
}

impl<L: Lanes> Window<L> {
    #[inline(always)]
    fn new() -> Self {
        let empty = L::splat(0);
        let mut first_lane = empty;
        let mut last_lane = empty;
        first_lane.lanes_mut()[0] = u64::MAX;
        last_lane.lanes_mut()[L::COUNT - 1] = u64::MAX;
        let vectors = [empty; MOST_VECTORS];
        Self { vectors, before: vectors, depth: 0, first_lane, last_lane }
    }

    /// Centers the cells of `board` in the window, and gives the board the window's place and size. Returns
    /// false, and changes nothing, if they do not fit.
    #[inline(always)]
    fn load(&mut self, board: &mut SmallBoard, extent: Extent) -> bool {
        let Extent { first_row, height, columns } = extent;
        let empty_columns = columns.trailing_zeros() + columns.leading_zeros();
        if (empty_columns as usize) < 2 * MARGIN || height + 2 * MARGIN > MOST_ROWS {
            return false;
        }
        let rows = (height + 2 * SPARE_ROWS).next_multiple_of(2 * L::COUNT).min(MOST_ROWS);
        let rows_above = (rows - height) / 2;
        let shift = (empty_columns / 2) as i32 - columns.trailing_zeros() as i32;
        self.depth = rows / L::COUNT;
        for index in 0..self.depth {
            let mut vector = L::splat(0);
            for (lane, cells) in vector.lanes_mut().iter_mut().enumerate() {
                let row = (lane * self.depth + index).wrapping_sub(rows_above);
                let found = board.rows[first_row.wrapping_add(row).min(MOST_ROWS - 1)];
                *cells = if row < height { found.rotate_left(shift as u32) } else { 0 };
            }
            self.vectors[MARGIN + index] = vector;
            self.before[index] = vector;
        }
        board.left -= i64::from(shift);
        board.top += first_row as i64 - rows_above as i64;
        board.height = rows;
        true
    }

    #[inline(always)]
    fn store(&self, board: &mut SmallBoard) {
        for (index, vector) in self.vectors[MARGIN..][..self.depth].iter().enumerate() {
            for (lane, &cells) in vector.lanes().iter().enumerate() {
                board.rows[lane * self.depth + index] = cells;
            }
        }
    }

    /// Advances by up to [`MARGIN`] generations. No cell may be near the edge.
    #[inline(always)]
    fn step(&mut self, program: &Program, generations: usize, odd: bool) -> Step {
        let Self { depth, first_lane, last_lane, .. } = *self;
        let vectors = &mut self.vectors[..depth + 2 * MARGIN];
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
        let mut near_edge = columns.and_not(L::splat(sound_columns(MARGIN)));
        for index in 0..MARGIN {
            near_edge = near_edge.or(rows[index].and(first_lane));
            near_edge = near_edge.or(rows[depth - 1 - index].and(last_lane));
        }
        Step { has_changed: has_any_bit(changes), is_near_edge: has_any_bit(near_edge) }
    }
}

#[inline(always)]
fn has_any_bit<L: Lanes>(vector: L) -> bool {
    vector.lanes().iter().fold(0, |all, lane| all | lane) != 0
}
