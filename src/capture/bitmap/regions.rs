//! Counts a bitmap's regions by union-find over runs, without listing the runs.
//!
//! Here a run stops at the end of its word. Arithmetic on a word and the one above it sorts all of
//! its runs at once: those that touch nothing above get a new label, and the others copy the label
//! of the first run that they touch. Only further contacts, which are few, need a union.

use std::ops::Range;

use super::{Bitmap, ones};
use crate::base::{HashMap, Label, Result, UnionFind};
use crate::capture::mark::Connectivity;

/// The words across a strip. A row's labels take 33 times its cells, so no more are held at once.
const STRIP: usize = 256;

/// The labels that may pile up before those of finished regions are dropped.
const SPARE_LABELS: usize = 1 << 18;

/// A word, and the label of each of its runs, kept at the position of the run's highest bit.
#[derive(Clone, Copy)]
struct Labeled {
    word: u64,
    labels: [Label; 64],
}

impl Labeled {
    const EMPTY: Self = Self { word: 0, labels: [0; 64] };

    /// The label of the run that holds `bit`.
    #[inline]
    fn label(&mut self, bit: usize) -> &mut Label {
        let ends = self.word & !(self.word >> 1);
        &mut self.labels[(bit + (ends >> bit).trailing_zeros() as usize) % 64]
    }

    /// Takes on `word`, and joins its runs to those straight `above`.
    #[inline]
    fn follow(&mut self, word: u64, above: &mut Self, sets: &mut UnionFind) {
        self.word = word;
        let (starts, ends) = (word & !(word << 1), word & !(word >> 1));
        let contact = word & above.word;
        // A carry from the start of each run stops at its first contact, or falls off its end.
        let carried = (word & !contact).wrapping_add(starts);
        let (first_contacts, new_ends) = (carried & contact, ends & !contact & !carried);
        for end in ones(new_ends) {
            self.labels[end] = sets.add();
        }
        for (bit, end) in ones(first_contacts).zip(ones(ends & !new_ends)) {
            self.labels[end] = *above.label(bit);
        }
        for bit in ones(contact & !(contact << 1) & !first_contacts) {
            join(self.label(bit), *above.label(bit), sets);
        }
    }
}

#[inline]
fn join(label: &mut Label, other: Label, sets: &mut UnionFind) {
    *label = sets.join(*label, other);
}

/// Joins the runs of two rows that meet only at a corner, with the run of `west` to the west.
fn join_corners(west: &mut [Labeled], east: &mut [Labeled], sets: &mut UnionFind) {
    let next_cells = |row: &[Labeled], place: usize| {
        row[place].word >> 1 | row.get(place + 1).map_or(0, |next| next.word << 63)
    };
    for place in 0..west.len() {
        let corners = west[place].word & next_cells(east, place);
        for bit in ones(corners & !east[place].word & !next_cells(west, place)) {
            let other = *east[place + (bit + 1) / 64].label((bit + 1) % 64);
            join(west[place].label(bit), other, sets);
        }
    }
}

/// The labels of one column of cells, from the top.
type Column = Vec<Option<Label>>;

/// Counts regions a strip at a time, from west to east.
struct Counter {
    connectivity: Connectivity,
    sets: UnionFind,
    /// The regions that are whole, and no longer in `sets`.
    finished: u64,
    /// The last column of the strip before. The first strip has none.
    west: Column,
}

impl Counter {
    fn take_strip(&mut self, bitmap: &Bitmap, places: Range<usize>) -> Result<()> {
        let mut rows = vec![Labeled::EMPTY; 2 * places.len()];
        let (mut above, mut row) = rows.split_at_mut(places.len());
        let mut east = Column::new();
        for (y, words) in bitmap.words.chunks(bitmap.stride).enumerate() {
            if self.sets.member_count() > SPARE_LABELS + 4 * (self.west.len() + east.len()) {
                self.forget_finished(above, &mut east)?;
            }
            let last = self.take_row(&words[places.clone()], row, above)?;
            self.join_west(y, &mut row[0]);
            if places.end < bitmap.stride {
                east.push(last);
            }
            std::mem::swap(&mut above, &mut row);
        }
        self.west = east;
        Ok(())
    }

    /// Labels `words` in `row`, and returns the label of their last cell.
    #[inline]
    fn take_row(
        &mut self,
        words: &[u64],
        row: &mut [Labeled],
        above: &mut [Labeled],
    ) -> Result<Option<Label>> {
        let sets = &mut self.sets;
        sets.reserve(32 * words.len())?;
        let mut from_the_west = None;
        for ((labeled, above), &word) in row.iter_mut().zip(above.iter_mut()).zip(words) {
            labeled.follow(word, above, sets);
            if let Some(label) = from_the_west.filter(|_| word & 1 == 1) {
                join(labeled.label(0), label, sets);
            }
            from_the_west = (word >> 63 == 1).then_some(labeled.labels[63]);
        }
        if self.connectivity == Connectivity::Eight {
            join_corners(row, above, sets);
            join_corners(above, row, sets);
        }
        Ok(from_the_west)
    }

    /// Joins the first cell of row `y` to its neighbors in the strip before.
    #[inline]
    fn join_west(&mut self, y: usize, first: &mut Labeled) {
        if first.word & 1 == 1 {
            let reach = usize::from(self.connectivity == Connectivity::Eight);
            let neighbors = self.west.iter().take(y + reach + 1).skip(y.saturating_sub(reach));
            neighbors.flatten().for_each(|&label| join(first.label(0), label, &mut self.sets));
        }
    }

    /// Starts the labels afresh, with one for each region that may yet grow.
    #[cold]
    fn forget_finished(&mut self, above: &mut [Labeled], east: &mut Column) -> Result<()> {
        let in_row = above.iter_mut().flat_map(|Labeled { word, labels }| {
            let ends = *word & !(*word >> 1);
            (0..)
                .zip(labels)
                .filter_map(move |(bit, label)| (ends >> bit & 1 == 1).then_some(label))
        });
        let mut names: HashMap<Label, Label> = HashMap::default();
        for label in self.west.iter_mut().chain(east).flatten().chain(in_row) {
            let next = names.len() as Label;
            *label = *names.entry(self.sets.leader(*label)).or_insert(next);
        }
        self.finished += self.sets.count() - names.len() as u64;
        self.sets = UnionFind::apart(names.len())?;
        Ok(())
    }
}

impl Bitmap {
    /// The number of regions of O. It takes a few megabytes, whatever the shape of the box.
    pub(in crate::capture) fn count_regions(&self, connectivity: Connectivity) -> Result<u64> {
        let mut counter =
            Counter { connectivity, sets: UnionFind::default(), finished: 0, west: Column::new() };
        for start in (0..self.stride).step_by(STRIP) {
            counter.take_strip(self, start..self.stride.min(start + STRIP))?;
        }
        Ok(counter.finished + counter.sets.count())
    }
}
