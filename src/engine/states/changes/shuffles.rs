//! A fast path of the `changes` engine, which evaluates a small rule table on a whole row of 32
//! cells at once. That engine stores cells in *squares* of 32x32, whose columns and rows are
//! numbered from 1.
//!
//! The rule is given as a decision [`Diagram`]. Each *level* of the diagram tests one cell of the
//! 3x3 neighborhood. A node of that level has a *branch* for each state of the tested cell: a node
//! of the next level or, at the last level, the next state of the center.
//!
//! Each cell of the row walks down the diagram in its own byte of a vector. At each level:
//!
//! 1. The tested cell's state is mapped to its *class*. States are in the same class if every node
//!    of the level gives them the same branch.
//! 2. The class is added to the byte, which holds the index of the current node's first branch.
//! 3. The byte is replaced by the branch at the resulting index.
//!
//! Steps 1 and 3 use the CPU's byte shuffle, which looks up every byte of a vector at once. A
//! shuffle's table has only 16 entries, so a row costs one shuffle for every 16 entries of each
//! table.

use super::coordinates::{LineMasks, SIDE, SquareIndex};
use super::square::{ByteSquare, RowChange, WORK_PER_ROW};
use crate::base::Work;
use crate::engine::kernel::{Band, Isa, KernelJob, Lanes};
use crate::engine::states::neighborhood_cache::WORK_PER_CELL;
use crate::pattern::states::block_of_planes;
use crate::rule::{CENTER_INDEX, Diagram};

/// The most branches that a level may have, since an index must fit in a byte.
const MAX_BRANCHES_PER_LEVEL: usize = 256;

/// A diagram with more branches than this is not reordered, since no order of its levels is likely
/// to make it fit.
const MAX_BRANCHES_TO_REORDER: usize = 4096;

/// The number of rows that are evaluated together, so that each table is loaded once for all of
/// them.
const ROWS_PER_GROUP: usize = 4;

/// A table of up to 256 bytes, split into pieces of 16 that a shuffle can take.
struct ShuffleTable(Vec<[u8; 16]>);

impl ShuffleTable {
    fn new(bytes: impl Iterator<Item = u8>) -> Self {
        let mut bytes = Vec::from_iter(bytes);
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        Self(bytes.as_chunks().0.to_vec())
    }

    /// Replaces each byte of `indexes` with the table's entry at that index.
    #[inline(always)]
    fn look_up<L: Lanes>(&self, indexes: [L; ROWS_PER_GROUP]) -> [L; ROWS_PER_GROUP] {
        let mut found = [L::splat(0); ROWS_PER_GROUP];
        // Every byte of `piece_start` is the index of the current piece's first entry. After the
        // xor, an index within that piece is 0 to 15. Any other index is 16 or more, for which the
        // shuffle gives 0.
        let mut piece_start = L::splat(0);
        for piece in &self.0 {
            for row in 0..ROWS_PER_GROUP {
                found[row] = found[row].or(indexes[row].xor(piece_start).shuffle(piece));
            }
            // Add 16 to every byte.
            piece_start = piece_start.add(L::splat(0x1010_1010_1010_1010));
        }
        found
    }
}

/// One level of the diagram, as shuffle tables.
struct ShuffleLevel {
    /// The cell of the 3x3 neighborhood that this level tests, from 0 to 8 in reading order.
    position: usize,
    /// The class of each state.
    classes: ShuffleTable,
    /// For each node and class, the index of the first branch of a node in the next level. At the
    /// last level, the next state instead.
    branches: ShuffleTable,
}

/// A rule compiled to byte shuffles.
pub(super) struct ShuffleKernel {
    levels: Vec<ShuffleLevel>,
    /// The estimated work of evaluating one row.
    work_per_row: Work,
    /// The instruction set to run with.
    isa: Isa,
}

impl ShuffleKernel {
    /// Compiles `diagram`, and reorders its levels if that is needed to make them fit. Reordering
    /// adds its cost to `work`, and stops when that reaches `max_work`.
    ///
    /// Returns `None` if a level still has too many branches.
    pub(super) fn new(
        mut diagram: Diagram,
        isa: Isa,
        work: &mut Work,
        max_work: Work,
    ) -> Option<Self> {
        let fits = |diagram: &Diagram| {
            diagram.levels().iter().all(|level| level.size() <= MAX_BRANCHES_PER_LEVEL)
        };
        if !fits(&diagram) && diagram.size() <= MAX_BRANCHES_TO_REORDER {
            diagram.reorder(work, max_work);
        }
        if !fits(&diagram) {
            return None;
        }
        let levels = Vec::from_iter(diagram.levels().iter().enumerate().map(|(at, level)| {
            // `representatives` has one state of each class.
            let (classes, representatives) = level.classes();
            // Each node of the next level has a branch for each of that level's classes, so its
            // first branch is at its number times this count. At the last level a branch is a
            // state, which must not be scaled, so the count is 1.
            let next_class_count = diagram.levels().get(at + 1).map_or(1, |next| {
                let (_, representatives) = next.classes();
                representatives.len()
            });
            let branches =
                level.nodes().flat_map(|node| representatives.iter().map(|&state| node[state]));
            ShuffleLevel {
                position: level.position(),
                classes: ShuffleTable::new(classes.into_iter()),
                branches: ShuffleTable::new(
                    branches.map(|branch| (usize::from(branch) * next_class_count) as u8),
                ),
            }
        }));
        // A row takes one shuffle for each piece of each table, at about three to a unit of work,
        // and a fixed two units besides.
        let pieces: usize =
            levels.iter().map(|level| level.classes.0.len() + level.branches.0.len()).sum();
        Some(Self { levels, work_per_row: 2 + pieces as Work / 3, isa })
    }

