//! One line of input, and the numbers in it.

use std::borrow::Cow;

use crate::base::count::{Coordinate, Count};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::Limits;
use crate::base::text;
use crate::base::text::malformed;

/// A line and a column, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) line: u64,
    pub(crate) column: u64,
}

impl Place {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    pub(crate) fn mark(self, error: Error) -> Error {
        error.at(self.line, self.column)
    }
}

/// A line, part of one, or several. Its methods take slices of [`Line::text`], to name their places.
#[derive(Clone)]
pub(crate) struct Line<'a> {
    pub(crate) raw: Cow<'a, str>,
    pub(crate) start: Place,
}

impl Line<'_> {
    /// The line without the blanks around it.
    #[inline]
    pub(crate) fn text(&self) -> &str {
        self.raw.trim_matches(text::is_blank)
    }

    /// It costs a pass over the line, so it is for errors and for once in a line.
    pub(crate) fn place_of(&self, part: &str) -> Place {
        let offset = part.as_ptr().addr().wrapping_sub(self.raw.as_ptr().addr());
        let before = self.raw.get(..offset).unwrap_or_default();
        let Some((above, last)) = before.rsplit_once('\n') else {
            return Place {
                column: self.start.column + before.chars().count() as u64,
                ..self.start
            };
        };
        let line =
            self.start.line + 1 + memchr::memchr_iter(b'\n', above.as_bytes()).count() as u64;
        Place { line, column: 1 + last.chars().count() as u64 }
    }

    pub(crate) fn lines(&self) -> Lines<'_> {
        Lines { rest: &self.raw, place: self.start }
    }

    #[cold]
    pub(crate) fn error(&self, part: &str, cause: impl Into<String>) -> Error {
        self.place_of(part).mark(malformed(cause))
    }

    pub(crate) fn count(&self, part: &str, limits: &Limits) -> Result<Count> {
        self.require_digits(part, part.strip_prefix('+').unwrap_or(part))?;
        Count::parse_with(part.trim_start_matches('+'), limits)
            .map_err(|error| self.place_of(part).mark(error))
    }

    pub(crate) fn coordinate(&self, part: &str, limits: &Limits) -> Result<Coordinate> {
        self.require_digits(part, part.strip_prefix(['+', '-']).unwrap_or(part))?;
        Coordinate::parse_with(part, limits).map_err(|error| self.place_of(part).mark(error))
    }

    #[inline]
    pub(crate) fn small_coordinate(&self, part: &str) -> Result<i64> {
        part.parse().or_else(|_| {
            self.require_digits(part, part.strip_prefix(['+', '-']).unwrap_or(part))?;
            let cause =
                format!("the coordinate {} is outside the range of i64", text::quoted(part));
            Err(self.place_of(part).mark(Error::new(ErrorKind::OutOfRange, cause)))
        })
    }

    /// Splits `x y` or `x,y`.
    #[inline]
    pub(crate) fn pair<'p>(&self, part: &'p str) -> Result<[&'p str; 2]> {
        split_pair(part).ok_or_else(|| {
            let found = text::quoted(part);
            self.error(part, format!("expected a pair of two coordinates, but found {found}"))
        })
    }

    fn require_digits(&self, part: &str, digits: &str) -> Result<()> {
        if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(());
        }
        Err(self.error(part, format!("expected a whole number, but found {}", text::quoted(part))))
    }
}

/// The lines of a text, each with its place.
#[derive(Clone)]
pub(crate) struct Lines<'a> {
    rest: &'a str,
    place: Place,
}

impl<'a> Lines<'a> {
    pub(crate) fn rest(&self) -> &'a str {
        self.rest
    }

    /// Goes on to the start of `part`, which is a slice of the rest, and returns it with its place.
    pub(crate) fn skip_to(&mut self, part: &'a str) -> Line<'a> {
        self.place = Line { raw: self.rest.into(), start: self.place }.place_of(part);
        self.rest = &self.rest[part.as_ptr().addr() - self.rest.as_ptr().addr()..];
        Line { raw: part.into(), start: self.place }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let line = self.rest.split_inclusive('\n').next()?;
        let start = self.place;
        self.rest = &self.rest[line.len()..];
        self.place = Place { line: start.line + 1, column: 1 };
        Some(Line { raw: line.trim_end_matches('\n').into(), start })
    }
}

#[inline]
pub(crate) fn split_pair(text: &str) -> Option<[&str; 2]> {
    let (x, y) = text.split_once(',').or_else(|| text.trim_start().split_once(text::is_blank))?;
    let (x, y) = (x.trim(), y.trim());
    (!y.contains(|c| c == ',' || text::is_blank(c))).then_some([x, y])
}

/// What follows `prefix` in `text`, in either case.
pub(crate) fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
