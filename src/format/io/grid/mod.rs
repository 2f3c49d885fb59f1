//! The one reader of typed grids, for Life boards, lists of coordinates and capture's maps.
//!
//! Every line is a row, a comment, or a title that could not be a row. [`Grid::new`] parts the comments
//! and titles at the top from the rows, and finds the one separator. [`Grid::for_each_row`] then gives each
//! row, whether it is a line or an array's innermost brackets, and `cells` reads a row as marks.

mod array;
mod cells;
mod lines;
mod write;

pub(crate) use array::is_object;
pub(crate) use cells::{Cells, pack, ragged};
pub(crate) use lines::{is_comment, is_error_cell, is_gap, is_name, starts_row, title_or_row};
pub(crate) use write::{Style, write};

use std::mem;

use crate::base::text::{LINE_OVERHEAD, Line, Lines, after, check_size, is_blank, malformed};
use crate::base::{Error, Limits, Result};

/// A file's format is decided from this many bytes.
pub(crate) const WINDOW: usize = 64 << 10;

/// The marks of a dead cell in a picture.
pub(crate) const DEAD_MARKS: [char; 5] = ['.', '-', '_', '·', '□'];

/// Text with more titles than this is taken for prose.
const MOST_TITLES: usize = 20;

/// The layout is decided from this many rows, or fewer if they are long. The others must then keep to it.
const SAMPLE_ROWS: usize = 1000;

pub(crate) struct Grid<'a> {
    /// The comments and titles above the rows.
    pub(crate) head: Vec<Line<'a>>,
    /// Those of them that are not comments. The last may be the header of a table.
    pub(crate) titles: Vec<Line<'a>>,
    /// The first rows.
    pub(crate) sample: Vec<Line<'a>>,
    /// What a spreadsheet's `sep=` line names, or else the first comma or semicolon between two cells.
    pub(crate) separator: Option<char>,
    /// The bracket that opens the first row, if the rows are in an array.
    pub(crate) bracket: Option<char>,
    /// Whether every comment between two rows is taken for the heading of a second board.
    pub(crate) comments_start_boards: bool,
    /// Whether a blank line may come of a file's line ends having been converted twice.
    pub(crate) has_mixed_line_ends: bool,
    body: Lines<'a>,
    is_mark: &'a dyn Fn(char) -> bool,
}

/// What a blank line between two rows means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BlankLine {
    DeadRow,
    /// It is spacing if the same stands between all rows, and is otherwise refused.
    Spacing,
    /// It means nothing, and neither does a comment between rows unless it gives a name.
    Nothing,
    /// It means nothing, as in Life 1.05, where `#P` may start another block of the same board.
    NothingInBlocks,
}

