//! `sparselife census`.

mod file;
mod inputs;
mod summary;

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, ValueHint};
use file::Output;
use inputs::Inputs;
use sparselife::analysis::{self, Search, Symmetry};
use sparselife::{Budget, Limits, Rule};
use summary::summarize;

use crate::checkpoint::{Checkpoints, Resumable};
use crate::failure::{Failure, Result, stop_name};
use crate::options::values::{self, OneOf};
use crate::options::{BudgetOptions, InputFile, PickOption, RuleFolders, Target, ThreadsOption};
use crate::progress::Bar;
use crate::report::{Report, ReportOptions};
use crate::signals;

const USUAL_CHECKPOINT: Duration = Duration::from_secs(60);

/// Settle Catagolue's soups or your own patterns by the million, and count what they leave
///
/// With `-o`, a search is saved as it goes and when it stops early (--memory, --timeout, Ctrl-C,
/// SIGTERM or SIGHUP; the exit status is then 3), and the same command resumes a seeded one.
#[derive(Args, Debug)]
#[command(group(ArgGroup::new("has_rules").args(["rule", "input"]).multiple(true)))]
#[command(mut_arg("rules", |rules| rules.requires("has_rules")))]
#[command(mut_arg("pick", |pick| pick.requires("input")))]
#[command(after_help = "\
Examples:
  sparselife census --seed k_abc --soups 1000 -o first.json
  sparselife census --seed k_abc --from 1000 --soups 1000 -o second.json
  sparselife census --merge first.json second.json -o both.json
  sparselife census --input patterns/acorn.rle patterns/lidka.rle")]
pub(crate) struct Census {
    /// Any text. Soup 7 is that of `soup --catagolue` for this text followed by 7
    #[arg(long, value_name = "TEXT", required_unless_present_any = ["merge", "input"])]
    seed: Option<String>,

    /// How many soups
    #[arg(long, value_name = "N", required_unless_present_any = ["merge", "input"], value_parser = values::count::<u64>)]
    soups: Option<u64>,

    /// The number of the first soup
    #[arg(long, value_name = "I", default_value = "0", value_parser = values::count::<u64>)]
    from: u64,

    /// Count what the patterns of these files leave, in place of seeded soups. They are numbered from 1
    #[arg(long, value_name = "FILE", num_args = 1.., value_hint = ValueHint::FilePath,
        conflicts_with_all = ["seed", "soups", "from", "symmetry", "checkpoint"])]
    input: Vec<InputFile>,

    /// The rule [default: B3/S23, or that of the first pattern of --input]
    #[arg(long, value_name = "R")]
    rule: Option<String>,

    /// The kind of soup
    #[arg(long, value_name = "NAME", default_value = "C1", value_parser = OneOf(Symmetry::ALL.to_vec()))]
    symmetry: Symmetry,

    /// Search nothing, but add up these census files
    #[arg(long, value_name = "FILE", num_args = 1.., value_hint = ValueHint::FilePath,
        conflicts_with_all = ["seed", "soups", "from", "input", "pick", "rule", "rules", "symmetry", "checkpoint", "most", "memory", "timeout"])]
    merge: Vec<PathBuf>,

    /// The census file, or - for standard output. If it exists, the search adds what it lacks
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: Option<Target>,

    /// Rewrite OUT this often [default: 1m]
    #[arg(long, value_name = "TIME", value_parser = values::duration, requires = "output")]
    checkpoint: Option<Duration>,

    #[command(flatten)]
    pick: PickOption,
    #[command(flatten)]
    folders: RuleFolders,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    report: ReportOptions,
}

impl Census {
    pub(crate) fn execute(self) -> Result {
        if !self.merge.is_empty() {
            return self.sum();
        }
        let reader = self.folders.reader(self.input.first(), &Limits::default());
        let rule = self.rule.as_ref().map(|rule| reader.find_rule(rule)).transpose()?;
        let Some((seed, soups)) = self.seed.as_ref().zip(self.soups) else {
            return self.count_inputs(rule);
        };
        let mut census = analysis::Census::new(rule.unwrap_or(Rule::LIFE), self.symmetry, seed)?;
        let file = self.output.as_ref().map(|target| Output::resume(target, &mut census));
        let mut file = file.transpose()?;
        let outcome = self.search(&mut census, soups, file.as_mut())?;
        self.finish(&census, file, summarize(&census), outcome)
    }

