//! Reads *text grids*: rows of cells that a person typed or a program printed. Life boards, lists
//! of coordinates and the X/O maps of the `capture` module are all read with this module. Here are
//! three files that each hold a glider:
//!
//! ```text
//! # A comment       Glider      board = [[0, 1, 0],
//! .O.               0,1,0                [0, 0, 1],
//! ..O               0,0,1                [1, 1, 1]]
//! OOO               1,1,1
//! ```
//!
//! - A *mark* is the character that gives one cell's value, such as `.`, `O` or `1`.
//! - A *gap* is a character that may stand between marks: a blank, a quote, a comma or a semicolon.
//! - A *separator* is the character between the cells of a row, if there is one.
//! - A *title* is a line above the rows that is not a comment and could not be a row, such as
//!   `Glider`.
//! - The *head* is the comments and titles above the first row, and the *body* is the rest.
//! - A *picture* is a grid that is drawn, like the first one above. Its rows may omit their
//!   trailing dead cells.
//!
//! [`TextGrid::new`] splits off the head and finds the separator. [`TextGrid::for_each_row`] then
//! yields each row, which is a line or the innermost brackets of an array, and
//! [`TextGrid::read_cells`] converts the rows to bits. Text that could be read in two ways is
//! rejected, and so is a file that seems to hold a second board.

mod array;
mod cells;
mod lines;
mod write;

pub(crate) use array::is_object;
pub(crate) use cells::{CellSink, pack, ragged_row_error};
pub(crate) use lines::{
    ambiguous_title_error, is_comment, is_error_cell, is_gap, is_name, starts_row,
};
pub(crate) use write::{GridStyle, write};

use std::mem;

use crate::base::text::{
    LINE_OVERHEAD_BYTES, Line, LineIter, check_size, is_blank, malformed,
    strip_prefix_ignoring_case,
};
use crate::base::{Error, Limits, Result};

/// The number of bytes at the start of a file from which its format is detected.
pub(crate) const DETECTION_WINDOW_BYTES: usize = 64 << 10;

/// The marks of a dead cell in a picture.
pub(crate) const DEAD_MARKS: [char; 5] = ['.', '-', '_', '·', '□'];

/// The limit on title lines. Text with more is assumed to be prose.
const MAX_TITLES: usize = 20;

/// The number of rows from which the layout is detected. Fewer are used if they are long. All later
/// rows must have the same layout.
const SAMPLE_ROWS: usize = 1000;

/// Rows are added to the sample until it has this many bytes and at least [`MIN_SAMPLE_ROWS`] rows.
const SAMPLE_BYTES: usize = 4 * DETECTION_WINDOW_BYTES;
const MIN_SAMPLE_ROWS: usize = 4;

/// A text grid whose head and first rows have been examined.
pub(crate) struct TextGrid<'a> {
    /// The comments and titles above the rows.
    pub(crate) head: Vec<Line<'a>>,
    /// The lines of the head that are not comments. The last may be the column headers of a table.
    pub(crate) titles: Vec<Line<'a>>,
    /// The first rows, from which the layout is detected.
    pub(crate) sample: Vec<Line<'a>>,
    /// The separator that a spreadsheet's `sep=` line names, or else the first comma or semicolon
    /// between two cells.
    pub(crate) separator: Option<char>,
    /// The bracket that opens the first row, if the rows are in an array.
    pub(crate) bracket: Option<char>,
    /// Whether any comment between two rows is assumed to be the heading of a second board. The
    /// caller sets this.
    pub(crate) comments_start_boards: bool,
    /// Whether the file mixes line endings, so that a blank line may be the result of converting
    /// them twice. The caller sets this.
    pub(crate) has_mixed_line_ends: bool,
    body: LineIter<'a>,
    /// Tests whether a character is a mark that the caller expects.
    is_mark: &'a dyn Fn(char) -> bool,
}

/// What a blank line between two rows means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BlankLine {
    /// A row of dead cells.
    DeadRow,
    /// Spacing, provided that there are equally many blank lines between all rows. Otherwise it is
    /// an error.
    Spacing,
    /// The line is ignored. A comment between rows is also allowed, unless it gives a pattern's
    /// name.
    Nothing,
    /// The line is ignored, and a `#P` comment starts another block of the same board, as in the
    /// Life 1.05 format.
    NothingInBlocks,
}

