//! `sparselife combine`: places several input patterns, called parts, and merges them with a set
//! operation such as a union.

use clap::{Args, ValueHint};
use sparselife::workbench::{Placement, Workbench};
use sparselife::{Count, Document, Limits, Pattern, Rule, SetOperation};

use crate::failure::{Failure, Result};
use crate::options::values::OneOf;
use crate::options::{
    InputFile, OutputOptions, PartArgument, PickOption, PicksOption, ReadOptions, ReadPurpose,
    WorkbenchOptions, headings, read_under_rule,
};

/// Parts are read ahead, before any is placed, until they total this many cells. Placing a part can
/// be slow if it must be advanced, so reading ahead finds an unreadable later part sooner. The
/// remaining parts are read one at a time, to save memory.
const READ_AHEAD_CELLS: u64 = 100_000;

/// Combine several patterns into one, each with its own offset, orientation and phase
///
/// Each part is INPUT or INPUT@DX,DY[,ORIENTATION][,PHASE]. The part is advanced by PHASE
/// generations, rotated or flipped about the cell (0, 0), and then moved by DX,DY. A negative PHASE
/// rewinds the part, which must then consist only of still lifes, oscillators and spaceships.
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  sparselife combine glider glider@20,0,flip-x,1 -o pair.rle
  sparselife combine gosper-gun gosper-gun@0,0,30 --op xor")]
pub(crate) struct CombineCommand {
    /// The patterns to combine, each with an optional placement after an @
    #[arg(value_name = "PART", required = true, value_hint = ValueHint::FilePath)]
    parts: Vec<PartArgument>,

    #[command(flatten)]
    picks: PicksOption,

    /// Combine the parts with this set operation. A difference is the first part minus all the
    /// others [default: union]
    #[arg(long, value_name = "NAME", value_parser = OneOf(SetOperation::ALL.to_vec()))]
    op: Option<SetOperation>,

    /// Replace each part's rule and grid with R, such as B36/S23, or Life:T100,100 for a torus
    #[arg(long, value_name = "R", help_heading = headings::INPUT)]
    rule: Option<String>,

    #[command(flatten)]
    reading: ReadOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    workbench: WorkbenchOptions,
}

impl CombineCommand {
    pub(crate) fn execute(self) -> Result {
        if self.op.is_some() && self.parts.len() == 1 {
            return Err(Failure::usage("`--op` has no effect on one part; give two or more"));
        }
        let (workbench, limits) = self.workbench.start();
        let output = self.output.prepare()?;
        let placements: Vec<Placement> =
            self.parts.iter().map(|part| part.placement(&limits)).collect::<Result<_>>()?;
        let mut first_rule: Option<Rule> = None;
        let mut formats = Vec::new();
        let files = Vec::from_iter(self.parts.iter().map(|part| &part.file));
        let picks = self.picks.assign_to(&files, &limits)?;
        // This iterator is lazy: it reads each part only when that part is asked for.
        let mut unread = files.iter().zip(&picks).map(|(file, pick)| -> Result<(Pattern, Rule)> {
            let (document, rule) = self.read_part(file, pick, first_rule.as_ref(), &limits)?;
            formats.push(document.format());
            output.check_can_hold_rule(rule.clone())?;
            first_rule.get_or_insert_with(|| rule.clone());
            Ok((document.into(), rule))
        });
        let mut read_ahead = Vec::new();
        let mut cells = Count::ZERO;
        while cells < READ_AHEAD_CELLS
            && let Some((pattern, rule)) = unread.next().transpose()?
        {
            cells += pattern.occupied_population();
            read_ahead.push((pattern, rule));
        }
        // The loop has read at least one part. Rules are compared without the markings (extra
        // states) of History and Super, so Life and LifeHistory count as the same.
        let (_, rule_of_first) = &read_ahead[0];
        let common_rule = rule_of_first.without_markings();

        // Each part is placed only when `workbench.combine` asks for it, because all the placed
        // parts together may not fit in the memory cap. That method takes patterns, not `Result`s,
        // so a failure ends the iterator and is kept in `all_placed`.
        let mut all_placed = Ok(());
        // The file of the latest part, if its rule differs from that of the first part. The
        // workbench stops at such a part, so this is the file to name in the error.
        let mut file_with_other_rule = None;
        let all_read = read_ahead.into_iter().map(Ok).chain(unread);
        let parts = all_read.zip(&placements).zip(&self.parts);
        let placed_parts = parts.map_while(|((read, placement), PartArgument { file, .. })| {
            let placed = read.and_then(|(pattern, rule)| {
                file_with_other_rule = (rule.without_markings() != common_rule).then_some(file);
                place(&workbench, &pattern, rule, placement)
                    .map_err(|error| Failure::from(error).prefixed_with(file))
            });
            match placed {
                Ok(pattern) => Some(pattern),
                Err(failure) => {
                    all_placed = Err(failure);
                    None
                }
            }
        });
        let whole = workbench.combine(placed_parts, self.op.unwrap_or(SetOperation::Union));
        all_placed?;
        let whole = whole.map_err(|error| match file_with_other_rule {
            Some(file) => {
                Failure::from(error).prefixed_with(file).followed_by("use `--rule` to set the rule")
            }
            None => error.into(),
        })?;
        self.reading.reject_unused_read_as(&formats)?;
        output.save_built(whole, files.into_iter(), &limits)
    }

    /// Reads one part. Returns its document, and the rule and grid that its cells must end up on.
    /// `first_rule` is that rule for the first part, or `None` if this is the first part.
    fn read_part(
        &self,
        file: &InputFile,
        pick: &PickOption,
        first_rule: Option<&Rule>,
        limits: &Limits,
    ) -> Result<(Document, Rule)> {
        let reader = pick.apply(self.reading.reader(file, limits));
        let (document, rule) = match (&self.rule, first_rule) {
            (Some(text), None) => read_under_rule(file, reader, text, ReadPurpose::UseCells)?,
            // Later parts reuse the rule that `--rule` resolved to for the first part, because the
            // rule's table may be in that part's file or folder.
            (Some(_), Some(rule)) => (
                file.read_for(ReadPurpose::UseCells, &reader.rule(rule.without_grid()))?,
                rule.clone(),
            ),
            (None, _) => {
                let document = file.read_for(ReadPurpose::UseCells, &reader)?;
                let rule = document.pattern().rule();
                (document, rule)
            }
        };
        Ok((document, rule))
    }
}

/// Applies `placement` to `part`, and puts it on the grid of `rule`. A part that is not advanced
/// needs to fit that grid only after it has been moved.
fn place(
    workbench: &Workbench,
    part: &Pattern,
    rule: Rule,
    placement: &Placement,
) -> sparselife::Result<Pattern> {
    if placement.phase() == 0 {
        workbench.place(part, placement)?.with_rule(rule)
    } else {
        workbench.place(&part.with_rule(rule)?, placement)
    }
}
