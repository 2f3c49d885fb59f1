//! The options of reading a file.

use std::path::PathBuf;

use super::collection::Pick;
use super::io::WarningKind;
use super::{Document, Reading};
use crate::base::text::{Line, malformed, quoted};
use crate::base::{Allowance, Count, Error, Limits, Result};
use crate::pattern::{CellTree, Pattern};
use crate::rule::{BOUNDARY, Lookup, Rule, WrittenRule, has_any_table};

/// Reads a pattern file of any format and any rule, with options that [`Document::open`](crate::Document::open)
/// does not take.
///
/// A rule table called `Name` is looked for in the pattern's own file, after the `!`; then in the rest of
/// its [`Collection`](crate::Collection); then in each [`folder`](Self::folder), as `Name.rule`, `Name.table` or `Name.tree`; and then among those that
/// are built in. A reader looks in no other folder, not even the pattern's, and a name is never a path. So a
/// table that is found takes the place of a common name such as `Move`.
///
/// ```no_run
/// let document = sparselife::Reader::new().folder("rules").open("Langtons-Loops.rle")?;
/// println!("{:?}", document.pattern().populations());
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    folders: Vec<PathBuf>,
    rule: Option<GivenRule>,
    pub(super) reading: Option<Reading>,
    pub(super) pick: Option<Pick>,
    pub(super) limits: Limits,
    /// Whether only what a file holds besides its cells and its rule is wanted.
    pub(super) skips_cells: bool,
}

/// A rule that takes the place of the file's.
#[derive(Clone, Debug)]
enum GivenRule {
    Found(Rule),
    Named(String),
}

impl Reader {
    /// A reader that looks in no folder, under the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// A reader that gives a file's text, generation and warnings, with an empty pattern. It looks for no table.
    #[cfg(feature = "files")]
    pub(super) fn without_cells() -> Self {
        Self { skips_cells: true, ..Self::new().rule(Rule::LIFE) }
    }

    /// Looks for rule files in `folder` too, after any given so far.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// Gives every pattern this rule and grid, as [`Pattern::with_rule`] does. The rule that its file names
    /// is then not looked for, and need not be one that can be run. If this drops a boundary, the document has a warning.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule: Some(GivenRule::Found(rule)), ..self }
    }

    /// As [`rule`](Self::rule), for the rule that `text` spells out or names. Its table may be in the file
    /// that is read.
    pub fn rule_named(self, text: impl Into<String>) -> Self {
        Self { rule: Some(GivenRule::Named(text.into())), ..self }
    }

    /// Says how to take a file that could be read in two ways. A file in a format such as RLE is read as
    /// that, whatever `reading` is.
    pub fn reading(self, reading: Reading) -> Self {
        Self { reading: Some(reading), ..self }
    }

    /// Reads only this pattern of a [`Collection`](crate::Collection), counted from 1. It is an error if there
    /// are not so many.
    ///
    /// ```
    /// let second = sparselife::Reader::new().pick(2).read("3o!\n2o$2o!".as_bytes())?;
    /// assert_eq!(second.pattern().population(), 4);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn pick(self, number: u64) -> Self {
        Self { pick: Some(Pick::Number(number)), ..self }
    }

    /// As [`pick`](Self::pick), for the pattern that has this name. In a zip it may also be the name of the
    /// pattern's file, with or without its folders and extension. Case matters only where it tells two patterns
    /// apart. It is an error if several have the name.
    pub fn pick_named(self, name: impl Into<String>) -> Self {
        Self { pick: Some(Pick::Name(name.into())), ..self }
    }

    /// Reads under these limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The rule that `text` spells out or names, with any grid after a colon.
    ///
    /// # Errors
    /// If it is malformed, or its file is. If no file is found, the error names the folders.
    pub fn find_rule(&self, text: &str) -> Result<Rule> {
        self.lookup(&[]).rule(text)
    }

    /// `embedded` has the lines of any tables that came with the pattern.
    pub(super) fn lookup<'a>(&'a self, embedded: &'a [Line<'a>]) -> Lookup<'a> {
        Lookup { embedded, collection: None, folders: &self.folders, limits: &self.limits }
    }

    /// This reader, with its rule found already if that needs no table. So a malformed rule is refused
    /// before the file is read, and is not blamed on the file.
    pub(super) fn prepared(&self) -> Result<Self> {
        let spelled = match &self.rule {
            Some(GivenRule::Named(text)) => {
                let written = WrittenRule::new(text)?;
                written.spelled()?.filter(|_| !written.is_name())
            }
            _ => None,
        };
        Ok(spelled.into_iter().fold(self.clone(), Self::rule))
    }

    pub(super) fn has_rule(&self) -> bool {
        self.rule.is_some()
    }

    /// The most states that its rule may have. It is 2 if there is no rule.
    pub(super) fn most_states(&self) -> u16 {
        match &self.rule {
            None => 2,
            Some(GivenRule::Found(rule)) => rule.states(),
            Some(GivenRule::Named(_)) => 256,
        }
    }

    /// The pattern of `cells` under this reader's rule, or `None` if it has no rule. `written` is the file's own.
    /// `find` gives the rule that a name stands for. Any warning goes to `document`.
    pub(super) fn under_given_rule(
        &self,
        cells: &CellTree,
        written: Option<&WrittenRule>,
        embedded: &[Line<'_>],
        find: impl FnOnce(&str) -> Result<Rule>,
        document: &mut Document,
    ) -> Result<Option<Pattern>> {
        let rule = match &self.rule {
            _ if self.skips_cells => {
                warn_of_unused_table(written, embedded, document);
                return Ok(Some(Pattern::default()));
            }
            None => {
                if written.is_none() {
                    require_no_table(embedded)?;
                }
                warn_of_unused_table(written, embedded, document);
                return Ok(None);
            }
            Some(GivenRule::Found(rule)) => rule.clone(),
            Some(GivenRule::Named(text)) => find(text).map_err(Error::with_final_place)?,
        };
        let cells = match cells {
            CellTree::States(states)
                if rule.is_two_state() && written.is_some_and(WrittenRule::is_marked) =>
            {
                if states.states_present().contains(&BOUNDARY) {
                    let message = format!(
                        "the rule {rule} drops the boundary (state 6), which would have killed the cells beside it"
                    );
                    document.warn(WarningKind::Ignored, message);
                }
                states.picked(|state| state % 2 == 1, &Allowance::unmetered(&self.limits))?.into()
            }
            _ => cells.clone(),
        };
        Pattern::from_tree(cells, rule, Count::ZERO).map(Some).map_err(Error::with_final_place)
    }
}

/// For a file that names no rule.
fn require_no_table(embedded: &[Line<'_>]) -> Result<()> {
    let Some(line) = embedded.first().filter(|_| has_any_table(embedded)) else { return Ok(()) };
    Err(line.start.mark(malformed(format!(
        "the file is ambiguous: it names no rule, which means Life, but it holds the table {}",
        quoted(line.text())
    ))))
}

fn warn_of_unused_table(
    written: Option<&WrittenRule>,
    embedded: &[Line<'_>],
    document: &mut Document,
) {
    let unused = written.map_or(embedded.first(), |written| written.first_unused(embedded));
    let Some(line) = unused else { return };
    let (number, heading) = (line.start.line, quoted(line.text()));
    let rule = written.map_or("Life", WrittenRule::text);
    let message =
        format!("line {number}: {heading} is ignored, since the rule {rule} does not come from it");
    document.warn(WarningKind::Ignored, message);
}
