//! Slides a template over a tree: to find where it fits, or to print it at every cell.
//!
//! A square of the result depends on a *window* of four squares of the source, and on a square of the
//! template as large. Each such pair is worked out once, from pairs of half the side.

use super::SetOperation;
use super::combine::{quarters, root_at};
use super::memo::Memo;
use super::shift::{leaf_within, locate};
use crate::base::{Allowance, Error, ErrorKind, Limit, Result};
use crate::pattern::tree::{
    Descent, EMPTY, LEAF_LEVEL, NodeId, Opened, Quarters, STACK_LEVELS, Tree, TreeBuilder,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Marks the corner of each place where the template's cells are as it says.
    Fit,
    /// Puts the template's corner at each cell.
    Print,
}

/// The live cells of a template, and all the cells that matter. Its corner is (0, 1), where a block starts.
pub(super) type Template<'a> = [&'a Tree; 2];

/// A square of each of those.
type Piece = [NodeId; 2];

pub(super) fn sweep(
    source: &Tree,
    template: Template<'_>,
    purpose: Purpose,
    allowance: &Allowance,
) -> Result<Tree> {
    let size = template[1].root_level() - 1;
    if size > STACK_LEVELS {
        let cause =
            "a pattern more than 2^64 cells across cannot be searched for or copied to many places";
        return Err(Error::new(ErrorKind::OutOfRange, cause));
    }
    let mut sweeper = Sweeper {
        source,
        template,
        purpose,
        whole: (size, template.map(|tree| root_at(tree, size + 1)[3])),
        builder: TreeBuilder::new(&allowance.without(Limit::Depth)),
        windows: Memo::new(allowance),
        joins: Memo::new(allowance),
    };
    // With room all round for the template to hang over the source's edge.
    let level = source.root_level().max(size + 1) + 1;
    let mut around = [EMPTY; 16];
    for (index, quarter) in root_at(source, level).into_iter().enumerate() {
        around[4 * (1 + index / 2) + 1 + index % 2] = quarter;
    }
    let mut result = [EMPTY; 4];
    for (index, quarter) in result.iter_mut().enumerate() {
        let first = 4 * (index / 2) + index % 2 + if purpose == Purpose::Fit { 5 } else { 0 };
        *quarter = sweeper.solve(level - 1, [0, 1, 4, 5].map(|step| around[first + step]))?;
    }
    let Sweeper { mut builder, .. } = sweeper;
    let root = builder.node(level, result)?;
    let tree = builder.finish(level, root)?;
    allowance.limits().check(Limit::Depth, tree.root_level().into()).map(|()| tree)
}

struct Sweeper<'a> {
    source: &'a Tree,
    template: Template<'a>,
    purpose: Purpose,
    /// The whole template, and its level.
    whole: (u32, Piece),
    builder: TreeBuilder,
    windows: Memo<(Quarters, Piece)>,
    joins: Memo<(NodeId, NodeId)>,
}

