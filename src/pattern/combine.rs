//! Set operations on two patterns.

use std::fmt;
use std::str::FromStr;

use super::memo::Memo;
use super::{CellTree, Pattern};
use crate::base::{Allowance, Error, ErrorKind, Limits, Result, find_named};
use crate::pattern::tree::{
    Descent, EMPTY, LEAF_LEVEL, NodeId, Opened, Quarters, Tree, TreeBuilder,
};
use crate::rule::{Marking, Rule, State};

/// Which cells of two patterns [`Pattern::combine_with`] keeps.
///
/// The operation decides which cells are alive. Their states are chosen like this:
///
/// - Under History and Super, markings are kept. In a union or a symmetric difference a live state beats
///   a dead one, and otherwise the higher state wins; state 1 on a marked cell becomes the marked live
///   state. A cell that an operation kills keeps its mark, and leaves no trail.
/// - Under any other rule, the second pattern's state wins in a union.
/// - An intersection or a difference takes states from the first pattern alone.
///
/// It prints and parses as `union`, `intersection`, `difference` or `xor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SetOperation {
    /// Those in either.
    Union,
    /// Those in both.
    Intersection,
    /// Those in the first and not in the second.
    Difference,
    /// Those in exactly one.
    SymmetricDifference,
}

impl SetOperation {
    /// Every operation.
    pub const ALL: &[Self] =
        &[Self::Union, Self::Intersection, Self::Difference, Self::SymmetricDifference];

    #[inline]
    pub(super) fn apply(self, first: u64, second: u64) -> u64 {
        match self {
            Self::Union => first | second,
            Self::Intersection => first & second,
            Self::Difference => first & !second,
            Self::SymmetricDifference => first ^ second,
        }
    }

    /// The state of a cell that the first pattern gives `first`, and the second `second`.
    #[inline]
    fn state(self, first: State, second: State, rule: &Rule) -> State {
        let lives = self.apply(rule.is_alive(first).into(), rule.is_alive(second).into()) == 1;
        let second =
            if matches!(self, Self::Union | Self::SymmetricDifference) { second } else { 0 };
        match (rule.is_marked(), lives) {
            (true, true) => Marking::overlaid(first, second),
            (true, false) => Marking::killed(Marking::overlaid(first, second)),
            (false, true) if second != 0 => second,
            (false, true) => first,
            (false, false) => 0,
        }
    }

    /// Whether two squares may leave any cell, judged only by which of them are empty.
    #[inline]
    fn may_keep_any(self, first: NodeId, second: NodeId) -> bool {
        // The three bits are a cell in the first alone, one in both, and one in the second alone.
        self.apply(0b110 * u64::from(first != EMPTY), 0b011 * u64::from(second != EMPTY)) != 0
    }
}

impl fmt::Display for SetOperation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Union => "union",
            Self::Intersection => "intersection",
            Self::Difference => "difference",
            Self::SymmetricDifference => "xor",
        })
    }
}

impl FromStr for SetOperation {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("operation", Self::ALL, name)
    }
}

