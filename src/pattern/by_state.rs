//! The methods of [`Pattern`] that read and set the states of cells, rather than just whether they
//! are alive.
//!
//! The [parent module](super) defines *occupied* cells, and the *markings* of History and Super
//! rules. A pattern's `states` field is `None` unless some cell is above state 1.

use std::sync::Arc;

use super::states::StateTree;
use super::tree::{self, Tree};
use super::{Pattern, SetOperation};
use crate::base::{
    Allowance, Bounds, Count, Error, ErrorKind, Limit, Limits, Point, Rect, Result, out_of_memory,
};
use crate::rule::{BOUNDARY, Rule, State};

impl Pattern {
    /// Returns a pattern at generation 0 that has the given cells and states. If a cell is listed
    /// twice, the later state is used.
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
    /// If a cell is outside the rule's grid, or is in a state that the rule lacks.
    pub fn from_states(
        rule: Rule,
        cells: impl IntoIterator<Item = (impl Into<Point>, u8)>,
    ) -> Result<Self> {
        let cells = cells.into_iter().map(|(cell, state)| (cell.into(), state));
        let tree = StateTree::from_cells(cells, &Allowance::unmetered(&Limits::none()))?;
        Self::from_tree(tree, rule, Count::ZERO)
    }

    /// Returns this pattern with the given cells set to the given states, which may include 0. Each
    /// call makes a pass over the whole tree, so set many cells in one call.
    ///
    /// ```
    /// use sparselife::Pattern;
    ///
    /// // Turn a horizontal domino into a vertical one.
    /// let domino: Pattern = "2o!".parse()?;
    /// assert_eq!(domino.with_states([((1, 0), 0), ((0, 1), 1)])?, "o$o!".parse()?);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`from_states`](Self::from_states).
    pub fn with_states(
        &self,
        cells: impl IntoIterator<Item = (impl Into<Point>, u8)>,
    ) -> Result<Self> {
        let cells = Vec::from_iter(cells.into_iter().map(|(cell, state)| (cell.into(), state)));
        self.overwritten(&cells, &Allowance::unmetered(&Limits::none()))
    }

    /// Sets cells like [`Self::with_states`], within an allowance.
    pub(crate) fn overwritten(
        &self,
        cells: &[(Point, State)],
        allowance: &Allowance,
    ) -> Result<Self> {
        let touched = Tree::from_cells(cells.iter().map(|&(cell, _)| cell), allowance)?;
        let new = self.with_tree(StateTree::from_cells(cells.iter().copied(), allowance)?)?;
        self.erased(&touched, allowance)?.combined(&new, SetOperation::Union, allowance)
    }

    /// Returns the state of `cell`. Empty space is in state 0.
    pub fn state(&self, cell: impl Into<Point>) -> u8 {
        match &self.states {
            Some(states) => states.state(cell.into()),
            None => self.contains(cell).into(),
        }
    }

