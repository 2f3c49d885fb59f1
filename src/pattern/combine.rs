//! Set operations on two patterns: union, intersection, difference and symmetric difference.
//!
//! The two [quadtrees](super::tree) are traversed together, and the result for each distinct pair
//! of nodes is computed once. If one root is smaller than the other, it is treated as if padded
//! with empty space: see [`padded_root`].

use std::fmt;
use std::str::FromStr;

use super::memo::Memo;
use super::{CellTree, Pattern};
use crate::base::{Allowance, Error, ErrorKind, Limits, Result, find_named};
use crate::pattern::tree::{
    EMPTY, Expansion, LEAF_LEVEL, NodeId, Quadrants, Tree, TreeBuilder, TreeRecursion,
};
use crate::rule::{Marking, Rule, State};

/// Which cells of two patterns [`Pattern::combine_with`] keeps.
///
/// The operation decides which cells are alive. Their states are chosen like this:
///
/// - Under History and Super rules, odd states are alive and even states are dead. In a union or a
///   symmetric difference, a live state takes priority over a dead one, and otherwise the higher
///   state does. As an exception, state 1 and a marked dead state (4 or 8) give the marked live
///   state (3 or 7). If the operation kills a live cell, states 3 and 5 become 4, state 7 becomes
///   8, and any other state becomes 0.
/// - Under any other rule, a union takes the second pattern's state where both have a cell.
/// - An intersection or a difference takes states from the first pattern only.
///
/// It prints and parses as `union`, `intersection`, `difference` or `xor`.
///
/// ```
/// use sparselife::{Limits, Pattern, SetOperation};
///
/// // A blinker's two phases share only their middle cell.
/// let blinker: Pattern = "3o!".parse()?;
/// let xor: SetOperation = "xor".parse()?;
/// let changed = blinker.combine_with(&blinker.advanced(1)?, xor, &Limits::new())?;
/// assert_eq!(changed.population(), 4);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SetOperation {
    /// Keeps the cells that are in either pattern.
    Union,
    /// Keeps the cells that are in both patterns.
    Intersection,
    /// Keeps the cells that are in the first pattern but not in the second.
    Difference,
    /// Keeps the cells that are in exactly one of the patterns.
    SymmetricDifference,
}

impl SetOperation {
    /// Every operation.
    pub const ALL: &[Self] =
        &[Self::Union, Self::Intersection, Self::Difference, Self::SymmetricDifference];

    /// Applies the operation to two words of 64 cells.
    #[inline]
    pub(super) fn apply(self, first: u64, second: u64) -> u64 {
        match self {
            Self::Union => first | second,
            Self::Intersection => first & second,
            Self::Difference => first & !second,
            Self::SymmetricDifference => first ^ second,
        }
    }

    /// Returns the resulting state of a cell whose states in the two patterns are `first` and
    /// `second`.
    #[inline]
    fn state(self, first: State, second: State, rule: &Rule) -> State {
        let is_alive = self.apply(rule.is_alive(first).into(), rule.is_alive(second).into()) == 1;
        // An intersection or a difference takes no states from the second pattern.
        let second =
            if matches!(self, Self::Union | Self::SymmetricDifference) { second } else { 0 };
        match (rule.is_marked(), is_alive) {
            (true, true) => Marking::overlaid(first, second),
            (true, false) => Marking::killed(Marking::overlaid(first, second)),
            (false, true) if second != 0 => second,
            (false, true) => first,
            (false, false) => 0,
        }
    }

    /// Returns whether combining two nodes could leave any live cell, judging only by which of them
    /// are empty.
    #[inline]
    fn may_keep_any(self, first: NodeId, second: NodeId) -> bool {
        // Try the operation on three sample cells: one only in the first node, one in both, and one
        // only in the second.
        let first_cells = 0b110 * u64::from(first != EMPTY);
        let second_cells = 0b011 * u64::from(second != EMPTY);
        self.apply(first_cells, second_cells) != 0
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
    /// Returns the cells that are in either pattern, at this pattern's generation.
    ///
    /// [`SetOperation`] says which state a cell gets if the two patterns differ. A two-state
    /// pattern can be combined with a History or Super pattern that is based on the same rule, and
    /// the result then has markings.
    ///
    /// Like the other set operations, it takes time in proportion to the distinct pairs of
    /// overlapping quadtree nodes, however many cells they hold. To combine many parts, use
    /// [`Workbench::combine`](crate::workbench::Workbench::combine), because each call to `union`
    /// copies everything combined so far.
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
    /// - If the rules or the grids differ.
    /// - If the rule's background alternates, and one generation is odd and the other even.
    /// - If the work would exceed the default limit on nodes.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.combine_with(other, SetOperation::Union, &Limits::default())
    }

