//! [`Universe`], the main type for running a pattern. It holds the cells in whichever engine suits
//! them.
//!
//! This file has the type and the methods that read it. The rest is in:
//!
//! | File | Job |
//! |---|---|
//! | `builder.rs` | The options for a new universe |
//! | `advance.rs` | The run loop, which loads engines and moves the cells between them |
//! | `policy/` | Decides when [`Engine::Auto`] switches engine |
//! | `stint.rs` | The record of those switches |
//! | `cycle.rs` | Detects and skips cycles, where HashLife cannot jump far |
//! | `edit.rs` | Changes cells, restores snapshots and copies a universe |
//! | `batch.rs` | Advances many patterns in parallel |
//! | `cross_check.rs` | Compares an engine with `DenseBoard`, which stores one byte per cell |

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
/// By default it measures how fast its engines run the pattern, and moves the cells between them.
/// The results never depend on the engine or on the number of threads.
///
/// It runs every rule. "Live cell" means the same as in a [`Pattern`]: under the History and Super
/// rules, whose extra states mark cells, it is a cell in an odd state; and under a rule with B0
/// (birth with no neighbors), a cell that [differs from the background](Rule::has_live_background).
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
/// A run that exhausts its [`Budget`] stops at a complete generation, and can continue from there:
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
    cells: CellStorage,
    rule: Rule,
    generation: Count,
    /// The engine that holds the cells. While none does, this is the engine that the caller named,
    /// or a stand-in for [`engine`](Self::engine) to return.
    engine: Engine,
    /// Chooses the engine under [`Engine::Auto`]. It is `None` if the caller named an engine.
    policy: Option<Policy>,
    /// A switch of engine that is put off until the next step, because there may be no next step.
    pending_switch: Option<Choice>,
    /// The HashLife engine from before the last switch to the tile engine. It is kept so that its
    /// cached results are available if the policy tries HashLife again.
    saved_hashlife: Option<Box<dyn Stepper>>,
    history: Vec<Stint>,
    /// The number of calls to [`advance`](Self::advance) so far, for predicting later calls.
    calls: u64,
    cycles: CycleSearch,
    budget: Budget,
    limits: Limits,
    threads: Threads,
}

/// Where a universe's cells are stored.
enum CellStorage {
    /// No engine is loaded: none has been needed yet, an edit replaced the cells, or a switch of
    /// engine was interrupted.
    Pattern(Pattern),
    Engine(Box<dyn Stepper>),
}

impl Universe {
    /// Creates a universe that starts from `pattern`, with [`Engine::Auto`] and the default
    /// [`Budget`].
    pub fn new(pattern: impl Into<Pattern>) -> Self {
        Self::builder().build_unloaded(pattern.into())
    }

    /// Returns a builder, for choosing the engine, the threads, the budget or the limits.
    pub fn builder() -> UniverseBuilder {
        UniverseBuilder::default()
    }

    /// Replaces the budget that later calls obey.
    pub fn set_budget(&mut self, budget: Budget) {
        self.budget = budget.with_table_memory(self.rule.table_bytes());
    }

    /// Counts `bytes` that the caller holds against the memory cap. This replaces the amount from
    /// any earlier call.
    pub(crate) fn count_against_cap(&mut self, bytes: u64) -> Result<()> {
        self.budget.set_held_memory(bytes).map_err(|error| error.at_generation(self.generation()))
    }

    /// Returns the rule, which includes its grid.
    pub fn rule(&self) -> Rule {
        self.rule.clone()
    }

    /// Returns the current generation.
    pub fn generation(&self) -> Count {
        self.generation.clone()
    }

    /// Returns the number of live cells. It is cheap enough to call after every generation.
    pub fn population(&self) -> Count {
        match &self.cells {
            CellStorage::Pattern(pattern) => pattern.population(),
            // Under History and Super, the live cells are those in odd states.
            CellStorage::Engine(engine) if self.rule.is_marked() => engine.odd_state_population(),
            CellStorage::Engine(engine) => engine.population(),
        }
    }

    /// Returns the number of cells that are not in state 0, like [`Pattern::occupied_population`].
    pub fn occupied_population(&self) -> Count {
        match &self.cells {
            CellStorage::Pattern(pattern) => pattern.occupied_population(),
            CellStorage::Engine(engine) => engine.population(),
        }
    }

