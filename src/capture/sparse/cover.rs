//! Tracks which columns are covered by at least one rectangle, in the current row of the sweep in
//! `super::sweep`.
//!
//! Each rectangle covers a *run* of columns, and a column's *depth* is the number of runs that
//! cover it. Only the changes in depth, called *deltas*, are stored: a run adds +1 at its first
//! column and -1 just after its last.
//!
//! ```text
//!   column   0  1  2  3  4  5  6
//!   runs        [-----]
//!                     [-----]
//!   delta      +1    +1 -1    -1
//!   depth    0  1  1  2  1  1  0
//! ```
//!
//! The deltas are the leaves of a compressed binary trie, keyed by column. The trie's size is
//! proportional to the number of runs in it, and it is never more than 65 nodes deep. Each node
//! stores the minimum depth between its deltas, so a search for uncovered columns skips every
//! subtree that is fully covered.

use crate::capture::pieces::RowRun;

/// A node of the trie, which summarizes the deltas in its subtree.
#[derive(Clone, Copy)]
struct CoverNode {
    /// The columns of the first and last deltas. They are equal in a leaf.
    first: i64,
    last: i64,
    /// The sum of the deltas.
    delta: i64,
    /// The minimum depth in the columns `first..last`, relative to the depth just before `first`.
    min_depth: i64,
    /// The number of columns in `first..last` that have the minimum depth.
    min_depth_width: u64,
    /// The indexes of the west and east children. A leaf does not use them.
    children: [usize; 2],
}

/// A multiset of runs, which can report the columns that they cover.
#[derive(Default)]
pub(super) struct Cover {
    nodes: Vec<CoverNode>,
    /// The indexes in `nodes` that are free for reuse.
    free_slots: Vec<usize>,
    root: Option<usize>,
}

impl Cover {
    pub(super) fn insert(&mut self, run: RowRun) {
        self.add_depth(run, 1);
    }

    pub(super) fn remove(&mut self, run: RowRun) {
        self.add_depth(run, -1);
    }

    /// Adds `by` to the depth of every column in `run`.
    fn add_depth(&mut self, run: RowRun, by: i64) {
        for (column, delta) in [(Some(run.left), by), (run.right.checked_add(1), -by)] {
            self.root = match (self.root, column) {
                // A run that ends at `i64::MAX` has no column after it, and so no closing delta.
                (root, None) => root,
                (None, Some(column)) => Some(self.leaf(column, delta)),
                (Some(root), Some(column)) => self.add_delta(root, column, delta),
            };
        }
    }

    /// Adds `delta` to the delta at `column`, in the subtree at `index`. Returns the subtree's new
    /// root, or `None` if the subtree has become empty.
    fn add_delta(&mut self, index: usize, column: i64, delta: i64) -> Option<usize> {
        let CoverNode { first, last, mut children, .. } = self.nodes[index];
        let shared_bits = (first ^ last).leading_zeros();
        // If the column lacks the prefix that this subtree shares, it becomes the subtree's
        // sibling.
        if (first ^ column).leading_zeros() < shared_bits {
            let leaf = self.leaf(column, delta);
            let children = if column < first { [leaf, index] } else { [index, leaf] };
            return Some(self.store(self.branch(children)));
        }
        // The subtree is a leaf, and it is for this very column.
        if first == last {
            self.nodes[index].delta += delta;
            if self.nodes[index].delta == 0 {
                self.free_slots.push(index);
                return None;
            }
            return Some(index);
        }
        // The first bit after the shared prefix is the same as in `first` for the west child (0),
        // and differs for the east child (1).
        let side = usize::from((first ^ column).leading_zeros() == shared_bits);
        let Some(child) = self.add_delta(children[side], column, delta) else {
            // That child has become empty, so the other child replaces this node.
            self.free_slots.push(index);
            return Some(children[1 - side]);
        };
        children[side] = child;
        self.nodes[index] = self.branch(children);
        Some(index)
    }

    /// Stores a new leaf, and returns its index.
    fn leaf(&mut self, column: i64, delta: i64) -> usize {
        // A leaf spans no columns, so its minimum is a large value that never wins or overflows.
        let min_depth = i64::MAX / 2;
        let (first, last) = (column, column);
        self.store(CoverNode {
            first,
            last,
            delta,
            min_depth,
            min_depth_width: 0,
            children: [0; 2],
        })
    }

    /// Computes the parent of two nodes.
    fn branch(&self, children: [usize; 2]) -> CoverNode {
        let [west, east] = children.map(|index| &self.nodes[index]);
        // The minimum depth and its width: in the west child, between the children, and in the east
        // child.
        let parts = [
            (west.min_depth, west.min_depth_width),
            (west.delta, east.first.abs_diff(west.last)),
            (west.delta + east.min_depth, east.min_depth_width),
        ];
        let [in_west, between, in_east] = parts.map(|(depth, _)| depth);
        let min_depth = in_west.min(between).min(in_east);
        let min_depth_width =
            parts.iter().map(|&(depth, width)| u64::from(depth == min_depth) * width).sum();
        let delta = west.delta + east.delta;
        CoverNode {
            first: west.first,
            last: east.last,
            delta,
            min_depth,
            min_depth_width,
            children,
        }
    }

    /// Puts `node` in a free slot, and returns its index.
    fn store(&mut self, node: CoverNode) -> usize {
        let index = self.free_slots.pop().unwrap_or(self.nodes.len());
        match self.nodes.get_mut(index) {
            Some(slot) => *slot = node,
            None => self.nodes.push(node),
        }
        index
    }

    /// Returns the number of covered columns.
    pub(super) fn width(&self) -> u128 {
        let Some(root) = self.root.map(|index| &self.nodes[index]) else { return 0 };
        let uncovered = u64::from(root.min_depth == 0) * root.min_depth_width;
        let between = root.last.abs_diff(root.first) - uncovered;
        // The deltas sum to more than 0 only if a run extends to `i64::MAX`.
        let after = if root.delta > 0 { u128::from(i64::MAX.abs_diff(root.last)) + 1 } else { 0 };
        u128::from(between) + after
    }

    /// Visits the uncovered runs within `window`, from left to right.
    pub(super) fn gaps(&self, window: RowRun, mut visit: impl FnMut(RowRun)) {
        let mut visit_clipped = |left: i64, right: i64| {
            let run = RowRun { left: left.max(window.left), right: right.min(window.right) };
            if run.left <= run.right {
                visit(run);
            }
        };
        let Some(index) = self.root else { return visit_clipped(i64::MIN, i64::MAX) };
        let root = &self.nodes[index];
        if let Some(before) = root.first.checked_sub(1) {
            visit_clipped(i64::MIN, before);
        }
        self.inner_gaps(root, 0, window, &mut visit_clipped);
        if root.delta == 0 {
            visit_clipped(root.last, i64::MAX);
        }
    }

    /// Visits the first and last column of each gap between the deltas of `node`, skipping subtrees
    /// outside `window`. `depth` is the depth just before the node's first column.
    fn inner_gaps(
        &self,
        node: &CoverNode,
        depth: i64,
        window: RowRun,
        visit: &mut impl FnMut(i64, i64),
    ) {
        // A leaf always returns here, because of its large `min_depth`.
        if depth + node.min_depth > 0 || node.last <= window.left || node.first > window.right {
            return;
        }
        let [west, east] = node.children.map(|index| &self.nodes[index]);
        self.inner_gaps(west, depth, window, visit);
        if depth + west.delta == 0 {
            visit(west.last, east.first - 1);
        }
        self.inner_gaps(east, depth + west.delta, window, visit);
    }
}
