//! A pattern's cells by their states.

use std::sync::Arc;

use super::states::StateTree;
use super::tree::{self, Tree};
use super::{Pattern, SetOperation};
use crate::base::{
    Allowance, Bounds, Count, Error, ErrorKind, Limit, Limits, Point, Rect, Result, out_of_memory,
};
use crate::rule::{BOUNDARY, Rule, State};

impl Pattern {
    /// These cells and states, at generation 0. Of two states for one cell, the later wins.
    ///
    /// ```
    /// use sparselife::Pattern;
    ///
    /// let cells = [((0, 0), 1), ((1, 0), 1), ((0, 1), 2), ((1, 1), 2)];
    /// let ship = Pattern::from_states("BriansBrain".parse()?, cells)?;
    /// assert_eq!(ship.population(), 4);
    /// assert_eq!(ship.select(|state| state == 1)?.population(), 2);
    /// assert_eq!(ship.translate(10, 0)?.state((10, 1)), 2);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a cell is outside the rule's grid, or the rule has no such state.
    pub fn from_states(
        rule: Rule,
        cells: impl IntoIterator<Item = (impl Into<Point>, u8)>,
    ) -> Result<Self> {
        let cells = cells.into_iter().map(|(cell, state)| (cell.into(), state));
        let tree = StateTree::from_cells(cells, &Allowance::unmetered(&Limits::none()))?;
        Self::from_tree(tree, rule, Count::ZERO)
    }

    /// This pattern with some cells set, to state 0 too. It costs a pass over the whole tree, so give
    /// it many at once.
    ///
    /// # Errors
    /// As [`from_states`](Self::from_states).
    pub fn with_states(
        &self,
        cells: impl IntoIterator<Item = (impl Into<Point>, u8)>,
    ) -> Result<Self> {
        let cells = Vec::from_iter(cells.into_iter().map(|(cell, state)| (cell.into(), state)));
        self.overwritten(&cells, &Allowance::unmetered(&Limits::none()))
    }

    pub(crate) fn overwritten(
        &self,
        cells: &[(Point, State)],
        allowance: &Allowance,
    ) -> Result<Self> {
        let touched = Tree::from_cells(cells.iter().map(|&(cell, _)| cell), allowance)?;
        let new = self.with_tree(StateTree::from_cells(cells.iter().copied(), allowance)?)?;
        self.erased(&touched, allowance)?.combined(&new, SetOperation::Union, allowance)
    }

    /// The state of `cell`.
    pub fn state(&self, cell: impl Into<Point>) -> u8 {
        match &self.states {
            Some(states) => states.state(cell.into()),
            None => self.contains(cell).into(),
        }
    }

    /// The cells within `rect` that are not in state 0, with their states, in no stated order.
    pub fn states_in(&self, rect: Rect) -> impl Iterator<Item = (Point, u8)> {
        let plain = self.states.is_none().then(|| self.cells_in(rect).map(|cell| (cell, 1)));
        let with_states = self.states.iter().flat_map(move |states| states.cells_in(rect));
        plain.into_iter().flatten().chain(with_states)
    }

    /// The cells that are not in state 0, with their states, in no stated order. They must lie within `i64`.
    pub(crate) fn listed_states(&self, allowance: &Allowance) -> Result<Vec<(Point, State)>> {
        let population = self.occupied_population().saturating_u64();
        allowance.limits().check(Limit::Cells, population)?;
        allowance.poll(population.saturating_mul(size_of::<(Point, State)>() as u64))?;
        let mut cells = Vec::new();
        let length = usize::try_from(population).map_err(out_of_memory)?;
        cells.try_reserve_exact(length).map_err(out_of_memory)?;
        match &self.states {
            Some(states) => cells.extend(states.cells_in(Rect::ALL)),
            None => self.live.try_for_each_block(&mut |mut block| {
                cells.extend(std::iter::from_fn(|| block.pop()).map(|cell| (cell, 1)));
                Ok::<_, Error>(())
            })?,
        }
        Ok(cells)
    }

