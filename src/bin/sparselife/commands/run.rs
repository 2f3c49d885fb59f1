//! `sparselife run`.

use std::time::Duration;

use clap::{ArgGroup, Args, ValueHint};
use sparselife::{Budget, Count, Document, Format, Limits, Pattern, Universe};

use crate::checkpoint::{Checkpoints, Resumable};
use crate::failure::{Failure, Result, stop_name};
use crate::options::values::{self, Number};
use crate::options::{
    BudgetOptions, EngineOptions, FormatOption, Input, LimitOptions, PatternFile, Target,
};
use crate::progress::Bar;
use crate::report::{Report, ReportOptions};
use crate::rescue::Rescue;
use crate::{console, signals};

/// Advance a pattern by any number of generations
///
/// If the run stops early (--memory, --timeout, Ctrl-C, SIGTERM or SIGHUP), the generation reached is
/// saved to OUT and the exit status is 3. A second Ctrl-C quits at once.
#[derive(Args, Debug)]
#[command(mut_arg("format", |format| format.requires("output")))]
#[command(group = ArgGroup::new("end").required(true), after_help = "\
Examples:
  sparselife run patterns/gosper-gun.rle -g 1e9
  sparselife run patterns/acorn.rle --to 5206 -o ash.mc --checkpoint 10m")]
pub(crate) struct Run {
    /// Advance by N generations, such as 1000, 1e9 or 2^200
    #[arg(short, long, value_name = "N", group = "end", allow_negative_numbers = true)]
    generations: Option<Number>,

    /// Advance to generation N
    #[arg(long, value_name = "N", group = "end", allow_negative_numbers = true)]
    to: Option<Number>,

    /// Save the result to this file, or - for standard output. A last .gz compresses it
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: Option<Target>,

    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    engine: EngineOptions,
    #[command(flatten)]
    budget: BudgetOptions,

    /// Rewrite OUT (any format but CSV or an array) this often; `run OUT --to N -o OUT` resumes from it
    #[arg(long, value_name = "TIME", value_parser = values::duration, requires = "output")]
    checkpoint: Option<Duration>,

