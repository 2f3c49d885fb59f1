//! Rules that are totalistic but for a few neighborhoods, as most isotropic ones are.
//!
//! One pass counts, and keeps a record of each row. Then a pass for each class that has exceptions
//! flips their verdicts. Once a neighborhood's class is known, it is told by its live cells alone, or
//! by its dead ones if those are fewer, so an exception costs an `and` of at most four cells.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};

use super::counting::{Class, Sum, Verdict, by_counting};
use super::lanes::{Job, Lanes, MOST_LANES};
use crate::rule::{CENTER, FULL, Neighborhood};

/// The rows that are judged together, each in a register, to spread the cost of reading the exceptions.
const BLOCK: usize = 8;

/// A row's west neighbors, its cells and its east neighbors; then the three low bits of its totals.
const PLANES: usize = 6;
type Record<L> = [L; PLANES];

/// Room for the records of 64 rows, and of those that fill up the last block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Records([Record<[u64; MOST_LANES]>; 64 + 2 * BLOCK]);

thread_local! {
    /// To clear it on the stack would take a fifth of the time.
    static SPARE_RECORDS: Cell<Option<Box<Records>>> = const { Cell::new(None) };
}

/// The neighborhoods of one class whose verdict is not that of the class.
#[derive(Clone)]
pub(super) struct Exceptions {
    class: Class,
    /// The cells that tell each, as planes counted from the start of the record above.
    planes: Vec<u8>,
}

impl Exceptions {
    /// `neighborhoods` are some of `class`, and not all.
    pub(super) fn new(class: Class, neighborhoods: impl Iterator<Item = Neighborhood>) -> Self {
        let planes = neighborhoods.flat_map(|cells| {
            let telling = if class.neighbors() > 4 { FULL ^ cells } else { cells } & !CENTER;
            let cells = (0..9).filter(move |cell| telling >> (8 - cell) & 1 == 1);
            cells.map(|cell| cell / 3 * PLANES as u8 + cell % 3)
        });
        Self { class, planes: planes.collect() }
    }

    /// What they add to a row, in operations.
    pub(super) fn cost(&self) -> u32 {
        8 + self.planes.len() as u32 * 3 / 2
    }

    #[inline(always)]
    fn apply<L: Lanes>(&self, records: &[Record<L>], rows: &mut [L]) {
        let (records, rows) =
            (bytemuck::must_cast_slice(records), bytemuck::must_cast_slice_mut(rows));
        L::call(Flip { exceptions: self, records, rows });
    }
}

/// So many generations, each of all but the first and last of the rows that are still sound.
#[inline(always)]
pub(super) fn with_exceptions<L: Lanes>(
    mut rows: &mut [L],
    generations: usize,
    verdict: impl Verdict<L> + Copy,
    exceptions: &[Exceptions],
) {
    let spare = SPARE_RECORDS.try_with(Cell::take).ok().flatten();
    let mut room = spare.unwrap_or_else(|| Box::new(Records::zeroed()));
    let records: &mut [Record<L>] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut *room));
    for _ in 0..generations {
        for edge in [0, rows.len() - 1] {
            records[edge][..3].copy_from_slice(&sides(rows[edge]));
        }
        by_counting(rows, Recording { verdict, records: records[1..].iter_mut() });
        let [_, sound @ .., _] = rows else { break };
        for exceptions in exceptions {
            exceptions.apply(records, sound);
        }
        rows = sound;
    }
    let _ = SPARE_RECORDS.try_with(|spare| spare.set(Some(room)));
}

#[inline(always)]
fn sides<L: Lanes>(row: L) -> [L; 3] {
    [row.east(1), row, row.west(1)]
}

struct Recording<'a, L, V> {
    verdict: V,
    records: std::slice::IterMut<'a, Record<L>>,
}

impl<L: Lanes, V: Verdict<L>> Verdict<L> for Recording<'_, L, V> {
    #[inline(always)]
    fn on(&mut self, sum: Sum<L>, center: L) -> L {
        if let Some(record) = self.records.next() {
            let ([west, _, east], [ones, twos, fours]) = (sides(center), sum.bits());
            *record = [west, center, east, ones, twos, fours];
        }
        self.verdict.on(sum, center)
    }
}

/// The pass for one class. `records` start a row above `rows`.
struct Flip<'a> {
    exceptions: &'a Exceptions,
    records: &'a [u64],
    rows: &'a mut [u64],
}

impl Job for Flip<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        match self.exceptions.class.neighbors() {
            1 => self.by_center::<L, 1, 1>(),
            2 => self.by_center::<L, 2, 2>(),
            3 => self.by_center::<L, 3, 3>(),
            4 => self.by_center::<L, 4, 4>(),
            5 => self.by_center::<L, 5, 3>(),
            6 => self.by_center::<L, 6, 2>(),
            _ => self.by_center::<L, 7, 1>(),
        }
    }
}

impl Flip<'_> {
    #[inline(always)]
    fn by_center<L: Lanes, const NEIGHBORS: usize, const TELLING: usize>(self) {
        if self.exceptions.class.alive {
            self.in_blocks::<L, TELLING>(Class { total: NEIGHBORS + 1, alive: true });
        } else {
            self.in_blocks::<L, TELLING>(Class { total: NEIGHBORS, alive: false });
        }
    }

    /// `class` is a constant, so that no test of it is left in the loops.
    #[inline(always)]
    fn in_blocks<L: Lanes, const TELLING: usize>(self, class: Class) {
        let (mut planes, rows): (&[L], &mut [L]) =
            (bytemuck::cast_slice(self.records), bytemuck::cast_slice_mut(self.rows));
        let (by_dead_cells, zero) = (class.neighbors() > 4, L::splat(0));
        for rows in rows.chunks_mut(BLOCK) {
            let Some(block) = planes.first_chunk::<{ (BLOCK + 3) * PLANES }>() else { return };
            // Where an exception's cells are all alive; or else where none has its cells all dead.
            let mut found = [if by_dead_cells { L::splat(!0) } else { zero }; BLOCK];
            for telling in self.exceptions.planes.as_chunks::<TELLING>().0 {
                let telling = telling.map(|plane| &block[usize::from(plane % 16)..]);
                for (row, found) in found.iter_mut().enumerate() {
                    let mut all = telling[0][PLANES * row];
                    for plane in &telling[1..] {
                        let cell = plane[PLANES * row];
                        all = if by_dead_cells { all.or(cell) } else { all.and(cell) };
                    }
                    *found = if by_dead_cells { found.and(all) } else { found.or(all) };
                }
            }
            for (row, found) in found.into_iter().enumerate() {
                let Some(cells) = rows.get_mut(row) else { return };
                let record = &block[PLANES * (row + 1)..];
                let (mut set, mut clear) =
                    if by_dead_cells { (L::splat(!0), found) } else { (found, zero) };
                // No class with exceptions shares its center and these bits of its total with another.
                let total_has = |bit: usize| class.total & bit != 0;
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
            planes = &planes[BLOCK * PLANES..];
        }
    }
}
