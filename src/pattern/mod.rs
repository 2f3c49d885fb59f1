//! [`Pattern`], the immutable value that readers produce and engines advance, and the operations on
//! it.
//!
//! A pattern's live cells are stored in a deduplicated quadtree, which [`tree`] describes. If any
//! cell is in a state above 1, a second tree from [`states`] holds all the states. The other
//! modules each add one group of operations, such as moves, crops or set operations.
//!
//! A cell is *occupied* if it is not in state 0. Occupied cells are the same as live cells except
//! under History and Super rules. Those add *markings* to a two-state rule: extra states that
//! annotate cells. Under those rules, a cell in an even state is dead even if it is occupied.
//!
//! Many public operations have a crate-private counterpart that takes an [`Allowance`], such as
//! [`Pattern::moved`] for [`Pattern::translate`]. Code that runs under a budget must call the
//! counterpart, so that the work can be stopped.

mod by_state;
mod cells;
mod combine;
mod crop;
mod find;
mod grow;
mod key;
mod memo;
mod shift;
mod soup;
pub(crate) mod states;
mod sweep;
mod transform;
pub(crate) mod tree;
mod visible;

use std::fmt;
use std::sync::Arc;

pub use cells::Cells;
pub use combine::SetOperation;
pub use key::ShapeKey;
use states::StateTree;
use tree::Tree;

use crate::base::{
    Allowance, Bounds, Count, Error, ErrorKind, IntoCount, Limit, Limits, Point, Rect, Result,
};
use crate::rule::Rule;

/// Cells, a rule and a generation: an immutable value that is cheap to clone.
///
/// The cells are held as a tree in which equal squares are stored once, so a pattern can have far
/// more cells than memory has bytes, and can lie beyond `i64`. Two patterns are equal when their
/// cells, rules and generations are.
///
/// [`population`](Self::population), [`bounds`](Self::bounds), [`contains`](Self::contains) and
/// [`cells`](Self::cells) consider only the *live* cells. Under History and Super rules, those are
/// the cells in odd states. Under any other rule, they are all cells that are not in state 0.
/// [`state`](Self::state) and [`populations`](Self::populations) report every state. Moves,
/// rotations, crops and set operations preserve the states.
///
/// Under a rule with B0, empty space (the *background*) is itself alive in some generations. The
/// pattern's live cells are then the cells that differ from the background.
///
/// ```
/// use sparselife::{Pattern, Rule};
///
/// let glider = Pattern::from_cells(Rule::LIFE, [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
/// assert_eq!(glider.population(), 5);
/// assert!(glider.contains((2, 1)));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
#[must_use = "a pattern is immutable, so an operation on one returns another"]
pub struct Pattern {
    /// The live cells.
    live: Arc<Tree>,
    /// The states of all cells. It is `None` exactly when no cell is above state 1, so that equal
    /// patterns have equal fields.
    states: Option<Arc<StateTree>>,
    rule: Rule,
    generation: Count,
}

/// The cells of a pattern without a rule or a generation, as a reader, an engine or an operation
/// produces them.
#[derive(Clone)]
pub(crate) enum CellTree {
    /// The cells in state 1. All others are in state 0.
    TwoState(Arc<Tree>),
    /// Cells in any states.
    States(Arc<StateTree>),
}

impl CellTree {
    /// Returns the tree of the cells that are not in state 0.
    pub(crate) fn occupied(&self) -> &Tree {
        match self {
            Self::TwoState(tree) => tree,
            Self::States(tree) => tree.shape(),
        }
    }

    /// Applies `transform`, which moves, rotates or crops a two-state tree. For a multistate tree,
    /// it is applied to each bit plane of the states.
    pub(crate) fn map_planes(
        &self,
        transform: impl Fn(&Tree) -> Result<Tree>,
        allowance: &Allowance,
    ) -> Result<Self> {
        match self {
            Self::TwoState(tree) => transform(tree).map(Self::from),
            Self::States(tree) => tree.map_planes(transform, allowance).map(Self::from),
        }
    }
}

impl From<Tree> for CellTree {
    fn from(tree: Tree) -> Self {
        Self::TwoState(tree.into())
    }
}

impl From<StateTree> for CellTree {
    fn from(tree: StateTree) -> Self {
        Self::States(tree.into())
    }
}

impl Pattern {
    /// Returns a pattern with no cells, at generation 0.
    pub fn empty(rule: Rule) -> Self {
        Self { rule, ..Self::under_life(Tree::empty()) }
    }

