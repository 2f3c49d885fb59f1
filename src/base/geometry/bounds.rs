//! Rectangles of any size, anywhere.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::Rect;
use crate::base::count::{Coordinate, Count};
use crate::base::error::{Error, ErrorKind, Result};

/// The smallest rectangle around a pattern's cells, which may lie beyond `i64`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Bounds {
    /// The first column.
    pub x: Coordinate,
    /// The first row.
    pub y: Coordinate,
    /// The number of columns, at least 1.
    pub width: Count,
    /// The number of rows, at least 1.
    pub height: Count,
}

impl Bounds {
    /// The move that puts it where a bounded grid of its size lies.
    pub(crate) fn shift_to_center(self) -> [Coordinate; 2] {
        let shift = |first: Coordinate, side: Count| -first - Count(side.0 >> 1u8).into();
        [shift(self.x, self.width), shift(self.y, self.height)]
    }

    /// The memory that it takes.
    #[cfg(feature = "images")]
    pub(crate) fn bytes(&self) -> u64 {
        let corner = [&self.x, &self.y].map(|line| Count(line.0.magnitude().clone()));
        corner.iter().chain([&self.width, &self.height]).map(Count::bytes).sum()
    }

    pub(crate) fn is_within(&self, rect: Rect) -> bool {
        self.to_rect().is_ok_and(|own| rect.contains_rect(own))
    }

    /// The last column, which is inside.
    pub fn right(&self) -> Coordinate {
        last(&self.x, &self.width)
    }

    /// The last row, which is inside.
    pub fn bottom(&self) -> Coordinate {
        last(&self.y, &self.height)
    }

    /// The same rectangle on `i64` coordinates.
    ///
    /// # Errors
    /// If any of it lies beyond `i64`.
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

    /// As [`Bounds::to_rect`].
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
