//! The main pattern that a command reads, and the options that change its rule, grid and position.
//!
//! A file's declared box is the rectangle that the file itself gives: the size in an RLE header, or
//! the rows and columns of a board typed as text. Messages call it "the file's own box".

use clap::{Args, ValueHint};
use sparselife::{Document, Limits, Pattern, Reader, Rule};

use super::headings;
use super::pick::PickOption;
use super::reading::{InputFile, ReadOptions, ReadPurpose, read_under_rule};
use crate::console;
use crate::failure::{Failure, Result};
use crate::report::Counting;

const DECLARED_BOX_ADVICE: &str = "`--walls` or `--torus` makes the file's own box the grid";

/// The input file of a command that reads one main pattern, and the options for reading it.
#[derive(Args, Debug)]
pub(crate) struct InputOptions {
    /// The pattern to read: a file in any format, an apgcode such as xq4_153, a name such as
    /// gosper-gun or beehive, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub(crate) file: InputFile,

    #[command(flatten)]
    pick: PickOption,

    /// Replace the file's rule and grid with R, such as B36/S23, or Life:T100,100 for a torus
    #[arg(long, value_name = "R", help_heading = headings::INPUT)]
    rule: Option<String>,

    /// Center the pattern on the origin, which is also the center of a bounded grid
    #[arg(long, help_heading = headings::INPUT)]
    center: bool,

    /// Use a bounded grid with dead cells outside it, sized by the file's RLE header or by its rows
    /// and columns
    #[arg(long, conflicts_with_all = ["center", "torus"], help_heading = headings::INPUT)]
    walls: bool,

    /// Use a grid whose edges wrap around, sized by the file's RLE header or by its rows and
    /// columns
    #[arg(long, conflicts_with = "center", help_heading = headings::INPUT)]
    torus: bool,

    #[command(flatten)]
    reading: ReadOptions,

    /// Count every cell that is not in state 0, as Golly does. This includes the dead cells that
    /// History and Super rules mark
    #[arg(long, help_heading = headings::INPUT)]
    all_states: bool,
}

impl InputOptions {
    /// Reads the file, applies the options, and prints any warnings about the file.
    pub(crate) fn read(&self, limits: &Limits) -> Result<Document> {
        self.read_for(ReadPurpose::UseCells, limits)
    }

    /// Reads the file as [`read`](Self::read) does, for any `purpose`.
    pub(crate) fn read_for(&self, purpose: ReadPurpose, limits: &Limits) -> Result<Document> {
        let no_edit = Ok;
        self.read_and_edit(purpose, limits, no_edit)
    }

    /// Reads the file as [`read`](Self::read) does, and also returns the reader's warnings.
    pub(crate) fn read_with_warnings(&self, limits: &Limits) -> Result<(Document, Vec<String>)> {
        let (document, rule) = self.document_and_rule(ReadPurpose::UseCells, limits)?;
        let warnings = Vec::from_iter(document.warnings().iter().map(ToString::to_string));
        let no_edit = Ok;
        Ok((self.edit_and_place(document, rule, limits, no_edit)?, warnings))
    }

    /// Reads the file as [`read`](Self::read) does, and returns only its pattern.
    pub(crate) fn pattern(&self, limits: &Limits) -> Result<Pattern> {
        self.read(limits).map(Pattern::from)
    }

    /// Reads the file and applies `edit` to its pattern. The cells need to fit a bounded grid only
    /// after the edit and `--center`. The declared box is kept unless one of those two changes the
    /// pattern.
    pub(crate) fn read_and_edit(
        &self,
        purpose: ReadPurpose,
        limits: &Limits,
        edit: impl FnOnce(Pattern) -> Result<Pattern>,
    ) -> Result<Document> {
        let (document, rule) = self.document_and_rule(purpose, limits)?;
        self.edit_and_place(document, rule, limits, edit)
    }

