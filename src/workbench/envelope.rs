//! Every cell that is ever alive in a run.

use super::Workbench;
use crate::base::{Meter, Result};
use crate::pattern::{CellTree, Pattern, SetOperation};

impl Workbench {
    /// Every cell that is alive in `pattern` or in any of its next `generations`, in state 1. The result has the
    /// pattern's rule and generation.
    ///
    /// Under a two-state rule without B0, and under History or Super with no boundary, it costs one run under
    /// History, which can take long jumps. Otherwise every generation is visited.
    ///
    /// ```
    /// use sparselife::Pattern;
    /// use sparselife::workbench::Workbench;
    ///
    /// let blinker: Pattern = "$3o!".parse()?;
    /// assert_eq!(Workbench::new().envelope(&blinker, 1)?, "bo$3o$bo!".parse()?);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a limit is passed or the budget runs out.
    pub fn envelope(&self, pattern: &Pattern, generations: u64) -> Result<Pattern> {
        let bench = self.started();
        let allowance = &bench.allowance();
        let live = |pattern: &Pattern| Pattern::under_life(pattern.tree().clone());
        let history = pattern.rule().without_markings().with_history();
        if let Some(history) = history.filter(|_| !pattern.has_boundary()) {
            let start =
                Pattern::from_tree(live(pattern).cell_tree(), history, pattern.generation())?;
            let visited = bench.advance(&start, generations)?.picked(|_| true, allowance)?;
            return pattern.with_tree(CellTree::TwoState(visited));
        }
        let (mut universe, mut visited) = (bench.universe(pattern)?, live(pattern));
        for _ in 0..generations {
            universe.advance(1u64)?;
            let now = universe.snapshot(None, &Meter::new(&bench.budget))?;
            visited = visited.combined(&live(&now), SetOperation::Union, allowance)?;
        }
        pattern.with_tree(visited.cell_tree())
    }
}
