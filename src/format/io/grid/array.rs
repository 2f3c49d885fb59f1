//! Grids as arrays, in the ways of JSON, Python, Java, C++ and Rust.
//!
//! An array holds rows. A row is a string of marks, or an array of marks that may each be in quotes.

use super::opening::GLANCE;
use super::{Cells, Layout, Reader, is_quote};
use crate::base::text::malformed;
use crate::base::{Error, Result};

/// The bracket that closes `opening`, if that is one.
fn closing(opening: char) -> Option<char> {
    "[{(".find(opening).map(|index| char::from(b"]})"[index]))
}

impl<C: Cells> Reader<'_, '_, C> {
    /// Reads the array that starts after a label of `offset` bytes, and the rest of the file.
    pub(super) fn array(mut self, offset: usize) -> Result<Layout> {
        self.layout.is_array = true;
        self.source.consume(offset);
        if self.is_row_among_rows()? {
            // As a program prints one row after another, with no bracket around them all.
            while self.next()?.and_then(closing).is_some() {
                self.row_of_array()?;
                self.skip_comma()?;
            }
        } else {
            self.list(Self::row_of_array)?;
        }
        self.tail()?;
        Ok(self.layout)
    }

    /// Whether the bracket that comes next holds no other, and another follows it.
    fn is_row_among_rows(&mut self) -> Result<bool> {
        let inside = &self.source.peek(super::WINDOW)?[1..];
        let end = inside.iter().position(|byte| b"[]{}()".contains(byte));
        let after = end.filter(|&end| b"]})".contains(&inside[end])).map(|end| &inside[end + 1..]);
        let next = after
            .and_then(|after| after.iter().find(|&&it| it != b',' && !it.is_ascii_whitespace()));
        Ok(next.is_some_and(|next| b"[{(".contains(next)))
    }

    /// Skips blanks and comments, and returns the character after them.
    fn next(&mut self) -> Result<Option<char>> {
        loop {
            let next = self.source.skip_blanks()?;
            let is_comment = match (next, self.source.peek(4)?) {
                (Some('#'), [_, b' ', word, ..]) => {
                    word.is_ascii_alphanumeric() || self.cells.hash_is_mark() == Some(false)
                }
                (Some('/'), [b'/', b'*', ..]) => {
                    self.skip_block_comment()?;
                    continue;
                }
                (Some('/'), bytes) => bytes.starts_with(b"//"),
                (Some('v'), [b'v', b'e', b'c', b'!', ..]) => {
                    self.source.consume(4);
                    continue;
                }
                _ => false,
            };
            if !is_comment {
                return Ok(next);
            }
            self.source.line()?;
        }
    }

    fn skip_block_comment(&mut self) -> Result<()> {
        self.source.consume(2);
        while !self.source.starts_with("*/")? {
            self.source.peek_char()?.ok_or_else(|| malformed("a comment is never closed"))?;
            self.skip_character()?;
        }
        self.source.consume(2);
        Ok(())
    }

    fn skip_character(&mut self) -> Result<()> {
        let length = self.source.peek_char()?.map_or(0, |(_, length)| length);
        self.source.consume(length);
        Ok(())
    }

    fn skip_comma(&mut self) -> Result<()> {
        if self.next()? == Some(',') { self.skip_character() } else { Ok(()) }
    }

    /// Takes the bracket that comes next, each item within it, and the bracket that closes it.
    fn list(&mut self, item: impl Fn(&mut Self) -> Result<()>) -> Result<()> {
        let end = self.next()?.and_then(closing);
        self.skip_character()?;
        loop {
            match self.next()? {
                None => return Err(cut_off()),
                next if next == end => return self.skip_character(),
                Some(',' | ']' | '}' | ')') => return Err(self.source.unexpected("the array")),
                // NumPy prints no commas.
                Some(_) => item(self).and_then(|()| self.skip_comma())?,
            }
        }
    }

    fn row_of_array(&mut self) -> Result<()> {
        match self.next()? {
            Some(bracket) if closing(bracket).is_some() => self.list(Self::cell)?,
            Some(quote) if is_quote(quote) => self.string()?,
            _ => {
                return Err(malformed(
                    "expected a row of the array: a string, or a list in brackets",
                ));
            }
        }
        if self.column == 0 && self.rows == 0 {
            return Err(malformed("the first row is empty, so the board has no bounding box"));
        }
        self.end_row()
    }

    fn cell(&mut self) -> Result<()> {
        let (before, place) = (self.column, self.source.place());
        match self.source.peek_char()? {
            Some((quote, _)) if is_quote(quote) => {
                self.string()?;
                if self.column == before {
                    self.take_mark(' ')?;
                }
            }
            Some((mark, length)) if closing(mark).is_none() => _ = self.take_marks(mark, length)?,
            _ => {}
        }
        if self.column == before + 1 {
            return Ok(());
        }
        Err(place.mark(malformed("expected one mark for each cell of the row")))
    }

    /// Takes the marks between the quote that comes next and the one after it.
    fn string(&mut self) -> Result<()> {
        self.skip_character()?;
        loop {
            match self.source.peek_char()? {
                None | Some(('\n', _)) => return Err(malformed("a quote is never closed")),
                Some((quote, _)) if is_quote(quote) => return self.skip_character(),
                Some(('\\', _)) => {
                    let digits =
                        self.source.peek(6)?.get(..6).and_then(|it| it.strip_prefix(b"\\u"));
                    let code = digits
                        .and_then(|it| u32::from_str_radix(str::from_utf8(it).ok()?, 16).ok());
                    let mark = code.and_then(char::from_u32);
                    self.take_mark(mark.unwrap_or('\\'))?;
                    self.source.consume(if mark.is_some() { 6 } else { 1 });
                }
                Some((mark, length)) => {
                    self.take_mark(mark)?;
                    self.source.consume(length);
                }
            }
        }
    }

    /// Takes what may end the statement that the array is in. After a problem's input comes its output.
    fn tail(&mut self) -> Result<()> {
        while let Some(next) = self.next()? {
            match next {
                ')' | '}' | ';' | ',' | '.' => self.skip_character()?,
                _ if self.source.starts_with("dtype")? => {
                    let rest = self.source.peek(GLANCE)?;
                    let length = rest.iter().take_while(|byte| !b")\n".contains(byte)).count();
                    self.source.consume(length);
                }
                _ if self.source.starts_with("output")? => {
                    self.layout.has_output = true;
                    break;
                }
                _ => {
                    return Err(malformed(
                        "more follows the array; the file must hold one board and no more",
                    ));
                }
            }
        }
        Ok(())
    }
}

fn cut_off() -> Error {
    malformed("the array is never closed: the file is cut off (truncated)")
}