    /// Applies `edit` and `--center` on the unbounded plane, and then puts the cells on the grid of
    /// `rule`.
    fn edit_and_place(
        &self,
        document: Document,
        rule: Rule,
        limits: &Limits,
        edit: impl FnOnce(Pattern) -> Result<Pattern>,
    ) -> Result<Document> {
        let original = document.pattern().with_rule(rule.without_grid())?;
        let mut pattern = edit(original.clone())?;
        // A user who names a grid as large as the declared box probably wants the cells where
        // `--walls` would put them. If they end up elsewhere, the message suggests that option.
        let is_placed_by_options = (self.center || self.rule.is_some()) && pattern == original;
        let probably_intended =
            if is_placed_by_options { placed_as_by_walls(&document, &rule) } else { None };
        if self.center {
            pattern = pattern.centered_with(limits)?;
        }
        let keeps_box = pattern == original;
        let pattern = pattern.with_rule(rule).map_err(|error| {
            let failure = Failure::from(error).prefixed_with(&self.file);
            match probably_intended {
                Some(_) => failure.followed_by(DECLARED_BOX_ADVICE),
                None if self.center || self.walls || self.torus => failure,
                None => failure.followed_by("`--center` may make the cells fit"),
            }
        })?;
        if probably_intended.is_some_and(|intended| !intended.has_same_cells(&pattern)) {
            let file = &self.file;
            console::warn(format_args!(
                "{file}: the cells are not at the same position in the grid as in the file; \
                 {DECLARED_BOX_ADVICE}"
            ));
        }
        let declared_box = document.declared_box().filter(|_| keeps_box);
        Ok(document.with_pattern(pattern).with_declared_box(declared_box))
    }

    /// Returns a reader for `file` that ignores every input option except `--rules`. It suits a
    /// secondary input, such as the pattern that `find` looks for.
    pub(crate) fn reader_for(&self, file: &InputFile, limits: &Limits) -> Reader {
        self.reading.folders.reader(Some(file), limits)
    }

    /// Rejects the options that apply only to a pattern, for an input that is a map (the rectangle
    /// of X and O marks that `capture` works on).
    pub(crate) fn reject_pattern_only_options(&self) -> Result {
        if self.rule.is_some() || self.center || self.walls || self.torus || self.all_states {
            let cause =
                "this is a map, which has no rule, no grid and no states for the options to change";
            return Err(Failure::usage(cause).prefixed_with(&self.file));
        }
        Ok(())
    }

    /// Returns whether `--rule` was given.
    pub(crate) fn replaces_rule(&self) -> bool {
        self.rule.is_some()
    }

    /// Returns which cells the command's report counts.
    pub(crate) fn counting(&self) -> Counting {
        if self.all_states { Counting::AllStates } else { Counting::LiveCells }
    }

    /// Returns whether `--center` was given.
    pub(crate) fn centers(&self) -> bool {
        self.center
    }

    /// Rejects `--all-states`, for a command that counts no cells.
    ///
    /// The option is accepted under History and Super rules, for compatibility with release 1.1.0.
    /// In that release it kept those rules' markings (their extra states), which this release
    /// always keeps.
    pub(crate) fn reject_unused_all_states(&self, pattern: &Pattern) -> Result {
        let rule = pattern.rule();
        let is_history_or_super = rule != rule.without_markings();
        if self.all_states && !is_history_or_super {
            return Err(Failure::usage(
                "`--all-states` has no effect, since this command counts no cells and keeps every state",
            ));
        }
        Ok(())
    }

    /// Reads the file. Returns its document, and the rule and grid that its cells must end up on.
    fn document_and_rule(&self, purpose: ReadPurpose, limits: &Limits) -> Result<(Document, Rule)> {
        let reader = self.pick.apply(self.reading.reader(&self.file, limits));
        let (document, rule) = match &self.rule {
            Some(text) => read_under_rule(&self.file, reader, text, purpose)?,
            None => {
                let document = self.file.read_for(purpose, &reader)?;
                let rule = document.pattern().rule();
                (document, rule)
            }
        };
        self.reading.reject_unused_read_as(&[document.format()])?;
        let on_declared_box = if self.walls {
            document.with_walls()
        } else if self.torus {
            document.on_torus()
        } else {
            return Ok((document, rule));
        };
        let document = on_declared_box
            .map_err(|error| Failure::outside_a_run(error).prefixed_with(&self.file))?;
        let rule_on_box = document.pattern().rule();
        if self.rule.is_some() && rule.bounds().is_some() && rule != rule_on_box {
            return Err(Failure::usage(format!(
                "`--rule {rule}` names one grid, but the file's box makes it {rule_on_box}"
            )));
        }
        Ok((document, rule_on_box))
    }
}

/// Returns the cells as `--walls` would place them, if the grid of `rule` has the same size as the
/// file's declared box.
fn placed_as_by_walls(document: &Document, rule: &Rule) -> Option<Pattern> {
    let (declared_box, grid) = document.declared_box().zip(rule.bounds())?;
    if !rule.is_finite()
        || declared_box.width() != grid.width()
        || declared_box.height() != grid.height()
    {
        return None;
    }
    document.clone().with_walls().ok().map(Pattern::from)
}
