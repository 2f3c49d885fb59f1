//! `sparselife find`.

use clap::{Args, ValueHint};
use sparselife::workbench::Match;
use sparselife::{Count, Limits, Pattern, Rule};

use crate::failure::{Failure, Result};
use crate::options::{BenchOptions, FormatOption, Input, InputFile, LeewayOptions, Target, values};
use crate::report::{Counting, Report, ReportOptions, grouped};

/// The readable form shows no more, unless it is asked to.
const SHOWN: usize = 20;
const LISTED: usize = 100_000;

/// Find a pattern within another, and replace it
///
/// By default the cells that touch the needle's must be dead.
#[derive(Args, Debug)]
#[command(mut_arg("file", |file| file.value_name("HAYSTACK").index(1)))]
#[command(mut_arg("format", |format| format.requires("output")))]
#[command(mut_arg("all_states", |all_states| all_states.hide(true)))]
#[command(after_help = "\
Examples:
  sparselife find gosper-gun xs4_33
  sparselife run acorn -g 5206 -o - | sparselife find - glider --any-orientation --any-phase
  sparselife find gosper-gun xs4_33 --replace xs4_252 -o tubs.rle")]
pub(crate) struct Find {
    #[command(flatten)]
    haystack: Input,

    /// The pattern to find. It runs under the haystack's rule
    #[arg(index = 2, value_hint = ValueHint::FilePath)]
    needle: InputFile,

    /// Allow live cells to touch the needle's
    #[arg(long)]
    loose: bool,

    /// Require the cells under this pattern to be dead, but for the needle's own. It keeps its offset from the needle
    #[arg(long, value_name = "INPUT", value_hint = ValueHint::FilePath)]
    dead: Option<InputFile>,

    #[command(flatten)]
    leeway: LeewayOptions,

    /// List at most N matches; all are counted [default: 20, or 100000 with --json]
    #[arg(long, value_name = "N", value_parser = values::count::<usize>)]
    list: Option<usize>,

    /// Put this in place of each match, at the offset that it has from the needle
    #[arg(long, value_name = "INPUT", requires = "output", value_hint = ValueHint::FilePath)]
    replace: Option<InputFile>,

    /// Save the haystack here, with the matches replaced
    #[arg(short, long, value_name = "OUT", requires = "replace", value_hint = ValueHint::FilePath)]
    output: Option<Target>,

    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    bench: BenchOptions,
}

impl Find {
    pub(crate) fn execute(self) -> Result {
        let is_stdout_taken = self.output.as_ref().is_some_and(Target::is_stdout);
        if self.list.is_some() && is_stdout_taken && !self.report.json {
            return Err(Failure::usage(
                "`--list` has no effect, since `-o -` leaves no place for the report; add `--json`",
            ));
        }
        if self.haystack.counting() == Counting::AllStates {
            return Err(Failure::usage(
                "`--all-states` has no effect on `find`, which counts matches and not cells",
            ));
        }
        let (bench, limits) = self.bench.start();
        let file = self.output.as_ref().map(|target| self.format.prepare(target)).transpose()?;
        let haystack = self.haystack.read(&limits)?;
        let rule = haystack.pattern().rule();
        let read_piece = |file| self.read_piece(file, &rule, &limits);
        let needle = read_piece(&self.needle)?;
        let read_mask = |file: &InputFile| file.read(&self.haystack.reader_for(file, &limits));
        let dead = self.dead.as_ref().map(read_mask).transpose()?.map(Pattern::from);
        let replacement = self.replace.as_ref().map(read_piece).transpose()?;
        if let Some((file, replacement)) = file.as_ref().zip(replacement.as_ref()) {
            file.check_holds(rule.clone())?;
            if replacement.populations().iter().any(|&(state, _)| state > 1) {
                file.check_holds(replacement.rule())?;
            }
        }
        let leeway =
            if self.loose { self.leeway.get().any_surroundings() } else { self.leeway.get() };
        let matches =
            bench.find_with_dead(haystack.pattern(), &needle, &dead.unwrap_or_default(), leeway)?;
        let replaced = replacement.map(|it| bench.replace(&matches, &it)).transpose()?;
        // The list comes before the save, so that a command that fails has changed no file.
        let most = self.list.unwrap_or(if self.report.json { LISTED } else { SHOWN });
        let listed = bench.list(&matches, most)?;
        if let Some((file, replaced)) = file.zip(replaced) {
            file.save(&haystack.with_pattern(replaced), &limits)?;
        }
        self.print(matches.count(), &listed, is_stdout_taken)
    }

    /// Reads the needle or the replacement, for a haystack under `rule`.
    fn read_piece(&self, file: &InputFile, rule: &Rule, limits: &Limits) -> Result<Pattern> {
        let reader = self.haystack.reader_for(file, limits);
        // Under a two-state rule, History or Super, the piece's own rule says whether it has markings.
        if rule.without_markings().states() == 2 {
            return file.read(&reader).map(Pattern::from);
        }
        // Any other piece may be bare RLE with states, or may name a table that only the haystack holds.
        let piece = Pattern::from(file.read(&reader.clone().rule(rule.without_grid()))?);
        // That has replaced its grid too, which the search must know of if its edges are joined.
        let as_written = (!file.may_block()).then(|| file.load(|input| reader.read(input)));
        let Some(Ok(as_written)) = as_written else { return Ok(piece) };
        Ok(piece.with_rule(rule.with_grid_of(&as_written.pattern().rule())?)?)
    }

    fn print(&self, count: Count, listed: &[Match], is_stdout_taken: bool) -> Result {
        let unlisted = count.checked_sub(&listed.len().into()).filter(|more| !more.is_zero());
        let last_line = unlisted.map(|more| format!("and {} more; see `--list`", grouped(&more)));
        let keys = |Match { corner, phase, orientation, .. }: &Match| {
            let mut report = Report::default();
            report.key("x", corner.x.to_string()).key("y", corner.y.to_string());
            report.key("orientation", orientation.to_string()).key("phase", Count::from(*phase));
            report
        };
        let line = |Match { corner, phase, orientation, .. }: &Match| {
            format!("{corner}, {orientation}, phase {phase}")
        };
        let mut report = Report::default();
        report.count("count", count);
        let (objects, lines) = (listed.iter().map(keys), listed.iter().map(line).chain(last_line));
        self.report.print_with_long_list(is_stdout_taken, &report, "matches", objects, lines)
    }
}
