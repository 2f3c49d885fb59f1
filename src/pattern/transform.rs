//! Moving, rotating and flipping a pattern.
//!
//! All of these come down to [`shift`], which moves a quadtree. A rotation or flip first wraps the
//! tree in a view that reorders each node's quadrants and each leaf's bits.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::shift::shift;
use super::{CellTree, Pattern, SetOperation};
use crate::base::{Allowance, Bounds, Coordinate, Limits, Orientation, Rect, Result};
use crate::pattern::tree::{NodeId, Quadtree, Tree};
use crate::rule::Topology;

impl CellTree {
    /// Returns these cells moved `dx` to the right and `dy` down.
    pub(crate) fn moved(
        self,
        Coordinate(dx): Coordinate,
        Coordinate(dy): Coordinate,
        allowance: &Allowance,
    ) -> Result<Self> {
        if dx == BigInt::ZERO && dy == BigInt::ZERO {
            return Ok(self);
        }
        self.map_planes(|tree| shift(tree, &dx, &dy, allowance), allowance)
    }
}

/// A range of a grid's columns or rows that stays in one piece during a wrapping move.
struct WrapRange {
    /// The first and last column or row.
    lines: [i64; 2],
    /// The distance from the old position to the new one, after wrapping.
    offset: Coordinate,
    /// How many times the range crosses the join, where the grid's edges are glued. It is negative
    /// for a move left or up.
    crossings: BigInt,
}

impl WrapRange {
    /// Splits the columns or rows `first..=last` of a grid into the one or two ranges that stay in
    /// one piece when moved by `distance`. `side` is the grid's size along this axis, or 0 if that
    /// is infinite.
    fn split([first, last]: [i64; 2], side: u32, distance: &BigInt) -> Vec<Self> {
        let range = |lines, crossings: BigInt| Self {
            lines,
            offset: Coordinate(distance - &crossings * side),
            crossings,
        };
        if side == 0 {
            return vec![range([first, last], BigInt::ZERO)];
        }
        let (crossings, remainder) = distance.div_mod_floor(&side.into());
        match remainder.to_i64() {
            // The last `remainder` lines cross the join once more than the others.
            Some(remainder @ 1..) => vec![
                range([first, last - remainder], crossings.clone()),
                range([last - remainder + 1, last], crossings + 1),
            ],
            _ => vec![range([first, last], crossings)],
        }
    }
}

impl Pattern {
    /// Returns this pattern moved `dx` to the right and `dy` down. The distance can be of any size.
    ///
    /// The time depends on the number of quadtree nodes in the result, not on its cells. Unless the
    /// distance is a multiple of a large power of two, the result can have several times as many
    /// nodes as the original.
    ///
    /// ```
    /// use sparselife::{Count, Pattern, Rule};
    ///
    /// let domino = Pattern::from_cells(Rule::LIFE, [(0, 0), (1, 0)])?;
    /// assert!(domino.translate(10, -3)?.contains((11, -3)));
    /// assert_eq!(domino.translate(Count::power_of_two(200), 0)?.population(), 2);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a cell would leave the rule's bounded grid (a move does not wrap, even on a torus), or
    /// the result would exceed the default limit on nodes or depth.
    pub fn translate(&self, dx: impl Into<Coordinate>, dy: impl Into<Coordinate>) -> Result<Self> {
        self.translate_with(dx, dy, &Limits::default())
    }

    /// Moves the pattern like [`translate`](Self::translate), under the given limits.
    ///
    /// # Errors
    /// The same as for `translate`.
    pub fn translate_with(
        &self,
        dx: impl Into<Coordinate>,
        dy: impl Into<Coordinate>,
        limits: &Limits,
    ) -> Result<Self> {
        self.moved(dx.into(), dy.into(), &Allowance::unmetered(limits))
    }

    /// Moves the pattern like [`Self::translate`], within an allowance.
    pub(crate) fn moved(
        &self,
        dx: Coordinate,
        dy: Coordinate,
        allowance: &Allowance,
    ) -> Result<Self> {
        if dx == 0 && dy == 0 {
            return Ok(self.clone());
        }
        self.with_tree(self.cell_tree().moved(dx, dy, allowance)?)
    }

