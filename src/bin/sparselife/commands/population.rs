//! `sparselife population`: runs a pattern, samples its population, and writes the samples as CSV
//! or as a PNG plot.

use std::path::Path;

use clap::{Args, ValueHint};
use sparselife::render::{Canvas, PopulationCurve, TimeScale};

use crate::failure::{Failure, Result};
use crate::options::values::{self, UnparsedNumber};
use crate::options::{
    BudgetOptions, EngineOptions, InputOptions, LimitOptions, Target, ThemeName, headings,
    sized_canvas,
};
use crate::progress::ProgressDisplay;
use crate::report::Counting;
use crate::rescue::Rescue;
use crate::signals;

/// Record a pattern's population over time, as CSV or as a plot
///
/// If the run stops early, the samples taken so far are written, and the exit status is 3.
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  sparselife population patterns/r-pentomino.rle -g 1200 -o r.csv -o r.png
  sparselife population patterns/gosper-gun.rle -g 1e9 --log --samples 20")]
pub(crate) struct PopulationCommand {
    /// Run for N generations
    #[arg(short, long, value_name = "N", allow_negative_numbers = true)]
    generations: UnparsedNumber,

    /// Write to this file, or - for standard output. A .png file gets a plot, and a file with .csv,
    /// .txt or no extension gets CSV. Can be repeated
    #[arg(short, long, value_name = "OUT", default_value = "-", value_hint = ValueHint::FilePath)]
    #[arg(help_heading = headings::OUTPUT)]
    output: Vec<Target>,

    /// Take at most N samples after the first
    #[arg(long, value_name = "N", default_value = "1000", value_parser = values::positive::<u32>)]
    samples: u32,

    /// Space the samples logarithmically, and plot time on a logarithmic axis
    #[arg(long)]
    log: bool,

    /// Set the plot's width and height in pixels
    #[arg(long, value_name = "WxH", value_parser = values::size::<u32>)]
    #[arg(help_heading = headings::PICTURE)]
    size: Option<(u32, u32)>,

    /// Use this color theme for the plot [default: dark]
    #[arg(long, value_name = "NAME", help_heading = headings::PICTURE)]
    theme: Option<ThemeName>,

    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    engine: EngineOptions,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl PopulationCommand {
    pub(crate) fn execute(self) -> Result {
        let limits = self.limits.within(&self.budget.memory);
        let budget = self.budget.start();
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
            // Drawing the empty curve rejects a bad `--size` before the run instead of after it.
            drop(canvas.draw_curve(&curve)?);
        }

        let pattern = self.input.pattern(&limits)?;
        let last_generation = pattern.generation() + generations;
        let has_work_to_save = true;
        let budget = budget.cancel_on(signals::cancel_on_interrupt(has_work_to_save)?);
        let (budget, bar) =
            ProgressDisplay::for_generations(budget, pattern.generation(), Some(last_generation));
        let run_result = curve.record(&mut self.engine.universe(pattern, &limits, budget)?);
        drop(bar);
        // If the run ended before its first sample, there is nothing to write.
        if curve.points().is_empty() {
            return Ok(run_result?);
        }

        // Every output is attempted, even if an earlier one fails. The first failure is returned.
        let mut rescue = Rescue::new("CSV", "csv");
        let mut all_saved = Ok(());
        for target in &self.output {
            let saved = save(&curve, &canvas, target).map_err(|failure| {
                rescue.save_elsewhere(failure, target, |path| curve.save_csv(path))
            });
            all_saved = all_saved.and(saved);
        }
        all_saved?;
        run_result
            .map_err(|error| Failure::from(error).followed_by("the samples so far were written"))
    }

    /// Checks that every output can be written, and that one of them is a plot if `--size` or
    /// `--theme` is given.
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

/// Rejects a `target` whose extension names a format other than CSV, text or PNG, such as `.rle`.
/// CSV and text may have a further `.gz`, which makes the file compressed.
fn check_extension(target: &Target) -> Result {
    let name = target.path().and_then(Path::file_name).unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    let name_without_gz = name.strip_suffix(".gz").unwrap_or(&name);
    let is_text = match name_without_gz.rsplit_once('.') {
        Some((_, extension)) => matches!(extension, "csv" | "txt"),
        None => true,
    };
    if is_text || is_plot(target) {
        return Ok(());
    }
    Err(Failure::usage("only .csv, .txt and .png can be written here").prefixed_with(target))
}
