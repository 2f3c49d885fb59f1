//! Builds a bitmap row by row, when its width and height are not known in advance.
//!
//! The bitmap has one bit for each cell of a *map*, which is a rectangle of walls and open ground.
//! The bit holds the cell's *mark*: 0 for X (a wall) and 1 for O (open ground).

use super::Bitmap;
use crate::base::{Error, ErrorKind, Limit, Limits, Rect, Result, out_of_memory};
use crate::capture::mark::Mark;
use crate::format::io::grid::{pack, ragged_row_error};

/// Collects marks in reading order into a bitmap whose top-left cell is (0, 0).
pub(in crate::capture) struct RowWriter<'a> {
    words: Vec<u64>,
    /// The marks of this row that do not yet fill a word.
    partial: u64,
    /// The number of marks in the current row so far.
    column: usize,
    /// The length of the first row, or 0 until that row ends.
    width: usize,
    /// The number of finished rows.
    height: usize,
    limits: &'a Limits,
}

impl<'a> RowWriter<'a> {
    pub(in crate::capture) fn new(limits: &'a Limits) -> Self {
        Self { words: Vec::new(), partial: 0, column: 0, width: 0, height: 0, limits }
    }

    /// Returns the number of marks in the current row so far.
    pub(in crate::capture) fn column(&self) -> usize {
        self.column
    }

    #[inline]
    pub(in crate::capture) fn push(&mut self, mark: Mark) -> Result<()> {
        self.push_bits((mark == Mark::O).into(), 1)
    }

    /// Appends `length` marks (at most 64), the first in the lowest bit. A set bit is an O.
    #[inline]
    pub(in crate::capture) fn push_bits(&mut self, bits: u64, length: u32) -> Result<()> {
        let used_bits = self.column % 64;
        self.partial |= bits << used_bits;
        self.column += length as usize;
        if used_bits + length as usize >= 64 {
            self.push_partial()?;
            // Keep the bits that did not fit. The shift is by `64 - used_bits`, in two steps
            // because a single shift by 64 would overflow.
            self.partial = bits >> 1 >> (63 - used_bits);
        }
        Ok(())
    }

    /// Appends marks from the start of `text`, 64 at a time, as long as all 64 are a capital X or
    /// O. Returns the number of bytes consumed. The caller handles the rest.
    pub(in crate::capture) fn push_letters(&mut self, text: &[u8]) -> Result<usize> {
        let start = self.column;
        let mut words = text.as_chunks().0.iter().map_while(|letters| pack(letters, b'X', b'O'));
        words.try_for_each(|word| self.push_bits(word, 64))?;
        Ok(self.column - start)
    }

    /// Appends and ends a whole row. A cell is X if `is_x` returns true for it.
    #[inline]
    pub(in crate::capture) fn push_row<T: Copy>(
        &mut self,
        cells: &[T],
        is_x: impl Fn(T) -> bool,
    ) -> Result<()> {
        let (words, rest) = cells.as_chunks::<64>();
        for cells in words {
            let bytes = cells.map(|cell| u8::from(is_x(cell)));
            // A byte of 1 (an X) packs to a clear bit, and 0 to a set bit. No other byte occurs, so
            // `pack` cannot fail.
            self.push_bits(pack(&bytes, 1, 0).unwrap_or_default(), 64)?;
        }
        let rest_bits = rest.iter().rev().fold(0, |bits, &cell| bits << 1 | u64::from(!is_x(cell)));
        self.push_bits(rest_bits, rest.len() as u32)?;
        self.end_row()
    }

    /// Moves the word in `partial` to the bitmap.
    #[inline]
    fn push_partial(&mut self) -> Result<()> {
        self.check_cells()?;
        // `column` can overflow only if `usize` is narrower than 64 bits. Other targets skip the
        // check, because this runs in the inner loop of reading a map file.
        if usize::BITS < 64 {
            super::check_width(self.column as u128)?;
        }
        self.words.try_reserve(1).map_err(out_of_memory)?;
        self.words.push(std::mem::take(&mut self.partial));
        Ok(())
    }

    #[inline]
    fn check_cells(&self) -> Result<()> {
        let cells_in_finished_rows = self.width as u64 * self.height as u64;
        self.limits.check(Limit::Cells, cells_in_finished_rows + self.column as u64)
    }

    /// Ends the current row. Fails if its length differs from the first row's, or a limit is
    /// exceeded.
    pub(in crate::capture) fn end_row(&mut self) -> Result<()> {
        if self.height == 0 {
            self.width = self.column;
        } else if self.column != self.width {
            return Err(ragged_row_error(
                self.height as u64 + 1,
                self.column as u64,
                self.width as u64,
            ));
        }
        self.check_cells()?;
        if !self.column.is_multiple_of(64) {
            self.push_partial()?;
        }
        self.column = 0;
        self.height += 1;
        // Even a short row takes a whole word, so the number of rows is limited too. It shares the
        // limit for maps that are stored as a list of rectangles, with one row counting as one
        // rectangle.
        self.limits.check(Limit::Rects, self.height as u64)
    }

    pub(in crate::capture) fn finish(self) -> Result<Bitmap> {
        if self.width == 0 {
            let cause = "there are no marks, so the map has no bounding box";
            return Err(Error::new(ErrorKind::Parse, cause));
        }
        let bounds = Rect::new(0, 0, self.width as u64, self.height as u64)?;
        Ok(Bitmap { bounds, stride: self.width.div_ceil(64), words: self.words })
    }
}
