//! One line of input, and the numbers in it.

use std::borrow::Cow;

use super::{malformed, text};
use crate::count::{Coordinate, Count};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;

/// A line and a column, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub(super) line: u64,
    pub(super) column: u64,
}

impl Place {
    pub(super) const START: Self = Self { line: 1, column: 1 };

    pub(super) fn mark(self, error: Error) -> Error {
        error.at(self.line, self.column)
    }
}

/// A line, or the rest of one. Its methods take slices of [`Line::text`], to name their places.
pub(super) struct Line<'a> {
    pub(super) raw: Cow<'a, str>,
    pub(super) start: Place,
}

impl Line<'_> {
    /// The line without the blanks around it.
    #[inline]
    pub(super) fn text(&self) -> &str {
        self.raw.trim_matches(text::is_blank)
    }

    /// For a line such as `#N Glider`, the tag `N` and the text after one blank.
    pub(super) fn tagged(&self) -> Option<(&str, &str)> {
        let rest = self.text().strip_prefix('#')?;
        Some(rest.split_once(text::is_blank).unwrap_or((rest, &rest[rest.len()..])))
    }

    pub(super) fn place_of(&self, part: &str) -> Place {
        let offset = part.as_ptr().addr().wrapping_sub(self.raw.as_ptr().addr());
        let before = self.raw.get(..offset).unwrap_or_default();
        Place { column: self.start.column + before.chars().count() as u64, ..self.start }
    }

    #[cold]
    pub(super) fn error(&self, part: &str, cause: impl Into<String>) -> Error {
        self.place_of(part).mark(malformed(cause))
    }

    pub(super) fn count(&self, part: &str, limits: &Limits) -> Result<Count> {
        self.require_digits(part, part.strip_prefix('+').unwrap_or(part))?;
        Count::parse_with(part.trim_start_matches('+'), limits)
            .map_err(|error| self.place_of(part).mark(error))
    }

    pub(super) fn coordinate(&self, part: &str, limits: &Limits) -> Result<Coordinate> {
        self.require_digits(part, part.strip_prefix(['+', '-']).unwrap_or(part))?;
        Coordinate::parse_with(part, limits).map_err(|error| self.place_of(part).mark(error))
    }

    #[inline]
    pub(super) fn small_coordinate(&self, part: &str) -> Result<i64> {
        part.parse().or_else(|_| {
            self.require_digits(part, part.strip_prefix(['+', '-']).unwrap_or(part))?;
            let cause =
                format!("the coordinate {} is outside the range of i64", text::quoted(part));
            Err(self.place_of(part).mark(Error::new(ErrorKind::OutOfRange, cause)))
        })
    }

    /// Splits `x y` or `x,y`.
    #[inline]
    pub(super) fn pair<'p>(&self, part: &'p str) -> Result<[&'p str; 2]> {
        let (x, y) = part
            .split_once(',')
            .or_else(|| part.trim_start().split_once(text::is_blank))
            .map(|(x, y)| (x.trim(), y.trim()))
            .filter(|(_, y)| !y.contains(|c| c == ',' || text::is_blank(c)))
            .ok_or_else(|| {
                let found = text::quoted(part);
                self.error(part, format!("expected a pair of two coordinates, but found {found}"))
            })?;
        Ok([x, y])
    }

    fn require_digits(&self, part: &str, digits: &str) -> Result<()> {
        if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(());
        }
        Err(self.error(part, format!("expected a whole number, but found {}", text::quoted(part))))
    }
}

/// What follows `prefix` in `text`, in either case.
pub(super) fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
