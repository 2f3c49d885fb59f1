//! The front door: a pattern in motion, on whichever engine suits it.

mod advance;
mod batch;
mod builder;
#[cfg(test)]
mod choice_tests;
mod cross_check;
mod cycle;
mod edit;
mod policy;
mod stint;
#[cfg(test)]
mod tests;

use std::fmt;

pub use batch::advance_all;
pub use builder::UniverseBuilder;
use cycle::CycleSearch;
use policy::{Choice, Policy};
pub use stint::Stint;

use crate::base::{Bounds, Budget, Count, Limits, Meter, Point, Rect, Result};
use crate::engine::{CellsInPlace, Engine, Stepper, Threads};
use crate::pattern::{Cells, Pattern};
use crate::rule::Rule;

/// A pattern that can be advanced and edited.
///
/// By default it moves the cells between its engines as it measures what they cost. The results
/// never depend on the engine, nor on the number of threads.
///
/// It runs every rule, and a live cell is what it is in a [`Pattern`]: under History and Super a cell in an odd
/// state, and under a rule with B0 one that [differs from the background](Rule::has_live_background).
///
/// ```
/// use sparselife::{Pattern, Universe};
///
/// let mut universe = Universe::new(Pattern::open("patterns/gosper-gun.rle")?);
/// universe.advance(1_000_000_000)?;
/// assert_eq!(universe.population(), 166_666_713);
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// A run that exhausts its [`Budget`] leaves a whole generation, and can go on from it:
///
/// ```
/// use sparselife::{Budget, CancelToken, ErrorKind, Pattern, StopReason, Universe};
///
/// let mut universe = Universe::new(Pattern::open("patterns/acorn.rle")?);
/// let token = CancelToken::new();
/// universe.set_budget(Budget::new().cancel_on(token.clone()));
/// token.cancel();
/// let stop = universe.advance_to(5206).unwrap_err();
/// assert_eq!(stop.kind(), ErrorKind::Stopped(StopReason::Cancelled));
///
/// universe.set_budget(Budget::new());
/// universe.advance_to(5206)?;
/// assert_eq!(universe.population(), 633);
/// # Ok::<(), sparselife::Error>(())
/// ```
pub struct Universe {
    cells: Holder,
    rule: Rule,
    generation: Count,
    /// The engine that holds the cells or, if none does, the one that is to take them.
    engine: Engine,
    /// `None` if the engine was named.
    policy: Option<Policy>,
    /// A change of engine that waits for the next step, since there may be none.
    next_move: Option<Choice>,
    /// The HashLife that `auto` last left for tiles, whose results serve its next trial.
    resting_tree: Option<Box<dyn Stepper>>,
    history: Vec<Stint>,
    /// The number of calls to advance so far.
    calls: u64,
    cycles: CycleSearch,
    budget: Budget,
    limits: Limits,
    threads: Threads,
}

/// Where the cells are.
enum Holder {
    /// In no engine: before the first is loaded, or after a stop on the way to another.
    Pattern(Pattern),
    Engine(Box<dyn Stepper>),
}

impl Universe {
    /// A universe that starts from `pattern`, with [`Engine::Auto`] and the default [`Budget`].
    pub fn new(pattern: impl Into<Pattern>) -> Self {
        Self::builder().build_idle(pattern.into())
    }

    /// A builder, to choose the engine, the threads, the budget or the limits.
    pub fn builder() -> UniverseBuilder {
        UniverseBuilder::default()
    }

    /// Replaces the budget that later calls obey.
    pub fn set_budget(&mut self, budget: Budget) {
        self.budget = budget.beside_table(self.rule.table_bytes());
    }

    /// Counts `bytes` that the caller holds against the memory cap, in place of any counted so far.
    pub(crate) fn count_against_cap(&mut self, bytes: u64) -> Result<()> {
        self.budget.hold(bytes).map_err(|error| error.at_generation(self.generation()))
    }

    /// The rule, with its grid.
    pub fn rule(&self) -> Rule {
        self.rule.clone()
    }

    /// The present generation.
    pub fn generation(&self) -> Count {
        self.generation.clone()
    }

    /// The number of live cells. It is cheap enough to ask after every generation.
    pub fn population(&self) -> Count {
        match &self.cells {
            Holder::Pattern(pattern) => pattern.population(),
            Holder::Engine(engine) if self.rule.is_marked() => engine.odd_population(),
            Holder::Engine(engine) => engine.population(),
        }
    }

