//! Computes a board's outline: its population, and where its live cells are, to the nearest 4x4
//! block.
//!
//! A census worker uses the outline to see whether a soup (a random starting pattern) still fits on
//! its board, and to find ships that are leaving. The parent module defines boards, strips, bands
//! and rounds. A row of blocks is as tall as a band, so a [`BandMask`] serves as a mask of the rows
//! of blocks, and likewise of the columns.

use super::band_set::BandSet;
use super::{
    BAND_ROWS, BandMask, MARGIN, OWN_BITS, STRIP_PITCH, STRIP_WIDTH, STRIPS_PER_BOARD, block_start,
    span,
};
use crate::base::Rect;
use crate::engine::kernel::{KernelJob, Lanes, four};

/// A strip is counted in *sections* of this many bands, and only the sections that changed are
/// counted again.
const SECTION_BANDS: usize = 4;
const SECTIONS_PER_STRIP: usize = BandMask::BITS as usize / SECTION_BANDS;

/// The population and the extent of the live cells of one strip.
#[derive(Clone, Copy, Default)]
pub(super) struct StripSummary {
    /// The bands that have a live cell.
    pub(super) bands: BandMask,
    /// The columns of blocks that have a live cell, numbered across the whole board.
    columns: BandMask,
    population: u32,
    section_populations: [u16; SECTIONS_PER_STRIP],
    /// For each section, the columns of blocks that have a live cell, numbered within the strip.
    section_columns: [u16; SECTIONS_PER_STRIP],
}

impl StripSummary {
    /// Recounts each section of `strip` that has a band in `stale`, the bands that have changed
    /// since the last update. The caller updates `self.columns`.
    #[inline(always)]
    fn update(&mut self, strip: &[[u64; BAND_ROWS]], mut stale: BandMask) {
        let (sections, _) = strip.as_chunks::<SECTION_BANDS>();
        let sections = &sections[..SECTIONS_PER_STRIP];
        while stale != 0 {
            // The `%` changes nothing, but lets the compiler omit bounds checks.
            let section = stale.trailing_zeros() as usize / SECTION_BANDS % SECTIONS_PER_STRIP;
            let outside_section = !(((1 << SECTION_BANDS) - 1) << (SECTION_BANDS * section));
            stale &= outside_section;

            let mut population = 0;
            let mut columns = 0;
            let mut bands = 0u8;
            for (index, rows) in sections[section].iter().enumerate() {
                // `OWN_BITS` drops each row's margins, which are copies of cells of the neighboring
                // strips.
                let [a, b, c, d] = four!(row => rows[row] & OWN_BITS);
                population += a.count_ones() + b.count_ones() + c.count_ones() + d.count_ones();
                columns |= a | b | c | d;
                bands |= u8::from(a | b | c | d != 0) << index;
            }
            self.bands =
                self.bands & outside_section | BandMask::from(bands) << (SECTION_BANDS * section);
            self.population -= u32::from(self.section_populations[section]);
            self.population += population;
            self.section_populations[section] = population as u16;
            self.section_columns[section] = occupied_blocks(columns >> MARGIN);
        }
    }
}

/// The population of a board, and where its live cells are.
pub(crate) struct Outline {
    pub(crate) population: u64,
    /// The columns of blocks (index 0) and the rows of blocks (index 1) that have a live cell.
    occupied: [BandMask; 2],
}

impl Outline {
    /// The number of empty rows or columns of blocks that separate an outlying group from the rest.
    /// With a lead this large, a glider cannot be caught within one round. It is also the least
    /// distance of an outlying group from the board's center.
    const MIN_GAP_BLOCKS: u32 = 5;

    /// Returns the bounding box of the live cells, rounded outward to whole blocks, or `None` if
    /// the board is empty.
    pub(crate) fn bounds(&self) -> Option<Rect> {
        (self.population > 0).then(|| rect_of(self.occupied))
    }

