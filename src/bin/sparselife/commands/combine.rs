//! `sparselife combine`.

use clap::{Args, ValueHint};
use sparselife::workbench::{Placement, Workbench};
use sparselife::{Count, Document, Limits, Pattern, Rule, SetOperation};

use crate::failure::{Failure, Result};
use crate::options::values::OneOf;
use crate::options::{
    BenchOptions, InputFile, OutputOptions, Part, PickOption, PicksOption, Purpose, ReadOptions,
    read_under_rule,
};

/// Parts are read before any is placed until they have so many cells, so that a fault in a late one is
/// found before a long run to an early one's phase.
const CELLS_READ_AHEAD: u64 = 100_000;

/// Join parts into one pattern, each with its own offset, orientation and phase
///
/// A part is an input, or INPUT@DX,DY[,ORIENTATION][,PHASE]. It is advanced by PHASE, turned about the
/// cell (0, 0), and then moved. A negative PHASE rewinds a part that is only objects.
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  sparselife combine glider glider@20,0,flip-x,1 -o pair.rle
  sparselife combine gosper-gun gosper-gun@0,0,30 --op xor")]
pub(crate) struct Combine {
    /// The parts
    #[arg(value_name = "PART", required = true, value_hint = ValueHint::FilePath)]
    parts: Vec<Part>,

    #[command(flatten)]
    picks: PicksOption,

    /// Which cells to keep. A difference is the first part less all the others [default: union]
    #[arg(long, value_name = "NAME", value_parser = OneOf(SetOperation::ALL.to_vec()))]
    op: Option<SetOperation>,

    /// Use this rule and grid in place of each part's
    #[arg(long, value_name = "R")]
    rule: Option<String>,

    #[command(flatten)]
    reading: ReadOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    bench: BenchOptions,
}

impl Combine {
    pub(crate) fn execute(self) -> Result {
        if self.op.is_some() && self.parts.len() == 1 {
            return Err(Failure::usage("`--op` has no effect on one part; give two or more"));
        }
        let (bench, limits) = self.bench.start();
        let file = self.output.prepare()?;
        let placements: Vec<Placement> =
            self.parts.iter().map(|part| part.placement(&limits)).collect::<Result<_>>()?;
        let mut first_rule: Option<Rule> = None;
        let mut formats = Vec::new();
        let files = Vec::from_iter(self.parts.iter().map(|part| &part.file));
        let picks = self.picks.share_among(&files, &limits)?;
        let mut unread = files.iter().zip(&picks).map(|(part, pick)| -> Result<(Pattern, Rule)> {
            let (document, rule) = self.read_part(part, pick, first_rule.as_ref(), &limits)?;
            formats.push(document.format());
            file.check_holds(rule.clone())?;
            first_rule.get_or_insert_with(|| rule.clone());
            Ok((document.into(), rule))
        });
        let (mut read_ahead, mut cells) = (Vec::new(), Count::ZERO);
        while cells < CELLS_READ_AHEAD
            && let Some((pattern, rule)) = unread.next().transpose()?
        {
            cells += pattern.occupied_population();
            read_ahead.push((pattern, rule));
        }
        let common_rule = read_ahead[0].1.without_markings();

        // A part is placed only when it is to be joined, since the memory cap may not hold them all.
        let (mut all_placed, mut odd_one) = (Ok(()), None);
        let parts = read_ahead.into_iter().map(Ok).chain(unread).zip(&placements).zip(&self.parts);
        let placed = parts.map_while(|((read, placement), Part { file, .. })| {
            let placed = read.and_then(|(pattern, rule)| {
                odd_one = (rule.without_markings() != common_rule).then_some(file);
                place(&bench, &pattern, rule, placement).map_err(|it| Failure::from(it).of(file))
            });
            placed.map_err(|failure| all_placed = Err(failure)).ok()
        });
        let whole = bench.combine(placed, self.op.unwrap_or(SetOperation::Union));
        all_placed?;
        let whole = whole.map_err(|error| match odd_one {
            Some(file) => Failure::from(error).of(file).and("`--rule` does that"),
            None => error.into(),
        })?;
        self.reading.check_effect(&formats)?;
        file.save_built(whole, files.into_iter(), &limits)
    }

    /// A part's cells, with the rule and grid that they are to end on.
    fn read_part(
        &self,
        file: &InputFile,
        pick: &PickOption,
        first_rule: Option<&Rule>,
        limits: &Limits,
    ) -> Result<(Document, Rule)> {
        let reader = pick.apply(self.reading.reader(file, limits));
        let (document, rule) = match (&self.rule, first_rule) {
            (Some(text), None) => read_under_rule(file, reader, text, Purpose::Work)?,
            // The rule is found once, since its table may be in the first part or beside it.
            (Some(_), Some(rule)) => {
                (file.read_for(Purpose::Work, &reader.rule(rule.without_grid()))?, rule.clone())
            }
            (None, _) => {
                let document = file.read_for(Purpose::Work, &reader)?;
                let rule = document.pattern().rule();
                (document, rule)
            }
        };
        Ok((document, rule))
    }
}

/// Puts a part in its place, under `rule`. Unless it is to be run, it needs to fit the grid only there.
fn place(
    bench: &Workbench,
    part: &Pattern,
    rule: Rule,
    placement: &Placement,
) -> sparselife::Result<Pattern> {
    if placement.phase() == 0 {
        bench.place(part, placement)?.with_rule(rule)
    } else {
        bench.place(&part.with_rule(rule)?, placement)
    }
}
