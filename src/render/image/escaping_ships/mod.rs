//! Finds a pattern's bounding box without its escaping ships, so that a picture can zoom in on the
//! rest.
//!
//! Each side of that box is at the outermost cell that is not part of a ship moving outward through
//! that side. A ship that is moving inward is therefore included.
//!
//! For each side, a search moves inward through the quadtree and measures the *margin*: the number
//! of rows or columns before the first cell that is not escaping. Results are cached for each
//! square together with its eight neighbors, so even a very long stream of ships is passed quickly.

mod ships;

use num_bigint::BigInt;
use ships::{CellWindow, ShipDetector, WINDOW_LEVEL};

use crate::base::{Bounds, Coordinate, Error, ErrorKind, HashMap, Meter, Result, table_bytes};
use crate::pattern::Pattern;
use crate::pattern::tree::{EMPTY, LEAF_LEVEL, NodeId, Quadtree, Tree};

/// The highest root level whose distances fit a `u128`. The search's stack frames are small enough
/// to recurse that deep.
const MAX_ROOT_LEVEL: u32 = 127;

/// The work charged for each square that is not in the cache.
const WORK_PER_SQUARE: u64 = 200;

/// A square and its eight neighbors, indexed by row and then column. The square is in the middle.
type NineSquares = [[NodeId; 3]; 3];

/// One side of a square.
#[derive(Clone, Copy)]
struct SquareSide {
    /// 0 for the left and right, and 1 for the top and bottom.
    axis: usize,
    /// Whether it is the right or the bottom.
    is_last: bool,
}

/// Returns the bounding box of `pattern` without its escaping ships, or `None` if it has nothing
/// else.
pub(super) fn bounds_without_ships(
    pattern: &Pattern,
    meter: &mut Meter<'_>,
) -> Result<Option<Bounds>> {
    // No ship can escape from a finite grid.
    if pattern.rule().is_finite() {
        return Ok(pattern.occupied_bounds());
    }
    // Each of the next two calls takes a phrase that describes this operation in its error message.
    let pattern = &pattern.without_markings("divided into ships and the rest")?;
    pattern.rule().require_two_states("detecting escaping ships")?;
    let tree: &Tree = pattern.tree();
    let level = tree.root_level();
    if level > MAX_ROOT_LEVEL {
        let cause = format!(
            "escaping ships can be detected only within 2^{} of the origin",
            MAX_ROOT_LEVEL - 1
        );
        return Err(Error::new(ErrorKind::OutOfRange, cause));
    }
    let mut ships = ShipDetector::new(pattern)?;
    // The margins inside the root square: `[[left, right], [top, bottom]]`.
    let mut margins = [[0; 2]; 2];
    let root = [[EMPTY; 3], [EMPTY, tree.root(), EMPTY], [EMPTY; 3]];
    for (axis, is_last) in [(0, false), (0, true), (1, false), (1, true)] {
        let side = SquareSide { axis, is_last };
        let mut search = MarginSearch { tree, side, ships: &mut ships, cache: HashMap::default() };
        let Some(margin) = search.margin(level, root, meter)? else { return Ok(None) };
        margins[axis][usize::from(is_last)] = margin;
    }
    // If opposite sides have crossed, the pattern is only ships that are moving apart.
    let [width @ (1..), height @ (1..)] =
        margins.map(|[first, last]| (1u128 << level).saturating_sub(first + last))
    else {
        return Ok(None);
    };
    // The root's top-left cell is (-half, 1 - half). The 1 comes from the macrocell format, whose
    // layout the tree follows.
    let half = 1u128 << (level - 1);
    let [[left, _], [top, _]] = margins;
    let (x, y) = (Coordinate(BigInt::from(left) - half), Coordinate(BigInt::from(top) - half + 1));
    Ok(Some(Bounds { x, y, width: width.into(), height: height.into() }))
}

