//! `sparselife growth`: proves that a pattern grows linearly, and reports its sources. A source is
//! a gun, puffer or rake that keeps emitting objects.

use clap::Args;
use sparselife::Pattern;
use sparselife::analysis::{self, Analyzer, GrowthSource, Undecided};

use crate::failure::{Failure, Result};
use crate::options::{AnalysisCommand, AnalysisOptions};
use crate::report::{Counting, Report, with_commas};

/// Analyze a gun, puffer or rake: find its period, its velocity and what it emits
///
/// The outcome is `linear` only if the pattern is proved to grow linearly. Otherwise it is
/// `undecided`, which is not an error: the exit status is 0. If the pattern is proved not to grow,
/// the text says so instead, and the JSON adds `bounded`.
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife growth patterns/gosper-gun.rle")]
pub(crate) struct GrowthCommand {
    #[command(flatten)]
    analysis: AnalysisOptions,
}

impl GrowthCommand {
    pub(crate) fn execute(self) -> Result {
        if self.analysis.counting() == Counting::AllStates {
            return Err(Failure::usage(
                "`--all-states` has no effect on `growth`, which follows only the live cells",
            ));
        }
        self.analysis.run(&self)
    }
}

impl AnalysisCommand for GrowthCommand {
    type Answer = analysis::Growth;

    const JSON_KEYS: &[&str] = &["since", "period", "dx", "dy", "speed", "emits", "sources"];

    // The caller completes this sentence with ", try a higher" and the name of an option.
    const ADVICE_IF_GROWN: &str =
        "the pattern's growth may not be linear; if linear growth may begin later";

    fn analyze(&self, analyzer: &Analyzer, pattern: &Pattern) -> sparselife::Result<Self::Answer> {
        analyzer.explain_growth(pattern)
    }

    fn report_answer<'a>(
        growth: &'a Self::Answer,
        _: Counting,
        report: &mut Report,
    ) -> Option<&'a Undecided> {
        match growth {
            analysis::Growth::Linear { since, sources, .. } => {
                report.field("outcome", "linear").json("since", since);
                report.text("since", format_args!("generation {}", with_commas(since)));
                add_sources(sources, report)
            }
            // The JSON outcome is only ever `linear` or `undecided`, so this proof gets a key of
            // its own.
            analysis::Growth::Bounded => report
                .json("outcome", "undecided")
                .json("bounded", true)
                .text("outcome", "it does not grow: it dies, repeats or settles; see `settle`"),
            analysis::Growth::Undecided(undecided) => return Some(undecided),
            // `Growth` is non-exhaustive, and has no other variant yet.
            _ => report.field("outcome", "undecided"),
        };
        None
    }

    fn why_higher_limit_cannot_help(_: &Analyzer, _: &Pattern) -> Option<String> {
        None
    }
}

/// Adds the `sources` list to `report`. If there is only one source, its fields are also added at
/// the top level.
pub(super) fn add_sources<'a>(sources: &[GrowthSource], report: &'a mut Report) -> &'a mut Report {
    match sources {
        [only] => add_source(only, report),
        several => {
            report.text_lines("sources", several);
        }
    }
    let to_report = |source| {
        let mut report = Report::default();
        add_source(source, &mut report);
        report
    };
    report.json_array("sources", sources.iter().map(to_report))
}

fn add_source(source: &GrowthSource, report: &mut Report) {
    report
        .motion(source.period(), source.displacement(), source.speed())
        .object_counts("emits", source.emits());
}
