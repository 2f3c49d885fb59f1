//! Builds a bitmap from rows of marks whose size is not known beforehand.

use super::Bitmap;
use crate::base::{Error, ErrorKind, Limit, Limits, Rect, Result, out_of_memory};
use crate::capture::mark::Mark;
use crate::format::io::grid::{pack, ragged};

/// Takes marks in reading order. The bitmap's top-left cell is (0, 0).
pub(in crate::capture) struct RowWriter<'a> {
    words: Vec<u64>,
    /// The marks of this row that do not yet fill a word.
    partial: u64,
    column: usize,
    width: usize,
    height: usize,
    limits: &'a Limits,
}

impl<'a> RowWriter<'a> {
    pub(in crate::capture) fn new(limits: &'a Limits) -> Self {
        Self { words: Vec::new(), partial: 0, column: 0, width: 0, height: 0, limits }
    }

    /// The number of marks in this row so far.
    pub(in crate::capture) fn column(&self) -> usize {
        self.column
    }

    #[inline]
    pub(in crate::capture) fn push(&mut self, mark: Mark) -> Result<()> {
        self.push_bits((mark == Mark::O).into(), 1)
    }

    /// Takes up to 64 marks, the first in the lowest bit. A set bit is an O.
    #[inline]
    pub(in crate::capture) fn push_bits(&mut self, bits: u64, length: u32) -> Result<()> {
        let shift = self.column % 64;
        self.partial |= bits << shift;
        self.column += length as usize;
        if shift + length as usize >= 64 {
            self.push_partial()?;
            self.partial = bits >> 1 >> (63 - shift);
        }
        Ok(())
    }

    /// Takes 64 capitals at a time from the start of `text`, while they are all marks, and returns
    /// how many it took.
    pub(in crate::capture) fn push_letters(&mut self, text: &[u8]) -> Result<usize> {
        let start = self.column;
        let mut words = text.as_chunks().0.iter().map_while(|letters| pack(letters, b'X', b'O'));
        words.try_for_each(|word| self.push_bits(word, 64))?;
        Ok(self.column - start)
    }

    /// Takes a whole row, in which a cell is X if `is_x` says so.
    #[inline]
    pub(in crate::capture) fn push_row<T: Copy>(
        &mut self,
        cells: &[T],
        is_x: impl Fn(T) -> bool,
    ) -> Result<()> {
        let (words, rest) = cells.as_chunks::<64>();
        for cells in words {
            let bytes = cells.map(|cell| u8::from(is_x(cell)));
            self.push_bits(pack(&bytes, 1, 0).unwrap_or_default(), 64)?;
        }
        let last = rest.iter().rev().fold(0, |bits, &cell| bits << 1 | u64::from(!is_x(cell)));
        self.push_bits(last, rest.len() as u32)?;
        self.end_row()
    }

    #[inline]
    fn push_partial(&mut self) -> Result<()> {
        self.check_cells()?;
        // A wider `usize` cannot overflow, and this is the reader's inner loop.
        if usize::BITS < 64 {
            super::check_width(self.column as u128)?;
        }
        self.words.try_reserve(1).map_err(out_of_memory)?;
        self.words.push(std::mem::take(&mut self.partial));
        Ok(())
    }

    #[inline]
    fn check_cells(&self) -> Result<()> {
        let finished = self.width as u64 * self.height as u64;
        self.limits.check(Limit::Cells, finished + self.column as u64)
    }

    pub(in crate::capture) fn end_row(&mut self) -> Result<()> {
        if self.height == 0 {
            self.width = self.column;
        } else if self.column != self.width {
            return Err(ragged(self.height as u64 + 1, self.column as u64, self.width as u64));
        }
        self.check_cells()?;
        if !self.column.is_multiple_of(64) {
            self.push_partial()?;
        }
        (self.column, self.height) = (0, self.height + 1);
        // However short it is, a row costs a word.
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
