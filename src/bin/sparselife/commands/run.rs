//! `sparselife run`: advances a pattern, reports on the result and optionally saves it.
//!
//! The command tries never to lose work. After an early stop or an error it saves the generation
//! that it reached, and if that save fails it writes a fallback file (see [`Rescue`]).

use std::time::Duration;

use clap::{ArgGroup, Args, ValueHint};
use sparselife::{Budget, Count, Document, Format, Limits, Pattern, Universe};

use crate::checkpoint::{CheckpointLoop, Resumable};
use crate::failure::{Failure, Result, stop_reason_name};
use crate::options::values::{self, UnparsedNumber};
use crate::options::{
    BudgetOptions, EngineOptions, FormatOption, InputOptions, LimitOptions, PatternFile, Target,
    headings,
};
use crate::progress::ProgressDisplay;
use crate::report::{Report, ReportOptions};
use crate::rescue::Rescue;
use crate::{console, signals};

/// Advance a pattern by any number of generations
///
/// If the run stops early (--memory, --timeout, Ctrl-C, SIGTERM or SIGHUP), the generation that it
/// reached is saved to the --output file, and the exit status is 3. A second Ctrl-C quits at once.
#[derive(Args, Debug)]
#[command(mut_arg("format", |format| format.requires("output")))]
#[command(group = ArgGroup::new("end").required(true), after_help = "\
Examples:
  sparselife run patterns/gosper-gun.rle -g 1e9
  sparselife run patterns/acorn.rle --to 5206 -o ash.mc --checkpoint 10m")]
pub(crate) struct RunCommand {
    /// Advance by N generations, such as 1000, 1e9 or 2^200
    #[arg(short, long, value_name = "N", group = "end", allow_negative_numbers = true)]
    generations: Option<UnparsedNumber>,

    /// Advance to generation N
    #[arg(long, value_name = "N", group = "end", allow_negative_numbers = true)]
    to: Option<UnparsedNumber>,

    /// Save the result to this file, or - for standard output. A name that ends in .gz is
    /// compressed
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    #[arg(help_heading = headings::OUTPUT)]
    output: Option<Target>,

    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    engine: EngineOptions,
    #[command(flatten)]
    budget: BudgetOptions,

    /// Save progress to the output file this often, such as 10m. To resume, use
    /// `run OUT --to N -o OUT`. The format cannot be CSV or an array
    #[arg(long, value_name = "TIME", value_parser = values::duration, requires = "output")]
    checkpoint: Option<Duration>,