/// One piece of a grid's body.
pub(crate) enum GridItem<'a> {
    Row(Line<'a>),
    Comment(Line<'a>),
    /// A line with no marks.
    Blank(Line<'a>),
}

/// The lines with no marks between two rows.
#[derive(Clone)]
struct BlankRun<'a> {
    first: Line<'a>,
    count: u64,
}

impl<'a> TextGrid<'a> {
    /// Splits `text` into its head and body, samples the first rows and finds the separator.
    ///
    /// A line above the rows is a title if [`lines::is_title`] or the caller's `is_title` accepts
    /// it.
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
        // `rest` is the text from the start of `line` to the end of the file.
        while let (rest, Some(line)) = (lines.rest(), lines.next()) {
            let text = line.text();
            if text.chars().all(is_gap) {
                continue;
            }
            if let Some(named) = strip_prefix_ignoring_case(text.trim_matches('"'), "sep=") {
                // A tab after `sep=` has been trimmed from the line.
                grid.separator = named.chars().next().or(Some('\t'));
            } else if grid.is_comment(&line)? {
                grid.head.push(line);
            } else if let Some(start) = array::start(rest) {
                grid.body.skip_to(&rest[start..]);
                grid.bracket = array::first_row_bracket(&rest[start..]);
                break;
            } else if grid.titles.len() < MAX_TITLES
                && (is_title(text) || lines::is_title(&line, rest, &grid)?)
            {
                grid.titles.push(line.clone());
                grid.head.push(line);
            } else {
                break;
            }
            grid.body = lines.clone();
            check_size(LINE_OVERHEAD_BYTES * grid.head.len() as u64, limits)?;
        }
        let mut sample = Vec::new();
        let mut bytes = 0;
        grid.walk(SAMPLE_ROWS, &mut |item| {
            if let GridItem::Row(row) = item
                && (bytes < SAMPLE_BYTES || sample.len() < MIN_SAMPLE_ROWS)
            {
                bytes += row.raw.len();
                sample.push(row);
            }
            Ok(())
        })?;
        let separator_in =
            |row: &Line<'_>| row.raw.trim_matches(is_gap).chars().find(|ch| ",;".contains(*ch));
        grid.separator = grid.separator.or_else(|| sample.iter().find_map(separator_in));
        grid.sample = sample;
        Ok(grid)
    }

    /// Returns the text that follows the head.
    pub(crate) fn body(&self) -> &str {
        self.body.rest()
    }

    /// Returns whether `line` is a comment. Fails if it is a row that starts with a spreadsheet
    /// error, such as `#N/A`.
    fn is_comment(&self, line: &Line<'_>) -> Result<bool> {
        // The user may choose marks such as `!` that also start a comment. A line of only marks is
        // then a row.
        let is_marks =
            || line.raw.chars().all(|ch| ch != '#' && ((self.is_mark)(ch) || is_gap(ch)));
        let is_comment = is_comment(line.text()) && !is_marks();
        if is_comment && is_error_cell(line.text()) {
            return Err(line.error(line.text(), "this cell holds a spreadsheet error"));
        }
        Ok(is_comment)
    }

    /// Calls `visit` with each row, comment and blank line of the body, and stops after `max_rows`
    /// rows.
    fn walk(
        &self,
        max_rows: usize,
        visit: &mut dyn FnMut(GridItem<'a>) -> Result<()>,
    ) -> Result<()> {
        if self.bracket.is_some() {
            return array::walk(self.body.clone(), max_rows, visit);
        }
        let uses_hashes =
            self.sample.iter().any(|row| row.text().len() > 1 && row.raw.contains('#'));
        // A lone `#` is an empty comment, unless the board is drawn with `#` or may be one cell
        // wide.
        let is_empty_comment = |line: &Line<'_>| {
            line.text() == "#"
                && !uses_hashes
                && self.sample.len() > 1
                && self.sample[0].text() != "#"
        };
        let mut rows = 0;
        for line in self.body.clone() {
            if line.raw.chars().all(is_gap) {
                visit(GridItem::Blank(line))?;
            } else if self.is_comment(&line)? || is_empty_comment(&line) {
                visit(GridItem::Comment(line))?;
            } else if rows < max_rows {
                rows += 1;
                visit(GridItem::Row(line))?;
            } else {
                break;
            }
        }
        Ok(())
    }

    /// Calls `visit` with each row and comment of the body. Fails if a second board seems to start.
    ///
    /// A line with no marks is passed as a [`GridItem::Row`] if `is_row` accepts it. Otherwise
    /// `meaning` applies, and the line is passed, as a [`GridItem::Blank`], only if it is a dead
    /// row between other rows.
    pub(crate) fn for_each_row(
        &self,
        meaning: BlankLine,
        is_row: impl Fn(&str) -> bool,
        mut visit: impl FnMut(GridItem<'a>) -> Result<()>,
    ) -> Result<()> {
        // These four describe the lines since the last row: the blank lines, the position of the
        // first comment, and whether a comment gave a name or a `#P` position.
        let mut blanks: Option<BlankRun<'a>> = None;
        let mut comment = None;
        let mut is_named = false;
        let mut is_placed = false;
        // The lengths in bytes of the last two rows, the older first.
        let mut last_lengths = [None; 2];
        // The value that `blanks` had between the first two rows.
        let mut usual_blanks = None;
        self.walk(usize::MAX, &mut |item| {
            let row = match item {
                GridItem::Blank(line) if !is_row(&line.raw) => {
                    blanks.get_or_insert(BlankRun { first: line, count: 0 }).count += 1;
                    return Ok(());
                }
                GridItem::Comment(line) => {
                    comment.get_or_insert(line.start);
                    is_named |= lines::is_name(line.text());
                    is_placed |= strip_prefix_ignoring_case(line.text(), "#P").is_some();
                    return visit(GridItem::Comment(line));
                }
                GridItem::Row(row) | GridItem::Blank(row) => row,
            };
            let blanks = blanks.take();
            let comment = comment.take();
            let is_named = mem::take(&mut is_named);
            let is_placed = mem::take(&mut is_placed);
            let [length_two_above, length_above] = last_lengths;
            let length = Some(row.raw.len());
            last_lengths = [length_above, length];
            let has_row_above = length_above.is_some();
            // Whether this is a picture in which the two rows above have the same length, and this
            // row has another.
            let changes_width = meaning == BlankLine::DeadRow
                && length_two_above == length_above
                && length_above != length;
            // Whether a comment above this row would be the heading of a second board.
            let is_heading = match meaning {
                BlankLine::Nothing => false,
                BlankLine::NothingInBlocks if is_placed => false,
                _ => self.comments_start_boards || blanks.is_some() || changes_width,
            };
            if let Some(place) = comment.filter(|_| has_row_above && (is_named || is_heading)) {
                return Err(place.attach_to(second_board_error("this comment separates the rows")));
            }
            if has_row_above {
                let usual = usual_blanks.get_or_insert_with(|| blanks.clone());
                self.check_blanks(meaning, blanks.as_ref(), usual.as_ref())?;
                if let Some(BlankRun { first, count }) =
                    blanks.filter(|_| meaning == BlankLine::DeadRow)
                {
                    for _ in 0..count {
                        visit(GridItem::Blank(first.clone()))?;
                    }
                }
            }
            visit(GridItem::Row(row))
        })
    }

    /// Fails if `blanks`, the blank lines above a row, are ambiguous. `usual` is the blank lines
    /// between the first two rows.
    fn check_blanks(
        &self,
        meaning: BlankLine,
        blanks: Option<&BlankRun<'_>>,
        usual: Option<&BlankRun<'_>>,
    ) -> Result<()> {
        let Some(BlankRun { first: line, .. }) = blanks.or(usual) else { return Ok(()) };
        let cause = match meaning {
            BlankLine::DeadRow if self.has_mixed_line_ends => {
                "this blank line is ambiguous: it is either a dead row or a result of the file's \
                 mixed line endings; save the file with one kind of line ending"
            }
            BlankLine::Spacing if !line.raw.chars().all(is_blank) => {
                "this row has only empty cells; every cell needs a mark"
            }
            BlankLine::Spacing if blanks.map(|run| run.count) != usual.map(|run| run.count) => {
                "this blank line is ambiguous: it is either a dead row or the start of another \
                 board; fill it out, or remove it"
            }
            _ => return Ok(()),
        };
        Err(line.start.attach_to(malformed(cause)))
    }
}

const SECOND_BOARD: &str = "a second board seems to start; a file may hold only one";

/// Returns the error for a file that seems to hold a second board. `evidence` says why.
#[cold]
pub(crate) fn second_board_error(evidence: &str) -> Error {
    malformed(format!("{evidence}, so {SECOND_BOARD}"))
}

/// Returns whether `error` came from [`second_board_error`].
pub(crate) fn is_second_board(error: &Error) -> bool {
    error.to_string().ends_with(SECOND_BOARD)
}
