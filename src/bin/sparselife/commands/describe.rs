//! `sparselife describe`: classifies every pattern of its inputs, and prints one line of text or
//! JSON for each.

use clap::{Args, ValueHint};
use sparselife::analysis::{Description, Statistics};
use sparselife::{Budget, Count, ErrorKind, Limits, Pattern, StopReason};

use super::growth::add_sources;
use super::identify::add_object;
use crate::console;
use crate::failure::{Failure, Result, stop_reason_name};
use crate::options::{
    AnalyzerOptions, CollectionOptions, InputFile, InputPattern, cutoff_option_name,
};
use crate::progress::ProgressDisplay;
use crate::report::{Report, ReportOptions, with_commas};

/// Classify patterns, and give their period, heat, symmetry and other properties
///
/// Prints one line for each pattern of each input. A pattern is a still life, an oscillator, a
/// spaceship, a gun, a puffer, something that settles, or `undecided`, which is not an error. If a
/// pattern cannot be read, the others are still described, and the exit status is 1.
#[derive(Args, Debug)]
#[command(mut_arg("generations", |generations| generations.help(
    "Give up on a pattern after N generations [default: 1e5, or fewer for a large pattern]"
)))]
#[command(mut_arg("json", |json| json.help("Print one line of JSON for each pattern")))]
#[command(after_help = "\
Examples:
  sparselife describe gosper-gun r-pentomino xq4_6frc
  sparselife describe patterns/lwss.rle patterns/diehard.rle --json")]
pub(crate) struct DescribeCommand {
    /// The patterns to describe: files of one or more patterns, zip archives, apgcodes, names such
    /// as beehive, or - for standard input
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::FilePath)]
    inputs: Vec<InputFile>,

    #[command(flatten)]
    collection: CollectionOptions,
    #[command(flatten)]
    analyzer: AnalyzerOptions,
    #[command(flatten)]
    report: ReportOptions,
}

impl DescribeCommand {
    pub(crate) fn execute(self) -> Result {
        let (limits, budget) = self.analyzer.start();
        let mut pattern_count = 0u64;
        let mut failure_count = 0u64;
        // The latest failure that came from reaching the memory cap or the timeout.
        let mut last_stop = None;
        'inputs: for input in &self.inputs {
            for entry in self.collection.patterns(input, &limits)? {
                pattern_count += 1;
                let mut report = report_of_location(&entry);
                let pattern = match &entry.document {
                    Ok(document) => document.pattern(),
                    Err(failure) => {
                        failure_count += 1;
                        self.print_failure(report, failure)?;
                        continue;
                    }
                };
                report
                    .json("rule", pattern.rule().to_string())
                    .json("population", pattern.population());
                match self.analyze(pattern, &limits, &budget) {
                    Ok(description) => {
                        add_description(&description, &mut report);
                        self.print(&entry, &report, description_text(&description))?;
                    }
                    Err(error) => {
                        let Some(reason) = stop_reason_name(&error) else {
                            failure_count += 1;
                            self.print_failure(
                                report,
                                &Failure::from(error).prefixed_with(&entry),
                            )?;
                            continue;
                        };
                        report.json("kind", "undecided").json("stopped", reason);
                        self.print(&entry, &report, format!("undecided: {error}"))?;
                        // The memory cap applies to each pattern separately, so the next one may
                        // succeed. The timeout applies to the whole command.
                        let can_go_on = error.kind() == ErrorKind::Stopped(StopReason::Memory);
                        last_stop = Some(Failure::from(error).prefixed_with(&entry));
                        if !can_go_on {
                            break 'inputs;
                        }
                    }
                }
            }
        }
        if failure_count == 0 {
            return last_stop.map_or(Ok(()), Err);
        }
        let [failed, patterns] =
            [failure_count, pattern_count].map(|count| with_commas(&count.into()));
        Err(Failure::failed(format_args!("{failed} of {patterns} could not be described")))
    }

    /// Describes one pattern, showing progress if that takes long.
    fn analyze(
        &self,
        pattern: &Pattern,
        limits: &Limits,
        budget: &Budget,
    ) -> sparselife::Result<Description> {
        let (budget, _bar) =
            ProgressDisplay::for_generations(budget.clone(), pattern.generation(), None);
        self.analyzer.build(limits.clone(), budget).describe(pattern)
    }

    /// Prints `report` if `--json` was given, and otherwise the pattern's location and `text`.
    fn print(&self, entry: &InputPattern, report: &Report, text: String) -> Result {
        if self.report.json {
            return self.report.print(report);
        }
        let InputPattern { file, member, number, name, .. } = entry;
        let member = member.as_ref().map_or(String::new(), |member| format!(": {member}"));
        let name = name.as_ref().map_or(String::new(), |name| format!(" ({name})"));
        console::print(
            console::printable(&format!("{file}{member} #{number}{name}: {text}")) + "\n",
        )
    }

    /// Prints the failure of one pattern, as part of `report` if `--json` was given, and otherwise
    /// to standard error.
    fn print_failure(&self, mut report: Report, failure: &Failure) -> Result {
        if self.report.json {
            return self.report.print(report.json("error", failure.to_string()));
        }
        console::error(failure);
        Ok(())
    }
}

