//! Builds a bitmap from rows of marks whose size is not known beforehand.

use super::Bitmap;
use crate::capture::mark::{Mark, ragged};
use crate::error::{Error, ErrorKind, Result, out_of_memory};
use crate::geometry::Rect;
use crate::limits::{Limit, Limits};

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
        self.partial |= u64::from(mark == Mark::O) << (self.column % 64);
        self.column += 1;
        if self.column.is_multiple_of(64) { self.push_partial() } else { Ok(()) }
    }

    /// Takes 64 letters at a time from the start of `text`, while they are all marks, and returns
    /// how many it took.
    pub(in crate::capture) fn push_letters(&mut self, text: &[u8]) -> Result<usize> {
        let (start, shift) = (self.column, self.column % 64);
        for letters in text.as_chunks::<64>().0 {
            let Some(word) = pack(letters) else { break };
            self.partial |= word << shift;
            self.column += 64;
            self.push_partial()?;
            self.partial = word >> 1 >> (63 - shift);
        }
        Ok(self.column - start)
    }

    #[inline]
    fn push_partial(&mut self) -> Result<()> {
        self.check_cells()?;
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
            return Err(ragged(self.height + 1, self.column, self.width));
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

/// The word for 64 letters, if each is X or O in either case.
#[inline]
fn pack(letters: &[u8; 64]) -> Option<u64> {
    // With no early exit, this compiles to a few vector instructions.
    let strays = letters
        .iter()
        .fold(0, |strays, letter| strays | ((letter | 0x20) ^ b'x').min((letter | 0x20) ^ b'o'));
    // O is odd and X is even. The multiplication gathers the low bits of eight bytes in the top one.
    let word = letters.as_chunks::<8>().0.iter().rev().fold(0, |word, &eight| {
        let low_bits = u64::from_le_bytes(eight) & 0x0101_0101_0101_0101;
        word << 8 | low_bits.wrapping_mul(0x0102_0408_1020_4080) >> 56
    });
    (strays == 0).then_some(word)
}
