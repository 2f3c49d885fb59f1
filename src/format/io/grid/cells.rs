//! Converts the rows of a text grid to bits, one for each cell.
//!
//! A *mark* is the character that gives a cell's value. Marks may be adjacent (`.O.`), or have a
//! separator between them (`0,1,0` or `0 1 0`). [`TextGrid::read_cells`] detects the layout from
//! the first rows, and passes each cell to the caller's [`CellSink`], which decides what each mark
//! means. A *gap* is a blank, a quote, a comma or a semicolon. The [parent module](super) defines
//! the other terms.

use super::lines::{
    check_title, is_comment, is_gap, is_quote, is_shaped_like_row, names_columns,
    split_at_separator,
};
use super::{BlankLine, DEAD_MARKS, GridItem, TextGrid};
use crate::base::text::{Line, TextPosition, is_blank, malformed, quoted};
use crate::base::{Error, Remedy, Result};

/// Receives the cells of a grid in reading order.
pub(crate) trait CellSink {
    /// Whether the grid has dead cells, which may be left blank or omitted from the end of a
    /// picture's row. A Life board has them, but a `capture::Map`, whose cells are X or O, does
    /// not.
    const HAS_DEAD_CELLS: bool;

    /// Returns the bit that `mark` stands for. This is called once for each distinct mark. A
    /// blank cell has the mark `' '`.
    fn bit_of(&mut self, mark: char) -> Result<bool>;

    /// Appends `length` cells, at most 64, to the current row. The first is the lowest bit of
    /// `bits`.
    fn push(&mut self, bits: u64, length: u32) -> Result<()>;

    fn end_row(&mut self) -> Result<()>;

    /// Handles a comment line of the grid's body.
    fn comment(&mut self, line: &Line<'_>) -> Result<()>;
}

/// How the rows of a grid are written.
struct RowLayout {
    /// The character between cells, if any. A space stands for any run of whitespace.
    separator: Option<char>,
    /// Whether a space, or an empty field between two separators, is a cell.
    blanks_are_cells: bool,
    /// Whether a row may omit its trailing dead cells.
    rows_may_be_short: bool,
    /// Whether the rows are enclosed in brackets, as in `[[0, 1], [1, 0]]`.
    is_array: bool,
}

impl TextGrid<'_> {
    /// Passes every row to `cells`, and returns the grid's width and height.
    ///
    /// `has_blocks` means that the rows come in blocks, each placed by a `#P` line, as in Life
    /// 1.05. `is_declared_grid` means that the user asked for the file to be read as a grid, so
    /// spaces may be cells even where they look like spacing.
    pub(crate) fn read_cells<C: CellSink>(
        &self,
        cells: &mut C,
        has_blocks: bool,
        is_declared_grid: bool,
    ) -> Result<(u64, u64)> {
        let layout = self.detect_layout(C::HAS_DEAD_CELLS, is_declared_grid)?;
        let blank_line_meaning = match layout.rows_may_be_short {
            _ if has_blocks => BlankLine::NothingInBlocks,
            true => BlankLine::DeadRow,
            false => BlankLine::Spacing,
        };
        let longest = self.sample.iter().map(|row| row.raw.chars().count()).max().unwrap_or(0);
        // Decides whether a line with no marks is a full row of blank cells.
        let is_row = |line: &str| match layout.separator {
            Some(separator) => layout.blanks_are_cells && line.contains(separator),
            None => layout.blanks_are_cells && line.chars().count() >= longest.max(1),
        };
        let mut rows = RowParser {
            cells,
            layout: &layout,
            known_marks: Vec::new(),
            width: 0,
            height: 0,
            is_ragged: false,
            first_indent: None,
            other_indent: None,
        };
        self.for_each_row(blank_line_meaning, is_row, |item| match item {
            GridItem::Row(row) => rows.parse_row(&row),
            GridItem::Blank(_) => rows.end_row(),
            GridItem::Comment(line) => {
                rows.check_comment(&line).and_then(|()| rows.cells.comment(&line))
            }
        })?;
        // With the width and the marks known, check that no title or comment just above the rows
        // could be a row.
        for title in self.titles.iter().filter(|_| self.bracket.is_none()) {
            let text = title.text();
            let first_title = self.titles[0].text();
            let is_underline =
                text.len() == first_title.len() && text.chars().all(|ch| "=-".contains(ch));
            if !is_underline && !names_columns(text, self.is_mark) {
                check_title(title, rows.width, layout.separator, &rows.marks())?;
            }
        }
        if let Some(line) = self.head.last().filter(|line| is_comment(line.text())) {
            rows.check_comment(line)?;
        }
        Ok((rows.width, rows.height))
    }

