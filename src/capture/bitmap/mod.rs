//! Storage for a dense map, with one bit per cell. A *map* is a rectangle of cells, called its
//! *box*, in which each cell holds one of two *marks*: X (a wall) or O (open ground).
//!
//! `rows` builds a bitmap from input, `flood` finds the O cells that walls enclose, and `regions`
//! counts the connected groups of O cells. A *run* is a maximal horizontal stretch of cells with
//! the same mark.

mod flood;
mod regions;
mod rows;

pub(super) use rows::RowWriter;

use super::mark::Mark;
use super::pieces::{PieceBuilder, RowRun};
use crate::base::{Point, Rect, Result, out_of_memory};

/// The cells of a map's box, row by row. A set bit is an O, and a clear bit is an X.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Bitmap {
    bounds: Rect,
    /// The number of words per row. The unused bits of a row's last word are clear.
    stride: usize,
    words: Vec<u64>,
}

/// Returns the positions of a word's set bits, lowest first.
#[inline]
fn set_bit_positions(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = std::num::NonZero::new(word)?.trailing_zeros();
        word &= word - 1;
        Some(position as usize)
    })
}

/// Fails unless `columns`, plus two words of slack, fits in a `usize`. On a 32-bit target, a column
/// index can overflow before memory runs out.
#[inline]
fn check_width(columns: u128) -> Result<()> {
    usize::try_from(columns + 128).map(drop).map_err(out_of_memory)
}

impl Bitmap {
    /// Returns the number of words in a bitmap of `bounds`. The result is at most 2^122.
    pub(super) fn words_for(bounds: Rect) -> u128 {
        bounds.width().div_ceil(64) * bounds.height()
    }

    /// Creates a bitmap in which every cell holds `mark`.
    pub(super) fn new(bounds: Rect, mark: Mark) -> Result<Self> {
        check_width(bounds.width())?;
        let length = usize::try_from(Self::words_for(bounds)).map_err(out_of_memory)?;
        let mut words = Vec::new();
        words.try_reserve_exact(length).map_err(out_of_memory)?;
        words.resize(length, 0);
        let mut bitmap = Self { bounds, stride: bounds.width().div_ceil(64) as usize, words };
        if mark == Mark::O {
            bitmap.fill(bounds, mark);
        }
        Ok(bitmap)
    }

    pub(super) fn bounds(&self) -> Rect {
        self.bounds
    }

    /// Converts an x coordinate to a bit index within a row.
    fn column(&self, x: i64) -> usize {
        x.abs_diff(self.bounds.left()) as usize
    }

    /// Returns the index of the first word of row `y`.
    fn row_start(&self, y: i64) -> usize {
        y.abs_diff(self.bounds.top()) as usize * self.stride
    }

    /// Returns the words of row `y`, which must be inside the box. The first cell is in the lowest
    /// bit.
    pub(super) fn row(&self, y: i64) -> &[u64] {
        &self.words[self.row_start(y)..][..self.stride]
    }

