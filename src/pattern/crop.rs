//! The part of a pattern within a rectangle.

use super::Pattern;
use crate::base::{Allowance, Count, Error, HashMap, Limits, Rect, Result};
use crate::pattern::tree::{self, LEAF_LEVEL, NodeId, Square, Tree};

impl Pattern {
    /// The cells within `rect`, where they are. It is a [`Rect`], or [`Bounds`](crate::Bounds).
    ///
    /// The cost follows the nodes that `rect` meets. The result has at most a few times the nodes
    /// of this pattern, so no limit applies.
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
    /// If the bounds reach beyond `i64`, or the system has no memory for the result.
    pub fn crop(&self, rect: impl TryInto<Rect, Error: Into<Error>>) -> Result<Self> {
        self.inside(rect.try_into().map_err(Into::into)?, &Allowance::unmetered(&Limits::none()))
    }

    pub(crate) fn inside(&self, rect: Rect, allowance: &Allowance) -> Result<Self> {
        let crop = |tree: &Tree| tree::copy(tree, Some(rect), allowance);
        self.with_tree(self.cell_tree().rearranged(crop, allowance)?)
    }

    /// This pattern with every cell within `rect` put in state 0, markings too. It costs as much as a
    /// [`crop`](Self::crop) and a pass over the nodes.
    ///
    /// # Errors
    /// As [`crop`](Self::crop).
    pub fn cleared(&self, rect: impl TryInto<Rect, Error: Into<Error>>) -> Result<Self> {
        self.outside(rect.try_into().map_err(Into::into)?, &Allowance::unmetered(&Limits::none()))
    }

    pub(crate) fn outside(&self, rect: Rect, allowance: &Allowance) -> Result<Self> {
        self.erased(&tree::copy(self.occupied(), Some(rect), allowance)?, allowance)
    }

    /// The number of live cells within `rect`. The cost follows the nodes that `rect` meets.
    pub fn population_in(&self, rect: Rect) -> Count {
        let mut counter = Counter { tree: &self.live, rect, counts: HashMap::default() };
        let quadrants = Square::quadrants(&*self.live).into_iter().flatten();
        quadrants.map(|quadrant| counter.count(quadrant).into()).sum()
    }
}

struct Counter<'a> {
    tree: &'a Tree,
    rect: Rect,
    /// By level, node, and the sides of the rectangle that cut it.
    counts: HashMap<(u32, NodeId, [bool; 4]), u128>,
}

impl Counter<'_> {
    /// A quadrant has about 2^126 cells within `i64`, so the count fits.
    fn count(&mut self, square: Square<NodeId>) -> u128 {
        let (tree, rect) = (self.tree, self.rect);
        if !square.overlaps(rect) {
            return 0;
        }
        if square.level == LEAF_LEVEL {
            return square.block_within(tree, rect).bits.count_ones().into();
        }
        let within = square.left + 1..square.left + (1 << square.level);
        let below = square.top + 1..square.top + (1 << square.level);
        let cuts = [
            within.contains(&rect.left().into()),
            within.contains(&(i128::from(rect.right()) + 1)),
            below.contains(&rect.top().into()),
            below.contains(&(i128::from(rect.bottom()) + 1)),
        ];
        let key = (square.level, square.node, cuts);
        if let Some(&count) = self.counts.get(&key) {
            return count;
        }
        let count = square.quarters(tree).into_iter().flatten().map(|part| self.count(part)).sum();
        self.counts.insert(key, count);
        count
    }
}
