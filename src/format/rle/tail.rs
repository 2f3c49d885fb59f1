//! What follows the `!` of an RLE file: comments, rule tables, and perhaps more patterns.

use memchr::memchr;

use super::is_header;
use crate::base::text::{self, Line, Source, after};
use crate::base::{ErrorKind, Limit, Result};
use crate::format::draft::Draft;
use crate::format::io::WarningKind;

const RULE: &str = "@RULE";

/// Keeps the text as comments and the tables for the rule, so that saving the pattern loses neither.
pub(super) fn take(source: &mut Source<'_>, draft: &mut Draft<'_>) -> Result<()> {
    let is_all_taken = take_comments(source, draft)?;
    // The table may be that of a later pattern, and then it does not contradict a header with no rule.
    if !is_all_taken && !draft.has_rule() && !draft.reader.has_rule() {
        return Ok(());
    }
    while source.skip_blanks()?.is_some() && !source.starts_with(RULE)? {
        skip_line(source)?;
    }
    draft.embedded.extend(source.remaining_lines()?);
    Ok(())
}

/// Stops at any table. Returns false if it stopped before that, at another pattern or at the limit on comments.
fn take_comments(source: &mut Source<'_>, draft: &mut Draft<'_>) -> Result<bool> {
    // Once a line is not tagged as a comment, it and those after it may be the heading of another pattern.
    let mut unclaimed = Vec::new();
    // A LifeViewer script may hold runs, which are then no other pattern.
    let mut in_script = false;
    while source.skip_blanks()?.is_some() && !source.starts_with(RULE)? {
        let number = source.place().line;
        let line = source.line().and_then(|line| draft.charge(&line).map(|()| line));
        if let Ok(line) = &line {
            let [opens, closes] = ["[[", "]]"].map(|bracket| line.raw.rfind(bracket));
            in_script = opens > closes || (in_script && closes.is_none());
        }
        let trouble = match line {
            Ok(line) if !in_script && starts_pattern(line.text()) => {
                "another pattern follows, and only the first is read"
            }
            Ok(line) if unclaimed.is_empty() && is_comment(&line) => {
                draft.note(&line)?;
                continue;
            }
            Ok(Line { raw, start }) => {
                unclaimed.push(Line { raw: raw.into_owned().into(), start });
                continue;
            }
            // Too many comments here cost only themselves.
            Err(error) if error.kind() == ErrorKind::Limit(Limit::Bytes) => {
                "the text after the `!` is ignored, since it is too long to keep as comments"
            }
            Err(error) => return Err(error),
        };
        draft.warn(WarningKind::Ignored, format!("line {number}: {trouble}"));
        return Ok(false);
    }
    for line in &unclaimed {
        if is_comment(line) {
            draft.note(line)?;
        } else if text::label(line.text()).is_some() {
            draft.comment(line.text());
        }
    }
    Ok(true)
}

fn is_comment(line: &Line<'_>) -> bool {
    matches!(line.tagged(), Some(("" | "C" | "c" | "D", _)))
}

/// Whether `line` is an RLE header, runs with no header, or the first line of another format.
fn starts_pattern(line: &str) -> bool {
    let runs = line.split('!').next().unwrap_or_default();
    let is_run = |it: char| it.is_ascii_digit() || matches!(it, 'b' | 'o' | '.' | '$' | 'A'..='X');
    // A word in capitals, a year or a price has only such characters too.
    let has_cells = runs.contains('o') || (runs.contains('$') && runs.contains(char::is_uppercase));
    (is_header(line.as_bytes()) && line.contains(['y', 'Y']))
        || (runs.chars().all(is_run) && has_cells && line.contains(['$', '!']))
        || ["[M2]", "#Life 1.0", "#MCell", "!Name:"]
            .iter()
            .any(|start| after(line, start).is_some())
}

/// Unlike [`Source::line`], this takes a line of any length.
fn skip_line(source: &mut Source<'_>) -> Result<()> {
    loop {
        let bytes = source.peek(1)?;
        let (length, end) = (bytes.len(), memchr(b'\n', bytes));
        source.consume(end.unwrap_or(length));
        if end.is_some() || length == 0 {
            return Ok(());
        }
    }
}
