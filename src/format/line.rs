//! One line of input, and the numbers in it.

use std::borrow::Cow;

use super::states::States;
use super::{malformed, text};
use crate::count::{Coordinate, Count};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;

/// How a setting's tag may be written, its usual tag, and what tells its value from prose.
type Setting = (&'static str, &'static str, fn(&str) -> bool);

const SETTINGS: [Setting; 9] = [
    ("CXRLE", "CXRLE", |fields| fields.contains('=')),
    ("Rule", "R", is_rule),
    ("R", "R", is_rule),
    ("R", "R", is_pair),
    ("Position", "P", is_pair),
    ("P", "P", is_pair),
    ("Generation", "G", is_number),
    ("Gen", "G", is_number),
    ("G", "G", is_number),
];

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

    /// As [`tagged`](Self::tagged), but it also knows a setting by its value where the blank is
    /// left out or the tag is spelled out: `#P-1 2`, `#G100`, `#Rule B36/S23`. Prose is left alone.
    pub(super) fn setting(&self) -> Option<(&str, &str)> {
        let rest = self.text().strip_prefix('#')?;
        let settings = SETTINGS.iter().filter_map(|&(written, tag, fits)| {
            let is_filler = |character| matches!(character, ':' | '=') || text::is_blank(character);
            let value = after(rest, written)?.trim_start_matches(is_filler);
            fits(value).then_some((tag, value))
        });
        settings.chain(self.tagged()).next()
    }

    /// Whether this could be a row of a picture whose live cells are `#`.
    pub(super) fn is_row_of_hashes(&self) -> bool {
        self.text().bytes().all(|byte| matches!(byte, b'#' | b'.'))
    }

    /// It costs a pass over the line, so it is for errors and for once in a line.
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

fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_pair(text: &str) -> bool {
    split_pair(text).is_some_and(|pair| pair.into_iter().all(is_number))
}

#[inline]
fn split_pair(text: &str) -> Option<[&str; 2]> {
    let (x, y) = text.split_once(',').or_else(|| text.trim_start().split_once(text::is_blank))?;
    let (x, y) = (x.trim(), y.trim());
    (!y.contains(|c| c == ',' || text::is_blank(c))).then_some([x, y])
}

/// A rule, or one word that is plainly meant as one and must be refused rather than passed over.
fn is_rule(text: &str) -> bool {
    let counts = text.strip_prefix(['B', 'b', 'S', 's']).unwrap_or(text);
    let is_meant = counts.starts_with(|c: char| c == '/' || c.is_ascii_digit())
        && text.contains('/')
        && !text.contains(text::is_blank);
    // A bare number or a letter or two may parse, as in `#Rule 30` and `#Rules`.
    is_meant || (text.len() > 2 && !is_number(text) && States::parse_rule(text).is_ok())
}

/// What follows `prefix` in `text`, in either case.
pub(super) fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
