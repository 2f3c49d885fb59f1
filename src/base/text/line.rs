//! Defines [`Line`], a line of input that keeps its position in the file so that errors can point
//! to it. Its methods also parse the numbers in the line.
//!
//! A *blank* is whitespace or an invisible mark, as [`text::is_blank`] defines it.

use std::borrow::Cow;

use crate::base::count::{Coordinate, Count};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::Limits;
use crate::base::text;
use crate::base::text::malformed;

/// A position in a text file: a line and a column, both counted from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TextPosition {
    pub(crate) line: u64,
    pub(crate) column: u64,
}

impl TextPosition {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// Adds this position to `error`, unless the error already has one.
    pub(crate) fn attach_to(self, error: Error) -> Error {
        error.at(self.line, self.column)
    }
}

/// A piece of input and the position where it starts. It is usually one line, but can be part of a
/// line or several lines.
///
/// Methods with a `part` parameter expect a subslice of this line's own text. They use its address
/// to find its position.
#[derive(Clone)]
pub(crate) struct Line<'a> {
    /// The text, including any blanks around it.
    pub(crate) raw: Cow<'a, str>,
    pub(crate) start: TextPosition,
}

impl Line<'_> {
    /// Returns the text without the blanks around it.
    #[inline]
    pub(crate) fn text(&self) -> &str {
        self.raw.trim_matches(text::is_blank)
    }

    /// Returns the position where `part` starts. This scans the line, so call it only for an error
    /// or once per line.
    pub(crate) fn position_of(&self, part: &str) -> TextPosition {
        // If `part` lies outside this line after all, `before` is empty and the line's start is
        // returned.
        let offset = part.as_ptr().addr().wrapping_sub(self.raw.as_ptr().addr());
        let before = self.raw.get(..offset).unwrap_or_default();
        let Some((earlier_lines, own_line)) = before.rsplit_once('\n') else {
            return TextPosition {
                column: self.start.column + before.chars().count() as u64,
                ..self.start
            };
        };
        let line = self.start.line
            + 1
            + memchr::memchr_iter(b'\n', earlier_lines.as_bytes()).count() as u64;
        TextPosition { line, column: 1 + own_line.chars().count() as u64 }
    }

    /// Splits text of several lines into single lines, each with its position.
    pub(crate) fn lines(&self) -> LineIter<'_> {
        LineIter { rest: &self.raw, position: self.start }
    }

    /// Returns a parse error that points to `part`.
    #[cold]
    pub(crate) fn error(&self, part: &str, cause: impl Into<String>) -> Error {
        self.position_of(part).attach_to(malformed(cause))
    }

    /// Parses `part` as a decimal count, with an optional plus sign.
    pub(crate) fn parse_count(&self, part: &str, limits: &Limits) -> Result<Count> {
        self.require_digits(part, part.strip_prefix('+').unwrap_or(part))?;
        Count::parse_with(part.trim_start_matches('+'), limits)
            .map_err(|error| self.position_of(part).attach_to(error))
    }

    /// Parses `part` as a decimal coordinate of any size, with an optional sign.
    pub(crate) fn parse_coordinate(&self, part: &str, limits: &Limits) -> Result<Coordinate> {
        self.require_digits(part, part.strip_prefix(['+', '-']).unwrap_or(part))?;
        Coordinate::parse_with(part, limits)
            .map_err(|error| self.position_of(part).attach_to(error))
    }

    /// Parses `part` as a decimal coordinate that must fit in `i64`.
    #[inline]
    pub(crate) fn parse_i64(&self, part: &str) -> Result<i64> {
        part.parse().or_else(|_| {
            // The text is either not a number at all, or too large.
            self.require_digits(part, part.strip_prefix(['+', '-']).unwrap_or(part))?;
            let cause =
                format!("the coordinate {} is outside the range of i64", text::quoted(part));
            Err(self.position_of(part).attach_to(Error::new(ErrorKind::OutOfRange, cause)))
        })
    }

    /// Splits `part`, which must look like `x y` or `x,y`, into its two fields.
    #[inline]
    pub(crate) fn pair<'p>(&self, part: &'p str) -> Result<[&'p str; 2]> {
        split_pair(part).ok_or_else(|| {
            let found = text::quoted(part);
            self.error(part, format!("expected a pair of two coordinates, but found {found}"))
        })
    }

    /// Returns an error that points to `part` unless `digits`, which is `part` without its sign,
    /// consists of one or more decimal digits.
    fn require_digits(&self, part: &str, digits: &str) -> Result<()> {
        if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(());
        }
        Err(self.error(part, format!("expected a whole number, but found {}", text::quoted(part))))
    }
}

/// An iterator over the lines of a text, each with its position.
#[derive(Clone)]
pub(crate) struct LineIter<'a> {
    /// The text that has not been read yet.
    rest: &'a str,
    /// The position where `rest` starts.
    position: TextPosition,
}

impl<'a> LineIter<'a> {
    /// Returns the text that has not been read yet.
    pub(crate) fn rest(&self) -> &'a str {
        self.rest
    }

    /// Skips ahead to the start of `part`, which must be a subslice of [`Self::rest`]. Returns
    /// `part` with its position.
    pub(crate) fn skip_to(&mut self, part: &'a str) -> Line<'a> {
        self.position = Line { raw: self.rest.into(), start: self.position }.position_of(part);
        self.rest = &self.rest[part.as_ptr().addr() - self.rest.as_ptr().addr()..];
        Line { raw: part.into(), start: self.position }
    }
}

impl<'a> Iterator for LineIter<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let line = self.rest.split_inclusive('\n').next()?;
        let start = self.position;
        self.rest = &self.rest[line.len()..];
        self.position = TextPosition { line: start.line + 1, column: 1 };
        Some(Line { raw: line.trim_end_matches('\n').into(), start })
    }
}

/// Splits `x y` or `x,y` into its two fields. Returns `None` if there is no separator, or if the
/// second field contains another separator.
#[inline]
pub(crate) fn split_pair(text: &str) -> Option<[&str; 2]> {
    let (x, y) = text.split_once(',').or_else(|| text.trim_start().split_once(text::is_blank))?;
    let (x, y) = (x.trim(), y.trim());
    (!y.contains(|c| c == ',' || text::is_blank(c))).then_some([x, y])
}

/// Returns the rest of `text` if it starts with `prefix`, ignoring ASCII case.
pub(crate) fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
