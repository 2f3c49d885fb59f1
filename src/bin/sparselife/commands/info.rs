//! `sparselife info`.

use clap::Args;

use crate::failure::Result;
use crate::options::{Input, LimitOptions, Purpose};
use crate::report::{Report, ReportOptions};

/// Show a pattern's population, states, bounds, rule, name and comments
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife info patterns/gosper-gun.rle")]
pub(crate) struct Info {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl Info {
    pub(crate) fn execute(self) -> Result {
        let document = self.input.read_and_edit(Purpose::Copy, &self.limits.get(), Ok)?;
        let pattern = document.pattern();
        let mut report = Report::default();
        report
            .list("name", document.name())
            .list("author", document.author())
            .pattern(pattern, self.input.counting());
        report
            .states(pattern)
            .list("comments", document.comments())
            .key("name", document.name())
            .key("author", document.author())
            .key("comments", document.comments());
        self.report.print(&report)
    }
}
