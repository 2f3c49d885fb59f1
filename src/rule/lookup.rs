//! Resolves a rule string, such as `B3/S23`, `HighLife` or `Langtons-Loops:T100,100`, to a
//! [`Rule`].
//!
//! The part after any colon gives the *grid*: the size of a bounded universe, and how its edges are
//! joined. The part before it is either a *notation*, which defines the rule by itself, or a
//! *name*. [`RuleLookup`] searches for a name in this order, so a user's rule table can override a
//! built-in name:
//!
//! 1. The tables that are embedded in the pattern's own file.
//! 2. The tables of the collection (a file of several patterns) that the pattern came from.
//! 3. The rule files in the given folders.
//! 4. The built-in rules: WireWorld, Brian's Brain, and common names such as `HighLife`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::table::{self, GollyTable};
use super::two_state::names;
use super::{Family, Grid, Rule, RuleError, Topology, notation, suffix};
use crate::base::text::{Line, Source, malformed, quoted};
use crate::base::{Error, ErrorKind, Limits, Remedy, Result};

/// The limit on the length of a rule string. Only a Larger than Life rule that lists its weights or
/// many counts comes near it.
const MAX_RULE_BYTES: usize = 1 << 14;

/// The extensions of rule files, in the order in which they are tried. Each is paired with its
/// *default section*: a file that has no section headings is read as that one section.
pub(crate) const EXTENSIONS: [(&str, Option<&str>); 3] =
    [("rule", None), ("table", Some(table::TABLE)), ("tree", Some(table::TREE))];

/// Rules that Golly implements in its source code, and so has no rule file for.
const HARD_CODED_IN_GOLLY: [&str; 3] = ["JvN29", "Nobili32", "Hutton32"];

/// The built-in WireWorld table. An electron head (1) becomes a tail (2), a tail becomes wire (3),
/// and wire becomes a head if it is next to one or two heads.
const WIREWORLD: &str = "\
@RULE WireWorld
@TABLE
n_states:4
neighborhood:Moore
symmetries:permute
var a={0,1,2,3}
var b=a
var c=a
var d=a
var e=a
var f=a
var g=a
var h=a
var s={0,2,3}
var t=s
var u=s
var v=s
var w=s
var x=s
1,a,b,c,d,e,f,g,h,2
2,a,b,c,d,e,f,g,h,3
3,1,a,s,t,u,v,w,x,1
@COLORS
1 98 168 240
2 255 255 255
3 184 94 52";

/// A rule string whose grid has been parsed, but whose name has not yet been looked up.
#[derive(Clone)]
pub(crate) struct RuleString {
    /// The whole string, including any grid.
    text: String,
    grid: Grid,
    /// Whether the shift of the grid's joined edges was written as a negative number, as in
    /// `:T20-3,10`.
    negative_shift: bool,
}

