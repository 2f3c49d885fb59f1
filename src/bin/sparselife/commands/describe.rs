//! `sparselife describe`.

use clap::{Args, ValueHint};
use sparselife::analysis::{Description, Statistics};
use sparselife::{Budget, Count, ErrorKind, Limits, Pattern, StopReason};

use super::growth::describe_sources;
use super::identify::describe_object;
use crate::console;
use crate::failure::{Failure, Result, stop_name};
use crate::options::{AnalyzerOptions, CollectionOptions, InputFile, Listed, option_of};
use crate::progress::Bar;
use crate::report::{Report, ReportOptions, grouped};

/// Say what each pattern is, with its period, heat, symmetry and other facts
///
/// It prints a line for each pattern of each input: a still life, an oscillator, a spaceship, a gun, a puffer,
/// something that settles, or `undecided`, which is an answer too. A pattern that cannot be read does not stop
/// the rest, but makes the exit status 1.
#[derive(Args, Debug)]
#[command(mut_arg("generations", |generations| generations.help(
    "Give up on a pattern after N generations [default: 1e5, or fewer for a large pattern]"
)))]
#[command(mut_arg("json", |json| json.help("Print a JSON object for each pattern, one to a line")))]
#[command(after_help = "\
Examples:
  sparselife describe gosper-gun r-pentomino xq4_6frc
  sparselife describe patterns/lwss.rle patterns/diehard.rle --json")]
pub(crate) struct Describe {
    /// Files of one pattern or many, zips, apgcodes, names such as beehive, or - for standard input
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::FilePath)]
    inputs: Vec<InputFile>,

    #[command(flatten)]
    collection: CollectionOptions,
    #[command(flatten)]
    analyzer: AnalyzerOptions,
    #[command(flatten)]
    report: ReportOptions,
}

impl Describe {
    pub(crate) fn execute(self) -> Result {
        let (limits, budget) = self.analyzer.start();
        let (mut patterns, mut failed, mut stopped) = (0u64, 0u64, None);
        'inputs: for input in &self.inputs {
            for listed in self.collection.patterns(input, &limits)? {
                patterns += 1;
                let mut report = heading(&listed);
                let pattern = match &listed.document {
                    Ok(document) => document.pattern(),
                    Err(failure) => {
                        failed += 1;
                        self.print_failure(report, failure)?;
                        continue;
                    }
                };
                report
                    .key("rule", pattern.rule().to_string())
                    .key("population", pattern.population());
                match self.ask(pattern, &limits, &budget) {
                    Ok(description) => {
                        add_description(&description, &mut report);
                        self.print(&listed, &report, readable(&description))?;
                    }
                    Err(error) => {
                        let Some(reason) = stop_name(&error) else {
                            failed += 1;
                            self.print_failure(report, &Failure::from(error).of(&listed))?;
                            continue;
                        };
                        report.key("kind", "undecided").key("stopped", reason);
                        self.print(&listed, &report, format!("undecided: {error}"))?;
                        // The next pattern has all the memory again, but no more time.
                        let can_go_on = error.kind() == ErrorKind::Stopped(StopReason::Memory);
                        stopped = Some(Failure::from(error).of(&listed));
                        if !can_go_on {
                            break 'inputs;
                        }
                    }
                }
            }
        }
        if failed == 0 {
            return stopped.map_or(Ok(()), Err);
        }
        let [failed, patterns] = [failed, patterns].map(|count| grouped(&count.into()));
        Err(Failure::failed(format_args!("{failed} of {patterns} could not be described")))
    }

    fn ask(
        &self,
        pattern: &Pattern,
        limits: &Limits,
        budget: &Budget,
    ) -> sparselife::Result<Description> {
        let (watched, _bar) = Bar::attach(budget.clone(), pattern.generation(), None);
        self.analyzer.get(limits.clone(), watched).describe(pattern)
    }

    /// Prints `report` as JSON, or else says which pattern this is and then `text`.
    fn print(&self, listed: &Listed, report: &Report, text: String) -> Result {
        if self.report.json {
            return self.report.print(report);
        }
        let Listed { file, member, number, name, .. } = listed;
        let member = member.as_ref().map_or(String::new(), |member| format!(": {member}"));
        let name = name.as_ref().map_or(String::new(), |name| format!(" ({name})"));
        console::print(
            console::printable(&format!("{file}{member} #{number}{name}: {text}")) + "\n",
        )
    }

    fn print_failure(&self, mut report: Report, failure: &Failure) -> Result {
        if self.report.json {
            return self.report.print(report.key("error", failure.to_string()));
        }
        console::error(failure);
        Ok(())
    }
}

/// The keys that say which pattern a line is about.
fn heading(listed: &Listed) -> Report {
    let mut report = Report::default();
    report.key("file", listed.file.to_string()).key_if_any("member", listed.member.as_ref());
    report.key("index", Count::from(listed.number)).key("name", &listed.name);
    report
}

fn readable(description: &Description) -> String {
    match description {
        Description::Undecided(undecided) => {
            format!("{description}; a higher `--{}` looks further", option_of(undecided))
        }
        _ => description.to_string(),
    }
}

fn add_description(description: &Description, report: &mut Report) {
    report.key("kind", description.kind());
    match description {
        Description::Periodic { object, statistics, .. } => {
            report
                .key_if_any("apgcode", Some(object.apgcode()).filter(|code| !code.is_empty()))
                .key_if_any("common_name", object.name())
                .motion(object.period(), object.displacement(), object.speed());
            if let Some(statistics) = statistics {
                add_statistics(statistics, report);
            }
        }
        Description::Grows { since, sources, .. } => {
            describe_sources(sources, report.key("since", since));
        }
        Description::Settles(ash) => {
            report.key("lifespan", ash.lifespan()).objects("census", ash.census());
        }
        Description::Becomes { generations, object, .. } => {
            let mut becomes = Report::default();
            report
                .key("lifespan", generations)
                .nest("becomes", describe_object(object, &mut becomes));
        }
        Description::Undecided(undecided) => _ = report.gave_up(undecided),
        _ => {}
    }
}

fn add_statistics(statistics: &Statistics, report: &mut Report) {
    let decimal = |number: Option<f64>| number.map(|number| format!("{number:.6}"));
    let rules = statistics.rule_range();
    report
        .key_if_any("mod", statistics.mod_period().map(Count::from))
        .key_if_any("heat", decimal(statistics.heat()))
        .key_if_any("volatility", decimal(statistics.volatility()))
        .key_if_any("strict_volatility", decimal(statistics.strict_volatility()))
        .key("min_population", Count::from(statistics.min_population()))
        .key("max_population", Count::from(statistics.max_population()))
        .key_if_any("symmetry", statistics.symmetry())
        .key_if_any("min_rule", rules.map(|(least, _)| least.to_string()))
        .key_if_any("max_rule", rules.map(|(_, greatest)| greatest.to_string()));
}
