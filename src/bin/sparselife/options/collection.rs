//! Reads every pattern of an input, for `describe` and `census --input`. An input that holds
//! several patterns, such as a zip archive or a file of many RLE patterns, is a collection.

use std::fmt;
use std::sync::Arc;

use clap::Args;
use sparselife::{Document, Entry, Limits, Reader};

use super::headings;
use super::pick::PickOption;
use super::reading::{InputFile, ReadOptions, RuleGrid, override_rule};
use crate::console;
use crate::failure::{Failure, Result};

/// The most warnings to print for one input. A million patterns may all have the same warning.
const MAX_WARNINGS_SHOWN: usize = 20;

/// The options for reading the inputs of a command that processes whole collections.
#[derive(Args, Debug)]
pub(crate) struct CollectionOptions {
    #[command(flatten)]
    pick: PickOption,

    /// Replace each pattern's rule and grid with R, such as B36/S23, or Life:T100,100 for a torus
    #[arg(long, value_name = "R", help_heading = headings::INPUT)]
    rule: Option<String>,

    #[command(flatten)]
    reading: ReadOptions,
}

impl CollectionOptions {
    /// Returns the patterns of `file`, read by [`all_patterns`] with these options.
    pub(crate) fn patterns(
        &self,
        file: &InputFile,
        limits: &Limits,
    ) -> Result<impl Iterator<Item = InputPattern> + Send + use<>> {
        all_patterns(file, self.pick.apply(self.reading.reader(file, limits)), self.rule.as_deref())
    }
}

/// One pattern of an input. It displays as its location, such as
/// `all.zip: guns/p30.rle: pattern 3`.
pub(crate) struct InputPattern {
    pub(crate) file: Arc<InputFile>,
    /// The path of the pattern's file within the input, if the input is a zip archive.
    pub(crate) member: Option<String>,
    /// The pattern's position in its input, counted from 1.
    pub(crate) number: u64,
    pub(crate) name: Option<String>,
    /// The pattern, ready to run, or a failure whose message names the input and the place in it.
    pub(crate) document: Result<Document>,
}

impl fmt::Display for InputPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: ", self.file)?;
        if let Some(member) = &self.member {
            write!(formatter, "{member}: ")?;
        }
        write!(formatter, "pattern {}", self.number)
    }
}

/// Returns an iterator that reads the patterns of `file` one at a time, and prints their warnings.
/// `rule` is the value of `--rule`.
///
/// If the input cannot be opened, or lacks the pattern that `reader` picks, the iterator yields one
/// item that holds the failure. The function itself fails only if `rule` is malformed.
pub(crate) fn all_patterns(
    file: &InputFile,
    reader: Reader,
    rule: Option<&str>,
) -> Result<Box<dyn Iterator<Item = InputPattern> + Send>> {
    let (reader, grid) = match rule {
        Some(text) => override_rule(reader, text).map(|(reader, grid)| (reader, Some(grid)))?,
        None => (reader, None),
    };
    let file = Arc::new(file.clone());
    match file.open_all(&reader) {
        Ok(entries) => {
            let mut converter = EntryConverter { file, grid, warning_count: 0 };
            Ok(Box::new(entries.map(move |entry| converter.convert(entry))))
        }
        Err(failure) => {
            let document = Err(failure);
            let failed = InputPattern { file, member: None, number: 1, name: None, document };
            Ok(Box::new(std::iter::once(failed)))
        }
    }
}

/// Converts the entries that the library reads from one input to [`InputPattern`]s.
struct EntryConverter {
    file: Arc<InputFile>,
    /// The grid that `--rule` names, if that option was given. The reader applies only the rule, on
    /// the unbounded plane. A grid is part of a rule, so applying it means replacing the rule
    /// again.
    grid: Option<RuleGrid>,
    /// The number of warnings about this input so far, including those that were not printed.
    warning_count: usize,
}

impl EntryConverter {
    fn convert(&mut self, entry: Entry) -> InputPattern {
        let mut pattern = InputPattern {
            file: self.file.clone(),
            member: entry.member().map(str::to_owned),
            number: entry.number(),
            name: entry.name().map(str::to_owned),
            document: entry.into_document().map_err(|error| self.file.read_failure(error)),
        };
        if let Ok(document) = &pattern.document {
            match self.check_and_apply_grid(document) {
                Ok(document_on_grid) => {
                    self.print_warnings(document, &pattern);
                    if let Some(document_on_grid) = document_on_grid {
                        pattern.document = Ok(document_on_grid);
                    }
                }
                Err(error) => pattern.document = Err(Failure::from(error).prefixed_with(&pattern)),
            }
        }
        pattern
    }

    /// Checks that `document` can be run. If `--rule` names a bounded grid, returns a copy of the
    /// document on that grid.
    fn check_and_apply_grid(&self, document: &Document) -> sparselife::Result<Option<Document>> {
        document.check_runnable()?;
        let rule = self.grid.as_ref().map(|grid| grid.rule_of(document)).transpose()?;
        let Some(rule) = rule.filter(|rule| rule.bounds().is_some()) else { return Ok(None) };
        Ok(Some(document.clone().with_pattern(document.pattern().with_rule(rule)?)))
    }

    fn print_warnings(&mut self, document: &Document, location: &InputPattern) {
        for warning in document.warnings() {
            self.warning_count += 1;
            if self.warning_count <= MAX_WARNINGS_SHOWN {
                console::warn(format_args!("{location}: {warning}"));
            } else if self.warning_count == MAX_WARNINGS_SHOWN + 1 {
                console::warn(format_args!("{}: further warnings are not shown", self.file));
            }
        }
    }
}
