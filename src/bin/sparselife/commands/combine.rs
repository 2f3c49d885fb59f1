//! `sparselife combine`.

use clap::{Args, ValueHint};
use sparselife::workbench::{Placement, Workbench};
use sparselife::{Limits, Pattern, Rule, SetOperation};

use crate::failure::{Failure, Result};
use crate::options::values::OneOf;
use crate::options::{BenchOptions, OutputOptions, Part, ReadOptions, read_under_rule};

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

    /// Which cells to keep. A difference is the first part less all the others
    #[arg(long, value_name = "NAME", default_value = "union", value_parser = OneOf(SetOperation::ALL.to_vec()))]
    op: SetOperation,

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
        let (bench, limits) = self.bench.start();
        let file = self.output.prepare()?;
        let placements: Vec<Placement> =
            self.parts.iter().map(|part| part.placement(&limits)).collect::<Result<_>>()?;
        let parts = self.read_parts(&limits)?;
        let first_rule = parts[0].1.clone();
        for (_, rule) in &parts {
            // A part may have to be run to reach its phase, so every rule is checked before any is.
            file.check_holds(rule.clone())?;
        }
        let odd_one = parts
            .iter()
            .position(|(_, rule)| rule.without_markings() != first_rule.without_markings());

        let mut placed = Vec::new();
        for (index, (pattern, rule)) in parts.into_iter().enumerate() {
            let part = place(&bench, &pattern, rule, &placements[index]);
            placed.push(part.map_err(|error| Failure::from(error).of(&self.parts[index].file))?);
        }
        let whole = bench.combine(placed, self.op).map_err(|error| match odd_one {
            Some(index) => {
                Failure::from(error).of(&self.parts[index].file).and("`--rule` does that")
            }
            None => error.into(),
        })?;
        file.save_built(whole, self.parts.iter().map(|part| &part.file), &limits)
    }

    /// Each part's cells, with the rule and grid that they are to end on.
    fn read_parts(&self, limits: &Limits) -> Result<Vec<(Pattern, Rule)>> {
        let mut parts: Vec<(Pattern, Rule)> = Vec::new();
        for Part { file, .. } in &self.parts {
            let reader = self.reading.reader(file, limits);
            let (document, rule) = match (&self.rule, parts.first()) {
                (Some(text), None) => read_under_rule(file, reader, text)?,
                // The rule is found once, since its table may be in the first part or beside it.
                (Some(_), Some((_, rule))) => {
                    (file.read(&reader.rule(rule.without_grid()))?, rule.clone())
                }
                (None, _) => {
                    let document = file.read(&reader)?;
                    let rule = document.pattern().rule();
                    (document, rule)
                }
            };
            parts.push((document.into(), rule));
        }
        Ok(parts)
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
