//! Reading patterns from files and from text.

use std::path::PathBuf;

use pyo3::prelude::*;
use sparselife::{Document, built_in};

use crate::failure::{Failure, Result};
use crate::lock::Lock;
use crate::pattern::Pattern;
use crate::rule::GivenRule;
use crate::running::released;
use crate::values::{self, NamedLimits, messages};

/// A pattern, and the warnings from reading it.
type Read = (Pattern, Vec<String>);

/// One pattern of a collection, by its number from 1 or by its name.
#[derive(FromPyObject)]
enum Pick {
    Number(u64),
    Name(String),
}

#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Reader(sparselife::Reader);

#[pymethods]
impl Reader {
    #[new]
    fn new(
        rule: Option<GivenRule<'_>>,
        folders: Vec<PathBuf>,
        reading: Option<&str>,
        limits: NamedLimits,
    ) -> Result<Self> {
        let reader = sparselife::Reader::new().limits(values::limits(&limits)?);
        let mut reader = folders.into_iter().fold(reader, sparselife::Reader::folder);
        if let Some(rule) = rule {
            reader = rule.give_to(reader);
        }
        if let Some(reading) = reading {
            reader = reader.reading(reading.parse()?);
        }
        Ok(Self(reader))
    }

    fn parse(&self, py: Python<'_>, text: &str) -> Result<Read> {
        let read = |text: &str| self.0.read(text.as_bytes());
        // Text that is no pattern may be the name of one.
        let read_by_name = |error| built_in(text).map_or(Err(error), read);
        released(py, || read(text).or_else(read_by_name).and_then(with_warnings))
    }

    fn open(&self, py: Python<'_>, path: PathBuf, pick: Option<Pick>) -> Result<Read> {
        let reader = match pick {
            Some(Pick::Number(number)) => self.0.clone().pick(number),
            Some(Pick::Name(name)) => self.0.clone().pick_named(name),
            None => self.0.clone(),
        };
        released(py, || reader.open(path).and_then(with_warnings))
    }

    fn open_all(&self, py: Python<'_>, path: PathBuf) -> Result<Collection> {
        released(py, || Ok(Collection(Lock::new("collection", self.0.open_all(path)?))))
    }
}

/// What one place in a collection holds.
#[derive(IntoPyObject)]
enum Content {
    Read(Read),
    /// The exception, which is not raised because the patterns after it can still be read.
    Broken(PyErr),
}

/// The number, the name, the file within a zip, and the content.
type Entry = (u64, Option<String>, Option<String>, Content);

#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Collection(Lock<sparselife::Collection<'static>>);

#[pymethods]
impl Collection {
    fn take(&self, py: Python<'_>) -> Result<Option<Entry>> {
        let collection = &mut *self.0.take()?;
        let Some(entry) = released(py, || Ok(collection.next()))? else { return Ok(None) };
        let number = entry.number();
        let [name, member] = [entry.name(), entry.member()].map(|text| text.map(Into::into));
        let content = match entry.into_document().and_then(with_warnings) {
            Ok(read) => Content::Read(read),
            Err(error) => Content::Broken(Failure::from(error).into()),
        };
        Ok(Some((number, name, member, content)))
    }
}

fn with_warnings(document: Document) -> sparselife::Result<Read> {
    document.check_runnable()?;
    let warnings = messages(document.warnings());
    Ok((document.into(), warnings))
}
