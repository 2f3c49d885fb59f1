//! What `describe`, `identify`, `settle` and `growth` share.

use std::time::Duration;

use clap::Args;
use sparselife::analysis::{Analyzer, Cutoff, Growth, Undecided};
use sparselife::{Budget, Count, Limits, Pattern};

use super::input::Input;
use super::resources::{BudgetOptions, LimitOptions, ThreadsOption};
use super::values;
use crate::failure::{Result, stop_name};
use crate::progress::Bar;
use crate::report::{Counting, Report, ReportOptions, grouped};

/// No analysis looks further than this.
const LAST_GENERATION: u64 = 1 << 60;

/// A pattern with this many times its first cells may well grow for ever.
const GROWN: u32 = 100;

/// The time that the other analyses get to explain why this one gave up.
const SECOND_OPINION: Duration = Duration::from_secs(2);

const GROWS_FOR_EVER: &str = "it grows for ever; see `growth` or `describe`";

/// One of the analyses.
pub(crate) trait Question {
    type Answer;

    /// The keys that its JSON has, whatever the outcome.
    const KEYS: &[&str];

    /// What to say if it gives up on a pattern that has grown a great deal.
    const IF_GROWN: &str =
        "it has grown, and a gun or a puffer never stops: see `growth`; if it is neither";

    fn ask(&self, analyzer: &Analyzer, pattern: &Pattern) -> sparselife::Result<Self::Answer>;

    /// Adds `answer` to `report`, and returns where the analysis gave up if it did.
    fn describe<'a>(
        answer: &'a Self::Answer,
        counting: Counting,
        report: &mut Report,
    ) -> Option<&'a Undecided>;

    /// Why it gave up, if another analysis shows that no higher limit can help.
    fn why_hopeless(analyzer: &Analyzer, pattern: &Pattern) -> Option<String>;
}

/// How far an analysis may go, and what it may use.
#[derive(Args, Debug)]
pub(crate) struct AnalyzerOptions {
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
    limits: LimitOptions,
}

impl AnalyzerOptions {
    /// The limits, and the budget with its timeout starting now.
    pub(crate) fn start(&self) -> (Limits, Budget) {
        (self.limits.within(&self.budget.memory), self.budget.start())
    }

    pub(crate) fn get(&self, limits: Limits, budget: Budget) -> Analyzer {
        let mut analyzer = Analyzer::new().limits(limits).budget(budget);
        if let Some(generations) = self.generations {
            analyzer = analyzer.generations(generations);
        }
        if let Some(cells) = self.growth {
            analyzer = analyzer.growth(cells);
        }
        if let Some(most) = self.threads.most {
            analyzer = analyzer.threads(most);
        }
        analyzer
    }
}

/// The options of a command that puts one question to one pattern.
#[derive(Args, Debug)]
pub(crate) struct AnalysisOptions {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    analyzer: AnalyzerOptions,
    #[command(flatten)]
    report: ReportOptions,
}

impl AnalysisOptions {
    pub(crate) fn counting(&self) -> Counting {
        self.input.counting()
    }

    /// Reads the pattern, puts the question to it, and prints the answer.
    pub(crate) fn answer<Q: Question>(&self, question: &Q) -> Result {
        let (limits, budget) = self.analyzer.start();
        let pattern = self.input.pattern(&limits)?;
        let (watched, bar) = Bar::attach(budget.clone(), pattern.generation(), None);
        let analyzer = self.analyzer.get(limits, watched);
        let answer = question.ask(&analyzer, &pattern);
        drop(bar);

        let mut report = Report::default();
        match &answer {
            Ok(answer) => {
                if let Some(undecided) = Q::describe(answer, self.input.counting(), &mut report) {
                    report.fact("outcome", "undecided").gave_up(undecided);
                    let brief = analyzer.budget(budget.timeout(SECOND_OPINION));
                    if !self.report.json {
                        report.line("", advice::<Q>(undecided, &pattern, &brief));
                    }
                }
                if pattern.rule().has_live_background(1) {
                    report.line(
                        "background",
                        "cells are counted where they differ from it, as it can be alive",
                    );
                }
            }
            Err(error) => match stop_name(error) {
                Some(reason) => _ = report.fact("outcome", "undecided").fact("stopped", reason),
                None => return Ok(answer.map(drop)?),
            },
        }
        let printed = self.report.print(report.null_unless_set(Q::KEYS));
        answer?;
        printed
    }
}

impl Report {
    /// Where an analysis gave up.
    pub(crate) fn gave_up(&mut self, undecided: &Undecided) -> &mut Self {
        let Undecided { generations, population, .. } = undecided;
        let (time, cells) = (grouped(generations), grouped(population));
        self.key("cutoff", option_of(undecided))
            .key("generations", generations)
            .key("last_population", population)
            .line("gave up", format!("after {time} generations, with {cells} cells"))
    }
}

/// The option that sets the limit at which an analysis gave up.
pub(crate) fn option_of(undecided: &Undecided) -> &'static str {
    match undecided.cutoff {
        Cutoff::Growth | Cutoff::Endless => "growth",
        Cutoff::Period => "period",
        _ => "generations",
    }
}

/// What might get further than `undecided`. `brief` may be asked for a second opinion.
fn advice<Q: Question>(undecided: &Undecided, start: &Pattern, brief: &Analyzer) -> String {
    let raise = format!("`--{}`", option_of(undecided));
    if undecided.cutoff == Cutoff::Period {
        "it is not back then; without `--period`, any period is looked for".into()
    } else if undecided.cutoff == Cutoff::Endless {
        GROWS_FOR_EVER.into()
    } else if undecided.generations >= LAST_GENERATION {
        "no later generation can be looked at".into()
    } else if undecided.cutoff == Cutoff::Growth
        || undecided.population > start.population() * Count::from(GROWN)
    {
        format!("{}, try a higher {raise}", Q::IF_GROWN)
    } else {
        Q::why_hopeless(brief, start).unwrap_or_else(|| format!("raise {raise} to go further"))
    }
}

/// Points to `growth`, if that explains the pattern.
pub(crate) fn grows_for_ever(analyzer: &Analyzer, pattern: &Pattern) -> Option<String> {
    matches!(analyzer.explain_growth(pattern), Ok(Growth::Linear { .. }))
        .then(|| GROWS_FOR_EVER.into())
}