    /// Returns this pattern moved right and down by `distance`, wrapping around each finite axis of
    /// its torus. Before the move, its cells must lie within `i64`.
    pub(crate) fn moved_wrapping(
        &self,
        distance: [BigInt; 2],
        allowance: &Allowance,
    ) -> Result<Self> {
        let grid = self.rule.grid();
        let rect = grid.rect();
        let sides = [grid.width, grid.height];
        let lines = [[rect.left(), rect.right()], [rect.top(), rect.bottom()]];
        // On a shifted torus, crossing one join also moves a cell by `join_shift` along the other
        // axis. The outer loop handles the axis that crosses that join.
        const X: usize = 0;
        const Y: usize = 1;
        let (outer_axis, inner_axis, join_shift) = match grid.topology {
            Topology::Torus { top_shift: top_shift @ 1.., .. } => (Y, X, top_shift),
            Topology::Torus { side_shift, .. } => (X, Y, side_shift),
            _ => (X, Y, 0),
        };
        // Cut the grid into at most four rectangles that do not wrap, and move each separately.
        let mut result = Self::empty(self.rule()).with_generation(self.generation());
        for outer in WrapRange::split(lines[outer_axis], sides[outer_axis], &distance[outer_axis]) {
            let inner_distance = &distance[inner_axis] + &outer.crossings * join_shift;
            for inner in WrapRange::split(lines[inner_axis], sides[inner_axis], &inner_distance) {
                let [columns, rows] =
                    if outer_axis == X { [&outer, &inner] } else { [&inner, &outer] };
                let [left, right] = columns.lines;
                let [top, bottom] = rows.lines;
                let piece =
                    self.cropped_to(Rect::from_corners((left, top), (right, bottom)), allowance)?;
                let piece = piece.moved(columns.offset.clone(), rows.offset.clone(), allowance)?;
                result = result.combined(&piece, SetOperation::Union, allowance)?;
            }
        }
        Ok(result)
    }

    /// Returns this pattern moved so that the top-left corner of its [occupied
    /// bounds](Self::occupied_bounds) is at (0, 0).
    ///
    /// ```
    /// // After four generations, a glider has the same shape in another place.
    /// let glider: sparselife::Pattern = "bo$2bo$3o!".parse()?;
    /// assert!(glider.advanced(4)?.to_origin()?.has_same_cells(&glider));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`translate`](Self::translate).
    pub fn to_origin(&self) -> Result<Self> {
        self.to_origin_with(&Limits::default())
    }

    /// Moves the pattern like [`to_origin`](Self::to_origin), under the given limits.
    ///
    /// # Errors
    /// The same as for [`translate`](Self::translate).
    pub fn to_origin_with(&self, limits: &Limits) -> Result<Self> {
        self.moved_to_origin(&Allowance::unmetered(limits))
    }

    /// Moves the pattern like [`Self::to_origin`], within an allowance.
    pub(crate) fn moved_to_origin(&self, allowance: &Allowance) -> Result<Self> {
        let Some(bounds) = self.occupied_bounds() else { return Ok(self.clone()) };
        self.moved(-bounds.x, -bounds.y, allowance)
    }

    /// Returns this pattern centered on the origin, so that it fits any bounded grid that is large
    /// enough.
    ///
    /// Its [occupied bounds](Self::occupied_bounds) then start at x = -floor(width / 2) and y =
    /// -floor(height / 2), which is where a bounded grid of that size starts.
    ///
    /// ```
    /// use sparselife::Pattern;
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// let torus: sparselife::Rule = "Life:T3,3".parse()?;
    /// assert!(glider.with_rule(torus.clone()).is_err());
    /// assert!(glider.centered()?.with_rule(torus)?.contains((-1, 1)));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`translate`](Self::translate).
    pub fn centered(&self) -> Result<Self> {
        self.centered_with(&Limits::default())
    }

    /// Centers the pattern like [`centered`](Self::centered), under the given limits.
    ///
    /// # Errors
    /// The same as for [`translate`](Self::translate).
    pub fn centered_with(&self, limits: &Limits) -> Result<Self> {
        let [dx, dy] = self.occupied_bounds().map(Bounds::shift_to_center).unwrap_or_default();
        self.translate_with(dx, dy, limits)
    }

