//! Reads the rows of a grid as marks.

use super::lines::{
    check_title, is_comment, is_gap, is_quote, is_shaped_like_row, names_columns,
    split_at_separator,
};
use super::{BlankLine, DEAD_MARKS, Grid, Item};
use crate::base::text::{Line, Place, is_blank, malformed, quoted};
use crate::base::{Error, Remedy, Result};

/// Receives the cells of a grid in reading order.
pub(crate) trait Cells {
    /// Whether dead cells may be left blank, or left off the end of a picture's row. A map has no dead cells.
    const HAS_DEAD_CELLS: bool;

    /// Returns the bit that `mark` stands for. It is asked once for each. A cell left blank has the mark `' '`.
    fn bit_of(&mut self, mark: char) -> Result<bool>;

    /// Takes up to 64 cells, the first in the lowest bit.
    fn push(&mut self, bits: u64, length: u32) -> Result<()>;

    fn end_row(&mut self) -> Result<()>;

    fn comment(&mut self, line: &Line<'_>) -> Result<()>;
}

/// How the rows are written.
struct Layout {
    /// What parts the cells, with a space for any blanks.
    separator: Option<char>,
    /// Whether a space, or nothing between two separators, is a cell.
    blanks_are_cells: bool,
    rows_may_be_short: bool,
    is_array: bool,
}

impl Grid<'_> {
    /// Gives `cells` every row, and returns the width and the height. In a picture that `has_blocks`, comments
    /// place the rows. If the user has said that this `is_a_grid`, a space may be a cell even if it looks like spacing.
    pub(crate) fn read_cells<C: Cells>(
        &self,
        cells: &mut C,
        has_blocks: bool,
        is_a_grid: bool,
    ) -> Result<(u64, u64)> {
        let layout = self.layout(C::HAS_DEAD_CELLS, is_a_grid)?;
        let meaning = match layout.rows_may_be_short {
            _ if has_blocks => BlankLine::NothingInBlocks,
            true => BlankLine::DeadRow,
            false => BlankLine::Spacing,
        };
        let longest = self.sample.iter().map(|row| row.raw.chars().count()).max().unwrap_or(0);
        let is_row = |line: &str| match layout.separator {
            Some(separator) => layout.blanks_are_cells && line.contains(separator),
            None => layout.blanks_are_cells && line.chars().count() >= longest.max(1),
        };
        let mut rows = Rows {
            cells,
            layout: &layout,
            known: Vec::new(),
            width: 0,
            height: 0,
            is_ragged: false,
            first_indent: None,
            other_indent: None,
        };
        self.for_each_row(meaning, is_row, |item| match item {
            Item::Row(row) => rows.take_row(&row),
            Item::Blank(_) => rows.end_row(),
            Item::Comment(line) => {
                rows.check_comment(&line).and_then(|()| rows.cells.comment(&line))
            }
        })?;
        for title in self.titles.iter().filter(|_| self.bracket.is_none()) {
            let (text, first) = (title.text(), self.titles[0].text());
            let is_underline =
                text.len() == first.len() && text.chars().all(|it| "=-".contains(it));
            if !is_underline && !names_columns(text, self.is_mark) {
                check_title(title, rows.width, layout.separator, &rows.marks())?;
            }
        }
        if let Some(line) = self.head.last().filter(|line| is_comment(line.text())) {
            rows.check_comment(line)?;
        }
        Ok((rows.width, rows.height))
    }