    /// Each state but 0 that some cell has, from the lowest, with the number of cells in it.
    pub fn populations(&self) -> Vec<(u8, Count)> {
        let count = |state| match &self.states {
            Some(states) => states.population_of(state),
            None => self.population(),
        };
        self.states_present().into_iter().map(|state| (state, count(state))).collect()
    }

    /// The number of cells that are not in state 0, which is the population that Golly shows. It differs
    /// from [`population`](Self::population) only under History and Super, where it takes in the markings.
    pub fn occupied_population(&self) -> Count {
        self.occupied().population()
    }

    /// The smallest rectangle around the cells that are not in state 0, if there are any. It differs
    /// from [`bounds`](Self::bounds) only under History and Super, where it takes in the markings.
    pub fn occupied_bounds(&self) -> Option<Bounds> {
        tree::bounds(self.occupied())
    }

    /// The cells whose states `pass`, state 0 aside, as a pattern under Life on the unbounded plane.
    /// It has this generation.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn select(&self, pass: impl Fn(u8) -> bool) -> Result<Self> {
        let cells = self.picked(pass, &Allowance::unmetered(&Limits::none()))?;
        Ok(Self::under_life(cells).with_generation(self.generation()))
    }

    /// The tree of the cells whose states `pass`, state 0 aside.
    pub(crate) fn picked(
        &self,
        pass: impl Fn(State) -> bool,
        allowance: &Allowance,
    ) -> Result<Arc<Tree>> {
        match &self.states {
            Some(states) => states.picked(pass, allowance).map(Arc::new),
            None if pass(1) => Ok(self.live.clone()),
            None => Ok(Tree::empty().into()),
        }
    }

    /// Whether any cell is above state 1.
    pub(crate) fn has_states(&self) -> bool {
        self.states.is_some()
    }

    /// The states but 0 that some cell has, from the lowest.
    pub(super) fn states_present(&self) -> Vec<State> {
        match &self.states {
            Some(states) => states.states_present(),
            None if self.is_empty() => Vec::new(),
            None => vec![1],
        }
    }

    /// The tree of states, which is made if every cell is in state 0 or 1.
    pub(crate) fn state_tree(&self) -> Result<Arc<StateTree>> {
        match &self.states {
            Some(states) => Ok(states.clone()),
            None => StateTree::uniform(&self.live, 1).map(Arc::new),
        }
    }

    /// The cells that are not in state 0. The tree is fit only to be walked, since two leaves may be alike.
    pub(crate) fn occupied(&self) -> &Tree {
        self.states.as_ref().map_or(&self.live, |states| states.shape())
    }

    /// The highest state that a cell has, or 1 if none has more.
    pub(crate) fn highest_state(&self) -> State {
        self.states.as_ref().map_or(1, |states| states.highest_state())
    }

    pub(crate) fn has_boundary(&self) -> bool {
        self.rule.is_marked() && self.states_present().contains(&BOUNDARY)
    }

    /// For a History or Super pattern, its live cells under the two-state rule, where they have the same
    /// future. Any other pattern is returned as it is.
    ///
    /// # Errors
    /// If it has a boundary, which would change that future. The message says that it cannot be `done`.
    pub(crate) fn live_part(&self, done: &str) -> Result<Self> {
        let rule = self.rule.without_markings();
        if self.has_boundary() {
            let cause = format!(
                "a pattern with a boundary (state 6), which kills the cells beside it, cannot be {done}; \
                 give it the rule {rule} to drop the boundary with the other markings"
            );
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        self.with_rule(rule)
    }

    /// A cell within `i64` to which the two patterns give different states, if there is one.
    pub(crate) fn differing_cell(
        &self,
        other: &Self,
        allowance: &Allowance,
    ) -> Result<Option<Point>> {
        if !self.has_states() && !other.has_states() {
            let differences = self.combined(other, SetOperation::SymmetricDifference, allowance)?;
            return Ok(differences.cells_in(Rect::ALL).next());
        }
        let differ = |first, second| State::from(first != second);
        let differences = self.state_tree()?.zip(&*other.state_tree()?, differ, allowance)?;
        Ok(differences.cells_in(Rect::ALL).next().map(|(cell, _)| cell))
    }
}
