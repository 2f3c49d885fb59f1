//! `sparselife check`.

use clap::Args;
use serde_json::json;
use sparselife::{Bounds, CheckReport, CrossCheck, Engine, Pattern, Rect};

use crate::failure::{Failure, Result, Status};
use crate::options::values::{self, OneOf};
use crate::options::{BudgetOptions, Input, LimitOptions};
use crate::progress::Bar;
use crate::report::{Report, ReportOptions};

/// Hold an engine to the dense board, cell for cell, on a bounded region
///
/// The engine is run in single steps and in mixed strides. Every generation is compared: the whole
/// plane while the region holds every live cell, and then the cells that nothing outside it can have
/// influenced. A region too small for that is an error. If the two differ, the first generation and
/// cell are named, and the exit status is 4.
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  sparselife check patterns/r-pentomino.rle -g 200
  sparselife check patterns/acorn.rle -g 50 --engine hashlife --region -100,-100,200,200")]
pub(crate) struct Check {
    #[command(flatten)]
    input: Input,

    /// The number of generations to compare
    #[arg(short, long, value_name = "N", default_value = "100", value_parser = values::count::<u64>)]
    generations: u64,

    /// The region [default: the grid, or the bounds grown by 2N]
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::rect, allow_hyphen_values = true)]
    region: Option<Rect>,

    /// The engine to check
    #[arg(long, value_name = "NAME", default_value_t = Engine::Sparse, value_parser = OneOf(checkable_engines()))]
    engine: Engine,

    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

fn checkable_engines() -> Vec<Engine> {
    Engine::ALL.iter().copied().filter(|&engine| engine != Engine::Dense).collect()
}

impl Check {
    pub(crate) fn execute(self) -> Result {
        self.execute_with(CrossCheck::run)
    }

    /// `run` is a parameter so that a test can bring an engine that is wrong.
    pub(crate) fn execute_with(
        self,
        run: impl FnOnce(&CrossCheck, &Pattern) -> sparselife::Result<CheckReport>,
    ) -> Result {
        let (limits, budget, engine) =
            (self.limits.within(&self.budget.memory), self.budget.start(), self.engine);
        let pattern = self.input.pattern(&limits)?;
        self.input.check_nothing_to_count(&pattern)?;
        let last = pattern.generation() + self.generations;
        let (budget, bar) = Bar::attach(budget, pattern.generation(), Some(last));
        let mut check =
            CrossCheck::new(self.generations).engine(engine).limits(limits).budget(budget);
        if let Some(region) = self.region {
            check = check.region(region);
        }
        let found = run(&check, &pattern)?;
        drop(bar);

        let mut report = Report::default();
        report
            .fact("outcome", if found.mismatch.is_none() { "agree" } else { "disagree" })
            .fact("engine", engine.to_string())
            .key("region", Bounds::from(found.region))
            .line("region", found.region)
            .count("generations", found.generations)
            .count("cells", found.cells);
        let Some(mismatch) = found.mismatch else {
            return self.report.print(report.key("mismatch", ()));
        };
        let (x, y) = (mismatch.cell.x.to_string(), mismatch.cell.y.to_string());
        let place = json!({
            "generation": mismatch.generation, "x": x, "y": y, "expected": mismatch.expected,
            "stride": mismatch.stride.to_string(),
        });
        // The disagreement matters more than a failure to print it.
        let _ = self.report.print(report.key("mismatch", place));
        Err(Failure::new(Status::EnginesDisagree, mismatch).of(engine))
    }
}