    /// Wraps a tree of live cells as a Life pattern at generation 0. This cannot fail, because any
    /// cells fit on the unbounded plane.
    pub(crate) fn under_life(tree: impl Into<Arc<Tree>>) -> Self {
        Self { live: tree.into(), states: None, rule: Rule::LIFE, generation: Count::ZERO }
    }

    /// Returns a pattern at generation 0 that has the given cells in state 1. The cells may come in
    /// any order and may repeat.
    ///
    /// ```
    /// use sparselife::{Pattern, Rule};
    ///
    /// let blinker = Pattern::from_cells(Rule::LIFE, [(-1, 0), (0, 0), (1, 0)])?;
    /// assert!(blinker.advanced(2)?.has_same_cells(&blinker));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a cell is outside the rule's bounded grid.
    pub fn from_cells(
        rule: Rule,
        cells: impl IntoIterator<Item = impl Into<Point>>,
    ) -> Result<Self> {
        let unlimited = Allowance::unmetered(&Limits::none());
        let tree = Tree::from_cells(cells.into_iter().map(Into::into), &unlimited)?;
        Self::from_tree(tree, rule, Count::ZERO)
    }

    /// Returns the pattern that has these cells, this rule and this generation.
    ///
    /// # Errors
    /// If a cell is outside the rule's bounded grid, or is in a state that the rule lacks.
    pub(crate) fn from_tree(
        cells: impl Into<CellTree>,
        rule: Rule,
        generation: Count,
    ) -> Result<Self> {
        let cells = cells.into();
        if rule.grid().is_bounded()
            && let Some(bounds) = tree::bounds(cells.occupied())
        {
            rule.grid().require_inside(&bounds)?;
        }
        let (live, states) = match cells {
            CellTree::TwoState(live) => (live, None),
            CellTree::States(states) => {
                let highest = states.highest_state();
                if u16::from(highest) >= rule.states() {
                    return Err(no_such_state(&states, highest, &rule));
                }
                let unlimited = Allowance::unmetered(&Limits::none());
                let live = states.pick_cells(|state| rule.is_alive(state), &unlimited)?;
                (live.into(), (highest > 1).then_some(states))
            }
        };
        Ok(Self { live, states, rule, generation })
    }

    /// Returns a pattern that has the given cells, and this pattern's rule and generation.
    pub(crate) fn with_tree(&self, cells: impl Into<CellTree>) -> Result<Self> {
        Self::from_tree(cells, self.rule(), self.generation())
    }

    /// Returns the tree of the live cells.
    pub(crate) fn tree(&self) -> &Arc<Tree> {
        &self.live
    }

    /// Returns all of the cells, with their states.
    pub(crate) fn cell_tree(&self) -> CellTree {
        match &self.states {
            Some(states) => CellTree::States(states.clone()),
            None => CellTree::TwoState(self.live.clone()),
        }
    }

    /// Returns roughly how many bytes the cells occupy. Clones of a pattern share that memory.
    pub fn memory_usage(&self) -> u64 {
        self.live.memory_usage() + self.states.as_ref().map_or(0, |states| states.memory_usage())
    }

    /// Returns the rule, which includes the grid.
    pub fn rule(&self) -> Rule {
        self.rule.clone()
    }

    /// Returns the same cells and generation under another rule.
    ///
    /// Giving a History or Super pattern a two-state rule of range 1 keeps only its live cells.
    /// This is the only way to drop the markings, and it also drops any boundary cells (state 6).
    ///
    /// ```
    /// use sparselife::Pattern;
    ///
    /// // In Seeds, every live cell dies, and a domino gives birth to four cells.
    /// let domino: Pattern = "2o!".parse()?;
    /// assert!(domino.advanced(1)?.is_empty());
    /// assert_eq!(domino.with_rule("B2/S".parse()?)?.advanced(1)?.population(), 4);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a cell is outside the new rule's bounded grid, or is in a state that the new rule lacks.
    pub fn with_rule(&self, rule: Rule) -> Result<Self> {
        if self.rule.is_marked() && rule.is_two_state() {
            return Self::from_tree(CellTree::TwoState(self.live.clone()), rule, self.generation());
        }
        if rule.family() == self.rule.family() && !rule.grid().is_bounded() {
            // Both rules have the same states and agree on which are alive, and no grid needs
            // checking, so the trees can be reused. This shortcut matters because the `workbench`
            // module changes the rule of every pattern that it places.
            return Ok(Self { rule, ..self.clone() });
        }
        Self::from_tree(self.cell_tree(), rule, self.generation())
    }

