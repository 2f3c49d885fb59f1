//! Tests of `Workbench::compare`, which looks for a `Placement` that turns one pattern into
//! another. A `Leeway` says which differences are allowed: position, orientation or phase.
//!
//! A rule's suffix names a grid: `T` is a torus, `P` a plane with walls, `K` a Klein bottle, `C` a
//! cross-surface and `S` a sphere. A *join* is where a grid's edges are glued together.

use proptest::prelude::*;
use sparselife::workbench::{Leeway, Placement, Workbench};
use sparselife::{ErrorKind, Orientation, Pattern};

use crate::seeded::seeded;
use crate::{CellSet, GLIDER, cell_sets, cells_of, moved, parse, pattern};

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_placement_found_turns_the_first_pattern_into_the_second(cells in cell_sets(9, 20), turn in 0..8usize, by: (i32, i32)) {
        let workbench = Workbench::new();
        let first = pattern(&cells);
        let second = first.orient(Orientation::ALL[turn])?.translate(by.0, by.1)?;
        let placement = workbench.compare(&first, &second, Leeway::new().any_orientation())?;
        prop_assert_eq!(workbench.place(&first, &placement.unwrap())?, second.clone());
        let more = second.union(&parse("o!").translate(1i64 << 40, 0)?)?;
        prop_assert_eq!(workbench.compare(&first, &more, Leeway::new().any_orientation())?, None);
    }
}

#[test]
fn each_difference_needs_its_own_leeway() {
    let workbench = Workbench::new();
    let glider = parse(GLIDER);
    let no_leeway = Leeway::new();
    let leeways =
        [no_leeway, no_leeway.any_position(), no_leeway.any_orientation(), no_leeway.any_phase()];
    // `expected` says, for each of the four leeways, whether the placed glider matches the
    // original.
    for (placement, expected) in [
        (Placement::new(), [true; 4]),
        (Placement::new().moved(1, 0), [false, true, true, true]),
        (Placement::new().oriented(Orientation::Rotate180), [false, false, true, false]),
        (Placement::new().advanced(3), [false, false, false, true]),
    ] {
        let other = workbench.place(&glider, &placement).unwrap();
        let found = leeways.map(|leeway| workbench.compare(&glider, &other, leeway).unwrap());
        assert_eq!(
            found,
            expected.map(|is_same| is_same.then(|| placement.clone())),
            "{placement}"
        );
    }
    assert_eq!(
        workbench.compare(&Pattern::default(), &glider, no_leeway.any_phase()).unwrap(),
        None
    );
    let other_rule = glider.with_rule("HighLife".parse().unwrap()).unwrap();
    assert_eq!(
        workbench.compare(&glider, &other_rule, no_leeway).unwrap_err().kind(),
        ErrorKind::Invalid
    );
}

