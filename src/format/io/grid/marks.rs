//! Taking the marks themselves.

use super::{Cells, Reader};
use crate::base::Result;

/// The ASCII marks that have been met, and their bits.
pub(super) struct Known {
    bits: [Option<bool>; 256],
    /// The last that was met for each bit.
    usual: [Option<u8>; 2],
}

impl Default for Known {
    fn default() -> Self {
        Self { bits: [None; 256], usual: [None; 2] }
    }
}

impl Known {
    pub(super) fn has(&self, mark: char) -> bool {
        mark.is_ascii() && self.bits[mark as usize].is_some()
    }

    /// The bits of the known marks that `bytes` start with, up to 64, and their number.
    #[inline]
    fn run(&self, bytes: &[u8]) -> (u64, u32) {
        let is_long = bytes.get(1).is_some_and(|&second| self.bits[usize::from(second)].is_some());
        if let (true, [Some(zero), Some(one)], Some(chunk)) =
            (is_long, self.usual, bytes.first_chunk())
            && let Some(word) = pack(chunk, zero, one)
        {
            return (word, 64);
        }
        let bits = bytes.iter().take(64).map_while(|&byte| self.bits[usize::from(byte)]);
        bits.fold((0, 0), |(word, length), bit| (word | u64::from(bit) << length, length + 1))
    }
}

/// The word for 64 marks, if each is `zero` or `one`.
#[inline]
pub(crate) fn pack(marks: &[u8; 64], zero: u8, one: u8) -> Option<u64> {
    // With no early exit, each of these compiles to a few vector instructions.
    let strays = marks.iter().fold(0, |strays, mark| strays | (mark ^ zero).min(mark ^ one));
    let ones = marks.map(|mark| u8::from(mark == one));
    // The multiplication gathers the low bits of eight bytes in the top one.
    let word = ones.as_chunks::<8>().0.iter().rev().fold(0, |word, &eight| {
        word << 8 | u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56
    });
    (strays == 0).then_some(word)
}

/// If `bytes` start with a longer way to write 0 or 1, such as `True` or `0.0`: that digit, and the
/// length. Only in an array is `1.` a number rather than two marks.
pub(super) fn spelled_digit(bytes: &[u8], in_array: bool) -> Option<(char, usize)> {
    let has = |word: &str| {
        bytes.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()))
    };
    let zeros = |from: usize| from + bytes[from..].iter().take_while(|&&byte| byte == b'0').count();
    let (digit, length) = match bytes {
        [b't' | b'T', ..] if has("true") => ('1', 4),
        [b'f' | b'F', ..] if has("false") => ('0', 5),
        &[digit @ (b'0' | b'1'), b'.', ..] if in_array || zeros(2) > 2 => match bytes[zeros(2)..] {
            [b'e' | b'E', b'+', b'0', ..] => (digit.into(), zeros(zeros(2) + 2)),
            _ => (digit.into(), zeros(2)),
        },
        _ => return None,
    };
    let goes_on =
        bytes.get(length).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'.');
    (!goes_on).then_some((digit, length))
}

impl<C: Cells> Reader<'_, '_, C> {
    /// Takes the next character, which must be a mark, and any known ones that touch it. Returns how
    /// many cells they were.
    #[inline]
    pub(super) fn take_marks(&mut self, first: char, first_length: usize) -> Result<u64> {
        let before = self.column;
        let spelled = spelled_digit(self.source.peek(64)?, self.layout.is_array);
        if let Some((digit, length)) = spelled.filter(|&(digit, _)| self.cells.could_be_mark(digit))
        {
            self.take_mark(digit)?;
            self.source.consume(length);
            return Ok(1);
        }
        if !self.marks.has(first) {
            self.take_mark(first)?;
            self.source.consume(first_length);
        }
        loop {
            let (bits, length) = self.marks.run(self.source.peek(64)?);
            if length > 0 {
                self.cells.push(bits, length)?;
                self.source.consume(length as usize);
                self.column += u64::from(length);
            }
            if length < 64 {
                return Ok(self.column - before);
            }
        }
    }

    pub(super) fn take_mark(&mut self, mark: char) -> Result<()> {
        let Some(bit) = self.cells.bit_of(mark)? else { return Ok(()) };
        if mark.is_ascii() {
            (self.marks.bits[mark as usize], self.marks.usual[usize::from(bit)]) =
                (Some(bit), Some(mark as u8));
        }
        self.column += 1;
        self.cells.push(bit.into(), 1)
    }
}
