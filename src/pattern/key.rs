//! A key that is the same for a pattern in any position and orientation.
//!
//! In each orientation that the rule treats alike, the cells are moved to the origin and sorted into reading
//! order. The least of those lists stands for them all, and is packed into a few bytes for each cell.

use std::fmt;

use super::Pattern;
use crate::base::{Allowance, Error, ErrorKind, Limits, Point, Result, out_of_memory};
use crate::rule::{Isometry, Rule, State};

/// The cells of a tree with no more levels can be turned and moved without leaving `i64`.
const DEEPEST: u32 = 61;

/// What [`Pattern::shape_key`] gives, to keep in a set or a map. It holds all of the cells and is no digest, so
/// two patterns never share a key by chance.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ShapeKey {
    cells: Box<[u8]>,
    rule: Rule,
    /// Which of the rule's two steps comes next, and whether the corner of the bounds is on an odd triangle.
    parities: [bool; 2],
}

impl fmt::Debug for ShapeKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ShapeKey").field("rule", &self.rule).finish_non_exhaustive()
    }
}

/// A cell's row, column and state, which sort into reading order.
type Placed = (u64, u64, State);

impl Pattern {
    /// A key that two patterns share exactly when they have the same rule, and one is the other moved, turned
    /// or flipped. The two then have the same future.
    ///
    /// Only the turns and flips that the rule treats alike count: eight under Life, twelve under a hexagonal
    /// rule, and perhaps none under a `MAP`. None count under a rule table or on a grid of triangles. Every state
    /// counts, markings too. The generation counts only where a B0 rule takes two different steps by turns.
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
    /// If the grid is bounded, the pattern is more than 2^60 cells across, or it has more than the default
    /// [`Limit::Cells`](crate::Limit::Cells).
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
        self.key_under(&isometries, &Allowance::unmetered(&Limits::default()))
    }

    /// The key that ignores position and these `isometries`, which make a group.
    pub(crate) fn key_under(
        &self,
        isometries: &[Isometry],
        allowance: &Allowance,
    ) -> Result<ShapeKey> {
        let cells = self.listed_near_the_origin(allowance)?;
        let (mut least, mut turned) = (Vec::new(), Vec::new());
        for &isometry in isometries {
            allowance.poll(size_of_val(&*cells) as u64)?;
            place(&cells, isometry, &mut turned)?;
            if least.is_empty() || turned < least {
                std::mem::swap(&mut least, &mut turned);
            }
        }
        Ok(ShapeKey { cells: packed(&least), rule: self.rule(), parities: self.parities() })
    }

    /// Whether the rule takes the odd one of two different steps next, and whether the corner of the bounds is
    /// on an odd triangle. With the cells, wherever they are on the plane, those decide the future.
    pub(crate) fn parities(&self) -> [bool; 2] {
        let takes_odd_step = self.generation.is_odd() && self.rule.alternates() && !self.is_empty();
        let bounds = self.rule.is_triangular().then(|| self.bounds()).flatten();
        [takes_odd_step, bounds.is_some_and(|it| it.x.0.bit(0) != it.y.0.bit(0))]
    }

    fn listed_near_the_origin(&self, allowance: &Allowance) -> Result<Vec<(Point, State)>> {
        if self.occupied().root_level() <= DEEPEST {
            return self.listed_states(allowance);
        }
        let near = self.moved_to_origin(allowance)?;
        if near.occupied().root_level() > DEEPEST {
            let cause = "a pattern more than 2^60 cells across has no shape key";
            return Err(Error::new(ErrorKind::OutOfRange, cause));
        }
        near.listed_states(allowance)
    }
}

/// Fills `placed` with the `cells`, turned, moved to the origin and sorted.
fn place(cells: &[(Point, State)], isometry: Isometry, placed: &mut Vec<Placed>) -> Result<()> {
    let turned = cells.iter().map(|&(cell, state)| (isometry.apply(cell), state));
    let (left, top) = turned
        .clone()
        .fold((i64::MAX, i64::MAX), |(left, top), (cell, _)| (left.min(cell.x), top.min(cell.y)));
    placed.clear();
    placed.try_reserve_exact(cells.len()).map_err(out_of_memory)?;
    placed.extend(turned.map(|(cell, state)| (cell.y.abs_diff(top), cell.x.abs_diff(left), state)));
    placed.sort_unstable();
    Ok(())
}

/// Writes each cell as the rows since the last, its column and its state. A number takes seven bits to a byte,
/// and the eighth says that more follow.
fn packed(cells: &[Placed]) -> Box<[u8]> {
    let (mut bytes, mut last_row) = (Vec::with_capacity(3 * cells.len()), 0);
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
