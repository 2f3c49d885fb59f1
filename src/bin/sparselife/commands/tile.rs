//! `sparselife tile`: builds a rectangular array of copies of a pattern.

use clap::Args;

use crate::failure::{Failure, Result};
use crate::options::{InputOptions, OutputOptions, WorkbenchOptions, default_pitch, values};

/// Repeat a pattern in columns and rows
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife tile gosper-gun --copies 1000x1 --pitch 50x20 -o battery.mc")]
pub(crate) struct TileCommand {
    #[command(flatten)]
    input: InputOptions,

    /// Make C columns and R rows of copies, or give one number for both
    #[arg(long, value_name = "CxR", value_parser = values::size::<u64>)]
    copies: (u64, u64),

    /// Place the copies W cells apart horizontally and H vertically [default: the size that the
    /// file declares, or else that of the pattern]
    #[arg(long, value_name = "WxH", value_parser = values::size::<u64>)]
    pitch: Option<(u64, u64)>,

    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    workbench: WorkbenchOptions,
}

impl TileCommand {
    pub(crate) fn execute(self) -> Result {
        if self.pitch.is_some() && self.copies == (1, 1) {
            return Err(Failure::usage("`--pitch` has no effect on one copy"));
        }
        let (workbench, limits) = self.workbench.start();
        let file = self.output.prepare()?;
        let document = self.input.read(&limits)?;
        // The `--all-states` option only changes how cells are counted, and tiling counts none.
        self.input.reject_unused_all_states(document.pattern())?;
        file.check_can_hold_rule(document.pattern().rule())?;
        let pitch = self.pitch.map_or_else(|| default_pitch(&document), Ok)?;
        let tiled = workbench.tile(document.pattern(), self.copies, pitch)?;
        file.save(&document.with_pattern(tiled), &limits)
    }
}
