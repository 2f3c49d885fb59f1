//! The file that a command writes.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, StdoutLock};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use sparselife::{Document, Format, Limits, Pattern, Reader, Rule, Warning, WarningKind};

use super::reading::InputFile;
use super::values::OneOf;
use crate::console;
use crate::failure::{Failure, Result};

/// A file's name, or `-`.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    Stdout,
    File(PathBuf),
}

impl Target {
    /// Fails now if writing later is sure to.
    pub(crate) fn check(&self) -> Result {
        Ok(self.path().map_or(Ok(()), sparselife::check_writable)?)
    }

    /// Checks the target, and settles the format to write to it.
    pub(crate) fn format<F>(
        &self,
        chosen: Option<F>,
        for_stdout: F,
        by_extension: impl FnOnce(&Path) -> sparselife::Result<F>,
    ) -> Result<F> {
        self.check()?;
        let implied = || self.path().map_or(Ok(for_stdout), by_extension);
        chosen
            .map_or_else(implied, Ok)
            .map_err(|error| Failure::usage(error).and("or give `--format`"))
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Stdout => None,
            Self::File(path) => Some(path),
        }
    }

    pub(crate) fn is_stdout(&self) -> bool {
        self.path().is_none()
    }

    /// Whether writing it would replace the file that `input` is read from, by any path or link.
    pub(crate) fn replaces(&self, input: &InputFile) -> bool {
        let read = match input {
            InputFile::Stdin => Path::new("/dev/stdin"),
            InputFile::File(path) => path,
        };
        let written =
            self.path().filter(|path| path.is_file()).and_then(|it| it.canonicalize().ok());
        written.is_some() && written == read.canonicalize().ok()
    }

    /// Fails if this is the file of `input`, for an output such as a picture, which could not take its place.
    pub(crate) fn check_is_not_input(&self, input: &InputFile) -> Result {
        if self.replaces(input) {
            return Err(Failure::failed(
                "this is the input, which would be lost; name another file",
            )
            .of(self));
        }
        Ok(())
    }

    /// Tells the user what was lost in writing it.
    pub(crate) fn warn_of(&self, losses: &[Warning]) {
        for loss in losses {
            console::warn(format_args!("{self}: {loss}"));
        }
    }

    /// Writes it with whichever function suits.
    pub(crate) fn store<T>(
        &self,
        save: impl FnOnce(&Path) -> sparselife::Result<T>,
        write: impl FnOnce(StdoutLock<'static>) -> sparselife::Result<T>,
    ) -> Result<T> {
        match self {
            Self::File(path) => save(path).map_err(Failure::outside_a_run),
            Self::Stdout => {
                write(io::stdout().lock()).map_err(|error| Failure::outside_a_run(error).of(self))
            }
        }
    }
}

impl From<OsString> for Target {
    fn from(name: OsString) -> Self {
        if name == "-" || name == "/dev/stdout" { Self::Stdout } else { Self::File(name.into()) }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdout => formatter.write_str("standard output"),
            Self::File(path) => path.display().fmt(formatter),
        }
    }
}

#[derive(Args, Debug)]
pub(crate) struct FormatOption {
    /// The format to write [default: by the extension, and rle for -]
    #[arg(long, value_name = "F", value_parser = OneOf(writable_formats()))]
    format: Option<Format>,
}

fn writable_formats() -> Vec<Format> {
    Format::ALL.iter().copied().filter(|format| format.is_writable()).collect()
}

impl FormatOption {
    /// Settles the format, and finds out now whether `target` can be written.
    pub(crate) fn prepare(&self, target: &Target) -> Result<PatternFile> {
        if let Some(format) = self.format.filter(|format| !format.is_writable()) {
            return Err(Failure::usage(format!(
                "the {format} format can be read, but not written"
            )));
        }
        let format = target.format(self.format, Format::Rle, |path| Format::from_path(path))?;
        Ok(PatternFile { target: target.clone(), format })
    }
}

/// For a command whose whole result is a pattern.
#[derive(Args, Debug)]
pub(crate) struct OutputOptions {
    /// The file to write
    #[arg(short, long, value_name = "OUT", default_value = "-", value_hint = ValueHint::FilePath)]
    output: Target,

    #[command(flatten)]
    format: FormatOption,
}

impl OutputOptions {
    pub(crate) fn prepare(&self) -> Result<PatternFile> {
        self.format.prepare(&self.output)
    }
}

/// Where a pattern goes, and in what format.
pub(crate) struct PatternFile {
    pub(crate) target: Target,
    pub(crate) format: Format,
}

impl PatternFile {
    /// Whether the format is rows of 0 and 1, with no position and no generation.
    pub(crate) fn is_bare_board(&self) -> bool {
        matches!(self.format, Format::Csv | Format::Array)
    }

    /// Fails now, and not after a long run, if the format cannot hold `rule` or its states.
    pub(crate) fn check_holds(&self, rule: Rule) -> Result {
        let empty = Document::new(Pattern::empty(rule));
        let losses = empty.write_with(io::sink(), self.format, &Limits::none());
        let losses = losses.map_err(|error| Failure::from(error).of(&self.target))?;
        // As in the library, a stream may be given the cells alone, but a file would open under another rule.
        let is_file = self.target.path().is_some_and(|path| path.is_file() || !path.exists());
        if is_file && losses.iter().any(|loss| loss.kind() == WarningKind::LostRule) {
            let (format, rule) = (self.format, empty.pattern().rule());
            let cause = format!(
                "the {format} format cannot hold the rule {rule}, so the file would run differently; use \
                 .rle, .mc or .json, or write the cells alone to `-` with `--format {format}`"
            );
            return Err(Failure::failed(cause).of(&self.target));
        }
        Ok(())
    }

    /// Fails if `option`, which only moves the cells, would leave no trace in a file under `rule`.
    pub(crate) fn check_shows_move(&self, option: &str, rule: &Rule) -> Result {
        let format = self.format;
        if self.is_bare_board() && !rule.is_finite() {
            let cause =
                format!("`{option}` has no effect, since the {format} format holds no position");
            return Err(Failure::usage(cause));
        }
        Ok(())
    }

    /// Saves a pattern that was built from `inputs`. If it replaces one of them, it keeps that one's name,
    /// author and comments.
    pub(crate) fn save_built<'a>(
        &self,
        pattern: Pattern,
        mut inputs: impl Iterator<Item = &'a InputFile>,
        limits: &Limits,
    ) -> Result {
        let replaced = self.target.path().filter(|_| inputs.any(|it| self.target.replaces(it)));
        // This rule has every state, and spares the reader the search for the file's own.
        let reader = Reader::new().rule("/2/256".parse()?).limits(limits.clone());
        let old =
            replaced.map(|path| reader.open(path)).transpose().map_err(Failure::outside_a_run)?;
        self.save(&old.unwrap_or_default().with_pattern(pattern), limits)
    }

    /// Writes `document`, and warns of what the format could not hold.
    pub(crate) fn save(&self, document: &Document, limits: &Limits) -> Result {
        let losses = self.target.store(
            |path| document.save_with(path, self.format, limits),
            |stdout| document.write_with(stdout, self.format, limits),
        )?;
        self.target.warn_of(&losses);
        Ok(())
    }
}
