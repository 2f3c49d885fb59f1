//! Computes an object's apgcode: its canonical name on Catagolue, the online census of soups.
//!
//! An apgcode such as `xq4_153` is a prefix for the kind of object, and then an encoding of one
//! phase. The phase is cut into strips five rows tall, and each column of a strip becomes one
//! character. A `z` starts the next strip, and `w`, `x` and `y` abbreviate runs of empty columns.
//!
//! Every phase is encoded in every orientation. The shortest encoding is used, and a tie goes to
//! the first in ASCII order.

use super::cell_list::{RuleSchedule, step};
use super::names::name_of;
use super::object::{Object, ObjectKind};
use crate::base::{Count, Meter, Point, Rect, Result};
pub(crate) use crate::rule::Isometry;
use crate::rule::TwoStateTable;

/// Encoding a phase for its apgcode counts as this many times the work of advancing the phase by
/// one generation.
pub(super) const ENCODING_COST_FACTOR: usize = 4;

/// The most characters in an encoding that Catagolue accepts.
const MAX_ENCODING_LENGTH: usize = 1280;

/// Catagolue encodes no phase whose bounding box, with a border of one cell, has more cells than
/// this.
const MAX_AREA: u128 = 40_000;

/// The largest population of any phase of an object that has a common name.
const MAX_NAMED_POPULATION: usize = 72;

/// The digits of base 36. The first 32 encode a column of a strip, with its top cell as the lowest
/// bit.
const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// The number of rows in a strip.
const STRIP_HEIGHT: u64 = 5;

/// The lowest bit of the column in a [cell key](ApgcodeEncoder::cell_keys).
const COLUMN_SHIFT: u32 = 3;

/// The lowest bit of the strip in a cell key.
const STRIP_SHIFT: u32 = 32;

/// The bits of a cell key that hold the row within the strip.
const ROW_MASK: u64 = (1 << COLUMN_SHIFT) - 1;

impl Isometry {
    /// Returns the rotations and reflections under which the rule is symmetric.
    pub(crate) fn symmetries_of(schedule: &RuleSchedule) -> Vec<Self> {
        if schedule.tables() == &[TwoStateTable::LIFE; 2] {
            // Life has all eight symmetries of the square, which come first in `Self::all`.
            return Self::all().take(8).collect();
        }
        let is_symmetry =
            |isometry: &Self| schedule.tables().iter().all(|table| isometry.preserves(table));
        Self::all().filter(is_symmetry).collect()
    }
}

/// Takes an object's phases one by one, and builds its apgcode from the best encoding.
pub(super) struct ApgcodeEncoder<'a> {
    /// The rule's transition table for each generation.
    schedule: &'a RuleSchedule,
    /// The orientations in which each phase is encoded.
    isometries: &'a [Isometry],
    /// The best encoding so far, or empty if there is none yet.
    best: Vec<u8>,
    /// Whether every phase so far has at most [`MAX_NAMED_POPULATION`] cells and steps as it would
    /// in Life, so that the object's common name in Life applies.
    acts_as_in_life: bool,
    /// A reused buffer for the encoding that is being built.
    encoding: Vec<u8>,
    /// A reused buffer with a key for each cell, which sorts in encoding order. The strip is in
    /// bits 32 and up, the column in bits 3 to 31, and the row within the strip in bits 0 to 2.
    cell_keys: Vec<u64>,
}

impl<'a> ApgcodeEncoder<'a> {
    pub(super) fn new(schedule: &'a RuleSchedule, isometries: &'a [Isometry]) -> Self {
        Self {
            schedule,
            isometries,
            best: Vec::new(),
            acts_as_in_life: true,
            encoding: Vec::new(),
            cell_keys: Vec::new(),
        }
    }

