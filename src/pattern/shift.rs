//! Moves a tree by any offset.

use num_bigint::BigInt;

use super::memo::Memo;
use super::seen::{Cuts, SeenParts};
use crate::base::{Allowance, Error, Limit, Result, out_of_memory};
use crate::pattern::tree::{
    Descent, EMPTY, LEAF_LEVEL, MIN_ROOT_LEVEL, NodeId, Opened, Quadtree, Quarters, Tree,
    TreeBuilder,
};

/// So many may come out alike by chance, as those of an empty margin do.
const FEW_WINDOWS: u64 = 1 << 16;

/// Four squares of one level, two by two, in the order of a node's quarters.
type Four = [Option<NodeId>; 4];

/// The cells of `source`, moved `dx` to the right and `dy` down.
pub(super) fn shift(
    source: &impl Quadtree<Node = NodeId>,
    dx: &BigInt,
    dy: &BigInt,
    allowance: &Allowance,
) -> Result<Tree> {
    let limits = allowance.limits();
    let Some((level, root)) = source.root() else { return Ok(Tree::empty()) };
    let reach = dx.bits().max(dy.bits());
    if reach > level.into() {
        limits.check(Limit::Depth, reach)?;
    }
    // A root of this level holds the moved square, wherever it lands.
    let top_level = u32::try_from(reach.max(level.into()) + 2).map_err(out_of_memory)?;
    let margin = (BigInt::from(1) << (top_level - 1)) - (BigInt::from(1) << (level - 1));
    let corner = [&margin + dx, &margin + dy];

    let cuts = &Cuts {
        offset: corner.each_ref().map(|start| -start),
        aligned_up_to: corner.each_ref().map(|start| start.trailing_zeros().unwrap_or(u64::MAX)),
    };
    // The spare levels are trimmed when the tree is finished, so its depth is judged then.
    let builder = TreeBuilder::new(&allowance.without(Limit::Depth));
    let mut shifter =
        Shifter { source, cuts, allowance, builder, windows: Memo::new(allowance), seen: None };
    let mut squares = shifter.spread(level, root)?;
    for level in level..top_level {
        let [column, row] = corner.each_ref().map(|start| start.bit(level.into()).into());
        squares = parents(squares, level + 1, column, row, &mut shifter.builder)?;
    }
    drop((shifter.windows, shifter.seen));
    let tree = shifter.builder.finish(top_level, squares[0])?;
    limits.check(Limit::Depth, tree.root_level().into()).map(|()| tree)
}

/// The four nodes of `level` around four squares, the first of which is quarter (`column`, `row`)
/// of the first node.
fn parents(
    squares: Quarters,
    level: u32,
    column: usize,
    row: usize,
    builder: &mut TreeBuilder,
) -> Result<Quarters> {
    let mut parents = [[EMPTY; 4]; 4];
    for (index, square) in squares.into_iter().enumerate() {
        let (parent, quarter) = locate(column + index % 2, row + index / 2);
        parents[parent][quarter] = square;
    }
    let [a, b, c, d] = parents.map(|quarters| builder.node(level, quarters));
    Ok([a?, b?, c?, d?])
}

/// Which of four nodes holds the square at (`column`, `row`) of their sixteen, and as which quarter.
#[inline]
pub(super) fn locate(column: usize, row: usize) -> (usize, usize) {
    (row / 2 * 2 + column / 2, row % 2 * 2 + column % 2)
}

/// Each square of the result is a *window* on four squares of the source, and every window of a
/// level has the same offset from the first of its four.
struct Shifter<'a, Q> {
    source: &'a Q,
    cuts: &'a Cuts,
    allowance: &'a Allowance,
    builder: TreeBuilder,
    windows: Memo<Quarters>,
    /// Naming what a window sees takes time, so it waits until many windows have come out alike.
    seen: Option<SeenParts<'a, Q>>,
}

