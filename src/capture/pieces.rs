//! Merges the rows of a map into rectangles, and finds which rectangles are connected. A *map* is a
//! rectangle of cells, called its *box*, in which each cell has a *mark*: X (a wall) or O (open
//! ground).
//!
//! A *run* is a maximal horizontal stretch of cells with the same mark. A *piece* is the rectangle
//! formed by a maximal stack of runs with the same columns. The O cells on the left form the three
//! pieces that are numbered on the right:
//!
//! ```text
//!   O O X O      0 0 . 1
//!   O O X O      0 0 . 1
//!   O O O O      2 2 2 2
//! ```
//!
//! The same cells always give the same pieces, however the map was built or stored. Pieces that
//! touch are joined in a union-find, so each of its sets is one connected region.

use super::mark::Connectivity;
use crate::base::{Count, Label, Limit, Limits, Rect, Result, UnionFind, out_of_memory};

/// The columns from `left` to `right`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RowRun {
    pub(super) left: i64,
    pub(super) right: i64,
}

impl RowRun {
    /// Returns the columns of `rect`.
    pub(super) fn of(rect: Rect) -> Self {
        Self { left: rect.left(), right: rect.right() }
    }

    /// Returns the rectangle with these columns and the rows `top..=bottom`.
    pub(super) fn in_rows(self, top: i64, bottom: i64) -> Rect {
        Rect::from_corners((self.left, top), (self.right, bottom))
    }

    /// Returns this run extended by one column on each side, stopping at the ends of `i64`.
    pub(super) fn widened(self) -> Self {
        Self { left: self.left.saturating_sub(1), right: self.right.saturating_add(1) }
    }
}

/// A piece that reaches the current row, and so may continue into the next row.
#[derive(Clone, Copy)]
pub(super) struct GrowingPiece {
    pub(super) run: RowRun,
    /// The piece's index in [`PieceBuilder::rects`], and its member of the union-find.
    pub(super) label: Label,
}

/// Builds the pieces of one mark, row by row from the top.
pub(super) struct PieceBuilder<'a> {
    /// The pieces, indexed by label. They are in the reading order of their first cells. A growing
    /// piece extends to the bottom of the box until a later row ends it.
    pub(super) rects: Vec<Rect>,
    /// A union-find over the labels, in which pieces that touch are in the same set.
    pub(super) sets: UnionFind,
    /// The last row of the map's box.
    bottom: i64,
    connectivity: Connectivity,
    limits: &'a Limits,
}

impl<'a> PieceBuilder<'a> {
    pub(super) fn new(bounds: Rect, connectivity: Connectivity, limits: &'a Limits) -> Self {
        let bottom = bounds.bottom();
        Self { rects: Vec::new(), sets: UnionFind::default(), bottom, connectivity, limits }
    }

    /// Returns the most runs that one row may have. Each run of a row belongs to a different piece,
    /// so more runs would exceed [`Limit::Rects`].
    pub(super) fn max_runs(&self) -> u64 {
        self.limits.get(Limit::Rects)
    }

    /// Adds row `y`. `above` lists pieces that reach row `y - 1`, and `runs` lists the runs that
    /// replace them in row `y`. Both are sorted from left to right. Fills `grown` with the piece of
    /// each run.
    ///
    /// A growing piece that is not listed in `above` continues through row `y` unchanged.
    pub(super) fn next_row(
        &mut self,
        y: i64,
        above: &[GrowingPiece],
        runs: &[RowRun],
        grown: &mut Vec<GrowingPiece>,
    ) -> Result<()> {
        // End all these pieces first. One that has an identical run below it is reopened later.
        for piece in above {
            self.set_bottom(piece.label, y - 1);
        }
        self.sets.reserve(runs.len())?;
        self.rects.try_reserve(runs.len()).map_err(out_of_memory)?;
        grown.clear();
        let mut above = above;
        for &run in runs {
            // The columns in which a piece of the row above touches this run.
            let reach = match self.connectivity {
                Connectivity::Four => run,
                Connectivity::Eight => run.widened(),
            };
            // Pieces that end to the left of those columns cannot touch any later run either.
            let passed = above.iter().take_while(|piece| piece.run.right < reach.left).count();
            above = &above[passed..];
            let label = match above.first() {
                Some(piece) if piece.run == run => {
                    self.set_bottom(piece.label, self.bottom);
                    piece.label
                }
                _ => {
                    self.rects.push(run.in_rows(y, self.bottom));
                    let label = self.sets.add();
                    for piece in above.iter().take_while(|piece| piece.run.left <= reach.right) {
                        self.sets.union(label, piece.label);
                    }
                    label
                }
            };
            grown.push(GrowingPiece { run, label });
        }
        self.limits.check(Limit::Rects, self.rects.len() as u64)
    }

    /// Sets the last row of a piece.
    fn set_bottom(&mut self, label: Label, bottom: i64) {
        let rect = &mut self.rects[label as usize];
        *rect = RowRun::of(*rect).in_rows(rect.top(), bottom);
    }
}

/// Returns the sum of the areas of the `(width, height)` pairs.
pub(super) fn total_area(sizes: impl IntoIterator<Item = (u128, u128)>) -> Count {
    // Sum in a `u128`, and use big integers only for the terms that would overflow it.
    let mut small = 0u128;
    let mut large = Count::ZERO;
    for (width, height) in sizes {
        match width.checked_mul(height).and_then(|area| area.checked_add(small)) {
            Some(sum) => small = sum,
            None => large += &(Count::from(width) * Count::from(height)),
        }
    }
    large + Count::from(small)
}

/// Returns the number of cells in `rects`, which must not overlap.
pub(super) fn area_of(rects: &[Rect]) -> Count {
    total_area(rects.iter().map(|rect| (rect.width(), rect.height())))
}
