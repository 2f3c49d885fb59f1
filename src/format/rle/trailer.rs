//! Reads the *trailer* of an RLE pattern, which is the text after its `!`: comments, and then any
//! rule tables.
//!
//! ```text
//! bo$2bo$3o! A remark.
//! #C A comment.
//! @RULE MyRule
//! @TABLE
//! ```

use memchr::memchr;

use crate::base::text::{self, Line, Source};
use crate::base::{ErrorKind, Limit, Result};
use crate::format::builder::DocumentBuilder;
use crate::format::io::WarningKind;

/// The tag that starts a rule table.
const RULE_TAG: &str = "@RULE";

/// Stores the trailer's comments and rule tables in `builder`, so that saving the pattern loses
/// neither.
pub(super) fn read(source: &mut Source<'_>, builder: &mut DocumentBuilder<'_>) -> Result<()> {
    read_comments(source, builder)?;
    // Skip any text that was too long to keep as comments.
    while source.skip_blanks()?.is_some() && !source.starts_with(RULE_TAG)? {
        skip_line(source)?;
    }
    builder.embedded.extend(source.remaining_lines()?);
    Ok(())
}

/// Reads lines as comments, until a rule table starts or the limit on comments is reached.
fn read_comments(source: &mut Source<'_>, builder: &mut DocumentBuilder<'_>) -> Result<()> {
    // Lines without a comment tag such as `#C` are "free text", and are stored as comments too.
    // This is the number of comments before the first such line. If the limit on comments is
    // exceeded, only those are kept.
    let mut comments_before_free_text = None;
    while source.skip_blanks()?.is_some() && !source.starts_with(RULE_TAG)? {
        let line_number = source.position().line;
        let starts_line = source.is_at_line_start();
        match source.line().and_then(|line| builder.charge_text(&line).map(|()| line)) {
            Ok(line) if is_comment(&line) => builder.add_hash_line(&line)?,
            Ok(line) => {
                comments_before_free_text.get_or_insert(builder.document.comments.len());
                // Skip a line that has nothing left once it is trimmed.
                if text::clean_label(line.text()).is_some() {
                    builder.add_free_text(&line, starts_line);
                }
            }
            // The cells are complete, so too much text here is dropped with a warning.
            Err(error) if error.kind() == ErrorKind::Limit(Limit::Bytes) => {
                if let Some(count) = comments_before_free_text {
                    builder.document.comments.truncate(count);
                }
                let message =
                    "the text after the `!` is ignored, since it is too long to keep as comments";
                builder.warn(WarningKind::Ignored, format!("line {line_number}: {message}"));
                break;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Returns whether `line` is a comment: it starts with a lone `#`, `#C`, `#c` or `#D`
/// (description).
fn is_comment(line: &Line<'_>) -> bool {
    matches!(line.tagged(), Some(("" | "C" | "c" | "D", _)))
}

/// Skips to the end of the line. Unlike [`Source::line`], this accepts a line of any length.
fn skip_line(source: &mut Source<'_>) -> Result<()> {
    loop {
        let bytes = source.peek(1)?;
        let length = bytes.len();
        let end = memchr(b'\n', bytes);
        source.consume(end.unwrap_or(length));
        if end.is_some() || length == 0 {
            return Ok(());
        }
    }
}
