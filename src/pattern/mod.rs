//! A pattern as an immutable value.

mod by_state;
mod cells;
mod combine;
mod crop;
mod find;
mod grow;
mod key;
mod memo;
mod seen;
mod shift;
mod soup;
pub(crate) mod states;
mod sweep;
mod transform;
pub(crate) mod tree;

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
/// [`cells`](Self::cells) speak of the *live* cells. Under History and Super those are the cells in odd
/// states, and under any other rule all that are not in state 0. [`state`](Self::state) and
/// [`populations`](Self::populations) see every state, and every operation keeps the states.
///
/// Under a rule with B0, the live cells are those that differ from the background.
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
    live: Arc<Tree>,
    /// `None` exactly when no cell is above state 1, so that equal patterns have equal fields.
    states: Option<Arc<StateTree>>,
    rule: Rule,
    generation: Count,
}

/// The cells that a reader, an engine or an operation has made, before they are given a rule.
#[derive(Clone)]
pub(crate) enum CellTree {
    /// The cells in state 1. All others are in state 0.
    TwoState(Arc<Tree>),
    States(Arc<StateTree>),
}

impl CellTree {
    /// The cells that are not in state 0.
    pub(crate) fn occupied(&self) -> &Tree {
        match self {
            Self::TwoState(tree) => tree,
            Self::States(tree) => tree.shape(),
        }
    }

    /// Moves, turns or cuts the cells by `rearrange`, which is written for two states.
    pub(crate) fn rearranged(
        &self,
        rearrange: impl Fn(&Tree) -> Result<Tree>,
        allowance: &Allowance,
    ) -> Result<Self> {
        match self {
            Self::TwoState(tree) => rearrange(tree).map(Self::from),
            Self::States(tree) => tree.rearranged(rearrange, allowance).map(Self::from),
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
    /// No cells, at generation 0.
    pub fn empty(rule: Rule) -> Self {
        Self { rule, ..Self::under_life(Tree::empty()) }
    }

    /// These live cells under Life on the unbounded plane, which any cells fit, at generation 0.
    pub(crate) fn under_life(tree: impl Into<Arc<Tree>>) -> Self {
        Self { live: tree.into(), states: None, rule: Rule::LIFE, generation: Count::ZERO }
    }

    /// These cells in state 1, in any order and with any repeats, at generation 0.
    ///
    /// # Errors
    /// If a cell is outside the rule's bounded grid.
    pub fn from_cells(
        rule: Rule,
        cells: impl IntoIterator<Item = impl Into<Point>>,
    ) -> Result<Self> {
        let unlimited = Allowance::unmetered(&Limits::none());
        Self::from_tree(
            Tree::from_cells(cells.into_iter().map(Into::into), &unlimited)?,
            rule,
            Count::ZERO,
        )
    }

    /// # Errors
    /// If a cell is outside the rule's bounded grid, or the rule has no such state.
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
                let live = states.picked(|state| rule.is_alive(state), &unlimited)?;
                (live.into(), (highest > 1).then_some(states))
            }
        };
        Ok(Self { live, states, rule, generation })
    }

    /// Other cells, with this rule and generation.
    pub(crate) fn with_tree(&self, cells: impl Into<CellTree>) -> Result<Self> {
        Self::from_tree(cells, self.rule(), self.generation())
    }

    /// The live cells.
    pub(crate) fn tree(&self) -> &Arc<Tree> {
        &self.live
    }

    /// The cells in every state.
    pub(crate) fn cell_tree(&self) -> CellTree {
        match &self.states {
            Some(states) => CellTree::States(states.clone()),
            None => CellTree::TwoState(self.live.clone()),
        }
    }

    /// About how many bytes its cells take. Its clones share them.
    pub fn memory_usage(&self) -> u64 {
        self.live.memory_usage() + self.states.as_ref().map_or(0, |states| states.memory_usage())
    }

    /// The rule, with its grid.
    pub fn rule(&self) -> Rule {
        self.rule.clone()
    }

    /// The same cells and generation under another rule.
    ///
    /// Giving a History or Super pattern a two-state rule of range 1 keeps its live cells. That is the one way
    /// to drop markings, and it drops any boundary with them.
    ///
    /// # Errors
    /// If a cell is outside the new rule's bounded grid, or that rule has no such state.
    pub fn with_rule(&self, rule: Rule) -> Result<Self> {
        if self.rule.is_marked() && rule.is_two_state() {
            return Self::from_tree(CellTree::TwoState(self.live.clone()), rule, self.generation());
        }
        if rule.family() == self.rule.family() && !rule.grid().is_bounded() {
            // The live cells need not be found again, and the workbench comes this way for every part.
            return Ok(Self { rule, ..self.clone() });
        }
        Self::from_tree(self.cell_tree(), rule, self.generation())
    }

    /// The generation that the cells belong to.
    pub fn generation(&self) -> Count {
        self.generation.clone()
    }

    /// The same cells and rule, called another generation.
    pub fn with_generation(&self, generation: impl IntoCount) -> Self {
        Self { generation: generation.into(), ..self.clone() }
    }

    /// Whether every cell has the same state in the two, whatever their rules and generations.
    pub fn has_same_cells(&self, other: &Self) -> bool {
        self.states == other.states && (self.has_states() || self.live == other.live)
    }

    /// Whether there are no live cells.
    pub fn is_empty(&self) -> bool {
        self.live.is_empty()
    }

    /// The number of live cells. Costs one pass over the tree's nodes.
    pub fn population(&self) -> Count {
        self.live.population()
    }

    /// The smallest rectangle around the live cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<Bounds> {
        tree::bounds(&*self.live)
    }

    /// Whether `cell` is alive.
    pub fn contains(&self, cell: impl Into<Point>) -> bool {
        tree::contains(&*self.live, cell.into())
    }

    /// Every live cell, found as it is asked for, in no stated order.
    ///
    /// # Errors
    /// If any cell lies beyond `i64`.
    pub fn cells(&self) -> Result<Cells> {
        let rect = self.bounds().map(|bounds| bounds.to_rect()).transpose()?;
        Ok(self.cells_in(rect.unwrap_or(Rect::ALL)))
    }

    /// The live cells within `rect`, found as they are asked for, in no stated order.
    pub fn cells_in(&self, rect: Rect) -> Cells {
        Cells::new(self.live.clone(), rect)
    }

    /// The population, if it is small enough to be expanded cell by cell.
    pub(crate) fn expandable_population(&self, limits: &Limits) -> Result<u64> {
        let population = self.population().saturating_u64();
        limits.check(Limit::Cells, population).map(|()| population)
    }
}

#[cold]
fn no_such_state(cells: &StateTree, state: u8, rule: &Rule) -> Error {
    let culprits = cells.picked(|it| it == state, &Allowance::unmetered(&Limits::none()));
    let cell = culprits.ok().and_then(|tree| Cells::new(tree.into(), Rect::ALL).next());
    let cell = cell.map_or("a cell".to_owned(), |cell| format!("the cell {cell}"));
    let last = rule.states() - 1;
    let cause =
        format!("{cell} has state {state}, but the rule {rule} has only states 0 to {last}");
    Error::new(ErrorKind::OutOfRange, cause)
}

impl Default for Pattern {
    /// No cells, under Life.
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
