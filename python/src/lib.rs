//! `sparselife._native`: the crate's public API, carried over to Python.
//!
//! It is private to the package, whose Python half checks the arguments and gives things the shape
//! that users see. `sparselife/_native.pyi` lists what is here.

mod advance;
mod analysis;
mod capture;
mod census;
mod failure;
mod find;
mod kept;
mod lock;
mod pattern;
mod picture;
mod reader;
mod rule;
mod running;
mod shape_key;
mod universe;
mod values;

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
