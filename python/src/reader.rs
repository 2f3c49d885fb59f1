//! Reading patterns from files and from text.

use std::path::PathBuf;

use pyo3::prelude::*;
use sparselife::Document;

use crate::failure::Result;
use crate::pattern::Pattern;
use crate::rule::GivenRule;
use crate::running::released;
use crate::values::{self, NamedLimits, messages};

/// A pattern, and the warnings from reading it.
type Read = (Pattern, Vec<String>);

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
        released(py, || self.0.read(text.as_bytes()).and_then(with_warnings))
    }

    fn open(&self, py: Python<'_>, path: PathBuf) -> Result<Read> {
        released(py, || self.0.open(path).and_then(with_warnings))
    }
}

fn with_warnings(document: Document) -> sparselife::Result<Read> {
    document.check_runnable()?;
    let warnings = messages(document.warnings());
    Ok((document.into(), warnings))
}
