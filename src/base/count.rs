//! [`Count`] and [`Coordinate`]: exact integers of any size. HashLife can reach generations,
//! populations and positions that no primitive integer holds.

use std::cmp::Ordering;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};
use std::str::FromStr;

use num_bigint::{BigInt, BigUint};
use num_traits::{CheckedSub, Pow, ToPrimitive, Zero};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{Limit, Limits};

/// An exact whole number of any size, never negative: a population, a generation or an area.
///
/// It can be compared with the primitive integers, and a `u64` can be added to it. It parses from
/// `1000000`, `1_000_000`, `1,000,000`, `1e6`, `1.5e6`, `10^6` or `2^20`. Serde stores it as a
/// decimal string.
///
/// ```
/// use sparselife::Count;
///
/// let million: Count = "1e6".parse()?;
/// assert_eq!(&million + 1, 1_000_001);
/// assert_eq!(u32::try_from(&million)?, 1_000_000);
/// assert!(u64::try_from(Count::power_of_two(200)).is_err());
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(pub(crate) BigUint);

/// An exact signed position on one axis, of any size.
///
/// It can be compared with the primitive integers, and parses like a [`Count`] with an optional
/// sign. Serde stores it as a decimal string.
///
/// ```
/// use sparselife::Coordinate;
///
/// let x: Coordinate = "-2^10".parse()?;
/// assert_eq!(x, -1024);
/// assert_eq!(i64::try_from(x + Coordinate::from(24))?, -1000);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Coordinate(pub(crate) BigInt);

impl Count {
    /// The count 0.
    pub const ZERO: Self = Self(BigUint::ZERO);

    /// Returns 2 to the power of `exponent`.
    pub fn power_of_two(exponent: u32) -> Self {
        Self(BigUint::from(1u8) << exponent)
    }

    /// Returns whether this is zero.
    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    /// Returns `self - other`, or `None` if that would be negative.
    pub fn checked_sub(&self, other: &Self) -> Option<Self> {
        self.0.checked_sub(&other.0).map(Self)
    }

    /// Returns the nearest `f64`, for plots and progress bars. The result is infinite above about
    /// 10^308.
    pub fn to_f64_lossy(&self) -> f64 {
        // `to_f64` returns an `Option` because its trait does. For a `BigUint` it is never `None`.
        self.0.to_f64().unwrap_or(f64::INFINITY)
    }

    /// Parses `text` like [`FromStr`], under the given limits.
    ///
    /// ```
    /// use sparselife::{Count, Limit, Limits};
    ///
    /// let limits = Limits::new().with(Limit::Digits, 4);
    /// assert_eq!(Count::parse_with("2^10", &limits)?, 1024);
    /// assert!(Count::parse_with("2^20", &limits).is_err());
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `text` is not a whole number, or its value has more digits than
    /// [`Limit::Digits`].
    pub fn parse_with(text: &str, limits: &Limits) -> Result<Self> {
        let text = text.trim();
        let malformed = || {
            let shown: String = text.chars().take(40).collect();
            let cause =
                format!("{shown:?} is not a whole number such as 1000, 1_000, 1.5e3 or 2^10");
            Error::new(ErrorKind::Parse, cause)
        };
        let parse_digits = |part: &str| {
            let separator = if has_thousands_separators(part) { b',' } else { b'_' };
            let digits: Vec<u8> = part.bytes().filter(|&byte| byte != separator).collect();
            limits.check(Limit::Digits, digits.len() as u64)?;
            if !digits.iter().all(u8::is_ascii_digit) {
                return Err(malformed());
            }
            BigUint::parse_bytes(&digits, 10).ok_or_else(malformed)
        };
        let power = |base: BigUint, exponent: BigUint| {
            // Any power of 0 or 1 is small, however large the exponent.
            if base.bits() <= 1 {
                return Ok(if exponent.is_zero() { BigUint::from(1u8) } else { base });
            }
            // Check a lower bound on the result's digits, so that a huge power is rejected before
            // it is computed. A decimal digit holds less than four bits.
            let exponent = exponent.to_u64().unwrap_or(u64::MAX);
            limits.check(Limit::Digits, (base.bits() - 1).saturating_mul(exponent) / 4)?;
            Ok::<_, Error>(Pow::pow(base, exponent))
        };
        let count = Self(if let Some((base, exponent)) = text.split_once('^') {
            power(parse_digits(base)?, parse_digits(exponent)?)?
        } else if let Some((mantissa, exponent)) = text.split_once(['e', 'E']) {
            let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
            let fraction = fraction.trim_end_matches('0');
            let exponent = parse_digits(exponent.strip_prefix('+').unwrap_or(exponent))?;
            // The number is whole only if the exponent covers every digit after the point.
            let zeros = exponent.checked_sub(&fraction.len().into()).ok_or_else(malformed)?;
            // A mantissa may have a decimal point or separators, but not both.
            if mantissa.contains('.') && mantissa.contains([',', '_']) {
                return Err(malformed());
            }
            parse_digits(&format!("{whole}{fraction}"))? * power(BigUint::from(10u8), zeros)?
        } else {
            parse_digits(text)?
        });
        limits.check(Limit::Digits, count.digits())?;
        Ok(count)
    }

