//! Slides a small *template* over a large *source* [quadtree](super::tree), either to find where
//! the template matches or to stamp a copy of it at every live cell.
//!
//! Take a node of the result and a node of the template, both of one level. The effect of that
//! template node on that result node depends only on a 2x2 *group* of source nodes of the same
//! level. When matching, the result node lies over the group's first (north-west) node, because a
//! template extends right and down from its corner. When stamping, it lies over the last
//! (south-east) node.
//!
//! Each distinct pair of a group and a template node is computed once. A quadrant of the result
//! comes from one smaller pair for each quadrant of the template. Matching takes the intersection
//! of those partial results, and stamping takes their union.

use super::SetOperation;
use super::combine::{padded_root, quadrants_in_padded_tree};
use super::memo::Memo;
use super::shift::{locate_quadrant, window_leaf};
use crate::base::{Allowance, Error, ErrorKind, Limit, Result};
use crate::pattern::tree::{
    EMPTY, Expansion, LEAF_LEVEL, NodeId, Quadrants, STACK_LEVELS, Tree, TreeBuilder, TreeRecursion,
};

/// What a [`sweep`] computes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SweepMode {
    /// The result has a live cell at the template's corner wherever the template matches the
    /// source.
    Match,
    /// The result has a copy of the template with its corner at each live cell of the source.
    Stamp,
}

/// Two trees: the cells that must be alive, and a mask of all the cells that must match. A cell
/// that is only in the mask must be dead. For stamping, both trees hold the cells to copy.
///
/// The template's top-left *corner* is the cell (0, 1). A root's south-east quadrant starts at that
/// cell, so the whole template lies in that quadrant.
pub(super) type Template<'a> = [&'a Tree; 2];

/// The nodes that a template's two trees have at one position.
type TemplateNodes = [NodeId; 2];

/// The index of the live cells in a [`Template`] or in [`TemplateNodes`].
const LIVE: usize = 0;
/// The index of the mask in a [`Template`] or in [`TemplateNodes`].
const MASK: usize = 1;

/// The index of the north-west quadrant in [`Quadrants`].
const NORTH_WEST: usize = 0;
/// The index of the south-east quadrant in [`Quadrants`].
const SOUTH_EAST: usize = 3;

/// Matches or stamps `template` at every position of `source`.
pub(super) fn sweep(
    source: &Tree,
    template: Template<'_>,
    mode: SweepMode,
    allowance: &Allowance,
) -> Result<Tree> {
    // The template lies in one quadrant of its root.
    let template_level = template[MASK].root_level() - 1;
    // `apply` recurses on the thread's stack, once for each level of the template.
    if template_level > STACK_LEVELS {
        let cause =
            "a pattern more than 2^64 cells across cannot be searched for or copied to many places";
        return Err(Error::new(ErrorKind::OutOfRange, cause));
    }
    let mut sweeper = Sweeper {
        source,
        template,
        mode,
        template_level,
        template_nodes: template.map(|tree| padded_root(tree, template_level + 1)[SOUTH_EAST]),
        // The padded root may be too deep, so the depth is checked only on the finished tree.
        builder: TreeBuilder::new(&allowance.without(Limit::Depth)),
        results: Memo::new(allowance),
        merges: Memo::new(allowance),
    };
    // Pad the source on all sides, so that the template can extend past its edges.
    let level = source.root_level().max(template_level + 1) + 1;
    // A 4x4 grid of nodes in reading order, with the source's four quadrants in the middle.
    const GRID_SIDE: usize = 4;
    let mut grid = [EMPTY; GRID_SIDE * GRID_SIDE];
    for (index, quadrant) in padded_root(source, level).into_iter().enumerate() {
        let (column, row) = (1 + index % 2, 1 + index / 2);
        grid[GRID_SIDE * row + column] = quadrant;
    }
    let mut result = [EMPTY; 4];
    for (index, quadrant) in result.iter_mut().enumerate() {
        // For stamping, the group ends at the grid node under this quadrant. For matching, it
        // starts at that node, so it is one row and one column further on.
        let offset = if mode == SweepMode::Match { GRID_SIDE + 1 } else { 0 };
        let first = GRID_SIDE * (index / 2) + index % 2 + offset;
        let group = [0, 1, GRID_SIDE, GRID_SIDE + 1].map(|step| grid[first + step]);
        *quadrant = sweeper.solve(level - 1, group)?;
    }
    let Sweeper { mut builder, .. } = sweeper;
    let root = builder.node(level, result)?;
    let tree = builder.finish(level, root)?;
    allowance.limits().check(Limit::Depth, tree.root_level().into()).map(|()| tree)
}