    /// Detects the layout from the sampled rows. Fails if spaces could be either dead cells or
    /// spacing.
    fn detect_layout(&self, has_dead_cells: bool, is_declared_grid: bool) -> Result<RowLayout> {
        let rows = || self.sample.iter().map(|row| &*row.raw);
        let any_row_has = |is_wanted: fn(char) -> bool| {
            rows().any(|row| row.trim_matches(is_gap).contains(is_wanted))
        };
        // `true` and `false` count as the digits 1 and 0. Both words contain an `e`, and only
        // `false` contains an `f`.
        let has_digits = any_row_has(|ch| "01eE".contains(ch));
        let has_dead_mark = any_row_has(|ch| "0fF".contains(ch) || DEAD_MARKS.contains(&ch));
        let space_is_mark = (self.is_mark)(' ');
        // If a board has no mark for dead cells, they are presumably left blank.
        let blanks_are_cells = space_is_mark || (has_dead_cells && !has_dead_mark);
        // Guess the separator, unless `TextGrid::new` found one. If blanks are cells, a space is
        // the last choice, because it is more likely a cell. The last arm picks a space if there is
        // a blank inside the first row that is longer than one character.
        let separator = self.separator.or(match blanks_are_cells {
            true if rows().any(|row| row.contains(',')) => Some(','),
            true if any_row_has(|ch| ch == '\t') => Some('\t'),
            true if !has_digits || space_is_mark => None,
            _ => rows()
                .map(|row| row.trim_matches(is_gap))
                .find(|row| row.chars().count() > 1)
                .and_then(|row| row.contains(is_blank).then_some(' ')),
        });
        // Blanks are not cells after all if they only space out digits or quoted marks.
        let blanks_are_cells = blanks_are_cells
            && (space_is_mark || !has_digits || separator.is_some_and(|ch| ch != ' '))
            && (separator.is_some() || !rows().any(|row| row.contains(is_quote)));
        // Tests whether any even column (`parity` 0) or any odd column (`parity` 1) has a mark.
        let has_mark_in_columns =
            |parity| rows().any(|row| !row.chars().skip(parity).step_by(2).all(is_blank));
        if blanks_are_cells
            && separator.is_none()
            && !(is_declared_grid || space_is_mark)
            && any_row_has(is_blank)
            && !(has_mark_in_columns(0) && has_mark_in_columns(1))
        {
            let cause = "the spaces are ambiguous: marks stand only in every second column, so the others \
                         are either dead cells or only spacing; read the file as a grid to take them for \
                         dead cells, or else remove them";
            return Err(self.sample[0]
                .start
                .attach_to(malformed(cause).with_remedy(Remedy::Reading)));
        }
        let is_picture = blanks_are_cells || (separator.is_none() && !has_digits);
        let rows_may_be_short = has_dead_cells && is_picture && self.bracket.is_none();
        Ok(RowLayout {
            separator,
            blanks_are_cells,
            rows_may_be_short,
            is_array: self.bracket.is_some(),
        })
    }
}

/// Returns the mark that the text of one cell stands for, or `None` if it is not a single mark.
///
/// `true` and `1.0` give `1`, `false` and `0.0` give `0`, and a JSON `\u` escape gives its
/// character. An empty cell gives `' '`.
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

