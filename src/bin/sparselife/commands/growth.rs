//! `sparselife growth`.

use clap::Args;
use sparselife::Pattern;
use sparselife::analysis::{self, Analyzer, GrowthSource, Undecided};

use crate::failure::{Failure, Result};
use crate::options::{AnalysisOptions, Question};
use crate::report::{Counting, Report, grouped};

/// Explain a gun, a puffer or a rake: its period, its velocity and what it emits
///
/// The outcome is `linear` only with a proof. Anything else is `undecided`, which is an answer too: the
/// exit status is 0.
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife growth patterns/gosper-gun.rle")]
pub(crate) struct Growth {
    #[command(flatten)]
    analysis: AnalysisOptions,
}

impl Growth {
    pub(crate) fn execute(self) -> Result {
        if self.analysis.counting() == Counting::AllStates {
            return Err(Failure::usage(
                "`--all-states` has no effect on `growth`, which follows only the live cells",
            ));
        }
        self.analysis.answer(&self)
    }
}

impl Question for Growth {
    type Answer = analysis::Growth;

    const KEYS: &[&str] = &["since", "period", "dx", "dy", "speed", "emits", "sources"];

    const IF_GROWN: &str = "its growth may be other than linear; if it only starts late";

    fn ask(&self, analyzer: &Analyzer, pattern: &Pattern) -> sparselife::Result<Self::Answer> {
        analyzer.explain_growth(pattern)
    }

    fn describe<'a>(
        growth: &'a Self::Answer,
        _: Counting,
        report: &mut Report,
    ) -> Option<&'a Undecided> {
        match growth {
            analysis::Growth::Linear { since, sources, .. } => {
                report.fact("outcome", "linear").key("since", since);
                report.line("since", format_args!("generation {}", grouped(since)));
                describe_sources(sources, report)
            }
            analysis::Growth::Bounded => report
                .key("outcome", "undecided")
                .key("bounded", true)
                .line("outcome", "it does not grow: it dies, repeats or settles; see `settle`"),
            analysis::Growth::Undecided(undecided) => return Some(undecided),
            _ => report.fact("outcome", "undecided"),
        };
        None
    }

    fn why_hopeless(_: &Analyzer, _: &Pattern) -> Option<String> {
        None
    }
}

/// Adds each source, and the facts of a lone one at the top too.
pub(super) fn describe_sources<'a>(
    sources: &[GrowthSource],
    report: &'a mut Report,
) -> &'a mut Report {
    match sources {
        [only] => describe_source(only, report),
        several => _ = report.list("sources", several),
    }
    let alone = |source| {
        let mut report = Report::default();
        describe_source(source, &mut report);
        report
    };
    report.nest_all("sources", sources.iter().map(alone))
}

fn describe_source(source: &GrowthSource, report: &mut Report) {
    report
        .motion(source.period(), source.displacement(), source.speed())
        .objects("emits", source.emits());
}
