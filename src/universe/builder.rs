//! A universe's options.

use super::cycle::CycleSearch;
use super::policy::Policy;
use super::{Engine, Holder, Universe};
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
    /// Names the engine, which is then obeyed or refused, never replaced. [`Engine`] says which
    /// rules each runs.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Uses at most this many threads. With 1 or 0, all work is on the caller's.
    ///
    /// By default, large steps use the `rayon` pool that the caller is in, or else the global
    /// one, and wait their turn if it is busy. After `fork` the global pool has lost its threads, so
    /// they use a new one of the same size. Without the `threads` feature there is only ever the
    /// caller's thread.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Threads::at_most(threads), ..self }
    }

    /// Sets what each call to advance may spend.
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Sets the limits on expanding the pattern into an engine that lists its cells.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// A universe that starts from `pattern`.
    ///
    /// # Errors
    /// If the named engine cannot hold the pattern: its rule, its grid, its coordinates or, within the
    /// limits and the memory cap, its cells.
    pub fn build(&self, pattern: impl Into<Pattern>) -> Result<Universe> {
        let mut universe = self.clone().build_idle(pattern.into());
        if self.engine != Engine::Auto {
            (universe.policy, universe.engine) = (None, self.engine);
            let budget = universe.budget.clone();
            let loaded = universe.load(0.0, &mut Meter::new(&budget));
            // Building is not a run. If its time runs out, the first run loads the cells or says so.
            loaded.or_else(|error| match error.kind() {
                ErrorKind::Stopped(StopReason::Time | StopReason::Cancelled) => Ok(()),
                _ => Err(error),
            })?;
        }
        Ok(universe)
    }

    /// An automatic universe, which puts off choosing until it knows how far it is to go.
    pub(super) fn build_idle(self, pattern: Pattern) -> Universe {
        let budget = self.budget.beside_table(pattern.rule().table_bytes());
        let mut universe = Universe {
            rule: pattern.rule(),
            generation: pattern.generation(),
            cells: Holder::Pattern(pattern),
            engine: Engine::HashLife,
            policy: Some(Policy::default()),
            next_move: None,
            resting_tree: None,
            history: Vec::new(),
            calls: 0,
            cycles: CycleSearch::default(),
            budget,
            limits: self.limits,
            threads: self.threads,
        };
        universe.engine = universe.idle_engine();
        universe
    }
}
