//! The traits that make the sparse board a collection.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::{BitAnd, BitOr, BitXor, Sub};
use std::str::FromStr;

use super::SparseBoard;
use crate::base::{Error, Point, Result};
use crate::pattern::Pattern;

/// An iterator over the cells of a borrowed [`SparseBoard`].
///
/// ```
/// let block = sparselife::SparseBoard::from([(0, 0), (1, 0), (0, 1), (1, 1)]);
/// assert_eq!(block.iter().filter(|cell| cell.y == 0).count(), 2);
/// ```
#[derive(Clone)]
pub struct Iter<'a>(hashbrown::hash_set::Iter<'a, Point>);

/// An iterator over the cells of an owned [`SparseBoard`].
///
/// ```
/// use sparselife::{Point, SparseBoard};
///
/// let cells: Vec<Point> = SparseBoard::from([(3, 4)]).into_iter().collect();
/// assert_eq!(cells, [Point::new(3, 4)]);
/// ```
pub struct IntoIter(hashbrown::hash_set::IntoIter<Point>);

/// Implements the iterator traits and `Debug` for each wrapper of a hash set's iterator.
macro_rules! cell_iterators {
    ($($name:ident $(<$lifetime:lifetime>)?),*) => {$(
        impl Iterator for $name $(<$lifetime>)? {
            type Item = Point;

            #[inline]
            fn next(&mut self) -> Option<Point> {
                self.0.next().map(Point::from)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }
        }

        impl ExactSizeIterator for $name $(<$lifetime>)? {}

        impl FusedIterator for $name $(<$lifetime>)? {}

        impl fmt::Debug for $name $(<$lifetime>)? {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.debug_struct(stringify!($name)).field("len", &self.len()).finish_non_exhaustive()
            }
        }
    )*};
}
cell_iterators!(Iter<'_>, IntoIter);

impl<'a> IntoIterator for &'a SparseBoard {
    type Item = Point;
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        Iter(self.live.iter())
    }
}

impl IntoIterator for SparseBoard {
    type Item = Point;
    type IntoIter = IntoIter;

    fn into_iter(self) -> IntoIter {
        IntoIter(self.live.into_iter())
    }
}

impl<P: Into<Point>> Extend<P> for SparseBoard {
    fn extend<I: IntoIterator<Item = P>>(&mut self, cells: I) {
        self.live.extend(cells.into_iter().map(Into::<Point>::into));
    }
}

impl<P: Into<Point>> FromIterator<P> for SparseBoard {
    /// Creates a board under Life, at generation 0.
    fn from_iter<I: IntoIterator<Item = P>>(cells: I) -> Self {
        let mut board = Self::new();
        board.extend(cells);
        board
    }
}

impl<P: Into<Point>, const N: usize> From<[P; N]> for SparseBoard {
    /// Creates a board under Life, at generation 0.
    fn from(cells: [P; N]) -> Self {
        cells.into_iter().collect()
    }
}

impl SparseBoard {
    /// Returns whether every live cell of this board is alive in `other`.
    pub fn is_subset(&self, other: &Self) -> bool {
        self.live.is_subset(&other.live)
    }

    /// Returns whether every live cell of `other` is alive in this board.
    pub fn is_superset(&self, other: &Self) -> bool {
        other.is_subset(self)
    }

    /// Returns whether no cell is alive in both boards.
    pub fn is_disjoint(&self, other: &Self) -> bool {
        self.live.is_disjoint(&other.live)
    }
}

/// Implements each operator on borrowed boards, with the given method of their hash sets.
macro_rules! set_operators {
    ($($operator:ident $method:ident $set_method:ident $doc:literal),*) => {$(
        impl $operator for &SparseBoard {
            type Output = SparseBoard;

            #[doc = $doc]
            /// The result has the first board's rule and generation.
            fn $method(self, other: Self) -> SparseBoard {
                SparseBoard {
                    live: self.live.$set_method(&other.live).copied().collect(),
                    generation: self.generation(),
                    ..SparseBoard::empty(self.rule())
                }
            }
        }
    )*};
}
set_operators!(
    BitOr bitor union "Returns the cells that are alive in either board.",
    BitAnd bitand intersection "Returns the cells that are alive in both boards.",
    Sub sub difference "Returns the cells of the first board that are not in the second.",
    BitXor bitxor symmetric_difference "Returns the cells that are alive in exactly one of the boards."
);

impl FromStr for SparseBoard {
    type Err = Error;

    /// Reads the text of a file in any [`Format`](crate::Format), as a [`Pattern`] does.
    fn from_str(text: &str) -> Result<Self> {
        Self::from_pattern(&text.parse::<Pattern>()?)
    }
}

/// Prints the text of an RLE file, which parses to an equal board. A board that no file can hold,
/// such as one with a cell outside its grid, prints as it does with `{:?}`.
impl fmt::Display for SparseBoard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_pattern().and_then(|pattern| pattern.to_rle()) {
            Ok(text) => formatter.write_str(text.trim_end()),
            Err(_) => fmt::Debug::fmt(self, formatter),
        }
    }
}

impl PartialEq for SparseBoard {
    fn eq(&self, other: &Self) -> bool {
        (&self.rule, &self.generation, &self.live) == (&other.rule, &other.generation, &other.live)
    }
}

impl Eq for SparseBoard {}

/// Lists the first hundred cells in reading order, or all of them with `{:#?}`.
impl fmt::Debug for SparseBoard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut cells = Vec::from_iter(self);
        cells.sort_unstable();
        let shown = if formatter.alternate() { cells.len() } else { cells.len().min(100) };
        let listed = Vec::from_iter(cells[..shown].iter().map(Point::to_string)).join(", ");
        let more = if shown < cells.len() { ", .." } else { "" };
        formatter
            .debug_struct("SparseBoard")
            .field("rule", &self.rule)
            .field("generation", &self.generation)
            .field("len", &self.len())
            .field("cells", &format_args!("{{{listed}{more}}}"))
            .finish()
    }
}
