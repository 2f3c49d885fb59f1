//! Computes the state that each pixel shows, for rules with more than two states.
//!
//! A *rank* orders the states by priority, and a pixel that covers many cells shows the state with
//! the lowest rank. During drawing the buffer holds ranks, so adding a cell to a pixel is just
//! taking a minimum. At the end the ranks are converted back to states.
//!
//! The parent module explains how pixel edges divide a square into *parts*.

use super::pixel_edge::{EdgeSide, PixelEdge, leaf_masks, parts_at_sides, quadrant_sides};
use super::screen::Screen;
use super::tiles::axes;
use super::{TreeLayout, locate};
use crate::base::{Error, HashMap, Meter, Result, bytes_per_entry, out_of_memory};
use crate::engine::states::StateTiles;
use crate::pattern::states::{StateBlock, StateQuadtree, block_of_planes};
use crate::pattern::tree::{Block, Expansion, LEAF_LEVEL, TreeRecursion};
use crate::render::Viewport;
use crate::rule::{Rule, State};

/// The drawing priority of a state. The lowest rank wins.
type Rank = u8;

/// The rank of state 0, which loses to every other state.
const EMPTY_RANK: Rank = Rank::MAX;

/// The work charged for drawing an 8x8 block, or for finding the ranks of one square.
const WORK_PER_SQUARE: u64 = 40;

/// Converts between states and ranks. Lower states come first, and state 0 comes last. Under the
/// History and Super rules (see `rule::marked`), all live (odd) states come before the dead (even)
/// ones.
#[derive(Clone, Copy)]
struct Ranking {
    /// 1 under History and Super, and otherwise 0. Rotating right by one moves the lowest bit,
    /// which distinguishes dead states from live ones, to the top.
    rotation: u32,
}

impl Ranking {
    #[inline]
    fn rank(self, state: State) -> Rank {
        // Subtracting 1 wraps state 0 around to `EMPTY_RANK`, and makes the odd states even.
        state.wrapping_sub(1).rotate_right(self.rotation)
    }

    #[inline]
    fn state(self, rank: Rank) -> State {
        rank.rotate_left(self.rotation).wrapping_add(1)
    }
}

/// The caller's pixel buffer, while states are being drawn into it.
pub(in crate::render) struct StateScreen<'a> {
    /// The viewport, zoomed in no further than one pixel per cell. `screen` does any magnification.
    viewport: Viewport,
    screen: Screen<'a, Rank>,
    ranking: Ranking,
}

impl<'a> StateScreen<'a> {
    /// Clears `pixels` for drawing. Fails if `pixels` does not have the viewport's size.
    pub(in crate::render) fn new(
        viewport: &Viewport,
        rule: &Rule,
        pixels: &'a mut [State],
    ) -> Result<Self> {
        // The first `EMPTY_RANK` clears the pixels. The second is a placeholder for `screen.live`,
        // the value that `light` writes, which `add` sets before each use.
        let (viewport, screen) = viewport.prepare_screen(pixels, EMPTY_RANK, EMPTY_RANK)?;
        Ok(Self { viewport, screen, ranking: Ranking { rotation: rule.is_marked().into() } })
    }

    /// Draws a quadtree. The cost depends on the number of pixels and of distinct nodes under them.
    pub(in crate::render) fn draw_tree<Q: StateQuadtree>(
        mut self,
        tree: &Q,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        if let Some(layout) = locate(tree, &self.viewport) {
            if layout.scale < LEAF_LEVEL {
                self.add_leaves(tree, &layout, meter)?;
            } else {
                self.add_squares(tree, &layout, meter)?;
            }
        }
        self.finish();
        Ok(())
    }

