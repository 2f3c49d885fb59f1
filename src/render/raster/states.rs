//! The state that each pixel shows.
//!
//! A pixel over many cells shows the state of the lowest *rank* among them. Pixels hold ranks while they are
//! drawn, so that adding a cell to one is taking a minimum.

use super::cut::{Cut, SideOfCut, leaf_masks, moved, quarter_places};
use super::screen::Screen;
use super::tiles::axes;
use super::{Layout, locate};
use crate::base::{Error, HashMap, Meter, Result, bytes_per_entry, out_of_memory};
use crate::engine::states::StateTiles;
use crate::pattern::states::{StateBlock, StateQuadtree, block_of_planes};
use crate::pattern::tree::{Block, Descent, LEAF_LEVEL, Opened};
use crate::render::Viewport;
use crate::rule::{Rule, State};

type Rank = u8;

/// The rank of state 0, which any other state covers.
const NOTHING: Rank = Rank::MAX;

/// The work of drawing a block, or of finding the ranks of a square.
const WORK_PER_SQUARE: u64 = 40;

/// The order of the states: from the lowest, except that History and Super have all their live states first.
#[derive(Clone, Copy)]
struct Ranking {
    /// Rotating by one moves the bit that tells markings from live cells to the top.
    rotation: u32,
}

impl Ranking {
    #[inline]
    fn rank(self, state: State) -> Rank {
        state.wrapping_sub(1).rotate_right(self.rotation)
    }

    #[inline]
    fn state(self, rank: Rank) -> State {
        rank.rotate_left(self.rotation).wrapping_add(1)
    }
}

/// The caller's pixels, while states are drawn on them.
pub(in crate::render) struct StateScreen<'a> {
    /// It has a zoom of at most 0, and `screen` enlarges its pixels.
    viewport: Viewport,
    screen: Screen<'a, Rank>,
    ranking: Ranking,
}

impl<'a> StateScreen<'a> {
    /// Fails if `pixels` does not have the viewport's size.
    pub(in crate::render) fn new(
        viewport: &Viewport,
        rule: &Rule,
        pixels: &'a mut [State],
    ) -> Result<Self> {
        let (viewport, screen) = viewport.clear(pixels, NOTHING, NOTHING)?;
        Ok(Self { viewport, screen, ranking: Ranking { rotation: rule.is_marked().into() } })
    }

    /// Draws a tree, at a cost that follows the pixels and the distinct nodes under them.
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