    fn count_inputs(&self, rule: Option<Rule>) -> Result {
        let budget = self.budget.start();
        let mut inputs = Inputs::new(&self.input, self.rule.as_deref(), &self.pick, &self.folders);
        let mut census = inputs.empty_census(rule)?;
        let file = self.output.as_ref().map(|target| Output::start(target, &mut census));
        let file = file.transpose()?;
        let budget = budget.cancel_on(signals::interruption(file.is_some())?);
        let (search, bar) = Bar::follow(self.new_search(), 0, None);
        let patterns = inputs.countable(census.clone(), &bar);
        let outcome = search.budget(budget).run_patterns(&mut census, patterns);
        drop(bar);
        let mut report = summarize(&census);
        inputs.add_to(&mut report);
        self.finish(&census, file, report, outcome)?;
        inputs.check_all_were_counted()
    }

    fn new_search(&self) -> Search {
        self.threads.most.map_or_else(Search::new, |most| Search::new().threads(most))
    }

    /// Saves and prints what a search has found, however it ended.
    fn finish(
        &self,
        census: &analysis::Census,
        file: Option<Output>,
        mut report: Report,
        outcome: sparselife::Result<()>,
    ) -> Result {
        let saved = file.map(|mut file| file.save(census));
        let printed = match outcome.as_ref().map_err(stop_name) {
            Err(None) => Ok(()),
            stopped => {
                if let Err(Some(reason)) = stopped {
                    report.fact("stopped", reason);
                }
                self.print(&report)
            }
        };
        match outcome {
            Ok(()) => saved.unwrap_or(Ok(())).and(printed),
            Err(ended) => {
                Err(Failure::from(ended).with_fate_of_work(saved.zip(self.output.as_ref())))
            }
        }
    }

    /// Adds to `census`, and returns how the search ended.
    fn search(
        &self,
        census: &mut analysis::Census,
        soups: u64,
        file: Option<&mut Output>,
    ) -> Result<sparselife::Result<()>> {
        let (deadline, budget) = (self.budget.deadline(), self.budget.start());
        let end = self.from.checked_add(soups);
        let soups = self.from..end.ok_or_else(|| {
            Failure::usage("`--from` and `--soups` must add up to less than 2^64")
        })?;
        let budget = budget.cancel_on(signals::interruption(file.is_some())?);
        let missing = census.missing(soups.clone()).map(|range| range.end - range.start).sum();
        let (search, bar) = Bar::follow(self.new_search(), census.soups(), Some(missing));
        let outcome = match file.filter(|file| file.can_be_rewritten()) {
            Some(file) => {
                let interval = self.checkpoint.unwrap_or(USUAL_CHECKPOINT);
                let job = &mut Job { search, census, soups, file };
                Checkpoints { interval, deadline, budget, bar: &bar }.finish(job)
            }
            None if self.checkpoint.is_some() => {
                return Err(Failure::usage("`--checkpoint` rewrites OUT, so OUT must be a file"));
            }
            None => search.budget(budget).run(census, soups),
        };
        Ok(outcome)
    }

    fn sum(&self) -> Result {
        let (first, others) = self.merge.split_first().expect("there is a file to merge");
        let mut sum = analysis::Census::open(first).map_err(Failure::outside_a_run)?;
        for path in others {
            let other = analysis::Census::open(path).map_err(Failure::outside_a_run)?;
            sum.merge(&other).map_err(|error| Failure::from(error).of(path.display()))?;
        }
        if let Some(target) = &self.output {
            file::replace(target, &sum)?;
        }
        self.print(&summarize(&sum))
    }

    fn print(&self, report: &Report) -> Result {
        self.report.print_unless(self.output.as_ref().is_some_and(Target::is_stdout), report)
    }
}

struct Job<'a> {
    search: Search,
    census: &'a mut analysis::Census,
    soups: Range<u64>,
    file: &'a mut Output,
}

impl Resumable for Job<'_> {
    fn go_on(&mut self, budget: Budget) -> sparselife::Result<()> {
        self.search.clone().budget(budget).run(self.census, self.soups.clone())
    }

    fn progress(&self) -> sparselife::Count {
        self.census.soups().into()
    }

    fn save(&mut self) -> Result {
        self.file.save(self.census)
    }
}
