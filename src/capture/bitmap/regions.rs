//! Counts a bitmap's regions by union-find over runs, without listing the runs.
//!
//! Here a run stops at the end of its word. Arithmetic on a word and the one above it sorts all of
//! its runs at once: those that touch nothing above get a new label, and the others copy the label
//! of the first run that they touch. Only further contacts, which are few, need a union.

use super::{Bitmap, ones};
use crate::capture::mark::Connectivity;
use crate::capture::sets::{Label, Sets};
use crate::error::{Result, out_of_memory};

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
    fn follow(&mut self, word: u64, above: &mut Self, sets: &mut Sets) {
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
fn join(label: &mut Label, other: Label, sets: &mut Sets) {
    *label = sets.join(*label, other);
}

/// Joins the runs of two rows that meet only at a corner, with the run of `west` to the west.
fn join_corners(west: &mut [Labeled], east: &mut [Labeled], sets: &mut Sets) {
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

impl Bitmap {
    /// The number of regions of O.
    pub(in crate::capture) fn count_regions(&self, connectivity: Connectivity) -> Result<u64> {
        let mut sets = Sets::default();
        let mut rows = Vec::new();
        rows.try_reserve_exact(2 * self.stride).map_err(out_of_memory)?;
        rows.resize(2 * self.stride, Labeled::EMPTY);
        let (mut above, mut row) = rows.split_at_mut(self.stride);
        for words in self.words.chunks(self.stride) {
            sets.reserve(32 * self.stride)?;
            let mut from_the_west = None;
            for ((labeled, above), &word) in row.iter_mut().zip(above.iter_mut()).zip(words) {
                labeled.follow(word, above, &mut sets);
                if let Some(label) = from_the_west.filter(|_| word & 1 == 1) {
                    join(labeled.label(0), label, &mut sets);
                }
                from_the_west = (word >> 63 == 1).then_some(labeled.labels[63]);
            }
            if connectivity == Connectivity::Eight {
                join_corners(row, above, &mut sets);
                join_corners(above, row, &mut sets);
            }
            std::mem::swap(&mut above, &mut row);
        }
        Ok(sets.count())
    }
}