    /// Returns this pattern rotated or flipped about the cell (0, 0). This costs as much as a move.
    ///
    /// The rule is not changed. If it lacks that symmetry, as a hexagonal rule may, the result
    /// evolves differently. The states are not changed either, even those that stand for a
    /// direction.
    ///
    /// ```
    /// use sparselife::{Orientation, Pattern, Rule};
    ///
    /// let row = Pattern::from_cells(Rule::LIFE, [(1, 0), (2, 0)])?;
    /// let column = Pattern::from_cells(Rule::LIFE, [(0, 1), (0, 2)])?;
    /// assert_eq!(row.orient(Orientation::Rotate90)?, column);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`translate`](Self::translate).
    pub fn orient(&self, orientation: Orientation) -> Result<Self> {
        self.orient_with(orientation, &Limits::default())
    }

    /// Rotates or flips the pattern like [`orient`](Self::orient), under the given limits.
    ///
    /// # Errors
    /// The same as for [`translate`](Self::translate).
    pub fn orient_with(&self, orientation: Orientation, limits: &Limits) -> Result<Self> {
        self.oriented(orientation, &Allowance::unmetered(limits))
    }

    /// Rotates or flips the pattern like [`Self::orient`], within an allowance.
    pub(crate) fn oriented(&self, orientation: Orientation, allowance: &Allowance) -> Result<Self> {
        if orientation == Orientation::Identity {
            return Ok(self.clone());
        }
        // The view pivots about the root's center. As in macrocell files, the root's south-east
        // quadrant starts at the cell (0, 1), so that center is half a cell left of the cell (0, 0)
        // and half a cell below it. That leaves a coordinate off by one if the axes are swapped or
        // that coordinate is negated, but the two errors cancel if both apply. The move corrects
        // what remains.
        let correction = |negates| BigInt::from(u8::from(orientation.swaps_axes() != negates));
        let (dx, dy) = (correction(orientation.negates_x()), -correction(orientation.negates_y()));
        let orient_tree = |tree: &Tree| shift(&Oriented { tree, orientation }, &dx, &dy, allowance);
        self.with_tree(self.cell_tree().map_planes(orient_tree, allowance)?)
    }
}

/// A view of a tree that is rotated or flipped about the center of its root.
struct Oriented<'a> {
    tree: &'a Tree,
    orientation: Orientation,
}

impl Quadtree for Oriented<'_> {
    type Node = NodeId;

    fn root(&self) -> Option<(u32, NodeId)> {
        Quadtree::root(self.tree)
    }

    #[inline]
    fn quadrants(&self, level: u32, node: NodeId) -> [Option<NodeId>; 4] {
        let mut quadrants = self.tree.quadrants(level, node);
        // In a quadrant's index, bit 0 is the column and bit 1 is the row. Swapping the axes
        // exchanges north-east and south-west, and negating an axis flips its bit.
        if self.orientation.swaps_axes() {
            quadrants.swap(1, 2);
        }
        let mirror = usize::from(self.orientation.negates_x())
            + 2 * usize::from(self.orientation.negates_y());
        std::array::from_fn(|index| quadrants[index ^ mirror])
    }

    #[inline]
    fn bits(&self, leaf: NodeId) -> u64 {
        let mut bits = self.tree.bits(leaf);
        if self.orientation.swaps_axes() {
            bits = transpose(bits);
        }
        // Each byte is a row, so `swap_bytes` reverses the rows. `reverse_bits` reverses both the
        // rows and the columns.
        if self.orientation.negates_x() {
            bits = bits.reverse_bits().swap_bytes();
        }
        if self.orientation.negates_y() {
            bits = bits.swap_bytes();
        }
        bits
    }
}

/// Transposes the 8x8 cells of a leaf. It swaps the north-east and south-west quadrants of every
/// 2x2 square, then of every 4x4 square, and then of the whole leaf.
fn transpose(leaf: u64) -> u64 {
    let north_east_quadrants =
        [(1, 0x00aa_00aa_00aa_00aa), (2, 0x0000_cccc_0000_cccc), (4, 0x0000_0000_f0f0_f0f0)];
    north_east_quadrants.into_iter().fold(leaf, |bits, (side, mask)| {
        // A south-west quadrant is `side` rows down and `side` columns left, or `7 * side` bits
        // higher.
        let differing = (bits ^ bits >> (7 * side)) & mask;
        bits ^ differing ^ differing << (7 * side)
    })
}
