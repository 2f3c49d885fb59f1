//! Tests of capture on huge maps. Capturing a map turns into X every region of O that does not
//! reach the map's edge.
//!
//! No test measures time. Instead, most maps are so large that a test would not finish if a cost
//! were proportional to the map's area, or to the square of its number of rectangles.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use sparselife::capture::{Connectivity, Map, Mark, capture_in_place};
use sparselife::{Count, ErrorKind, Limit, Limits, Point, Rect, Rule};

use crate::{rect, ring};

/// The length of a huge wall, in cells.
const SIDE: u64 = 1_000_000_000_000_000;

/// Returns a map of the whole `i64` plane that is O except for `walls`.
fn map_with_walls(walls: impl IntoIterator<Item = Rect>) -> Map {
    let mut map = Map::new(Rect::ALL, Mark::O);
    map.try_extend(walls).unwrap();
    map
}

#[test]
fn four_huge_walls_capture_their_inside_unless_one_cell_is_missing() {
    let mut map = map_with_walls(ring(-7, 3, SIDE));
    let capture = map.capture().unwrap();
    assert_eq!(capture.captured(), u128::from(SIDE - 2).pow(2));
    assert_eq!(capture.open(), u128::MAX - u128::from(SIDE).pow(2) + 1);
    assert_eq!(capture.map().rects(Mark::X).unwrap(), [rect(-7, 3, SIDE, SIDE)]);
    map.set((-7, 123_456_789_012), Mark::O).unwrap();
    assert_eq!(map.capture().unwrap().captured(), 0);
}

#[test]
fn the_whole_plane_is_counted_exactly() {
    let mut map = Map::new(Rect::ALL, Mark::O);
    let all = Count::power_of_two(128);
    assert_eq!(map.capture().unwrap().open(), all);
    map.fill(Rect::ALL, Mark::X).unwrap();
    assert_eq!(map.count(Mark::X), all);
    let pattern = map.to_pattern(Rule::LIFE).unwrap();
    assert_eq!(pattern.population(), all);
    assert_eq!(Map::from_pattern(Rect::ALL, &pattern).unwrap(), Map::new(Rect::ALL, Mark::X));
}

#[test]
fn tall_regions_that_start_on_different_rows_are_each_one_rectangle() {
    let rooms = (0..30_000).map(|index| rect(2 * index, index, 1, SIDE));
    let mut map = Map::new(Rect::ALL, Mark::X);
    map.try_extend(rooms.clone()).unwrap();
    let regions = map.capture().unwrap().regions().unwrap();
    assert!(regions.iter().flat_map(|region| region.rects()).copied().eq(rooms));
}

#[test]
fn crossing_walls_that_a_larger_rectangle_covers_are_cheap() {
    let bars = (0..30_000).flat_map(|at| [rect(2 * at, 0, 1, SIDE), rect(0, 2 * at, SIDE, 1)]);
    let lid = rect(0, 0, SIDE, SIDE);
    assert_eq!(map_with_walls(bars.chain([lid])).rects(Mark::X).unwrap(), [lid]);
}

#[test]
fn a_lattice_exceeds_the_limit_on_capture_but_can_be_counted_edited_and_stored() {
    // 5,000 walls in each direction enclose 4,999^2 single cells.
    let bars = 5_000;
    let side = 9_999;
    let mut map = map_with_walls(
        (0..bars).flat_map(|at| [rect(2 * at, 0, 1, side), rect(0, 2 * at, side, 1)]),
    );
    let error = map.capture_with(Default::default(), &Limits::new().with(Limit::Rects, 100_000));
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Limit(Limit::Rects));
    map.set((40, 40), Mark::O).unwrap();
    assert_eq!(map.count(Mark::X), side * side - 4_999 * 4_999 - 1);
    let json = serde_json::to_string(&map).unwrap();
    assert!(json.len() < 1_000_000);
    assert_eq!(serde_json::from_str::<Map>(&json).unwrap(), map);
}

