//! The options and code that the analysis commands share.
//!
//! `identify`, `settle` and `growth` each implement [`AnalysisCommand`], and
//! [`AnalysisOptions::run`] does the rest of their work. `describe` uses only [`AnalyzerOptions`].
//! An analysis that reaches one of its limits gives up, and its outcome is "undecided".

use std::time::Duration;

use clap::Args;
use sparselife::analysis::{Analyzer, Cutoff, Growth, Undecided};
use sparselife::{Budget, Count, Limits, Pattern};

use super::input::InputOptions;
use super::resources::{BudgetOptions, LimitOptions, ThreadsOption};
use super::values;
use crate::failure::{Result, stop_reason_name};
use crate::progress::ProgressDisplay;
use crate::report::{Counting, Report, ReportOptions, with_commas};

/// The library's analyses never run for more generations than this, whatever `--generations` is.
const MAX_GENERATIONS: u64 = 1 << 60;

/// A pattern whose population has grown by more than this factor probably grows forever.
const SUSPICIOUS_GROWTH_FACTOR: u32 = 100;

/// The time that other analyses may take to explain why the requested one gave up.
const EXPLANATION_TIMEOUT: Duration = Duration::from_secs(2);

const ENDLESS_GROWTH_ADVICE: &str = "it grows for ever; see `growth` or `describe`";

/// A command that runs one analysis on one pattern.
pub(crate) trait AnalysisCommand {
    /// The library's result for this analysis.
    type Answer;

    /// The keys that the JSON report always has. Those that do not apply are `null`.
    const JSON_KEYS: &[&str];

    /// The advice to print if the analysis gives up on a pattern that has grown a great deal. It is
    /// followed by ", try a higher" and the name of an option.
    const ADVICE_IF_GROWN: &str = "the pattern has grown, so it may be a gun or a puffer, which \
        grows for ever: see `growth`; otherwise";

    fn analyze(&self, analyzer: &Analyzer, pattern: &Pattern) -> sparselife::Result<Self::Answer>;

    /// Adds `answer` to `report`. If the analysis gave up, returns the details instead, for the
    /// caller to add.
    fn report_answer<'a>(
        answer: &'a Self::Answer,
        counting: Counting,
        report: &mut Report,
    ) -> Option<&'a Undecided>;

    /// Tries other analyses after this one has given up. Returns an explanation if they show that
    /// raising a limit cannot help.
    fn why_higher_limit_cannot_help(analyzer: &Analyzer, pattern: &Pattern) -> Option<String>;
}

/// The options that configure an [`Analyzer`]: when it gives up, and what resources it may use.
#[derive(Args, Debug)]
pub(crate) struct AnalyzerOptions {
    /// Give up if there is no answer after N generations [default: 1e6]
    #[arg(short, long, value_name = "N", value_parser = values::count::<u64>)]
    generations: Option<u64>,

    /// Give up once the population has grown by N cells [default: 1e6]
    #[arg(long, value_name = "N", value_parser = values::count::<u64>)]
    growth: Option<u64>,

    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl AnalyzerOptions {
    /// Returns the limits and the budget. The budget's timeout starts at this call.
    pub(crate) fn start(&self) -> (Limits, Budget) {
        (self.limits.within(&self.budget.memory), self.budget.start())
    }

    /// Builds an analyzer with these options.
    pub(crate) fn build(&self, limits: Limits, budget: Budget) -> Analyzer {
        let mut analyzer = Analyzer::new().limits(limits).budget(budget);
        if let Some(generations) = self.generations {
            analyzer = analyzer.generations(generations);
        }
        if let Some(cells) = self.growth {
            analyzer = analyzer.growth(cells);
        }
        if let Some(max_threads) = self.threads.max_threads {
            analyzer = analyzer.threads(max_threads);
        }
        analyzer
    }
}

/// The options that every [`AnalysisCommand`] has.
#[derive(Args, Debug)]
pub(crate) struct AnalysisOptions {
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    analyzer: AnalyzerOptions,
    #[command(flatten)]
    report: ReportOptions,
}

impl AnalysisOptions {
    /// Returns which cells the report counts.
    pub(crate) fn counting(&self) -> Counting {
        self.input.counting()
    }

