//! Property tests that each operation on a `Pattern`, which is a quadtree, gives the same cells as
//! that operation on a plain set.

use proptest::prelude::*;
use sparselife::{Orientation, Point, Rect};

use crate::{CellSet, are_congruent, life};

/// Generates a coordinate near the origin, near a power of two (where quadtree nodes meet), or
/// anywhere small enough that adding two cannot overflow.
fn coordinate() -> impl Strategy<Value = i64> {
    let seam = (-1..=1i64, 0..60u32, -2..=2i64).prop_map(|(sign, power, by)| (sign << power) + by);
    prop_oneof![3 => -40..40i64, 2 => seam, 1 => -1i64 << 61..1 << 61]
}

/// Generates a few clumps of cells. Each is repeated at offsets of 32 and 64, so that the quadtree
/// shares nodes.
fn cells() -> impl Strategy<Value = CellSet> {
    let clump = (coordinate(), coordinate(), prop::collection::vec((0..20i64, 0..20i64), 0..60));
    prop::collection::vec(clump, 0..4).prop_map(|clumps| {
        let mut cells = CellSet::new();
        for (x, y, clump) in clumps {
            for (left, top) in [(x, y), (x - 32, y), (x, y - 64)] {
                cells.extend(clump.iter().map(|(dx, dy)| Point::new(left + dx, top + dy)));
            }
        }
        cells
    })
}

fn orientation() -> impl Strategy<Value = Orientation> {
    prop::sample::select(&Orientation::ALL[..])
}

fn oriented(cells: &CellSet, orientation: Orientation) -> CellSet {
    cells.iter().map(|cell| orientation.apply(cell).unwrap()).collect()
}

fn moved(cells: &CellSet, dx: i64, dy: i64) -> CellSet {
    cells.iter().map(|cell| Point::new(cell.x + dx, cell.y + dy)).collect()
}

/// Returns `cells` moved so that the top-left corner of their bounding box is at the origin.
fn at_origin(cells: &CellSet) -> CellSet {
    let least = |axis: fn(&Point) -> i64| cells.iter().map(axis).min().unwrap_or(0);
    moved(cells, -least(|cell| cell.x), -least(|cell| cell.y))
}

proptest! {
    #![proptest_config(crate::seeded::seeded(256))]

    #[test]
    fn translate_moves_every_cell(cells in cells(), dx in coordinate(), dy in coordinate()) {
        prop_assert_eq!(life(&cells).translate(dx, dy)?, life(moved(&cells, dx, dy)));
    }

    #[test]
    fn to_origin_puts_the_top_left_corner_at_the_origin(cells in cells()) {
        prop_assert_eq!(life(&cells).to_origin()?, life(at_origin(&cells)));
    }

    #[test]
    fn an_orientation_maps_every_cell(cells in cells(), orientation in orientation()) {
        prop_assert_eq!(life(&cells).orient(orientation)?, life(oriented(&cells, orientation)));
    }

    #[test]
    fn set_operations_match_those_of_sets(a in cells(), b in cells(), shared in cells()) {
        let (a, b) = (&a | &shared, &b | &shared);
        let (first, second) = (life(&a), life(&b));
        prop_assert_eq!(first.union(&second)?, life(&a | &b));
        prop_assert_eq!(first.intersection(&second)?, life(&a & &b));
        prop_assert_eq!(first.difference(&second)?, life(&a - &b));
        prop_assert_eq!(first.symmetric_difference(&second)?, life(&a ^ &b));
    }

    #[test]
    fn a_crop_keeps_the_cells_inside(
        cells in cells(),
        corners in [(coordinate(), coordinate()), (coordinate(), coordinate())],
    ) {
        let rect = Rect::from_corners(corners[0], corners[1]);
        let inside: CellSet = cells.iter().copied().filter(|cell| rect.contains(cell)).collect();
        prop_assert_eq!(life(&cells).population_in(rect), inside.len());
        prop_assert_eq!(life(&cells).crop(rect)?, life(inside));
    }

    #[test]
    fn a_moved_and_turned_copy_is_congruent(
        cells in cells(),
        orientation in orientation(),
        dx in coordinate(),
    ) {
        let copy = life(moved(&oriented(&cells, orientation), dx, 5));
        prop_assert!(are_congruent(&life(&cells), &copy)?);
    }

    #[test]
    fn congruence_agrees_with_trying_all_eight_orientations(
        shapes in prop::array::uniform2(prop::collection::btree_set((0..3i64, 0..3i64), 4)),
    ) {
        let [a, b]: [CellSet; 2] = shapes.map(|shape| shape.into_iter().map(Point::from).collect());
        let expected = Orientation::ALL.iter().any(|&orientation| at_origin(&oriented(&a, orientation)) == at_origin(&b));
        prop_assert_eq!(are_congruent(&life(&a), &life(&b))?, expected);
    }
}
