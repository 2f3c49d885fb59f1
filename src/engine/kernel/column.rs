//! One generation of some bands of a tall column of rows, where they lie in memory.
//!
//! [`Program::advance`] needs each lane's rows copied into a window, with a border all round. That is repaid over
//! several generations of a large window, but not for a few bands here and a few there. So here a vector is the four
//! rows of a band, and the rows above and below them are the same memory, read one row sooner and one row later.
//! The cells are summed down first and then across, which takes 21 operations for Life in place of 18.

use super::counting::{Functions, Life, Sum, Tally, Totalistic, Verdict};
use super::lanes::{Band, Job, Lanes};
use super::program::Program;
use super::{four, three};

/// Any `u16` is the number of one of these rows, with a band and a row after it, so no index needs a check. The
/// few more keep two columns that lie side by side from sharing places in the cache.
pub(crate) type Column = [u64; (1 << 16) + 128];

/// Takes the next generation of each band.
pub(crate) trait BandOutput {
    /// Implementations must be `#[inline(always)]`, to inherit the CPU's features. A band may come twice.
    fn put<L: Lanes>(&mut self, row_above: u16, band: Band);
}

impl BandOutput for &mut Column {
    #[inline(always)]
    fn put<L: Lanes>(&mut self, row_above: u16, band: Band) {
        self[usize::from(row_above) + 1..][..4].copy_from_slice(&band.0);
    }
}

/// The four rows that start so many rows `after` the one given.
#[inline(always)]
pub(crate) fn rows_at(column: &Column, row: u16, after: usize) -> Band {
    bytemuck::pod_read_unaligned(bytemuck::must_cast_slice(
        &column[usize::from(row) + after..][..4],
    ))
}

/// Gives `output` the next generation of some bands of `column`, in which the first and last cell of each row
/// are spoiled.
pub(crate) struct StepBands<'a, Output> {
    pub(crate) program: &'a Program,
    /// Whether the column is at an odd generation.
    pub(crate) odd: bool,
    pub(crate) column: &'a Column,
    /// The row above each band. Their number must be a multiple of the lanes.
    pub(crate) bands: &'a [u16],
    pub(crate) output: Output,
}

impl<Output: BandOutput> Job for StepBands<'_, Output> {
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

impl<Output: BandOutput> StepBands<'_, Output> {
    #[inline(always)]
    fn by_counting<L: Lanes>(self, mut verdict: impl Verdict<L>) {
        let Self { column, bands, mut output, .. } = self;
        // Each operation needs the one before, so two vectors are taken at a time to keep the CPU busy.
        for bands in bands.chunks_exact(L::COUNT / 2) {
            let (first, second) = bands.split_at(L::COUNT / 4);
            let first_next: L = next_by_counting(column, first, &mut verdict);
            let second_next: L = next_by_counting(column, second, &mut verdict);
            for (bands, next) in [(first, first_next), (second, second_next)] {
                for (&row_above, &band) in bands.iter().zip(next.bands()) {
                    output.put::<L>(row_above, band);
                }
            }
        }
    }

    /// For a rule that does more than count. Each lane takes one band after another, between the rows above and
    /// below it.
    #[inline(always)]
    fn through_windows<L: Lanes>(self) {
        /// With six rows each, the most that fit in a window.
        const BANDS_PER_LANE: usize = 10;

        let Self { program, odd, column, bands, mut output } = self;
        let mut window = [[L::splat(0); 6]; BANDS_PER_LANE];
        for bands in bands.chunks(BANDS_PER_LANE * L::COUNT) {
            let window = &mut window[..bands.len() / L::COUNT];
            for (rows, bands) in window.iter_mut().zip(bands.chunks_exact(L::COUNT)) {
                let [above, a, b, c] = L::transpose(
                    four!(lane => L::from_bands(|group| rows_at(column, bands[4 * group + lane], 0))),
                );
                let [_, _, d, below] = L::transpose(
                    four!(lane => L::from_bands(|group| rows_at(column, bands[4 * group + lane], 2))),
                );
                *rows = [above, a, b, c, d, below];
            }
            program.advance(window.as_flattened_mut(), 1, odd);
            for (&[_, a, b, c, d, _], bands) in window.iter().zip(bands.chunks_exact(L::COUNT)) {
                let next = L::transpose([a, b, c, d]);
                for (lane, &row_above) in bands.iter().enumerate() {
                    output.put::<L>(row_above, next[lane % 4].bands()[lane / 4]);
                }
            }
        }
    }
}

/// `bands` has the row above a band for each four lanes.
#[inline(always)]
fn next_by_counting<L: Lanes>(column: &Column, bands: &[u16], verdict: &mut impl Verdict<L>) -> L {
    let rows @ [above, middle, below] =
        three!(row => L::from_bands(|group| rows_at(column, bands[group], row)));
    let Tally { odd, mixed } = L::tally(rows, [above.xor(middle), middle.xor(below)]);
    verdict.on(Sum { ones: tally_across(odd), twos: tally_across(odd.xor(mixed)) }, middle)
}

/// Counts each bit of `plane` with the two beside it.
#[inline(always)]
fn tally_across<L: Lanes>(plane: L) -> Tally<L> {
    let unlike_west = plane.xor(plane.east(1));
    L::tally([plane.west(1), plane, plane.east(1)], [unlike_west.west(1), unlike_west])
}
