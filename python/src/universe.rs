//! Universes.

use pyo3::prelude::*;
use sparselife::{Budget, UniverseBuilder};

use crate::failure::Result;
use crate::lock::Lock;
use crate::pattern::{Caption, Pattern};
use crate::rule::Rule;
use crate::running::{interruptible, released};
use crate::values::{self, Corners, Extent, Int, NamedLimits, States, extent, rect};

#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Universe {
    universe: Lock<sparselife::Universe>,
    /// The memory cap, to which each run adds its own deadline and token.
    budget: Budget,
    /// That of the pattern that it started from, for its snapshots.
    caption: Caption,
}

#[pymethods]
impl Universe {
    #[new]
    fn new(
        py: Python<'_>,
        pattern: &Pattern,
        engine: &str,
        threads: Option<usize>,
        memory: Option<u64>,
        limits: NamedLimits,
    ) -> Result<Self> {
        let budget = memory.into_iter().fold(Budget::new(), Budget::memory);
        let builder = sparselife::Universe::builder()
            .engine(engine.parse()?)
            .limits(values::limits(&limits)?)
            .budget(budget.clone());
        let builder = threads.into_iter().fold(builder, UniverseBuilder::threads);
        let universe = released(py, || builder.build(&pattern.value))?;
        Ok(Self {
            universe: Lock::new("universe", universe),
            budget,
            caption: pattern.caption.clone(),
        })
    }

    fn advance(&self, py: Python<'_>, generations: Int, timeout: Option<f64>) -> Result<()> {
        let universe = &mut *self.universe.take()?;
        let target = universe.generation() + generations.count()?;
        interruptible(py, self.budget.clone(), timeout, |budget| {
            universe.set_budget(budget);
            universe.advance_to(&target)
        })
    }

    fn rule(&self) -> Result<Rule> {
        Ok(Rule(self.universe.take()?.rule()))
    }

    fn generation(&self) -> Result<Int> {
        Ok(self.universe.take()?.generation().into())
    }

    fn population(&self, py: Python<'_>) -> Result<Int> {
        self.with(py, |universe| Ok(universe.population().into()))
    }

    fn bounds(&self, py: Python<'_>) -> Result<Option<Extent>> {
        self.with(py, |universe| Ok(universe.bounds().map(extent)))
    }

    fn occupied_bounds(&self, py: Python<'_>) -> Result<Option<Extent>> {
        self.with(py, |universe| Ok(universe.occupied_bounds().map(extent)))
    }

    fn state(&self, x: i64, y: i64) -> Result<u8> {
        Ok(self.universe.take()?.state((x, y)))
    }

    fn contains(&self, x: i64, y: i64) -> Result<bool> {
        Ok(self.universe.take()?.contains((x, y)))
    }

    fn set(&self, py: Python<'_>, x: i64, y: i64, alive: bool) -> Result<()> {
        self.with(py, |universe| universe.set((x, y), alive))
    }

    fn set_states(&self, py: Python<'_>, cells: States) -> Result<()> {
        self.with(py, |universe| universe.set_states(cells))
    }

    fn paste(&self, py: Python<'_>, pattern: &Pattern, operation: &str) -> Result<()> {
        self.with(py, |universe| universe.paste(&pattern.value, operation.parse()?))
    }

    fn to_pattern(&self, py: Python<'_>) -> Result<Pattern> {
        self.with(py, |universe| Ok(self.caption.on(universe.to_pattern()?)))
    }

    fn to_pattern_in(&self, py: Python<'_>, corners: Corners) -> Result<Pattern> {
        self.with(py, |universe| Ok(self.caption.on(universe.to_pattern_in(rect(corners))?)))
    }
}

impl Universe {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut sparselife::Universe) -> sparselife::Result<T> + Send,
    ) -> Result<T> {
        let universe = &mut *self.universe.take()?;
        released(py, || job(universe))
    }
}
