//! Tests of building patterns from parts: placing, combining, tiling and metafying. To *metafy* a
//! pattern is to replace each of its cells with a copy of another pattern. The property tests
//! compare each operation with the same one on plain sets of cells.

use proptest::prelude::*;
use sparselife::workbench::{Placement, Workbench};
use sparselife::{ErrorKind, Orientation, Pattern, Rect, SetOperation, SparseBoard};

use crate::seeded::seeded;
use crate::{CellSet, GLIDER, cell_sets, cells_of, moved, parse, pattern};

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn many_parts_combine_as_sets_do(parts in prop::collection::vec(cell_sets(5, 110), 1..12), operation in prop::sample::select(SetOperation::ALL)) {
        let expected = parts[1..].iter().fold(parts[0].clone(), |all, part| match operation {
            SetOperation::Union => &all | part,
            SetOperation::Intersection => &all & part,
            SetOperation::Difference => &all - part,
            _ => &all ^ part,
        });
        prop_assert_eq!(cells_of(&Workbench::new().combine(parts.iter().map(pattern), operation)?), expected);
    }

    #[test]
    fn a_part_is_advanced_then_oriented_then_moved(cells in cell_sets(4, 30), phase in 0..9u64, turn in 0..8usize, by: (i32, i32)) {
        let orientation = Orientation::ALL[turn];
        let mut board = SparseBoard::from_iter(cells.iter().copied());
        board.advance(phase)?;
        let turned = board.iter().map(|cell| orientation.apply(cell).unwrap().into()).collect();
        let placement = Placement::new().advanced(phase as i64).oriented(orientation).moved(by.0, by.1);
        prop_assert_eq!(Workbench::new().place(&pattern(&cells), &placement)?, pattern(&moved(&turned, (by.0.into(), by.1.into()))));
    }

    #[test]
    fn tiling_gives_the_union_of_the_copies_even_if_they_overlap(cells in cell_sets(9, 12), copies in (0..7i64, 0..7i64), pitch in (0..30i64, 0..30i64)) {
        let places = (0..copies.0).flat_map(|x| (0..copies.1).map(move |y| (x * pitch.0, y * pitch.1)));
        let tiled = Workbench::new().tile(&pattern(&cells), (copies.0 as u64, copies.1 as u64), (pitch.0 as u64, pitch.1 as u64))?;
        prop_assert_eq!(cells_of(&tiled), places.flat_map(|by| moved(&cells, by)).collect::<CellSet>());
    }

    #[test]
    fn metafying_replaces_each_cell_of_the_bounding_box_with_a_copy(cells in cell_sets(4, 20), live in cell_sets(40, 9), dead in cell_sets(3, 4), pitch in (1..70i64, 1..70i64)) {
        let places = pattern(&cells).bounds().unwrap().to_rect()?.points();
        let copy = |(x, y)| moved(if cells.contains(&(x, y)) { &live } else { &dead }, (x * pitch.0, y * pitch.1));
        let whole = Workbench::new().metafy(&pattern(&cells), &pattern(&live), Some(&pattern(&dead)), (pitch.0 as u64, pitch.1 as u64))?;
        prop_assert_eq!(cells_of(&whole), places.flat_map(|cell| copy(cell.into())).collect::<CellSet>());
    }

    #[test]
    fn clearing_keeps_the_cells_outside(cells in cell_sets(30, 200), a in (-30..30i64, -30..30i64), b in (-30..30i64, -30..30i64)) {
        let rect = Rect::from_corners(a, b);
        prop_assert_eq!(cells_of(&pattern(&cells).cleared(rect)?), cells.into_iter().filter(|&cell| !rect.contains(cell)).collect::<CellSet>());
    }
}

#[test]
fn orientations_compose_and_invert_as_they_move_a_cell() {
    for (first, second) in Orientation::ALL
        .into_iter()
        .flat_map(|first| Orientation::ALL.map(|second| (first, second)))
    {
        assert_eq!(first.then(second).apply((3, -7)), second.apply(first.apply((3, -7)).unwrap()));
        assert_eq!(first.then(first.inverse()), Orientation::Identity);
    }
}

#[test]
fn gliders_can_be_rewound_unless_they_would_have_collided() {
    let workbench = Workbench::new();
    let oncoming = parse(GLIDER).orient(Orientation::Rotate180).unwrap();
    let pair = |x, y| parse(GLIDER).union(&oncoming.translate(x, y).unwrap()).unwrap();
    let back = Placement::new().advanced(-1001);
    let rewound = workbench.place(&pair(9, 10), &back).unwrap();
    assert!(rewound.advanced(1001).unwrap().has_same_cells(&pair(9, 10)));
    for (part, words) in [(pair(-9, -9), "disturbed"), (parse("b2o$2o$bo!"), "5 of its cells")] {
        let error = workbench.place(&part, &back).unwrap_err();
        assert!(error.kind() == ErrorKind::Invalid && error.to_string().contains(words), "{error}");
    }
}

#[test]
fn incompatible_or_out_of_range_parts_are_rejected() {
    let workbench = Workbench::new();
    let glider = parse(GLIDER);
    let under = |rule: &str| glider.with_rule(rule.parse().unwrap()).unwrap();
    // Under this rule the background is alive in odd generations, so `odd` cannot be combined with
    // a part at generation 0.
    let odd = workbench.place(&under("B0/S2"), &Placement::new().advanced(1)).unwrap();
    for parts in
        [vec![], vec![glider.clone(), glider.clone(), under("HighLife")], vec![under("B0/S2"), odd]]
    {
        assert_eq!(
            workbench.combine(parts, SetOperation::Union).unwrap_err().kind(),
            ErrorKind::Invalid
        );
    }
    assert_eq!(
        workbench.tile(&under("Life:P9,9"), (2, 1), (5, 5)).unwrap_err().kind(),
        ErrorKind::OutOfRange
    );
    let far: Pattern = glider.translate(1i64 << 40, 0).unwrap();
    assert_eq!(
        workbench.metafy(&far, &glider, None, (1 << 40, 1)).unwrap_err().kind(),
        ErrorKind::OutOfRange
    );
}
