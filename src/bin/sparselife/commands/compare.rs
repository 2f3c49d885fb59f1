//! `sparselife compare`.

use clap::{Args, ValueHint};

use crate::failure::Result;
use crate::options::{BenchOptions, InputFile, LeewayOptions, PicksOption, Purpose, ReadOptions};
use crate::report::{Report, ReportOptions};

/// Tell whether two patterns have the same cells, exactly or up to a move, a turn or a phase
///
/// Either answer has exit status 0.
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife compare glider xq4_153 --any-orientation --any-phase")]
pub(crate) struct Compare {
    /// The pattern that may be moved, turned or advanced
    #[arg(value_hint = ValueHint::FilePath)]
    first: InputFile,

    /// The pattern that it should give
    #[arg(value_hint = ValueHint::FilePath)]
    second: InputFile,

    #[command(flatten)]
    picks: PicksOption,

    /// Allow any move
    #[arg(long)]
    any_position: bool,

    #[command(flatten)]
    leeway: LeewayOptions,
    #[command(flatten)]
    reading: ReadOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    bench: BenchOptions,
}

impl Compare {
    pub(crate) fn execute(self) -> Result {
        let (bench, limits) = self.bench.start();
        let picks = self.picks.share_among(&[&self.first, &self.second], &limits)?;
        let read = |file: &InputFile, index: usize| {
            file.read_for(Purpose::Work, &picks[index].apply(self.reading.reader(file, &limits)))
        };
        let (first, second) = (read(&self.first, 0)?, read(&self.second, 1)?);
        self.reading.check_effect(&[first.format(), second.format()])?;
        let leeway =
            if self.any_position { self.leeway.get().any_position() } else { self.leeway.get() };
        let mut report = Report::default();
        match bench.compare(first.pattern(), second.pattern(), leeway)? {
            Some(placement) => report
                .fact("outcome", "same")
                .key("dx", placement.offset().0)
                .key("dy", placement.offset().1)
                .key("orientation", placement.orientation().to_string())
                .key("phase", placement.phase().to_string())
                .line("placed", format_args!("{}@{placement}", self.first)),
            None => report.fact("outcome", "different"),
        };
        self.report.print(report.null_unless_set(&["dx", "dy", "orientation", "phase"]))
    }
}
