//! Boards as people draw, type and paste them: which kind a file holds, and what the marks of a grid mean for Life.

use super::collection::free_text::tags_in;
use super::draft::Draft;
use super::plaintext::take_comment;
use super::requests::named_rule;
use super::rows::{Origin, RowCollector};
use super::{Document, Format, Reading, apgcode, coordinates, dblife};
use crate::base::text::{Line, Source, malformed, quoted};
use crate::base::{Allowance, Bounds, Error, ErrorKind, Limit, Result};
use crate::format::io::WarningKind;
use crate::format::io::grid::{Cells, DEAD_MARKS, Grid, is_comment, is_second_board};

/// The marks of a live cell. A board uses those of one group.
const LIVE_MARKS: [&str; 8] = ["Oo*", "Xx", "#", "@", "1", "■", "█", "●"];

pub(super) fn is_mark(character: char) -> bool {
    character == '0' || DEAD_MARKS.contains(&character) || group_of(character).is_some()
}

fn group_of(mark: char) -> Option<usize> {
    LIVE_MARKS.iter().position(|group| group.contains(mark))
}

/// Reads a picture, a grid, an array, dblife or a list of coordinates. `format` is Life 1.05 if a line has
/// said so or placed a block, and otherwise plaintext.
pub(super) fn read(source: &mut Source<'_>, draft: Draft<'_>, format: Format) -> Result<Document> {
    let text = source.rest_as_grid()?;
    read_text(&text, source.has_mixed_line_ends(), draft, format)
        .map_err(|error| plainer_error(&text, &error).unwrap_or(error))
}

/// Whatever is in no other format is read as a board, so its `error` may hide that `text` was never meant as one.
fn plainer_error(text: &Line<'_>, error: &Error) -> Option<Error> {
    if error.kind() != ErrorKind::Parse || error.remedy().is_some() || is_second_board(error) {
        return None;
    }
    let failed = error.line()?;
    // The error for prose is at its first line, which may be a title or the names of columns.
    let near = text.lines().skip_while(|line| line.start.line < failed).take(5);
    near.filter(|line| !is_comment(line.text())).find_map(|line| {
        let cause = if tags_in(line.text()) > 0 {
            "a block of code below other text is read only if it is RLE with a header; remove the \
             text and the tags around the pattern"
        } else if apgcode::holds_code(line.raw.as_bytes()) {
            apgcode::CODE_FIRST
        } else {
            return None;
        };
        Some(line.error(line.text(), cause))
    })
}

fn read_text(
    text: &Line<'_>,
    has_mixed_line_ends: bool,
    draft: Draft<'_>,
    format: Format,
) -> Result<Document> {
    let is_title =
        |line: &str| coordinates::is_y_first(line).is_some() || named_rule(line).is_some();
    let mut grid = Grid::new(text, &is_mark, is_title, draft.limits)?;
    let rows = RowCollector::new(&Origin::default(), draft.limits);
    let mut board = Board { draft, format, rows, dead: None, live: None, cells: 0 };
    if let Some(position) = board.draft.position.clone() {
        board.start_block(position)?;
    }
    grid.head.iter().try_for_each(|line| board.comment(line))?;
    let document = &board.draft.document;
    // If this board is headed by a plain comment, another board in the file would be too.
    grid.comments_start_boards =
        document.name.is_none() && document.comments.iter().any(|it| !it.is_empty());
    grid.has_mixed_line_ends = has_mixed_line_ends;

    let Some(first) = grid.sample.first() else {
        let no_cells = || malformed("no pattern found: the file has only comments, and no cells");
        return Err(grid.titles.first().map_or_else(no_cells, prose));
    };
    // Under a `#` comment, a line of only `#` could be a comment too, unless it is as wide as the next row.
    let is_banner = first.text().chars().all(|it| it == '#')
        && grid.sample.get(1).is_some_and(|it| it.text().chars().count() != first.text().len());
    let has_text = document.texts().next().is_some();
    if is_banner && grid.head.last().map_or(has_text, |line| line.text().starts_with('#')) {
        return Err(first.start.mark(comment_or_row()));
    }
    // An array's own comments are not kept, which matters only to a save that would replace the file.
    let has_comment = |it: &&str| grid.bracket.is_some() && grid.body().contains(it);
    if board.draft.reader.skips_cells && ["//", "/*", "# "].iter().any(has_comment) {
        board.draft.warn(WarningKind::Ignored, "the comments within the array are not kept");
    }
    if dblife::is_dblife(&grid) {
        dblife::read(&grid, board.draft)
    } else if !coordinates::is_list(&grid, &board.draft)? {
        let has_blocks = text.raw.contains("#P")
            && text.lines().any(|line| matches!(line.setting(), Some(("P", _))));
        board.read_cells(&grid, has_blocks)
    } else if board.draft.position.is_some() {
        Err(first.start.mark(malformed(
            "a position is ambiguous above coordinates, which are absolute; remove it",
        )))
    } else {
        coordinates::read(&grid, board.draft)
    }
}

