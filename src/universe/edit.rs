//! Changing cells, and copying a universe. A tree that holds the cells keeps what it knows through all of it.

use super::cycle::CycleSearch;
use super::{Holder, Universe};
use crate::base::{Allowance, Budget, Error, ErrorKind, Meter, Point, Rect, Result};
use crate::engine::Stepper;
use crate::pattern::{Pattern, SetOperation};
use crate::rule::{Marking, State};

/// The most cells that one call sets in place. Each leaves a tree a path of dead nodes, so for many cells a new
/// tree costs less.
const MOST_IN_PLACE: usize = 1024;

impl Universe {
    /// Makes `cell` alive or dead. A cell that is so already keeps its state, and under History and Super a
    /// marked cell keeps its mark.
    ///
    /// # Errors
    /// If it is outside the rule's bounded grid, or would pass the memory cap.
    pub fn set(&mut self, cell: impl Into<Point>, alive: bool) -> Result<()> {
        let cell = cell.into();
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

    /// Sets the states of some cells: all of them, or none. Up to about a thousand are set where they are, each
    /// as quickly as by [`set`](Self::set). More than that cost about as much as a snapshot.
    ///
    /// # Errors
    /// As [`Pattern::with_states`] and [`restore`](Self::restore), or at the memory cap.
    pub fn set_states(
        &mut self,
        cells: impl IntoIterator<Item = (impl Into<Point>, u8)>,
    ) -> Result<()> {
        let cells = Vec::from_iter(cells.into_iter().map(|(cell, state)| (cell.into(), state)));
        let (grid, states) = (self.rule.grid().rect(), self.rule.states());
        let is_valid =
            |&(cell, state): &(Point, State)| grid.contains(cell) && u16::from(state) < states;
        if cells.len() <= MOST_IN_PLACE && cells.iter().all(is_valid) {
            match self.set_in_place(&cells) {
                // A pattern can hold what an engine cannot, and `auto` may then find another engine.
                Err(error) if !matches!(error.kind(), ErrorKind::Stopped(_)) => {}
                outcome => return outcome,
            }
        }
        self.edit(|pattern, allowance| pattern.overwritten(&cells, allowance))
    }

    /// Has the engine set all of `cells`, or none. They must be within the grid, and in states of the rule.
    fn set_in_place(&mut self, cells: &[(Point, State)]) -> Result<()> {
        self.cycles = CycleSearch::default();
        // An edit may need all the room that there is.
        self.resting_tree = None;
        // An edit is not a run, so a spent deadline does not stop it.
        let budget = self.budget.memory_only();
        let meter = &mut Meter::new(&budget);
        let engine = loop {
            match &mut self.cells {
                Holder::Engine(engine) => break engine,
                Holder::Pattern(_) => self.load(0.0, meter)?,
            }
        };
        if let &[(cell, state)] = cells {
            return engine.set(cell, state, meter);
        }
        let before = Vec::from_iter(cells.iter().map(|&(cell, _)| (cell, engine.state(cell))));
        for (done, &(cell, state)) in cells.iter().enumerate() {
            if let Err(error) = engine.set(cell, state, meter) {
                // The engine held the old states a moment ago, so the cap must not keep them out.
                let uncapped = Budget::new().memory(u64::MAX);
                for &(cell, state) in before[..done].iter().rev() {
                    engine.set(cell, state, &Meter::new(&uncapped))?;
                }
                return Err(error);
            }
        }
        Ok(())
    }

    /// Replaces the cells by what `change` makes of a snapshot.
    fn edit(&mut self, change: impl FnOnce(Pattern, &Allowance) -> Result<Pattern>) -> Result<()> {
        self.resting_tree = None;
        let budget = self.budget.memory_only();
        let meter = Meter::new(&budget);
        self.restore(&change(self.snapshot(None, &meter)?, &meter.allowance(&self.limits))?)
    }

    /// Goes back, or on, to the cells and the generation of `snapshot`. HashLife and StreamLife keep what
    /// they have learned, so running the same stretch again costs next to nothing, unless the store has been
    /// collected since.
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
    /// If the rule or the grid differs, or a named engine cannot hold the cells. Nothing is then changed.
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

    /// Takes the cells and the generation of `snapshot`, which has the universe's rule.
    pub(super) fn replace_cells(&mut self, snapshot: &Pattern) -> Result<()> {
        let budget = self.budget.memory_only();
        let meter = &mut Meter::new(&budget);
        let tree = match &mut self.cells {
            Holder::Engine(engine) => Some(engine),
            Holder::Pattern(_) => None,
        };
        let generation = std::mem::replace(&mut self.generation, snapshot.generation());
        if tree.is_none_or(|tree| tree.replace_cells(snapshot, meter).is_err()) {
            let cells = std::mem::replace(&mut self.cells, Holder::Pattern(snapshot.clone()));
            if self.policy.is_some() {
                self.engine = self.idle_engine();
            } else if let Err(error) = self.load(0.0, meter) {
                (self.cells, self.generation) = (cells, generation);
                return Err(error);
            }
        }
        self.next_move = None;
        Ok(())
    }

    /// Combines the cells with those of `pattern`, where they lie. It costs about as much as a snapshot, so
    /// for a few cells [`set`](Self::set) is quicker.
    ///
    /// # Errors
    /// As [`Pattern::union`] and [`restore`](Self::restore), or at the memory cap. A two-state pattern can
    /// be pasted into a History or Super universe, but markings cannot be pasted into a two-state one.
    pub fn paste(&mut self, pattern: &Pattern, operation: SetOperation) -> Result<()> {
        let rule = self.rule();
        self.edit(|cells, allowance| {
            let pasted = cells.combined(pattern, operation, allowance)?;
            // This fails if the universe's rule lacks a state, where `with_rule` would drop markings.
            Pattern::from_tree(pasted.cell_tree(), rule, pasted.generation())
        })
    }

    /// Puts every cell within `rect` in state 0, markings too.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn clear(&mut self, rect: Rect) -> Result<()> {
        self.edit(|cells, allowance| cells.outside(rect, allowance))
    }

    /// A universe that is like this one, and knows what its present engine has learned. It has the same budget, with a
    /// memory cap of its own.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn try_clone(&self) -> Result<Self> {
        let copy = match &self.cells {
            Holder::Engine(engine) => engine.try_clone().transpose()?,
            Holder::Pattern(_) => None,
        };
        let idle =
            || self.snapshot(None, &Meter::new(&self.budget.memory_only())).map(Holder::Pattern);
        Ok(Self {
            cells: copy.map_or_else(idle, |engine: Box<dyn Stepper>| Ok(Holder::Engine(engine)))?,
            rule: self.rule(),
            generation: self.generation(),
            policy: self.policy.clone(),
            history: self.history.clone(),
            cycles: self.cycles.clone(),
            budget: self.budget.clone(),
            limits: self.limits.clone(),
            threads: self.threads.clone(),
            next_move: None,
            resting_tree: None,
            ..*self
        })
    }
}