impl Pattern {
    /// The cells of either pattern, at this one's generation. [`SetOperation`] says which state a cell
    /// gets if the two differ. A two-state pattern can join a History or Super one on the same rule,
    /// and the result then has markings.
    ///
    /// Like the other set operations, it costs one step for each distinct pair of nodes that
    /// coincide, however many cells they hold. To join many parts, use
    /// [`Workbench::combine`](crate::workbench::Workbench::combine): a fold would copy all so far for each.
    ///
    /// ```
    /// use sparselife::{Orientation, Pattern, Rule};
    ///
    /// let glider = Pattern::from_cells(Rule::LIFE, [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
    /// let oncoming = glider.orient(Orientation::Rotate180)?.translate(20, 21)?;
    /// assert_eq!(glider.union(&oncoming)?.population(), 10);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rules or the grids differ; if the rule's background alternates, and one generation
    /// is odd and the other even; or if the work would pass the default limit on nodes.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.combine_with(other, SetOperation::Union, &Limits::default())
    }

    /// The cells that the patterns share, at this one's generation.
    ///
    /// # Errors
    /// As [`union`](Self::union).
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        self.combine_with(other, SetOperation::Intersection, &Limits::default())
    }

    /// This pattern less the cells of `other`.
    ///
    /// # Errors
    /// As [`union`](Self::union).
    pub fn difference(&self, other: &Self) -> Result<Self> {
        self.combine_with(other, SetOperation::Difference, &Limits::default())
    }

    /// The cells of exactly one of the patterns, at this one's generation.
    ///
    /// # Errors
    /// As [`union`](Self::union).
    pub fn symmetric_difference(&self, other: &Self) -> Result<Self> {
        self.combine_with(other, SetOperation::SymmetricDifference, &Limits::default())
    }

    /// Whether every live cell of this pattern is alive in `other`, in whatever state. It costs no more
    /// than their [`difference`](Self::difference), which is then empty.
    ///
    /// ```
    /// use sparselife::Pattern;
    ///
    /// let (block, preblock): (Pattern, Pattern) = ("2o$2o!".parse()?, "2o$o!".parse()?);
    /// assert!(preblock.is_subset(&block)? && !block.is_subset(&preblock)?);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`union`](Self::union).
    pub fn is_subset(&self, other: &Self) -> Result<bool> {
        self.common_rule(other)?;
        let trees = [&*self.live, &*other.live];
        let [ours, theirs] = trees.map(Tree::leaves);
        let mut stray_cells = 0;
        // Every leaf of the result is left empty, so no tree is built.
        let leaf = |first: usize, second: usize| {
            stray_cells |= ours[first] & !theirs[second];
            Ok(0)
        };
        zip_trees(
            trees,
            SetOperation::Difference,
            leaf,
            &Allowance::unmetered(&Limits::default()),
        )?;
        Ok(stray_cells == 0)
    }

    /// Any of the four set operations, under the caller's own limits.
    ///
    /// # Errors
    /// As [`union`](Self::union).
    pub fn combine_with(
        &self,
        other: &Self,
        operation: SetOperation,
        limits: &Limits,
    ) -> Result<Self> {
        self.combined(other, operation, &Allowance::unmetered(limits))
    }

    pub(crate) fn combined(
        &self,
        other: &Self,
        operation: SetOperation,
        allowance: &Allowance,
    ) -> Result<Self> {
        let rule = self.common_rule(other)?;
        allowance.poll(0)?;
        let cells = if self.has_states() || other.has_states() {
            let state = |first, second| operation.state(first, second, &rule);
            CellTree::from(self.state_tree()?.zip(&*other.state_tree()?, state, allowance)?)
        } else {
            combine_trees([&self.live, &other.live], operation, allowance)?.into()
        };
        Self::from_tree(cells, rule, self.generation())
    }

    /// This pattern with every cell of `mask` put in state 0.
    pub(super) fn erased(&self, mask: &Tree, allowance: &Allowance) -> Result<Self> {
        let erase = |tree: &Tree| combine_trees([tree, mask], SetOperation::Difference, allowance);
        self.with_tree(self.cell_tree().rearranged(erase, allowance)?)
    }

    /// Returns the rule that holds the cells of both patterns. Fails unless a cell means the same in both.
    pub(crate) fn common_rule(&self, other: &Self) -> Result<Rule> {
        let rule = self.rule.with_markings_of(&other.rule);
        let cause = if rule != other.rule.with_markings_of(&self.rule) {
            format!(
                "patterns under different rules or grids cannot be mixed: {} and {}; \
                 give them one rule first",
                self.rule, other.rule
            )
        } else if self.generation.is_odd() != other.generation.is_odd() && self.rule.flashes() {
            format!(
                "generations {} and {} cannot be mixed: under the rule {}, the background is \
                 alive in odd generations and dead in even ones",
                self.generation, other.generation, self.rule
            )
        } else {
            return Ok(rule);
        };
        Err(Error::new(ErrorKind::Invalid, cause))
    }
}

