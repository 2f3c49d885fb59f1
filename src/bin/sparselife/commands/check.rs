//! `sparselife check`: runs an engine beside the dense board, a simple array of cells that serves
//! as the reference, and reports the first cell on which they differ.

use clap::Args;
use serde_json::{Value, json};
use sparselife::{Bounds, CheckReport, CrossCheck, Engine, Pattern, Rect};

use crate::failure::{Failure, Result, Status};
use crate::options::values::{self, OneOf};
use crate::options::{BudgetOptions, InputOptions, LimitOptions};
use crate::progress::ProgressDisplay;
use crate::report::{Report, ReportOptions};

/// Compare an engine with the simple dense engine, cell by cell, on a bounded region
///
/// The engine is run twice: one generation at a time, and in larger strides of mixed sizes. Every
/// generation is compared. While all live cells are inside the region, the whole plane is compared.
/// After that, only the cells that nothing outside the region can have affected are compared, and
/// it is an error if the region is too small to leave any. If the engines differ, the first wrong
/// generation and cell are reported, and the exit status is 4.
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  sparselife check patterns/r-pentomino.rle -g 200
  sparselife check patterns/acorn.rle -g 50 --engine hashlife --region -100,-100,200,200")]
pub(crate) struct CheckCommand {
    #[command(flatten)]
    input: InputOptions,

    /// Compare N generations
    #[arg(short, long, value_name = "N", default_value = "100", value_parser = values::count::<u64>)]
    generations: u64,

    /// Run the dense engine on this rectangle [default: the pattern's bounded grid, or its bounding
    /// box grown by 2N cells for N generations]
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::rect, allow_hyphen_values = true)]
    region: Option<Rect>,

    /// Check this engine
    #[arg(long, value_name = "NAME", default_value_t = Engine::Sparse, value_parser = OneOf(checkable_engines()))]
    engine: Engine,

    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

/// Returns every engine except the dense one, which is the reference.
fn checkable_engines() -> Vec<Engine> {
    Engine::ALL.iter().copied().filter(|&engine| engine != Engine::Dense).collect()
}

impl CheckCommand {
    pub(crate) fn execute(self) -> Result {
        self.execute_with(CrossCheck::run)
    }

    /// Executes the command, calling `run` to do the comparison. A test passes a `run` that uses a
    /// faulty engine.
    pub(crate) fn execute_with(
        self,
        run: impl FnOnce(&CrossCheck, &Pattern) -> sparselife::Result<CheckReport>,
    ) -> Result {
        let limits = self.limits.within(&self.budget.memory);
        let budget = self.budget.start();
        let engine = self.engine;
        let pattern = self.input.pattern(&limits)?;
        self.input.reject_unused_all_states(&pattern)?;
        let last_generation = pattern.generation() + self.generations;
        let (budget, bar) =
            ProgressDisplay::for_generations(budget, pattern.generation(), Some(last_generation));
        let mut check =
            CrossCheck::new(self.generations).engine(engine).limits(limits).budget(budget);
        if let Some(region) = self.region {
            check = check.region(region);
        }
        let found = run(&check, &pattern)?;
        drop(bar);

        let mut report = Report::default();
        report
            .field("outcome", if found.mismatch.is_none() { "agree" } else { "disagree" })
            .field("engine", engine.to_string())
            .json("region", Bounds::from(found.region))
            .text("region", found.region)
            .count_field("generations", found.generations)
            .count_field("cells", found.cells);
        let Some(mismatch) = found.mismatch else {
            return self.report.print(report.json("mismatch", Value::Null));
        };
        // Every number in the JSON is a string, since it may be too large for a float.
        let (x, y) = (mismatch.cell.x.to_string(), mismatch.cell.y.to_string());
        let details = json!({
            "generation": mismatch.generation, "x": x, "y": y, "expected": mismatch.expected,
            "stride": mismatch.stride.to_string(),
        });
        // The disagreement matters more than a failure to print it.
        let _ = self.report.print(report.json("mismatch", details));
        Err(Failure::new(Status::EnginesDisagree, mismatch).prefixed_with(engine))
    }
}
