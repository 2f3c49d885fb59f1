//! Tests of `Viewport`, which maps cells to pixels. The expected pixels come from checking each
//! pixel against a plain list of cells.
//!
//! At a positive zoom z, a cell is 2^z pixels wide. At a negative zoom, a pixel is 2^-z cells wide.

use proptest::collection::vec;
use proptest::prelude::*;
use sparselife::capture::{Map, Mark};
use sparselife::render::Viewport;
use sparselife::{Coordinate, Count, Engine, ErrorKind, Pattern, Rect, Rule, Universe};

use crate::{GLIDER, pattern};

/// Draws `pattern`, and returns for each pixel, row by row, whether it is lit.
fn drawn(viewport: &Viewport, pattern: &Pattern) -> Vec<bool> {
    let mut pixels = vec![true; (viewport.width() * viewport.height()) as usize];
    viewport.draw(pattern, &mut pixels, false, true).unwrap();
    pixels
}

/// Returns for each pixel, row by row, whether any of `cells` is under it. The viewport's top-left
/// cell is (`left`, `top`).
fn expected_pixels(
    viewport: &Viewport,
    (left, top): (i64, i64),
    cells: &[(i64, i64)],
) -> Vec<bool> {
    let zoom = viewport.zoom();
    let is_under = |cell: i64, first: i64, pixel: u32| {
        let (offset, pixel) = (i128::from(cell) - i128::from(first), i128::from(pixel));
        if zoom < 0 { offset >> -zoom == pixel } else { offset == pixel >> zoom }
    };
    let pixels = (0..viewport.height()).flat_map(|y| (0..viewport.width()).map(move |x| (x, y)));
    let is_lit = |(column, row)| {
        cells.iter().any(|&(x, y)| is_under(x, left, column) && is_under(y, top, row))
    };
    pixels.map(is_lit).collect()
}

/// Generates a viewport, its top-left cell, and live cells, most of which are near the edges of
/// pixels.
fn scenes() -> impl Strategy<Value = (Viewport, (i64, i64), Vec<(i64, i64)>)> {
    let start = || prop_oneof![-70..70i64, any::<i64>(), (-9..9i64).prop_map(|at| at << 20 | 1)];
    let offset = || (-1..12i128, prop_oneof![-2..2i64, -9..9i64, any::<i64>()]);
    let zoom = prop_oneof![3 => -9..4i16, 1 => -70..40i16];
    (0..11u32, 0..11u32, zoom, start(), start(), vec((offset(), offset()), 0..60)).prop_map(
        |(width, height, zoom, left, top, offsets): (_, _, i16, _, _, _)| {
            let place = |first: i64, (pixels, cells): (i128, i64)| {
                let side = 1i128 << (-zoom).max(0);
                (i128::from(first) + pixels * side + i128::from(cells) % side) as i64
            };
            let cells = offsets.into_iter().map(|(x, y)| (place(left, x), place(top, y))).collect();
            (Viewport::new(width, height).at(left, top).with_zoom(zoom), (left, top), cells)
        },
    )
}

proptest! {
    #![proptest_config(crate::seeded::seeded(1500))]

    #[test]
    fn a_pixel_is_lit_exactly_when_a_cell_is_under_it((viewport, first, cells) in scenes()) {
        let pattern = Pattern::from_cells(Rule::LIFE, cells.iter().copied()).unwrap();
        let pixels = expected_pixels(&viewport, first, &cells);
        prop_assert_eq!(&drawn(&viewport, &pattern), &pixels);
        let mut live = vec![true; pixels.len()];
        viewport.draw_universe(&Universe::new(pattern), &mut live, false, true).unwrap();
        prop_assert_eq!(live, pixels);
    }

    #[test]
    fn the_view_is_the_same_beyond_i64((viewport, first, cells) in scenes(), power in 64..130u32) {
        let cells = &cells[..cells.len().min(8)];
        let far = Coordinate::from(Count::power_of_two(power)) + 12345.into();
        let pattern = Pattern::from_cells(Rule::LIFE, cells.iter().copied()).unwrap();
        let pattern = pattern.translate(&far, -far.clone()).unwrap();
        let moved = viewport.at(&far + &first.0.into(), Coordinate::from(first.1) - far.clone());
        prop_assert_eq!(drawn(&moved, &pattern), expected_pixels(&viewport, first, cells));
    }

    #[test]
    fn a_fitted_view_is_the_closest_that_shows_everything(
        (width, height) in (1..900u32, 1..900u32),
        (x, y) in any::<(i64, i64)>(),
        shifts in (0..64, 0..64),
    ) {
        let area = Rect::from_corners((-3, 5), (x >> shifts.0, y >> shifts.1));
        let fitted = Viewport::new(width, height).fitted(area);
        let shown = fitted.bounds().unwrap();
        prop_assert!(shown.x <= area.left() && shown.right() >= area.right());
        prop_assert!(shown.y <= area.top() && shown.bottom() >= area.bottom());
        let closer = Viewport::covering(area, fitted.zoom() + 1).unwrap();
        prop_assert!(closer.width() > width || closer.height() > height);
    }
}