/// Starts a report with the JSON keys that say which pattern it is about. `member` is the name of a
/// file within a zip archive.
fn report_of_location(entry: &InputPattern) -> Report {
    let mut report = Report::default();
    report.json("file", entry.file.to_string()).json_if_some("member", entry.member.as_ref());
    report.json("index", Count::from(entry.number)).json("name", &entry.name);
    report
}

/// Returns `description` as a line of text, with advice if the analysis gave up.
fn description_text(description: &Description) -> String {
    match description {
        Description::Undecided(undecided) => {
            format!("{description}; a higher `--{}` looks further", cutoff_option_name(undecided))
        }
        _ => description.to_string(),
    }
}

/// Adds the JSON keys of `description` to `report`.
fn add_description(description: &Description, report: &mut Report) {
    report.json("kind", description.kind());
    match description {
        Description::Periodic { object, statistics, .. } => {
            report
                .json_if_some("apgcode", Some(object.apgcode()).filter(|code| !code.is_empty()))
                .json_if_some("common_name", object.name())
                .motion(object.period(), object.displacement(), object.speed());
            if let Some(statistics) = statistics {
                add_statistics(statistics, report);
            }
        }
        Description::Grows { since, sources, .. } => {
            add_sources(sources, report.json("since", since));
        }
        Description::Settles(ash) => {
            report.json("lifespan", ash.lifespan()).object_counts("census", ash.census());
        }
        Description::Becomes { generations, object, .. } => {
            let mut becomes = Report::default();
            report
                .json("lifespan", generations)
                .json_object("becomes", add_object(object, &mut becomes));
        }
        Description::Undecided(undecided) => {
            report.undecided(undecided);
        }
        // `Description` is `non_exhaustive`. Every current variant is handled above.
        _ => {}
    }
}

fn add_statistics(statistics: &Statistics, report: &mut Report) {
    let decimal = |number: Option<f64>| number.map(|number| format!("{number:.6}"));
    let (min_rule, max_rule) = statistics.rule_range().unzip();
    report
        .json_if_some("mod", statistics.mod_period().map(Count::from))
        .json_if_some("heat", decimal(statistics.heat()))
        .json_if_some("volatility", decimal(statistics.volatility()))
        .json_if_some("strict_volatility", decimal(statistics.strict_volatility()))
        .json("min_population", Count::from(statistics.min_population()))
        .json("max_population", Count::from(statistics.max_population()))
        .json_if_some("symmetry", statistics.symmetry())
        .json_if_some("min_rule", min_rule.map(ToString::to_string))
        .json_if_some("max_rule", max_rule.map(ToString::to_string));
}
