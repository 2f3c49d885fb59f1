//! Finds the rule that a name stands for.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::table::{self, Table};
use super::two_state::names;
use super::{Family, Grid, Refusal, Rule, Topology, notation, suffix};
use crate::base::text::{Line, Source, malformed, quoted};
use crate::base::{Error, ErrorKind, Limits, Remedy, Result};

/// In bytes. Only a range rule that lists its weights or many counts comes near this.
const LONGEST: usize = 1 << 14;

/// The files that may hold a table, in order, and the section that each is if it has no headings.
pub(crate) const EXTENSIONS: [(&str, Option<&str>); 3] =
    [("rule", None), ("table", Some(table::TABLE)), ("tree", Some(table::TREE))];

/// Rules that Golly has in code, and no file gives.
const IN_GOLLYS_CODE: [&str; 3] = ["JvN29", "Nobili32", "Hutton32"];

/// A head becomes a tail, a tail becomes wire, and wire becomes a head beside one or two.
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

/// A rule string that has been read as far as it can be without a look for its table.
#[derive(Clone)]
pub(crate) struct WrittenRule {
    text: String,
    grid: Grid,
    negative_shift: bool,
}

impl WrittenRule {
    /// Fails if the text is too long, or its grid is malformed.
    pub(crate) fn new(text: &str) -> Result<Self> {
        let text = text.trim();
        let grid = match text.split_once(':') {
            _ if text.len() > LONGEST => {
                Err(Refusal::malformed(format!("it is longer than {LONGEST} bytes")))
            }
            Some((_, grid)) => suffix::parse(grid),
            None => Ok((Grid::UNBOUNDED, false)),
        };
        let (grid, negative_shift) = grid.map_err(|refusal| refusal.naming(text))?;
        Ok(Self { text: text.to_owned(), grid, negative_shift })
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn grid(&self) -> Grid {
        self.grid
    }

    /// What comes before the grid.
    fn name(&self) -> &str {
        self.text.split(':').next().unwrap_or_default().trim_end()
    }

    /// Whether it is a name and not a notation, so that a rule file may say what it means.
    pub(crate) fn is_name(&self) -> bool {
        is_name(self.name())
    }

    /// Returns the rule that the text spells out or has as its common name, and `None` if only a table can say
    /// what it means. A table may still take the place of a common name.
    pub(crate) fn spelled(&self) -> Result<Option<Rule>> {
        let family = notation::parse(self.name()).map_err(|refusal| refusal.naming(&self.text));
        match family.and_then(|family| self.on_grid(Rule::from_family(family))) {
            Err(_) if self.is_name() => Ok(None),
            rule => rule.map(Some),
        }
    }

    /// The most states that the rule may have, whatever its grid. Fails if it is malformed.
    pub(crate) fn most_states(&self) -> Result<u16> {
        match notation::parse(self.name()) {
            _ if self.is_name() => Ok(256),
            Ok(family) => Ok(Rule::from_family(family).states()),
            Err(refusal) => Err(refusal.naming(&self.text)),
        }
    }

    /// The `@RULE` line of the first of the `embedded` rules that this rule has no use for.
    pub(crate) fn first_unused<'a>(&self, embedded: &'a [Line<'a>]) -> Option<&'a Line<'a>> {
        table::first_unused(embedded, self.name())
    }

    /// Whether it is History or Super, even on a rule that cannot be run so.
    pub(crate) fn is_marked(&self) -> bool {
        matches!(notation::parse(self.name()), Ok(Family::Marked { .. }))
    }

    fn on_grid(&self, rule: Rule) -> Result<Rule> {
        let grid = match &rule.family {
            Family::Range(range) => match self.text.split_once(':') {
                // `:T0,0` has been parsed as the unbounded plane. A range rule enlarges it to a small torus.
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
        Rule { grid, negative_shift: self.negative_shift, ..rule }.checked()
    }
}

impl Rule {
    /// The rule string and the table with which to save a pattern in `folder`, so that it opens under this rule
    /// again. A built-in rule is only named, unless a rule file there would take the place of that name.
    pub(crate) fn as_saved_in(&self, folder: Option<&Path>) -> (String, Option<&str>) {
        let text = self.to_string();
        let (name, grid) = text.split_at(text.find(':').unwrap_or(text.len()));
        let has_rival = || folder.is_some_and(|it| !rule_files(it, name).is_empty());
        match (&self.family, self.table()) {
            (_, Some(table)) if !is_built_in(table.text()) || has_rival() => {
                (text, Some(table.text()))
            }
            (Family::Marked { base, marking, .. }, _) if is_table_name(name) && has_rival() => {
                (format!("{base}{}{grid}", marking.suffix()), None)
            }
            _ => (text, None),
        }
    }
}

/// The files in `folder` that may hold the table `name`, each with the section that it is if it has no headings.
fn rule_files(folder: &Path, name: &str) -> Vec<(PathBuf, Option<&'static str>)> {
    let files = EXTENSIONS.map(|(end, section)| (format!("{name}.{end}"), section));
    let exact = files.iter().map(|(file, section)| (folder.join(file), *section));
    let exact = Vec::from_iter(exact.filter(|(path, _)| path.is_file()));
    // A built-in name may be in any case, so its file may be too. Life and LifeHistory are named by so many
    // patterns that listing the folder for each would slow the reading of a collection.
    if !exact.is_empty() || name.starts_with("Life") || built_in(name).is_err() {
        return exact;
    }
    let listing = fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
    let alike = listing.filter_map(|entry| {
        let found = entry.file_name();
        let (_, section) = files.iter().find(|(file, _)| found.eq_ignore_ascii_case(file))?;
        Some((folder.join(found), *section))
    });
    let mut alike = Vec::from_iter(alike.filter(|(path, _)| path.is_file()));
    alike.sort();
    alike
}

/// The rule that `name` stands for if no table has that name.
fn built_in(name: &str) -> Result<Rule, Refusal> {
    let is_called = |words| names::is_spelling_of(words, &name.to_ascii_lowercase());
    if is_called("wire world") {
        return Rule::from_text(WIREWORLD, &Limits::none()).map_err(|_| Refusal::Unknown);
    }
    notation::parse(if is_called("brian s brain") { "/2/3" } else { name }).map(Rule::from_family)
}

/// Whether a table may be called `name`: any name that a file can have, unless it is a rule in a notation.
pub(super) fn is_name(name: &str) -> bool {
    // A table may have a name such as `2x2-blocks`, which starts as a notation does.
    is_table_name(name) && (notation::is_common_name(name) || notation::parse(name).is_err())
}

/// Whether `name` could be that of a rule file. No such name is a path.
fn is_table_name(name: &str) -> bool {
    let is_allowed = |it: char| {
        it.is_alphanumeric()
            || (it.is_ascii_graphic() || it == ' ') && !r#"/\:*?"<>|#,;="#.contains(it)
    };
    (1..=200).contains(&name.len()) && !name.starts_with('.') && name.chars().all(is_allowed)
}

/// Whether `text` is that of a table which its name alone will find.
pub(super) fn is_built_in(text: &str) -> bool {
    text.trim_end() == WIREWORLD
}

/// Splits the serde form of a rule into its first line and the lines of any table that is not built in.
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

/// Finds the table that has a given name.
pub(crate) type FindTable<'a> = &'a dyn Fn(&str) -> Result<Option<Rule>>;

/// The places where a table may be, in the order that they are tried. The built-in rules come last.
pub(crate) struct Lookup<'a> {
    /// The lines that came with a pattern.
    pub(crate) embedded: &'a [Line<'a>],
    /// The tables of the collection that the pattern is in.
    pub(crate) collection: Option<FindTable<'a>>,
    pub(crate) folders: &'a [PathBuf],
    pub(crate) limits: &'a Limits,
}

impl<'a> Lookup<'a> {
    pub(crate) fn nowhere(limits: &'a Limits) -> Self {
        Self { embedded: &[], collection: None, folders: &[], limits }
    }

