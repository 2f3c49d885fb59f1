//! [`ShapeKey`], which identifies a pattern regardless of its position and orientation.
//!
//! For each symmetry of the rule, the cells are transformed, moved to the origin and sorted into
//! reading order. The lexicographically smallest of those lists is the canonical one. The key holds
//! that list, packed into a few bytes for each cell.

use std::fmt;

use super::Pattern;
use crate::base::{Allowance, Coordinate, Error, ErrorKind, Limits, Point, Result, out_of_memory};
use crate::rule::{Isometry, Rule, State};

/// The highest level of a quadtree's root at which cells can be rotated and moved without
/// overflowing `i64`. Such a root is 2^61 cells wide, so it reaches 2^60 cells from the origin.
const MAX_SAFE_LEVEL: u32 = 61;

/// Identifies a pattern regardless of its position and orientation, for use in a set or a map.
/// [`Pattern::shape_key`] returns it.
///
/// It holds all of the cells rather than a hash of them, so two patterns never share a key by
/// chance.
///
/// ```
/// use std::collections::HashSet;
/// use sparselife::Pattern;
///
/// // A glider has four phases, but two of them are mirror images of the other two.
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let mut shapes = HashSet::new();
/// for generation in 0..4 {
///     shapes.insert(glider.advanced(generation)?.shape_key()?);
/// }
/// assert_eq!(shapes.len(), 2);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ShapeKey {
    /// The canonical list of cells, encoded by [`pack`].
    cells: Box<[u8]>,
    rule: Rule,
    /// The value of [`Pattern::parities`].
    parities: [bool; 2],
}

impl fmt::Debug for ShapeKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ShapeKey").field("rule", &self.rule).finish_non_exhaustive()
    }
}

/// A cell's row, column and state, relative to the bounding box. These tuples sort into reading
/// order.
type NormalizedCell = (u64, u64, State);

impl Pattern {
    /// Returns a key that two patterns share exactly when they have the same rule, and one is a
    /// moved, rotated or flipped copy of the other. Two such patterns evolve in the same way.
    ///
    /// Only the rotations and flips that are symmetries of the rule are allowed. Life has eight, a
    /// hexagonal rule has twelve, and a `MAP` rule may have none. Under a rule table or on a
    /// triangular grid, a copy may only be moved.
    ///
    /// The key includes every state, even those that History and Super rules use only to annotate a
    /// pattern. It depends on the generation only under a B0 rule that alternates between two
    /// different steps.
    ///
    /// ```
    /// use sparselife::Pattern;
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// assert_eq!(glider.shape_key()?, glider.advanced(2)?.shape_key()?);
    /// assert_ne!(glider.shape_key()?, glider.advanced(1)?.shape_key()?);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the grid is bounded, the pattern is more than 2^60 cells across, or it has more cells
    /// than the default [`Limit::Cells`](crate::Limit::Cells).
    pub fn shape_key(&self) -> Result<ShapeKey> {
        if self.rule.grid().is_bounded() {
            let cause = format!(
                "a pattern has no shape key on the bounded grid of {}, where its future depends on the \
                 edges; use the rule without its grid",
                self.rule
            );
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        let isometries = self.rule.isometries().unwrap_or_else(|| vec![Isometry::IDENTITY]);
        self.shape_key_under(&isometries, &Allowance::unmetered(&Limits::default()))
    }

    /// Returns a key that ignores position and the given `isometries`, which must form a group.
    pub(crate) fn shape_key_under(
        &self,
        isometries: &[Isometry],
        allowance: &Allowance,
    ) -> Result<ShapeKey> {
        let cells = self.list_near_origin(allowance)?;
        let mut smallest = Vec::new();
        let mut transformed = Vec::new();
        for &isometry in isometries {
            allowance.poll(size_of_val(&*cells) as u64)?;
            normalize(&cells, isometry, &mut transformed)?;
            if smallest.is_empty() || transformed < smallest {
                std::mem::swap(&mut smallest, &mut transformed);
            }
        }
        Ok(ShapeKey { cells: pack(&smallest), rule: self.rule(), parities: self.parities() })
    }

    /// Returns the two facts, besides the shape of the cells, that determine how a pattern on the
    /// plane evolves:
    ///
    /// 1. whether the rule alternates between two steps and the odd one comes next;
    /// 2. whether the grid is triangular and the corner of the bounding box has an odd x + y, which
    ///    decides the direction in which its triangle points.
    pub(crate) fn parities(&self) -> [bool; 2] {
        let takes_odd_step =
            self.generation.is_odd() && self.rule.depends_on_parity() && !self.is_empty();
        let bounds = if self.rule.is_triangular() { self.bounds() } else { None };
        let is_odd = |Coordinate(value): &Coordinate| value.bit(0);
        let has_odd_corner = bounds.is_some_and(|bounds| is_odd(&bounds.x) != is_odd(&bounds.y));
        [takes_odd_step, has_odd_corner]
    }

    /// Lists the cells and their states. If they are far away, it first moves them to the origin,
    /// so that transforming them cannot overflow.
    fn list_near_origin(&self, allowance: &Allowance) -> Result<Vec<(Point, State)>> {
        if self.occupied().root_level() <= MAX_SAFE_LEVEL {
            return self.list_states(allowance);
        }
        let moved = self.moved_to_origin(allowance)?;
        if moved.occupied().root_level() > MAX_SAFE_LEVEL {
            let cause = "a pattern more than 2^60 cells across has no shape key";
            return Err(Error::new(ErrorKind::OutOfRange, cause));
        }
        moved.list_states(allowance)
    }
}

/// Replaces the contents of `normalized` with `cells`, transformed by `isometry`, moved to the
/// origin and sorted.
fn normalize(
    cells: &[(Point, State)],
    isometry: Isometry,
    normalized: &mut Vec<NormalizedCell>,
) -> Result<()> {
    let transformed = cells.iter().map(|&(cell, state)| (isometry.apply(cell), state));
    let (left, top) = transformed
        .clone()
        .fold((i64::MAX, i64::MAX), |(left, top), (cell, _)| (left.min(cell.x), top.min(cell.y)));
    normalized.clear();
    normalized.try_reserve_exact(cells.len()).map_err(out_of_memory)?;
    normalized.extend(
        transformed.map(|(cell, state)| (cell.y.abs_diff(top), cell.x.abs_diff(left), state)),
    );
    normalized.sort_unstable();
    Ok(())
}

/// Encodes each cell as its row minus the previous cell's row, its column, and its state. The first
/// two are LEB128 numbers: seven bits to a byte, with the high bit set if more bytes follow.
fn pack(cells: &[NormalizedCell]) -> Box<[u8]> {
    let mut bytes = Vec::with_capacity(3 * cells.len());
    let mut last_row = 0;
    for &(row, column, state) in cells {
        for mut number in [row - last_row, column] {
            while number >= 0x80 {
                bytes.push(number as u8 | 0x80);
                number >>= 7;
            }
            bytes.push(number as u8);
        }
        bytes.push(state);
        last_row = row;
    }
    bytes.into()
}
