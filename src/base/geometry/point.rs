//! [`Point`], the position of one cell, and the serialized form of coordinates.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The offsets (dx, dy) of a cell's 3x3 neighborhood, including the cell itself, row by row. The
/// offset at index `8 - i` is the opposite of the one at `i`.
pub(crate) const OFFSETS_3X3: [(i64, i64); 9] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// The position of a cell. x grows right and y grows down.
///
/// Points sort in reading order: by row, then by column. Serde stores one as `[x, y]`.
///
/// ```
/// use sparselife::Point;
///
/// let point = Point::from((5, 0));
/// assert_eq!(point.checked_add(-5, 1), Some(Point::new(0, 1)));
/// assert!(point < Point::new(0, 1));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    /// The column.
    pub x: i64,
    /// The row.
    pub y: i64,
}

impl Point {
    /// Returns the point at column `x` and row `y`.
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    /// Returns this point moved by (`dx`, `dy`), or `None` if the result is outside the range of
    /// `i64`.
    #[inline]
    pub fn checked_add(self, dx: i64, dy: i64) -> Option<Self> {
        Some(Self::new(self.x.checked_add(dx)?, self.y.checked_add(dy)?))
    }
}

impl Ord for Point {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (self.y, self.x).cmp(&(other.y, other.x))
    }
}

impl PartialOrd for Point {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl From<(i64, i64)> for Point {
    fn from((x, y): (i64, i64)) -> Self {
        Self::new(x, y)
    }
}

impl From<&(i64, i64)> for Point {
    fn from(&cell: &(i64, i64)) -> Self {
        cell.into()
    }
}

impl From<&Point> for Point {
    fn from(point: &Point) -> Self {
        *point
    }
}

impl From<Point> for (i64, i64) {
    fn from(point: Point) -> Self {
        (point.x, point.y)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "({}, {})", self.x, self.y)
    }
}

impl Serialize for Point {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (StoredInteger(self.x.into()), StoredInteger(self.y.into())).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (x, y) = <(StoredInteger, StoredInteger)>::deserialize(deserializer)?;
        Ok(Self::new(x.coordinate()?, y.coordinate()?))
    }
}

/// The serialized form of a coordinate or of a rectangle's side, which can be as large as 2^64.
///
/// A text format gets a number, or a string if the magnitude is above 2^53, where many JSON readers
/// start to round. A binary format gets a pair, `low: i64` and `high: i8`, which stands for
/// `low + high * 2^64`, because not all such formats support `i128`.
pub(super) struct StoredInteger(pub(super) i128);

impl StoredInteger {
    /// Returns `low + high * 2^64`.
    fn from_parts(low: i64, high: i8) -> Self {
        Self(i128::from(low) + (i128::from(high) << 64))
    }

    /// Returns the value as an `i64`, or a deserialization error if it does not fit.
    pub(super) fn coordinate<E: de::Error>(self) -> Result<i64, E> {
        i64::try_from(self.0)
            .map_err(|_| E::custom(format!("{} is outside the range of i64", self.0)))
    }
}

impl Serialize for StoredInteger {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            let low = self.0 as i64;
            let high = ((self.0 - i128::from(low)) >> 64) as i8;
            (low, high).serialize(serializer)
        } else if self.0.unsigned_abs() <= 1 << 53 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.collect_str(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for StoredInteger {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            let (low, high) = <(i64, i8)>::deserialize(deserializer)?;
            return Ok(Self::from_parts(low, high));
        }
        deserializer.deserialize_any(StoredIntegerVisitor)
    }
}

/// Reads a [`StoredInteger`] from a number, a string or the binary pair. The pair is needed here
/// because serde claims that every format is human-readable inside `flatten` or a tagged enum.
struct StoredIntegerVisitor;

impl<'de> de::Visitor<'de> for StoredIntegerVisitor {
    type Value = StoredInteger;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a whole number, in quotes if it is past 64 bits")
    }

    fn visit_i64<E>(self, value: i64) -> Result<StoredInteger, E> {
        Ok(StoredInteger(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<StoredInteger, E> {
        Ok(StoredInteger(value.into()))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<StoredInteger, E> {
        text.trim().parse().map(StoredInteger).map_err(|_| {
            E::custom(format!("\"{text:.40}\" is not a whole number within the range of i64"))
        })
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, parts: A) -> Result<StoredInteger, A::Error> {
        let (low, high) = Deserialize::deserialize(de::value::SeqAccessDeserializer::new(parts))?;
        // `high` is nonzero only for a rectangle's side from 2^63 to 2^64. Any other such pair is
        // more likely a point that was written where a number belongs.
        let is_plausible = high == 0 || (high == 1 && low <= 0);
        if is_plausible {
            Ok(StoredInteger::from_parts(low, high))
        } else {
            Err(de::Error::invalid_type(de::Unexpected::Seq, &self))
        }
    }
}
