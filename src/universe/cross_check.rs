//! Running a cross-check on one of a universe's engines.

use super::Universe;
use crate::base::Result;
use crate::dense::{CheckReport, CrossCheck};
use crate::pattern::Pattern;

impl CrossCheck {
    /// Runs the check, at a cost for each generation that follows the area near live cells.
    ///
    /// # Errors
    /// If some generation cannot be compared because the region is too small, the engine is the
    /// dense board itself, or either side cannot hold the pattern or runs out of budget.
    pub fn run(&self, pattern: &Pattern) -> Result<CheckReport> {
        self.run_engine(pattern, |pattern, engine, limits, budget| {
            let options = Universe::builder().engine(engine).limits(limits.clone());
            let mut universe = options.budget(budget.clone()).build(pattern)?;
            Ok(Box::new(move |generations, rect, meter| {
                universe.advance(generations)?;
                universe.snapshot(Some(rect), meter)
            }))
        })
    }
}