pub(super) fn combine_trees(
    trees: [&Tree; 2],
    operation: SetOperation,
    allowance: &Allowance,
) -> Result<Tree> {
    let [ours, theirs] = trees.map(Tree::leaves);
    let leaf = |first: usize, second: usize| Ok(operation.apply(ours[first], theirs[second]));
    zip_trees(trees, operation, leaf, allowance)
}

/// The tree that has, in each place, the `leaf` for the ids of the leaves that the two trees have there.
/// It passes over the squares where `operation` could keep no cell.
pub(super) fn zip_trees(
    trees: [&Tree; 2],
    operation: SetOperation,
    leaf: impl FnMut(usize, usize) -> Result<u64>,
    allowance: &Allowance,
) -> Result<Tree> {
    let level = trees[0].root_level().max(trees[1].root_level());
    let (builder, pairs) = (TreeBuilder::new(allowance), Memo::new(allowance));
    let mut combiner = Combiner { trees, operation, leaf, builder, pairs };
    let [first, second] = trees.map(|tree| root_at(tree, level));
    let mut quarters = [EMPTY; 4];
    for (index, quarter) in quarters.iter_mut().enumerate() {
        *quarter = combiner.solve(level - 1, (first[index], second[index]))?;
    }
    let root = combiner.builder.node(level, quarters)?;
    drop(combiner.pairs);
    combiner.builder.finish(level, root)
}

/// The quarters of a tree's root, grown to `level`.
///
/// A square too large to be in the tree holds one quarter of the true root in its corner at the
/// origin. It is numbered by its quadrant, from 1.
pub(super) fn root_at(tree: &Tree, level: u32) -> Quarters {
    if level == tree.root_level() { true_root(tree) } else { [1, 2, 3, 4] }
}

fn true_root(tree: &Tree) -> Quarters {
    tree.nodes(tree.root_level())[tree.root() as usize]
}

/// The quarters of any square below the root that [`root_at`] gives.
#[inline]
pub(super) fn quarters(tree: &Tree, level: u32, node: NodeId) -> Quarters {
    if level < tree.root_level() {
        return tree.nodes(level)[node as usize];
    }
    let mut quarters = [EMPTY; 4];
    if let Some(quadrant) = (node as usize).checked_sub(1) {
        quarters[3 - quadrant] = root_at(tree, level)[quadrant];
    }
    quarters
}

struct Combiner<'a, F> {
    trees: [&'a Tree; 2],
    operation: SetOperation,
    leaf: F,
    builder: TreeBuilder,
    pairs: Memo<(NodeId, NodeId)>,
}

/// A task is the square that each tree has in one place.
impl<F: FnMut(usize, usize) -> Result<u64>> Descent for Combiner<'_, F> {
    type Task = (NodeId, NodeId);
    type Value = NodeId;
    type Error = Error;

    #[inline]
    fn open(&mut self, level: u32, pair: Self::Task) -> Result<Opened<Self::Task, NodeId>> {
        let ([ours, theirs], (first, second)) = (self.trees, pair);
        Ok(if !self.operation.may_keep_any(first, second) {
            Opened::Known(EMPTY)
        } else if level == LEAF_LEVEL {
            Opened::Known(self.builder.leaf((self.leaf)(first as usize, second as usize)?)?)
        } else if let Some(result) = self.pairs.get(level, &pair) {
            Opened::Known(result)
        } else {
            let (first, second) = (quarters(ours, level, first), quarters(theirs, level, second));
            Opened::Parts(std::array::from_fn(|index| (first[index], second[index])))
        })
    }

    #[inline]
    fn close(&mut self, level: u32, pair: Self::Task, quarters: Quarters) -> Result<NodeId> {
        let result = self.builder.node(level, quarters)?;
        self.pairs.insert(level, pair, result)
    }
}