    /// Returns the number of decimal digits.
    pub(crate) fn digits(&self) -> u64 {
        self.to_string().len() as u64
    }

    /// Returns roughly how many bytes this count occupies, including the allocator's overhead.
    pub(crate) fn memory_usage(&self) -> u64 {
        2 * size_of::<Self>() as u64 + self.0.bits() / 8
    }

    /// Returns the number of generations from this generation to `target`. Fails if `target` is
    /// earlier.
    pub(crate) fn generations_until(&self, target: &Self) -> Result<Self> {
        target.checked_sub(self).ok_or_else(|| {
            let cause = format!("cannot go back to generation {target}: the pattern is at {self}");
            Error::new(ErrorKind::Invalid, cause)
        })
    }

    pub(crate) fn is_odd(&self) -> bool {
        self.0.bit(0)
    }

    /// Returns the value, or `u64::MAX` if it is larger. That is enough for comparing with a limit.
    pub(crate) fn saturating_u64(&self) -> u64 {
        self.0.to_u64().unwrap_or(u64::MAX)
    }
}

/// Returns whether the commas in `number` are thousands separators. A comma in any other position
/// might be a decimal comma, so it must not be skipped.
fn has_thousands_separators(number: &str) -> bool {
    number.split_once(',').is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && rest.split(',').all(|group| group.len() == 3)
    })
}

impl Coordinate {
    /// Parses `text` like [`FromStr`], under the given limits.
    ///
    /// # Errors
    /// If `text` is not an integer, or its value has more digits than [`Limit::Digits`].
    pub fn parse_with(text: &str, limits: &Limits) -> Result<Self> {
        let text = text.trim();
        let magnitude = Count::parse_with(text.strip_prefix(['-', '+']).unwrap_or(text), limits)?;
        Ok(if text.starts_with('-') { -Self::from(magnitude) } else { magnitude.into() })
    }
}

/// A number of generations: a `u64`, a [`Count`] or a reference to one.
///
/// No other primitive type is accepted. If several were, Rust would infer `i32` for a literal such
/// as `5 << 30`, which would overflow silently. Write `u64::from(n)` for a `u32`. This trait is
/// sealed.
///
/// ```
/// use sparselife::{Count, Pattern};
///
/// let block: Pattern = "2o$2o!".parse()?;
/// assert_eq!(block.with_generation(5 << 30).generation(), 5_368_709_120_u64);
/// assert_eq!(block.with_generation(Count::power_of_two(10)).generation(), 1024);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `u64` or a `Count`",
    label = "convert it with `u64::from(…)` or `Count::from(…)`",
    note = "if other integer types were accepted, a literal such as `5 << 30` would overflow as an `i32`"
)]
pub trait IntoCount: Into<Count> + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! into_count {
    ($($source:ty),*) => {$(
        impl sealed::Sealed for $source {}
        impl IntoCount for $source {}
    )*};
}
into_count!(u64, Count, &Count);

impl From<Count> for Coordinate {
    fn from(count: Count) -> Self {
        Self(count.0.into())
    }
}

impl Neg for Coordinate {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl AddAssign<&Count> for Count {
    fn add_assign(&mut self, other: &Count) {
        self.0 += &other.0;
    }
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Count) {
        self.0 += other.0;
    }
}

impl AddAssign<u64> for Count {
    fn add_assign(&mut self, other: u64) {
        self.0 += other;
    }
}

impl Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        Self(counts.map(|count| count.0).sum())
    }
}

/// Implements binary operators, for both values and references.
macro_rules! operators {
    ($($number:ident: $operator:ident $method:ident),*) => {$(
        impl $operator for $number {
            type Output = $number;

            fn $method(self, other: Self) -> $number {
                $number(self.0.$method(other.0))
            }
        }

        impl $operator for &$number {
            type Output = $number;

            fn $method(self, other: Self) -> $number {
                $number((&self.0).$method(&other.0))
            }
        }
    )*};
}
operators!(Count: Add add, Count: Mul mul, Coordinate: Add add, Coordinate: Sub sub);