    /// Encodes `phase`, the object's cells at `time`, in each orientation, and keeps the best
    /// result. Skips a phase that is too large. If the rule alternates between two tables, as one
    /// with B0 (birth with no live neighbors) may, it also skips the phases in odd generations.
    pub(super) fn add_phase(
        &mut self,
        phase: &[Point],
        time: i64,
        meter: &mut Meter,
    ) -> Result<()> {
        let table = self.schedule.table(time);
        self.acts_as_in_life &= phase.len() <= MAX_NAMED_POPULATION
            && (table == &TwoStateTable::LIFE
                || step(table, phase, meter)? == step(&TwoStateTable::LIFE, phase, meter)?);
        let bounds = Rect::bounding_box_of(phase.iter().copied());
        let area_with_border = |rect: Rect| (rect.width() + 2) * (rect.height() + 2);
        let fits = bounds.is_some_and(|rect| area_with_border(rect) <= MAX_AREA);
        if !fits || self.schedule.takes_odd_step(time) {
            return Ok(());
        }
        for &isometry in self.isometries {
            let is_encoded = self.encode(phase.iter().map(|&cell| isometry.apply(cell)));
            let is_better = (self.encoding.len(), &self.encoding) < (self.best.len(), &self.best);
            if is_encoded && (self.best.is_empty() || is_better) {
                std::mem::swap(&mut self.best, &mut self.encoding);
            }
        }
        Ok(())
    }

    /// Encodes `cells` into `self.encoding`. Stops and returns false once the encoding is longer
    /// than the best so far, or than Catagolue accepts.
    fn encode(&mut self, cells: impl Iterator<Item = Point> + Clone) -> bool {
        let max_length = if self.best.is_empty() { MAX_ENCODING_LENGTH } else { self.best.len() };
        let top_left = |a: Point, b: Point| Point::new(a.x.min(b.x), a.y.min(b.y));
        let corner = cells.clone().fold(Point::new(i64::MAX, i64::MAX), top_left);
        self.cell_keys.clear();
        for cell in cells {
            let (x, y) = (cell.x.abs_diff(corner.x), cell.y.abs_diff(corner.y));
            let (strip, row) = (y / STRIP_HEIGHT, y % STRIP_HEIGHT);
            self.cell_keys.push(strip << STRIP_SHIFT | x << COLUMN_SHIFT | row);
        }
        self.cell_keys.sort_unstable();

        let encoding = &mut self.encoding;
        encoding.clear();
        // The position just after the last column that was encoded.
        let mut strip = 0;
        let mut x = 0;
        for column in self.cell_keys.chunk_by(|a, b| a >> COLUMN_SHIFT == b >> COLUMN_SHIFT) {
            let column_strip = column[0] >> STRIP_SHIFT;
            // The cast to `u32` drops the strip.
            let column_x = column[0] as u32 as usize >> COLUMN_SHIFT;
            if column_strip != strip {
                encoding.extend((strip..column_strip).map(|_| b'z'));
                strip = column_strip;
                x = 0;
            }
            encode_gap(column_x - x, encoding);
            let column_bits: usize = column.iter().map(|key| 1 << (key & ROW_MASK)).sum();
            encoding.push(DIGITS[column_bits]);
            x = column_x + 1;
            if encoding.len() > max_length {
                return false;
            }
        }
        true
    }

    /// Returns the object with its apgcode. If no phase was encoded, it gets an oversized (`ov_`)
    /// code.
    pub(super) fn finish(
        self,
        population: &Count,
        period: u64,
        displacement: (i64, i64),
    ) -> Object {
        let kind = match ObjectKind::of(period, displacement) {
            ObjectKind::StillLife => format!("s{population}"),
            ObjectKind::Oscillator => format!("p{period}"),
            ObjectKind::Spaceship => format!("q{period}"),
        };
        let apgcode = match String::from_utf8_lossy(&self.best) {
            encoding if encoding.is_empty() => format!("ov_{kind}"),
            encoding => format!("x{kind}_{encoding}"),
        };
        let name = name_of(&apgcode).filter(|_| self.acts_as_in_life);
        Object { apgcode, period, displacement, name }
    }
}

/// Appends the encoding of `columns` empty columns: `0`, `w` or `x` for one, two or three, and `y`
/// with a digit for 4 to 39.
fn encode_gap(mut columns: usize, encoding: &mut Vec<u8>) {
    while columns >= 4 {
        let run = columns.min(39);
        encoding.extend([b'y', DIGITS[run - 4]]);
        columns -= run;
    }
    encoding.extend(["", "0", "w", "x"][columns].bytes());
}
