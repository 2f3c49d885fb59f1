//! Operations on the part of a pattern within a rectangle: keeping it, clearing it and counting it.

use super::Pattern;
use crate::base::{Allowance, Count, Error, HashMap, Limits, Rect, Result};
use crate::pattern::tree::{self, LEAF_LEVEL, NodeId, PlacedNode, Tree};

impl Pattern {
    /// Returns the cells within `rect`, without moving them. `rect` can be a [`Rect`] or a
    /// [`Bounds`](crate::Bounds).
    ///
    /// The time depends on the number of quadtree nodes that `rect` overlaps. The result has at
    /// most a few times as many nodes as this pattern, so no limit applies.
    ///
    /// ```
    /// use sparselife::{Pattern, Rect, Rule};
    ///
    /// let row = Pattern::from_cells(Rule::LIFE, (0..10).map(|x| (x, 0)))?;
    /// let rect = Rect::new(7, -5, 100, 100)?;
    /// assert_eq!(row.crop(rect)?.population(), 3);
    /// assert_eq!(row.population_in(rect), 3);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `rect` extends outside the range of `i64`, or the system has no memory for the result.
    pub fn crop(&self, rect: impl TryInto<Rect, Error: Into<Error>>) -> Result<Self> {
        self.cropped_to(
            rect.try_into().map_err(Into::into)?,
            &Allowance::unmetered(&Limits::none()),
        )
    }

    /// Returns the cells within `rect` like [`Self::crop`], within an allowance.
    pub(crate) fn cropped_to(&self, rect: Rect, allowance: &Allowance) -> Result<Self> {
        // A multistate pattern is cropped as several two-state trees (*planes*), one for each bit
        // of the states.
        let crop = |tree: &Tree| tree::copy(tree, Some(rect), allowance);
        self.with_tree(self.cell_tree().map_planes(crop, allowance)?)
    }

    /// Returns this pattern with every cell within `rect` set to state 0, including the dead cells
    /// that a History or Super rule has marked. This costs a [`crop`](Self::crop) plus a pass over
    /// the quadtree's nodes.
    ///
    /// ```
    /// use sparselife::{Pattern, Rect, Rule};
    ///
    /// let row = Pattern::from_cells(Rule::LIFE, (0..10).map(|x| (x, 0)))?;
    /// assert_eq!(row.cleared(Rect::new(2, 0, 3, 1)?)?.population(), 7);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`crop`](Self::crop).
    pub fn cleared(&self, rect: impl TryInto<Rect, Error: Into<Error>>) -> Result<Self> {
        self.without_rect(
            rect.try_into().map_err(Into::into)?,
            &Allowance::unmetered(&Limits::none()),
        )
    }

    /// Clears the cells within `rect` like [`Self::cleared`], within an allowance.
    pub(crate) fn without_rect(&self, rect: Rect, allowance: &Allowance) -> Result<Self> {
        self.erased(&tree::copy(self.occupied(), Some(rect), allowance)?, allowance)
    }

    /// Returns the number of live cells within `rect`. The time depends on the number of quadtree
    /// nodes that `rect` overlaps. [`crop`](Self::crop) has an example.
    pub fn population_in(&self, rect: Rect) -> Count {
        let mut counter = RectCounter { tree: &self.live, rect, counts: HashMap::default() };
        let quadrants = PlacedNode::root_quadrants(&*self.live).into_iter().flatten();
        quadrants.map(|quadrant| counter.count(quadrant).into()).sum()
    }
}

/// Counts the live cells of a tree that lie within a rectangle.
struct RectCounter<'a> {
    tree: &'a Tree,
    rect: Rect,
    /// The counts so far, by level, node, and which edges of the rectangle cross the node. An edge
    /// crosses all nodes of a level at the same offset, so equal keys have equal counts.
    counts: HashMap<(u32, NodeId, [bool; 4]), u128>,
}

impl RectCounter<'_> {
    /// Returns the number of live cells of `square` within the rectangle. A quadrant of the root
    /// has about 2^126 cells within `i64`, so the count fits.
    fn count(&mut self, square: PlacedNode<NodeId>) -> u128 {
        let tree = self.tree;
        let rect = self.rect;
        if !square.overlaps(rect) {
            return 0;
        }
        if square.level == LEAF_LEVEL {
            return square.block_within(tree, rect).bits.count_ones().into();
        }
        // An edge of the rectangle crosses the node if it has cells of the node on both sides. Each
        // edge is given here by the first column or row after it.
        let inner_columns = square.left + 1..square.left + (1 << square.level);
        let inner_rows = square.top + 1..square.top + (1 << square.level);
        let crossing_edges = [
            inner_columns.contains(&rect.left().into()),
            inner_columns.contains(&(i128::from(rect.right()) + 1)),
            inner_rows.contains(&rect.top().into()),
            inner_rows.contains(&(i128::from(rect.bottom()) + 1)),
        ];
        let key = (square.level, square.node, crossing_edges);
        if let Some(&count) = self.counts.get(&key) {
            return count;
        }
        let count = square.quadrants(tree).into_iter().flatten().map(|part| self.count(part)).sum();
        self.counts.insert(key, count);
        count
    }
}