    /// Returns the cells within `rect` that are not in state 0, with their states, in an
    /// unspecified order.
    ///
    /// ```
    /// use sparselife::{Pattern, Point, Rect};
    ///
    /// let pattern = Pattern::from_states("BriansBrain".parse()?, [((0, 0), 2), ((9, 9), 1)])?;
    /// let found: Vec<_> = pattern.states_in(Rect::new(0, 0, 4, 4)?).collect();
    /// assert_eq!(found, [(Point::new(0, 0), 2)]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn states_in(&self, rect: Rect) -> impl Iterator<Item = (Point, u8)> {
        // The two cases have different iterator types, so both are chained. One of them is always
        // empty.
        let plain = self.states.is_none().then(|| self.cells_in(rect).map(|cell| (cell, 1)));
        let with_states = self.states.iter().flat_map(move |states| states.cells_in(rect));
        plain.into_iter().flatten().chain(with_states)
    }

    /// Lists the cells that are not in state 0, with their states, in an unspecified order. Their
    /// coordinates must fit in `i64`. Fails if their number exceeds [`Limit::Cells`].
    pub(crate) fn list_states(&self, allowance: &Allowance) -> Result<Vec<(Point, State)>> {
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

    /// Returns each nonzero state that occurs, in ascending order, with the number of cells in that
    /// state.
    ///
    /// ```
    /// use sparselife::{Count, Pattern};
    ///
    /// let cells = [((0, 0), 1), ((1, 0), 2), ((2, 0), 2)];
    /// let pattern = Pattern::from_states("BriansBrain".parse()?, cells)?;
    /// assert_eq!(pattern.populations(), [(1, Count::from(1u8)), (2, Count::from(2u8))]);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn populations(&self) -> Vec<(u8, Count)> {
        let count = |state| match &self.states {
            Some(states) => states.population_of(state),
            None => self.population(),
        };
        self.states_present().into_iter().map(|state| (state, count(state))).collect()
    }

    /// Returns the number of cells that are not in state 0, which is the population that Golly
    /// shows. It differs from [`population`](Self::population) only under History and Super, where
    /// it includes the markings.
    ///
    /// ```
    /// use sparselife::Pattern;
    ///
    /// // State 2 marks a dead cell that was once alive.
    /// let pattern = Pattern::from_states("LifeHistory".parse()?, [((0, 0), 1), ((5, 0), 2)])?;
    /// assert_eq!(pattern.population(), 1);
    /// assert_eq!(pattern.occupied_population(), 2);
    /// assert_eq!(pattern.occupied_bounds().unwrap().width, 6);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn occupied_population(&self) -> Count {
        self.occupied().population()
    }

    /// Returns the bounding box of the cells that are not in state 0, or `None` if there are none.
    /// It differs from [`bounds`](Self::bounds) only under History and Super, where it includes the
    /// markings.
    pub fn occupied_bounds(&self) -> Option<Bounds> {
        tree::bounds(self.occupied())
    }

    /// Returns the cells whose state satisfies `is_selected`, as a Life pattern on the unbounded
    /// plane with this pattern's generation. Cells in state 0 are never selected.
    /// [`from_states`](Self::from_states) has an example.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn select(&self, is_selected: impl Fn(u8) -> bool) -> Result<Self> {
        let cells = self.pick_cells(is_selected, &Allowance::unmetered(&Limits::none()))?;
        Ok(Self::under_life(cells).with_generation(self.generation()))
    }

    /// Returns the two-state tree of the cells whose state is nonzero and satisfies `is_selected`.
    pub(crate) fn pick_cells(
        &self,
        is_selected: impl Fn(State) -> bool,
        allowance: &Allowance,
    ) -> Result<Arc<Tree>> {
        match &self.states {
            Some(states) => states.pick_cells(is_selected, allowance).map(Arc::new),
            None if is_selected(1) => Ok(self.live.clone()),
            None => Ok(Tree::empty().into()),
        }
    }

    /// Returns whether any cell is above state 1.
    pub(crate) fn has_states_above_one(&self) -> bool {
        self.states.is_some()
    }

    /// Returns the nonzero states that occur, in ascending order.
    pub(super) fn states_present(&self) -> Vec<State> {
        match &self.states {
            Some(states) => states.states_present(),
            None if self.is_empty() => Vec::new(),
            None => vec![1],
        }
    }

    /// Returns the tree of states. A two-state pattern stores none, so one is built for it.
    pub(crate) fn state_tree(&self) -> Result<Arc<StateTree>> {
        match &self.states {
            Some(states) => Ok(states.clone()),
            None => StateTree::uniform(&self.live, 1).map(Arc::new),
        }
    }

    /// Returns the tree of the cells that are not in state 0. It may store the same leaf twice, for
    /// blocks that have the same occupied cells in different states. Equal sets of cells can
    /// therefore give unequal trees, so do not compare it with other trees.
    pub(crate) fn occupied(&self) -> &Tree {
        self.states.as_ref().map_or(&self.live, |states| states.shape())
    }

    /// Returns the highest state that occurs, or 1 if no cell is above state 1.
    pub(crate) fn highest_state(&self) -> State {
        self.states.as_ref().map_or(1, |states| states.highest_state())
    }

    /// Returns whether this is a History or Super pattern with a boundary cell (state 6), which
    /// kills its live neighbors.
    pub(crate) fn has_boundary(&self) -> bool {
        self.rule.is_marked() && self.states_present().contains(&BOUNDARY)
    }

    /// Drops the markings of a History or Super pattern. The result has the live cells under the
    /// underlying two-state rule, where they evolve in the same way. Any other pattern is returned
    /// unchanged.
    ///
    /// # Errors
    /// If the pattern has a boundary cell, because dropping it would change how the cells evolve.
    /// The message says that the pattern "cannot be `action`", so pass a past participle such as
    /// `"identified"`.
    pub(crate) fn without_markings(&self, action: &str) -> Result<Self> {
        let rule = self.rule.without_markings();
        if self.has_boundary() {
            let cause = format!(
                "a pattern with a boundary (state 6), which kills the cells beside it, cannot be {action}; \
                 give it the rule {rule} to drop the boundary with the other markings"
            );
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        self.with_rule(rule)
    }

    /// Returns a cell with `i64` coordinates whose state differs between the two patterns, if there
    /// is one.
    pub(crate) fn differing_cell(
        &self,
        other: &Self,
        allowance: &Allowance,
    ) -> Result<Option<Point>> {
        if !self.has_states_above_one() && !other.has_states_above_one() {
            let differences = self.combined(other, SetOperation::SymmetricDifference, allowance)?;
            return Ok(differences.cells_in(Rect::ALL).next());
        }
        let mark_if_different = |first, second| State::from(first != second);
        let differences =
            self.state_tree()?.zip(&*other.state_tree()?, mark_if_different, allowance)?;
        Ok(differences.cells_in(Rect::ALL).next().map(|(cell, _)| cell))
    }
}
