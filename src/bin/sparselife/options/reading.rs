//! Reading any input: opening it, finding its rule file, and giving it another rule.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::{env, fmt};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueHint};
use sparselife::{Collection, Document, Error, Format, Limits, Reader, Reading, Rule};

use super::values::OneOf;
use crate::console;
use crate::failure::{Failure, Result, option_for};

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
        loaded.map_err(|error| self.blame(error))
    }

    /// Opens it for all of its patterns.
    pub(super) fn open_all(&self, reader: &Reader) -> Result<Collection<'static>> {
        let opened = match self {
            Self::File(path) => match File::open(path) {
                // Given the path, the library need not hold a zip in memory.
                Ok(_) if path.is_file() => reader.open_all(path),
                Ok(stream) => reader.read_all(stream),
                Err(error) => {
                    let text = stand_in(path, error).map_err(|it| it.of(self))?;
                    reader.read_all(Cursor::new(text.to_owned()))
                }
            },
            Self::Stdin => reader.read_all(io::stdin()),
        };
        opened.map_err(|error| self.blame(error))
    }

    /// The failure to read it, which names it once.
    pub(super) fn blame(&self, error: Error) -> Failure {
        let is_named = matches!(self, Self::File(path) if error.path() == Some(path));
        let failure = Failure::outside_a_run(error);
        if is_named { failure } else { failure.of(self) }
    }

    /// Reads it as a further pattern to work on, to which `--pick` does not apply, and warns of its oddities.
    pub(crate) fn read(&self, reader: &Reader) -> Result<Document> {
        let document = self.read_quietly(Purpose::Work, reader)?;
        document.warnings().iter().for_each(|it| console::warn(format_args!("{self}: {it}")));
        Ok(document)
    }

    /// Reads it, and warns of its oddities with the options that would do away with them.
    pub(crate) fn read_for(&self, purpose: Purpose, reader: &Reader) -> Result<Document> {
        let document = self.read_quietly(purpose, reader)?;
        for warning in document.warnings() {
            match warning.remedy().and_then(option_for) {
                Some(option) => console::warn(format_args!("{self}: {warning}; {option}")),
                None => console::warn(format_args!("{self}: {warning}")),
            }
        }
        Ok(document)
    }

    fn read_quietly(&self, purpose: Purpose, reader: &Reader) -> Result<Document> {
        let document = self.load(|input| reader.read(input))?;
        if purpose == Purpose::Work {
            document.check_runnable().map_err(|error| Failure::from(error).of(self))?;
        }
        Ok(document)
    }

    /// Whether it is a file of several patterns, or a stream that may be one.
    pub(super) fn may_hold_several(&self, limits: &Limits) -> bool {
        match self {
            Self::File(path) if path.is_file() => {
                let all = Reader::new().limits(limits.clone()).open_all(path);
                all.is_ok_and(|all| all.count() > 1)
            }
            Self::File(path) => path.exists(),
            Self::Stdin => true,
        }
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

/// The text of an input that is no file, but an apgcode, perhaps with its rule, or the name of a built-in pattern.
fn stand_in(path: &Path, error: io::Error) -> Result<&str> {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    let is_no_file = matches!(error.kind(), NotFound | InvalidFilename | NotADirectory);
    let Some(text) = path.to_str().filter(|_| is_no_file) else { return Err(error.into()) };
    let name = text.split('/').next().unwrap_or_default();
    let prefix = name.split_once('_').map(|(prefix, _)| prefix.trim_end_matches(char::is_numeric));
    match prefix {
        _ if name.contains(['.', '\\']) => Err(error.into()),
        Some("xs" | "xp" | "xq") if !Path::new(name).is_dir() => Ok(text),
        _ if name != text => Err(error.into()),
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
    let (reader, grid) = under_rule(reader, text)?;
    let document = file.read_for(purpose, &reader)?;
    let rule = grid.rule_of(&document)?;
    Ok((document, rule))
}

/// The grid that `--rule` names, which its reader leaves out.
#[derive(Clone)]
pub(super) enum GivenGrid {
    /// The whole rule, which is spelled out.
    WithRule(Rule),
    /// Life on that grid.
    Alone(Rule),
}

impl GivenGrid {
    /// The rule that `document` was read under, on this grid.
    pub(super) fn rule_of(&self, document: &Document) -> sparselife::Result<Rule> {
        match self {
            Self::WithRule(rule) => Ok(rule.clone()),
            Self::Alone(life) => document.pattern().rule().with_grid_of(life),
        }
    }
}

/// Has `reader` give every pattern the rule `text`, on the unbounded plane.
pub(super) fn under_rule(reader: Reader, text: &str) -> Result<(Reader, GivenGrid)> {
    let (name, grid) = text.split_at(text.find(':').unwrap_or(text.len()));
    // No table has such a name, so a mistake in it is reported without blaming the file.
    if name.contains(['/', ',']) {
        let rule: Rule = text.parse()?;
        return Ok((reader.rule(rule.without_grid()), GivenGrid::WithRule(rule)));
    }
    // If the grid is malformed, the second attempt fails too, and its error quotes what was typed.
    let life_on_grid: Rule = format!("Life{grid}").parse().or_else(|_| text.parse())?;
    // The table may be in the file, so only the reader can find it.
    Ok((reader.rule_named(name), GivenGrid::Alone(life_on_grid)))
}
