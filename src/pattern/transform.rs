//! Moving, turning and flipping a pattern.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::shift::shift;
use super::{CellTree, Pattern, SetOperation};
use crate::base::{Allowance, Bounds, Coordinate, Limits, Orientation, Rect, Result};
use crate::pattern::tree::{NodeId, Quadtree, Tree};
use crate::rule::Topology;

impl CellTree {
    pub(crate) fn moved(
        self,
        Coordinate(dx): Coordinate,
        Coordinate(dy): Coordinate,
        allowance: &Allowance,
    ) -> Result<Self> {
        if dx == BigInt::ZERO && dy == BigInt::ZERO {
            return Ok(self);
        }
        self.rearranged(|tree| shift(tree, &dx, &dy, allowance), allowance)
    }
}

/// Some columns or rows of a grid that a move around it keeps together.
struct Band {
    /// The first and the last.
    lines: [i64; 2],
    /// How far they end up from where they were.
    step: Coordinate,
    /// How many times they cross the join.
    laps: BigInt,
}

impl Band {
    /// Cuts a grid's lines where a move by `distance` will part them. A `side` of 0 is infinite.
    fn cut([first, last]: [i64; 2], side: u32, distance: &BigInt) -> Vec<Self> {
        let band =
            |lines, laps: BigInt| Self { lines, step: Coordinate(distance - &laps * side), laps };
        if side == 0 {
            return vec![band([first, last], BigInt::ZERO)];
        }
        let (laps, rest) = distance.div_mod_floor(&side.into());
        match rest.to_i64() {
            Some(rest @ 1..) => vec![
                band([first, last - rest], laps.clone()),
                band([last - rest + 1, last], laps + 1),
            ],
            _ => vec![band([first, last], laps)],
        }
    }
}

impl Pattern {
    /// This pattern moved `dx` to the right and `dy` down, by any distance.
    ///
    /// The cost follows the nodes of the result, not its cells. A move that is no multiple of a
    /// large power of two can leave several times as many nodes as there were.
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
    /// the result would pass the default limit on nodes or depth.
    pub fn translate(&self, dx: impl Into<Coordinate>, dy: impl Into<Coordinate>) -> Result<Self> {
        self.translate_with(dx, dy, &Limits::default())
    }

    /// As [`translate`](Self::translate), under the caller's own limits.
    ///
    /// # Errors
    /// As `translate`.
    pub fn translate_with(
        &self,
        dx: impl Into<Coordinate>,
        dy: impl Into<Coordinate>,
        limits: &Limits,
    ) -> Result<Self> {
        self.moved(dx.into(), dy.into(), &Allowance::unmetered(limits))
    }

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

    /// This pattern moved right and down by `distance`, around a torus or along a strip. Its cells must start
    /// within `i64`.
    pub(crate) fn moved_around(
        &self,
        distance: [BigInt; 2],
        allowance: &Allowance,
    ) -> Result<Self> {
        let grid = self.rule.grid();
        let (rect, sides) = (grid.rect(), [grid.width, grid.height]);
        let lines = [[rect.left(), rect.right()], [rect.top(), rect.bottom()]];
        // On a shifted torus, each lap along the first axis is also a move along the second.
        let (first, second, shift) = match grid.topology {
            Topology::Torus { top_shift: shift @ 1.., .. } => (1, 0, shift),
            Topology::Torus { side_shift, .. } => (0, 1, side_shift),
            _ => (0, 1, 0),
        };
        let mut whole = Self::empty(self.rule()).with_generation(self.generation());
        for outer in Band::cut(lines[first], sides[first], &distance[first]) {
            let onward = &distance[second] + &outer.laps * shift;
            for inner in Band::cut(lines[second], sides[second], &onward) {
                let [columns, rows] = if first == 0 { [&outer, &inner] } else { [&inner, &outer] };
                let corner = |end: usize| (columns.lines[end], rows.lines[end]);
                let piece = self.inside(Rect::from_corners(corner(0), corner(1)), allowance)?;
                let piece = piece.moved(columns.step.clone(), rows.step.clone(), allowance)?;
                whole = whole.combined(&piece, SetOperation::Union, allowance)?;
            }
        }
        Ok(whole)
    }

