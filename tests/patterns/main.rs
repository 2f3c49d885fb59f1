//! Integration tests of `Pattern` as a value: moving, orienting, combining and comparing patterns
//! without running them. Many compare the result with a plain set of cells.

#![cfg(all(feature = "analysis", feature = "states"))]

mod against_sets;
mod counts;
mod refusals;
mod searching;
#[path = "../../src/testing/seeded.rs"]
mod seeded;
mod soup;
mod vast;

use std::collections::BTreeSet;

use sparselife::workbench::{Leeway, Workbench};
use sparselife::{Pattern, Point, Result, Rule};

/// The reference for a pattern: a plain set of its live cells.
type CellSet = BTreeSet<Point>;

/// Returns a pattern with these live cells under Conway's Life.
fn life(cells: impl IntoIterator<Item = impl Into<Point>>) -> Pattern {
    Pattern::from_cells(Rule::LIFE, cells).unwrap()
}

fn glider() -> Pattern {
    life([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])
}

/// Returns whether some translation, rotation or reflection turns `first` into `second`.
fn are_congruent(first: &Pattern, second: &Pattern) -> Result<bool> {
    Ok(Workbench::new().compare(first, second, Leeway::new().any_orientation())?.is_some())
}
