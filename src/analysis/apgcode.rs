//! Catagolue's canonical name for an object.
//!
//! A phase is cut into strips five rows tall, and each column of a strip becomes a character. Of
//! the spellings of all phases in all orientations, the shortest wins, and then the first in order.

use super::cell_list::{RuleSchedule, step};
use super::names::name_of;
use super::object::{Object, ObjectKind};
use crate::base::{Count, Meter, Point, Rect, Result};
pub(crate) use crate::rule::Isometry;
use crate::rule::RuleTable;

/// The longest spelling that Catagolue takes.
const LONGEST: usize = 1280;

/// Catagolue spells no phase whose box, with a border of one cell, is larger than this.
const LARGEST_AREA: u128 = 40_000;

/// No object with a common name has a phase with more cells.
const LARGEST_NAMED: usize = 72;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

impl Isometry {
    /// Those that the rule treats alike.
    pub(crate) fn of(schedule: &RuleSchedule) -> Vec<Self> {
        if schedule.tables() == &[RuleTable::LIFE; 2] {
            return Self::all().take(8).collect();
        }
        let is_kept = |turn: &Self| schedule.tables().iter().all(|table| turn.preserves(table));
        Self::all().filter(is_kept).collect()
    }
}

/// Looks at an object's phases one by one, and keeps the best spelling.
pub(super) struct Speller<'a> {
    schedule: &'a RuleSchedule,
    isometries: &'a [Isometry],
    best: Vec<u8>,
    acts_as_in_life: bool,
    spelling: Vec<u8>,
    /// Each cell's strip, column and row, packed so that they sort in the order they are spelled.
    places: Vec<u64>,
}

impl<'a> Speller<'a> {
    pub(super) fn new(schedule: &'a RuleSchedule, isometries: &'a [Isometry]) -> Self {
        let (best, spelling, places) = Default::default();
        Self { schedule, isometries, best, acts_as_in_life: true, spelling, places }
    }

    /// Takes in the phase that the object has at `time`.
    pub(super) fn look_at(&mut self, phase: &[Point], time: i64, meter: &mut Meter) -> Result<()> {
        let table = self.schedule.table(time);
        self.acts_as_in_life &= phase.len() <= LARGEST_NAMED
            && (table == &RuleTable::LIFE
                || step(table, phase, meter)? == step(&RuleTable::LIFE, phase, meter)?);
        let bounds = Rect::around(phase.iter().copied());
        let fits = bounds.is_some_and(|it| (it.width() + 2) * (it.height() + 2) <= LARGEST_AREA);
        if !fits || self.schedule.takes_odd_step(time) {
            return Ok(());
        }
        for &isometry in self.isometries {
            let is_spelled = self.spell(phase.iter().map(|&cell| isometry.apply(cell)));
            let is_better = (self.spelling.len(), &self.spelling) < (self.best.len(), &self.best);
            if is_spelled && (self.best.is_empty() || is_better) {
                std::mem::swap(&mut self.best, &mut self.spelling);
            }
        }
        Ok(())
    }

    /// Gives up, and says so, once the spelling is too long to win.
    fn spell(&mut self, cells: impl Iterator<Item = Point> + Clone) -> bool {
        let longest = if self.best.is_empty() { LONGEST } else { self.best.len() };
        let corner =
            |corner: Point, cell: Point| Point::new(corner.x.min(cell.x), corner.y.min(cell.y));
        let corner = cells.clone().fold(Point::new(i64::MAX, i64::MAX), corner);
        self.places.clear();
        for cell in cells {
            let (x, y) = (cell.x.abs_diff(corner.x), cell.y.abs_diff(corner.y));
            self.places.push((y / 5) << 32 | x << 3 | (y % 5));
        }
        self.places.sort_unstable();

        let spelling = &mut self.spelling;
        spelling.clear();
        let (mut strip, mut x) = (0, 0);
        for column in self.places.chunk_by(|a, b| a >> 3 == b >> 3) {
            let (its_strip, its_x) = (column[0] >> 32, column[0] as u32 as usize >> 3);
            if its_strip != strip {
                spelling.extend((strip..its_strip).map(|_| b'z'));
                (strip, x) = (its_strip, 0);
            }
            spell_gap(its_x - x, spelling);
            spelling.push(DIGITS[column.iter().map(|place| 1 << (place & 7)).sum::<usize>()]);
            x = its_x + 1;
            if spelling.len() > longest {
                return false;
            }
        }
        true
    }

    /// The object. It is oversized if no phase was spelled.
    pub(super) fn finish(
        self,
        population: &Count,
        period: u64,
        displacement: (i64, i64),
    ) -> Object {
        let size = match ObjectKind::of(period, displacement) {
            ObjectKind::StillLife => format!("s{population}"),
            ObjectKind::Oscillator => format!("p{period}"),
            ObjectKind::Spaceship => format!("q{period}"),
        };
        let apgcode = match String::from_utf8_lossy(&self.best) {
            spelling if spelling.is_empty() => format!("ov_{size}"),
            spelling => format!("x{size}_{spelling}"),
        };
        let name = name_of(&apgcode).filter(|_| self.acts_as_in_life);
        Object { apgcode, period, displacement, name }
    }
}

fn spell_gap(mut columns: usize, spelling: &mut Vec<u8>) {
    while columns >= 4 {
        let run = columns.min(4 + 35);
        spelling.extend([b'y', DIGITS[run - 4]]);
        columns -= run;
    }
    spelling.extend(["", "0", "w", "x"][columns].bytes());
}
