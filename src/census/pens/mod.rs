//! Many small patterns side by side, each in a fixed square of its own.
//!
//! A soup is over too soon to repay an engine, and has too little awake to keep the kernel's loops long. So a few
//! are stepped together. A pen is nine tall strips, and a band is four rows of a strip. All the strips lie end to
//! end in one column, so a band's neighbors are at fixed distances, and one word says which of a strip's bands are
//! awake. A band sleeps while all around it is as it was a step before.
//!
//! A row of a strip is 64 bits. The middle ones are its own cells, and the margin at each end is a copy of the
//! nearest cells of the strip on that side. So a strip can be stepped without reading any other.

mod band_set;
mod outline;
mod step;
#[cfg(test)]
mod tests;

use std::ops::Range;

use band_set::BandSet;
pub(crate) use outline::Outline;
use outline::{Contents, Sizing};
use step::{Lists, Steps, copy_edge};

use crate::base::{Meter, Point, Rect, Result, Work, ones};
use crate::engine::instruction_set;
use crate::engine::kernel::{Column, Isa, Program};
use crate::engine::slab::Slab;
use crate::rule::Rule;

/// The generations in a step, the rows in a band, and the copied bits at each end of a row.
const MARGIN: usize = 4;
const STRIP_WIDTH: usize = 64 - 2 * MARGIN;
const STRIPS: usize = 9;

/// The bits of a row that are its strip's own.
pub(super) const CORE: u64 = (u64::MAX >> (2 * MARGIN)) << MARGIN;

/// A bit for each band of a strip, from the top. The first and the last band stay empty.
type Bands = u128;

/// The bands from one strip to the next. It is no power of two, lest they share places in the cache.
const PITCH: usize = Bands::BITS as usize + 2;

const ALL_STRIPS: usize = Pens::COUNT * STRIPS;

pub(crate) struct Pens {
    program: Program,
    isa: Isa,
    /// The present cells, and then each generation within the last step.
    columns: Slab<[Column; MARGIN]>,
    /// By strip: the bands that changed in the last step, or can see a change to their side.
    changed: BandSet,
    /// By strip: those that changed since it was last sized up, and what it held then.
    stale: BandSet,
    contents: Vec<Contents>,
    /// By strip: those that may have a cell, if only in a margin.
    used: Vec<Bands>,
    lists: Slab<Lists>,
}

impl Pens {
    /// A `u64` has a bit for each strip of so many, and their awake bands about fill the quickest cache.
    pub(crate) const COUNT: usize = 7;

    /// The generations in a leg. It is a whole number of steps.
    pub(crate) const LEG: u64 = 24;

    /// A pen's columns and rows are from minus this to one less than it.
    pub(crate) const HALF_SIDE: i64 = (STRIPS * STRIP_WIDTH / 2) as i64;

    /// How far from a pen's middle a cell may be at the start of a leg. It then cannot reach the rim.
    pub(crate) const ROOM: i64 = Self::HALF_SIDE - MARGIN as i64 - Self::LEG as i64 - 1;

    pub(crate) fn new(rule: &Rule, meter: &Meter<'_>) -> Result<Self> {
        meter.need_room_for((size_of::<[Column; MARGIN]>() + size_of::<Lists>()) as u64)?;
        Ok(Self {
            program: Program::compile(rule.require_two_states("a census")?.steps()),
            isa: instruction_set()?,
            columns: Slab::zeroed(1)?,
            changed: BandSet::EMPTY,
            stale: BandSet::EMPTY,
            contents: vec![Contents::default(); ALL_STRIPS],
            used: vec![0; ALL_STRIPS],
            lists: Slab::zeroed(1)?,
        })
    }

    /// Where a pen's cells must be, to be [set](Self::set) or to go on for another leg.
    pub(crate) fn room() -> Rect {
        Rect::from_corners((-Self::ROOM - 1, -Self::ROOM - 1), (Self::ROOM, Self::ROOM))
    }

    /// Makes `cells` alive or dead. Those to be made alive are in the [room](Self::room).
    pub(crate) fn set(&mut self, pen: usize, cells: &[Point], alive: bool) {
        let Some(bounds) = Rect::around(cells.iter().copied()) else { return };
        let column = &mut self.columns[0][0];
        for &Point { x, y } in cells {
            let (strip, bit) = column_of(pen, x);
            let row = &mut column[strip * PITCH * MARGIN + (y - line_of(0)) as usize];
            *row = *row & !(1 << bit) | u64::from(alive) << bit;
        }
        let bands = bands_of(bounds);
        let strips = strips_under(pen, bounds.grown(MARGIN as u64));
        for strip in strips.clone() {
            self.changed.add(strip, bands);
            self.stale.add(strip, bands);
        }
        for strip in strips.skip(1) {
            for band in span(bands) {
                let to_the_west = copy_edge(column, strip * PITCH + band, false);
                copy_edge(column, to_the_west, true);
            }
        }
    }

    /// Puts a square of 16 by 16 in the middle of an empty pen. It lies within one strip, clear of the margins.
    pub(crate) fn set_middle(&mut self, pen: usize, rows: [u16; 16]) {
        let (strip, bit) = column_of(pen, -8);
        let bands = bands_of(Rect::from_corners((-8, -8), (7, 7)));
        for (row, cells) in self.columns[0][0][rows_of(strip, bands)].iter_mut().zip(rows) {
            *row = u64::from(cells) << bit;
        }
        self.changed.add(strip, bands);
        self.stale.add(strip, bands);
    }

