//! `sparselife draw`.

use clap::{Args, ValueHint};

use crate::failure::Result;
use crate::options::{CanvasOptions, Input, LimitOptions, Target};

/// Draw a pattern as a PNG picture
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  sparselife draw patterns/pulsar.rle -o pulsar.png
  sparselife run patterns/acorn.rle -g 1000 -o - | sparselife draw - -o acorn.png --size 800x600")]
pub(crate) struct Draw {
    /// The PNG file to write, or - for standard output
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: Target,

    #[command(flatten)]
    canvas: CanvasOptions,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    limits: LimitOptions,
}

impl Draw {
    pub(crate) fn execute(self) -> Result {
        let limits = self.limits.get();
        self.output.check_for_image("png")?;
        let pattern = self.input.pattern(&limits)?;
        self.output.store_png(&self.canvas.canvas(&limits).draw_pattern(&pattern)?)
    }
}