impl RuleString {
    /// Parses the grid of `text`. Fails if the text is too long or the grid is malformed.
    pub(crate) fn new(text: &str) -> Result<Self> {
        let text = text.trim();
        let parsed = match text.split_once(':') {
            _ if text.len() > MAX_RULE_BYTES => {
                Err(RuleError::malformed(format!("it is longer than {MAX_RULE_BYTES} bytes")))
            }
            Some((_, grid)) => suffix::parse(grid),
            None => Ok((Grid::UNBOUNDED, false)),
        };
        let (grid, negative_shift) = parsed.map_err(|error| error.into_error(text))?;
        Ok(Self { text: text.to_owned(), grid, negative_shift })
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn grid(&self) -> Grid {
        self.grid
    }

    /// Returns the part before the grid, which is a name or a notation.
    fn name(&self) -> &str {
        // `split` always yields at least one piece.
        self.text.split(':').next().unwrap_or_default().trim_end()
    }

    /// Returns whether the rule is given by a name rather than a notation, so that a rule file may
    /// define it.
    pub(crate) fn is_name(&self) -> bool {
        is_name(self.name())
    }

    /// Returns the rule that the text gives as a notation or as the common name of a two-state
    /// rule, without searching for tables. Returns `None` for any other name. A full lookup may
    /// still find a table that overrides a common name.
    pub(crate) fn resolve_without_tables(&self) -> Result<Option<Rule>> {
        let family = notation::parse(self.name()).map_err(|error| error.into_error(&self.text));
        match family.and_then(|family| self.on_grid(Rule::from_family(family))) {
            // A name that does not parse is no error, because a table may define it.
            Err(_) if self.is_name() => Ok(None),
            rule => rule.map(Some),
        }
    }

    /// Returns an upper bound on the rule's number of states, which is 256 for a name. Fails if the
    /// notation is invalid. The grid is not checked.
    pub(crate) fn max_states(&self) -> Result<u16> {
        match notation::parse(self.name()) {
            _ if self.is_name() => Ok(256),
            Ok(family) => Ok(Rule::from_family(family).states()),
            Err(error) => Err(error.into_error(&self.text)),
        }
    }

    /// Returns the `@RULE` line of the first of the `embedded` rules that this rule string does not
    /// refer to.
    pub(crate) fn first_unused<'a>(&self, embedded: &'a [Line<'a>]) -> Option<&'a Line<'a>> {
        table::first_unused(embedded, self.name())
    }

    /// Returns whether the string is a History or Super rule, such as `LifeHistory`: a two-state
    /// *base rule* with extra states that mark cells. This includes one that cannot run, such as
    /// one with B0 (birth with no neighbors).
    pub(crate) fn is_marked(&self) -> bool {
        matches!(notation::parse(self.name()), Ok(Family::Marked { .. }))
    }

    /// Puts `rule` on this string's grid. Fails if it cannot run there.
    fn on_grid(&self, rule: Rule) -> Result<Rule> {
        let grid = match &rule.family {
            Family::Range(range) => match self.text.split_once(':') {
                // As in Golly, a range rule (Larger than Life or HROT) enlarges a grid that is too
                // small for it, even one with sides of 0. So `:T0,0`, which was parsed as the
                // unbounded plane, here means the smallest torus that the rule allows.
                Some((_, suffix)) if !self.grid.is_bounded() && suffix.contains(['T', 't']) => {
                    range.enlarged(Grid {
                        topology: Topology::Torus { top_shift: 0, side_shift: 0 },
                        ..self.grid
                    })
                }
                Some(_) => range.enlarged(self.grid),
                None => self.grid,
            },
            _ => self.grid,
        };
        Rule { grid, negative_shift: self.negative_shift, ..rule }.validated()
    }
}

impl Rule {
    /// Returns the rule string, and any table text, to save with a pattern in `folder` so that the
    /// pattern opens with this rule again.
    ///
    /// A built-in rule is saved by name alone, unless a rule file in `folder` would override that
    /// name. In that case its table is saved too. A History or Super rule has no table, so its name
    /// is replaced by its notation: `LifeHistory` becomes `B3/S23History`.
    pub(crate) fn as_saved_in(&self, folder: Option<&Path>) -> (String, Option<&str>) {
        let text = self.to_string();
        let (name, grid) = text.split_at(text.find(':').unwrap_or(text.len()));
        let is_overridden = || folder.is_some_and(|folder| !rule_files(folder, name).is_empty());
        match (&self.family, self.table()) {
            (_, Some(table)) if !is_built_in(table.text()) || is_overridden() => {
                (text, Some(table.text()))
            }
            (Family::Marked { base, marking, .. }, _)
                if is_valid_file_stem(name) && is_overridden() =>
            {
                (format!("{base}{}{grid}", marking.suffix()), None)
            }
            _ => (text, None),
        }
    }
}

/// Returns the files in `folder` that may hold the table `name`. Each is paired with its default
/// section from [`EXTENSIONS`].
fn rule_files(folder: &Path, name: &str) -> Vec<(PathBuf, Option<&'static str>)> {
    let files = EXTENSIONS.map(|(extension, section)| (format!("{name}.{extension}"), section));
    let exact = files.iter().map(|(file, section)| (folder.join(file), *section));
    let exact = Vec::from_iter(exact.filter(|(path, _)| path.is_file()));
    // Built-in names ignore case, so a file that overrides one may differ in case too, and finding
    // it means listing the folder. That is skipped for names that start with `Life`, because Life
    // and LifeHistory are common enough that a listing for each pattern would slow the reading of a
    // collection.
    if !exact.is_empty() || name.starts_with("Life") || built_in(name).is_err() {
        return exact;
    }
    // `join(".")` makes an empty path mean the current folder.
    let Ok(listing) = fs::read_dir(folder.join(".")) else { return Vec::new() };
    let any_case = listing.flatten().filter_map(|entry| {
        let found = entry.file_name();
        let (_, section) = files.iter().find(|(file, _)| found.eq_ignore_ascii_case(file))?;
        Some((folder.join(found), *section))
    });
    let mut any_case = Vec::from_iter(any_case.filter(|(path, _)| path.is_file()));
    any_case.sort();
    any_case
}

/// Returns the rule that `name`, a built-in name or a notation, gives when no table overrides it.
fn built_in(name: &str) -> Result<Rule, RuleError> {
    // In these names, a space stands for an optional separator, such as an apostrophe.
    let is_called = |words| names::is_spelling_of(words, &name.to_ascii_lowercase());
    if is_called("wire world") {
        // This table is valid and has no limits to exceed, so no error is expected.
        return Rule::from_text(WIREWORLD, &Limits::none()).map_err(|_| RuleError::Unknown);
    }
    // Brian's Brain is `/2/3`: no cell survives, two neighbors cause a birth, and it has three
    // states.
    let notation = if is_called("brian s brain") { "/2/3" } else { name };
    notation::parse(notation).map(Rule::from_family)
}

/// Returns whether a table may be called `name`: it must be a valid file name, and not a rule in a
/// notation.
pub(super) fn is_name(name: &str) -> bool {
    // A name such as `2x2-blocks` starts like a notation, so text counts as a notation only if all
    // of it parses. Common names such as `HighLife` also parse, but a table may override them.
    is_valid_file_stem(name) && (notation::is_common_name(name) || notation::parse(name).is_err())
}

/// Returns whether `name` is valid as the name of a rule file, without its extension. A path is
/// never valid.
fn is_valid_file_stem(name: &str) -> bool {
    const MAX_NAME_BYTES: usize = 200;
    // These are invalid in a file name, or have a meaning in a pattern file's header.
    const FORBIDDEN: &str = r#"/\:*?"<>|#,;="#;
    let is_allowed = |character: char| {
        let is_printable_ascii = character.is_ascii_graphic() || character == ' ';
        character.is_alphanumeric() || (is_printable_ascii && !FORBIDDEN.contains(character))
    };
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && !name.starts_with('.')
        && name.chars().all(is_allowed)
}

/// Returns whether `text` is the text of a built-in table, which need not be saved with a pattern.
pub(super) fn is_built_in(text: &str) -> bool {
    text.trim_end() == WIREWORLD
}

/// Splits the serde form of a rule into the rule string (its first line) and the lines of its
/// table. The lines are empty if there is no table or it is built in.
pub(crate) fn split_stored<'a>(
    text: &'a str,
    limits: &Limits,
) -> Result<(&'a str, Vec<Line<'static>>)> {
    match text.trim_start().split_once('\n') {
        Some((name, table)) if !is_built_in(table) => {
            Ok((name, Source::open(&mut table.as_bytes(), limits)?.remaining_lines()?))
        }
        Some((name, _)) => Ok((name, Vec::new())),
        None => Ok((text, Vec::new())),
    }
}

