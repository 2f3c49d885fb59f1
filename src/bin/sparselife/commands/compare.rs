//! `sparselife compare`: reports whether two patterns are the same, and which placement turns the
//! first into the second.

use clap::{Args, ValueHint};

use crate::failure::Result;
use crate::options::{
    InputFile, LeewayOptions, PicksOption, ReadOptions, ReadPurpose, WorkbenchOptions,
};
use crate::report::{Report, ReportOptions};

/// Check whether two patterns are the same, optionally ignoring position, orientation or phase
///
/// The exit status is 0 whether they are the same or different.
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife compare glider xq4_153 --any-orientation --any-phase")]
pub(crate) struct CompareCommand {
    /// The first pattern, which the --any options allow to be moved, rotated, flipped or advanced
    #[arg(value_hint = ValueHint::FilePath)]
    first: InputFile,

    /// The pattern to compare the first one with
    #[arg(value_hint = ValueHint::FilePath)]
    second: InputFile,

    #[command(flatten)]
    picks: PicksOption,

    /// Also match the pattern at any other position
    #[arg(long)]
    any_position: bool,

    #[command(flatten)]
    leeway: LeewayOptions,
    #[command(flatten)]
    reading: ReadOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    workbench: WorkbenchOptions,
}

impl CompareCommand {
    pub(crate) fn execute(self) -> Result {
        let (workbench, limits) = self.workbench.start();
        // An input may hold several patterns. Its `--pick`, if it has one, chooses which to read.
        let picks = self.picks.assign_to(&[&self.first, &self.second], &limits)?;
        let read = |file: &InputFile, index: usize| {
            file.read_for(
                ReadPurpose::UseCells,
                &picks[index].apply(self.reading.reader(file, &limits)),
            )
        };
        let first = read(&self.first, 0)?;
        let second = read(&self.second, 1)?;
        self.reading.reject_unused_read_as(&[first.format(), second.format()])?;
        let leeway =
            if self.any_position { self.leeway.get().any_position() } else { self.leeway.get() };
        let mut report = Report::default();
        match workbench.compare(first.pattern(), second.pattern(), leeway)? {
            Some(placement) => {
                let (dx, dy) = placement.offset();
                report
                    .field("outcome", "same")
                    .json("dx", dx)
                    .json("dy", dy)
                    .json("orientation", placement.orientation().to_string())
                    .json("phase", placement.phase().to_string())
                    .text("placed", format_args!("{}@{placement}", self.first))
            }
            None => report.field("outcome", "different"),
        };
        self.report.print(report.null_unless_set(&["dx", "dy", "orientation", "phase"]))
    }
}
