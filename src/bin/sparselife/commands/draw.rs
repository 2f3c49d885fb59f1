//! `sparselife draw`.

use clap::{Args, ValueHint};

use crate::failure::{Failure, Result};
use crate::options::{BudgetOptions, CanvasOptions, CellOptions, Input, LimitOptions, Target};
use crate::signals;

/// Draw a pattern as a PNG picture
#[derive(Args, Debug)]
#[command(mut_arg("ignore_ships", |ignore| ignore.conflicts_with("region")))]
#[command(after_help = "\
Examples:
  sparselife draw patterns/pulsar.rle -o pulsar.png --size 800x600 --theme light
  sparselife run patterns/acorn.rle -g 1000 -o - | sparselife draw - -o acorn.png --ignore-ships")]
pub(crate) struct Draw {
    /// The PNG file to write, or - for standard output
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: Target,

    #[command(flatten)]
    canvas: CanvasOptions,
    #[command(flatten)]
    cells: CellOptions,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl Draw {
    pub(crate) fn execute(self) -> Result {
        let (limits, budget) = (self.limits.within(&self.budget.memory), self.budget.start());
        self.output.check_for_image("png")?;
        self.output.check_is_not_input(&self.input.file)?;
        let pattern = self.input.pattern(&limits)?;
        self.input.check_nothing_to_count(&pattern)?;
        // An orderly stop removes the half-written file.
        let budget = budget.cancel_on(signals::interruption(false)?);
        let canvas = self.cells.apply(self.canvas.canvas(&limits)).budget(budget);
        let picture = canvas.draw_pattern(&pattern)?;
        self.output
            .store(|path| picture.save_png(path), |stdout| picture.write_png(stdout))
            .map_err(Failure::in_running)
    }
}
