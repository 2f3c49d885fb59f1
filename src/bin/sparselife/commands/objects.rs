//! `sparselife objects`: lists the still lifes, oscillators and spaceships in the current
//! generation of a pattern, and reports the cells that belong to none.
//!
//! *Markings* are the extra states with which History and Super rules annotate a pattern.

use clap::{Args, ValueHint};
use sparselife::analysis::Analyzer;

use crate::failure::Result;
use crate::options::{BudgetOptions, FormatOption, InputOptions, LimitOptions, Target};
use crate::report::{Report, ReportOptions, with_commas};

/// List the objects in a pattern's current generation, with their positions, phases and directions
#[derive(Args, Debug)]
#[command(mut_arg("format", |format| format.requires("rest")))]
#[command(after_help = "\
Example:
  sparselife run gosper-gun -g 100 -o - | sparselife objects - --rest gun.rle")]
pub(crate) struct ObjectsCommand {
    #[command(flatten)]
    input: InputOptions,

    /// Save the cells that belong to no object, and any markings, to this file
    #[arg(long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    rest: Option<Target>,

    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    budget: BudgetOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

impl ObjectsCommand {
    pub(crate) fn execute(self) -> Result {
        let limits = self.limits.within(&self.budget.memory);
        let budget = self.budget.start();
        let file = self.rest.as_ref().map(|target| self.format.prepare(target)).transpose()?;
        let document = self.input.read(&limits)?;
        if let Some(file) = &file {
            file.check_can_hold_rule(document.pattern().rule())?;
        }
        let inventory =
            Analyzer::new().limits(limits.clone()).budget(budget).objects(document.pattern())?;
        let objects = inventory.objects();
        if let Some(file) = &file {
            file.save(&document.with_pattern(inventory.rest()), &limits)?;
        }

        // `counting` decides whether dead cells with markings count. They do with `--all-states`.
        let population = self.input.counting().population(inventory.rest());
        let bounds = self.input.counting().bounds(inventory.rest());
        let mut rest = Report::default();
        rest.json("population", &population).json("bounds", &bounds);
        let left_over = match bounds {
            Some(bounds) => format!("{} cells, within {bounds}", with_commas(&population)),
            None => "nothing".to_owned(),
        };
        // `sightings` lists the objects in the JSON report, and `text_lines` in the text report.
        let mut report = Report::default();
        report
            .count_field("count", objects.len())
            .sightings(objects)
            .text_lines("objects", objects)
            .json_object("rest", &rest)
            .text("left over", left_over);
        self.report.print_beside_output(self.rest.as_ref().is_some_and(Target::is_stdout), &report)
    }
}