    /// Draws an engine's tiles. The cost depends on the number of visible tiles.
    pub(in crate::render) fn draw_tiles(mut self, tiles: &dyn StateTiles) -> Result<()> {
        if let Some(([across, down], visible)) = axes(&self.viewport) {
            tiles.for_each_block_near(visible, &mut |position, states| {
                // This `Block` serves only to convert the block's position to its first cell.
                let (left, top) = Block { x: position.x, y: position.y, bits: 0 }.corner();
                let (column, columns_inset, scale) = across.within_word(left);
                // Both axes have the same scale.
                let (row, rows_inset, _) = down.within_word(top);
                self.add_block(states, [column, row], [columns_inset, rows_inset], scale);
                Ok(())
            })?;
        }
        self.finish();
        Ok(())
    }

    /// Turns the ranks into states.
    fn finish(self) {
        for pixel in self.screen.pixels {
            *pixel = self.ranking.state(*pixel);
        }
    }

    /// Draws a tree whose leaves are larger than a pixel.
    fn add_leaves<Q: StateQuadtree>(
        &mut self,
        tree: &Q,
        layout: &TreeLayout<Q::Node>,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let inset = layout.edges.each_ref().map(|edge| edge.inset(layout.scale) as usize);
        layout.for_each_square(tree, LEAF_LEVEL, meter, &mut |(leaf, corner), meter| {
            let corner = corner.map(|pixel| pixel as usize);
            self.add_block(&tree.states(leaf), corner, inset, layout.scale);
            meter.spend(WORK_PER_SQUARE)
        })
    }

    /// Draws a tree whose leaves are no larger than a pixel, one pixel-sized square at a time.
    fn add_squares<Q: StateQuadtree>(
        &mut self,
        tree: &Q,
        layout: &TreeLayout<Q::Node>,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let level = layout.scale.min(layout.level);
        let sides = layout.edges.each_ref().map(PixelEdge::side);
        // Expand each part's mask to a byte for each cell, as `RankSearch::outside` describes.
        let outside = leaf_masks(&layout.edges, [EdgeSide::Across; 2]).map(|mask| {
            block_of_planes([!mask].into_iter()).map(|is_outside| is_outside * EMPTY_RANK)
        });
        let mut cache = HashMap::default();
        layout.for_each_square(tree, level, meter, &mut |(node, [x, y]), meter| {
            let mut search = RankSearch {
                tree,
                edges: &layout.edges,
                ranking: self.ranking,
                outside: &outside,
                cache: &mut cache,
                meter,
            };
            let parts =
                parts_at_sides(search.solve(level, Some(node))?, sides, EMPTY_RANK, Rank::min);
            for (part, rank) in (0..).zip(parts) {
                self.add((x + part % 2) as usize, (y + part / 2) as usize, rank);
            }
            Ok(())
        })
    }

    /// Draws an 8x8 block whose first cell lies `inset` cells into the pixel `corner`, where a
    /// pixel is 2^`scale` cells wide. A negative coordinate in `corner` has wrapped around to a
    /// huge `usize`.
    #[inline]
    fn add_block(
        &mut self,
        states: &StateBlock,
        corner: [usize; 2],
        inset: [usize; 2],
        scale: u32,
    ) {
        let pixel =
            |axis: usize, cell: usize| corner[axis].wrapping_add((inset[axis] + cell) >> scale);
        let (x_of, y_of) = (|column| pixel(0, column), |row| pixel(1, row));
        let ranks = states.map(|state| self.ranking.rank(state));
        let (width, height) = (self.viewport.width() as usize, self.viewport.height() as usize);
        // With one pixel per cell and all eight columns visible, a row can be copied directly.
        let can_copy_rows =
            scale == 0 && self.screen.magnification == 1 && corner[0] < width.saturating_sub(7);
        // The lowest rank in each column, over the rows that share a row of pixels.
        let mut lowest = [EMPTY_RANK; 8];
        let (rows, _) = ranks.as_chunks::<8>();
        for (row, ranks) in rows.iter().enumerate() {
            lowest = std::array::from_fn(|column| lowest[column].min(ranks[column]));
            let y = y_of(row);
            if row < 7 && y_of(row + 1) == y {
                continue;
            }
            if can_copy_rows && y < height {
                self.screen.pixels[y * width + corner[0]..][..8].copy_from_slice(&lowest);
            } else if lowest != [EMPTY_RANK; 8] {
                for (column, rank) in lowest.into_iter().enumerate() {
                    self.add(x_of(column), y, rank);
                }
            }
            lowest = [EMPTY_RANK; 8];
        }
    }

