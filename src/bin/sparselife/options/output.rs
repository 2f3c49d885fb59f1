//! Where a command writes its output (`-o`) and in what format (`--format`). The checks here run
//! before the work starts, so that a long run does not end in a save that was bound to fail.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, StdoutLock};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use sparselife::{Document, Format, Limits, Pattern, Reader, Rule, Warning, WarningKind};

use super::headings;
use super::reading::InputFile;
use super::values::OneOf;
use crate::console;
use crate::failure::{Failure, Result};

/// The destination of an output: a file, or standard output if the user gave `-`.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    Stdout,
    File(PathBuf),
}

impl Target {
    /// Returns an error if the target is a file that cannot be written or may not be replaced.
    pub(crate) fn check(&self) -> Result {
        Ok(self.path().map_or(Ok(()), sparselife::check_writable)?)
    }

    /// Checks that the target can be written, and returns the format to write. That is `chosen` if
    /// the user gave `--format`. Otherwise it is `for_stdout` for standard output, and the result
    /// of `by_extension` for a file.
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
            .map_err(|error| Failure::usage(error).followed_by("or give `--format`"))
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

    /// Returns whether writing the target would replace the file that `input` is read from, even if
    /// the two name it by different paths or through a symbolic link.
    pub(crate) fn replaces(&self, input: &InputFile) -> bool {
        let input_path = match input {
            InputFile::Stdin => Path::new("/dev/stdin"),
            InputFile::File(path) => path,
        };
        let output_path =
            self.path().filter(|path| path.is_file()).and_then(|path| path.canonicalize().ok());
        output_path.is_some() && output_path == input_path.canonicalize().ok()
    }

    /// Returns an error if the target is the input file. This is for outputs such as pictures, from
    /// which the input could not be recovered.
    pub(crate) fn check_is_not_input(&self, input: &InputFile) -> Result {
        if self.replaces(input) {
            return Err(Failure::failed(
                "this is the input, which would be lost; name another file",
            )
            .prefixed_with(self));
        }
        Ok(())
    }

    /// Prints a warning for each thing that the target's format could not hold.
    pub(crate) fn print_warnings(&self, losses: &[Warning]) {
        for loss in losses {
            console::warn(format_args!("{self}: {loss}"));
        }
    }