impl Sweeper<'_> {
    /// The window of half the side for a quarter of the result and a quarter of the template.
    ///
    /// A fit is marked in the first square of a window, and a print lands in the last.
    #[inline]
    fn narrowed(&self, sixteen: &[Quarters; 4], of_result: usize, of_template: usize) -> Quarters {
        let start = |result: usize, template: usize| match self.purpose {
            Purpose::Fit => result + template,
            Purpose::Print => 1 + result - template,
        };
        let (left, top) =
            (start(of_result % 2, of_template % 2), start(of_result / 2, of_template / 2));
        std::array::from_fn(|part| {
            let (node, quarter) = locate(left + part % 2, top + part / 2);
            sixteen[node][quarter]
        })
    }

    fn apply(&mut self, level: u32, window: Quarters, piece: Piece) -> Result<NodeId> {
        if window == [EMPTY; 4] && piece[0] != EMPTY {
            return Ok(EMPTY);
        }
        if level == LEAF_LEVEL {
            return self.builder.leaf(self.apply_to_leaves(window, piece));
        }
        if let Some(known) = self.windows.get(level, &(window, piece)) {
            return Ok(known);
        }
        let sixteen = window.map(|node| quarters(self.source, level, node));
        let [live, all] = [0, 1].map(|tree| quarters(self.template[tree], level, piece[tree]));
        // Live cells first, since they rule out more places.
        let mut order = [0, 1, 2, 3];
        order.sort_unstable_by_key(|&part| live[part] == EMPTY);
        let mut result = [EMPTY; 4];
        for (index, quarter) in result.iter_mut().enumerate() {
            let mut so_far = None;
            for part in order.into_iter().filter(|&part| all[part] != EMPTY) {
                let own = self.apply(
                    level - 1,
                    self.narrowed(&sixteen, index, part),
                    [live[part], all[part]],
                )?;
                *quarter = so_far.map_or(Ok(own), |so_far| self.join(level - 1, so_far, own))?;
                so_far = Some(*quarter);
                if *quarter == EMPTY && self.purpose == Purpose::Fit {
                    break;
                }
            }
        }
        let result = self.builder.node(level, result)?;
        self.windows.insert(level, (window, piece), result)
    }

    #[inline]
    fn apply_to_leaves(&self, window: Quarters, piece: Piece) -> u64 {
        let leaves = window.map(|leaf| self.source.leaves()[leaf as usize]);
        let [live, all] = [0, 1].map(|tree| self.template[tree].leaves()[piece[tree] as usize]);
        let places = |mut cells: u64| {
            std::iter::from_fn(move || {
                let bit = std::num::NonZero::new(cells)?.trailing_zeros() as usize;
                cells &= cells - 1;
                Some([bit % 8, bit / 8])
            })
        };
        if self.purpose == Purpose::Print {
            return places(live)
                .fold(0, |cells, [x, y]| cells | leaf_within(leaves, [8 - x, 8 - y]));
        }
        let mut fits = u64::MAX;
        for (cells, unwanted) in [(live, 0), (all & !live, u64::MAX)] {
            for place in places(cells) {
                fits &= leaf_within(leaves, place) ^ unwanted;
                if fits == 0 {
                    return 0;
                }
            }
        }
        fits
    }

    /// What two pieces of the template give together.
    fn join(&mut self, level: u32, first: NodeId, second: NodeId) -> Result<NodeId> {
        let (lower, higher) = (first.min(second), first.max(second));
        let operation = match self.purpose {
            Purpose::Fit if lower == EMPTY => return Ok(EMPTY),
            _ if lower == EMPTY || lower == higher => return Ok(higher),
            Purpose::Fit => SetOperation::Intersection,
            Purpose::Print => SetOperation::Union,
        };
        if level == LEAF_LEVEL {
            return self
                .builder
                .leaf(operation.apply(self.builder.bits(lower), self.builder.bits(higher)));
        }
        if let Some(known) = self.joins.get(level, &(lower, higher)) {
            return Ok(known);
        }
        let [mut joined, others] = [lower, higher].map(|node| self.builder.quarters(level, node));
        for (quarter, other) in joined.iter_mut().zip(others) {
            *quarter = self.join(level - 1, *quarter, other)?;
        }
        let joined = self.builder.node(level, joined)?;
        self.joins.insert(level, (lower, higher), joined)
    }
}

/// The levels above the template's, where it all lies in the first quarter of a square.
impl Descent for Sweeper<'_> {
    type Task = Quarters;
    type Value = NodeId;
    type Error = Error;

    #[inline]
    fn open(&mut self, level: u32, window: Quarters) -> Result<Opened<Quarters, NodeId>> {
        Ok(if window == [EMPTY; 4] {
            Opened::Known(EMPTY)
        } else if level == self.whole.0 {
            Opened::Known(self.apply(level, window, self.whole.1)?)
        } else if let Some(known) = self.windows.get(level, &(window, self.whole.1)) {
            Opened::Known(known)
        } else {
            let sixteen = window.map(|node| quarters(self.source, level, node));
            Opened::Parts([0, 1, 2, 3].map(|quarter| self.narrowed(&sixteen, quarter, 0)))
        })
    }

    #[inline]
    fn close(&mut self, level: u32, window: Quarters, parts: Quarters) -> Result<NodeId> {
        let result = self.builder.node(level, parts)?;
        self.windows.insert(level, (window, self.whole.1), result)
    }
}