    /// Adds a cell of `rank` to the pixel at (`x`, `y`), unless that pixel is outside the viewport.
    #[inline]
    fn add(&mut self, x: usize, y: usize, rank: Rank) {
        if x >= self.viewport.width() as usize || y >= self.viewport.height() as usize {
            return;
        }
        if self.screen.magnification == 1 {
            let pixel = &mut self.screen.pixels[y * self.screen.width + x];
            *pixel = rank.min(*pixel);
        } else if rank != EMPTY_RANK {
            // When zoomed in, a pixel has only one cell, so there is no minimum to take.
            self.screen.live = rank;
            self.screen.light(x, y);
        }
    }
}

/// Finds the lowest rank in each part of a square. It assumes that both a vertical and a horizontal
/// pixel edge cross the square, and `parts_at_sides` later merges the parts if one does not.
struct RankSearch<'a, 'm, Q: StateQuadtree> {
    tree: &'a Q,
    edges: &'a [PixelEdge; 2],
    ranking: Ranking,
    /// For each part of a leaf: [`EMPTY_RANK`] at the cells that are outside it, and 0 at the
    /// others.
    outside: &'a [[Rank; 64]; 4],
    /// The results so far, keyed by level and node.
    cache: &'a mut HashMap<(u32, Q::Node), [Rank; 4]>,
    meter: &'a mut Meter<'m>,
}

impl<Q: StateQuadtree> TreeRecursion for RankSearch<'_, '_, Q> {
    type Task = Option<Q::Node>;
    type Value = [Rank; 4];
    type Error = Error;

    #[inline]
    fn expand(&mut self, level: u32, node: Self::Task) -> Result<Expansion<Self::Task, [Rank; 4]>> {
        let Some(node) = node else { return Ok(Expansion::Known([EMPTY_RANK; 4])) };
        self.meter.spend(WORK_PER_SQUARE)?;
        if level == LEAF_LEVEL {
            let ranks = self.tree.states(node).map(|state| self.ranking.rank(state));
            // ORing with `outside` gives the cells of the other parts `EMPTY_RANK`.
            return Ok(Expansion::Known(self.outside.each_ref().map(|outside| {
                ranks
                    .iter()
                    .zip(outside)
                    .fold(EMPTY_RANK, |lowest, (rank, mask)| lowest.min(rank | mask))
            })));
        }
        Ok(match self.cache.get(&(level, node)) {
            Some(&parts) => Expansion::Known(parts),
            None => Expansion::Subtasks(self.tree.quadrants(level, node)),
        })
    }

    fn combine(
        &mut self,
        level: u32,
        node: Self::Task,
        quadrants: [[Rank; 4]; 4],
    ) -> Result<[Rank; 4]> {
        let sides = quadrant_sides(self.edges, level, [EdgeSide::Across; 2]);
        let [nw, ne, sw, se] = [0, 1, 2, 3]
            .map(|index| parts_at_sides(quadrants[index], sides[index], EMPTY_RANK, Rank::min));
        let parts = [0, 1, 2, 3].map(|part| nw[part].min(ne[part]).min(sw[part]).min(se[part]));
        // A full cache doubles on the next insertion.
        if self.cache.len() == self.cache.capacity() {
            let entry_bytes = bytes_per_entry::<((u32, Q::Node), [Rank; 4])>();
            self.meter.require_memory(2 * self.cache.len() as u64 * entry_bytes)?;
            self.cache.try_reserve(1).map_err(out_of_memory)?;
        }
        // `node` is never `None` here, because `expand` does not split an empty square.
        if let Some(node) = node {
            self.cache.insert((level, node), parts);
        }
        Ok(parts)
    }
}
