//! `sparselife find`.

use clap::{Args, ValueHint};
use sparselife::workbench::{Match, Matches};
use sparselife::{Count, Limits, Pattern, Rect, Rule};

use crate::failure::Result;
use crate::options::{BenchOptions, FormatOption, Input, InputFile, LeewayOptions, Target, values};
use crate::report::{Report, ReportOptions, grouped};

/// The readable form shows no more, unless it is asked to.
const SHOWN: usize = 20;
const LISTED: usize = 100_000;

/// Find a pattern within another, and replace it
///
/// By default the cells that touch the needle's must be dead.
#[derive(Args, Debug)]
#[command(mut_arg("file", |file| file.value_name("HAYSTACK").index(1)))]
#[command(mut_arg("format", |format| format.requires("output")))]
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
        let (bench, limits) = self.bench.start();
        let file = self.output.as_ref().map(|target| self.format.prepare(target)).transpose()?;
        let haystack = self.haystack.read(&limits)?;
        let rule = haystack.pattern().rule();
        let read_piece = |file| self.read_piece(file, &rule, &limits);
        let needle = read_piece(&self.needle)?;
        let replacement = self.replace.as_ref().map(read_piece).transpose()?;
        if let Some((file, replacement)) = file.as_ref().zip(replacement.as_ref()) {
            file.check_holds(rule.clone())?;
            if replacement.populations().iter().any(|&(state, _)| state > 1) {
                file.check_holds(replacement.rule())?;
            }
        }
        let leeway =
            if self.loose { self.leeway.get().any_surroundings() } else { self.leeway.get() };
        let matches = bench.find(haystack.pattern(), &needle, leeway)?;
        if let Some((file, replacement)) = file.zip(replacement) {
            let replaced = bench.replace(&matches, &replacement)?;
            file.save(&haystack.with_pattern(replaced), &limits)?;
        }
        let report =
            describe(&matches, self.list.unwrap_or(if self.report.json { LISTED } else { SHOWN }));
        self.report.print_unless(self.output.as_ref().is_some_and(Target::is_stdout), &report)
    }

    /// Reads the needle or the replacement, for a haystack under `rule`.
    fn read_piece(&self, file: &InputFile, rule: &Rule, limits: &Limits) -> Result<Pattern> {
        let mut reader = self.haystack.reader_for(file, limits);
        // Such a piece may be bare RLE with states, or may name a table that only the haystack holds.
        // Under a two-state rule, History or Super, its own rule says whether it has markings.
        if rule.without_markings().states() > 2 {
            reader = reader.rule(rule.without_grid());
        }
        file.read(&reader).map(Pattern::from)
    }
}

fn describe(matches: &Matches, most: usize) -> Report {
    let (count, mut listed) =
        (matches.count(), Vec::from_iter(matches.within(Rect::ALL).take(most)));
    listed.sort_by_key(|found| found.corner);
    let keys = |Match { corner, phase, orientation, .. }: &Match| {
        let mut report = Report::default();
        report.key("x", corner.x.to_string()).key("y", corner.y.to_string());
        report.key("orientation", orientation.to_string()).key("phase", Count::from(*phase));
        report
    };
    let line = |Match { corner, phase, orientation, .. }: &Match| {
        format!("{corner}, {orientation}, phase {phase}")
    };
    let unlisted = count.checked_sub(&listed.len().into()).filter(|more| !more.is_zero());
    let mut report = Report::default();
    report
        .count("count", count)
        .nest_all("matches", listed.iter().map(keys))
        .list("matches", listed.iter().map(line))
        .list("", unlisted.map(|more| format!("and {} more; see `--list`", grouped(&more))));
    report
}
