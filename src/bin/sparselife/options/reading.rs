//! Reading any input: opening it, finding its rule file, and giving it another rule.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fmt};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueHint};
use sparselife::{Document, Format, Limits, Reader, Reading, Rule};

use super::values::OneOf;
use crate::console;
use crate::failure::{Failure, Result};

/// More folders of rule files, listed as in `PATH`.
const RULES_VARIABLE: &str = "SPARSELIFE_RULES";

/// A file's name, what stands in for one, or `-`.
#[derive(Clone, Debug)]
pub(crate) enum InputFile {
    Stdin,
    File(PathBuf),
}

/// Why a pattern is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// To run, search, draw or build on its cells, which must then be all that the file means.
    Work,
    /// To describe or convert the file, whose comments keep any script.
    Copy,
}

impl InputFile {
    /// Opens it for `read`, and names it in any failure.
    pub(crate) fn load<T>(
        &self,
        read: impl FnOnce(&mut dyn Read) -> sparselife::Result<T>,
    ) -> Result<T> {
        let loaded = match self {
            Self::File(path) => match File::open(path) {
                Ok(mut file) => read(&mut file),
                Err(error) => {
                    read(&mut stand_in(path, error).map_err(|it| it.of(self))?.as_bytes())
                }
            },
            Self::Stdin => read(&mut io::stdin().lock()),
        };
        loaded.map_err(|error| Failure::outside_a_run(error).of(self))
    }

    /// Reads it as a pattern to work on, and warns of its oddities.
    pub(crate) fn read(&self, reader: &Reader) -> Result<Document> {
        self.read_for(Purpose::Work, reader)
    }

    pub(super) fn read_for(&self, purpose: Purpose, reader: &Reader) -> Result<Document> {
        let document = self.load(|input| reader.read(input))?;
        if purpose == Purpose::Work {
            document.check_runnable().map_err(|error| Failure::from(error).of(self))?;
        }
        for warning in document.warnings() {
            console::warn(format_args!("{self}: {warning}"));
        }
        Ok(document)
    }

    /// Whether reading may wait without end, as on a pipe or a keyboard.
    pub(crate) fn may_block(&self) -> bool {
        !matches!(self, Self::File(path) if path.is_file())
    }

    /// The folder that it is in, if it is a regular file.
    fn folder(&self) -> Option<&Path> {
        match self {
            Self::File(path) if path.is_file() => path.parent(),
            _ => None,
        }
    }
}

/// The text of an input that is no file, but an apgcode or the name of a built-in pattern.
fn stand_in(path: &Path, error: io::Error) -> Result<&str> {
    let is_no_file =
        matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::InvalidFilename);
    let Some(name) = path.to_str().filter(|name| is_no_file && !name.contains(['.', '/', '\\']))
    else {
        return Err(error.into());
    };
    match name.split_once('_').map(|(prefix, _)| prefix.trim_end_matches(char::is_numeric)) {
        Some("xs" | "xp" | "xq") => Ok(name),
        _ => sparselife::built_in(name).map_err(|unknown| Failure::from(error).and(unknown)),
    }
}

impl From<OsString> for InputFile {
    fn from(name: OsString) -> Self {
        if name == "-" { Self::Stdin } else { Self::File(name.into()) }
    }
}

impl fmt::Display for InputFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdin => formatter.write_str("standard input"),
            Self::File(path) => path.display().fmt(formatter),
        }
    }
}

#[derive(Args, Debug)]
pub(crate) struct RuleFolders {
    /// Look for rule files here, after the pattern's own folder and before $SPARSELIFE_RULES; repeatable
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    #[arg(value_parser = PathBufValueParser::new().try_map(existing_folder))]
    rules: Vec<PathBuf>,
}

/// A mistyped folder would otherwise leave a name such as `WireWorld` to the built-in rule.
fn existing_folder(path: PathBuf) -> Result<PathBuf, &'static str> {
    if path.is_dir() { Ok(path) } else { Err("there is no such folder") }
}

impl RuleFolders {
    /// A reader that looks for rule files beside `file`, if there is one, and then in these folders.
    pub(crate) fn reader(&self, file: Option<&InputFile>, limits: &Limits) -> Reader {
        let beside = file.and_then(InputFile::folder).map(PathBuf::from);
        let listed = env::var_os(RULES_VARIABLE).unwrap_or_default();
        let listed = env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty());
        let folders = beside.into_iter().chain(self.rules.iter().cloned()).chain(listed);
        folders.fold(Reader::new().limits(limits.clone()), Reader::folder)
    }
}

#[derive(Args, Debug)]
pub(crate) struct ReadOptions {
    /// How to read a file that could be either
    #[arg(long, value_name = "HOW", value_parser = OneOf(Reading::ALL.to_vec()))]
    read_as: Option<Reading>,

    #[command(flatten)]
    pub(super) folders: RuleFolders,
}

impl ReadOptions {
    pub(crate) fn reader(&self, file: &InputFile, limits: &Limits) -> Reader {
        let reader = self.folders.reader(Some(file), limits);
        match self.read_as {
            Some(reading) => reader.reading(reading),
            None => reader,
        }
    }

    /// Refuses `--read-as` unless one of the inputs, which were in these `formats`, could be read in two ways.
    pub(crate) fn check_effect(&self, formats: &[Option<Format>]) -> Result {
        use Format::{Array, Csv, Life105, Life106, Plaintext};
        let is_typed = |it: &_| matches!(it, Some(Plaintext | Csv | Array | Life105 | Life106));
        if self.read_as.is_some() && !formats.iter().any(is_typed) {
            return Err(Failure::usage(
                "`--read-as` has no effect, since no input is a grid or a list of coordinates",
            ));
        }
        Ok(())
    }
}

/// Reads `file` under the rule that `text`, the value of `--rule`, spells out or names.
///
/// Returns the document on the unbounded plane, and the rule with its grid. The caller applies the
/// grid last, because the cells need to fit it only once they have been edited and moved.
pub(crate) fn read_under_rule(
    file: &InputFile,
    reader: Reader,
    text: &str,
    purpose: Purpose,
) -> Result<(Document, Rule)> {
    let (name, grid) = text.split_at(text.find(':').unwrap_or(text.len()));
    // No table has such a name, so a mistake in it is reported without blaming the file.
    if name.contains(['/', ',']) {
        let rule: Rule = text.parse()?;
        return Ok((file.read_for(purpose, &reader.rule(rule.without_grid()))?, rule));
    }
    // If the grid is malformed, the second attempt fails too, and its error quotes what was typed.
    let life_on_grid: Rule = format!("Life{grid}").parse().or_else(|_| text.parse())?;
    // The table may be in the file, so only the reader can find it.
    let document = file.read_for(purpose, &reader.rule_named(name))?;
    let rule = document.pattern().rule().with_grid_of(&life_on_grid)?;
    Ok((document, rule))
}
