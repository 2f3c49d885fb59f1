//! Predicts whether a pattern that is running on HashLife would run faster on StreamLife, by
//! sampling the nodes that HashLife has recently created.
//!
//! StreamLife is for patterns with *streams*, which are long lines of spaceships. It splits the
//! cells into two *layers*, so that ships with opposite *headings* (directions of travel) are in
//! different ones. It costs two or three times as much as HashLife wherever it cannot prove that
//! the cells are ships. So it pays only if most new nodes hold nothing but ships, and HashLife's
//! cache will not soon cover them. The cache stays of little help if many nodes are *two-way*, with
//! ships of both layers, or if the run ends before the cache pays off.

use super::base_case::find_ship_cells;
use super::heading::{HEADINGS, PERIOD};
use crate::base::hash_of;
use crate::engine::hashlife::bit_leaf::{self, BASE_LEVEL};
use crate::engine::hashlife::{HashLifeEngine, NodeSample};
use crate::engine::kernel::{KernelJob, Lanes, WindowStack, valid_columns};
use crate::pattern::tree::{EMPTY, NodeId, Quadrants};

/// The number of nodes in a sample.
const SAMPLE_NODES: usize = 100;

/// The number of *windows* that are examined in each node. A window is a descendant node that is
/// 64x64 cells.
const WINDOWS_PER_NODE: usize = 8;

/// The rows and columns of a window in which ships can be recognized after [`PERIOD`] generations.
/// The result for a cell nearer the edge may depend on cells outside the window.
const VALID_LINES: std::ops::Range<usize> = 8..56;

/// The share of sampled nodes that must be two-way, if the streams were in the initial pattern.
/// Such streams are mostly irregular tapes of data. Only a few windows of each node are examined,
/// so only about half of the two-way nodes are detected.
const MIN_TWO_WAY_SHARE_IF_INITIAL: f64 = 0.12;

/// The share of sampled nodes that must be two-way, if the pattern produced the streams. Such
/// streams are mostly periodic, so HashLife's cache covers them in the end.
const MIN_TWO_WAY_SHARE_IF_GROWN: f64 = 0.45;

/// Once HashLife has this many times the nodes that it started with, the streams count as produced
/// by the pattern. This applies even during the first *jump* (one advance of the whole quadtree),
/// which may be a long one.
const MIN_GROWTH_FACTOR: usize = 12;

/// A run is short if its generations are at most this fraction of the pattern's width. Few ships
/// then reach the end of their streams, so there is little else to compute.
const MAX_SHORT_RUN_PER_WIDTH: f64 = 1.0 / 128.0;

/// Returns whether `engine`, which is running HashLife, should switch to StreamLife. It returns
/// false if there are too few new nodes to sample.
pub(crate) fn has_passing_streams(engine: &mut HashLifeEngine, is_on_first_jump: bool) -> bool {
    let Some(sample) = engine.sample_new_nodes(SAMPLE_NODES) else { return false };
    let ShipNodeCounts { only_ships, two_way } = sample.isa.run(CountShipNodes { sample: &sample });
    let are_streams_initial = is_on_first_jump && sample.growth < MIN_GROWTH_FACTOR;
    let min_two_way_share = match are_streams_initial {
        true if sample.goal_per_width <= MAX_SHORT_RUN_PER_WIDTH => 0.0,
        true => MIN_TWO_WAY_SHARE_IF_INITIAL,
        false => MIN_TWO_WAY_SHARE_IF_GROWN,
    };
    // A sample with few nodes is weak evidence, so it counts as at least half of the full size.
    let sampled = sample.nodes.len().max(SAMPLE_NODES / 2);
    let are_two_thirds_ships = 3 * only_ships >= 2 * sampled;
    are_two_thirds_ships && two_way as f64 >= min_two_way_share * sampled as f64
}

/// What a sample of nodes holds.
struct ShipNodeCounts {
    /// The nodes that hold nothing but ships.
    only_ships: usize,
    /// How many of those have ships of both layers.
    two_way: usize,
}

/// The kernel job that computes the [`ShipNodeCounts`] of a sample. It judges each node by a few of
/// its windows.
struct CountShipNodes<'a> {
    sample: &'a NodeSample<'a>,
}

impl CountShipNodes<'_> {
    /// Returns the leaves of one nonempty window of a node. `seed` chooses a pseudorandom path down
    /// to it.
    fn window(&self, (level, id): (u32, NodeId), seed: usize) -> Quadrants {
        let store = self.sample.store;
        let window = (BASE_LEVEL + 1..=level).rev().fold(id, |id, level| {
            let quadrants = store.quadrants(level, id);
            let occupied = quadrants.into_iter().filter(|&quadrant| quadrant != EMPTY);
            occupied.max_by_key(|&quadrant| hash_of(&(seed as u32, quadrant))).unwrap_or(EMPTY)
        });
        store.quadrants(BASE_LEVEL, window)
    }
}

impl KernelJob for CountShipNodes<'_> {
    type Output = ShipNodeCounts;

    #[inline(always)]
    fn run<L: Lanes>(self) -> ShipNodeCounts {
        let mut stack = WindowStack::<L>::new();
        let mut ships = [L::splat(0); 64];
        let (mut only_ships, mut two_way) = (0, 0);
        let has_cells =
            |cells: L| cells.lanes().iter().any(|row| row & valid_columns(VALID_LINES.start) != 0);
        for &node in &self.sample.nodes {
            let windows: [_; WINDOWS_PER_NODE] =
                std::array::from_fn(|seed| self.window(node, seed));
            // Whether the node has cells that are not ships, and whether it has ships of each
            // layer.
            let mut has_others = false;
            let mut has_layer = [false; 2];
            for group in windows.chunks(L::COUNT) {
                bit_leaf::fill(&mut stack, self.sample.store, [group]);
                let before = stack.rows;
                // A B0 rule steps differently in odd generations. Long jumps, which create most
                // nodes, start from an even one.
                let odd = false;
                stack.advance(self.sample.program, PERIOD, odd);
                let mut others = stack.rows;
                for (index, heading) in HEADINGS.into_iter().enumerate() {
                    find_ship_cells(heading, [&before, &stack.rows], VALID_LINES, &mut ships);
                    for row in VALID_LINES {
                        // The headings alternate between the two layers.
                        has_layer[index % 2] |= has_cells(ships[row]);
                        others[row] = others[row].and_not(ships[row]);
                    }
                }
                has_others |= others[VALID_LINES].iter().copied().any(has_cells);
            }
            only_ships += usize::from(!has_others);
            two_way += usize::from(!has_others && has_layer == [true; 2]);
        }
        ShipNodeCounts { only_ships, two_way }
    }
}
