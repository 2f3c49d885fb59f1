//! Steps selected rows of a tall column of cells by one generation, reading them directly from
//! memory.
//!
//! [`Program::advance`] needs its rows copied into *windows* (sequences of up to 64 rows), one in
//! each lane of a vector, with a margin all around. The copying pays off over several generations
//! of a large window, but not for a few scattered rows.
//!
//! So here a vector holds four or eight consecutive rows of the column. Their neighbors above and
//! below are loaded from the same memory, one row earlier and one row later. One vector cannot
//! reuse the neighbor sums of another, so Life takes 21 operations for each row, against 18 in a
//! window.

use super::counting::{CenterFunctions, CountingRule, Life, PolynomialRule};
use super::lanes::{KernelJob, Lanes};
use super::program::Program;
use super::{four, three};

/// A column of rows, each of 64 cells.
///
/// Any `u16` is a valid row index with space after it for a vector and one more row, so no index
/// needs a bounds check. The length is padded further so that the same rows of adjacent columns do
/// not map to the same cache sets.
pub(crate) type Column = [u64; (1 << 16) + 128];

/// Receives the rows that [`StepRows`] computes.
pub(crate) trait RowOutput {
    /// Receives the next generation of the `L::COUNT` rows below `row_above`. The same row may be
    /// passed more than once.
    ///
    /// Implementations must be `#[inline(always)]`, to inherit the CPU's features.
    fn put<L: Lanes>(&mut self, row_above: u16, rows: L);
}

impl RowOutput for &mut Column {
    #[inline(always)]
    fn put<L: Lanes>(&mut self, row_above: u16, rows: L) {
        self[usize::from(row_above) + 1..][..L::COUNT].copy_from_slice(rows.lanes());
    }
}

/// Loads consecutive rows, starting at `row + offset`, until they fill a value of the type `Rows`.
#[inline(always)]
pub(crate) fn rows_at<Rows: bytemuck::Pod>(column: &Column, row: u16, offset: usize) -> Rows {
    let rows = &column[usize::from(row) + offset..][..size_of::<Rows>() / size_of::<u64>()];
    bytemuck::pod_read_unaligned(bytemuck::must_cast_slice(rows))
}

/// The kernel job that computes the next generation of some rows of `column`, and passes them to
/// `output`. The first and last cell of each new row are invalid.
pub(crate) struct StepRows<'a, Output> {
    pub(crate) program: &'a Program,
    /// Whether the column is at an odd generation. Some rules step differently then.
    pub(crate) odd: bool,
    pub(crate) column: &'a Column,
    /// For each vector of rows to step, the index of the row above it. The length must be a
    /// multiple of four.
    pub(crate) rows_above: &'a [u16],
    pub(crate) output: Output,
}

impl<Output: RowOutput> KernelJob for StepRows<'_, Output> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let step = self.program.step(self.odd);
        // A step is stored as its nearest totalistic rule, plus the `exceptions` in which it
        // differs from that rule. The totalistic rule is a polynomial, or `None` if it is Life. The
        // `true` makes a polynomial include its terms for totals of 8 and 9, which suits every
        // rule.
        match step.polynomial {
            _ if !step.exceptions.is_empty() => self.step_in_windows::<L>(),
            None => self.step_by_counting::<L>(Life),
            Some(polynomial) => self.step_by_counting::<L>(PolynomialRule::<L, true>::new(
                polynomial,
                &CenterFunctions::new(),
            )),
        }
    }
}

impl<Output: RowOutput> StepRows<'_, Output> {
    /// Steps the rows under a rule that depends only on the number of live neighbors.
    #[inline(always)]
    fn step_by_counting<L: Lanes>(self, mut rule: impl CountingRule<L>) {
        let Self { column, rows_above, mut output, .. } = self;
        // Each batch of four row indices is loaded, as one word, before the previous batch's rows
        // are stored. This helps if the CPU makes a load wait until the addresses of all earlier
        // stores are known. Virtual machines may be set up that way, but that is an inference and
        // was not measured.
        let as_word =
            |batch: &[u16; 4]| batch.iter().rfold(0, |all, &row| all << 16 | u64::from(row));
        let mut batches = rows_above.as_chunks().0.iter().map(as_word);
        let mut next_batch = batches.next();
        while let Some(batch) = next_batch {
            next_batch = batches.next();
            // Each operation depends on the one before, so two vectors are stepped together to keep
            // the CPU busy.
            for pair in [batch as u32, (batch >> 32) as u32] {
                let [first, second] = [pair as u16, (pair >> 16) as u16];
                let first_next = rule.next_row(three!(offset => rows_at(column, first, offset)));
                let second_next = rule.next_row(three!(offset => rows_at(column, second, offset)));
                output.put(first, first_next);
                output.put(second, second_next);
            }
        }
    }

    /// Steps the rows under a rule that does not depend only on the number of live neighbors.
    ///
    /// The rows are transposed into windows for [`Program::advance`]. Each lane gets a series of
    /// bands of four rows, each band between the row above it and the row below it.
    #[inline(always)]
    fn step_in_windows<L: Lanes>(self) {
        /// The most bands that fit in a window of 64 rows, at six rows each.
        const BANDS_PER_LANE: usize = 10;

        let Self { program, odd, column, rows_above, mut output } = self;
        let mut window = [[L::splat(0); 6]; BANDS_PER_LANE];
        // Each batch of four row indices supplies one band to every lane. With eight lanes, each
        // index stands for eight rows, which make two bands.
        for batches in rows_above.as_chunks::<4>().0.chunks(BANDS_PER_LANE) {
            let window = &mut window[..batches.len()];
            for (rows, batch) in window.iter_mut().zip(batches) {
                // Two overlapping loads of four rows give the band's rows `a` to `d`, and the rows
                // above and below them.
                let [above, a, b, c] = L::transpose(four!(i => rows_at(column, batch[i], 0)));
                let [_, _, d, below] = L::transpose(four!(i => rows_at(column, batch[i], 2)));
                *rows = [above, a, b, c, d, below];
            }
            program.advance(window.as_flattened_mut(), 1, odd);
            for (&[_, a, b, c, d, _], batch) in window.iter().zip(batches) {
                for (&row_above, next) in batch.iter().zip(L::transpose([a, b, c, d])) {
                    output.put(row_above, next);
                }
            }
        }
    }
}