    /// Reads the pattern, runs the analysis of `command` on it, and prints the report. If the
    /// budget stops the analysis, the report is printed before the failure is returned.
    pub(crate) fn run<C: AnalysisCommand>(&self, command: &C) -> Result {
        let (limits, budget) = self.analyzer.start();
        let pattern = self.input.pattern(&limits)?;
        let (budget_with_bar, bar) =
            ProgressDisplay::for_generations(budget.clone(), pattern.generation(), None);
        let analyzer = self.analyzer.build(limits, budget_with_bar);
        let answer = command.analyze(&analyzer, &pattern);
        drop(bar);

        let mut report = Report::default();
        match &answer {
            Ok(answer) => {
                if let Some(undecided) =
                    C::report_answer(answer, self.input.counting(), &mut report)
                {
                    report.field("outcome", "undecided").undecided(undecided);
                    let quick_analyzer = analyzer.budget(budget.timeout(EXPLANATION_TIMEOUT));
                    if !self.report.json {
                        report.text("", advice::<C>(undecided, &pattern, &quick_analyzer));
                    }
                }
                // Under some rules the background (empty space) comes alive. If it ever does, it is
                // alive in generation 1.
                if pattern.rule().has_live_background(1) {
                    report.text(
                        "background",
                        "can be alive, so the counts are of cells that differ from the background",
                    );
                }
            }
            Err(error) => match stop_reason_name(error) {
                Some(reason) => {
                    report.field("outcome", "undecided").field("stopped", reason);
                }
                // Any error other than an early stop is returned without a report.
                None => return Ok(answer.map(drop)?),
            },
        }
        let printed = self.report.print(report.null_unless_set(C::JSON_KEYS));
        answer?;
        printed
    }
}

impl Report {
    /// Adds the limit at which an analysis gave up, and the generations and population that it had
    /// reached.
    pub(crate) fn undecided(&mut self, undecided: &Undecided) -> &mut Self {
        let Undecided { generations, population, .. } = undecided;
        let generations_text = with_commas(generations);
        let population_text = with_commas(population);
        self.json("cutoff", cutoff_option_name(undecided))
            .json("generations", generations)
            .json("last_population", population)
            .text(
                "gave up",
                format!("after {generations_text} generations, with {population_text} cells"),
            )
    }
}

/// Returns the name, without its leading `--`, of the option whose limit made an analysis give up.
pub(crate) fn cutoff_option_name(undecided: &Undecided) -> &'static str {
    match undecided.cutoff {
        // `Endless` means that the pattern was proved to grow forever, and so past any limit.
        Cutoff::Growth | Cutoff::Endless => "growth",
        Cutoff::Period => "period",
        _ => "generations",
    }
}

/// Returns advice on what to try after the analysis of `pattern` gave up. `quick_analyzer` has a
/// short timeout, and is used to try other analyses.
fn advice<C: AnalysisCommand>(
    undecided: &Undecided,
    pattern: &Pattern,
    quick_analyzer: &Analyzer,
) -> String {
    let option = format!("`--{}`", cutoff_option_name(undecided));
    if undecided.cutoff == Cutoff::Period {
        "the pattern does not repeat after that period; omit `--period` to search for any period"
            .into()
    } else if undecided.cutoff == Cutoff::Endless {
        ENDLESS_GROWTH_ADVICE.into()
    } else if undecided.generations >= MAX_GENERATIONS {
        "the analysis cannot go beyond this generation".into()
    } else if undecided.cutoff == Cutoff::Growth
        || undecided.population > pattern.population() * Count::from(SUSPICIOUS_GROWTH_FACTOR)
    {
        format!("{}, try a higher {option}", C::ADVICE_IF_GROWN)
    } else {
        C::why_higher_limit_cannot_help(quick_analyzer, pattern)
            .unwrap_or_else(|| format!("raise {option} to go further"))
    }
}

/// Returns advice to use the `growth` command, if `analyzer` proves that `pattern` grows linearly.
pub(crate) fn advice_if_growth_is_linear(analyzer: &Analyzer, pattern: &Pattern) -> Option<String> {
    matches!(analyzer.explain_growth(pattern), Ok(Growth::Linear { .. }))
        .then(|| ENDLESS_GROWTH_ADVICE.into())
}
