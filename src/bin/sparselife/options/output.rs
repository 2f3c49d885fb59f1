//! The file that a command writes.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, StdoutLock};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use sparselife::{Document, Format, Limits, Pattern, Rule, Warning};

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
    /// Fails now, and not after a long run, if the format cannot hold the states of `rule`.
    pub(crate) fn check_holds(&self, rule: Rule) -> Result {
        let empty = Document::new(Pattern::empty(rule));
        let written = empty.write_with(io::sink(), self.format, &Limits::none());
        written.map(drop).map_err(|error| Failure::from(error).of(&self.target))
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
