//! David Bell's format: plaintext with a line that moves to the first cell, and counts before marks.

use super::draft::Draft;
use super::plaintext::take_comment;
use super::rows::{Origin, RowCollector};
use super::{Document, Format};
use crate::base::Result;
use crate::base::text::{Line, malformed};
use crate::format::io::grid::{BlankLine, Grid, Item};

/// The moves of a line such as `2k3h@!`: two up and three left, in the keys of vi.
fn moves_of(line: &str) -> Option<&str> {
    let moves = line.strip_suffix("@!")?;
    moves.chars().all(|it| it.is_ascii_digit() || "hjkl".contains(it)).then_some(moves)
}

/// Whether `grid` has a row that only this format has. Counts show it only under a comment that starts with `!`.
pub(super) fn is_dblife(grid: &Grid<'_>) -> bool {
    let has_comment = grid.head.first().is_some_and(|line| line.text().starts_with('!'));
    grid.sample.iter().map(Line::text).any(|row| {
        let has_counts = || row.contains('O') && row.contains(|it| ('2'..='9').contains(&it));
        let is_runs = || row.chars().all(|it| it.is_ascii_digit() || ".O".contains(it));
        moves_of(row).is_some() || (has_comment && has_counts() && is_runs())
    })
}

/// Each character of `line` that is no digit, with the count before it.
fn counted<'a>(line: &'a Line<'_>) -> impl Iterator<Item = Result<(i64, &'a str)>> {
    line.text().split_inclusive(|it: char| !it.is_ascii_digit()).map(|run| {
        match run.split_at(run.bytes().take_while(u8::is_ascii_digit).count()) {
            (digits, "") => Err(line
                .error(digits, "this count has nothing to count: the file is cut off or damaged")),
            ("", mark) => Ok((1, mark)),
            (digits, mark) => {
                match line.small_coordinate(digits)? {
                    0 => Err(line
                        .error(digits, "a count of 0 is ambiguous: programs read it as 0 or as 1")),
                    count => Ok((count, mark)),
                }
            }
        }
    })
}

pub(super) fn read(grid: &Grid<'_>, mut draft: Draft<'_>) -> Result<Document> {
    let mut rows = RowCollector::new(&Origin::default(), draft.limits);
    let mut origin = draft.position.clone().unwrap_or_default();
    grid.for_each_row(
        BlankLine::DeadRow,
        |_| false,
        |item| match item {
            Item::Comment(line) => take_comment(&line, &mut draft, Format::Dblife),
            Item::Blank(_) => rows.go_down((rows.row() > 0).into()),
            Item::Row(line) => match moves_of(line.text()).filter(|_| rows.row() == 0) {
                Some(moves) => take_moves(&line, moves, &mut origin),
                None => take_row(&line, &mut rows),
            },
        },
    )?;
    if rows.row() == 0 {
        return Err(malformed("no pattern found: the file has only comments, and no cells"));
    }
    draft.finish(rows.finish_at(&origin)?, Format::Dblife)
}

fn take_moves(line: &Line<'_>, moves: &str, origin: &mut Origin) -> Result<()> {
    for step in moves.split_inclusive(char::is_alphabetic) {
        let (digits, key) = step.split_at(step.trim_end_matches(char::is_alphabetic).len());
        let count = if digits.is_empty() { 1 } else { line.small_coordinate(digits)? }.into();
        match key {
            "h" => origin.x = &origin.x - &count,
            "l" => origin.x = &origin.x + &count,
            "k" => origin.y = &origin.y - &count,
            "j" => origin.y = &origin.y + &count,
            _ => return Err(line.error(step, "this count has no move to count")),
        }
    }
    Ok(())
}

fn take_row(line: &Line<'_>, rows: &mut RowCollector<'_>) -> Result<()> {
    for run in counted(line) {
        let (count, mark) = run?;
        if !matches!(mark, "." | "O" | "o" | "*") {
            return Err(line.error(mark, format!("unexpected character '{mark}' in a dblife row")));
        }
        rows.push_run(mark != ".", count.unsigned_abs()).map_err(|error| line.start.mark(error))?;
    }
    rows.go_down(1)
}
