//! Stacks rows of runs into rectangles, and finds which of them touch.
//!
//! A *run* is a stretch of one mark within a row, as long as it can be. A *piece* is a stack of
//! equal runs, as tall as it can be. A set of cells has only one list of pieces, however it was
//! described.

use super::mark::Connectivity;
use crate::base::{Count, Label, Limit, Limits, Rect, Result, UnionFind, out_of_memory};

/// The columns from `left` to `right`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Run {
    pub(super) left: i64,
    pub(super) right: i64,
}

impl Run {
    pub(super) fn of(rect: Rect) -> Self {
        Self { left: rect.left(), right: rect.right() }
    }

    pub(super) fn in_rows(self, top: i64, bottom: i64) -> Rect {
        Rect::from_corners((self.left, top), (self.right, bottom))
    }

    /// This run and the column on each side, where there is one.
    pub(super) fn widened(self) -> Self {
        Self { left: self.left.saturating_sub(1), right: self.right.saturating_add(1) }
    }
}

/// The last run of a piece that is still growing.
#[derive(Clone, Copy)]
pub(super) struct Growing {
    pub(super) run: Run,
    pub(super) label: Label,
}

/// The pieces of one mark, built from the top down.
pub(super) struct Pieces<'a> {
    /// By label, which is the reading order of their first cells.
    pub(super) rects: Vec<Rect>,
    /// Pieces that touch are in one set.
    pub(super) sets: UnionFind,
    bottom: i64,
    connectivity: Connectivity,
    limits: &'a Limits,
}

impl<'a> Pieces<'a> {
    pub(super) fn new(bounds: Rect, connectivity: Connectivity, limits: &'a Limits) -> Self {
        let bottom = bounds.bottom();
        Self { rects: Vec::new(), sets: UnionFind::default(), bottom, connectivity, limits }
    }

    /// The most runs that a row can have within the limit, since each is part of its own piece.
    pub(super) fn most_runs(&self) -> u64 {
        self.limits.get(Limit::Rects)
    }

    /// Replaces the runs `above` row `y` with `runs`, and lists those in `grown`. Both are sorted.
    /// Any piece that is not named goes on through row `y` as it was.
    pub(super) fn next_row(
        &mut self,
        y: i64,
        above: &[Growing],
        runs: &[Run],
        grown: &mut Vec<Growing>,
    ) -> Result<()> {
        for piece in above {
            self.end(piece.label, y - 1);
        }
        self.sets.reserve(runs.len())?;
        self.rects.try_reserve(runs.len()).map_err(out_of_memory)?;
        grown.clear();
        let mut above = above;
        for &run in runs {
            let reach = match self.connectivity {
                Connectivity::Four => run,
                Connectivity::Eight => run.widened(),
            };
            above = &above[above.iter().take_while(|piece| piece.run.right < reach.left).count()..];
            let label = match above.first() {
                Some(piece) if piece.run == run => {
                    self.end(piece.label, self.bottom);
                    piece.label
                }
                _ => {
                    self.rects.push(run.in_rows(y, self.bottom));
                    let label = self.sets.add();
                    for piece in above.iter().take_while(|piece| piece.run.left <= reach.right) {
                        self.sets.join(label, piece.label);
                    }
                    label
                }
            };
            grown.push(Growing { run, label });
        }
        self.limits.check(Limit::Rects, self.rects.len() as u64)
    }

    fn end(&mut self, label: Label, bottom: i64) {
        let rect = &mut self.rects[label as usize];
        *rect = Run::of(*rect).in_rows(rect.top(), bottom);
    }
}

/// The sum of the areas of some widths and heights.
pub(super) fn total_area(sizes: impl IntoIterator<Item = (u128, u128)>) -> Count {
    let (mut small, mut large) = (0u128, Count::ZERO);
    for (width, height) in sizes {
        match width.checked_mul(height).and_then(|area| area.checked_add(small)) {
            Some(sum) => small = sum,
            None => large += &(Count::from(width) * Count::from(height)),
        }
    }
    large + Count::from(small)
}

/// The number of cells in rectangles that do not overlap.
pub(super) fn area_of(rects: &[Rect]) -> Count {
    total_area(rects.iter().map(|rect| (rect.width(), rect.height())))
}
