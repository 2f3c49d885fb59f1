//! One generation of some of the rows of a tall column, where they lie in memory.
//!
//! [`Program::advance`] needs each lane's rows copied into a window, with a border all round. That is repaid over
//! several generations of a large window, but not for a few rows here and a few there. So here a vector is four or
//! eight consecutive rows, and the rows above and below them are the same memory, read one row sooner and one row
//! later. No sum is shared between vectors, so Life takes 21 operations in place of 18.

use super::counting::{Functions, Life, Totalistic, Verdict};
use super::lanes::{Job, Lanes};
use super::program::Program;
use super::{four, three};

/// Any `u16` is the number of one of these rows, with a vector and a row after it, so no index needs a check. The
/// few more keep two columns that lie side by side from sharing places in the cache.
pub(crate) type Column = [u64; (1 << 16) + 128];

/// Takes the next generation of each vector of rows.
pub(crate) trait RowOutput {
    /// Implementations must be `#[inline(always)]`, to inherit the CPU's features. A row may come twice.
    fn put<L: Lanes>(&mut self, row_above: u16, rows: L);
}

impl RowOutput for &mut Column {
    #[inline(always)]
    fn put<L: Lanes>(&mut self, row_above: u16, rows: L) {
        self[usize::from(row_above) + 1..][..L::COUNT].copy_from_slice(rows.lanes());
    }
}

/// The rows that start so many rows `after` the one given, as many as fill a `Rows`.
#[inline(always)]
pub(crate) fn rows_at<Rows: bytemuck::Pod>(column: &Column, row: u16, after: usize) -> Rows {
    let rows = &column[usize::from(row) + after..][..size_of::<Rows>() / size_of::<u64>()];
    bytemuck::pod_read_unaligned(bytemuck::must_cast_slice(rows))
}

/// Gives `output` the next generation of some rows of `column`, in which the first and last cell of each row
/// are spoiled.
pub(crate) struct StepRows<'a, Output> {
    pub(crate) program: &'a Program,
    /// Whether the column is at an odd generation.
    pub(crate) odd: bool,
    pub(crate) column: &'a Column,
    /// The row above each vector of rows. Their number must be a multiple of four.
    pub(crate) rows_above: &'a [u16],
    pub(crate) output: Output,
}

impl<Output: RowOutput> Job for StepRows<'_, Output> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let step = self.program.step(self.odd);
        match step.polynomial {
            _ if !step.exceptions.is_empty() => self.through_windows::<L>(),
            None => self.by_counting::<L>(Life),
            Some(rule) => {
                self.by_counting::<L>(Totalistic::<L, true>::new(rule, &Functions::new()))
            }
        }
    }
}

impl<Output: RowOutput> StepRows<'_, Output> {
    #[inline(always)]
    fn by_counting<L: Lanes>(self, mut verdict: impl Verdict<L>) {
        let Self { column, rows_above, mut output, .. } = self;
        // Many virtual machines make a load wait until the address of every earlier store is known. So each group of
        // addresses is loaded, as one word, before the rows of the group before it are stored.
        let as_word =
            |group: &[u16; 4]| group.iter().rfold(0, |all, &row| all << 16 | u64::from(row));
        let mut groups = rows_above.as_chunks().0.iter().map(as_word);
        let mut next_group = groups.next();
        while let Some(group) = next_group {
            next_group = groups.next();
            // Each operation needs the one before, so two vectors are taken at a time to keep the CPU busy.
            for pair in [group as u32, (group >> 32) as u32] {
                let [first, second] = [pair as u16, (pair >> 16) as u16];
                let first_next = verdict.on_rows(three!(row => rows_at(column, first, row)));
                let second_next = verdict.on_rows(three!(row => rows_at(column, second, row)));
                output.put(first, first_next);
                output.put(second, second_next);
            }
        }
    }

    /// For a rule that does more than count. Each lane takes one band of four rows after another, between the rows
    /// above and below it.
    #[inline(always)]
    fn through_windows<L: Lanes>(self) {
        /// With six rows each, the most that fit in a window.
        const BANDS_PER_LANE: usize = 10;

        let Self { program, odd, column, rows_above, mut output } = self;
        let mut window = [[L::splat(0); 6]; BANDS_PER_LANE];
        for rows_above in rows_above.as_chunks::<4>().0.chunks(BANDS_PER_LANE) {
            let window = &mut window[..rows_above.len()];
            for (rows, rows_above) in window.iter_mut().zip(rows_above) {
                let [above, a, b, c] = L::transpose(four!(i => rows_at(column, rows_above[i], 0)));
                let [_, _, d, below] = L::transpose(four!(i => rows_at(column, rows_above[i], 2)));
                *rows = [above, a, b, c, d, below];
            }
            program.advance(window.as_flattened_mut(), 1, odd);
            for (&[_, a, b, c, d, _], rows_above) in window.iter().zip(rows_above) {
                for (&row_above, next) in rows_above.iter().zip(L::transpose([a, b, c, d])) {
                    output.put(row_above, next);
                }
            }
        }
    }
}
