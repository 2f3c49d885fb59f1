//! The methods that change a universe's cells, restore a snapshot, or copy a universe. If HashLife
//! or StreamLife holds the cells, it keeps its cached results through all of these.

use super::advance::NO_RUN;
use super::cycle::CycleSearch;
use super::{CellStorage, Universe};
use crate::base::{Allowance, Budget, Error, ErrorKind, Meter, Point, Rect, Result};
use crate::pattern::{Pattern, SetOperation};
use crate::rule::{Marking, State};

/// The most cells that one call sets directly in the engine. In a quadtree, each such edit leaves a
/// path of unused nodes, so for many cells it is cheaper to build a new tree.
const MAX_CELLS_SET_IN_PLACE: usize = 1024;

impl Universe {
    /// Makes `cell` alive or dead. If it is already as requested, it keeps its exact state. The
    /// History and Super rules have extra states that mark cells, such as 3 and 4, and a marked
    /// cell keeps its mark.
    ///
    /// ```
    /// let mut universe = sparselife::Universe::default();
    /// for x in -1..=1 {
    ///     universe.set((x, 0), true)?;
    /// }
    /// universe.advance(1)?; // The blinker turns upright.
    /// assert!(universe.contains((0, 1)) && !universe.contains((1, 0)));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the cell is outside the rule's bounded grid, or the edit would exceed the memory cap.
    pub fn set(&mut self, cell: impl Into<Point>, alive: bool) -> Result<()> {
        let cell = cell.into();
        // `contains` is the cheaper test, so `require_inside` is called only to build the error.
        if !self.rule.grid().rect().contains(cell) {
            self.rule.grid().require_inside(&Rect::from(cell).into())?;
        }
        if self.rule.is_two_state() {
            return self.set_in_place(&[(cell, alive.into())]);
        }
        let state = match self.state(cell) {
            state if self.rule.is_alive(state) == alive => return Ok(()),
            state if self.rule.is_marked() && alive => Marking::overlaid(state, 1),
            state if self.rule.is_marked() => Marking::killed(state),
            _ => alive.into(),
        };
        self.set_states([(cell, state)])
    }

    /// Sets the states of `cells`. On an error, no cell is changed.
    ///
    /// Up to about a thousand cells are set directly in the engine, each as fast as with
    /// [`set`](Self::set). A larger edit costs about as much as a snapshot.
    ///
    /// ```
    /// let mut universe = sparselife::Universe::default();
    /// universe.set_states([((0, 0), 1), ((1, 0), 1)])?;
    /// // Life has no state 2, so neither cell is set.
    /// assert!(universe.set_states([((2, 0), 1), ((3, 0), 2)]).is_err());
    /// assert_eq!(universe.population(), 2);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`Pattern::with_states`] and [`restore`](Self::restore), and if the edit
    /// would exceed the memory cap.
    pub fn set_states(
        &mut self,
        cells: impl IntoIterator<Item = (impl Into<Point>, u8)>,
    ) -> Result<()> {
        let cells = Vec::from_iter(cells.into_iter().map(|(cell, state)| (cell.into(), state)));
        let grid = self.rule.grid().rect();
        let state_count = self.rule.states();
        let is_valid =
            |&(cell, state): &(Point, State)| grid.contains(cell) && u16::from(state) < state_count;
        if cells.len() <= MAX_CELLS_SET_IN_PLACE && cells.iter().all(is_valid) {
            match self.set_in_place(&cells) {
                // A pattern can hold cells that this engine cannot, so fall back to editing a
                // snapshot. `Engine::Auto` may then choose another engine.
                Err(error) if !matches!(error.kind(), ErrorKind::Stopped(_)) => {}
                outcome => return outcome,
            }
        }
        // This also reports the error for an invalid cell or state.
        self.edit(|pattern, allowance| pattern.overwritten(&cells, allowance))
    }

    /// Sets all of `cells` directly in the engine, or none of them on an error. The cells must be
    /// within the grid, and the rule must have their states.
    fn set_in_place(&mut self, cells: &[(Point, State)]) -> Result<()> {
        // The edit invalidates whatever the search for a repeating cycle has seen so far.
        self.cycles = CycleSearch::default();
        // Free the spare HashLife engine, since an edit may need all the available memory.
        self.saved_hashlife = None;
        // Timeouts and cancellation apply only to runs, not to edits.
        let budget = self.budget.memory_only();
        let meter = &mut Meter::new(&budget);
        // The loop runs at most twice, because `load` puts the cells in an engine. `NO_RUN` tells
        // it that there is no coming run for that engine to suit.
        let engine = loop {
            match &mut self.cells {
                CellStorage::Engine(engine) => break engine,
                CellStorage::Pattern(_) => self.load(NO_RUN, meter)?,
            }
        };
        // A single cell needs no undoing.
        if let &[(cell, state)] = cells {
            return engine.set(cell, state, meter);
        }
        let before = Vec::from_iter(cells.iter().map(|&(cell, _)| (cell, engine.state(cell))));
        for (done, &(cell, state)) in cells.iter().enumerate() {
            if let Err(error) = engine.set(cell, state, meter) {
                // Undo the cells set so far. The engine held the old states a moment ago, so the
                // memory cap must not prevent this.
                let uncapped = Budget::new().memory(u64::MAX);
                for &(cell, state) in before[..done].iter().rev() {
                    engine.set(cell, state, &Meter::new(&uncapped))?;
                }
                return Err(error);
            }
        }
        Ok(())
    }

