//! Parsers for the values of options: counts, points, rectangles, sizes, times and so on.

use std::convert::Infallible;
use std::ffi::OsStr;
use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Arg, Command};
use sparselife::{Coordinate, Count, Error, ErrorKind, Limit, Limits, Point, Rect};

use crate::failure::{Failure, Result};

/// The reason that a value could not be parsed. Clap prints it after "invalid value".
type ParseFailure = Box<dyn std::error::Error + Send + Sync>;

/// A number of any size, kept as text. It can be parsed only once the limits are known, and
/// `--limit digits=N` may come later on the command line.
#[derive(Clone, Debug)]
pub(crate) struct UnparsedNumber(String);

impl UnparsedNumber {
    pub(crate) fn count(&self, limits: &Limits) -> Result<Count> {
        Count::parse_with(&self.0, limits).map_err(bad_number)
    }

    pub(crate) fn coordinate(&self, limits: &Limits) -> Result<Coordinate> {
        Coordinate::parse_with(&self.0, limits).map_err(bad_number)
    }
}

/// Converts an error in parsing a number. Malformed text counts as bad usage (exit status 2).
/// Any other error, such as exceeding a limit, is converted as usual.
fn bad_number(error: Error) -> Failure {
    if error.kind() == ErrorKind::Parse { Failure::usage(error) } else { error.into() }
}

impl FromStr for UnparsedNumber {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.to_owned()))
    }
}

/// A parser that uses the library's `FromStr` for `T`. The listed choices are only for help and
/// completions, so the parser may accept other values too.
#[derive(Clone)]
pub(crate) struct OneOf<T>(pub(crate) Vec<T>);

impl<T> TypedValueParser for OneOf<T>
where
    T: Display + FromStr<Err = Error> + Clone + Send + Sync + 'static,
{
    type Value = T;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        text: &OsStr,
    ) -> Result<T, clap::Error> {
        T::from_str.parse_ref(command, arg, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        // Clap accepts only `&'static str` here, so the names are leaked.
        Some(Box::new(self.0.iter().map(|choice| PossibleValue::new(&*choice.to_string().leak()))))
    }
}

/// Parses a count in any notation that [`Count`] accepts, such as `1e6`. It must fit in `T`.
pub(crate) fn count<T: TryFrom<Count, Error = Error>>(text: &str) -> Result<T, ParseFailure> {
    Ok(text.parse::<Count>()?.try_into()?)
}

/// Parses a count as [`count`] does, but rejects zero.
pub(crate) fn positive<T: TryFrom<Count, Error = Error>>(text: &str) -> Result<T, ParseFailure> {
    if text.parse::<Count>()?.is_zero() { Err("it must be at least 1".into()) } else { count(text) }
}

/// Splits `text` at its commas into exactly `N` parts. `form` shows the expected form in the error.
fn parts<'a, const N: usize>(text: &'a str, form: &str) -> Result<[&'a str; N], ParseFailure> {
    let parts: Vec<&str> = text.split(',').collect();
    parts.try_into().map_err(|_| format!("expected {N} numbers, as {form}").into())
}

fn coordinate(text: &str) -> Result<i64, ParseFailure> {
    Ok(text.parse::<Coordinate>()?.try_into()?)
}

/// Parses `X,Y`.
pub(crate) fn point(text: &str) -> Result<Point, ParseFailure> {
    let [x, y] = parts(text, "X,Y")?;
    Ok(Point::new(coordinate(x)?, coordinate(y)?))
}

/// Splits `DX,DY` into two numbers of any size.
pub(crate) fn offset(text: &str) -> Result<[UnparsedNumber; 2], ParseFailure> {
    Ok(parts(text, "DX,DY")?.map(|part| UnparsedNumber(part.to_owned())))
}

/// Parses `X,Y,W,H`: the top-left cell, the width and the height.
pub(crate) fn rect(text: &str) -> Result<Rect, ParseFailure> {
    let [x, y, width, height] = parts(text, "X,Y,W,H")?;
    Ok(Rect::new(coordinate(x)?, coordinate(y)?, count(width)?, count(height)?)?)
}

/// Parses a width and a height from `WxH`, `W,H`, or one number for a square.
pub(crate) fn size<T: TryFrom<Count, Error = Error>>(text: &str) -> Result<(T, T), ParseFailure> {
    let (width, height) = text.split_once(['x', 'X', ',']).unwrap_or((text, text));
    Ok((positive(width)?, positive(height)?))
}