#[test]
fn an_alternating_background_is_part_of_the_phase() {
    // This rule treats live and dead cells alike, so a block and its negative are stored alike.
    let even = parse("2o$2o!").with_rule("B01245/S0125".parse().unwrap()).unwrap();
    let workbench = Workbench::new();
    let odd = even.with_generation(1);
    let no_leeway = Leeway::new();
    assert_eq!(workbench.compare(&even, &odd, no_leeway).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(workbench.find(&odd, &even, no_leeway).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(workbench.compare(&even, &odd, no_leeway.any_phase()).unwrap().unwrap().phase(), 1);
    assert_eq!(workbench.find(&odd, &even, no_leeway.any_phase()).unwrap().count(), 1);
}

/// Returns the Life pattern of `cells` on the grid that the rule suffix `grid` names, such as
/// `T7,8`.
fn on_grid(cells: &CellSet, grid: &str) -> Pattern {
    pattern(cells).with_rule(format!("Life:{grid}").parse().unwrap()).unwrap()
}

/// Returns `cells` moved by (`dx`, `dy`) on a torus of this width and height that is centered on
/// the origin.
fn wrapped(cells: &CellSet, (dx, dy): (i64, i64), (width, height): (i64, i64)) -> CellSet {
    let wrap = |place: i64, side: i64| (place + side / 2).rem_euclid(side) - side / 2;
    cells.iter().map(|&(x, y)| (wrap(x + dx, width), wrap(y + dy, height))).collect()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn patterns_on_a_torus_match_if_any_wrapped_move_makes_them_equal(cells in cell_sets(3, 9), other in cell_sets(3, 9), by in (0..7i64, 0..8i64), is_moved: bool) {
        let second = if is_moved { wrapped(&cells, by, (7, 8)) } else { other };
        let gives_second = |by| wrapped(&cells, by, (7, 8)) == second;
        let is_same = (0..7).any(|dx| (0..8).any(|dy| gives_second((dx, dy))));
        let [first, second] = [&cells, &second].map(|cells| on_grid(cells, "T7,8"));
        let found = Workbench::new().compare(&first, &second, Leeway::new().any_position())?;
        prop_assert_eq!(found.is_some(), is_same);
        if let Some((dx, dy)) = found.map(|placement| placement.offset()) {
            prop_assert!(gives_second((dx.try_into()?, dy.try_into()?)));
        }
    }

    #[test]
    fn a_reoriented_pattern_matches_across_the_joins_of_a_square_torus(cells in cell_sets(3, 9), turn in 0..8usize, by in (0..7i64, 0..7i64)) {
        let turned = cells_of(&pattern(&cells).orient(Orientation::ALL[turn])?);
        let [first, second] = [&cells, &wrapped(&turned, by, (7, 7))].map(|cells| on_grid(cells, "T7,7"));
        prop_assert!(Workbench::new().compare(&first, &second, Leeway::new().any_orientation())?.is_some());
    }
}

#[test]
fn a_blinker_matches_across_the_join_of_a_torus_or_an_infinite_tube() {
    let workbench = Workbench::new();
    let no_leeway = Leeway::new();
    let row = CellSet::from([(-1, 0), (0, 0), (1, 0)]);
    let cut_column = CellSet::from([(0, 3), (0, -4), (0, -3)]);
    let [first, second] = [&row, &cut_column].map(|cells| on_grid(cells, "T8,8"));
    assert_eq!(workbench.compare(&first, &second, no_leeway.any_position()).unwrap(), None);
    assert_eq!(
        workbench.compare(&first, &second, no_leeway.any_phase()).unwrap().unwrap().phase(),
        1
    );

    let cut_row = CellSet::from([(3, 900), (-4, 900), (-3, 900)]);
    let [first, second] = [&row, &cut_row].map(|cells| on_grid(cells, "T8,0"));
    assert!(workbench.compare(&first, &second, no_leeway.any_position()).unwrap().is_some());
}

#[test]
fn a_possible_match_across_an_unsupported_join_is_an_error() {
    let workbench = Workbench::new();
    let turned = Leeway::new().any_orientation();
    let row = CellSet::from([(-1, 0), (0, 0), (1, 0)]);
    let cut_column = CellSet::from([(0, 3), (0, -4), (0, -3)]);
    let pair = CellSet::from([(0, 0), (1, 0)]);
    for grid in ["K8*,8", "C8,8", "S8", "T8+1,8", "T12,8"] {
        let compare = |second: &CellSet| {
            workbench.compare(&on_grid(&row, grid), &on_grid(second, grid), turned)
        };
        assert_eq!(compare(&cut_column).unwrap_err().kind(), ErrorKind::Unsupported, "{grid}");
        assert_eq!(compare(&pair).unwrap(), None, "{grid}");
        assert!(compare(&moved(&row, (1, 1))).unwrap().is_some(), "{grid}");
    }
    assert_eq!(
        workbench.compare(&on_grid(&row, "P8,8"), &on_grid(&cut_column, "P8,8"), turned).unwrap(),
        None
    );
}
