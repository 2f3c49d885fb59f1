//! Defines [`Bounds`], a bounding box of any size, at any position. [`Rect`] is the cheaper type
//! for rectangles within the range of `i64`.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::Rect;
use crate::base::count::{Coordinate, Count};
use crate::base::error::{Error, ErrorKind, Result};

/// The bounding box of a pattern's cells, which may lie outside the range of `i64`.
///
/// ```
/// use sparselife::{Pattern, Rect};
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let bounds = glider.translate(10, 20)?.bounds().unwrap();
/// assert_eq!(bounds.width, 3);
/// assert_eq!(bounds.right(), 12);
/// assert_eq!(bounds.to_rect()?, Rect::new(10, 20, 3, 3)?);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Bounds {
    /// The leftmost column.
    pub x: Coordinate,
    /// The top row.
    pub y: Coordinate,
    /// The number of columns, at least 1.
    pub width: Count,
    /// The number of rows, at least 1.
    pub height: Count,
}

impl Bounds {
    /// Returns the move (dx, dy) that centers this box on the origin. The box then coincides with a
    /// bounded grid of the same size.
    pub(crate) fn shift_to_center(self) -> [Coordinate; 2] {
        // A centered box starts at -floor(side / 2).
        let shift = |first: Coordinate, Count(side): Count| -first - Count(side >> 1u8).into();
        [shift(self.x, self.width), shift(self.y, self.height)]
    }

    /// Returns roughly how many bytes this value occupies.
    #[cfg(feature = "images")]
    pub(crate) fn memory_usage(&self) -> u64 {
        let corner = [&self.x, &self.y].map(|Coordinate(value)| Count(value.magnitude().clone()));
        corner.iter().chain([&self.width, &self.height]).map(Count::memory_usage).sum()
    }

    /// Returns whether this box lies entirely inside `rect`.
    pub(crate) fn is_within(&self, rect: Rect) -> bool {
        self.to_rect().is_ok_and(|own| rect.contains_rect(own))
    }

    /// Returns the rightmost column, inclusive.
    pub fn right(&self) -> Coordinate {
        last(&self.x, &self.width)
    }

    /// Returns the bottom row, inclusive.
    pub fn bottom(&self) -> Coordinate {
        last(&self.y, &self.height)
    }

    /// Returns the same rectangle with `i64` coordinates.
    ///
    /// # Errors
    /// If any part of it lies outside the range of `i64`.
    pub fn to_rect(&self) -> Result<Rect> {
        match [&self.x, &self.y, &self.right(), &self.bottom()].map(i64::try_from) {
            [Ok(left), Ok(top), Ok(right), Ok(bottom)] => {
                Ok(Rect::from_corners((left, top), (right, bottom)))
            }
            _ => Err(Error::new(
                ErrorKind::OutOfRange,
                "the pattern has cells outside the range of i64",
            )),
        }
    }
}

/// Returns the last of `side` consecutive rows or columns that start at `first`.
fn last(first: &Coordinate, side: &Count) -> Coordinate {
    first + &side.clone().into() - 1.into()
}

impl Serialize for Bounds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Bounds", 4)?;
        fields.serialize_field("x", &self.x)?;
        fields.serialize_field("y", &self.y)?;
        fields.serialize_field("width", &self.width)?;
        fields.serialize_field("height", &self.height)?;
        fields.end()
    }
}

impl TryFrom<Bounds> for Rect {
    type Error = Error;

    /// Converts like [`Bounds::to_rect`].
    fn try_from(bounds: Bounds) -> Result<Self> {
        bounds.to_rect()
    }
}

impl From<Rect> for Bounds {
    fn from(rect: Rect) -> Self {
        Self {
            x: rect.left().into(),
            y: rect.top().into(),
            width: rect.width().into(),
            height: rect.height().into(),
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} by {} at ({}, {})", self.width, self.height, self.x, self.y)
    }
}
