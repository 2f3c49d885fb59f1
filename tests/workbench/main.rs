//! Finding, building and comparing, held to plain sets of cells.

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

type Set = BTreeSet<(i64, i64)>;

const GLIDER: &str = "bo$2bo$3o!";

fn life(text: &str) -> Pattern {
    text.parse().unwrap()
}

fn pattern(cells: &Set) -> Pattern {
    Pattern::from_cells(Rule::LIFE, cells.iter().copied()).unwrap()
}

fn set(pattern: &Pattern) -> Set {
    pattern.cells().unwrap().map(Into::into).collect()
}

fn moved(cells: &Set, (dx, dy): (i64, i64)) -> Set {
    cells.iter().map(|&(x, y)| (x + dx, y + dy)).collect()
}

/// Up to so many cells, within `reach` of the origin.
fn sets(reach: i64, most: usize) -> impl Strategy<Value = Set> {
    prop::collection::btree_set((-reach..=reach, -reach..=reach), 1..=most)
}
