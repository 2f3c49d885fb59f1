//! Converts between Life patterns and [`Map`]s, whose cells are each X (a wall) or O (open ground).
//! A live cell corresponds to an X.
//!
//! A pattern's quadtree can describe huge solid areas and long lines. To turn those into single
//! rectangles, the conversion first finds the nodes that are *striped*: all their columns are
//! equal, or all their rows are.

use super::builder::MapBuilder;
use super::map::Map;
use super::to_tree::build_tree;
use crate::base::{Count, Error, ErrorKind, Limits, Point, Rect, Result};
use crate::pattern::Pattern;
use crate::pattern::tree::{LEAF_LEVEL, NodeId, PlacedNode, Quadtree, Tree};
use crate::rule::Rule;

impl Map {
    /// Creates a map in which the `live` cells are X and the rest of `bounds` is O.
    ///
    /// # Errors
    /// If a cell is outside `bounds`.
    pub fn from_cells(
        bounds: Rect,
        live: impl IntoIterator<Item = impl Into<Point>>,
    ) -> Result<Self> {
        let limits = Limits::none();
        let mut builder = MapBuilder::new(bounds, &limits);
        for cell in live {
            let cell: Point = cell.into();
            builder.push(cell.into())?;
        }
        builder.finish()
    }

    /// Creates a map in which the pattern's live cells are X and the rest of `bounds` is O. Solid
    /// areas and straight lines become rectangles without being expanded into cells.
    ///
    /// # Errors
    /// If a cell is outside `bounds` (crop the pattern first to leave it out), or the pattern
    /// takes more rectangles than [`Limit::Rects`](crate::Limit::Rects).
    pub fn from_pattern(bounds: Rect, pattern: &Pattern) -> Result<Self> {
        Self::from_pattern_with(bounds, pattern, &Limits::default())
    }

    /// Like [`Map::from_pattern`], but uses the given limits.
    ///
    /// # Errors
    /// If a cell is outside `bounds`, or the pattern takes more rectangles than
    /// [`Limit::Rects`](crate::Limit::Rects).
    pub fn from_pattern_with(bounds: Rect, pattern: &Pattern, limits: &Limits) -> Result<Self> {
        if let Some(extent) = pattern.bounds()
            && !extent.is_within(bounds)
        {
            let cause =
                format!("the live cells span {extent}, and reach outside the box of {bounds}");
            return Err(Error::new(ErrorKind::OutOfRange, cause));
        }
        let tree = &**pattern.tree();
        let builder = MapBuilder::new(bounds, limits);
        let mut lister = RectLister { tree, stripes: find_stripes(tree), builder };
        for square in PlacedNode::root_quadrants(tree).into_iter().flatten() {
            lister.add_square(square, [square.level; 2])?;
        }
        lister.builder.finish()
    }

    /// Returns a pattern at generation 0 whose live cells are the map's X cells. Rectangles are not
    /// expanded into cells: the cost depends on their number and on the logarithm of their sides.
    ///
    /// ```
    /// use sparselife::capture::Map;
    /// use sparselife::{Pattern, Rule};
    ///
    /// let block = Map::from_rows(["XXO", "XXO"])?.to_pattern(Rule::LIFE)?;
    /// assert_eq!(block, "2o$2o!".parse::<Pattern>()?);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a cell is outside the rule's bounded grid, or the conversion exceeds
    /// [`Limit::Rects`](crate::Limit::Rects) or [`Limit::Nodes`](crate::Limit::Nodes).
    pub fn to_pattern(&self, rule: Rule) -> Result<Pattern> {
        self.to_pattern_with(rule, &Limits::default())
    }

    /// Like [`Map::to_pattern`], but uses the given limits.
    ///
    /// # Errors
    /// The same as for [`Map::to_pattern`].
    pub fn to_pattern_with(&self, rule: Rule, limits: &Limits) -> Result<Pattern> {
        Pattern::from_tree(build_tree(self, limits)?, rule, Count::ZERO)
    }
}

/// Returns `[all columns are equal, all rows are equal]` for every node. The result is indexed by
/// `level - LEAF_LEVEL`, and then by node id.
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
            // Testing two opposite quadrants is enough, because the other two must equal them.
            let both = |axis: usize| below[nw as usize][axis] && below[se as usize][axis];
            [nw == ne && sw == se && both(0), nw == sw && ne == se && both(1)]
        });
        levels.push(nodes.collect());
    }
    levels
}

/// Walks a quadtree and adds its live cells to a map as rectangles.
struct RectLister<'a> {
    tree: &'a Tree,
    /// The result of [`find_stripes`] for `tree`.
    stripes: Vec<Vec<[bool; 2]>>,
    builder: MapBuilder<'a>,
}

impl RectLister<'_> {
    /// Adds the live cells of `square`, which stands for an area 2^`width_level` cells wide and
    /// 2^`height_level` cells high. That area is larger than the square along an axis on which a
    /// striped ancestor repeats the square.
    fn add_square(
        &mut self,
        square: PlacedNode<NodeId>,
        [width_level, height_level]: [u32; 2],
    ) -> Result<()> {
        let [has_equal_columns, has_equal_rows] =
            self.stripes[(square.level - LEAF_LEVEL) as usize][square.node as usize];
        let (width, height) = (1i128 << width_level, 1i128 << height_level);
        let mut push = |x: i128, y: i128, width: i128, height: i128| {
            let (left, top) = (square.left + x, square.top + y);
            let bottom_right = ((left + width - 1) as i64, (top + height - 1) as i64);
            self.builder.push(Rect::from_corners((left as i64, top as i64), bottom_right))
        };
        // Equal columns and equal rows mean that the square is solid, since it is not empty.
        if has_equal_columns && has_equal_rows {
            return push(0, 0, width, height);
        }
        if square.level == LEAF_LEVEL {
            // If all rows are equal, the first row stands for the whole height.
            let (row_count, row_height) = if has_equal_rows { (1, height) } else { (8, 1) };
            for (y, mut row) in (0..row_count).zip(self.tree.bits(square.node).to_le_bytes()) {
                while row != 0 {
                    let x = row.trailing_zeros();
                    let length =
                        if has_equal_columns { width } else { (row >> x).trailing_ones().into() };
                    push(x.into(), y, length, row_height)?;
                    // Clears the lowest run of set bits.
                    row &= row.wrapping_add(1 << x);
                }
            }
            return Ok(());
        }
        // Along a striped axis the second half repeats the first, so the first stands for both.
        let quadrant_levels = [
            if has_equal_columns { width_level } else { square.level - 1 },
            if has_equal_rows { height_level } else { square.level - 1 },
        ];
        for (index, quadrant) in square.quadrants(self.tree).into_iter().enumerate() {
            let is_east = index % 2 == 1;
            let is_south = index / 2 == 1;
            let is_repeat = (has_equal_columns && is_east) || (has_equal_rows && is_south);
            if let Some(quadrant) = quadrant.filter(|_| !is_repeat) {
                self.add_square(quadrant, quadrant_levels)?;
            }
        }
        Ok(())
    }
}
