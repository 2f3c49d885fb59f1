//! Sweeps down a list of rectangles, stopping only at rows where one starts or has just ended.
//!
//! At such a row it looks only under those rectangles. Every column there is covered in this row
//! or in the one above, so every gap that it meets either starts or ends here. The work therefore
//! follows the rectangles in and the pieces out: a tall piece costs nothing in the rows between.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::iter::Peekable;
use std::vec;

use super::cover::Cover;
use crate::base::{Count, Rect, Result};
use crate::capture::pieces::{Growing, Pieces, Run, total_area};

/// The cells under some rectangles, or the rest.
#[derive(Clone, Copy)]
pub(in crate::capture) enum Side {
    Covered,
    Uncovered,
}

struct Sweep {
    bounds: Rect,
    waiting: Peekable<vec::IntoIter<Rect>>,
    /// The rectangles in `cover` that end within the box, each with the row after its last.
    ends: BinaryHeap<Reverse<(i64, Run)>>,
    cover: Cover,
    /// The columns in which this row may differ from the one above.
    changed: Vec<Run>,
    next_row: Option<i64>,
}

impl Sweep {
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

    /// Moves to the next band of equal rows, and returns it.
    fn next_band(&mut self) -> Option<Rect> {
        let y = self.next_row?;
        self.changed.clear();
        if y == self.bounds.top() {
            self.changed.push(Run::of(self.bounds));
        }
        while let Some(&Reverse((_, run))) = self.ends.peek().filter(|end| end.0.0 == y) {
            self.ends.pop();
            self.cover.remove(run);
            self.changed.push(run);
        }
        while let Some(rect) = self.waiting.next_if(|rect| rect.top() == y) {
            self.cover.insert(Run::of(rect));
            self.changed.push(Run::of(rect));
            if rect.bottom() < self.bounds.bottom() {
                self.ends.push(Reverse((rect.bottom() + 1, Run::of(rect))));
            }
        }
        let next_end = self.ends.peek().map(|end| end.0.0);
        self.next_row = self.waiting.peek().map(Rect::top).into_iter().chain(next_end).min();
        let bottom = self.next_row.map_or(self.bounds.bottom(), |next| next - 1);
        Some(Run::of(self.bounds).in_rows(y, bottom))
    }

    /// Appends this row's runs of one side within `window`.
    fn list_runs(&self, side: Side, window: Run, runs: &mut Vec<Run>) {
        if let Side::Uncovered = side {
            return self.cover.gaps(window, |gap| runs.push(gap));
        }
        let mut start = Some(window.left);
        self.cover.gaps(window, |gap| {
            let before = start.filter(|&left| left < gap.left);
            runs.extend(before.map(|left| Run { left, right: gap.left - 1 }));
            start = (gap.right < window.right).then(|| gap.right + 1);
        });
        runs.extend(start.map(|left| Run { left, right: window.right }));
    }
}

/// Sorts runs, and joins those that overlap or abut.
fn merge(runs: &mut Vec<Run>) {
    runs.sort_unstable_by_key(|run| run.left);
    runs.dedup_by(|later, kept| {
        let joins = later.left <= kept.widened().right;
        if joins {
            kept.right = kept.right.max(later.right);
        }
        joins
    });
}

/// Adds to `pieces` one side of `rects`, which lie within `bounds`.
pub(in crate::capture) fn find_pieces(
    bounds: Rect,
    rects: Vec<Rect>,
    side: Side,
    pieces: &mut Pieces<'_>,
) -> Result<()> {
    let mut sweep = Sweep::new(bounds, rects);
    // By last column.
    let mut growing = BTreeMap::<i64, Growing>::new();
    let (mut above, mut runs, mut grown) = (Vec::<Growing>::new(), Vec::new(), Vec::new());
    while let Some(band) = sweep.next_band() {
        merge(&mut sweep.changed);
        above.clear();
        for reach in sweep.changed.iter().map(|window| window.widened()) {
            let first = above.len();
            let onward = growing.range(reach.left..).map(|(_, piece)| piece);
            above.extend(onward.take_while(|piece| piece.run.left <= reach.right));
            for piece in &above[first..] {
                growing.remove(&piece.run.right);
            }
        }
        // With these, no run of the new row is cut short by the edge of a window.
        sweep.changed.extend(above.iter().map(|piece| piece.run));
        merge(&mut sweep.changed);
        runs.clear();
        for &window in &sweep.changed {
            sweep.list_runs(side, window, &mut runs);
        }
        pieces.next_row(band.top(), &above, &runs, &mut grown)?;
        growing.extend(grown.iter().map(|&piece| (piece.run.right, piece)));
    }
    Ok(())
}

/// The number of cells under `rects`, in O(n log n) however they cross.
pub(in crate::capture) fn union_area(rects: Vec<Rect>) -> Count {
    let mut sweep = Sweep::new(Rect::ALL, rects);
    total_area(std::iter::from_fn(|| {
        let band = sweep.next_band()?;
        Some((sweep.cover.width(), band.height()))
    }))
}
