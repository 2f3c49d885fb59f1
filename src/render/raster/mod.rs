//! Rasterizes cells: finds which pixels cover a live cell, how many they cover, or which state they
//! show.
//!
//! When zoomed out, the viewport's zoom is `-scale`: a pixel is 2^`scale` cells wide, and so is
//! each quadtree node of level `scale`. The nodes need not line up with the pixels, so such a
//! pixel-sized square can overlap two by two pixels. The pixel edges divide it into four *parts*:
//!
//! ```text
//!            pixel edge
//!       +-------|---+
//!       |   0   | 1 |
//!     ----------+------  pixel edge
//!       |   2   | 3 |
//!       +-------|---+    one pixel-sized square
//! ```
//!
//! All pixel-sized squares have the same offset from the pixel grid, so the edges cross them all in
//! the same place. The result for a node can therefore be reused wherever that node appears.
//!
//! - `pixel_edge` holds the geometry of the edges and parts.
//! - `scanner` walks the visible squares and lights pixels on a `screen`, a `patch` at a time. It
//!   learns which parts have cells from `search` (top-down) or `sweep` (bottom-up).
//! - `density` and `states` compute a density or a state for each part instead.
//! - `tiles` draws the tile engines, which have no quadtree.

mod density;
mod patch;
mod pixel_edge;
mod scanner;
mod screen;
mod search;
mod states;
mod sweep;
mod tiles;

pub(super) use density::add_densities;
use num_bigint::BigInt;
use pixel_edge::PixelEdge;
use scanner::{Scanner, VisibleSquare};
pub(super) use screen::Screen;
pub(super) use states::StateScreen;
pub(super) use tiles::{count_tiles, scan_state_tiles, scan_tiles};

use super::Viewport;
use crate::base::{Coordinate, Meter, Result, hash_of};
use crate::engine::LiveCellView;
use crate::pattern::tree::{NodeId, Quadtree, Tree};

/// A visible square that is at most this many levels larger than a pixel has pixel coordinates that
/// fit an `i64`.
const MAX_LEVELS_ABOVE_PIXEL: u32 = 40;

/// The work charged for descending to a square's quadrants and drawing them.
const WORK_PER_NODE: u64 = 64;

/// A quadtree that can be drawn: a pattern's, or a running engine's.
pub(super) trait Drawable: Quadtree {
    /// Returns `self` if it is a pattern's tree. Only such a tree is worth a sweep over all its
    /// nodes, because an engine also stores many nodes that are not in use.
    fn as_tree(&self) -> Option<&Tree>;

    /// Returns a cache key whose low bits differ between most nodes. In a pattern's tree it is the
    /// node's id.
    fn cache_key(node: Self::Node) -> usize;
}

impl Drawable for Tree {
    fn as_tree(&self) -> Option<&Tree> {
        Some(self)
    }

    #[inline]
    fn cache_key(node: NodeId) -> usize {
        node as usize
    }
}

impl Drawable for LiveCellView<'_> {
    fn as_tree(&self) -> Option<&Tree> {
        None
    }

    #[inline]
    fn cache_key(node: Self::Node) -> usize {
        hash_of(&node) as usize
    }
}

/// Lights every pixel that covers a live cell. The viewport's zoom must be at most 0.
pub(super) fn scan<P: Copy>(tree: &impl Drawable, viewport: &Viewport, screen: Screen<'_, P>) {
    if let Some(TreeLayout { scale, size, edges, level, squares }) = locate(tree, viewport) {
        Scanner::new(tree, scale, size, &edges, screen).draw(level, squares.into_iter());
    }
}

/// The position of a quadtree relative to a viewport's pixels.
struct TreeLayout<Node = NodeId> {
    /// A pixel is 2^`scale` cells wide. An extremely wide pixel is replaced by a narrower one that
    /// gives the same picture.
    scale: u32,
    /// The viewport's width and height, in pixels.
    size: [i64; 2],
    /// Where the pixel edges cross a pixel-sized square, along x and along y.
    edges: [PixelEdge; 2],
    /// The level of `squares`.
    level: u32,
    /// At most four squares that together hold every visible cell.
    squares: Vec<VisibleSquare<Node>>,
}