/// The state of one call to [`sweep`].
struct Sweeper<'a> {
    source: &'a Tree,
    template: Template<'a>,
    mode: SweepMode,
    /// The level of the nodes that contain the whole template.
    template_level: u32,
    /// The nodes that contain the whole template.
    template_nodes: TemplateNodes,
    builder: TreeBuilder,
    /// The result for each pair of a source group and template nodes.
    results: Memo<(Quadrants, TemplateNodes)>,
    /// The results of [`Self::merge`].
    merges: Memo<(NodeId, NodeId)>,
}

impl Sweeper<'_> {
    /// Returns the source group, one level lower, that determines the effect of one quadrant of the
    /// template on one quadrant of the result. `group_quadrants` holds the quadrants of the current
    /// group's four nodes.
    #[inline]
    fn subgroup(
        &self,
        group_quadrants: &[Quadrants; 4],
        result_quadrant: usize,
        template_quadrant: usize,
    ) -> Quadrants {
        // Gives the subgroup's first column (or row) in the 4x4 grid of those quadrants.
        // Matching looks forward from the first node. Stamping looks back from the last.
        let start = |result: usize, template: usize| match self.mode {
            SweepMode::Match => result + template,
            SweepMode::Stamp => 1 + result - template,
        };
        let left = start(result_quadrant % 2, template_quadrant % 2);
        let top = start(result_quadrant / 2, template_quadrant / 2);
        std::array::from_fn(|part| {
            let (node, quadrant) = locate_quadrant(left + part % 2, top + part / 2);
            group_quadrants[node][quadrant]
        })
    }

    /// Returns the result node for a source `group` and a `piece` of the template, all of `level`.
    fn apply(&mut self, level: u32, group: Quadrants, piece: TemplateNodes) -> Result<NodeId> {
        // An empty source cannot match live cells, and has no place to stamp them.
        if group == [EMPTY; 4] && piece[LIVE] != EMPTY {
            return Ok(EMPTY);
        }
        if level == LEAF_LEVEL {
            return self.builder.leaf(self.apply_to_leaves(group, piece));
        }
        if let Some(known) = self.results.get(level, &(group, piece)) {
            return Ok(known);
        }
        let group_quadrants = group.map(|node| quadrants_in_padded_tree(self.source, level, node));
        let [live, mask] = [LIVE, MASK]
            .map(|tree| quadrants_in_padded_tree(self.template[tree], level, piece[tree]));
        // Try the template quadrants that have live cells first, because they rule out more
        // positions.
        let mut order = [0, 1, 2, 3];
        order.sort_unstable_by_key(|&part| live[part] == EMPTY);
        let mut result = [EMPTY; 4];
        for (index, quadrant) in result.iter_mut().enumerate() {
            let mut so_far = None;
            for part in order.into_iter().filter(|&part| mask[part] != EMPTY) {
                let partial = self.apply(
                    level - 1,
                    self.subgroup(&group_quadrants, index, part),
                    [live[part], mask[part]],
                )?;
                *quadrant = match so_far {
                    Some(so_far) => self.merge(level - 1, so_far, partial)?,
                    None => partial,
                };
                so_far = Some(*quadrant);
                // An empty intersection stays empty.
                if *quadrant == EMPTY && self.mode == SweepMode::Match {
                    break;
                }
            }
        }
        let result = self.builder.node(level, result)?;
        self.results.insert(level, (group, piece), result)
    }

    /// Does the work of [`Self::apply`] for leaves, by shifting the source once for each cell of
    /// the template.
    #[inline]
    fn apply_to_leaves(&self, group: Quadrants, piece: TemplateNodes) -> u64 {
        let leaves = group.map(|leaf| self.source.leaves()[leaf as usize]);
        let [live, mask] =
            [LIVE, MASK].map(|tree| self.template[tree].leaves()[piece[tree] as usize]);
        // Yields the column and the row of each live cell of a leaf.
        let positions = |mut cells: u64| {
            std::iter::from_fn(move || {
                let bit = std::num::NonZero::new(cells)?.trailing_zeros() as usize;
                cells &= cells - 1;
                Some([bit % 8, bit / 8])
            })
        };
        if self.mode == SweepMode::Stamp {
            // The four leaves form a 16x16 square, in which the last leaf starts at (8, 8). Reading
            // the 8x8 window at (8 - x, 8 - y) instead moves the source's cells by (x, y).
            return positions(live)
                .fold(0, |cells, [x, y]| cells | window_leaf(leaves, [8 - x, 8 - y]));
        }
        let mut matches = u64::MAX;
        // `invert` flips the source for the cells that must be dead.
        for (cells, invert) in [(live, 0), (mask & !live, u64::MAX)] {
            for position in positions(cells) {
                matches &= window_leaf(leaves, position) ^ invert;
                if matches == 0 {
                    return 0;
                }
            }
        }
        matches
    }

    /// Merges two partial results: their intersection when matching, and their union when stamping.
    fn merge(&mut self, level: u32, first: NodeId, second: NodeId) -> Result<NodeId> {
        // Sorting gives both orders of a pair one cache key, and puts `EMPTY` (id 0) first.
        let (lower, higher) = (first.min(second), first.max(second));
        let operation = match self.mode {
            SweepMode::Match if lower == EMPTY => return Ok(EMPTY),
            _ if lower == EMPTY || lower == higher => return Ok(higher),
            SweepMode::Match => SetOperation::Intersection,
            SweepMode::Stamp => SetOperation::Union,
        };
        if level == LEAF_LEVEL {
            return self
                .builder
                .leaf(operation.apply(self.builder.bits(lower), self.builder.bits(higher)));
        }
        if let Some(known) = self.merges.get(level, &(lower, higher)) {
            return Ok(known);
        }
        let [mut merged, others] = [lower, higher].map(|node| self.builder.quadrants(level, node));
        for (quadrant, other) in merged.iter_mut().zip(others) {
            *quadrant = self.merge(level - 1, *quadrant, other)?;
        }
        let merged = self.builder.node(level, merged)?;
        self.merges.insert(level, (lower, higher), merged)
    }
}

