//! Reads dblife, the format of David Bell's Life program.
//!
//! ```text
//! ! A glider and a blinker.
//! 2k3h@!
//! .O
//! 2.O5.3O
//! 3O
//! ```
//!
//! It is the plaintext format, except that a count may repeat the *mark* (one cell's character)
//! after it. An optional line before the rows, which ends in `@!`, moves the top-left cell away
//! from the origin. Its moves are the cursor keys of vi, so `2k3h` is two up and three left.

use super::builder::DocumentBuilder;
use super::plaintext::read_comment;
use super::rows::{Origin, RowCollector};
use super::{Document, Format};
use crate::base::Result;
use crate::base::text::{Line, malformed};
use crate::format::io::grid::{BlankLine, GridItem, TextGrid};

/// Returns the moves in a line such as `2k3h@!`, or `None` if it is another kind of line.
fn moves_of(line: &str) -> Option<&str> {
    let moves = line.strip_suffix("@!")?;
    moves
        .chars()
        .all(|character| character.is_ascii_digit() || "hjkl".contains(character))
        .then_some(moves)
}

/// Returns whether the first rows of `grid` include one that can only be dblife: a line of moves,
/// or a row with counts in a file that starts with a `!` comment.
pub(super) fn is_dblife(grid: &TextGrid<'_>) -> bool {
    let has_comment = grid.head.first().is_some_and(|line| line.text().starts_with('!'));
    grid.sample.iter().map(Line::text).any(|row| {
        // A 0 or a 1 could be a cell in another format, so only the higher digits show a count.
        let has_counts =
            || row.contains('O') && row.contains(|character| ('2'..='9').contains(&character));
        let is_runs =
            || row.chars().all(|character| character.is_ascii_digit() || ".O".contains(character));
        moves_of(row).is_some() || (has_comment && has_counts() && is_runs())
    })
}

/// Splits `line` into runs, each a count and a mark. A mark without a count has the count 1.
fn runs_in<'a>(line: &'a Line<'_>) -> impl Iterator<Item = Result<(i64, &'a str)>> {
    line.text().split_inclusive(|character: char| !character.is_ascii_digit()).map(|run| {
        let digit_count = run.bytes().take_while(u8::is_ascii_digit).count();
        match run.split_at(digit_count) {
            (digits, "") => Err(line
                .error(digits, "this count has no cell after it: the file is cut off or damaged")),
            ("", mark) => Ok((1, mark)),
            (digits, mark) => {
                match line.parse_i64(digits)? {
                    0 => Err(line
                        .error(digits, "a count of 0 is ambiguous: programs read it as 0 or as 1")),
                    count => Ok((count, mark)),
                }
            }
        }
    })
}

/// Reads the rows of `grid` as dblife.
pub(super) fn read(grid: &TextGrid<'_>, mut builder: DocumentBuilder<'_>) -> Result<Document> {
    let mut rows = RowCollector::new(&Origin::default(), builder.limits);
    let mut origin = builder.position.clone().unwrap_or_default();
    // A dead cell is always a `.`, so the spaces in a line never stand for cells.
    let is_row_of_blank_cells = |_: &str| false;
    grid.for_each_row(BlankLine::DeadRow, is_row_of_blank_cells, |item| match item {
        GridItem::Comment(line) => read_comment(&line, &mut builder, Format::Dblife),
        // A blank line is a dead row, except before the first row.
        GridItem::Blank(_) => rows.go_down(if rows.row() > 0 { 1 } else { 0 }),
        GridItem::Row(line) => match moves_of(line.text()).filter(|_| rows.row() == 0) {
            Some(moves) => apply_moves(&line, moves, &mut origin),
            None => read_row(&line, &mut rows),
        },
    })?;
    if rows.row() == 0 {
        return Err(malformed("no pattern found: the file has only comments, and no cells"));
    }
    builder.finish(rows.finish_at(&origin)?, Format::Dblife)
}

/// Applies `moves`, which is a slice of `line`, to `origin`.
fn apply_moves(line: &Line<'_>, moves: &str, origin: &mut Origin) -> Result<()> {
    for step in moves.split_inclusive(char::is_alphabetic) {
        let (digits, key) = step.split_at(step.trim_end_matches(char::is_alphabetic).len());
        let count = if digits.is_empty() { 1 } else { line.parse_i64(digits)? }.into();
        match key {
            "h" => origin.x = &origin.x - &count,
            "l" => origin.x = &origin.x + &count,
            "k" => origin.y = &origin.y - &count,
            "j" => origin.y = &origin.y + &count,
            _ => {
                return Err(line.error(step, "this count is not followed by a move (h, j, k or l)"));
            }
        }
    }
    Ok(())
}

/// Adds the cells of `line` to `rows`, and ends the row.
fn read_row(line: &Line<'_>, rows: &mut RowCollector<'_>) -> Result<()> {
    for run in runs_in(line) {
        let (count, mark) = run?;
        if !matches!(mark, "." | "O" | "o" | "*") {
            return Err(line.error(mark, format!("unexpected character '{mark}' in a dblife row")));
        }
        rows.push_run(mark != ".", count.unsigned_abs())
            .map_err(|error| line.start.attach_to(error))?;
    }
    rows.go_down(1)
}
