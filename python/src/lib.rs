//! The extension module `sparselife._native`, which exposes the Rust library to Python.
//!
//! The module is private to the Python package. The package's Python code, in `python/sparselife`,
//! checks the arguments and wraps these classes in the ones that users see.
//! `sparselife/_native.pyi` declares everything that is exported here.
//!
//! In this crate, "the library" is the `sparselife` crate. Most classes wrap the library type of
//! the same name, and a method without a comment just forwards to that type.

mod advance;
mod analysis;
mod capture;
mod census;
mod convert;
mod error;
mod find;
mod gil;
mod lock;
mod pattern;
mod picture;
mod reader;
mod rule;
mod shape_key;
mod universe;
mod universe_cache;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        advance::{advance_all, advanced},
        analysis::Analyzer,
        capture::{Map, capture_rows},
        census::{Census, CensusFile},
        find::{MatchListing, Matches},
        pattern::{Cells, Pattern},
        picture::{Canvas, preview},
        reader::{Collection, Reader},
        rule::Rule,
        shape_key::ShapeKey,
        universe::Universe,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
