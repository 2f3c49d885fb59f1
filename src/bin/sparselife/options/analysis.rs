//! What `identify` and `settle` share.

use clap::Args;
use sparselife::Pattern;
use sparselife::analysis::{Analyzer, Cutoff, Undecided};

use super::{BudgetOptions, Input, LimitOptions, values};
use crate::failure::Result;
use crate::progress::Bar;
use crate::report::{Report, grouped};

#[derive(Args, Debug)]
pub(crate) struct AnalysisOptions {
    #[command(flatten)]
    input: Input,

    /// Give up after N generations [default: 1e6]
    #[arg(short, long, value_name = "N", value_parser = values::count::<u64>)]
    generations: Option<u64>,

    /// Give up once the pattern has gained N cells [default: 1e6]
    #[arg(long, value_name = "N", value_parser = values::count::<u64>)]
    growth: Option<u64>,

    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl AnalysisOptions {
    /// Reads the pattern and puts `question` to it.
    pub(crate) fn ask<T>(
        &self,
        question: impl FnOnce(&Analyzer, &Pattern) -> sparselife::Result<T>,
    ) -> Result<T> {
        let (limits, budget) = (self.limits.get(), self.budget.start());
        let pattern = self.input.pattern(&limits)?;
        let (budget, _bar) = Bar::attach(budget, pattern.generation(), None);
        let analyzer = Analyzer::new().limits(limits).budget(budget);
        let analyzer = self.generations.into_iter().fold(analyzer, Analyzer::generations);
        Ok(question(&self.growth.into_iter().fold(analyzer, Analyzer::growth), &pattern)?)
    }
}

impl Report {
    /// Where an analysis gave up, and how to take it further.
    pub(crate) fn undecided(&mut self, undecided: &Undecided) -> &mut Self {
        let option = if undecided.cutoff == Cutoff::Growth { "growth" } else { "generations" };
        let Undecided { generations, population, .. } = undecided;
        self.fact("outcome", "undecided")
            .key("cutoff", option)
            .key("generations", generations)
            .key("last_population", population)
            .line(
                "gave up",
                format!(
                    "after {} generations, with {} cells",
                    grouped(generations),
                    grouped(population)
                ),
            )
            .line("", format!("raise `--{option}` to go further"))
    }
}