impl Add<u64> for Count {
    type Output = Count;

    fn add(self, other: u64) -> Count {
        Count(self.0 + other)
    }
}

impl Add<u64> for &Count {
    type Output = Count;

    fn add(self, other: u64) -> Count {
        Count(&self.0 + other)
    }
}

macro_rules! from_primitives {
    ($number:ident: $($primitive:ty)*) => {$(
        impl From<$primitive> for $number {
            fn from(value: $primitive) -> Self {
                Self(value.into())
            }
        }
    )*};
}
from_primitives!(Count: u8 u16 u32 u64 u128 usize);
from_primitives!(Coordinate: i32 i64 i128 u32 u64 u128 usize);

macro_rules! count_from_signed {
    ($($primitive:ty)*) => {$(
        impl TryFrom<$primitive> for Count {
            type Error = Error;

            fn try_from(value: $primitive) -> Result<Self> {
                u128::try_from(value).map(Self::from).map_err(|_| {
                    Error::new(ErrorKind::OutOfRange, format!("{value} is negative; a count cannot be"))
                })
            }
        }
    )*};
}
count_from_signed!(i32 i64 i128);

/// Implements fallible conversions to primitive integers, and comparisons with them.
macro_rules! convert_and_compare_with_primitives {
    ($number:ident: $($primitive:ty)*) => {$(
        impl TryFrom<&$number> for $primitive {
            type Error = Error;

            fn try_from(value: &$number) -> Result<Self> {
                Self::try_from(&value.0).map_err(|_| {
                    let cause = format!("{value} does not fit in {}", stringify!($primitive));
                    Error::new(ErrorKind::OutOfRange, cause)
                })
            }
        }

        impl TryFrom<$number> for $primitive {
            type Error = Error;

            fn try_from(value: $number) -> Result<Self> {
                Self::try_from(&value)
            }
        }

        impl PartialEq<$primitive> for $number {
            fn eq(&self, other: &$primitive) -> bool {
                self.partial_cmp(other) == Some(Ordering::Equal)
            }
        }

        impl PartialOrd<$primitive> for $number {
            fn partial_cmp(&self, other: &$primitive) -> Option<Ordering> {
                Some(BigInt::from(self.0.clone()).cmp(&BigInt::from(*other)))
            }
        }
    )*};
}
convert_and_compare_with_primitives!(Count: i32 i64 i128 u32 u64 u128 usize);
convert_and_compare_with_primitives!(Coordinate: i32 i64 i128 u32 u64 u128 usize);

/// Implements conversion from a reference, printing, parsing and serialization.
macro_rules! text_conversions {
    ($($number:ident)*) => {$(
        impl From<&$number> for $number {
            fn from(value: &$number) -> Self {
                value.clone()
            }
        }

        impl fmt::Display for $number {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.0, formatter)
            }
        }

        impl fmt::Debug for $number {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, formatter)
            }
        }

        impl FromStr for $number {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                Self::parse_with(text, &Limits::default())
            }
        }

        impl Serialize for $number {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $number {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let UnparsedInteger(text) = UnparsedInteger::deserialize(deserializer)?;
                text.parse().map_err(de::Error::custom)
            }
        }
    )*};
}
text_conversions!(Count Coordinate);

/// The text of a deserialized integer, before it is parsed. It is read from a string, or also from
/// a number in a human-readable format such as JSON.
pub(crate) struct UnparsedInteger(pub(crate) String);

impl<'de> Deserialize<'de> for UnparsedInteger {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct DigitsVisitor;

        impl de::Visitor<'_> for DigitsVisitor {
            type Value = UnparsedInteger;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a whole number, in quotes if it is past 64 bits")
            }

            fn visit_str<E>(self, text: &str) -> Result<UnparsedInteger, E> {
                Ok(UnparsedInteger(text.to_owned()))
            }

            fn visit_i64<E>(self, value: i64) -> Result<UnparsedInteger, E> {
                Ok(UnparsedInteger(value.to_string()))
            }

            fn visit_u64<E>(self, value: u64) -> Result<UnparsedInteger, E> {
                Ok(UnparsedInteger(value.to_string()))
            }
        }

        if deserializer.is_human_readable() {
            deserializer.deserialize_any(DigitsVisitor)
        } else {
            deserializer.deserialize_str(DigitsVisitor)
        }
    }
}