impl<Q: Quadtree<Node = NodeId>> Shifter<'_, Q> {
    /// The four squares of the result that the source's root lands on.
    fn spread(&mut self, level: u32, root: NodeId) -> Result<Quarters> {
        // Unless it is aligned, the first window starts in the empty square before the root.
        let [across, down] = self.cuts.is_aligned(level).map(|aligned| usize::from(!aligned));
        let mut squares = [EMPTY; 4];
        for (index, square) in squares.iter_mut().enumerate() {
            let four = std::array::from_fn(|part| {
                (index % 2 + part % 2 == across && index / 2 + part / 2 == down).then_some(root)
            });
            *square = self.solve(level, self.seen_by_window(level, four))?;
        }
        Ok(squares)
    }

    /// Squares that the window misses must not tell two windows apart.
    fn seen_by_window(&self, level: u32, mut four: Four) -> Four {
        let [across, down] = self.cuts.is_aligned(level);
        if across {
            (four[1], four[3]) = (None, None);
        }
        if down {
            (four[2], four[3]) = (None, None);
        }
        four
    }

    /// What tells one window from another of its level.
    #[inline]
    fn key(&mut self, level: u32, four: Four) -> Result<Quarters> {
        match &mut self.seen {
            Some(seen) if level > MIN_ROOT_LEVEL => seen.names(level, four),
            _ => Ok(four.map(|node| node.unwrap_or(EMPTY))),
        }
    }

    #[inline]
    fn leaf(&mut self, leaves: Four, [left, top]: [usize; 2]) -> Result<NodeId> {
        let leaves = leaves.map(|leaf| leaf.map_or(0, |leaf| self.source.bits(leaf)));
        self.builder.leaf(leaf_within(leaves, [left, top]))
    }
}

/// The 8x8 cells that start at a column and a row, each from 0 to 8, of four leaves.
#[inline]
pub(super) fn leaf_within([nw, ne, sw, se]: [u64; 4], [left, top]: [usize; 2]) -> u64 {
    let rows = |upper, lower| ((u128::from(lower) << 64 | u128::from(upper)) >> (8 * top)) as u64;
    let from_west = u64::from_ne_bytes([(0xffu32 >> left) as u8; 8]);
    rows(nw, sw) >> left & from_west | rows(ne, se) << (8 - left) & !from_west
}

impl<Q: Quadtree<Node = NodeId>> Descent for Shifter<'_, Q> {
    type Task = Four;
    type Value = NodeId;
    type Error = Error;

    fn open(&mut self, level: u32, four: Four) -> Result<Opened<Four, NodeId>> {
        if four == [None; 4] {
            return Ok(Opened::Known(EMPTY));
        }
        let key = self.key(level, four)?;
        if let Some(window) = self.windows.get(level, &key) {
            return Ok(Opened::Known(window));
        }
        let sixteen = four.map(|node| node.map_or([None; 4], |id| self.source.quarters(level, id)));
        let [left, top] = self.cuts.offset_bits(level - 1, 1);
        let within = |index: usize| -> Four {
            std::array::from_fn(|part| {
                let (node, quarter) =
                    locate(left + index % 2 + part % 2, top + index / 2 + part / 2);
                sixteen[node][quarter]
            })
        };
        let parts = [0, 1, 2, 3].map(within);
        if level - 1 > LEAF_LEVEL {
            return Ok(Opened::Parts(parts.map(|four| self.seen_by_window(level - 1, four))));
        }
        let offset = self.cuts.offset_bits(0, LEAF_LEVEL);
        let [a, b, c, d] = parts.map(|leaves| self.leaf(leaves, offset));
        self.close(level, four, [a?, b?, c?, d?]).map(Opened::Known)
    }

    fn close(&mut self, level: u32, four: Four, quarters: Quarters) -> Result<NodeId> {
        let window = self.builder.node(level, quarters)?;
        let few = FEW_WINDOWS.min(self.allowance.limits().get(Limit::Nodes) / 4);
        if self.seen.is_none() && self.windows.len() > few.max(2 * self.builder.len()) {
            self.seen = Some(SeenParts::new(self.source, self.cuts, self.allowance));
            self.windows.clear();
        }
        let key = self.key(level, four)?;
        self.windows.insert(level, key, window)
    }
}
