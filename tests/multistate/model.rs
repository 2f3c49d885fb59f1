//! A simple model of a multistate pattern, for other tests to compare with. A pattern is a map from
//! cells to states, and each operation is written out as the library's documentation defines it.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use sparselife::{Bounds, Orientation, Pattern, Rect, Rule, SetOperation};

/// A position, as `(x, y)`.
pub(crate) type Cell = (i64, i64);

/// The state of each cell that is not in state 0.
pub(crate) type States = BTreeMap<Cell, u8>;

/// The state of a boundary cell in History and Super rules: it is dead, and kills live neighbors.
pub(crate) const BOUNDARY: u8 = 6;

/// One rule of each family, but two for Larger than Life: one with two states and one with more.
pub(crate) const FAMILIES: [&str; 7] = [
    "Life",
    "LifeHistory",
    "LifeSuper",
    "345/2/4",
    "R2,C0,M1,S4..9,B4..6,NM",
    "R2,C5,M1,S2..6,B3..4,NN",
    "WireWorld",
];

/// Generates one of the rules in [`FAMILIES`].
pub(crate) fn families() -> impl Strategy<Value = Rule> {
    select(&FAMILIES[..]).prop_map(crate::rule)
}

/// Generates 1 to `max_cells` cells within `reach` of the origin. About half are in state 1, and
/// the rest in any nonzero state. Use [`fit_states`] to fit the states to a rule.
pub(crate) fn state_maps(reach: i64, max_cells: usize) -> impl Strategy<Value = States> {
    let states = prop_oneof![Just(1), 1..=u8::MAX];
    prop::collection::btree_map((-reach..=reach, -reach..=reach), states, 1..=max_cells)
}

/// Returns the cells of `map`, with each state wrapped into the nonzero states of `rule`.
pub(crate) fn fit_states(rule: &Rule, map: &States) -> States {
    let last = (rule.states() - 1) as u8;
    map.iter().map(|(&cell, state)| (cell, 1 + (state - 1) % last)).collect()
}

/// Converts `map` to a library `Pattern`.
pub(crate) fn build(rule: &Rule, map: &States) -> Pattern {
    Pattern::from_states(rule.clone(), map.clone()).unwrap()
}

/// Returns whether `rule` is a History or Super rule, whose states are markings.
pub(crate) fn has_markings(rule: &Rule) -> bool {
    ["History", "Super"].iter().any(|suffix| rule.to_string().contains(suffix))
}

pub(crate) fn is_alive(rule: &Rule, state: u8) -> bool {
    if has_markings(rule) { state % 2 == 1 } else { state != 0 }
}

/// Returns the state of `cell` in `map`.
pub(crate) fn state(map: &States, cell: Cell) -> u8 {
    map.get(&cell).copied().unwrap_or(0)
}

/// Returns the cells of `map` for which `keep(cell, state)` is true.
pub(crate) fn filtered(map: &States, keep: impl Fn(Cell, u8) -> bool) -> States {
    map.iter()
        .map(|(&cell, &state)| (cell, state))
        .filter(|&(cell, state)| keep(cell, state))
        .collect()
}

/// Returns the live cells of `map`, all in state 1.
pub(crate) fn live(rule: &Rule, map: &States) -> States {
    filtered(map, |_, state| is_alive(rule, state)).into_keys().map(|cell| (cell, 1)).collect()
}

/// Returns `map` translated by (`dx`, `dy`).
pub(crate) fn moved(map: &States, (dx, dy): Cell) -> States {
    map.iter().map(|(&(x, y), &state)| ((x + dx, y + dy), state)).collect()
}

/// Returns `map` rotated or reflected about the origin.
pub(crate) fn turned(map: &States, orientation: Orientation) -> States {
    map.iter().map(|(&cell, &state)| (orientation.apply(cell).unwrap().into(), state)).collect()
}

/// Returns the bounding box of `map`, or `None` if it is empty.
pub(crate) fn extent(map: &States) -> Option<Rect> {
    let (columns, rows) = (map.keys().map(|cell| cell.0), map.keys().map(|cell| cell.1));
    let first = (columns.clone().min()?, rows.clone().min()?);
    Some(Rect::from_corners(first, (columns.max()?, rows.max()?)))
}

/// Returns [`extent`] as the type that `Pattern::bounds` returns.
pub(crate) fn bounds(map: &States) -> Option<Bounds> {
    extent(map).map(Bounds::from)
}

/// Returns `map` moved so that the top-left corner of its bounding box is at the origin.
pub(crate) fn at_origin(map: &States) -> States {
    let corner = extent(map).map_or((0, 0), |rect| (rect.left(), rect.top()));
    moved(map, (-corner.0, -corner.1))
}

/// Applies a set operation to two maps, cell by cell.
pub(crate) fn combined(
    rule: &Rule,
    first: &States,
    second: &States,
    operation: SetOperation,
) -> States {
    let cells = first.keys().chain(second.keys());
    let states = cells.map(|&cell| {
        (cell, combined_state(rule, state(first, cell), state(second, cell), operation))
    });
    states.filter(|&(_, state)| state != 0).collect()
}

/// Returns the state that `operation` gives a cell whose states in the two operands are `first` and
/// `second`.
fn combined_state(rule: &Rule, first: u8, second: u8, operation: SetOperation) -> u8 {
    let (in_first, in_second) = (is_alive(rule, first), is_alive(rule, second));
    let (lives, takes_from_both) = match operation {
        SetOperation::Union => (in_first || in_second, true),
        SetOperation::SymmetricDifference => (in_first != in_second, true),
        SetOperation::Intersection => (in_first && in_second, false),
        SetOperation::Difference => (in_first && !in_second, false),
        other => panic!("{other} has no reference"),
    };
    // Choose a state. Under markings, a plain live cell (1) on a marked dead cell (4 or 8) becomes
    // the live form of that mark (3 or 7).
    let winner = match (first, second) {
        _ if !takes_from_both => first,
        (_, 0) => first,
        _ if !has_markings(rule) => second,
        (1, 4) | (4, 1) => 3,
        (1, 8) | (8, 1) => 7,
        _ if in_first && !in_second => first,
        _ if in_second && !in_first => second,
        _ => first.max(second),
    };
    // If the chosen state is alive but the cell must be dead, only its mark remains.
    match winner {
        _ if lives || !is_alive(rule, winner) => winner,
        3 | 5 if has_markings(rule) => 4,
        7 if has_markings(rule) => 8,
        _ => 0,
    }
}
