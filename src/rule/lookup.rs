//! Finds the rule that a name stands for.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::table::{self, Table};
use super::{Family, Grid, Refusal, Rule, notation, suffix};
use crate::base::text::{Line, Source};
use crate::base::{Error, ErrorKind, Limits, Remedy, Result};

/// In bytes. The longest rule that says nothing twice is a fraction of this.
const LONGEST: usize = 1024;

/// The files that may hold a table, in order, and the section that each is if it has no headings.
const EXTENSIONS: [(&str, Option<&str>); 3] =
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

    /// Returns the rule if the text spells it out, and `None` if the text may be the name of a table.
    pub(crate) fn spelled(&self) -> Result<Option<Rule>> {
        match notation::parse(self.name()) {
            Ok(family) => self.with_family(family).map(Some),
            // A table may have a name such as `2x2-blocks`, which starts as a notation does.
            Err(_) if is_table_name(self.name()) => Ok(None),
            Err(refusal) => Err(refusal.naming(&self.text)),
        }
    }

    /// The most states that the rule may have, whatever its grid. Fails if it is malformed.
    pub(crate) fn most_states(&self) -> Result<u16> {
        match notation::parse(self.name()) {
            Ok(family) => Ok(Rule { family, ..Rule::LIFE }.states()),
            Err(_) if is_table_name(self.name()) => Ok(256),
            Err(refusal) => Err(refusal.naming(&self.text)),
        }
    }

    /// Whether it is History or Super, even on a rule that cannot be run so.
    pub(crate) fn is_marked(&self) -> bool {
        matches!(notation::parse(self.name()), Ok(Family::Marked { .. }))
    }

    fn with_family(&self, family: Family) -> Result<Rule> {
        let grid = match &family {
            Family::Range(range) => range.enlarged(self.grid),
            _ => self.grid,
        };
        Rule { family, grid, negative_shift: self.negative_shift }.checked()
    }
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

/// The places where a table may be, in the order that they are tried. The built-in rules come last.
pub(crate) struct Lookup<'a> {
    /// The lines that came with a pattern.
    pub(crate) embedded: &'a [Line<'a>],
    pub(crate) folders: &'a [PathBuf],
    pub(crate) limits: &'a Limits,
}

impl<'a> Lookup<'a> {
    pub(crate) fn nowhere(limits: &'a Limits) -> Self {
        Self { embedded: &[], folders: &[], limits }
    }

    pub(super) fn may_be_table(name: &str) -> bool {
        is_table_name(name) && notation::parse(name).is_err()
    }

    /// The rule and grid that `text` spells out or names.
    pub(crate) fn rule(&self, text: &str) -> Result<Rule> {
        let written = WrittenRule::new(text)?;
        if let Some(rule) = written.spelled()? {
            return Ok(rule);
        }
        match (self.find(written.name())?, notation::parse(written.name())) {
            (Some(family), _) | (None, Ok(family)) => written.with_family(family),
            (None, Err(Refusal::Unknown)) => Err(self.not_found(written.name())),
            (None, Err(refusal)) => Err(refusal.naming(written.text())),
        }
    }

    fn find(&self, name: &str) -> Result<Option<Family>> {
        if let Some(table) = Table::among(self.embedded, name, self.limits)? {
            return Ok(Some(Family::Table(table.into())));
        }
        for folder in self.folders {
            for (extension, section) in EXTENSIONS {
                let path = folder.join(format!("{name}.{extension}"));
                if path.is_file() {
                    let table = self.open(&path, name, section).map_err(|it| it.in_file(&path))?;
                    return Ok(Some(Family::Table(table.into())));
                }
            }
        }
        let letters = name.chars().filter(|it| it.is_alphanumeric());
        Ok(match &*letters.collect::<String>().to_ascii_lowercase() {
            "wireworld" => {
                let table = Table::from_text(WIREWORLD, &Limits::none())?;
                Some(Family::Table(table.kept_elsewhere().into()))
            }
            "briansbrain" => notation::parse("/2/3").ok(),
            _ => None,
        })
    }

    fn open(&self, path: &Path, name: &str, section: Option<&str>) -> Result<Table> {
        let mut file = File::open(path)?;
        let lines =
            Source::open(&mut file, self.limits)?.read_whole(|source| source.remaining_lines())?;
        Ok(Table::from_file(&lines, name, section, self.limits)?.kept_elsewhere())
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
