//! Reading text: of patterns, of maps and of rule files.
//!
//! Bytes come in through `decode` (gzip and encodings) and `source` (lines, places and code tags).
//! This file has what is needed for free text, such as names, authors and comments.

mod decode;
#[cfg(feature = "files")]
mod gzip;
mod line;
mod source;

use std::borrow::Cow;

pub(crate) use line::{Line, Lines, Place, after, split_pair};
pub(crate) use source::{AfterBlock, SendSource, Source, Text};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{Limit, Limits};

/// What a comment costs beyond its text, so that millions of empty ones count too.
pub(crate) const LINE_OVERHEAD: u64 = 32;

/// The error for input that breaks its format's rules.
#[cold]
pub(crate) fn malformed(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Parse, cause)
}

#[cfg(not(feature = "files"))]
const NOT_UTF_8: &str = "text that is not UTF-8";

/// The error for `what`, which only a build with the `files` feature reads or writes.
pub(crate) fn needs_files(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, format!("{what} needs the `files` feature of sparselife"))
}

/// Text that is not UTF-8 is taken as Windows-1252, which includes Latin-1.
#[inline]
pub(crate) fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => text.into(),
        #[cfg(feature = "files")]
        Err(_) => encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0,
        // This is only ever looked at, since `Source::line` refuses such text.
        #[cfg(not(feature = "files"))]
        Err(_) => String::from_utf8_lossy(bytes),
    }
}

/// Spaces of every kind, and the invisible marks that web pages and DOS leave in text.
#[inline]
pub(crate) fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{1a}' | '\u{200b}' | '\u{feff}')
}

fn breaks_line(character: char) -> bool {
    character.is_control() && character != '\t' || matches!(character, '\u{2028}' | '\u{2029}')
}

/// `text` with nothing in it that could end a line or drive a terminal. It keeps its indent.
pub(crate) fn one_line(text: &str) -> String {
    text.trim_end_matches(|c| is_blank(c) || breaks_line(c)).replace(breaks_line, " ")
}

/// A name or an author, unless it is blank.
pub(crate) fn label(text: &str) -> Option<String> {
    Some(one_line(text).trim_start_matches(is_blank).to_owned()).filter(|text| !text.is_empty())
}

/// The start of `text` in quotes, for a message.
pub(crate) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(60).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}

/// What `text` counts for, by the lines that it will become.
pub(crate) fn size_as_lines(text: &str) -> u64 {
    text.len() as u64 + text.split(['\n', '\r']).count() as u64 * LINE_OVERHEAD
}

/// The most text that a reader holds: in one line, or in all the comments together.
pub(crate) fn allowance(limits: &Limits) -> u64 {
    (limits.get(Limit::Bytes) / 64).max(1 << 20)
}

pub(crate) fn check_size(bytes: u64, limits: &Limits) -> Result<()> {
    let most = allowance(limits);
    if bytes <= most {
        return Ok(());
    }
    let cause = format!(
        "more than {most} bytes of comments or in one line, which is their share of the `bytes` \
         limit and can be raised with it"
    );
    Err(Error::new(ErrorKind::Limit(Limit::Bytes), cause))
}
