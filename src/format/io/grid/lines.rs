//! Grids with a row to a line: tight, spaced, or as a spreadsheet saves them.

use super::opening::{GLANCE, HashLines, MOST_TITLES, Opening, first_line, is_gap, opening};
use super::slips::{refuse_error_cell, title_or_row};
use super::{Cells, Doubt, Gap, Layout, Reader, is_quote};
use crate::base::Result;
use crate::base::text::{Place, is_blank, malformed};

/// What the lines so far have shown.
#[derive(Default)]
struct Habits {
    separator: Option<char>,
    /// Whether a space is a mark, and so no gap.
    space_is_mark: bool,
    hash_lines: HashLines,
    titles: u32,
    last_title: Option<(Place, String)>,
    /// The commas before the first mark of every row, as a spreadsheet's empty columns give.
    leading_commas: Option<u64>,
    /// Whether a line of only commas has come since the first row.
    has_empty_row: bool,
    has_touching_marks: bool,
    has_parted_marks: bool,
}

/// Whether `bytes` start with a rule under a title. One as long as the next line is a dead row.
fn is_underline(bytes: &[u8]) -> bool {
    let mut lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let (Some(line @ &[mark @ (b'=' | b'-' | b'_'), _, _, ..]), Some(next)) =
        (lines.next(), lines.next())
    else {
        return false;
    };
    line.iter().all(|&byte| byte == mark) && (mark == b'=' || line.len() != next.len())
}

impl<C: Cells> Reader<'_, '_, C> {
    pub(super) fn lines(mut self) -> Result<Layout> {
        let habits =
            &mut Habits { space_is_mark: self.cells.could_be_mark(' '), ..Habits::default() };
        let mut indent = self.source.indent();
        while !self.source.peek(1)?.is_empty() {
            let mut gap = Gap { indent: std::mem::take(&mut indent), ..Gap::default() };
            let Some(first) = self.skip_indent(&mut gap, habits)? else {
                self.cells.skip(gap, true)?;
                break;
            };
            if self.rows == 0 && habits.titles > 0 && is_underline(self.source.peek(GLANCE)?) {
                self.source.line()?;
                continue;
            }
            let opening = self.judge(first, habits)?;
            match opening {
                Opening::Row => self.row(gap, habits)?,
                Opening::Array(offset) => return self.array(offset),
                Opening::Separator(separator) => {
                    habits.separator = Some(separator);
                    self.source.line()?;
                }
                Opening::Comment | Opening::Title => {
                    let line = self.source.line()?;
                    refuse_error_cell(line.text()).map_err(|error| line.start.mark(error))?;
                    if opening == Opening::Title {
                        habits.last_title = Some((line.start, line.text().to_owned()));
                        habits.titles += 1;
                        self.layout.has_title = true;
                    }
                    self.cells.text(&line)?;
                }
            }
        }
        match &habits.last_title {
            Some((place, title)) if self.could_be_first_row(title) => {
                Err(place.mark(title_or_row()))
            }
            _ => Ok(self.layout),
        }
    }

    /// Counts the blanks at the start of a line, and returns the character after them.
    fn skip_indent(&mut self, gap: &mut Gap, habits: &Habits) -> Result<Option<char>> {
        while let Some((character, length)) = self.source.peek_char()? {
            if character == '\n' || !is_blank(character) || !self.widen(gap, character, habits) {
                return Ok(Some(character));
            }
            self.source.consume(length);
        }
        Ok(None)
    }

    /// What the line is that starts with `first`.
    fn judge(&mut self, first: char, habits: &mut Habits) -> Result<Opening> {
        if first == '\n' || (self.rows > 0 && !matches!(first, '#' | '!' | '/')) {
            return Ok(Opening::Row);
        }
        let cells = &*self.cells;
        let is_mark =
            if first == '#' { cells.hash_is_mark() } else { Some(cells.could_be_mark(first)) };
        let could_be_row =
            |line: &str| line.chars().all(|it| cells.could_be_mark(it) || is_gap(it));
        let is_row = match is_mark {
            Some(is_mark) => is_mark && could_be_row(&first_line(self.source.peek(GLANCE)?)),
            None => habits.hash_lines.starts_row(self.source)?,
        };
        if is_row {
            return Ok(Opening::Row);
        }
        Ok(match opening(self.source.peek(GLANCE)?, &|it| cells.could_be_mark(it)) {
            Opening::Comment => Opening::Comment,
            _ if self.rows > 0 || habits.titles == MOST_TITLES => Opening::Row,
            opening => opening,
        })
    }

    /// Adds `character` to `gap`, if it is no mark.
    #[inline]
    fn widen(&self, gap: &mut Gap, character: char, habits: &Habits) -> bool {
        match character {
            _ if habits.separator == Some(character) => gap.commas += 1,
            ',' | ';' => gap.commas += 1,
            '\t' => gap.tabs += 1,
            ' ' if habits.space_is_mark => return false,
            // These take no room.
            '\u{1a}' | '\u{200b}' | '\u{feff}' if self.column > 0 => {}
            _ if is_blank(character) => gap.spaces += 1,
            _ if is_quote(character) && !self.cells.could_be_mark(character) => {
                gap.has_quotes = true
            }
            _ => return false,
        }
        true
    }

    /// Takes the rest of a line, which has begun with `gap`.
    fn row(&mut self, mut gap: Gap, habits: &mut Habits) -> Result<()> {
        if habits.space_is_mark {
            (0..std::mem::take(&mut gap.indent)).try_for_each(|_| self.take_mark(' '))?;
        }
        while let Some((character, length)) = self.source.peek_char()?.filter(|&(it, _)| it != '\n')
        {
            if self.widen(&mut gap, character, habits) {
                self.source.consume(length);
                continue;
            }
            self.check_gap(gap, habits)?;
            self.cells.skip(std::mem::take(&mut gap), false)?;
            habits.has_touching_marks |= self.take_marks(character, length)? > 1;
            self.check_spacing(habits)?;
        }
        self.cells.skip(gap, true)?;
        if self.column > 0 {
            self.end_row()?;
        } else {
            habits.has_empty_row |= gap.commas > 0 && self.rows > 0;
            self.cells.end_row()?;
        }
        let line_end = self.source.peek(1)?.len().min(1);
        self.source.consume(line_end);
        Ok(())
    }

    /// Doubts what lies before a mark, if skipping it could hide a missing cell or row.
    #[inline]
    fn check_gap(&mut self, gap: Gap, habits: &mut Habits) -> Result<()> {
        let lacks_cell = if self.column > 0 {
            let is_parted = gap.commas + gap.tabs + gap.spaces > 0;
            habits.has_parted_marks |= is_parted;
            habits.has_touching_marks |= !is_parted;
            self.check_spacing(habits)?;
            gap.commas > 1
        } else {
            *habits.leading_commas.get_or_insert(gap.commas) != gap.commas
        };
        let place = match (lacks_cell, habits.has_empty_row) {
            (true, _) => "a cell before this one is empty",
            (_, true) => "a row above this one has only empty cells",
            _ => return Ok(()),
        };
        self.doubt(Doubt::EmptyCell, || malformed(format!("{place}; every cell needs a mark")))
    }

    #[inline]
    fn check_spacing(&mut self, habits: &Habits) -> Result<()> {
        if !(habits.has_touching_marks && habits.has_parted_marks) {
            return Ok(());
        }
        self.doubt(Doubt::UnevenSpacing, || {
            malformed(
                "the spacing is ambiguous: some marks touch and others do not, so a gap is either \
                 a cell or only spacing; write one mark for each cell, all tight or all apart",
            )
        })
    }
}
