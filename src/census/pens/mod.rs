//! Many small patterns side by side, each in a fixed square of its own.
//!
//! One soup has too little awake to fill the kernel's lanes, and is over too soon to repay an engine.
//! A pen is nine tall strips, so a band's neighbors lie at fixed distances, and one word says which of
//! a strip's bands are awake. A band sleeps while all around it is as it was two steps before.

mod outline;
mod step;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use outline::Outline;
use outline::{Contents, Sizing};
use step::{Runs, Step};

use crate::base::{Meter, Point, Rect, Result, Work, ones};
use crate::engine::instruction_set;
use crate::engine::kernel::{Band, Isa, Program};
use crate::engine::slab::Slab;
use crate::rule::Rule;

/// The generations in a step, the rows in a band, and the spare bits at each end of a row.
const MARGIN: usize = 4;
const STRIP_WIDTH: usize = 64 - 2 * MARGIN;
const STRIPS: usize = 9;

/// A bit for each band of a strip, from the top. The first and the last band stay empty.
type Bands = u128;

/// The bands from one strip to the next. It is no power of two, lest they share places in the cache.
const PITCH: usize = Bands::BITS as usize + 2;

/// With the empty ones that lie before, between and after the pens.
const ALL_STRIPS: usize = Pens::COUNT * (STRIPS + 1) + 1;

/// The bands of one phase, and a few that are never used but let every window be of one size.
const PHASE: usize = ALL_STRIPS * PITCH + 32;

/// The cost of one run of bands, in windows of the kernel.
const RUN_WORK: Work = 4;

pub(crate) struct Pens {
    program: Program,
    isa: Isa,
    /// The present phase, and then the one a step before.
    bands: Slab<Band>,
    /// By strip: the bands that changed in the last step, or can see a change to their side.
    changed: Vec<Bands>,
    /// By strip: those that changed since it was last sized up, and what it held then.
    stale: Vec<Bands>,
    contents: Vec<Contents>,
    /// By strip: those that may have a cell in either phase.
    used: Vec<Bands>,
    /// Strips and their bands that were edited since the last leg.
    edits: Vec<(usize, Bands)>,
    runs: Runs,
}

impl Pens {
    pub(crate) const COUNT: usize = 32;

    /// The generations in a leg. It is an even number of steps.
    pub(crate) const LEG: u64 = 24;

    /// A pen's columns and rows are from minus this to one less than it.
    pub(crate) const HALF_SIDE: i64 = (STRIPS * STRIP_WIDTH / 2) as i64;

    /// How far from a pen's middle a cell may be at the start of a leg. It then cannot reach the rim.
    const ROOM: i64 = Self::HALF_SIDE - MARGIN as i64 - Self::LEG as i64 - 1;

    pub(crate) fn new(rule: &Rule, meter: &Meter<'_>) -> Result<Self> {
        meter.need_room_for((2 * PHASE * size_of::<Band>()) as u64)?;
        Ok(Self {
            program: Program::compile(rule.require_two_states("a census")?.steps()),
            isa: instruction_set()?,
            bands: Slab::zeroed(2 * PHASE)?,
            changed: vec![0; ALL_STRIPS],
            stale: vec![0; ALL_STRIPS],
            contents: vec![Contents::default(); ALL_STRIPS],
            used: vec![0; ALL_STRIPS],
            edits: Vec::new(),
            runs: Runs::default(),
        })
    }

    /// Where a pen's cells must be, to be [set](Self::set) or to go on for another leg.
    pub(crate) fn room() -> Rect {
        Rect::from_corners((-Self::ROOM - 1, -Self::ROOM - 1), (Self::ROOM, Self::ROOM))
    }