/// A callback that returns the rule of the table with the given name, if it has one.
pub(crate) type FindTable<'a> = &'a dyn Fn(&str) -> Result<Option<Rule>>;

/// The places to search for a rule table, in the order in which they are tried. The built-in rules
/// are tried last.
pub(crate) struct RuleLookup<'a> {
    /// The lines of the pattern's file that may hold embedded tables.
    pub(crate) embedded: &'a [Line<'a>],
    /// The tables of the collection that the pattern is in.
    pub(crate) collection: Option<FindTable<'a>>,
    /// The folders to search for rule files.
    pub(crate) folders: &'a [PathBuf],
    pub(crate) limits: &'a Limits,
}

impl<'a> RuleLookup<'a> {
    /// Returns a lookup that finds only notations and built-in rules.
    pub(crate) fn built_in_only(limits: &'a Limits) -> Self {
        Self { embedded: &[], collection: None, folders: &[], limits }
    }

    /// Resolves the rule string `text`, including its grid.
    pub(crate) fn rule(&self, text: &str) -> Result<Rule> {
        let written = RuleString::new(text)?;
        let name = written.name();
        let rule = match self.find(&written)? {
            Some(rule) => rule,
            None => built_in(name).map_err(|error| match error {
                RuleError::Unknown if written.is_name() => self.not_found(name),
                _ => error.into_error(written.text()),
            })?,
        };
        written.on_grid(rule)
    }

