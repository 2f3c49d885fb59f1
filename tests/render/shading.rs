//! Tests of zoomed-out drawing, in which a pixel covers many cells. A pixel's *density* is the
//! fraction of those cells that are alive, and its *shade* is an entry of a palette that is chosen
//! by density. The expected values come from counting cells.

use proptest::prelude::*;
use sparselife::render::Viewport;
use sparselife::{Count, ErrorKind, Pattern, Rule};

use crate::large_views::scenes;
use crate::{GLIDER, pattern};

/// Returns the density of each pixel of `view`. The buffer starts with an impossible density, so
/// that a pixel that is not drawn is noticed.
fn densities(view: &Viewport, pattern: &Pattern) -> Vec<f32> {
    let mut pixels = vec![9.0; (view.width() * view.height()) as usize];
    view.draw_density(pattern, &mut pixels).unwrap();
    pixels
}

proptest! {
    #![proptest_config(crate::seeded::seeded(400))]

    #[test]
    fn density_is_the_fraction_of_live_cells_and_shades_follow_it((view, (left, top), mut cells) in scenes()) {
        let (width, height) = (i64::from(view.width()), i64::from(view.height()));
        let scale = -view.zoom();
        cells.sort_unstable();
        cells.dedup();
        let mut counts = vec![0u16; (width * height) as usize];
        for (x, y) in cells.iter().map(|(x, y)| ((x - left) >> scale, (y - top) >> scale)) {
            if (0..width).contains(&x) && (0..height).contains(&y) {
                counts[(y * width + x) as usize] += 1;
            }
        }
        let pattern = Pattern::from_cells(Rule::LIFE, cells).unwrap();
        let shares = counts.iter().map(|&count| f32::from(count) / (1u64 << (2 * scale)) as f32);
        prop_assert!(shares.eq(densities(&view, &pattern)));

        let mut shades = vec![9u8; counts.len()];
        view.draw_shaded(&pattern, &mut shades, &[0, 1, 2, 3, 4]).unwrap();
        let mut pairs = Vec::from_iter(counts.into_iter().zip(shades));
        pairs.sort_unstable();
        prop_assert!(pairs.iter().all(|&(count, shade)| (count == 0) == (shade == 0)));
        prop_assert!(pairs.is_sorted_by_key(|&(_, shade)| shade));
        prop_assert!(matches!(pairs.last(), Some((0, 0) | (_, 4))));
    }
}

#[test]
fn density_is_right_for_more_cells_than_could_be_listed() {
    // A quarter of a square of side 2^200 is alive.
    let mut field = pattern("o!");
    for step in (1..200).map(Count::power_of_two) {
        field = field.union(&field.translate(step.clone(), 0).unwrap()).unwrap();
        field = field.union(&field.translate(0, step).unwrap()).unwrap();
    }
    let view = Viewport::new(3, 1).at(Count::power_of_two(198), 5).with_zoom(-199);
    for (found, expected) in densities(&view, &field).into_iter().zip([0.25, 0.125, 0.0]) {
        assert!((found - expected).abs() <= expected / 1e4, "{found}");
    }
}

#[test]
fn a_lone_cell_shows_at_any_zoom() {
    let dot = pattern("o!");
    let far = dot.translate(Count::power_of_two(3000), 0).unwrap();
    for (cells, zoom) in [(&dot, -70), (&dot, i16::MIN), (&far, -3001)] {
        let view = Viewport::new(2, 1).at(-3, -3).with_zoom(zoom);
        let mut shades = [9; 2];
        assert!(matches!(densities(&view, cells)[..], [1e-38..1e-32, 0.0]), "{zoom}");
        view.draw_shaded(cells, &mut shades, &[0, 1, 2]).unwrap();
        assert_eq!(shades, [2, 0]);
    }
}

#[test]
fn a_wrong_buffer_or_too_few_shades_is_an_error() {
    let view = Viewport::new(2, 2).with_zoom(-1);
    let glider = pattern(GLIDER);
    for error in [
        view.draw_density(&glider, &mut [0.0; 3]),
        view.draw_shaded(&glider, &mut [0; 5], &[0, 1, 2]),
        view.draw_shaded(&glider, &mut [0; 4], &[0]),
    ] {
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Invalid);
    }
}
