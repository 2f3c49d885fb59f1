//! Tests of the `Pattern` methods that search programs use: `is_subset`, `grown`, and `shape_key`,
//! a key that ignores position and orientation.

use proptest::prelude::*;
use sparselife::{Count, ErrorKind, Orientation, Pattern, Point, Rect, ShapeKey};

use crate::{CellSet, are_congruent, glider, life};

/// Generates up to `max_cells` cells within `reach` of a point, which is either the origin or far
/// from it.
fn clump(reach: i64, max_cells: usize) -> impl Strategy<Value = CellSet> {
    let cells = prop::collection::vec((-reach..=reach, -reach..=reach), 0..=max_cells);
    (cells, prop_oneof![Just(0), -1i64 << 62..1 << 62]).prop_map(|(cells, far)| {
        cells.iter().map(|&(x, y)| Point::new(x + far, y - far / 3)).collect()
    })
}

/// Parses the RLE body `text` as a pattern under `rule`.
fn parse_rle(rule: &str, text: &str) -> Pattern {
    format!("x = 0, y = 0, rule = {rule}\n{text}").parse().unwrap()
}

/// Returns the shape key of the RLE body `text` under `rule`.
fn key(rule: &str, text: &str) -> ShapeKey {
    parse_rle(rule, text).shape_key().unwrap()
}

proptest! {
    #![proptest_config(crate::seeded::seeded(256))]

    #[test]
    fn is_subset_agrees_with_plain_sets(whole in clump(40, 200), strays in clump(40, 1), step in 1..9usize) {
        let part = CellSet::from_iter(whole.iter().step_by(step).chain(&strays).copied());
        prop_assert_eq!(life(&part).is_subset(&life(&whole))?, part.is_subset(&whole));
        prop_assert_eq!(life(&whole).is_subset(&life(&part))?, whole.is_subset(&part));
    }

    #[test]
    fn each_cell_grows_into_a_square(cells in clump(30, 12), radius in 0..14i64) {
        let square = |cell: &Point| Rect::from_corners((cell.x - radius, cell.y - radius), (cell.x + radius, cell.y + radius)).points();
        prop_assert_eq!(life(&cells).grown(radius as u64)?, life(cells.iter().flat_map(square)));
    }

    #[test]
    fn keys_are_equal_exactly_when_the_cells_are_congruent(first in clump(1, 5), second in clump(1, 5)) {
        let (first, second) = (life(&first), life(&second));
        prop_assert_eq!(first.shape_key()? == second.shape_key()?, are_congruent(&first, &second)?);
    }

    #[test]
    fn a_key_is_unchanged_by_orientation_and_position_but_changed_by_an_edit(cells in clump(200, 30), turn in 0..8usize) {
        let (pattern, fewer) = (life(&cells), life(cells.iter().skip(1)));
        let turned = pattern.orient(Orientation::ALL[turn])?.translate(Count::power_of_two(99), 5)?;
        prop_assert_eq!(turned.with_generation(7).shape_key()?, pattern.shape_key()?);
        prop_assert_eq!(fewer.shape_key()? == pattern.shape_key()?, cells.is_empty());
    }
}

#[test]
fn the_patterns_in_a_three_by_three_square_have_85_keys() {
    // The 511 nonempty patterns have 85 distinct shapes, as counted with plain sets.
    let cells = |bits: u32| (0..9).filter(move |at| bits >> at & 1 == 1).map(|at| (at % 3, at / 3));
    let keys = (1..512).map(|bits| life(cells(bits)).shape_key().unwrap());
    assert_eq!(std::collections::HashSet::<ShapeKey>::from_iter(keys).len(), 85);
}

#[test]
fn a_key_ignores_only_the_symmetries_of_the_rule() {
    for hexagonal in ["B2/S34H", "B2/S34HHistory", "34/2/3H", "R2,C2,S2,B3,NH"] {
        assert_eq!(key(hexagonal, "2o!"), key(hexagonal, "o$bo!"), "{hexagonal}");
        assert_ne!(key(hexagonal, "bo$o!"), key(hexagonal, "o$bo!"), "{hexagonal}");
    }
    assert_ne!(key("W30", "2o!"), key("W30", "o$o!"));
    assert_ne!(key("WireWorld", "AB!"), key("WireWorld", "BA!"));
    assert_eq!(key("/2/3", "AB!"), key("/2/3", "B$A!"));
    assert_ne!(key("/2/3", "AB!"), key("/2/3", "2A!"));
    assert_ne!(key("Life", "2o!"), key("HighLife", "2o!"));

    let flashing = parse_rle("B0/S2", "2o!");
    assert_ne!(flashing.shape_key().unwrap(), flashing.with_generation(1).shape_key().unwrap());
    let triangles = "R1,C2,S2,B3,NL";
    assert_ne!(key(triangles, "2o!"), key(triangles, "b2o!"));
    assert_eq!(key(triangles, "2o!"), key(triangles, "$b2o!"));
}

#[test]
fn a_pattern_on_a_grid_or_of_vast_width_has_no_key() {
    assert_eq!(
        parse_rle("Life:T9,9", "2o!").shape_key().unwrap_err().kind(),
        ErrorKind::Unsupported
    );
    let wide = glider().union(&glider().translate(Count::power_of_two(62), 0).unwrap()).unwrap();
    assert_eq!(wide.shape_key().unwrap_err().kind(), ErrorKind::OutOfRange);
}

#[test]
fn growth_is_cut_off_by_walls_and_does_not_wrap() {
    assert_eq!(parse_rle("Life:P9,7", "o!").grown(100).unwrap().population(), 63);
    assert_eq!(parse_rle("Life:T9,7", "o!").grown(100).unwrap_err().kind(), ErrorKind::OutOfRange);
    let side = Count::power_of_two(65).checked_sub(&1u32.into()).unwrap();
    assert_eq!(life([(0, 0)]).grown(u64::MAX).unwrap().population(), &side * &side);
}

#[test]
fn only_live_cells_grow_or_belong_to_a_subset() {
    let marked = parse_rle("LifeHistory", "C5.D!");
    assert_eq!(marked.grown(1).unwrap().populations(), [(1, 9u32.into())]);
    assert!(marked.is_subset(&parse_rle("Life", "o!")).unwrap());
    assert_eq!(marked.is_subset(&parse_rle("Seeds", "o!")).unwrap_err().kind(), ErrorKind::Invalid);
}
