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
use crate::signals;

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

    /// The file to write: a plot if it ends in .png, and CSV if in .csv, .txt or nothing; repeatable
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

    /// The plot's colors [default: dark]
    #[arg(long, value_name = "NAME")]
    theme: Option<ThemeName>,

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
        let (limits, budget) = (self.limits.within(&self.budget.memory), self.budget.start());
        let generations = self.generations.count(&limits)?;
        let scale = if self.log { TimeScale::Logarithmic } else { TimeScale::Linear };
        let mut curve = PopulationCurve::new(&generations)
            .samples(self.samples)
            .scale(scale)
            .all_states(self.input.counting() == Counting::AllStates)
            .limits(limits.clone());
        let canvas = sized_canvas(self.size, &limits).theme(self.theme.unwrap_or_default().into());
        self.check_outputs()?;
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

    fn check_outputs(&self) -> Result {
        for target in &self.output {
            check_extension(target)?;
            target.check()?;
            target.check_is_not_input(&self.input.file)?;
        }
        if (self.size.is_some() || self.theme.is_some()) && !self.output.iter().any(is_plot) {
            return Err(Failure::usage(
                "`--size` and `--theme` have no effect without a plot; give an `-o` that ends in .png",
            ));
        }
        Ok(())
    }
}

fn is_plot(target: &Target) -> bool {
    target.extension().is_some_and(|extension| extension == "png")
}

fn save(curve: &PopulationCurve, canvas: &Canvas, target: &Target) -> Result {
    if is_plot(target) {
        return target.store_png(&canvas.draw_curve(curve)?);
    }
    target.store(|path| curve.save_csv(path), |stdout| curve.write_csv(stdout))
}

/// Fails if the name of `target` promises a format that it would not get, such as that of a pattern.
fn check_extension(target: &Target) -> Result {
    let name = target.path().and_then(Path::file_name).unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    let is_text = match name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.') {
        Some((_, extension)) => matches!(extension, "csv" | "txt"),
        None => true,
    };
    if is_text || is_plot(target) {
        return Ok(());
    }
    Err(Failure::usage("only .csv, .txt and .png can be written here").of(target))
}
