//! Defines [`Orientation`], the eight rotations and flips of a square.

use std::fmt;
use std::str::FromStr;

use super::Point;
use crate::base::error::{Error, Result, find_named};

/// A rotation or a flip about the cell (0, 0). Rotations are clockwise on a screen, where y grows
/// downward.
///
/// It prints and parses as its name on the command line, such as `rotate-90` or `flip-x`.
///
/// ```
/// use sparselife::{Orientation, Point};
///
/// // A quarter turn clockwise takes east to south.
/// let turn: Orientation = "rotate-90".parse()?;
/// assert_eq!(turn.apply((1, 0)), Some(Point::new(0, 1)));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Orientation {
    /// (x, y) stays where it is.
    #[default]
    Identity,
    /// (x, y) goes to (-y, x).
    Rotate90,
    /// (x, y) goes to (-x, -y).
    Rotate180,
    /// (x, y) goes to (y, -x).
    Rotate270,
    /// (x, y) goes to (-x, y).
    FlipX,
    /// (x, y) goes to (x, -y).
    FlipY,
    /// (x, y) goes to (y, x).
    Transpose,
    /// (x, y) goes to (-y, -x).
    AntiTranspose,
}

impl Orientation {
    /// All eight orientations.
    pub const ALL: [Self; 8] = [
        Self::Identity,
        Self::Rotate90,
        Self::Rotate180,
        Self::Rotate270,
        Self::FlipX,
        Self::FlipY,
        Self::Transpose,
        Self::AntiTranspose,
    ];

    /// Returns where `cell` goes, or `None` if that is outside the range of `i64`.
    pub fn apply(self, cell: impl Into<Point>) -> Option<Point> {
        let Point { x, y } = cell.into();
        let (x, y) = if self.swaps_axes() { (y, x) } else { (x, y) };
        let sign = |value: i64, negate| if negate { value.checked_neg() } else { Some(value) };
        Some(Point::new(sign(x, self.negates_x())?, sign(y, self.negates_y())?))
    }

    /// Returns the orientation that is equivalent to applying this one and then `next`.
    ///
    /// ```
    /// use sparselife::Orientation;
    ///
    /// assert_eq!(Orientation::FlipX.then(Orientation::FlipY), Orientation::Rotate180);
    /// assert_eq!(Orientation::Rotate90.inverse(), Orientation::Rotate270);
    /// ```
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        // No two orientations take this cell to the same place, so exactly one matches.
        const PROBE: (i64, i64) = (1, 2);
        let image = self.apply(PROBE).and_then(|cell| next.apply(cell));
        Self::ALL.into_iter().find(|combined| combined.apply(PROBE) == image).unwrap_or_default()
    }

    /// Returns the orientation that undoes this one.
    #[must_use]
    pub fn inverse(self) -> Self {
        match self {
            Self::Rotate90 => Self::Rotate270,
            Self::Rotate270 => Self::Rotate90,
            own_inverse => own_inverse,
        }
    }

    /// Returns whether this orientation swaps x and y. Every orientation is an optional swap,
    /// followed by optionally negating each coordinate.
    pub(crate) fn swaps_axes(self) -> bool {
        matches!(self, Self::Rotate90 | Self::Rotate270 | Self::Transpose | Self::AntiTranspose)
    }

    /// Returns whether x is negated, after any swap.
    pub(crate) fn negates_x(self) -> bool {
        matches!(self, Self::Rotate90 | Self::Rotate180 | Self::FlipX | Self::AntiTranspose)
    }

    /// Returns whether y is negated, after any swap.
    pub(crate) fn negates_y(self) -> bool {
        matches!(self, Self::Rotate180 | Self::Rotate270 | Self::FlipY | Self::AntiTranspose)
    }
}

impl fmt::Display for Orientation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Identity => "identity",
            Self::Rotate90 => "rotate-90",
            Self::Rotate180 => "rotate-180",
            Self::Rotate270 => "rotate-270",
            Self::FlipX => "flip-x",
            Self::FlipY => "flip-y",
            Self::Transpose => "transpose",
            Self::AntiTranspose => "anti-transpose",
        })
    }
}

impl FromStr for Orientation {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("orientation", &Self::ALL, name)
    }
}