    /// Say which engines ran, and why
    #[arg(short, long)]
    verbose: bool,

    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl Run {
    pub(crate) fn execute(self) -> Result {
        let (limits, deadline, budget) =
            (self.limits.within(&self.budget.memory), self.budget.deadline(), self.budget.start());
        let count = self.generations.as_ref().or(self.to.as_ref());
        let count = count.expect("clap requires one of the two").count(&limits)?;
        let (pattern, mut keeper, budget) = self.load(&limits, budget)?;
        let first = pattern.generation();
        let last = if self.to.is_some() { count } else { &first + &count };
        let (budget, bar) = Bar::attach(budget, first.clone(), Some(last.clone()));

        let mut report = Report::default();
        let mut universe = match self.engine.universe(pattern.clone(), &limits, budget.clone()) {
            Ok(universe) => universe,
            Err(stop) if stop_name(&stop).is_some() => {
                report.pattern(&pattern, self.input.counting());
                report.fact("engine", self.engine.engine.to_string());
                let saved = keeper.map(|mut keeper| keeper.save(pattern));
                return self.conclude(report, Err(stop), saved);
            }
            Err(error) => return Err(error.into()),
        };
        drop(pattern);

        let outcome = match self.checkpoint.zip(keeper.as_mut()) {
            Some((interval, keeper)) => {
                let job = &mut Job { universe: &mut universe, last: &last, keeper };
                Checkpoints { interval, deadline, budget, bar: &bar }.finish(job)
            }
            None => universe.advance_to(&last),
        };
        drop(bar);
        if self.verbose {
            universe.history().iter().for_each(console::note);
        }
        let reached = universe.generation();
        let outcome = match outcome {
            Err(error) if reached == first && stop_name(&error).is_none() => {
                return Err(error.into());
            }
            outcome => outcome,
        };
        report.universe(&universe, self.input.counting());
        report.fact("engine", universe.engine().to_string());
        let saved = match keeper {
            Some(mut keeper) => {
                let snapshot = universe.to_pattern().map_err(Failure::outside_a_run);
                // Writing needs memory too, and the cap has room only for the snapshot.
                drop(universe);
                Some(snapshot.and_then(|pattern| keeper.save(pattern)))
            }
            None => {
                // The system takes the memory back faster than the destructors would.
                std::mem::forget(universe);
                None
            }
        };
        self.conclude(report, outcome, saved)
    }

    /// Checks the output, reads the input, and has signals cancel the budget.
    fn load(&self, limits: &Limits, budget: Budget) -> Result<(Pattern, Option<Keeper>, Budget)> {
        let file = self.output.as_ref().map(|target| self.format.prepare(target)).transpose()?;
        if let Some(file) = &file
            && self.checkpoint.is_some()
        {
            require_resumable(file)?;
        }
        // While it waits for input there is nothing to save, and Ctrl-C should simply quit.
        let catch_signals = || signals::interruption(file.is_some());
        let early = (!self.input.file.may_block()).then(catch_signals);
        let document = self.input.read(limits)?;
        let budget = budget.cancel_on(early.unwrap_or_else(catch_signals)?);
        let pattern = document.pattern().clone();
        if let Some(file) = &file {
            file.check_holds(pattern.rule())?;
        }
        Ok((pattern, file.map(|file| Keeper::new(file, document, limits)), budget))
    }

    /// Prints the report, and fails with the gravest thing that went wrong.
    fn conclude(
        &self,
        mut report: Report,
        outcome: sparselife::Result<()>,
        saved: Option<Result>,
    ) -> Result {
        if let Some(reason) = outcome.as_ref().err().and_then(stop_name) {
            report.fact("stopped", reason);
        }
        let taken = self.output.as_ref().is_some_and(Target::is_stdout);
        let printed = self.report.print_unless(taken, &report);
        let Err(ended) = outcome.map_err(Failure::from) else {
            return saved.unwrap_or(Ok(())).and(printed);
        };
        Err(ended.with_fate_of_work(saved.zip(self.output.as_ref())))
    }
}

/// Saves a run's generations, somewhere else if need be.
struct Keeper {
    file: PatternFile,
    limits: Limits,
    /// The input's name, author and comments, without its cells.
    text: Document,
    first_generation: Count,
    rescue: Rescue,
}

impl Keeper {
    fn new(file: PatternFile, input: Document, limits: &Limits) -> Self {
        Self {
            file,
            limits: limits.clone(),
            first_generation: input.pattern().generation(),
            text: input.with_pattern(Pattern::default()),
            rescue: Rescue::new("macrocell", "mc"),
        }
    }

    /// Saves one generation of the run, in place of the one before.
    fn save(&mut self, pattern: Pattern) -> Result {
        let document = self.text.clone().with_pattern(pattern);
        self.file.save(&document, &self.limits).map_err(|failure| {
            // The input holds that generation already.
            if document.pattern().generation() == self.first_generation {
                return failure;
            }
            self.rescue.after(failure, &self.file.target, |path| {
                document.save_with(path, Format::Macrocell, &Limits::none()).map(drop)
            })
        })
    }
}

struct Job<'a> {
    universe: &'a mut Universe,
    last: &'a Count,
    keeper: &'a mut Keeper,
}

impl Resumable for Job<'_> {
    fn go_on(&mut self, budget: Budget) -> sparselife::Result<()> {
        self.universe.set_budget(budget);
        self.universe.advance_to(self.last)
    }

    fn progress(&self) -> Count {
        self.universe.generation()
    }

    fn save(&mut self) -> Result {
        self.keeper.save(self.universe.to_pattern()?)
    }
}

/// Refuses an output from which a run could not go on exactly where it stopped.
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
