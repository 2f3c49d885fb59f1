//! Defines [`Rect`], a non-empty rectangle of cells within the range of `i64`.

use std::fmt;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::point::{Point, StoredInteger};
use crate::base::by_name::deserialize_fields;
use crate::base::count::Count;
use crate::base::error::{Error, ErrorKind, Result};

/// A rectangle of at least one cell. Its corners are inclusive, so it can span all of `i64`.
///
/// Serde stores it as `x`, `y`, `width` and `height`.
///
/// ```
/// use sparselife::Rect;
///
/// let rect = Rect::new(-2, -2, 5, 4)?;
/// assert_eq!(rect, Rect::from_corners((2, 1), (-2, -2)));
/// assert_eq!(rect.area(), 20);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    top_left: Point,
    bottom_right: Point,
}

impl Rect {
    /// The rectangle of every cell that has `i64` coordinates.
    pub const ALL: Self = Self {
        top_left: Point::new(i64::MIN, i64::MIN),
        bottom_right: Point::new(i64::MAX, i64::MAX),
    };

    /// Returns the rectangle of the given size whose top-left cell is (`x`, `y`).
    ///
    /// # Errors
    /// If a side is zero, or the bottom-right corner would exceed `i64::MAX`.
    pub fn new(x: i64, y: i64, width: u64, height: u64) -> Result<Self> {
        Self::with_sides(Point::new(x, y), width.into(), height.into())
    }

    /// Does the work of [`Self::new`]. The sides are `i128` because a deserialized one can be 2^64,
    /// or negative.
    fn with_sides(top_left: Point, width: i128, height: i128) -> Result<Self> {
        if width < 1 || height < 1 {
            let cause = format!(
                "a rectangle of {width} by {height} is empty; both sides must be at least 1"
            );
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        let last =
            |first: i64, side: i128| i64::try_from((side - 1).checked_add(first.into())?).ok();
        match (last(top_left.x, width), last(top_left.y, height)) {
            (Some(x), Some(y)) => Ok(Self { top_left, bottom_right: Point::new(x, y) }),
            _ => Err(Error::new(
                ErrorKind::OutOfRange,
                format!(
                    "a rectangle of {width} by {height} at {top_left} reaches outside the range of i64"
                ),
            )),
        }
    }

    /// Returns the smallest rectangle that contains both cells. They can be any two opposite
    /// corners.
    pub fn from_corners(a: impl Into<Point>, b: impl Into<Point>) -> Self {
        let (a, b) = (a.into(), b.into());
        Self {
            top_left: Point::new(a.x.min(b.x), a.y.min(b.y)),
            bottom_right: Point::new(a.x.max(b.x), a.y.max(b.y)),
        }
    }

    /// Returns the leftmost column.
    pub const fn left(&self) -> i64 {
        self.top_left.x
    }

    /// Returns the top row.
    pub const fn top(&self) -> i64 {
        self.top_left.y
    }

    /// Returns the rightmost column, inclusive.
    pub const fn right(&self) -> i64 {
        self.bottom_right.x
    }

    /// Returns the bottom row, inclusive.
    pub const fn bottom(&self) -> i64 {
        self.bottom_right.y
    }

    /// Returns the number of columns, from 1 to 2^64.
    pub const fn width(&self) -> u128 {
        self.right().abs_diff(self.left()) as u128 + 1
    }

    /// Returns the number of rows, from 1 to 2^64.
    pub const fn height(&self) -> u128 {
        self.bottom().abs_diff(self.top()) as u128 + 1
    }

    /// Returns the number of cells.
    pub fn area(&self) -> Count {
        Count::from(self.width()) * Count::from(self.height())
    }

    /// Returns whether `cell` is inside this rectangle.
    #[inline]
    pub fn contains(&self, cell: impl Into<Point>) -> bool {
        let Point { x, y } = cell.into();
        (self.left()..=self.right()).contains(&x) && (self.top()..=self.bottom()).contains(&y)
    }

    /// Returns whether all of `other` is inside this rectangle.
    pub fn contains_rect(&self, other: Self) -> bool {
        self.contains(other.top_left) && self.contains(other.bottom_right)
    }

    /// Returns the overlap of the two rectangles, or `None` if they share no cell.
    ///
    /// ```
    /// use sparselife::Rect;
    ///
    /// let square = Rect::new(0, 0, 4, 4)?;
    /// assert_eq!(square.intersection(Rect::new(3, 2, 9, 9)?), Some(Rect::new(3, 2, 1, 2)?));
    /// assert_eq!(square.intersection(Rect::new(4, 0, 9, 9)?), None);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn intersection(&self, other: Self) -> Option<Self> {
        let top_left = Point::new(self.left().max(other.left()), self.top().max(other.top()));
        let bottom_right =
            Point::new(self.right().min(other.right()), self.bottom().min(other.bottom()));
        (top_left.x <= bottom_right.x && top_left.y <= bottom_right.y)
            .then_some(Self { top_left, bottom_right })
    }