fn comment_or_row() -> Error {
    malformed(
        "this line is ambiguous: it is either a comment or a row whose live cells are `#`; remove it, \
         or draw the board in `.` and `*`",
    )
}

/// The error for a file of text, whose first line is `title`.
pub(super) fn prose(title: &Line<'_>) -> Error {
    title.error(title.text(), format!(
        "no pattern found: the text {} is in no known format: this seems to be prose, or something \
         else that is neither a pattern file, a grid nor a list of coordinates",
        quoted(title.text())
    ))
}

struct Board<'a> {
    draft: Draft<'a>,
    format: Format,
    rows: RowCollector<'a>,
    /// The first mark of each kind.
    dead: Option<char>,
    live: Option<char>,
    /// The cells so far, dead ones included.
    cells: u64,
}

impl Cells for Board<'_> {
    const HAS_DEAD_CELLS: bool = true;

    fn bit_of(&mut self, mark: char) -> Result<bool> {
        if !is_mark(mark) && mark != ' ' {
            return Err(malformed(format!(
                "unexpected character {mark:?} in a grid, whose marks are a pair such as `.` and \
                 `O`, or 0 and 1; put `# ` before a title or a header"
            )));
        }
        let is_live = group_of(mark).is_some();
        let first = *if is_live { &mut self.live } else { &mut self.dead }.get_or_insert(mark);
        let differs = if is_live { group_of(first) != group_of(mark) } else { first != mark };
        let cause = match (self.dead, self.live) {
            _ if differs && [first, mark].iter().all(|it| "XxOo".contains(*it)) => format!(
                "this is a grid of X and O, which is a map for capture: it has {first:?} and \
                 {mark:?}"
            ),
            _ if differs && mark == '#' => return Err(comment_or_row()),
            _ if differs && [first, mark].contains(&' ') => {
                let cause =
                    "a cell is empty or blank, which is ambiguous where dead cells have a mark";
                format!("{cause}; write a mark for every cell")
            }
            _ if differs => format!(
                "the marks are ambiguous: {first:?} and {mark:?} either both stand for {} cells, or \
                 differ; use one mark for live cells and one for dead",
                if is_live { "live" } else { "dead" }
            ),
            (Some('0'), Some(live)) if live != '1' => format!(
                "the marks are ambiguous: beside {live:?}, '0' is either a dead cell or the letter \
                 O; use 0 with 1, or `.` with {live:?}"
            ),
            (_, Some('#')) if self.format == Format::Life105 => return Err(comment_or_row()),
            _ => return Ok(is_live),
        };
        Err(malformed(cause))
    }

    #[inline]
    fn push(&mut self, bits: u64, length: u32) -> Result<()> {
        self.cells += u64::from(length);
        if self.draft.reader.skips_cells {
            return Ok(());
        }
        self.draft.limits.check(Limit::Cells, self.cells)?;
        self.rows.push(bits, length)
    }

    fn end_row(&mut self) -> Result<()> {
        self.rows.go_down(1)
    }

    fn comment(&mut self, line: &Line<'_>) -> Result<()> {
        let Some(("P" | "p", pair)) = line.setting() else {
            return take_comment(line, &mut self.draft, self.format);
        };
        let position =
            if pair.is_empty() { Origin::default() } else { self.draft.origin(line, pair)? };
        self.format = Format::Life105;
        self.start_block(position).map_err(|error| line.start.mark(error))
    }
}

impl Board<'_> {
    fn start_block(&mut self, position: Origin) -> Result<()> {
        self.rows.restart_at(i64::try_from(&position.x)?, i64::try_from(&position.y)?)?;
        self.draft.position = Some(position);
        Ok(())
    }

    fn read_cells(mut self, grid: &Grid<'_>, has_blocks: bool) -> Result<Document> {
        let has_blocks = has_blocks || self.format == Format::Life105;
        let is_a_grid = self.draft.reader.reading == Some(Reading::Grid);
        let (width, height) = grid.read_cells(&mut self, has_blocks, is_a_grid)?;
        // Prose may end in a line such as `---` or `*`, which would otherwise pass for a board.
        let has_few_marks = self.live.is_none() || self.cells < 3;
        if let Some(title) = grid.titles.first().filter(|_| has_few_marks && grid.bracket.is_none())
        {
            return Err(prose(title));
        }
        let cells = self.rows.finish()?;
        if self.format == Format::Life105 {
            return self.draft.finish(cells, Format::Life105);
        }
        self.draft.obey_rule_in_comments();
        let size = (width.into(), height.into());
        let Origin { x, y } =
            self.draft.position.take().unwrap_or_else(|| self.draft.usual_origin(Some(&size)));
        let cells = cells.moved(x.clone(), y.clone(), &Allowance::unmetered(self.draft.limits))?;
        self.draft.document.declared_box =
            Bounds { x, y, width: size.0, height: size.1 }.to_rect().ok();
        let format = match (grid.bracket, grid.separator) {
            (Some(_), _) => Format::Array,
            (_, Some(_)) => Format::Csv,
            _ => Format::Plaintext,
        };
        self.draft.finish(cells, format)
    }
}