/// Gives a [`Sweeper`] its `solve` method, which returns the result node for a source group. It
/// handles the levels above the template's, and leaves the rest to `apply`. A node of a higher
/// level that starts at the template's corner has the whole template in its north-west quadrant, so
/// there are no partial results to merge.
impl TreeRecursion for Sweeper<'_> {
    type Task = Quadrants;
    type Value = NodeId;
    type Error = Error;

    #[inline]
    fn expand(&mut self, level: u32, group: Quadrants) -> Result<Expansion<Quadrants, NodeId>> {
        Ok(if group == [EMPTY; 4] {
            Expansion::Known(EMPTY)
        } else if level == self.template_level {
            Expansion::Known(self.apply(level, group, self.template_nodes)?)
        } else if let Some(known) = self.results.get(level, &(group, self.template_nodes)) {
            Expansion::Known(known)
        } else {
            let group_quadrants =
                group.map(|node| quadrants_in_padded_tree(self.source, level, node));
            Expansion::Subtasks(
                [0, 1, 2, 3].map(|quadrant| self.subgroup(&group_quadrants, quadrant, NORTH_WEST)),
            )
        })
    }

    #[inline]
    fn combine(&mut self, level: u32, group: Quadrants, parts: Quadrants) -> Result<NodeId> {
        let result = self.builder.node(level, parts)?;
        self.results.insert(level, (group, self.template_nodes), result)
    }
}
