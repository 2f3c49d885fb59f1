//! Where a pen's cells are, to the nearest block of 4x4.

use super::band_set::BandSet;
use super::{Bands, CORE, MARGIN, PITCH, STRIP_WIDTH, STRIPS, line_of, span};
use crate::base::Rect;
use crate::engine::kernel::{Job, Lanes, four};

/// A strip is counted in sections of so many bands, and only the sections that changed are counted again.
const SECTION: usize = 4;
const SECTIONS: usize = Bands::BITS as usize / SECTION;

/// What one strip holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    pub(super) bands: Bands,
    /// As an outline has them.
    columns: Bands,
    population: u32,
    section_populations: [u16; SECTIONS],
    /// A bit for each column of blocks that has a cell.
    section_columns: [u16; SECTIONS],
}

impl Contents {
    /// Counts again the sections of `strip` that have a `stale` band.
    #[inline(always)]
    fn update(&mut self, strip: &[[u64; MARGIN]], mut stale: Bands) {
        let sections: &[[_; SECTION]] = &strip.as_chunks().0[..SECTIONS];
        while stale != 0 {
            let section = stale.trailing_zeros() as usize / SECTION % SECTIONS;
            let others = !(((1 << SECTION) - 1) << (SECTION * section));
            stale &= others;

            let mut population = 0;
            let mut columns = 0;
            let mut bands = 0u8;
            for (index, rows) in sections[section].iter().enumerate() {
                let [a, b, c, d] = four!(row => rows[row] & CORE);
                population += a.count_ones() + b.count_ones() + c.count_ones() + d.count_ones();
                columns |= a | b | c | d;
                bands |= u8::from(a | b | c | d != 0) << index;
            }
            self.bands = self.bands & others | Bands::from(bands) << (SECTION * section);
            self.population -= u32::from(self.section_populations[section]);
            self.population += population;
            self.section_populations[section] = population as u16;
            self.section_columns[section] = blocks_of(columns >> MARGIN);
        }
    }
}

/// A pen's population, and the columns and the rows of blocks that have a cell.
pub(crate) struct Outline {
    pub(crate) population: u64,
    lines: [Bands; 2],
}

impl Outline {
    /// The empty lines of blocks that part a fringe from the rest. A glider that is so far out is safe for a leg.
    const GAP: u32 = 5;

    pub(crate) fn bounds(&self) -> Option<Rect> {
        (self.population > 0).then(|| rect_of(self.lines))
    }

    /// For each side that has one, the box of the cells that are beyond a wide gap, and far from the middle.
    pub(crate) fn fringes(&self) -> impl Iterator<Item = Rect> + use<> {
        let lines = self.lines;
        let (low, high) = (
            Bands::MAX >> (Bands::BITS / 2 + Self::GAP),
            Bands::MAX << (Bands::BITS / 2 + Self::GAP),
        );
        let with_a_gap = move |axis: usize| {
            let own = lines[axis];
            // Each line also stands for the lines after it, up to one less than a gap.
            let smeared = [1, 2, Self::GAP - 4].iter().fold(own, |all, by| all | all << by);
            // The first line of each group.
            let starts = smeared & !(smeared << 1);
            let later = starts & starts.wrapping_sub(1);
            let last = 1 << later.checked_ilog2()?;
            let (first_group, last_group) = (own & (later ^ (later - 1)) >> 1, own & !(last - 1));
            let outer = [(first_group, low), (last_group, high)].into_iter();
            Some(outer.filter(|(group, far)| group & !far == 0).map(move |(group, _)| {
                rect_of(if axis == 0 { [group, lines[1]] } else { [lines[0], group] })
            }))
        };
        (0..2).filter_map(with_a_gap).flatten()
    }
}

fn rect_of(lines: [Bands; 2]) -> Rect {
    let [columns, rows] = lines.map(span);
    let bottom_right = (line_of(columns.end) - 1, line_of(rows.end) - 1);
    Rect::from_corners((line_of(columns.start), line_of(rows.start)), bottom_right)
}

/// Brings what is known of one pen's strips up to date. A job for the sake of the CPU's counting.
pub(super) struct Sizing<'a> {
    pub(super) bands: &'a [[u64; MARGIN]],
    /// The pen's first strip in `stale`. The other lists start there.
    pub(super) first_strip: usize,
    pub(super) stale: &'a mut BandSet,
    pub(super) used: &'a mut [Bands],
    pub(super) contents: &'a mut [Contents],
}

impl Job for Sizing<'_> {
    type Output = Outline;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Outline {
        let Self { bands, first_strip, stale, used, contents } = self;
        let mut strips = (0..STRIPS)
            .fold(0, |all, strip| all | u64::from(stale.of(first_strip + strip) != 0) << strip);
        while strips != 0 {
            let strip = strips.trailing_zeros() as usize;
            strips &= strips - 1;
            let stale = stale.take(first_strip + strip);
            used[strip] |= stale;
            let contents = &mut contents[strip];
            contents.update(&bands[strip * PITCH..], stale);
            let columns = contents.section_columns.iter().fold(0, |all, columns| all | columns);
            contents.columns = Bands::from(columns) << (1 + strip * STRIP_WIDTH / MARGIN);
        }
        contents.iter().fold(Outline { population: 0, lines: [0; 2] }, |all, strip| Outline {
            population: all.population + u64::from(strip.population),
            lines: [all.lines[0] | strip.columns, all.lines[1] | strip.bands],
        })
    }
}

/// A bit for each four bits that have one set.
#[inline(always)]
fn blocks_of(columns: u64) -> u16 {
    let bits = (columns | columns >> 1 | columns >> 2 | columns >> 3) & 0x1111_1111_1111_1111;
    let bits = (bits | bits >> 3) & 0x0303_0303_0303_0303;
    let bits = (bits | bits >> 6) & 0x000f_000f_000f_000f;
    let bits = (bits | bits >> 12) & 0x0000_00ff_0000_00ff;
    (bits | bits >> 24) as u16
}
