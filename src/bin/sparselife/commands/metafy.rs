//! `sparselife metafy`.

use clap::{Args, ValueHint};
use sparselife::{Document, Pattern};

use crate::failure::Result;
use crate::options::{BenchOptions, Input, InputFile, OutputOptions, own_size, values};

/// Replace each cell of a pattern by a copy of another
#[derive(Args, Debug)]
#[command(after_help = "\
Example:
  sparselife metafy glider --live pulsar --dead xs4_33 --pitch 20 -o meta.rle")]
pub(crate) struct Metafy {
    #[command(flatten)]
    input: Input,

    /// What each live cell becomes. The result has its rule
    #[arg(long, value_name = "INPUT", value_hint = ValueHint::FilePath)]
    live: InputFile,

    /// What each dead cell within the bounds becomes [default: nothing]
    #[arg(long, value_name = "INPUT", value_hint = ValueHint::FilePath)]
    dead: Option<InputFile>,

    /// From one cell's copy to the next, across and down [default: the size of the live one's box]
    #[arg(long, value_name = "WxH", value_parser = values::size::<u64>)]
    pitch: Option<(u64, u64)>,

    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    bench: BenchOptions,
}

impl Metafy {
    pub(crate) fn execute(self) -> Result {
        let (bench, limits) = self.bench.start();
        let file = self.output.prepare()?;
        let pattern = self.input.pattern(&limits)?;
        self.input.check_nothing_to_count(&pattern)?;
        let read_copy = |input: &InputFile| -> Result<Document> {
            let document = input.read(&self.input.reader_for(input, &limits))?;
            file.check_holds(document.pattern().rule())?;
            Ok(document)
        };
        let live = read_copy(&self.live)?;
        let dead = self.dead.as_ref().map(read_copy).transpose()?.map(Pattern::from);
        let pitch = self.pitch.map_or_else(|| own_size(&live), Ok)?;
        let whole = bench.metafy(&pattern, live.pattern(), dead.as_ref(), pitch)?;
        file.save_built(
            whole,
            [&self.input.file, &self.live].into_iter().chain(&self.dead),
            &limits,
        )
    }
}
