//! Defines [`Reader`], which holds the options for reading a pattern file, and applies the user's
//! rule in place of the file's.
//!
//! The methods that actually read are in `read` and `collection`.

use std::path::PathBuf;

use super::collection::Pick;
use super::io::WarningKind;
use super::{Document, Reading};
use crate::base::text::{Line, malformed, quoted};
use crate::base::{Allowance, Count, Error, Limits, Result};
use crate::pattern::{CellTree, Pattern};
use crate::rule::{BOUNDARY, Rule, RuleLookup, RuleString, has_any_table};

/// The most states that any rule has.
pub(super) const MAX_RULE_STATES: u16 = 256;

/// Reads a pattern file of any format and any rule, with options that
/// [`Document::open`](crate::Document::open) does not take.
///
/// A rule table called `Name` is searched for in these places, in order:
///
/// 1. the pattern's own text, such as after the `!` that ends the cells of RLE;
/// 2. the rest of its [`Collection`](crate::Collection);
/// 3. each [`folder`](Self::folder), as `Name.rule`, `Name.table` or `Name.tree`;
/// 4. the built-in rules.
///
/// So a table that is found takes precedence over a built-in name such as `Move`. A reader searches
/// no other folder, not even the pattern's, and never treats a name as a path.
///
/// ```
/// use sparselife::{Reader, Rule};
///
/// let reader = Reader::new().rule_named("HighLife");
/// let document = reader.read("x = 3, y = 1, rule = B3/S23\n3o!".as_bytes())?;
/// assert_eq!(document.pattern().rule(), "B36/S23".parse::<Rule>()?);
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// To read a pattern whose rule table is in another folder:
///
/// ```no_run
/// let document = sparselife::Reader::new().folder("rules").open("Langtons-Loops.rle")?;
/// println!("{:?}", document.pattern().populations());
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    /// The folders to search for rule tables, in order.
    folders: Vec<PathBuf>,
    rule: Option<RuleOverride>,
    /// How to interpret a file that could be either rows of cells or a list of coordinates.
    pub(super) reading: Option<Reading>,
    /// Which pattern of a collection to read.
    pub(super) pick: Option<Pick>,
    pub(super) limits: Limits,
    /// Whether to discard the cells and the rule. This is set when a file is read only to check
    /// that it may be overwritten.
    pub(super) skips_cells: bool,
}

/// A rule that takes the place of the file's.
#[derive(Clone, Debug)]
enum RuleOverride {
    /// A rule that is ready to use.
    Resolved(Rule),
    /// A rule string, which is resolved later because its table may be in the file.
    Named(String),
}

impl Reader {
    /// Creates a reader that searches no folder and uses the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Creates a reader that returns a file's text, generation and warnings with an empty pattern.
    /// It does not search for rule tables.
    #[cfg(feature = "files")]
    pub(super) fn without_cells() -> Self {
        Self { skips_cells: true, ..Self::new().rule(Rule::LIFE) }
    }

