//! Identifying, settling, explaining and splitting patterns, and searching soups.
//!
//! Apgcodes are Catagolue's, and lifespans and censuses are those published on LifeWiki.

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
/// Heads right and down.
const GLIDER: &str = "bo$2bo$3o!";
/// Heads left.
const LWSS: &str = "bo2bo$o$o3bo$4o!";
const PENTADECATHLON: &str = "2bo4bo$2ob4ob2o$2bo4bo!";
const R_PENTOMINO: &str = "b2o$2o$bo!";
const DIEHARD: &str = "6bo$2o$bo3b3o!";
const GOSPER_GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$\
                          2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

/// The hexagonal isotropic rule B2o/S2m34H.
const HEXAGONAL_MAP: &str =
    "MAPEUQAMyIAVXcRRAAzIgBVdwCIVXcAAP/uAIhVdwAA/+4AADP/iAB37gAAM/+IAHfuiAB37gAA7oiIAHfuAADuiA";

fn under(rule: &str, text: &str) -> Pattern {
    life(text).with_rule(rule.parse::<Rule>().unwrap()).unwrap()
}

fn life(text: &str) -> Pattern {
    text.parse().unwrap()
}

/// `pattern` with `other` added at (`x`, `y`).
fn beside(pattern: &Pattern, other: &Pattern, x: i64, y: i64) -> Pattern {
    pattern.union(&other.translate(x, y).unwrap()).unwrap()
}

/// Runs the reference engine, and calls the result generation 0.
fn after(pattern: &Pattern, generations: u64) -> Pattern {
    let mut board = SparseBoard::from_pattern(pattern).unwrap();
    board.advance(generations).unwrap();
    board.to_pattern().unwrap().with_generation(Count::ZERO)
}