    /// Report which engines ran, and why each was chosen
    #[arg(short, long)]
    verbose: bool,

    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl RunCommand {
    pub(crate) fn execute(self) -> Result {
        let limits = self.limits.within(&self.budget.memory);
        let deadline = self.budget.deadline();
        let budget = self.budget.start();
        // The argument is a number of generations for `-g`, and the last generation for `--to`.
        let argument = self.generations.as_ref().or(self.to.as_ref());
        let count = argument.expect("clap requires one of the two").count(&limits)?;
        let (pattern, mut saver, budget) = self.load(&limits, budget)?;
        let first = pattern.generation();
        let last = if self.to.is_some() { count } else { &first + &count };
        let (budget, bar) =
            ProgressDisplay::for_generations(budget, first.clone(), Some(last.clone()));

        let mut report = Report::default();
        let mut universe = match self.engine.universe(pattern.clone(), &limits, budget.clone()) {
            Ok(universe) => universe,
            // The budget ran out before the run could start, so the input itself is the result.
            Err(stop) if stop_reason_name(&stop).is_some() => {
                report.pattern(&pattern, self.input.counting());
                report.field("engine", self.engine.engine.to_string());
                let saved = saver.map(|mut saver| saver.save(pattern));
                return self.conclude(report, Err(stop), saved);
            }
            Err(error) => return Err(error.into()),
        };
        drop(pattern);

        let outcome = match self.checkpoint.zip(saver.as_mut()) {
            Some((interval, saver)) => {
                let job = &mut ResumableRun { universe: &mut universe, last: &last, saver };
                CheckpointLoop { interval, deadline, budget, bar: &bar }.run(job)
            }
            None => universe.advance_to(&last),
        };
        drop(bar);
        if self.verbose {
            for note in universe.history() {
                console::note(note);
            }
        }
        let reached = universe.generation();
        let outcome = match outcome {
            // If the run failed before it advanced at all, there is nothing to report or save.
            Err(error) if reached == first && stop_reason_name(&error).is_none() => {
                return Err(error.into());
            }
            outcome => outcome,
        };
        report.universe(&universe, self.input.counting());
        report.field("engine", universe.engine().to_string());
        let saved = match saver {
            Some(mut saver) => {
                // Taking the snapshot is part of saving, so running out of memory here is a failure
                // rather than an early stop.
                let snapshot = universe.to_pattern().map_err(Failure::outside_a_run);
                // Writing needs memory too, so the universe is freed first to stay within the
                // memory cap.
                drop(universe);
                Some(snapshot.and_then(|pattern| saver.save(pattern)))
            }
            None => {
                // The process is about to exit, which frees memory faster than destructors would.
                std::mem::forget(universe);
                None
            }
        };
        self.conclude(report, outcome, saved)
    }

    /// Checks the output, and reads the input. Returns the pattern, its saver if there is an
    /// output, and `budget` with cancellation by signals added.
    fn load(
        &self,
        limits: &Limits,
        budget: Budget,
    ) -> Result<(Pattern, Option<ResultSaver>, Budget)> {
        let file = self.output.as_ref().map(|target| self.format.prepare(target)).transpose()?;
        if let Some(file) = &file
            && self.checkpoint.is_some()
        {
            require_resumable(file)?;
        }
        // If the read may block, start catching signals only after it: while the program waits for
        // input it has nothing to save, and Ctrl-C should simply quit. Once the input is read,
        // there is work to save if there is an output.
        let catch_signals = || signals::cancel_on_interrupt(file.is_some());
        let early_token = if self.input.file.may_block() { None } else { Some(catch_signals()) };
        let document = self.input.read(limits)?;
        let budget = budget.cancel_on(early_token.unwrap_or_else(catch_signals)?);
        let pattern = document.pattern().clone();
        if let Some(file) = &file {
            file.check_can_hold_rule(pattern.rule())?;
        }
        Ok((pattern, file.map(|file| ResultSaver::new(file, document, limits)), budget))
    }

    /// Prints the report, and combines the `outcome` of the run and the result of the save into the
    /// command's result. A failure to print is returned only if both succeeded. `saved` is `None`
    /// if there is no output.
    fn conclude(
        &self,
        mut report: Report,
        outcome: sparselife::Result<()>,
        saved: Option<Result>,
    ) -> Result {
        if let Some(reason) = outcome.as_ref().err().and_then(stop_reason_name) {
            report.field("stopped", reason);
        }
        let is_stdout_taken = self.output.as_ref().is_some_and(Target::is_stdout);
        let printed = self.report.print_beside_output(is_stdout_taken, &report);
        let Err(failure) = outcome.map_err(Failure::from) else {
            return saved.unwrap_or(Ok(())).and(printed);
        };
        Err(failure.with_save_outcome(saved.zip(self.output.as_ref())))
    }
}

/// Saves a run's checkpoints and its result to the output file or, if that fails, to a fallback
/// file.
struct ResultSaver {
    file: PatternFile,
    limits: Limits,
    /// The input's name, author and comments, without its cells.
    metadata: Document,
    /// The generation of the input.
    first_generation: Count,
    rescue: Rescue,
}

impl ResultSaver {
    fn new(file: PatternFile, input: Document, limits: &Limits) -> Self {
        Self {
            file,
            limits: limits.clone(),
            first_generation: input.pattern().generation(),
            metadata: input.with_pattern(Pattern::default()),
            rescue: Rescue::new("macrocell", "mc"),
        }
    }

    /// Saves one generation of the run, replacing any that was saved before.
    fn save(&mut self, pattern: Pattern) -> Result {
        let document = self.metadata.clone().with_pattern(pattern);
        self.file.save(&document, &self.limits).map_err(|failure| {
            // If the run has not advanced, the result is the same as the input and needs no rescue.
            if document.pattern().generation() == self.first_generation {
                return failure;
            }
            self.rescue.save_elsewhere(failure, &self.file.target, |path| {
                document.save_with(path, Format::Macrocell, &Limits::none()).map(drop)
            })
        })
    }
}

/// A run to generation `last`, in the form that [`CheckpointLoop`] needs.
struct ResumableRun<'a> {
    universe: &'a mut Universe,
    last: &'a Count,
    saver: &'a mut ResultSaver,
}

impl Resumable for ResumableRun<'_> {
    fn resume(&mut self, budget: Budget) -> sparselife::Result<()> {
        self.universe.set_budget(budget);
        self.universe.advance_to(self.last)
    }

    fn progress(&self) -> Count {
        self.universe.generation()
    }

    fn save(&mut self) -> Result {
        self.saver.save(self.universe.to_pattern()?)
    }
}

/// Rejects an output from which a run could not resume exactly where it stopped.
fn require_resumable(file: &PatternFile) -> Result {
    match file.format {
        _ if file.target.is_stdout() => {
            Err(Failure::usage("`--checkpoint` rewrites OUT, so OUT must be a file"))
        }
        format @ (Format::Csv | Format::Array) => Err(Failure::usage(format!(
            "`--checkpoint` needs a format that keeps the rule, the position and the generation, \
             which {format} does not; use .mc, .rle or .json"
        ))),
        _ => Ok(()),
    }
}
