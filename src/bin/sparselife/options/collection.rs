//! All the patterns of an input, for the commands that take whole collections.

use std::fmt;
use std::sync::Arc;

use clap::Args;
use sparselife::{Document, Entry, Limits, Reader};

use super::pick::PickOption;
use super::reading::{GivenGrid, InputFile, ReadOptions, under_rule};
use crate::console;
use crate::failure::{Failure, Result};

/// The warnings of one input that are shown. A million patterns may each have the same one.
const MOST_WARNINGS: usize = 20;

/// The options of a command whose inputs are collections.
#[derive(Args, Debug)]
pub(crate) struct CollectionOptions {
    #[command(flatten)]
    pick: PickOption,

    /// Use this rule and grid in place of each pattern's, such as B36/S23 or Life:T100,100
    #[arg(long, value_name = "R")]
    rule: Option<String>,

    #[command(flatten)]
    reading: ReadOptions,
}

impl CollectionOptions {
    /// As [`all_patterns`], under these options.
    pub(crate) fn patterns(
        &self,
        file: &InputFile,
        limits: &Limits,
    ) -> Result<impl Iterator<Item = Listed> + Send + use<>> {
        all_patterns(file, self.pick.apply(self.reading.reader(file, limits)), self.rule.as_deref())
    }
}

/// One pattern of an input. It prints as where it is: `all.zip: guns/p30.rle: pattern 3`.
pub(crate) struct Listed {
    pub(crate) file: Arc<InputFile>,
    /// Its file within a zip.
    pub(crate) member: Option<String>,
    /// Counted from 1 in each input.
    pub(crate) number: u64,
    pub(crate) name: Option<String>,
    /// A pattern that can be run, or a failure that names the input and the place.
    pub(crate) document: Result<Document>,
}

impl fmt::Display for Listed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: ", self.file)?;
        self.member.iter().try_for_each(|member| write!(formatter, "{member}: "))?;
        write!(formatter, "pattern {}", self.number)
    }
}

/// The patterns of `file`, read one at a time, under `rule` if `--rule` gives one. It warns of their oddities. An
/// input that cannot be opened, or has no such pattern as `reader` picks, gives one item with that failure.
///
/// Fails only if `rule` is malformed.
pub(crate) fn all_patterns(
    file: &InputFile,
    reader: Reader,
    rule: Option<&str>,
) -> Result<impl Iterator<Item = Listed> + Send + use<>> {
    let (reader, grid) = match rule {
        Some(text) => under_rule(reader, text).map(|(reader, grid)| (reader, Some(grid)))?,
        None => (reader, None),
    };
    let file = Arc::new(file.clone());
    let (entries, unopened) = match file.open_all(&reader) {
        Ok(entries) => (Some(entries), None),
        Err(failure) => {
            let (file, document) = (file.clone(), Err(failure));
            (None, Some(Listed { file, member: None, number: 1, name: None, document }))
        }
    };
    let mut lister = Lister { file, grid, warnings: 0 };
    Ok(unopened.into_iter().chain(entries.into_iter().flatten().map(move |it| lister.list(it))))
}

struct Lister {
    file: Arc<InputFile>,
    grid: Option<GivenGrid>,
    /// The warnings so far.
    warnings: usize,
}

impl Lister {
    fn list(&mut self, entry: Entry) -> Listed {
        let (member, name) = (entry.member().map(str::to_owned), entry.name().map(str::to_owned));
        let (file, number) = (self.file.clone(), entry.number());
        let document = entry.into_document().map_err(|error| file.blame(error));
        let mut listed = Listed { file, member, number, name, document };
        if let Ok(document) = &listed.document {
            match self.on_its_grid(document) {
                Ok(moved) => {
                    self.warn_of(document, &listed);
                    listed.document = moved.map_or(listed.document, Ok);
                }
                Err(error) => listed.document = Err(Failure::from(error).of(&listed)),
            }
        }
        listed
    }

    /// Checks that `document` can be run. Returns another if `--rule` puts it on a bounded grid.
    fn on_its_grid(&self, document: &Document) -> sparselife::Result<Option<Document>> {
        document.check_runnable()?;
        let rule = self.grid.as_ref().map(|grid| grid.rule_of(document)).transpose()?;
        let Some(rule) = rule.filter(|rule| rule.bounds().is_some()) else { return Ok(None) };
        Ok(Some(document.clone().with_pattern(document.pattern().with_rule(rule)?)))
    }

    fn warn_of(&mut self, document: &Document, listed: &Listed) {
        for warning in document.warnings() {
            self.warnings += 1;
            if self.warnings <= MOST_WARNINGS {
                console::warn(format_args!("{listed}: {warning}"));
            } else if self.warnings == MOST_WARNINGS + 1 {
                console::warn(format_args!("{}: further warnings are not shown", self.file));
            }
        }
    }
}
