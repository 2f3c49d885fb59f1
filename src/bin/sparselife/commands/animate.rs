//! `sparselife animate`.

use std::time::Duration;

use clap::{Args, ValueHint};
use sparselife::Point;
use sparselife::render::Animation;

use crate::failure::{Failure, Result};
use crate::options::values::{self, Number};
use crate::options::{BudgetOptions, CanvasOptions, CellOptions, Input, LimitOptions, Target};
use crate::progress::Bar;
use crate::{console, signals};

/// Draw a run as a GIF that loops
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  sparselife animate patterns/pulsar.rle -o pulsar.gif --frame-time 300ms
  sparselife animate patterns/lwss.rle -o ship.gif --follow
  sparselife animate patterns/gosper-gun.rle -o gun.gif --ignore-ships
  sparselife animate patterns/acorn.rle -o acorn.gif --frames 60 --step 10 --counter")]
pub(crate) struct Animate {
    /// The GIF file to write, or - for standard output
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: Target,

    /// The number of frames, of which the first is the pattern as it is [default: as many as close the loop, or else 100]
    #[arg(long, value_name = "N", value_parser = values::positive::<u32>)]
    frames: Option<u32>,

    /// The generations between frames
    #[arg(long, value_name = "N", default_value = "1")]
    step: Number,

    /// How long each frame shows
    #[arg(long, value_name = "TIME", default_value = "100ms", value_parser = values::duration)]
    frame_time: Duration,

    /// Travel with the pattern, as for a spaceship
    #[arg(long)]
    follow: bool,

    /// Travel DX cells right and DY down in every P generations, such as -1,0/2 or (2,1)c/6
    #[arg(long, value_name = "DX,DY/P", value_parser = velocity, allow_hyphen_values = true, conflicts_with = "follow")]
    velocity: Option<(Point, u64)>,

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

impl Animate {
    pub(crate) fn execute(self) -> Result {
        let (limits, budget) = (self.limits.within(&self.budget.memory), self.budget.start());
        let step = self.step.count(&limits)?;
        self.output.check_for_image("gif")?;
        self.output.check_is_not_input(&self.input.file)?;
        self.check_options()?;
        if (Duration::from_millis(5)..Duration::from_millis(15)).contains(&self.frame_time) {
            console::warn("browsers show a frame of under 20 ms for 100 ms");
        }
        let pattern = self.input.pattern(&limits)?;
        self.input.check_nothing_to_count(&pattern)?;
        // An orderly stop removes the half-written file.
        let budget = budget.cancel_on(signals::interruption(false)?);
        let (budget, _bar) = Bar::attach(budget, pattern.generation(), None);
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
        self.output
            .store(
                |path| animation.save_gif(&pattern, path),
                |stdout| animation.write_gif(&pattern, stdout),
            )
            .map_err(Failure::in_running)
    }

    fn check_options(&self) -> Result {
        if self.cells.ignore_ships && self.canvas.region.is_some() && !self.follow {
            return Err(Failure::usage(
                "`--ignore-ships` has no effect on a `--region`, unless that is to `--follow` the pattern",
            ));
        }
        Ok(())
    }
}

/// `DX,DY/P` or `(DX,DY)c/P`.
fn velocity(text: &str) -> Result<(Point, u64), String> {
    let (cells, period) = text.split_once('/').ok_or("expected DX,DY/P, such as -1,0/2")?;
    let cells = cells.strip_prefix('(').and_then(|rest| rest.strip_suffix(")c")).unwrap_or(cells);
    let cells = values::point(cells).map_err(|error| format!("before the slash: {error}"))?;
    Ok((cells, values::positive(period).map_err(|error| format!("the period: {error}"))?))
}