/// The search for the margin on one side of the tree.
struct MarginSearch<'a> {
    tree: &'a Tree,
    side: SquareSide,
    ships: &'a mut ShipDetector,
    /// The results of [`Self::margin`] so far.
    cache: HashMap<(u32, NineSquares), Option<u128>>,
}

impl MarginSearch<'_> {
    /// Returns the number of rows or columns between `self.side` of the middle square and its first
    /// cell that is not escaping through that side. Returns `None` if the square has no such cell.
    fn margin(
        &mut self,
        level: u32,
        squares: NineSquares,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u128>> {
        if squares[1][1] == EMPTY {
            return Ok(None);
        }
        if let Some(&margin) = self.cache.get(&(level, squares)) {
            return Ok(margin);
        }
        meter.spend(WORK_PER_SQUARE)?;
        let margin = if level <= WINDOW_LEVEL {
            self.ships.margin(self.window(level, squares), level, self.side, meter)?.map(u128::from)
        } else {
            // Search the half that touches the side, and the other half only if that finds nothing.
            let near = usize::from(self.side.is_last);
            match self.margin_in_half(level, squares, near, meter)? {
                None => self
                    .margin_in_half(level, squares, 1 - near, meter)?
                    .map(|margin| margin + (1 << (level - 1))),
                margin => margin,
            }
        };
        // While a full table grows, both it and a table twice as large are in memory.
        if self.cache.len() == self.cache.capacity() {
            let bytes = table_bytes::<((u32, NineSquares), Option<u128>)>(self.cache.len());
            meter.require_memory(3 * bytes)?;
        }
        self.cache.insert((level, squares), margin);
        Ok(margin)
    }

    /// Like [`Self::margin`], for the first (0) or second (1) half of the middle square along the
    /// side's axis. The margin is measured from that half's own side.
    fn margin_in_half(
        &mut self,
        level: u32,
        squares: NineSquares,
        half: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u128>> {
        let mut smallest = None;
        for along_side in 0..2 {
            // The column and row of one of the half's two quadrants, within the middle square.
            let (column, row) =
                if self.side.axis == 0 { (half, along_side) } else { (along_side, half) };
            // `x` and `y` count quadrants. The nine squares are six quadrants wide and high, and
            // the middle square starts at (2, 2).
            let quadrant = |x: usize, y: usize| {
                self.tree.nodes(level)[squares[y / 2][x / 2] as usize][y % 2 * 2 + x % 2]
            };
            // That quadrant is at (`column + 2`, `row + 2`). Take it with its eight neighbors.
            let around = [1, 2, 3].map(|y| [1, 2, 3].map(|x| quadrant(column + x, row + y)));
            if let Some(margin) = self.margin(level - 1, around, meter)? {
                smallest = Some(smallest.map_or(margin, |other: u128| other.min(margin)));
            }
        }
        Ok(smallest)
    }

    /// Copies the cells of the nine squares into a bitmap.
    #[inline(never)] // Keeps the bitmap out of the recursion's stack frames.
    fn window(&self, level: u32, squares: NineSquares) -> Box<CellWindow> {
        let mut window = Box::new([0; _]);
        for (index, &node) in squares.as_flattened().iter().enumerate() {
            self.copy(level, node, [(index % 3) << level, (index / 3) << level], &mut window);
        }
        window
    }

    /// Copies the cells of `node` into `window`, with its top-left cell at (`x`, `y`).
    fn copy(&self, level: u32, node: NodeId, [x, y]: [usize; 2], window: &mut CellWindow) {
        if level == LEAF_LEVEL {
            let rows = window[y..].iter_mut().zip(self.tree.bits(node).to_le_bytes());
            for (row, cells) in rows {
                *row |= u128::from(cells) << x;
            }
            return;
        }
        let half = 1 << (level - 1);
        for (index, quadrant) in self.tree.nodes(level)[node as usize].into_iter().enumerate() {
            self.copy(level - 1, quadrant, [x + index % 2 * half, y + index / 2 * half], window);
        }
    }
}