    /// Returns the generation that the cells belong to.
    pub fn generation(&self) -> Count {
        self.generation.clone()
    }

    /// Returns the same cells and rule with another generation number. The cells are not advanced.
    ///
    /// ```
    /// let blinker: sparselife::Pattern = "3o!".parse()?;
    /// let renumbered = blinker.with_generation(1);
    /// assert_eq!(renumbered.generation(), 1);
    /// assert!(renumbered.has_same_cells(&blinker));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn with_generation(&self, generation: impl IntoCount) -> Self {
        Self { generation: generation.into(), ..self.clone() }
    }

    /// Returns whether every cell has the same state in both patterns. Unlike `==`, this ignores
    /// their rules and generations.
    ///
    /// ```
    /// let block: sparselife::Pattern = "2o$2o!".parse()?;
    /// let later = block.advanced(1)?;
    /// assert!(later.has_same_cells(&block));
    /// assert_ne!(later, block);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn has_same_cells(&self, other: &Self) -> bool {
        // The rule decides which states above 1 are alive, so the trees of live cells are compared
        // only if there are no such states.
        self.states == other.states && (self.has_states_above_one() || self.live == other.live)
    }

    /// Returns whether there are no live cells.
    pub fn is_empty(&self) -> bool {
        self.live.is_empty()
    }

    /// Returns the number of live cells. Each call makes a pass over the tree's nodes.
    pub fn population(&self) -> Count {
        self.live.population()
    }

    /// Returns the bounding box of the live cells, or `None` if there are none.
    ///
    /// ```
    /// use sparselife::{Pattern, Rect, Rule};
    ///
    /// let pattern = Pattern::from_cells(Rule::LIFE, [(-1, 5), (2, 7)])?;
    /// assert_eq!(pattern.bounds(), Some(Rect::new(-1, 5, 4, 3)?.into()));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn bounds(&self) -> Option<Bounds> {
        tree::bounds(&*self.live)
    }

    /// Returns whether `cell` is alive.
    pub fn contains(&self, cell: impl Into<Point>) -> bool {
        tree::contains(&*self.live, cell.into())
    }

    /// Returns a lazy iterator over all live cells, in an unspecified order. [`Cells`] has an
    /// example.
    ///
    /// # Errors
    /// If any cell lies outside the range of `i64`.
    pub fn cells(&self) -> Result<Cells> {
        let rect = self.bounds().map(|bounds| bounds.to_rect()).transpose()?;
        Ok(self.cells_in(rect.unwrap_or(Rect::ALL)))
    }

    /// Returns a lazy iterator over the live cells within `rect`, in an unspecified order.
    ///
    /// ```
    /// use sparselife::{Pattern, Rect};
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// let bottom_row = Rect::new(0, 2, 3, 1)?;
    /// assert_eq!(glider.cells_in(bottom_row).count(), 3);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn cells_in(&self, rect: Rect) -> Cells {
        Cells::new(self.live.clone(), rect)
    }

    /// Returns the population, or an error if it exceeds [`Limit::Cells`]. Call this before listing
    /// the cells one by one.
    pub(crate) fn population_within_limit(&self, limits: &Limits) -> Result<u64> {
        let population = self.population().saturating_u64();
        limits.check(Limit::Cells, population).map(|()| population)
    }
}

/// Returns the error for a `state` that `rule` lacks. The message names one cell in that state.
#[cold]
fn no_such_state(cells: &StateTree, state: u8, rule: &Rule) -> Error {
    let unlimited = Allowance::unmetered(&Limits::none());
    let invalid_cells = cells.pick_cells(|cell_state| cell_state == state, &unlimited);
    let cell = invalid_cells.ok().and_then(|tree| Cells::new(tree.into(), Rect::ALL).next());
    let cell = cell.map_or("a cell".to_owned(), |cell| format!("the cell {cell}"));
    let last = rule.states() - 1;
    let cause =
        format!("{cell} has state {state}, but the rule {rule} has only states 0 to {last}");
    Error::new(ErrorKind::OutOfRange, cause)
}

impl Default for Pattern {
    /// Returns an empty Life pattern.
    fn default() -> Self {
        Self::empty(Rule::LIFE)
    }
}

impl From<&Pattern> for Pattern {
    fn from(pattern: &Pattern) -> Self {
        pattern.clone()
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Pattern")
            .field("rule", &self.rule)
            .field("generation", &self.generation)
            .field("population", &self.population())
            .field("bounds", &self.bounds())
            .finish()
    }
}