    /// Takes a snapshot, passes it to `change`, and replaces the cells with the result.
    fn edit(&mut self, change: impl FnOnce(Pattern, &Allowance) -> Result<Pattern>) -> Result<()> {
        self.saved_hashlife = None;
        let budget = self.budget.memory_only();
        let meter = Meter::new(&budget);
        let edited = change(self.snapshot(None, &meter)?, &meter.allowance(&self.limits))?;
        self.restore(&edited)
    }

    /// Sets the cells and the generation to those of `snapshot`, which may be earlier or later.
    ///
    /// HashLife and StreamLife keep their cached results, so running the same generations again
    /// costs almost nothing, unless garbage collection has dropped those results.
    ///
    /// ```
    /// use sparselife::{Pattern, Rect, SetOperation, Universe};
    ///
    /// let mut universe = Universe::new(Pattern::open("patterns/gosper-gun.rle")?);
    /// let start = universe.to_pattern()?;
    /// universe.advance(1_000_000)?;
    /// universe.clear(Rect::new(0, 0, 36, 9)?)?;
    /// universe.paste(&"2o$2o!".parse()?, SetOperation::Union)?;
    /// universe.restore(&start)?;
    /// assert_eq!(universe.to_pattern()?, start);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rule or the grid differs, or an engine that the caller chose cannot hold the cells.
    /// Nothing is then changed.
    pub fn restore(&mut self, snapshot: &Pattern) -> Result<()> {
        if snapshot.rule() != self.rule {
            let cause = format!(
                "a universe under {} cannot take a snapshot under {}",
                self.rule,
                snapshot.rule()
            );
            return Err(Error::new(ErrorKind::Invalid, cause));
        }
        self.replace_cells(snapshot)?;
        self.cycles = CycleSearch::default();
        Ok(())
    }

    /// Sets the cells and the generation to those of `snapshot`, which must have the universe's
    /// rule. Unlike [`restore`](Self::restore), this keeps the state of the cycle search.
    pub(super) fn replace_cells(&mut self, snapshot: &Pattern) -> Result<()> {
        let budget = self.budget.memory_only();
        let meter = &mut Meter::new(&budget);
        let engine = match &mut self.cells {
            CellStorage::Engine(engine) => Some(engine),
            CellStorage::Pattern(_) => None,
        };
        let old_generation = std::mem::replace(&mut self.generation, snapshot.generation());
        // An engine that cannot take the new cells directly is dropped. Under `Engine::Auto`, which
        // is when there is a `policy`, the next run loads another. An engine that the caller chose
        // is reloaded at once, so that a failure can be undone.
        if engine.is_none_or(|engine| engine.replace_cells(snapshot, meter).is_err()) {
            let old_cells =
                std::mem::replace(&mut self.cells, CellStorage::Pattern(snapshot.clone()));
            if self.policy.is_some() {
                self.engine = self.unloaded_engine();
            } else if let Err(error) = self.load(NO_RUN, meter) {
                self.cells = old_cells;
                self.generation = old_generation;
                return Err(error);
            }
        }
        self.pending_switch = None;
        Ok(())
    }

    /// Combines the cells with those of `pattern`, at the pattern's own coordinates. This costs
    /// about as much as a snapshot, so [`set`](Self::set) is faster for a few cells.
    ///
    /// ```
    /// use sparselife::{Pattern, SetOperation, Universe};
    ///
    /// let block: Pattern = "2o$2o!".parse()?;
    /// let mut universe = Universe::new(&block);
    /// universe.paste(&block.translate(10, 0)?, SetOperation::Union)?;
    /// assert_eq!(universe.population(), 8);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// The same as for [`Pattern::union`] and [`restore`](Self::restore), and if the edit would
    /// exceed the memory cap. A two-state pattern can be pasted into a History or Super universe,
    /// but markings cannot be pasted into a two-state universe.
    pub fn paste(&mut self, pattern: &Pattern, operation: SetOperation) -> Result<()> {
        let rule = self.rule();
        self.edit(|cells, allowance| {
            let pasted = cells.combined(pattern, operation, allowance)?;
            // This fails if the universe's rule lacks one of the states, whereas `with_rule` would
            // silently drop markings.
            Pattern::from_tree(pasted.cell_tree(), rule, pasted.generation())
        })
    }

    /// Sets every cell within `rect` to state 0, which also removes markings.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn clear(&mut self, rect: Rect) -> Result<()> {
        self.edit(|cells, allowance| cells.without_rect(rect, allowance))
    }

    /// Returns an independent copy of this universe, including the cached results of its current
    /// engine. The copy has the same budget, but its memory is counted separately against the cap.
    ///
    /// ```
    /// use sparselife::{Pattern, Universe};
    ///
    /// let original = Universe::new("2o!".parse::<Pattern>()?);
    /// let mut copy = original.try_clone()?;
    /// copy.advance(1)?; // The domino dies, but only in the copy.
    /// assert_eq!(copy.population(), 0);
    /// assert_eq!(original.population(), 2);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If memory runs out.
    pub fn try_clone(&self) -> Result<Self> {
        let engine = match &self.cells {
            CellStorage::Engine(engine) => engine.try_clone().transpose()?,
            CellStorage::Pattern(_) => None,
        };
        // An engine that has no cache to copy is replaced by a snapshot of its cells.
        let cells = match engine {
            Some(engine) => CellStorage::Engine(engine),
            None => {
                CellStorage::Pattern(self.snapshot(None, &Meter::new(&self.budget.memory_only()))?)
            }
        };
        Ok(Self {
            cells,
            rule: self.rule(),
            generation: self.generation(),
            policy: self.policy.clone(),
            history: self.history.clone(),
            cycles: self.cycles.clone(),
            budget: self.budget.clone(),
            limits: self.limits.clone(),
            threads: self.threads.clone(),
            pending_switch: None,
            saved_hashlife: None,
            ..*self
        })
    }
}
