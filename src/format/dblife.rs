//! David Bell's format: plaintext with a line that moves to the first cell, and counts before marks.

use super::draft::Draft;
use super::plaintext::take_comment;
use super::rows::{Origin, RowCollector};
use super::{Document, Format};
use crate::base::Result;
use crate::base::text::{Line, Source, malformed};

/// The moves of a line such as `2k3h@!`: two up and three left, in the keys of vi.
fn moves_of(line: &str) -> Option<&str> {
    let moves = line.strip_suffix("@!")?;
    moves.chars().all(|it| it.is_ascii_digit() || "hjkl".contains(it)).then_some(moves)
}

/// Whether only this format has such a line, among those whose comments start with `!`.
pub(super) fn is_own_line(line: &str) -> bool {
    let has_counts = line.contains('O') && line.contains(|it| ('2'..='9').contains(&it));
    moves_of(line).is_some()
        || (has_counts && line.chars().all(|it| it.is_ascii_digit() || ".O".contains(it)))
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

pub(super) fn read(source: &mut Source<'_>, mut draft: Draft<'_>) -> Result<Document> {
    let (mut rows, mut has_rows) = (RowCollector::new(&Origin::default(), draft.limits), false);
    let mut origin = Origin::default();
    while !source.peek(1)?.is_empty() {
        let line = source.line()?;
        if line.text().starts_with('!') {
            take_comment(&line, &mut draft, Format::Dblife)?;
        } else if let Some(moves) = moves_of(line.text()).filter(|_| !has_rows) {
            for step in moves.split_inclusive(char::is_alphabetic) {
                let (digits, key) = step.split_at(step.trim_end_matches(char::is_alphabetic).len());
                let count = if digits.is_empty() { 1 } else { line.small_coordinate(digits)? };
                match key {
                    "h" => origin.x = origin.x - count.into(),
                    "l" => origin.x = origin.x + count.into(),
                    "k" => origin.y = origin.y - count.into(),
                    "j" => origin.y = origin.y + count.into(),
                    _ => return Err(line.error(step, "this count has no move to count")),
                }
            }
        } else if has_rows || !line.text().is_empty() {
            for run in counted(&line) {
                let (count, mark) = run?;
                if !matches!(mark, "." | "O" | "o" | "*") {
                    return Err(
                        line.error(mark, format!("unexpected character '{mark}' in a dblife row"))
                    );
                }
                rows.push_run(mark != ".", count.unsigned_abs())
                    .map_err(|error| line.start.mark(error))?;
            }
            rows.go_down(1)?;
            has_rows = true;
        }
    }
    if !has_rows {
        return Err(malformed("no pattern found: the file has only comments, and no cells"));
    }
    draft.finish(rows.finish_at(&origin)?, Format::Dblife)
}
