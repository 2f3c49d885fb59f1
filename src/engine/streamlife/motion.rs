//! What is proved about how a square moves, and when two layers therefore cannot touch.
//!
//! A square *has a heading* if, four generations on, all of it but a rim of four cells is its present
//! cells moved by that heading. That needs no cell from outside it. By induction it then goes on
//! moving so, within a rim that widens by a cell in each generation: and the longest jump asks for
//! no more than that. Its *lanes* are those that hold a cell in the first four generations, and so in
//! all of them.
//!
//! Take two layers with headings along one axis, whose lanes are too far apart for any 3x3 square to
//! hold cells of both. Each cell's next state then depends on one layer alone, so the future of both
//! is the union of their futures. This holds under every rule, since all leave empty space empty.

use std::hint::select_unpredictable;

use super::heading::{AXES, HEADINGS, lane};
use crate::base::ones;
use crate::engine::hashlife::store::{Record, RecordEntry};
use crate::pattern::tree::{EMPTY, NodeId};

/// A run of lanes, widened by the reach of a cell. The top two bits of each end are the axis, so that
/// runs sort by it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Run(u64);

impl Run {
    const AXIS_SHIFT: u32 = 30;

    fn new(first: u32, last: u32) -> Self {
        Self(u64::from(first) << 32 | u64::from(last))
    }

    fn first(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn last(self) -> u32 {
        self.0 as u32
    }

    fn axis(self) -> usize {
        (self.first() >> Self::AXIS_SHIFT) as usize
    }
}

/// A square's headings and its lanes along them, as they are gathered.
///
/// In its record, the first word is the headings that it lacks, and the rest are its runs in order. So
/// the empty square's record is all zeros.
pub(super) struct Motion {
    lacks: u8,
    /// The first `count` are in use. The parts of a square have up to 135, and a window up to 192.
    runs: [Run; 256],
    count: usize,
}

impl Default for Motion {
    fn default() -> Self {
        Self { lacks: 0, runs: [Run(0); 256], count: 0 }
    }
}

impl Motion {
    /// Above this, lanes do not fit in a run, and nothing is proved.
    pub(super) const HIGHEST_LEVEL: u32 = Run::AXIS_SHIFT - 2;

    /// Starts again, for a square that lacks these headings.
    pub(super) fn start(&mut self, lacks: u8) {
        self.lacks = lacks;
        self.count = 0;
    }

    pub(super) fn has_heading(&self) -> bool {
        self.lacks != u8::MAX
    }

    pub(super) fn travels_along(&self, axis: usize) -> bool {
        self.lacks >> (2 * axis) & 0b11 != 0b11
    }

    /// Adds lanes `first` to `last`.
    pub(super) fn add_run(&mut self, axis: usize, first: u32, last: u32) {
        let base = (axis as u32) << Run::AXIS_SHIFT;
        self.runs[self.count] = Run::new(base + first, base + last);
        self.count += 1;
    }

    /// Adds the lanes of the nine overlapping parts of a square, in reading order, whose corners are `step`
    /// apart. `notes` are the ids of their `records`.
    pub(super) fn add_parts(&mut self, notes: &[NodeId; 9], records: &[RecordEntry], step: u32) {
        // The parts overlap, so most runs come several times. This remembers the latest with each hash.
        let (mut seen, mut count) = ([0; 32], self.count);
        let has_cells = (0..9).map(|index| u64::from(notes[index] != EMPTY) << index).sum();
        for index in ones(has_cells) {
            let offsets: [u32; AXES] = std::array::from_fn(|axis| {
                lane(axis, index % 3 * step, index / 3 * step, 2 * step)
            });
            for run in runs(&records[notes[index as usize] as usize]) {
                let offset = offsets[run.axis()];
                let moved = Run(run.0 + Run::new(offset, offset).0);
                let seen = &mut seen[(moved.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59) as usize];
                let is_new = std::mem::replace(seen, moved.0) != moved.0;
                self.runs[count] = moved;
                count += usize::from(is_new & self.travels_along(run.axis()));
            }
        }
        self.count = count;
    }

    pub(super) fn finish(&mut self) -> Record {
        let (mut runs, mut record) = (&mut self.runs[..self.count], Record::default());
        runs.sort_unstable();
        // Filling in a gap only makes the proof shyer. The narrowest go first.
        let mut widest_filled = 1;
        runs = fill_gaps(runs, widest_filled);
        while runs.len() >= record.len() {
            widest_filled *= 2;
            runs = fill_gaps(runs, widest_filled);
        }
        record[0] = self.lacks.into();
        record[1..].iter_mut().zip(runs).for_each(|(word, run)| *word = run.0);
        record
    }

    /// The headings that a square lacks, a bit each.
    #[inline]
    pub(super) fn lacked_by(square: &RecordEntry) -> u8 {
        square.word(0) as u8
    }

    /// The number of one of a square's headings, if it has any. All give it the same future.
    pub(super) fn heading_of(square: &RecordEntry) -> Option<usize> {
        Some(Self::lacked_by(square).trailing_ones() as usize).filter(|&it| it < HEADINGS.len())
    }

    /// Whether a square has no heading of the first layer.
    #[inline]
    pub(super) fn belongs_in_second_layer(square: &RecordEntry) -> bool {
        Self::lacked_by(square) & 0b0101_0101 == 0b0101_0101
    }

    /// Whether each square has a heading that belongs in its layer, and they are proved to stay apart.
    #[inline]
    pub(super) fn cannot_touch(first: &RecordEntry, second: &RecordEntry) -> bool {
        let shared = !(Self::lacked_by(first) | Self::lacked_by(second) >> 1);
        (0..AXES).any(|axis| shared >> (2 * axis) & 1 == 1 && !overlap(first, second, axis))
    }
}

/// Joins the sorted runs that are at most `widest` apart, and returns those that are left.
#[inline]
fn fill_gaps(runs: &mut [Run], widest: u32) -> &mut [Run] {
    let Some(&(mut run)) = runs.first() else { return runs };
    let mut place = 0;
    for index in 1..runs.len() {
        let next = runs[index];
        let joins = (next.axis() == run.axis()) & (next.first() <= run.last() + widest);
        run = select_unpredictable(joins, Run::new(run.first(), run.last().max(next.last())), next);
        place += usize::from(!joins);
        runs[place] = run;
    }
    &mut runs[..=place]
}

#[inline]
fn runs(square: &RecordEntry) -> impl Iterator<Item = Run> {
    // A run is never zero, since it has been widened.
    (1..size_of::<Record>() / 8).map(|index| Run(square.word(index))).take_while(|run| run.0 != 0)
}

fn overlap(first: &RecordEntry, second: &RecordEntry, axis: usize) -> bool {
    let mut others = runs(second).peekable();
    runs(first).filter(|run| run.axis() == axis).any(|run| {
        while others.next_if(|other| other.last() < run.first()).is_some() {}
        others.peek().is_some_and(|other| other.first() <= run.last())
    })
}
