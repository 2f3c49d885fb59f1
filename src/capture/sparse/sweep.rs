//! A sweep line that moves down a list of rectangles, to measure their union or to cut it (or its
//! complement) into disjoint rectangles. The module `capture::pieces` defines *run* and *piece*.
//!
//! After the first row, the sweep stops only at rows where a rectangle starts or has just ended.
//! There it examines only the columns of those rectangles, and the pieces that touch them. Each of
//! those columns is covered in this row or in the row above. So a *gap* (a stretch of uncovered
//! columns) among them is in only one of the two rows: it has just opened or just closed. The work
//! therefore depends on the number of rectangles and pieces, and not on their heights.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::iter::Peekable;
use std::vec;

use super::cover::Cover;
use crate::base::{Count, Rect, Result};
use crate::capture::pieces::{GrowingPiece, PieceBuilder, RowRun, total_area};

/// Selects either the cells that the rectangles cover, or all the other cells.
#[derive(Clone, Copy)]
pub(in crate::capture) enum Coverage {
    Covered,
    Uncovered,
}

/// The state of the sweep line.
struct SweepLine {
    /// The *box*: the area to sweep, which contains all the rectangles.
    bounds: Rect,
    /// The rectangles that the sweep has not reached, sorted by their top rows.
    waiting: Peekable<vec::IntoIter<Rect>>,
    /// The rectangles in `cover` that end above the bottom of the box, as (row after the last,
    /// columns).
    ends: BinaryHeap<Reverse<(i64, RowRun)>>,
    /// The columns that are covered in the current row.
    cover: Cover,
    /// The *windows*: the ranges of columns in which this row may differ from the one above.
    changed: Vec<RowRun>,
    /// The next row to stop at, or `None` if the sweep is finished.
    next_row: Option<i64>,
}

impl SweepLine {
    fn new(bounds: Rect, mut rects: Vec<Rect>) -> Self {
        rects.sort_unstable_by_key(Rect::top);
        Self {
            bounds,
            waiting: rects.into_iter().peekable(),
            ends: BinaryHeap::new(),
            cover: Cover::default(),
            changed: Vec::new(),
            next_row: Some(bounds.top()),
        }
    }

    /// Moves to the next row where the coverage may change. Returns a *slab*: the rows from there
    /// to just before the following stop, as a rectangle as wide as the box.
    fn next_slab(&mut self) -> Option<Rect> {
        let y = self.next_row?;
        self.changed.clear();
        if y == self.bounds.top() {
            self.changed.push(RowRun::of(self.bounds));
        }
        while let Some(&Reverse((end_row, run))) = self.ends.peek()
            && end_row == y
        {
            self.ends.pop();
            self.cover.remove(run);
            self.changed.push(run);
        }
        while let Some(rect) = self.waiting.next_if(|rect| rect.top() == y) {
            self.cover.insert(RowRun::of(rect));
            self.changed.push(RowRun::of(rect));
            if rect.bottom() < self.bounds.bottom() {
                self.ends.push(Reverse((rect.bottom() + 1, RowRun::of(rect))));
            }
        }
        let next_end = self.ends.peek().map(|&Reverse((end_row, _))| end_row);
        let next_start = self.waiting.peek().map(Rect::top);
        // The earlier of the two, or the only one that exists.
        self.next_row = next_start.into_iter().chain(next_end).min();
        let bottom = self.next_row.map_or(self.bounds.bottom(), |next| next - 1);
        Some(RowRun::of(self.bounds).in_rows(y, bottom))
    }

    /// Appends the current row's covered or uncovered runs, clipped to `window`.
    fn list_runs(&self, coverage: Coverage, window: RowRun, runs: &mut Vec<RowRun>) {
        if let Coverage::Uncovered = coverage {
            return self.cover.gaps(window, |gap| runs.push(gap));
        }
        // The covered runs are the stretches between the gaps. `start` is the column after the
        // latest gap, or `None` if that gap reached the end of the window.
        let mut start = Some(window.left);
        self.cover.gaps(window, |gap| {
            if let Some(left) = start
                && left < gap.left
            {
                runs.push(RowRun { left, right: gap.left - 1 });
            }
            start = (gap.right < window.right).then(|| gap.right + 1);
        });
        if let Some(left) = start {
            runs.push(RowRun { left, right: window.right });
        }
    }
}

/// Sorts `runs`, and merges those that overlap or are adjacent.
fn merge(runs: &mut Vec<RowRun>) {
    runs.sort_unstable_by_key(|run| run.left);
    runs.dedup_by(|later, kept| {
        let joins = later.left <= kept.widened().right;
        if joins {
            kept.right = kept.right.max(later.right);
        }
        joins
    });
}

/// Adds to `pieces` either the cells that `rects` cover, or the other cells of `bounds`. The
/// rectangles must lie within `bounds`.
pub(in crate::capture) fn find_pieces(
    bounds: Rect,
    rects: Vec<Rect>,
    coverage: Coverage,
    pieces: &mut PieceBuilder<'_>,
) -> Result<()> {
    let mut sweep = SweepLine::new(bounds, rects);
    // The pieces that reach the current row, keyed by their last column.
    let mut growing = BTreeMap::<i64, GrowingPiece>::new();
    let mut above = Vec::<GrowingPiece>::new();
    let mut runs = Vec::new();
    let mut grown = Vec::new();
    while let Some(slab) = sweep.next_slab() {
        merge(&mut sweep.changed);
        // Move the pieces that overlap or touch a changed column from `growing` to `above`.
        above.clear();
        for reach in sweep.changed.iter().map(|window| window.widened()) {
            let first = above.len();
            let onward = growing.range(reach.left..).map(|(_, piece)| piece);
            above.extend(onward.take_while(|piece| piece.run.left <= reach.right));
            for piece in &above[first..] {
                growing.remove(&piece.run.right);
            }
        }
        // Widen the windows to include those pieces, so that no run of the new row is cut
        // short by the edge of a window.
        sweep.changed.extend(above.iter().map(|piece| piece.run));
        merge(&mut sweep.changed);
        runs.clear();
        for &window in &sweep.changed {
            sweep.list_runs(coverage, window, &mut runs);
        }
        // This fills `grown` with the piece, new or continued, that each of `runs` belongs to.
        pieces.next_row(slab.top(), &above, &runs, &mut grown)?;
        growing.extend(grown.iter().map(|&piece| (piece.run.right, piece)));
    }
    Ok(())
}

/// Returns the number of cells that `rects` cover, in O(n log n) time however they cross.
pub(in crate::capture) fn union_area(rects: Vec<Rect>) -> Count {
    let mut sweep = SweepLine::new(Rect::ALL, rects);
    total_area(std::iter::from_fn(|| {
        let slab = sweep.next_slab()?;
        Some((sweep.cover.width(), slab.height()))
    }))
}