    /// Fills `cells` with the marks of row `y`, each passed through `convert`. The slice must be as
    /// long as the box is wide.
    #[inline]
    pub(super) fn copy_row<T>(&self, y: i64, cells: &mut [T], convert: impl Fn(Mark) -> T) {
        for (word_cells, word) in cells.chunks_mut(64).zip(self.row(y)) {
            // Expand the word to one byte for each cell, which is zero for an X.
            let mut bytes = [[0; 8]; 8];
            for (eight_cells, bits) in bytes.iter_mut().zip(word.to_le_bytes()) {
                // Copy the eight bits into every byte, then keep only bit `i` in byte `i`.
                let spread = (u64::from(bits) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
                *eight_cells = spread.to_le_bytes();
            }
            for (cell, &byte) in word_cells.iter_mut().zip(bytes.as_flattened()) {
                *cell = convert(if byte == 0 { Mark::X } else { Mark::O });
            }
        }
    }

    /// Returns the mark of `cell`, which must be inside the box.
    #[inline]
    pub(super) fn get(&self, cell: Point) -> Mark {
        let column = self.column(cell.x);
        let word = self.words[self.row_start(cell.y) + column / 64];
        if word >> (column % 64) & 1 == 1 { Mark::O } else { Mark::X }
    }

    /// Returns the X cells of the 8x8 square at (`left`, `top`) as the bits of a quadtree leaf. The
    /// square must overlap the box.
    pub(super) fn x_cells_as_leaf(&self, [left, top]: [i128; 2]) -> u64 {
        // Each mask has a bit for each column (or row) of the square that is inside the box.
        let (columns, rows) = self.bounds.line_masks((left, top));
        // The square may start left of the box. Adding 64 columns (one word) keeps its offset
        // positive.
        let start = (left - i128::from(self.bounds.left()) + 64) as usize;
        let x_cells_in_row = |row: usize| {
            if rows >> row & 1 == 0 {
                return 0;
            }
            let words = self.row((top + row as i128) as i64);
            let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
            // The square's row may straddle two words. Because of the added word, `start / 64` is
            // the second of them. A word outside the row reads as 0.
            let pair = word(start / 64) << 64 | word((start / 64).wrapping_sub(1));
            let o_cells = (pair >> (start % 64)) as u8;
            !o_cells & columns as u8
        };
        u64::from_le_bytes(std::array::from_fn(x_cells_in_row))
    }

    /// Sets every cell of `rect` to `mark`. The rectangle must be inside the box.
    pub(super) fn fill(&mut self, rect: Rect, mark: Mark) {
        let (first, last) = (self.column(rect.left()), self.column(rect.right()));
        for y in rect.top()..=rect.bottom() {
            let start = self.row_start(y);
            for index in first / 64..=last / 64 {
                // The bits of this word from column `first` on, and those up to column `last`.
                let from_first = u64::MAX << first.saturating_sub(64 * index);
                let up_to_last = u64::MAX >> (64 * index + 63).saturating_sub(last);
                let mask = from_first & up_to_last;
                let word = &mut self.words[start + index];
                *word = if mark == Mark::O { *word | mask } else { *word & !mask };
            }
        }
    }

    /// Returns the number of O cells.
    pub(super) fn count(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// Replaces `runs` with the runs of `mark` in row `y`. Stops early once there are more than
    /// `max_runs`.
    pub(super) fn list_runs(&self, y: i64, mark: Mark, max_runs: u64, runs: &mut Vec<RowRun>) {
        runs.clear();
        let width = self.bounds.width() as usize;
        let right = self.bounds.right();
        // The last bit of the previous word.
        let mut carry = 0;
        let mut is_in_run = false;
        for (index, &word) in self.row(y).iter().enumerate() {
            let word = if mark == Mark::O { word } else { !word };
            // The columns whose cell differs from the one to its left. Each starts or ends a run.
            let changes = set_bit_positions(word ^ (word << 1 | carry)).map(|bit| 64 * index + bit);
            for column in changes.take_while(|&column| column < width) {
                let x = self.bounds.left() + column as i64;
                match runs.last_mut() {
                    Some(run) if is_in_run => run.right = x - 1,
                    // A new run extends to the right edge until a later change ends it.
                    _ => runs.push(RowRun { left: x, right }),
                }
                is_in_run = !is_in_run;
            }
            if runs.len() as u64 > max_runs {
                return;
            }
            carry = word >> 63;
        }
    }

    /// Passes the runs of `mark` to `pieces`, row by row, to be merged into rectangles.
    pub(super) fn find_pieces(&self, mark: Mark, pieces: &mut PieceBuilder<'_>) -> Result<()> {
        // `above` holds the rectangles that reach the previous row, and `grown` receives those that
        // reach row `y`.
        let mut above = Vec::new();
        let mut runs = Vec::new();
        let mut grown = Vec::new();
        for y in self.bounds.top()..=self.bounds.bottom() {
            self.list_runs(y, mark, pieces.max_runs(), &mut runs);
            pieces.next_row(y, &above, &runs, &mut grown)?;
            std::mem::swap(&mut above, &mut grown);
        }
        Ok(())
    }
}
