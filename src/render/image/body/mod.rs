//! The bounds of a pattern, less the ships that are flying away from it.
//!
//! Each side of the *body* is at the outermost cell that is not part of a ship bound outward across
//! that side. So a ship on its way in is kept. The search goes inward through the tree, and
//! remembers each square with its eight neighbors, so a stream of any length is soon passed.

mod ships;

use num_bigint::BigInt;
use ships::{Ships, WINDOW_LEVEL, Window};

use crate::base::{Bounds, Coordinate, Error, ErrorKind, HashMap, Meter, Result, table_bytes};
use crate::pattern::Pattern;
use crate::pattern::tree::{EMPTY, LEAF_LEVEL, NodeId, Quadtree, Tree};

/// The deepest tree whose distances fit a `u128`. The search's frames are small enough for that.
const DEEPEST: u32 = 127;

/// A square in the middle of its eight neighbors, by row and column.
type Neighborhood = [[NodeId; 3]; 3];

/// One side of a square.
#[derive(Clone, Copy)]
struct Side {
    /// 0 for the left and right, and 1 for the top and bottom.
    axis: usize,
    /// Whether it is the right or the bottom.
    is_last: bool,
}

/// The bounds of the body, or `None` if there is nothing but ships that are leaving.
pub(super) fn bounds(pattern: &Pattern, meter: &mut Meter<'_>) -> Result<Option<Bounds>> {
    if pattern.rule().is_finite() {
        return Ok(pattern.occupied_bounds());
    }
    let pattern = &pattern.live_part("divided into ships and the rest")?;
    pattern.rule().require_two_states("telling ships apart")?;
    let tree: &Tree = pattern.tree();
    let level = tree.root_level();
    if level > DEEPEST {
        let cause = format!("ships are told apart only within 2^{} of the origin", DEEPEST - 1);
        return Err(Error::new(ErrorKind::OutOfRange, cause));
    }
    let (mut ships, mut gaps) = (Ships::new(pattern)?, [[0; 2]; 2]);
    let root = [[EMPTY; 3], [EMPTY, tree.root(), EMPTY], [EMPTY; 3]];
    for (axis, is_last) in [(0, false), (0, true), (1, false), (1, true)] {
        let side = Side { axis, is_last };
        let mut search = Search { tree, side, ships: &mut ships, known: HashMap::default() };
        let Some(gap) = search.gap(level, root, meter)? else { return Ok(None) };
        gaps[axis][usize::from(is_last)] = gap;
    }
    // Sides that have passed each other are those of ships that are parting.
    let [width @ (1..), height @ (1..)] =
        gaps.map(|[first, last]| (1u128 << level).saturating_sub(first + last))
    else {
        return Ok(None);
    };
    let start = |gap: u128| BigInt::from(gap) - (1u128 << (level - 1));
    let (x, y) = (Coordinate(start(gaps[0][0])), Coordinate(start(gaps[1][0]) + 1));
    Ok(Some(Bounds { x, y, width: width.into(), height: height.into() }))
}

struct Search<'a> {
    tree: &'a Tree,
    side: Side,
    ships: &'a mut Ships,
    known: HashMap<(u32, Neighborhood), Option<u128>>,
}

impl Search<'_> {
    /// The lines between the side of the middle square and its first cell that is not leaving.
    fn gap(
        &mut self,
        level: u32,
        squares: Neighborhood,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u128>> {
        if squares[1][1] == EMPTY {
            return Ok(None);
        }
        if let Some(&gap) = self.known.get(&(level, squares)) {
            return Ok(gap);
        }
        meter.spend(200)?;
        let gap = if level <= WINDOW_LEVEL {
            self.ships.gap(self.window(level, squares), level, self.side, meter)?.map(u128::from)
        } else {
            let near = usize::from(self.side.is_last);
            match self.gap_in_half(level, squares, near, meter)? {
                None => self
                    .gap_in_half(level, squares, 1 - near, meter)?
                    .map(|gap| gap + (1 << (level - 1))),
                gap => gap,
            }
        };
        if self.known.len() == self.known.capacity() {
            let table = table_bytes::<((u32, Neighborhood), Option<u128>)>(self.known.len());
            meter.need_room_for(3 * table)?;
        }
        self.known.insert((level, squares), gap);
        Ok(gap)
    }

    /// The same for the first or second half of the middle square.
    fn gap_in_half(
        &mut self,
        level: u32,
        squares: Neighborhood,
        half: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u128>> {
        let mut least = None;
        for other in 0..2 {
            let (left, top) = if self.side.axis == 0 { (half, other) } else { (other, half) };
            // Counted in quarters, of which the neighborhood has six each way.
            let quarter = |x: usize, y: usize| {
                self.tree.nodes(level)[squares[y / 2][x / 2] as usize][y % 2 * 2 + x % 2]
            };
            let around = [1, 2, 3].map(|y| [1, 2, 3].map(|x| quarter(left + x, top + y)));
            least = least.into_iter().chain(self.gap(level - 1, around, meter)?).min();
        }
        Ok(least)
    }

    #[inline(never)] // Keeps the window out of the frames of the recursion.
    fn window(&self, level: u32, squares: Neighborhood) -> Box<Window> {
        let mut window = Box::new([0; _]);
        for (index, &node) in squares.as_flattened().iter().enumerate() {
            self.copy(level, node, [(index % 3) << level, (index / 3) << level], &mut window);
        }
        window
    }

    fn copy(&self, level: u32, node: NodeId, [x, y]: [usize; 2], window: &mut Window) {
        if level == LEAF_LEVEL {
            let rows = window[y..].iter_mut().zip(self.tree.bits(node).to_le_bytes());
            return rows.for_each(|(row, cells)| *row |= u128::from(cells) << x);
        }
        let half = 1 << (level - 1);
        for (index, quarter) in self.tree.nodes(level)[node as usize].into_iter().enumerate() {
            self.copy(level - 1, quarter, [x + index % 2 * half, y + index / 2 * half], window);
        }
    }
}
