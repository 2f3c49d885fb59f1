//! Reads boards that people draw, type or paste: pictures, grids, CSV, arrays and Life 1.05.
//!
//! ```text
//! picture    CSV      array        Life 1.05
//! .O.        0,1,0    [[0,1,0],    #P -1 -1
//! ..O        0,0,1     [0,0,1],    .*.
//! OOO        1,1,1     [1,1,1]]    ..*
//! ```
//!
//! A *mark* is the character that stands for one cell. A *title* is a line of words above the rows
//! that has no comment sign. The *head* is all the comments and titles above the rows. A *block* is
//! one picture of a Life 1.05 file, placed by a `#P` line.
//!
//! `io::grid` splits the text into titles, comments and rows. This module decides which marks are
//! live cells, or passes the rows on if they are in another format: `dblife` reads David Bell's
//! format, and `coordinates` reads lists of cells.

use super::builder::DocumentBuilder;
use super::collection::free_text::count_code_tags;
use super::directives::named_rule;
use super::plaintext::read_comment;
use super::rows::{Origin, RowCollector};
use super::{Document, Format, Reading, apgcode, coordinates, dblife};
use crate::base::text::{Line, Source, malformed, quoted};
use crate::base::{Allowance, Bounds, Error, ErrorKind, Limit, Result};
use crate::format::io::WarningKind;
use crate::format::io::grid::{CellSink, DEAD_MARKS, TextGrid, is_comment, is_second_board};

/// The marks of a live cell, in groups. All live cells of a board must use marks from one group.
const LIVE_MARKS: [&str; 8] = ["Oo*", "Xx", "#", "@", "1", "■", "█", "●"];

/// How many lines, starting at an error, are searched for signs of another kind of file.
const LINES_NEAR_ERROR: usize = 5;

/// The fewest cells that count as a board if there is a title above them.
const MIN_TITLED_BOARD_CELLS: u64 = 3;

/// Returns whether `character` can stand for a cell, live or dead.
pub(super) fn is_mark(character: char) -> bool {
    character == '0' || DEAD_MARKS.contains(&character) || live_group_of(character).is_some()
}

/// Returns the index of the group in [`LIVE_MARKS`] that has `mark`, or `None` if it is not a
/// live mark.
fn live_group_of(mark: char) -> Option<usize> {
    LIVE_MARKS.iter().position(|group| group.contains(mark))
}

/// Reads a picture, a grid, an array, dblife or a list of coordinates. `format` is Life 1.05 if an
/// earlier line named that format or gave a position, and otherwise plaintext.
pub(super) fn read(
    source: &mut Source<'_>,
    builder: DocumentBuilder<'_>,
    format: Format,
) -> Result<Document> {
    let text = source.rest_as_grid()?;
    read_text(&text, source.has_mixed_line_ends(), builder, format)
        .map_err(|error| clearer_error(&text, &error).unwrap_or(error))
}

/// Returns a more helpful error than `error` if `text` seems to be a forum post or a list of
/// apgcodes. Any text whose format is not recognized ends up being read as a board, so `error` may
/// be misleading.
fn clearer_error(text: &Line<'_>, error: &Error) -> Option<Error> {
    if error.kind() != ErrorKind::Parse || error.remedy().is_some() || is_second_board(error) {
        return None;
    }
    let error_line = error.line()?;
    // The error for prose points at its first line, which may be only a title or the names of
    // columns, so examine a few more.
    let nearby_lines =
        text.lines().skip_while(|line| line.start.line < error_line).take(LINES_NEAR_ERROR);
    nearby_lines.filter(|line| !is_comment(line.text())).find_map(|line| {
        let cause = if count_code_tags(line.text()) > 0 {
            "a block of code below other text is read only if it is RLE with a header; remove the \
             text and the tags around the pattern"
        } else if apgcode::holds_code(line.raw.as_bytes()) {
            apgcode::CODE_NOT_FIRST_MESSAGE
        } else {
            return None;
        };
        Some(line.error(line.text(), cause))
    })
}