    /// Writes the output by calling `save` if the target is a file, or `write` if it is standard
    /// output.
    pub(crate) fn store<T>(
        &self,
        save: impl FnOnce(&Path) -> sparselife::Result<T>,
        write: impl FnOnce(StdoutLock<'static>) -> sparselife::Result<T>,
    ) -> Result<T> {
        match self {
            Self::File(path) => save(path).map_err(Failure::outside_a_run),
            Self::Stdout => write(io::stdout().lock())
                .map_err(|error| Failure::outside_a_run(error).prefixed_with(self)),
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

/// The `--format` option of a command that writes a pattern.
#[derive(Args, Debug)]
pub(crate) struct FormatOption {
    /// Write the pattern in this format [default: chosen by the file's extension, or rle for
    /// standard output]
    #[arg(long, value_name = "F", value_parser = OneOf(writable_formats()))]
    #[arg(help_heading = headings::OUTPUT)]
    format: Option<Format>,
}

fn writable_formats() -> Vec<Format> {
    Format::ALL.iter().copied().filter(|format| format.is_writable()).collect()
}

impl FormatOption {
    /// Chooses the format, and checks that `target` can be written.
    pub(crate) fn prepare(&self, target: &Target) -> Result<PatternFile> {
        // `OneOf` accepts any format. Its list of the writable ones serves only for the help.
        if let Some(format) = self.format.filter(|format| !format.is_writable()) {
            return Err(Failure::usage(format!(
                "the {format} format can be read, but not written"
            )));
        }
        let format = target.format(self.format, Format::Rle, |path| Format::from_path(path))?;
        Ok(PatternFile { target: target.clone(), format })
    }
}

/// The `-o` and `--format` options of a command whose only result is a pattern.
#[derive(Args, Debug)]
pub(crate) struct OutputOptions {
    /// Write the pattern to this file, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = "-", value_hint = ValueHint::FilePath)]
    #[arg(help_heading = headings::OUTPUT)]
    output: Target,

    #[command(flatten)]
    format: FormatOption,
}

impl OutputOptions {
    /// Chooses the format, and checks that the output can be written.
    pub(crate) fn prepare(&self) -> Result<PatternFile> {
        self.format.prepare(&self.output)
    }
}

/// The destination and format of a pattern that will be written.
pub(crate) struct PatternFile {
    pub(crate) target: Target,
    pub(crate) format: Format,
}

impl PatternFile {
    /// Returns whether the format is just rows of 0 and 1, with no position and no generation.
    pub(crate) fn holds_only_cells(&self) -> bool {
        matches!(self.format, Format::Csv | Format::Array)
    }

    /// Returns an error if the format cannot hold `rule` or its states. It finds that out by
    /// writing an empty pattern, so it can be called before a long run.
    pub(crate) fn check_can_hold_rule(&self, rule: Rule) -> Result {
        let empty = Document::new(Pattern::empty(rule));
        let losses = empty.write_with(io::sink(), self.format, &Limits::none());
        let losses = losses.map_err(|error| Failure::from(error).prefixed_with(&self.target))?;
        // A file without its rule would later be opened under another rule, so it is rejected. A
        // stream, such as a pipe, is allowed to receive the cells without their rule. The library
        // makes the same distinction.
        let is_file = self.target.path().is_some_and(|path| path.is_file() || !path.exists());
        if is_file && losses.iter().any(|loss| loss.kind() == WarningKind::LostRule) {
            let format = self.format;
            let rule = empty.pattern().rule();
            let cause = format!(
                "the {format} format cannot hold the rule {rule}, so the file would run differently; use \
                 .rle, .mc or .json, or write the cells alone to `-` with `--format {format}`"
            );
            return Err(Failure::failed(cause).prefixed_with(&self.target));
        }
        Ok(())
    }

    /// Rejects `option`, which only moves the cells, if the output would not record their position.
    /// A finite grid is written whole, so it shows the position in any format.
    pub(crate) fn reject_unused_move(&self, option: &str, rule: &Rule) -> Result {
        let format = self.format;
        if self.holds_only_cells() && !rule.is_finite() {
            let cause =
                format!("`{option}` has no effect, since the {format} format holds no position");
            return Err(Failure::usage(cause));
        }
        Ok(())
    }

    /// Saves a pattern that was built from `inputs`. If the output replaces one of those files, the
    /// pattern name, author and comments in that file are kept.
    pub(crate) fn save_built<'a>(
        &self,
        pattern: Pattern,
        mut inputs: impl Iterator<Item = &'a InputFile>,
        limits: &Limits,
    ) -> Result {
        let replaced_path =
            self.target.path().filter(|_| inputs.any(|input| self.target.replaces(input)));
        // Only the old file's metadata is needed. It is read under `/2/256`, a rule with 256
        // states, so that every cell state is valid and the file's own rule table need not be
        // found.
        let reader = Reader::new().rule("/2/256".parse()?).limits(limits.clone());
        let old_document = replaced_path
            .map(|path| reader.open(path))
            .transpose()
            .map_err(Failure::outside_a_run)?;
        self.save(&old_document.unwrap_or_default().with_pattern(pattern), limits)
    }

    /// Writes `document`, and warns of what the format could not hold.
    pub(crate) fn save(&self, document: &Document, limits: &Limits) -> Result {
        let losses = self.target.store(
            |path| document.save_with(path, self.format, limits),
            |stdout| document.write_with(stdout, self.format, limits),
        )?;
        self.target.print_warnings(&losses);
        Ok(())
    }
}
