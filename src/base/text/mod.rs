//! Text input for the readers of patterns, rule files and the maps of the `capture` module.
//!
//! A file's bytes pass through [`decode()`], which handles gzip and encodings, and then through a
//! [`Source`], which splits lines and tracks positions. This file has the helpers for free-form
//! text such as names, authors and comments, including the limit on how much of it is kept.

mod decode;
#[cfg(feature = "files")]
mod gzip;
mod line;
mod source;

use std::borrow::Cow;

pub(crate) use decode::decode;
pub(crate) use line::{Line, LineIter, TextPosition, split_pair, strip_prefix_ignoring_case};
pub(crate) use source::{AfterBlock, SendSource, Source, TextStream};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{Limit, Limits};

/// The bytes that each stored line counts against [`max_text_bytes`] in addition to its text, so
/// that millions of empty comments still reach that limit.
pub(crate) const LINE_OVERHEAD_BYTES: u64 = 32;

/// Returns the error for input that breaks its format's rules.
#[cold]
pub(crate) fn malformed(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Parse, cause)
}

/// The `what` that `decode` and `source` pass to [`needs_files`] for text in another encoding.
#[cfg(not(feature = "files"))]
const NOT_UTF_8: &str = "text that is not UTF-8";

/// Returns the error that says that `what` is supported only in a build with the `files` feature.
pub(crate) fn needs_files(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, format!("{what} needs the `files` feature of sparselife"))
}

/// Decodes `bytes` as UTF-8 or, if that fails, as Windows-1252, which includes Latin-1.
#[inline]
pub(crate) fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => text.into(),
        #[cfg(feature = "files")]
        Err(_) => {
            let (text, _had_errors) = encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes);
            text
        }
        // Lossy text is only inspected and never stored, because `Source::line` rejects it.
        #[cfg(not(feature = "files"))]
        Err(_) => String::from_utf8_lossy(bytes),
    }
}

/// Returns whether `character` is *blank*: whitespace, or one of the invisible marks that DOS and
/// web pages leave in text (end of file, zero-width space and byte-order mark).
#[inline]
pub(crate) fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{1a}' | '\u{200b}' | '\u{feff}')
}

/// Returns whether `character` is a line or paragraph separator, or any control character other
/// than a tab.
fn breaks_line(character: char) -> bool {
    character.is_control() && character != '\t' || matches!(character, '\u{2028}' | '\u{2029}')
}

/// Returns `text` as one printable line. Characters that could end a line or control a terminal
/// become spaces, and trailing blanks are removed. Leading blanks are kept.
pub(crate) fn one_line(text: &str) -> String {
    text.trim_end_matches(|c| is_blank(c) || breaks_line(c)).replace(breaks_line, " ")
}

/// Cleans up a name or an author into one trimmed line. Returns `None` if nothing is left.
pub(crate) fn clean_label(text: &str) -> Option<String> {
    Some(one_line(text).trim_start_matches(is_blank).to_owned()).filter(|text| !text.is_empty())
}

/// Returns the first 60 characters of `text` in quotes, for an error message.
pub(crate) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(60).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}

/// Returns the bytes that `text` counts for once it is split into lines, including
/// [`LINE_OVERHEAD_BYTES`] for each.
pub(crate) fn size_as_lines(text: &str) -> u64 {
    text.len() as u64 + text.split(['\n', '\r']).count() as u64 * LINE_OVERHEAD_BYTES
}

/// Returns the most bytes of text that a reader may hold, either in one line or in all comments
/// together. That is 1/64 of [`Limit::Bytes`], but at least 1 MiB.
pub(crate) fn max_text_bytes(limits: &Limits) -> u64 {
    (limits.get(Limit::Bytes) / 64).max(1 << 20)
}

/// Returns an error if `bytes` of text exceed [`max_text_bytes`].
pub(crate) fn check_size(bytes: u64, limits: &Limits) -> Result<()> {
    let max = max_text_bytes(limits);
    if bytes <= max {
        return Ok(());
    }
    let cause = format!(
        "more than {max} bytes of comments or in one line; this maximum depends on the `bytes` \
         limit, which can be raised"
    );
    Err(Error::new(ErrorKind::Limit(Limit::Bytes), cause))
}
