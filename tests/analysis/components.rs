//! Tests of `components`, which splits a pattern into its connected groups of cells.

use std::collections::BTreeSet;

use proptest::prelude::*;
use sparselife::analysis::{Analyzer, components};
use sparselife::{Count, ErrorKind, Limit, Limits, Pattern, Point, Rule};

use crate::{BLOCK, GLIDER, life, union_at};

/// Returns a pattern with these live cells under `rule`.
fn from_cells(rule: &str, cells: &[(i64, i64)]) -> Pattern {
    Pattern::from_cells(rule.parse().unwrap(), cells.iter().copied()).unwrap()
}

#[test]
fn components_keep_their_position_and_generation() {
    let (block, glider) = (life(BLOCK), life(GLIDER).translate(3, 0).unwrap());
    let later = |pattern: &Pattern| pattern.with_generation(7);
    let parts = components(&later(&union_at(&block, &glider, 0, 0))).unwrap();
    assert_eq!(parts, [later(&block), later(&glider)]);
    assert_eq!(components(&Pattern::default()).unwrap(), []);
}

#[test]
fn cells_touch_across_joined_edges_but_not_walls() {
    let corners = [(-4, -4), (3, 3)];
    assert_eq!(components(&from_cells("Life:T8", &corners)).unwrap().len(), 1);
    assert_eq!(components(&from_cells("Life:P8", &corners)).unwrap().len(), 2);
    let error = Analyzer::new().components(&from_cells("Life:T8", &corners), 2).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
}

#[test]
fn the_ends_of_i64_do_not_touch() {
    let ends =
        from_cells("Life", &[(i64::MIN, i64::MIN), (i64::MAX, i64::MIN), (i64::MIN, i64::MAX)]);
    assert_eq!(components(&ends).unwrap().len(), 3);
    assert_eq!(Analyzer::new().components(&ends, u64::MAX).unwrap().len(), 1);
}

#[test]
fn cells_that_cannot_be_listed_are_an_error() {
    let far = life(BLOCK).translate(Count::power_of_two(70), 0).unwrap();
    assert_eq!(components(&far).unwrap_err().kind(), ErrorKind::OutOfRange);
    let strict = Analyzer::new().limits(Limits::new().with(Limit::Cells, 3));
    let error = strict.components(&life(BLOCK), 1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit(Limit::Cells));
}

/// The reference: splits `cells` into groups, where two cells are connected if they are at most
/// `reach` apart on both axes.
fn flood_fill(mut cells: BTreeSet<Point>, reach: u64) -> Vec<BTreeSet<Point>> {
    let mut parts = Vec::new();
    while let Some(first) = cells.pop_first() {
        let mut part = BTreeSet::new();
        let mut front = vec![first];
        while let Some(cell) = front.pop() {
            let near =
                |other: &Point| cell.x.abs_diff(other.x).max(cell.y.abs_diff(other.y)) <= reach;
            front.extend(cells.iter().copied().filter(near));
            cells.retain(|other| !near(other));
            part.insert(cell);
        }
        parts.push(part);
    }
    parts
}

proptest! {
    #![proptest_config(crate::seeded::seeded(256))]

    #[test]
    fn components_match_a_flood_fill(
        cells in prop::collection::vec((-12..12i64, -12..12i64), 0..90),
        reach in 0..5u64,
    ) {
        let pattern = Pattern::from_cells(Rule::LIFE, cells).unwrap();
        let as_set = |pattern: &Pattern| pattern.cells().unwrap().collect::<BTreeSet<_>>();
        let parts = Analyzer::new().components(&pattern, reach).unwrap();
        let parts: Vec<_> = parts.iter().map(as_set).collect();
        prop_assert_eq!(parts, flood_fill(as_set(&pattern), reach));
    }
}