    /// The number of cells that are not in state 0, as [`Pattern::occupied_population`] is.
    pub fn occupied_population(&self) -> Count {
        match &self.cells {
            Holder::Pattern(pattern) => pattern.occupied_population(),
            Holder::Engine(engine) => engine.population(),
        }
    }

    /// The smallest rectangle around the live cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<Bounds> {
        match &self.cells {
            Holder::Pattern(pattern) => pattern.bounds(),
            Holder::Engine(engine) if self.rule.is_marked() => engine.odd_bounds(),
            Holder::Engine(engine) => engine.bounds(),
        }
    }

    /// The smallest rectangle around the cells that are not in state 0, as [`Pattern::occupied_bounds`] is.
    pub fn occupied_bounds(&self) -> Option<Bounds> {
        match &self.cells {
            Holder::Pattern(pattern) => pattern.occupied_bounds(),
            Holder::Engine(engine) => engine.bounds(),
        }
    }

    /// Whether `cell` is alive.
    pub fn contains(&self, cell: impl Into<Point>) -> bool {
        self.rule.is_alive(self.state(cell))
    }

    /// The state of `cell`.
    pub fn state(&self, cell: impl Into<Point>) -> u8 {
        match &self.cells {
            Holder::Pattern(pattern) => pattern.state(cell),
            Holder::Engine(engine) => engine.state(cell.into()),
        }
    }

    /// The live cells within `rect`, in no stated order, as they are now.
    ///
    /// # Errors
    /// If memory runs out.
    #[allow(clippy::disallowed_methods, reason = "a spent budget does not stop reading")]
    pub fn cells_in(&self, rect: Rect) -> Result<Cells> {
        Ok(self.to_pattern_in(rect)?.cells_in(rect))
    }

    /// A snapshot, at a cost that follows what the engine stores. A spent budget does not stop it.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn to_pattern(&self) -> Result<Pattern> {
        self.snapshot(None, &Meter::new(&Budget::new()))
    }

    /// A snapshot of only the cells within `rect`. Tiles and the trees do not visit the rest.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn to_pattern_in(&self, rect: Rect) -> Result<Pattern> {
        self.snapshot(Some(rect), &Meter::new(&Budget::new()))
    }

    /// The cells, if an engine holds them that can be read without a copy.
    pub(crate) fn cells_in_place(&self) -> Option<CellsInPlace<'_>> {
        match &self.cells {
            Holder::Pattern(_) => None,
            Holder::Engine(engine) => engine.cells_in_place(),
        }
    }

    pub(crate) fn snapshot(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<Pattern> {
        let cells = self.snapshot_near(within, meter)?;
        let is_cropped = self.rule.is_two_state() && matches!(self.cells, Holder::Engine(_));
        match within {
            Some(rect) if !is_cropped => cells.inside(rect, &meter.snapshot_allowance()),
            _ => Ok(cells),
        }
    }

    /// A snapshot that has the cells `within` a rectangle, and any others that it would cost more to leave out.
    pub(crate) fn snapshot_near(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<Pattern> {
        match &self.cells {
            Holder::Pattern(pattern) => Ok(pattern.clone()),
            Holder::Engine(engine) => {
                Pattern::from_tree(engine.to_tree(within, meter)?, self.rule(), self.generation())
            }
        }
    }

    /// The engine that holds the cells now: never [`Engine::Auto`]. Until that has had to choose,
    /// it is HashLife, whose tree a pattern already is, if HashLife can run the rule.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Which engines have held the cells, from when and why: the last thousand or so.
    pub fn history(&self) -> &[Stint] {
        &self.history
    }

    /// The bytes that the engines have allocated. Off Linux, they include those that a nearly full table
    /// will need to grow.
    pub fn memory_usage(&self) -> u64 {
        match &self.cells {
            Holder::Pattern(_) => self.resting_bytes(),
            Holder::Engine(engine) => engine.memory() + self.resting_bytes(),
        }
    }

    fn resting_bytes(&self) -> u64 {
        self.resting_tree.as_ref().map_or(0, |tree| tree.memory())
    }
}

/// A number of generations that the policy can multiply without reaching infinity.
fn roughly(generations: &Count) -> f64 {
    generations.to_f64_lossy().min(1e200)
}

impl Default for Universe {
    /// No cells, under Life.
    fn default() -> Self {
        Self::new(Pattern::default())
    }
}

impl From<Pattern> for Universe {
    fn from(pattern: Pattern) -> Self {
        Self::new(pattern)
    }
}

impl fmt::Debug for Universe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Universe")
            .field("rule", &self.rule)
            .field("generation", &self.generation)
            .field("engine", &self.engine)
            .finish_non_exhaustive()
    }
}