    /// Returns the bounding box of the live cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<Bounds> {
        match &self.cells {
            CellStorage::Pattern(pattern) => pattern.bounds(),
            // Under History and Super, the live cells are those in odd states.
            CellStorage::Engine(engine) if self.rule.is_marked() => engine.odd_state_bounds(),
            CellStorage::Engine(engine) => engine.bounds(),
        }
    }

    /// Returns the bounding box of the cells that are not in state 0, like
    /// [`Pattern::occupied_bounds`].
    pub fn occupied_bounds(&self) -> Option<Bounds> {
        match &self.cells {
            CellStorage::Pattern(pattern) => pattern.occupied_bounds(),
            CellStorage::Engine(engine) => engine.bounds(),
        }
    }

    /// Returns whether `cell` is alive.
    pub fn contains(&self, cell: impl Into<Point>) -> bool {
        self.rule.is_alive(self.state(cell))
    }

    /// Returns the state of `cell`.
    pub fn state(&self, cell: impl Into<Point>) -> u8 {
        match &self.cells {
            CellStorage::Pattern(pattern) => pattern.state(cell),
            CellStorage::Engine(engine) => engine.state(cell.into()),
        }
    }

    /// Returns the cells that are currently alive within `rect`, in no particular order.
    ///
    /// # Errors
    /// If memory runs out.
    #[allow(clippy::disallowed_methods, reason = "a spent budget does not stop reading")]
    pub fn cells_in(&self, rect: Rect) -> Result<Cells> {
        Ok(self.to_pattern_in(rect)?.cells_in(rect))
    }

    /// Returns a snapshot of the cells. Its cost is proportional to what the engine stores. It
    /// works even if the budget has run out.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn to_pattern(&self) -> Result<Pattern> {
        self.snapshot(None, &Meter::new(&Budget::new()))
    }

    /// Returns a snapshot of only the cells within `rect`. The tile engine, HashLife and StreamLife
    /// do not visit the other cells.
    ///
    /// ```
    /// use sparselife::{Pattern, Rect, Universe};
    ///
    /// // A block, and a blinker to its right.
    /// let mut universe = Universe::new("2o$2o8b3o!".parse::<Pattern>()?);
    /// universe.advance(1)?;
    /// assert_eq!(universe.to_pattern_in(Rect::new(0, 0, 5, 5)?)?.population(), 4);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If memory runs out.
    pub fn to_pattern_in(&self, rect: Rect) -> Result<Pattern> {
        self.snapshot(Some(rect), &Meter::new(&Budget::new()))
    }

    /// Returns a view of the cells, if they are in an engine that can be read without copying them.
    pub(crate) fn cells_in_place(&self) -> Option<CellsInPlace<'_>> {
        match &self.cells {
            CellStorage::Pattern(_) => None,
            CellStorage::Engine(engine) => engine.cells_in_place(),
        }
    }

    /// Returns a snapshot of all the cells, or of exactly those `within` a rectangle.
    pub(crate) fn snapshot(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<Pattern> {
        let cells = self.snapshot_near(within, meter)?;
        // Two-state engines crop their snapshots themselves.
        let is_cropped = self.rule.is_two_state() && matches!(self.cells, CellStorage::Engine(_));
        match within {
            Some(rect) if !is_cropped => cells.cropped_to(rect, &meter.snapshot_allowance()),
            _ => Ok(cells),
        }
    }

    /// Returns a snapshot that has at least the cells `within` a rectangle. It may have others, if
    /// leaving them out would cost more.
    pub(crate) fn snapshot_near(&self, within: Option<Rect>, meter: &Meter<'_>) -> Result<Pattern> {
        match &self.cells {
            CellStorage::Pattern(pattern) => Ok(pattern.clone()),
            CellStorage::Engine(engine) => {
                Pattern::from_tree(engine.to_tree(within, meter)?, self.rule(), self.generation())
            }
        }
    }

    /// Returns the engine that currently holds the cells, which is never [`Engine::Auto`].
    ///
    /// Before the first automatic choice, this is HashLife if HashLife can run the rule, because a
    /// pattern is already stored as a quadtree.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Returns which engines have held the cells, from which generation and why, oldest first. When
    /// the list reaches about two thousand entries, its older half is dropped.
    pub fn history(&self) -> &[Stint] {
        &self.history
    }

    /// Returns the bytes that the engines have allocated. On systems other than Linux, this
    /// includes the bytes that a nearly full table will need in order to grow.
    pub fn memory_usage(&self) -> u64 {
        match &self.cells {
            CellStorage::Pattern(_) => self.saved_hashlife_bytes(),
            CellStorage::Engine(engine) => engine.memory() + self.saved_hashlife_bytes(),
        }
    }

    fn saved_hashlife_bytes(&self) -> u64 {
        self.saved_hashlife.as_ref().map_or(0, |hashlife| hashlife.memory())
    }
}

/// Converts a number of generations to an `f64`, capped so that the policy can multiply it without
/// reaching infinity.
fn to_finite_f64(generations: &Count) -> f64 {
    const MAX_GENERATIONS: f64 = 1e200;
    generations.to_f64_lossy().min(MAX_GENERATIONS)
}

impl Default for Universe {
    /// Returns an empty universe under Life.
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
