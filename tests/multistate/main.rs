//! Integration tests of rules with more than two states or a range above 1, in every part of the
//! library. This file holds the helpers that the test modules share.
//!
//! There are two references. For running a pattern it is `Engine::Sparse`, which applies the rule
//! directly to a hash map of cells. For editing a pattern it is the `model` module.
//!
//! The tests use these terms:
//! - A *family* is a kind of rule: two-state, Generations, History, Super, Larger than Life, or
//!   rule table.
//! - History and Super rules add *markings* to a two-state rule. Odd states are alive and even
//!   states are dead. State 2 is the *trail* of cells that were once alive, and state 6 is a
//!   *boundary*, the only marking that changes which cells are alive.
//! - In RLE, `.` is state 0, `A` is state 1, `B` is state 2, and so on.

#![cfg(all(feature = "analysis", feature = "states"))]

mod agreement;
mod analysis;
mod budgets;
mod edits;
mod files;
mod frames;
mod golly;
mod model;
mod own_tables;
mod patterns;
#[cfg(feature = "images")]
mod pictures;
mod ranges;
mod reader;
#[path = "../formats/round_trip.rs"]
mod round_trip;
mod rules;
#[path = "../../src/testing/seeded.rs"]
mod seeded;
mod stored;
mod tables;
mod trees;
mod universe;
mod workbench;

use model::States;
use sparselife::{Engine, ErrorKind, Pattern, Rect, Rule, Universe};

/// A rule table with 30 states, under which a lone cell of state 1 changes to state 29.
const DRIFT: &str =
    "@RULE Drift\n@TABLE\nn_states:30\nneighborhood:oneDimensional\n1,0,0,29 # Note.\n";

/// Bosco's rule, a Larger than Life rule of range 5.
const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";

/// A spaceship of Bosco's rule that moves 5 cells left in 6 generations.
const BUG: &str = "6bo$4b4o$2b7o$b9o$5o4b2o$4o6bo$4o6bo$5o4b2o$b9o$2b7o$4b4o$6bo!";

/// Parses a rule.
fn rule(text: &str) -> Rule {
    text.parse().unwrap()
}

/// Parses the RLE body `runs` as a pattern under `rule`. On the unbounded plane, the RLE starts at
/// the origin.
fn pattern(rule: &str, runs: &str) -> Pattern {
    format!("x = 0, y = 0, rule = {rule}\n{runs}").parse().unwrap()
}

/// Returns the state of every cell of `pattern` that is not in state 0.
fn cells(pattern: &Pattern) -> States {
    pattern.states_in(Rect::ALL).map(|(cell, state)| ((cell.x, cell.y), state)).collect()
}

/// Loads `start` on the sparse, tile, HashLife and automatic engines, in that order. HashLife is
/// left out if it does not support the rule.
fn universes(start: &Pattern) -> Vec<Universe> {
    let engines = [Engine::Sparse, Engine::Tiles, Engine::HashLife, Engine::Auto];
    let built = engines.map(|engine| (engine, Universe::builder().engine(engine).build(start)));
    let accepted = built.into_iter().filter_map(|(engine, universe)| match universe {
        Err(error) if (engine, error.kind()) == (Engine::HashLife, ErrorKind::Unsupported) => None,
        universe => Some(universe.unwrap()),
    });
    accepted.collect()
}

/// Advances `start` on each of its [`universes`], asserts that they agree, and returns the result.
#[track_caller]
fn advanced(start: &Pattern, generations: u64) -> Pattern {
    let mut ends = universes(start).into_iter().map(|mut universe| {
        universe.advance(generations).unwrap();
        (universe.engine(), universe.to_pattern().unwrap())
    });
    let (_, expected) = ends.next().unwrap();
    for (engine, end) in ends {
        assert_eq!(end, expected, "{engine}");
    }
    expected
}

/// Returns random cells in `rect`. About a third are in state 0, a third in state 1, and a third in
/// a random state of the rule.
fn soup(rule: &Rule, rect: Rect, mut seed: u64) -> Pattern {
    let mut random = move |choices: u16| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((seed >> 33) % u64::from(choices)) as u8
    };
    let cells =
        rect.points().map(|cell| (cell, [0, 1, random(rule.states())][usize::from(random(3))]));
    Pattern::from_states(rule.clone(), cells).unwrap()
}
