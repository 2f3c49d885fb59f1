//! The reference: a plain map of cells to states, with the operations written out as the docs state them.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use sparselife::{Bounds, Orientation, Pattern, Rect, Rule, SetOperation};

pub(crate) type Cell = (i64, i64);

/// The cells that are not in state 0.
pub(crate) type States = BTreeMap<Cell, u8>;

pub(crate) const BOUNDARY: u8 = 6;

/// A rule of each family. Larger than Life comes with two states and with more.
pub(crate) const FAMILIES: [&str; 7] = [
    "Life",
    "LifeHistory",
    "LifeSuper",
    "345/2/4",
    "R2,C0,M1,S4..9,B4..6,NM",
    "R2,C5,M1,S2..6,B3..4,NN",
    "WireWorld",
];

pub(crate) fn families() -> impl Strategy<Value = Rule> {
    select(&FAMILIES[..]).prop_map(crate::rule)
}

/// Up to so many cells within `reach` of the origin. About half are in state 1, and the others in any state
/// that [`under`] can bring into range.
pub(crate) fn maps(reach: i64, most: usize) -> impl Strategy<Value = States> {
    let states = prop_oneof![Just(1), 1..=u8::MAX];
    prop::collection::btree_map((-reach..=reach, -reach..=reach), states, 1..=most)
}

/// The same cells, in states that `rule` has.
pub(crate) fn under(rule: &Rule, map: &States) -> States {
    let last = (rule.states() - 1) as u8;
    map.iter().map(|(&cell, state)| (cell, 1 + (state - 1) % last)).collect()
}

pub(crate) fn build(rule: &Rule, map: &States) -> Pattern {
    Pattern::from_states(rule.clone(), map.clone()).unwrap()
}

pub(crate) fn is_marked(rule: &Rule) -> bool {
    ["History", "Super"].iter().any(|suffix| rule.to_string().contains(suffix))
}

pub(crate) fn is_alive(rule: &Rule, state: u8) -> bool {
    if is_marked(rule) { state % 2 == 1 } else { state != 0 }
}

pub(crate) fn state(map: &States, cell: Cell) -> u8 {
    map.get(&cell).copied().unwrap_or(0)
}

pub(crate) fn filtered(map: &States, keep: impl Fn(Cell, u8) -> bool) -> States {
    map.iter()
        .map(|(&cell, &state)| (cell, state))
        .filter(|&(cell, state)| keep(cell, state))
        .collect()
}

/// The live cells, all in state 1.
pub(crate) fn live(rule: &Rule, map: &States) -> States {
    filtered(map, |_, state| is_alive(rule, state)).into_keys().map(|cell| (cell, 1)).collect()
}

pub(crate) fn moved(map: &States, (dx, dy): Cell) -> States {
    map.iter().map(|(&(x, y), &state)| ((x + dx, y + dy), state)).collect()
}

pub(crate) fn turned(map: &States, orientation: Orientation) -> States {
    map.iter().map(|(&cell, &state)| (orientation.apply(cell).unwrap().into(), state)).collect()
}

pub(crate) fn extent(map: &States) -> Option<Rect> {
    let (columns, rows) = (map.keys().map(|cell| cell.0), map.keys().map(|cell| cell.1));
    let first = (columns.clone().min()?, rows.clone().min()?);
    Some(Rect::from_corners(first, (columns.max()?, rows.max()?)))
}

pub(crate) fn bounds(map: &States) -> Option<Bounds> {
    extent(map).map(Bounds::from)
}

pub(crate) fn at_origin(map: &States) -> States {
    let corner = extent(map).map_or((0, 0), |rect| (rect.left(), rect.top()));
    moved(map, (-corner.0, -corner.1))
}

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

fn combined_state(rule: &Rule, first: u8, second: u8, operation: SetOperation) -> u8 {
    let (in_first, in_second) = (is_alive(rule, first), is_alive(rule, second));
    let (lives, takes_from_both) = match operation {
        SetOperation::Union => (in_first || in_second, true),
        SetOperation::SymmetricDifference => (in_first != in_second, true),
        SetOperation::Intersection => (in_first && in_second, false),
        SetOperation::Difference => (in_first && !in_second, false),
        other => panic!("{other} has no reference"),
    };
    let winner = match (first, second) {
        _ if !takes_from_both => first,
        (_, 0) => first,
        _ if !is_marked(rule) => second,
        (1, 4) | (4, 1) => 3,
        (1, 8) | (8, 1) => 7,
        _ if in_first && !in_second => first,
        _ if in_second && !in_first => second,
        _ => first.max(second),
    };
    match winner {
        _ if lives || !is_alive(rule, winner) => winner,
        3 | 5 if is_marked(rule) => 4,
        7 if is_marked(rule) => 8,
        _ => 0,
    }
}
