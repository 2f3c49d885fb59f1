//! One cell's position.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A cell and its eight neighbors, as steps right and down from it, in reading order. So the step
/// at `8 - i` is opposite to the one at `i`.
pub(crate) const AROUND: [(i64, i64); 9] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// The position of a cell. x grows right and y grows down.
///
/// Points sort in reading order: by row, then by column. Serde stores one as `[x, y]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    /// The column.
    pub x: i64,
    /// The row.
    pub y: i64,
}

impl Point {
    /// The point at column `x` and row `y`.
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    /// This point moved, or `None` if that leaves the range of `i64`.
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
        (Exact(self.x.into()), Exact(self.y.into())).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (x, y) = <(Exact, Exact)>::deserialize(deserializer)?;
        Ok(Self::new(x.coordinate()?, y.coordinate()?))
    }
}

/// A coordinate or a side as it is stored. Text formats get a string past 2^53, where their
/// readers start to round; binary formats get an `i64` and a carry, since not all have `i128`.
pub(super) struct Exact(pub(super) i128);

impl Exact {
    fn from_parts(low: i64, high: i8) -> Self {
        Self(i128::from(low) + (i128::from(high) << 64))
    }

    pub(super) fn coordinate<E: de::Error>(self) -> Result<i64, E> {
        i64::try_from(self.0)
            .map_err(|_| E::custom(format!("{} is outside the range of i64", self.0)))
    }
}

impl Serialize for Exact {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            let low = self.0 as i64;
            (low, ((self.0 - i128::from(low)) >> 64) as i8).serialize(serializer)
        } else if self.0.unsigned_abs() <= 1 << 53 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.collect_str(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Exact {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            let (low, high) = <(i64, i8)>::deserialize(deserializer)?;
            return Ok(Self::from_parts(low, high));
        }
        deserializer.deserialize_any(EitherForm)
    }
}

/// Takes the binary form too: within `flatten` or a tagged enum, serde calls every format text.
struct EitherForm;

impl<'de> de::Visitor<'de> for EitherForm {
    type Value = Exact;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a whole number, in quotes if it is past 64 bits")
    }

    fn visit_i64<E>(self, value: i64) -> Result<Exact, E> {
        Ok(Exact(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Exact, E> {
        Ok(Exact(value.into()))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Exact, E> {
        text.trim().parse().map(Exact).map_err(|_| {
            E::custom(format!("\"{text:.40}\" is not a whole number within the range of i64"))
        })
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, parts: A) -> Result<Exact, A::Error> {
        let (low, high) = Deserialize::deserialize(de::value::SeqAccessDeserializer::new(parts))?;
        // Only a side can need a carry. Any other pair is more likely a point in the wrong place.
        let is_stored = high == 0 || (high == 1 && low <= 0);
        let wrong = || de::Error::invalid_type(de::Unexpected::Seq, &self);
        is_stored.then(|| Exact::from_parts(low, high)).ok_or_else(wrong)
    }
}
