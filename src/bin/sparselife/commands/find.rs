//! `sparselife find`: finds every copy of one pattern (the needle) in another (the haystack), and
//! optionally replaces them.

use clap::{Args, ValueHint};
use sparselife::workbench::Match;
use sparselife::{Count, Limits, Pattern, Rule};

use crate::failure::{Failure, Result};
use crate::options::{
    FormatOption, InputFile, InputOptions, LeewayOptions, Target, WorkbenchOptions, headings,
    values,
};
use crate::report::{Counting, Report, ReportOptions, with_commas};

/// The default of `--list` for a text report.
const DEFAULT_MATCHES_IN_TEXT: usize = 20;
/// The default of `--list` for a JSON report.
const DEFAULT_MATCHES_IN_JSON: usize = 100_000;

/// Find every copy of a pattern within another pattern, and optionally replace them
///
/// Searches HAYSTACK for NEEDLE. Unless --loose is given, a match counts only if the cells that
/// touch it are dead.
#[derive(Args, Debug)]
#[command(mut_arg("file", |file| {
    let help = "The pattern to search: a file in any format, an apgcode, a name such as \
                gosper-gun, or - for standard input";
    file.value_name("HAYSTACK").index(1).help(help)
}))]
#[command(mut_arg("format", |format| format.requires("output")))]
#[command(mut_arg("all_states", |all_states| all_states.hide(true)))]
#[command(after_help = "\
Examples:
  sparselife find gosper-gun xs4_33
  sparselife run acorn -g 5206 -o - | sparselife find - glider --any-orientation --any-phase
  sparselife find gosper-gun xs4_33 --replace xs4_252 -o tubs.rle")]
pub(crate) struct FindCommand {
    #[command(flatten)]
    haystack: InputOptions,

    /// The pattern to find. With --any-phase, it is run under the haystack's rule
    #[arg(index = 2, value_hint = ValueHint::FilePath)]
    needle: InputFile,

    /// Accept a match even if other live cells touch it
    #[arg(long)]
    loose: bool,

    /// Require the cells that this pattern covers to be dead, except the needle's own. The pattern
    /// is placed relative to each match as it is to the needle
    #[arg(long, value_name = "INPUT", value_hint = ValueHint::FilePath)]
    dead: Option<InputFile>,

    #[command(flatten)]
    leeway: LeewayOptions,

    /// List at most N matches. The count still includes all of them [default: 20, or 100000 with
    /// --json]
    #[arg(long, value_name = "N", value_parser = values::count::<usize>)]
    list: Option<usize>,

    /// Replace each match with this pattern. It keeps its offset from the needle: if it starts 2
    /// cells to the right of the needle, it starts 2 cells to the right of each match
    #[arg(long, value_name = "INPUT", requires = "output", value_hint = ValueHint::FilePath)]
    replace: Option<InputFile>,

    /// Save the haystack, with its matches replaced, to this file, or - for standard output
    #[arg(short, long, value_name = "OUT", requires = "replace", value_hint = ValueHint::FilePath)]
    #[arg(help_heading = headings::OUTPUT)]
    output: Option<Target>,

    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    workbench: WorkbenchOptions,
}

impl FindCommand {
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
        let (workbench, limits) = self.workbench.start();
        let output = self.output.as_ref().map(|target| self.format.prepare(target)).transpose()?;
        let haystack = self.haystack.read(&limits)?;
        let rule = haystack.pattern().rule();
        let read_piece = |file| self.read_piece(file, &rule, &limits);
        let needle = read_piece(&self.needle)?;
        let read_dead =
            |file: &InputFile| file.read_secondary(&self.haystack.reader_for(file, &limits));
        let dead = self.dead.as_ref().map(read_dead).transpose()?.map(Pattern::from);
        let replacement = self.replace.as_ref().map(read_piece).transpose()?;
        if let Some((output, replacement)) = output.as_ref().zip(replacement.as_ref()) {
            output.check_can_hold_rule(rule.clone())?;
            // The format must also hold any states above 1 that the replacement adds.
            if replacement.populations().iter().any(|&(state, _)| state > 1) {
                output.check_can_hold_rule(replacement.rule())?;
            }
        }
        let leeway =
            if self.loose { self.leeway.get().any_surroundings() } else { self.leeway.get() };
        let matches = workbench.find_with_dead(
            haystack.pattern(),
            &needle,
            &dead.unwrap_or_default(),
            leeway,
        )?;
        let replaced =
            replacement.map(|replacement| workbench.replace(&matches, &replacement)).transpose()?;
        // The list of matches is built before the save, so that a failure to build it changes no
        // file.
        let default_max =
            if self.report.json { DEFAULT_MATCHES_IN_JSON } else { DEFAULT_MATCHES_IN_TEXT };
        let listed = workbench.list(&matches, self.list.unwrap_or(default_max))?;
        if let Some((output, replaced)) = output.zip(replaced) {
            output.save(&haystack.with_pattern(replaced), &limits)?;
        }
        self.print(matches.count(), &listed, is_stdout_taken)
    }

    /// Reads a piece, which is the needle or the replacement, for a haystack under `rule`.
    fn read_piece(&self, file: &InputFile, rule: &Rule, limits: &Limits) -> Result<Pattern> {
        let reader = self.haystack.reader_for(file, limits);
        // Markings are the states above 1 that History and Super rules add to a two-state rule. If
        // the haystack's rule has two states apart from markings, the piece keeps its own rule,
        // which determines whether the piece has markings.
        if rule.without_markings().states() == 2 {
            return file.read_secondary(&reader).map(Pattern::from);
        }
        // Otherwise the piece is read under the haystack's rule, because the piece's file may use
        // many states but name no rule, or may name a rule table that only the haystack's file
        // contains.
        let piece = Pattern::from(file.read_secondary(&reader.clone().rule(rule.without_grid()))?);
        // Reading under another rule also dropped the piece's grid, but the search must reject a
        // piece whose grid has joined edges. So a regular file is read again to restore its grid.
        // Any other input, such as a pipe, may not be readable twice.
        if file.may_block() {
            return Ok(piece);
        }
        let Ok(as_written) = file.load(|input| reader.read(input)) else { return Ok(piece) };
        let rule_on_own_grid = rule.with_grid_of(&as_written.pattern().rule())?;
        Ok(piece.with_rule(rule_on_own_grid)?)
    }

    /// Prints the total `count` of matches, and the `listed` ones.
    fn print(&self, count: Count, listed: &[Match], is_stdout_taken: bool) -> Result {
        let unlisted = count.checked_sub(&listed.len().into()).filter(|more| !more.is_zero());
        let last_line =
            unlisted.map(|more| format!("and {} more; see `--list`", with_commas(&more)));
        let to_report = |Match { corner, phase, orientation, .. }: &Match| {
            let mut report = Report::default();
            report.json("x", corner.x.to_string()).json("y", corner.y.to_string());
            report.json("orientation", orientation.to_string()).json("phase", Count::from(*phase));
            report
        };
        let line = |Match { corner, phase, orientation, .. }: &Match| {
            format!("{corner}, {orientation}, phase {phase}")
        };
        let mut report = Report::default();
        report.count_field("count", count);
        let json_items = listed.iter().map(to_report);
        let lines = listed.iter().map(line).chain(last_line);
        self.report.print_with_long_list(is_stdout_taken, &report, "matches", json_items, lines)
    }
}
