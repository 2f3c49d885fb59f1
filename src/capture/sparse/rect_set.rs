//! Rectangles that can be added, searched and cut.
//!
//! They are kept in batches, each less than half the size of the one before. A batch gets its
//! search tree when it is first searched, so a map that is only loaded and captured builds none.

use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;

use crate::base::{Point, Rect};

/// So few rectangles are quicker to scan than to index.
const FEW: usize = 8;

/// A union of rectangles.
#[derive(Clone, Default)]
pub(in crate::capture) struct RectSet {
    batches: Vec<Batch>,
}

#[derive(Clone)]
struct Batch {
    rects: Vec<Rect>,
    erased: Vec<bool>,
    index: OnceLock<Index>,
}

/// A tree of bounding boxes. Node `n` halves its stretch of `order` between `2n` and `2n + 1`.
#[derive(Clone)]
struct Index {
    order: Vec<usize>,
    hulls: Vec<Rect>,
}

impl RectSet {
    /// The number of rectangles held, some of which may have been erased.
    pub(in crate::capture) fn len(&self) -> usize {
        self.batches.iter().map(|batch| batch.rects.len()).sum()
    }

    pub(in crate::capture) fn iter(&self) -> impl Iterator<Item = Rect> {
        self.batches.iter().flat_map(Batch::iter)
    }

    pub(in crate::capture) fn to_vec(&self) -> Vec<Rect> {
        let mut rects = Vec::with_capacity(self.len());
        rects.extend(self.iter());
        rects
    }

    pub(in crate::capture) fn add(&mut self, mut rects: Vec<Rect>) {
        while let Some(batch) = self.batches.pop_if(|last| last.rects.len() <= 2 * rects.len()) {
            rects.extend(batch.iter());
        }
        if !rects.is_empty() {
            let erased = vec![false; rects.len()];
            self.batches.push(Batch { rects, erased, index: OnceLock::new() });
        }
    }

    pub(in crate::capture) fn contains(&self, cell: Point) -> bool {
        let stop = &mut |_| ControlFlow::Break(());
        self.batches.iter().any(|batch| batch.search(cell.into(), stop).is_break())
    }

    /// Cuts `hole` out of every rectangle.
    pub(in crate::capture) fn erase(&mut self, hole: Rect) {
        let (mut hits, mut remains) = (Vec::new(), Vec::new());
        for batch in &mut self.batches {
            let _ = batch.search(hole, &mut |hit| {
                hits.push(hit);
                ControlFlow::Continue(())
            });
            for hit in hits.drain(..) {
                batch.erased[hit] = true;
                push_difference(batch.rects[hit], hole, &mut remains);
            }
        }
        self.add(remains);
    }
}

/// Appends what is left of `rect` without `hole`, which overlaps it.
fn push_difference(rect: Rect, hole: Rect, remains: &mut Vec<Rect>) {
    let (top, bottom) = (rect.top().max(hole.top()), rect.bottom().min(hole.bottom()));
    let mut push = |from: (i64, i64), to: (i64, i64)| remains.push(Rect::from_corners(from, to));
    if rect.top() < top {
        push((rect.left(), rect.top()), (rect.right(), top - 1));
    }
    if rect.left() < hole.left() {
        push((rect.left(), top), (hole.left() - 1, bottom));
    }
    if hole.right() < rect.right() {
        push((hole.right() + 1, top), (rect.right(), bottom));
    }
    if bottom < rect.bottom() {
        push((rect.left(), bottom + 1), (rect.right(), rect.bottom()));
    }
}

impl Batch {
    fn iter(&self) -> impl Iterator<Item = Rect> {
        self.rects.iter().zip(&self.erased).filter(|(_, erased)| !**erased).map(|(rect, _)| *rect)
    }

    /// Visits the number of each rectangle that overlaps `area`.
    fn search(
        &self,
        area: Rect,
        visit: &mut impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut test = |number: usize| match self.rects[number].intersection(area) {
            Some(_) if !self.erased[number] => visit(number),
            _ => ControlFlow::Continue(()),
        };
        let mut all = 0..self.rects.len();
        if all.len() <= FEW {
            return all.try_for_each(test);
        }
        self.index.get_or_init(|| Index::new(&self.rects)).search(1, all, area, &mut test)
    }
}

impl Index {
    fn new(rects: &[Rect]) -> Self {
        let mut order: Vec<usize> = (0..rects.len()).collect();
        let mut hulls = vec![Rect::ALL; 2 * rects.len().div_ceil(FEW).next_power_of_two()];
        Self::split(rects, 1, &mut order, &mut hulls);
        Self { order, hulls }
    }

    fn split(rects: &[Rect], node: usize, order: &mut [usize], hulls: &mut [Rect]) {
        if order.len() <= FEW {
            let members = order.iter().map(|&number| rects[number]);
            hulls[node] = members.fold(rects[order[0]], |hull, rect| hull.hull(rect));
            return;
        }
        // Taking each side in turn parts long walls from short ones, as well as east from west.
        let side = [Rect::left, Rect::top, Rect::right, Rect::bottom][node.ilog2() as usize % 4];
        let middle = order.len() / 2;
        order.select_nth_unstable_by_key(middle, |&number| {
            (side(&rects[number]), rects[number].left(), rects[number].top())
        });
        let (low, high) = order.split_at_mut(middle);
        Self::split(rects, 2 * node, low, hulls);
        Self::split(rects, 2 * node + 1, high, hulls);
        hulls[node] = hulls[2 * node].hull(hulls[2 * node + 1]);
    }

    fn search(
        &self,
        node: usize,
        stretch: Range<usize>,
        area: Rect,
        test: &mut impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.hulls[node].intersection(area).is_none() {
            return ControlFlow::Continue(());
        }
        if stretch.len() <= FEW {
            return self.order[stretch].iter().copied().try_for_each(test);
        }
        let middle = stretch.start + stretch.len() / 2;
        self.search(2 * node, stretch.start..middle, area, test)?;
        self.search(2 * node + 1, middle..stretch.end, area, test)
    }
}
