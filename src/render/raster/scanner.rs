//! Walks the visible squares of a quadtree, and lights each pixel that covers a live cell. A square
//! of *level* `n` is 2^`n` cells wide.
//!
//! Squares up to 8 pixels wide are drawn as *patches* (small blocks of pixels), which are cached by
//! node. The walk ends at pixel-sized squares. Those need not line up with the pixels, so pixel
//! edges cut each into up to four *parts*, and the scanner must learn which parts have cells. It
//! starts with a top-down *search* of each square, and switches to one bottom-up *sweep* over the
//! whole tree if that is predicted to be cheaper.

use super::patch::{PATCH_LEVELS, PixelPatch};
use super::pixel_edge::{PartMask, PixelEdge};
use super::screen::Screen;
use super::search::PartSearch;
use super::{Drawable, sweep};
use crate::pattern::tree::{LEAF_LEVEL, NodeId};

/// The view is drawn in chunks that are this many levels larger than a pixel. Counting the chunks
/// measures how much of the view is left to draw.
const CHUNK_LEVELS: u32 = 5;

/// One step of a search takes about as long as sweeping this many nodes.
const NODES_PER_STEP: u64 = 8;

/// The scanner does not consider a sweep until the searches so far have cost more than
/// `1 / SEARCH_TRIAL_DIVISOR` of one.
const SEARCH_TRIAL_DIVISOR: u64 = 8;

/// The most patches to cache, which is few enough to stay in the CPU's cache.
const MAX_CACHED_PATCHES: usize = 1 << 12;

/// A node, and the column and row of the pixel that covers its top-left cell.
pub(super) type VisibleSquare<Node = NodeId> = (Node, [i64; 2]);

/// The state of one drawing of a quadtree.
pub(super) struct Scanner<'a, Q: Drawable, P> {
    tree: &'a Q,
    /// A pixel is 2^`scale` cells wide.
    scale: u32,
    /// The viewport's width and height, in pixels.
    size: [i64; 2],
    /// Where the pixel edges cross a pixel-sized square, along x and along y.
    edges: &'a [PixelEdge; 2],
    /// How many cells into its first pixel a leaf starts, when leaves are larger than pixels.
    inset: [u32; 2],
    search: PartSearch<'a, Q>,
    /// The result of the sweep, once there has been one: the occupied parts of every pixel-sized
    /// node, indexed by node id.
    swept: Option<Vec<PartMask>>,
    /// A direct-mapped cache of the patches of squares 8 pixels wide, indexed by the low bits of
    /// [`Drawable::cache_key`].
    patch_cache: Vec<(Option<Q::Node>, PixelPatch)>,
    screen: Screen<'a, P>,
}

impl<'a, Q: Drawable, P: Copy> Scanner<'a, Q, P> {
    pub(super) fn new(
        tree: &'a Q,
        scale: u32,
        size: [i64; 2],
        edges: &'a [PixelEdge; 2],
        screen: Screen<'a, P>,
    ) -> Self {
        let inset = edges.each_ref().map(|edge| edge.inset(scale));
        let search = PartSearch::new(tree, edges);
        Self {
            tree,
            scale,
            size,
            edges,
            inset,
            search,
            swept: None,
            patch_cache: Vec::new(),
            screen,
        }
    }

    /// Draws `squares`, which are all of level `top_level`.
    pub(super) fn draw(
        mut self,
        top_level: u32,
        squares: impl Iterator<Item = VisibleSquare<Q::Node>>,
    ) {
        // With one cell to a pixel there is nothing to search, and squares that are each just one
        // patch need no cache.
        if self.scale == 0 || top_level <= self.scale + PATCH_LEVELS {
            for square in squares {
                self.visit(top_level, square);
            }
            return;
        }
        let chunk_level = top_level.min(self.scale + CHUNK_LEVELS);
        let mut chunks = Vec::new();
        for square in squares {
            self.gather(top_level, square, chunk_level, &mut chunks);
        }
        // The cache needs no more entries than there are distinct patches, or visible ones.
        let tree = self.tree.as_tree();
        let distinct = tree.map_or(usize::MAX, |tree| tree.nodes(self.scale + PATCH_LEVELS).len());
        let visible = chunks.len() << (2 * (CHUNK_LEVELS - PATCH_LEVELS));
        let entries = distinct.min(visible).min(MAX_CACHED_PATCHES).next_power_of_two();
        self.patch_cache = vec![(None, PixelPatch::default()); entries];

        // Only a pattern's tree is ever swept. `as_tree` gives `None` for a running engine's tree,
        // which also stores many nodes that are not in use.
        let Some(tree) = tree else {
            for chunk in chunks {
                self.visit(chunk_level, chunk);
            }
            return;
        };
        // Searching is faster where cells are dense or little of the tree is visible. Switch to a
        // sweep if the remaining chunks, at the average cost so far, would cost more than the
        // sweep. While `done` is 0, nothing has been spent, so the division is not reached.
        let sweep_cost = sweep::cost(tree, self.scale);
        for (done, &chunk) in chunks.iter().enumerate() {
            let spent = self.search.steps() * NODES_PER_STEP;
            let left = chunks.len() - done;
            if self.swept.is_none()
                && spent > sweep_cost / SEARCH_TRIAL_DIVISOR
                && spent.saturating_mul(left as u64) / done as u64 > sweep_cost
            {
                self.swept = Some(sweep::parts_by_node(tree, self.edges, self.scale));
            }
            self.visit(chunk_level, chunk);
        }
    }

