//! Computes a pattern's *envelope*: every cell that is alive at any time during a run.

use super::Workbench;
use crate::base::{Meter, Result};
use crate::pattern::{CellTree, Pattern, SetOperation};

impl Workbench {
    /// Returns every cell that is alive in `pattern` or in any of its next `generations`. The
    /// result has all these cells in state 1, and has the pattern's rule and generation.
    ///
    /// A History rule records these cells as it runs, and can take long jumps. So a single run
    /// under such a rule does the work in two cases: if the pattern's rule has two states and no
    /// B0, and if it is a History or Super rule and the pattern has no boundary cells (state 6).
    /// Otherwise, every generation is visited.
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
        // Keeps only the live cells, in state 1. The rule of the result is only a placeholder.
        let live = |pattern: &Pattern| Pattern::under_life(pattern.tree().clone());
        let history_rule = pattern.rule().without_markings().with_history();
        if let Some(history_rule) = history_rule.filter(|_| !pattern.has_boundary()) {
            let start =
                Pattern::from_tree(live(pattern).cell_tree(), history_rule, pattern.generation())?;
            // Under History, a cell that has ever been alive is in some state other than 0.
            // `pick_cells` always leaves out state 0, so the test accepts every state.
            let any_nonzero_state = |_| true;
            let visited =
                bench.advance(&start, generations)?.pick_cells(any_nonzero_state, allowance)?;
            return pattern.with_tree(CellTree::TwoState(visited));
        }
        let mut universe = bench.universe(pattern)?;
        let mut visited = live(pattern);
        for _ in 0..generations {
            universe.advance(1u64)?;
            // `None` asks for all the cells, not just those within a rectangle.
            let now = universe.snapshot(None, &Meter::new(&bench.budget))?;
            visited = visited.combined(&live(&now), SetOperation::Union, allowance)?;
        }
        pattern.with_tree(visited.cell_tree())
    }
}
