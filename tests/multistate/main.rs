//! Rules of many states, through every part of the library.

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

const DRIFT: &str =
    "@RULE Drift\n@TABLE\nn_states:30\nneighborhood:oneDimensional\n1,0,0,29 # Note.\n";

const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";

/// Under Bosco's rule, it moves 5 cells left in 6 generations.
const BUG: &str = "6bo$4b4o$2b7o$b9o$5o4b2o$4o6bo$4o6bo$5o4b2o$b9o$2b7o$4b4o$6bo!";

fn rule(text: &str) -> Rule {
    text.parse().unwrap()
}

fn pattern(rule: &str, runs: &str) -> Pattern {
    format!("x = 0, y = 0, rule = {rule}\n{runs}").parse().unwrap()
}

fn cells(pattern: &Pattern) -> States {
    pattern.states_in(Rect::ALL).map(|(cell, state)| ((cell.x, cell.y), state)).collect()
}

/// A universe on each engine that takes the rule, the reference first.
fn universes(start: &Pattern) -> Vec<Universe> {
    let engines = [Engine::Sparse, Engine::Tiles, Engine::HashLife, Engine::Auto];
    let built = engines.map(|engine| (engine, Universe::builder().engine(engine).build(start)));
    let taken = built.into_iter().filter_map(|(engine, universe)| match universe {
        Err(error) if (engine, error.kind()) == (Engine::HashLife, ErrorKind::Unsupported) => None,
        universe => Some(universe.unwrap()),
    });
    taken.collect()
}

/// What every engine makes of `start`.
#[track_caller]
fn advanced(start: &Pattern, generations: u64) -> Pattern {
    let mut ends = universes(start).into_iter().map(|mut universe| {
        universe.advance(generations).unwrap();
        (universe.engine(), universe.to_pattern().unwrap())
    });
    let (_, expected) = ends.next().unwrap();
    ends.for_each(|(engine, end)| assert_eq!(end, expected, "{engine}"));
    expected
}

/// Cells in `rect`, of which a third are in state 1 and a third in any state.
fn soup(rule: &Rule, rect: Rect, mut seed: u64) -> Pattern {
    let mut random = move |choices: u16| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((seed >> 33) % u64::from(choices)) as u8
    };
    let cells =
        rect.points().map(|cell| (cell, [0, 1, random(rule.states())][usize::from(random(3))]));
    Pattern::from_states(rule.clone(), cells).unwrap()
}