    /// Returns the rule of the user's table for `written`, if there is one.
    ///
    /// Fails if `written` is a notation, and an embedded table has that name but behaves
    /// differently.
    fn find(&self, written: &RuleString) -> Result<Option<Rule>> {
        let name = written.name();
        let matches_notation =
            |rule: &Rule| notation::parse(name).is_ok_and(|family| family == rule.family);
        match self.embedded_table(name)? {
            Some(rule) if written.is_name() => return Ok(Some(rule)),
            Some(rule) if !matches_notation(&rule) => {
                return Err(malformed(format!(
                    "the file is ambiguous: {} is a rule's notation, but a table of that name does \
                     something else; rename the table",
                    quoted(name)
                )));
            }
            _ => {}
        }
        if !written.is_name() {
            return Ok(None);
        }
        // Ignore a table that behaves like the rule that `notation::parse` gives for its name.
        // Golly's folder has such tables for Life and LifeHistory, and using them would embed them
        // in every saved file.
        Ok(self.external_table(name)?.filter(|rule| !matches_notation(rule)))
    }

    /// Compiles the embedded table called `name`, if there is one.
    pub(crate) fn embedded_table(&self, name: &str) -> Result<Option<Rule>> {
        Ok(GollyTable::find_in(self.embedded, name, self.limits)?.map(Rule::from_table))
    }

    /// Searches for the table `name` in the pattern's collection, and then in the folders.
    fn external_table(&self, name: &str) -> Result<Option<Rule>> {
        if let Some(rule) = self.collection.map_or(Ok(None), |find| find(name))? {
            return Ok(Some(rule));
        }
        for (path, section) in self.folders.iter().flat_map(|folder| rule_files(folder, name)) {
            let read = || {
                let mut file = File::open(&path)?;
                self.read_table(&mut *Source::open(&mut file, self.limits)?, name, section)
            };
            if let Some(rule) = read().map_err(|error| error.in_file(&path))? {
                return Ok(Some(rule));
            }
        }
        Ok(None)
    }

    /// Reads and compiles a rule file as the table `name`. `section` is its default section from
    /// [`EXTENSIONS`].
    ///
    /// Returns `None` if the file has only colors, icons or names, so that the search can go on.
    pub(crate) fn read_table(
        &self,
        file: &mut Source<'_>,
        name: &str,
        section: Option<&str>,
    ) -> Result<Option<Rule>> {
        let lines = file.read_whole(|source| source.remaining_lines())?;
        if table::has_only_decorations(&lines) {
            return Ok(None);
        }
        Ok(Some(Rule::from_table(GollyTable::from_file(&lines, name, section, self.limits)?)))
    }

    /// Returns the error for a `name` that no table or built-in rule has. It lists the folders that
    /// were searched.
    fn not_found(&self, name: &str) -> Error {
        let shown = |folder: &PathBuf| match folder.as_os_str().is_empty() {
            true => ".".to_owned(),
            false => folder.display().to_string(),
        };
        let why = if self.folders.is_empty() {
            format!(
                "no table is embedded or built in, and no folder was given to search for \
                 {name}.rule"
            )
        } else {
            format!(
                "no table is embedded or built in, and there is no {name}.rule, .table or .tree in {}",
                Vec::from_iter(self.folders.iter().map(shown)).join(", ")
            )
        };
        let hint = if HARD_CODED_IN_GOLLY.contains(&name) {
            "; this rule is built into Golly, which has no rule file for it"
        } else {
            ""
        };
        Error::new(
            ErrorKind::Unsupported,
            format!("the rule {name:.120?} is not known: {why}{hint}"),
        )
        .with_remedy(Remedy::RuleFolder)
    }
}