/// Determines which kind of board `text` holds, and reads it.
fn read_text(
    text: &Line<'_>,
    has_mixed_line_ends: bool,
    builder: DocumentBuilder<'_>,
    format: Format,
) -> Result<Document> {
    // A line that names the columns, such as `x,y`, or that names a rule also counts as a title.
    let is_title =
        |line: &str| coordinates::is_y_first(line).is_some() || named_rule(line).is_some();
    let mut grid = TextGrid::new(text, &is_mark, is_title, builder.limits)?;
    let rows = RowCollector::new(&Origin::default(), builder.limits);
    let mut board =
        BoardReader { builder, format, rows, dead_mark: None, live_mark: None, cell_count: 0 };
    if let Some(position) = board.builder.position.clone() {
        board.start_block(position)?;
    }
    for line in &grid.head {
        board.comment(line)?;
    }
    let document = &board.builder.document;
    // If this board has comments but no name, a second board would likely start with a comment too,
    // so a comment between two rows is taken as the start of one.
    grid.comments_start_boards =
        document.name.is_none() && document.comments.iter().any(|comment| !comment.is_empty());
    grid.has_mixed_line_ends = has_mixed_line_ends;

    let Some(first_row) = grid.sample.first() else {
        let no_cells = || malformed("no pattern found: the file has only comments, and no cells");
        return Err(grid.titles.first().map_or_else(no_cells, prose_error));
    };
    // Below a `#` comment, a first row made only of `#` could be another comment (a banner), unless
    // it is as wide as the next row.
    let is_banner = first_row.text().chars().all(|mark| mark == '#')
        && grid
            .sample
            .get(1)
            .is_some_and(|row| row.text().chars().count() != first_row.text().len());
    // If there is no head, any text came from `#` lines that were read before this board.
    let has_text = document.texts().next().is_some();
    let follows_hash_comment =
        grid.head.last().map_or(has_text, |line| line.text().starts_with('#'));
    if is_banner && follows_hash_comment {
        return Err(first_row.start.attach_to(comment_or_row_error()));
    }
    // Comments within an array are not kept. That matters only if a save would replace the file,
    // and `skips_cells` is set when the file is read to check such a save.
    let has_comment = |marker: &&str| grid.bracket.is_some() && grid.body().contains(marker);
    if board.builder.reader.skips_cells && ["//", "/*", "# "].iter().any(has_comment) {
        board.builder.warn(WarningKind::Ignored, "the comments within the array are not kept");
    }
    if dblife::is_dblife(&grid) {
        dblife::read(&grid, board.builder)
    } else if !coordinates::is_list(&grid, &board.builder)? {
        let has_blocks = text.raw.contains("#P")
            && text.lines().any(|line| matches!(line.setting(), Some(("P", _))));
        board.read_cells(&grid, has_blocks)
    } else if board.builder.position.is_some() {
        Err(first_row.start.attach_to(malformed(
            "a position is ambiguous above coordinates, which are absolute; remove it",
        )))
    } else {
        coordinates::read(&grid, board.builder)
    }
}

/// Returns the error for a line of `#` marks that could be either a comment or a row.
fn comment_or_row_error() -> Error {
    malformed(
        "this line is ambiguous: it is either a comment or a row whose live cells are `#`; remove it, \
         or draw the board in `.` and `*`",
    )
}

/// Returns the error for a file that seems to be prose. `title` is its first line.
pub(super) fn prose_error(title: &Line<'_>) -> Error {
    title.error(title.text(), format!(
        "no pattern found: the text {} is in no known format: this seems to be prose, or something \
         else that is neither a pattern file, a grid nor a list of coordinates",
        quoted(title.text())
    ))
}

/// Receives the cells and comments of a board, and checks that its marks are consistent.
struct BoardReader<'a> {
    builder: DocumentBuilder<'a>,
    format: Format,
    rows: RowCollector<'a>,
    /// The first mark that was seen for a dead cell.
    dead_mark: Option<char>,
    /// The first mark that was seen for a live cell.
    live_mark: Option<char>,
    /// The number of cells so far, dead ones included.
    cell_count: u64,
}

