//! `sparselife census`: runs many soups (random starting patterns) until they settle, and counts
//! the objects that they leave.
//!
//! The command has three modes. `--seed` searches numbered soups, generated as the Catagolue
//! project generates them. `--input` uses the user's own patterns instead. `--merge` adds up the
//! census files of earlier searches.

mod file;
mod inputs;
mod summary;

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, ValueHint};
use file::CensusOutput;
use inputs::CensusInputs;
use sparselife::analysis::{self, Search, Symmetry};
use sparselife::{Budget, Limits, Rule};
use summary::summarize;

use crate::checkpoint::{CheckpointLoop, Resumable};
use crate::failure::{Failure, Result, stop_reason_name};
use crate::options::values::{self, OneOf};
use crate::options::{
    BudgetOptions, InputFile, PickOption, RuleFolders, Target, ThreadsOption, headings,
};
use crate::progress::ProgressDisplay;
use crate::report::{Report, ReportOptions};
use crate::signals;

const DEFAULT_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);

/// Run many random soups or your own patterns until they settle, and count the objects left
///
/// The soups are the same as Catagolue's. With -o, a seeded search is saved periodically, and
/// running the same command again resumes it. The census is also saved if the search stops early
/// (--memory, --timeout, Ctrl-C, SIGTERM or SIGHUP), and the exit status is then 3.
#[derive(Args, Debug)]
// The group `has_rules` exists so that `--rules` can require either `--rule` or `--input`.
#[command(group(ArgGroup::new("has_rules").args(["rule", "input"]).multiple(true)))]
#[command(mut_arg("rules", |rules| rules.requires("has_rules")))]
#[command(mut_arg("pick", |pick| pick.requires("input")))]
#[command(after_help = "\
Examples:
  sparselife census --seed k_abc --soups 1000 -o first.json
  sparselife census --seed k_abc --from 1000 --soups 1000 -o second.json
  sparselife census --merge first.json second.json -o both.json
  sparselife census --input patterns/acorn.rle patterns/lidka.rle")]
pub(crate) struct CensusCommand {
    /// Generate the soups from this text. With the seed k_abc, soup 7 is the one that
    /// `soup --catagolue k_abc7` makes
    #[arg(long, value_name = "TEXT", required_unless_present_any = ["merge", "input"])]
    seed: Option<String>,

    /// Search N soups
    #[arg(long, value_name = "N", required_unless_present_any = ["merge", "input"], value_parser = values::count::<u64>)]
    soups: Option<u64>,

    /// Start at soup number I
    #[arg(long, value_name = "I", default_value = "0", value_parser = values::count::<u64>)]
    from: u64,

    /// Use the patterns in these files instead of random soups. The patterns are numbered from 1
    #[arg(long, value_name = "FILE", num_args = 1.., value_hint = ValueHint::FilePath,
        conflicts_with_all = ["seed", "soups", "from", "symmetry", "checkpoint"])]
    input: Vec<InputFile>,

    /// Run the soups under this rule [default: B3/S23, or the rule of the first pattern of --input]
    #[arg(long, value_name = "R")]
    rule: Option<String>,

    /// Generate soups with this symmetry
    #[arg(long, value_name = "NAME", default_value = "C1", value_parser = OneOf(Symmetry::ALL.to_vec()))]
    symmetry: Symmetry,

    /// Add up these census files instead of searching
    #[arg(long, value_name = "FILE", num_args = 1.., value_hint = ValueHint::FilePath,
        conflicts_with_all = ["seed", "soups", "from", "input", "pick", "rule", "rules", "symmetry", "checkpoint", "max_threads", "memory", "timeout"])]
    merge: Vec<PathBuf>,

    /// Save the census to this file, or - for standard output. If the file exists, a seeded search
    /// adds only the soups that it lacks
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    #[arg(help_heading = headings::OUTPUT)]
    output: Option<Target>,

    /// Save progress to the output file this often [default: 1m]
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

impl CensusCommand {
    pub(crate) fn execute(self) -> Result {
        if !self.merge.is_empty() {
            return self.merge_files();
        }
        let reader = self.folders.reader(self.input.first(), &Limits::default());
        let rule = self.rule.as_ref().map(|rule| reader.find_rule(rule)).transpose()?;
        let Some((seed, soup_count)) = self.seed.as_ref().zip(self.soups) else {
            return self.count_inputs(rule);
        };
        let mut census = analysis::Census::new(rule.unwrap_or(Rule::LIFE), self.symmetry, seed)?;
        let file = self.output.as_ref().map(|target| CensusOutput::resume(target, &mut census));
        let mut file = file.transpose()?;
        let outcome = self.search(&mut census, soup_count, file.as_mut())?;
        self.finish(&census, file, summarize(&census), outcome)
    }