    /// Looks for rule files in `folder` too, after any given so far.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// Gives every pattern this rule and its grid (such as a torus), as [`Pattern::with_rule`]
    /// does. The rule that the file names is then not searched for, and need not be one that can be
    /// run. If this drops boundary cells (state 6 of a History or Super rule), the document gets a
    /// warning.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule: Some(RuleOverride::Resolved(rule)), ..self }
    }

    /// Overrides the file's rule like [`rule`](Self::rule), with the rule that `text` spells out or
    /// names. Its table may be in the file that is read.
    pub fn rule_named(self, text: impl Into<String>) -> Self {
        Self { rule: Some(RuleOverride::Named(text.into())), ..self }
    }

    /// Chooses how to interpret a file that could be either rows of cells (such as `0` and
    /// `1`) or a list of coordinates. This has no effect on formats such as RLE.
    pub fn reading(self, reading: Reading) -> Self {
        Self { reading: Some(reading), ..self }
    }

    /// Reads only the pattern with this number in a [`Collection`](crate::Collection), counted
    /// from 1. Reading fails if there are fewer patterns.
    ///
    /// ```
    /// let second = sparselife::Reader::new().pick(2).read("3o!\n2o$2o!".as_bytes())?;
    /// assert_eq!(second.pattern().population(), 4);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn pick(self, number: u64) -> Self {
        Self { pick: Some(Pick::Number(number)), ..self }
    }

    /// Reads only the pattern with this name in a [`Collection`](crate::Collection). In a zip,
    /// `name` may also be the name of the pattern's file, with or without its folders and
    /// extension. Case matters only where it distinguishes two patterns. Reading fails if several
    /// patterns have the name.
    ///
    /// ```
    /// let text = "#N Blinker\nx = 3, y = 1\n3o!\n#N Block\nx = 2, y = 2\n2o$2o!";
    /// let block = sparselife::Reader::new().pick_named("block").read(text.as_bytes())?;
    /// assert_eq!(block.pattern().population(), 4);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    pub fn pick_named(self, name: impl Into<String>) -> Self {
        Self { pick: Some(Pick::Name(name.into())), ..self }
    }

    /// Reads under these limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Returns the rule that `text` spells out or names, with any grid after a colon. This reader's
    /// folders are searched for a rule table.
    ///
    /// ```
    /// assert_eq!(sparselife::Reader::new().find_rule("WireWorld")?.states(), 4);
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `text` or the rule's file is malformed. If no file is found, the error names the folders.
    pub fn find_rule(&self, text: &str) -> Result<Rule> {
        self.lookup(&[]).rule(text)
    }

    /// Returns the places to search for a rule table. `embedded` has the lines of any tables in the
    /// pattern's own text.
    pub(super) fn lookup<'a>(&'a self, embedded: &'a [Line<'a>]) -> RuleLookup<'a> {
        RuleLookup { embedded, collection: None, folders: &self.folders, limits: &self.limits }
    }

    /// Returns a copy of this reader in which the overriding rule is already parsed, if that needs
    /// no rule table. A malformed rule is thus rejected before the file is read, and is not blamed
    /// on the file.
    pub(super) fn with_rule_parsed(&self) -> Result<Self> {
        let parsed = match &self.rule {
            Some(RuleOverride::Named(text)) => {
                let written = RuleString::new(text)?;
                // A name such as `Move` stays unresolved, since a table in the file may override
                // it.
                written.resolve_without_tables()?.filter(|_| !written.is_name())
            }
            _ => None,
        };
        Ok(match parsed {
            Some(rule) => self.clone().rule(rule),
            None => self.clone(),
        })
    }

    /// Returns whether the user has given a rule to use in place of the file's.
    pub(super) fn overrides_rule(&self) -> bool {
        self.rule.is_some()
    }

    /// Returns the most states that the overriding rule may have, or 2 if there is no such rule.
    pub(super) fn max_states(&self) -> u16 {
        match &self.rule {
            None => 2,
            Some(RuleOverride::Resolved(rule)) => rule.states(),
            Some(RuleOverride::Named(_)) => MAX_RULE_STATES,
        }
    }

    /// Returns `cells` as a pattern under the overriding rule, or `None` if there is none and the
    /// caller must use the file's rule.
    ///
    /// `written` is the rule that the file states, and `embedded` has the lines of its rule tables.
    /// `find` looks up a rule by name. Any warning is added to `document`.
    pub(super) fn apply_rule_override(
        &self,
        cells: &CellTree,
        written: Option<&RuleString>,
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
            Some(RuleOverride::Resolved(rule)) => rule.clone(),
            // Errors in the user's rule must not get a line and column of the file.
            Some(RuleOverride::Named(text)) => find(text).map_err(Error::with_final_position)?,
        };
        // When a History or Super pattern (`is_marked`) gets a two-state rule, keep only its live
        // cells, which are those in odd states.
        let cells = match cells {
            CellTree::States(states)
                if rule.is_two_state() && written.is_some_and(RuleString::is_marked) =>
            {
                if states.states_present().contains(&BOUNDARY) {
                    let message = format!(
                        "the rule {rule} drops the boundary (state 6), which would have killed the cells beside it"
                    );
                    document.warn(WarningKind::Ignored, message);
                }
                states
                    .pick_cells(|state| state % 2 == 1, &Allowance::unmetered(&self.limits))?
                    .into()
            }
            _ => cells.clone(),
        };
        Pattern::from_tree(cells, rule, Count::ZERO).map(Some).map_err(Error::with_final_position)
    }
}

/// Fails if a file that names no rule holds a rule table, since it could mean either Life or that
/// table.
fn require_no_table(embedded: &[Line<'_>]) -> Result<()> {
    let Some(line) = embedded.first().filter(|_| has_any_table(embedded)) else { return Ok(()) };
    Err(line.start.attach_to(malformed(format!(
        "the file is ambiguous: it names no rule, which means Life, but it holds the table {}",
        quoted(line.text())
    ))))
}

/// Adds a warning to `document` if the `embedded` lines hold a rule table that the file's rule,
/// `written`, does not use.
fn warn_of_unused_table(
    written: Option<&RuleString>,
    embedded: &[Line<'_>],
    document: &mut Document,
) {
    // If the file states no rule, then no table is used.
    let unused = written.map_or(embedded.first(), |written| written.first_unused(embedded));
    let Some(line) = unused else { return };
    let number = line.start.line;
    let heading = quoted(line.text());
    let rule = written.map_or("Life", RuleString::text);
    let message =
        format!("line {number}: {heading} is ignored, since the rule {rule} does not come from it");
    document.warn(WarningKind::Ignored, message);
}