/// Parses a number from 0 to 1, written like `0.375` or `37.5%`.
pub(crate) fn fraction(text: &str) -> Result<f64, ParseFailure> {
    let fraction = match text.strip_suffix('%') {
        // Appending `e-2` divides by 100 without a second rounding error.
        Some(percent) => format!("{percent}e-2").parse(),
        None => text.parse(),
    };
    let fraction = fraction.ok().filter(|fraction| (0.0..=1.0).contains(fraction));
    fraction.ok_or_else(|| "expected a number from 0 to 1, or from 0% to 100%".into())
}

/// Parses `NAME=N`, the value of `--limit`. `N` may have a unit, as in [`bytes`], and `NAME=none`
/// gives the largest possible limit.
pub(crate) fn limit(text: &str) -> Result<(Limit, u64), ParseFailure> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=N, such as nodes=1e8")?;
    let value = if value.eq_ignore_ascii_case("none") { u64::MAX } else { bytes(value)? };
    Ok((name.parse()?, value))
}

/// Splits a quantity such as `128M` into its number and its unit, which is made lowercase.
fn split_unit(text: &str) -> (&str, String) {
    let number = text.trim_end_matches(char::is_alphabetic);
    (number.trim(), text[number.len()..].to_lowercase())
}

/// Parses a number of bytes such as `128M`, `1.5GiB` or `2^30`. Units are powers of 1024.
pub(crate) fn bytes(text: &str) -> Result<u64, ParseFailure> {
    let (number, unit) = split_unit(text);
    // Reduce the unit to its prefix: `m`, `mb` and `mib` all become `m`. `ib` alone is not a unit.
    let prefix = unit.strip_suffix("ib").filter(|prefix| !prefix.is_empty());
    let prefix = prefix.or(unit.strip_suffix('b')).unwrap_or(&unit);
    let power_of_1024 = ["", "k", "m", "g", "t"]
        .iter()
        .position(|&known| known == prefix)
        .filter(|_| !number.is_empty())
        .ok_or("expected a size such as 500K, 128M or 1.5G")?;
    let bytes_per_unit = 1u64 << (10 * power_of_1024);
    if number.contains('.') && bytes_per_unit > 1 {
        let bytes = number.parse::<f64>()? * bytes_per_unit as f64;
        let fits = (0.0..u64::MAX as f64).contains(&bytes);
        return fits.then_some(bytes as u64).ok_or_else(|| "the size is out of range".into());
    }
    Ok((number.parse::<Count>()? * bytes_per_unit.into()).try_into()?)
}

/// Parses a time such as `500ms`, `1.5s`, `10m` or `8h`. A number with no unit is in seconds.
pub(crate) fn duration(text: &str) -> Result<Duration, ParseFailure> {
    let (number, unit) = split_unit(text);
    let seconds_per_unit = match unit.as_str() {
        "ms" => Some(0.001),
        "" | "s" | "sec" => Some(1.0),
        "m" | "min" => Some(60.0),
        "h" => Some(3600.0),
        "d" => Some(86_400.0),
        _ => None,
    };
    let seconds =
        seconds_per_unit.zip(number.parse::<f64>().ok()).map(|(factor, number)| factor * number);
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| "expected a time such as 500ms, 1.5s, 10m or 8h".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_powers_of_1024() {
        let sizes = [
            ("128M", 128 << 20),
            ("1.5GiB", 3 << 29),
            ("64 kb", 1 << 16),
            ("2^30", 1 << 30),
            ("1e3", 1000),
        ];
        for (text, expected) in sizes {
            assert_eq!(bytes(text).unwrap(), expected, "{text}");
        }
        for text in ["", "M", "12Q", "-1M", "-1.5M", "1.5", "2^64", "1e30T", "5ib"] {
            assert!(bytes(text).is_err(), "{text}");
        }
    }

    #[test]
    fn times_take_units_and_fractions() {
        for (text, millis) in
            [("0.05s", 50), ("250ms", 250), ("2", 2000), ("1.5m", 90_000), ("8h", 28_800_000)]
        {
            assert_eq!(duration(text).unwrap(), Duration::from_millis(millis), "{text}");
        }
        for text in ["", "s", "-1s", "nan", "inf", "3 weeks", "1e400"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_percentage_is_the_same_number_as_its_decimal() {
        assert_eq!(fraction("33.3%").unwrap(), 0.333);
        assert!(fraction("50").is_err());
    }
}
