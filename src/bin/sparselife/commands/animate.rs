//! `sparselife animate`: runs a pattern, and writes its generations as the frames of a GIF.

use std::ops::Range;
use std::time::Duration;

use clap::{Args, ValueHint};
use sparselife::Point;
use sparselife::render::Animation;

use crate::failure::{Failure, Result};
use crate::options::values::{self, UnparsedNumber};
use crate::options::{
    BudgetOptions, CanvasOptions, CellOptions, InputOptions, LimitOptions, Target, headings,
};
use crate::progress::ProgressDisplay;
use crate::{console, signals};

/// The frame times that round to 10 ms in a GIF, which counts in hundredths of a second. Browsers
/// show such a frame for 100 ms instead. Shorter times round to zero, which `Animation` rejects
/// with an error.
const TOO_SHORT_FRAME_TIMES: Range<Duration> = Duration::from_millis(5)..Duration::from_millis(15);

/// Run a pattern and draw it as a looping GIF
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  sparselife animate patterns/pulsar.rle -o pulsar.gif --frame-time 300ms
  sparselife animate patterns/lwss.rle -o ship.gif --follow
  sparselife animate patterns/gosper-gun.rle -o gun.gif --ignore-ships
  sparselife animate patterns/acorn.rle -o acorn.gif --frames 60 --step 10 --counter")]
pub(crate) struct AnimateCommand {
    /// Write the GIF to this file, or - for standard output
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    #[arg(help_heading = headings::OUTPUT)]
    output: Target,

    /// Draw N frames, starting with the pattern as it is [default: enough for a seamless loop, or
    /// 100 if no loop is found]
    #[arg(long, value_name = "N", value_parser = values::positive::<u32>)]
    frames: Option<u32>,

    /// Advance by N generations between frames
    #[arg(long, value_name = "N", default_value = "1")]
    step: UnparsedNumber,

    /// Show each frame for this long
    #[arg(long, value_name = "TIME", default_value = "100ms", value_parser = values::duration)]
    frame_time: Duration,

    /// Move the view with the pattern, to follow a spaceship
    #[arg(long)]
    follow: bool,

    /// Move the view DX cells right and DY cells down every P generations, such as -1,0/2 or
    /// (2,1)c/6
    #[arg(long, value_name = "DX,DY/P", value_parser = velocity, allow_hyphen_values = true, conflicts_with = "follow")]
    velocity: Option<(Point, u64)>,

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

impl AnimateCommand {
    pub(crate) fn execute(self) -> Result {
        let limits = self.limits.within(&self.budget.memory);
        let budget = self.budget.start();
        let step = self.step.count(&limits)?;
        self.output.check_for_image("gif")?;
        self.output.check_is_not_input(&self.input.file)?;
        self.check_options()?;
        if TOO_SHORT_FRAME_TIMES.contains(&self.frame_time) {
            console::warn("browsers slow any frame shorter than 20 ms to 100 ms");
        }
        let pattern = self.input.pattern(&limits)?;
        self.input.reject_unused_all_states(&pattern)?;
        // Signals are caught so that the half-written file is removed before the program exits.
        let has_work_to_save = false;
        let budget = budget.cancel_on(signals::cancel_on_interrupt(has_work_to_save)?);
        let (budget, _bar) = ProgressDisplay::for_generations(budget, pattern.generation(), None);
        let animation = self
            .frames
            .map_or_else(Animation::default, Animation::new)
            .step(step)
            .frame_time(self.frame_time)
            .follow(self.follow)
            .canvas(self.cells.apply(self.canvas.canvas(&limits)))
            .budget(budget);
        let animation = match self.velocity {
            Some((Point { x, y }, period)) => animation.velocity(x, y, period),
            None => animation,
        };
        // `store` reports a stop, such as a timeout, as a failure to save. Here the pattern runs
        // while the file is written, so `restore_early_stop` reports it as a run that stopped
        // early.
        self.output
            .store(
                |path| animation.save_gif(&pattern, path),
                |stdout| animation.write_gif(&pattern, stdout),
            )
            .map_err(Failure::restore_early_stop)
    }

    /// Rejects options that would have no effect.
    fn check_options(&self) -> Result {
        if self.cells.ignore_ships && self.canvas.region.is_some() && !self.follow {
            return Err(Failure::usage(
                "`--ignore-ships` has no effect on a `--region`, unless `--follow` is also given",
            ));
        }
        Ok(())
    }
}

/// Parses `DX,DY/P` or `(DX,DY)c/P` into a displacement and the number of generations it takes.
fn velocity(text: &str) -> Result<(Point, u64), String> {
    let (before_slash, period) = text.split_once('/').ok_or("expected DX,DY/P, such as -1,0/2")?;
    let in_parentheses = before_slash.strip_prefix('(').and_then(|rest| rest.strip_suffix(")c"));
    let displacement = values::point(in_parentheses.unwrap_or(before_slash))
        .map_err(|error| format!("before the slash: {error}"))?;
    let period = values::positive(period).map_err(|error| format!("the period: {error}"))?;
    Ok((displacement, period))
}
