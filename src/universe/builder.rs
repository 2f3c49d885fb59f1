//! [`UniverseBuilder`], which holds the options for creating a [`Universe`].

use super::advance::NO_RUN;
use super::cycle::CycleSearch;
use super::policy::Policy;
use super::{CellStorage, Engine, Universe};
use crate::base::{Budget, ErrorKind, Limits, Meter, Result, StopReason};
use crate::engine::Threads;
use crate::pattern::Pattern;

/// Options for a [`Universe`].
///
/// ```
/// use std::time::Duration;
/// use sparselife::{Budget, Engine, Pattern, Universe};
///
/// let mut universe = Universe::builder()
///     .engine(Engine::Tiles)
///     .threads(1)
///     .budget(Budget::new().memory(64 << 20).timeout(Duration::from_secs(60)))
///     .build(Pattern::open("patterns/r-pentomino.rle")?)?;
/// universe.advance(1103)?;
/// assert_eq!(universe.population(), 116);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct UniverseBuilder {
    pub(super) engine: Engine,
    pub(super) threads: Threads,
    pub(super) budget: Budget,
    limits: Limits,
}

impl UniverseBuilder {
    /// Selects the engine. Unless it is [`Engine::Auto`], the universe never switches to another,
    /// and a pattern that the engine cannot run is an error. [`Engine`] says which rules each
    /// engine runs.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Uses at most this many threads. With 1 or 0, all work is done on the caller's thread.
    ///
    /// By default, large steps use the `rayon` pool that the caller is in, or else the global pool,
    /// and wait their turn if it is busy. In the child of a `fork`, the global pool has no threads,
    /// so a new pool of the same size is used. Without the `threads` feature, only the caller's
    /// thread is ever used.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Threads::at_most(threads), ..self }
    }

    /// Sets the time and memory that each call to [`Universe::advance`] may use.
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Sets the limits that apply when the pattern is expanded into an engine that stores every
    /// cell.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Creates a universe that starts from `pattern`.
    ///
    /// # Errors
    /// If the selected engine does not support the pattern's rule, grid or coordinates, or cannot
    /// hold its cells within the limits and the memory cap.
    pub fn build(&self, pattern: impl Into<Pattern>) -> Result<Universe> {
        let mut universe = self.clone().build_unloaded(pattern.into());
        if self.engine != Engine::Auto {
            // The policy is what chooses engines automatically.
            universe.policy = None;
            universe.engine = self.engine;
            let budget = universe.budget.clone();
            // `load` takes the length of the coming run, and no run has been requested yet.
            let loaded = universe.load(NO_RUN, &mut Meter::new(&budget));
            // A timeout or a cancellation does not fail the build. The first run then loads the
            // cells, or reports the error.
            loaded.or_else(|error| match error.kind() {
                ErrorKind::Stopped(StopReason::Time | StopReason::Cancelled) => Ok(()),
                _ => Err(error),
            })?;
        }
        Ok(universe)
    }

    /// Creates a universe under [`Engine::Auto`], with no engine loaded. The engine is chosen
    /// later, when the length of the run is known.
    pub(super) fn build_unloaded(self, pattern: Pattern) -> Universe {
        let budget = self.budget.with_table_memory(pattern.rule().table_bytes());
        let mut universe = Universe {
            rule: pattern.rule(),
            generation: pattern.generation(),
            cells: CellStorage::Pattern(pattern),
            engine: Engine::HashLife,
            policy: Some(Policy::default()),
            pending_switch: None,
            saved_hashlife: None,
            history: Vec::new(),
            calls: 0,
            cycles: CycleSearch::default(),
            budget,
            limits: self.limits,
            threads: self.threads,
        };
        // `Engine::HashLife` above is a placeholder, because `unloaded_engine` needs a universe.
        universe.engine = universe.unloaded_engine();
        universe
    }
}
