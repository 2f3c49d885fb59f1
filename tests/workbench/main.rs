//! Tests of `sparselife::workbench`, which finds, builds and compares patterns. Most expected
//! results come from doing the same work on plain sets of cells. This file holds the helpers that
//! the test modules share.

#![cfg(all(feature = "analysis", feature = "states"))]

mod build;
mod compare;
mod envelope;
mod find;
#[path = "../../src/testing/seeded.rs"]
mod seeded;

use std::collections::BTreeSet;

use proptest::prelude::*;
use sparselife::{Pattern, Rule};

/// The (x, y) of each live cell of a pattern.
type CellSet = BTreeSet<(i64, i64)>;

const GLIDER: &str = "bo$2bo$3o!";

/// Parses `text` as a pattern. The rule is Life unless the text names another.
fn parse(text: &str) -> Pattern {
    text.parse().unwrap()
}

/// Returns the pattern with these live cells, under Life.
fn pattern(cells: &CellSet) -> Pattern {
    Pattern::from_cells(Rule::LIFE, cells.iter().copied()).unwrap()
}

/// Returns the live cells of `pattern`.
fn cells_of(pattern: &Pattern) -> CellSet {
    pattern.cells().unwrap().map(Into::into).collect()
}

/// Returns `cells` moved by (`dx`, `dy`).
fn moved(cells: &CellSet, (dx, dy): (i64, i64)) -> CellSet {
    cells.iter().map(|&(x, y)| (x + dx, y + dy)).collect()
}

/// Generates sets of 1 to `max_cells` cells, whose coordinates are within `reach` of 0.
fn cell_sets(reach: i64, max_cells: usize) -> impl Strategy<Value = CellSet> {
    prop::collection::btree_set((-reach..=reach, -reach..=reach), 1..=max_cells)
}
