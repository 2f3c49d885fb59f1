//! A flood fill from the edge of a bitmap. Each cell is either X (a wall) or O, and the fill
//! separates the O cells that are connected to the edge from the enclosed ones. It handles one
//! 64-bit word of a row at a time.
//!
//! The fill makes passes over the map, alternately upward and downward, and visits only the words
//! in which it has newly reached a cell. It finishes each row before it moves to the next, so that
//! one visit to a word can fill many of its runs (horizontal stretches of O).

use super::Bitmap;
use crate::base::Result;
use crate::capture::mark::{Connectivity, Mark};

/// A word's row, and its index within that row.
type WordPosition = (usize, usize);

/// The state of a flood fill.
struct Flood {
    /// The O cells that have not been filled yet. Those left at the end are enclosed.
    unfilled: Bitmap,
    /// The O cells that the fill has reached. A word is pending, and is on a queue, while it has a
    /// cell that is both reached and unfilled.
    reached: Bitmap,
    connectivity: Connectivity,
}

impl Flood {
    /// Marks the unfilled cells among `cells` as reached, and adds their word to `pending` unless
    /// it is already pending.
    #[inline(always)]
    fn reach(
        &mut self,
        (row, word_index): WordPosition,
        cells: u64,
        pending: &mut Vec<WordPosition>,
    ) {
        let index = row * self.unfilled.stride + word_index;
        let unfilled = self.unfilled.words[index];
        let reached = &mut self.reached.words[index];
        if (cells & unfilled != 0) & (*reached & unfilled == 0) {
            pending.push((row, word_index));
        }
        *reached |= cells & unfilled;
    }

    /// Spreads from the first and last bit of `cells` into the words to the left and right.
    #[inline(always)]
    fn reach_sideways(
        &mut self,
        (row, word_index): WordPosition,
        cells: u64,
        pending: &mut Vec<WordPosition>,
    ) {
        if word_index > 0 {
            self.reach((row, word_index - 1), cells << 63, pending);
        }
        if word_index + 1 < self.unfilled.stride {
            self.reach((row, word_index + 1), cells >> 63, pending);
        }
    }

    /// Spreads into the word at `position` from `cells`, which are in the word directly above or
    /// below it.
    #[inline(always)]
    fn reach_vertically(
        &mut self,
        position: WordPosition,
        cells: u64,
        pending: &mut Vec<WordPosition>,
    ) {
        match self.connectivity {
            Connectivity::Four => self.reach(position, cells, pending),
            Connectivity::Eight => {
                self.reach(position, cells << 1 | cells | cells >> 1, pending);
                self.reach_sideways(position, cells, pending);
            }
        }
    }

    /// Fills each run of the word that contains a reached cell, and returns the cells that it
    /// filled.
    #[inline(always)]
    fn fill_word(&mut self, (row, word_index): WordPosition) -> u64 {
        let index = row * self.unfilled.stride + word_index;
        let filled = runs_containing(self.unfilled.words[index], self.reached.words[index]);
        self.unfilled.words[index] &= !filled;
        self.reached.words[index] |= filled;
        filled
    }

    /// Runs the fill to completion. `seeds` is a stack of pending words, with the bottom row on
    /// top, because the first pass goes upward.
    fn run(&mut self, mut seeds: Vec<WordPosition>) {
        let height = self.unfilled.words.len() / self.unfilled.stride;
        // The pending words of the current row, and of the next row in this pass.
        let mut current = Vec::new();
        let mut ahead = Vec::new();
        // The pending words in rows that this pass has left. They are the next pass's seeds.
        let mut behind = Vec::new();
        // The direction of the pass: -1 is upward, and 1 is downward.
        let mut step = -1;
        while !seeds.is_empty() {
            // Continue with the adjacent row if the fill has spread to it, or else skip to the next
            // seed.
            while let Some(&(row, _)) = current.last().or(seeds.last()) {
                current
                    .extend(std::iter::from_fn(|| seeds.pop_if(|(seed_row, _)| *seed_row == row)));
                // The row above row 0 wraps to a huge number, which fails the tests against
                // `height`.
                let [next, previous] = [step, -step].map(|step| row.wrapping_add_signed(step));
                // `current` grows while it is read, as the fill spreads sideways.
                let mut words_done = 0;
                while let Some(&position) = current.get(words_done) {
                    let (_, word_index) = position;
                    let filled = self.fill_word(position);
                    self.reach_sideways(position, filled, &mut current);
                    if next < height {
                        self.reach_vertically((next, word_index), filled, &mut ahead);
                    }
                    if previous < height {
                        self.reach_vertically((previous, word_index), filled, &mut behind);
                    }
                    words_done += 1;
                }
                current.clear();
                std::mem::swap(&mut current, &mut ahead);
            }
            std::mem::swap(&mut seeds, &mut behind);
            step = -step;
        }
    }
}

/// Returns the runs of set bits in `word` that contain any bit of `seeds`.
#[inline]
fn runs_containing(word: u64, seeds: u64) -> u64 {
    let seeds = seeds & word;
    // Adding the seeds sends a carry to the high end of each seeded run.
    let mut filled = seeds | word & !word.wrapping_add(seeds);
    // Shifts of doubling length then fill toward the low end. A bit of `unbroken` is set where a
    // run continues for at least `shift` bits.
    let mut unbroken = word;
    for shift in [1, 2, 4, 8, 16, 32] {
        filled |= unbroken & filled >> shift;
        unbroken &= unbroken >> shift;
    }
    filled
}

impl Bitmap {
    /// Returns two bitmaps: the O cells that are connected to the edge, and the O cells that are
    /// not.
    pub(in crate::capture) fn flood(&self, connectivity: Connectivity) -> Result<(Self, Self)> {
        let stride = self.stride;
        let height = self.words.len() / stride;
        // A set bit is an O, so filling a bitmap with X clears every bit.
        let reached = Self::new(self.bounds, Mark::X)?;
        let mut flood = Flood { unfilled: self.clone(), reached, connectivity };
        let mut seeds = Vec::new();
        let first_column_bit = 1;
        let last_column_bit = 1 << (self.column(self.bounds.right()) % 64);
        for row in 0..height {
            if row == 0 || row == height - 1 {
                for word_index in 0..stride {
                    flood.reach((row, word_index), u64::MAX, &mut seeds);
                }
            }
            flood.reach((row, 0), first_column_bit, &mut seeds);
            flood.reach((row, stride - 1), last_column_bit, &mut seeds);
        }
        flood.run(seeds);
        Ok((flood.reached, flood.unfilled))
    }
}
