//! Grids of X and O, as people type them.

use std::borrow::Cow;
use std::io::{BufRead, Read, Write};

use super::suggest_json;
use crate::capture::bitmap::{Bitmap, RowWriter};
use crate::capture::map::{Map, Store};
use crate::capture::mark::Mark;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::{Limit, Limits};

pub(super) fn read(mut input: impl BufRead, limits: &Limits) -> Result<Map> {
    let mut reader = Reader {
        rows: RowWriter::new(limits),
        line: 1,
        column: 0,
        commas: 0,
        indent: None,
        after_empty_row: false,
        after_return: false,
    };
    match reader.take_all(&mut input) {
        Ok(()) => Ok(Map::from_bitmap(reader.rows.finish()?, Mark::O)),
        Err(error) if error.kind() == ErrorKind::Io => Err(error),
        Err(error) => Err(error.at(reader.line, reader.column + 1)),
    }
}

struct Reader<'a> {
    rows: RowWriter<'a>,
    line: u64,
    /// The characters of this line that are behind us.
    column: u64,
    /// The commas and semicolons since the last mark or line end.
    commas: u64,
    /// The commas before the first mark of every row, as a spreadsheet's empty columns give.
    indent: Option<u64>,
    /// Whether a line of only commas has come since the first row.
    after_empty_row: bool,
    /// Whether the last line ended in CR, so that an LF now is part of that ending.
    after_return: bool,
}

impl Reader<'_> {
    fn take_all(&mut self, input: &mut impl BufRead) -> Result<()> {
        loop {
            let bytes = input.fill_buf()?;
            match self.take_ascii(bytes)? {
                _ if bytes.is_empty() => return self.end_line(),
                0 => self.take_wide(input)?,
                used => input.consume(used),
            }
        }
    }

    /// Takes bytes up to the first that is not ASCII, and says how many.
    fn take_ascii(&mut self, bytes: &[u8]) -> Result<usize> {
        let mut used = 0;
        while used < bytes.len() {
            let end = bytes.len().min(used + 64);
            while used < end {
                let byte = bytes[used];
                match byte {
                    b'X' | b'x' => self.take_mark(Mark::X)?,
                    b'O' | b'o' => self.take_mark(Mark::O)?,
                    b' ' | b'\t' | b'"' | b'\'' => {}
                    b',' | b';' => self.commas += 1,
                    b'\n' | b'\r' => {
                        self.take_line_end(byte)?;
                        used += 1 + self.take_tight(&bytes[used + 1..])?;
                        continue;
                    }
                    0x80.. => return Ok(used),
                    _ => self.take_other(byte.into())?,
                }
                (used, self.column) = (used + 1, self.column + 1);
            }
            used += self.take_tight(&bytes[used..])?;
        }
        Ok(used)
    }

    /// Takes a stretch of marks with nothing between them, if one comes next and is long.
    fn take_tight(&mut self, bytes: &[u8]) -> Result<usize> {
        if self.commas > 0 || !matches!(bytes.first(), Some(b'X' | b'x' | b'O' | b'o')) {
            return Ok(0);
        }
        if self.rows.column() == 0 {
            self.check_gap()?;
        }
        let length = self.rows.push_letters(bytes)?;
        self.column += length as u64;
        Ok(length)
    }

    #[inline]
    fn take_mark(&mut self, mark: Mark) -> Result<()> {
        if self.commas > 1 || self.rows.column() == 0 {
            self.check_gap()?;
        }
        self.commas = 0;
        self.rows.push(mark)
    }

    /// Refuses what lies before a mark, if skipping it could hide a missing cell or row.
    fn check_gap(&mut self) -> Result<()> {
        let cause =
            if self.rows.column() > 0 || *self.indent.get_or_insert(self.commas) != self.commas {
                "a cell before this one is empty; every cell needs an X or an O"
            } else if self.after_empty_row {
                "a row above this one has only empty cells; every cell needs an X or an O"
            } else {
                return Ok(());
            };
        Err(Error::new(ErrorKind::Parse, cause))
    }

    fn take_wide(&mut self, input: &mut impl BufRead) -> Result<()> {
        let length = input.fill_buf()?.first().map_or(1, |first| first.leading_ones().clamp(1, 4));
        let mut bytes = Vec::new();
        input.take(length.into()).read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        self.take_other(text.chars().next().unwrap_or(char::REPLACEMENT_CHARACTER))?;
        self.column += 1;
        Ok(())
    }

    fn take_other(&mut self, character: char) -> Result<()> {
        // Besides blanks: the end-of-file mark of DOS, and two spaces of no width.
        if character.is_whitespace() || matches!(character, '\x1a' | '\u{200b}' | '\u{feff}') {
            return Ok(());
        }
        self.take_mark(character.try_into()?)
    }

    fn take_line_end(&mut self, byte: u8) -> Result<()> {
        // A file that was converted twice has two CRs before each LF.
        let continues = self.after_return && self.column == 0;
        self.after_return = byte == b'\r';
        if continues { Ok(()) } else { self.end_line() }
    }

    fn end_line(&mut self) -> Result<()> {
        if self.rows.column() > 0 {
            self.rows.end_row()?;
        } else if self.commas > 0 && self.indent.is_some() {
            self.after_empty_row = true;
        }
        (self.line, self.column, self.commas) = (self.line + 1, 0, 0);
        Ok(())
    }
}

pub(super) fn write(map: &Map, mut output: impl Write, limits: &Limits) -> Result<()> {
    let bounds = map.bounds();
    let (cells, rows) = (bounds.area().saturating_u64(), bounds.height() as u64);
    let needs =
        [(Limit::Cells, cells), (Limit::Rects, rows), (Limit::Bytes, cells.saturating_add(rows))];
    let fits = needs.into_iter().try_for_each(|(limit, needed)| limits.check(limit, needed));
    fits.map_err(|error| suggest_json("a text grid", map, error))?;
    let bitmap = match &map.store {
        Store::Bitmap(bitmap) => Cow::Borrowed(bitmap),
        Store::Rects(_) => {
            let (mut bitmap, mark) = (Bitmap::new(bounds, map.background())?, !map.background());
            map.rects_with(mark, limits)?.into_iter().for_each(|rect| bitmap.fill(rect, mark));
            Cow::Owned(bitmap)
        }
    };
    for y in bounds.top()..=bounds.bottom() {
        for (word, start) in bitmap.row(y).iter().zip((0..).step_by(64)) {
            let letters: [u8; 64] = std::array::from_fn(|bit| b"XO"[(word >> bit & 1) as usize]);
            output.write_all(&letters[..(bounds.width() as usize - start).min(64)])?;
        }
        output.write_all(b"\n")?;
    }
    Ok(())
}