impl CellSink for BoardReader<'_> {
    const HAS_DEAD_CELLS: bool = true;

    fn bit_of(&mut self, mark: char) -> Result<bool> {
        if !is_mark(mark) && mark != ' ' {
            return Err(malformed(format!(
                "unexpected character {mark:?} in a grid, whose marks are a pair such as `.` and \
                 `O`, or 0 and 1; put `# ` before a title or a header"
            )));
        }
        let is_live = live_group_of(mark).is_some();
        let first_mark = if is_live { &mut self.live_mark } else { &mut self.dead_mark };
        let first = *first_mark.get_or_insert(mark);
        // Whether this mark conflicts with the first one that was seen for the same state.
        let differs =
            if is_live { live_group_of(first) != live_group_of(mark) } else { first != mark };
        let cause = match (self.dead_mark, self.live_mark) {
            // A grid with both X and O is the input of the `capture` module, which calls it a map.
            _ if differs && [first, mark].iter().all(|letter| "XxOo".contains(*letter)) => format!(
                "this is a grid of X and O, which is a map for capture: it has {first:?} and \
                 {mark:?}"
            ),
            _ if differs && mark == '#' => return Err(comment_or_row_error()),
            _ if differs && [first, mark].contains(&' ') => {
                let cause =
                    "a cell is empty or blank, which is ambiguous where dead cells have a mark";
                format!("{cause}; write a mark for every cell")
            }
            _ if differs => format!(
                "the marks are ambiguous: {first:?} and {mark:?} may both stand for {} cells, or \
                 may stand for different states; use one mark for live cells and one for dead",
                if is_live { "live" } else { "dead" }
            ),
            (Some('0'), Some(live)) if live != '1' => format!(
                "the marks are ambiguous: beside {live:?}, '0' is either a dead cell or the letter \
                 O; use 0 with 1, or `.` with {live:?}"
            ),
            (_, Some('#')) if self.format == Format::Life105 => return Err(comment_or_row_error()),
            _ => return Ok(is_live),
        };
        Err(malformed(cause))
    }

    #[inline]
    fn push(&mut self, bits: u64, length: u32) -> Result<()> {
        self.cell_count += u64::from(length);
        if self.builder.reader.skips_cells {
            return Ok(());
        }
        self.builder.limits.check(Limit::Cells, self.cell_count)?;
        self.rows.push(bits, length)
    }

    fn end_row(&mut self) -> Result<()> {
        self.rows.go_down(1)
    }

    fn comment(&mut self, line: &Line<'_>) -> Result<()> {
        let Some(("P" | "p", pair)) = line.setting() else {
            return read_comment(line, &mut self.builder, self.format);
        };
        let position = if pair.is_empty() {
            Origin::default()
        } else {
            self.builder.parse_origin(line, pair)?
        };
        self.format = Format::Life105;
        self.start_block(position).map_err(|error| line.start.attach_to(error))
    }
}

impl BoardReader<'_> {
    /// Makes the following rows start at `position`.
    fn start_block(&mut self, position: Origin) -> Result<()> {
        self.rows.restart_at(i64::try_from(&position.x)?, i64::try_from(&position.y)?)?;
        self.builder.position = Some(position);
        Ok(())
    }

    /// Reads the rows of `grid` as cells, and builds the document. `has_blocks` is true if the text
    /// has `#P` lines.
    fn read_cells(mut self, grid: &TextGrid<'_>, has_blocks: bool) -> Result<Document> {
        let has_blocks = has_blocks || self.format == Format::Life105;
        let is_declared_grid = self.builder.reader.reading == Some(Reading::Grid);
        let (width, height) = grid.read_cells(&mut self, has_blocks, is_declared_grid)?;
        // Prose may end in a line such as `---` or `*`, which would otherwise be mistaken for a
        // board.
        let has_few_marks = self.live_mark.is_none() || self.cell_count < MIN_TITLED_BOARD_CELLS;
        if let Some(title) = grid.titles.first().filter(|_| has_few_marks && grid.bracket.is_none())
        {
            return Err(prose_error(title));
        }
        let cells = self.rows.finish()?;
        if self.format == Format::Life105 {
            return self.builder.finish(cells, Format::Life105);
        }
        // The rule is needed first, because a bounded grid determines where the cells go.
        self.builder.adopt_rule_from_comments();
        let size = (width.into(), height.into());
        let Origin { x, y } = self
            .builder
            .position
            .take()
            .unwrap_or_else(|| self.builder.default_origin(Some(&size)));
        let cells =
            cells.moved(x.clone(), y.clone(), &Allowance::unmetered(self.builder.limits))?;
        let (width, height) = size;
        self.builder.document.declared_box = Bounds { x, y, width, height }.to_rect().ok();
        let format = match (grid.bracket, grid.separator) {
            (Some(_), _) => Format::Array,
            (_, Some(_)) => Format::Csv,
            _ => Format::Plaintext,
        };
        self.builder.finish(cells, format)
    }
}
