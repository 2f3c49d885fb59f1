//! Reads patterns from text, from files, and from collections (files that hold several patterns).

use std::path::PathBuf;

use pyo3::prelude::*;
use sparselife::{Document, built_in};

use crate::convert::{self, NamedLimits, warning_messages};
use crate::error::{BindingError, Result};
use crate::gil::run_without_gil;
use crate::lock::NonBlockingLock;
use crate::pattern::Pattern;
use crate::rule::GivenRule;

/// A pattern, and the warnings from reading it.
type PatternAndWarnings = (Pattern, Vec<String>);

/// One pattern of a collection, by its number from 1 or by its name.
#[derive(FromPyObject)]
enum Pick {
    Number(u64),
    Name(String),
}

/// The options for reading patterns.
#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Reader(sparselife::Reader);

#[pymethods]
impl Reader {
    /// `rule` overrides the rule in the input, `folders` are searched for rule files, and `reading`
    /// (`read_as` in Python) says whether ambiguous text is a grid or a list of coordinates.
    #[new]
    fn new(
        rule: Option<GivenRule<'_>>,
        folders: Vec<PathBuf>,
        reading: Option<&str>,
        limits: NamedLimits,
    ) -> Result<Self> {
        let reader = sparselife::Reader::new().limits(convert::limits(&limits)?);
        let mut reader = folders.into_iter().fold(reader, sparselife::Reader::folder);
        if let Some(rule) = rule {
            reader = rule.apply_to(reader);
        }
        if let Some(reading) = reading {
            reader = reader.reading(reading.parse()?);
        }
        Ok(Self(reader))
    }

    /// Parses `text` as the contents of a pattern file, or else as the name of a built-in pattern.
    fn parse(&self, py: Python<'_>, text: &str) -> Result<PatternAndWarnings> {
        let read = |text: &str| self.0.read(text.as_bytes());
        // If the text is not a known name either, report the parse error.
        let read_by_name = |error| built_in(text).map_or(Err(error), read);
        run_without_gil(py, || read(text).or_else(read_by_name).and_then(pattern_and_warnings))
    }

    fn open(
        &self,
        py: Python<'_>,
        path: PathBuf,
        pick: Option<Pick>,
    ) -> Result<PatternAndWarnings> {
        let reader = match pick {
            Some(Pick::Number(number)) => self.0.clone().pick(number),
            Some(Pick::Name(name)) => self.0.clone().pick_named(name),
            None => self.0.clone(),
        };
        run_without_gil(py, || reader.open(path).and_then(pattern_and_warnings))
    }

    fn open_all(&self, py: Python<'_>, path: PathBuf) -> Result<Collection> {
        run_without_gil(py, || {
            Ok(Collection(NonBlockingLock::new("collection", self.0.open_all(path)?)))
        })
    }
}

/// The result of reading one entry of a collection.
#[derive(IntoPyObject)]
enum Content {
    Read(PatternAndWarnings),
    /// The exception for a broken pattern. It is returned rather than raised, because the patterns
    /// after it can still be read.
    Broken(PyErr),
}

/// An entry of a collection: `(number from 1, pattern name, file name within a zip, content)`.
type Entry = (u64, Option<String>, Option<String>, Content);

/// An open collection, whose patterns are read one at a time.
#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Collection(NonBlockingLock<sparselife::Collection<'static>>);

#[pymethods]
impl Collection {
    /// Reads the next entry, or returns `None` at the end.
    fn take(&self, py: Python<'_>) -> Result<Option<Entry>> {
        let collection = &mut *self.0.acquire()?;
        let Some(entry) = run_without_gil(py, || Ok(collection.next()))? else { return Ok(None) };
        let number = entry.number();
        let [name, member] = [entry.name(), entry.member()].map(|text| text.map(Into::into));
        let content = match entry.into_document().and_then(pattern_and_warnings) {
            Ok(read) => Content::Read(read),
            Err(error) => Content::Broken(BindingError::from(error).into()),
        };
        Ok(Some((number, name, member, content)))
    }
}

/// Returns the pattern and the warnings of `document`. Returns an error if running its cells
/// would not give what the file describes, as when the file has a script that adds more cells.
fn pattern_and_warnings(document: Document) -> sparselife::Result<PatternAndWarnings> {
    document.check_runnable()?;
    let warnings = warning_messages(document.warnings());
    Ok((document.into(), warnings))
}
