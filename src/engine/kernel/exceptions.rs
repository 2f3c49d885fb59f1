//! Steps rules that are totalistic except for a few neighborhoods, as most isotropic rules are.
//!
//! A *class* is the set of neighborhoods with the same center state and the same *total* of live
//! cells in the 3x3 square. An *exception* is a neighborhood whose next state differs from that of
//! most of its class.
//!
//! One pass applies the nearest totalistic rule (see [`counting`](super::counting)), and saves a
//! [`Record`] of each row. Then one pass for each class that has exceptions finds them in the
//! records, and flips their results.
//!
//! Within a class, a neighborhood is identified by its live neighbors alone, or by its dead ones if
//! those are fewer. These are its *key cells*. There are at most four, so testing for an exception
//! takes only a few operations.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};

use super::counting::{CountingRule, NeighborhoodClass, SquareSum, step_by_counting};
use super::lanes::{KernelJob, Lanes, MAX_LANES};
use crate::rule::{ALL_ALIVE, CENTER, Neighborhood};

/// The number of rows in a *block*. A block's rows are tested together, each in a register, to
/// spread the cost of reading the list of exceptions.
const BLOCK_ROWS: usize = 8;

/// The number of planes in a [`Record`]. A plane is a vector with one bit for each cell of a row.
const PLANES: usize = 6;

/// What is saved of a row before it is stepped: each cell's west neighbor, the cell itself and its
/// east neighbor, and then the three low bits of its total.
type Record<L> = [L; PLANES];

/// The positions of the center and of the total's bits in a [`Record`].
const CENTER_PLANE: usize = 1;
const ONES_PLANE: usize = 3;
const TWOS_PLANE: usize = 4;
const FOURS_PLANE: usize = 5;

/// Scratch space for the records of 64 rows, the most that the kernel steps at once. It is padded
/// so that the last block of rows can be read whole.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Records([Record<[u64; MAX_LANES]>; 64 + 2 * BLOCK_ROWS]);

thread_local! {
    /// This thread's scratch space. It is reused, because zeroing a new one on the stack for each
    /// call would use up a fifth of the kernel's time.
    static SPARE_RECORDS: Cell<Option<Box<Records>>> = const { Cell::new(None) };
}

/// The exceptions in one class.
#[derive(Clone)]
pub(super) struct Exceptions {
    class: NeighborhoodClass,
    /// The key cells of each exception in turn. Each is given as an index into the planes of three
    /// consecutive records: those of the row above the center, the center's row and the row below.
    planes: Vec<u8>,
}

impl Exceptions {
    /// Compiles the exceptions `neighborhoods`, which must be some but not all of `class`.
    pub(super) fn new(
        class: NeighborhoodClass,
        neighborhoods: impl Iterator<Item = Neighborhood>,
    ) -> Self {
        let planes = neighborhoods.flat_map(|live| {
            let key_cells = if class.neighbors() > 4 { ALL_ALIVE ^ live } else { live } & !CENTER;
            // Number the cells in reading order. Cell 0 is bit 8 of a `Neighborhood`.
            let cells = (0..9).filter(move |cell| key_cells >> (8 - cell) & 1 == 1);
            // A cell's row chooses one of three records, and its column a plane of that record.
            cells.map(|cell| cell / 3 * PLANES as u8 + cell % 3)
        });
        Self { class, planes: planes.collect() }
    }

    /// Estimates the operations that these exceptions add to each row: 8 for the class, and 1.5 for
    /// each key cell.
    pub(super) fn cost(&self) -> u32 {
        8 + self.planes.len() as u32 * 3 / 2
    }

    /// Flips the cells of `rows` whose neighborhood was one of these exceptions. `records` starts
    /// one row above `rows`.
    #[inline(always)]
    fn apply<L: Lanes>(&self, records: &[Record<L>], rows: &mut [L]) {
        let records = bytemuck::must_cast_slice(records);
        let rows = bytemuck::must_cast_slice_mut(rows);
        L::call(FlipExceptions { exceptions: self, records, rows });
    }
}

/// Advances `rows` by `generations` of the totalistic `rule` with `exceptions`. Each generation
/// leaves one more row invalid at each end.
#[inline(always)]
pub(super) fn advance_with_exceptions<L: Lanes>(
    mut rows: &mut [L],
    generations: usize,
    rule: impl CountingRule<L> + Copy,
    exceptions: &[Exceptions],
) {
    // `try_with` fails only while the thread is exiting.
    let spare = SPARE_RECORDS.try_with(Cell::take).ok().flatten();
    let mut scratch = spare.unwrap_or_else(|| Box::new(Records::zeroed()));
    let records: &mut [Record<L>] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut *scratch));
    for _ in 0..generations {
        // The first and last rows are not stepped, so record their cells here. Their totals are
        // never read.
        for edge in [0, rows.len() - 1] {
            records[edge][..3].copy_from_slice(&row_with_sides(rows[edge]));
        }
        step_by_counting(rows, RecordingRule { rule, records: records[1..].iter_mut() });
        let [_, valid @ .., _] = rows else { break };
        for class_exceptions in exceptions {
            class_exceptions.apply(records, valid);
        }
        rows = valid;
    }
    let _ = SPARE_RECORDS.try_with(|spare| spare.set(Some(scratch)));
}

/// Returns the planes of each cell's west neighbor, of the cell itself and of its east neighbor.
#[inline(always)]
fn row_with_sides<L: Lanes>(row: L) -> [L; 3] {
    [row.shifted_east(1), row, row.shifted_west(1)]
}

