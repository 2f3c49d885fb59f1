//! Builds patterns from parts, finds one pattern within another, and compares patterns.
//!
//! These operations work on quadtrees, so their cost depends on the number of distinct nodes and
//! not on the number of cells. They accept patterns under any rule, and keep the cells' states.
//! [`SetOperation`](crate::SetOperation) says which state a cell gets where two parts differ.
//!
//! ```
//! use sparselife::workbench::{Leeway, Placement, Workbench};
//! use sparselife::{Orientation, Pattern, SetOperation};
//!
//! let bench = Workbench::new();
//! let glider: Pattern = "bo$2bo$3o!".parse()?;
//! let oncoming = Placement::new().advanced(1).oriented(Orientation::FlipX).moved(20, 0);
//! let pair = bench.combine([glider.clone(), bench.place(&glider, &oncoming)?], SetOperation::Union)?;
//! assert_eq!(bench.find(&pair, &glider, Leeway::new())?.count(), 1);
//! assert_eq!(bench.find(&pair, &glider, Leeway::new().any_orientation().any_phase())?.count(), 2);
//! # Ok::<(), sparselife::Error>(())
//! ```

mod build;
mod envelope;
mod find;
mod joins;
mod placement;
mod variants;

pub use find::{Match, Matches};
pub use placement::Placement;
pub use variants::Leeway;

use crate::analysis::Analyzer;
use crate::base::{Allowance, Budget, Limits, Meter, Result};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// Builds, searches and compares patterns, within limits and a budget.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::workbench::{Leeway, Workbench};
///
/// let bench = Workbench::new();
/// let block: Pattern = "2o$2o!".parse()?;
/// let field = bench.tile(&block, (10u64, 10u64), (4, 4))?;
/// assert_eq!(bench.find(&field, &block, Leeway::new())?.count(), 100);
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Workbench {
    limits: Limits,
    budget: Budget,
}

impl Workbench {
    /// Creates a workbench with the default limits and budget.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the size limits for the patterns that are built.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets the time and memory that each call may use.
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Returns the workbench for one call. This starts the budget's clock and halves its memory,
    /// because a call may hold a few trees besides the one that it is building.
    fn started(&self) -> Self {
        self.clone().budget(self.budget.started().shared_by(2))
    }

    /// Returns the limits that apply to building one tree.
    fn allowance(&self) -> Allowance {
        Meter::new(&self.budget).allowance(&self.limits)
    }

    fn analyzer(&self) -> Analyzer {
        Analyzer::new().limits(self.limits.clone()).budget(self.budget.clone())
    }

    fn universe(&self, pattern: &Pattern) -> Result<Universe> {
        Universe::builder().limits(self.limits.clone()).budget(self.budget.clone()).build(pattern)
    }

    /// Returns `pattern` advanced by `generations`.
    fn advance(&self, pattern: &Pattern, generations: u64) -> Result<Pattern> {
        let mut universe = self.universe(pattern)?;
        universe.advance(generations)?;
        // `None` takes all the cells, rather than those within a rectangle.
        universe.snapshot(None, &Meter::new(&self.budget))
    }
}

/// Fails if the time is up or the call has been cancelled.
fn check_budget(allowance: &Allowance) -> Result<()> {
    let bytes_needed = 0;
    allowance.poll(bytes_needed)
}

/// Returns the same cells on the unbounded plane, where they can be moved anywhere.
fn on_plane(pattern: &Pattern) -> Result<Pattern> {
    pattern.with_rule(pattern.rule().without_grid())
}
