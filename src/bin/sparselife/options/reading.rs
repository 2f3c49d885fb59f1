//! Opens and reads the inputs of all commands. This includes finding the rule files that a pattern
//! names (`--rules`) and replacing its rule (`--rule`).

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::{env, fmt};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueHint};
use sparselife::{Collection, Document, Error, Format, Limits, Reader, Reading, Rule};

use super::headings;
use super::values::OneOf;
use crate::console;
use crate::failure::{Failure, Result, advice_for_remedy};

/// The environment variable that lists more folders of rule files, separated as in `PATH`.
const RULES_VARIABLE: &str = "SPARSELIFE_RULES";

/// An input argument: standard input if the user gave `-`, and otherwise a path. If no file has
/// that path, it may be an apgcode (a short code for an object, such as `xq4_153` for the glider)
/// or the name of a built-in pattern.
#[derive(Clone, Debug)]
pub(crate) enum InputFile {
    Stdin,
    File(PathBuf),
}

/// Why a command reads a pattern. This decides whether to reject a file whose cells do not fully
/// describe it, such as one with a script in its comments that adds more cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReadPurpose {
    /// The command runs, searches, draws or builds on the cells, so such a file is rejected.
    UseCells,
    /// The command only describes or converts the file. Such a file is accepted, because its
    /// comments are kept.
    DescribeOrConvert,
}

impl InputFile {
    /// Opens the input and passes it to `read`. The message of any failure names the input.
    pub(crate) fn load<T>(
        &self,
        read: impl FnOnce(&mut dyn Read) -> sparselife::Result<T>,
    ) -> Result<T> {
        let loaded = match self {
            Self::File(path) => match File::open(path) {
                Ok(mut file) => read(&mut file),
                Err(error) => {
                    let text = text_for_missing_file(path, error)
                        .map_err(|failure| failure.prefixed_with(self))?;
                    read(&mut text.as_bytes())
                }
            },
            Self::Stdin => read(&mut io::stdin().lock()),
        };
        loaded.map_err(|error| self.read_failure(error))
    }

    /// Opens the input as a collection, to read all of its patterns.
    pub(super) fn open_all(&self, reader: &Reader) -> Result<Collection<'static>> {
        let opened = match self {
            Self::File(path) => match File::open(path) {
                // With a path instead of a stream, the library need not load a zip into memory.
                Ok(_) if path.is_file() => reader.open_all(path),
                Ok(stream) => reader.read_all(stream),
                Err(error) => {
                    let text = text_for_missing_file(path, error)
                        .map_err(|failure| failure.prefixed_with(self))?;
                    reader.read_all(Cursor::new(text.to_owned()))
                }
            },
            Self::Stdin => reader.read_all(io::stdin()),
        };
        opened.map_err(|error| self.read_failure(error))
    }

    /// Converts an error in reading the input. Adds the input's name, unless the error has it
    /// already.
    pub(super) fn read_failure(&self, error: Error) -> Failure {
        let is_named = matches!(self, Self::File(path) if error.path() == Some(path));
        let failure = Failure::outside_a_run(error);
        if is_named { failure } else { failure.prefixed_with(self) }
    }

    /// Reads a secondary input, such as the pattern that `find` looks for, and prints its warnings.
    /// They suggest no options, because options such as `--pick` do not apply to this input.
    pub(crate) fn read_secondary(&self, reader: &Reader) -> Result<Document> {
        let document = self.read_quietly(ReadPurpose::UseCells, reader)?;
        for warning in document.warnings() {
            console::warn(format_args!("{self}: {warning}"));
        }
        Ok(document)
    }

    /// Reads the input and prints its warnings, each with any option that would resolve it.
    pub(crate) fn read_for(&self, purpose: ReadPurpose, reader: &Reader) -> Result<Document> {
        let document = self.read_quietly(purpose, reader)?;
        for warning in document.warnings() {
            match warning.remedy().and_then(advice_for_remedy) {
                Some(advice) => console::warn(format_args!("{self}: {warning}; {advice}")),
                None => console::warn(format_args!("{self}: {warning}")),
            }
        }
        Ok(document)
    }

    /// Reads the input without printing its warnings.
    fn read_quietly(&self, purpose: ReadPurpose, reader: &Reader) -> Result<Document> {
        let document = self.load(|input| reader.read(input))?;
        if purpose == ReadPurpose::UseCells {
            document.check_runnable().map_err(|error| Failure::from(error).prefixed_with(self))?;
        }
        Ok(document)
    }

    /// Returns whether the input is a file of several patterns, or a stream. A stream may hold
    /// several, and cannot be checked without consuming it.
    pub(super) fn may_hold_several(&self, limits: &Limits) -> bool {
        match self {
            Self::File(path) if path.is_file() => {
                let all = Reader::new().limits(limits.clone()).open_all(path);
                all.is_ok_and(|all| all.count() > 1)
            }
            // Anything else that exists, such as a pipe, counts as a stream.
            Self::File(path) => path.exists(),
            Self::Stdin => true,
        }
    }

    /// Returns whether the input is anything but a regular file. Reading a pipe or a keyboard may
    /// block forever.
    pub(crate) fn may_block(&self) -> bool {
        !matches!(self, Self::File(path) if path.is_file())
    }

    /// Returns the folder that contains the input, if the input is a regular file.
    fn folder(&self) -> Option<&Path> {
        match self {
            Self::File(path) if path.is_file() => path.parent(),
            _ => None,
        }
    }
}

