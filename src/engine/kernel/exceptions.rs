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

/// The number of rows that are tested together, each in a register, to spread the cost of reading
/// the list of exceptions.
const BLOCK_ROWS: usize = 8;

/// The number of planes in a [`Record`]. A plane is a vector with one bit for each cell of a row.
const PLANES: usize = 6;

/// What is saved of a row before it is stepped: each cell's west neighbor, the cell itself and its
/// east neighbor, and then the three low bits of its total.
type Record<L> = [L; PLANES];

/// Scratch space for the records of 64 rows, padded so that the last block of rows can be read
/// whole.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Records([Record<[u64; MAX_LANES]>; 64 + 2 * BLOCK_ROWS]);

thread_local! {
    /// This thread's scratch space. It is reused, because zeroing it on the stack would take a
    /// fifth of the time.
    static SPARE_RECORDS: Cell<Option<Box<Records>>> = const { Cell::new(None) };
}

/// The exceptions in one class.
#[derive(Clone)]
pub(super) struct Exceptions {
    class: NeighborhoodClass,
    /// The key cells of each exception in turn. Each is given as the index of its plane, counted
    /// from the start of the record of the row above the center.
    planes: Vec<u8>,
}

impl Exceptions {
    /// Compiles the exceptions `neighborhoods`, which must be some but not all of `class`.
    pub(super) fn new(
        class: NeighborhoodClass,
        neighborhoods: impl Iterator<Item = Neighborhood>,
    ) -> Self {
        let planes = neighborhoods.flat_map(|cells| {
            let key_cells = if class.neighbors() > 4 { ALL_ALIVE ^ cells } else { cells } & !CENTER;
            // Number the cells in reading order. Cell 0 is bit 8 of a `Neighborhood`.
            let cells = (0..9).filter(move |cell| key_cells >> (8 - cell) & 1 == 1);
            cells.map(|cell| cell / 3 * PLANES as u8 + cell % 3)
        });
        Self { class, planes: planes.collect() }
    }

    /// Returns the operations that these exceptions add to each row.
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
    let spare = SPARE_RECORDS.try_with(Cell::take).ok().flatten();
    let mut scratch = spare.unwrap_or_else(|| Box::new(Records::zeroed()));
    let records: &mut [Record<L>] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut *scratch));
    for _ in 0..generations {
        for edge in [0, rows.len() - 1] {
            records[edge][..3].copy_from_slice(&row_with_sides(rows[edge]));
        }
        step_by_counting(rows, RecordingRule { rule, records: records[1..].iter_mut() });
        let [_, valid @ .., _] = rows else { break };
        for exceptions in exceptions {
            exceptions.apply(records, valid);
        }
        rows = valid;
    }
    let _ = SPARE_RECORDS.try_with(|spare| spare.set(Some(scratch)));
}

/// Returns the planes of each cell's west neighbor, of the cell itself and of its east neighbor.
#[inline(always)]
fn row_with_sides<L: Lanes>(row: L) -> [L; 3] {
    [row.east(1), row, row.west(1)]
}

/// Wraps a rule, and saves a [`Record`] of each row that the rule is applied to.
struct RecordingRule<'a, L, V> {
    rule: V,
    records: std::slice::IterMut<'a, Record<L>>,
}

impl<L: Lanes, V: CountingRule<L>> CountingRule<L> for RecordingRule<'_, L, V> {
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
            let Some(block) = planes.first_chunk::<{ (BLOCK_ROWS + 3) * PLANES }>() else { return };
            // With live key cells, a bit of `found` becomes 1 where all key cells of some exception
            // are alive. With dead key cells, it becomes 0 where all key cells of some exception
            // are dead.
            let mut found = [if by_dead_cells { L::splat(!0) } else { zero }; BLOCK_ROWS];
            for key_cells in self.exceptions.planes.as_chunks::<KEY_CELLS>().0 {
                let key_cells = key_cells.map(|plane| &block[usize::from(plane % 16)..]);
                for (row, found) in found.iter_mut().enumerate() {
                    let mut all = key_cells[0][PLANES * row];
                    for plane in &key_cells[1..] {
                        let cell = plane[PLANES * row];
                        all = if by_dead_cells { all.or(cell) } else { all.and(cell) };
                    }
                    *found = if by_dead_cells { found.and(all) } else { found.or(all) };
                }
            }
            for (row, found) in found.into_iter().enumerate() {
                let Some(cells) = rows.get_mut(row) else { return };
                let record = &block[PLANES * (row + 1)..];
                // Flip a cell only if it is also in the class: every plane in `set` must be 1
                // there, and every plane in `clear` must be 0.
                let (mut set, mut clear) =
                    if by_dead_cells { (L::splat(!0), found) } else { (found, zero) };
                // The center and the three low bits of the total are enough to identify any class
                // that can have exceptions.
                let total_has = |bit: usize| class.total & bit != 0;
                // In a record, plane 1 is the center, and planes 3 to 5 are the bits of the total.
                for (plane, is_set) in
                    [(1, class.alive), (3, total_has(1)), (4, total_has(2)), (5, total_has(4))]
                {
                    if is_set {
                        set = set.and(record[plane]);
                    } else {
                        clear = clear.or(record[plane]);
                    }
                }
                *cells = cells.xor(set.and_not(clear));
            }
            planes = &planes[BLOCK_ROWS * PLANES..];
        }
    }
}