    /// Returns the bounding box of `parts`, which are cells or rectangles, or `None` if there are
    /// no parts.
    pub(crate) fn bounding_box_of(
        parts: impl IntoIterator<Item = impl Into<Self>>,
    ) -> Option<Self> {
        parts.into_iter().map(Into::into).reduce(|all, part| all.hull(part))
    }

    /// Returns this rectangle extended by `margin` on every side, clamped to the range of `i64`.
    pub(crate) fn grown(&self, margin: u64) -> Self {
        let left = self.left().saturating_sub_unsigned(margin);
        let top = self.top().saturating_sub_unsigned(margin);
        let right = self.right().saturating_add_unsigned(margin);
        let bottom = self.bottom().saturating_add_unsigned(margin);
        Self::from_corners((left, top), (right, bottom))
    }

    /// Returns the smallest rectangle that contains both this one and `other`.
    pub(crate) fn hull(&self, other: Self) -> Self {
        Self {
            top_left: Point::new(self.left().min(other.left()), self.top().min(other.top())),
            bottom_right: Point::new(
                self.right().max(other.right()),
                self.bottom().max(other.bottom()),
            ),
        }
    }

    /// Returns `[[left, right], [top, bottom]]`, for code that handles both axes alike.
    #[inline]
    pub(crate) fn spans(&self) -> [[i128; 2]; 2] {
        [[self.left(), self.right()], [self.top(), self.bottom()]].map(|span| span.map(i128::from))
    }

    /// Returns masks of the columns and of the rows of a 64x64 square that lie within this
    /// rectangle. The square starts at (`left`, `top`), and bit 0 is its first column or row.
    #[inline]
    pub(crate) fn line_masks(&self, (left, top): (i128, i128)) -> (u64, u64) {
        let mask = |origin: i128, [first, last]: [i128; 2]| {
            // Returns a mask of the square's lines (columns or rows) that come before `line`.
            let before = |line: i128| ((1u128 << (line - origin).clamp(0, 64)) - 1) as u64;
            before(last + 1) & !before(first)
        };
        let [columns, rows] = self.spans();
        (mask(left, columns), mask(top, rows))
    }

    /// Returns every cell, row by row from the top, and from left to right within a row.
    ///
    /// ```
    /// use sparselife::Rect;
    ///
    /// let cells: Vec<(i64, i64)> = Rect::new(0, 0, 2, 2)?.points().map(Into::into).collect();
    /// assert_eq!(cells, [(0, 0), (1, 0), (0, 1), (1, 1)]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn points(&self) -> impl Iterator<Item = Point> + use<> {
        let columns = self.left()..=self.right();
        (self.top()..=self.bottom())
            .flat_map(move |y| columns.clone().map(move |x| Point::new(x, y)))
    }
}

impl From<Point> for Rect {
    /// Returns the rectangle that contains only `cell`.
    fn from(cell: Point) -> Self {
        Self { top_left: cell, bottom_right: cell }
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} by {} at {}", self.width(), self.height(), self.top_left)
    }
}

/// The field names of a serialized [`Rect`].
const FIELDS: &[&str; 4] = &["x", "y", "width", "height"];

impl Serialize for Rect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let values =
            [self.left().into(), self.top().into(), self.width() as i128, self.height() as i128];
        let mut fields = serializer.serialize_struct("Rect", FIELDS.len())?;
        for (name, value) in FIELDS.iter().zip(values) {
            fields.serialize_field(name, &StoredInteger(value))?;
        }
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Rect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let [x, y, StoredInteger(width), StoredInteger(height)]: [StoredInteger; 4] =
            deserialize_fields(deserializer, "Rect", FIELDS)?;
        Self::with_sides(Point::new(x.coordinate()?, y.coordinate()?), width, height)
            .map_err(de::Error::custom)
    }
}