    fn layout(&self, has_dead_cells: bool, is_a_grid: bool) -> Result<Layout> {
        let rows = || self.sample.iter().map(|row| &*row.raw);
        let has_inside = |is_wanted: fn(char) -> bool| {
            rows().any(|row| row.trim_matches(is_gap).contains(is_wanted))
        };
        // The letters are those that only `true` and `false` have.
        let has_digits = has_inside(|it| "01eE".contains(it));
        let has_dead_mark = has_inside(|it| "0fF".contains(it) || DEAD_MARKS.contains(&it));
        let space_is_mark = (self.is_mark)(' ');
        let blanks_are_cells = space_is_mark || (has_dead_cells && !has_dead_mark);
        let separator = self.separator.or(match blanks_are_cells {
            true if rows().any(|row| row.contains(',')) => Some(','),
            true if has_inside(|it| it == '\t') => Some('\t'),
            true if !has_digits || space_is_mark => None,
            _ => rows()
                .map(|row| row.trim_matches(is_gap))
                .find(|row| row.chars().count() > 1)
                .and_then(|row| row.contains(is_blank).then_some(' ')),
        });
        let blanks_are_cells = blanks_are_cells
            && (space_is_mark || !has_digits || separator.is_some_and(|it| it != ' '))
            && (separator.is_some() || !rows().any(|row| row.contains(is_quote)));
        let is_used = |parity| rows().any(|row| !row.chars().skip(parity).step_by(2).all(is_blank));
        if blanks_are_cells
            && separator.is_none()
            && !(is_a_grid || space_is_mark)
            && has_inside(is_blank)
            && !(is_used(0) && is_used(1))
        {
            let cause = "the spaces are ambiguous: marks stand only in every second column, so the others \
                         are either dead cells or only spacing; read the file as a grid to take them for \
                         dead cells, or else remove them";
            return Err(self.sample[0].start.mark(malformed(cause).with_remedy(Remedy::Reading)));
        }
        let is_picture = blanks_are_cells || (separator.is_none() && !has_digits);
        let rows_may_be_short = has_dead_cells && is_picture && self.bracket.is_none();
        Ok(Layout {
            separator,
            blanks_are_cells,
            rows_may_be_short,
            is_array: self.bracket.is_some(),
        })
    }
}

/// The mark in `cell`, which may be `true` or `1.0` for 1, or a JSON escape. An empty cell has the mark `' '`.
pub(super) fn mark_of(cell: &str) -> Option<char> {
    let mut characters = cell.chars();
    let is_float = |value| {
        matches!(cell.as_bytes(), [b'0' | b'1', b'.' | b'e' | b'E', ..])
            && cell.parse() == Ok::<f64, _>(value)
    };
    match (characters.next(), characters.next()) {
        (mark, None) => mark.or(Some(' ')),
        _ if cell.eq_ignore_ascii_case("true") || is_float(1.0) => Some('1'),
        _ if cell.eq_ignore_ascii_case("false") || is_float(0.0) => Some('0'),
        _ => char::from_u32(u32::from_str_radix(cell.strip_prefix("\\u")?, 16).ok()?),
    }
}

/// The rows so far.
struct Rows<'r, C> {
    cells: &'r mut C,
    layout: &'r Layout,
    /// The marks that have been met, and their bits.
    known: Vec<(char, bool)>,
    width: u64,
    height: u64,
    is_ragged: bool,
    first_indent: Option<usize>,
    /// The first row whose indent is another.
    other_indent: Option<Place>,
}