    /// The rule and grid that `text` spells out or names.
    pub(crate) fn rule(&self, text: &str) -> Result<Rule> {
        let written = WrittenRule::new(text)?;
        let name = written.name();
        let rule = match self.find(&written)? {
            Some(rule) => rule,
            None => built_in(name).map_err(|refusal| match refusal {
                Refusal::Unknown if written.is_name() => self.not_found(name),
                _ => refusal.naming(written.text()),
            })?,
        };
        written.on_grid(rule)
    }

    /// The user's own table for `written`, if there is one.
    fn find(&self, written: &WrittenRule) -> Result<Option<Rule>> {
        let name = written.name();
        let is_built_in = |rule: &Rule| notation::parse(name).is_ok_and(|it| it == rule.family);
        match self.embedded_table(name)? {
            Some(rule) if written.is_name() => return Ok(Some(rule)),
            Some(rule) if !is_built_in(&rule) => {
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
        // Golly's folder has tables for Life and LifeHistory, which no file should have to carry.
        Ok(self.outside_table(name)?.filter(|rule| !is_built_in(rule)))
    }

    pub(crate) fn embedded_table(&self, name: &str) -> Result<Option<Rule>> {
        Ok(Table::among(self.embedded, name, self.limits)?.map(Rule::from_table))
    }

    /// The table in the pattern's collection, or else in a folder.
    fn outside_table(&self, name: &str) -> Result<Option<Rule>> {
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

    /// Reads a rule file. Returns `None` for one that gives only colors, which does not end the search.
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
        Ok(Some(Rule::from_table(Table::from_file(&lines, name, section, self.limits)?)))
    }

    fn not_found(&self, name: &str) -> Error {
        let shown = |folder: &PathBuf| match folder.as_os_str().is_empty() {
            true => ".".to_owned(),
            false => folder.display().to_string(),
        };
        let why = if self.folders.is_empty() {
            format!(
                "no table is embedded or built in, and no folder was given to find {name}.rule in"
            )
        } else {
            format!(
                "no table is embedded or built in, and there is no {name}.rule, .table or .tree in {}",
                Vec::from_iter(self.folders.iter().map(shown)).join(", ")
            )
        };
        let hint = if IN_GOLLYS_CODE.contains(&name) {
            "; Golly has this one in code, and comes with no file for it"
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
