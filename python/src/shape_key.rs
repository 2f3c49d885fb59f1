//! Exposes shape keys, which compare patterns regardless of position and orientation.

use std::hash::{Hash, Hasher};

use pyo3::prelude::*;

use crate::error::Result;
use crate::gil::run_without_gil;
use crate::pattern::Pattern;

/// A shape key. Equality and hashing use only `key`.
#[pyclass(frozen, eq, hash, module = "sparselife._native")]
pub(crate) struct ShapeKey {
    key: sparselife::ShapeKey,
    /// The pattern that `key` was made from. A pickle stores this pattern, because the library's
    /// key cannot be serialized.
    source: sparselife::Pattern,
}

#[pymethods]
impl ShapeKey {
    #[new]
    fn new(py: Python<'_>, pattern: &Pattern) -> Result<Self> {
        run_without_gil(py, || {
            Ok(Self { key: pattern.value.shape_key()?, source: pattern.value.clone() })
        })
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
