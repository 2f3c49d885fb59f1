//! The parts of every square of a level, from the leaves up. It reads each node once and in order,
//! with no branch and no hashing, whether the node shows or not.

use super::cut::{Cut, Parts, SideOfCut, leaf_masks, leaf_parts, quarter_places};
use crate::pattern::tree::{LEAF_LEVEL, MIN_ROOT_LEVEL, Tree};

const ACROSS: [SideOfCut; 2] = [SideOfCut::Across; 2];

/// Setting out on a level takes about as long as sweeping so many nodes.
const NODES_PER_LEVEL: u64 = 32;

/// The cost of [`parts_by_node`], in nodes.
pub(super) fn cost(tree: &Tree, level: u32) -> u64 {
    let nodes =
        (MIN_ROOT_LEVEL..=level).map(|level| tree.nodes(level).len() as u64 + NODES_PER_LEVEL);
    tree.leaves().len() as u64 + nodes.sum::<u64>()
}

/// The parts of each node of `level`, whose squares are no larger than a pixel.
pub(super) fn parts_by_node(tree: &Tree, cuts: &[Cut; 2], level: u32) -> Vec<Parts> {
    // Below the top, each node is taken to lie across both cuts. Its other places follow from that.
    let places = |at: u32| if at == level { cuts.each_ref().map(Cut::place) } else { ACROSS };
    let masks = leaf_masks(cuts, places(LEAF_LEVEL));
    let mut parts: Vec<Parts> = tree.leaves().iter().map(|&bits| leaf_parts(bits, masks)).collect();
    for level in MIN_ROOT_LEVEL..=level {
        let tables: [[Parts; 16]; 4] = quarter_places(cuts, level, places(level))
            .map(|places| std::array::from_fn(|parts| moved(parts as Parts, places)));
        let nodes = tree.nodes(level).iter().map(|quarters| {
            let of =
                |index: usize| tables[index][usize::from(parts[quarters[index] as usize] % 16)];
            of(0) | of(1) | of(2) | of(3)
        });
        parts = nodes.collect();
    }
    parts
}

/// The parts of a square at these places, given those that it has across both cuts.
#[inline]
fn moved(parts: Parts, [x, y]: [SideOfCut; 2]) -> Parts {
    let along = |parts: Parts, place, before: Parts, step: u32| match place {
        SideOfCut::Before => (parts | parts >> step) & before,
        SideOfCut::Across => parts,
        SideOfCut::After => ((parts | parts >> step) & before) << step,
    };
    along(along(parts, x, 0b0101, 1), y, 0b0011, 2)
}