    /// Returns the cells that are in both patterns, at this pattern's generation.
    ///
    /// ```
    /// // A blinker's two phases share only their middle cell.
    /// let blinker: sparselife::Pattern = "3o!".parse()?;
    /// assert_eq!(blinker.intersection(&blinker.advanced(1)?)?.population(), 1);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`union`](Self::union).
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        self.combine_with(other, SetOperation::Intersection, &Limits::default())
    }

    /// Returns this pattern without the cells of `other`.
    ///
    /// ```
    /// // Two of a blinker's cells die in each step.
    /// let blinker: sparselife::Pattern = "3o!".parse()?;
    /// assert_eq!(blinker.difference(&blinker.advanced(1)?)?.population(), 2);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`union`](Self::union).
    pub fn difference(&self, other: &Self) -> Result<Self> {
        self.combine_with(other, SetOperation::Difference, &Limits::default())
    }

    /// Returns the cells that are in exactly one of the patterns, at this pattern's generation.
    ///
    /// ```
    /// // Four of a blinker's cells change in each step.
    /// let blinker: sparselife::Pattern = "3o!".parse()?;
    /// assert_eq!(blinker.symmetric_difference(&blinker.advanced(1)?)?.population(), 4);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`union`](Self::union).
    pub fn symmetric_difference(&self, other: &Self) -> Result<Self> {
        self.combine_with(other, SetOperation::SymmetricDifference, &Limits::default())
    }

    /// Returns whether every live cell of this pattern is also alive in `other`, in any state. This
    /// costs no more than computing their [`difference`](Self::difference).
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
    /// The same as for [`union`](Self::union).
    pub fn is_subset(&self, other: &Self) -> Result<bool> {
        // This fails if the patterns cannot be combined. The rule itself is not needed.
        self.common_rule(other)?;
        let trees = [&*self.live, &*other.live];
        let [ours, theirs] = trees.map(Tree::leaves);
        let mut stray_cells = 0;
        // The callback returns an empty leaf every time, so no tree is built.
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

    /// Applies any of the four set operations, under the given limits. [`SetOperation`] has an
    /// example.
    ///
    /// # Errors
    /// The same as for [`union`](Self::union), but the limit on nodes comes from `limits`.
    pub fn combine_with(
        &self,
        other: &Self,
        operation: SetOperation,
        limits: &Limits,
    ) -> Result<Self> {
        self.combined(other, operation, &Allowance::unmetered(limits))
    }

    /// Applies a set operation like [`Self::combine_with`], within an allowance.
    pub(crate) fn combined(
        &self,
        other: &Self,
        operation: SetOperation,
        allowance: &Allowance,
    ) -> Result<Self> {
        let rule = self.common_rule(other)?;
        // Check the budget before starting, when no bytes are in use yet.
        allowance.poll(0)?;
        let cells = if self.has_states_above_one() || other.has_states_above_one() {
            let state = |first, second| operation.state(first, second, &rule);
            CellTree::from(self.state_tree()?.zip(&*other.state_tree()?, state, allowance)?)
        } else {
            combine_trees([&self.live, &other.live], operation, allowance)?.into()
        };
        Self::from_tree(cells, rule, self.generation())
    }

    /// Returns this pattern with every cell of `mask` set to state 0.
    pub(super) fn erased(&self, mask: &Tree, allowance: &Allowance) -> Result<Self> {
        let erase = |tree: &Tree| combine_trees([tree, mask], SetOperation::Difference, allowance);
        self.with_tree(self.cell_tree().map_planes(erase, allowance)?)
    }

    /// Returns the rule under which the two patterns can be combined: their shared rule, with the
    /// markings of either one.
    ///
    /// Fails if the rules differ in anything but markings, or if the background is alive in only
    /// one of the patterns.
    pub(crate) fn common_rule(&self, other: &Self) -> Result<Rule> {
        let rule = self.rule.with_markings_of(&other.rule);
        let cause = if rule != other.rule.with_markings_of(&self.rule) {
            format!(
                "patterns under different rules or grids cannot be mixed: {} and {}; \
                 give them one rule first",
                self.rule, other.rule
            )
        } else if self.generation.is_odd() != other.generation.is_odd()
            && self.rule.has_alternating_background()
        {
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

/// Applies a set operation to two two-state trees.
pub(super) fn combine_trees(
    trees: [&Tree; 2],
    operation: SetOperation,
    allowance: &Allowance,
) -> Result<Tree> {
    let [ours, theirs] = trees.map(Tree::leaves);
    let leaf = |first: usize, second: usize| Ok(operation.apply(ours[first], theirs[second]));
    zip_trees(trees, operation, leaf, allowance)
}

/// Traverses two trees together, and builds a tree from their pairs of leaves.
///
/// `leaf` receives the ids of the two leaves at one position, and returns the bits of the new leaf.
/// `operation` only decides which pairs of nodes can be skipped because their result is empty.
pub(super) fn zip_trees(
    trees: [&Tree; 2],
    operation: SetOperation,
    leaf: impl FnMut(usize, usize) -> Result<u64>,
    allowance: &Allowance,
) -> Result<Tree> {
    let level = trees[0].root_level().max(trees[1].root_level());
    let builder = TreeBuilder::new(allowance);
    let mut combiner = Combiner { trees, operation, leaf, builder, pairs: Memo::new(allowance) };
    let [first, second] = trees.map(|tree| padded_root(tree, level));
    let mut quadrants = [EMPTY; 4];
    for (index, quadrant) in quadrants.iter_mut().enumerate() {
        *quadrant = combiner.solve(level - 1, (first[index], second[index]))?;
    }
    let root = combiner.builder.node(level, quadrants)?;
    drop(combiner.pairs);
    combiner.builder.finish(level, root)
}

/// Returns the quadrants of a tree's root after it is padded with empty space up to `level`.
///
/// Padding adds nodes that the tree does not store. At each added level there are four, which meet
/// at the origin, and each contains one quadrant of the stored root. Their ids are 1 to 4, in
/// quadrant order. Use [`quadrants_in_padded_tree`] to descend through them.
pub(super) fn padded_root(tree: &Tree, level: u32) -> Quadrants {
    if level == tree.root_level() { stored_root(tree) } else { [1, 2, 3, 4] }
}

/// Returns the quadrants of the root that the tree stores.
fn stored_root(tree: &Tree) -> Quadrants {
    tree.nodes(tree.root_level())[tree.root() as usize]
}

/// Returns the quadrants of any node below the root that [`padded_root`] returns, whether that node
/// is stored or is padding.
#[inline]
pub(super) fn quadrants_in_padded_tree(tree: &Tree, level: u32, node: NodeId) -> Quadrants {
    if level < tree.root_level() {
        return tree.nodes(level)[node as usize];
    }
    let mut quadrants = [EMPTY; 4];
    // Node 0 is `EMPTY`. Any other padding node n is in corner n - 1 of the root. Only its
    // diagonally opposite quadrant, which touches the origin, has cells. That quadrant is what the
    // same corner of the root would be if the root were padded only up to `level`.
    if let Some(corner) = (node as usize).checked_sub(1) {
        quadrants[3 - corner] = padded_root(tree, level)[corner];
    }
    quadrants
}

/// The state of one call to [`zip_trees`].
struct Combiner<'a, F> {
    trees: [&'a Tree; 2],
    operation: SetOperation,
    leaf: F,
    builder: TreeBuilder,
    /// The result for each pair of nodes that has been combined.
    pairs: Memo<(NodeId, NodeId)>,
}

/// Combines the pair of nodes that the two trees have at one position.
impl<F: FnMut(usize, usize) -> Result<u64>> TreeRecursion for Combiner<'_, F> {
    type Task = (NodeId, NodeId);
    type Value = NodeId;
    type Error = Error;

    #[inline]
    fn expand(&mut self, level: u32, pair: Self::Task) -> Result<Expansion<Self::Task, NodeId>> {
        let [ours, theirs] = self.trees;
        let (first, second) = pair;
        Ok(if !self.operation.may_keep_any(first, second) {
            Expansion::Known(EMPTY)
        } else if level == LEAF_LEVEL {
            Expansion::Known(self.builder.leaf((self.leaf)(first as usize, second as usize)?)?)
        } else if let Some(result) = self.pairs.get(level, &pair) {
            Expansion::Known(result)
        } else {
            let first = quadrants_in_padded_tree(ours, level, first);
            let second = quadrants_in_padded_tree(theirs, level, second);
            Expansion::Subtasks(std::array::from_fn(|index| (first[index], second[index])))
        })
    }

    #[inline]
    fn combine(&mut self, level: u32, pair: Self::Task, quadrants: Quadrants) -> Result<NodeId> {
        let result = self.builder.node(level, quadrants)?;
        self.pairs.insert(level, pair, result)
    }
}