#[test]
fn a_very_long_line_along_a_pixel_edge_is_drawn_without_visiting_each_cell() {
    let mut map = Map::new(Rect::ALL, Mark::O);
    map.fill(Rect::new(4, 0, 1, 3 << 58).unwrap(), Mark::X).unwrap();
    let line = map.to_pattern(Rule::LIFE).unwrap();
    let viewport = Viewport::new(2, 4).with_zoom(-58).at(5 - (1i64 << 58), 0);
    assert_eq!(drawn(&viewport, &line), [true, false, true, false, true, false, false, false]);
}

#[test]
fn extreme_zooms_and_deep_trees_are_exact() {
    let glider = pattern(GLIDER);
    assert_eq!(drawn(&Viewport::new(2, 1).at(1, 0).with_zoom(i16::MAX), &glider), [true; 2]);
    assert_eq!(drawn(&Viewport::new(2, 1).at(2, 0).with_zoom(i16::MIN), &glider), [true, false]);
    let far = Count::power_of_two(4000);
    let pair = glider.union(&glider.translate(far, 0).unwrap()).unwrap();
    let viewport = Viewport::new(3, 1).fitted(pair.bounds().unwrap());
    assert_eq!((viewport.zoom(), drawn(&viewport, &pair)), (-3999, vec![true, false, true]));
}

#[test]
fn every_engine_shows_the_same_pixels() {
    let on_torus = pattern("#CXRLE Pos=0,0\nx = 3, y = 3, rule = B3/S23:T64,64\nbo$2bo$3o!");
    let viewport = Viewport::new(8, 8).at(8, 8).with_zoom(1);
    for &engine in Engine::ALL {
        let mut universe = Universe::builder().engine(engine).build(&on_torus).unwrap();
        // In 32 generations the glider moves by (8, 8), which is the corner of the viewport.
        universe.advance(32).unwrap();
        let mut pixels = [true; 64];
        viewport.draw_universe(&universe, &mut pixels, false, true).unwrap();
        assert_eq!(pixels[..], drawn(&viewport.at(0, 0), &on_torus), "{engine}");
    }
}

#[test]
fn zooming_and_resizing_keep_the_center_and_moves_can_be_undone() {
    let viewport = Viewport::new(80, 25).centered_on(1000, -7);
    for other in [viewport.zoomed(3), viewport.zoomed(-90), viewport.resized(7, 300)] {
        assert_eq!(other.center(), (1000.into(), (-7).into()));
    }
    assert_eq!(viewport.zoomed(-2).panned(3, -1).center(), (1012.into(), (-11).into()));
    assert_eq!(viewport.zoomed(4).panned(1, -17).center(), (1001.into(), (-9).into()));
    assert_eq!(viewport.zoomed(5).zoomed(-5).panned(9, 2).panned(-9, -2), viewport);
    assert_eq!(viewport.at(0, 0).with_zoom(2).cell_at(9, 3), (2.into(), 0.into()));
}

#[test]
fn a_buffer_of_the_wrong_size_is_rejected_and_left_unchanged() {
    let mut pixels = [7; 15];
    let error = Viewport::new(4, 4).draw(&pattern(GLIDER), &mut pixels, 0, 1).unwrap_err();
    assert_eq!((error.kind(), pixels), (ErrorKind::Invalid, [7; 15]));
}
