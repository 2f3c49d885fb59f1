//! Patterns as values, held to plain sets of cells.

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

type Set = BTreeSet<Point>;

fn life(cells: impl IntoIterator<Item = impl Into<Point>>) -> Pattern {
    Pattern::from_cells(Rule::LIFE, cells).unwrap()
}

fn glider() -> Pattern {
    life([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])
}

/// Whether some move, turn or flip makes `first` into `second`.
fn are_congruent(first: &Pattern, second: &Pattern) -> Result<bool> {
    Ok(Workbench::new().compare(first, second, Leeway::new().any_orientation())?.is_some())
}
