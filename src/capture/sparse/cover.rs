//! Which columns of a row lie under at least one rectangle.
//!
//! Each run adds 1 to the *depth* at its first column and takes it away after its last. These
//! *steps* are the leaves of a binary trie that branches only where its columns differ, so it is
//! as large as the runs now in it and never more than 65 nodes deep. Each node knows the least
//! depth between its steps, and so a search for depth 0 skips whatever is buried.

use crate::capture::pieces::Run;

#[derive(Clone, Copy)]
struct Node {
    /// The columns of the first and last steps. They are equal in a leaf.
    first: i64,
    last: i64,
    /// The sum of the steps.
    rise: i64,
    /// The least depth in `first..last`, counted from the depth before `first`.
    low: i64,
    /// How many columns have that depth.
    low_width: u64,
    children: [usize; 2],
}

/// A multiset of runs.
#[derive(Default)]
pub(super) struct Cover {
    nodes: Vec<Node>,
    unused: Vec<usize>,
    root: Option<usize>,
}

impl Cover {
    pub(super) fn insert(&mut self, run: Run) {
        self.raise(run, 1);
    }

    pub(super) fn remove(&mut self, run: Run) {
        self.raise(run, -1);
    }

    fn raise(&mut self, run: Run, by: i64) {
        for (column, rise) in [(Some(run.left), by), (run.right.checked_add(1), -by)] {
            self.root = match (self.root, column) {
                (root, None) => root,
                (None, Some(column)) => Some(self.leaf(column, rise)),
                (Some(root), Some(column)) => self.step(root, column, rise),
            };
        }
    }

    /// Adds a step to the subtree at `index`, and returns what takes the subtree's place.
    fn step(&mut self, index: usize, column: i64, rise: i64) -> Option<usize> {
        let Node { first, last, mut children, .. } = self.nodes[index];
        let shared_bits = (first ^ last).leading_zeros();
        if (first ^ column).leading_zeros() < shared_bits {
            let leaf = self.leaf(column, rise);
            let children = if column < first { [leaf, index] } else { [index, leaf] };
            return Some(self.store(self.branch(children)));
        }
        if first == last {
            self.nodes[index].rise += rise;
            if self.nodes[index].rise == 0 {
                self.unused.push(index);
                return None;
            }
            return Some(index);
        }
        let side = usize::from((first ^ column).leading_zeros() == shared_bits);
        let Some(child) = self.step(children[side], column, rise) else {
            self.unused.push(index);
            return Some(children[1 - side]);
        };
        children[side] = child;
        self.nodes[index] = self.branch(children);
        Some(index)
    }

    fn leaf(&mut self, column: i64, rise: i64) -> usize {
        // With no columns between its steps, a leaf only needs a `low` that does no harm.
        let (first, last, low) = (column, column, i64::MAX / 2);
        self.store(Node { first, last, rise, low, low_width: 0, children: [0; 2] })
    }

    fn branch(&self, children: [usize; 2]) -> Node {
        let [west, east] = children.map(|index| &self.nodes[index]);
        let parts = [
            (west.low, west.low_width),
            (west.rise, east.first.abs_diff(west.last)),
            (west.rise + east.low, east.low_width),
        ];
        let low = parts[0].0.min(parts[1].0).min(parts[2].0);
        let low_width = parts.iter().map(|&(depth, width)| u64::from(depth == low) * width).sum();
        let rise = west.rise + east.rise;
        Node { first: west.first, last: east.last, rise, low, low_width, children }
    }

    fn store(&mut self, node: Node) -> usize {
        let index = self.unused.pop().unwrap_or(self.nodes.len());
        match self.nodes.get_mut(index) {
            Some(slot) => *slot = node,
            None => self.nodes.push(node),
        }
        index
    }

    /// The number of covered columns.
    pub(super) fn width(&self) -> u128 {
        let Some(root) = self.root.map(|index| &self.nodes[index]) else { return 0 };
        let between = root.last.abs_diff(root.first) - u64::from(root.low == 0) * root.low_width;
        let after = if root.rise > 0 { u128::from(i64::MAX.abs_diff(root.last)) + 1 } else { 0 };
        u128::from(between) + after
    }

    /// Visits the uncovered runs within `window`, from left to right.
    pub(super) fn gaps(&self, window: Run, mut visit: impl FnMut(Run)) {
        let mut clip = |left: i64, right: i64| {
            let run = Run { left: left.max(window.left), right: right.min(window.right) };
            if run.left <= run.right {
                visit(run);
            }
        };
        let Some(index) = self.root else { return clip(i64::MIN, i64::MAX) };
        let root = &self.nodes[index];
        if let Some(before) = root.first.checked_sub(1) {
            clip(i64::MIN, before);
        }
        self.inner_gaps(root, 0, window, &mut clip);
        if root.rise == 0 {
            clip(root.last, i64::MAX);
        }
    }

    fn inner_gaps(&self, node: &Node, depth: i64, window: Run, visit: &mut impl FnMut(i64, i64)) {
        if depth + node.low > 0 || node.last <= window.left || node.first > window.right {
            return;
        }
        let [west, east] = node.children.map(|index| &self.nodes[index]);
        self.inner_gaps(west, depth, window, visit);
        if depth + west.rise == 0 {
            visit(west.last, east.first - 1);
        }
        self.inner_gaps(east, depth + west.rise, window, visit);
    }
}
