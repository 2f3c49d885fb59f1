//! `sparselife identify`: runs a pattern until it repeats, and reports which still life, oscillator
//! or spaceship it is or becomes.

use clap::Args;
use sparselife::Pattern;
use sparselife::analysis::{Analyzer, Identity, Object, Undecided};

use crate::failure::{Failure, Result};
use crate::options::{AnalysisCommand, AnalysisOptions, advice_if_growth_is_linear, values};
use crate::report::{Counting, Report};

/// Identify a still life, oscillator or spaceship: find its name, period, speed and apgcode
#[derive(Args, Debug)]
#[command(mut_arg("all_states", |all_states| all_states.hide(true)))]
#[command(after_help = "\
Example:
  sparselife identify patterns/glider.rle")]
pub(crate) struct IdentifyCommand {
    /// Check only whether the period is N or a divisor of N. This takes a few long jumps, so it
    /// suits very long periods
    #[arg(long, value_name = "N", value_parser = values::positive::<u64>)]
    #[arg(conflicts_with_all = ["generations", "growth"])]
    period: Option<u64>,

    #[command(flatten)]
    analysis: AnalysisOptions,
}

impl IdentifyCommand {
    pub(crate) fn execute(self) -> Result {
        if self.analysis.counting() == Counting::AllStates {
            return Err(Failure::usage(
                "`--all-states` has no effect on `identify`, which identifies only the live cells",
            ));
        }
        self.analysis.run(&self)
    }
}

impl AnalysisCommand for IdentifyCommand {
    type Answer = Identity;

    const JSON_KEYS: &[&str] = &["apgcode", "period", "dx", "dy"];

    fn analyze(&self, analyzer: &Analyzer, pattern: &Pattern) -> sparselife::Result<Identity> {
        match self.period {
            Some(period) => analyzer.confirm_period(pattern, period),
            None => analyzer.identify(pattern),
        }
    }

    fn report_answer<'a>(
        identity: &'a Identity,
        _: Counting,
        report: &mut Report,
    ) -> Option<&'a Undecided> {
        match identity {
            Identity::Periodic(object) => add_object(object, report.json("outcome", "periodic")),
            Identity::Becomes { generations, object, .. } => report
                .json("outcome", "becomes")
                .json("generations", generations)
                .json_object("becomes", add_object(object, &mut Report::default()))
                .text("outcome", identity),
            Identity::Dies { generations, .. } => report
                .json("outcome", "dies")
                .json("generations", generations)
                .text("outcome", identity),
            Identity::Undecided(undecided) => return Some(undecided),
            // `Identity` is non-exhaustive, so this arm is for variants that may be added later.
            _ => report.field("outcome", identity.to_string()),
        };
        None
    }

    fn why_higher_limit_cannot_help(analyzer: &Analyzer, pattern: &Pattern) -> Option<String> {
        // The *ash* is the set of repeating objects that remain once the pattern has settled. There
        // is none if the pattern was not proved to settle.
        let Some(ash) = analyzer.settle(pattern).ok()?.into_ash() else {
            return advice_if_growth_is_linear(analyzer, pattern);
        };
        // A spaceship and a separate object generally drift apart, so the whole never repeats.
        let object_count: u64 = ash.census().map(|(_, count)| count).sum();
        let has_ships = ash.census().any(|(object, _)| object.speed().is_some());
        (object_count > 1 && has_ships)
            .then(|| "it settles into separate objects, some of which move; see `settle`".into())
    }
}

/// Adds the name, kind, apgcode and motion of `object` to `report`.
pub(super) fn add_object<'a>(object: &Object, report: &'a mut Report) -> &'a mut Report {
    // An apgcode is the standard identifier of an object, such as `xq4_153` for the glider. It is
    // empty under Generations rules, Larger than Life rules and rule tables.
    let apgcode = Some(object.apgcode()).filter(|code| !code.is_empty());
    report
        .json("name", object.name())
        .text_lines("name", object.name())
        .field("kind", object.kind().to_string())
        .json("apgcode", apgcode)
        .text_lines("apgcode", apgcode)
        .motion(object.period(), object.displacement(), object.speed())
}