impl<C: Cells> Rows<'_, C> {
    fn take_row(&mut self, row: &Line<'_>) -> Result<()> {
        let &Layout { separator, blanks_are_cells, .. } = self.layout;
        // An indent is what stands before the first cell: blanks, or a spreadsheet's empty columns.
        let start = match separator {
            _ if !blanks_are_cells => row.raw.trim_start_matches(is_gap),
            None => row.raw.trim_start_matches('\t'),
            Some(_) => &row.raw,
        };
        let text = if blanks_are_cells { start } else { start.trim_end_matches(is_gap) };
        let before = row.raw[..row.raw.len() - start.len()].chars();
        let indent =
            before.filter(|&it| separator.is_none_or(|other| it == other && it != ' ')).count();
        if *self.first_indent.get_or_insert(indent) != indent {
            self.other_indent.get_or_insert(row.place_of(text));
        }
        // A row of one cell has no separator. Outside an array, `1.` is two marks.
        let only_mark = mark_of(text).filter(|_| text.len() > 2 || self.layout.is_array);
        let length = match (separator, only_mark) {
            (Some(separator), _) => self.take_parted(row, text, separator)?,
            (None, Some(mark)) => self.take(mark).map(|()| 1).map_err(|it| row.start.mark(it))?,
            (None, None) => self.take_touching(row, text)?,
        };
        self.is_ragged |= self.height > 0 && length != self.width;
        let indents_matter = self.is_ragged || separator.is_some() || blanks_are_cells;
        if let Some(place) = self.other_indent.filter(|_| indents_matter) {
            return Err(place.mark(malformed(
                "the indents are ambiguous: they differ, so they are either empty cells or only \
                 spacing; write a mark for every cell",
            )));
        }
        if self.is_ragged && !self.layout.rows_may_be_short {
            let error = ragged(self.height + 1, length, self.width);
            return Err(row.place_of(&text[text.len()..]).mark(error));
        }
        self.width = self.width.max(length);
        self.end_row().map_err(|error| row.start.mark(error))
    }

    fn end_row(&mut self) -> Result<()> {
        self.height += 1;
        self.cells.end_row()
    }

    fn marks(&self) -> Vec<char> {
        self.known.iter().map(|it| it.0).collect()
    }

    /// Fails if `comment` is shaped like a row, on a map or on a board that is drawn in its first character.
    fn check_comment(&self, comment: &Line<'_>) -> Result<()> {
        let (text, marks) = (comment.text(), self.marks());
        let could_be_row =
            !self.layout.is_array && (!C::HAS_DEAD_CELLS || text.starts_with(&marks[..]));
        if could_be_row && is_shaped_like_row(text, self.width, self.layout.separator, &marks) {
            let cause = format!("{} is ambiguous: it is either a comment or a row", quoted(text));
            return Err(comment.error(text, cause));
        }
        Ok(())
    }

    /// Takes the cells of `text`, which is part of `row`, and returns their number.
    fn take_parted(&mut self, row: &Line<'_>, text: &str, separator: char) -> Result<u64> {
        let cells = split_at_separator(text, separator);
        cells.filter(|cell| separator != ' ' || !cell.is_empty()).try_fold(0, |length, cell| {
            let cell = cell.trim_matches(|it| is_blank(it) || is_quote(it));
            let mark = mark_of(cell).ok_or_else(|| {
                malformed(format!(
                    "expected one mark for each cell, but found {}; a file has one separator and \
                     one spacing, here {separator:?}",
                    quoted(cell)
                ))
            });
            mark.and_then(|mark| self.take(mark))
                .map_err(|error| row.place_of(cell).mark(error))?;
            Ok(length + 1)
        })
    }

    /// As `take_parted`, where there is no separator.
    fn take_touching(&mut self, row: &Line<'_>, mut text: &str) -> Result<u64> {
        let mut length = 0;
        while let Some(mark) = text.chars().next() {
            let word = text
                .as_bytes()
                .first_chunk()
                .and_then(|chunk| pack(chunk, self.ascii(false)?, self.ascii(true)?));
            let (taken, cells, bytes) = match word {
                Some(word) => (self.cells.push(word, 64), 64, 64),
                // These take no room.
                None if matches!(mark, '\u{1a}' | '\u{200b}' | '\u{feff}') => {
                    (Ok(()), 0, mark.len_utf8())
                }
                None => (self.take(if mark == '\u{a0}' { ' ' } else { mark }), 1, mark.len_utf8()),
            };
            taken.map_err(|error| row.place_of(text).mark(error))?;
            length += cells;
            text = &text[bytes..];
        }
        Ok(length)
    }

    /// The first ASCII mark that has stood for `bit`.
    fn ascii(&self, bit: bool) -> Option<u8> {
        self.known.iter().find(|it| it.1 == bit && it.0.is_ascii()).map(|it| it.0 as u8)
    }

    #[inline]
    fn take(&mut self, mark: char) -> Result<()> {
        let bit = match self.known.iter().find(|it| it.0 == mark) {
            Some(&(_, bit)) => bit,
            None => self.cells.bit_of(mark).inspect(|&bit| self.known.push((mark, bit)))?,
        };
        self.cells.push(bit.into(), 1)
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

/// The error for row number `row`, counted from 1, which is not as long as the first.
#[cold]
pub(crate) fn ragged(row: u64, length: u64, width: u64) -> Error {
    let plural = if length == 1 { "" } else { "s" };
    malformed(format!("row {row} has {length} mark{plural}, but the first row has {width}"))
}