    /// Evaluates each row of `square` that has dirty cells (cells next to a change), and adds the
    /// rows that change to `changes`. Returns the columns and rows that have a change. `index` is
    /// the square's index.
    ///
    /// Returns `None`, and evaluates nothing, if [`ByteSquare::compute_changes_by_cell`] is
    /// estimated to be faster.
    pub(super) fn compute_changes(
        &self,
        square: &mut ByteSquare,
        index: SquareIndex,
        changes: &mut Vec<RowChange>,
        work: &mut Work,
    ) -> Option<LineMasks> {
        self.isa.run(ShuffleJob { shuffles: self, square, index, changes, work })
    }

    /// Returns the next states of `rows` of a square, in one vector for each row.
    #[inline(always)]
    fn next_states<L: Lanes>(
        &self,
        square: &ByteSquare,
        rows: [u8; ROWS_PER_GROUP],
    ) -> [L; ROWS_PER_GROUP] {
        let mut nodes = [L::splat(0); ROWS_PER_GROUP];
        for ShuffleLevel { position, classes, branches } in &self.levels {
            // The initial value is a placeholder, which the loop overwrites.
            let mut states = nodes;
            for (states, row) in states.iter_mut().zip(rows) {
                *states = load(square, row, *position);
            }
            for (node, class) in nodes.iter_mut().zip(classes.look_up(states)) {
                *node = node.add(class);
            }
            nodes = branches.look_up(nodes);
        }
        nodes
    }
}

/// Loads, for each cell of `row`, the state at `position` in its 3x3 neighborhood. A 64-byte vector
/// gets two copies of the 32 states.
#[inline(always)]
fn load<L: Lanes>(square: &ByteSquare, row: u8, position: usize) -> L {
    let mut band = Band::default();
    // The stored rows include a border of one cell, so the cells' west neighbors start at column 0.
    let (y, first_column) = (usize::from(row) + position / 3 - 1, position % 3);
    let states = &square.rows[y][first_column..][..SIDE];
    bytemuck::bytes_of_mut(&mut band).copy_from_slice(states);
    L::from_bands(|_| band)
}

/// The body of [`ShuffleKernel::compute_changes`], as a job so that it is compiled for each
/// instruction set.
struct ShuffleJob<'a> {
    shuffles: &'a ShuffleKernel,
    square: &'a mut ByteSquare,
    index: SquareIndex,
    changes: &'a mut Vec<RowChange>,
    work: &'a mut Work,
}

impl KernelJob for ShuffleJob<'_> {
    type Output = Option<LineMasks>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<LineMasks> {
        let Self { shuffles, square, index, changes, work } = self;
        // Collect the `count` rows that have dirty cells. The loop writes every row but counts only
        // the dirty ones, which saves an `if`. The entries from `count` on pad the last group, so
        // they must be valid rows too, and start as row 1.
        let mut rows = [1; SIDE];
        let mut count = 0;
        let mut dirty_cells = 0;
        for (row, dirty) in square.dirty_by_row() {
            rows[count % SIDE] = row;
            count += usize::from(dirty != 0);
            dirty_cells += dirty.count_ones();
        }
        let cost = count.next_multiple_of(ROWS_PER_GROUP) as Work * shuffles.work_per_row;
        let overhead = count as Work * WORK_PER_ROW;
        square.shuffle_work = cost + overhead;
        if cost >= WORK_PER_CELL * Work::from(dirty_cells) {
            return None;
        }
        *work += cost + overhead;
        square.clear_dirty();

        // Evaluating a cell that is not dirty is harmless, since the rule leaves it unchanged. But
        // positions beyond the grid's edge must be masked out. Shift column 1 to bit 0, and expand
        // each column's bit to a byte of 1 or 0, and then to `0xff` or 0. Only the first 32 of the
        // 64 bytes are needed.
        let is_inside = block_of_planes([square.inside.columns >> 1].into_iter());
        let [inside_bytes, _]: [Band; 2] = bytemuck::must_cast(is_inside.map(u8::wrapping_neg));
        let inside = L::from_bands(|_| inside_bytes);
        let mut lines = LineMasks::default();
        for (first, &group) in (0..count).step_by(ROWS_PER_GROUP).zip(rows.as_chunks().0) {
            let next = shuffles.next_states::<L>(square, group);
            // `take` leaves out the padding.
            for (row, next) in group.into_iter().zip(next).take(count - first) {
                let old: L = load(square, row, CENTER_INDEX);
                let difference = old.xor(next).and(inside);
                // The cast keeps one copy of the 32 cells, and the shift numbers the columns from
                // 1.
                let columns = u64::from(difference.nonzero_bytes() as u32) << 1;
                if columns != 0 {
                    let states = bytemuck::must_cast(old.xor(difference).bands()[0]);
                    changes.push(RowChange { square: index, row, columns, states });
                    lines.columns |= columns;
                    lines.rows |= 1 << row;
                }
            }
        }
        Some(lines)
    }
}
