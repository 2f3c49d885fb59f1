//! The main pattern that a command reads, and the rule and grid that it is put under.

use clap::{Args, ValueHint};
use sparselife::{Document, Limits, Pattern, Reader, Rule};

use super::pick::PickOption;
use super::reading::{InputFile, Purpose, ReadOptions, read_under_rule};
use crate::console;
use crate::failure::{Failure, Result};
use crate::report::Counting;

const OWN_BOX: &str = "`--walls` or `--torus` makes the file's own box the grid";

#[derive(Args, Debug)]
pub(crate) struct Input {
    /// A file in any format, an apgcode, a name such as gosper-gun or beehive, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub(crate) file: InputFile,

    #[command(flatten)]
    pick: PickOption,

    /// Use this rule and grid in place of the file's, such as B36/S23 or Life:T100,100
    #[arg(long, value_name = "R")]
    rule: Option<String>,

    /// Center the pattern on the origin, where a bounded grid lies
    #[arg(long)]
    center: bool,

    /// Make the file's own box the grid, with walls
    #[arg(long, conflicts_with_all = ["center", "torus"])]
    walls: bool,

    /// Make the file's own box the grid, with its edges joined
    #[arg(long, conflicts_with = "center")]
    torus: bool,

    #[command(flatten)]
    reading: ReadOptions,

    /// Count every cell that is not in state 0, as Golly does, and so the markings of History and Super
    #[arg(long)]
    all_states: bool,
}

impl Input {
    /// Reads the file, and warns of its oddities.
    pub(crate) fn read(&self, limits: &Limits) -> Result<Document> {
        self.read_and_edit(Purpose::Work, limits, Ok)
    }

    /// As [`read`](Self::read), and returns the warnings too.
    pub(crate) fn read_with_warnings(&self, limits: &Limits) -> Result<(Document, Vec<String>)> {
        let (document, rule) = self.document_and_rule(Purpose::Work, limits)?;
        let warnings = Vec::from_iter(document.warnings().iter().map(ToString::to_string));
        Ok((self.edit_and_place(document, rule, limits, Ok)?, warnings))
    }

    /// Reads the file for its pattern alone.
    pub(crate) fn pattern(&self, limits: &Limits) -> Result<Pattern> {
        self.read(limits).map(Pattern::from)
    }

    /// Reads the file, and applies `edit`. Only the final cells need to fit a bounded grid. The file's
    /// box is kept unless the edit or `--center` changes the pattern.
    pub(crate) fn read_and_edit(
        &self,
        purpose: Purpose,
        limits: &Limits,
        edit: impl FnOnce(Pattern) -> Result<Pattern>,
    ) -> Result<Document> {
        let (document, rule) = self.document_and_rule(purpose, limits)?;
        self.edit_and_place(document, rule, limits, edit)
    }

    fn edit_and_place(
        &self,
        document: Document,
        rule: Rule,
        limits: &Limits,
        edit: impl FnOnce(Pattern) -> Result<Pattern>,
    ) -> Result<Document> {
        let original = document.pattern().with_rule(rule.without_grid())?;
        let mut pattern = edit(original.clone())?;
        let is_placed_by_hand = (self.center || self.rule.is_some()) && pattern == original;
        let meant = if is_placed_by_hand { board_of_own_box(&document, &rule) } else { None };
        if self.center {
            pattern = pattern.centered_with(limits)?;
        }
        let keeps_box = pattern == original;
        let pattern = pattern.with_rule(rule).map_err(|error| {
            let failure = Failure::from(error).of(&self.file);
            match meant {
                Some(_) => failure.and(OWN_BOX),
                None if self.center || self.walls || self.torus => failure,
                None => failure.and("`--center` may make them fit"),
            }
        })?;
        if meant.is_some_and(|meant| !meant.has_same_cells(&pattern)) {
            let file = &self.file;
            console::warn(format_args!(
                "{file}: the cells do not lie in the grid as they do in the file; {OWN_BOX}"
            ));
        }
        let declared_box = document.declared_box().filter(|_| keeps_box);
        Ok(document.with_pattern(pattern).with_declared_box(declared_box))
    }

    /// A reader for another input of the command, such as a needle. Of these options, only `--rules`
    /// applies to it.
    pub(crate) fn reader_for(&self, other: &InputFile, limits: &Limits) -> Reader {
        self.reading.folders.reader(Some(other), limits)
    }

    /// Refuses the options that only a pattern can take.
    pub(crate) fn check_suits_a_map(&self) -> Result {
        if self.rule.is_some() || self.center || self.walls || self.torus || self.all_states {
            let cause =
                "this is a map, which has no rule, no grid and no states for the options to change";
            return Err(Failure::usage(cause).of(&self.file));
        }
        Ok(())
    }

    pub(crate) fn replaces_rule(&self) -> bool {
        self.rule.is_some()
    }

    /// Which cells the command's report counts.
    pub(crate) fn counting(&self) -> Counting {
        if self.all_states { Counting::AllStates } else { Counting::LiveCells }
    }

    pub(crate) fn centers(&self) -> bool {
        self.center
    }

    /// Refuses `--all-states` in a command that counts no cells. Under History and Super the option also asks
    /// for the markings to be kept, as it did in release 1.1.0, and they are.
    pub(crate) fn check_nothing_to_count(&self, pattern: &Pattern) -> Result {
        let rule = pattern.rule();
        if self.all_states && rule == rule.without_markings() {
            return Err(Failure::usage(
                "`--all-states` has no effect, since this command counts no cells and keeps every state",
            ));
        }
        Ok(())
    }

    /// The file as it is read, and the rule and grid that its cells are to end on.
    fn document_and_rule(&self, purpose: Purpose, limits: &Limits) -> Result<(Document, Rule)> {
        let reader = self.pick.apply(self.reading.reader(&self.file, limits));
        let (document, rule) = match &self.rule {
            Some(text) => read_under_rule(&self.file, reader, text, purpose)?,
            None => {
                let document = self.file.read_for(purpose, &reader)?;
                let rule = document.pattern().rule();
                (document, rule)
            }
        };
        self.reading.check_effect(&[document.format()])?;
        let on_own_box = match (self.walls, self.torus) {
            (true, _) => document.with_walls(),
            (_, true) => document.on_torus(),
            _ => return Ok((document, rule)),
        };
        let document = on_own_box.map_err(|error| Failure::outside_a_run(error).of(&self.file))?;
        let own = document.pattern().rule();
        if self.rule.is_some() && rule.bounds().is_some() && rule != own {
            return Err(Failure::usage(format!(
                "`--rule {rule}` names one grid, but the file's box makes it {own}"
            )));
        }
        Ok((document, own))
    }
}

/// The cells as `--walls` would place them, if the grid of `rule` is the size of the file's box. That is
/// then probably the board that was meant.
fn board_of_own_box(document: &Document, rule: &Rule) -> Option<Pattern> {
    let (own_box, grid) = document.declared_box().zip(rule.bounds())?;
    if !rule.is_finite() || own_box.width() != grid.width() || own_box.height() != grid.height() {
        return None;
    }
    document.clone().with_walls().ok().map(Pattern::from)
}
