//! Tests of viewports with enough pixels and cells to reach the rasterizer's fast paths, which draw
//! blocks of pixels at once and sweep the quadtree level by level. The expected pixels come from
//! plotting a plain list of cells.

use proptest::collection::vec;
use proptest::prelude::*;
use sparselife::render::Viewport;
use sparselife::{Count, Engine, Pattern, Rule, Universe};

/// Returns the expected pixels of `view`, row by row, by lighting the pixel over each of `cells`.
/// The view's top-left cell is (`left`, `top`), and a pixel is 2^`scale` cells wide.
fn plotted(view: &Viewport, (left, top): (i64, i64), cells: &[(i64, i64)]) -> Vec<bool> {
    let (width, height) = (i64::from(view.width()), i64::from(view.height()));
    let scale = -view.zoom();
    let mut pixels = vec![false; (width * height) as usize];
    for (x, y) in cells.iter().map(|(x, y)| ((x - left) >> scale, (y - top) >> scale)) {
        if (0..width).contains(&x) && (0..height).contains(&y) {
            pixels[(y * width + x) as usize] = true;
        }
    }
    pixels
}

/// Generates a viewport, its top-left cell, and live cells in and around it. The cells are copies
/// of one small cluster. The copies lie on a lattice, so that some of them share quadtree nodes.
pub(crate) fn scenes() -> impl Strategy<Value = (Viewport, (i64, i64), Vec<(i64, i64)>)> {
    // On each axis, the pixels line up with the quadtree's nodes up to a random level.
    let start = || (-1i64 << 30..1 << 30, 0..24u32).prop_map(|(at, level)| at >> level << level);
    // The position of a copy, in units of 2^-20 pixels from the view's corner.
    let place = || (-10i64 << 20..140 << 20, -10i64 << 20..140 << 20);
    // The cluster's cells, and the power of two by which they are spread apart.
    let cluster = (vec((-9..9i64, -9..9i64), 1..40), 0..12u32);
    let scale = prop_oneof![0..6u32, 0..21u32];
    (
        (1..130u32, 1..130u32),
        scale,
        (start(), start()),
        cluster,
        vec(place(), 0..120),
        prop_oneof![Just(0), 0..14u32],
    )
        .prop_map(
            |((width, height), scale, (left, top), (cluster, spread), places, lattice)| {
                let top = top + 1;
                let spread = spread.min(scale);
                let snap =
                    |first: i64, at: i64| (first + (at >> (20 - scale))) >> lattice << lattice;
                let copies = places.iter().map(|&(x, y)| (snap(left, x), snap(top, y)));
                let cells = copies.flat_map(|(x, y)| {
                    cluster.iter().map(move |(dx, dy)| (x + (dx << spread), y + (dy << spread)))
                });
                let view = Viewport::new(width, height).at(left, top).with_zoom(-(scale as i16));
                (view, (left, top), cells.collect())
            },
        )
}

proptest! {
    #![proptest_config(crate::seeded::seeded(400))]

    #[test]
    fn each_cell_lights_its_pixel_and_no_other((view, first, cells) in scenes()) {
        let pattern = Pattern::from_cells(Rule::LIFE, cells.iter().copied()).unwrap();
        let expected = plotted(&view, first, &cells);
        let mut pixels = vec![true; expected.len()];
        view.draw(&pattern, &mut pixels, false, true).unwrap();
        prop_assert!(pixels == expected);

        // This edit changes no cell, but makes the universe load the cells into its engine.
        let mut universe = Universe::builder().engine(Engine::HashLife).build(&pattern).unwrap();
        universe.set(first, pattern.contains(first)).unwrap();
        view.draw_universe(&universe, &mut pixels, false, true).unwrap();
        prop_assert!(pixels == expected);
    }
}

#[test]
fn a_wide_view_of_a_deep_tree_fits_a_small_stack() {
    let mut row = Pattern::from_cells(Rule::LIFE, [(0, 0)]).unwrap();
    for power in 3001..3008 {
        row = row.union(&row.translate(Count::power_of_two(power), 0).unwrap()).unwrap();
    }
    let view = Viewport::new(256, 1).at(-1, -2).with_zoom(-3000);
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        let mut pixels = [true; 256];
        view.draw(&row, &mut pixels, false, true).unwrap();
        pixels
    });
    assert_eq!(thread.unwrap().join().unwrap(), std::array::from_fn(|column| column % 2 == 0));
}