/// Returns the text to read for an input whose `path` could not be opened: the path itself if it is
/// an apgcode (perhaps followed by `/rule`), or the built-in pattern of that name. Otherwise fails
/// with `error`, the error from opening the path.
fn text_for_missing_file(path: &Path, error: io::Error) -> Result<&str> {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    let is_missing = matches!(error.kind(), NotFound | InvalidFilename | NotADirectory);
    let Some(text) = path.to_str().filter(|_| is_missing) else { return Err(error.into()) };
    // The text before the first slash, or all of it if there is none.
    let name = text.split('/').next().unwrap_or_default();
    // An apgcode starts with two letters, a number and an underscore, as in `xq4_153`.
    let prefix = name.split_once('_').map(|(prefix, _)| prefix.trim_end_matches(char::is_numeric));
    let is_apgcode = matches!(prefix, Some("xs" | "xp" | "xq"));
    if name.contains(['.', '\\']) {
        // An extension or a backslash shows that this was meant as a path.
        Err(error.into())
    } else if is_apgcode && !Path::new(name).is_dir() {
        Ok(text)
    } else if name != text {
        // Only an apgcode can have a slash, so this was meant as a path.
        Err(error.into())
    } else {
        sparselife::built_in(name).map_err(|unknown| Failure::from(error).followed_by(unknown))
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

/// The `--rules` option, which lists folders of rule files.
#[derive(Args, Debug)]
pub(crate) struct RuleFolders {
    /// Look for rule files in this folder, after the pattern's own folder and before those in
    /// $SPARSELIFE_RULES. Can be repeated
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    #[arg(help_heading = headings::INPUT)]
    #[arg(value_parser = PathBufValueParser::new().try_map(existing_folder))]
    rules: Vec<PathBuf>,
}

/// Rejects a folder that does not exist. Otherwise a mistyped folder would go unnoticed when a
/// built-in rule, such as `WireWorld`, has the same name as the user's rule.
fn existing_folder(path: PathBuf) -> Result<PathBuf, &'static str> {
    if path.is_dir() { Ok(path) } else { Err("there is no such folder") }
}

impl RuleFolders {
    /// Returns a reader that looks for rule files beside `file`, then in the folders of `--rules`,
    /// and then in those of the environment variable.
    pub(crate) fn reader(&self, file: Option<&InputFile>, limits: &Limits) -> Reader {
        let beside = file.and_then(InputFile::folder).map(PathBuf::from);
        let variable = env::var_os(RULES_VARIABLE).unwrap_or_default();
        let from_variable =
            env::split_paths(&variable).filter(|folder| !folder.as_os_str().is_empty());
        let folders = beside.into_iter().chain(self.rules.iter().cloned()).chain(from_variable);
        folders.fold(Reader::new().limits(limits.clone()), Reader::folder)
    }
}

/// The `--read-as` and `--rules` options, which configure a [`Reader`].
#[derive(Args, Debug)]
pub(crate) struct ReadOptions {
    /// Say whether an ambiguous file is a grid of cells or a list of coordinates
    #[arg(long, value_name = "HOW", value_parser = OneOf(Reading::ALL.to_vec()))]
    #[arg(help_heading = headings::INPUT)]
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

    /// Rejects `--read-as` unless at least one of the inputs' `formats` is a grid of cells or a
    /// list of coordinates.
    pub(crate) fn reject_unused_read_as(&self, formats: &[Option<Format>]) -> Result {
        use Format::{Array, Csv, Life105, Life106, Plaintext};
        let may_be_ambiguous =
            |format: &_| matches!(format, Some(Plaintext | Csv | Array | Life105 | Life106));
        if self.read_as.is_some() && !formats.iter().any(may_be_ambiguous) {
            return Err(Failure::usage(
                "`--read-as` has no effect, since no input is a grid or a list of coordinates",
            ));
        }
        Ok(())
    }
}

/// Reads `file` under the rule that `text`, the value of `--rule`, defines or names.
///
/// A rule's *grid* is the space that it runs on, such as the 8 by 8 torus of `B3/S23:T8,8`. This
/// returns the document on the unbounded plane, and the rule with its grid. The caller applies the
/// grid last, because the cells need to fit it only once they have been edited and moved.
pub(crate) fn read_under_rule(
    file: &InputFile,
    reader: Reader,
    text: &str,
    purpose: ReadPurpose,
) -> Result<(Document, Rule)> {
    let (reader, grid) = override_rule(reader, text)?;
    let document = file.read_for(purpose, &reader)?;
    let rule = grid.rule_of(&document)?;
    Ok((document, rule))
}

/// The grid part of `--rule`. Patterns are read on the unbounded plane, and are put on this grid
/// afterward. The grid is the plane itself if the option has no `:` suffix.
#[derive(Clone)]
pub(super) enum RuleGrid {
    /// The option defines a rule, as `B3/S23:T8,8` does. This is that rule on its grid.
    FullRule(Rule),
    /// The option may name a rule that only the reader can find, as `WireWorld:T8,8` does. This is
    /// Life on that grid, and only its grid is used.
    GridOnly(Rule),
}

impl RuleGrid {
    /// Returns the rule that `document` was read under, on this grid.
    pub(super) fn rule_of(&self, document: &Document) -> sparselife::Result<Rule> {
        match self {
            Self::FullRule(rule) => Ok(rule.clone()),
            Self::GridOnly(life_on_grid) => document.pattern().rule().with_grid_of(life_on_grid),
        }
    }
}

/// Configures `reader` to read every pattern under the rule `text`, on the unbounded plane. Returns
/// the reader, and the grid that `text` names.
pub(super) fn override_rule(reader: Reader, text: &str) -> Result<(Reader, RuleGrid)> {
    let (name, grid_suffix) = text.split_at(text.find(':').unwrap_or(text.len()));
    // The name of a rule table never has these characters, so the rule can be parsed here. A
    // mistake in it is then not reported as an error in the pattern's file.
    if name.contains(['/', ',']) {
        let rule: Rule = text.parse()?;
        return Ok((reader.rule(rule.without_grid()), RuleGrid::FullRule(rule)));
    }
    // The grid is parsed as a suffix of Life. If it is malformed, `text` is parsed too, so that the
    // error quotes what the user typed.
    let life_on_grid: Rule = format!("Life{grid_suffix}").parse().or_else(|_| text.parse())?;
    // The rule's table may be inside the pattern's file, so only the reader can find it.
    Ok((reader.rule_named(name), RuleGrid::GridOnly(life_on_grid)))
}