    /// This pattern moved so that its [occupied bounds](Self::occupied_bounds) start at (0, 0).
    ///
    /// # Errors
    /// As [`translate`](Self::translate).
    pub fn to_origin(&self) -> Result<Self> {
        self.to_origin_with(&Limits::default())
    }

    /// As [`to_origin`](Self::to_origin), under the caller's own limits.
    ///
    /// # Errors
    /// As [`translate`](Self::translate).
    pub fn to_origin_with(&self, limits: &Limits) -> Result<Self> {
        self.moved_to_origin(&Allowance::unmetered(limits))
    }

    pub(crate) fn moved_to_origin(&self, allowance: &Allowance) -> Result<Self> {
        let Some(bounds) = self.occupied_bounds() else { return Ok(self.clone()) };
        self.moved(-bounds.x, -bounds.y, allowance)
    }

    /// This pattern moved so that its occupied bounds lie as a bounded grid of their size does: they start
    /// at (-floor(width / 2), -floor(height / 2)). It then fits any grid that is large enough.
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
    /// As [`translate`](Self::translate).
    pub fn centered(&self) -> Result<Self> {
        self.centered_with(&Limits::default())
    }

    /// As [`centered`](Self::centered), under the caller's own limits.
    ///
    /// # Errors
    /// As [`translate`](Self::translate).
    pub fn centered_with(&self, limits: &Limits) -> Result<Self> {
        let [dx, dy] = self.occupied_bounds().map(Bounds::shift_to_center).unwrap_or_default();
        self.translate_with(dx, dy, limits)
    }

    /// This pattern turned or flipped about the cell (0, 0). Costs as much as a move.
    ///
    /// The rule stays as it is, so under one that lacks the symmetry, such as a hexagonal rule,
    /// the result evolves differently. So do the states, and one that stands for a direction does not turn.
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
    /// As [`translate`](Self::translate).
    pub fn orient(&self, orientation: Orientation) -> Result<Self> {
        self.orient_with(orientation, &Limits::default())
    }

    /// As [`orient`](Self::orient), under the caller's own limits.
    ///
    /// # Errors
    /// As [`translate`](Self::translate).
    pub fn orient_with(&self, orientation: Orientation, limits: &Limits) -> Result<Self> {
        self.oriented(orientation, &Allowance::unmetered(limits))
    }

    pub(crate) fn oriented(&self, orientation: Orientation, allowance: &Allowance) -> Result<Self> {
        if orientation == Orientation::Identity {
            return Ok(self.clone());
        }
        // The root's center is half a cell left of the cell (0, 0), and half a cell below it.
        let lag = |negates| BigInt::from(u8::from(orientation.swaps_axes() != negates));
        let (dx, dy) = (lag(orientation.negates_x()), -lag(orientation.negates_y()));
        let turn = |tree: &Tree| shift(&Oriented { tree, orientation }, &dx, &dy, allowance);
        self.with_tree(self.cell_tree().rearranged(turn, allowance)?)
    }
}

/// A tree seen turned or flipped about the center of its root.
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
    fn quarters(&self, level: u32, node: NodeId) -> [Option<NodeId>; 4] {
        let mut quarters = self.tree.quarters(level, node);
        if self.orientation.swaps_axes() {
            quarters.swap(1, 2);
        }
        let mirror = usize::from(self.orientation.negates_x())
            + 2 * usize::from(self.orientation.negates_y());
        std::array::from_fn(|index| quarters[index ^ mirror])
    }

    #[inline]
    fn bits(&self, leaf: NodeId) -> u64 {
        let mut bits = self.tree.bits(leaf);
        if self.orientation.swaps_axes() {
            bits = transpose(bits);
        }
        if self.orientation.negates_x() {
            bits = bits.reverse_bits().swap_bytes();
        }
        if self.orientation.negates_y() {
            bits = bits.swap_bytes();
        }
        bits
    }
}

/// Trades the rows and columns of a leaf, by swapping the off-diagonal quarters of every square of
/// side 2, then 4, then 8.
fn transpose(leaf: u64) -> u64 {
    let north_east_quarters =
        [(1, 0x00aa_00aa_00aa_00aa), (2, 0x0000_cccc_0000_cccc), (4, 0x0000_0000_f0f0_f0f0)];
    north_east_quarters.into_iter().fold(leaf, |bits, (side, mask)| {
        let differing = (bits ^ bits >> (7 * side)) & mask;
        bits ^ differing ^ differing << (7 * side)
    })
}
