//! What `identify` and `settle` share.

use clap::Args;
use sparselife::Pattern;
use sparselife::analysis::{Analyzer, Cutoff, Undecided};

use super::engine::ThreadsOption;
use super::{BudgetOptions, Input, LimitOptions, values};
use crate::failure::{Result, stop_name};
use crate::progress::Bar;
use crate::report::{Report, ReportOptions, grouped};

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
    threads: ThreadsOption,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl AnalysisOptions {
    /// Reads the pattern, puts `question` to it, and prints what `describe` makes of the answer.
    /// The JSON has all of `keys`, whatever the outcome.
    pub(crate) fn answer<T>(
        &self,
        question: impl FnOnce(&Analyzer, &Pattern) -> sparselife::Result<T>,
        describe: impl FnOnce(&T, &mut Report),
        keys: &[&'static str],
    ) -> Result {
        let (limits, budget) = (self.limits.get(), self.budget.start());
        let pattern = self.input.pattern(&limits)?;
        let (budget, bar) = Bar::attach(budget, pattern.generation(), None);
        let analyzer = Analyzer::new().limits(limits).budget(budget);
        let analyzer = self.generations.into_iter().fold(analyzer, Analyzer::generations);
        let analyzer = self.growth.into_iter().fold(analyzer, Analyzer::growth);
        let answer =
            question(&self.threads.most.into_iter().fold(analyzer, Analyzer::threads), &pattern);
        drop(bar);

        let mut report = Report::default();
        match &answer {
            Ok(answer) => describe(answer, &mut report),
            Err(error) => match stop_name(error) {
                Some(reason) => _ = report.fact("outcome", "undecided").fact("stopped", reason),
                None => return Ok(answer.map(drop)?),
            },
        }
        let printed = self.report.print(report.null_unless_set(keys));
        answer?;
        printed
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
