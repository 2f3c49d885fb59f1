//! `sparselife identify`.

use clap::Args;
use sparselife::Pattern;
use sparselife::analysis::{Analyzer, Identity, Object, Undecided};

use crate::failure::{Failure, Result};
use crate::options::{AnalysisOptions, Question, grows_for_ever, values};
use crate::report::{Counting, Report};

/// Name a still life, oscillator or spaceship: its period, speed and apgcode
#[derive(Args, Debug)]
#[command(mut_arg("all_states", |all_states| all_states.hide(true)))]
#[command(after_help = "\
Example:
  sparselife identify patterns/glider.rle")]
pub(crate) struct Identify {
    #[command(flatten)]
    analysis: AnalysisOptions,

    /// Only confirm this period, or a divisor of it, with long jumps
    #[arg(long, value_name = "N", value_parser = values::positive::<u64>, conflicts_with_all = ["generations", "growth"])]
    period: Option<u64>,
}

impl Identify {
    pub(crate) fn execute(self) -> Result {
        if self.analysis.counting() == Counting::AllStates {
            return Err(Failure::usage(
                "`--all-states` has no effect on `identify`, which names the live cells alone",
            ));
        }
        self.analysis.answer(&self)
    }
}

impl Question for Identify {
    type Answer = Identity;

    const KEYS: &[&str] = &["apgcode", "period", "dx", "dy"];

    fn ask(&self, analyzer: &Analyzer, pattern: &Pattern) -> sparselife::Result<Identity> {
        self.period.map_or_else(
            || analyzer.identify(pattern),
            |period| analyzer.confirm_period(pattern, period),
        )
    }

    fn describe<'a>(
        identity: &'a Identity,
        _: Counting,
        report: &mut Report,
    ) -> Option<&'a Undecided> {
        match identity {
            Identity::Periodic(object) => {
                describe_object(object, report.key("outcome", "periodic"))
            }
            Identity::Becomes { generations, object, .. } => report
                .key("outcome", "becomes")
                .key("generations", generations)
                .nest("becomes", describe_object(object, &mut Report::default()))
                .line("outcome", identity),
            Identity::Dies { generations, .. } => report
                .key("outcome", "dies")
                .key("generations", generations)
                .line("outcome", identity),
            Identity::Undecided(undecided) => return Some(undecided),
            _ => report.fact("outcome", identity.to_string()),
        };
        None
    }

    fn why_hopeless(analyzer: &Analyzer, pattern: &Pattern) -> Option<String> {
        let Some(ash) = analyzer.settle(pattern).ok()?.into_ash() else {
            return grows_for_ever(analyzer, pattern);
        };
        let objects: u64 = ash.census().map(|(_, count)| count).sum();
        let has_ships = ash.census().any(|(object, _)| object.speed().is_some());
        (objects > 1 && has_ships)
            .then(|| "it settles into separate objects, some of which move; see `settle`".into())
    }
}

pub(super) fn describe_object<'a>(object: &Object, report: &'a mut Report) -> &'a mut Report {
    // Generations, Larger than Life and rule tables have no apgcodes.
    let apgcode = Some(object.apgcode()).filter(|code| !code.is_empty());
    report
        .key("name", object.name())
        .list("name", object.name())
        .fact("kind", object.kind().to_string())
        .key("apgcode", apgcode)
        .list("apgcode", apgcode)
        .motion(object.period(), object.displacement(), object.speed())
}
