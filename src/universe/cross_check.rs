//! Connects [`CrossCheck`] to a [`Universe`] that runs the engine under test. The check compares
//! that engine with the *dense board*, a simple reference engine that stores a byte for every cell.

use super::Universe;
use crate::base::Result;
use crate::dense::{CheckReport, CrossCheck};
use crate::pattern::Pattern;

impl CrossCheck {
    /// Runs `pattern` on the engine and on the dense board, and compares the results. The cost of
    /// each generation is proportional to the area near live cells.
    ///
    /// # Errors
    /// If a generation cannot be compared because the [region](Self::region) is too small, if the
    /// engine is the dense board itself, or if either of the two cannot hold the pattern or runs
    /// out of budget.
    pub fn run(&self, pattern: &Pattern) -> Result<CheckReport> {
        self.run_engine(pattern, |pattern, engine, limits, budget| {
            let options = Universe::builder().engine(engine).limits(limits.clone());
            let mut universe = options.budget(budget.clone()).build(pattern)?;
            // The closure advances the engine, and returns its cells within `rect`.
            Ok(Box::new(move |generations, rect, meter| {
                universe.advance(generations)?;
                universe.snapshot(Some(rect), meter)
            }))
        })
    }
}
