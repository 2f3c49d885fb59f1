//! `sparselife metafy`: builds a large pattern by putting a copy of a given pattern in the place of
//! each cell of the input.

use clap::{Args, ValueHint};
use sparselife::{Document, Pattern};

use crate::failure::Result;
use crate::options::{
    InputFile, InputOptions, OutputOptions, WorkbenchOptions, default_pitch, values,
};

/// Replace each cell of a pattern with a copy of another pattern
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife metafy glider --live pulsar --dead xs4_33 --pitch 20 -o meta.rle")]
pub(crate) struct MetafyCommand {
    #[command(flatten)]
    input: InputOptions,

    /// Replace each live cell with this pattern. The result uses this pattern's rule
    #[arg(long, value_name = "INPUT", value_hint = ValueHint::FilePath)]
    live: InputFile,

    /// Replace each dead cell inside the bounding box with this pattern [default: leave it empty]
    #[arg(long, value_name = "INPUT", value_hint = ValueHint::FilePath)]
    dead: Option<InputFile>,

    /// Place the copies W cells apart horizontally and H vertically [default: the size of the
    /// --live pattern]
    #[arg(long, value_name = "WxH", value_parser = values::size::<u64>)]
    pitch: Option<(u64, u64)>,

    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    workbench: WorkbenchOptions,
}

impl MetafyCommand {
    pub(crate) fn execute(self) -> Result {
        let (workbench, limits) = self.workbench.start();
        let output = self.output.prepare()?;
        let pattern = self.input.pattern(&limits)?;
        // `--all-states` changes how cells are counted, and this command counts none.
        self.input.reject_unused_all_states(&pattern)?;
        let read_cell_pattern = |file: &InputFile| -> Result<Document> {
            let document = file.read_secondary(&self.input.reader_for(file, &limits))?;
            output.check_can_hold_rule(document.pattern().rule())?;
            Ok(document)
        };
        let live = read_cell_pattern(&self.live)?;
        let dead = self.dead.as_ref().map(read_cell_pattern).transpose()?.map(Pattern::from);
        let pitch = self.pitch.map_or_else(|| default_pitch(&live), Ok)?;
        let metapattern = workbench.metafy(&pattern, live.pattern(), dead.as_ref(), pitch)?;
        let inputs = [&self.input.file, &self.live].into_iter().chain(&self.dead);
        output.save_built(metapattern, inputs, &limits)
    }
}