/// Wraps a rule, and saves a [`Record`] of each row that the rule is applied to.
struct RecordingRule<'a, L, R> {
    rule: R,
    records: std::slice::IterMut<'a, Record<L>>,
}

impl<L: Lanes, R: CountingRule<L>> CountingRule<L> for RecordingRule<'_, L, R> {
    #[inline(always)]
    fn next_state(&mut self, sum: SquareSum<L>, center: L) -> L {
        if let Some(record) = self.records.next() {
            let [west, _, east] = row_with_sides(center);
            let [ones, twos, fours] = sum.bits();
            *record = [west, center, east, ones, twos, fours];
        }
        self.rule.next_state(sum, center)
    }
}

/// The kernel job that flips the results of one class's exceptions. `records` starts one row above
/// `rows`.
struct FlipExceptions<'a> {
    exceptions: &'a Exceptions,
    records: &'a [u64],
    rows: &'a mut [u64],
}

impl KernelJob for FlipExceptions<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        // The two constants are the numbers of live neighbors and of key cells. A class with 0 or 8
        // live neighbors has only one neighborhood, and so no exceptions.
        match self.exceptions.class.neighbors() {
            1 => self.flip_for_class::<L, 1, 1>(),
            2 => self.flip_for_class::<L, 2, 2>(),
            3 => self.flip_for_class::<L, 3, 3>(),
            4 => self.flip_for_class::<L, 4, 4>(),
            5 => self.flip_for_class::<L, 5, 3>(),
            6 => self.flip_for_class::<L, 6, 2>(),
            _ => self.flip_for_class::<L, 7, 1>(),
        }
    }
}

impl FlipExceptions<'_> {
    /// Calls [`flip_in_blocks`](Self::flip_in_blocks) with the class as a constant. Each exception
    /// has `NEIGHBORS` live neighbors and `KEY_CELLS` key cells.
    #[inline(always)]
    fn flip_for_class<L: Lanes, const NEIGHBORS: usize, const KEY_CELLS: usize>(self) {
        if self.exceptions.class.alive {
            self.flip_in_blocks::<L, KEY_CELLS>(NeighborhoodClass {
                total: NEIGHBORS + 1,
                alive: true,
            });
        } else {
            self.flip_in_blocks::<L, KEY_CELLS>(NeighborhoodClass {
                total: NEIGHBORS,
                alive: false,
            });
        }
    }

    /// Finds and flips the exceptions, a block of rows at a time. The caller passes a constant
    /// `class`, so that inlining removes every test of it from the loops.
    #[inline(always)]
    fn flip_in_blocks<L: Lanes, const KEY_CELLS: usize>(self, class: NeighborhoodClass) {
        let mut planes: &[L] = bytemuck::cast_slice(self.records);
        let rows: &mut [L] = bytemuck::cast_slice_mut(self.rows);
        let by_dead_cells = class.neighbors() > 4;
        let zero = L::splat(0);
        for rows in rows.chunks_mut(BLOCK_ROWS) {
            // Take the block's records, the records of the rows just above and below it, and one
            // more that is never read. The scratch space is padded, so this never fails. A fixed
            // length avoids bounds checks.
            let Some(block) = planes.first_chunk::<{ (BLOCK_ROWS + 3) * PLANES }>() else { return };
            // With live key cells, a bit of `found` becomes 1 where all key cells of some exception
            // are alive. With dead key cells, it becomes 0 where all key cells of some exception
            // are dead.
            let mut found = [if by_dead_cells { L::splat(!0) } else { zero }; BLOCK_ROWS];
            for key_cells in self.exceptions.planes.as_chunks::<KEY_CELLS>().0 {
                // No plane index reaches 16. The `%` only lets the compiler see that.
                let key_planes = key_cells.map(|plane| &block[usize::from(plane % 16)..]);
                for (row, found) in found.iter_mut().enumerate() {
                    let mut combined = key_planes[0][PLANES * row];
                    for plane in &key_planes[1..] {
                        let cell = plane[PLANES * row];
                        combined =
                            if by_dead_cells { combined.or(cell) } else { combined.and(cell) };
                    }
                    *found = if by_dead_cells { found.and(combined) } else { found.or(combined) };
                }
            }
            for (row, found) in found.into_iter().enumerate() {
                // Only the last block can be short, so its end is the end of the job.
                let Some(cells) = rows.get_mut(row) else { return };
                let record = &block[PLANES * (row + 1)..];
                // Flip a cell only if it is also in the class. `all_set` is the `and` of the planes
                // that must be 1 for that, and `any_set` is the `or` of those that must be 0.
                let (mut all_set, mut any_set) =
                    if by_dead_cells { (L::splat(!0), found) } else { (found, zero) };
                // The center and the three low bits of the total are enough to identify any class
                // that can have exceptions.
                let total_has = |bit: usize| class.total & bit != 0;
                for (plane, must_be_set) in [
                    (CENTER_PLANE, class.alive),
                    (ONES_PLANE, total_has(1)),
                    (TWOS_PLANE, total_has(2)),
                    (FOURS_PLANE, total_has(4)),
                ] {
                    if must_be_set {
                        all_set = all_set.and(record[plane]);
                    } else {
                        any_set = any_set.or(record[plane]);
                    }
                }
                *cells = cells.xor(all_set.and_not(any_set));
            }
            planes = &planes[BLOCK_ROWS * PLANES..];
        }
    }
}
