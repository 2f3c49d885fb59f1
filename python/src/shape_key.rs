//! The key that ignores a pattern's position and orientation.

use std::hash::{Hash, Hasher};

use pyo3::prelude::*;

use crate::failure::Result;
use crate::pattern::Pattern;
use crate::running::released;

#[pyclass(frozen, eq, hash, module = "sparselife._native")]
pub(crate) struct ShapeKey {
    key: sparselife::ShapeKey,
    /// The crate's key has no stored form, so a pickle holds the pattern that it was made from.
    source: sparselife::Pattern,
}

#[pymethods]
impl ShapeKey {
    #[new]
    fn new(py: Python<'_>, pattern: &Pattern) -> Result<Self> {
        released(py, || Ok(Self { key: pattern.value.shape_key()?, source: pattern.value.clone() }))
    }

    fn source(&self) -> Pattern {
        self.source.clone().into()
    }
}

impl PartialEq for ShapeKey {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Hash for ShapeKey {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key.hash(hasher);
    }
}