    /// Draws an engine's tiles, at a cost that follows those that show.
    pub(in crate::render) fn draw_tiles(mut self, tiles: &dyn StateTiles) -> Result<()> {
        if let Some(([across, down], shown)) = axes(&self.viewport) {
            tiles.for_each_block_near(shown, &mut |at, states| {
                let (left, top) = Block { x: at.x, y: at.y, bits: 0 }.corner();
                let (column, columns_inset, scale) = across.within_word(left);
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
        layout: &Layout<Q::Node>,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let inset = layout.cuts.each_ref().map(|cut| cut.inset(layout.scale) as usize);
        layout.for_each_square(tree, LEAF_LEVEL, meter, &mut |(leaf, corner), meter| {
            self.add_block(&tree.states(leaf), corner.map(|at| at as usize), inset, layout.scale);
            meter.spend(WORK_PER_SQUARE)
        })
    }

    /// Draws a tree by its squares of a pixel's size.
    fn add_squares<Q: StateQuadtree>(
        &mut self,
        tree: &Q,
        layout: &Layout<Q::Node>,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let level = layout.scale.min(layout.level);
        let places = layout.cuts.each_ref().map(Cut::place);
        let outside = leaf_masks(&layout.cuts, [SideOfCut::Across; 2]).map(|mask| {
            block_of_planes([!mask].into_iter()).map(|is_outside| is_outside * NOTHING)
        });
        let mut known = HashMap::default();
        layout.for_each_square(tree, level, meter, &mut |(node, [x, y]), meter| {
            let mut search = Search {
                tree,
                cuts: &layout.cuts,
                ranking: self.ranking,
                outside: &outside,
                known: &mut known,
                meter,
            };
            let parts = moved(search.solve(level, Some(node))?, places, NOTHING, Rank::min);
            for (part, rank) in (0..).zip(parts) {
                self.add((x + part % 2) as usize, (y + part / 2) as usize, rank);
            }
            Ok(())
        })
    }

    /// Draws a block whose first cell lies `inset` cells into the pixel `corner`, where a pixel is 2^`scale`
    /// cells wide. A pixel before the first has wrapped round.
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
        let ranks = states.map(|state| self.ranking.rank(state));
        let [width, height] = [self.viewport.width(), self.viewport.height()].map(|it| it as usize);
        let is_plain = scale == 0 && self.screen.dot == 1 && corner[0] < width.saturating_sub(7);
        let mut lowest = [NOTHING; 8];
        for (row, ranks) in ranks.as_chunks::<8>().0.iter().enumerate() {
            lowest = std::array::from_fn(|column| lowest[column].min(ranks[column]));
            let y = pixel(1, row);
            if row < 7 && pixel(1, row + 1) == y {
                continue;
            }
            if is_plain && y < height {
                self.screen.pixels[y * width + corner[0]..][..8].copy_from_slice(&lowest);
            } else if lowest != [NOTHING; 8] {
                for (column, rank) in lowest.into_iter().enumerate() {
                    self.add(pixel(0, column), y, rank);
                }
            }
            lowest = [NOTHING; 8];
        }
    }

    /// Adds a cell to a pixel, if that shows.
    #[inline]
    fn add(&mut self, x: usize, y: usize, rank: Rank) {
        if x >= self.viewport.width() as usize || y >= self.viewport.height() as usize {
            return;
        }
        if self.screen.dot == 1 {
            let pixel = &mut self.screen.pixels[y * self.screen.width + x];
            *pixel = rank.min(*pixel);
        } else if rank != NOTHING {
            self.screen.live = rank;
            self.screen.light(x, y);
        }
    }
}

/// Finds the lowest rank in each part of a square that lies across both cuts.
struct Search<'a, 'm, Q: StateQuadtree> {
    tree: &'a Q,
    cuts: &'a [Cut; 2],
    ranking: Ranking,
    /// For each part of a leaf: [`NOTHING`] at the cells that are outside it, and 0 at the others.
    outside: &'a [[Rank; 64]; 4],
    known: &'a mut HashMap<(u32, Q::Node), [Rank; 4]>,
    meter: &'a mut Meter<'m>,
}

impl<Q: StateQuadtree> Descent for Search<'_, '_, Q> {
    type Task = Option<Q::Node>;
    type Value = [Rank; 4];
    type Error = Error;

    #[inline]
    fn open(&mut self, level: u32, node: Self::Task) -> Result<Opened<Self::Task, [Rank; 4]>> {
        let Some(node) = node else { return Ok(Opened::Known([NOTHING; 4])) };
        self.meter.spend(WORK_PER_SQUARE)?;
        if level == LEAF_LEVEL {
            let ranks = self.tree.states(node).map(|state| self.ranking.rank(state));
            return Ok(Opened::Known(self.outside.each_ref().map(|outside| {
                ranks
                    .iter()
                    .zip(outside)
                    .fold(NOTHING, |lowest, (rank, mask)| lowest.min(rank | mask))
            })));
        }
        Ok(match self.known.get(&(level, node)) {
            Some(&parts) => Opened::Known(parts),
            None => Opened::Parts(self.tree.quarters(level, node)),
        })
    }

    fn close(
        &mut self,
        level: u32,
        node: Self::Task,
        quarters: [[Rank; 4]; 4],
    ) -> Result<[Rank; 4]> {
        let places = quarter_places(self.cuts, level, [SideOfCut::Across; 2]);
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|at| moved(quarters[at], places[at], NOTHING, Rank::min));
        let parts = [0, 1, 2, 3].map(|part| a[part].min(b[part]).min(c[part]).min(d[part]));
        if self.known.len() == self.known.capacity() {
            let entry = bytes_per_entry::<((u32, Q::Node), [Rank; 4])>();
            self.meter.need_room_for(2 * self.known.len() as u64 * entry)?;
            self.known.try_reserve(1).map_err(out_of_memory)?;
        }
        self.known.extend(node.map(|node| ((level, node), parts)));
        Ok(parts)
    }
}