    /// Returns the width in pixels of a square of `level`, or 1 if the square is smaller than a
    /// pixel. An unaligned square overlaps one more pixel than this.
    #[inline]
    fn side(&self, level: u32) -> i64 {
        1 << level.saturating_sub(self.scale)
    }

    /// Returns whether any of a square may be visible, given its first pixel.
    #[inline]
    fn is_visible(&self, level: u32, [x, y]: [i64; 2]) -> bool {
        let [width, height] = self.size;
        // The test is `>= 0` because an unaligned square also overlaps the pixel at `x + side`.
        x < width && y < height && x.min(y) + self.side(level) >= 0
    }

    /// Returns whether every pixel that a square may overlap is visible.
    #[inline]
    fn is_fully_visible(&self, level: u32, [x, y]: [i64; 2]) -> bool {
        let [width, height] = self.size;
        x.min(y) >= 0 && x + self.side(level) < width && y + self.side(level) < height
    }

    #[inline]
    fn for_each_quadrant(
        &mut self,
        level: u32,
        (node, [x, y]): VisibleSquare<Q::Node>,
        mut take: impl FnMut(&mut Self, VisibleSquare<Q::Node>),
    ) {
        let half = self.side(level) / 2;
        for (index, quadrant) in (0..).zip(self.tree.quadrants(level, node)) {
            if let Some(quadrant) = quadrant {
                take(self, (quadrant, [x + index % 2 * half, y + index / 2 * half]));
            }
        }
    }

    /// Appends to `chunks` the visible squares of level `chunk_level` within `square`, which is of
    /// `level`.
    fn gather(
        &mut self,
        level: u32,
        square @ (_, corner): VisibleSquare<Q::Node>,
        chunk_level: u32,
        chunks: &mut Vec<VisibleSquare<Q::Node>>,
    ) {
        if !self.is_visible(level, corner) {
            return;
        }
        if level == chunk_level {
            return chunks.push(square);
        }
        self.for_each_quadrant(level, square, |this, quadrant| {
            this.gather(level - 1, quadrant, chunk_level, chunks)
        });
    }

    /// Draws one square of `level`.
    fn visit(&mut self, level: u32, square @ (node, corner @ [x, y]): VisibleSquare<Q::Node>) {
        if !self.is_visible(level, corner) {
            return;
        }
        if level == LEAF_LEVEL && self.scale == 0 {
            // A leaf is 8x8 cells, with one byte for each row.
            let mut bits = self.tree.bits(node);
            while bits != 0 {
                let bit = i64::from(bits.trailing_zeros());
                self.light_if_visible(x + bit % 8, y + bit / 8);
                bits &= bits - 1;
            }
        } else if level <= self.scale + PATCH_LEVELS && self.is_fully_visible(level, corner) {
            let patch = self.cached_patch(level, node);
            self.screen.paint(x as usize, y as usize, patch);
        } else if level <= self.scale.max(LEAF_LEVEL) {
            // The square is only partly visible but cannot be divided, so clip each pixel.
            let patch = self.patch(level, Some(node));
            patch.for_each(|column, row| self.light_if_visible(x + column as i64, y + row as i64));
        } else {
            self.for_each_quadrant(level, square, |this, quadrant| this.visit(level - 1, quadrant));
        }
    }

    #[inline]
    fn light_if_visible(&mut self, x: i64, y: i64) {
        let [width, height] = self.size;
        if (0..width).contains(&x) && (0..height).contains(&y) {
            self.screen.light(x as usize, y as usize);
        }
    }

    /// Returns a node's patch, using the cache if the node is 8 pixels wide.
    #[inline]
    fn cached_patch(&mut self, level: u32, node: Q::Node) -> PixelPatch {
        if level != self.scale + PATCH_LEVELS || self.patch_cache.is_empty() {
            return self.patch(level, Some(node));
        }
        let slot = Q::cache_key(node) & (self.patch_cache.len() - 1);
        let (cached_node, _) = self.patch_cache[slot];
        if cached_node != Some(node) {
            self.patch_cache[slot] = (Some(node), self.patch(level, Some(node)));
        }
        let (_, patch) = self.patch_cache[slot];
        patch
    }

    /// Returns the patch of a node, or of an empty square if `node` is `None`.
    #[inline(always)] // Most calls are just a table lookup.
    fn patch(&mut self, level: u32, node: Option<Q::Node>) -> PixelPatch {
        match &self.swept {
            // Only a pattern's tree is swept, and there a node's cache key is its id. The empty
            // node has id 0, so `None` needs no branch of its own.
            Some(parts) if level <= self.scale => {
                PixelPatch::of_parts(parts[node.map_or(0, Q::cache_key)])
            }
            _ => node.map_or_else(PixelPatch::default, |node| self.new_patch(level, node)),
        }
    }

    /// Computes a node's patch, by a search, from a leaf's cells, or from its quadrants' patches.
    fn new_patch(&mut self, level: u32, node: Q::Node) -> PixelPatch {
        if level <= self.scale {
            return PixelPatch::of_parts(self.search.parts_of(level, node));
        }
        if level == LEAF_LEVEL {
            return PixelPatch::of_leaf(self.tree.bits(node), self.scale, self.inset);
        }
        let [nw, ne, sw, se] = self.tree.quadrants(level, node);
        let below = level - 1;
        let quadrants = [
            self.patch(below, nw),
            self.patch(below, ne),
            self.patch(below, sw),
            self.patch(below, se),
        ];
        PixelPatch::join(quadrants, self.side(below) as u32)
    }
}
