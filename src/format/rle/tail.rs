//! What follows the `!` of an RLE pattern: comments and rule tables.

use memchr::memchr;

use crate::base::text::{self, Line, Source};
use crate::base::{ErrorKind, Limit, Result};
use crate::format::draft::Draft;
use crate::format::io::WarningKind;

const RULE: &str = "@RULE";

/// Keeps the text as comments and the tables for the rule, so that saving the pattern loses neither.
pub(super) fn take(source: &mut Source<'_>, draft: &mut Draft<'_>) -> Result<()> {
    take_comments(source, draft)?;
    while source.skip_blanks()?.is_some() && !source.starts_with(RULE)? {
        skip_line(source)?;
    }
    draft.embedded.extend(source.remaining_lines()?);
    Ok(())
}

/// Stops at any table, or at the limit on comments.
fn take_comments(source: &mut Source<'_>, draft: &mut Draft<'_>) -> Result<()> {
    // Text that is not tagged as a comment is kept only if all of it can be.
    let mut comments_before_text = None;
    while source.skip_blanks()?.is_some() && !source.starts_with(RULE)? {
        let (number, starts_line) = (source.place().line, source.is_at_line_start());
        match source.line().and_then(|line| draft.charge(&line).map(|()| line)) {
            Ok(line) if is_comment(&line) => draft.note(&line)?,
            Ok(line) => {
                comments_before_text.get_or_insert(draft.document.comments.len());
                if text::label(line.text()).is_some() {
                    draft.free_text(&line, starts_line);
                }
            }
            // Too many comments here cost only themselves.
            Err(error) if error.kind() == ErrorKind::Limit(Limit::Bytes) => {
                draft.document.comments.truncate(comments_before_text.unwrap_or(usize::MAX));
                let trouble =
                    "the text after the `!` is ignored, since it is too long to keep as comments";
                draft.warn(WarningKind::Ignored, format!("line {number}: {trouble}"));
                break;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn is_comment(line: &Line<'_>) -> bool {
    matches!(line.tagged(), Some(("" | "C" | "c" | "D", _)))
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
