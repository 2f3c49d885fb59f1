//! `sparselife info`: prints what a pattern's file contains, without running the pattern.

use clap::Args;

use crate::failure::Result;
use crate::options::{InputOptions, LimitOptions, ReadPurpose};
use crate::report::{Report, ReportOptions};

/// Show a pattern's population, states, bounding box, rule, name and comments
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife info patterns/gosper-gun.rle")]
pub(crate) struct InfoCommand {
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl InfoCommand {
    pub(crate) fn execute(self) -> Result {
        let document = self.input.read_for(ReadPurpose::DescribeOrConvert, &self.limits.get())?;
        let pattern = document.pattern();
        let mut report = Report::default();
        report
            .text_lines("name", document.name())
            .text_lines("author", document.author())
            .pattern(pattern, self.input.counting());
        report
            .states(pattern)
            .text_lines("comments", document.comments())
            .json("name", document.name())
            .json("author", document.author())
            .json("comments", document.comments());
        self.report.print(&report)
    }
}