pub(crate) enum Item<'a> {
    Row(Line<'a>),
    Comment(Line<'a>),
    /// A line with no marks.
    Blank(Line<'a>),
}

impl<'a> Grid<'a> {
    /// Finds the parts of `text`. A line with a word in it is a title, and so is any that `is_title` accepts.
    pub(crate) fn new(
        text: &'a Line<'_>,
        is_mark: &'a dyn Fn(char) -> bool,
        is_title: impl Fn(&str) -> bool,
        limits: &Limits,
    ) -> Result<Self> {
        let mut grid = Self {
            head: Vec::new(),
            titles: Vec::new(),
            sample: Vec::new(),
            separator: None,
            bracket: None,
            comments_start_boards: false,
            has_mixed_line_ends: false,
            body: text.lines(),
            is_mark,
        };
        let mut lines = text.lines();
        while let (rest, Some(line)) = (lines.rest(), lines.next()) {
            let text = line.text();
            if text.chars().all(is_gap) {
                continue;
            }
            if let Some(named) = after(text.trim_matches('"'), "sep=") {
                grid.separator = named.chars().next().or(Some('\t'));
            } else if grid.is_comment(&line)? {
                grid.head.push(line);
            } else if let Some(start) = array::start(rest) {
                grid.body.skip_to(&rest[start..]);
                grid.bracket = array::first_row_bracket(&rest[start..]);
                break;
            } else if grid.titles.len() < MOST_TITLES
                && (is_title(text) || lines::is_title(&line, rest, &grid)?)
            {
                grid.titles.push(line.clone());
                grid.head.push(line);
            } else {
                break;
            }
            grid.body = lines.clone();
            check_size(LINE_OVERHEAD * grid.head.len() as u64, limits)?;
        }
        let mut sample = Vec::new();
        let mut bytes = 0;
        grid.walk(SAMPLE_ROWS, &mut |item| {
            if let Item::Row(row) = item
                && (bytes < 4 * WINDOW || sample.len() < 4)
            {
                bytes += row.raw.len();
                sample.push(row);
            }
            Ok(())
        })?;
        let separator_in =
            |row: &Line<'_>| row.raw.trim_matches(is_gap).chars().find(|it| ",;".contains(*it));
        grid.separator = grid.separator.or_else(|| sample.iter().find_map(separator_in));
        grid.sample = sample;
        Ok(grid)
    }

    /// The text that follows the head.
    pub(crate) fn body(&self) -> &str {
        self.body.rest()
    }

    /// Whether `line` is a comment. The marks that a user names may be those that start one.
    fn is_comment(&self, line: &Line<'_>) -> Result<bool> {
        let is_marks =
            || line.raw.chars().all(|it| it != '#' && ((self.is_mark)(it) || is_gap(it)));
        let is_comment = is_comment(line.text()) && !is_marks();
        if is_comment && is_error_cell(line.text()) {
            return Err(line.error(line.text(), "this cell holds a spreadsheet error"));
        }
        Ok(is_comment)
    }

    /// Gives `take` what follows the head, up to so many rows.
    fn walk(&self, most_rows: usize, take: &mut dyn FnMut(Item<'a>) -> Result<()>) -> Result<()> {
        if self.bracket.is_some() {
            return array::walk(self.body.clone(), most_rows, take);
        }
        let uses_hashes =
            self.sample.iter().any(|row| row.text().len() > 1 && row.raw.contains('#'));
        let is_empty_comment = |line: &Line<'_>| {
            line.text() == "#"
                && !uses_hashes
                && self.sample.len() > 1
                && self.sample[0].text() != "#"
        };
        let mut rows = 0;
        for line in self.body.clone() {
            if line.raw.chars().all(is_gap) {
                take(Item::Blank(line))?;
            } else if self.is_comment(&line)? || is_empty_comment(&line) {
                take(Item::Comment(line))?;
            } else if rows < most_rows {
                rows += 1;
                take(Item::Row(line))?;
            } else {
                break;
            }
        }
        Ok(())
    }

    /// Gives `take` each row and comment, and fails where a second board starts. A line with no marks comes
    /// as a row if `is_row` accepts it, and as a blank if it is a dead row between others.
    pub(crate) fn for_each_row(
        &self,
        meaning: BlankLine,
        is_row: impl Fn(&str) -> bool,
        mut take: impl FnMut(Item<'a>) -> Result<()>,
    ) -> Result<()> {
        // Since the last row: the blank lines with the first of them, and the first comment.
        let mut blanks: Option<(u64, Line<'a>)> = None;
        let mut comment = None;
        let mut is_named = false;
        let mut is_placed = false;
        // The lengths of the last two rows.
        let mut lengths = [None; 2];
        let mut usual_blanks = None;
        self.walk(usize::MAX, &mut |item| {
            let row = match item {
                Item::Blank(line) if !is_row(&line.raw) => {
                    blanks.get_or_insert((0, line)).0 += 1;
                    return Ok(());
                }
                Item::Comment(line) => {
                    comment.get_or_insert(line.start);
                    is_named |= lines::is_name(line.text());
                    is_placed |= after(line.text(), "#P").is_some();
                    return take(Item::Comment(line));
                }
                Item::Row(row) | Item::Blank(row) => row,
            };
            let (blanks, comment) = (blanks.take(), comment.take());
            let (is_named, is_placed) = (mem::take(&mut is_named), mem::take(&mut is_placed));
            let above = lengths;
            lengths = [above[1], Some(row.raw.len())];
            let changes_width =
                meaning == BlankLine::DeadRow && above[0] == above[1] && above[1] != lengths[1];
            let is_heading = match meaning {
                BlankLine::Nothing => false,
                BlankLine::NothingInBlocks if is_placed => false,
                _ => self.comments_start_boards || blanks.is_some() || changes_width,
            };
            if let Some(place) = comment.filter(|_| above[1].is_some() && (is_named || is_heading))
            {
                return Err(place.mark(second_board("this comment parts the rows")));
            }
            if above[1].is_some() {
                let usual = usual_blanks.get_or_insert_with(|| blanks.clone());
                self.check_blanks(meaning, blanks.as_ref(), usual.as_ref())?;
                if let Some((count, line)) = blanks.filter(|_| meaning == BlankLine::DeadRow) {
                    (0..count).try_for_each(|_| take(Item::Blank(line.clone())))?;
                }
            }
            take(Item::Row(row))
        })
    }

    /// Checks the `blanks` above a row, given those that were between the first two rows.
    fn check_blanks(
        &self,
        meaning: BlankLine,
        blanks: Option<&(u64, Line<'_>)>,
        usual: Option<&(u64, Line<'_>)>,
    ) -> Result<()> {
        let Some((_, line)) = blanks.or(usual) else { return Ok(()) };
        let cause = match meaning {
            BlankLine::DeadRow if self.has_mixed_line_ends => {
                "this blank line is ambiguous: it is either a dead row or comes of the file's mixed \
                 line ends; save the file with one kind of line end"
            }
            BlankLine::Spacing if !line.raw.chars().all(is_blank) => {
                "this row has only empty cells; every cell needs a mark"
            }
            BlankLine::Spacing if blanks.map(|it| it.0) != usual.map(|it| it.0) => {
                "this blank line is ambiguous: it is either a dead row or the start of another \
                 board; fill it out, or remove it"
            }
            _ => return Ok(()),
        };
        Err(line.start.mark(malformed(cause)))
    }
}

const SECOND_BOARD: &str = "a second board seems to start; a file may hold only one";

/// The error for a file in which `sign` shows that another board follows the first.
#[cold]
pub(crate) fn second_board(sign: &str) -> Error {
    malformed(format!("{sign}, so {SECOND_BOARD}"))
}

pub(crate) fn is_second_board(error: &Error) -> bool {
    error.to_string().ends_with(SECOND_BOARD)
}
