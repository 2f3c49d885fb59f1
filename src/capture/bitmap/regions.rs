//! Counts the connected regions of O (open ground) in a bitmap, without listing them. An O is a set
//! bit, and an X (a wall) is a clear bit.
//!
//! This is connected-component labeling with a union-find. Each *run*, which here is a stretch of
//! set bits within one 64-bit word, gets a label, and the labels of runs that touch are joined. A
//! *contact* is a cell whose neighbor above is also O.
//!
//! Bit arithmetic on a word and the word above it classifies all the runs at once. A run with no
//! contact gets a new label, and any other run copies the label at its first contact. Only the
//! further contacts, which are rare, need a union.
//!
//! To bound memory, a wide bitmap is processed in vertical *strips*, and the labels of finished
//! regions are dropped from time to time.

use std::ops::Range;

use super::{Bitmap, set_bit_positions};
use crate::base::{HashMap, Label, Result, UnionFind};
use crate::capture::mark::Connectivity;

/// The width of a strip, in words. A word with its labels takes 33 times the memory of the word
/// alone, so a very wide row is not labeled all at once.
const STRIP_WORDS: usize = 256;

/// The number of labels that may accumulate before those of finished regions are dropped.
const MAX_SPARE_LABELS: usize = 1 << 18;

/// A word, and the label of each of its runs, kept at the position of the run's highest bit.
#[derive(Clone, Copy)]
struct LabeledWord {
    word: u64,
    labels: [Label; 64],
}

impl LabeledWord {
    const EMPTY: Self = Self { word: 0, labels: [0; 64] };

    /// Returns the label of the run that contains `bit`.
    #[inline]
    fn label(&mut self, bit: usize) -> &mut Label {
        let ends = self.word & !(self.word >> 1);
        // The run ends at the first end at or above `bit`. The `%` only avoids a bounds check.
        &mut self.labels[(bit + (ends >> bit).trailing_zeros() as usize) % 64]
    }

    /// Replaces this word with `word`, labels its runs, and joins them to the runs that they touch
    /// in the word `above`.
    #[inline]
    fn label_runs(&mut self, word: u64, above: &mut Self, sets: &mut UnionFind) {
        self.word = word;
        let starts = word & !(word << 1);
        let ends = word & !(word >> 1);
        let contact = word & above.word;
        // Adding 1 at the start of a run sends a carry that stops at the run's first contact, or
        // goes past its end if it has none.
        let carried = (word & !contact).wrapping_add(starts);
        let first_contacts = carried & contact;
        let ends_without_contact = ends & !contact & !carried;
        for end in set_bit_positions(ends_without_contact) {
            self.labels[end] = sets.add();
        }
        for (bit, end) in
            set_bit_positions(first_contacts).zip(set_bit_positions(ends & !ends_without_contact))
        {
            self.labels[end] = *above.label(bit);
        }
        // Adjacent contacts touch the same run above, so only the first of each stretch matters.
        let further_contacts = contact & !(contact << 1) & !first_contacts;
        for bit in set_bit_positions(further_contacts) {
            join(self.label(bit), *above.label(bit), sets);
        }
    }
}

/// Joins the sets of two labels, and sets `label` to the representative of the joined set.
#[inline]
fn join(label: &mut Label, other: Label, sets: &mut UnionFind) {
    *label = sets.union(*label, other);
}

/// Joins the runs of two vertically adjacent rows that touch only at a corner. It handles one
/// diagonal: a cell of the row `west`, and the cell one column further right in the row `east`.
/// Either row may be the upper one.
fn join_corners(west: &mut [LabeledWord], east: &mut [LabeledWord], sets: &mut UnionFind) {
    // A word of `row`, shifted so that each bit holds the cell to its right.
    let next_cells = |row: &[LabeledWord], word_index: usize| {
        row[word_index].word >> 1 | row.get(word_index + 1).map_or(0, |next| next.word << 63)
    };
    for word_index in 0..west.len() {
        let corners = west[word_index].word & next_cells(east, word_index);
        // If either of the other two cells of the 2x2 square is an O, the runs are already joined.
        for bit in
            set_bit_positions(corners & !east[word_index].word & !next_cells(west, word_index))
        {
            let other = *east[word_index + (bit + 1) / 64].label((bit + 1) % 64);
            join(west[word_index].label(bit), other, sets);
        }
    }
}

/// The labels of one column of cells, from the top. An X has no label.
type ColumnLabels = Vec<Option<Label>>;

