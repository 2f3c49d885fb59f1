//! Exposes rules to Python, and looks them up by name. A *rule table* is a rule that a `.rule` file
//! defines.

use std::path::PathBuf;

use pyo3::prelude::*;
use sparselife::{Limits, Reader};

use crate::convert::{BoundsTuple, bounds_tuple};
use crate::error::Result;
use crate::gil::run_without_gil;

/// A rule, including any rule table. Python passes this object around rather than the rule's name,
/// because the name alone may not be enough to find the table again.
#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Rule(pub(crate) sparselife::Rule);

#[pymethods]
impl Rule {
    /// Returns the rule that `text` spells out or names. `folders` are searched for rule files.
    #[staticmethod]
    fn find(py: Python<'_>, text: &str, folders: Vec<PathBuf>) -> Result<Self> {
        let reader = folders.into_iter().fold(Reader::new(), Reader::folder);
        run_without_gil(py, || reader.find_rule(text).map(Self))
    }

    /// Parses the contents of a `.rule` file.
    #[staticmethod]
    fn from_text(py: Python<'_>, text: &str) -> Result<Self> {
        run_without_gil(py, || sparselife::Rule::from_text(text, &Limits::new()).map(Self))
    }

    fn name(&self) -> String {
        self.0.to_string()
    }

    fn states(&self) -> u16 {
        self.0.states()
    }

    /// Returns the bounds of the rule's grid, or `None` unless the grid is finite.
    fn grid(&self) -> Option<BoundsTuple> {
        self.0.bounds().filter(|_| self.0.is_finite()).map(bounds_tuple)
    }

    fn with_grid_of(&self, other: &Self) -> Result<Self> {
        Ok(Self(self.0.with_grid_of(&other.0)?))
    }

    fn without_grid(&self) -> Self {
        Self(self.0.without_grid())
    }

    /// Returns the two-state rule that a History or Super rule extends, such as Life for
    /// `LifeHistory`. Those rules add *markings*, which are extra states for annotating a pattern.
    /// Any other rule is returned unchanged.
    fn without_markings(&self) -> Self {
        Self(self.0.without_markings())
    }
}

/// The `rule` argument of a reader. A name is left for the reader to resolve, because the file
/// being read may contain the rule's table.
#[derive(FromPyObject)]
pub(crate) enum GivenRule<'py> {
    Found(PyRef<'py, Rule>),
    Named(String),
}

impl GivenRule<'_> {
    /// Returns `reader` configured to use this rule.
    pub(crate) fn apply_to(self, reader: Reader) -> Reader {
        match self {
            Self::Found(rule) => reader.rule(rule.0.clone()),
            Self::Named(name) => reader.rule_named(name),
        }
    }
}
