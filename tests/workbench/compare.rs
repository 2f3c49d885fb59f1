//! Comparing two patterns.

use proptest::prelude::*;
use sparselife::workbench::{Leeway, Placement, Workbench};
use sparselife::{ErrorKind, Orientation, Pattern};

use crate::seeded::seeded;
use crate::{GLIDER, Set, life, moved, pattern, set, sets};

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_placement_that_is_found_gives_the_second(cells in sets(9, 20), turn in 0..8usize, by: (i32, i32)) {
        let (bench, first) = (Workbench::new(), pattern(&cells));
        let second = first.orient(Orientation::ALL[turn])?.translate(by.0, by.1)?;
        let placement = bench.compare(&first, &second, Leeway::new().any_orientation())?;
        prop_assert_eq!(bench.place(&first, &placement.unwrap())?, second.clone());
        let more = second.union(&life("o!").translate(1i64 << 40, 0)?)?;
        prop_assert_eq!(bench.compare(&first, &more, Leeway::new().any_orientation())?, None);
    }
}

#[test]
fn each_difference_needs_its_own_leeway() {
    let (bench, glider, none) = (Workbench::new(), life(GLIDER), Leeway::new());
    let leeways = [none, none.any_position(), none.any_orientation(), none.any_phase()];
    for (placement, expected) in [
        (Placement::new(), [true; 4]),
        (Placement::new().moved(1, 0), [false, true, true, true]),
        (Placement::new().oriented(Orientation::Rotate180), [false, false, true, false]),
        (Placement::new().advanced(3), [false, false, false, true]),
    ] {
        let other = bench.place(&glider, &placement).unwrap();
        let found = leeways.map(|leeway| bench.compare(&glider, &other, leeway).unwrap());
        assert_eq!(
            found,
            expected.map(|is_same| is_same.then(|| placement.clone())),
            "{placement}"
        );
    }
    assert_eq!(bench.compare(&Pattern::default(), &glider, none.any_phase()).unwrap(), None);
    let other_rule = glider.with_rule("HighLife".parse().unwrap()).unwrap();
    assert_eq!(bench.compare(&glider, &other_rule, none).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_flashing_background_is_part_of_the_phase() {
    // This rule treats live and dead cells alike, so a block and its negative are stored alike.
    let even = life("2o$2o!").with_rule("B01245/S0125".parse().unwrap()).unwrap();
    let (bench, odd, none) = (Workbench::new(), even.with_generation(1), Leeway::new());
    assert_eq!(bench.compare(&even, &odd, none).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(bench.find(&odd, &even, none).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(bench.compare(&even, &odd, none.any_phase()).unwrap().unwrap().phase(), 1);
    assert_eq!(bench.find(&odd, &even, none.any_phase()).unwrap().count(), 1);
}

fn on_grid(cells: &Set, grid: &str) -> Pattern {
    pattern(cells).with_rule(format!("Life:{grid}").parse().unwrap()).unwrap()
}

/// `cells` moved round a torus of these sides, which is centered on the origin.
fn wrapped(cells: &Set, (dx, dy): (i64, i64), (width, height): (i64, i64)) -> Set {
    let wrap = |place: i64, side: i64| (place + side / 2).rem_euclid(side) - side / 2;
    cells.iter().map(|&(x, y)| (wrap(x + dx, width), wrap(y + dy, height))).collect()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_torus_has_no_edge(cells in sets(3, 9), other in sets(3, 9), by in (0..7i64, 0..8i64), is_moved: bool) {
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
    fn a_turn_is_seen_across_the_edges_of_a_square_torus(cells in sets(3, 9), turn in 0..8usize, by in (0..7i64, 0..7i64)) {
        let turned = set(&pattern(&cells).orient(Orientation::ALL[turn])?);
        let [first, second] = [&cells, &wrapped(&turned, by, (7, 7))].map(|cells| on_grid(cells, "T7,7"));
        prop_assert!(Workbench::new().compare(&first, &second, Leeway::new().any_orientation())?.is_some());
    }
}

#[test]
fn phases_and_strips_are_seen_across_the_edges() {
    let (bench, none) = (Workbench::new(), Leeway::new());
    let row = Set::from([(-1, 0), (0, 0), (1, 0)]);
    let cut_column = Set::from([(0, 3), (0, -4), (0, -3)]);
    let [first, second] = [&row, &cut_column].map(|cells| on_grid(cells, "T8,8"));
    assert_eq!(bench.compare(&first, &second, none.any_position()).unwrap(), None);
    assert_eq!(bench.compare(&first, &second, none.any_phase()).unwrap().unwrap().phase(), 1);

    let cut_row = Set::from([(3, 900), (-4, 900), (-3, 900)]);
    let [first, second] = [&row, &cut_row].map(|cells| on_grid(cells, "T8,0"));
    assert!(bench.compare(&first, &second, none.any_position()).unwrap().is_some());
}

#[test]
fn a_match_that_another_kind_of_join_may_hide_is_refused() {
    let (bench, turned) = (Workbench::new(), Leeway::new().any_orientation());
    let row = Set::from([(-1, 0), (0, 0), (1, 0)]);
    let (cut_column, pair) = (Set::from([(0, 3), (0, -4), (0, -3)]), Set::from([(0, 0), (1, 0)]));
    for grid in ["K8*,8", "C8,8", "S8", "T8+1,8", "T12,8"] {
        let compare =
            |second: &Set| bench.compare(&on_grid(&row, grid), &on_grid(second, grid), turned);
        assert_eq!(compare(&cut_column).unwrap_err().kind(), ErrorKind::Unsupported, "{grid}");
        assert_eq!(compare(&pair).unwrap(), None, "{grid}");
        assert!(compare(&moved(&row, (1, 1))).unwrap().is_some(), "{grid}");
    }
    assert_eq!(
        bench.compare(&on_grid(&row, "P8,8"), &on_grid(&cut_column, "P8,8"), turned).unwrap(),
        None
    );
}
