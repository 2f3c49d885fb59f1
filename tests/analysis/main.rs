//! Integration tests of the `analysis` module: identifying, settling and splitting patterns,
//! explaining their growth, and searching soups. This file holds the patterns and helpers that the
//! test modules share.
//!
//! Expected apgcodes (the standard names of objects) come from Catagolue, the public database of
//! soup searches. Expected lifespans and censuses come from LifeWiki.

#![cfg(all(feature = "analysis", feature = "states"))]

mod budgets;
mod catagolue;
mod census;
mod census_files;
mod census_of_patterns;
mod components;
mod describe;
mod growth;
mod identify;
mod objects;
#[path = "../../src/testing/seeded.rs"]
mod seeded;
mod settle;
mod soups;

use sparselife::{Count, Pattern, Rule, SparseBoard};

const BLOCK: &str = "2o$2o!";
/// A glider that moves right and down.
const GLIDER: &str = "bo$2bo$3o!";
/// A lightweight spaceship that moves left.
const LWSS: &str = "bo2bo$o$o3bo$4o!";
const PENTADECATHLON: &str = "2bo4bo$2ob4ob2o$2bo4bo!";
const R_PENTOMINO: &str = "b2o$2o$bo!";
const DIEHARD: &str = "6bo$2o$bo3b3o!";
const GOSPER_GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$\
                          2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

/// The hexagonal isotropic rule B2o/S2m34H.
const HEXAGONAL_MAP: &str =
    "MAPEUQAMyIAVXcRRAAzIgBVdwCIVXcAAP/uAIhVdwAA/+4AADP/iAB37gAAM/+IAHfuiAB37gAA7oiIAHfuAADuiA";

/// Parses `text` as a pattern, and gives it the rule `rule`.
fn with_rule(rule: &str, text: &str) -> Pattern {
    life(text).with_rule(rule.parse::<Rule>().unwrap()).unwrap()
}

/// Parses RLE or an apgcode. The rule is Life unless the text has a header that says otherwise.
fn life(text: &str) -> Pattern {
    text.parse().unwrap()
}

/// Returns the union of `pattern` and a copy of `other` that is moved by (`x`, `y`).
fn union_at(pattern: &Pattern, other: &Pattern, x: i64, y: i64) -> Pattern {
    pattern.union(&other.translate(x, y).unwrap()).unwrap()
}

/// Advances `pattern` on the reference, `SparseBoard`. The result's generation is reset to 0, so
/// that patterns from different generations can be compared.
fn after(pattern: &Pattern, generations: u64) -> Pattern {
    let mut board = SparseBoard::from_pattern(pattern).unwrap();
    board.advance(generations).unwrap();
    board.to_pattern().unwrap().with_generation(Count::ZERO)
}
