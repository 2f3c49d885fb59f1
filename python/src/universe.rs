//! Exposes universes, which hold a pattern that is advanced and edited in place.
//!
//! `sparselife/_universe.py` wraps this class and documents its operations for users.

use pyo3::prelude::*;
use sparselife::Budget;

use crate::convert::{self, BoundsTuple, Corners, Int, NamedLimits, States, bounds_tuple, rect};
use crate::error::Result;
use crate::gil::{run_interruptible, run_without_gil};
use crate::lock::NonBlockingLock;
use crate::pattern::{Metadata, Pattern};
use crate::rule::Rule;

/// A library universe behind a lock, so that only one call can use it at a time.
#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Universe {
    universe: NonBlockingLock<sparselife::Universe>,
    /// A budget with only the memory cap. Each run adds its own deadline and cancel token to a
    /// copy.
    budget: Budget,
    /// The metadata of the initial pattern, which every snapshot gets.
    metadata: Metadata,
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
        let mut budget = Budget::new();
        if let Some(bytes) = memory {
            budget = budget.memory(bytes);
        }
        let mut builder = sparselife::Universe::builder()
            .engine(engine.parse()?)
            .limits(convert::limits(&limits)?)
            .budget(budget.clone());
        if let Some(threads) = threads {
            builder = builder.threads(threads);
        }
        let universe = run_without_gil(py, || builder.build(&pattern.value))?;
        Ok(Self {
            universe: NonBlockingLock::new("universe", universe),
            budget,
            metadata: pattern.metadata.clone(),
        })
    }

    fn advance(&self, py: Python<'_>, generations: Int, timeout: Option<f64>) -> Result<()> {
        let universe = &mut *self.universe.acquire()?;
        // `run_interruptible` may stop the closure and call it again. The target is computed only
        // once, so that the second call resumes where the first stopped.
        let target = universe.generation() + generations.count()?;
        run_interruptible(py, self.budget.clone(), timeout, |budget| {
            universe.set_budget(budget);
            universe.advance_to(&target)
        })
    }

    fn rule(&self) -> Result<Rule> {
        Ok(Rule(self.universe.acquire()?.rule()))
    }

    fn generation(&self) -> Result<Int> {
        Ok(self.universe.acquire()?.generation().into())
    }

    fn population(&self, py: Python<'_>) -> Result<Int> {
        self.with_lock(py, |universe| Ok(universe.population().into()))
    }

    fn bounds(&self, py: Python<'_>) -> Result<Option<BoundsTuple>> {
        self.with_lock(py, |universe| Ok(universe.bounds().map(bounds_tuple)))
    }

    fn occupied_bounds(&self, py: Python<'_>) -> Result<Option<BoundsTuple>> {
        self.with_lock(py, |universe| Ok(universe.occupied_bounds().map(bounds_tuple)))
    }

    fn state(&self, x: i64, y: i64) -> Result<u8> {
        Ok(self.universe.acquire()?.state((x, y)))
    }

    fn contains(&self, x: i64, y: i64) -> Result<bool> {
        Ok(self.universe.acquire()?.contains((x, y)))
    }

    fn set(&self, py: Python<'_>, x: i64, y: i64, alive: bool) -> Result<()> {
        self.with_lock(py, |universe| universe.set((x, y), alive))
    }

    fn set_states(&self, py: Python<'_>, cells: States) -> Result<()> {
        self.with_lock(py, |universe| universe.set_states(cells))
    }

    /// Combines `pattern` with the cells, by the set operation named `operation`, such as "union".
    fn paste(&self, py: Python<'_>, pattern: &Pattern, operation: &str) -> Result<()> {
        self.with_lock(py, |universe| universe.paste(&pattern.value, operation.parse()?))
    }

    fn to_pattern(&self, py: Python<'_>) -> Result<Pattern> {
        self.with_lock(py, |universe| Ok(self.metadata.attach_to(universe.to_pattern()?)))
    }

    fn to_pattern_in(&self, py: Python<'_>, corners: Corners) -> Result<Pattern> {
        self.with_lock(py, |universe| {
            Ok(self.metadata.attach_to(universe.to_pattern_in(rect(corners))?))
        })
    }
}

impl Universe {
    /// Locks the universe and runs `job` on it without the GIL.
    fn with_lock<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut sparselife::Universe) -> sparselife::Result<T> + Send,
    ) -> Result<T> {
        let universe = &mut *self.universe.acquire()?;
        run_without_gil(py, || job(universe))
    }
}