    /// Makes `cells` alive or dead. Those to be made alive are in the [room](Self::room).
    pub(crate) fn set(&mut self, pen: usize, cells: &[Point], alive: bool) {
        let Some(bounds) = Rect::around(cells.iter().copied()) else { return };
        for &Point { x, y } in cells {
            let (strip, bit) = column_of(pen, x);
            let row =
                &mut self.bands[strip * PITCH + band_of(y)].0[y.rem_euclid(MARGIN as i64) as usize];
            *row = *row & !(1 << bit) | u64::from(alive) << bit;
        }
        let (seen, bands) = (bounds.grown(MARGIN as u64), bands_of(bounds));
        for strip in strips_under(pen, seen) {
            self.edits.push((strip, bands));
            self.stale[strip] |= bands;
        }
    }

    pub(crate) fn clear(&mut self, pen: usize) {
        for strip in strips_of(pen) {
            let used =
                std::mem::take(&mut self.used[strip]) | std::mem::take(&mut self.stale[strip]);
            let Range { start, end } = span(used);
            for phase in [0, PHASE] {
                self.bands[phase + strip * PITCH..][start..end].fill(Band::default());
            }
            (self.changed[strip], self.contents[strip]) = (0, Contents::default());
        }
    }

    /// Advances every pen by a leg, from an even generation.
    pub(crate) fn advance(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        let (mut now, mut next) = self.bands.split_at_mut(PHASE);
        let mut runs = 0;
        for step in 0..Self::LEG as usize / MARGIN {
            // Edited cells are no successor of the phase before, and must be written over too.
            for &(strip, bands) in if step < 2 { &self.edits[..] } else { &[] } {
                self.changed[strip] |= bands;
            }
            let Self { program, changed, stale, .. } = self;
            runs += self.isa.run(Step { program, now, next, changed, stale, runs: &mut self.runs });
            std::mem::swap(&mut now, &mut next);
        }
        self.edits.clear();
        self.stale.iter_mut().zip(&self.changed).for_each(|(stale, changed)| *stale |= changed);
        meter.spend((runs + Self::COUNT) as Work * RUN_WORK * self.program.work())
    }

    /// Whether, since the last leg, a pen's cells are known to repeat every two steps.
    pub(crate) fn is_asleep(&self, pen: usize) -> bool {
        self.changed[strips_of(pen)].iter().fold(0, |all, bands| all | bands) == 0
    }

    pub(crate) fn outline(&mut self, pen: usize) -> Outline {
        let strips = strips_of(pen);
        self.isa.run(Sizing {
            bands: &self.bands[strips.start * PITCH..],
            stale: &mut self.stale[strips.clone()],
            used: &mut self.used[strips.clone()],
            contents: &mut self.contents[strips],
        })
    }

    /// Visits, in no order, stretches of up to 56 cells that hold all those within `rect`. It is told the
    /// column of bit 0, the row and the cells.
    pub(crate) fn for_each_row(
        &self,
        pen: usize,
        rect: Rect,
        mut visit: impl FnMut(i64, i64, u64),
    ) {
        for strip in strips_under(pen, rect) {
            let left = ((strip - strips_of(pen).start) * STRIP_WIDTH) as i64 - Self::HALF_SIDE;
            let (columns, rows) = (rect.line_masks((left.into(), 0)).0, rect.top()..=rect.bottom());
            let mut bands = (self.contents[strip].bands | self.stale[strip]) & bands_of(rect);
            while bands != 0 {
                let band = bands.trailing_zeros() as usize;
                bands &= bands - 1;
                for (y, row) in (line_of(band)..).zip(self.bands[strip * PITCH + band].0) {
                    if row >> MARGIN & columns != 0 && rows.contains(&y) {
                        visit(left, y, row >> MARGIN & columns);
                    }
                }
            }
        }
    }

    /// The cells within `rect`, in no order.
    pub(crate) fn cells(&self, pen: usize, rect: Rect) -> Vec<Point> {
        let mut cells = Vec::with_capacity(16);
        self.for_each_row(pen, rect, |left, y, row| {
            cells.extend(ones(row).map(|bit| Point::new(left + i64::from(bit), y)));
        });
        cells
    }
}

fn strips_of(pen: usize) -> Range<usize> {
    let first = pen * (STRIPS + 1) + 1;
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