    /// Returns a box around each *outlying group*: the outermost cells on one side of the soup, if
    /// a wide gap separates them from the rest and they are far from the board's center. There are
    /// at most four, one for each side. A box on the left or right is as tall as the whole soup,
    /// and a box at the top or bottom is as wide as the whole soup.
    pub(crate) fn outlying_groups(&self) -> impl Iterator<Item = Rect> + use<> {
        // In this function, a line is a row or a column of blocks.
        let occupied = self.occupied;
        let far_before_center = BandMask::MAX >> (BandMask::BITS / 2 + Self::MIN_GAP_BLOCKS);
        let far_after_center = BandMask::MAX << (BandMask::BITS / 2 + Self::MIN_GAP_BLOCKS);
        let groups_on_axis = move |axis: usize| {
            let lines = occupied[axis];
            // Copy each occupied line into the next `MIN_GAP_BLOCKS - 1` lines, which closes every
            // gap of that many lines or fewer. The shifts add up to that number.
            let shifts = [1, 2, Self::MIN_GAP_BLOCKS - 4];
            let smeared = shifts.iter().fold(lines, |all, shift| all | all << shift);
            // `starts` has the first line of each group. `later_starts` leaves out the first group.
            let starts = smeared & !(smeared << 1);
            let later_starts = starts & starts.wrapping_sub(1);
            // With fewer than two groups, nothing is outlying.
            let last_start = 1 << later_starts.checked_ilog2()?;
            // The bits below the lowest bit of `later_starts`.
            let before_second_start = (later_starts ^ (later_starts - 1)) >> 1;
            let first_group = lines & before_second_start;
            let last_group = lines & !(last_start - 1);
            let outer = [(first_group, far_before_center), (last_group, far_after_center)];
            // Keep a group only if all of its lines are far from the center.
            Some(outer.into_iter().filter(|(group, far)| group & !far == 0).map(
                move |(group, _)| {
                    rect_of(if axis == 0 { [group, occupied[1]] } else { [occupied[0], group] })
                },
            ))
        };
        (0..2).filter_map(groups_on_axis).flatten()
    }
}

/// Returns the bounding box, in cells, of a mask of block columns and a mask of block rows.
fn rect_of(occupied: [BandMask; 2]) -> Rect {
    let [columns, rows] = occupied.map(span);
    let bottom_right = (block_start(columns.end) - 1, block_start(rows.end) - 1);
    Rect::from_corners((block_start(columns.start), block_start(rows.start)), bottom_right)
}

/// Updates the summaries of one board's strips, and combines them into an [`Outline`]. It is a
/// [`KernelJob`] only so that it is compiled with the CPU's bit-counting instructions.
pub(super) struct OutlineJob<'a> {
    /// The current cells, starting at the board's first strip.
    pub(super) bands: &'a [[u64; BAND_ROWS]],
    /// The index of the board's first strip in `stale`. The slices in this struct start at that
    /// strip.
    pub(super) first_strip: usize,
    /// The bands that have changed since their strip's summary was updated. The job moves this
    /// board's bands from here to `used`.
    pub(super) stale: &'a mut BandSet,
    /// For each strip, the bands that may have a live cell.
    pub(super) used: &'a mut [BandMask],
    pub(super) summaries: &'a mut [StripSummary],
}

impl KernelJob for OutlineJob<'_> {
    type Output = Outline;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Outline {
        let Self { bands, first_strip, stale, used, summaries } = self;
        // A mask with a bit for each strip that has a stale band.
        let mut stale_strips = (0..STRIPS_PER_BOARD)
            .fold(0, |all, strip| all | u64::from(stale.of(first_strip + strip) != 0) << strip);
        while stale_strips != 0 {
            let strip = stale_strips.trailing_zeros() as usize;
            stale_strips &= stale_strips - 1;
            let stale_bands = stale.take(first_strip + strip);
            used[strip] |= stale_bands;
            let summary = &mut summaries[strip];
            summary.update(&bands[strip * STRIP_PITCH..], stale_bands);
            let columns = summary.section_columns.iter().fold(0, |all, columns| all | columns);
            // Column 0 of blocks lies outside the board, as band 0 does.
            let first_column = 1 + strip * STRIP_WIDTH / BAND_ROWS;
            summary.columns = BandMask::from(columns) << first_column;
        }
        summaries.iter().fold(Outline { population: 0, occupied: [0; 2] }, |all, strip| Outline {
            population: all.population + u64::from(strip.population),
            occupied: [all.occupied[0] | strip.columns, all.occupied[1] | strip.bands],
        })
    }
}

/// Compresses a mask of cell columns to a mask of block columns: bit `n` of the result is set if
/// any of bits `4 * n` to `4 * n + 3` is.
#[inline(always)]
fn occupied_blocks(columns: u64) -> u16 {
    // Reduce each block to its lowest bit. Then gather those bits into groups of 2, 4, 8 and 16.
    let bits = (columns | columns >> 1 | columns >> 2 | columns >> 3) & 0x1111_1111_1111_1111;
    let bits = (bits | bits >> 3) & 0x0303_0303_0303_0303;
    let bits = (bits | bits >> 6) & 0x000f_000f_000f_000f;
    let bits = (bits | bits >> 12) & 0x0000_00ff_0000_00ff;
    (bits | bits >> 24) as u16
}
