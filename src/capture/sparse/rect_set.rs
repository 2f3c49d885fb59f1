//! A set of rectangles that supports adding, point lookup, and cutting out a hole. It is the
//! storage of a sparse map, which the [`capture`](crate::capture) module explains.
//!
//! The rectangles are kept in batches, each less than half the size of the one before. Adding a
//! batch merges it with the batches that would break that order, so there are only O(log n)
//! batches. A batch builds its search tree on the first search, so a set that is only filled and
//! iterated over builds no trees.

use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;

use crate::base::{Point, Rect};

/// Up to this many rectangles are quicker to scan than to search with a tree.
const MAX_SCANNED_RECTS: usize = 8;

/// The root node of a [`BoundingBoxTree`].
const ROOT: usize = 1;

/// A union of rectangles.
#[derive(Clone, Default)]
pub(in crate::capture) struct RectSet {
    batches: Vec<RectBatch>,
}

/// A fixed group of rectangles that share one search tree.
#[derive(Clone)]
struct RectBatch {
    rects: Vec<Rect>,
    /// Whether each rectangle has been removed. It stays in `rects`, so that the tree stays valid.
    erased: Vec<bool>,
    tree: OnceLock<BoundingBoxTree>,
}

/// A binary tree of bounding boxes over the rectangles of a batch.
///
/// Node 1 is the root, and covers all of `order`. The children of node `n` are `2n` and `2n + 1`,
/// and each covers half of its range.
#[derive(Clone)]
struct BoundingBoxTree {
    /// The indexes of the rectangles, arranged so that each node covers a contiguous range.
    order: Vec<usize>,
    /// The bounding box of each node's rectangles.
    bounding_boxes: Vec<Rect>,
}

impl RectSet {
    /// Returns the number of stored rectangles, including erased ones that have not yet been
    /// dropped.
    pub(in crate::capture) fn len(&self) -> usize {
        self.batches.iter().map(|batch| batch.rects.len()).sum()
    }

    pub(in crate::capture) fn iter(&self) -> impl Iterator<Item = Rect> {
        self.batches.iter().flat_map(RectBatch::iter)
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
            self.batches.push(RectBatch { rects, erased, tree: OnceLock::new() });
        }
    }

    pub(in crate::capture) fn contains(&self, cell: Point) -> bool {
        let stop_at_first = &mut |_| ControlFlow::Break(());
        self.batches.iter().any(|batch| batch.search(cell.into(), stop_at_first).is_break())
    }

    /// Cuts `hole` out of every rectangle.
    pub(in crate::capture) fn erase(&mut self, hole: Rect) {
        let mut hits = Vec::new();
        let mut remains = Vec::new();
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

/// Appends up to four rectangles that cover `rect` minus `hole`. The two must overlap.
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

impl RectBatch {
    /// Returns the rectangles that have not been erased.
    fn iter(&self) -> impl Iterator<Item = Rect> {
        self.rects.iter().zip(&self.erased).filter(|(_, erased)| !**erased).map(|(rect, _)| *rect)
    }

    /// Calls `visit` with the index of each rectangle that overlaps `area` and has not been erased.
    fn search(
        &self,
        area: Rect,
        visit: &mut impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut test = |index: usize| match self.rects[index].intersection(area) {
            Some(_) if !self.erased[index] => visit(index),
            _ => ControlFlow::Continue(()),
        };
        let mut all = 0..self.rects.len();
        if all.len() <= MAX_SCANNED_RECTS {
            return all.try_for_each(test);
        }
        let tree = self.tree.get_or_init(|| BoundingBoxTree::new(&self.rects));
        tree.search(ROOT, all, area, &mut test)
    }
}

impl BoundingBoxTree {
    fn new(rects: &[Rect]) -> Self {
        let mut order: Vec<usize> = (0..rects.len()).collect();
        let max_leaves = rects.len().div_ceil(MAX_SCANNED_RECTS).next_power_of_two();
        let mut bounding_boxes = vec![Rect::ALL; 2 * max_leaves];
        Self::split(rects, ROOT, &mut order, &mut bounding_boxes);
        Self { order, bounding_boxes }
    }

    /// Builds the subtree at `node` for the rectangles in `order`, which it rearranges.
    fn split(rects: &[Rect], node: usize, order: &mut [usize], bounding_boxes: &mut [Rect]) {
        if order.len() <= MAX_SCANNED_RECTS {
            let members = order.iter().map(|&index| rects[index]);
            bounding_boxes[node] = members.fold(rects[order[0]], |all, rect| all.hull(rect));
            return;
        }
        // Successive depths sort by the left, top, right and bottom edges in turn. That separates
        // long rectangles from short ones, as well as east from west and north from south.
        let depth = node.ilog2() as usize;
        let side = [Rect::left, Rect::top, Rect::right, Rect::bottom][depth % 4];
        let middle = order.len() / 2;
        order.select_nth_unstable_by_key(middle, |&index| {
            (side(&rects[index]), rects[index].left(), rects[index].top())
        });
        let (low, high) = order.split_at_mut(middle);
        Self::split(rects, 2 * node, low, bounding_boxes);
        Self::split(rects, 2 * node + 1, high, bounding_boxes);
        bounding_boxes[node] = bounding_boxes[2 * node].hull(bounding_boxes[2 * node + 1]);
    }

    /// Calls `test` with the index of each rectangle under `node` that may overlap `area`. `range`
    /// is the node's range of `order`.
    fn search(
        &self,
        node: usize,
        range: Range<usize>,
        area: Rect,
        test: &mut impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.bounding_boxes[node].intersection(area).is_none() {
            return ControlFlow::Continue(());
        }
        if range.len() <= MAX_SCANNED_RECTS {
            return self.order[range].iter().copied().try_for_each(test);
        }
        let middle = range.start + range.len() / 2;
        self.search(2 * node, range.start..middle, area, test)?;
        self.search(2 * node + 1, middle..range.end, area, test)
    }
}