/// Parses rows one at a time, passes their cells on, and checks that the rows are consistent.
struct RowParser<'r, C> {
    cells: &'r mut C,
    layout: &'r RowLayout,
    /// The marks seen so far, each with its bit.
    known_marks: Vec<(char, bool)>,
    /// The number of cells in the longest row so far.
    width: u64,
    height: u64,
    /// Whether the rows so far differ in length.
    is_ragged: bool,
    /// The indent of the first row.
    first_indent: Option<usize>,
    /// The position of the first row whose indent differs from `first_indent`.
    other_indent: Option<TextPosition>,
}

impl<C: CellSink> RowParser<'_, C> {
    /// Parses one row. Fails if its length or its indent conflicts with the earlier rows.
    fn parse_row(&mut self, row: &Line<'_>) -> Result<()> {
        let &RowLayout { separator, blanks_are_cells, .. } = self.layout;
        // The indent is the text before the first cell: whitespace, or a spreadsheet's empty
        // columns.
        let unindented = match separator {
            _ if !blanks_are_cells => row.raw.trim_start_matches(is_gap),
            None => row.raw.trim_start_matches('\t'),
            Some(_) => &row.raw,
        };
        let text = if blanks_are_cells { unindented } else { unindented.trim_end_matches(is_gap) };
        let indent_chars = row.raw[..row.raw.len() - unindented.len()].chars();
        // If there is a separator, only empty columns count, and whitespace does not.
        let indent = indent_chars
            .filter(|&ch| separator.is_none_or(|separator| ch == separator && ch != ' '))
            .count();
        if *self.first_indent.get_or_insert(indent) != indent {
            self.other_indent.get_or_insert(row.position_of(text));
        }
        // A row with no separator may be one cell, such as `true`. Outside an array, though, `1.`
        // is two marks.
        let only_mark = mark_of(text).filter(|_| text.len() > 2 || self.layout.is_array);
        let length = match (separator, only_mark) {
            (Some(separator), _) => self.parse_separated(row, text, separator)?,
            (None, Some(mark)) => {
                self.push_mark(mark).map_err(|error| row.start.attach_to(error))?;
                1
            }
            (None, None) => self.parse_adjacent(row, text)?,
        };
        self.is_ragged |= self.height > 0 && length != self.width;
        let indents_matter = self.is_ragged || separator.is_some() || blanks_are_cells;
        if let Some(place) = self.other_indent.filter(|_| indents_matter) {
            return Err(place.attach_to(malformed(
                "the indents are ambiguous: they differ, so they are either empty cells or only \
                 spacing; write a mark for every cell",
            )));
        }
        if self.is_ragged && !self.layout.rows_may_be_short {
            let error = ragged_row_error(self.height + 1, length, self.width);
            return Err(row.position_of(&text[text.len()..]).attach_to(error));
        }
        self.width = self.width.max(length);
        self.end_row().map_err(|error| row.start.attach_to(error))
    }

    fn end_row(&mut self) -> Result<()> {
        self.height += 1;
        self.cells.end_row()
    }

    /// Returns the marks seen so far.
    fn marks(&self) -> Vec<char> {
        self.known_marks.iter().map(|&(mark, _)| mark).collect()
    }

    /// Fails if `comment` could also be a row.
    ///
    /// That requires it to have the shape of a row. On a board with dead cells, its first character
    /// must also be one of the board's marks.
    fn check_comment(&self, comment: &Line<'_>) -> Result<()> {
        let text = comment.text();
        let marks = self.marks();
        let could_be_row =
            !self.layout.is_array && (!C::HAS_DEAD_CELLS || text.starts_with(&marks[..]));
        if could_be_row && is_shaped_like_row(text, self.width, self.layout.separator, &marks) {
            let cause = format!("{} is ambiguous: it is either a comment or a row", quoted(text));
            return Err(comment.error(text, cause));
        }
        Ok(())
    }

    /// Parses the cells of `text`, a slice of `row` with `separator` between its cells. Returns
    /// their number.
    fn parse_separated(&mut self, row: &Line<'_>, text: &str, separator: char) -> Result<u64> {
        let cells = split_at_separator(text, separator);
        // Several spaces in a row are one separator, so they enclose no empty cells.
        cells.filter(|cell| separator != ' ' || !cell.is_empty()).try_fold(0, |length, cell| {
            let cell = cell.trim_matches(|ch| is_blank(ch) || is_quote(ch));
            let mark = mark_of(cell).ok_or_else(|| {
                malformed(format!(
                    "expected one mark for each cell, but found {}; a file has one separator and \
                     one spacing, here {separator:?}",
                    quoted(cell)
                ))
            });
            mark.and_then(|mark| self.push_mark(mark))
                .map_err(|error| row.position_of(cell).attach_to(error))?;
            Ok(length + 1)
        })
    }

    /// Parses the cells of `text`, a slice of `row` in which each character is a cell. Returns
    /// their number.
    fn parse_adjacent(&mut self, row: &Line<'_>, mut text: &str) -> Result<u64> {
        let mut length = 0;
        while let Some(mark) = text.chars().next() {
            // Once an ASCII mark is known for each bit, try to convert 64 cells at once.
            let word = text
                .as_bytes()
                .first_chunk()
                .and_then(|chunk| pack(chunk, self.ascii_mark(false)?, self.ascii_mark(true)?));
            let (result, cell_count, byte_count) = match word {
                Some(word) => (self.cells.push(word, 64), 64, 64),
                // Skip invisible characters: Ctrl-Z, the zero-width space and the byte order mark.
                None if matches!(mark, '\u{1a}' | '\u{200b}' | '\u{feff}') => {
                    (Ok(()), 0, mark.len_utf8())
                }
                // A no-break space counts as a space.
                None => {
                    (self.push_mark(if mark == '\u{a0}' { ' ' } else { mark }), 1, mark.len_utf8())
                }
            };
            result.map_err(|error| row.position_of(text).attach_to(error))?;
            length += cell_count;
            text = &text[byte_count..];
        }
        Ok(length)
    }

    /// Returns the first ASCII mark seen that stands for `bit`.
    fn ascii_mark(&self, bit: bool) -> Option<u8> {
        let found =
            self.known_marks.iter().find(|&&(mark, mark_bit)| mark_bit == bit && mark.is_ascii());
        found.map(|&(mark, _)| mark as u8)
    }

    /// Appends one cell, asking [`CellSink::bit_of`] for its bit if `mark` is new.
    #[inline]
    fn push_mark(&mut self, mark: char) -> Result<()> {
        let bit = match self.known_marks.iter().find(|&&(known, _)| known == mark) {
            Some(&(_, bit)) => bit,
            None => self.cells.bit_of(mark).inspect(|&bit| self.known_marks.push((mark, bit)))?,
        };
        self.cells.push(bit.into(), 1)
    }
}

/// Packs 64 marks into a word, with the first in the lowest bit. Returns `None` unless each mark is
/// `zero` or `one`.
#[inline]
pub(crate) fn pack(marks: &[u8; 64], zero: u8, one: u8) -> Option<u64> {
    // Without an early exit, each of these loops compiles to a few vector instructions. `strays` is
    // nonzero if any mark differs from both `zero` and `one`.
    let strays = marks.iter().fold(0, |strays, mark| strays | (mark ^ zero).min(mark ^ one));
    let ones = marks.map(|mark| u8::from(mark == one));
    let (groups_of_eight, _) = ones.as_chunks::<8>();
    // The multiplication gathers the low bits of eight bytes into the top byte.
    let word = groups_of_eight.iter().rev().fold(0, |word, &eight| {
        word << 8 | u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56
    });
    (strays == 0).then_some(word)
}

/// Returns the error for a row that has `length` marks when the first row has `width`. `row` is its
/// number, counted from 1.
#[cold]
pub(crate) fn ragged_row_error(row: u64, length: u64, width: u64) -> Error {
    let plural = if length == 1 { "" } else { "s" };
    malformed(format!("row {row} has {length} mark{plural}, but the first row has {width}"))
}