    pub(crate) fn clear(&mut self, pen: usize) {
        for strip in strips_of(pen) {
            let used = std::mem::take(&mut self.used[strip]) | self.stale.take(strip);
            if used != 0 {
                // Within a step, cells can come and go in the bands beside those that change.
                let rows = rows_of(strip, used >> 1 | used << 1);
                for column in &mut self.columns[0] {
                    column[rows.clone()].fill(0);
                }
                self.changed.take(strip);
                self.contents[strip] = Contents::default();
            }
        }
    }

    /// Advances every pen by a leg, from an even generation.
    pub(crate) fn advance(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        let Self { program, isa, columns, changed, stale, lists, .. } = self;
        let count = Self::LEG as usize / MARGIN;
        let columns = &mut columns[0];
        let bands =
            isa.run(Steps { count, program, columns, changed, stale, lists: &mut lists[0] });
        // A step of two bands costs about as much as a generation of a window.
        meter.spend((bands / 2 + Self::COUNT) as Work * program.work())
    }

    /// Whether, since the last leg, a pen's cells are known to repeat at every step.
    pub(crate) fn is_asleep(&self, pen: usize) -> bool {
        !self.changed.has_any_in(strips_of(pen))
    }

    /// Whether a cell within `rect` may have changed in the last step.
    pub(crate) fn has_changed_within(&self, pen: usize, rect: Rect) -> bool {
        strips_under(pen, rect).any(|strip| self.changed.of(strip) & bands_of(rect) != 0)
    }

    pub(crate) fn outline(&mut self, pen: usize) -> Outline {
        let strips = strips_of(pen);
        self.isa.run(Sizing {
            bands: &self.columns[0][0].as_chunks().0[strips.start * PITCH..],
            first_strip: strips.start,
            stale: &mut self.stale,
            used: &mut self.used[strips.clone()],
            contents: &mut self.contents[strips],
        })
    }

    /// Visits each strip that has a cell within `rect`, or may have. It is told where bit 0 of the first row is,
    /// and the rows from above those cells to below them. Their bits outside [`CORE`] belong to other strips.
    pub(crate) fn for_each_strip(
        &self,
        pen: usize,
        rect: Rect,
        mut visit: impl FnMut(Point, &[u64]),
    ) {
        for strip in strips_under(pen, rect) {
            let bands = (self.contents[strip].bands | self.stale.of(strip)) & bands_of(rect);
            if bands != 0 {
                let bands = bands >> 1 | bands << 1;
                let from_rim = (strip - strips_of(pen).start) * STRIP_WIDTH;
                let left = from_rim as i64 - Self::HALF_SIDE - MARGIN as i64;
                let corner = Point::new(left, line_of(span(bands).start));
                visit(corner, &self.columns[0][0][rows_of(strip, bands)]);
            }
        }
    }

    /// The cells within `rect`, in no order.
    pub(crate) fn cells(&self, pen: usize, rect: Rect) -> Vec<Point> {
        let mut cells = Vec::with_capacity(16);
        self.for_each_strip(pen, rect, |corner, rows| {
            let columns = rect.line_masks((corner.x.into(), 0)).0 & CORE;
            for (y, &row) in (corner.y..).zip(rows) {
                if row & columns != 0 && (rect.top()..=rect.bottom()).contains(&y) {
                    cells.extend(
                        ones(row & columns).map(|bit| Point::new(corner.x + i64::from(bit), y)),
                    );
                }
            }
        });
        cells
    }
}

/// The rows of the column from the first of a strip's `bands` to the last.
fn rows_of(strip: usize, bands: Bands) -> Range<usize> {
    let Range { start, end } = span(bands);
    (strip * PITCH + start) * MARGIN..(strip * PITCH + end) * MARGIN
}

fn strips_of(pen: usize) -> Range<usize> {
    let first = pen * STRIPS;
    first..first + STRIPS
}

fn strips_under(pen: usize, rect: Rect) -> Range<usize> {
    let [first, last] = [rect.left(), rect.right()]
        .map(|x| column_of(pen, x.clamp(-Pens::HALF_SIDE, Pens::HALF_SIDE - 1)).0);
    first..last + 1
}

/// The strip and the bit that hold a column.
fn column_of(pen: usize, x: i64) -> (usize, usize) {
    let from_rim = (x + Pens::HALF_SIDE) as usize;
    (strips_of(pen).start + from_rim / STRIP_WIDTH, from_rim % STRIP_WIDTH + MARGIN)
}

fn band_of(y: i64) -> usize {
    (y.div_euclid(MARGIN as i64) + i64::from(Bands::BITS / 2)) as usize
}

/// The first row of a band.
fn line_of(band: usize) -> i64 {
    (band as i64 - i64::from(Bands::BITS / 2)) * MARGIN as i64
}

fn bands_of(rect: Rect) -> Bands {
    (2 << band_of(rect.bottom())) - (1 << band_of(rect.top()))
}

/// From the first of some bands to the last.
#[inline(always)]
fn span(bands: Bands) -> Range<usize> {
    let end = (Bands::BITS - bands.leading_zeros()) as usize;
    end.min(bands.trailing_zeros() as usize)..end
}
