//! Small examples of capture, most of them written as rows of X and O. Capturing a map turns into X
//! every connected region of O that does not reach the map's edge.

use sparselife::capture::{Connectivity, Map, Mark, capture_in_place, capture_in_place_with};
use sparselife::{ErrorKind, Limits, Pattern, Rect, Rule};

use crate::rect;

/// Converts rows of text to a grid of characters.
fn chars(rows: &[&str]) -> Vec<Vec<char>> {
    rows.iter().map(|row| row.chars().collect()).collect()
}

/// Asserts that capturing `before` gives `after` in each of the three implementations: in place on
/// a grid of characters, on a dense map, and on a sparse map.
fn assert_captures(before: &[&str], connectivity: Connectivity, after: &[&str]) {
    let mut grid = chars(before);
    capture_in_place_with(&mut grid, connectivity).unwrap();
    assert_eq!(grid, chars(after));
    let dense = Map::from_rows(before).unwrap();
    let sparse = Map::from_cells(dense.bounds(), dense.cells(Mark::X).unwrap()).unwrap();
    for map in [dense, sparse] {
        let capture = map.capture_with(connectivity, &Limits::new()).unwrap();
        assert_eq!(capture.into_map(), Map::from_rows(after).unwrap());
    }
}

#[test]
fn a_region_that_reaches_the_edge_is_not_captured() {
    let before = ["XXXX", "XOOX", "XXOX", "XOXX"];
    assert_captures(&before, Connectivity::Four, &["XXXX", "XXXX", "XXXX", "XOXX"]);
}

#[test]
fn with_eight_way_connectivity_regions_connect_through_corners() {
    let before = ["OXXXX", "XOXXX", "XXXOX", "XXXXX"];
    assert_captures(&before, Connectivity::Four, &["OXXXX", "XXXXX", "XXXXX", "XXXXX"]);
    assert_captures(&before, Connectivity::Eight, &["OXXXX", "XOXXX", "XXXXX", "XXXXX"]);
}

#[test]
fn a_single_row_or_column_captures_nothing() {
    for picture in [&["XOXOX"][..], &["X", "O", "X"], &["O"]] {
        assert_captures(picture, Connectivity::Four, picture);
    }
}

#[test]
fn a_moat_and_its_island_are_separate_regions() {
    let rows = ["XXXXXXX", "XOOOOOX", "XOXXXOX", "XOXOXOX", "XOXXXOX", "XOOOOOX", "XXXXXXX"];
    let regions = Map::from_rows(rows).unwrap().capture().unwrap().regions().unwrap();
    let [moat, island] = &regions[..] else { panic!("{regions:?}") };
    assert_eq!(
        moat.rects(),
        [rect(1, 1, 5, 1), rect(1, 2, 1, 3), rect(5, 2, 1, 3), rect(1, 5, 5, 1)]
    );
    assert_eq!((moat.area(), moat.bounds()), (16u32.into(), rect(1, 1, 5, 5)));
    assert_eq!(island.rects(), [rect(3, 3, 1, 1)]);
}

#[test]
fn cells_captured_in_place_keep_their_case() {
    let mut grid = [*b"xxXo", *b"xoOX", *b"OXXx"];
    assert_eq!(capture_in_place(&mut grid).unwrap(), 2);
    assert_eq!(grid, [*b"xxXo", *b"xxXX", *b"OXXx"]);
}

#[test]
fn an_empty_grid_is_left_as_it_is() {
    for picture in [&[][..], &[""], &["", ""]] {
        let mut grid = chars(picture);
        assert_eq!(capture_in_place(&mut grid).unwrap(), 0);
        assert_eq!(grid, chars(picture));
    }
}

#[test]
fn an_invalid_grid_gives_a_precise_error_and_is_left_unchanged() {
    for (picture, message) in [
        (["OXX", "XOX", "XX"], "line 3, column 3: row 3 has 2 marks, but the first row has 3"),
        (["OXX", "XOX", "XSX"], "line 3, column 2: stray mark 'S'"),
        (["OXX", "XOX", "X0X"], "the letter O for the digit 0"),
    ] {
        let mut grid = chars(&picture);
        for error in [capture_in_place(&mut grid).err(), Map::from_rows(picture).err()] {
            let error = error.unwrap().to_string();
            assert!(error.contains(message), "{error}");
        }
        assert_eq!(grid, chars(&picture));
    }
}

#[test]
fn an_edit_outside_the_box_changes_nothing() {
    let mut map = Map::new(rect(0, 0, 4, 4), Mark::O);
    let errors = [
        map.set((4, 1), Mark::O),
        map.fill(rect(2, 2, 3, 1), Mark::X),
        map.try_extend([rect(0, 0, 1, 1), rect(0, -1, 1, 1)]),
    ];
    assert!(errors.into_iter().all(|result| result.unwrap_err().kind() == ErrorKind::OutOfRange));
    assert_eq!((map.count(Mark::X), map.get((4, 1))), (0u32.into(), None));
}

#[test]
fn a_pond_encloses_four_cells_and_must_fit_its_box() {
    let cells = [(1, 0), (2, 0), (0, 1), (3, 1), (0, 2), (3, 2), (1, 3), (2, 3)];
    let pond = Pattern::from_cells(Rule::LIFE, cells).unwrap();
    let capture = Map::from_pattern(Rect::ALL, &pond).unwrap().capture().unwrap();
    assert_eq!(capture.regions().unwrap()[0].rects(), [rect(1, 1, 2, 2)]);
    assert_eq!(capture.map().to_pattern(Rule::LIFE).unwrap().population(), 12);
    let error = Map::from_pattern(rect(0, 0, 3, 4), &pond).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfRange);
}