/// Counts regions a strip at a time, from west to east.
struct RegionCounter {
    connectivity: Connectivity,
    sets: UnionFind,
    /// The number of regions that are complete and have been removed from `sets`.
    finished: u64,
    /// The last column of the previous strip. It is empty during the first strip.
    west: ColumnLabels,
}

impl RegionCounter {
    /// Labels the strip that consists of the words `word_range` of every row.
    fn label_strip(&mut self, bitmap: &Bitmap, word_range: Range<usize>) -> Result<()> {
        let mut rows = vec![LabeledWord::EMPTY; 2 * word_range.len()];
        let (mut above, mut row) = rows.split_at_mut(word_range.len());
        let mut east = ColumnLabels::new();
        for (y, words) in bitmap.words.chunks(bitmap.stride).enumerate() {
            // The threshold grows with the columns `self.west` and `east`, because
            // `forget_finished` has to visit all of their labels.
            if self.sets.member_count() > MAX_SPARE_LABELS + 4 * (self.west.len() + east.len()) {
                self.forget_finished(above, &mut east)?;
            }
            let last_label = self.label_row(&words[word_range.clone()], row, above)?;
            self.join_west(y, &mut row[0]);
            if word_range.end < bitmap.stride {
                east.push(last_label);
            }
            std::mem::swap(&mut above, &mut row);
        }
        self.west = east;
        Ok(())
    }

    /// Labels one row of a strip, storing `words` and their labels in `row`. Returns the label of
    /// the row's last cell, if that cell is an O.
    #[inline]
    fn label_row(
        &mut self,
        words: &[u64],
        row: &mut [LabeledWord],
        above: &mut [LabeledWord],
    ) -> Result<Option<Label>> {
        let sets = &mut self.sets;
        // A word has at most 32 runs.
        sets.reserve(32 * words.len())?;
        // The label of the previous word's last cell, if that cell is an O.
        let mut from_the_west = None;
        for ((labeled, above), &word) in row.iter_mut().zip(above.iter_mut()).zip(words) {
            labeled.label_runs(word, above, sets);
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

    /// Joins the first cell of row `y` to its neighbors in the previous strip.
    #[inline]
    fn join_west(&mut self, y: usize, first: &mut LabeledWord) {
        if first.word & 1 == 1 {
            let reach = usize::from(self.connectivity == Connectivity::Eight);
            // The rows from `y - reach` to `y + reach`, as far as they exist.
            let neighbors = self.west.iter().take(y + reach + 1).skip(y.saturating_sub(reach));
            for &label in neighbors.flatten() {
                join(first.label(0), label, &mut self.sets);
            }
        }
    }

    /// Rebuilds the union-find with one label for each region that can still grow, and counts the
    /// other regions as finished. A region can grow if it appears in the latest row (`above`), in
    /// `self.west`, or in this strip's last column (`east`).
    #[cold]
    fn forget_finished(
        &mut self,
        above: &mut [LabeledWord],
        east: &mut ColumnLabels,
    ) -> Result<()> {
        let in_row = above.iter_mut().flat_map(|LabeledWord { word, labels }| {
            let ends = *word & !(*word >> 1);
            (0..)
                .zip(labels)
                .filter_map(move |(bit, label)| (ends >> bit & 1 == 1).then_some(label))
        });
        let mut new_labels: HashMap<Label, Label> = HashMap::default();
        for label in self.west.iter_mut().chain(east).flatten().chain(in_row) {
            let next = new_labels.len() as Label;
            *label = *new_labels.entry(self.sets.find(*label)).or_insert(next);
        }
        self.finished += self.sets.set_count() - new_labels.len() as u64;
        self.sets = UnionFind::singletons(new_labels.len())?;
        Ok(())
    }
}

impl Bitmap {
    /// Returns the number of regions of O. Uses a few megabytes, plus some bytes for each row if
    /// the bitmap is wider than one strip.
    pub(in crate::capture) fn count_regions(&self, connectivity: Connectivity) -> Result<u64> {
        let mut counter = RegionCounter {
            connectivity,
            sets: UnionFind::default(),
            finished: 0,
            west: ColumnLabels::new(),
        };
        for start in (0..self.stride).step_by(STRIP_WORDS) {
            counter.label_strip(self, start..self.stride.min(start + STRIP_WORDS))?;
        }
        Ok(counter.finished + counter.sets.set_count())
    }
}
