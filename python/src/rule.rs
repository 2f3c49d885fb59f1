//! Rules, and where their tables are found.

use std::path::PathBuf;

use pyo3::prelude::*;
use sparselife::{Limits, Reader};

use crate::failure::Result;
use crate::running::released;
use crate::values::{Extent, extent};

/// A rule with its table, which its name alone may not find again.
#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Rule(pub(crate) sparselife::Rule);

#[pymethods]
impl Rule {
    #[staticmethod]
    fn find(py: Python<'_>, text: &str, folders: Vec<PathBuf>) -> Result<Self> {
        let reader = folders.into_iter().fold(Reader::new(), Reader::folder);
        released(py, || reader.find_rule(text).map(Self))
    }

    #[staticmethod]
    fn from_text(py: Python<'_>, text: &str) -> Result<Self> {
        released(py, || sparselife::Rule::from_text(text, &Limits::new()).map(Self))
    }

    fn name(&self) -> String {
        self.0.to_string()
    }

    fn states(&self) -> u16 {
        self.0.states()
    }

    /// The grid, if that is finite.
    fn grid(&self) -> Option<Extent> {
        self.0.bounds().filter(|_| self.0.is_finite()).map(extent)
    }

    fn with_grid_of(&self, other: &Self) -> Result<Self> {
        Ok(Self(self.0.with_grid_of(&other.0)?))
    }

    fn without_grid(&self) -> Self {
        Self(self.0.without_grid())
    }

    fn without_markings(&self) -> Self {
        Self(self.0.without_markings())
    }
}

/// A rule to read a file under. A name is left to the reader, since the file may hold its table.
#[derive(FromPyObject)]
pub(crate) enum GivenRule<'py> {
    Found(PyRef<'py, Rule>),
    Named(String),
}

impl GivenRule<'_> {
    pub(crate) fn give_to(self, reader: Reader) -> Reader {
        match self {
            Self::Found(rule) => reader.rule(rule.0.clone()),
            Self::Named(name) => reader.rule_named(name),
        }
    }
}
