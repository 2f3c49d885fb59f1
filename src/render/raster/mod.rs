//! Finds the pixels that have a live cell under them, how many they have, or in what state.
//!
//! Pixels need not line up with the tree. But its squares of a pixel's size are all out by the same
//! amount, so the edges of pixels cut them all in the same place, and the answer for one copy of a
//! square holds for every other.

mod cut;
mod density;
mod patch;
mod scanner;
mod screen;
mod search;
mod states;
mod sweep;
mod tiles;

use cut::Cut;
pub(super) use density::add_densities;
use num_bigint::BigInt;
use scanner::{Scanner, Shown};
pub(super) use screen::Screen;
pub(super) use states::StateScreen;
pub(super) use tiles::{count_tiles, scan_state_tiles, scan_tiles};

use super::Viewport;
use crate::base::{Meter, Result, hash_of};
use crate::engine::View;
use crate::pattern::tree::{NodeId, Quadtree, Tree};

/// Squares up to this many levels above a pixel have positions, in pixels, that fit an `i64`.
const NEAR_LEVELS: u32 = 40;

/// The work of going down to the quarters of a square, and of drawing them.
const WORK_PER_NODE: u64 = 64;

/// A tree that can be drawn: a pattern's, or an engine's.
pub(super) trait Drawable: Quadtree {
    /// This as a pattern's tree. Only that is worth a sweep, since an engine's nodes lie among many that
    /// are not in use.
    fn as_tree(&self) -> Option<&Tree>;

    /// A number whose low bits tell most nodes apart. In a pattern's tree it is the node's id.
    fn number(node: Self::Node) -> usize;
}

impl Drawable for Tree {
    fn as_tree(&self) -> Option<&Tree> {
        Some(self)
    }

    #[inline]
    fn number(node: NodeId) -> usize {
        node as usize
    }
}

impl Drawable for View<'_> {
    fn as_tree(&self) -> Option<&Tree> {
        None
    }

    #[inline]
    fn number(node: Self::Node) -> usize {
        hash_of(&node) as usize
    }
}

/// Lights every pixel that has a cell. The viewport's zoom is at most 0.
pub(super) fn scan<P: Copy>(tree: &impl Drawable, viewport: &Viewport, screen: Screen<'_, P>) {
    if let Some(Layout { scale, size, cuts, level, squares }) = locate(tree, viewport) {
        Scanner::new(tree, scale, size, &cuts, screen).draw(level, squares.into_iter());
    }
}

/// How a tree lies under a viewport's pixels.
struct Layout<Node = NodeId> {
    /// A pixel is 2^`scale` cells wide, or looks as if it were.
    scale: u32,
    size: [i64; 2],
    cuts: [Cut; 2],
    /// The level of `squares`, which hold every cell that shows.
    level: u32,
    squares: Vec<Shown<Node>>,
}

impl<Node: Copy> Layout<Node> {
    /// Calls `visit` for each square of level `lowest` that has cells and may show. That level must be at
    /// least the lesser of [`scale`](Self::scale) and [`level`](Self::level).
    fn for_each_square(
        &self,
        tree: &impl Quadtree<Node = Node>,
        lowest: u32,
        meter: &mut Meter<'_>,
        visit: &mut impl FnMut(Shown<Node>, &mut Meter<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut squares = self.squares.iter();
        squares.try_for_each(|&square| self.descend(tree, square, self.level, lowest, meter, visit))
    }

    fn descend(
        &self,
        tree: &impl Quadtree<Node = Node>,
        square @ (node, [x, y]): Shown<Node>,
        level: u32,
        lowest: u32,
        meter: &mut Meter<'_>,
        visit: &mut impl FnMut(Shown<Node>, &mut Meter<'_>) -> Result<()>,
    ) -> Result<()> {
        let (side, [width, height]) = (1 << level.saturating_sub(self.scale), self.size);
        if x >= width || y >= height || x.min(y) + side < 0 {
            return Ok(());
        }
        if level <= lowest {
            return visit(square, meter);
        }
        meter.spend(WORK_PER_NODE)?;
        for (index, quarter) in (0..).zip(tree.quarters(level, node)) {
            if let Some(quarter) = quarter {
                let corner = [x + index % 2 * side / 2, y + index / 2 * side / 2];
                self.descend(tree, (quarter, corner), level - 1, lowest, meter, visit)?;
            }
        }
        Ok(())
    }
}

/// `None` if no cell shows. The viewport's zoom is at most 0.
fn locate<Q: Quadtree>(tree: &Q, viewport: &Viewport) -> Option<Layout<Q::Node>> {
    let (mut level, root) = tree.root()?;
    let (x, y) = viewport.cell_at(0, 0);
    let half = BigInt::from(1) << (level - 1);
    let corner = [-&half - x.0, 1 - half - y.0];
    // Once a pixel is wider than everything else in play, a wider one looks the same.
    let widest = corner[0].bits().max(corner[1].bits()).max(level.into()) + 1;
    let scale = u64::from(viewport.zoom().unsigned_abs()).min(widest) as u32;
    let size = [viewport.width(), viewport.height()].map(i64::from);

    // At most four squares this large can show. Corners are in cells from the viewport's own.
    let shows = |level: u32, corner: &[BigInt; 2]| {
        corner.iter().zip(size).all(|(start, pixels)| {
            start >> scale < pixels.into() && start + (BigInt::from(1) << level) > BigInt::ZERO
        })
    };
    let mut squares = vec![(root, corner)];
    squares.retain(|(_, corner)| shows(level, corner));
    while level > scale + NEAR_LEVELS {
        let quarters = squares.iter().flat_map(|(node, [x, y])| {
            let offset = |half: usize| BigInt::from(half) << (level - 1);
            tree.quarters(level, *node).into_iter().enumerate().filter_map(move |(index, node)| {
                Some((node?, [x + offset(index % 2), y + offset(index / 2)]))
            })
        });
        squares = quarters.filter(|(_, corner)| shows(level - 1, corner)).collect();
        level -= 1;
    }

    let (_, corner) = squares.first()?;
    let cuts = corner.each_ref().map(|start| Cut::new(start, scale, level));
    let shown = squares.iter().filter_map(|(node, corner)| {
        let [x, y] = corner.each_ref().map(|start| i64::try_from(start >> scale).ok());
        Some((*node, [x?, y?]))
    });
    Some(Layout { scale, size, cuts, level, squares: shown.collect() })
}
