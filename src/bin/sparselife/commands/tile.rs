//! `sparselife tile`.

use clap::Args;

use crate::failure::{Failure, Result};
use crate::options::{BenchOptions, Input, OutputOptions, own_size, values};

/// Repeat a pattern in columns and rows
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife tile gosper-gun --copies 1000x1 --pitch 50x20 -o battery.mc")]
pub(crate) struct Tile {
    #[command(flatten)]
    input: Input,

    /// The columns and rows, or one number for both
    #[arg(long, value_name = "CxR", value_parser = values::size::<u64>)]
    copies: (u64, u64),

    /// From one copy to the next, across and down [default: the size of the file's box]
    #[arg(long, value_name = "WxH", value_parser = values::size::<u64>)]
    pitch: Option<(u64, u64)>,

    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    bench: BenchOptions,
}

impl Tile {
    pub(crate) fn execute(self) -> Result {
        if self.pitch.is_some() && self.copies == (1, 1) {
            return Err(Failure::usage("`--pitch` has no effect on one copy"));
        }
        let (bench, limits) = self.bench.start();
        let file = self.output.prepare()?;
        let document = self.input.read(&limits)?;
        self.input.check_nothing_to_count(document.pattern())?;
        file.check_holds(document.pattern().rule())?;
        let pitch = self.pitch.map_or_else(|| own_size(&document), Ok)?;
        let tiled = bench.tile(document.pattern(), self.copies, pitch)?;
        file.save(&document.with_pattern(tiled), &limits)
    }
}
