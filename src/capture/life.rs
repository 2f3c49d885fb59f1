//! Between maps and Life: a live cell is an X.

use super::builder::MapBuilder;
use super::map::Map;
use super::paint::paint;
use crate::base::{Count, Error, ErrorKind, Limits, Point, Rect, Result};
use crate::pattern::Pattern;
use crate::pattern::tree::{LEAF_LEVEL, NodeId, Quadtree, Square, Tree};
use crate::rule::Rule;

impl Map {
    /// The map in which `live` cells are X and the rest of `bounds` is O.
    ///
    /// # Errors
    /// If a cell is outside `bounds`.
    pub fn from_cells(
        bounds: Rect,
        live: impl IntoIterator<Item = impl Into<Point>>,
    ) -> Result<Self> {
        let limits = Limits::none();
        let mut builder = MapBuilder::new(bounds, &limits);
        live.into_iter().try_for_each(|cell| builder.push(cell.into().into()))?;
        builder.finish()
    }

    /// The map in which the pattern's cells are X and the rest of `bounds` is O. Solid areas and
    /// straight lines are not expanded.
    ///
    /// # Errors
    /// If a cell is outside `bounds` (crop the pattern first to leave it out), or the pattern
    /// takes more rectangles than [`Limit::Rects`](crate::Limit::Rects).
    pub fn from_pattern(bounds: Rect, pattern: &Pattern) -> Result<Self> {
        Self::from_pattern_with(bounds, pattern, &Limits::default())
    }

    /// As [`Map::from_pattern`], under the caller's own limits.
    ///
    /// # Errors
    /// If a cell is outside `bounds`, or the pattern takes more rectangles than [`Limit::Rects`](crate::Limit::Rects).
    pub fn from_pattern_with(bounds: Rect, pattern: &Pattern, limits: &Limits) -> Result<Self> {
        if let Some(extent) = pattern.bounds()
            && !extent.is_within(bounds)
        {
            let cause =
                format!("the live cells take {extent}, and reach outside the box of {bounds}");
            return Err(Error::new(ErrorKind::OutOfRange, cause));
        }
        let tree = &**pattern.tree();
        let builder = MapBuilder::new(bounds, limits);
        let mut lister = Lister { tree, stripes: find_stripes(tree), builder };
        for square in Square::quadrants(tree).into_iter().flatten() {
            lister.list(square, [square.level; 2])?;
        }
        lister.builder.finish()
    }

    /// The pattern whose live cells are the X, at generation 0. Rectangles are not expanded: the
    /// cost follows their number and the logarithm of their sides.
    ///
    /// # Errors
    /// If a cell is outside the rule's bounded grid, or past [`Limit::Rects`](crate::Limit::Rects) or [`Limit::Nodes`](crate::Limit::Nodes).
    pub fn to_pattern(&self, rule: Rule) -> Result<Pattern> {
        self.to_pattern_with(rule, &Limits::default())
    }

    /// As [`Map::to_pattern`], under the caller's own limits.
    ///
    /// # Errors
    /// If a cell is outside the rule's bounded grid, or past [`Limit::Rects`](crate::Limit::Rects) or [`Limit::Nodes`](crate::Limit::Nodes).
    pub fn to_pattern_with(&self, rule: Rule, limits: &Limits) -> Result<Pattern> {
        Pattern::from_tree(paint(self, limits)?, rule, Count::ZERO)
    }
}

/// For each level from the leaves up, and each node: whether all its columns are equal, and
/// whether all its rows are.
fn find_stripes(tree: &Tree) -> Vec<Vec<[bool; 2]>> {
    let leaves = tree
        .leaves()
        .iter()
        .map(|bits| bits.to_le_bytes())
        .map(|rows| [rows.iter().all(|&row| row == 0 || row == u8::MAX), rows == [rows[0]; 8]]);
    let mut levels = vec![leaves.collect::<Vec<_>>()];
    for level in LEAF_LEVEL + 1..=tree.root_level() {
        let below = &levels[levels.len() - 1];
        let nodes = tree.nodes(level).iter().map(|&[nw, ne, sw, se]| {
            let both = |axis: usize| below[nw as usize][axis] && below[se as usize][axis];
            [nw == ne && sw == se && both(0), nw == sw && ne == se && both(1)]
        });
        levels.push(nodes.collect());
    }
    levels
}

/// Turns a tree into rectangles.
struct Lister<'a> {
    tree: &'a Tree,
    stripes: Vec<Vec<[bool; 2]>>,
    builder: MapBuilder<'a>,
}

impl Lister<'_> {
    /// Lists a square that repeats until it is 2^`reach[0]` wide and 2^`reach[1]` high.
    fn list(&mut self, square: Square<NodeId>, reach: [u32; 2]) -> Result<()> {
        let stripes = self.stripes[(square.level - LEAF_LEVEL) as usize][square.node as usize];
        let [width, height] = reach.map(|level| 1i128 << level);
        let mut push = |x: i128, y: i128, width: i128, height: i128| {
            let (left, top) = (square.left + x, square.top + y);
            let far = ((left + width - 1) as i64, (top + height - 1) as i64);
            self.builder.push(Rect::from_corners((left as i64, top as i64), far))
        };
        if stripes == [true; 2] {
            return push(0, 0, width, height);
        }
        if square.level == LEAF_LEVEL {
            let (rows, height) = if stripes[1] { (1, height) } else { (8, 1) };
            for (y, mut row) in (0..rows).zip(self.tree.bits(square.node).to_le_bytes()) {
                while row != 0 {
                    let x = row.trailing_zeros();
                    let length = if stripes[0] { width } else { (row >> x).trailing_ones().into() };
                    push(x.into(), y, length, height)?;
                    row &= row.wrapping_add(1 << x);
                }
            }
            return Ok(());
        }
        let reach = [0, 1].map(|axis| if stripes[axis] { reach[axis] } else { square.level - 1 });
        for (index, quarter) in square.quarters(self.tree).into_iter().enumerate() {
            let is_repeat = stripes[0] && index % 2 == 1 || stripes[1] && index / 2 == 1;
            if let Some(quarter) = quarter.filter(|_| !is_repeat) {
                self.list(quarter, reach)?;
            }
        }
        Ok(())
    }
}
