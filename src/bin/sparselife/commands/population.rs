//! `sparselife population`.

use std::path::Path;

use clap::{Args, ValueHint};
use sparselife::render::{Canvas, PopulationCurve, TimeScale};

use crate::failure::{Failure, Result};
use crate::options::values::{self, Number};
use crate::options::{
    BudgetOptions, EngineOptions, Input, LimitOptions, Target, ThemeName, sized_canvas,
};
use crate::progress::Bar;
use crate::report::Counting;
use crate::rescue::Rescue;
use crate::{console, signals};

/// Record population against time, as CSV or as a plot
///
/// If the run stops early, the samples so far are written and the exit status is 3.
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  sparselife population patterns/r-pentomino.rle -g 1200 -o r.csv -o r.png
  sparselife population patterns/gosper-gun.rle -g 1e9 --log --samples 20")]
pub(crate) struct Population {
    /// Run for N generations
    #[arg(short, long, value_name = "N", allow_negative_numbers = true)]
    generations: Number,

    /// The file to write: a plot if it ends in .png, and otherwise CSV; repeatable
    #[arg(short, long, value_name = "OUT", default_value = "-", value_hint = ValueHint::FilePath)]
    output: Vec<Target>,

    /// The most samples to take after the first
    #[arg(long, value_name = "N", default_value = "1000", value_parser = values::positive::<u32>)]
    samples: u32,

    /// Sample and plot time logarithmically
    #[arg(long)]
    log: bool,

    /// The plot's width and height in pixels
    #[arg(long, value_name = "WxH", value_parser = values::size::<u32>)]
    size: Option<(u32, u32)>,

    /// The plot's colors
    #[arg(long, value_name = "NAME", default_value = "dark")]
    theme: ThemeName,

    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    engine: EngineOptions,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl Population {
    pub(crate) fn execute(self) -> Result {
        let (limits, budget) = (self.limits.get(), self.budget.start());
        let generations = self.generations.count(&limits)?;
        let scale = if self.log { TimeScale::Logarithmic } else { TimeScale::Linear };
        let mut curve = PopulationCurve::new(&generations)
            .samples(self.samples)
            .scale(scale)
            .all_states(self.input.counting() == Counting::AllStates)
            .limits(limits.clone());
        let canvas = sized_canvas(self.size, &limits).theme(self.theme.into());
        self.output.iter().try_for_each(Target::check)?;
        self.output.iter().for_each(warn_of_extension);
        if self.size.is_some() {
            // A size that will be refused should be so before the run.
            drop(canvas.draw_curve(&curve)?);
        }

        let pattern = self.input.pattern(&limits)?;
        let last = pattern.generation() + generations;
        let budget = budget.cancel_on(signals::interruption(true)?);
        let (budget, bar) = Bar::attach(budget, pattern.generation(), Some(last));
        let recorded = curve.record(&mut self.engine.universe(pattern, &limits, budget)?);
        drop(bar);
        if curve.points().is_empty() {
            return Ok(recorded?);
        }

        // One file that fails must not cost the others.
        let mut rescue = Rescue::new("CSV", "csv");
        let saves = self.output.iter().map(|target| {
            save(&curve, &canvas, target)
                .map_err(|failure| rescue.after(failure, target, |path| curve.save_csv(path)))
        });
        Vec::from_iter(saves).into_iter().collect::<Result>()?;
        recorded.map_err(|error| Failure::from(error).and("the samples so far were written"))
    }
}

fn save(curve: &PopulationCurve, canvas: &Canvas, target: &Target) -> Result {
    match target.extension().as_deref() {
        Some("png") => target.store_png(&canvas.draw_curve(curve)?),
        _ => target.store(|path| curve.save_csv(path), |stdout| curve.write_csv(stdout)),
    }
}

/// Warns if the name of `target` promises a format other than the one that it will get.
fn warn_of_extension(target: &Target) {
    let name = target.path().and_then(Path::file_name).unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    let is_text = match name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.') {
        Some((_, extension)) => matches!(extension, "csv" | "txt"),
        None => true,
    };
    if !is_text && !name.ends_with(".png") {
        console::warn(format_args!("{target}: this will be CSV; a plot is written only to .png"));
    }
}