impl<Node: Copy> TreeLayout<Node> {
    /// Calls `visit` for each nonempty square of level `lowest` that may be visible. `lowest` must
    /// be at least the smaller of [`scale`](Self::scale) and [`level`](Self::level).
    fn for_each_square(
        &self,
        tree: &impl Quadtree<Node = Node>,
        lowest: u32,
        meter: &mut Meter<'_>,
        visit: &mut impl FnMut(VisibleSquare<Node>, &mut Meter<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut squares = self.squares.iter();
        squares.try_for_each(|&square| self.descend(tree, square, self.level, lowest, meter, visit))
    }

    /// Does the work of [`Self::for_each_square`] within one square of `level`.
    fn descend(
        &self,
        tree: &impl Quadtree<Node = Node>,
        square @ (node, [x, y]): VisibleSquare<Node>,
        level: u32,
        lowest: u32,
        meter: &mut Meter<'_>,
        visit: &mut impl FnMut(VisibleSquare<Node>, &mut Meter<'_>) -> Result<()>,
    ) -> Result<()> {
        // The square's width in pixels. If the square starts partway into a pixel, it also overlaps
        // the pixel at `x + side`.
        let side = 1 << level.saturating_sub(self.scale);
        let [width, height] = self.size;
        if x >= width || y >= height || x.min(y) + side < 0 {
            return Ok(());
        }
        if level <= lowest {
            return visit(square, meter);
        }
        meter.spend(WORK_PER_NODE)?;
        for (index, quadrant) in (0..).zip(tree.quadrants(level, node)) {
            if let Some(quadrant) = quadrant {
                let corner = [x + index % 2 * side / 2, y + index / 2 * side / 2];
                self.descend(tree, (quadrant, corner), level - 1, lowest, meter, visit)?;
            }
        }
        Ok(())
    }
}

/// Finds where `tree` lies under the viewport, or returns `None` if none of it is visible. The
/// viewport's zoom must be at most 0.
fn locate<Q: Quadtree>(tree: &Q, viewport: &Viewport) -> Option<TreeLayout<Q::Node>> {
    let (mut level, root) = tree.root()?;
    let (Coordinate(x), Coordinate(y)) = viewport.cell_at(0, 0);
    let half = BigInt::from(1) << (level - 1);
    // The root's top-left cell is (-half, 1 - half), because trees are aligned as in macrocell
    // files (see `pattern::tree`). `corner` is that cell's offset from the viewport's top-left
    // cell.
    let corner = [-&half - x, 1 - half - y];
    // Once a pixel is wider than both the tree and that offset, any wider pixel gives the same
    // picture.
    let max_scale = corner[0].bits().max(corner[1].bits()).max(level.into()) + 1;
    let scale = u64::from(viewport.zoom().unsigned_abs()).min(max_scale) as u32;
    let size = [viewport.width(), viewport.height()].map(i64::from);

    // Descend, using big integers, until pixel coordinates fit an `i64`. These squares are larger
    // than the viewport, so at most four are visible.
    let is_visible = |level: u32, corner: &[BigInt; 2]| {
        corner.iter().zip(size).all(|(start, pixels)| {
            // The square must start before the viewport's end, and end after its start.
            start >> scale < pixels.into() && start + (BigInt::from(1) << level) > BigInt::ZERO
        })
    };
    let mut squares = vec![(root, corner)];
    squares.retain(|(_, corner)| is_visible(level, corner));
    while level > scale + MAX_LEVELS_ABOVE_PIXEL {
        let quadrants = squares.iter().flat_map(|(node, [x, y])| {
            let offset = |halves: usize| BigInt::from(halves) << (level - 1);
            tree.quadrants(level, *node).into_iter().enumerate().filter_map(move |(index, node)| {
                Some((node?, [x + offset(index % 2), y + offset(index / 2)]))
            })
        });
        squares = quadrants.filter(|(_, corner)| is_visible(level - 1, corner)).collect();
        level -= 1;
    }

    // The edges cross every square alike, so any one square gives them.
    let (_, corner) = squares.first()?;
    let edges = corner.each_ref().map(|start| PixelEdge::new(start, scale, level));
    let visible = squares.iter().filter_map(|(node, corner)| {
        let [x, y] = corner.each_ref().map(|start| i64::try_from(start >> scale).ok());
        Some((*node, [x?, y?]))
    });
    Some(TreeLayout { scale, size, edges, level, squares: visible.collect() })
}