    /// Takes the census of the patterns of `--input`.
    fn count_inputs(&self, rule: Option<Rule>) -> Result {
        let budget = self.budget.start();
        let mut inputs =
            CensusInputs::new(&self.input, self.rule.as_deref(), &self.pick, &self.folders);
        let mut census = inputs.empty_census(rule)?;
        let file = self.output.as_ref().map(|target| CensusOutput::start(target, &mut census));
        let file = file.transpose()?;
        let budget = budget.cancel_on(signals::cancel_on_interrupt(file.is_some())?);
        let initial_soups = 0;
        let (search, bar) = ProgressDisplay::for_soups(self.new_search(), initial_soups, None);
        // The search changes `census`, so a copy of it decides which patterns can be counted.
        let patterns = inputs.countable(census.clone(), &bar);
        let outcome = search.budget(budget).run_patterns(&mut census, patterns);
        drop(bar);
        let mut report = summarize(&census);
        inputs.add_to(&mut report);
        self.finish(&census, file, report, outcome)?;
        inputs.check_all_were_counted()
    }

    fn new_search(&self) -> Search {
        match self.threads.max_threads {
            Some(max_threads) => Search::new().threads(max_threads),
            None => Search::new(),
        }
    }

    /// Saves `census`, however the search ended. Then prints `report`, unless `outcome` is an error
    /// other than an early stop.
    fn finish(
        &self,
        census: &analysis::Census,
        file: Option<CensusOutput>,
        mut report: Report,
        outcome: sparselife::Result<()>,
    ) -> Result {
        let saved = file.map(|mut file| file.save(census));
        let printed = match outcome.as_ref().map_err(stop_reason_name) {
            Ok(()) => self.print(&report),
            Err(Some(reason)) => self.print(report.field("stopped", reason)),
            Err(None) => Ok(()),
        };
        match outcome {
            Ok(()) => saved.unwrap_or(Ok(())).and(printed),
            Err(error) => {
                Err(Failure::from(error).with_save_outcome(saved.zip(self.output.as_ref())))
            }
        }
    }

    /// Searches `soup_count` soups, starting at `--from`, and adds them to `census`.
    ///
    /// The outer result is an error if the search could not start. The inner result says how the
    /// search ended.
    fn search(
        &self,
        census: &mut analysis::Census,
        soup_count: u64,
        file: Option<&mut CensusOutput>,
    ) -> Result<sparselife::Result<()>> {
        let deadline = self.budget.deadline();
        let budget = self.budget.start();
        let end = self.from.checked_add(soup_count).ok_or_else(|| {
            Failure::usage("`--from` and `--soups` must add up to less than 2^64")
        })?;
        let soups = self.from..end;
        let budget = budget.cancel_on(signals::cancel_on_interrupt(file.is_some())?);
        let soups_to_add = census.missing(soups.clone()).map(|range| range.end - range.start).sum();
        let (search, bar) =
            ProgressDisplay::for_soups(self.new_search(), census.soups(), Some(soups_to_add));
        let outcome = match file.filter(|file| file.can_be_rewritten()) {
            Some(file) => {
                let interval = self.checkpoint.unwrap_or(DEFAULT_CHECKPOINT_INTERVAL);
                let job = &mut ResumableSearch { search, census, soups, file };
                CheckpointLoop { interval, deadline, budget, bar: &bar }.run(job)
            }
            None if self.checkpoint.is_some() => {
                return Err(Failure::usage("`--checkpoint` rewrites OUT, so OUT must be a file"));
            }
            None => search.budget(budget).run(census, soups),
        };
        Ok(outcome)
    }

    /// Adds up the census files of `--merge`, and saves and prints the sum.
    fn merge_files(&self) -> Result {
        let (first, others) = self.merge.split_first().expect("there is a file to merge");
        let mut sum = analysis::Census::open(first).map_err(Failure::outside_a_run)?;
        for path in others {
            let other = analysis::Census::open(path).map_err(Failure::outside_a_run)?;
            sum.merge(&other)
                .map_err(|error| Failure::from(error).prefixed_with(path.display()))?;
        }
        if let Some(target) = &self.output {
            file::replace(target, &sum)?;
        }
        self.print(&summarize(&sum))
    }

    fn print(&self, report: &Report) -> Result {
        self.report.print_beside_output(self.output.as_ref().is_some_and(Target::is_stdout), report)
    }
}

/// A search of a range of soups, in the form that [`CheckpointLoop`] needs.
struct ResumableSearch<'a> {
    search: Search,
    census: &'a mut analysis::Census,
    soups: Range<u64>,
    file: &'a mut CensusOutput,
}

impl Resumable for ResumableSearch<'_> {
    fn resume(&mut self, budget: Budget) -> sparselife::Result<()> {
        self.search.clone().budget(budget).run(self.census, self.soups.clone())
    }

    fn progress(&self) -> sparselife::Count {
        self.census.soups().into()
    }

    fn save(&mut self) -> Result {
        self.file.save(self.census)
    }
}
