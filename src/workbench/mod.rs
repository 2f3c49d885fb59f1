//! Building patterns from parts, finding one within another, and comparing them.
//!
//! All of it works on the trees, so the cost follows the distinct squares and not the cells. It takes
//! patterns under any rule, and keeps their states. [`SetOperation`](crate::SetOperation) says which state a
//! cell gets where two parts differ.
//!
//! ```
//! use sparselife::workbench::{Leeway, Placement, Workbench};
//! use sparselife::{Orientation, Pattern, SetOperation};
//!
//! let (bench, glider) = (Workbench::new(), "bo$2bo$3o!".parse::<Pattern>()?);
//! let oncoming = Placement::new().advanced(1).oriented(Orientation::FlipX).moved(20, 0);
//! let pair = bench.combine([glider.clone(), bench.place(&glider, &oncoming)?], SetOperation::Union)?;
//! assert_eq!(bench.find(&pair, &glider, Leeway::new())?.count(), 1);
//! assert_eq!(bench.find(&pair, &glider, Leeway::new().any_orientation().any_phase())?.count(), 2);
//! # Ok::<(), sparselife::Error>(())
//! ```

mod build;
mod envelope;
mod find;
mod forms;
mod placement;
mod seams;

pub use find::{Match, Matches};
pub use forms::Leeway;
pub use placement::Placement;

use crate::analysis::Analyzer;
use crate::base::{Allowance, Budget, Limits, Meter, Result};
use crate::pattern::Pattern;
use crate::universe::Universe;

/// Builds, searches and compares patterns, within limits and a budget.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Workbench {
    limits: Limits,
    budget: Budget,
}

impl Workbench {
    /// With the default limits and budget.
    pub fn new() -> Self {
        Self::default()
    }

    /// Bounds the patterns that are built.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets the time and memory that each call may use.
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// This workbench for one call, which may hold a few trees beside the one that it is building.
    fn started(&self) -> Self {
        self.clone().budget(self.budget.started().shared_by(2))
    }

    fn allowance(&self) -> Allowance {
        Meter::new(&self.budget).allowance(&self.limits)
    }

    fn analyzer(&self) -> Analyzer {
        Analyzer::new().limits(self.limits.clone()).budget(self.budget.clone())
    }

    fn universe(&self, pattern: &Pattern) -> Result<Universe> {
        Universe::builder().limits(self.limits.clone()).budget(self.budget.clone()).build(pattern)
    }

    fn advance(&self, pattern: &Pattern, generations: u64) -> Result<Pattern> {
        let mut universe = self.universe(pattern)?;
        universe.advance(generations)?;
        universe.snapshot(None, &Meter::new(&self.budget))
    }
}

/// The same cells, free to move anywhere.
fn off_grid(pattern: &Pattern) -> Result<Pattern> {
    pattern.with_rule(pattern.rule().without_grid())
}
