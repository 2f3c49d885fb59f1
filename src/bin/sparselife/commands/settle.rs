//! `sparselife settle`: runs a pattern until it stabilizes, and reports its lifespan and its ash,
//! the objects that remain.

use clap::Args;
use sparselife::Pattern;
use sparselife::analysis::{Analyzer, Ash, Identity, Outcome, Undecided};

use crate::failure::Result;
use crate::options::{AnalysisCommand, AnalysisOptions, advice_if_growth_is_linear};
use crate::report::{Counting, Report, with_commas};

/// Run a pattern until it is proved to have settled, and count the objects that remain
///
/// A pattern has settled when it consists only of still lifes, oscillators and spaceships that will
/// never collide. On a finite grid, it has settled when it enters a cycle. If a limit is reached
/// first, the outcome is `undecided`, which is not an error: the exit status is 0.
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife settle patterns/r-pentomino.rle")]
pub(crate) struct SettleCommand {
    #[command(flatten)]
    analysis: AnalysisOptions,
}

impl SettleCommand {
    pub(crate) fn execute(self) -> Result {
        self.analysis.run(&self)
    }
}

impl AnalysisCommand for SettleCommand {
    type Answer = Outcome;

    /// The keys that are `null` in the JSON report, rather than missing, when they do not apply.
    const JSON_KEYS: &[&str] = &["lifespan", "population", "census"];

    fn analyze(&self, analyzer: &Analyzer, pattern: &Pattern) -> sparselife::Result<Outcome> {
        analyzer.settle(pattern)
    }

    fn report_answer<'a>(
        outcome: &'a Outcome,
        counting: Counting,
        report: &mut Report,
    ) -> Option<&'a Undecided> {
        match outcome {
            Outcome::Settled(ash) => add_ash(ash, counting, report),
            Outcome::Undecided(undecided) => return Some(undecided),
            // `Outcome` is non-exhaustive, so this arm is required although no variant reaches it.
            _ => report.field("outcome", "undecided"),
        };
        None
    }

    fn why_higher_limit_cannot_help(analyzer: &Analyzer, pattern: &Pattern) -> Option<String> {
        let (Identity::Periodic(object) | Identity::Becomes { object, .. }) =
            analyzer.identify(pattern).ok()?
        else {
            return advice_if_growth_is_linear(analyzer, pattern);
        };
        let period = with_commas(&object.period().into());
        Some(format!(
            "it repeats with period {period}, which is too long to prove here; see `identify`"
        ))
    }
}

/// Adds the lifespan and final population to `report`, and then a count of each kind of object that
/// remains. The JSON also lists each object with its position (its *sighting*). On a finite grid,
/// the length of the cycle is added instead of the objects.
fn add_ash<'a>(ash: &Ash, counting: Counting, report: &'a mut Report) -> &'a mut Report {
    report
        .field("outcome", "settled")
        .count_field("lifespan", ash.lifespan())
        .count_field("population", counting.population(ash.pattern()));
    match ash.cycle() {
        Some(cycle) => report.count_field("cycle", cycle),
        None => report.object_counts("census", ash.census()).sightings(ash.objects()),
    }
}
