//! `sparselife settle`.

use clap::Args;
use sparselife::Pattern;
use sparselife::analysis::{Analyzer, Ash, Identity, Outcome, Undecided};

use crate::failure::Result;
use crate::options::{AnalysisOptions, Question, grows_for_ever};
use crate::report::{Counting, Report, grouped};

/// Run a pattern until it is proved to have settled, and count what is left
///
/// A pattern has settled when only still lifes, oscillators and ships that never meet remain or, on a
/// finite grid, when it is in a cycle. One
/// that has not by the limits is `undecided`, which is an answer too: the exit status is 0.
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife settle patterns/r-pentomino.rle")]
pub(crate) struct Settle {
    #[command(flatten)]
    analysis: AnalysisOptions,
}

impl Settle {
    pub(crate) fn execute(self) -> Result {
        self.analysis.answer(&self)
    }
}

impl Question for Settle {
    type Answer = Outcome;

    const KEYS: &[&str] = &["lifespan", "population", "census"];

    fn ask(&self, analyzer: &Analyzer, pattern: &Pattern) -> sparselife::Result<Outcome> {
        analyzer.settle(pattern)
    }

    fn describe<'a>(
        outcome: &'a Outcome,
        counting: Counting,
        report: &mut Report,
    ) -> Option<&'a Undecided> {
        match outcome {
            Outcome::Settled(ash) => describe_ash(ash, counting, report),
            Outcome::Undecided(undecided) => return Some(undecided),
            _ => report.fact("outcome", "undecided"),
        };
        None
    }

    fn why_hopeless(analyzer: &Analyzer, pattern: &Pattern) -> Option<String> {
        let (Identity::Periodic(object) | Identity::Becomes { object, .. }) =
            analyzer.identify(pattern).ok()?
        else {
            return grows_for_ever(analyzer, pattern);
        };
        let period = grouped(&object.period().into());
        Some(format!(
            "it repeats with period {period}, which is too long to prove here; see `identify`"
        ))
    }
}

fn describe_ash<'a>(ash: &Ash, counting: Counting, report: &'a mut Report) -> &'a mut Report {
    report
        .fact("outcome", "settled")
        .count("lifespan", ash.lifespan())
        .count("population", counting.population(ash.pattern()));
    match ash.cycle() {
        Some(cycle) => report.count("cycle", cycle),
        None => report.objects("census", ash.census()).sightings(ash.objects()),
    }
}