#[test]
fn huge_walls_convert_to_a_pattern_and_back() {
    let map = map_with_walls([ring(-7, 3, SIDE), ring(-5, 5, SIDE - 4)].concat());
    let pattern = map.to_pattern(Rule::LIFE).unwrap();
    assert_eq!(pattern.population(), 4 * (SIDE - 1) + 4 * (SIDE - 5));
    assert_eq!(Map::from_pattern(Rect::ALL, &pattern).unwrap(), map);
}

#[test]
fn many_single_cells_can_be_set_and_cleared() {
    let cell = |index: i64| Point::new(index * 7_919 % 100_003, index * 104_729 % 100_019);
    let mut map = map_with_walls([]);
    for index in 0..20_000 {
        map.set(cell(index), Mark::X).unwrap();
    }
    for index in (0..20_000).step_by(2) {
        map.set(cell(index), Mark::O).unwrap();
    }
    assert!((0..20_000).all(|index| (map.get(cell(index)) == Some(Mark::X)) == (index % 2 == 1)));
}

#[test]
fn a_winding_corridor_does_not_overflow_the_stack() {
    let side = 1001;
    let letter = |x: usize, y: usize| {
        let door = if y % 4 == 2 { side - 2 } else { 1 };
        let open = (1..side - 1).contains(&x) && y < side - 1 && (y % 2 == 1 || x == door);
        if open { b'O' } else { b'X' }
    };
    let mut grid: Vec<Vec<u8>> =
        (0..side).map(|y| (0..side).map(|x| letter(x, y)).collect()).collect();
    assert_eq!(Map::from_rows(&grid).unwrap().capture().unwrap().captured(), 0);
    assert_eq!(capture_in_place(&mut grid).unwrap(), 0);
    // Close the only entrance. The corridor has 500 rows of 999 cells, joined by 499 doors.
    grid[0][1] = b'X';
    assert_eq!(Map::from_rows(&grid).unwrap().capture().unwrap().region_count(), 1);
    assert_eq!(capture_in_place(&mut grid).unwrap(), 500 * 999 + 499);
}

/// Counting and listing use different code. Counting splits a wide grid into strips and discards
/// regions as it goes, while listing does neither.
#[test]
fn the_region_count_of_a_wide_noisy_grid_equals_the_regions_listed() {
    let mut rng = TestRng::from_seed(RngAlgorithm::XorShift, &[7; 16]);
    let rows =
        (0..100).map(|_| Vec::from_iter((0..33_000).map(|_| b"XXO"[rng.next_u32() as usize % 3])));
    let map = Map::from_rows(rows).unwrap();
    for connectivity in [Connectivity::Four, Connectivity::Eight] {
        let capture = map.capture_with(connectivity, &Limits::new()).unwrap();
        assert_eq!(capture.region_count(), capture.regions().unwrap().len() as u64);
    }
}

#[test]
fn one_long_row_counts_against_the_limit_on_rectangles() {
    let map = Map::from_rows(["XO".repeat(1000)]).unwrap();
    let rects = |max| map.rects_with(Mark::O, &Limits::new().with(Limit::Rects, max));
    assert_eq!(rects(1000).unwrap().len(), 1000);
    for max in [0, 32, 999] {
        assert_eq!(rects(max).unwrap_err().kind(), ErrorKind::Limit(Limit::Rects));
    }
}

#[test]
fn a_noisy_map_converts_to_the_same_pattern_at_any_position() {
    use sparselife::{Limit, Limits, Pattern, Rule};

    for (x, y) in [(0, 0), (-77, -3), (i64::MIN, i64::MAX - 149), (i64::MAX - 199, i64::MIN)] {
        let bounds = rect(x, y, 200, 150);
        let soup = Pattern::soup(Rule::LIFE, bounds, 0.5, 1).unwrap();
        let map = Map::from_cells(bounds, soup.cells().unwrap()).unwrap();
        // A limit of 0 shows that the conversion never splits the map into rectangles.
        let limits = Limits::new().with(Limit::Rects, 0);
        assert_eq!(map.to_pattern_with(Rule::LIFE, &limits).unwrap(), soup);
    }
}
