//! `sparselife draw`: writes one generation of a pattern as a PNG picture.

use clap::{Args, ValueHint};

use crate::failure::{Failure, Result};
use crate::options::{
    BudgetOptions, CanvasOptions, CellOptions, InputOptions, LimitOptions, Target, headings,
};
use crate::signals;

/// Draw a pattern as a PNG picture
#[derive(Args, Debug)]
#[command(mut_arg("ignore_ships", |ignore| ignore.conflicts_with("region")))]
#[command(after_help = "\
Examples:
  sparselife draw patterns/pulsar.rle -o pulsar.png --size 800x600 --theme light
  sparselife run patterns/acorn.rle -g 1000 -o - | sparselife draw - -o acorn.png --ignore-ships")]
pub(crate) struct DrawCommand {
    /// Write the picture to this PNG file, or - for standard output
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    #[arg(help_heading = headings::OUTPUT)]
    output: Target,

    #[command(flatten)]
    canvas: CanvasOptions,
    #[command(flatten)]
    cells: CellOptions,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl DrawCommand {
    pub(crate) fn execute(self) -> Result {
        let limits = self.limits.within(&self.budget.memory);
        let budget = self.budget.start();
        self.output.check_for_image("png")?;
        self.output.check_is_not_input(&self.input.file)?;
        let pattern = self.input.pattern(&limits)?;
        // The shared input options include `--all-states`, which has no effect on a picture.
        // For compatibility, it is still accepted if the pattern has a History or Super rule.
        self.input.reject_unused_all_states(&pattern)?;
        // Signals are caught so that the half-written file is removed before the program exits.
        let has_work_to_save = false;
        let budget = budget.cancel_on(signals::cancel_on_interrupt(has_work_to_save)?);
        let canvas = self.cells.apply(self.canvas.canvas(&limits)).budget(budget);
        let picture = canvas.draw_pattern(&pattern)?;
        // `store` reports a stop, such as a timeout, as a failure to save. Encoding the PNG is part
        // of the budgeted work, so `restore_early_stop` gives a stop there the same exit status as
        // a stop while drawing.
        self.output
            .store(|path| picture.save_png(path), |stdout| picture.write_png(stdout))
            .map_err(Failure::restore_early_stop)
    }
}
