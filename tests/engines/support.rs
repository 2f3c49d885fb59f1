//! Patterns, helper functions and proptest strategies that the engine tests share.

use sparselife::{Engine, Pattern, Rect, Rule, SparseBoard, Universe};

pub(crate) use crate::seeded::seeded;
pub(crate) use crate::strategies::{grids, patterns, rules};

/// The cells of a glider that moves by (1, 1) every four generations.
pub(crate) const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

/// Opens a pattern from the repository's `patterns/` folder.
pub(crate) fn open_pattern(name: &str) -> Pattern {
    Pattern::open(format!("patterns/{name}.rle")).unwrap()
}

/// Returns a pattern with these live cells under Conway's Life.
pub(crate) fn life(cells: impl IntoIterator<Item = (i64, i64)>) -> Pattern {
    Pattern::from_cells(Rule::LIFE, cells).unwrap()
}

/// Returns a random square of `side` cells a side, centered on the origin, with about half of its
/// cells alive.
pub(crate) fn soup(rule: &str, side: u64, seed: u64) -> Pattern {
    let corner = -(side as i64 / 2);
    Pattern::soup(rule.parse().unwrap(), Rect::new(corner, corner, side, side).unwrap(), 0.5, seed)
        .unwrap()
}

/// Returns every engine that accepts the two-state `rule`. The dense engine needs a finite grid.
pub(crate) fn engines_for(rule: Rule) -> impl Iterator<Item = Engine> {
    Engine::ALL.iter().copied().filter(move |&engine| engine != Engine::Dense || rule.is_finite())
}

/// Loads `pattern` into a new universe that uses `engine`.
pub(crate) fn universe_on(engine: Engine, pattern: &Pattern) -> Universe {
    Universe::builder().engine(engine).build(pattern).unwrap()
}

/// Returns `pattern` after `engine` has advanced it by `generations`.
pub(crate) fn run(engine: Engine, pattern: &Pattern, generations: u64) -> Pattern {
    let mut universe = universe_on(engine, pattern);
    universe.advance(generations).unwrap();
    universe.to_pattern().unwrap()
}

/// Returns `pattern` after the reference, `SparseBoard`, has advanced it by `generations`.
pub(crate) fn run_reference(pattern: &Pattern, generations: u64) -> Pattern {
    let mut board = SparseBoard::from_pattern(pattern).unwrap();
    board.advance(generations).unwrap();
    board.to_pattern().unwrap()
}
